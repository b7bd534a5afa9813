package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (o *Observer) readHealth(item *plan.Item, s subject) {
	h, verify := &item.Facts.Health, o.Policy.Verify
	expected, since, changed := expectation(item)
	if item.Facts.Holder != nil && expected.Version != "" {
		// The instance has not changed, so the evidence must come from the object that has.
		o.readConditions(item, s.real(), "", expected, time.Time{})
		o.readConditions(item, s.holder, s.holder.GetKind()+" "+s.holder.GetName()+": ", expected, since)
	} else {
		o.readConditions(item, s.real(), "", expected, since)
	}
	o.readClaimHealth(h, s, expected)
	if changed && expected.Revision != "" && runningRevision(s) != expected.Revision {
		h.Unproven = cmp.Or(h.Unproven, "Crossplane has not moved it to revision "+expected.Revision)
	}

	s.vars[expr.Target] = TargetVar(item, expected)
	for _, check := range verify.Checks {
		switch passed, err := check.Test.Bool(s.vars); {
		case err != nil:
			h.FailedCheck = cmp.Or(h.FailedCheck, fmt.Sprintf("check %q: %s", check.Name, err))
		case !passed:
			h.FailedCheck = cmp.Or(h.FailedCheck, fmt.Sprintf("check %q is false", check.Name))
		}
	}
}

// readConditions judges one object. Since is zero unless its conditions must be from after a change.
func (o *Observer) readConditions(item *plan.Item, object *cluster.Object, whose string, expected v1alpha1.Values, since time.Time) {
	h, verify := &item.Facts.Health, o.Policy.Verify
	// A controller writes all its conditions at once, so one with a generation dates the others too.
	dated := !since.IsZero() && slices.ContainsFunc(verify.Conditions, func(name string) bool {
		c, _ := cluster.ConditionOf(object, name)
		return o.dated(c, expected)
	})
	for _, name := range verify.Conditions {
		c, ok := cluster.ConditionOf(object, name)
		switch {
		case !ok:
			h.Unhealthy = cmp.Or(h.Unhealthy, whose+"the condition "+name+" is missing")
		case !c.True():
			if h.Unhealthy == "" && item.Status.Run != nil {
				h.Says = text.Redact(c.Message)
			}
			h.Unhealthy = cmp.Or(h.Unhealthy, whose+c.String())
		case c.ObservedGeneration != 0 && c.ObservedGeneration < object.GetGeneration():
			h.Unproven = cmp.Or(h.Unproven, whose+name+" is from before the last change of the spec")
		case c.LastTransition.Before(since) && !dated && !verify.ChecksTarget:
			h.Unproven = cmp.Or(h.Unproven, whose+"nothing shows that "+name+" is from after the change (it has no observedGeneration, and no check reads target)")
		}
		if (item.Status.Run != nil || item.Status.Failure != nil) && c.LastTransition.After(h.LastTransition) {
			h.LastTransition = c.LastTransition.UTC()
		}
	}
}

// TargetVar is the CEL variable target: the expected values, and the current ones for what does not move.
func TargetVar(item *plan.Item, expected v1alpha1.Values) map[string]string {
	return map[string]string{
		"version":  cmp.Or(expected.Version, item.Facts.Values.Version),
		"revision": cmp.Or(expected.Revision, item.Facts.Values.Revision),
	}
}

// expectation is what the instance must show, once its run's write has landed.
func expectation(item *plan.Item) (expected v1alpha1.Values, since time.Time, changed bool) {
	run := item.Status.Run
	if run == nil || run.Phase == v1alpha1.PhaseBackingUp {
		return expected, since, false
	}
	if expected = plan.Expected(run); !item.Has(expected) {
		return v1alpha1.Values{}, since, false
	}
	return expected, run.EvidenceFrom.Time, true
}

// dated tells whether a condition's generation says anything about the change.
func (o *Observer) dated(c cluster.Condition, expected v1alpha1.Values) bool {
	return c.ObservedGeneration != 0 && (expected.Version == "" || !o.Policy.Version.Field.InMetadata())
}

// readClaimHealth notes a claim whose spec has not reached its composite.
func (o *Observer) readClaimHealth(h *plan.Health, s subject, expected v1alpha1.Values) {
	if s.composite == nil {
		if o.Plan.Fleet.Status.Composite != nil {
			h.Unhealthy = "the claim is not bound to a composite"
		}
		return
	}
	if c, ok := cluster.ConditionOf(s.instance, "Synced"); ok && !c.True() {
		h.Unhealthy = cmp.Or(h.Unhealthy, "the claim's "+c.String())
	}
	if expected.Version != "" && o.Policy.Version.Holder == nil && strings.TrimSpace(cluster.String(s.composite, o.Policy.Version.Field...)) != expected.Version {
		h.Unproven = cmp.Or(h.Unproven, "the version has not reached the composite")
	}
}
