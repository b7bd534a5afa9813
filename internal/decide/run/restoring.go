package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// errHeld keeps a restore's object from being created while the instance is suspended.
var errHeld = errors.New("the restore is held")

func restores(_ *policy.Policy, run *v1alpha1.Run) bool { return run.Kind == v1alpha1.RunRestore }

// restoresInPlace is true where a restore overwrites the instance's volumes. Other restores make a new object beside it.
func restoresInPlace(pol *policy.Policy, run *v1alpha1.Run) bool {
	return restores(pol, run) && pol.Backup != nil && pol.Backup.K8up != nil
}

func restoreStage(pol *policy.Policy, run *v1alpha1.Run) Stage {
	switch step := cmp.Or(run.Restore, &v1alpha1.RestoreProgress{}).Step; {
	case step == v1alpha1.RestoreStarting:
		return Starting
	case step == v1alpha1.RestoreStopping, step == "" && restoresInPlace(pol, run):
		return Stopping
	}
	return Copying
}

func markCopying(d *driver) {
	if restoresInPlace(d.Policy, d.run) {
		d.run.Restore.Step = v1alpha1.RestoreCopying
	}
}

func markStarting(d *driver) { d.run.Restore.Step = v1alpha1.RestoreStarting }

func restoreActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return "", "restoring backup " + cmp.Or(run.Restore, &v1alpha1.RestoreProgress{}).Source.Name
}

// restoring adds what the three stages of a restore share: the instance, the deadline, and what an error means.
func restoring(advance func(*driver, *cluster.Object) (result, error)) func(*driver) (result, error) {
	return func(d *driver) (result, error) {
		progress := d.run.Restore
		if progress == nil || d.Policy.CannotRestore() != "" ||
			progress.Step != "" && restoresInPlace(d.Policy, d.run) != (progress.RunningValue != nil) {
			return d.failRestore("the policy no longer says how to restore")
		}
		if d.item.RollbackWaits {
			return d.makeWay(), nil
		}
		r := stay
		instance, err := d.Instance(d.item)
		// If the gates have judged another copy of the instance, the next Operation goes on.
		if instance != nil && instance.GetResourceVersion() == d.item.ResourceVersion {
			r, err = advance(d, instance)
		}
		switch {
		case errors.Is(err, cluster.ErrPending):
			return stay, err
		case err != nil && !errors.Is(err, errHeld):
			return d.failRestore(err.Error())
		case r == stay && d.late():
			return d.failRestore("it timed out: " + d.item.Status.Message)
		}
		return r, nil
	}
}

func copyData(d *driver, instance *cluster.Object) (result, error) {
	if restoresInPlace(d.Policy, d.run) {
		return d.copyVolumes(instance)
	}
	return d.copyBeside(instance)
}

// restoreHeld is errHeld while a suspension keeps the restore from its next write.
func (d *driver) restoreHeld() error {
	hold := d.item.WriteHold()
	if hold == nil {
		return nil
	}
	d.item.SetMessage(hold.Reason, "the restore waits: "+hold.Message)
	return errHeld
}

// ensureRestore creates one of a restore's objects. It is an error if that vanishes, because a restore never runs twice.
func (d *driver) ensureRestore(spec task.Spec) (task.State, string, error) {
	render := spec.Render
	spec.Render = func(o *cluster.Object) error {
		if err := d.restoreHeld(); err != nil {
			return err
		}
		return render(o)
	}
	state, message, err := d.ensure(spec)
	if state == task.Vanished {
		err = fmt.Errorf("%s %s was deleted before it finished", spec.Type.Kind, names.Key(spec.Namespace, spec.Name))
	}
	return state, message, err
}

// failRestore starts the service again if its data is untouched, and otherwise leaves it for a person.
func (d *driver) failRestore(why string) (result, error) {
	progress := d.run.Restore
	d.item.Writes = nil
	if progress == nil || progress.RunningValue == nil {
		return finish(v1alpha1.OutcomeFailed, "the restore failed, and the instance was not changed: "+why), nil
	}
	// The failure may have come before anything looked for the Restore that was sent last.
	if sent := d.run.Sent; sent != nil {
		if object, err := d.Reader.Get(policy.K8upRestore, progress.Source.Namespace, sent.Name); err != nil {
			return stay, err
		} else if object != nil {
			d.remember(sent.Name, task.Progress{Seen: true})
		}
	}
	if d.dataUntouched() {
		d.run.Cause = text.Clip(why, text.MaxMessage/2)
		return divert(Starting), nil
	}
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonRestoreFailed, RunningValue: progress.RunningValue, Stop: progress.Stop, Cause: fmt.Sprintf(
		"the restore of backup %s failed: %s; the service may be stopped (its stop field was %s) and its volumes partly overwritten",
		progress.Source.Name, why, text.Clip(string(progress.RunningValue.Raw), 64))}), nil
}

func (d *driver) dataUntouched() bool {
	progress, sent := d.run.Restore, d.run.Sent
	switch earlier := d.item.Status.Failure; {
	case earlier != nil && earlier.RunningValue != nil:
		return false // An earlier restore has overwritten some of it.
	case progress.Step != v1alpha1.RestoreCopying:
		return progress.Step == v1alpha1.RestoreStopping
	case len(progress.Seen) > 0 || sent == nil:
		return len(progress.Seen) == 0
	}
	// A Restore that was sent a moment ago may yet appear, unless the API server has refused it.
	failed, _ := d.Plan.Ledger.Rejection(ledger.Key(policy.K8upRestore.Kind, progress.Source.Namespace, sent.Name), d.Plan.Now)
	return failed.Refused || d.Plan.Now.Sub(sent.At.Time) >= plan.LateWriteGrace
}
