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

// An Expectation is what an instance must show.
type Expectation struct {
	// Current is what the instance asks for. Changed is the part of it that a run in flight has set.
	Current, Changed v1alpha1.Values
	// Before is what the last change replaced. It is also set for an instance that a change has left Failed.
	Before v1alpha1.Values
	// Foreign is true while a run verifies someone else's change.
	Foreign bool
	// Field is where the version was written.
	Field   policy.FieldPath
	Pattern *version.Pattern
	// Since is the earliest time at which our last change can have landed, and Until the end of its watch. Either may be zero.
	Since, Until time.Time
	// Noted is what the run of that change has stored.
	Noted v1alpha1.Evidence
}

// moves has the fields that the last change has moved, while it still has to prove itself.
func (e Expectation) moves() v1alpha1.Values { return cmp.Or(e.Changed, e.Before) }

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
	// Away is true if a condition that a restart would turn is not True.
	Away bool
	// Arrived is true if something shows that the service has the change.
	Arrived bool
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
		r.add(plan.Harm(plan.FromCondition, "the claim is not bound to a composite"))
	}
	if s.Missing != "" {
		r.unknown(s.Missing)
	}
	r.State = cmp.Or(stateOf(cmp.Or(s.Holder, s.reconciled())), stateOf(s.reconciled()))
	state, errState := r.unknownState()
	if state != "" {
		r.Signals = []plan.Signal{{Source: plan.FromCondition, Declared: true, Message: fmt.Sprintf("its health is unknown while %q is true", state)}}
		return r.Reading
	}
	r.conditions(s.reconciled(), "")
	if s.Holder != nil {
		r.conditions(s.Holder, s.Holder.GetKind()+" "+s.Holder.GetName()+": ")
	}
	r.claim()
	if revision := want.Changed.Revision; revision != "" && cluster.Machinery(s.reconciled(), "compositionRevisionRef", "name") != revision {
		r.unknown("Crossplane has not moved it to revision " + revision)
	}
	r.checks()
	r.running()
	// A rule that cannot be evaluated comes last. It must hide no ill health, because the release may have broken it.
	if errState != nil {
		r.unknown(errState.Error())
	}
	r.Arrived = r.arrived()
	return r.Reading
}

// reconciled is the object that has the conditions. A claim only echoes those of its composite.
func (s Subject) reconciled() *cluster.Object { return cmp.Or(s.Composite, s.Instance) }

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
	signal = AsBefore(signal, r.want.Noted)
	if !slices.ContainsFunc(r.Signals, func(s plan.Signal) bool { return s.Source == signal.Source && s.Verdict == signal.Verdict }) {
		r.Signals = append(r.Signals, signal)
	}
}

func (r *reader) unknown(message string) { r.add(plan.NoEvidence(plan.FromCondition, message)) }

// claim objects while a claim's spec has not reached its composite.
func (r *reader) claim() {
	if r.Composite == nil {
		return
	}
	if c, ok := cluster.ConditionOf(r.Instance, "Synced"); ok && !c.True() {
		r.add(plan.Harm(plan.FromCondition, "the claim's "+c.String()))
	}
	asked, _ := r.want.Field.Get(r.Instance)
	passedOn, _ := r.want.Field.Get(r.Composite)
	if r.want.Changed.Version != "" && r.Holder == nil && fmt.Sprint(passedOn) != fmt.Sprint(asked) {
		r.unknown("the version has not reached the composite")
	}
}

func (r *reader) checks() {
	if len(r.verify.Checks) == 0 {
		return
	}
	// A check that reads a status from before the last change says nothing about the present.
	stale := Judge(r.Signals, ByConditions).Verdict == plan.Unknown
	vars := r.Vars.With(expr.Target, r.want.Target())
	for _, check := range r.verify.Checks {
		passed, err := check.Test.Bool(vars)
		signal := plan.Harm(plan.FromCheck, fmt.Sprintf("check %q is false", check.Name))
		switch {
		case passed:
			continue
		case err != nil:
			// The field that shows a version may be absent until that has arrived.
			signal.Message = fmt.Sprintf("check %q: %s", check.Name, err)
			if check.Test.Reads(expr.Target) {
				signal.Verdict = plan.Unknown
			}
		case r.passesOn(check, r.want.Before):
			signal = plan.NoEvidence(plan.FromCheck, signal.Message+", and still true of "+plan.Describe(r.want.Before))
		}
		if stale {
			signal.Verdict = plan.Unknown
		}
		r.add(signal)
	}
}

// passesOn tries a check with other values as its target. It is false if there are none.
func (r *reader) passesOn(check policy.NamedTest, other v1alpha1.Values) bool {
	if other == (v1alpha1.Values{}) {
		return false
	}
	passed, _ := check.Test.Bool(r.Vars.With(expr.Target, Expectation{Current: r.want.Current, Changed: other}.Target()))
	return passed
}

// running objects until the service reports the version that the instance asks for. A cloud may put a change off.
func (r *reader) running() {
	to, errTo := r.want.Pattern.Parse(r.want.Current.Version)
	if r.Running == nil || errTo != nil {
		return
	}
	from, _ := r.want.Pattern.Parse(r.want.Before.Version)
	var why string
	switch running, err := r.want.Pattern.ParseTyped(r.Running.Value); {
	case !r.Running.Known():
		why = r.Running.Fault
	case r.Running.Value == "":
		why = "spec.version.running of the policy is empty for it; make that read the version which the service reports, or take it out"
	case err != nil:
		why = "spec.version.running of the policy: " + err.Error()
	case !version.Reached(running, from, to) && !version.Fits(running, to):
		why = fmt.Sprintf("it still runs %s, not %s", r.Running.Value, r.want.Current.Version)
	default:
		return
	}
	r.add(plan.NoEvidence(plan.FromRunning, why))
}

// arrived tells whether something shows that the service has each value that the last change has set.
// The time of a condition never does: Crossplane and others date a condition anew whenever the spec changes.
func (r *reader) arrived() bool {
	moves, before := r.want.moves(), r.want.Before
	if moves == (v1alpha1.Values{}) || Judge(r.Signals, ByConditions).Verdict != plan.Healthy {
		return false
	}
	versionShows := moves.Version == "" || r.runningShowsChange() || r.checksShowChange(v1alpha1.Values{Version: before.Version}) || r.podsShowChange() ||
		r.want.Noted.WentAway && r.want.Changed.Version != ""
	revisionShows := moves.Revision == "" || r.syncedOnRevision() || r.checksShowChange(v1alpha1.Values{Revision: before.Revision})
	return versionShows && revisionShows && !r.objects(plan.FromRunning) && !r.objects(plan.FromCheck)
}

func (r *reader) objects(source plan.Source) bool {
	return slices.ContainsFunc(r.Signals, func(s plan.Signal) bool { return s.Source == source })
}

// checksShowChange tells whether a check would fail for a value from before the change.
func (r *reader) checksShowChange(before v1alpha1.Values) bool {
	return slices.ContainsFunc(r.verify.Checks, func(check policy.NamedTest) bool { return check.Test.Reads(expr.Target) && !r.passesOn(check, before) })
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
	if r.want.Foreign && errRunning == nil && errFrom == nil && version.Compare(to, from) < 0 {
		// Someone may have set a version in between that no tick saw, so it is not enough to have left the old one.
		return version.Fits(running, to) && !version.Fits(running, from)
	}
	return errRunning == nil && (errFrom != nil || !version.Fits(running, from))
}

// podsShowChange is true of a workload that has the version in its pod template. Its counts object until every pod has that.
func (r *reader) podsShowChange() bool {
	return cluster.IsWorkload(cluster.TypeOf(cmp.Or(r.Holder, r.Instance))) && r.want.Field.InPodTemplate()
}

// syncedOnRevision needs a generation, because our own write may be what names the revision.
func (r *reader) syncedOnRevision() bool {
	composite := r.reconciled()
	synced, _ := cluster.ConditionOf(composite, "Synced")
	return cluster.Machinery(composite, "compositionRevisionRef", "name") == r.want.Current.Revision &&
		synced.True() && synced.ObservedGeneration != 0 && !synced.Stale(composite)
}

// NoArrival is the objection to a change that nothing shows. It says what to add where the policy has no evidence that could.
func NoArrival(pol *policy.Policy, to v1alpha1.Values) plan.Signal {
	why := "nothing shows that the service has taken the change"
	if to.Version != "" && !pol.CanShowArrival() {
		why += ", because the policy has no spec.version.running"
	}
	for _, value := range to.Settings.List() {
		if setting := pol.SettingOf(value); setting != nil && setting.Running == nil {
			return plan.NoEvidence(plan.FromArrival, why+", because the setting "+value.Name+" of the policy has no running")
		}
	}
	return plan.NoEvidence(plan.FromArrival, why)
}
