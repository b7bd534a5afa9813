package setup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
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
	halts := halt.New(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now).All()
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

func desiredProblem(item *plan.Item, pattern *version.Pattern, halts []halt.Halt) string {
	desired, errDesired := pattern.ParseTyped(item.Facts.Desired.Value)
	applied, errApplied := pattern.Parse(item.Version())
	if item.Facts.Unselected || errDesired != nil {
		return ""
	}
	// In a release line, a bad version is over once the instance has passed it.
	isDesired := func(name string) bool {
		v, err := pattern.ParseTyped(name)
		return err == nil && desired.Spans(v) && (version.Compare(v, applied) >= 0 || v.Covers(applied))
	}
	if errApplied == nil && version.Compare(desired, applied) < 0 && !desired.Spans(applied) {
		return fmt.Sprintf("Git asks for %s, which is below the applied %s", desired, applied)
	}
	for _, halt := range halts {
		if isDesired(halt.Target) {
			return fmt.Sprintf("Git asks for %s, and %s is halted", desired, halt.Target)
		}
	}
	for _, blocked := range item.Status.Blocked {
		if isDesired(blocked.Target) {
			return fmt.Sprintf("Git asks for %s, and %s has failed there and is blocked", desired, blocked.Target)
		}
	}
	return ""
}

// HaltsComponent gives the policy in Git what its fleet and its records know of bad targets.
func HaltsComponent(p *plan.Plan, pol *policy.Policy) (*Component, error) {
	component := NewComponent()
	return component, component.Set(cluster.Update(cluster.Policy, "", pol.Name, "", ""), LiveField{policy.FieldPath{"spec", "rollout", "exported"}, BadTargets(p, pol)})
}

// BadTargets keeps what was exported before, because a patch replaces the lists. It is the same once it has been applied.
// A halt of the whole policy from the CLI is left out: it is for an incident, and no command could lift it in Git.
func BadTargets(p *plan.Plan, pol *policy.Policy) v1alpha1.Exported {
	halts, blocked := append([]v1alpha1.Halt{}, pol.Spec.Rollout.Exported.Halt...), []v1alpha1.Block{}
	for _, halt := range halt.New(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now).All() {
		if halt.Target != "" && !halt.InGit && !slices.ContainsFunc(halts, func(h v1alpha1.Halt) bool { return h.Target == halt.Target }) {
			halts = append(halts, v1alpha1.Halt{Target: halt.Target, Reason: text.Clip(halt.Why, text.MaxQuoted)})
		}
	}
	// An instance that is missing may be about to be created anew.
	byInstance := maps.Clone(pol.Rollout.Blocked)
	for _, item := range p.Items {
		if !item.Facts.Unselected {
			byInstance[item.Key()] = item.Status.Blocked
		}
	}
	for instance, targets := range byInstance {
		for _, target := range targets {
			blocked = append(blocked, v1alpha1.Block{Instance: instance, BlockedTarget: target})
		}
	}
	slices.SortStableFunc(blocked, func(a, b v1alpha1.Block) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Target, b.Target))
	})
	return v1alpha1.Exported{Halt: halts, Blocked: blocked}
}
