package target

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxAdvisories bounds the work that advisories add to each step.
const maxAdvisories = 500

// StoreAdvisories puts a feed's answer on the fleet, the worst first. The fleet's versions must be up to date.
// If there are too many, those go first that have no bearing on any instance. If that is not enough, the exposure is unknown.
func StoreAdvisories(p *plan.Plan, pol *policy.Version, records []v1alpha1.Advisory) {
	fleet := &p.Fleet.Status
	fitting := func() []v1alpha1.Advisory {
		return size.First(records[:min(len(records), maxAdvisories)], plan.MaxAdvisoryBytes)
	}
	slices.SortFunc(records, func(a, b v1alpha1.Advisory) int {
		return cmp.Or(advisory.CompareSeverity(a.Severity, b.Severity), cmp.Compare(a.ID, b.ID))
	})
	if fleet.Advisories, fleet.AdvisoriesError = records, ""; len(fitting()) == len(records) {
		return
	}
	harmless := harmlessTo(p, pol)
	records = slices.DeleteFunc(records, func(a v1alpha1.Advisory) bool { return harmless[a.ID] || !pol.Advisories.Takes(a) })
	if fleet.Advisories = fitting(); len(fleet.Advisories) < len(records) {
		fleet.AdvisoriesError = plan.AdvisoriesCut
	}
}

// harmlessTo has the ids of the advisories that are known to affect no version that an instance has, or that the rules let it take.
func harmlessTo(p *plan.Plan, pol *policy.Version) map[string]bool {
	t := newVersions(p, pol, p.Fleet.Status.Versions)
	e, subjects, followed := t.Exposures(), map[string]subject{}, map[string]bool{}
	add := func(name string) {
		if _, known := subjects[name]; !known {
			subjects[name] = e.subjectOf(name)
		}
	}
	for _, item := range p.Items {
		add(item.Version())
		add(e.VersionOf(item))
		add(unverifiedFrom(item))
		if from := t.parse(item.Version()); from.err == nil && !followed[item.Version()] {
			followed[item.Version()] = true
			for _, v := range pol.Rules.Upgrades(from.Version, t.offered) {
				add(v.String())
			}
		}
	}
	harmless := map[string]bool{}
	for _, a := range e.all {
		// Two records may have one id, and then both stay if one must.
		if so, seen := harmless[a.ID]; seen && !so {
			continue
		}
		harmless[a.ID] = true
		for _, s := range subjects {
			// The exposure of a version that is not known is unknown with any list.
			if s.app.fault == "" && !a.Judge(s.app.Version).Clear() {
				harmless[a.ID] = false
				break
			}
		}
	}
	for _, record := range p.Fleet.Status.Advisories {
		harmless[record.ID] = harmless[record.ID] && !record.Unreadable
	}
	return harmless
}
