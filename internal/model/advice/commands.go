package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// SetBackup is the cure for a policy that can change the release line, and says nothing of backups.
const SetBackup = "set spec.backup or, to go without one, add this to the policy's spec: backup: {none: {}}"

// Retry clears what went wrong on one instance.
func Retry(pol *policy.Policy, item *plan.Item) string {
	return Plugin("rollout", "retry", pol.Name, item.Key())
}

// Rollback is the offer to undo an instance's upgrade from one set of values to another. There is none where the policy
// would halt rather than roll back, nor across a change of the release line: nobody should paste that without thinking.
func Rollback(pol *policy.Policy, item *plan.Item, from, to v1alpha1.Values) (Offer, bool) {
	if item.LastTookUnchanged() {
		return RollbackByTarget(pol, item, from, to) // Without its target, the command may leave the instance out.
	}
	return rollback(pol, item, from, to)
}

// RollbackByTarget is the same offer with the name of the upgrade.
func RollbackByTarget(pol *policy.Policy, item *plan.Item, from, to v1alpha1.Values) (Offer, bool) {
	return rollback(pol, item, from, to, "--target", cmp.Or(to.Version, to.Revision))
}

func rollback(pol *policy.Policy, item *plan.Item, from, to v1alpha1.Values, flags ...string) (Offer, bool) {
	if from == (v1alpha1.Values{}) || pol.ChangesLine(from, to) || pol.WhyNotRolledBack(from, to) != "" {
		return Offer{}, false
	}
	words := slices.Concat([]string{"rollback", pol.Name, item.Key()}, flags, []string{"--reason", "TEXT"})
	return Offer{Purpose: "roll back to " + plan.Describe(from), Command: Plugin(words...)}, true
}

// Status is the offer to look at a whole fleet.
func Status(policyName, purpose string) Offer {
	return Offer{Purpose: purpose, Command: Plugin("status", policyName), OnlyReads: true}
}

// History is the offer to look at the runs of a fleet.
func History(policyName, purpose string) Offer {
	return Offer{Purpose: purpose, Command: Plugin("history", policyName), OnlyReads: true}
}

// Doctor is the offer to have a policy's installation examined.
func Doctor(policyName, purpose string) Offer {
	return Offer{Purpose: purpose, Command: Plugin("doctor", policyName), OnlyReads: true}
}

// AfterRevert gives the facts and the offer for when someone has put back the value that a run replaced.
func AfterRevert(pol *policy.Policy, item *plan.Item, goal plan.Goal, facts string) (string, Offer) {
	var fields []string
	if pol.Version != nil {
		fields = append(fields, "the field "+pol.VersionField().Path)
	}
	if pol.Revision != nil {
		fields = append(fields, "the reference to the composition revision")
	}
	until := "it ignores " + strings.Join(fields, " and ")
	if goal == plan.Settings {
		until = "the fields of the settings are taken out of Git"
	}
	return text.Sentences(facts, "a GitOps controller has probably put Git's value back, and will do so again until "+until),
		Offer{Purpose: "allow the change here again after that", Command: Retry(pol, item)}
}

// AfterPipelineFault says what to do when a policy's Operations no longer fit it. Only doctor can see the flags that init had.
func AfterPipelineFault(p *plan.Plan, facts, consequence string) string {
	until := "the output of init is applied again"
	switch {
	case len(p.MissingRights) > 0:
		return Message(DescribeRights(p.MissingRights)+", so "+consequence, Offer{Purpose: "grant that", Command: Plugin("role", p.Policy.Name) + " | " + Kubectl("apply", "-f", "-")})
	case p.Policy.Spec.Operations != nil:
		until = "its Operations are made anew, by the Helm chart or by init"
	}
	return Message(facts+", so "+consequence+" until "+until, Doctor(p.Policy.Name, "get the command for that"))
}

// DescribeRights says what Crossplane may not do.
func DescribeRights(missing []v1alpha1.Right) string {
	parts := make([]string, len(missing))
	for i, right := range missing {
		parts[i] = text.Join(right.Verbs) + " " + cluster.GVK(right.TypeRef).GroupKind().String()
	}
	return "Crossplane may not " + strings.Join(parts, ", nor ")
}

// NoRights is the fault of a policy that has come to read a kind since its Operations were made.
func NoRights(kind v1alpha1.TypeRef) string {
	return "the policy now reads " + cluster.GVK(kind).GroupKind().String() + ", for which Crossplane may have no rights"
}

// PipelineHold keeps upgrades from starting or writing while the tick lacks a probe or the user's own steps. It is nil if it lacks neither.
func PipelineHold(p *plan.Plan) *plan.Hold {
	facts := "the tick lacks the steps of spec.operations"
	if len(p.Unprobed) > 0 {
		facts = NoRights(p.Unprobed[0])
	} else if !p.LacksOwnSteps {
		return nil
	}
	message := AfterPipelineFault(p, facts, "no upgrade is made")
	hold := plan.NewHold(v1alpha1.GateTarget, v1alpha1.ReasonPipelineIncomplete, LeftToTeam(message))
	hold.ForOperator = message
	return hold
}

// Hotfix takes one instance to a revision or else a version, past some gates.
func Hotfix(pol *policy.Policy, item *plan.Item, to v1alpha1.Values, skip []v1alpha1.Gate) string {
	flag, target := "--version", to.Version
	if to.Revision != "" {
		flag, target = "--revision", to.Revision
	}
	return Plugin("hotfix", pol.Name, item.Key(), flag, target, "--skip", gateList(skip), "--reason", "TEXT")
}

func gateList(skip []v1alpha1.Gate) string {
	var gates []string
	for _, gate := range slices.Compact(slices.Sorted(slices.Values(skip))) {
		gates = append(gates, string(gate))
	}
	return strings.Join(gates, ",")
}

// DeletePods has a controller make stuck pods anew. It is empty if there are none.
func DeletePods(pods cluster.StuckPods) string {
	which := pods.Names
	if pods.Selector != "" {
		which = []string{"-l", pods.Selector}
	}
	if len(which) == 0 {
		return ""
	}
	return Kubectl(slices.Concat([]string{"delete", "pod", "-n", pods.Namespace}, which)...)
}

func kindOf(pol *policy.Policy) string {
	return strings.ToLower(cluster.GVK(pol.Spec.Instances.TypeRef).GroupKind().String())
}

// Unannotate removes annotations from an instance.
func Unannotate(pol *policy.Policy, item *plan.Item, keys ...string) string {
	words := []string{"annotate", kindOf(pol), item.Name}
	if item.Namespace != "" {
		words = append(words, "-n", item.Namespace)
	}
	for _, key := range keys {
		words = append(words, key+"-")
	}
	return Kubectl(words...)
}

// Unsuspend ends a hold that keeps us from writing to an instance at all, if a command can.
func Unsuspend(pol *policy.Policy, item *plan.Item, hold plan.Hold) (Offer, bool) {
	patch := func(spec string) string {
		return Kubectl("patch", "maintenancepolicy", pol.Name, "--type", "merge", "-p", `{"spec":`+spec+`}`)
	}
	switch {
	case hold.Is(v1alpha1.ReasonSuspended, v1alpha1.ReasonInvalidSuspension):
		// A tenant may not read the policy, so the command names the kind.
		return Offer{Purpose: "end the instance's suspension", Command: Plugin("resume", kindOf(pol), item.Key()), TenantMay: true}, true
	case hold.Is(v1alpha1.ReasonPaused) && hold.Message == plan.PausedByAnnotation:
		return Offer{Purpose: "end the instance's pause", Command: Unannotate(pol, item, cluster.AnnotationPaused), TenantMay: true}, true
	case hold.Is(v1alpha1.ReasonPolicySuspended):
		return Offer{Purpose: "end the whole policy's suspension", Command: patch(`{"suspend":false}`)}, true
	case hold.Is(v1alpha1.ReasonObserving):
		return Offer{Purpose: "enforce the whole policy", Command: patch(`{"mode":"Enforce"}`)}, true
	}
	return Offer{}, false
}
