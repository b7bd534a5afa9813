package simulation_test

import . "github.com/onsi/ginkgo/v2"

// No seed reaches these rules, so each names the specs in functions/ that must notice.
var _ = DescribeTableSubtree("A guard that only specs reach", caughtBySpecs,
	Entry("a fixed time that does not wait for the canary", "request for the next window", "internal/decide/rollout/wave/canary.go", "|| atFixedTime &&", "|| atFixedTime && false &&"),
	Entry("the bound on silent canaries", "makes way for one other", "internal/decide/rollout/wave/canary_soak.go", "len(silent) > 1", "len(silent) > 9"),
	Entry("a wave's member that can run", "draws a member", "internal/decide/rollout/wave/assign.go", "return !blocked", "return blocked && !blocked"),
	Entry("the running version", "while running lags|a running that lags", "internal/decide/health/read.go", "r.add(plan.NoEvidence(plan.FromRunning, why))", "_ = why"),
	Entry("the well-known conditions", "rolled back on Degraded", "internal/decide/health/conditions.go", "if objects && !unrelated &&", "if objects && unrelated &&"),
	Entry("a log of conditions", "log of conditions", "internal/decide/health/conditions.go", "case isLog &&", "case false && isLog &&"),
	Entry("a generation in quotes", "generation in quotes", "internal/lib/cluster/condition.go", ".(string); ok {", ".(string); ok && false {"),
	Entry("a condition that is dated anew", "dated anew on each tick", "internal/decide/run/evidence.go", "noted.Redated, added = true, true", ""),
	Entry("managementPolicies", "managementPolicies", "internal/decide/gather/gather.go", "case cluster.IgnoresUpdates(object):", "case false:"),
	Entry("the composed workloads in a soak", "fail in its soak", "internal/decide/run/recover.go",
		"|| c.Plan.Can.AssumeSuccess ||", "|| true ||"),
	Entry("the resources that a revision removes", "removes a composed resource", "internal/decide/run/verifying.go", "case len(resources) == 0:", "case true:"),
	Entry("the ill health from before a hotfix", "hotfix that skips Health", "internal/decide/health/conditions.go", "signal.Verdict, signal.AsBefore = plan.Unknown, true", ""),
	Entry("the metrics from before the write", "Metrics as evidence", "internal/decide/health/metric.go", `values != "" {`, `values != "" && false {`),
	Entry("the settling from the arrival", "Metrics as evidence", "internal/decide/health/metric.go",
		"cmp.Or(noted.ArrivedAt, &metav1", "cmp.Or(&metav1"),
	Entry("the optional query that has a value", "Metrics as evidence", "internal/decide/health/metric.go", " && answer.For(&m.Labels).Idle\n", "\n"),
	Entry("the confirmation of a rollback across a line", "rollback on request to another", "internal/decide/request/rollback.go", "case !l.Spec.Rollback.Confirm:", "case false:"),
	Entry("the record that moves to another policy", "moves to another policy", "functions/internal/selection/instances.go",
		"if r.gatherer.Neighbours.MayHaveMoved(instance, record, r.cameBack) {", "if false {"),
	Entry("the halt that moves with it", "moves to another policy", "internal/decide/rollout/halt/halt.go", "range h.inherited() {", "range h.inherited()[:0] {"),
	Entry("the halt of a fleet without a run", "has had no run", "internal/decide/gather/stamp.go", "item.Status.FleetHasHalt", "false"),
	Entry("the Secret that may be missing", "A missing Secret", "internal/edge/pipeline/pipeline.go", "requireSecret(&spec, v1alpha1.KindSelect,", "withSecret(&spec, v1alpha1.KindSelect,"),
)
