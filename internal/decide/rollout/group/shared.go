package group

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// yieldsAtMost bounds the wait for work of an earlier policy that stays due and never starts.
const yieldsAtMost = 14 * 24 * time.Hour

// Shared are the groups of calendars. Each has one run at a time, of any policy.
//
// No write spans two fleets, so two policies may both grant a slot in one group. Each therefore starts a run only once it has read
// all fleets at an instant that has its own slot and no other. The later of two slots never sees such an instant while the earlier
// one stands, and a slot stands until no late write can start a run on it.
type Shared struct {
	plan       *plan.Plan
	timetables *gate.Timetables
	// occupants are found on first use, which is after the slots of finished runs have been freed.
	occupants func() map[string][]occupant
}

type occupant struct {
	plan.Occupant
	// item is nil unless it is one of the plan's.
	item *plan.Item
}

// NewShared follows the grants of this Operation through Occupy.
func NewShared(p *plan.Plan, timetables *gate.Timetables) *Shared {
	s := &Shared{plan: p, timetables: timetables}
	s.occupants = sync.OnceValue(s.findOccupants)
	return s
}

func (s *Shared) findOccupants() map[string][]occupant {
	p, byGroup, ownerOf := s.plan, map[string][]occupant{}, map[string]*plan.Item{}
	add := func(o plan.Occupant, item *plan.Item) {
		for _, group := range o.Groups {
			byGroup[group] = append(byGroup[group], occupant{o, item})
		}
	}
	slotOf := map[string]v1alpha1.Slot{}
	for _, slot := range p.Fleet.Status.Slots {
		slotOf[slot.Instance] = slot
	}
	for _, item := range p.Items {
		if len(item.Facts.SharedGroups) == 0 {
			continue
		}
		// The ids tell an instance's own run, also where a former policy or a stale list still has it.
		ownerOf[item.Record.Run], ownerOf[item.Record.LastSlot], ownerOf[slotOf[item.Key()].ID] = item, item, item
		if item.Changing() {
			add(plan.Occupant{Policy: p.Policy.Name, ID: item.Status.Run.ID, Groups: item.Facts.SharedGroups, Run: true}, item)
		}
	}
	for _, slot := range p.Fleet.Status.Slots {
		add(plan.Occupant{Policy: p.Policy.Name, ID: slot.ID, Groups: slot.SharedGroups}, ownerOf[slot.ID])
	}
	for _, o := range p.Sharing.Occupants {
		add(o, ownerOf[o.ID])
	}
	return byGroup
}

// Occupy gives an instance that is about to get a slot its groups.
func (s *Shared) Occupy(item *plan.Item) {
	for _, group := range item.Facts.SharedGroups {
		s.occupants()[group] = append(s.occupants()[group], occupant{plan.Occupant{Policy: s.plan.Policy.Name}, item})
	}
}

// Hold is what keeps an order from its groups.
func (s *Shared) Hold(item *plan.Item, order plan.Order) *plan.Hold {
	switch {
	case item.Facts.SharedFault != "":
		return plan.NewHold(v1alpha1.GateSpread, v1alpha1.ReasonExpressionFailed, item.Facts.SharedFault)
	case len(item.Facts.SharedGroups) == 0:
		return nil
	case item.Changing():
		// Another policy's mere slot will be given back, and must not call a run off.
		return s.busy(item, func(o occupant) bool { return o.Run })
	case s.plan.Granted(item):
		// Of two policies that both have only a slot, the first by name keeps it, and waits in Unsettled.
		return cmp.Or(s.notItsTurn(item, order), s.busy(item, func(o occupant) bool {
			return o.Run || o.Abandoned || o.Policy <= s.plan.Policy.Name
		}))
	case !s.plan.Can.SeeFleet:
		return nil // It gets no slot from a watch, and its record keeps the reason that the tick has found.
	}
	return cmp.Or(s.notItsTurn(item, order), s.Busy(item))
}

// Busy holds an instance while another has a slot or a run in one of its groups.
func (s *Shared) Busy(item *plan.Item) *plan.Hold {
	return s.busy(item, func(occupant) bool { return true })
}

func (s *Shared) busy(item *plan.Item, counts func(occupant) bool) *plan.Hold {
	for _, group := range item.Facts.SharedGroups {
		for _, o := range s.occupants()[group] {
			if o.item == item || !counts(o) {
				continue
			}
			hold := plan.NewHold(v1alpha1.GateSpread, v1alpha1.ReasonGroupBusy,
				fmt.Sprintf("%s has one run at a time, and policy %s has it", plan.DescribeSharedGroup(group), o.Policy))
			hold.Yields = o.Policy != s.plan.Policy.Name
			if o.Abandoned && hold.Yields {
				hold.Message = text.Sentences(hold.Message, "that run does not move, so "+advice.Team+" must look at the tick of that policy")
				hold.WaitsFor, hold.OnOthers, hold.ForOperator = plan.Person, true, hold.Message
			}
			return hold
		}
	}
	return nil
}

// Unsettled keeps a slot from being taken up, or given back, until it is known to be the only one in its groups.
func (s *Shared) Unsettled(item *plan.Item, slot v1alpha1.Slot) *plan.Hold {
	if slices.Contains(s.plan.Sharing.Unseen, slot.ID) {
		return plan.Queued()
	}
	return s.Busy(item)
}

// notItsTurn holds an order while another policy's work in this window goes first.
func (s *Shared) notItsTurn(item *plan.Item, order plan.Order) *plan.Hold {
	if len(item.Facts.Ahead) == 0 || s.cannotWait(item, order) {
		return nil
	}
	now := s.plan.Now
	passedOver := s.PassedOver(item, now)
	for _, at := range item.Facts.Ahead {
		w, why := s.plan.Sharing.Waiting[at], "has something due in this window"
		switch begun := !w.From.After(now); {
		case passedOver && (!w.PassedOver || !w.Earlier || !begun):
			continue
		case w.Lagging:
			why = "has yet to read an edit"
		case w.PassedOver && begun:
			why = "has waited since an earlier window"
		case !w.Earlier || !begun && !s.fallsInWindow(item, order, w):
			continue
		}
		group := item.Facts.SharedGroups[slices.IndexFunc(item.Facts.SharedGroups, func(g string) bool { return plan.SpreadOf(g) == w.Spread })]
		hold := plan.Waitf(v1alpha1.GateSpread, v1alpha1.ReasonEarlierInGroup, "policy %s comes first in %s, and %s",
			w.Policy, plan.DescribeSharedGroup(group), why)
		hold.Yields = !w.Lagging
		return hold
	}
	return nil
}

// cannotWait is true of an order that would lapse, or miss its deadline, if it lost this window to another policy's queue.
func (s *Shared) cannotWait(item *plan.Item, order plan.Order) bool {
	return order.By == v1alpha1.ByAnnotation && order.Skips(v1alpha1.GateWindow) ||
		!order.Deadline.IsZero() && s.timetables.TooLate(item, order.Skip, s.plan.Now.Add(plan.LongestWindow), order.Deadline)
}

// fallsInWindow tells whether work that is yet to start belongs to an order's present window.
// A policy without windows waits for a rollout that is under way, but not for another policy's next window.
func (s *Shared) fallsInWindow(item *plan.Item, order plan.Order, w plan.Waiting) bool {
	if order.Skips(v1alpha1.GateWindow) {
		return false
	}
	return w.From.Before(s.timetables.Closes(item, s.plan.Now)) || w.Soaks && s.timetables.Of(item).Always
}

// PassedOver is true of an instance that, by a time, has lost a window to other policies, and has only newer work ahead of it.
// Without that, an earlier policy that always has something due would keep it waiting for good.
func (s *Shared) PassedOver(item *plan.Item, at time.Time) bool {
	yielded := plan.TimeOf(item.Status.YieldedAt)
	if yielded.IsZero() || s.timetables.SameWindow(item, yielded, at) {
		return false
	}
	return at.Sub(yielded) >= yieldsAtMost || !slices.ContainsFunc(item.Facts.Ahead, func(i int) bool {
		w := s.plan.Sharing.Waiting[i]
		return w.Earlier && !w.Since.After(yielded)
	})
}

// NoteTurn keeps on the record since when an instance has let other policies go ahead.
// Yields is true if that is all that holds one of its orders. Free is true if nothing holds one.
func (s *Shared) NoteTurn(item *plan.Item, yields, free bool) {
	switch status := &item.Status; {
	case len(item.Facts.SharedGroups) == 0, !item.Wants() && !item.HeldBy(v1alpha1.GateTarget), free && !s.PassedOver(item, s.plan.Now):
		status.YieldedAt = nil
	case yields && !free && status.YieldedAt == nil:
		status.YieldedAt = &metav1.Time{Time: s.plan.Now}
	}
}
