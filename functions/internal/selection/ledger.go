package selection

import (
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// defaultRetryLimit is Crossplane's.
const defaultRetryLimit = 5

// readLedger learns from the last attempt of the tick that got as far as Report.
func readLedger(c *step.Call) ledger.Ledger {
	objects, _ := c.Given(v1alpha1.RequirementOperations)
	var latest *opsv1alpha1.Operation
	var left *ledger.Ledger
	for object := range objects {
		op, err := cluster.As[opsv1alpha1.Operation](object)
		if err != nil || !pipeline.IsLater(op, latest) {
			continue
		}
		if out, ok := report.OutputOf(op); ok && out.Ledger != nil {
			latest, left = op, out.Ledger
		}
	}
	if latest == nil {
		return ledger.Ledger{}
	}
	succeeded := latest.GetCondition(opsv1alpha1.TypeSucceeded).Status
	outcome := ledger.Outcome{
		Succeeded: succeeded == corev1.ConditionTrue,
		GaveUp:    succeeded == corev1.ConditionFalse,
		Error:     latest.GetCondition("Synced").Message,

		OneAttemptLeft: latest.Status.Failures > 0 && latest.Status.Failures+1 == ptr.Deref(latest.Spec.RetryLimit, defaultRetryLimit),
	}
	for _, ref := range latest.Status.AppliedResourceRefs {
		outcome.Applied = append(outcome.Applied, ledger.Key(ref.Kind, ptr.Deref(ref.Namespace, ""), ref.Name))
	}
	return left.Settle(outcome, c.Now)
}
