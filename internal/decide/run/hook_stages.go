package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// hasHooks is true of our own changes to an instance: upgrades, rollbacks on request and restores in place.
func hasHooks(when policy.When) func(*policy.Policy, *v1alpha1.Run) bool {
	return func(pol *policy.Policy, run *v1alpha1.Run) bool {
		return pol.HasHooks(when) && !plan.Is(run.Kind, plan.Foreign) && changesInstance(pol, run) && !run.Skips(v1alpha1.GateHooks)
	}
}

func runBeforeHooks(d *driver) (result, error) {
	if hold := d.item.WriteHold(); hold != nil {
		return cancel(hold.Message), nil
	}
	// A hook may take the traffic away, so whatever reads metrics comes before the first one.
	if !d.run.NeedsFinally && writesValues(d.Policy, d.run) {
		if why := cmp.Or(d.awaitsBaseline(), d.awaitsOthers()); why != "" && d.late() {
			return cancel(why), nil
		} else if why != "" {
			d.item.SetMessage("", "its hooks wait, because "+why)
			return stay, nil
		}
	}
	over, err := d.runHooks(policy.Before)
	switch {
	case over && d.failedHook(policy.Before) != nil:
		return giveUp(v1alpha1.OutcomeHookFailed, v1alpha1.ReasonHookFailed, advice.Message(describeHook(d.failedHook(policy.Before))+"; the instance was not changed",
			advice.Offer{Purpose: "try again now", Command: advice.Retry(d.Policy, d.item)})), nil
	case over:
		return done(BeforeHooks), nil
	default:
		return stay, err
	}
}

func expireBeforeHooks(_ *driver, why string) (result, error) {
	return giveUp(v1alpha1.OutcomeHookFailed, v1alpha1.ReasonHookFailed, "a hook could not be run, because "+why+"; the instance was not changed"), nil
}

func runAfterHooks(d *driver) (result, error) {
	if current, hold := d.runningHook(), d.item.Suspension(d.run.SkippedGates); hold != nil && (current == nil || !current.Seen) || d.Policy.Observe {
		d.addNote("hooks after the change were left out, because the instance was suspended or the policy has mode: Observe")
		return done(AfterHooks), nil
	}
	over, err := d.runHooks(policy.After)
	if over {
		return done(AfterHooks), nil
	}
	return stay, err
}

// ranAfterHooks is true once a hook may have changed what the verification found.
func ranAfterHooks(pol *policy.Policy, run *v1alpha1.Run) bool {
	return slices.ContainsFunc(run.Hooks, func(ran v1alpha1.HookRun) bool {
		hook := pol.HookNamed(ran.Name)
		return ran.Seen && hook != nil && hook.When == policy.After
	})
}

func verifyAnew(d *driver) { d.run.HealthySince = nil }
func nextRound(d *driver)  { d.run.HookRound++ }

func expireAfterHooks(d *driver, why string) (result, error) {
	d.abandonHook(policy.After, why)
	return done(AfterHooks), nil
}

// runFinallyHooks heeds no hold, because what a Before hook has set up must be taken down.
func runFinallyHooks(d *driver) (result, error) {
	over, err := d.runHooks(policy.Finally)
	if over {
		return d.afterFinally(), nil
	}
	return stay, err
}

func expireFinallyHooks(d *driver, why string) (result, error) {
	d.abandonHook(policy.Finally, why)
	return d.afterFinally(), nil
}

// awaitsTraffic is true of a run whose metrics can be judged only after its Finally hooks.
func awaitsTraffic(pol *policy.Policy, run *v1alpha1.Run) bool {
	return pol.Drained(run) && len(pol.Verify.MetricChecks) > 0
}

// afterFinally ends the run, or goes on to its metrics if only those are still to be judged.
func (d *driver) afterFinally() result {
	run, serves := d.run, d.failedHook(policy.Finally) == nil
	run.Evidence.ServingSince, run.NeedsFinally = nil, false
	if serves {
		run.Evidence.ServingSince = d.Plan.Time()
	}
	switch back := run.Phase == v1alpha1.PhaseRollingBack; {
	case run.Ending != nil:
		return result{end: run.Ending}
	case serves && back:
		return divert(VerifyingRollback)
	case serves:
		return divert(VerifyingMetrics)
	case back:
		return d.rolledBack()
	}
	d.addNote("its metrics were not judged, because it may still be drained")
	return done(VerifyingMetrics)
}

// repeatBeforeHooks prepares the way back for an instance that has its traffic again.
func repeatBeforeHooks(d *driver) (result, error) {
	if hold := d.item.WriteHold(); hold != nil {
		return expireRepeatedHooks(d, hold.Message)
	}
	over, err := d.runHooks(policy.Before)
	switch failed := d.failedHook(policy.Before); {
	case over && failed != nil:
		return expireRepeatedHooks(d, describeHook(failed))
	case over:
		return divert(RollingBack), nil
	}
	return stay, err
}

func expireRepeatedHooks(d *driver, why string) (result, error) {
	return d.failRollback(v1alpha1.ReasonVerificationFailed, d.run.Cause+"; it was not rolled back, because "+why), nil
}

// abandonHook fails the hook that a run cannot follow.
func (d *driver) abandonHook(when policy.When, why string) {
	if current := d.runningHook(); current != nil {
		current.State, current.Message = v1alpha1.HookFailed, text.Clip(why, text.MaxQuoted)
	}
	if next := d.nextHook(when); next != nil && d.failedHook(when) == nil {
		d.run.Hooks = append(d.run.Hooks, v1alpha1.HookRun{Name: next.Name, State: v1alpha1.HookFailed, Round: d.run.HookRound,
			Message: text.Clip(why, text.MaxQuoted)})
	}
}

func describeHook(hook *v1alpha1.HookRun) string {
	return fmt.Sprintf("the hook %q has failed: %s", hook.Name, hook.Message)
}

// failForHooks leaves an instance Failed whose run has ended with a failed After or Finally hook. The run's outcome stays.
func (d *driver) failForHooks() {
	hook := d.failedHook(policy.After, policy.Finally)
	if hook == nil {
		return
	}
	item, cause := d.item, describeHook(hook)
	if earlier := item.Status.Failure; earlier != nil && !item.HookFailed() {
		// Its checks cannot show that the hook's work has been done.
		earlier.Cause, earlier.Recoverable = text.Clip(earlier.Cause, text.MaxMessage/2)+"; "+cause, false
		return
	}
	item.Status.Failure = &v1alpha1.Failure{At: *d.Plan.Time(), Reason: v1alpha1.ReasonHookFailed, Cause: cause + "; that changes nothing about the run, whose outcome is " + string(item.Finished.Outcome)}
	item.Status.Failure.Message = WaysOut(d.Policy, d.catalog(), item).Message()
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "MaintenanceHookFailed", Subject: hook.Name, Target: plan.Describe(d.run.To), Message: item.Status.Failure.Message, Warning: true})
}

func afterHookFailure(pol *policy.Policy, item *plan.Item) Recovery {
	return Recovery{Cause: item.Status.Failure.Cause, Notes: []string{"do the hook's work yourself"},
		Offers: []advice.Offer{{Purpose: "clear this failure afterwards", Command: advice.Retry(pol, item)}}}
}

func hookActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	what := "its hooks are next"
	if n := len(run.Hooks); n > 0 && run.Hooks[n-1].State == v1alpha1.HookRunning {
		what = fmt.Sprintf("waiting for the hook %q, %s", run.Hooks[n-1].Name, run.Hooks[n-1].Object)
	}
	if e := run.Ending; e != nil {
		what = strings.TrimSuffix(fmt.Sprintf("the run ends as %s, %s; %s", e.Outcome, what, e.Message), "; ")
	}
	return v1alpha1.ReasonHookRunning, what
}
