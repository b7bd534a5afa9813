package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func stopService(d *driver, instance *cluster.Object) (result, error) {
	stop, progress := d.Policy.Stop(), d.run.Restore
	d.item.SetMessage("", "stopping the service")
	switch {
	case progress.Step == "":
		return stay, d.noteRunningValue(instance)
	case stop.IsSetOn(instance):
		if stopped, _ := stop.Stopped.Bool(d.Vars(instance)); stopped {
			return done(Stopping), nil
		}
		return stay, nil
	case d.item.Stamped(plan.Stop):
		return stay, fmt.Errorf("someone, probably a GitOps controller, put %s back", stop.Field)
	case !d.hasRunningValue(instance):
		return stay, d.noteRunningValue(instance) // Someone has changed the field since it was noted.
	}
	return stay, d.setStopField(stop.Value, plan.Stop)
}

func (d *driver) hasRunningValue(instance *cluster.Object) bool {
	running, err := d.runningValue()
	return err == nil && cluster.Has(instance, running, d.Policy.Stop().Field...)
}

func (d *driver) runningValue() (value any, err error) {
	err = utiljson.Unmarshal(d.run.Restore.RunningValue.Raw, &value)
	return value, err
}

// noteRunningValue puts the stop field's value on the record, before the field is touched.
func (d *driver) noteRunningValue(instance *cluster.Object) error {
	stop, progress := d.Policy.Stop(), d.run.Restore
	value := cluster.Field(instance, stop.Field...)
	running, err := json.Marshal(value)
	if err != nil || value == nil {
		return fmt.Errorf("%s is not set, so it could not be put back", stop.Field)
	}
	switch _, direction := plan.ParseStamp(d.item.Facts.Stamp); {
	case !stop.IsSetOn(instance):
	case d.item.Status.Failure != nil && d.item.Status.Failure.RunningValue != nil:
		running = d.item.Status.Failure.RunningValue.Raw // An earlier restore has left the service stopped.
	case direction == plan.Stop:
		return fmt.Errorf("an earlier restore stopped the service, and the value of %s was lost with the record; set that field, and restore again", stop.Field)
	}
	progress.RunningValue, progress.Step = &apiextensionsv1.JSON{Raw: running}, v1alpha1.RestoreStopping
	progress.Stop = &v1alpha1.StopSetting{FieldPath: stop.Field.String(), Value: d.Policy.Spec.Backup.K8up.Stop.Value}
	return nil
}

func (d *driver) setStopField(value any, direction plan.Direction) error {
	if why := d.rejection(); why != "" {
		return errors.New("the write to the instance was rejected: " + why)
	}
	if err := d.restoreHeld(); err != nil {
		return err
	}
	cluster.Set(d.write(direction), value, d.Policy.Stop().Field...)
	return nil
}

// copyVolumes restores one volume after another. K8up would queue them anyway.
func (d *driver) copyVolumes(instance *cluster.Object) (result, error) {
	if stop := d.Policy.Stop(); !stop.IsSetOn(instance) {
		return stay, fmt.Errorf("someone set %s while the volumes were being restored", stop.Field)
	}
	progress := d.run.Restore
	snapshots := backup.Volumes(progress.Source)
	for _, claim := range slices.Sorted(maps.Keys(snapshots)) {
		name := names.Task("restore", d.item.Name, d.run.ID, claim)
		if slices.Contains(progress.Done, name) {
			continue
		}
		d.item.SetMessage("", fmt.Sprintf("restoring volume %s from backup %s", claim, progress.Source.Name))
		state, message, err := d.ensureRestore(task.Spec{Type: policy.K8upRestore, Namespace: progress.Source.Namespace, Name: name,
			Render: func(o *cluster.Object) error { return d.renderK8upRestore(o, instance, snapshots[claim], claim) },
			Judge: func(o *cluster.Object) (task.State, string, error) {
				status, _ := backup.K8upState(o)
				d.quoteTask(status.State, o, status.Words)
				return status.State, status.Message, nil
			}})
		if state == task.Failed {
			err = fmt.Errorf("K8up Restore %s failed: %s", name, message)
		}
		if state != task.Succeeded {
			return stay, err
		}
		progress.Done = append(progress.Done, name)
	}
	return done(Copying), nil
}

func (d *driver) renderK8upRestore(o, instance *cluster.Object, snapshotID, claim string) error {
	backend, err := backup.Open(d.Context, d.item, instance)
	if err != nil {
		return err
	}
	k8up, ok := backend.(*backup.K8up)
	if !ok || backend.Namespace() != o.GetNamespace() {
		return errors.New("the instance's namespace has changed since the backup")
	}
	o.Object["spec"] = k8up.RestoreSpec(snapshotID, claim)
	return nil
}

// startService undoes only the stop. Any other value is someone else's, and the service runs with it.
func startService(d *driver, instance *cluster.Object) (result, error) {
	running, err := d.runningValue()
	if err != nil {
		return stay, fmt.Errorf("cannot read the value to put back: %w", err)
	}
	d.item.SetMessage("", "starting the service")
	switch {
	case d.Policy.Stop().IsSetOn(instance) && !d.hasRunningValue(instance):
		return stay, d.setStopField(running, plan.Start)
	case d.run.Cause != "":
		return finish(v1alpha1.OutcomeFailed,
			"the restore failed before it began to copy, so no data was touched, and the service was started again: "+d.run.Cause), nil
	}
	d.run.WrittenAt = d.Plan.Time()
	return done(Starting), nil
}
