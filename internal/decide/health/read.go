package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Subject is the objects of one instance.
type Subject struct {
	Instance *cluster.Object
	// Claim is true if the instance is one. Its Composite is nil until it is bound.
	Claim     bool
	Composite *cluster.Object
	// Holder is the related object that has the version. It is nil if the instance has it.
	Holder *cluster.Object
	// Missing says which object that matters was not found.
	Missing string
	// Running is the version that the service reports. It is nil if the policy does not say how to read that.
	Running *plan.Fact
	// Vars are for the checks.
	Vars expr.Vars
}

// An Expectation is what an instance must show. Only Current is set unless it has just been changed.
type Expectation struct {
	// Current is what the instance asks for, and Changed the part of it that the change has set.
	Current, Changed v1alpha1.Values
	// Before is what the last change replaced. It is also set for an instance that a change has left Failed.
	Before v1alpha1.Values
	// Field is where the version was written.
	Field   policy.FieldPath
	Pattern *version.Pattern
	// Since is the earliest time at which the change can have landed.
	Since time.Time
}

// Target is the CEL variable target: the changed values, and the current ones for what does not move.
func (e Expectation) Target() map[string]string {
	return map[string]string{"version": cmp.Or(e.Changed.Version, e.Current.Version), "revision": cmp.Or(e.Changed.Revision, e.Current.Revision)}
}

// A Reading is what an instance's own objects show.
type Reading struct {
	// Signals has the first objection of each source and verdict, which keeps the plan small.
	Signals []plan.Signal
	// LastTransition is when a condition last changed.
	LastTransition time.Time
	// DownSince is the earliest time at which a condition turned from True.
	DownSince time.Time
	// Undated is true if nothing shows that the status is from after the change.
	Undated bool
	// State quotes the status.phase or status.state of the object that has the version, or else of the instance.
	State string
}

type reader struct {
	Reading
	Subject
	want   Expectation
	verify policy.Verify
}

// Read looks at the conditions, the checks and the running version.
func Read(s Subject, want Expectation, verify policy.Verify) Reading {
	r := &reader{Subject: s, want: want, verify: verify}
	if s.Claim && s.Composite == nil {
		r.unhealthy("the claim is not bound to a composite", "")
	}
	if s.Missing != "" {
		r.unknown(s.Missing)
	}
	// A claim only echoes the conditions of its composite.
	reconciled, since, holderSince := cmp.Or(s.Composite, s.Instance), want.Since, time.Time{}
	if s.Holder != nil && want.Changed.Version != "" {
		// The instance has not changed, so the evidence must come from the object that has.
		since, holderSince = holderSince, since
	}
	r.State = cmp.Or(stateOf(cmp.Or(s.Holder, reconciled)), stateOf(reconciled))
	state, errState := r.unknownState()
	if state != "" {
		r.Signals = []plan.Signal{plan.NoEvidence(plan.FromCondition, fmt.Sprintf("its health is unknown while %q is true", state))}
		return r.Reading
	}
	dated := r.conditions(reconciled, "", since)
	if s.Holder != nil {
		dated = r.conditions(s.Holder, s.Holder.GetKind()+" "+s.Holder.GetName()+": ", holderSince) || dated
	}
	r.claim()
	if revision := want.Changed.Revision; revision != "" && cluster.Machinery(reconciled, "compositionRevisionRef", "name") != revision {
		r.unknown("Crossplane has not moved it to revision " + revision)
	}
	r.checks()
	r.running()
	// A rule that cannot be evaluated comes last. It must hide no ill health, because the release may have broken it.
	if errState != nil {
		r.add(plan.NoEvidence(plan.FromCondition, errState.Error()))
	}
	r.Undated = !want.Since.IsZero() && !dated && !r.runningShowsChange() && !r.checksShowChange()
	return r.Reading
}

// unknownState names the first rule of verify.unknownWhen that is true. Without one, the error is of the first that cannot be evaluated.
func (r *reader) unknownState() (name string, broken error) {
	for _, state := range r.verify.UnknownWhen {
		switch is, err := state.Test.Bool(r.Vars); {
		case err != nil:
			broken = cmp.Or(broken, fmt.Errorf("unknownWhen %q: %w", state.Name, err))
		case is:
			return state.Name, nil
		}
	}
	return "", broken
}

func (r *reader) add(signal plan.Signal) {
	if !slices.ContainsFunc(r.Signals, func(s plan.Signal) bool { return s.Source == signal.Source && s.Verdict == signal.Verdict }) {
		r.Signals = append(r.Signals, signal)
	}
}

func (r *reader) unhealthy(message, says string) {
	r.add(plan.Signal{Source: plan.FromCondition, Verdict: plan.Unhealthy, Message: message, Says: says})
}

func (r *reader) unknown(message string) {
	r.add(plan.Signal{Source: plan.FromCondition, Verdict: plan.Unknown, Message: message})
}

// conditions reads one object. Since is zero unless its status must be from after a change, and dated tells whether that shows.
func (r *reader) conditions(object *cluster.Object, whose string, since time.Time) (dated bool) {
	// A controller writes its whole status at once, so one generation dates all of it.
	// A change of a label or an annotation raises no generation.
	observed := cluster.ObservedGeneration(object)
	byGeneration := observed != 0 && observed >= object.GetGeneration() && (r.want.Changed.Version == "" || !r.want.Field.InMetadata())
	required := r.verify.Conditions
	if cluster.IsWorkload(cluster.TypeOf(object)) {
		if r.workload(object, whose); r.verify.DefaultConditions {
			required = nil
		}
	}
	for _, name := range required {
		c, ok := cluster.ConditionOf(object, name)
		switch {
		case !ok:
			r.unhealthy(whose+"the condition "+name+" is missing", "")
		case !c.True():
			if r.unhealthy(whose+c.String(), c.Message); r.DownSince.IsZero() || c.LastTransition.Before(r.DownSince) {
				r.DownSince = c.LastTransition
			}
		case c.Stale(object):
			r.unknown(whose + name + " is from before the last change of the spec")
		case !c.LastTransition.Before(since):
			dated = true
		case !byGeneration && !r.verify.ChecksTarget && !r.runningShowsChange():
			r.unknown(whose + "nothing shows that " + name + " is from after the change (it has no observedGeneration, and no check reads target)")
		}
		if c.LastTransition.After(r.LastTransition) {
			r.LastTransition = c.LastTransition.UTC()
		}
	}
	// A condition that the policy does not name may never be brought up to date, so it objects only where none is named.
	if len(r.verify.Conditions) == 0 && observed != 0 && observed < object.GetGeneration() {
		r.unknown(whose + "the observedGeneration in its status is from before the last change of the spec")
	}
	return !since.IsZero() && (dated || byGeneration)
}

// workload reads the counts of an object that is itself maintained. Without pods it could not show that a change works.
func (r *reader) workload(object *cluster.Object, whose string) {
	signal := readWorkload(object)
	if pods, _ := cluster.PodCountsOf(object); pods.Current && pods.Wanted == 0 {
		signal = plan.NoEvidence(plan.FromCondition, "it is meant to have no pods, so nothing shows that it works")
	}
	if why := whyNoRollout(object); why != "" && signal.Verdict == plan.Healthy && r.want.Since.IsZero() && r.want.Before == (v1alpha1.Values{}) {
		signal = plan.NoEvidence(plan.FromCondition, "a change would not reach all its pods, because "+why)
	}
	if signal.Verdict != plan.Healthy {
		signal.Message = whose + signal.Message
		r.add(signal)
	}
}

// claim objects while a claim's spec has not reached its composite.
func (r *reader) claim() {
	if r.Composite == nil {
		return
	}
	if c, ok := cluster.ConditionOf(r.Instance, "Synced"); ok && !c.True() {
		r.unhealthy("the claim's "+c.String(), "")
	}
	asked, _ := r.want.Field.Get(r.Instance)
	passedOn, _ := r.want.Field.Get(r.Composite)
	if r.want.Changed.Version != "" && r.Holder == nil && fmt.Sprint(passedOn) != fmt.Sprint(asked) {
		r.add(plan.NoEvidence(plan.FromCondition, "the version has not reached the composite"))
	}
}

func (r *reader) checks() {
	if len(r.verify.Checks) == 0 {
		return
	}
	// A check that reads a status from before the last change says nothing about the present.
	verdict := plan.Unhealthy
	if Judge(r.Signals, BeforeRun).Verdict == plan.Unknown {
		verdict = plan.Unknown
	}
	vars := r.Vars.With(expr.Target, r.want.Target())
	for _, check := range r.verify.Checks {
		switch passed, err := check.Test.Bool(vars); {
		case err != nil:
			r.add(plan.Signal{Source: plan.FromCheck, Verdict: verdict, Message: fmt.Sprintf("check %q: %s", check.Name, err)})
		case !passed:
			r.add(plan.Signal{Source: plan.FromCheck, Verdict: verdict, Message: fmt.Sprintf("check %q is false", check.Name)})
		}
	}
}

// checksShowChange tells whether a check would fail for the values from before the change.
func (r *reader) checksShowChange() bool {
	before := Expectation{Current: r.want.Current, Changed: r.want.Before}.Target()
	return slices.ContainsFunc(r.verify.Checks, func(check policy.NamedTest) bool {
		passed, _ := check.Test.Bool(r.Vars.With(expr.Target, before))
		return !passed
	})
}

// runningShowsChange is false where the service reports too little to tell the two versions apart, such as 7.2.
func (r *reader) runningShowsChange() bool {
	if r.Running == nil {
		return false
	}
	running, errRunning := r.want.Pattern.ParseTyped(r.Running.Value)
	to, _ := r.want.Pattern.Parse(r.want.Current.Version)
	// A field that said 16 fits every 16.x, so it counts as the start of that line.
	before := r.want.Before.Version
	from, errFrom := r.want.Pattern.Parse(cmp.Or(version.Pad(before, strings.Count(to.Numbers(), ".")+1), before))
	return errRunning == nil && errFrom == nil && !version.Fits(running, from)
}

// running objects until the service reports the version that was written. A cloud may put a change off.
func (r *reader) running() {
	if r.Running == nil || r.want.Changed.Version == "" && r.want.Before.Version == "" {
		return
	}
	from, _ := r.want.Pattern.Parse(r.want.Before.Version)
	to, _ := r.want.Pattern.Parse(r.want.Current.Version)
	signal := plan.Signal{Source: plan.FromRunning, Verdict: plan.Unknown}
	switch running, err := r.want.Pattern.ParseTyped(r.Running.Value); {
	case !r.Running.Known():
		signal.Message = r.Running.Fault
	case err != nil:
		signal.Message = "spec.version.running of the policy: " + err.Error()
	case !version.Reached(running, from, to):
		signal.Message = fmt.Sprintf("it still runs %s, not %s", r.Running.Value, r.want.Current.Version)
	default:
		return
	}
	r.add(signal)
}
