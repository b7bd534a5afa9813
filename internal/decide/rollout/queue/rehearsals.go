package queue

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// copies is the lane of the rehearsals.
type copies struct {
	*queue
	free int
}

// lineUpRehearsals frees the slots of copies that are gone, starts rehearsals on stored slots, and puts those in line that are due.
func (q *queue) lineUpRehearsals() {
	p := q.Plan
	if !p.Can.Oversee() || p.Can.AssumeSuccess || q.Policy.Rehearsal == nil && len(p.Fleet.Status.Rehearsals) == 0 && !slices.ContainsFunc(p.Items, isRehearsing) {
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
		if slot.EndedAt == nil && !q.followRehearsal(byUID[slot.UID], slot, exist[plan.CopyOf(slot)]) {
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
		if why := q.whyEndRehearsal(item); why != "" && !item.Untouched {
			item.CallOffRehearsal(why, p.Now)
		}
	}
	if rules := q.Policy.Rehearsal; rules != nil && !q.Policy.Observe && len(exist) < rules.MaxConcurrent {
		lane := &copies{q, rules.MaxConcurrent - len(exist)}
		for _, item := range p.Items {
			if a, wanted := q.wantedRehearsal(item); wanted {
				a.lane = lane
				q.applicants = append(q.applicants, a)
			}
		}
	}
}

func isRehearsing(item *plan.Item) bool { return item.Status.Rehearsal != nil }

// followRehearsal starts the rehearsal of a stored slot. It tells whether the slot is still in use, by what is stored.
func (q *queue) followRehearsal(item *plan.Item, slot v1alpha1.RehearsalSlot, hasCopy bool) bool {
	switch {
	case item != nil && item.Record.Rehearsing == slot.ID:
		return true
	case item == nil, item.Record.LastRehearsal == slot.ID, hasCopy, q.Policy.Rehearsal == nil, q.Plan.Now.Sub(slot.GrantedAt.Time) > plan.ApplyTimeout:
		return false // With a copy, the record has been lost.
	case item.Untouched, isRehearsing(item):
		return true
	}
	item.Status.LastRehearsal = slot.ID
	if wanted, ok := q.wantedRehearsal(item); ok && wanted.order.By == slot.RequestedBy && wanted.order.To == slot.To {
		run.StartRehearsal(task.Context{Plan: q.Plan, Policy: q.Policy}, item, wanted.order, slot.ID)
	}
	return true
}

// whyEndRehearsal says why a rehearsal in progress is called off, or nothing if it goes on.
func (q *queue) whyEndRehearsal(item *plan.Item) string {
	r := item.Status.Rehearsal
	cancelled := func(stored v1alpha1.Request) bool {
		return stored.Cancelled && v1alpha1.ByRequest+stored.Name == r.Run.RequestedBy
	}
	switch hold := assess.KeepsFromRehearsal(item, r.Run.SkippedGates); {
	case q.Policy.Rehearsal == nil, q.Policy.Observe:
		return "the policy no longer rehearses"
	case hold != nil:
		return hold.Message
	case !slices.ContainsFunc(q.Plan.Fleet.Status.Rehearsals, func(s v1alpha1.RehearsalSlot) bool { return s.ID == r.Run.ID && s.EndedAt == nil }):
		return "the fleet no longer holds a slot for it"
	case slices.ContainsFunc(q.Plan.Fleet.Status.Requests, cancelled):
		return "its request was cancelled"
	case r.Spec != item.Facts.Spec, item.Changing():
		return "the instance has changed"
	}
	return ""
}

// wantedRehearsal is the one that only the lack of a slot holds. That for an upgrade goes before a drill.
func (q *queue) wantedRehearsal(item *plan.Item) (applicant, bool) {
	if item.Untouched || item.Status.Run != nil || isRehearsing(item) || !item.Record.Exists() {
		return applicant{}, false
	}
	if order, start, due := q.DueRehearsal(item); due {
		a := applicant{item: item, order: order, urgency: rehearsalDue + plan.RequesterOf(order.By).Urgency, since: behindSince(item)}
		if start.After(q.Plan.Now) {
			a.urgency, a.since = rehearsalAhead, start
		}
		return a, true
	}
	for _, order := range item.Rehearse {
		awaitsDigest := item.Facts.Digest != "" && order.To.Version != "" && order.To.Digest == ""
		if assess.KeepsFromRehearsal(item, order.Skip) == nil && !awaitsDigest {
			return applicant{item: item, order: order, urgency: drill, since: cmp.Or(item.Status.LastRestored, &v1alpha1.Restored{}).At.Time}, true
		}
	}
	return applicant{}, false
}

func (c *copies) offer(a applicant) {
	fleet, item := &c.Plan.Fleet, a.item
	holdsSlot := slices.ContainsFunc(fleet.Status.Rehearsals, func(s v1alpha1.RehearsalSlot) bool { return s.UID == item.UID && s.EndedAt == nil })
	if c.free <= 0 || holdsSlot || item.Granted != "" || c.RecordRejection(item) != nil {
		return
	}
	c.free--
	fleet.Status.Rehearsals = append(fleet.Status.Rehearsals, v1alpha1.RehearsalSlot{
		ID:       names.Hash("rehearsal", string(item.UID), string(fleet.UID), fleet.ResourceVersion, item.Record.LastRehearsal),
		Instance: item.Key(), UID: item.UID, To: a.order.To, RequestedBy: a.order.By, GrantedAt: *c.Plan.Time(),
	})
}
