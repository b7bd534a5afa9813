package plan

import (
	"fmt"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// An Event is for the instance. With a Kind it is also stored on the record, as news.
type Event struct {
	Kind    v1alpha1.NewsKind `json:"kind,omitempty"`
	Reason  string            `json:"reason"`
	Message string            `json:"message"`
	Target  string            `json:"target,omitempty"`
	// Run is the id of the run whose end this is.
	Run string `json:"run,omitempty"`
	// Subject tells apart the Events of one write that have the same reason and target.
	Subject string `json:"subject,omitempty"`
	Warning bool   `json:"warning,omitempty"`
}

// AddEvent queues an Event. It is sent along with a change of the record.
func (i *Item) AddEvent(e Event) { i.Events = append(i.Events, e) }

// Warn queues a warning of something that the tenant should mend.
func (i *Item) Warn(reason, message string) {
	i.AddEvent(Event{Kind: v1alpha1.NewsWarning, Reason: reason, Message: message, Warning: true})
}

// RolledBack is true of a run that put the old values back, after a failure or on request.
func RolledBack(kind v1alpha1.RunKind, outcome v1alpha1.Outcome) bool {
	return outcome == v1alpha1.OutcomeRolledBack || outcome == v1alpha1.OutcomeSucceeded && kind == v1alpha1.RunRollback
}

// DescribeEndOfLife words an end of life.
func DescribeEndOfLife(end v1alpha1.EndOfLife, zone *time.Location) string {
	if end.Date == nil {
		return "release cycle " + end.Cycle + " has reached its end of life"
	}
	// endoflife.date's days begin in UTC, and the policy's own in its zone.
	day := end.Date.UTC()
	if !day.Equal(day.Truncate(24 * time.Hour)) {
		day = day.In(zone)
	}
	verb := "reaches"
	if end.Reached {
		verb = "reached"
	}
	return fmt.Sprintf("release cycle %s %s its end of life on %s", end.Cycle, verb, day.Format(time.DateOnly))
}
