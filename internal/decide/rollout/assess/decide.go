package assess

import (
	"cmp"
	"iter"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Decision is what an idle instance should do next.
type Decision struct {
	// Order is the first that nothing holds, or nil.
	Order *plan.Order
	// Shown is the hold that the record shows. Without one, the instance is up to date or about to run.
	Shown *plan.Hold
	// Unadmitted is true where the waves hold the order that the record shows, even if a window does so first.
	Unadmitted bool
}

// Decide also notes on the record what it is waiting to take, and announces that.
func (a *Assessor) Decide(item *plan.Item) (d Decision) {
	a.forgetAnnouncements(item)
	orders := a.orders(item)
	a.showScheduled(item, orders)
	defer a.noteFindings(item)
	for _, order := range orders {
		c := &candidate{a, item, order}
		c.beginNotice()
		hold := a.Assess(item, order).First()
		if hold == nil && a.Policy.Observe {
			hold = observing("every gate is passed; without mode: Observe it would now get in line for a slot")
		}
		if hold == nil || d.Shown == nil {
			show(item, order)
		}
		switch {
		case hold == nil:
			order.Note = cmp.Or(order.Note, c.unproven())
			return Decision{Order: &order}
		case d.Shown != nil:
			continue
		case hold.Gate == v1alpha1.GateNotice:
			item.Status.NextWindow = c.announcedStart()
		}
		d.Shown = hold
		d.Unadmitted = hold.Gate == v1alpha1.GateWaves ||
			(hold.Timing() || hold.Gate == v1alpha1.GateHealth || hold.Is(v1alpha1.ReasonQueued)) && notAdmitted(c) != nil
	}
	// Another policy's run keeps nothing from an instance that has nothing to do.
	if d.Shown == nil {
		d.Shown = cmp.Or(item.StartHold(plan.Scheduled(v1alpha1.Values{}, v1alpha1.GateOtherPolicy, v1alpha1.GateHealth)), a.undone(item),
			item.NoTarget)
	}
	d.Shown, d.Order = a.Failures.ShowHealth(item, d.Shown), a.scheduledBackup(item)
	return d
}

func observing(message string) *plan.Hold {
	return plan.NewHold(v1alpha1.GateBudget, v1alpha1.ReasonObserving, message)
}

// unproven tells of earlier waves that have proved nothing about an order's targets.
func (c *candidate) unproven() (note string) {
	for _, name := range plan.Targets(c.order.To) {
		if _, said := c.Waves.Admission(c.item, name); c.order.Kind == v1alpha1.RunUpgrade && !c.order.Skips(v1alpha1.GateWaves) {
			note = cmp.Or(note, said)
		}
	}
	return note
}

// showScheduled puts what the schedule has picked on the record, in place of the highest target.
func (a *Assessor) showScheduled(item *plan.Item, orders []plan.Order) {
	for _, order := range orders {
		for _, track := range a.Catalog.Tracks {
			picked, shown := track.Get(order.To), track.Movement(item)
			if order.By == v1alpha1.BySchedule && picked != "" && picked != shown.Target &&
				slices.Index(track.Choose(item).Upgrades, shown.Target) == 0 && !item.HeldBy(v1alpha1.GateRequest) {
				shown.Target = picked
			}
		}
	}
}

// show puts what was asked for on the record, in place of the schedule's target.
func show(item *plan.Item, order plan.Order) {
	if order.By != v1alpha1.BySchedule {
		item.Status.Version.Target = cmp.Or(order.To.Version, item.Status.Version.Target)
		item.Status.Revision.Target = cmp.Or(order.To.Revision, item.Status.Revision.Target)
	}
}

// Next is an instance's run in flight, or what it would run next, with all that holds it. Its To is empty if there is nothing.
func (a *Assessor) Next(item *plan.Item) (order plan.Order, holds []plan.Hold) {
	order = plan.Scheduled(v1alpha1.Values{})
	switch run := item.Status.Run; {
	case item.Changing():
		order = plan.OrderOf(run)
		return order, slices.DeleteFunc(slices.Clone(item.Holds), func(h plan.Hold) bool {
			return h.StartOnly || run.WrittenAt != nil || !item.Applies(order, h)
		})
	case len(item.Orders) == 0 && item.FirstHold(func(h plan.Hold) bool { return h.Is(v1alpha1.ReasonScheduled) }) != nil:
		order = plan.Scheduled(v1alpha1.Values{Version: item.Status.Version.Target}, v1alpha1.GateWindow, v1alpha1.GateFreeze,
			v1alpha1.GateNotice)
		if a.Policy.Spec.Requests.SkipWaves || a.admitsHigher(item, order.To.Version) {
			order.Skip = append(order.Skip, v1alpha1.GateWaves)
		}
	default:
		order = append(a.orders(item), order)[0]
	}
	return order, a.allHolds(item, order)
}

// allHolds adds to an assessment what only the queue knows.
func (a *Assessor) allHolds(item *plan.Item, order plan.Order) (holds []plan.Hold) {
	found := slices.Collect(iter.Seq[*plan.Hold](a.Assess(item, order)))
	if order.Kind == v1alpha1.RunUpgrade && order.To == (v1alpha1.Values{}) {
		found = slices.DeleteFunc(found, func(h *plan.Hold) bool { return !h.Is(v1alpha1.ReasonUnhealthy) && !slices.Contains(item.Holds, *h) })
		found = append(found, cmp.Or(a.undone(item), item.NoTarget))
	}
	if shown := item.ShownHold; shown != nil && (shown.Gate == v1alpha1.GateBudget || shown.Is(v1alpha1.ReasonUnhealthyInSoak)) {
		found = append(found, shown)
	} else if a.Policy.Observe {
		found = append(found, observing("the policy has mode: Observe"))
	}
	for _, hold := range found {
		if hold != nil && !slices.ContainsFunc(holds, func(h plan.Hold) bool { return h.Gate == hold.Gate && h.Message == hold.Message }) {
			holds = append(holds, *hold)
		}
	}
	return holds
}

// RollbackIsDue tells whether the instance would be rolled back now if it had no run.
func (a *Assessor) RollbackIsDue(item *plan.Item) bool {
	return !a.Policy.Observe && slices.ContainsFunc(a.orders(item), func(order plan.Order) bool {
		return order.Kind == v1alpha1.RunRollback && a.Assess(item, order).First() == nil
	})
}
