package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// BackupPolicy says how an instance is backed up.
// +kubebuilder:validation:XValidation:rule="[has(self.k8up), has(self.velero), has(self.cloudNativePG), has(self.stackGres), has(self.volumeSnapshot), has(self.custom), has(self.none)].exists_one(set, set)",message="set exactly one of k8up, velero, cloudNativePG, stackGres, volumeSnapshot, custom and none"
type BackupPolicy struct {
	// +optional
	K8up *K8upBackup `json:"k8up,omitempty"`
	// +optional
	Velero *VeleroBackup `json:"velero,omitempty"`
	// +optional
	CloudNativePG *CloudNativePGBackup `json:"cloudNativePG,omitempty"`
	// +optional
	StackGres *StackGresBackup `json:"stackGres,omitempty"`
	// +optional
	VolumeSnapshot *VolumeSnapshotBackup `json:"volumeSnapshot,omitempty"`
	// +optional
	Custom *CustomBackup `json:"custom,omitempty"`
	// None takes no backup, and lets the release line change all the same.
	// +optional
	None *NoBackup `json:"none,omitempty"`

	// ReuseWithin accepts a proven backup of at most this age. Unset, each run takes its own.
	// +optional
	ReuseWithin Duration `json:"reuseWithin,omitempty"`

	// Timeout bounds a backup with its retries, and a restore. The default is 1h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// Every takes a backup whenever the last one is older, upgrade or not.
	// +optional
	Every Duration `json:"every,omitempty"`
}

// NoBackup has no settings.
type NoBackup struct{}

// K8upBackup backs up a namespace to the repository of its Schedule.
type K8upBackup struct {
	// Namespace holds the instance's data. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Schedule names the Schedule to copy, where the namespace has several.
	// +optional
	Schedule Expression `json:"schedule,omitempty"`

	// Paths lists the instance's snapshot paths, which a backup must hold. Unset, it must
	// hold every claim of the namespace, and each dump that was taken there in the week before.
	// +optional
	Paths Expression `json:"paths,omitempty"`

	// Stop says how to stop the service for a restore. It needs Paths. Unset, restores are refused.
	// +optional
	Stop *StopField `json:"stop,omitempty"`
}

// A StopField stops a service.
type StopField struct {
	// FieldPath is a field of the instance, such as spec.replicas.
	// +kubebuilder:validation:MinLength=1
	FieldPath string `json:"fieldPath"`

	// Value stops the service. The earlier value is put back afterwards.
	Value apiextensionsv1.JSON `json:"value"`

	// Stopped is true of the instance once nothing uses its volumes.
	Stopped Expression `json:"stopped"`
}

// VeleroBackup backs up a namespace with Velero.
type VeleroBackup struct {
	// Namespace holds the instance's data. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// ServerNamespace is where Velero runs. The default is velero.
	// +optional
	ServerNamespace string `json:"serverNamespace,omitempty"`

	// +optional
	StorageLocation string `json:"storageLocation,omitempty"`

	// TTL is how long Velero keeps the backup. Unset, Velero decides.
	// +optional
	TTL Duration `json:"ttl,omitempty"`

	// Volumes says how Velero is set up to save the data, and so what proves a backup:
	// Snapshot (the default), FileSystem, or None for a service without volumes.
	// Only snapshots can be restored.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Snapshot|FileSystem|None)\s*$`
	Volumes string `json:"volumes,omitempty"`

	// Claims lists the names of the instance's PersistentVolumeClaims, which a backup must hold.
	// Unset, it must hold every claim of the namespace.
	// +optional
	Claims Expression `json:"claims,omitempty"`
}

// CloudNativePGBackup backs up a CloudNativePG Cluster.
type CloudNativePGBackup struct {
	// Namespace of the Cluster. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Cluster is the Cluster's name.
	Cluster Expression `json:"cluster"`

	// Method is barmanObjectStore (the default), volumeSnapshot or plugin.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(barmanObjectStore|volumeSnapshot|plugin)\s*$`
	Method string `json:"method,omitempty"`

	// Plugin is the plugin's name, for the method plugin. Only backups of barman-cloud.cloudnative-pg.io can be restored.
	// +optional
	Plugin string `json:"plugin,omitempty"`
}

// StackGresBackup backs up an SGCluster.
type StackGresBackup struct {
	// Namespace of the SGCluster. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Cluster is the SGCluster's name.
	Cluster Expression `json:"cluster"`
}

// VolumeSnapshotBackup takes a CSI snapshot of one volume.
type VolumeSnapshotBackup struct {
	// Namespace of the claim. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Claim is the PersistentVolumeClaim's name.
	Claim Expression `json:"claim"`

	// ClassName is the VolumeSnapshotClass. Unset, the driver's default is used.
	// +optional
	ClassName string `json:"className,omitempty"`
}

// CustomBackup describes any backend that backs up by creating an object.
type CustomBackup struct {
	Task `json:",inline"`

	// Namespace of the backup and of a restore. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// FinishedAt reads the time of the backup from resource. Unset, its creation time counts.
	// +optional
	FinishedAt Expression `json:"finishedAt,omitempty"`

	// Restore makes a new object from a backup. Unset, restores are refused.
	// +optional
	Restore *CustomRestore `json:"restore,omitempty"`
}

// A Task is an object to create and the tests of its outcome, which see it as resource.
type Task struct {
	TypeRef `json:",inline"`

	// Spec is the object's. A string may hold ${CEL}.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`

	Succeeded Expression `json:"succeeded"`

	// Failed ends the wait early. Unset, only the timeout does.
	// +optional
	Failed Expression `json:"failed,omitempty"`

	// Message reads the backend's own words about a failure or a delay.
	// +optional
	Message Expression `json:"message,omitempty"`
}

// A CustomRestore is a Task whose template also sees backup, original and name.
type CustomRestore struct {
	Task `json:",inline"`

	// Original names an object of the restore's kind for the template to read.
	// +optional
	Original Expression `json:"original,omitempty"`

	// Refuse says why a backup cannot be restored, or gives '' if it can. It sees backup and original.
	// +optional
	Refuse Expression `json:"refuse,omitempty"`
}
