package target

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxAdvisories keeps the fleet well within the size of an object.
const maxAdvisories = 500

// An Exposure is an advisory that affects a version.
type Exposure struct {
	*advisory.Advisory
	// FixedIn is empty if no fix is known, and Deadline zero for a severity without one.
	FixedIn  string
	Deadline time.Time
}

// Exposures tells which versions have which flaws. It is nil, and finds none, where the policy has no advisories.
type Exposures struct {
	// Doubt says why the advisories may not be all.
	Doubt string

	policy    *policy.Version
	now       time.Time
	all       []*advisory.Advisory
	byVersion map[string][]Exposure
	// floating says, by version, why it is too short to tell.
	floating map[string]string
}

// NewExposures reads the policy's advisories, and those of the feed that the fleet has stored.
func NewExposures(p *plan.Plan, pol *policy.Version) *Exposures {
	if pol == nil || pol.Advisories == nil {
		return nil
	}
	e := &Exposures{policy: pol, now: p.Now, all: slices.Clone(pol.Advisories.Listed), byVersion: map[string][]Exposure{}, floating: map[string]string{}}
	if pol.Advisories.Feed == nil {
		return e
	}
	e.Doubt = p.Fleet.Status.AdvisoriesError
	for _, record := range p.Fleet.Status.Advisories {
		if !pol.Advisories.Takes(record) {
			continue
		}
		if read, err := advisory.Read(record, nil, time.UTC); err == nil {
			e.all = append(e.all, read)
		} else {
			e.Doubt = cmp.Or(e.Doubt, "the versions of advisory "+record.ID+" cannot be read; put it into list or ignore under spec.version.advisories of the policy")
		}
	}
	return e
}

// StoreAdvisories puts a feed's answer on the fleet. If there are too many, those that affect no instance go first.
func StoreAdvisories(p *plan.Plan, pol *policy.Version, records []v1alpha1.Advisory) {
	fleet := &p.Fleet.Status
	if fleet.Advisories, fleet.AdvisoriesError = records, ""; len(records) > maxAdvisories {
		e, matter := NewExposures(p, pol), map[string]bool{}
		for _, item := range p.Items {
			for _, exposure := range e.Of(item) {
				matter[exposure.ID] = true
			}
		}
		records = slices.DeleteFunc(records, func(a v1alpha1.Advisory) bool { return !matter[a.ID] && (!a.Unreadable || !pol.Advisories.Takes(a)) })
	}
	slices.SortFunc(records, func(a, b v1alpha1.Advisory) int {
		return cmp.Or(advisory.CompareSeverity(a.Severity, b.Severity), cmp.Compare(a.ID, b.ID))
	})
	if fleet.Advisories = records[:min(len(records), maxAdvisories)]; len(records) > maxAdvisories {
		fleet.AdvisoriesError = fmt.Sprintf("more than %d advisories affect the fleet, and only the worst are kept", maxAdvisories)
	}
}

// All lists every advisory that counts, also those that are not published yet.
func (e *Exposures) All() []*advisory.Advisory {
	if e == nil {
		return nil
	}
	return e.all
}

// OfVersion lists what affects a version: the earliest deadline first, and then the worst.
func (e *Exposures) OfVersion(name string) []Exposure {
	if e == nil {
		return nil
	}
	return lookup.Cached(e.byVersion, name, func() []Exposure { return e.find(name) })
}

func (e *Exposures) find(name string) (found []Exposure) {
	v, err := e.policy.Pattern.ParseTyped(name)
	for _, a := range e.all {
		if affected, fixedIn := a.Affects(v); err == nil && affected && !a.Published.After(e.now) {
			exposure := Exposure{Advisory: a, FixedIn: fixedIn}
			if within := e.policy.Advisories.FixWithin[a.Severity]; within > 0 {
				exposure.Deadline = a.Published.Add(within).UTC()
			}
			found = append(found, exposure)
		}
	}
	slices.SortFunc(found, func(a, b Exposure) int {
		return cmp.Or(CompareDeadlines(a.Deadline, b.Deadline), advisory.CompareSeverity(a.Severity, b.Severity), cmp.Compare(a.ID, b.ID))
	})
	return found
}

// CompareDeadlines puts the earlier one first, and none last.
func CompareDeadlines(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// Affects tells whether a version has an advisory's flaw.
func (e *Exposures) Affects(id, name string) bool {
	return slices.ContainsFunc(e.OfVersion(name), func(x Exposure) bool { return x.ID == id })
}

// VersionOf is the version by which an instance is judged: the one that it reports, unless its field says the same more exactly.
func (e *Exposures) VersionOf(item *plan.Item) string {
	asked, _ := e.policy.Pattern.Parse(item.Version())
	running, err := e.policy.Pattern.ParseTyped(item.Facts.Running.Value)
	if err == nil && (!version.Fits(running, asked) || len(running.Numbers()) > len(asked.Numbers())) {
		return item.Facts.Running.Value
	}
	return item.Version()
}

// Of lists what affects an instance. A fix counts only once its run has verified it.
func (e *Exposures) Of(item *plan.Item) []Exposure {
	if e == nil {
		return nil
	}
	found := e.OfVersion(e.VersionOf(item))
	var unverified v1alpha1.Values
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
		unverified = run.From
	} else if failed := item.Record.Failed; failed != nil && item.Status.Failure != nil && !item.HookFailed() {
		unverified = failed.Old
	}
	for _, before := range e.OfVersion(unverified.Version) {
		if !slices.ContainsFunc(found, func(x Exposure) bool { return x.ID == before.ID }) {
			found = append(slices.Clip(found), before)
		}
	}
	return found
}

// Unreadable says why an instance's version tells nothing, or nothing if it does.
func (e *Exposures) Unreadable(item *plan.Item) string {
	v, err := e.policy.Pattern.ParseTyped(e.VersionOf(item))
	if err != nil {
		return cmp.Or(item.Facts.Version.Fault, "its version cannot be read: "+err.Error())
	}
	if _, err := e.policy.Pattern.ParseTyped(item.Facts.Running.Value); err != nil && e.policy.Running != nil {
		return cmp.Or(item.Facts.Running.Fault, "the version that it reports cannot be read: "+err.Error())
	}
	return lookup.Cached(e.floating, v.String(), func() string {
		if at := slices.IndexFunc(e.all, func(a *advisory.Advisory) bool { return a.BeginsWithin(v) }); at >= 0 {
			return v.String() + " stands for several versions, and only some have " + e.all[at].Name() +
				"; set spec.version.running of the policy"
		}
		return ""
	})
}

// FixedBy lists the instance's advisories with a deadline that a target does not have, the most pressing first.
func (e *Exposures) FixedBy(item *plan.Item, target string) (fixed []Exposure) {
	if e == nil || target == "" {
		return nil
	}
	for _, exposure := range e.OfVersion(e.VersionOf(item)) {
		if !exposure.Deadline.IsZero() && !e.Affects(exposure.ID, target) {
			fixed = append(fixed, exposure)
		}
	}
	return fixed
}

// mark sums up an instance's exposure. One that has nowhere to go is not up to date.
func (e *Exposures) mark(item *plan.Item) {
	if e == nil {
		return
	}
	sum := plan.Exposure{Unknown: e.Doubt+e.Unreadable(item) != ""}
	for _, exposure := range e.Of(item) {
		if sum.Severity == "" || advisory.CompareSeverity(exposure.Severity, sum.Severity) < 0 {
			sum.Severity = exposure.Severity
		}
		sum.Deadline = slices.MinFunc([]time.Time{sum.Deadline, exposure.Deadline}, CompareDeadlines)
	}
	if fixed := e.FixedBy(item, item.Status.Version.Target); len(fixed) > 0 {
		sum.Fixable = &plan.Deadline{Advisory: fixed[0].Name(), At: fixed[0].Deadline, Within: e.policy.Advisories.FixWithin[fixed[0].Severity]}
	}
	if sum != (plan.Exposure{}) {
		item.Exposure = &sum
	}
	left := e.OfVersion(e.VersionOf(item))
	if len(left) > 0 && (item.NoTarget == nil || item.NoTarget.Phase == v1alpha1.PhaseUpToDate) && item.Status.Version.Target == "" {
		item.NoTarget = e.exposed(item, left)
	}
}

func (e *Exposures) exposed(item *plan.Item, left []Exposure) *plan.Hold {
	what, cure := fmt.Sprintf("%s (%s)", left[0].Name(), left[0].Severity), "no fix is known"
	if !e.Affects(left[0].ID, item.Version()) {
		cure = "its field has the fix, " + item.Version() + ", but the service does not report that yet"
	} else if left[0].FixedIn != "" {
		cure = "it is fixed in " + left[0].FixedIn + ", which the source or the policy does not offer to this instance"
	}
	if len(left) > 1 {
		cure += "; the version has " + text.Count(len(left)-1, "more flaw")
	}
	return finding(v1alpha1.ReasonExposed, "%s is exposed to %s; %s", e.VersionOf(item), what, cure)
}

// Exposures is nil where the policy has no advisories.
func (c *Catalog) Exposures() *Exposures {
	if c.Versions == nil {
		return nil
	}
	return c.Versions.Exposures()
}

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
