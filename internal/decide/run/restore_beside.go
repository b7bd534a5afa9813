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
)

// beside restores into a new object, and leaves the instance alone.
func (r restorer) beside(instance *cluster.Object) error {
	backend, source := r.Policy.Backup.Custom, r.progress.Source
	t := backend.Restore.Type
	name := names.Copy(t.Kind, r.item.Name, r.run.ID)
	label := t.Kind + " " + names.Key(source.Namespace, name)
	r.progress.Step = v1alpha1.RestoreCopying
	r.item.SetMessage("", fmt.Sprintf("restoring backup %s into %s", source.Name, label))

	object, err := r.Reader.Get(t, source.Namespace, name)
	if err != nil {
		return err
	}
	if object == nil {
		return r.create(t, source.Namespace, name, func() (any, error) {
			vars, err := templateVars(r.Context, instance, source)
			if err != nil {
				return nil, err
			}
			return backend.Restore.Spec.Render(vars.With(expr.Name, name))
		})
	}
	r.saw(name)
	r.run.RestoredInto = label
	switch state, message := task.Judge(*backend.Restore, r.Vars(instance), object); {
	case state == task.Succeeded:
		r.item.Finish(v1alpha1.OutcomeSucceeded, r.Plan.Now, fmt.Sprintf("restored backup %s into %s; the instance was not changed", source.Name, label))
	case state == task.Failed:
		return errors.New(label + " failed: " + message)
	case message != "":
		r.item.SetMessage("", r.item.Status.Message+": "+message)
	}
	return nil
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
