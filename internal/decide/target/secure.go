package target

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// ripeFor is ripe for one instance. Where expedite skips MinimumAge, a fix is ripe at once, unless a lower or a ripe version fixes as much.
func (t *Versions) ripeFor(item *plan.Item, name string) time.Time {
	ripe := t.ripe(name)
	if t.Exposures() == nil || !t.now.Before(ripe) || !slices.Contains(t.policy.Advisories.Skip, v1alpha1.GateMinimumAge) {
		return ripe
	}
	fixed, from := t.Exposures().FixedBy(item, name), t.parse(item.Version()).Version
	if len(fixed) == 0 || slices.ContainsFunc(t.policy.Rules.Upgrades(from, t.offered), func(older version.Version) bool {
		return (version.Compare(older, t.parse(name).Version) < 0 || !t.now.Before(t.ripe(older.String()))) &&
			!slices.ContainsFunc(fixed, func(x Exposure) bool { return t.Exposures().Affects(x.ID, older.String()) }) &&
			cmp.Or(t.refusesForInstance(item, older), t.offPath(item, older), t.undesired(item, older), t.bringsIn(item, older)) == "" && !t.capped(from, older)
	}) {
		return ripe
	}
	return time.Time{}
}

// bringsIn names a flaw with a deadline that a version has and the instance has not, or nothing.
func (t *Versions) bringsIn(item *plan.Item, to version.Version) string {
	e := t.Exposures()
	for _, x := range e.OfVersion(to.String()) {
		// A version in Git is someone's choice.
		if !x.Deadline.IsZero() && !e.Affects(x.ID, e.VersionOf(item)) && t.policy.Desired == nil {
			return "it would expose the instance to " + x.Name()
		}
	}
	return ""
}

// preferFixes drops the upgrades that lack the most pressing fix which another has.
func (t *Versions) preferFixes(item *plan.Item, upgrades []string) []string {
	e := t.Exposures()
	if e == nil || t.policy.Desired != nil {
		return upgrades
	}
	for _, x := range e.OfVersion(e.VersionOf(item)) {
		highest := slices.IndexFunc(upgrades, func(name string) bool { return !e.Affects(x.ID, name) })
		if highest >= 0 && !x.Deadline.IsZero() {
			return upgrades[highest:]
		}
	}
	return upgrades
}
