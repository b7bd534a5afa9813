package policy

import (
	"encoding/json"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

// A backupCompiler reads spec.backup, and turns the built-in backends into custom ones.
type backupCompiler struct{ *faults }

func (f backupCompiler) backup(b *v1alpha1.BackupPolicy) *Backup {
	if b == nil {
		return nil
	}
	const at = "spec.backup"
	f.exactlyOne(at, "k8up, velero, cloudNativePG, stackGres, volumeSnapshot, custom and none",
		b.K8up != nil, b.Velero != nil, b.CloudNativePG != nil, b.StackGres != nil, b.VolumeSnapshot != nil, b.Custom != nil, b.None != nil)
	if b.None != nil {
		if b.Every != "" {
			f.add(at+".every", "asks for backups, but none says that there are none; remove one of the two")
		}
		return nil
	}
	out := &Backup{
		ReuseWithin: f.duration(at+".reuseWithin", b.ReuseWithin, 0),
		Timeout:     f.period(at+".timeout", b.Timeout, time.Hour),
		Every:       f.period(at+".every", b.Every, 0),
	}
	if b.K8up != nil {
		out.Namespace = f.optional(at+".k8up.namespace", b.K8up.Namespace, expr.String)
		out.K8up = f.k8up(at+".k8up", b.K8up)
		if out.K8up.Stop == nil {
			out.noRestore = "the policy does not say how to stop the service; set spec.backup.k8up.stop and spec.backup.k8up.paths"
		}
		return out
	}
	// A preset's own faults are named by its fields, not by what it expands to.
	before := len(*f.faults)
	if field, backend := f.expand(b); backend.CustomBackup != nil && len(*f.faults) == before {
		out.Namespace = f.optional(field+".namespace", backend.Namespace, expr.String)
		out.Custom = f.custom(field, backend.CustomBackup)
		out.Custom.Database = backend.database
		out.Velero = backend.velero
		if backend.Restore == nil {
			out.noRestore = backend.noRestore
		}
	}
	return out
}

func (f backupCompiler) k8up(at string, k *v1alpha1.K8upBackup) *K8up {
	out := &K8up{
		Schedule: f.optional(at+".schedule", k.Schedule, expr.String),
		Paths:    f.optional(at+".paths", k.Paths, expr.Strings),
	}
	if k.Stop != nil {
		if k.Paths == "" {
			f.add(at+".paths", `is required with stop, to say which volumes a restore overwrites: "['/data/CLAIM']"`)
		}
		out.Stop = &Stop{
			Field:   f.fieldPath(at+".stop.fieldPath", k.Stop.FieldPath),
			Stopped: f.required(at+".stop.stopped", k.Stop.Stopped, expr.Bool),
		}
		if err := json.Unmarshal(k.Stop.Value.Raw, &out.Stop.Value); err != nil || out.Stop.Value == nil {
			f.add(at+".stop.value", "is required")
		}
	}
	return out
}

func (f backupCompiler) custom(at string, c *v1alpha1.CustomBackup) *Custom {
	out := &Custom{
		Work:       f.work(at, c.Task),
		FinishedAt: f.optional(at+".finishedAt", c.FinishedAt, expr.Any, expr.Resource),
	}
	if c.Restore != nil {
		restore := f.work(at+".restore", c.Restore.Task, expr.Backup, expr.Original, expr.Name)
		out.Restore = &restore
		out.Original = f.optional(at+".restore.original", c.Restore.Original, expr.String, expr.Backup)
		out.Refuse = f.optional(at+".restore.refuse", c.Restore.Refuse, expr.String, expr.Backup, expr.Original)
	}
	return out
}

func (f *faults) work(at string, t v1alpha1.Task, templateVars ...string) Work {
	f.typeRef(at, t.TypeRef)
	return Work{
		Type:      t.TypeRef,
		Spec:      f.template(at+".spec", t.Spec, templateVars...),
		Succeeded: f.required(at+".succeeded", t.Succeeded, expr.Bool, expr.Resource),
		Failed:    f.optional(at+".failed", t.Failed, expr.Bool, expr.Resource),
		Message:   f.optional(at+".message", t.Message, expr.String, expr.Resource),
	}
}
