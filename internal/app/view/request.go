package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Wish is what a tenant's annotations ask for. Without a version, that is what is due.
type Wish struct{ Version, Time string }

// On finds the wish on a record. It is nil until the function has seen these very values.
func (w Wish) On(s *v1alpha1.RecordStatus) *v1alpha1.UpgradeRequest {
	request := s.Request
	if w.Version == "" && s.DueRequest != nil {
		request = &s.DueRequest.UpgradeRequest
	}
	if request == nil || request.Version != w.Version || request.Time != w.Time {
		return nil
	}
	return request
}

// A Prospect is what will come of a wish.
type Prospect int

// The prospects.
const (
	// Unconfirmed is that of a wish that has not been seen, or has no date yet.
	Unconfirmed Prospect = iota
	// Happens is also that of a wish that has come true.
	Happens
	NothingDue
	// Obstructed wishes stand, and may still come true.
	Obstructed
	// Failed wishes are refused, have lapsed, or have had a run that failed.
	Failed
)

// A Reply is a record's answer to a wish, in sentences.
type Reply struct {
	Prospect Prospect
	Lines    []string
}

// ZoneOf is that of a record's policy.
func ZoneOf(s *v1alpha1.RecordStatus) *time.Location {
	if zone, err := schedule.LoadZone(s.TimeZone); err == nil {
		return zone
	}
	return time.UTC
}

// LocalTime words a time for people.
func LocalTime(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("Mon 2006-01-02 15:04 MST")
}

// ReplyTo reads only what the function has stored about this wish.
func ReplyTo(w Wish, s *v1alpha1.RecordStatus) Reply {
	reply := func(p Prospect, clauses ...string) Reply { return Reply{p, []string{text.Sentences(clauses...)}} }
	request, run := w.On(s), s.Run
	switch {
	case request == nil:
		return reply(Unconfirmed, "the function has not seen the request yet")
	case request.State == v1alpha1.RequestRefused:
		return reply(Failed, "the request is refused: "+request.Message)
	case request.Reason == v1alpha1.NothingDue:
		return reply(NothingDue, "nothing is due")
	case request.State == v1alpha1.RequestLapsed:
		return reply(Failed, request.Message)
	case request.State == v1alpha1.RequestFinished && w.cameTrue(s):
		return reply(Happens, "the request is over", request.Message)
	case request.State == v1alpha1.RequestFinished:
		return reply(Failed, "the request is over", request.Message)
	case run != nil && run.CalledOff == nil && w.owns(s):
		return reply(Happens, plan.Subject(run.To)+" has been running since "+LocalTime(run.StartedAt.Time, ZoneOf(s)))
	case len(request.Answers) == 0 && run != nil:
		return reply(Unconfirmed, "the request is accepted", "it gets its date once the run in flight has ended")
	case len(request.Answers) == 0:
		return reply(Unconfirmed, "the request is accepted", "it has no date yet")
	}
	out := Reply{Prospect: Happens}
	for _, answer := range request.Answers {
		if out.Lines = append(out.Lines, describeAnswer(answer, ZoneOf(s))); answer.Obstacle != "" {
			out.Prospect = Obstructed
		}
	}
	return out
}

func (w Wish) owns(s *v1alpha1.RecordStatus) bool {
	if w.Version == "" {
		return s.DueRequest.Owns(s.Run)
	}
	return s.Run.RequestedBy == v1alpha1.ByAnnotation && version.Matches(w.Version, s.Run.To.Version)
}

func (w Wish) cameTrue(s *v1alpha1.RecordStatus) bool {
	if w.Version != "" {
		return version.Matches(w.Version, s.Version.Current) && s.Failure == nil
	}
	return !s.DueRequest.Failed
}

func describeAnswer(a v1alpha1.RequestAnswer, zone *time.Location) string {
	because := strings.TrimSuffix(", because "+a.Message, ", because ")
	switch at := LocalTime(plan.TimeOf(a.NotBefore), zone); {
	case a.Obstacle == v1alpha1.ReasonRequestLapsed && a.NotBefore != nil:
		return text.Sentences(a.Run+" will lapse: it cannot start before "+at+because, "ask for that time, or for next-window")
	case a.Obstacle != "":
		return text.Sentences(a.Run + " cannot start (" + string(a.Obstacle) + "): " + a.Message)
	case a.NotBefore != nil:
		return text.Sentences(a.Run + " starts on " + at + " at the earliest" + because)
	}
	return text.Sentences(a.Run + " starts now, as soon as its turn comes")
}

// DueOn lists what a record shows as due.
func DueOn(s *v1alpha1.RecordStatus) (due []string) {
	if to := (v1alpha1.Values{Version: s.Version.Target, Revision: s.Revision.Target}); to != (v1alpha1.Values{}) {
		due = append(due, plan.Subject(to))
	}
	if slices.ContainsFunc(s.Pending, func(p v1alpha1.PendingSetting) bool { return p.Reason == "" }) {
		due = append(due, "the pending settings")
	}
	for _, task := range plan.DueTasks(s) {
		due = append(due, plan.Subject(v1alpha1.Values{Task: strings.TrimPrefix(task, v1alpha1.TaskTarget)}))
	}
	return due
}

// DescribeRecord is a record's phase, reason and message.
func DescribeRecord(s *v1alpha1.RecordStatus) string {
	state := strings.TrimSuffix(cmp.Or(string(s.Phase), "nothing yet")+", "+string(s.Reason), ", ")
	return strings.TrimSuffix(state+": "+advice.Facts(s.Message), ": ")
}
