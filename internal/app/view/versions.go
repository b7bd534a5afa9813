package view

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Versions is what a policy's source offers, and what its instances run.
type Versions struct {
	Policy      string `json:"policy"`
	SourceError string `json:"sourceError,omitempty"`
	// Versions and Revisions are those that run, or are above one that does, the highest first.
	Versions  []Release `json:"versions,omitempty"`
	Revisions []Release `json:"revisions,omitempty"`
	// Routes are those of the instances that need more than one upgrade.
	Routes []forecast.Route `json:"routes,omitempty"`
}

// A Release is a version or a revision.
type Release struct {
	Name string `json:"name"`
	// Released is the source's date, or else when the fleet first listed it.
	Released   *metav1.Time        `json:"released,omitempty"`
	EndOfLife  *v1alpha1.EndOfLife `json:"endOfLife,omitempty"`
	Halted     string              `json:"halted,omitempty"`
	Deprecated bool                `json:"deprecated,omitempty"`
	// Running and Target list the instances that have it, and those that are to move to it.
	Running []string `json:"running,omitempty"`
	Target  []string `json:"target,omitempty"`
	// NotChosen counts the instances below it that are not to move to it, by the reason.
	NotChosen map[string]int `json:"notChosen,omitempty"`
}

type shelf map[string]*Release

func (s shelf) of(name string) *Release {
	if s[name] == nil {
		s[name] = &Release{Name: name, NotChosen: map[string]int{}}
	}
	return s[name]
}

func (s shelf) add(item *plan.Item, movement v1alpha1.Movement, offers []target.Offer) {
	if movement.Current != "" {
		s.of(movement.Current).Running = append(s.of(movement.Current).Running, item.Key())
	}
	passed := false
	for _, offer := range offers {
		release := s.of(offer.Version)
		switch {
		case offer.Version == movement.Target:
			release.Target, passed = append(release.Target, item.Key()), true
		case offer.Refused != "":
			release.NotChosen[offer.Refused]++
		case passed:
			release.NotChosen["a higher one is chosen"]++
		default:
			release.NotChosen["the wave, a halt or a request keeps to a lower one"]++
		}
	}
}

func (s shelf) sorted(assessor *assess.Assessor, compare func(a, b string) int) (releases []Release) {
	for _, name := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(compare(b, a), cmp.Compare(a, b)) }) {
		// A halt of the whole policy says nothing against what already runs.
		if halt := assessor.Halts.Of(name); halt != nil && (len(s[name].Target) > 0 || halt.Target != "") {
			s[name].Halted = halt.Message()
		}
		releases = append(releases, *s[name])
	}
	return releases
}

// VersionsOf reads a tick's finished plan.
func VersionsOf(p *plan.Plan, pol *policy.Policy) Versions {
	catalog, versions, revisions := target.NewCatalog(p, pol), shelf{}, shelf{}
	for _, item := range p.Items {
		if item.Facts.Unselected {
			continue
		}
		if catalog.Versions != nil {
			versions.add(item, item.Status.Version, catalog.Versions.Offers(item))
		}
		if catalog.Revisions != nil {
			revisions.add(item, item.Status.Revision, revisionOffers(catalog.Revisions, item))
		}
	}
	for _, available := range p.Fleet.Status.Versions {
		if release := versions[available.Version]; release != nil {
			release.Released, release.Deprecated = cmp.Or(available.Released, available.FirstSeen), available.Deprecated
		}
	}
	for name, release := range versions {
		release.EndOfLife = target.EndOfLifeOf(p, pol, name)
	}
	numbers := map[string]int64{}
	for _, r := range p.Revisions {
		numbers[r.Name] = r.Number
		if revisions[r.Name] != nil {
			revisions[r.Name].Released = &metav1.Time{Time: r.Created}
		}
	}
	assessor := assess.New(p, pol)
	return Versions{
		Policy: pol.Name, SourceError: p.Fleet.Status.SourceError, Routes: forecast.Routes(p, pol),
		Versions: versions.sorted(assessor, func(a, b string) int {
			x, _ := catalog.Parse(a)
			y, _ := catalog.Parse(b)
			return version.Compare(x, y)
		}),
		Revisions: revisions.sorted(assessor, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) }),
	}
}

// revisionOffers lists the revisions above an instance's in its Composition, the highest first.
func revisionOffers(t *target.Revisions, item *plan.Item) []target.Offer {
	var offers []target.Offer
	for _, r := range t.Of(item.Facts.Composition) {
		if t.Standing(item, r.Name) == target.Behind {
			refused := t.Refuses(item, r.Name, target.Terms{AnyAge: item.Facts.Immediate})
			offers = append(offers, target.Offer{Version: r.Name, Refused: refused})
		}
	}
	return offers
}
