package target

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Versions is the track of the version field.
type Versions struct {
	// Exposures is made on first use.
	Exposures func() *Exposures

	policy      *policy.Version
	now         time.Time
	fleet       *v1alpha1.FleetStatus
	sourceError string
	offered     []version.Version
	listed      map[string]v1alpha1.AvailableVersion

	// A fleet runs few distinct versions, so each is parsed and decided once.
	parsed       map[string]parsedVersion
	choices      map[position]Choice
	offers       map[position][]Offer
	candidates   map[string][]string
	repositories map[string]string
}

type parsedVersion struct {
	version.Version
	err  error
	line string
}

// A position is all that a choice of a version depends on.
type position struct {
	current, running, whenTrue, whenFalse string
	desired                               plan.Fact
	integer, byDigest                     bool
}

func positionOf(item *plan.Item) position {
	f := &item.Facts
	return position{item.Version(), f.Running.Value, strings.Join(f.WhenTrue, " "), strings.Join(f.WhenFalse, " "), f.Desired, f.Integer, f.Digest != ""}
}

func newVersions(p *plan.Plan, pol *policy.Version, listed []v1alpha1.AvailableVersion) *Versions {
	t := &Versions{policy: pol, now: p.Now, fleet: &p.Fleet.Status, sourceError: p.Fleet.Status.SourceError,
		listed: map[string]v1alpha1.AvailableVersion{},
		parsed: map[string]parsedVersion{}, choices: map[position]Choice{}, offers: map[position][]Offer{}, candidates: map[string][]string{},
		repositories: map[string]string{}}
	t.Exposures = sync.OnceValue(func() *Exposures { return NewExposures(p, pol) })
	for _, available := range listed {
		if v := t.parse(available.Version); v.err == nil {
			t.offered, t.listed[available.Version] = append(t.offered, v.Version), available
		}
	}
	return t
}

// Known is the track before the source has been asked. It has the policy's own list, or else the one that the fleet has stored.
func Known(p *plan.Plan, pol *policy.Version) *Versions {
	if pol.Source != nil || !p.Can.SeeFleet {
		return newVersions(p, pol, p.Fleet.Status.Versions)
	}
	var listed []v1alpha1.AvailableVersion
	for _, release := range pol.Listed {
		listed = append(listed, v1alpha1.AvailableVersion{Version: release.Version})
	}
	return newVersions(p, pol, listed)
}

func (t *Versions) parse(s string) parsedVersion {
	return lookup.Cached(t.parsed, s, func() parsedVersion {
		v, err := t.policy.Pattern.Parse(s)
		if err != nil {
			return parsedVersion{Version: v, err: err}
		}
		return parsedVersion{Version: v, line: v.Family() + " " + v.Line(t.policy.Rules.Allow)}
	})
}

// Choose implements Track.
func (t *Versions) Choose(item *plan.Item) Choice {
	f := &item.Facts
	unset := f.Version.Known() && f.Version.Value == "" && t.policy.Desired != nil && t.policy.Holder == nil && !t.policy.Field.ThroughList()
	switch {
	// A suspended version is adopted too, or it would follow Git.
	case unset && (f.VersionSuspendedBy == "" || t.adopt(item).Fault == nil):
		return t.adopt(item)
	case f.VersionSuspendedBy != "":
		return suspended("version", f.VersionSuspendedBy)
	case !f.Version.Known():
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion, "%s", f.Version.Fault)}
	case t.otherRepository(item) != "":
		return Choice{Fault: finding(v1alpha1.ReasonOtherRepository, "%s", t.otherRepository(item))}
	}
	return lookup.Cached(t.choices, positionOf(item), func() Choice { return t.choose(item) })
}

func (t *Versions) choose(item *plan.Item) Choice {
	current, rules := item.Version(), t.policy.Rules
	from := t.parse(current)
	switch fault := t.fault(item); {
	case fault != nil:
		return Choice{Fault: fault}
	case t.policy.OnRequestOnly:
		return Choice{NoTarget: t.passedOver(item)}
	case t.policy.Desired != nil:
	case !rules.Allow.CanMove(from.Version) && len(rules.Upgrades(from.Version, t.offered)) == 0:
		return Choice{NoTarget: finding(v1alpha1.ReasonNotAllowed,
			"allow: %s can never move %s, which has no such part; raise spec.version.allow of the policy", rules.Allow, current)}
	case !slices.ContainsFunc(t.offered, func(v version.Version) bool { return v.Family() == from.Family() }):
		return Choice{NoTarget: cmp.Or(t.passedOver(item),
			finding(v1alpha1.ReasonNoMatchingVersion, "the source lists no version with the variant and the number of parts of %s", current))}
	}
	upgrades := slices.DeleteFunc(rules.Upgrades(from.Version, t.offered), func(v version.Version) bool {
		return cmp.Or(t.refusesForInstance(item, v), t.offPath(item, v), t.bringsIn(item, v)) != ""
	})
	var unreachable *plan.Hold
	if t.policy.Desired != nil {
		upgrades, unreachable = t.towardsDesired(item, upgrades)
	}
	if len(upgrades) == 0 {
		return Choice{NoTarget: cmp.Or(unreachable, t.passedOver(item))}
	}
	var candidates []string
	for _, v := range upgrades {
		candidates = append(candidates, v.String())
	}
	choice := sift(candidates, func(s string) bool { return t.capped(from.Version, t.parse(s).Version) },
		func(s string) time.Time { return t.ripeFor(item, s) }, t.now, "version")
	if choice.Upgrades = t.preferFixes(item, choice.Upgrades); len(choice.Upgrades) > 0 && item.Facts.Digest != "" {
		if why := t.lacksDigest(choice.Upgrades[0]); why != "" {
			return Choice{Fault: finding(v1alpha1.ReasonDigestUnknown, "%s is available, but %s", choice.Upgrades[0], why)}
		}
		choice.Upgrades = slices.DeleteFunc(choice.Upgrades, func(name string) bool { return t.lacksDigest(name) != "" })
	}
	return choice
}

// fault is what keeps an instance from having any version chosen.
func (t *Versions) fault(item *plan.Item) *plan.Hold {
	current, running := item.Version(), item.Facts.Running.Value
	_, errRunning := t.policy.Pattern.ParseTyped(running)
	switch err := t.parse(current).err; {
	case current == "":
		return finding(v1alpha1.ReasonInvalidVersion, "%s is not set; set it to the version that runs", t.policy.Field)
	case err != nil && t.policy.Pattern == nil && strings.ContainsAny(current, "0123456789"):
		return finding(v1alpha1.ReasonInvalidVersion, "%s: %s; if that is its spelling, set spec.version.pattern of the policy", t.policy.Field, err)
	case err != nil:
		return finding(v1alpha1.ReasonInvalidVersion, "%s: %s", t.policy.Field, err)
	case running != "" && errRunning != nil:
		return finding(v1alpha1.ReasonInvalidVersion, "spec.version.running: %s", errRunning)
	case t.sourceError != "":
		return finding(v1alpha1.ReasonSourceUnavailable, "%s", t.sourceError)
	case t.whenIsDue(item):
		return finding(v1alpha1.ReasonQueued, "the source lists a new version; the next tick tries spec.version.when on it")
	}
	return t.desiredFault(item)
}

// refusesForInstance says why a version that the rules allow does not fit one instance, or nothing if it does.
func (t *Versions) refusesForInstance(item *plan.Item, to version.Version) string {
	if floor, err := t.policy.Pattern.ParseTyped(item.Facts.Running.Value); err == nil && version.Compare(to, floor) < 0 {
		return "it is below the running version, " + item.Facts.Running.Value
	}
	if item.Facts.Integer {
		if number, err := strconv.ParseInt(to.String(), 10, 64); err != nil || strconv.FormatInt(number, 10) != to.String() {
			return "the field holds a whole number, and this is not written as one"
		}
	}
	return ""
}

func (t *Versions) ripe(s string) time.Time {
	listed := t.listed[s]
	return cmp.Or(listed.Released, listed.FirstSeen, &metav1.Time{Time: t.now}).Add(t.policy.MinimumAge)
}

// capped is true unless a cap on the instance's release line is at or above to.
// A cap of bare numbers covers their variants and rebuilds.
func (t *Versions) capped(from, to version.Version) bool {
	allow := t.policy.Rules.Allow
	return t.policy.Capped && !slices.ContainsFunc(t.policy.UpTo, func(limit version.Version) bool {
		if !allow.Permits(from, limit) {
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
	from, to := t.parse(item.Version()), t.parse(target)
	if err := cmp.Or(from.err, to.err); err != nil {
		return err.Error()
	}
	rules := t.policy.Rules
	if terms.AnyLine {
		rules.Allow = version.Major
	}
	_, listed := t.listed[target]
	unfit := cmp.Or(t.refusesForInstance(item, to.Version), t.offPath(item, to.Version))
	switch why := cmp.Or(t.otherRepository(item), rules.Refuses(from.Version, to.Version)); {
	case why != "":
		return why
	case item.Facts.VersionSuspendedBy != "":
		return "the version is suspended: " + item.Facts.VersionSuspendedBy
	case !listed:
		return "the source does not list it"
	case unfit != "":
		return unfit
	case terms.Scheduled && t.undesired(item, to.Version) != "":
		return t.undesired(item, to.Version)
	case terms.Scheduled && t.bringsIn(item, to.Version) != "":
		return t.bringsIn(item, to.Version)
	case !terms.Uncapped && t.capped(from.Version, to.Version):
		return "it is above spec.version.upTo"
	case !terms.AnyAge && t.now.Before(t.ripeFor(item, target)):
		return "it reaches its minimum age at " + text.Time(t.ripe(target))
	case item.Facts.Digest != "":
		return t.lacksDigest(target)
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
	if have.err != nil || have.line != want.line || t.otherRepository(item) != "" {
		return Unrelated
	}
	found := standing(version.Compare(have.Version, want.Version))
	if found == Behind && !t.wants(item, target) {
		return Unrelated
	}
	return found
}

// Set implements Track.
func (t *Versions) Set(item *plan.Item, v *v1alpha1.Values, target string) {
	if v.Version = target; item.Facts.Digest != "" {
		v.Digest = t.listed[target].Digest
	}
}

// Get implements Track.
func (*Versions) Get(v v1alpha1.Values) string { return v.Version }

// Movement implements Track.
func (*Versions) Movement(item *plan.Item) *v1alpha1.Movement { return &item.Status.Version }

// Line implements Track.
func (t *Versions) Line(item *plan.Item) string {
	if t.otherRepository(item) != "" {
		return ""
	}
	return t.parse(item.Version()).line
}
