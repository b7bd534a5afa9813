package run

import (
	"cmp"
	"fmt"
	"slices"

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
		if why := cmp.Or(d.awaitsBaseline(), awaitsOthers(d.item)); why != "" && d.late() {
			return cancel(why), nil
		} else if why != "" {
			d.item.SetMessage("", "its hooks wait, because "+why)
			return stay, nil
		}
	}
	h := d.hooksAt(policy.Before)
	return h.runThen(func() result {
		if hook := h.failed(); hook != nil {
			return giveUp(v1alpha1.OutcomeHookFailed, v1alpha1.ReasonHookFailed, d.unchanged(describeHook(hook)))
		}
		return done(BeforeHooks)
	})
}

func expireBeforeHooks(_ *driver, why string) (result, error) {
	return giveUp(v1alpha1.OutcomeHookFailed, v1alpha1.ReasonHookFailed,
		"a hook could not be run, because "+why+"; the instance was not changed"), nil
}

func runAfterHooks(d *driver) (result, error) {
	current, hold := runningHook(d.run), d.item.Suspension(d.run.SkippedGates)
	if hold != nil && (current == nil || !current.Seen) || d.Policy.Observe {
		addNote(d.run, "hooks after the change were left out, because the instance was suspended or the policy has mode: Observe")
		return done(AfterHooks), nil
	}
	return d.hooksAt(policy.After).runThen(func() result { return done(AfterHooks) })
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
	d.hooksAt(policy.After).abandonHook(why)
	return done(AfterHooks), nil
}

// runFinallyHooks heeds no hold, because what a Before hook has set up must be taken down.
func runFinallyHooks(d *driver) (result, error) {
	h := d.hooksAt(policy.Finally)
	return h.runThen(h.afterFinally)
}

func expireFinallyHooks(d *driver, why string) (result, error) {
	h := d.hooksAt(policy.Finally)
	h.abandonHook(why)
	return h.afterFinally(), nil
}

// awaitsTraffic is true of a run whose metrics can be judged only after its Finally hooks.
func awaitsTraffic(pol *policy.Policy, run *v1alpha1.Run) bool {
	return pol.Drained(run) && len(pol.Verify.MetricChecks) > 0
}

// afterFinally ends the run, or goes on to its metrics if only those are still to be judged.
func (h *hooks) afterFinally() result {
	run, serves := h.run, h.failed() == nil
	run.Evidence.ServingSince, run.NeedsFinally = nil, false
	if serves {
		run.Evidence.ServingSince = h.Plan.Time()
	}
	switch back := run.Phase == v1alpha1.PhaseRollingBack; {
	case run.Ending != nil:
		return result{end: run.Ending}
	case serves && back:
		return divert(VerifyingRollback)
	case serves:
		return divert(VerifyingMetrics)
	case back:
		return h.rolledBack()
	}
	addNote(h.run, "its metrics were not judged, because it may still be drained")
	return done(VerifyingMetrics)
}

// repeatBeforeHooks prepares the way back for an instance that has its traffic again.
func repeatBeforeHooks(d *driver) (result, error) {
	if hold := d.item.WriteHold(); hold != nil {
		return notRolledBack(d, hold.Message)
	}
	h := d.hooksAt(policy.Before)
	r, err := h.runThen(func() result { return divert(RollingBack) })
	if r != stay && h.failed() != nil {
		return notRolledBack(d, describeHook(h.failed()))
	}
	return r, err
}

// abandonHook fails the hook that a run cannot follow.
func (h *hooks) abandonHook(why string) {
	if current := runningHook(h.run); current != nil {
		current.State, current.Message = v1alpha1.HookFailed, text.Clip(why, text.MaxQuoted)
	}
	if next := h.next(); next != nil && h.failed() == nil {
		h.run.Hooks = append(h.run.Hooks, v1alpha1.HookRun{Name: next.Name, State: v1alpha1.HookFailed, Round: h.run.HookRound,
			Message: text.Clip(why, text.MaxQuoted)})
	}
}

// hookHasFailed follows a hook's name in the cause of a failure.
const hookHasFailed = `" has failed: `

func describeHook(hook *v1alpha1.HookRun) string {
	return `the hook "` + hook.Name + hookHasFailed + hook.Message
}

func afterHookFailure(pol *policy.Policy, item *plan.Item) Recovery {
	return Recovery{Cause: item.Status.Failure.Cause,
		Next:   "nothing runs the hook again, so " + advice.Team + " must do its work by hand, and then clear this failure",
		Offers: []advice.Offer{{Purpose: "clear this failure once the hook's work is done", Command: advice.Retry(pol, item)}}}
}

func hookActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	what := "waiting for its hooks to start"
	if hook := runningHook(run); hook != nil {
		what = fmt.Sprintf("waiting for the hook %q, %s", hook.Name, hook.Object)
	}
	if e := run.Ending; e != nil {
		what = text.Sentences(fmt.Sprintf("the run ends as %s once its last hooks are done", e.Outcome), "for now it is "+what)
		room := max(text.MaxMessage-len(what)-len("…. "), text.MaxQuoted)
		what = text.Sentences(text.Clip(advice.Facts(e.Message), room), what)
	}
	return v1alpha1.ReasonHookRunning, what
}
