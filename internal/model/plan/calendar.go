package plan

import (
	"cmp"
	"iter"
	"maps"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// MaxCalendars is the most that may select one policy.
const MaxCalendars = 32

// A CalendarSet has a bit for each of a plan's calendars.
type CalendarSet uint32

// A Calendar is a valid one that selects the policy, with what the steps after Select need of it.
type Calendar struct {
	Name    string            `json:"name"`
	Freezes []schedule.Freeze `json:"freezes,omitempty"`
	Rest    time.Duration     `json:"rest,omitempty"`
}

// A CalendarFault holds all planned runs of a policy.
type CalendarFault struct {
	Reason v1alpha1.Reason `json:"reason"`
	// ForSelected names the calendar, and ForOthers does not, because it may be another tenant's. Only Message has the fault.
	ForSelected string `json:"forSelected"`
	ForOthers   string `json:"forOthers"`
	Message     string `json:"message"`
}

// For is the message on an instance's record.
func (f *CalendarFault) For(item *Item) string {
	if item.Facts.InInvalidCalendar {
		return f.ForSelected
	}
	return f.ForOthers
}

// CalendarsIn yields the calendars of a set.
func (p *Plan) CalendarsIn(set CalendarSet) iter.Seq[*Calendar] {
	return func(yield func(*Calendar) bool) {
		for i := range p.Calendars {
			if set&(1<<i) != 0 && !yield(&p.Calendars[i]) {
				return
			}
		}
	}
}

// RestOf is the calendar that gives an instance the longest rest, or nil.
func (p *Plan) RestOf(item *Item) (longest *Calendar) {
	for calendar := range p.CalendarsIn(item.Facts.Calendars) {
		if calendar.Rest > 0 && (longest == nil || calendar.Rest > longest.Rest) {
			longest = calendar
		}
	}
	return longest
}

// LastChanges are the ends of the runs from which an instance's rest counts.
type LastChanges struct {
	// Any is that of any run, by any policy. Version and Revision are the last by this policy to write those fields.
	Any      time.Time `json:"any,omitzero"`
	Version  time.Time `json:"version,omitzero"`
	Revision time.Time `json:"revision,omitzero"`
	// FailedTasks has the last run of each task that did not succeed. A task's own status dates only its success.
	FailedTasks map[string]time.Time `json:"failedTasks,omitempty"`
	// NextPolicy has gone without a change for longer than this one, and may start at NextAt.
	NextPolicy string    `json:"nextPolicy,omitempty"`
	NextAt     time.Time `json:"nextAt,omitzero"`
}

// ChangedSomething is true of a run that has reached the instance or its data.
func ChangedSomething(run v1alpha1.PastRun) bool {
	return run.WrittenAt != nil && !run.Unchanged() || run.Kind == v1alpha1.RunRestore
}

// With adds a run. Someone else's change is not ours to space out.
func (c LastChanges) With(run v1alpha1.PastRun) LastChanges {
	if !ChangedSomething(run) || Is(run.Kind, Foreign) {
		return c
	}
	c.Any = Latest(c.Any, run.FinishedAt.Time)
	if run.To.Version != "" {
		c.Version = Latest(c.Version, run.FinishedAt.Time)
	}
	if run.To.Revision != "" {
		c.Revision = Latest(c.Revision, run.FinishedAt.Time)
	}
	if task := run.To.Task; task != "" && run.Outcome != v1alpha1.OutcomeSucceeded {
		failed := map[string]time.Time{}
		maps.Copy(failed, c.FailedTasks)
		failed[task], c.FailedTasks = Latest(failed[task], run.FinishedAt.Time), failed
	}
	return c
}

// LastChangesIn reads a record, also where its history has dropped the run.
func LastChangesIn(s *v1alpha1.RecordStatus) LastChanges {
	last := LastChanges{Any: TimeOf(s.ReconfiguredAt)}
	for _, task := range s.Tasks {
		last.Any = Latest(last.Any, TimeOf(task.SucceededAt))
	}
	for _, run := range PastRuns(s) {
		last = last.With(run)
	}
	return last
}

// WaitsSince is when an order came due. A failed attempt counts as a new beginning.
func (i *Item) WaitsSince(order Order) time.Time {
	if setback := i.SetbackOf(order.To); setback != nil {
		return setback.At.Time
	}
	return cmp.Or(order.Since, TimeOf(i.Status.BehindSince))
}

// SharedGroup is the full name of a group of a calendar's spread. Spread is "calendar/spread".
func SharedGroup(spread, name string) string { return spread + "/" + name }

// SpreadOf is the spread of such a group. Only the group's own name may have a slash.
func SpreadOf(group string) string {
	parts := strings.SplitN(group, "/", 3)
	return strings.Join(parts[:min(len(parts), 2)], "/")
}

// DescribeSharedGroup words such a group for a message.
func DescribeSharedGroup(group string) string {
	calendar, spread, _ := strings.Cut(SpreadOf(group), "/")
	return spread + " " + text.Quote(strings.TrimPrefix(group, SpreadOf(group)+"/")) + " of calendar " + calendar
}
