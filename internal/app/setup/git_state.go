package setup

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Desired finds the instances that a cluster made anew from Git would start on a lower version, or on one that has failed.
func Desired(p *plan.Plan, pol *policy.Policy) (findings []Finding) {
	if pol.Version == nil || pol.Version.Desired == nil {
		return nil
	}
	halts := rollout.NewHalts(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now).All()
	var problems []string
	instances := map[string][]string{}
	for _, item := range p.Items {
		if problem := desiredProblem(item, pol.Pattern(), halts); problem != "" {
			if instances[problem] == nil {
				problems = append(problems, problem)
			}
			instances[problem] = append(instances[problem], item.Key())
		}
	}
	for _, problem := range problems {
		findings = append(findings, OfPolicy(pol.Name,
			fmt.Sprintf("for %s, such as %s, %s; an instance that is created anew would start on it", text.Count(len(instances[problem]), "instance"), instances[problem][0], problem),
			"set the version in Git to the one that the instance runs, or to a later one that works"))
	}
	return findings
}

func desiredProblem(item *plan.Item, pattern *version.Pattern, halts []rollout.Halt) string {
	desired, errDesired := pattern.ParseTyped(item.Facts.Desired.Value)
	applied, errApplied := pattern.Parse(item.Version())
	if item.Facts.Unselected || errDesired != nil || errApplied != nil {
		return ""
	}
	// In a release line, a bad version is over once the instance has passed it.
	isDesired := func(name string) bool {
		v, err := pattern.ParseTyped(name)
		return err == nil && desired.Spans(v) && (version.Compare(v, applied) >= 0 || v.Covers(applied))
	}
	switch {
	case version.Compare(desired, applied) < 0 && !desired.Spans(applied):
		return fmt.Sprintf("Git asks for %s, which is below the applied %s", desired, applied)
	case slices.ContainsFunc(halts, func(h rollout.Halt) bool { return isDesired(h.Target) }):
		return fmt.Sprintf("Git asks for %s, which is halted", desired)
	case slices.ContainsFunc(item.Status.Blocked, func(b v1alpha1.BlockedTarget) bool { return isDesired(b.Target) }):
		return fmt.Sprintf("Git asks for %s, which has failed there and is blocked", desired)
	}
	return ""
}

// A PolicyPatch is a merge patch with what a policy's fleet and records know of bad targets.
type PolicyPatch struct {
	metav1.TypeMeta
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Rollout struct {
			Halt    []v1alpha1.Halt  `json:"halt"`
			Blocked []v1alpha1.Block `json:"blocked"`
		} `json:"rollout"`
	} `json:"spec"`
}

// HaltsPatch keeps the halts that the policy has, because a patch replaces their list. It is the same once it has been applied.
// A halt of the whole policy from the CLI is left out: it is for an incident, and no command could lift it in Git.
func HaltsPatch(p *plan.Plan, pol *policy.Policy) PolicyPatch {
	patch := PolicyPatch{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy}}
	halts, blocked := append([]v1alpha1.Halt{}, pol.Spec.Rollout.Halt...), []v1alpha1.Block{}
	for _, halt := range rollout.NewHalts(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now).All() {
		if halt.Target != "" && !slices.ContainsFunc(halts, func(h v1alpha1.Halt) bool { return h.Target == halt.Target }) {
			halts = append(halts, v1alpha1.Halt{Target: halt.Target, Reason: text.Clip(halt.Why, text.MaxQuoted)})
		}
	}
	for _, item := range p.Items {
		for _, target := range item.Status.Blocked {
			if !item.Facts.Unselected {
				blocked = append(blocked, v1alpha1.Block{Instance: item.Key(), BlockedTarget: target})
			}
		}
	}
	slices.SortStableFunc(blocked, func(a, b v1alpha1.Block) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Target, b.Target))
	})
	patch.Metadata.Name, patch.Spec.Rollout.Halt, patch.Spec.Rollout.Blocked = pol.Name, halts, blocked
	return patch
}
