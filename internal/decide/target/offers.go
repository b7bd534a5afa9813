package target

import (
	"slices"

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
	key := positionOf(item)
	offers, known := t.offers[key]
	if !known || item.Facts.VersionSuspendedBy != "" {
		offers = t.findOffers(item)
	}
	if item.Facts.VersionSuspendedBy == "" {
		t.offers[key] = offers
	}
	return offers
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

// Offers lists the revisions above an instance's in its Composition, the highest first.
func (t *Revisions) Offers(item *plan.Item) []Offer {
	var offers []Offer
	for _, r := range t.byComposition[item.Facts.Composition] {
		if t.Standing(item, r.Name) == Behind {
			offers = append(offers, Offer{Version: r.Name, Refused: t.Refuses(item, r.Name, Terms{AnyAge: item.Facts.Immediate})})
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
