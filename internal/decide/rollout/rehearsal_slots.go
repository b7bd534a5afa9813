package rollout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// rehearse does for copies what Gate does for runs, on a budget of its own: it frees slots, starts on stored ones, and grants new ones.
func (d *Decider) rehearse() {
	p := d.plan
	if p.Mode != plan.Tick || p.Forecast || d.policy.Rehearsal == nil && len(p.Fleet.Status.Rehearsals) == 0 && !slices.ContainsFunc(p.Items, isRehearsing) {
		return
	}
	byUID := make(map[types.UID]*plan.Item, len(p.Items))
	for _, item := range p.Items {
		byUID[item.UID] = item
	}
	exist := map[string]bool{}
	for _, existing := range p.Copies {
		exist[names.Key(existing.Namespace, existing.Name)] = true
	}
	slots := slices.DeleteFunc(p.Fleet.Status.Rehearsals, func(slot v1alpha1.RehearsalSlot) bool {
		if slot.EndedAt == nil || exist[plan.CopyOf(slot)] {
			return false
		}
		// A create that was already sent may still land.
		past := cmp.Or(byUID[slot.UID], &plan.Item{}).RehearsedIn(slot.ID)
		return past != nil && past.Copy != "" || p.Now.Sub(slot.EndedAt.Time) >= plan.LateWriteGrace
	})
	for i, slot := range slots {
		if slot.EndedAt == nil && !d.followRehearsal(byUID[slot.UID], slot, exist[plan.CopyOf(slot)]) {
			slots[i].EndedAt = p.Time()
		}
	}
	p.Fleet.Status.Rehearsals = slots
	for _, slot := range slots {
		exist[plan.CopyOf(slot)] = true
	}
	for _, item := range p.Items {
		if !isRehearsing(item) {
			continue
		}
		exist[names.Key(item.Namespace, item.Status.Rehearsal.Copy)] = true
		if why := d.whyEndRehearsal(item); why != "" && !item.Untouched {
			item.CallOffRehearsal(why, p.Now)
		}
	}
	d.tellUnrehearsed()
	if rules := d.policy.Rehearsal; rules != nil && !d.policy.Observe && len(exist) < rules.MaxConcurrent {
		d.grantRehearsals(rules.MaxConcurrent - len(exist))
	}
}

func isRehearsing(item *plan.Item) bool { return item.Status.Rehearsal != nil }

// followRehearsal starts the rehearsal of a stored slot. It tells whether the slot is still in use, by what is stored.
func (d *Decider) followRehearsal(item *plan.Item, slot v1alpha1.RehearsalSlot, hasCopy bool) bool {
	switch {
	case item != nil && item.Record.Rehearsing == slot.ID:
		return true
	case item == nil, item.Record.LastRehearsal == slot.ID, hasCopy, d.policy.Rehearsal == nil, d.plan.Now.Sub(slot.GrantedAt.Time) > plan.ApplyTimeout:
		return false // With a copy, the record has been lost.
	case item.Untouched, isRehearsing(item):
		return true
	}
	item.Status.LastRehearsal = slot.ID
	if wanted, ok := d.wantedRehearsal(item); ok && wanted.order.By == slot.RequestedBy && wanted.order.To == slot.To {
		run.StartRehearsal(task.Context{Plan: d.plan, Policy: d.policy}, item, wanted.order, slot.ID)
	}
	return true
}

// whyEndRehearsal says why a rehearsal in progress is called off, or nothing if it goes on.
func (d *Decider) whyEndRehearsal(item *plan.Item) string {
	r := item.Status.Rehearsal
	cancelled := func(stored v1alpha1.Request) bool {
		return stored.Cancelled && v1alpha1.ByRequest+stored.Name == r.Run.RequestedBy
	}
	switch hold := KeepsFromRehearsal(item, r.Run.SkippedGates); {
	case d.policy.Rehearsal == nil, d.policy.Observe:
		return "the policy no longer rehearses"
	case hold != nil:
		return hold.Message
	case !slices.ContainsFunc(d.plan.Fleet.Status.Rehearsals, func(s v1alpha1.RehearsalSlot) bool { return s.ID == r.Run.ID && s.EndedAt == nil }):
		return "the fleet no longer holds a slot for it"
	case slices.ContainsFunc(d.plan.Fleet.Status.Requests, cancelled):
		return "its request was cancelled"
	case r.Spec != item.Facts.Spec, item.Changing():
		return "the instance has changed"
	}
	return ""
}

// A wish is a rehearsal that only the lack of a slot holds. Start is that of its upgrade, and zero for one on request.
type wish struct {
	item  *plan.Item
	order plan.Order
	start time.Time
}

// rank is 0 for a hotfix or a fix with a deadline that waits for nothing else. A drill of the whole fleet must not hold those up.
func (w wish) rank(now time.Time) int {
	urgent := !w.order.Deadline.IsZero() || plan.RequesterOf(w.order.By) == plan.RequesterOf(v1alpha1.ByRequest)
	if urgent && !w.start.IsZero() && !w.start.After(now) {
		return 0
	}
	return 1
}

func (d *Decider) wantedRehearsal(item *plan.Item) (wish, bool) {
	if item.Untouched || item.Status.Run != nil || item.Granted != "" || isRehearsing(item) || !item.Record.Exists() {
		return wish{}, false
	}
	order, start, due := d.dueRehearsal(item)
	due = due && item.MayRehearse(order, d.plan.Now)
	ahead := wish{item, order, start}
	for _, order := range item.Rehearse {
		awaitsDigest := item.Facts.Digest != "" && order.To.Version != "" && order.To.Digest == ""
		if KeepsFromRehearsal(item, order.Skip) == nil && !awaitsDigest && item.MayRehearse(order, d.plan.Now) && (!due || ahead.rank(d.plan.Now) > 0) {
			return wish{item: item, order: order}, true
		}
	}
	return ahead, due
}

// grantRehearsals gives the free slots to those whose upgrades come first.
func (d *Decider) grantRehearsals(free int) {
	fleet := &d.plan.Fleet
	var queue []wish
	for _, item := range d.plan.Items {
		holdsSlot := slices.ContainsFunc(fleet.Status.Rehearsals, func(s v1alpha1.RehearsalSlot) bool { return s.UID == item.UID && s.EndedAt == nil })
		if wanted, ok := d.wantedRehearsal(item); ok && !holdsSlot && d.recordRejection(item) == nil {
			queue = append(queue, wanted)
		}
	}
	slices.SortFunc(queue, func(a, b wish) int {
		return cmp.Or(a.rank(d.plan.Now)-b.rank(d.plan.Now), a.start.Compare(b.start),
			target.CompareDeadlines(a.order.Deadline, b.order.Deadline), cmp.Compare(lot(a.item), lot(b.item)))
	})
	for _, w := range queue[:min(free, len(queue))] {
		fleet.Status.Rehearsals = append(fleet.Status.Rehearsals, v1alpha1.RehearsalSlot{
			ID:       names.Hash("rehearsal", string(w.item.UID), string(fleet.UID), fleet.ResourceVersion, w.item.Record.LastRehearsal),
			Instance: w.item.Key(), UID: w.item.UID, To: w.order.To, RequestedBy: w.order.By, GrantedAt: *d.plan.Time(),
		})
	}
}
