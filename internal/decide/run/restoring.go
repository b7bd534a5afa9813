package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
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

// A restorer puts the data of a backup back, in place or into a new object.
type restorer struct {
	*driver
	state    *v1alpha1.RestoreProgress
	instance *cluster.Object
}

// restoring adds what the three stages of a restore share: the instance, the deadline, and what an error means.
func restoring(advance func(restorer) (result, error)) func(*driver) (result, error) {
	return func(d *driver) (result, error) {
		progress := d.run.Restore
		if progress == nil || d.Policy.CannotRestore() != "" ||
			progress.Step != "" && restoresInPlace(d.Policy, d.run) != (progress.RunningValue != nil) {
			return failRestore(d, "the policy no longer says how to restore")
		}
		if d.item.RollbackWaits {
			return restorer{driver: d, state: progress}.makeWay(), nil
		}
		r := stay
		instance, err := d.Instance(d.item)
		// If the gates have judged another copy of the instance, the next Operation goes on.
		if instance != nil && instance.GetResourceVersion() == d.item.ResourceVersion {
			r, err = advance(restorer{d, progress, instance})
		}
		switch {
		case errors.Is(err, cluster.ErrPending):
			return stay, err
		case err != nil && !errors.Is(err, errHeld):
			return failRestore(d, err.Error())
		case r == stay && d.late():
			return failRestore(d, "it timed out: "+d.item.Status.Message)
		}
		return r, nil
	}
}

func (r restorer) copyData() (result, error) {
	if restoresInPlace(r.Policy, r.run) {
		return r.copyVolumes()
	}
	return r.copyBeside()
}

// restoreHeld is errHeld while a suspension keeps the restore from its next write.
func (r restorer) restoreHeld() error {
	hold := r.item.WriteHold()
	if hold == nil {
		return nil
	}
	r.item.SetMessage(hold.Reason, "the restore waits: "+hold.Message)
	return errHeld
}

// ensureRestore creates one of a restore's objects. It is an error if that vanishes, because a restore never runs twice.
func (r restorer) ensureRestore(spec work.Spec) (work.State, string, error) {
	render := spec.Render
	spec.Render = func(o *cluster.Object) error {
		if err := r.restoreHeld(); err != nil {
			return err
		}
		return render(o)
	}
	state, message, err := r.ensure(spec)
	if state == work.Vanished {
		err = fmt.Errorf("%s %s was deleted before it finished", spec.Type.Kind, names.Key(spec.Namespace, spec.Name))
	}
	return state, message, err
}

// failRestore starts the service again if its data is untouched, and otherwise leaves it for a person.
func failRestore(d *driver, why string) (result, error) {
	progress := d.run.Restore
	d.item.Writes = nil
	if progress == nil || progress.RunningValue == nil {
		return finish(v1alpha1.OutcomeFailed, "the restore failed, and the instance was not changed: "+why), nil
	}
	// The failure may have come before anything looked for the Restore that was sent last.
	if sent := d.run.Sent; sent != nil {
		object, err := d.Reader.Get(policy.K8upRestore, progress.Source.Namespace, sent.Name)
		if err != nil {
			return stay, err
		} else if object != nil {
			d.remember(sent.Name, work.Progress{Seen: true})
		}
	}
	if (restorer{driver: d, state: progress}).dataUntouched() {
		d.run.Cause = text.Clip(why, text.MaxMessage/2)
		return divert(Starting), nil
	}
	field := "the field that stops it"
	if progress.Stop != nil {
		field = progress.Stop.FieldPath
	}
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonRestoreFailed, RunningValue: progress.RunningValue, Stop: progress.Stop,
		Cause: text.Sentences(fmt.Sprintf("the restore of backup %s failed: %s", progress.Source.Name, why),
			"the service may be stopped, and its volumes may be partly overwritten",
			"if it is started by hand, it may serve damaged data",
			"before the restore, "+field+" was "+text.Clip(string(progress.RunningValue.Raw), 64))}), nil
}

func (r restorer) dataUntouched() bool {
	sent := r.run.Sent
	switch earlier := r.item.Status.Failure; {
	case earlier != nil && earlier.RunningValue != nil:
		return false // An earlier restore has overwritten some of it.
	case r.state.Step != v1alpha1.RestoreCopying:
		return r.state.Step == v1alpha1.RestoreStopping
	case len(r.state.Seen) > 0 || sent == nil:
		return len(r.state.Seen) == 0
	}
	// A Restore that was sent a moment ago may yet appear, unless the API server has refused it.
	failed, _ := r.Plan.Ledger.Rejection(ledger.Key(policy.K8upRestore.Kind, r.state.Source.Namespace, sent.Name), r.Plan.Now)
	return failed.Refused || r.Plan.Now.Sub(sent.At.Time) >= plan.LateWriteGrace
}

// RestoresBeside is true of a restore into a new object. It changes nothing about its instance.
func RestoresBeside(pol *policy.Policy, run *v1alpha1.Run) bool {
	return restores(pol, run) && pol.CannotRestore() == "" && !restoresInPlace(pol, run) && run.Restore != nil && run.Restore.RunningValue == nil
}

func copyName(pol *policy.Policy, item *plan.Item, run *v1alpha1.Run) string {
	return names.Copy(pol.Backup.Custom.Restore.Type.Kind, item.Name, cmp.Or(run.Restore.Resumes, run.ID))
}

// makeWay frees the record for a rollback. The backend goes on with the copy, and the request follows it again afterwards.
func (r restorer) makeWay() result {
	return finish(v1alpha1.OutcomeCancelled, fmt.Sprintf("the restore of backup %s into %s is set aside for a rollback, "+
		"and is taken up again after it unless its request has expired",
		r.state.Source.Name, cmp.Or(r.run.RestoredInto, "a copy")))
}

// resumeCopy keeps a restore that was set aside from making a second copy.
func resumeCopy(pol *policy.Policy, item *plan.Item, run *v1alpha1.Run, served *plan.Served) {
	run.Restore.Resumes = served.SetAside
	if served.CopySeen {
		run.Restore.Seen = []string{copyName(pol, item, run)}
	}
}

// copyBeside restores into a new object, and leaves the instance alone.
func (r restorer) copyBeside() (result, error) {
	template := r.Policy.Backup.Custom.Restore
	source, name := r.state.Source, copyName(r.Policy, r.item, r.run)
	label := template.Type.Kind + " " + names.Key(source.Namespace, name)
	r.state.Step = v1alpha1.RestoreCopying
	r.item.SetMessage("", fmt.Sprintf("restoring backup %s into %s", source.Name, label))
	state, message, err := r.ensureRestore(work.Spec{Type: template.Type, Namespace: source.Namespace, Name: name,
		Render: func(o *cluster.Object) error {
			vars, err := templateVars(r.Context, r.instance, source)
			if err == nil {
				o.Object["spec"], err = template.Spec.Render(vars.With(expr.Name, name))
			}
			return err
		},
		Judge: func(o *cluster.Object) (work.State, string, error) {
			r.run.RestoredInto = label
			state, message, words := work.Judge(*template, r.Vars(r.instance), o)
			r.quoteWork(state, o, words)
			return state, message, nil
		}})
	switch {
	case state == work.Succeeded:
		return done(Copying), nil
	case state == work.Failed:
		err = errors.New(label + " failed: " + message)
	case message != "":
		r.item.SetMessage("", r.item.Status.Message+": "+message)
	}
	return stay, err
}

// templateVars reads the backup and the original for the template of a copy. It fails if the policy refuses that backup.
func templateVars(c work.Context, instance *cluster.Object, source v1alpha1.Backup) (expr.Vars, error) {
	backend := c.Policy.Backup.Custom
	taken, err := c.Reader.Get(backend.Type, source.Namespace, source.Name)
	if taken == nil {
		return nil, cmp.Or(err, errors.New("the backup no longer exists"))
	}
	vars := c.Vars(instance).With(expr.Backup, taken.Object)
	originalName, err := backend.Original.String(vars)
	if err != nil {
		return nil, err
	}
	if originalName != "" {
		original, err := c.Reader.Get(backend.Restore.Type, source.Namespace, originalName)
		if original == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s %s, from which the new one takes its settings, does not exist",
				backend.Restore.Type.Kind, text.Quote(originalName)))
		}
		vars = vars.With(expr.Original, original.Object)
	}
	why, err := backend.Refuse.String(vars)
	if why != "" {
		return nil, fmt.Errorf("backup %s cannot be used: %s", source.Name, text.Redact(why))
	}
	return vars, err
}
