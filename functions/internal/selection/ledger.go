package selection

import (
	"cmp"
	"iter"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// defaultRetryLimit is Crossplane's.
const defaultRetryLimit = 5

// ownOperations are the tick's. Where its pipeline does not require them, they come from Crossplane's cache, because
// the API server may read all Operations to find them. The only error is cluster.ErrPending.
func ownOperations(c *step.Call) (iter.Seq[*cluster.Object], error) {
	operations, given := c.Given(v1alpha1.RequirementOperations)
	if _, probed := c.Given(pipeline.ProbeName(cluster.Record)); given || !probed || c.Plan.Mode != plan.Tick {
		return operations, nil
	}
	operations, err := c.List(cluster.Operation, "", map[string]string{pipeline.LabelCronOperation: pipeline.TickName(c.Plan.Policy.Name)})
	c.Plan.Cached = cachedOperations(operations)
	return operations, err
}

// managerPrefix and an Operation's UID are the field manager of its writes.
const managerPrefix = "ops.crossplane.io/operation/"

// cachedOperations is nil if there are none, as under a renamed CronOperation, whose ticks could otherwise never write.
func cachedOperations(objects iter.Seq[*cluster.Object]) (cached *plan.CachedOperations) {
	for object := range objects {
		cached = cmp.Or(cached, &plan.CachedOperations{})
		if op, err := cluster.As[opsv1alpha1.Operation](object); err == nil && !op.IsComplete() {
			cached.Managers = append(cached.Managers, managerPrefix+string(op.UID))
		}
	}
	return cached
}

// readLedger learns from the last attempt of the tick that got as far as Report.
// Overruns are those of the tick's Operation that has been running for longest.
func readLedger(objects iter.Seq[*cluster.Object], now time.Time) (_ ledger.Ledger, overruns int) {
	var latest *opsv1alpha1.Operation
	var left *ledger.Ledger
	for object := range objects {
		op, err := cluster.As[opsv1alpha1.Operation](object)
		if err != nil {
			continue
		}
		if state := op.GetCondition(opsv1alpha1.TypeSucceeded); state.Reason == opsv1alpha1.ReasonPipelineRunning {
			overruns = max(overruns, ledger.Overruns(now.Sub(state.LastTransitionTime.Time)))
		}
		if out, ok := report.OutputOf(op); ok && out.Ledger != nil && pipeline.IsLater(op, latest) {
			latest, left = op, out.Ledger
		}
	}
	if latest == nil {
		return ledger.Ledger{}, overruns
	}
	succeeded := latest.GetCondition(opsv1alpha1.TypeSucceeded).Status
	outcome := ledger.Outcome{
		Succeeded: succeeded == corev1.ConditionTrue,
		GaveUp:    succeeded == corev1.ConditionFalse,
		EndedAt:   latest.GetCondition(opsv1alpha1.TypeSucceeded).LastTransitionTime.Time,
		Error:     latest.GetCondition("Synced").Message,

		OneAttemptLeft: latest.Status.Failures > 0 && latest.Status.Failures+1 == ptr.Deref(latest.Spec.RetryLimit, defaultRetryLimit),
	}
	for _, ref := range latest.Status.AppliedResourceRefs {
		outcome.Applied = append(outcome.Applied, ledger.Key(ref.Kind, ptr.Deref(ref.Namespace, ""), ref.Name))
	}
	return left.Settle(outcome, now), overruns
}
