package assess

import (
	"cmp"
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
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
	var ofUpkeep *plan.Hold
	var yields bool
	if a.Plan.Can.Oversee() {
		defer func() { a.Shared.NoteTurn(item, yields, d.Order != nil && plan.Is(d.Order.Kind, plan.Planned)) }()
	}
	for _, order := range orders {
		c := &candidate{a, item, order}
		c.beginNotice()
		hold := a.Assess(item, order).First()
		if hold == nil && a.Policy.Observe {
			hold = observing("every gate is passed; without mode: Observe it would now get in line for a slot")
		}
		if yields = yields || hold != nil && hold.Yields; hold == nil || d.Shown == nil {
			show(item, order)
		}
		switch {
		case hold == nil:
			order.Note = cmp.Or(order.Note, c.unproven())
			return Decision{Order: &order}
		case plan.IsUpkeep(order.To):
			ofUpkeep = moreTelling(ofUpkeep, hold)
			continue
		case d.Shown != nil:
			continue
		case hold.Gate == v1alpha1.GateNotice:
			item.Status.NextWindow = c.announcedStart()
		}
		d.Shown = hold
		d.Unadmitted = hold.Gate == v1alpha1.GateWaves ||
			(hold.Timing() || hold.Gate == v1alpha1.GateHealth || hold.Is(v1alpha1.ReasonQueued, v1alpha1.ReasonResting)) && notAdmitted(c) != nil
	}
	// The next tick goes by the record to tell whether it must send a query.
	if awaitsTurn(ofUpkeep) && !awaitsTurn(d.Shown) {
		d.Shown = ofUpkeep
	}
	if d.Shown == nil {
		d.Shown = a.withoutUpgrade(item, ofUpkeep)
	}
	if d.Shown != nil && d.Shown == ofUpkeep && d.Shown.Gate == v1alpha1.GateWindow && !d.Shown.Until.IsZero() {
		item.Status.NextWindow = &metav1.Time{Time: d.Shown.Until}
	}
	d.Shown, d.Order = a.Failures.ShowHealth(item, d.Shown), a.scheduledBackup(item)
	return d
}

// withoutUpgrade is what the record of an instance shows that waits for no upgrade. What needs a person comes first.
func (a *Assessor) withoutUpgrade(item *plan.Item, ofUpkeep *plan.Hold) *plan.Hold {
	// Neither a window nor another policy's run keeps anything from an instance that has nothing to do.
	nothing := plan.Scheduled(v1alpha1.Values{}, v1alpha1.GateOtherPolicy, v1alpha1.GateHealth)
	held := item.FirstHold(func(h plan.Hold) bool { return item.Applies(nothing, h) && (!h.Timing() || item.WantsRelease()) })
	all := []*plan.Hold{ofUpkeep, heldUpkeep(item), item.NoTarget}
	if at := slices.IndexFunc(all, (*plan.Hold).Troubled); at >= 0 && (at == 0 || ofUpkeep == nil || ofUpkeep.WaitsFor != plan.Operator) {
		all = all[at:]
	}
	return cmp.Or(held, a.undone(item), cmp.Or(all...))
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
func (a *Assessor) Next(item *plan.Item) (plan.Order, []plan.Hold) {
	return a.nextOf(item, func(v1alpha1.Values) bool { return true })
}

// nextOf is Next among the runs for some values.
func (a *Assessor) nextOf(item *plan.Item, wanted func(v1alpha1.Values) bool) (order plan.Order, holds []plan.Hold) {
	order = plan.Scheduled(v1alpha1.Values{})
	switch run := item.Status.Run; {
	case item.Changing() && wanted(run.To):
		order = plan.OrderOf(run)
		return order, slices.DeleteFunc(slices.Clone(item.Holds), func(h plan.Hold) bool {
			return h.StartOnly || run.WrittenAt != nil || !item.Applies(order, h)
		})
	case !item.HasReleaseOrder() && item.AwaitedUpgrade() != nil:
		order = plan.Scheduled(item.AwaitedUpgrade().Target, v1alpha1.GateWindow, v1alpha1.GateFreeze, v1alpha1.GateNotice)
		if a.Policy.Spec.Requests.SkipWaves || a.admitsHigher(item, order.To.Version) {
			order.Skip = append(order.Skip, v1alpha1.GateWaves)
		}
	default:
		order = *cmp.Or(lookup.First(a.orders(item), func(o plan.Order) bool { return wanted(o.To) }), &order)
	}
	return order, a.allHolds(item, order)
}

// allHolds adds to an assessment what only the queue knows.
func (a *Assessor) allHolds(item *plan.Item, order plan.Order) (holds []plan.Hold) {
	found := slices.Collect(iter.Seq[*plan.Hold](a.Assess(item, order)))
	if order.Kind == v1alpha1.RunUpgrade && order.To == (v1alpha1.Values{}) {
		found = slices.DeleteFunc(found, func(h *plan.Hold) bool { return !h.Is(v1alpha1.ReasonUnhealthy) && !slices.Contains(item.Holds, *h) })
		found = append(found, cmp.Or(a.undone(item), heldUpkeep(item), item.NoTarget))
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
