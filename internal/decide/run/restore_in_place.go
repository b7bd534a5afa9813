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
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (r restorer) stopService() (result, error) {
	stop := r.Policy.Stop()
	r.item.SetMessage("", "stopping the service")
	switch {
	case r.state.Step == "":
		return stay, r.noteRunningValue()
	case stop.IsSetOn(r.instance):
		if stopped, _ := stop.Stopped.Bool(r.Vars(r.instance)); stopped {
			return done(Stopping), nil
		}
		return stay, nil
	case r.item.Stamped(plan.Stop):
		return stay, fmt.Errorf("someone, probably a GitOps controller, put %s back", stop.Field)
	case !r.hasRunningValue():
		return stay, r.noteRunningValue() // Someone has changed the field since it was noted.
	}
	return stay, r.setStopField(stop.Value, plan.Stop)
}

func (r restorer) hasRunningValue() bool {
	running, err := r.runningValue()
	return err == nil && cluster.Has(r.instance, running, r.Policy.Stop().Field...)
}

func (r restorer) runningValue() (value any, err error) {
	err = utiljson.Unmarshal(r.state.RunningValue.Raw, &value)
	return value, err
}

// noteRunningValue puts the stop field's value on the record, before the field is touched.
func (r restorer) noteRunningValue() error {
	stop := r.Policy.Stop()
	value := cluster.Field(r.instance, stop.Field...)
	running, err := json.Marshal(value)
	if err != nil || value == nil {
		return fmt.Errorf("%s is not set, so it could not be put back", stop.Field)
	}
	switch _, direction := plan.ParseStamp(r.item.Facts.Stamp); {
	case !stop.IsSetOn(r.instance):
	case r.item.Status.Failure != nil && r.item.Status.Failure.RunningValue != nil:
		running = r.item.Status.Failure.RunningValue.Raw // An earlier restore has left the service stopped.
	case direction == plan.Stop:
		return fmt.Errorf("an earlier restore stopped the service, and the value of %s was lost with the record; "+
			"set that field, and restore again", stop.Field)
	}
	r.state.RunningValue, r.state.Step = &apiextensionsv1.JSON{Raw: running}, v1alpha1.RestoreStopping
	r.state.Stop = &v1alpha1.StopSetting{FieldPath: stop.Field.String(), Value: r.Policy.Spec.Backup.K8up.Stop.Value}
	return nil
}

func (r restorer) setStopField(value any, direction plan.Direction) error {
	if why := r.writer().rejection(); why != "" {
		return errors.New("the write to the instance was rejected: " + why)
	}
	if err := r.restoreHeld(); err != nil {
		return err
	}
	cluster.Set(r.writer().write(direction), value, r.Policy.Stop().Field...)
	return nil
}

// copyVolumes restores one volume after another. K8up would queue them anyway.
func (r restorer) copyVolumes() (result, error) {
	if stop := r.Policy.Stop(); !stop.IsSetOn(r.instance) {
		return stay, fmt.Errorf("someone set %s while the volumes were being restored", stop.Field)
	}
	snapshots := backup.Volumes(r.state.Source)
	for _, claim := range slices.Sorted(maps.Keys(snapshots)) {
		name := names.Work("restore", r.item.Name, r.run.ID, claim)
		if slices.Contains(r.state.Done, name) {
			continue
		}
		r.item.SetMessage("", fmt.Sprintf("restoring volume %s from backup %s", claim, r.state.Source.Name))
		state, message, err := r.ensureRestore(work.Spec{Type: policy.K8upRestore, Namespace: r.state.Source.Namespace, Name: name,
			Render: func(o *cluster.Object) error { return r.renderK8upRestore(o, snapshots[claim], claim) },
			Judge: func(o *cluster.Object) (work.State, string, error) {
				status, _ := backup.K8upState(o)
				r.quoteWork(status.State, o, status.Words)
				return status.State, status.Message, nil
			}})
		if state == work.Failed {
			err = fmt.Errorf("K8up Restore %s failed: %s", name, message)
		}
		if state != work.Succeeded {
			return stay, err
		}
		r.state.Done = append(r.state.Done, name)
	}
	return done(Copying), nil
}

func (r restorer) renderK8upRestore(o *cluster.Object, snapshotID, claim string) error {
	backend, err := backup.Open(r.Context, r.item, r.instance)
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
func (r restorer) startService() (result, error) {
	running, err := r.runningValue()
	if err != nil {
		return stay, fmt.Errorf("cannot read the value to put back: %w", err)
	}
	r.item.SetMessage("", "starting the service")
	switch {
	case r.Policy.Stop().IsSetOn(r.instance) && !r.hasRunningValue():
		return stay, r.setStopField(running, plan.Start)
	case r.run.Cause != "":
		return finish(v1alpha1.OutcomeFailed,
			"the restore failed before it began to copy, so no data was touched, and the service was started again: "+r.run.Cause), nil
	}
	r.run.WrittenAt = r.Plan.Time()
	return done(Starting), nil
}
