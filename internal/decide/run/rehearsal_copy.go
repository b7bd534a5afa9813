package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// makeCopy creates the timer, and then the copy that it owns.
func (r rehearser) makeCopy(instance *cluster.Object) error {
	const noTicks = "its copy was not made in time, so ticks may not have run"
	late := !r.Plan.Now.Before(r.state.Run.Deadline.Time)
	if late && r.state.Run.Sent == nil || !r.Plan.Now.Before(r.state.Expires.Time) {
		CallOffRehearsal(r.item, noTicks)
		return nil
	}
	vars, errVars := r.copyVars(instance)
	var timer *cluster.Object
	err := r.as(r.item, func(d *driver) error {
		_, _, err := task.Ensure(r.Context, d.item, task.Spec{Type: cluster.Job, Namespace: instance.GetNamespace(), Name: r.state.Copy,
			Render: func(job *cluster.Object) error { return r.renderTimer(job, instance) },
			Judge: func(job *cluster.Object) (task.State, string, error) {
				timer = job
				return task.Running, "", nil
			}}, &task.Progress{})
		if err != nil && !errors.Is(err, cluster.ErrPending) && strings.Contains(strings.ToLower(err.Error()), "image") {
			return fmt.Errorf("if the cluster does not admit the image of its timer, set spec.rehearsal.timerImage: %w", err)
		}
		if err := cmp.Or(err, errVars); err != nil {
			return err
		}
		d.run.Sent = cmp.Or(d.run.Sent, &v1alpha1.Sent{At: *r.Plan.Time()})
		if timer == nil || d.late() {
			return nil
		}
		d.run.Sent = &v1alpha1.Sent{Name: r.state.Copy, At: d.run.Sent.At}
		// Select has just looked for the copy.
		_, _, err = d.ensure(task.Spec{Type: r.Policy.Spec.Instances.TypeRef, Namespace: instance.GetNamespace(), Name: r.state.Copy,
			Get:    func() (*cluster.Object, error) { return nil, nil }, //nolint:nilnil // There is none.
			Render: func(o *cluster.Object) error { return r.renderCopy(o, instance, timer, vars) }}, new(false))
		return err
	})
	switch {
	case errors.Is(err, cluster.ErrPending):
		return err
	case err != nil:
		r.end(v1alpha1.RehearsalCopyFailed, err.Error())
	case late && timer != nil && r.state.Run.Sent.Name != r.state.Copy:
		CallOffRehearsal(r.item, noTicks)
	case late:
		r.end(v1alpha1.RehearsalCopyFailed, "it did not appear within "+schedule.FormatDuration(r.Policy.BackupTimeout())+"; the Events of the policy's Operations may say why")
	}
	return nil
}

// copyVars are those of the template and of restored. K8up deletes old Backups, so the variable does not need the object.
func (r rehearser) copyVars(instance *cluster.Object) (expr.Vars, error) {
	taken, from := r.state.Run.Backup, r.state.Run.From
	kind, _ := r.Policy.BackupType()
	object, err := r.Reader.Get(kind, taken.Namespace, taken.Name)
	fields := maps.Clone(cmp.Or(object, cluster.Update(kind, taken.Namespace, taken.Name, "", "")).Object)
	snapshots := []any{}
	for _, snapshot := range taken.Snapshots {
		snapshots = append(snapshots, map[string]any{"id": snapshot.ID, "path": snapshot.Path})
	}
	fields["snapshots"] = snapshots
	current, target := r.item.Facts.Rehearsed(from, r.state.Run.To)
	if r.item.Facts.Integer && from.Version != "" {
		current["version"] = r.item.Facts.FieldValue(from) // The copy's field takes a number too.
	}
	return r.Vars(instance).With(expr.Backup, fields).With(expr.Current, current).With(expr.Target, target).With(expr.Name, r.state.Copy), err
}

func ownerOf(object *cluster.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName(), UID: object.GetUID()}}
}

func ourLabels(copied *cluster.Object) map[string]string {
	labels := copied.GetLabels()
	maps.DeleteFunc(labels, func(key, _ string) bool { return !strings.HasPrefix(key, v1alpha1.Group+"/") })
	return labels
}

func (r rehearser) renderCopy(o, instance, timer *cluster.Object, vars expr.Vars) error {
	rendered, err := r.Policy.Rehearsal.Copy.Render(vars)
	if err != nil {
		return err
	}
	fields, _ := rendered.(map[string]any)
	template := &cluster.Object{Object: fields}
	if tie := tieTo(instance, template); tie != "" {
		return fmt.Errorf("spec.rehearsal.copy gives it %s, so it could change the original; correct the policy", tie)
	}
	for _, part := range []string{"labels", "annotations"} {
		given, _ := cluster.Field(template, "metadata", part).(map[string]any)
		for key, value := range given {
			// Crossplane finds a composite's resources and claim by its own labels.
			if !strings.HasPrefix(key, v1alpha1.Group+"/") && key != "crossplane.io/composite" && !strings.HasPrefix(key, "crossplane.io/claim-") {
				cluster.Set(o, value, "metadata", part, key)
			}
		}
	}
	cluster.Set(o, r.Policy.Name, "metadata", "labels", v1alpha1.LabelRehearsal)
	cluster.Set(o, "true", "metadata", "labels", backup.LabelVeleroExclude)
	o.SetOwnerReferences(ownerOf(timer))
	o.Object["spec"] = fields["spec"]
	return nil
}

// tieTo names what a copy would share with its original, or nothing.
func tieTo(instance, copied *cluster.Object) string {
	external := []string{"metadata", "annotations", policy.AnnotationExternalName}
	if name := cluster.String(copied, external...); name != "" && (name == cluster.String(instance, external...) || name == instance.GetName()) {
		return "the original's external name"
	}
	for _, field := range []string{"writeConnectionSecretToRef", "publishConnectionDetailsTo"} {
		if name := cluster.String(copied, "spec", field, "name"); name != "" && name == cluster.String(instance, "spec", field, "name") {
			return "the original's connection Secret"
		}
	}
	for _, path := range [][]string{{"spec", "resourceRef"}, {"spec", "resourceRefs"}, {"spec", "crossplane", "resourceRefs"}} {
		if cluster.Field(copied, path...) != nil {
			return strings.Join(path, ".")
		}
	}
	return ""
}

// awaitRestore waits until the copy has the backup's data, and is healthy on the instance's version.
func (r rehearser) awaitRestore(d *driver, instance *cluster.Object) error {
	object, errCopy := d.Instance(d.item)
	composite, errComposite := d.composite()
	vars, errVars := r.copyVars(instance)
	if err := cmp.Or(errCopy, errComposite, errVars); err != nil || object == nil {
		return err
	}
	restored, errRestored := r.Policy.Rehearsal.Restored.Bool(vars.With(expr.Resource, object.Object))
	signal, from := health.Judge(d.item.Facts.Health, health.BeforeRun), d.run.From
	synced, hasSynced := cluster.ConditionOf(cmp.Or(composite, object), "Synced")
	ready := restored && signal.Verdict == plan.Healthy
	switch wrongStart := !d.item.Has(v1alpha1.Values{Version: from.Version}) || ready && d.run.To.Revision != "" && !d.item.Has(from); {
	case r.item.Facts.Repository != "" && d.item.Facts.Repository == "":
		r.end(v1alpha1.RehearsalCopyFailed, "its version field holds no image, but the instance's does; set that from current.image in spec.rehearsal.copy")
	case wrongStart:
		r.end(v1alpha1.RehearsalCopyFailed, fmt.Sprintf("it has %s, but the instance has %s; set that from current in spec.rehearsal.copy",
			cmp.Or(plan.Describe(d.item.Facts.Values()), "no version"), plan.Describe(from)))
	case ready:
		r.item.Status.LastRestored = &v1alpha1.Restored{At: *r.Plan.Time(), Backup: d.run.Backup.Name}
		// Until now it was not known whether a restore could use this backup.
		if last := r.item.Status.LastBackup; last == nil || !d.run.Backup.FinishedAt.Before(last.FinishedAt) {
			r.item.Status.LastBackup = d.run.Backup
		}
		if d.run.To == (v1alpha1.Values{}) {
			r.end(v1alpha1.RehearsalPassed, "")
			return nil
		}
		r.begin(v1alpha1.RehearsalApplying, v1alpha1.PhaseApplying, r.Policy.Verify.Timeout)
		d.run.From, d.run.EvidenceFrom = d.item.Current(d.run.To), *r.Plan.Time()
	case !d.late():
	case hasSynced && synced.Status == string(metav1.ConditionFalse):
		d.quoteInstance(synced.Message)
		r.end(v1alpha1.RehearsalCopyFailed, synced.String()+task.SeeExplain)
	default:
		said, err := d.controllersSay()
		if _, onlyRights := errors.AsType[noRights](err); err != nil && !onlyRights {
			return err
		}
		why := cmp.Or(signal.Message, "spec.rehearsal.restored is false")
		if signal.Verdict == plan.Healthy && errRestored != nil {
			why = errRestored.Error()
		}
		r.end(v1alpha1.RehearsalRestoreFailed, fmt.Sprintf("%s after backup %s, %s%s", schedule.FormatDuration(r.Policy.BackupTimeout()), d.run.Backup.Name, why, said))
	}
	return nil
}

// releaseCopy brings the timer of a copy forward, once the stored record has no more use for it. That of a failure is kept for a time.
func releaseCopy(driverOf func(*plan.Item) *driver, p *plan.Plan, existing plan.Copy) error {
	at := slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.UID == existing.Of && item.Namespace == existing.Namespace })
	inUse := func(slot v1alpha1.RehearsalSlot) bool {
		return slot.EndedAt == nil && plan.CopyOf(slot) == names.Key(existing.Namespace, existing.Name)
	}
	if at < 0 || p.Items[at].Untouched || p.Items[at].Copy != nil && p.Items[at].Copy.Name == existing.Name || slices.ContainsFunc(p.Fleet.Status.Rehearsals, inUse) {
		return nil
	}
	d := driverOf(p.Items[at])
	timer, err := d.Reader.Get(cluster.Job, existing.Namespace, existing.Name)
	if _, lacking := errors.AsType[noRights](err); lacking {
		return nil
	} else if timer == nil {
		return err
	}
	var wanted int64
	for _, past := range d.item.Status.Rehearsed {
		if past.Copy == existing.Name && past.Outcome != v1alpha1.RehearsalPassed {
			wanted = secondsBetween(timer.GetCreationTimestamp().Time, past.At.Add(d.Policy.Rehearsal.KeepFailedFor))
		}
	}
	if ttl, _ := strconv.ParseFloat(fmt.Sprint(cluster.Field(timer, "spec", "ttlSecondsAfterFinished")), 64); ttl > float64(wanted) {
		write := cluster.Update(cluster.Job, existing.Namespace, existing.Name, timer.GetUID(), "")
		cluster.Set(write, wanted, "spec", "ttlSecondsAfterFinished")
		d.item.Writes = append(d.item.Writes, write)
	}
	return nil
}
