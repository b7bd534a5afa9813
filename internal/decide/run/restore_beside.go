package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// RestoresBeside is true of a restore into a new object. It changes nothing about its instance.
func RestoresBeside(pol *policy.Policy, run *v1alpha1.Run) bool {
	return restores(pol, run) && pol.CannotRestore() == "" && !restoresInPlace(pol, run) && run.Restore != nil && run.Restore.RunningValue == nil
}

func copyName(pol *policy.Policy, item *plan.Item, run *v1alpha1.Run) string {
	return names.Copy(pol.Backup.Custom.Restore.Type.Kind, item.Name, cmp.Or(run.Restore.Resumes, run.ID))
}

// makeWay frees the record for a rollback. The backend goes on with the copy, and the request follows it again afterwards.
func (d *driver) makeWay() result {
	return finish(v1alpha1.OutcomeCancelled, fmt.Sprintf("the restore of backup %s into %s is set aside for a rollback, and is taken up again after it unless its request has expired",
		d.run.Restore.Source.Name, cmp.Or(d.run.RestoredInto, "a copy")))
}

// resumeCopy keeps a restore that was set aside from making a second copy.
func resumeCopy(pol *policy.Policy, item *plan.Item, run *v1alpha1.Run, served *plan.Served) {
	run.Restore.Resumes = served.SetAside
	if served.CopySeen {
		run.Restore.Seen = []string{copyName(pol, item, run)}
	}
}

// copyBeside restores into a new object, and leaves the instance alone.
func (d *driver) copyBeside(instance *cluster.Object) (result, error) {
	template, progress := d.Policy.Backup.Custom.Restore, d.run.Restore
	source, name := progress.Source, copyName(d.Policy, d.item, d.run)
	label := template.Type.Kind + " " + names.Key(source.Namespace, name)
	progress.Step = v1alpha1.RestoreCopying
	d.item.SetMessage("", fmt.Sprintf("restoring backup %s into %s", source.Name, label))
	state, message, err := d.ensureRestore(task.Spec{Type: template.Type, Namespace: source.Namespace, Name: name,
		Render: func(o *cluster.Object) error {
			vars, err := templateVars(d.Context, instance, source)
			if err == nil {
				o.Object["spec"], err = template.Spec.Render(vars.With(expr.Name, name))
			}
			return err
		},
		Judge: func(o *cluster.Object) (task.State, string, error) {
			d.run.RestoredInto = label
			state, message, words := task.Judge(*template, d.Vars(instance), o)
			d.quoteTask(state, o, words)
			return state, message, nil
		}})
	switch {
	case state == task.Succeeded:
		return done(Copying), nil
	case state == task.Failed:
		err = errors.New(label + " failed: " + message)
	case message != "":
		d.item.SetMessage("", d.item.Status.Message+": "+message)
	}
	return stay, err
}

// templateVars reads the backup and the original for the template of a copy. It fails if the policy refuses that backup.
func templateVars(c task.Context, instance *cluster.Object, source v1alpha1.Backup) (expr.Vars, error) {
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
