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

// inPlace stops the service, overwrites its volumes with K8up, and starts it again.
func (r restorer) inPlace(instance *cluster.Object) error {
	stop := r.Policy.Backup.K8up.Stop
	value := cluster.Field(instance, stop.Field...)
	switch r.progress.Step {
	case v1alpha1.RestoreStopping, v1alpha1.RestoreCopying:
	case v1alpha1.RestoreStarting:
		return r.start(value)
	default:
		// The record holds the value before the field is touched.
		running, err := json.Marshal(value)
		if err != nil || value == nil {
			return fmt.Errorf("%s is not set, so it could not be put back", stop.Field)
		}
		r.progress.RunningValue, r.progress.Step = &apiextensionsv1.JSON{Raw: running}, v1alpha1.RestoreStopping
		if failure := r.item.Status.Failure; failure != nil && failure.RunningValue != nil && plan.Digest(value) == plan.Digest(stop.Value) {
			r.progress.RunningValue = failure.RunningValue
		}
		r.item.SetMessage("", "stopping the service")
		return nil
	}
	asked := plan.Digest(value) == plan.Digest(stop.Value)
	if r.progress.Step == v1alpha1.RestoreCopying {
		if !asked {
			return fmt.Errorf("someone set %s while the volumes were being restored", stop.Field)
		}
		return r.copyVolumes(instance)
	}
	r.item.SetMessage("", "stopping the service")
	if !asked {
		if r.item.Stamped(plan.Stop) {
			return fmt.Errorf("someone, probably a GitOps controller, put %s back", stop.Field)
		}
		return r.set(stop.Value, plan.Stop)
	}
	if stopped, _ := stop.Stopped.Bool(r.Vars(instance)); stopped {
		r.progress.Step = v1alpha1.RestoreCopying
		r.item.Enter(v1alpha1.PhaseRestoring, r.Plan.Now, r.Policy.RestoreTimeout())
	}
	return nil
}

func (r restorer) set(value any, direction plan.Direction) error {
	if why := Rejection(r.Plan, r.Policy, r.item); why != "" {
		return errors.New("the write to the instance was rejected: " + why)
	}
	if !r.held() {
		cluster.Set(Write(r.Policy, r.item, direction), value, r.Policy.Backup.K8up.Stop.Field...)
	}
	return nil
}

// copyVolumes restores one volume after another; K8up would queue them anyway.
func (r restorer) copyVolumes(instance *cluster.Object) error {
	source := r.progress.Source
	claims := backup.Volumes(source)
	for _, claim := range slices.Sorted(maps.Keys(claims)) {
		name := names.Task("restore", r.item.Name, r.run.ID, claim)
		if slices.Contains(r.progress.Done, name) {
			continue
		}
		r.item.SetMessage("", fmt.Sprintf("restoring volume %s from backup %s", claim, source.Name))
		object, err := r.Reader.Get(policy.K8upRestore, source.Namespace, name)
		if err != nil {
			return err
		}
		if object == nil {
			return r.create(policy.K8upRestore, source.Namespace, name, func() (any, error) { return r.restoreSpec(instance, claims[claim], claim) })
		}
		r.saw(name)
		state, message, _ := backup.K8upState(object)
		if state == task.Failed {
			return fmt.Errorf("K8up Restore %s failed: %s", name, message)
		}
		if state == task.Running {
			return nil
		}
		r.progress.Done = append(r.progress.Done, name)
	}
	r.progress.Step = v1alpha1.RestoreStarting
	r.item.Enter(v1alpha1.PhaseRestoring, r.Plan.Now, plan.ApplyTimeout)
	return nil
}

func (r restorer) restoreSpec(instance *cluster.Object, snapshotID, claim string) (any, error) {
	backend, err := backup.Open(r.Context, r.item, instance)
	if err != nil {
		return nil, err
	}
	k8up, ok := backend.(*backup.K8up)
	if !ok || backend.Namespace() != r.progress.Source.Namespace {
		return nil, errors.New("the instance's namespace has changed since the backup")
	}
	return k8up.RestoreSpec(snapshotID, claim), nil
}

func (r restorer) start(value any) error {
	var running any
	if err := utiljson.Unmarshal(r.progress.RunningValue.Raw, &running); err != nil {
		return fmt.Errorf("cannot read the value to put back: %w", err)
	}
	r.item.SetMessage("", "starting the service")
	switch {
	case plan.Digest(value) != plan.Digest(running):
		return r.set(running, plan.Start)
	case r.run.Cause != "":
		r.item.Finish(v1alpha1.OutcomeFailed, r.Plan.Now, "the restore failed before it began to copy, so no data was touched, and the service was started again: "+r.run.Cause)
	default:
		r.run.WrittenAt = r.Plan.Time()
		r.item.Enter(v1alpha1.PhaseVerifying, r.Plan.Now, r.Policy.Verify.Timeout)
	}
	return nil
}
