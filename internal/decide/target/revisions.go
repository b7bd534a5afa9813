package target

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Revisions is the track of the composition revision. Revisions are known by
// name: reverting a Composition gives an old revision the highest number.
type Revisions struct {
	policy *policy.Revision
	now    time.Time
	byName map[string]plan.Revision
	// byComposition is sorted, the highest number first.
	byComposition map[string][]plan.Revision
	choices       map[string]Choice
}

func newRevisions(p *plan.Plan, pol *policy.Revision) *Revisions {
	t := &Revisions{policy: pol, now: p.Now, byName: map[string]plan.Revision{}, byComposition: map[string][]plan.Revision{}, choices: map[string]Choice{}}
	sorted := slices.SortedFunc(slices.Values(p.Revisions), func(a, b plan.Revision) int {
		return cmp.Or(cmp.Compare(b.Number, a.Number), cmp.Compare(a.Name, b.Name))
	})
	for _, r := range sorted {
		t.byName[r.Name] = r
		t.byComposition[r.Composition] = append(t.byComposition[r.Composition], r)
	}
	return t
}

// Choose implements Track.
func (t *Revisions) Choose(item *plan.Item) Choice {
	f := item.Facts
	key := strings.Join([]string{strconv.FormatBool(f.Immediate), f.Composition, f.Revision,
		f.Pin, string(f.Pinning), labels.Set(f.Selector).String()}, "\x00")
	choice := lookup.Cached(t.choices, key, func() Choice { return t.choose(item) })
	// A suspended revision is pinned too, or it would follow the Composition.
	if f.RevisionSuspendedBy != "" && !choice.NoTarget.Is(v1alpha1.ReasonAdopting) {
		return suspended("revision", f.RevisionSuspendedBy)
	}
	return choice
}

func (t *Revisions) choose(item *plan.Item) Choice {
	f := item.Facts
	current, exists := t.byName[f.Revision]
	switch {
	case f.Composition == "" || f.Revision == "":
		return Choice{Fault: finding(v1alpha1.ReasonInvalidRevision, "Crossplane has not chosen a Composition and a revision for the instance")}
	case f.Pinning == plan.Unpinned && f.Immediate:
		return Choice{}
	case f.Pinning == plan.Unpinned && t.policy.Adopt && exists:
		return Choice{NoTarget: finding(v1alpha1.ReasonAdopting, "the instance follows revisions by itself, and is to be pinned to %s", current.Name)}
	case f.Pinning == plan.Unpinned:
		cure := "set spec.revision.adopt, or its compositionUpdatePolicy to Manual"
		if t.policy.PinLabel != "" {
			cure += ", or put " + t.policy.PinLabel + " into its compositionRevisionSelector"
		}
		return Choice{NoTarget: finding(v1alpha1.ReasonFollowsRevisions, "the instance takes new revisions by itself, outside any window; to have them maintained, %s", cure)}
	case !exists || current.Composition != f.Composition:
		return Choice{Fault: finding(v1alpha1.ReasonInvalidRevision, "revision %s is not one of Composition %s; point the instance at one that is",
			text.Quote(f.Revision), text.Quote(f.Composition))}
	}
	var candidates []string
	var unreachable *plan.Hold
	for _, r := range t.byComposition[f.Composition] {
		var to v1alpha1.Values
		t.Set(item, &to, r.Name)
		if t.refusesByRule(item, to, Terms{AnyAge: true, Uncapped: true}) != "" {
			continue
		}
		if why := t.Unreachable(item, to); why == "" {
			candidates = append(candidates, r.Name)
		} else {
			unreachable = cmp.Or(unreachable, finding(v1alpha1.ReasonNotAllowed, "%s; check its label %s", why, t.policy.PinLabel))
		}
	}
	ripe := t.ripe
	if f.Immediate {
		ripe = func(string) time.Time { return time.Time{} }
	}
	choice := sift(candidates, t.capped, ripe, t.now, "revision")
	if len(candidates) == 0 {
		choice.NoTarget = unreachable
	}
	return choice
}

func (t *Revisions) ripe(name string) time.Time {
	return t.byName[name].Created.Add(t.policy.MinimumAge)
}

func (t *Revisions) pin(r plan.Revision) string { return r.Labels[t.policy.PinLabel] }

// namedIn tells whether a list that a person has typed has the revision.
func (t *Revisions) namedIn(r plan.Revision, typed ...string) bool {
	return slices.ContainsFunc(typed, func(entry string) bool { return Match(entry, r.Name, t.pin(r)) })
}

func (t *Revisions) capped(name string) bool {
	r := t.byName[name]
	return t.policy.Capped && !slices.ContainsFunc(t.byComposition[r.Composition], func(limit plan.Revision) bool {
		return limit.Number >= r.Number && t.namedIn(limit, t.policy.UpTo...)
	})
}

// Of lists the revisions of a Composition, the highest first.
func (t *Revisions) Of(composition string) []plan.Revision { return t.byComposition[composition] }

// Find is the revision of a Composition that goes by a name or a pin.
func (t *Revisions) Find(composition, name string) (string, bool) {
	for _, r := range t.byComposition[composition] {
		if t.namedIn(r, name) {
			return r.Name, true
		}
	}
	return "", false
}

// Unreachable says why writing v would not put the instance on v's revision, or nothing if it would.
func (t *Revisions) Unreachable(item *plan.Item, v v1alpha1.Values) string {
	r, exists := t.byName[v.Revision]
	f := item.Facts
	switch {
	case !exists || r.Composition != f.Composition:
		return "revision " + v.Revision + " no longer exists"
	case f.Pinning == plan.Unpinned || (f.Pinning == plan.PinnedByLabel) != (v.Pin != ""):
		return "the instance and revision " + v.Revision + " are not pinned in the same way"
	case v.Pin == "":
		return ""
	}
	// Crossplane takes the highest revision that the whole selector matches.
	selector := labels.SelectorFromValidatedSet(labels.Merge(f.Selector, labels.Set{t.policy.PinLabel: v.Pin}))
	at := slices.IndexFunc(t.byComposition[r.Composition], func(r plan.Revision) bool { return selector.Matches(labels.Set(r.Labels)) })
	if at < 0 || t.byComposition[r.Composition][at].Name != r.Name {
		return "the instance's compositionRevisionSelector would not lead to revision " + v.Revision
	}
	return ""
}

// PinOf is the value of pinLabel that would keep an unpinned instance on its revision, if there is one.
func (t *Revisions) PinOf(item *plan.Item) string {
	pinned := *item
	pinned.Facts.Pinning = plan.PinnedByLabel
	var v v1alpha1.Values
	if t.Set(&pinned, &v, item.Facts.Revision); t.Unreachable(&pinned, v) != "" {
		return ""
	}
	return v.Pin
}

// Refuses says why an instance may not take a revision, or nothing if it may.
func (t *Revisions) Refuses(item *plan.Item, name string, terms Terms) string {
	var to v1alpha1.Values
	t.Set(item, &to, name)
	return cmp.Or(t.refusesByRule(item, to, terms), t.Unreachable(item, to))
}

func (t *Revisions) refusesByRule(item *plan.Item, to v1alpha1.Values, terms Terms) string {
	name, r := to.Revision, t.byName[to.Revision]
	current, known := t.byName[item.Facts.Revision]
	switch {
	case r.Name != "" && (!known || r.Number <= current.Number || item.Has(to)):
		return "it is not newer than " + item.Facts.Revision
	case r.Name != "" && !t.policy.Selector.Matches(labels.Set(r.Labels)):
		return "spec.revision.selector does not match it"
	case item.Facts.RevisionSuspendedBy != "":
		return "the revision is suspended: " + item.Facts.RevisionSuspendedBy
	case t.namedIn(r, t.policy.Exclude...):
		return "it is excluded"
	case !terms.Uncapped && t.capped(name):
		return "it is above spec.revision.upTo"
	case !terms.AnyAge && t.now.Before(t.ripe(name)):
		return "it reaches its minimum age at " + text.Time(t.ripe(name))
	}
	return ""
}

// Standing implements Track.
func (t *Revisions) Standing(item *plan.Item, target string) Standing {
	have, known := t.byName[item.Facts.Revision]
	want, exists := t.byName[target]
	if !known || !exists || have.Composition != want.Composition || item.Facts.Pinning == plan.Unpinned {
		return Unrelated
	}
	return standing(cmp.Compare(have.Number, want.Number))
}

// Set implements Track.
func (t *Revisions) Set(item *plan.Item, v *v1alpha1.Values, target string) {
	v.Revision = target
	if item.Facts.Pinning == plan.PinnedByLabel {
		v.Pin = t.pin(t.byName[target])
	}
}

// Get implements Track.
func (*Revisions) Get(v v1alpha1.Values) string { return v.Revision }

// Movement implements Track.
func (*Revisions) Movement(item *plan.Item) *v1alpha1.Movement { return &item.Status.Revision }

// Line implements Track.
func (*Revisions) Line(item *plan.Item) string {
	if item.Facts.Pinning == plan.Unpinned {
		return ""
	}
	return item.Facts.Composition
}
