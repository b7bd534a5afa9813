package rollout

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A candidate is an upgrade that someone wants for an instance.
type candidate struct {
	*Decider
	item  *plan.Item
	order plan.Order
	// waves is the hold of the waves, if they do not let the order through yet.
	waves *plan.Hold
}

// A check is one gate's test of an upgrade. It changes nothing.
type check struct {
	// gate is empty where the check only gives a place to the holds of earlier steps.
	gate v1alpha1.Gate
	test func(candidate) *plan.Hold
	// beforeWrite checks are made again just before a run's write, and call the run off.
	beforeWrite bool
}

// checks are in order of precedence. A record shows the first hold, and explain shows all.
var checks = []check{
	{test: heldByEarlierStep},
	{gate: v1alpha1.GateHalt, test: blockedOrHalted, beforeWrite: true},
	{gate: v1alpha1.GateBackup, test: lacksBackup, beforeWrite: true},
	// A precheck comes before all that time will end, so that it shows while there is time to act.
	{gate: v1alpha1.GatePreflight, test: failsPreflight, beforeWrite: true},
	{gate: v1alpha1.GateRehearsal, test: inRehearsal, beforeWrite: true},
	{gate: v1alpha1.GateNotice, test: inNotice},
	// A window comes after a halt, because waiting for one would promise a change that will not come.
	{test: outsideWindow},
	{gate: v1alpha1.GateHealth, test: inOutage, beforeWrite: true},
	{gate: v1alpha1.GateHealth, test: unhealthy},
	{gate: v1alpha1.GateWaves, test: func(c candidate) *plan.Hold { return c.waves }},
	{gate: v1alpha1.GateRehearsal, test: lacksRehearsal, beforeWrite: true},
	{gate: v1alpha1.GateSpread, test: func(c candidate) *plan.Hold { return c.groupHold(c.item, c.order) }, beforeWrite: true},
	// These come last, so that no query is sent for an instance that waits for something else.
	{gate: v1alpha1.GatePreflight, test: awaitsPreflight},
	{gate: v1alpha1.GateHealth, test: lacksBaseline},
}

// Gates lists those that have a check.
func Gates() (gates []v1alpha1.Gate) {
	for _, check := range checks {
		if check.gate != "" && !slices.Contains(gates, check.gate) {
			gates = append(gates, check.gate)
		}
	}
	return gates
}

func (d *Decider) candidate(item *plan.Item, order *plan.Order) candidate {
	waves := d.waves(item, order)
	return candidate{Decider: d, item: item, order: *order, waves: waves}
}

// firstHold is what keeps an order from starting. It announces an upgrade that only time still holds.
func (d *Decider) firstHold(item *plan.Item, order *plan.Order) *plan.Hold {
	if order.Kind != v1alpha1.RunUpgrade {
		return item.StartHold(*order)
	}
	c := d.candidate(item, order)
	c.announce()
	for _, check := range checks {
		// Only what the waves let through is announced, so until then there is no notice to wait for.
		if check.gate == v1alpha1.GateNotice && c.waves != nil {
			continue
		}
		if hold := check.test(c); hold != nil {
			if item.ShownHold == nil && (isTiming(hold) || hold.Gate == v1alpha1.GateHealth || hold == c.waves) {
				item.Unadmitted = c.waves != nil
			}
			return hold
		}
	}
	return nil
}

func isTiming(hold *plan.Hold) bool {
	return hold.Is(v1alpha1.ReasonWindowClosed, v1alpha1.ReasonFrozen)
}

func heldByEarlierStep(c candidate) *plan.Hold {
	if hold := c.item.StartHold(c.order); !isTiming(hold) {
		return hold
	}
	return nil
}

func outsideWindow(c candidate) *plan.Hold { return c.item.StartHold(c.order) }

func blockedOrHalted(c candidate) *plan.Hold { return c.stopped(c.item, c.order) }

func inNotice(c candidate) *plan.Hold {
	return cmp.Or(c.tooLate(c.item, c.order), c.notice(c.item, c.order))
}

func unhealthy(c candidate) *plan.Hold {
	if signal := health.Of(c.item, health.BeforeRun); signal.Verdict != plan.Healthy && !slices.Contains(c.order.Skip, v1alpha1.GateHealth) {
		return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnhealthy, Message: signal.Message}
	}
	return nil
}

func inOutage(c candidate) *plan.Hold {
	if outage := c.plan.Fleet.Status.Outage; outage.Lasts() && c.order.Kind == v1alpha1.RunUpgrade && !slices.Contains(c.order.Skip, v1alpha1.GateHealth) {
		return health.OutageHold(outage, c.policy)
	}
	return nil
}

// lacksBaseline holds an upgrade that the metrics could not judge.
func lacksBaseline(c candidate) *plan.Hold {
	switch {
	case len(c.policy.Verify.MetricChecks) == 0, slices.Contains(c.order.Skip, v1alpha1.GateHealth):
	case c.item.Facts.NoBaseline != "" && (c.plan.Measured || !c.plan.Granted(c.item)):
		return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: c.item.Facts.NoBaselineReason(), Message: c.item.Facts.NoBaseline}
	case !c.plan.Measured && !c.plan.Preview && c.plan.Mode != plan.Watch && !c.plan.Granted(c.item):
		return queued()
	}
	return nil
}
