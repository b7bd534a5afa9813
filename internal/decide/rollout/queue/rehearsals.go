package queue

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxOverdue is how many copies that do not go away leave their places to others. More would cost too much.
const maxOverdue = 20

// copies is the lane of the rehearsals.
type copies struct {
	*queue
	// free is how many more copies there may be, and leaving how many are on their way out.
	free, leaving int
	// kept are the indexes of the slots whose copies stay for keepFailedFor, the oldest first.
	kept []int
}

// lineUpRehearsals frees the slots of copies that are gone, starts rehearsals on stored slots, and puts those in line that are due.
func (q *queue) lineUpRehearsals(byUID map[types.UID]*plan.Item) {
	p, rules := q.Plan, q.Policy.Rehearsal
	if !p.Can.Oversee() {
		return
	}
	exist, overdue := map[string]bool{}, 0
	for _, existing := range p.Copies {
		if q.Overdue(existing) && overdue < maxOverdue {
			overdue++
		} else {
			exist[names.Key(existing.Namespace, existing.Name)] = true
		}
	}
	p.Fleet.Status.Rehearsals = slices.DeleteFunc(p.Fleet.Status.Rehearsals, func(slot v1alpha1.RehearsalSlot) bool {
		// A create that was already sent may still land.
		past := cmp.Or(byUID[slot.UID], &plan.Item{}).Rehearsals().InSlot(slot.ID)
		return slot.EndedAt != nil && !exist[plan.CopyOf(slot)] &&
			(past != nil && past.Copy != "" || p.Now.Sub(slot.EndedAt.Time) >= plan.LateWriteGrace)
	})
	lane := &copies{queue: q}
	for i, slot := range p.Fleet.Status.Rehearsals {
		item, key := byUID[slot.UID], plan.CopyOf(slot)
		_, name := names.Split(key)
		switch {
		case slot.EndedAt == nil && q.followRehearsal(item, slot, exist[key]):
		case slot.EndedAt == nil:
			p.Fleet.Status.Rehearsals[i].EndedAt = p.Time()
		case item != nil && rules != nil && !slot.MakesWay && item.Rehearsals().KeepCopyUntil(name, rules.KeepFailedFor).After(p.Now):
			lane.kept = append(lane.kept, i)
		default:
			lane.leaving++
		}
		exist[key] = true
	}
	for _, item := range p.Items {
		if isRehearsing(item) {
			exist[names.Key(item.Namespace, item.Status.Rehearsal.Copy)] = true
			if why := q.whyEndRehearsal(item); why != "" && !item.Untouched {
				item.Rehearsals().CallOff(why, p.Now)
			}
		}
	}
	if rules == nil || q.Policy.Observe || p.Partial() {
		return
	}
	lane.free = rules.MaxConcurrent - len(exist)
	if lane.free+len(lane.kept) <= 0 {
		return // Nobody could be served, and most of a fleet may be waiting.
	}
	for _, item := range p.Items {
		if a, wanted := q.wantedRehearsal(item); wanted {
			a.offer = lane.offer
			q.applicants = append(q.applicants, a)
		}
	}
}

func isRehearsing(item *plan.Item) bool { return item.Status.Rehearsal != nil }

// followRehearsal starts the rehearsal of a stored slot. It tells whether the slot is still in use, by what is stored.
func (q *queue) followRehearsal(item *plan.Item, slot v1alpha1.RehearsalSlot, hasCopy bool) bool {
	switch {
	case item != nil && item.Record.Rehearsing == slot.ID:
		return true
	case item == nil, item.Record.LastRehearsal == slot.ID, hasCopy, q.Policy.Rehearsal == nil,
		q.Plan.Now.Sub(slot.GrantedAt.Time) > plan.ApplyTimeout:
		return false // With a copy, the record has been lost.
	case item.Untouched, isRehearsing(item):
		return true
	}
	item.Status.LastRehearsal = slot.ID
	if wanted, ok := q.wantedRehearsal(item); ok && wanted.order.By == slot.RequestedBy && wanted.order.To == slot.To {
		run.StartRehearsal(work.Context{Plan: q.Plan, Policy: q.Policy}, item, wanted.order, slot.ID)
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
	case !slices.ContainsFunc(q.Plan.Fleet.Status.Rehearsals,
		func(s v1alpha1.RehearsalSlot) bool { return s.ID == r.Run.ID && s.EndedAt == nil }):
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
	if order, start, due := q.DueRehearsal(item); due && q.MayRehearse(item, order) {
		a := applicant{item: item, order: order, urgency: rehearsalDue + plan.RequesterOf(order.By).Urgency, since: lastTurn(item)}
		if start.After(q.Plan.Now) {
			a.urgency, a.since = rehearsalAhead, start
		}
		return a, true
	}
	for _, order := range item.Rehearse {
		awaitsDigest := item.Facts.Digest != "" && order.To.Version != "" && order.To.Digest == ""
		if assess.KeepsFromRehearsal(item, order.Skip) == nil && !awaitsDigest && q.MayRehearse(item, order) {
			return applicant{item: item, order: order, urgency: drill, since: cmp.Or(item.Status.LastRestored, &v1alpha1.Restored{}).At.Time}, true
		}
	}
	return applicant{}, false
}

func (c *copies) offer(a applicant) {
	fleet, item := &c.Plan.Fleet, a.item
	holdsSlot := slices.ContainsFunc(fleet.Status.Rehearsals,
		func(s v1alpha1.RehearsalSlot) bool { return s.UID == item.UID && s.EndedAt == nil })
	switch {
	case holdsSlot, item.Granted != "", c.RecordRejection(item) != nil:
		return
	case c.free <= 0:
		// While one place still turns over, only a deadline is worth a copy that someone may want to look at.
		if a.urgency < rehearsalAhead && len(c.kept) >= c.Policy.Rehearsal.MaxConcurrent || !a.order.Deadline.IsZero() {
			c.makeWay()
		}
		return
	}
	c.free--
	fleet.Status.Rehearsals = append(fleet.Status.Rehearsals, v1alpha1.RehearsalSlot{
		ID:       names.Hash("rehearsal", string(item.UID), string(fleet.UID), fleet.ResourceVersion, item.Record.LastRehearsal),
		Instance: item.Key(), UID: item.UID, To: a.order.To, RequestedBy: a.order.By, GrantedAt: *c.Plan.Time(),
	})
}

// makeWay lets the oldest kept copy go, unless another is leaving that nobody waits for yet.
func (c *copies) makeWay() {
	c.leaving--
	if c.leaving < 0 && len(c.kept) > 0 {
		c.Plan.Fleet.Status.Rehearsals[c.kept[0]].MakesWay = true
		c.kept = c.kept[1:]
	}
}

// lastTurn sends an instance to the back once it has had a rehearsal, so that one whose rehearsals keep coming to nothing starves nobody.
func lastTurn(item *plan.Item) time.Time {
	setback := cmp.Or(item.Status.RehearsalSetback, &v1alpha1.RehearsalSetback{})
	return plan.Latest(behindSince(item), plan.TimeOf(item.Status.RehearsedAt), setback.At.Time)
}
