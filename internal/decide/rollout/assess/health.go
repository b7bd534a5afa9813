package assess

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateHealth, inOutage, unhealthy, unfitForUpkeep, lacksBaseline)
}

func inOutage(c *candidate) *plan.Hold {
	if outage := c.Plan.Fleet.Status.Outage; outage.Lasts() {
		return health.OutageHold(outage, c.Policy)
	}
	return nil
}

func unhealthy(c *candidate) *plan.Hold {
	signal := health.Of(c.item, health.BeforeRun)
	if signal.Verdict == plan.Healthy {
		return nil
	}
	hold := plan.Waitf(v1alpha1.GateHealth, v1alpha1.ReasonUnhealthy, "%s", signal.Message)
	switch {
	case signal.Excused:
		hold.WaitsFor = plan.Evidence
	case signal.Verdict == plan.Unknown && signal.Source != plan.FromFailure:
		c.onceShown(hold)
	}
	return hold
}

// lacksBaseline holds an upgrade that the metrics could not judge.
func lacksBaseline(c *candidate) *plan.Hold {
	switch f := &c.item.Facts; {
	case len(c.Policy.Verify.MetricChecks) == 0:
	case f.NoBaseline != "" && (c.Plan.Measured || !c.Plan.Granted(c.item)):
		return c.byMetrics(plan.Waitf(v1alpha1.GateHealth, f.NoBaselineReason(), "%s", f.NoBaseline))
	case !c.Plan.Measured && c.awaitsQuery():
		return last(plan.Queued())
	}
	return nil
}

// awaitsQuery is true where this Operation could grant a slot that a query should have had its say in.
func (c *candidate) awaitsQuery() bool {
	return c.Plan.Can.Grant && !c.Plan.Can.AssumeMetrics && !c.Plan.Granted(c.item)
}

// byMetrics completes a hold that rests on a query. A server that does not answer is the whole rollout's trouble.
func (c *candidate) byMetrics(hold *plan.Hold) *plan.Hold {
	c.onceShown(hold)
	if hold.Is(v1alpha1.ReasonMetricsUnknown) && c.Plan.Fleet.Status.MetricsError != "" {
		hold.WaitsFor = plan.Operator
	}
	return last(hold)
}
