package setup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Unpaired finds policies without a tick and ticks without a policy, where both kinds are at hand.
func Unpaired(policies []*v1alpha1.MaintenancePolicy, pipelines []*Pipeline) []Finding {
	if len(policies) == 0 || !slices.ContainsFunc(pipelines, (*Pipeline).IsTick) {
		return nil
	}
	fromGit := slices.DeleteFunc(slices.Clone(policies), func(pol *v1alpha1.MaintenancePolicy) bool { return pol.Spec.Operations != nil })
	return append(Unrun(fromGit, pipelines), Orphaned(policies, pipelines)...)
}

// Unrun finds policies that no tick runs.
func Unrun(policies []*v1alpha1.MaintenancePolicy, pipelines []*Pipeline) (findings []Finding) {
	for _, pol := range policies {
		if !slices.ContainsFunc(pipelines, func(p *Pipeline) bool { return p.IsTick() && p.Policy == pol.Name }) {
			findings = append(findings, noTick(pol.Name))
		}
		if pol.Spec.Notifications != nil && !slices.ContainsFunc(pipelines, func(p *Pipeline) bool { return p.notifies && p.Policy == pol.Name }) {
			findings = append(findings, OfPolicy(pol.Name, "no CronOperation sends its notifications", regenerate).Regenerates(pol.Name))
		}
	}
	return findings
}

func noTick(policy string) Finding {
	return OfPolicy(policy, "no CronOperation runs it", regenerate).Regenerates(policy)
}

// Orphaned finds CronOperations whose policy does not exist.
func Orphaned(policies []*v1alpha1.MaintenancePolicy, pipelines []*Pipeline) (findings []Finding) {
	for _, p := range pipelines {
		if p.IsCron() && !slices.ContainsFunc(policies, func(pol *v1alpha1.MaintenancePolicy) bool { return pol.Name == p.Policy }) {
			findings = append(findings, p.finding("there is no policy "+text.Quote(p.Policy), "add the policy, or delete its Operations"))
		}
	}
	return findings
}

// Overlaps finds policies that are sure to claim the same field of an instance: one selects all, or both select alike.
func Overlaps(compiled map[string]*policy.Policy, all []*v1alpha1.MaintenancePolicy) (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(compiled)) {
		pol := compiled[name]
		for _, rival := range gather.Rivals(pol, all) {
			// Only the instances can tell whether two different wheres overlap.
			where := strings.TrimSpace(string(pol.Spec.Instances.Where))
			apart := where != "" && rival.WhereText != "" && where != rival.WhereText
			if !pol.Observe && name < rival.Name && !apart && (pol.Selector.Empty() || rival.Selector.Empty() || pol.Selector.String() == rival.Selector.String()) {
				findings = append(findings, OfPolicy(name,
					fmt.Sprintf("policy %s maintains %s of the same instances, so they would be held", rival.Name, rival.Field),
					"give the two selectors, or each an instances.where, that exclude one another"))
			}
		}
	}
	return findings
}
