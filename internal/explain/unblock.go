package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/text"
)

// unblock is the command that ends a hold. It is empty where the message has the cure, or there is only waiting.
func (e explainer) unblock(hold plan.Hold) string {
	name, key := e.policy.Name, quoted(e.item.Key())
	const plugin = "kubectl maintenance "
	switch hold.Reason { //nolint:exhaustive // The others have no command.
	case v1alpha1.ReasonSuspended, v1alpha1.ReasonInvalidSuspension:
		return plugin + "resume " + name + " " + key
	case v1alpha1.ReasonPolicySuspended:
		return "kubectl patch maintenancepolicy " + name + ` --type merge -p '{"spec":{"suspend":false}}'`
	case v1alpha1.ReasonObserving:
		return "kubectl patch maintenancepolicy " + name + ` --type merge -p '{"spec":{"mode":"Enforce"}}'`
	case v1alpha1.ReasonPaused:
		return e.unannotate("crossplane.io/paused")
	case v1alpha1.ReasonInvalidWindow:
		if e.policy.FromInstance == nil {
			return e.unannotate(v1alpha1.AnnotationWindow)
		}
	case v1alpha1.ReasonRequestRefused, v1alpha1.ReasonScheduled:
		if keys := e.policy.Spec.Requests; e.item.Facts.OtherKeys {
			return e.unannotate(keys.VersionAnnotation, keys.TimeAnnotation)
		}
		return e.unannotate(v1alpha1.AnnotationTargetVersion, v1alpha1.AnnotationTargetTime)
	case v1alpha1.ReasonApprovalNeeded:
		return plugin + "rollout approve " + name + " " + e.target() + " --wave " + quoted(e.item.Status.Wave)
	case v1alpha1.ReasonRolloutHalted:
		all := func(h v1alpha1.Halt) bool { return h.Target == "" }
		switch {
		case slices.ContainsFunc(e.policy.Spec.Rollout.Halt, func(h v1alpha1.Halt) bool { return all(h) || plan.Meant(h.Target, e.order.To) != "" }):
			return "kubectl edit maintenancepolicy " + name + "  # take the entry out of spec.rollout.halt, in Git too"
		case slices.ContainsFunc(e.plan.Fleet.Spec.Halt, all):
			return plugin + "rollout resume " + name
		}
		return plugin + "rollout resume " + name + " " + e.target()
	case v1alpha1.ReasonRolledBack, v1alpha1.ReasonReverted, v1alpha1.ReasonVerificationFailed, v1alpha1.ReasonBackupFailed, v1alpha1.ReasonWriteRejected:
		return plugin + "rollout retry " + name + " " + key
	case v1alpha1.ReasonUnhealthy:
		if e.item.Status.Failure != nil || hold.Gate == v1alpha1.GateWindow {
			return plugin + "rollout retry " + name + " " + key
		}
	case v1alpha1.ReasonWindowClosed, v1alpha1.ReasonFrozen, v1alpha1.ReasonNoticePeriod, v1alpha1.ReasonEarlierWave, v1alpha1.ReasonTooYoung:
		if !e.policy.Observe {
			return e.hotfix(hold)
		}
	}
	return ""
}

func (e explainer) target() string { return quoted(cmp.Or(e.order.To.Revision, e.order.To.Version)) }

// hotfix skips all the gates that only time would open, and those that the order skips already.
func (e explainer) hotfix(hold plan.Hold) string {
	to, skip := e.order.To, slices.Clone(e.order.Skip)
	if hold.Reason == v1alpha1.ReasonTooYoung {
		young, _, _ := strings.Cut(hold.Message, " ")
		if to = (v1alpha1.Values{Version: young}); slices.ContainsFunc(e.plan.Revisions, func(r plan.Revision) bool { return r.Name == young }) {
			to = v1alpha1.Values{Revision: young}
		}
		skip = append(skip, v1alpha1.GateMinimumAge)
	}
	for _, gate := range []v1alpha1.Gate{v1alpha1.GateWaves, v1alpha1.GateNotice, v1alpha1.GateFreeze, v1alpha1.GateWindow} {
		// What is too young has not been put before the other gates yet.
		verdict, _ := e.clear(gate)
		if hold.Reason == v1alpha1.ReasonTooYoung && verdict != Off || slices.ContainsFunc(e.holds, func(h plan.Hold) bool { return h.Gate == gate }) {
			skip = append(skip, gate)
		}
	}
	what := "--version " + quoted(to.Version)
	if to.Revision != "" {
		what = "--revision " + quoted(to.Revision)
	}
	return fmt.Sprintf("kubectl maintenance hotfix %s %s %s --skip %s --reason TEXT", e.policy.Name, quoted(e.item.Key()), what, strings.ReplaceAll(text.Join(slices.Compact(slices.Sorted(slices.Values(skip)))), " ", ""))
}

func (e explainer) unannotate(keys ...string) string {
	command := "kubectl annotate " + strings.ToLower(cluster.GVK(e.policy.Spec.Instances.TypeRef).GroupKind().String()) + " " + quoted(e.item.Name)
	if e.item.Namespace != "" {
		command += " -n " + quoted(e.item.Namespace)
	}
	return command + " " + strings.Join(keys, "- ") + "-"
}

var plainWord = regexp.MustCompile(`^[\w./+:-]+$`)

// quoted keeps a name one word for the shell into which the command is pasted.
func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
