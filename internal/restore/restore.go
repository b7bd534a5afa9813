package restore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/bump"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/expr"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/task"
	"github.com/function-maintenance/function-maintenance/internal/text"
)

// Advance moves each restore one step on.
func Advance(c task.Context) error {
	return task.Each(c.Plan.In(v1alpha1.PhaseRestoring), func(item *plan.Item) error {
		r := restorer{Context: c, item: item, run: item.Status.Run, progress: item.Status.Run.Restore}
		err := r.advance()
		if err == nil && item.Status.Run != nil && !item.Moved && item.Late(c.Plan.Now) {
			err = errors.New("it timed out: " + item.Status.Message)
		}
		if err != nil && !errors.Is(err, cluster.ErrPending) {
			item.Writes = nil
			r.fail(err.Error())
			return nil
		}
		return err
	})
}

type restorer struct {
	task.Context
	item     *plan.Item
	run      *v1alpha1.Run
	progress *v1alpha1.RestoreProgress
}

func (r restorer) advance() error {
	b := r.Policy.Backup
	if r.progress == nil || b == nil || b.K8up != nil && b.K8up.Stop == nil || b.Custom != nil && b.Custom.Restore == nil {
		return errors.New("the policy no longer says how to restore")
	}
	instance, err := r.Instance(r.item)
	if instance == nil || instance.GetResourceVersion() != r.item.ResourceVersion {
		return err // The gates have judged another copy of the instance; the next Operation will not.
	}
	if b.K8up != nil {
		return r.inPlace(instance)
	}
	return r.beside(instance)
}

// held tells whether a suspension keeps the restore from its next write.
func (r restorer) held() bool {
	veto := r.item.Veto()
	if veto != nil {
		r.item.Say(veto.Reason, "the restore waits: "+veto.Message)
	}
	return veto != nil
}

// create sends an object unless it has existed before: a restore is never run twice.
func (r restorer) create(t v1alpha1.TypeRef, namespace, name string, spec func() (any, error)) error {
	if slices.Contains(r.progress.Seen, name) {
		return fmt.Errorf("%s %s was deleted before it finished", t.Kind, names.Key(namespace, name))
	}
	if err := r.Rejection(t, namespace, name); err != nil || r.held() {
		return err
	}
	rendered, err := spec()
	if err != nil {
		return err
	}
	object, err := r.New(r.item, t, namespace, name, rendered)
	if err == nil {
		r.item.Send(object, r.Plan.Now)
	}
	return err
}

func (r restorer) saw(name string) {
	if !slices.Contains(r.progress.Seen, name) {
		r.progress.Seen = append(r.progress.Seen, name)
	}
}

// beside restores into a new object, and leaves the instance alone.
func (r restorer) beside(instance *cluster.Object) error {
	backend, source := r.Policy.Backup.Custom, r.progress.Source
	t, name := backend.Restore.Type, names.Task("restore", r.item.Name, r.run.ID)
	label := t.Kind + " " + names.Key(source.Namespace, name)
	r.progress.Step = v1alpha1.RestoreCopying
	r.item.Say("", fmt.Sprintf("restoring backup %s into %s", source.Name, label))

	object, errObject := r.Reader.Get(t, source.Namespace, name)
	taken, errTaken := r.Reader.Get(backend.Type, source.Namespace, source.Name)
	if err := cmp.Or(errObject, errTaken); err != nil {
		return err
	}
	vars := r.Vars(instance)
	if object == nil {
		return r.create(t, source.Namespace, name, func() (any, error) { return r.render(vars, taken, name) })
	}
	r.saw(name)
	switch state, message := task.Judge(*backend.Restore, vars, object); {
	case state == task.Succeeded:
		r.item.Finish(v1alpha1.OutcomeSucceeded, r.Plan.Now, fmt.Sprintf("restored backup %s into %s; the instance was not changed", source.Name, label))
	case state == task.Failed:
		return errors.New(label + " failed: " + message)
	case message != "":
		r.item.Say("", r.item.Status.Message+": "+message)
	}
	return nil
}

func (r restorer) render(vars expr.Vars, taken *cluster.Object, name string) (any, error) {
	backend, source := r.Policy.Backup.Custom, r.progress.Source
	if taken == nil {
		return nil, errors.New("the backup no longer exists")
	}
	vars = task.With(task.With(vars, expr.Backup, taken.Object), expr.Name, name)
	originalName, err := backend.Original.String(vars)
	if err != nil {
		return nil, err
	}
	if originalName != "" {
		original, err := r.Reader.Get(backend.Restore.Type, source.Namespace, originalName)
		if original == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s %s, from which the new one takes its settings, does not exist", backend.Restore.Type.Kind, text.Quote(originalName)))
		}
		vars = task.With(vars, expr.Original, original.Object)
	}
	return backend.Restore.Spec.Render(vars)
}

func (r restorer) fail(why string) {
	item, now := r.item, r.Plan.Now
	if r.progress == nil || r.progress.RunningValue == nil {
		item.Finish(v1alpha1.OutcomeFailed, now, "the restore failed, and the instance was not changed: "+why)
		return
	}
	if r.progress.Step == v1alpha1.RestoreStopping {
		// No data has been touched, so the service is started again.
		r.run.Cause, r.progress.Step = text.Clip(why, text.MaxMessage/2), v1alpha1.RestoreStarting
		item.Enter(v1alpha1.PhaseRestoring, now, plan.ApplyTimeout)
		return
	}
	item.Fail(v1alpha1.ReasonRestoreFailed, false, now, fmt.Sprintf(
		"the restore of backup %s failed: %s; the service may be stopped (its stop field was %s) and its volumes partly overwritten%s",
		r.progress.Source.Name, why, text.Clip(string(r.progress.RunningValue.Raw), 64), bump.RestoreHint(r.Policy, item, r.run.Backup)))
	item.Status.Failure.RunningValue = r.progress.RunningValue
}
