package run

import (
	"cmp"
	"errors"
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

func verifyChange(d *driver) (result, error) {
	passed, problem, err := d.verify()
	switch {
	case passed:
		return d.passChange(), nil
	case problem != nil && problem.AsBefore:
		return d.stillUnhealthy(problem), nil
	case problem != nil && (problem.Verdict == plan.Unknown || problem.Rolling && d.run.Kind == v1alpha1.RunUpgrade):
		return d.inconclusive(problem), nil
	case problem != nil:
		return rulesOf(d.run.Kind).fail(d, problem), nil
	}
	return stay, err
}

// passChange goes on with a change that works, unless its revision has removed something that nobody has agreed to lose.
func (d *driver) passChange() result {
	switch resources, kinds := d.removed(); {
	case len(resources) == 0:
	case d.removalsAccepted(d.run.To.Revision, kinds):
		d.addNote("the revision has removed " + text.Clip(text.Join(resources), text.MaxQuoted) + ", which a resume has accepted")
	default:
		return d.failForRemovals()
	}
	return done(StageOf(d.Policy, d.run))
}

// failForRemovals rolls nothing back, because the old revision would only make those resources anew, and empty.
func (d *driver) failForRemovals() result {
	resources, kinds := d.removed()
	d.run.Evidence.Removed = kinds
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonResourcesRemoved, Recoverable: true, Cause: fmt.Sprintf(
		"revision %s has removed %s, which a rollback would not bring back", d.run.To.Revision, text.Clip(text.Join(resources), text.MaxMessage/3))})
}

// verify tells whether the last write has worked, or returns the problem for which it has failed. With neither, the run waits.
func (d *driver) verify() (passed bool, problem *plan.Signal, err error) {
	item, run := d.item, d.run
	timedOut := d.followOutage()
	signal := health.Of(item, health.AfterChange)
	// Unhealthy outranks Unknown, so the composed resources are read while other evidence is missing.
	var composed health.ComposedReading
	if signal.Verdict != plan.Unhealthy && !signal.Declared && !signal.Excused {
		composed, err = d.readComposed()
		if err != nil {
			return false, nil, err
		}
	}
	if more := health.Judge(composed.Signals, health.AfterChange); more.Verdict == plan.Unhealthy || more.Verdict == plan.Unknown && onlyMetricsLack(signal) {
		signal = health.Excuse(item, more)
	}
	gather := func(evidence func() (plan.Signal, error)) {
		if !onlyMetricsLack(signal) {
			return
		}
		var more plan.Signal
		more, err = evidence()
		if more.Verdict != plan.Healthy {
			signal = health.Excuse(item, more)
		}
	}
	d.noteArrival(composed)
	gather(d.arrival)
	// An instance that is healthy at the deadline still gets its stableFor, because we may have been down. It gets that only once.
	before := run.HealthySince
	steady := d.steady(&run.HealthySince, signal)
	if before != nil && !before.Before(&run.Deadline) && signal.Verdict == plan.Healthy && !run.HealthySince.Equal(before) {
		signal = d.flapping()
	}
	if !item.Moved {
		gather(d.smokeTest)
		if err != nil {
			return false, nil, err
		}
	}
	switch {
	case item.Moved, signal.Unasked:
	case signal.Verdict == plan.Healthy && steady:
		d.noteMissingEvidence()
		return true, nil, nil
	case signal.Verdict == plan.Healthy, d.leftToTick():
	case timedOut:
		return false, &plan.Signal{Source: signal.Source, Excused: true, Message: "an outage has not ended in time, and " + signal.Message}, nil
	case signal.Excused, d.metricsMayYetTell(signal):
	case signal.Source == plan.FromSmokeTest && signal.Verdict == plan.Unhealthy && !d.late():
		return false, &signal, nil // A Job that has failed will not pass later.
	case d.late():
		said, err := d.controllersSay()
		if _, onlyRights := errors.AsType[noRights](err); err != nil && !onlyRights {
			return false, nil, err
		}
		signal.Message = fmt.Sprintf("after %s, %s%s", schedule.FormatDuration(d.Policy.Verify.Timeout), signal.Message, said)
		return false, &signal, nil
	}
	d.sayVerifying(signal)
	return false, nil, nil
}

// onlyMetricsLack is true where further evidence may still decide.
func onlyMetricsLack(signal plan.Signal) bool {
	return signal.Verdict == plan.Healthy || signal.Verdict == plan.Unknown && signal.Source == plan.FromMetric
}

// settledFor is how old a condition must be before the write, to show that its controller does not date it anew all the time.
const settledFor = 15 * time.Minute

// flapping is harm only if a condition was seen to turn, or had kept its time before the write.
func (d *driver) flapping() plan.Signal {
	signal, noted := plan.Harm(plan.FromCondition, "its conditions keep changing"), &d.run.Evidence
	if dated := noted.ConditionsDatedAt; !noted.WentAway && dated != nil && d.run.StartedAt.Sub(dated.Time) < settledFor {
		signal.Verdict, noted.Redated = plan.Unknown, true
	}
	return signal
}

func (d *driver) noteMissingEvidence() {
	if d.awaitsArrival() {
		d.addNote("nothing showed that the service has taken the change, which spec.verify.assumeArrival allows")
	}
	if d.item.Facts.Unjudged != "" {
		d.addNote(d.item.Facts.Unjudged)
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
	composed, err := d.composed()
	if err != nil {
		composed = plan.Signal{}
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

func (d *driver) sayVerifying(signal plan.Signal) {
	what := "verifying " + cmp.Or(plan.Describe(plan.Expected(d.run)), "the restore")
	if d.run.Phase == v1alpha1.PhaseRollingBack {
		what = d.run.Cause + "; rolled back, " + what
	}
	switch {
	case signal.Unasked && d.run.HealthySince != nil:
		signal.Message = "" // That is what the last tick said.
	case signal.Excused:
		what += ", which an outage holds up"
	}
	what += ": " + cmp.Or(signal.Message, "healthy; it must stay so for "+schedule.FormatDuration(d.Policy.Verify.StableFor))
	if hold := d.item.Suspension(d.run.SkippedGates); hold != nil {
		d.item.SetMessage(hold.Reason,
			hold.Message+"; verification goes on, but nothing more is written to the instance, not even a rollback; "+what)
		return
	}
	d.item.SetMessage("", what)
}

// leaveFailed ends a verification in the phase Failed. If a condition or a check showed the problem,
// the failure clears itself when they pass again.
func leaveFailed(reason v1alpha1.Reason, problem *plan.Signal, cause string) result {
	return fail(v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: health.Recovery.Counts(problem.Source)})
}

func failedVerification(run *v1alpha1.Run, problem *plan.Signal) string {
	return fmt.Sprintf("%s failed verification: %s", plan.Describe(run.To), problem.Message)
}

func failUpgrade(d *driver, problem *plan.Signal) result {
	run, cause := d.run, failedVerification(d.run, problem)
	d.block(run.To, v1alpha1.ReasonVerificationFailed)
	if _, kinds := d.removed(); !d.removalsAccepted(run.To.Revision, kinds) {
		run.Evidence.Removed = kinds
		cause += "; it has also removed a composed " + text.Join(kinds)
	}
	if why := d.whyNoRollback(); why != "" {
		return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, cause+"; it was not rolled back, because "+why)
	}
	run.Cause, run.Recoverable = text.Clip(cause, text.MaxMessage/3), health.Recovery.Counts(problem.Source)
	d.item.AddEvent(plan.Event{Reason: "MaintenanceVerificationFailed", Message: cause, Warning: true})
	if run.Evidence.ServingSince != nil {
		return divert(DrainingAgain)
	}
	return divert(RollingBack)
}

// whyNoRollback is empty if a failed upgrade is to be rolled back.
func (d *driver) whyNoRollback() string {
	switch earlier := d.item.Status.Failure; {
	case d.run.From == v1alpha1.Values{}:
		return "the earlier version was lost with its record"
	case ranAfterHooks(d.Policy, d.run):
		return "a hook has run after the change, and may have changed the data"
	case earlier != nil && earlier.Reason != v1alpha1.ReasonVerificationFailed && !d.item.Inconclusive() && !d.item.HookFailed():
		return "it was already down on " + plan.Describe(d.run.From)
	}
	return d.Policy.WhyNotRolledBack(d.run.From, d.run.To)
}
