package policy

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

func (f backupCompiler) volumeSnapshot(at string, v *v1alpha1.VolumeSnapshotBackup) *v1alpha1.CustomBackup {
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
			Succeeded: statusPhase + " == 'Bound'",
			Failed:    statusPhase + " == 'Lost'",
			Message:   "'it is not bound; a WaitForFirstConsumer class binds it once a pod mounts it'",
		}},
	}
}
