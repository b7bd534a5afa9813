package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A warning is a well-known condition that objects after a change, whatever the policy names.
type warning struct {
	name, status string
	verdict      plan.Verdict
}

var warnings = []warning{
	{"Stalled", "True", plan.Unhealthy}, {"Error", "True", plan.Unhealthy}, {"Degraded", "True", plan.Unhealthy}, {"LastAsyncOperation", "False", plan.Unhealthy},
	{"Reconciling", "True", plan.Unknown}, {"RollingOut", "True", plan.Unknown}, {"AsyncOperation", "False", plan.Unknown}, {"Updated", "False", plan.Unknown},
}

func (w warning) on(object *cluster.Object) (cluster.Condition, bool) {
	c, _ := cluster.ConditionOf(object, w.name)
	if state, isLog := cluster.PresentState(object); c.True() && isLog && state.Type != c.Type {
		return c, false
	}
	return c, c.Status == w.status
}

// Objecting lists what is wrong with an instance before its change: the sources that show harm, and the well-known conditions.
func Objecting(s Subject, signals []plan.Signal) (names []string) {
	for _, signal := range signals {
		if signal.Verdict == plan.Unhealthy {
			names = append(names, string(signal.Source))
		}
	}
	for _, w := range warnings {
		_, objects := w.on(s.reconciled())
		if _, ofHolder := w.on(cmp.Or(s.Holder, s.reconciled())); objects || ofHolder {
			names = append(names, w.name)
		}
	}
	return names
}

// AsBefore makes harm Unknown that the same source showed before the write, because the release has not caused it.
func AsBefore(signal plan.Signal, noted v1alpha1.Evidence) plan.Signal {
	if signal.Verdict == plan.Unhealthy && slices.Contains(noted.FailedBefore, string(signal.Source)) {
		signal.Verdict, signal.AsBefore = plan.Unknown, true
	}
	return signal
}

// StillExcused keeps the well-known conditions of what Objecting has listed. The rest has passed once the change is verified.
func StillExcused(failedBefore []string) []string {
	return slices.DeleteFunc(slices.Clone(failedBefore), func(name string) bool { return !IsWellKnown(name) })
}

// IsWellKnown tells a condition from a source, in what Objecting has listed.
func IsWellKnown(name string) bool {
	return slices.ContainsFunc(warnings, func(w warning) bool { return w.name == name })
}

// conditions reads one object.
func (r *reader) conditions(object *cluster.Object, whose string) {
	required := r.verify.Conditions
	if cluster.IsWorkload(cluster.TypeOf(object)) {
		if r.workload(object, whose); r.verify.DefaultConditions {
			required = nil
		}
	}
	for _, name := range required {
		c, found := cluster.ConditionOf(object, name)
		signal := readCondition(object, name, required)
		if !found && cluster.Field(object, "status") != nil {
			signal.Message += "; if it never comes, " + CureForMissing(object)
		}
		// Synced is about the controller, so it does not show a restart.
		if r.object(signal, c, whose); found && name != "Synced" && (!c.True() || signal.Verdict == plan.Unhealthy) {
			r.Away = true
		}
		if c.LastTransition.After(r.LastTransition) {
			r.LastTransition = c.LastTransition.UTC()
		}
	}
	// A condition that the policy does not name may never be brought up to date, so it objects only where none is named.
	if observed := cluster.ObservedGeneration(object); len(r.verify.Conditions) == 0 && observed != 0 && observed < object.GetGeneration() {
		r.unknown(whose + "the observedGeneration in its status is from before the last change of the spec")
	}
	if !r.want.Since.IsZero() {
		signal, c := turned(object, r.want)
		r.object(signal, c, whose)
	}
}

func (r *reader) object(signal plan.Signal, c cluster.Condition, whose string) {
	if signal.Verdict == plan.Healthy {
		return
	}
	if signal.Verdict == plan.Unhealthy && (r.DownSince.IsZero() || c.LastTransition.Before(r.DownSince)) {
		r.DownSince = c.LastTransition
	}
	signal.Message = whose + signal.Message
	r.add(signal)
}

// readCondition judges one of the required conditions.
func readCondition(object *cluster.Object, name string, required []string) plan.Signal {
	c, found := cluster.ConditionOf(object, name)
	state, isLog := cluster.PresentState(object)
	switch {
	case !found:
		return plan.NoEvidence(plan.FromCondition, "the condition "+name+" is missing")
	case c.False():
		return plan.Signal{Source: plan.FromCondition, Verdict: plan.Unhealthy, Message: c.String(), Says: c.Message}
	case !c.True():
		return plan.Signal{Source: plan.FromCondition, Verdict: plan.Unknown, Message: c.String(), Says: c.Message}
	case isLog && !slices.ContainsFunc(required, func(name string) bool { return strings.EqualFold(name, state.Type) }):
		return plan.Harm(plan.FromCondition, fmt.Sprintf("its conditions are a log, in which %s has followed %s", text.Clip(state.Type, 64), name))
	case c.Stale(object):
		return plan.NoEvidence(plan.FromCondition, name+" is from before the last change of the spec")
	}
	return plan.Signal{Verdict: plan.Healthy}
}

// CureForMissing says which conditions to name for a kind that lacks a required one.
func CureForMissing(object *cluster.Object) string {
	name := "NAME"
	for _, usual := range []string{"Healthy", "Available", "Ready"} {
		if c, _ := cluster.ConditionOf(object, usual); c.True() {
			name = c.Type
		}
	}
	return "name the conditions of this kind in spec.verify of the policy: conditions: [" + name + "]"
}

// turned finds the worst well-known condition that has turned since the write, and not after its watch.
func turned(object *cluster.Object, want Expectation) (plan.Signal, cluster.Condition) {
	for _, w := range warnings {
		c, objects := w.on(object)
		at := c.LastTransition
		unrelated := !at.IsZero() && (at.Before(want.Since) || !want.Until.IsZero() && at.After(want.Until))
		if objects && !unrelated && !slices.Contains(want.Noted.FailedBefore, w.name) {
			return plan.Signal{Source: plan.FromCondition, Verdict: w.verdict, Message: c.String(), Says: c.Message}, c
		}
	}
	return plan.Signal{Verdict: plan.Healthy}, cluster.Condition{}
}

// workload reads the counts of an object that is itself maintained. Without pods it could not show that a change works.
func (r *reader) workload(object *cluster.Object, whose string) {
	signal := readWorkload(object)
	if pods, _ := cluster.PodCountsOf(object); pods.Current && pods.Wanted == 0 {
		signal = plan.NoEvidence(plan.FromCondition, "it is meant to have no pods, so nothing shows that it works")
	}
	if why := whyNoRollout(object); why != "" && signal.Verdict == plan.Healthy && r.want.moves() == (v1alpha1.Values{}) {
		signal = plan.NoEvidence(plan.FromCondition, "a change would not reach all its pods, because "+why)
	}
	r.object(signal, cluster.Condition{}, whose)
}
