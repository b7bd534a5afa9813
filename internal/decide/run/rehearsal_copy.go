package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// makeCopy creates the timer, and then the copy that it owns.
func (d *driver) makeCopy(instance *cluster.Object) (result, error) {
	noTicks, name := dropRehearsal("its copy was not made in time, so ticks may not have run"), d.rehearsal.Copy
	if d.late() && d.run.Sent == nil || !d.Plan.Now.Before(d.rehearsal.Expires.Time) {
		return noTicks, nil
	}
	vars, errVars := d.copyVars(instance)
	timer, err := d.timerOfCopy(instance)
	err = cmp.Or(err, errVars)
	if err == nil {
		d.run.Sent = cmp.Or(d.run.Sent, &v1alpha1.Sent{At: *d.Plan.Time()})
	}
	if err == nil && timer != nil && !d.late() {
		d.run.Sent.Name = name
		_, _, err = d.ensure(task.Spec{Type: d.Policy.Spec.Instances.TypeRef, Namespace: instance.GetNamespace(), Name: name,
			Get: func() (*cluster.Object, error) { return nil, nil }, //nolint:nilnil // Select has just looked for it.
			Render: func(o *cluster.Object) error {
				own(o, timer)
				cluster.Set(o, d.Policy.Name, "metadata", "labels", v1alpha1.LabelRehearsal)
				return d.Policy.Rehearsal.Fill(o, instance, vars)
			}})
	}
	switch {
	case errors.Is(err, cluster.ErrPending):
		return stay, err
	case err != nil:
		return copyFailed(err.Error()), nil
	case !d.late():
		return stay, nil
	case timer != nil && d.run.Sent.Name != name:
		return noTicks, nil
	}
	return copyFailed("it did not appear within " + schedule.FormatDuration(d.Policy.BackupTimeout()) +
		"; the Events of the policy's Operations may say why"), nil
}

// timerOfCopy is nil until the timer exists. It goes with the instance, if that is deleted first.
func (d *driver) timerOfCopy(instance *cluster.Object) (timer *cluster.Object, _ error) {
	_, _, err := task.Ensure(d.Context, d.item, task.Spec{Type: cluster.Job, Namespace: instance.GetNamespace(), Name: d.rehearsal.Copy,
		Render: func(job *cluster.Object) error {
			own(job, instance)
			err := cluster.SetTimer(job, d.Policy.TimerImage())
			cluster.SetTTL(job, d.Plan.Now, d.rehearsal.Expires.Add(d.Policy.Rehearsal.KeepFailedFor))
			return err
		},
		Judge: func(job *cluster.Object) (task.State, string, error) {
			timer = job
			return task.Running, "", nil
		}}, &task.Progress{})
	if err != nil && !errors.Is(err, cluster.ErrPending) && strings.Contains(strings.ToLower(err.Error()), "image") {
		err = fmt.Errorf("if the cluster does not admit the image of its timer, set spec.rehearsal.timerImage: %w", err)
	}
	return timer, err
}

// own also keeps an object from Velero, which would restore it without its owner.
func own(o, owner *cluster.Object) {
	o.SetOwnerReferences(cluster.OwnedBy(owner))
	cluster.Set(o, "true", "metadata", "labels", backup.LabelVeleroExclude)
}

// copyVars are those of the template and of restored. K8up deletes old Backups, so the variable does not need the object.
func (d *driver) copyVars(instance *cluster.Object) (expr.Vars, error) {
	taken, from := d.run.Backup, d.run.From
	kind, _ := d.Policy.BackupType()
	object, err := d.Reader.Get(kind, taken.Namespace, taken.Name)
	fields := maps.Clone(cmp.Or(object, cluster.Update(kind, taken.Namespace, taken.Name, "", "")).Object)
	snapshots := []any{}
	for _, snapshot := range taken.Snapshots {
		snapshots = append(snapshots, map[string]any{"id": snapshot.ID, "path": snapshot.Path})
	}
	fields["snapshots"] = snapshots
	current, target := d.original.Facts.Rehearsed(from, d.run.To)
	if d.original.Facts.Integer && from.Version != "" {
		current["version"] = d.original.Facts.FieldValue(from) // The copy's field takes a number too.
	}
	return d.Vars(instance).With(expr.Backup, fields).With(expr.Current, current).With(expr.Target, target).
		With(expr.Name, d.rehearsal.Copy), err
}

// hasData asks spec.rehearsal.restored. The only error is cluster.ErrPending.
func (d *driver) hasData(instance *cluster.Object) (plan.Signal, error) {
	object, errCopy := d.Instance(d.item)
	vars, errVars := d.copyVars(instance)
	if object == nil || errVars != nil {
		return plan.NoEvidence(plan.FromCheck, "the copy cannot be read"), cmp.Or(errCopy, errVars)
	}
	switch restored, err := d.Policy.Rehearsal.Restored.Bool(vars.With(expr.Resource, object.Object)); {
	case err != nil:
		return plan.NoEvidence(plan.FromCheck, err.Error()), nil //nolint:nilerr // It is no evidence.
	case !restored:
		return plan.Harm(plan.FromCheck, "spec.rehearsal.restored is false"), nil
	}
	return plan.Signal{Verdict: plan.Healthy}, nil
}

// awaitRestore waits until the copy has the backup's data, and is healthy on the instance's version.
func awaitRestore(d *driver, instance *cluster.Object) (result, error) {
	data, errData := d.hasData(instance)
	composite, errComposite := d.composite()
	object, errCopy := d.Instance(d.item)
	if err := cmp.Or(errData, errComposite, errCopy); err != nil || object == nil {
		return stay, err
	}
	signal, from, s := health.Judge(d.item.Facts.Health, health.BeforeRun), d.run.From, &d.original.Status
	synced, hasSynced := cluster.ConditionOf(cmp.Or(composite, object), "Synced")
	ready := data.Verdict == plan.Healthy && signal.Verdict == plan.Healthy
	switch {
	case d.original.Facts.Repository != "" && d.item.Facts.Repository == "":
		return copyFailed("its version field holds no image, but the instance's does; set that from current.image in spec.rehearsal.copy"), nil
	case !d.item.Has(v1alpha1.Values{Version: from.Version}), ready && d.run.To.Revision != "" && !d.item.Has(from):
		return copyFailed(fmt.Sprintf("it has %s, but the instance has %s; set that from current in spec.rehearsal.copy",
			cmp.Or(plan.Describe(d.item.Facts.Values()), "no version"), plan.Describe(from))), nil
	case ready:
		s.LastRestored = &v1alpha1.Restored{At: *d.Plan.Time(), Backup: d.run.Backup.Name}
		// Until now it was not known whether a restore could use this backup.
		if s.LastBackup == nil || !d.run.Backup.FinishedAt.Before(s.LastBackup.FinishedAt) {
			s.LastBackup = d.run.Backup
		}
		if d.run.To == (v1alpha1.Values{}) {
			return rehearsed(v1alpha1.RehearsalPassed, ""), nil
		}
		d.run.From = d.item.Current(d.run.To)
		return divert(ApplyingToCopy), nil
	case !d.late():
		return stay, nil
	case hasSynced && synced.Status == string(metav1.ConditionFalse):
		d.quoteInstance(synced.Message)
		return copyFailed(synced.String() + task.SeeExplain), nil
	}
	said, err := d.controllersSay()
	if _, onlyRights := errors.AsType[noRights](err); err != nil && !onlyRights {
		return stay, err
	}
	return rehearsed(v1alpha1.RehearsalRestoreFailed, fmt.Sprintf("%s after backup %s, %s%s",
		schedule.FormatDuration(d.Policy.BackupTimeout()), d.run.Backup.Name, cmp.Or(signal.Message, data.Message), said)), nil
}
