package functions

import (
	"cmp"
	"context"
	"errors"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/queue"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// These steps only call decisions. Those that read or send something have a package under internal.

// checkSuspension holds the instances that must be left alone.
func checkSuspension(_ context.Context, c *step.Call, _ *v1alpha1.SuspensionCheck) error {
	gate.CheckSuspension(c.Plan, c.Policy)
	return nil
}

// checkWindow holds the instances that are outside their window or in a freeze.
func checkWindow(_ context.Context, c *step.Call, _ *v1alpha1.WindowCheck) error {
	gate.CheckWindow(c.Plan, c.Policy)
	return nil
}

// gateRollout frees, redeems and grants slots.
func gateRollout(_ context.Context, c *step.Call, _ *v1alpha1.RolloutGate) error {
	if err := run.ReadComposed(c.Work()); err != nil {
		return err
	}
	queue.Gate(c.Plan, c.Policy)
	return nil
}

// triggerBackups creates backups and decides which are proven.
func triggerBackups(_ context.Context, c *step.Call, _ *v1alpha1.BackupTrigger) error {
	return cmp.Or(run.FindLostBackups(c.Work()), run.Advance(c.Work(), v1alpha1.KindBackupTrigger))
}

// bump makes the change of each run that has passed every gate.
func bump(_ context.Context, c *step.Call, _ *v1alpha1.RevisionBump) error {
	return cmp.Or(run.Advance(c.Work(), v1alpha1.KindRevisionBump), run.Adopt(c.Work()))
}

// verify decides whether each change worked, and moves the rehearsals on.
func verify(_ context.Context, c *step.Call, _ *v1alpha1.Verify) error {
	run.Recover(c.Work())
	return cmp.Or(run.Advance(c.Work(), v1alpha1.KindVerify), run.Release(c.Work()))
}

// rollBack writes back the old values of each run that failed.
func rollBack(_ context.Context, c *step.Call, _ *v1alpha1.Rollback) error {
	return run.Advance(c.Work(), v1alpha1.KindRollback)
}

// restore checks a new restore, or carries on those in flight.
func restore(_ context.Context, c *step.Call, _ *v1alpha1.Restore) error {
	if c.Plan.Mode != plan.OneOff {
		return run.Advance(c.Work(), v1alpha1.KindRestore)
	}
	crds, required := c.Given(v1alpha1.RequirementRestoreCRD)
	if kind, _ := c.Policy.RestoreType(); kind == policy.K8upRestore && c.Plan.Admitted && c.Plan.Request.Restore != nil && !required {
		return errors.New("the step Restore lacks the requirement " + v1alpha1.RequirementRestoreCRD +
			", so it cannot tell whether K8up can restore; print the request again, with the flag -o yaml of restore")
	}
	return run.AdmitRestore(c.Work(), crds)
}
