package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// BackupPolicy says how an instance is backed up.
// +kubebuilder:validation:XValidation:rule="[has(self.k8up), has(self.velero), has(self.cloudNativePG), has(self.stackGres), has(self.volumeSnapshot), has(self.custom), has(self.none)].exists_one(set, set)",message="set exactly one of k8up, velero, cloudNativePG, stackGres, volumeSnapshot, custom and none"
type BackupPolicy struct {
	// K8up backs up a namespace to the repository of its Schedule. The Schedule's prune removes the data, and its history limit
	// removes the objects. Our Backup has high history limits, because K8up applies them to every Backup in the namespace.
	//
	// K8up reports success also when it found nothing, or skipped a stopped pod or an unbound volume. So a backup counts only if
	// its repository has a Snapshot of each path from the time of the backup. K8up's Snapshot sync must be on. A Backup that is
	// deleted before it is proven is not taken again in that run.
	//
	// {} is enough for a service whose data is in claims that K8up backs up, and that are known to be its own. Otherwise set
	// paths.
	// +optional
	K8up *K8upBackup `json:"k8up,omitempty"`

	// Velero backs up a namespace with Velero. A restore puts the volumes into a new namespace that is named like the Restore.
	//
	// Our Restore makes no pod. On a StorageClass whose volumeBindingMode is WaitForFirstConsumer, Velero's data mover waits for
	// one, so the restore times out. Set restorePVC.ignoreDelayBinding to true in the ConfigMap of Velero's node agent. The volume
	// may then be made in any zone.
	// +optional
	Velero *VeleroBackup `json:"velero,omitempty"`

	// CloudNativePG backs up a Cluster of CloudNativePG. The Cluster must not be hibernated. Unless its backups are cold
	// snapshots, its condition ContinuousArchiving must not be False, and the annotation cnpg.io/skipWalArchiving must not be
	// enabled. That is checked before each backup, and again when it completes.
	//
	// A restore makes a new Cluster of one instance, the copy. It stops recovering as soon as it is consistent, so later WAL is
	// not replayed. Its Secret NAME-app has a new password for the original's database and owner. The restore fails as soon as the
	// copy is unrecoverable.
	//
	// The copy has the original's storage, settings, environment, affinity and service account. It archives nowhere, and has no
	// synchronous standbys, no backups and no inheritedMetadata. A cloud role that is tied to the service account's name must also
	// trust the copy's.
	//
	// The copy starts the image that wrote the backup's data. Our backups have that in the annotation
	// maintenance.fn.crossplane.io/image. For any other backup it is the image in the Cluster's status.pgDataImageInfo, and the
	// restore is refused if the major versions differ. You can then set the annotation yourself. A copy of a Cluster with an image
	// catalog takes the catalog's image for the backup's major version.
	// +optional
	CloudNativePG *CloudNativePGBackup `json:"cloudNativePG,omitempty"`

	// StackGres backs up an SGCluster.
	//
	// A restore makes a new SGCluster of one instance, without backups. It stops recovering as soon as it is consistent, and runs
	// the PostgreSQL version of the backup. If that major version differs from the original's, it gets StackGres' default
	// configuration. Its name has at most 44 characters.
	// +optional
	StackGres *StackGresBackup `json:"stackGres,omitempty"`

	// VolumeSnapshot takes a CSI snapshot of one claim, which counts once it is readyToUse. A restore makes a new
	// PersistentVolumeClaim.
	// +optional
	VolumeSnapshot *VolumeSnapshotBackup `json:"volumeSnapshot,omitempty"`

	// Custom describes any backend that backs up by creating an object. All built-in backends except K8up are presets of it, and
	// Velero adds its count of the volumes.
	//
	// What message reads may hold a secret, so it goes only into the record's quotes, which the command explain shows. Messages
	// and news have the object's status.phase.
	//
	// The command prune gives succeeded and failed the present time as now. Their instance is the one that now has the name in the
	// backup's annotation. If they cannot tell a backup's state, as when they read an instance that is gone, prune keeps the
	// backup and warns. It does not count towards the number to keep.
	// +optional
	Custom *CustomBackup `json:"custom,omitempty"`

	// None is {}, in place of a backend. It takes no backup, and lets the release line change all the same.
	// +optional
	None *NoBackup `json:"none,omitempty"`

	// ReuseWithin accepts a proven backup of at most this age, unless a run has changed the instance since. With K8up, the
	// Schedule's own backups count too. Unset, each run takes its own.
	// +optional
	ReuseWithin Duration `json:"reuseWithin,omitempty"`

	// Timeout bounds a backup with its retries, and a restore. The default is 1h. A backup is tried 3 times, after pauses of up to
	// 30 and 60 seconds.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// Every also takes a backup whenever the last one is older than this, upgrade or not. These backups use free slots, ignore
	// windows, freezes and the suspend annotation, and stay out of the history. A Failed instance gets none. Unset, only runs take
	// backups.
	// +optional
	Every Duration `json:"every,omitempty"`
}

// NoBackup has no settings.
type NoBackup struct{}

// K8upBackup backs up a namespace to the repository of its Schedule.
type K8upBackup struct {
	// Namespace is CEL for the namespace that holds the instance's data. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Schedule is CEL for the name of the Schedule to copy, where the namespace has several that differ. The command doctor finds
	// instances without a Schedule.
	// +optional
	Schedule Expression `json:"schedule,omitempty"`

	// Paths is CEL that lists the instance's snapshot paths, which a backup must hold. A claim's path is /data/CLAIM. A dump's is
	// /NAMESPACE-CONTAINER with the pod's k8up.io/file-extension.
	//
	// Unset, a backup must hold every claim of the namespace, whoever it belongs to, and each dump that was taken there in the
	// week before. A claim whose annotation k8up.io/backup is "false" then holds the instance.
	// +optional
	Paths Expression `json:"paths,omitempty"`

	// Stop says how to stop the service for a restore. It needs paths. Unset, restores are refused. If a restore fails before
	// K8up's Restore object has been created, the service is started again.
	// +optional
	Stop *StopField `json:"stop,omitempty"`
}

// A StopField stops a service.
type StopField struct {
	// FieldPath is a field of the instance, such as spec.replicas. Have GitOps ignore it.
	// +kubebuilder:validation:MinLength=1
	FieldPath string `json:"fieldPath"`

	// Value stops the service. The earlier value is put back afterwards.
	Value apiextensionsv1.JSON `json:"value"`

	// Stopped is CEL that is true of the instance once nothing uses its volumes.
	Stopped Expression `json:"stopped"`
}

// VeleroBackup backs up a namespace with Velero.
type VeleroBackup struct {
	// Namespace is CEL for the namespace that holds the instance's data. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// ServerNamespace is where Velero runs. The default is velero.
	// +optional
	ServerNamespace string `json:"serverNamespace,omitempty"`

	// StorageLocation names Velero's BackupStorageLocation. Unset, Velero decides.
	// +optional
	StorageLocation string `json:"storageLocation,omitempty"`

	// TTL is how long Velero keeps the backup. Unset, Velero decides.
	// +optional
	TTL Duration `json:"ttl,omitempty"`

	// Volumes says how Velero is set up to save the data, and so what proves a backup: Snapshot (the default), FileSystem or None.
	//
	// Snapshot needs as many completed snapshots, native, CSI or moved, as the namespace has claims that Velero should save. A
	// Backup's status does not say which volumes they are of, so a neighbour's volume that Velero skips fails the backup too. A
	// restore brings back the claims, the volumes and their snapshots.
	//
	// FileSystem needs a Completed PodVolumeBackup for each of the instance's claims. It has no restore, because Velero could do
	// that only by starting copies of the pods.
	//
	// None is for a service without volumes. It needs only the Kubernetes objects in the backup, and has no restore.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Snapshot|FileSystem|None)\s*$`
	Volumes string `json:"volumes,omitempty"`

	// Claims is CEL that lists the names of the instance's PersistentVolumeClaims, which a backup must hold. Unset, it must hold
	// every claim of the namespace.
	//
	// Claims that have the label velero.io/exclude-from-backup=true, are not bound or are being deleted are not counted. They must
	// not be among the instance's.
	// +optional
	Claims Expression `json:"claims,omitempty"`
}

// CloudNativePGBackup backs up a CloudNativePG Cluster.
type CloudNativePGBackup struct {
	// Namespace is CEL for the Cluster's namespace. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Cluster is CEL for the Cluster's name.
	Cluster Expression `json:"cluster"`

	// Method is barmanObjectStore (the default), volumeSnapshot or plugin.
	//
	// With barmanObjectStore, the Cluster needs spec.backup.barmanObjectStore. CloudNativePG has deprecated that method and
	// announced its removal for 1.32, so the command validate warns of it.
	//
	// With volumeSnapshot, the Cluster needs spec.backup.volumeSnapshot. Unless that has online set to false, it also needs the
	// Barman plugin or an object store for its WAL. A cold snapshot counts only a minute after it has completed, so that its
	// server is back before the change. The command prune deletes a Backup's VolumeSnapshots only if the Cluster's
	// spec.backup.volumeSnapshot.snapshotOwnerReference is backup.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(barmanObjectStore|volumeSnapshot|plugin)\s*$`
	Method string `json:"method,omitempty"`

	// Plugin is the plugin's name, for the method plugin. The Cluster must have that plugin. For barman-cloud.cloudnative-pg.io it
	// needs isWALArchiver and a barmanObjectName there. Only that plugin's backups can be restored.
	// +optional
	Plugin string `json:"plugin,omitempty"`
}

// StackGresBackup backs up an SGCluster.
type StackGresBackup struct {
	// Namespace is CEL for the SGCluster's namespace. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Cluster is CEL for the SGCluster's name.
	Cluster Expression `json:"cluster"`
}

// VolumeSnapshotBackup takes a CSI snapshot of one volume.
type VolumeSnapshotBackup struct {
	// Namespace is CEL for the claim's namespace. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Claim is CEL for the PersistentVolumeClaim's name.
	Claim Expression `json:"claim"`

	// ClassName is the VolumeSnapshotClass. Unset, the driver's default is used.
	// +optional
	ClassName string `json:"className,omitempty"`
}

// CustomBackup describes any backend that backs up by creating an object.
type CustomBackup struct {
	Task `json:",inline"`

	// Namespace is CEL for the namespace of the backup and of a restore. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// FinishedAt is CEL that reads the time of the backup from resource. Unset, its creation time counts.
	// +optional
	FinishedAt Expression `json:"finishedAt,omitempty"`

	// Restore makes a new object from a backup. Its template also sees backup, original and name, which is the new object's name.
	// Unset, restores are refused.
	// +optional
	Restore *CustomRestore `json:"restore,omitempty"`
}

// A Task is an object to create and the tests of its outcome, which see it as resource.
type Task struct {
	TypeRef `json:",inline"`

	// Spec is a template of the object's spec. A string may hold ${CEL}. A string that is exactly one expression takes the type of
	// the result. Its field is left out if that is null or an empty optional. $${ is a literal ${.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`

	// Succeeded is CEL that is true once the object, which it sees as resource, has done its work.
	Succeeded Expression `json:"succeeded"`

	// Failed is CEL that is true once the object has failed, which ends the wait early. Unset, only the timeout does.
	// +optional
	Failed Expression `json:"failed,omitempty"`

	// Message is CEL that reads the object's own words about a failure or a delay.
	// +optional
	Message Expression `json:"message,omitempty"`
}

// A CustomRestore is a Task whose template also sees backup, original and name.
type CustomRestore struct {
	Task `json:",inline"`

	// Original is CEL for the name of an object of the restore's kind. The template sees that object as original.
	// +optional
	Original Expression `json:"original,omitempty"`

	// Refuse is CEL that says why a backup cannot be restored, or gives '' if it can. It sees backup and original.
	// +optional
	Refuse Expression `json:"refuse,omitempty"`
}
