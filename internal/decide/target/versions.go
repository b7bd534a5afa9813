package target

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxListed keeps the fleet well within the size of an object.
const maxListed = 3000

// List is what the fleet stores of a source: the variants that its instances
// run, and those that it listed before, each with the time it was first seen.
// A version newer than staleFor stays even if it is missing, because the
// releases may come from the cache of a replica that has yet to see it.
func List(p *plan.Plan, releases []version.Release, staleFor time.Duration) []v1alpha1.AvailableVersion {
	before := map[string]v1alpha1.AvailableVersion{}
	for _, v := range p.Fleet.Status.Versions {
		before[v.Version] = v
	}
	families, seen := map[string]bool{}, map[string]bool{}
	for _, item := range p.Items {
		if current := item.Version(); !seen[current] {
			if v, err := version.Parse(current); err == nil {
				families[v.Family()] = true
			}
			seen[current] = true
		}
	}
	parsed := map[string]version.Version{}
	var listed []v1alpha1.AvailableVersion
	for _, release := range releases {
		v, err := version.Parse(release.Version)
		known, wasListed := before[release.Version]
		if _, twice := parsed[release.Version]; err != nil || twice || !wasListed && !families[v.Family()] {
			continue
		}
		parsed[release.Version] = v
		entry := v1alpha1.AvailableVersion{Version: release.Version, FirstSeen: cmp.Or(known.FirstSeen, p.Time())}
		if !release.Released.IsZero() {
			entry.Released = &metav1.Time{Time: release.Released.Truncate(time.Second)}
		}
		listed = append(listed, entry)
	}
	for name, known := range before {
		if _, offered := parsed[name]; !offered && staleFor > 0 && known.FirstSeen != nil && p.Now.Sub(known.FirstSeen.Time) < staleFor {
			parsed[name], _ = version.Parse(name)
			listed = append(listed, known)
		}
	}
	slices.SortFunc(listed, func(a, b v1alpha1.AvailableVersion) int {
		return cmp.Or(version.Compare(parsed[b.Version], parsed[a.Version]), cmp.Compare(a.Version, b.Version))
	})
	return listed[:min(len(listed), maxListed)]
}

// Versions is the track of the version field.
type Versions struct {
	policy      *policy.Version
	now         time.Time
	sourceError string
	offered     []version.Version
	since       map[string]time.Time

	// A fleet runs few distinct versions, so each is parsed and decided once.
	parsed  map[string]parsedVersion
	choices map[[2]string]Choice
}

type parsedVersion struct {
	version.Version
	err  error
	line string
}

func newVersions(p *plan.Plan, pol *policy.Version) *Versions {
	t := &Versions{policy: pol, now: p.Now, sourceError: p.Fleet.Status.SourceError,
		since: map[string]time.Time{}, parsed: map[string]parsedVersion{}, choices: map[[2]string]Choice{}}
	for _, available := range p.Fleet.Status.Versions {
		if v := t.parse(available.Version); v.err == nil {
			t.offered = append(t.offered, v.Version)
			t.since[available.Version] = cmp.Or(available.Released, available.FirstSeen, p.Time()).Time
		}
	}
	return t
}

func (t *Versions) parse(s string) parsedVersion {
	v, ok := t.parsed[s]
	if !ok {
		if v.Version, v.err = version.Parse(s); v.err == nil {
			v.line = v.Family() + " " + v.Line(t.policy.Rules.Allow)
		}
		t.parsed[s] = v
	}
	return v
}

// Choose implements Track.
func (t *Versions) Choose(item *plan.Item) Choice {
	f := item.Facts
	if f.VersionSuspendedBy != "" {
		return suspended("version", f.VersionSuspendedBy)
	}
	if !f.Version.Known() {
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion, "%s", f.Version.Fault)}
	}
	key := [2]string{item.Version(), f.Running.Value}
	choice, ok := t.choices[key]
	if !ok {
		choice = t.choose(item.Version(), f.Running.Value)
		t.choices[key] = choice
	}
	return choice
}

func (t *Versions) choose(current, running string) Choice {
	from, floor, rules := t.parse(current), t.parse(running), t.policy.Rules
	switch {
	case current == "":
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion, "%s is not set; set it to the version that runs", t.policy.Field)}
	case from.err != nil:
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion, "%s: %s", t.policy.Field, from.err)}
	case running != "" && floor.err != nil:
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion, "spec.version.running: %s", floor.err)}
	case t.sourceError != "":
		return Choice{Fault: finding(v1alpha1.ReasonSourceUnavailable, "%s", t.sourceError)}
	case t.policy.OnRequestOnly:
		return Choice{}
	case !rules.Allow.CanMove(from.Version):
		return Choice{NoTarget: finding(v1alpha1.ReasonNotAllowed,
			"allow: %s can never move %s, which has no such part; raise spec.version.allow of the policy", rules.Allow, current)}
	case !slices.ContainsFunc(t.offered, func(v version.Version) bool { return v.Family() == from.Family() }):
		return Choice{NoTarget: finding(v1alpha1.ReasonNoMatchingVersion, "the source lists no version with the variant and the number of parts of %s", current)}
	}
	var candidates []string
	for _, v := range rules.Upgrades(from.Version, t.offered) {
		if running == "" || version.Compare(v, floor.Version) >= 0 {
			candidates = append(candidates, v.String())
		}
	}
	return sift(candidates, func(s string) bool { return t.capped(from.Version, t.parse(s).Version) }, t.ripe, t.now, "version")
}

func (t *Versions) ripe(s string) time.Time { return t.since[s].Add(t.policy.MinimumAge) }

// capped is true unless a cap on the instance's release line is at or above to.
// A cap of bare numbers covers their variants and rebuilds.
func (t *Versions) capped(from, to version.Version) bool {
	allow := t.policy.Rules.Allow
	return len(t.policy.UpTo) > 0 && !slices.ContainsFunc(t.policy.UpTo, func(limit version.Version) bool {
		if limit.Line(allow) != from.Line(allow) {
			return false
		}
		if limit.Bare() {
			return limit.Numbers() == to.Numbers() || version.Compare(to, limit) <= 0
		}
		return limit.Family() == to.Family() && version.Compare(to, limit) <= 0
	})
}

// Refuses says why an instance may not take a version, or nothing if it may.
func (t *Versions) Refuses(item *plan.Item, target string, terms Terms) string {
	from, to, floor := t.parse(item.Version()), t.parse(target), t.parse(item.Facts.Running.Value)
	if err := cmp.Or(from.err, to.err); err != nil {
		return err.Error()
	}
	rules := t.policy.Rules
	if terms.AnyLine {
		rules.Allow = version.Major
	}
	_, listed := t.since[target]
	switch why := rules.Refuses(from.Version, to.Version); {
	case why != "":
		return why
	case item.Facts.VersionSuspendedBy != "":
		return "the version is suspended: " + item.Facts.VersionSuspendedBy
	case !listed:
		return "the source does not list it"
	case floor.err == nil && version.Compare(to.Version, floor.Version) < 0:
		return "it is below the running version, " + item.Facts.Running.Value
	case !terms.Uncapped && t.capped(from.Version, to.Version):
		return "it is above spec.version.upTo"
	case !terms.AnyAge && t.now.Before(t.ripe(target)):
		return "it reaches its minimum age at " + text.Time(t.ripe(target))
	}
	return ""
}

// InVariant is the source's spelling of wanted in the variant that an instance runs.
func (t *Versions) InVariant(current, wanted version.Version) (string, bool) {
	var found []version.Version
	for _, v := range t.offered {
		if v.Family() == current.Family() && wanted.Covers(v) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return "", false
	}
	rules := t.policy.Rules
	rules.Allow = version.Major
	if permitted := rules.Upgrades(current, found); len(permitted) > 0 {
		return permitted[0].String(), true
	}
	return found[0].String(), true
}

// Standing implements Track.
func (t *Versions) Standing(item *plan.Item, target string) Standing {
	have, want := t.parse(item.Version()), t.parse(target)
	if have.err != nil || have.line != want.line {
		return Unrelated
	}
	return standing(version.Compare(have.Version, want.Version))
}

func standing(comparison int) Standing {
	switch {
	case comparison < 0:
		return Behind
	case comparison > 0:
		return Beyond
	}
	return At
}

// Set implements Track.
func (*Versions) Set(_ *plan.Item, v *v1alpha1.Values, target string) { v.Version = target }

// Get implements Track.
func (*Versions) Get(v v1alpha1.Values) string { return v.Version }

// Movement implements Track.
func (*Versions) Movement(item *plan.Item) *v1alpha1.Movement { return &item.Status.Version }

// Line implements Track.
func (t *Versions) Line(item *plan.Item) string { return t.parse(item.Version()).line }
