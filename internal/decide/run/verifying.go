package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func changesInstance(pol *policy.Policy, run *v1alpha1.Run) bool {
	return !plan.Is(run.Kind, plan.Routine) && (!restores(pol, run) || restoresInPlace(pol, run))
}

func verifyTimeout(pol *policy.Policy) time.Duration { return pol.Verify.Timeout }

func verifyActivity(*v1alpha1.Run) (v1alpha1.Reason, string) { return "", "verifying the change" }

// A verification judges, once in an Operation, whether a run's last write has worked.
type verification struct {
	*driver
	// signal is the verdict of the evidence that has been read so far.
	signal   plan.Signal
	composed health.ComposedReading
}

func (d *driver) verification() *verification { return &verification{driver: d} }

func verifyChange(d *driver) (result, error) {
	v := d.verification()
	switch found, err := v.verify(); {
	case found == nil:
		return stay, err
	case taskUndone(d.run) && (found.Verdict == plan.Healthy || found.Source == plan.FromTask):
		return finish(v1alpha1.OutcomeFailed, d.run.Cause), nil
	case found.Verdict == plan.Healthy:
		return v.passChange(), nil
	case found.AsBefore:
		return v.stillUnhealthy(found), nil
	case found.Verdict == plan.Unknown || found.Rolling && plan.Is(d.run.Kind, plan.Planned):
		return v.inconclusive(found), nil
	default:
		return rulesOf(d.run.Kind).fail(d, found), nil
	}
}

// passChange goes on with a change that works, unless its revision has removed something that nobody has agreed to lose.
func (v *verification) passChange() result {
	switch resources, kinds := removed(v.item, v.run); {
	case len(resources) == 0:
	case removalsAccepted(v.Plan, v.run.To.Revision, kinds):
		addNote(v.run, "the revision has removed "+text.Clip(text.Join(resources), text.MaxQuoted)+", which a resume has accepted")
	default:
		return v.failForRemovals(resources, kinds)
	}
	return done(StageOf(v.Policy, v.run))
}

// failForRemovals rolls nothing back, because the old revision would only make those resources anew, and empty.
func (v *verification) failForRemovals(resources, kinds []string) result {
	v.run.Evidence.Removed = kinds
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonResourcesRemoved, Recoverable: true, Cause: fmt.Sprintf(
		"revision %s has removed %s, which a rollback would not bring back",
		v.run.To.Revision, text.Clip(text.Join(resources), text.MaxMessage/3))})
}

// verify is Healthy once the last write has worked, or else the problem for which it has failed. It is nil while the run waits.
func (v *verification) verify() (_ *plan.Signal, err error) {
	item, run := v.item, v.run
	timedOut := v.followOutage()
	v.signal = health.Of(item, health.AfterChange)
	// Unhealthy outranks Unknown, so the composed resources are read while other evidence is missing.
	if v.signal.Verdict != plan.Unhealthy && !v.signal.Declared && !v.signal.Excused {
		v.composed, err = v.readComposed()
		if err != nil {
			return nil, err
		}
	}
	parts := health.Judge(v.composed.Signals, health.AfterChange)
	if parts.Verdict == plan.Unhealthy || parts.Verdict == plan.Unknown && onlyMetricsLack(v.signal) {
		v.signal = health.Excuse(item, parts)
	}
	v.noteArrival()
	if onlyMetricsLack(v.signal) && awaitsArrival(run) && !v.Policy.Verify.AssumeArrival {
		v.signal = health.Excuse(item, health.NoArrival(v.Policy, run.To))
	}
	// An instance that is healthy at the deadline still gets its stableFor, because we may have been down. It gets that only once.
	before := run.HealthySince
	steady := v.steady(&run.HealthySince, v.signal)
	// By our clock a condition may have turned in the future. That must not look like another turn when the time comes.
	ahead := item.Facts.LastTransition.Sub(v.Plan.Now)
	if before == nil && run.HealthySince != nil && v.late() && ahead > 0 && ahead <= maxClockLag {
		run.HealthySince = &metav1.Time{Time: item.Facts.LastTransition}
	}
	if before != nil && !before.Before(&run.Deadline) && v.signal.Verdict == plan.Healthy && !run.HealthySince.Equal(before) {
		v.signal = v.flapping()
	}
	if !item.Moved && onlyMetricsLack(v.signal) {
		smoke, err := v.smokeTest()
		if err != nil {
			return nil, err
		} else if smoke.Verdict != plan.Healthy {
			v.signal = health.Excuse(item, smoke)
		}
	}
	switch {
	case item.Moved, v.signal.Unasked:
	case v.signal.Verdict == plan.Healthy && steady:
		v.noteMissingEvidence()
		return &v.signal, nil
	case v.signal.Verdict == plan.Healthy, v.leftToTick():
	case timedOut:
		return &plan.Signal{Source: v.signal.Source, Excused: true,
			Message: "an outage has not ended in time, and " + v.signal.Message}, nil
	case v.signal.Excused, v.metricsMayYetTell():
	case v.signal.Source == plan.FromSmokeTest && v.signal.Verdict == plan.Unhealthy && !v.late():
		return &v.signal, nil // A Job that has failed will not pass later.
	case v.late():
		said, err := v.controllersSay()
		if err != nil {
			return nil, err
		}
		v.signal.Message = fmt.Sprintf("after %s, %s%s", schedule.FormatDuration(v.Policy.Verify.Timeout), v.signal.Message, said)
		return &v.signal, nil
	}
	v.sayVerifying()
	return nil, nil //nolint:nilnil // There is no verdict yet.
}

// onlyMetricsLack is true where further evidence may still decide.
func onlyMetricsLack(signal plan.Signal) bool {
	return signal.Verdict == plan.Healthy || signal.Verdict == plan.Unknown && signal.Source == plan.FromMetric
}

// maxClockLag is how far our clock is taken to be behind that of a controller, at most.
const maxClockLag = 30 * time.Minute

// settledFor is how old a condition must be before the write, to show that its controller does not date it anew all the time.
const settledFor = 15 * time.Minute

// flapping is harm only if a condition was seen to turn, or had kept its time before the write.
func (v *verification) flapping() plan.Signal {
	signal, noted := plan.Harm(plan.FromCondition, "its conditions keep changing"), &v.run.Evidence
	if dated := noted.ConditionsDatedAt; !noted.WentAway && dated != nil && v.run.StartedAt.Sub(dated.Time) < settledFor {
		signal.Verdict, noted.Redated = plan.Unknown, true
	}
	return signal
}

func (v *verification) noteMissingEvidence() {
	if awaitsArrival(v.run) {
		addNote(v.run, "nothing showed that the service has taken the change, which spec.verify.assumeArrival allows")
	}
	if v.item.Facts.Unjudged != "" {
		addNote(v.run, v.item.Facts.Unjudged)
	}
}

// steady keeps the time since which an instance has been healthy, and tells whether that is stableFor ago.
func (d *driver) steady(since **metav1.Time, signal plan.Signal) bool {
	// A condition that changed between two readings was not True all along.
	redated := d.run == nil && d.item.Record.Change != nil && d.item.Record.Change.Redated || d.run != nil && d.run.Evidence.Redated
	if transition := d.item.Facts.LastTransition; !redated && *since != nil && transition.After((*since).Time) && !transition.After(d.Plan.Now) {
		*since = nil
	}
	if signal.Verdict != plan.Healthy {
		if !signal.Unasked {
			*since = nil
		}
		return false
	}
	*since = cmp.Or(*since, d.Plan.Time())
	return d.Plan.Now.Sub((*since).Time) >= d.Policy.Verify.StableFor
}

// controllersSay returns the phase for a message, and puts the message of the condition that is not True among the record's quotes.
// A composite's message only names what is not ready, so its resources are quoted too.
func (d *driver) controllersSay() (string, error) {
	var composed plan.Signal
	reading, err := d.readComposed()
	if err == nil {
		composed = health.Judge(reading.Signals, health.AfterChange)
	} else if lacksRights(err) {
		err = nil
	}
	if own := health.Of(d.item, health.AfterChange).Says; own != composed.Says {
		d.quoteInstance(own)
	}
	d.quote("a composed resource of "+d.item.Key(), composed.Says)
	var said string
	for _, state := range slices.Compact([]string{composed.State, d.item.Facts.State}) {
		if state != "" && !strings.Contains(d.run.Cause, state) {
			said += "; " + state
		}
	}
	return said, err
}

func (v *verification) sayVerifying() {
	what := "verifying " + cmp.Or(plan.Describe(plan.Expected(v.run)), "the restore")
	if v.run.Phase == v1alpha1.PhaseRollingBack {
		what += " after the rollback"
	}
	switch {
	case v.signal.Unasked && v.run.HealthySince != nil:
		v.signal.Message = "" // That is what the last tick said.
	case v.signal.Excused:
		what += ", which an outage holds up"
	}
	what += ": " + cmp.Or(v.signal.Message, "healthy; it must stay so for "+schedule.FormatDuration(v.Policy.Verify.StableFor))
	var reason v1alpha1.Reason
	if hold := v.item.Suspension(v.run.SkippedGates); hold != nil {
		reason = hold.Reason
		what = text.Sentences("nothing more is written to the instance, not even a rollback: "+hold.Message, "the run is still "+what)
	}
	if v.run.Phase == v1alpha1.PhaseRollingBack {
		what = text.Sentences(v.run.Cause, what)
	}
	v.item.SetMessage(reason, what)
}

// leaveFailed ends a verification in the phase Failed. If a condition or a check showed the problem,
// the failure clears itself when they pass again.
func leaveFailed(reason v1alpha1.Reason, problem *plan.Signal, cause string) result {
	return fail(v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: health.Recovery.Counts(problem.Source)})
}

func failedVerification(run *v1alpha1.Run, problem *plan.Signal) string {
	return fmt.Sprintf("%s failed verification: %s", plan.Describe(run.To), problem.Message)
}

// failChange rolls an upgrade or a change of settings back, unless that could do harm.
func failChange(d *driver, problem *plan.Signal) result {
	run, cause := d.run, failedVerification(d.run, problem)
	d.block(run.To, v1alpha1.ReasonVerificationFailed)
	if _, kinds := removed(d.item, d.run); !removalsAccepted(d.Plan, run.To.Revision, kinds) {
		run.Evidence.Removed = kinds
		cause = text.Then(cause, "it has also removed a composed "+text.Join(kinds))
	}
	if why := whyNoRollback(d.Policy, d.item, d.run); why != "" {
		return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, text.Sentences(cause, "it was not rolled back, because "+why))
	}
	run.Cause, run.Recoverable = text.Clip(cause, text.MaxMessage/3), health.Recovery.Counts(problem.Source)
	d.item.AddEvent(plan.Event{Reason: "MaintenanceVerificationFailed", Message: cause, Warning: true})
	if run.Evidence.ServingSince != nil {
		return divert(DrainingAgain)
	}
	return divert(RollingBack)
}

// alreadyDown stands before the old values in the cause of a failure that going back would not cure.
const alreadyDown = "it was already down on "

// hookMayHaveChangedData stands in the cause of a failure where going back may do harm.
const hookMayHaveChangedData = "a hook has run after the change, and may have changed the data"

// whyNoRollback is empty if a failed upgrade is to be rolled back.
func whyNoRollback(pol *policy.Policy, item *plan.Item, run *v1alpha1.Run) string {
	switch earlier := item.Status.Failure; {
	case run.From == v1alpha1.Values{}:
		return "the earlier version was lost with its record"
	case ranAfterHooks(pol, run):
		return hookMayHaveChangedData
	case earlier != nil && earlier.Reason != v1alpha1.ReasonVerificationFailed && !item.Inconclusive() && !item.HookFailed():
		return alreadyDown + plan.Describe(run.From)
	}
	return pol.WhyNotRolledBack(run.From, run.To)
}

// followOutage puts a verification's deadline off while the fleet has an outage, and gives it its whole time back afterwards.
// It tells whether the run has waited for outages as long as it may.
func (v *verification) followOutage() (timedOut bool) {
	run, outage, verify := v.run, v.Plan.Fleet.Status.Outage, v.Policy.Verify
	switch {
	case outage.Lasts():
		// Outages that follow one another share one timeout.
		limit := outage.Since.Add(verify.Outage.Timeout)
		if run.Outages > 0 {
			limit = run.PhaseSince.Add(verify.Timeout + verify.Outage.Timeout)
		}
		run.InOutage, run.Deadline = true, metav1.NewTime(limit)
		return v.late()
	case run.InOutage && outage != nil && outage.TimedOut:
		return true
	case run.InOutage:
		run.InOutage, run.Deadline = false, metav1.NewTime(v.Plan.Now.Add(verify.Timeout))
		run.Outages, run.SmokeTestStarted = run.Outages+1, false
	}
	return false
}

// leftToTick is true of a watch in a fleet that may have an outage. It sees one instance, so it fails none.
func (v *verification) leftToTick() bool {
	outage := v.Policy.Verify.Outage
	return !v.Plan.Can.SeeFleet && outage.Enabled && int(v.Plan.Fleet.Status.Counts.Instances) > outage.Minimum
}

// inconclusive ends a verification that has no evidence either way. Nothing is written back, and an upgrade is not held against its target.
func (v *verification) inconclusive(problem *plan.Signal) result {
	run := v.run
	cause := fmt.Sprintf("it is not known whether %s works, so it stays: %s",
		cmp.Or(plan.Describe(plan.Expected(run)), "the restore"), problem.Message)
	if run.To.Task != "" {
		cause = text.Then("it is not known whether "+plan.Subject(run.To)+" has worked: "+problem.Message, run.Cause)
	}
	switch resources, kinds := removed(v.item, v.run); {
	case !removalsAccepted(v.Plan, run.To.Revision, kinds) && run.Phase != v1alpha1.PhaseRollingBack:
		return v.failForRemovals(resources, kinds)
	case plan.Is(run.Kind, plan.Foreign) && problem.Source == plan.FromArrival:
		return finish(v1alpha1.OutcomeCancelled, text.Sentences("someone else set "+plan.Describe(run.To)+", which stays",
			"the instance is healthy, but "+problem.Message))
	case run.Phase == v1alpha1.PhaseRollingBack:
		cause = text.Sentences(run.Cause, "the old values were written back, but "+cause)
	case run.Kind == v1alpha1.RunRollback:
		v.blockUndone()
	default:
		run.Inconclusive = plan.Is(run.Kind, plan.Planned)
	}
	// Only a run has a smoke test, so nothing later makes up for that.
	unread := v.Policy.Verify.SmokeTest != nil && !run.SmokeTested
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonInconclusive, Cause: cause, Recoverable: !unread,
		AwaitsArrival: awaitsArrival(v.run) && !plan.Is(run.Kind, plan.Foreign)})
}

// stillUnhealthy ends a hotfix that has not cured an instance. That is not held against its target, and going back would not help.
func (v *verification) stillUnhealthy(problem *plan.Signal) result {
	v.run.Inconclusive = true
	if v.run.To.Task != "" {
		return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, "the instance is still unhealthy after "+plan.Subject(v.run.To)+": "+problem.Message)
	}
	return leaveFailed(v1alpha1.ReasonVerificationFailed, problem,
		text.Sentences(failedVerification(v.run, problem),
			"it was not rolled back, because "+alreadyDown+plan.Describe(v.run.From)))
}

// metricsMayYetTell is true while a verdict of the metrics would rest on too little: they have not been settled
// for stableFor, or they were bad until the query failed, and may be read again.
func (v *verification) metricsMayYetTell() bool {
	run, verify, now := v.run, v.Policy.Verify, v.Plan.Now
	written := health.CountsFrom(run.Evidence, cmp.Or(run.RolledBackAt, run.WrittenAt, &run.PhaseSince).Time)
	found := cmp.Or(v.item.Status.Metrics, &v1alpha1.MetricFinding{})
	return v.signal.Source == plan.FromMetric &&
		(now.Before(written.Add(verify.Settle()+verify.StableFor)) || found.WasUnhealthy && now.Before(run.Deadline.Add(verify.Timeout)))
}

// awaitsBaseline says why a change may not be written yet, or nothing if it may. The values from before are stored ahead of the write.
func (d *driver) awaitsBaseline() string {
	run := d.run
	if !plan.Is(run.Kind, plan.Planned) || run.Before != nil || len(d.Policy.Verify.MetricChecks) == 0 || d.Plan.Can.AssumeMetrics {
		return ""
	}
	storeBaseline(d)
	if run.Before != nil {
		return "its metrics are being stored"
	} else if run.Skips(v1alpha1.GateHealth) {
		return ""
	}
	return cmp.Or(d.item.Facts.NoBaseline, "the next tick reads its metrics")
}

func storeBaseline(d *driver) {
	if f := &d.item.Facts; plan.Is(d.run.Kind, plan.Planned) && (f.NoBaseline == "" || d.run.Skips(v1alpha1.GateHealth)) {
		if d.run.Before == nil {
			d.run.Before = f.Baseline
		}
		d.noteBefore()
	}
}
