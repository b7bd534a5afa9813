package policy

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

// The values of velero.volumes.
const (
	volumesSnapshot   = "Snapshot"
	volumesFileSystem = "FileSystem"
	volumesNone       = "None"
)

const (
	veleroAPI       = "velero.io/v1"
	veleroCompleted = statusPhase + " == 'Completed'"
	veleroFailed    = statusPhase + " in ['PartiallyFailed', 'Failed', 'FailedValidation', 'Deleting']"
	veleroMessage   = "([" + statusPhase + ", resource.?status.failureReason.orValue('')] + resource.?status.validationErrors.orValue([]))" +
		".filter(s, s != '').join(': ')"
	veleroNoItems = veleroCompleted + " && resource.?status.progress.hasValue() && resource.status.progress.?itemsBackedUp.orValue(0) == 0"
	// Velero skips a volume that nothing can snapshot, and still says Completed. The data mover counts only as an item operation.
	veleroNoSnapshots = veleroCompleted + " && [resource.status.?volumeSnapshotsCompleted, resource.status.?csiVolumeSnapshotsCompleted, " +
		"resource.status.?backupItemOperationsCompleted].all(count, count.orValue(0) == 0)"
	// The data mover waits for a pod to pick the volume's node, and our Restore makes none.
	veleroMoverStuck   = "resource.?status.restoreItemOperationsAttempted.orValue(0) > resource.?status.restoreItemOperationsCompleted.orValue(0)"
	veleroDelayBinding = "; on WaitForFirstConsumer storage the data mover finishes only with restorePVC.ignoreDelayBinding in the ConfigMap of its node agent"
)

func (f backupCompiler) velero(at string, v *v1alpha1.VeleroBackup) preset {
	volumes := &Velero{Namespace: f.optional(at+".namespace", v.Namespace, expr.String), Claims: f.optional(at+".claims", v.Claims, expr.Strings)}
	// An empty name would make Velero back up every namespace; dividing by zero refuses it.
	namespace := fmt.Sprintf("${[%s].map(n, n == '' || n.contains('*') ? string(1/0) : n)}", cmp.Or(v.Namespace, "instance.metadata.namespace"))
	spec := object{"includedNamespaces": namespace}
	if v.StorageLocation != "" {
		spec["storageLocation"] = v.StorageLocation
	}
	if ttl := f.period(at+".ttl", v.TTL, 0); ttl > 0 {
		spec["ttl"] = ttl.String()
	}
	out := preset{CustomBackup: &v1alpha1.CustomBackup{
		Namespace: v1alpha1.Expression(strconv.Quote(f.namespace(at+".serverNamespace", v.ServerNamespace, "velero"))),
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: veleroAPI, Kind: "Backup"},
			Spec:      raw(spec),
			Succeeded: veleroCompleted,
			Failed:    veleroFailed + " || " + veleroNoItems,
			Message:   veleroNoItems + " ? 'it holds no items' : " + veleroMessage,
		},
		FinishedAt: "resource.status.completionTimestamp",
	}}
	switch choice(f.faults, at+".volumes", v.Volumes, volumesSnapshot, volumesSnapshot, volumesFileSystem, volumesNone) {
	case volumesSnapshot:
		out.Failed += " || " + veleroNoSnapshots
		out.Message = "!(" + veleroNoItems + ") && " + veleroNoSnapshots + " ? 'Velero says Completed but took no snapshot of a volume; " +
			"check its snapshot setup, or set spec.backup.velero.volumes to FileSystem or None' : " + out.Message
		out.Restore, out.velero = veleroRestore(), volumes
	case volumesFileSystem:
		out.velero, volumes.FileSystem = volumes, true
		out.noRestore = "Velero restores a file-system backup only by starting copies of the pods, which could act on production; " +
			"restore it with Velero yourself, or take snapshots and set spec.backup.velero.volumes to Snapshot"
	case volumesNone:
		if volumes.Claims != nil {
			f.add(at+".claims", "does not go with volumes: None, which saves no volume; remove one of the two")
		}
		out.noRestore = "spec.backup.velero.volumes is None, and only volumes are restored; restore other objects with Velero yourself"
	}
	return out
}

// veleroRestore brings back volumes and nothing else. A restored composite or managed resource would keep
// its external name, so it would write its old spec to production, and deleting it would delete production.
func veleroRestore() *v1alpha1.CustomRestore {
	return &v1alpha1.CustomRestore{Task: v1alpha1.Task{
		TypeRef: v1alpha1.TypeRef{APIVersion: veleroAPI, Kind: "Restore"},
		Spec: raw(object{
			"backupName": "${backup.metadata.name}",
			"includedResources": []string{"persistentvolumeclaims", "persistentvolumes",
				"volumesnapshots.snapshot.storage.k8s.io", "volumesnapshotcontents.snapshot.storage.k8s.io"},
			// Velero skips what exists, so the data goes to a new namespace named like the Restore.
			"namespaceMapping": "${{backup.spec.includedNamespaces[0]: name}}",
		}),
		Succeeded: veleroCompleted,
		Failed:    veleroFailed,
		Message:   veleroMessage + " + (" + veleroMoverStuck + " ? '" + veleroDelayBinding + "' : '')",
	}}
}
