package notify

import (
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// leastApart keeps a change of the day from bringing a second Summary on the heels of the last.
const leastApart = 84 * time.Hour

// A weekly is what makes a piece a Summary. Nothing but its time is stored, so it is written when it is sent.
type weekly struct {
	receiver string
	zone     *time.Location
	report   func() summary.Report
}

// periodEnd is a while before a Summary's time. A run whose record is still on its way would otherwise be in no Summary.
func periodEnd(due time.Time) time.Time { return due.Add(-visibleWithin) }

// summaryID needs nothing from the outbox, so it outlives that.
func (r Round) summaryID(s *v1alpha1.ReceiverStatus) string {
	return names.Hash(r.Policy.Name, string(v1alpha1.NewsSummary), s.Name, text.Time(s.Summary.DueAt.Time))
}

// queueSummary puts a Summary that is due among the news, so that it is repeated and given up as any piece is.
func (r Round) queueSummary(q *queue, receiver policy.Receiver, s *v1alpha1.ReceiverStatus) {
	if s.Summary = r.reschedule(receiver, s.Summary); s.Summary == nil || s.Summary.DueAt.After(r.Now) {
		return
	}
	scope := summary.Scope{From: s.Summary.From.UTC(), Until: periodEnd(s.Summary.DueAt.UTC()), First: s.Summary.LastDueAt == nil}
	if !receiver.Selector.Empty() {
		scope.Covers = func(key string) bool {
			instance, exists := r.Instances[key]
			return exists && receiver.Selector.Matches(instance.Labels)
		}
	}
	report := sync.OnceValue(func() summary.Report { return r.Facts().Report(scope) })
	q.add(Piece{News: v1alpha1.News{ID: r.summaryID(s), Kind: v1alpha1.NewsSummary, At: s.Summary.DueAt},
		weekly: &weekly{receiver: receiver.Name, zone: receiver.Summary.Zone(), report: report}})
}

// reschedule brings a receiver's next Summary in line with the policy and the clock.
func (r Round) reschedule(receiver policy.Receiver, stored *v1alpha1.SummaryStatus) *v1alpha1.SummaryStatus {
	times := receiver.Summary
	if times == nil {
		return nil
	}
	// A period that begins in the future was written by a wrong clock.
	if stored == nil || stored.From.IsZero() || stored.From.After(r.Now) {
		// Like other news, one from the last hour is sent: the outbox may have been lost just before it.
		due := times.After(r.Now.Add(-visibleWithin))
		return &v1alpha1.SummaryStatus{DueAt: metav1.NewTime(due), From: metav1.NewTime(periodEnd(times.Before(due)))}
	}
	s := *stored
	if s.DueAt.After(r.Now) {
		s.DueAt.Time = times.After(plan.Latest(r.Now, plan.TimeOf(s.LastDueAt).Add(leastApart)))
		// A first one that has moved to an earlier day still covers a week.
		if weekBefore := periodEnd(times.Before(s.DueAt.Time)); s.LastDueAt == nil && weekBefore.Before(s.From.Time) {
			s.From.Time = weekBefore
		}
	} else if latest := times.Before(r.Now.Add(time.Nanosecond)); latest.Sub(s.DueAt.Time) >= leastApart {
		s.DueAt.Time = latest // One Summary stands for all that were missed.
	}
	return &s
}

func summaryArrived(receiver policy.Receiver, s *v1alpha1.SummaryStatus) {
	s.From.Time, s.LastDueAt = periodEnd(s.DueAt.Time), new(s.DueAt)
	s.DueAt.Time = receiver.Summary.After(s.DueAt.Add(leastApart))
}

// passSummary moves on from one that the receiver has passed although it did not arrive. The next one covers its period too.
func (r Round) passSummary(q *queue, receiver policy.Receiver, s *v1alpha1.ReceiverStatus) {
	if s.Summary != nil && !s.Summary.DueAt.After(r.Now) && slices.Contains(q.ids[:s.Next], r.summaryID(s)) {
		s.Summary.DueAt.Time = receiver.Summary.After(r.Now)
	}
}
