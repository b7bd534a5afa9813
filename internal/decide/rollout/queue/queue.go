// Package queue hands out the slots: those of runs, and in a second lane those of rehearsals.
package queue

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An applicant is an instance that nothing holds but the lack of a slot.
type applicant struct {
	item  *plan.Item
	order plan.Order
	// offer is that of its lane, or budget. It gives the applicant a slot, if there is one for it.
	offer func(applicant)
	// urgency comes first, the lowest first. Then come the deadline, and since when it has waited.
	urgency int
	since   time.Time
}

// deadline is zero after a failed attempt, or an instance whose backup hangs would be the first in every window.
func (a applicant) deadline() time.Time {
	if a.item.SetbackOf(a.order.To) != nil {
		return time.Time{}
	}
	return a.order.Deadline
}

type queue struct {
	*assess.Assessor
	applicants []applicant
}

// Gate frees the slots of finished runs, starts runs on stored grants, and grants free slots.
func Gate(p *plan.Plan, pol *policy.Policy) {
	q := &queue{Assessor: assess.New(p, pol)}
	selected := p.Selected()
	byUID := make(map[types.UID]*plan.Item, len(p.Items))
	for _, item := range p.Items {
		byUID[item.UID] = item
	}
	q.release(byUID)
	var halted, stalled string
	if p.Partial() {
		halted, stalled = q.followHalts(selected), q.storedStall()
	} else if p.Can.SeeFleet {
		q.Failures.CheckState()
		p.Fleet.Status.Budget = int32(min(max(pol.Rollout.MaxConcurrent.Of(len(selected)), 1), plan.MaxSlots)) //nolint:gosec // At most MaxSlots.
		q.Failures.Withdraw()
		q.Waves.Assign(selected, q, q.Groups)
		halted, stalled = q.Waves.Follow(selected, q)
	}
	runs := q.lineUpRuns()
	q.lineUpRehearsals(byUID)
	runs.count()
	q.serve()
	if p.Can.SeeFleet {
		q.tally()
		p.Fleet.Status.Reason, p.Fleet.Status.Message = q.WhyFleetWaits(halted, stalled)
	}
}

// followHalts is what a partial Operation can tell of the targets. The budget, the waves and the canaries stay as they are stored.
func (q *queue) followHalts(selected []*plan.Item) (halted string) {
	fleet := &q.Plan.Fleet.Status
	q.Failures.Withdraw()
	q.Failures.Watch(slices.DeleteFunc(slices.Clone(selected), func(item *plan.Item) bool { return item.Untouched }))
	for i, t := range fleet.Targets {
		why := q.Halts.Why(t.Target)
		if fleet.Targets[i].Halted = why; why != "" && (t.Halted == "" || fleet.Reason == v1alpha1.ReasonRolloutHalted) {
			halted = why
		}
	}
	return halted
}

// storedStall stands until a tick has read enough to tell that it is over. Otherwise its alert would start anew each time.
func (q *queue) storedStall() string {
	if fleet := q.Plan.Fleet.Status; fleet.Reason == v1alpha1.ReasonRolloutStalled {
		return fleet.Message
	}
	return ""
}

// serve goes through both lanes in one order.
func (q *queue) serve() {
	slices.SortFunc(q.applicants, func(a, b applicant) int {
		if c := cmp.Or(a.urgency-b.urgency, target.CompareDeadlines(a.deadline(), b.deadline()), a.since.Compare(b.since)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(plan.Lot(a.item), plan.Lot(b.item)), cmp.Compare(a.item.Key(), b.item.Key()))
	})
	for _, a := range q.applicants {
		a.offer(a)
	}
}

// The urgencies. A planned run adds that of its requester.
const (
	repair = 10 * iota
	planned
	routine
	// A rehearsal whose upgrade could start now goes before one that is ahead of its window.
	rehearsalDue
	rehearsalAhead
	drill
	// unrecorded is added for an instance without a record. It gets that first, so that one whose record cannot be created takes no slot.
	unrecorded
)

// behindSince is when an instance joined the queue. A failed attempt sends it to the back.
func behindSince(item *plan.Item) time.Time { return item.WaitsSince(plan.Order{}) }

// followsWithin is how soon after one run of an instance the next counts as part of the same window.
const followsWithin = 15 * time.Minute

// upkeepSince is behindSince for settings and tasks. An instance that has begun goes first, so that one window does all that it needs.
func upkeepSince(item *plan.Item, order plan.Order, now time.Time) time.Time {
	switch setback, changed := item.SetbackOf(order.To), item.Record.ChangedAt; {
	case setback != nil:
		return setback.At.Time
	case now.Sub(changed) < followsWithin && order.Since.Before(changed):
		return time.Time{}
	}
	return order.Since
}

// decide is the only place that sets what an idle instance's record shows, but for the lack of a slot.
func decide(a *assess.Assessor, item *plan.Item) *plan.Order {
	d := a.Decide(item)
	item.ShownHold, item.Unadmitted = d.Shown, d.Unadmitted
	return d.Order
}

// showWait shows why an order has no slot. A scheduled backup shows nothing.
func showWait(item *plan.Item, order *plan.Order, hold *plan.Hold) {
	if item.ShownHold == nil && order != nil && !plan.Is(order.Kind, plan.Routine) {
		item.ShownHold = hold
	}
}

// DecideAgain gives an instance whose run has just ended the hold that the next tick would show.
func DecideAgain(a *assess.Assessor, item *plan.Item) {
	for _, track := range a.Catalog.Tracks {
		track.Movement(item).Target = ""
		if upgrades := track.Choose(item).Upgrades; len(upgrades) > 0 && !item.Facts.Unselected {
			track.Movement(item).Target = upgrades[0]
		}
	}
	item.Holds = slices.DeleteFunc(item.Holds, func(h plan.Hold) bool {
		return h.EndsWithRun || !item.Wants() && (h.Timing() || h.Gate == v1alpha1.GateCalendar)
	})
	if !item.Behind() {
		item.Status.BehindSince, item.Status.DeferralWarnedAt, item.Status.DeferralEndsAt = nil, nil, nil
	}
	showWait(item, decide(a, item), plan.Queued())
}
