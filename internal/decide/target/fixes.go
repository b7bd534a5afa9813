package target

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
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
			cmp.Or(t.refusesForInstance(item, older), t.offPath(item, older), t.undesired(item, older), t.bringsIn(item, older)) == "" &&
			!t.capped(from, older)
	}) {
		return ripe
	}
	return time.Time{}
}

// newFlaws lists the flaws with a deadline that a version has and the instance has not, the worst first.
func (t *Versions) newFlaws(item *plan.Item, name string) (brought []Exposure) {
	e := t.Exposures()
	for _, x := range e.OfVersion(name) {
		// A version in Git is someone's choice.
		if !x.Deadline.IsZero() && !e.Affects(x.ID, e.VersionOf(item)) && t.policy.Desired == nil {
			brought = append(brought, x)
		}
	}
	slices.SortStableFunc(brought, func(a, b Exposure) int { return advisory.CompareSeverity(a.Severity, b.Severity) })
	return brought
}

// worseThan lists the instance's flaws that outweigh each of some others.
func (t *Versions) worseThan(item *plan.Item, others []Exposure) []Exposure {
	e := t.Exposures()
	return slices.DeleteFunc(slices.Clone(e.OfVersion(e.VersionOf(item))), func(own Exposure) bool {
		return slices.ContainsFunc(others, func(other Exposure) bool { return !advisory.Outweighs(own.Severity, other.Severity) })
	})
}

// bringsIn names a new flaw that keeps an instance from a version, or nothing.
// A lesser flaw does not keep it from the fix of a worse one, nor from a hop that the path to that fix needs.
func (t *Versions) bringsIn(item *plan.Item, to version.Version) string {
	brought := t.newFlaws(item, to.String())
	if len(brought) == 0 {
		return ""
	}
	worse, from := t.worseThan(item, brought), t.parse(item.Version()).Version
	isFix := func(v version.Version) bool {
		return slices.ContainsFunc(worse, func(x Exposure) bool { return !t.Exposures().Affects(x.ID, v.String()) })
	}
	liesBeyond := func(v version.Version) bool {
		return version.Compare(v, to) > 0 && t.policy.Rules.Refuses(from, v) == "" && t.offPath(item, v) != "" && isFix(v)
	}
	if len(worse) > 0 && (isFix(to) || slices.ContainsFunc(t.offered, liesBeyond)) {
		return ""
	}
	return "it would expose the instance to " + brought[0].describe()
}

func (x Exposure) describe() string { return fmt.Sprintf("%s (%s)", x.Name(), x.Severity) }

// preferFixes drops the highest upgrades while they lack the most pressing fix that another has, or bring in a flaw without need.
func (t *Versions) preferFixes(item *plan.Item, upgrades []string) []string {
	e := t.Exposures()
	if e == nil || t.policy.Desired != nil {
		return upgrades
	}
	for _, x := range e.OfVersion(e.VersionOf(item)) {
		highest := slices.IndexFunc(upgrades, func(name string) bool { return !e.Affects(x.ID, name) })
		if highest >= 0 && !x.Deadline.IsZero() {
			upgrades = upgrades[highest:]
			break
		}
	}
	if len(upgrades) == 0 || len(t.newFlaws(item, upgrades[0])) == 0 {
		return upgrades
	}
	worse := t.worseThan(item, t.newFlaws(item, upgrades[0]))
	clean := slices.IndexFunc(upgrades, func(name string) bool {
		return len(t.newFlaws(item, name)) == 0 && !t.hasFailed(name) &&
			!slices.ContainsFunc(worse, func(x Exposure) bool { return e.Affects(x.ID, name) && !e.Affects(x.ID, upgrades[0]) })
	})
	return upgrades[max(clean, 0):]
}

// hasFailed is true of a target that has failed on an instance, or that someone has rolled back.
func (t *Versions) hasFailed(name string) bool {
	status := plan.TargetOn(t.fleet, name)
	return status != nil && (len(status.Failures) > 0 || status.WithdrawnAt != nil || status.HaltRestoredAt != nil)
}

// exposed is the hold of an instance that has flaws and no upgrade.
func (t *Versions) exposed(item *plan.Item, left []Exposure) *plan.Hold {
	e := t.Exposures()
	name, cure := e.VersionOf(item), t.whyUnfixed(item, left[0])
	if app := e.AppVersion(name); app != "" {
		name += ", whose appVersion is " + app + ","
	}
	if len(left) > 1 {
		cure += "; the version has " + text.Count(len(left)-1, "more flaw")
	}
	return finding(v1alpha1.ReasonExposed, "%s is exposed to %s; %s", name, left[0].describe(), cure)
}

// whyUnfixed names the listed version that has the fix, and what keeps the instance from it.
func (t *Versions) whyUnfixed(item *plan.Item, x Exposure) string {
	if !t.Exposures().Affects(x.ID, item.Version()) {
		return "its field has the fix, " + item.Version() + ", but the service does not report that yet"
	}
	from := t.parse(item.Version()).Version
	var fix, why string
	// The fleet lists the highest first. The lowest fix tells most, unless a flaw is all that stands in the way of another.
	for _, v := range slices.Backward(t.offered) {
		if v.Family() != from.Family() || v.Prerelease() || version.Compare(v, from) <= 0 || t.Exposures().Affects(x.ID, v.String()) {
			continue
		}
		refused := t.Refuses(item, v.String(), Terms{Scheduled: true})
		if refused == "" && t.policy.OnRequestOnly {
			refused = onlyOnRequest
		}
		if refused != "" && refused == t.bringsIn(item, v) {
			fix, why = v.String(), refused+"; to take it all the same, make a hotfix or ignore that advisory"
			break
		}
		if fix == "" {
			fix, why = v.String(), refused
		}
	}
	switch {
	case why != "":
		return "it is fixed in " + fix + ", which is not taken: " + why
	case x.FixedIn != "":
		return "it is fixed in " + x.FixedIn + ", which the source does not offer to this instance"
	}
	return "no fix is known"
}
