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

	policy *policy.Version
	now    time.Time
	listed []v1alpha1.AvailableVersion
	all    []*advisory.Advisory

	byVersion map[string]judgement
	// A fleet runs few distinct versions, so each pair is worked out once: the field's and the running one, and one and its target.
	judgedBy map[[2]string]string
	fixes    map[[2]string][]Exposure
	// unreadable has why a version cannot be read, or nil.
	unreadable map[string]error
	// ours says, by repository, whether the advisories are about its images.
	ours map[string]bool
}

// A judgement is what all published advisories say of one version.
type judgement struct {
	// app is the version that was judged.
	app       string
	exposures []Exposure
	// possible has the ids of those that the version is not known to be free of.
	possible map[string]bool
	// doubt says why the exposures may not be all.
	doubt string
}

// NewExposures reads the policy's advisories, and those of the feed that the fleet has stored.
func NewExposures(p *plan.Plan, pol *policy.Version) *Exposures {
	if pol == nil || pol.Advisories == nil {
		return nil
	}
	e := &Exposures{policy: pol, now: p.Now, listed: p.Fleet.Status.Versions, all: slices.Clone(pol.Advisories.Listed),
		byVersion: map[string]judgement{}, ours: map[string]bool{},
		judgedBy: map[[2]string]string{}, fixes: map[[2]string][]Exposure{}, unreadable: map[string]error{}}
	if p.Policy.Invalid != "" {
		e.Doubt = "no new advisory is read while the policy is invalid"
	}
	if pol.Advisories.Feed == nil {
		return e
	}
	e.Doubt = cmp.Or(e.Doubt, p.Fleet.Status.AdvisoriesError)
	for _, record := range p.Fleet.Status.Advisories {
		if !pol.Advisories.Takes(record) {
			continue
		}
		if read, err := advisory.Read(record, nil, time.UTC); err == nil {
			e.all = append(e.all, read)
		} else {
			e.Doubt = cmp.Or(e.Doubt, "the versions or the date of advisory "+record.ID+" cannot be read; "+
				"put it into list or ignore under spec.version.advisories of the policy")
		}
	}
	return e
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
	return e.judged(name).exposures
}

func (e *Exposures) judged(name string) judgement {
	return lookup.Cached(e.byVersion, name, func() judgement { return e.judge(name) })
}

func (e *Exposures) judge(name string) judgement {
	s := e.subjectOf(name)
	j := judgement{app: s.app.String(), possible: map[string]bool{}}
	// Without a version to judge, even an empty list proves nothing: the fleet may have dropped what affects no known version.
	if j.doubt = s.own.fault; e.policy.Advisories.Feed != nil {
		j.doubt = s.app.fault
	}
	for _, a := range e.all {
		if a.Published.After(e.now) {
			continue
		}
		verdict, doubt := s.verdictOf(a)
		if j.doubt = cmp.Or(j.doubt, doubt); verdict.Affected || doubt != "" {
			j.possible[a.ID] = true
		}
		if verdict.Affected {
			exposure := Exposure{Advisory: a, FixedIn: verdict.FixedIn}
			if within := e.policy.Advisories.FixWithin[a.Severity]; within > 0 {
				exposure.Deadline = a.Published.Add(within).UTC()
			}
			j.exposures = append(j.exposures, exposure)
		}
	}
	slices.SortFunc(j.exposures, func(a, b Exposure) int {
		return cmp.Or(CompareDeadlines(a.Deadline, b.Deadline), advisory.CompareSeverity(a.Severity, b.Severity), cmp.Compare(a.ID, b.ID))
	})
	return j
}

// CompareDeadlines puts the earlier one first, and none last.
func CompareDeadlines(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// Affects tells whether a version has an advisory's flaw, or may have it. So only a version that is known to be free of it is a fix.
func (e *Exposures) Affects(id, name string) bool { return e != nil && e.judged(name).possible[id] }

// VersionOf is the version by which an instance is judged: the one that it reports, unless its field says the same more exactly.
func (e *Exposures) VersionOf(item *plan.Item) string {
	inField, reported := item.Version(), item.Facts.Running.Value
	if reported == "" {
		return inField
	}
	return lookup.Cached(e.judgedBy, [2]string{inField, reported}, func() string {
		asked, _ := e.policy.Pattern.Parse(inField)
		running, err := e.policy.Pattern.ParseTyped(reported)
		if err == nil && (!version.Fits(running, asked) || len(running.Numbers()) > len(asked.Numbers())) {
			return reported
		}
		return inField
	})
}

func (e *Exposures) whyUnreadable(name string) error {
	return lookup.Cached(e.unreadable, name, func() error {
		_, err := e.policy.Pattern.ParseTyped(name)
		return err
	})
}

// Of lists what affects an instance. A fix counts only once its run has verified it.
func (e *Exposures) Of(item *plan.Item) []Exposure {
	if e == nil {
		return nil
	}
	return e.ofEither(e.VersionOf(item), unverifiedFrom(item))
}

func (e *Exposures) ofEither(running, earlier string) []Exposure {
	found := e.OfVersion(running)
	for _, before := range e.OfVersion(earlier) {
		if !slices.ContainsFunc(found, func(x Exposure) bool { return x.ID == before.ID }) {
			found = append(slices.Clip(found), before)
		}
	}
	return found
}

// unverifiedFrom is the version that an instance had before an upgrade which is not verified. It is empty if there is none.
func unverifiedFrom(item *plan.Item) string {
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
		return run.From.Version
	}
	if failed := item.Record.Failed; failed != nil && item.Status.Failure != nil && !item.HookFailed() {
		return failed.Old.Version
	}
	return ""
}

// Unknown says why an instance may have more flaws than Of lists, or nothing if it has not. Doubt comes on top of that.
func (e *Exposures) Unknown(item *plan.Item) string {
	name, repository := e.VersionOf(item), item.Facts.Repository
	if e.whyUnreadable(name) != nil {
		return cmp.Or(item.Facts.Version.Fault, e.judged(name).doubt)
	}
	if err := e.whyUnreadable(item.Facts.Running.Value); err != nil && e.policy.Running != nil {
		return cmp.Or(item.Facts.Running.Fault, "the version that it reports cannot be read: "+err.Error())
	}
	if !lookup.Cached(e.ours, repository, func() bool { return e.policy.ListsTagsOf(repository) }) {
		return "its image is not of the source's repository, so its tag may be the version of something else"
	}
	if before := unverifiedFrom(item); before != "" {
		return cmp.Or(e.judged(name).doubt, e.judged(before).doubt)
	}
	return e.judged(name).doubt
}

// Summary says for how many instances the exposure is unknown, and why for the first. It is empty if it is known for all.
func (e *Exposures) Summary(items []*plan.Item) string {
	if e == nil {
		return ""
	}
	var first *plan.Item
	count := 0
	for _, item := range items {
		if item.Counted() && item.Exposure != nil && item.Exposure.Unknown {
			if count++; first == nil || item.Key() < first.Key() {
				first = item
			}
		}
	}
	if e.Doubt != "" || first == nil {
		return text.Clip(e.Doubt, text.MaxMessage)
	}
	summary := fmt.Sprintf("%s cannot be judged; %s: %s", text.Count(count, "instance"), first.Key(), e.Unknown(first))
	return text.Clip(summary, text.MaxMessage)
}

// FixedBy lists the instance's advisories with a deadline that a target does not have, the most pressing first.
// The list is shared, and must not be changed.
func (e *Exposures) FixedBy(item *plan.Item, target string) []Exposure {
	if e == nil || target == "" {
		return nil
	}
	current := e.VersionOf(item)
	return lookup.Cached(e.fixes, [2]string{current, target}, func() (fixed []Exposure) {
		for _, exposure := range e.OfVersion(current) {
			if !exposure.Deadline.IsZero() && !e.Affects(exposure.ID, target) {
				fixed = append(fixed, exposure)
			}
		}
		return fixed
	})
}

// Worst is the first advisory of the highest severity, or nil, and the earliest deadline of them all.
func Worst(found []Exposure) (worst *advisory.Advisory, deadline time.Time) {
	for _, exposure := range found {
		if worst == nil || advisory.CompareSeverity(exposure.Severity, worst.Severity) < 0 {
			worst = exposure.Advisory
		}
		deadline = slices.MinFunc([]time.Time{deadline, exposure.Deadline}, CompareDeadlines)
	}
	return worst, deadline
}

// sumUp puts an instance's exposure on its item, for the gates and the metrics.
func (e *Exposures) sumUp(item *plan.Item) {
	if e == nil {
		return
	}
	sum := plan.Exposure{Unknown: e.Doubt+e.Unknown(item) != ""}
	if worst, deadline := Worst(e.Of(item)); worst != nil {
		sum.Severity, sum.Deadline = worst.Severity, deadline
	}
	if fixed := e.FixedBy(item, item.Status.Version.Target); len(fixed) > 0 {
		sum.Fixable = &plan.Deadline{Advisory: fixed[0].Name(), At: fixed[0].Deadline, Within: e.policy.Advisories.FixWithin[fixed[0].Severity]}
	}
	if sum != (plan.Exposure{}) {
		item.Exposure = &sum
	}
}

// markExposure also has the record say it. An exposed instance that has nowhere to go is not up to date.
func (c *Catalog) markExposure(item *plan.Item) {
	e := c.Exposures()
	if e == nil {
		return
	}
	e.sumUp(item)
	// A doubt about the feed is on the fleet alone, or each outage of the feed would rewrite every record twice.
	if why := e.Unknown(item); why != "" && !item.HeldBy(v1alpha1.GateTarget) {
		item.AddRemark(plan.AboutExposure, "its exposure to advisories is unknown: "+why)
	}
	left := e.OfVersion(e.VersionOf(item))
	if len(left) > 0 && (item.NoTarget == nil || item.NoTarget.Phase == v1alpha1.PhaseUpToDate) && item.Status.Version.Target == "" {
		item.NoTarget = c.Versions.exposed(item, left)
	}
}

// Exposures is nil where the policy has no advisories.
func (c *Catalog) Exposures() *Exposures {
	if c.Versions == nil {
		return nil
	}
	return c.Versions.Exposures()
}
