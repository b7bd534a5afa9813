package queue

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// lineUpRuns looks after the runs that have a slot, and puts those in line that only lack one.
func (q *queue) lineUpRuns() *budget {
	b := &budget{queue: q, grants: map[types.UID]v1alpha1.Slot{}}
	for _, slot := range q.Plan.Fleet.Status.Slots {
		b.grants[slot.UID] = slot
	}
	for _, item := range q.Plan.Items {
		slot, granted := b.grants[item.UID]
		switch {
		case item.Untouched:
		case item.Status.Run != nil:
			q.recheck(item)
			item.RollbackWaits = run.RestoresBeside(q.Policy, item.Status.Run) && q.RollbackIsDue(item)
		case granted && item.Record.LastSlot != slot.ID && !item.Moved:
			q.redeem(item, slot, decide(q.Assessor, item))
		default:
			if order := decide(q.Assessor, item); order != nil {
				q.applicants = append(q.applicants, b.applicant(item, *order))
			}
		}
	}
	return b
}

// release frees each slot whose stored record shows it spent, and counts failures in the same write.
func (q *queue) release(byUID map[types.UID]*plan.Item) {
	p := q.Plan
	for _, item := range p.Items {
		q.Failures.Count(item)
	}
	q.followRestoredInstances(byUID)
	tally := &p.Fleet.Status.Tally
	if tally.Since.IsZero() && p.Can.Oversee() {
		tally.Since = *p.Time()
	}
	p.Fleet.Status.Slots = slices.DeleteFunc(p.Fleet.Status.Slots, func(slot v1alpha1.Slot) bool {
		item := byUID[slot.UID]
		switch {
		case item == nil:
			gone := p.Can.SeeFleet || slices.Contains(p.Gone, slot.UID)
			if gone {
				audit.Count(tally, slot, p.Now) // Its run may have made a change, which no history must pass over in silence.
			}
			return gone
		case item.Record.Run == slot.ID, item.Record.LostRun == slot.ID && item.Status.LastSlot == slot.ID:
			return false
		case item.Record.LastSlot != slot.ID:
			// An unused slot is freed only after the record marks it spent, so that no late Operation can start a run on it.
			// If the record cannot be written at all, no run can start either.
			return p.Can.SeeFleet && (!item.Record.Exists() || q.RecordRejection(item) != nil)
		}
		// A watch leaves the slot of a run that made its change to the tick, which grants it again in the same write.
		if change := item.Record.Change; (change != nil && change.Run == slot.ID || plan.IsUnchanged(slot)) && !p.Can.SeeFleet {
			return false
		}
		plan.CountRun(&p.Fleet.Status.Totals, item.Record.Spent)
		if spent := item.Record.Spent; spent != nil {
			audit.Count(tally, slot, spent.FinishedAt.Time)
		}
		return true
	})
}

// followRestoredInstances keeps a slot with its run when the instance has come back from a backup under a new UID.
func (q *queue) followRestoredInstances(byUID map[types.UID]*plan.Item) {
	for i, slot := range q.Plan.Fleet.Status.Slots {
		if byUID[slot.UID] != nil {
			continue
		}
		if at := slices.IndexFunc(q.Plan.Items, func(item *plan.Item) bool {
			return item.UID != "" &&
				item.Status.LastSlot == slot.ID
		}); at >= 0 {
			q.Plan.Fleet.Status.Slots[i].UID = q.Plan.Items[at].UID
		}
	}
}

// recheck keeps a run from writing once its slot is gone or its target is halted.
func (q *queue) recheck(item *plan.Item) {
	run := item.Status.Run
	if q.Policy.Observe {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonObserving, "the policy has mode: Observe")
	}
	if plan.Is(run.Kind, plan.Foreign) || run.WrittenAt != nil || run.Phase == v1alpha1.PhaseRestoring || run.Ending != nil {
		return
	}
	if q.Plan.Slot(run.ID) == nil {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonSlotLost, "the fleet no longer holds a slot for this run")
	}
	for _, hold := range q.Recheck(item) {
		item.AddHold(hold)
	}
}

// redeem starts the run that a stored grant is for, or gives the grant back.
func (q *queue) redeem(item *plan.Item, slot v1alpha1.Slot, order *plan.Order) {
	if !q.Plan.Can.Write {
		return
	}
	fits := order != nil && order.Kind == slot.Kind && order.To == slot.To && order.By == slot.RequestedBy &&
		(slot.From == (v1alpha1.Values{}) || slot.From == item.Current(order.To))
	if fits && bindsToGroups(*order) {
		// Other policies know only the groups that the slot has.
		fits = !slices.ContainsFunc(item.Facts.SharedGroups, func(group string) bool { return !slices.Contains(slot.SharedGroups, group) })
		if hold := q.Shared.Unsettled(item, slot); fits && hold != nil {
			showWait(item, order, hold)
			return
		}
	}
	if item.Status.LastSlot = slot.ID; !fits {
		showWait(item, order, plan.Queued())
		return
	}
	order.Actions = q.actionsFor(item, *order)
	if slot.HideReasons {
		hideReasons(order)
	}
	run.Start(work.Context{Plan: q.Plan, Policy: q.Policy}, item, *order, slot)
}
