package target

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxCandidates bounds how often spec.version.when is evaluated for one instance.
const maxCandidates = 200

// offPath says why step, stops or when keep an instance from going straight to a version, or nothing if they do not.
func (t *Versions) offPath(item *plan.Item, to version.Version) string {
	if why := t.policy.Path.Refuses(t.parse(item.Version()).Version, to, t.offered); why != "" || t.policy.When == nil {
		return why
	}
	switch {
	case slices.Contains(item.Facts.WhenFalse, to.String()):
		return "spec.version.when is false for it"
	case !slices.Contains(t.Candidates(item.Version()), to.String()):
		return fmt.Sprintf("spec.version.when is tried only on the next %d versions", maxCandidates)
	}
	return ""
}

// Candidates are the versions that spec.version.when must judge for an instance: the nearest that anyone could ask for.
func (t *Versions) Candidates(current string) []string {
	names, known := t.candidates[current]
	if from, rules := t.parse(current), t.policy.Rules; !known && from.err == nil {
		if t.policy.CrossAllow {
			rules.Allow = version.Major
		}
		for _, v := range slices.Backward(rules.Upgrades(from.Version, t.offered)) {
			if len(names) < maxCandidates && t.policy.Path.Refuses(from.Version, v, t.offered) == "" {
				names = append(names, v.String())
			}
		}
		t.candidates[current] = names
	}
	return names
}

// whenIsDue is true while a candidate has yet to be judged. Nothing starts meanwhile.
func (t *Versions) whenIsDue(item *plan.Item) bool {
	return t.policy.When != nil && slices.ContainsFunc(t.Candidates(item.Version()), func(name string) bool {
		return !slices.Contains(item.Facts.WhenTrue, name) && !slices.Contains(item.Facts.WhenFalse, name)
	})
}

// NextHop is where an instance must go first on its way to a version. It is empty if the path asks for no such hop.
func (c *Catalog) NextHop(item *plan.Item, name string) string {
	if c.Versions == nil || name == "" {
		return ""
	}
	upgrades := c.Versions.Choose(item).Upgrades
	if len(upgrades) == 0 || slices.Contains(upgrades, name) || !c.Passes(item, upgrades[0], name) ||
		c.Versions.offPath(item, c.Versions.parse(name).Version) == "" {
		return ""
	}
	return upgrades[0]
}

// OnHop tells whether an instance's last upgrade was a hop on its way to a version.
// What spec.version.when said then is not known, so under it every version that was already listed is taken to have been out of reach.
func (c *Catalog) OnHop(item *plan.Item, name string) bool {
	t, change := c.Versions, item.Upgraded()
	if t == nil || name == "" || change == nil || change.To.Version == "" {
		return false
	}
	from, to := t.parse(change.From.Version), t.parse(name)
	return from.err == nil && to.err == nil && t.policy.Path.Refuses(from.Version, to.Version, t.offered) != "" ||
		t.policy.When != nil && plan.TimeOf(t.listed[name].FirstSeen).Before(change.FinishedAt)
}

// Hops lists the versions that the schedule would take an instance through, whatever their age.
// Only the first hop is put to spec.version.when, because that reads the instance as it is now.
func (t *Versions) Hops(item *plan.Item) (hops []string) {
	from := t.parse(item.Version())
	if from.err != nil || t.policy.OnRequestOnly {
		return nil
	}
	for at := from.Version; ; {
		upgrades := t.policy.Rules.Upgrades(at, t.offered)
		next := slices.IndexFunc(upgrades, func(v version.Version) bool {
			return !t.capped(at, v) && cmp.Or(t.refusesForInstance(item, v), t.undesired(item, v), t.policy.Path.Refuses(at, v, t.offered)) == "" &&
				(len(hops) > 0 || t.offPath(item, v) == "")
		})
		if next < 0 {
			return hops
		}
		at = upgrades[next]
		hops = append(hops, at.String())
	}
}
