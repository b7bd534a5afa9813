package run

import (
	"cmp"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// rollBack writes the old values until they have landed.
func rollBack(d *driver) (result, error) {
	item, run := d.item, d.run
	if item.Has(plan.Expected(run)) {
		return d.writtenBack(), nil
	}
	why, unknown := cmp.Or(d.unreachable(run.From), d.writer().rejection()), versionUnknown(item, run)
	switch hold := item.WriteHold(); {
	case hold != nil:
		return notRolledBack(d, "nothing could be written to it then: "+hold.Message)
	case why != "" || d.late():
		return expireRollback(d, cmp.Or(why, unknown, d.writer().whyNotLanded()))
	case unknown != "":
		item.SetMessage(v1alpha1.ReasonVerificationFailed, run.Cause+"; the rollback waits, because "+unknown)
		return stay, nil
	}
	return stay, d.writer().writeValues(plan.Expected(run), plan.Back)
}

func notRolledBack(d *driver, why string) (result, error) {
	return d.failRollback(v1alpha1.ReasonVerificationFailed,
		text.Sentences(d.run.Cause, "it was not rolled back, because "+why, "the rollback is not tried again by itself")), nil
}

func expireRollback(d *driver, why string) (result, error) {
	if d.item.Has(plan.Expected(d.run)) {
		return d.writtenBack(), nil
	}
	return d.failRollback(v1alpha1.ReasonRollbackFailed, text.Sentences(
		fmt.Sprintf("%s failed, and %s could not be written back", plan.Subject(d.run.To), plan.Describe(plan.Expected(d.run))),
		d.run.Cause, "it cannot be rolled back: "+why)), nil
}

func (d *driver) failRollback(reason v1alpha1.Reason, cause string) result {
	return fail(v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: d.run.Recoverable})
}

func (d *driver) writtenBack() result {
	markRolledBack(d)
	if hasHooks(policy.Rollback)(d.Policy, d.run) {
		return divert(RollbackHooks)
	}
	return divert(VerifyingRollback)
}

func markRolledBack(d *driver) {
	d.run.RolledBackAt, d.run.HealthySince = cmp.Or(d.run.RolledBackAt, d.Plan.Time()), nil
}

func (d *driver) rolledBack() result {
	d.block(d.run.To, v1alpha1.ReasonRolledBack)
	return finishHealthy(v1alpha1.OutcomeRolledBack, fmt.Sprintf("%s; rolled back to %s", d.run.Cause,
		plan.Describe(plan.WayBack(d.run.From, d.run.To))))
}

func verifyRollback(d *driver) (result, error) {
	run, v := d.run, d.verification()
	switch found, err := v.verify(); {
	case found == nil:
		return stay, err
	case found.Verdict == plan.Unknown:
		return v.inconclusive(found), nil
	case found.Verdict == plan.Unhealthy:
		old := plan.Describe(plan.Expected(run))
		return leaveFailed(v1alpha1.ReasonRollbackFailed, found, text.Sentences(
			fmt.Sprintf("%s failed, and the instance is still unhealthy after the rollback to %s", plan.Subject(run.To), old),
			run.Cause, old+" failed it too: "+found.Message)), nil
	case awaitsTraffic(d.Policy, run):
		return divert(Undraining), nil
	}
	return d.rolledBack(), nil
}

func rollbackActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return v1alpha1.ReasonVerificationFailed, run.Cause + "; going back to " + plan.Describe(plan.WayBack(run.From, run.To))
}

func rollsBackWithHooks(pol *policy.Policy, run *v1alpha1.Run) bool {
	return run.Kind == v1alpha1.RunRollback && hasHooks(policy.Rollback)(pol, run)
}

// runRollbackHooks leads to the verification however the hooks end, because only that shows whether the instance serves.
// What would hold the rollback's write also keeps a hook from being made.
func runRollbackHooks(d *driver) (result, error) {
	h := d.hooksAt(policy.Rollback)
	if d.item.WriteHold() != nil || d.Policy.Observe {
		return h.leaveOutRollbackHooks()
	}
	return h.runThen(h.toVerification)
}

// leaveOutRollbackHooks still waits for the one that has begun.
func (h *hooks) leaveOutRollbackHooks() (result, error) {
	current := runningHook(h.run)
	if current != nil {
		over, err := h.awaitRunning(noPlace)
		if !over {
			return stay, err
		}
	}
	const why = "the instance was suspended or held, or the policy has mode: Observe"
	if current != nil && current.State == v1alpha1.HookSkipped {
		current.Message = why
	} else if h.next() == nil {
		return h.toVerification(), nil
	}
	addNote(h.run, "hooks of the rollback were left out, because "+why)
	return h.toVerification(), nil
}

func expireRollbackHooks(d *driver, why string) (result, error) {
	h := d.hooksAt(policy.Rollback)
	h.abandonHook(why)
	return h.toVerification(), nil
}

// toVerification gives the verification its whole timeout, because a hook may be what lets the instance start.
func (h *hooks) toVerification() result {
	if hook := h.failed(); hook != nil {
		h.item.AddEvent(plan.Event{Reason: "MaintenanceHookFailed", Subject: hook.Name,
			Message: describeHook(hook) + "; the rollback is verified all the same", Warning: true})
	}
	if h.run.Phase == v1alpha1.PhaseRollingBack {
		return divert(VerifyingRollback)
	}
	return done(RollbackHooks)
}

func rollbackHookActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	reason, what := hookActivity(run)
	what = plan.Describe(plan.Expected(run)) + " is written back, " + what
	if run.Cause != "" {
		what = run.Cause + "; " + what
	}
	return reason, what
}
