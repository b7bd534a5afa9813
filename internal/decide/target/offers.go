package target

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// An Offer is a version of the source as one instance sees it.
type Offer struct {
	Version string `json:"version"`
	// Refused says why it is not taken. It is empty for one that may be.
	Refused string `json:"refused,omitempty"`
}

// Newest finds the highest version that the rules let current move to, whatever its age, and
// a higher one that they do not. What the policy excludes, and prereleases that it does not ask for, are no news.
func (t *Versions) Newest(current string) (within string, beyond Offer) {
	from, rules := t.parse(current), t.policy.Rules
	if from.err != nil {
		return "", Offer{}
	}
	if upgrades := rules.Upgrades(from.Version, t.offered); len(upgrades) > 0 {
		within = upgrades[0].String()
	}
	if all := rules.Unbounded().Upgrades(from.Version, t.offered); len(all) > 0 && all[0].String() != within {
		beyond = Offer{Version: all[0].String(), Refused: rules.Refuses(from.Version, all[0])}
	}
	return within, beyond
}

// Offers lists the versions above an instance's, the highest first: all of its variant, and the one of another that it misses most.
func (t *Versions) Offers(item *plan.Item) []Offer {
	if item.Facts.VersionSuspendedBy != "" || t.otherRepository(item) != "" {
		return t.findOffers(item)
	}
	return lookup.Cached(t.offers, positionOf(item), func() []Offer { return t.findOffers(item) })
}

func (t *Versions) findOffers(item *plan.Item) []Offer {
	from := t.parse(item.Version())
	var offers []Offer
	kin, hasKin := version.NewerKin(from.Version, t.policy.Rules.Allow, t.offered)
	for _, v := range t.offered {
		if from.err == nil && hasKin && v == kin {
			_, why := otherFamily(from.Version, kin)
			offers = append(offers, Offer{Version: v.String(), Refused: why})
		}
		if from.err == nil && v.Family() == from.Family() && version.Compare(v, from.Version) > 0 {
			offer := Offer{Version: v.String(), Refused: t.Refuses(item, v.String(), Terms{Scheduled: true})}
			if offer.Refused == "" && t.policy.OnRequestOnly {
				offer.Refused = onlyOnRequest
			}
			offers = append(offers, offer)
		}
	}
	return offers
}

// Within is the highest version of a line, in an instance's variant, whatever the policy allows. Why is set if there is none above the instance's.
func (t *Versions) Within(item *plan.Item, line version.Version) (name, why string) {
	from := t.parse(item.Version())
	at := slices.IndexFunc(t.offered, func(v version.Version) bool { return v.Family() == from.Family() && line.Spans(v) })
	switch {
	case from.err != nil:
		return "", "it has no readable version"
	case at < 0:
		return "", "the source does not list " + line.String() + " in the variant of " + item.Version()
	case version.Compare(t.offered[at], from.Version) <= 0:
		return "", t.offered[at].String() + " is not higher than " + item.Version()
	case item.Facts.Digest != "" && (!t.policy.HasDigests() || t.listed[t.offered[at].String()].DigestError != ""):
		why = t.lacksDigest(t.offered[at].String())
	}
	return t.offered[at].String(), why
}

// passedOver names the highest thing that an instance without a target does not take, or is nil if there is none.
// What is on its own release line comes first, because that is where it misses fixes.
func (t *Versions) passedOver(item *plan.Item) *plan.Hold {
	from, allow := t.parse(item.Version()).Version, t.policy.Rules.Allow
	kin, hasKin := version.NewerKin(from, allow, t.offered)
	own := slices.DeleteFunc(slices.Clone(t.offered), func(v version.Version) bool {
		return v.Family() != from.Family() || v.Prerelease() || version.Compare(v, from) <= 0
	})
	// The fleet lists the highest first.
	onLine := slices.IndexFunc(own, func(v version.Version) bool { return allow.Permits(from, v) })
	switch {
	case onLine >= 0:
		return t.ruledOut(item, own[onLine])
	case hasKin && (len(own) == 0 || allow.Permits(from, kin)):
		reason, why := otherFamily(from, kin)
		return finding(reason, "%s is newer, but is not taken: %s", kin, why)
	case len(own) > 0:
		return t.ruledOut(item, own[0])
	}
	return nil
}

func (t *Versions) ruledOut(item *plan.Item, v version.Version) *plan.Hold {
	reason, why := v1alpha1.ReasonNewerRuledOut, t.Refuses(item, v.String(), Terms{AnyAge: true, Uncapped: true, Scheduled: true})
	switch {
	case t.policy.OnRequestOnly:
		why = cmp.Or(why, onlyOnRequest)
	case why == t.offPath(item, v) && t.undesired(item, v) != "":
		why = t.undesired(item, v) // The path is not what keeps it from a version that Git has not asked for.
	case why == t.offPath(item, v):
		reason = v1alpha1.ReasonNewerOffPath
	}
	return finding(reason, "%s is newer, but is not taken: %s", v, why)
}

const onlyOnRequest = "it is taken only on request"

// otherFamily says why a version cannot replace another, and what to do about it.
func otherFamily(from, other version.Version) (v1alpha1.Reason, string) {
	const cure = "move the instance there yourself, or set spec.version.pattern of the policy so that both are read alike"
	switch from.KinshipOf(other) {
	case version.OtherBase:
		return v1alpha1.ReasonNewerOnOtherBase, fmt.Sprintf("it is on another base than %s; %s", from, cure)
	case version.OtherSpelling:
		return v1alpha1.ReasonNewerInOtherSpelling, fmt.Sprintf("it has another spelling than %s; %s", from, cure)
	default:
		return v1alpha1.ReasonNewerOnOtherBase, fmt.Sprintf("it is on another base, or of another variant, than %s; %s", from, cure)
	}
}

// deprecation tells of the target or the present version if its makers have marked it.
func (t *Versions) deprecation(item *plan.Item) string {
	for _, name := range []string{item.Status.Version.Target, item.Facts.Version.Value} {
		if t.listed[name].Deprecated {
			return "the source marks " + name + " as deprecated"
		}
	}
	return ""
}
