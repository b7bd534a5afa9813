// Package policydiff says what an edit of a policy or a calendar does: to its safeguards, and to each instance. It does no I/O.
package policydiff

import (
	"reflect"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An Effect is what an edit does to a safeguard.
type Effect string

// The effects. The first three are dangerous.
const (
	Removed  Effect = "Removed"
	Weakened Effect = "Weakened"
	// Changed may be either way, as with an edited expression.
	Changed      Effect = "Changed"
	Added        Effect = "Added"
	Strengthened Effect = "Strengthened"
	// Harmless takes nothing from a safeguard, and adds nothing to one.
	Harmless Effect = "Harmless"

	// same is another spelling. inside asks for the fields to be judged one by one.
	same, inside Effect = "same", "inside"
)

var effectOrder = []Effect{Removed, Weakened, Changed, Added, Strengthened, Harmless}

// Dangerous is true unless the effect is known to be safe.
func (e Effect) Dangerous() bool { return e != Added && e != Strengthened && e != Harmless }

// What has been done to a field.
const (
	FieldAdded   = "added"
	FieldRemoved = "removed"
	FieldEdited  = "edited"
)

// A Change is one difference between two effective policies.
type Change struct {
	// Safeguard is in our own words. All other text may come from a policy.
	Safeguard string `json:"safeguard"`
	Effect    Effect `json:"effect"`
	Dangerous bool   `json:"dangerous"`
	// Field has the names of list entries in brackets, as in spec.rollout.waves[canary].soak.
	Field string `json:"field"`
	// Edit is FieldAdded, FieldRemoved or FieldEdited.
	Edit string `json:"edit"`
	// Old and New are empty for a block, and for a value that may be secret.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// A side is a policy before or after the edit.
type side struct {
	spec v1alpha1.PolicySpec
	// policy is nil where the specs are compared as they are written.
	policy *policy.Policy
	// written are the freezes of a policy or a calendar, and timetable has them in that order. It is nil for one that is invalid.
	written   []v1alpha1.Freeze
	timetable *schedule.Timetable
}

func sideOf(p *policy.Policy) side {
	spec := effective(p)
	return side{spec: spec, policy: p, written: spec.Schedule.Freezes, timetable: &p.Timetable}
}

// A comparer collects the changes between two sides.
type comparer struct {
	before, after side
	rules         map[string]rule
	now           time.Time
	changes       []Change
}

// Compare lists the differences between two policies, with their defaults, the worst first.
func Compare(before, after *policy.Policy, now time.Time) []Change {
	return compare(sideOf(before), sideOf(after), now)
}

// CompareWithInvalid is for the repair of an invalid policy. That has no defaults, so both specs count as they are written.
func CompareWithInvalid(before v1alpha1.PolicySpec, after *policy.Policy, now time.Time) []Change {
	repair := Change{Safeguard: "the standstill of a policy that is invalid now", Effect: Removed, Dangerous: true, Field: "spec",
		Edit: FieldEdited}
	return append([]Change{repair}, compare(side{spec: before}, side{spec: after.Spec}, now)...)
}

// OfNew lists a new policy, and the safe defaults that it opts out of.
func OfNew(p *policy.Policy, now time.Time) ([]Change, error) {
	smallest := v1alpha1.PolicySpec{Instances: p.Spec.Instances, Related: p.Spec.Related, Schedule: p.Spec.Schedule}
	if v := p.Spec.Version; v != nil {
		smallest.Version = &v1alpha1.VersionPolicy{FieldPath: v.FieldPath, Object: v.Object, Pattern: v.Pattern, Source: v.Source,
			Desired: v.Desired, Step: v.Step, Allow: v.Allow}
	}
	if p.Spec.Revision != nil {
		smallest.Revision = &v1alpha1.RevisionPolicy{}
	}
	defaults, err := policy.Compile(p.Name, smallest)
	if err != nil {
		return nil, err
	}
	optOuts := slices.DeleteFunc(Compare(defaults, p, now), func(c Change) bool { return c.Effect != Removed && c.Effect != Weakened })
	return append(optOuts, Change{Safeguard: "the whole policy", Effect: Added, Field: "spec", Edit: FieldAdded}), nil
}

func compare(before, after side, now time.Time) []Change {
	c := &comparer{before: before, after: after, rules: rules, now: now, changes: []Change{}}
	c.defaultCanary()
	return c.specs(before.spec, after.spec)
}

// specs lists the differences, the worst first.
func (c *comparer) specs(before, after any) []Change {
	c.walk(place{pattern: "spec", field: "spec"}, reflect.ValueOf(before), reflect.ValueOf(after))
	slices.SortStableFunc(c.changes, func(a, b Change) int {
		return slices.Index(effectOrder, a.Effect) - slices.Index(effectOrder, b.Effect)
	})
	return c.changes
}

func (c *comparer) add(change Change) {
	change.Dangerous = change.Effect.Dangerous()
	c.changes = append(c.changes, change)
}
