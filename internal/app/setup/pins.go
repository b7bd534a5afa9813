package setup

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Pins compares the revision pins of a policy's instances with the revisions that a cluster has.
type Pins struct {
	policy    *policy.Policy
	revisions []plan.Revision
	// newest has the revision of each Composition as it is today.
	newest map[string]plan.Revision
}

// NewPins takes all CompositionRevisions.
func NewPins(pol *policy.Policy, revisions []*cluster.Object) Pins {
	p := Pins{policy: pol, newest: map[string]plan.Revision{}}
	for _, object := range revisions {
		r := plan.RevisionOf(object)
		if p.revisions = append(p.revisions, r); r.Number >= p.newest[r.Composition].Number {
			p.newest[r.Composition] = r
		}
	}
	return p
}

// Missing finds the instances that Crossplane cannot compose, because their pin leads to no revision.
func (p Pins) Missing(items []*plan.Item) []Finding {
	return p.find(items, func(leadsTo []plan.Revision) bool { return len(leadsTo) == 0 },
		"does not exist, so Crossplane composes nothing there",
		"restore that CompositionRevision from a backup, or change the pin, in Git too, to one that kubectl get compositionrevisions lists")
}

// Older finds the instances that a cluster made anew could not compose, because it has only the newest revision of each Composition.
func (p Pins) Older(items []*plan.Item) []Finding {
	isNewest := func(r plan.Revision) bool { return p.newest[r.Composition].Name == r.Name }
	return p.find(items, func(leadsTo []plan.Revision) bool { return len(leadsTo) > 0 && !slices.ContainsFunc(leadsTo, isNewest) },
		"is not the newest of its Composition, so a cluster that is made anew would lack it and compose nothing there",
		"give --pins=all if you back up the CompositionRevisions, or --pins=none to let a new cluster start on the newest revision")
}

// find gives one finding for each pin that is bad.
func (p Pins) find(items []*plan.Item, bad func(leadsTo []plan.Revision) bool, problem, cure string) (findings []Finding) {
	instances := map[string][]string{}
	for _, item := range items {
		if pin, leadsTo := p.follow(&item.Facts); pin != "" && bad(leadsTo) {
			instances[pin] = append(instances[pin], item.Key())
		}
	}
	for _, pin := range slices.Sorted(maps.Keys(instances)) {
		findings = append(findings, OfPolicy(p.policy.Name,
			fmt.Sprintf("for %s, such as %s, %s %s", text.Count(len(instances[pin]), "instance"), instances[pin][0], pin, problem), cure))
	}
	return findings
}

// follow words an instance's pin, if it has one, and gives the revisions that match it.
func (p Pins) follow(f *plan.Facts) (pin string, leadsTo []plan.Revision) {
	var matches func(plan.Revision) bool
	switch {
	case f.Unselected || f.Deleting:
		return "", nil
	case f.Pinning == plan.PinnedByRef && f.Revision != "":
		pin = "the revision " + text.Quote(f.Revision) + " in compositionRevisionRef"
		matches = func(r plan.Revision) bool { return r.Name == f.Revision }
	case f.Pinning == plan.PinnedByLabel:
		wanted := labels.Merge(f.Selector, labels.Set{p.policy.Revision.PinLabel: f.Pin})
		pin = "the revision with " + text.Quote(wanted.String()) + " in compositionRevisionSelector"
		selector := labels.SelectorFromValidatedSet(wanted)
		matches = func(r plan.Revision) bool {
			return (f.Composition == "" || r.Composition == f.Composition) && selector.Matches(labels.Set(r.Labels))
		}
	default:
		return "", nil
	}
	for _, r := range p.revisions {
		if matches(r) {
			leadsTo = append(leadsTo, r)
		}
	}
	return pin, leadsTo
}
