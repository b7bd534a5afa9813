package view

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Cluster is the answer of one context. It has either a result, or the reason why that is unknown.
type Cluster[T any] struct {
	Context string `json:"context"`
	Unknown string `json:"unknown,omitempty"`
	Result  *T     `json:"result,omitempty"`
}

func results[T any](clusters []Cluster[T]) (all []T) {
	for _, c := range clusters {
		if c.Result != nil {
			all = append(all, *c.Result)
		}
	}
	return all
}

// NamesAcross lists the names that the entries of any cluster have.
func NamesAcross[E any](clusters []Cluster[[]E], nameOf func(E) string) (all []string) {
	for _, entry := range slices.Concat(results(clusters)...) {
		all = append(all, nameOf(entry))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// HaltedTargets names each halt, that of the whole policy first.
func (s Status) HaltedTargets() (all []string) {
	for _, halt := range s.Halts {
		if name := cmp.Or(halt.Target, "every target"); !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return append(all, s.AlsoHalted...)
}

// ReleasesAcross names what any cluster lists for a policy: the versions from the highest, and then the revisions from the newest.
func ReleasesAcross(clusters []Cluster[[]Versions], policy string) (all []string) {
	var versions, revisions []Release
	for _, v := range slices.Concat(results(clusters)...) {
		if v.Policy == policy {
			versions, revisions = append(versions, v.Versions...), append(revisions, v.Revisions...)
		}
	}
	// Those that only a pattern can read keep the order of their cluster.
	slices.SortStableFunc(versions, func(a, b Release) int {
		x, _ := version.Parse(a.Name)
		y, _ := version.Parse(b.Name)
		return version.Compare(y, x)
	})
	slices.SortStableFunc(revisions, func(a, b Release) int { return plan.TimeOf(b.Released).Compare(plan.TimeOf(a.Released)) })
	for _, r := range slices.Concat(versions, revisions) {
		if !slices.Contains(all, r.Name) {
			all = append(all, r.Name)
		}
	}
	return all
}

// AdvisoriesAcross lists the policies that any cluster has looked at. For each, it has one entry for each open advisory, the worst first.
func AdvisoriesAcross(clusters []Cluster[Exposure]) (policies []string, open map[string][]Exposed) {
	open = map[string][]Exposed{}
	for _, e := range results(clusters) {
		policies = append(policies, e.Policies...)
		for _, doubt := range e.Unknown {
			policies = append(policies, doubt.Policy)
		}
		for _, x := range e.Items {
			if x.Until.IsZero() && !slices.ContainsFunc(open[x.Policy], func(other Exposed) bool { return other.Name == x.Name }) {
				open[x.Policy] = append(open[x.Policy], x)
			}
		}
	}
	for _, all := range open {
		slices.SortFunc(all, func(a, b Exposed) int {
			return cmp.Or(advisory.CompareSeverity(a.Severity, b.Severity), cmp.Compare(a.Name, b.Name))
		})
	}
	slices.Sort(policies)
	return slices.Compact(policies), open
}

// DoubtsAbout are those of one policy.
func (e *Exposure) DoubtsAbout(policy string) []Doubt {
	return slices.DeleteFunc(slices.Clone(e.Unknown), func(d Doubt) bool { return d.Policy != policy })
}
