package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/expr"
)

// object is a part of a preset's template.
type object = map[string]any

// expand turns a preset into the custom backend that it stands for.
func (f *faults) expand(b *v1alpha1.BackupPolicy) (field string, custom *v1alpha1.CustomBackup) {
	const at = "spec.backup."
	switch {
	case b.Velero != nil:
		return at + "velero", f.velero(at+"velero", b.Velero)
	case b.CloudNativePG != nil:
		return at + "cloudNativePG", f.cloudNativePG(at+"cloudNativePG", b.CloudNativePG)
	case b.StackGres != nil:
		return at + "stackGres", f.stackGres(at+"stackGres", b.StackGres)
	case b.VolumeSnapshot != nil:
		return at + "volumeSnapshot", f.volumeSnapshot(at+"volumeSnapshot", b.VolumeSnapshot)
	}
	return at + "custom", b.Custom
}

func (f *faults) velero(at string, v *v1alpha1.VeleroBackup) *v1alpha1.CustomBackup {
	f.optional(at+".namespace", v.Namespace, expr.String)
	// An empty name would make Velero back up every namespace; dividing by zero refuses it.
	namespace := fmt.Sprintf("${[%s].map(n, n == '' || n.contains('*') ? string(1/0) : n)}", cmp.Or(v.Namespace, "instance.metadata.namespace"))
	spec := object{"includedNamespaces": namespace}
	if v.StorageLocation != "" {
		spec["storageLocation"] = v.StorageLocation
	}
	if ttl := f.period(at+".ttl", v.TTL, 0); ttl > 0 {
		spec["ttl"] = ttl.String()
	}
	const phase = "resource.?status.phase.orValue('')"
	const failed = phase + " in ['PartiallyFailed', 'Failed', 'FailedValidation', 'Deleting']"
	const message = "([" + phase + ", resource.?status.failureReason.orValue('')] + resource.?status.validationErrors.orValue([])).filter(s, s != '').join(': ')"
	const empty = phase + " == 'Completed' && resource.?status.progress.hasValue() && resource.status.progress.?itemsBackedUp.orValue(0) == 0"
	return &v1alpha1.CustomBackup{
		Namespace: v1alpha1.Expression(strconv.Quote(f.namespace(at+".serverNamespace", v.ServerNamespace, "velero"))),
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "velero.io/v1", Kind: "Backup"},
			Spec:      raw(spec),
			Succeeded: phase + " == 'Completed'",
			Failed:    failed + " || " + empty,
			Message:   empty + " ? 'it holds no items' : " + message,
		},
		FinishedAt: "resource.status.completionTimestamp",
		Restore: &v1alpha1.CustomRestore{Task: v1alpha1.Task{
			TypeRef: v1alpha1.TypeRef{APIVersion: "velero.io/v1", Kind: "Restore"},
			// Velero skips what exists, so the data goes to a new namespace named like the Restore.
			Spec:      raw(object{"backupName": "${backup.metadata.name}", "namespaceMapping": "${{backup.spec.includedNamespaces[0]: name}}"}),
			Succeeded: phase + " == 'Completed'",
			Failed:    failed,
			Message:   message,
		}},
	}
}

func (f *faults) cloudNativePG(at string, c *v1alpha1.CloudNativePGBackup) *v1alpha1.CustomBackup {
	f.required(at+".cluster", c.Cluster, expr.String)
	method := choice(f, at+".method", c.Method, "barmanObjectStore", "barmanObjectStore", "volumeSnapshot", "plugin")
	spec := object{"cluster": object{"name": hole(c.Cluster)}, "method": method}
	if (method == "plugin") != (c.Plugin != "") {
		f.add(at+".plugin", "goes with method: plugin; set both or neither")
	}
	const phase = "resource.?status.phase.orValue('')"
	out := &v1alpha1.CustomBackup{
		Namespace: c.Namespace,
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Backup"},
			Succeeded: phase + " == 'completed'",
			Failed:    phase + " in ['failed', 'walArchivingFailing', 'invalid backup definition']",
			Message:   "resource.?status.error.orValue(" + phase + ")",
		},
		FinishedAt: "resource.?status.stoppedAt.orValue(resource.metadata.creationTimestamp)",
	}
	if method == "plugin" {
		// How to recover depends on the plugin, so the preset offers no restore.
		spec["pluginConfiguration"] = object{"name": c.Plugin}
		out.Spec = raw(spec)
		return out
	}
	out.Spec = raw(spec)
	// Neither backup nor plugins is copied: the new Cluster must not archive into the source's path.
	cluster := copied("imageName", "imageCatalogRef", "imagePullSecrets", "storage", "walStorage", "tablespaces", "postgresql", "postgresUID", "postgresGID", "resources")
	cluster["instances"] = 1
	cluster["bootstrap"] = object{"recovery": object{"backup": object{"name": "${backup.metadata.name}"}}}
	out.Restore = &v1alpha1.CustomRestore{Original: "backup.spec.cluster.name", Task: v1alpha1.Task{
		TypeRef:   v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"},
		Spec:      raw(cluster),
		Succeeded: conditionTrue("Ready"),
		Message:   phase,
	}}
	return out
}

func (f *faults) stackGres(at string, s *v1alpha1.StackGresBackup) *v1alpha1.CustomBackup {
	f.required(at+".cluster", s.Cluster, expr.String)
	const status = "resource.?status.process.status.orValue('')"
	cluster := copied("postgres", "pods", "sgInstanceProfile")
	cluster["instances"] = 1
	cluster["configurations"] = object{"sgPostgresConfig": "${original.spec.?configurations.sgPostgresConfig}"}
	cluster["initialData"] = object{"restore": object{"fromBackup": object{"name": "${backup.metadata.name}"}}}
	return &v1alpha1.CustomBackup{
		Namespace: s.Namespace,
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "stackgres.io/v1", Kind: "SGBackup"},
			Spec:      raw(object{"sgCluster": hole(s.Cluster), "managedLifecycle": true}),
			Succeeded: status + " == 'Completed'",
			Failed:    status + ".lowerAscii() == 'failed'",
			Message:   "resource.?status.process.failure.orValue(" + status + ")",
		},
		FinishedAt: "resource.?status.process.timing.stored.orValue(resource.metadata.creationTimestamp)",
		Restore: &v1alpha1.CustomRestore{Original: "backup.spec.sgCluster", Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "stackgres.io/v1", Kind: "SGCluster"},
			Spec:      raw(cluster),
			Succeeded: conditionTrue("Bootstrapped"),
			Failed:    conditionTrue("Failed"),
		}},
	}
}

func (f *faults) volumeSnapshot(at string, v *v1alpha1.VolumeSnapshotBackup) *v1alpha1.CustomBackup {
	f.required(at+".claim", v.Claim, expr.String)
	spec := object{"source": object{"persistentVolumeClaimName": hole(v.Claim)}}
	if v.ClassName != "" {
		spec["volumeSnapshotClassName"] = v.ClassName
	}
	claim := copied("accessModes", "storageClassName", "volumeMode")
	claim["resources"] = object{"requests": object{"storage": "${backup.?status.restoreSize.orValue(original.spec.resources.requests.storage)}"}}
	claim["dataSource"] = object{"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "${backup.metadata.name}"}
	return &v1alpha1.CustomBackup{
		Namespace: v.Namespace,
		// No failure is final: the snapshot controller retries and clears its error.
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "snapshot.storage.k8s.io/v1", Kind: "VolumeSnapshot"},
			Spec:      raw(spec),
			Succeeded: "resource.?status.readyToUse.orValue(false)",
			Message:   "resource.?status.error.message.orValue('')",
		},
		FinishedAt: "resource.?status.creationTime.orValue(resource.metadata.creationTimestamp)",
		Restore: &v1alpha1.CustomRestore{Original: "backup.spec.source.persistentVolumeClaimName", Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
			Spec:      raw(claim),
			Succeeded: "resource.?status.phase.orValue('') == 'Bound'",
			Failed:    "resource.?status.phase.orValue('') == 'Lost'",
			Message:   "'it is not bound; a WaitForFirstConsumer class binds it once a pod mounts it'",
		}},
	}
}

func hole(e v1alpha1.Expression) string { return "${" + string(e) + "}" }

// copied is a template that takes these fields from the original's spec, where it has them.
func copied(fields ...string) object {
	out := object{}
	for _, field := range fields {
		out[field] = "${original.spec.?" + field + "}"
	}
	return out
}

func conditionTrue(conditionType string) v1alpha1.Expression {
	return v1alpha1.Expression("resource.?status.conditions.orValue([]).exists(c, c.type == '" + conditionType + "' && c.status == 'True')")
}

func raw(template object) runtime.RawExtension {
	data, _ := json.Marshal(template) //nolint:errchkjson // Strings, numbers and maps of them always encode.
	return runtime.RawExtension{Raw: data}
}
