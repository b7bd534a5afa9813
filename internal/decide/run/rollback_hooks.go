package run

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func rollsBackWithHooks(pol *policy.Policy, run *v1alpha1.Run) bool {
	return run.Kind == v1alpha1.RunRollback && hasHooks(policy.Rollback)(pol, run)
}

// runRollbackHooks leads to the verification however the hooks end, because only that shows whether the instance serves.
// What would hold the rollback's write also keeps a hook from being made.
func runRollbackHooks(d *driver) (result, error) {
	if d.item.WriteHold() != nil || d.Policy.Observe {
		return d.leaveOutRollbackHooks()
	}
	over, err := d.runHooks(policy.Rollback)
	if over {
		return d.toVerification(), nil
	}
	return stay, err
}

// leaveOutRollbackHooks still waits for the one that has begun.
func (d *driver) leaveOutRollbackHooks() (result, error) {
	current := d.runningHook()
	if current != nil {
		instance, err := d.Instance(d.item)
		if instance == nil {
			return stay, err
		}
		if err := d.followHook(current, noPlace, d.hookVars(instance, policy.Rollback)); err != nil || current.State == v1alpha1.HookRunning {
			return stay, err
		}
	}
	const why = "the instance was suspended or held, or the policy has mode: Observe"
	if current != nil && current.State == v1alpha1.HookSkipped {
		current.Message = why
	} else if d.nextHook(policy.Rollback) == nil {
		return d.toVerification(), nil
	}
	d.addNote("hooks of the rollback were left out, because " + why)
	return d.toVerification(), nil
}

func expireRollbackHooks(d *driver, why string) (result, error) {
	d.abandonHook(policy.Rollback, why)
	return d.toVerification(), nil
}

// toVerification gives the verification its whole timeout, because a hook may be what lets the instance start.
func (d *driver) toVerification() result {
	if hook := d.failedHook(policy.Rollback); hook != nil {
		d.item.AddEvent(plan.Event{Reason: "MaintenanceHookFailed", Subject: hook.Name, Message: describeHook(hook) + "; the rollback is verified all the same", Warning: true})
	}
	if d.run.Phase == v1alpha1.PhaseRollingBack {
		return divert(VerifyingRollback)
	}
	return done(RollbackHooks)
}

// withRollbackHook adds a failed Rollback hook to what is said of a run's end.
func (d *driver) withRollbackHook(message string) string {
	if hook := d.failedHook(policy.Rollback); hook != nil {
		return text.Clip(message, text.MaxMessage/2) + "; " + describeHook(hook)
	}
	return message
}

func rollbackHookActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	reason, what := hookActivity(run)
	what = plan.Describe(plan.Expected(run)) + " is written back, " + what
	if run.Cause != "" {
		what = run.Cause + "; " + what
	}
	return reason, what
}
