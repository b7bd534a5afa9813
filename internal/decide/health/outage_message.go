package health

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// DescribeOutage says what an outage that lasts means for the fleet. Its cause names an instance, so it is not for records.
func DescribeOutage(outage *v1alpha1.Outage, pol *policy.Policy) string {
	return describeOutage(outage, outage.Cause, pol)
}

// OutageHold keeps an upgrade waiting while an outage lasts.
func OutageHold(outage *v1alpha1.Outage, pol *policy.Policy) *plan.Hold {
	cause := "several instances that no run is changing have turned unhealthy"
	if outage.ByMetrics {
		cause = "a check of the metrics fails on instances that no run is changing"
	}
	return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonOutage, WaitsFor: plan.Time,
		Message: describeOutage(outage, cause, pol), ForOperator: DescribeOutage(outage, pol)}
}

func describeOutage(outage *v1alpha1.Outage, cause string, pol *policy.Policy) string {
	return fmt.Sprintf("there is an outage since %s: %s; no scheduled run starts and nothing is rolled back; the rollout goes on by itself once they are healthy, or after %s",
		text.Time(outage.Since.Time), cause, schedule.FormatDuration(pol.Verify.Outage.Timeout))
}
