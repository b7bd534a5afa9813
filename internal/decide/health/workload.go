package health

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// readWorkload judges a workload by its counts of pods. Any other kind has no objection.
// It is stricter than kubectl rollout status about a partition, because a pod that was left out is no evidence of the change.
func readWorkload(o *cluster.Object) plan.Signal {
	switch pods, isWorkload := cluster.PodCountsOf(o); {
	case !isWorkload:
	case !pods.Current:
		return plan.NoEvidence(plan.FromCondition, "its controller has not seen the last change of the spec")
	case pods.Ready < pods.Wanted:
		return plan.Signal{Source: plan.FromCondition, Verdict: plan.Unhealthy, Rolling: rollsOn(o, pods),
			Message: fmt.Sprintf("it has %d of %d pods ready", pods.Ready, pods.Wanted)}
	case pods.Updated < pods.Wanted:
		return plan.NoEvidence(plan.FromCondition, fmt.Sprintf("it has %d of %d pods updated%s", pods.Updated, pods.Wanted, whyNotUpdated(o)))
	}
	return plan.Signal{Verdict: plan.Healthy}
}

// rollsOn is true in a long roll: some new pods are ready, and only one pod in four is missing.
func rollsOn(o *cluster.Object, pods cluster.PodCounts) bool {
	progressing, _ := cluster.ConditionOf(o, "Progressing")
	return pods.Updated < pods.Wanted && pods.Ready > pods.Wanted-pods.Updated && pods.Wanted-pods.Ready <= (pods.Wanted+3)/4 && !progressing.False()
}

func whyNotUpdated(o *cluster.Object) string {
	if why := whyNoRollout(o); why != "" {
		return ", and " + why
	}
	if refused, _ := cluster.ConditionOf(o, "ReplicaFailure"); refused.True() {
		return ", and " + refused.String()
	}
	return ""
}

// whyNoRollout names the setting that keeps a workload from replacing all its pods, if it has one.
func whyNoRollout(o *cluster.Object) string {
	switch partition := cluster.Int(o, "spec", "updateStrategy", "rollingUpdate", "partition"); {
	case cluster.String(o, "spec", "updateStrategy", "type") == "OnDelete":
		return "under the updateStrategy OnDelete its pods wait for someone to delete them"
	case partition > 0:
		return fmt.Sprintf("its partition leaves out the first %d", partition)
	case cluster.Field(o, "spec", "paused") == true:
		return "its rollout is paused"
	}
	return ""
}

// stateOf quotes the word that many controllers have for how an object is doing. It is empty if there is none.
func stateOf(o *cluster.Object) string {
	for _, field := range []string{"phase", "state"} {
		if state := cluster.String(o, "status", field); state != "" {
			return fmt.Sprintf("the %s's status.%s is %s", o.GetKind(), field, text.Quote(text.Redact(state)))
		}
	}
	return ""
}
