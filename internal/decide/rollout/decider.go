// Package rollout decides who gets a slot: by health, waves, halts and the budget.
package rollout

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Decider says what an idle instance should run next, or why it waits.
type Decider struct {
	Halts Halts

	plan      *plan.Plan
	policy    *policy.Policy
	catalog   *target.Catalog
	requests  []request.Live
	calendars *gate.Calendars
	// selected counts the instances that the policy covers.
	selected int
	// divisions are made on first use, which is after the slots of finished runs have been freed.
	divisions func() []*division
	// stalled says why a target gets no further until a person acts.
	stalled string
	// openings has, for each target, the earliest time at which each wave may have it.
	openings map[string][]time.Time
}

// NewDecider reads the state of the rollout from the plan's fleet.
func NewDecider(p *plan.Plan, pol *policy.Policy) *Decider {
	d := &Decider{plan: p, policy: pol, catalog: target.NewCatalog(p, pol), requests: request.Of(p, pol),
		calendars: gate.NewCalendars(pol, p.Now), Halts: NewHalts(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now)}
	d.Halts.pin, d.divisions = d.catalog.Pin, sync.OnceValue(d.divide)
	return d
}

// Decide returns the first order that nothing holds, and otherwise sets the hold that the record shows.
func (d *Decider) Decide(item *plan.Item) *plan.Order {
	item.ShownHold, item.Unadmitted = nil, false
	d.forgetAnnouncements(item)
	defer d.notePreflight(item)
	for _, order := range slices.Concat(d.undoSoak(item), item.Orders, d.scheduled(item)) {
		hold := d.firstHold(item, &order)
		if hold == nil && d.policy.Observe {
			hold = &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonObserving, Message: "every gate is passed; without mode: Observe it would now get in line for a slot"}
		}
		if hold == nil {
			item.ShownHold = nil
			show(item, order)
			return &order
		}
		if item.ShownHold == nil {
			item.ShownHold = hold
			if hold.Gate == v1alpha1.GateNotice {
				item.Status.NextWindow = d.startAfterNotice(item, order)
			}
			show(item, order)
		}
	}
	// Another policy's run keeps nothing from an instance that has nothing to do.
	idle := item.StartHold(plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.BySchedule, Skip: []v1alpha1.Gate{v1alpha1.GateOtherPolicy}})
	item.ShownHold = cmp.Or(item.ShownHold, idle, d.undone(item), item.NoTarget)
	d.warnOfLapse(item)
	d.showHealth(item)
	return d.scheduledBackup(item)
}

// show puts what was asked for on the record, in place of the schedule's target.
func show(item *plan.Item, order plan.Order) {
	if order.By != v1alpha1.BySchedule {
		item.Status.Version.Target = cmp.Or(order.To.Version, item.Status.Version.Target)
		item.Status.Revision.Target = cmp.Or(order.To.Revision, item.Status.Revision.Target)
	}
}

// scheduled are the upgrades that the schedule wants, the revision first.
func (d *Decider) scheduled(item *plan.Item) []plan.Order {
	if item.Facts.Unselected {
		return nil
	}
	var orders []plan.Order
	for _, track := range d.catalog.Tracks {
		upgrades := track.Choose(item).Upgrades
		if len(upgrades) == 0 {
			continue
		}
		chosen := d.pick(item, upgrades)
		if movement := track.Movement(item); movement.Target == upgrades[0] && !item.HeldBy(v1alpha1.GateRequest) {
			movement.Target = chosen
		}
		if len(orders) == 0 || !d.policy.Spec.Together {
			orders = append(orders, plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.BySchedule})
		}
		track.Set(item, &orders[len(orders)-1].To, chosen)
	}
	if len(orders) > 0 && item.Facts.Immediate && orders[0].To.Version == "" {
		item.Status.Revision.Target = d.catalog.Revisions.Choose(item).Upgrades[0]
		d.catalog.Revisions.Set(item, &orders[0].To, item.Status.Revision.Target)
		orders[0].Skip = []v1alpha1.Gate{v1alpha1.GateMinimumAge, v1alpha1.GateWaves}
		// A failed attempt still waits for a window, or it would be repeated without end.
		if item.Status.Setback == nil {
			orders[0].Skip = append(orders[0].Skip, v1alpha1.GateWindow)
		}
	}
	if last := len(orders) - 1; last >= 0 {
		// A security fix goes before a revision.
		if orders[last] = d.expedited(item, orders[last]); !orders[last].Deadline.IsZero() {
			slices.Reverse(orders)
		}
	}
	return orders
}

// pick returns the highest upgrade that the instance's wave admits, or else the one that is nearest to being admitted.
func (d *Decider) pick(item *plan.Item, upgrades []string) string {
	wave := d.waveOf(item)
	var admitted, onCanary, unapproved string
	for _, candidate := range upgrades {
		if wave > 0 && d.Halts.Of(candidate) != nil {
			continue
		}
		switch hold, _ := d.admission(item, candidate); {
		case hold == nil && onCanary != "" && !d.pastCanary(item, candidate):
			// While a canary has a higher one, a lower one is taken only if that is proven.
		case hold == nil && onCanary == "" && d.canaryHold(item, candidate) != nil:
			onCanary = candidate
		case hold == nil && len(item.Status.Announced) == 0:
			return candidate
		case hold == nil && (admitted == "" || d.sooner(item, candidate, admitted)):
			admitted = candidate
		case hold.Is(v1alpha1.ReasonApprovalNeeded):
			unapproved = cmp.Or(unapproved, candidate)
		}
	}
	return cmp.Or(admitted, onCanary, unapproved, upgrades[0])
}

// warnOfLapse tells a tenant now what would make its request lapse.
func (d *Decider) warnOfLapse(item *plan.Item) {
	name := item.Status.Version.Target
	if !item.ShownHold.Is(v1alpha1.ReasonScheduled) || d.policy.Spec.Requests.SkipWaves {
		return
	}
	if hold, _ := d.admission(item, name); hold != nil && !d.admitsHigher(item, name) {
		item.MessageSuffix = "it will lapse unless the rollout of that version has reached wave " + item.Status.Wave + " by then"
	}
}
