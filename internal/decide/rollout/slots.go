package rollout

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// MaxSlots bounds the runs in flight, and with them the fleet and each response.
const MaxSlots = 1000

// Gate frees the slots of finished runs, starts runs on stored grants, and grants free slots.
func Gate(p *plan.Plan, pol *policy.Policy) {
	d := NewDecider(p, pol)
	selected := slices.DeleteFunc(slices.Clone(p.Items), func(item *plan.Item) bool { return item.Facts.Unselected })
	d.selected = len(selected)
	d.release()
	if p.Mode != plan.Watch {
		d.checkState()
		p.Fleet.Status.Budget = int32(min(max(pol.Rollout.MaxConcurrent.Of(len(selected)), 1), MaxSlots)) //nolint:gosec // At most MaxSlots.
		d.withdraw()
		d.assignWaves(selected)
		d.updateTargets(selected)
	}
	grants := map[types.UID]v1alpha1.Slot{}
	for _, slot := range p.Fleet.Status.Slots {
		grants[slot.UID] = slot
	}
	var queue []applicant
	for _, item := range p.Items {
		slot, granted := grants[item.UID]
		switch {
		case item.Untouched:
		case item.Status.Run != nil:
			d.recheck(item)
			item.RollbackWaits = run.RestoresBeside(pol, item.Status.Run) && d.rollbackIsDue(item)
		case granted && item.Record.LastSlot != slot.ID && !item.Moved:
			d.redeem(item, slot, d.Decide(item))
		default:
			if order := d.Decide(item); order != nil {
				queue = append(queue, applicant{item: item, order: *order, holdsSlot: granted})
			}
		}
	}
	d.grant(queue)
	d.rehearse()
	if p.Mode != plan.Watch {
		d.tally()
	}
}

// release frees each slot whose stored record shows it spent, and counts failures in the same write.
func (d *Decider) release() {
	p := d.plan
	byUID := make(map[types.UID]*plan.Item, len(p.Items))
	for _, item := range p.Items {
		byUID[item.UID] = item
		d.countFailures(item)
	}
	d.followRestoredInstances(byUID)
	p.Fleet.Status.Slots = slices.DeleteFunc(p.Fleet.Status.Slots, func(slot v1alpha1.Slot) bool {
		item := byUID[slot.UID]
		switch {
		case item == nil:
			return p.Mode != plan.Watch || slices.Contains(p.Gone, slot.UID)
		case item.Record.Run == slot.ID, item.Record.LostRun == slot.ID && item.Status.LastSlot == slot.ID:
			return false
		case item.Record.LastSlot != slot.ID:
			// An unused slot is freed only after the record marks it spent, so that no late Operation can start a run on it.
			// If the record cannot be written at all, no run can start either.
			return p.Mode != plan.Watch && (!item.Record.Exists() || d.recordRejection(item) != nil)
		}
		// A watch leaves the slot of a run that made its change to the tick, which grants it again in the same write.
		if change := item.Record.Change; change != nil && change.Run == slot.ID && p.Mode == plan.Watch {
			return false
		}
		plan.CountRun(&p.Fleet.Status.Totals, item.Record.Spent)
		return true
	})
}

// followRestoredInstances keeps a slot with its run when the instance has come back from a backup under a new UID.
func (d *Decider) followRestoredInstances(byUID map[types.UID]*plan.Item) {
	for i, slot := range d.plan.Fleet.Status.Slots {
		if byUID[slot.UID] != nil {
			continue
		}
		if at := slices.IndexFunc(d.plan.Items, func(item *plan.Item) bool { return item.UID != "" && item.Status.LastSlot == slot.ID }); at >= 0 {
			d.plan.Fleet.Status.Slots[i].UID = d.plan.Items[at].UID
		}
	}
}

func (d *Decider) recordRejection(item *plan.Item) *plan.Hold {
	key := ledger.Key(v1alpha1.KindRecord, d.policy.RecordNamespaceOf(item.Namespace), names.Record(d.policy.Name, item.Name))
	if failedWrite, rejected := d.plan.Ledger.Rejection(key, d.plan.Now); rejected {
		return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonWriteRejected, Message: failedWrite.Message}
	}
	return nil
}

// recheck keeps a run from writing once its slot is gone or its target is halted.
func (d *Decider) recheck(item *plan.Item) {
	run := item.Status.Run
	if d.policy.Observe {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonObserving, "the policy has mode: Observe")
	}
	if run.Kind == v1alpha1.RunExternal || run.WrittenAt != nil || run.Phase == v1alpha1.PhaseRestoring || run.Ending != nil {
		return
	}
	if d.plan.Slot(run.ID) == nil {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonSlotLost, "the fleet no longer holds a slot for this run")
	}
	c := candidate{Decider: d, item: item, order: plan.OrderOf(run)}
	for _, check := range checks {
		if !check.beforeWrite {
			continue
		}
		if hold := check.test(c); hold != nil {
			item.AddHold(*hold)
		}
	}
}

// rollbackIsDue tells whether the instance would be rolled back now if it had no run.
func (d *Decider) rollbackIsDue(item *plan.Item) bool {
	return !d.policy.Observe && slices.ContainsFunc(slices.Concat(d.undoSoak(item), item.Orders), func(order plan.Order) bool {
		return order.Kind == v1alpha1.RunRollback && d.firstHold(item, &order) == nil
	})
}

// redeem starts the run that a stored grant is for, or gives the grant back.
func (d *Decider) redeem(item *plan.Item, slot v1alpha1.Slot, order *plan.Order) {
	if d.plan.Mode == plan.OneOff {
		return
	}
	item.Status.LastSlot = slot.ID
	if order == nil || order.Kind != slot.Kind || order.To != slot.To || order.By != slot.RequestedBy ||
		slot.From != (v1alpha1.Values{}) && slot.From != item.Current(order.To) {
		item.ShownHold = cmp.Or(item.ShownHold, waiting(order, queued()))
		return
	}
	if order.Actions = d.actionsFor(item, *order); slot.HideReasons {
		hideReasons(order)
	}
	run.Start(task.Context{Plan: d.plan, Policy: d.policy}, item, *order, slot)
}

// DecideAgain gives an instance whose run has just ended the hold that the next tick would show.
func (d *Decider) DecideAgain(item *plan.Item) {
	for _, track := range d.catalog.Tracks {
		track.Movement(item).Target = ""
		if upgrades := track.Choose(item).Upgrades; len(upgrades) > 0 && !item.Facts.Unselected {
			track.Movement(item).Target = upgrades[0]
		}
	}
	item.Holds = slices.DeleteFunc(item.Holds, func(h plan.Hold) bool {
		return h.Rule().EndsWithRun || !item.Wants() && isTiming(&h)
	})
	if !item.Behind() {
		item.Status.BehindSince, item.Status.DeferralWarnedAt, item.Status.DeferralEndsAt = nil, nil, nil
	}
	order := d.Decide(item)
	item.ShownHold = cmp.Or(item.ShownHold, waiting(order, queued()))
}
