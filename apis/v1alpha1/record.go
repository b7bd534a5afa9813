package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A MaintenanceRecord holds the state of one instance under one policy. The
// functions write it; people read it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=mrec,categories=maintenance
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:selectablefield:JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version.current`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.status.version.target`
// +kubebuilder:printcolumn:name="Next window",type=string,JSONPath=`.status.nextWindow`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision.current`,priority=1
// +kubebuilder:printcolumn:name="Target revision",type=string,JSONPath=`.status.revision.target`,priority=1
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=`.status.wave`,priority=1
// +kubebuilder:printcolumn:name="End of life",type=string,JSONPath=`.status.endOfLife.date`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
type MaintenanceRecord struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RecordSpec `json:"spec"`
	// +optional
	Status RecordStatus `json:"status"`
}

// MaintenanceRecordList is a list of records.
// +kubebuilder:object:root=true
type MaintenanceRecordList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenanceRecord `json:"items"`
}

// RecordSpec says what a record is about.
// +structType=atomic
type RecordSpec struct {
	Policy   string      `json:"policy"`
	Instance InstanceRef `json:"instance"`
}

// An InstanceRef identifies an instance.
type InstanceRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// ClusterScoped is true where the record's namespace is not the instance's.
	// +optional
	ClusterScoped bool `json:"clusterScoped,omitempty"`
}

// RecordStatus is atomic, so that each Operation replaces it whole and
// managedFields does not grow.
// +structType=atomic
type RecordStatus struct {
	Phase   Phase  `json:"phase,omitempty"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	// +optional
	Version Movement `json:"version,omitzero"`
	// +optional
	Revision Movement `json:"revision,omitzero"`

	// NextWindow is the start of the next usable window, while the instance waits for one.
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`

	Wave string `json:"wave,omitempty"`

	// Run is the attempt in flight.
	Run *Run `json:"run,omitempty"`

	// LastSlot is the last grant that the instance took up or gave back.
	LastSlot string `json:"lastSlot,omitempty"`

	// BehindSince is when the instance got the target that it waits for.
	BehindSince *metav1.Time `json:"behindSince,omitempty"`

	// SuspendedSince is when the suspension that stands began.
	SuspendedSince *metav1.Time `json:"suspendedSince,omitempty"`

	// Announced lists the targets whose notice period has begun.
	Announced []Announcement `json:"announced,omitempty"`

	// EndOfLife is set once the end of the version's release cycle is near.
	EndOfLife *EndOfLife `json:"endOfLife,omitempty"`

	// Notices are those of the policy's rules that are true of the instance.
	Notices []Notice `json:"notices,omitempty"`

	// DeferralWarnedAt is when the tenant was told that maxDeferral is running out.
	DeferralWarnedAt *metav1.Time `json:"deferralWarnedAt,omitempty"`

	// UnhealthySince is set while a target soaks on an instance that is unhealthy.
	UnhealthySince *metav1.Time `json:"unhealthySince,omitempty"`

	// UnhealthySpells are the last times, within an hour, at which it turned unhealthy in that soak.
	// Three are a crash loop, and stay until the next change.
	UnhealthySpells []metav1.Time `json:"unhealthySpells,omitempty"`

	// Setback is a failed attempt that changed nothing. The next waits for a new window.
	Setback *Setback `json:"setback,omitempty"`

	// BackupSetback is a scheduled backup that failed.
	BackupSetback *Setback `json:"backupSetback,omitempty"`

	// Failure is why a person must act.
	Failure *Failure `json:"failure,omitempty"`

	// Blocked lists the targets that are not tried here again until someone clears them.
	Blocked []BlockedTarget `json:"blocked,omitempty"`

	// UnknownStamp is set while the instance's last-write annotation tells of a failure that this record does not have.
	UnknownStamp *UnknownStamp `json:"unknownStamp,omitempty"`

	// LastBackup is the newest backup that was proven.
	LastBackup *Backup `json:"lastBackup,omitempty"`

	// Request is the state of the tenant's target-version and target-time.
	Request *UpgradeRequest `json:"request,omitempty"`

	// Watched is set when a WatchOperation made the last write.
	Watched *Watched `json:"watched,omitempty"`

	// History holds the last 10 runs, the newest first.
	History []PastRun `json:"history,omitempty"`

	// ScheduledBackup is the last run of backup.every, which the history leaves out.
	ScheduledBackup *PastRun `json:"scheduledBackup,omitempty"`

	// News holds the last 20 pieces, the newest first. A write drops those that are older than a week.
	News []News `json:"news,omitempty"`
}

// A Movement is where an instance is and, if there is somewhere to go, where it is going.
type Movement struct {
	// +optional
	Current string `json:"current,omitempty"`
	// +optional
	Target string `json:"target,omitempty"`
}

// Values are the maintained fields that a run moves. The others are empty.
type Values struct {
	// +optional
	Version string `json:"version,omitempty"`
	// +optional
	Revision string `json:"revision,omitempty"`
	// Pin is the value of the policy's pinLabel, for an instance pinned by label.
	// +optional
	Pin string `json:"pin,omitempty"`
}

// RunSummary is what is true of a run from its start to the history.
type RunSummary struct {
	// +optional
	ID string `json:"id,omitempty"`
	// +optional
	Kind RunKind `json:"kind,omitempty"`
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`
	// +optional
	From Values `json:"from,omitzero"`
	// +optional
	To Values `json:"to,omitzero"`

	// RequestedBy is schedule, annotation, external, or request/NAME.
	// +optional
	RequestedBy string `json:"requestedBy,omitempty"`
	// Justification is the reason that came with a request.
	// +optional
	Justification string `json:"justification,omitempty"`
	// +optional
	SkippedGates []Gate `json:"skippedGates,omitempty"`
	// Note tells of evidence that the run went without.
	// +optional
	Note string `json:"note,omitempty"`

	// Backup is the one taken, or reused, before the change.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// RestoredFrom is the backup that a restore brings back.
	// +optional
	RestoredFrom *Backup `json:"restoredFrom,omitempty"`
	// RestoredInto is the new object of a restore beside the instance, as "Kind namespace/name".
	// +optional
	RestoredInto string `json:"restoredInto,omitempty"`

	// WrittenAt is when the change was first seen on the instance.
	// +optional
	WrittenAt *metav1.Time `json:"writtenAt,omitempty"`

	// Phases are those that the run has entered, in order.
	// +optional
	Phases []PhaseStart `json:"phases,omitempty"`
}

// A PhaseStart is when a run entered a phase.
type PhaseStart struct {
	Phase Phase       `json:"phase"`
	At    metav1.Time `json:"at"`
}

// A Run is one attempt on one instance, across many Operations.
type Run struct {
	RunSummary `json:",inline"`

	Phase Phase `json:"phase"`
	// PhaseSince is when the phase began.
	PhaseSince metav1.Time `json:"phaseSince"`
	// Deadline is when the phase fails.
	Deadline metav1.Time `json:"deadline"`

	// EvidenceFrom is the earliest time at which the last write can have landed.
	// +optional
	EvidenceFrom metav1.Time `json:"evidenceFrom,omitzero"`
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`
	// SmokeTested is true once the phase's smoke test has passed.
	// +optional
	SmokeTested bool `json:"smokeTested,omitempty"`

	// Attempt is the state of the backup that is being taken.
	// +optional
	Attempt *BackupAttempt `json:"attempt,omitempty"`

	// Sent is the last Job or restore that was asked for.
	// +optional
	Sent *Sent `json:"sent,omitempty"`

	// CalledOff is set while a write that was already sent may still land.
	// +optional
	CalledOff *CalledOff `json:"calledOff,omitempty"`

	// Cause is the failure that led to RollingBack.
	// +optional
	Cause string `json:"cause,omitempty"`
	// Recoverable is true where conditions or checks show the cause.
	// +optional
	Recoverable bool `json:"recoverable,omitempty"`

	// RolledBackAt is when the old values were first seen on the instance again.
	// +optional
	RolledBackAt *metav1.Time `json:"rolledBackAt,omitempty"`

	// +optional
	Restore *RestoreProgress `json:"restore,omitempty"`
}

// A PastRun is a run that has ended.
type PastRun struct {
	RunSummary `json:",inline"`

	// +optional
	FinishedAt metav1.Time `json:"finishedAt,omitzero"`
	Outcome    Outcome     `json:"outcome"`
	// +optional
	Message string `json:"message,omitempty"`
}

// Sent says when an object was first asked for.
type Sent struct {
	Name string      `json:"name"`
	At   metav1.Time `json:"at"`
}

// CalledOff is how a run will end unless its write lands after all.
type CalledOff struct {
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason"`
	Message string  `json:"message"`
}

// A Backup names a backend's object.
type Backup struct {
	// +optional
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`

	// Version is the one that the instance ran. It is unset for a backup that someone else took.
	// +optional
	Version string `json:"version,omitempty"`

	// FinishedAt is set once the backend has proven the backup.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// Snapshots outlive a K8up Backup object.
	// +optional
	Snapshots []Snapshot `json:"snapshots,omitempty"`
}

// A Snapshot is one volume or dump in a K8up repository.
type Snapshot struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

// A BackupAttempt is one try at a backup.
type BackupAttempt struct {
	// Number counts from 1.
	Number int32 `json:"number"`
	// NotBefore is the end of the back-off after a failure.
	// +optional
	NotBefore metav1.Time `json:"notBefore,omitzero"`
	// SentAt is when the backup was first asked for.
	// +optional
	SentAt *metav1.Time `json:"sentAt,omitempty"`
	// Seen is true once the object has existed, so that it is never made twice.
	// +optional
	Seen bool `json:"seen,omitempty"`
	// LastError is why the attempt before this one failed.
	// +optional
	LastError string `json:"lastError,omitempty"`
}

// RestoreProgress is the state of a restore.
type RestoreProgress struct {
	// Source is the backup that is restored.
	Source Backup `json:"source"`
	// +optional
	Step RestoreStep `json:"step,omitempty"`
	// RunningValue is what the stop field held, to be put back.
	// +optional
	RunningValue *apiextensionsv1.JSON `json:"runningValue,omitempty"`
	// Seen lists the backend's objects that have existed, so that none is made twice.
	// +optional
	Seen []string `json:"seen,omitempty"`
	// Done lists those that have succeeded.
	// +optional
	Done []string `json:"done,omitempty"`
}

// A Setback is an attempt that failed before it changed anything.
type Setback struct {
	At      metav1.Time `json:"at"`
	Reason  Reason      `json:"reason"`
	Message string      `json:"message"`
}

// A Failure keeps a record in the phase Failed.
type Failure struct {
	At      metav1.Time `json:"at"`
	Reason  Reason      `json:"reason"`
	Message string      `json:"message"`
	// Cause is the part of Message that says what happened. The rest, which says what to do, follows the policy and the instance.
	// +optional
	Cause string `json:"cause,omitempty"`

	// Recoverable failures end once conditions and checks pass for stableFor.
	// +optional
	Recoverable bool `json:"recoverable,omitempty"`
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`

	// RunningValue is what the stop field held before a restore that left the service stopped.
	// +optional
	RunningValue *apiextensionsv1.JSON `json:"runningValue,omitempty"`
}

// An UnknownStamp holds an instance whose record was lost, and with it the targets that were blocked there.
type UnknownStamp struct {
	Value string      `json:"value"`
	Since metav1.Time `json:"since"`
	// Accepted ends the hold: someone has run rollout retry, or another policy's record has the run.
	// +optional
	Accepted bool `json:"accepted,omitempty"`
}

// A BlockedTarget failed, or was undone, on this instance.
type BlockedTarget struct {
	Target string      `json:"target"`
	At     metav1.Time `json:"at"`
	Reason Reason      `json:"reason"`
}

// An UpgradeRequest is what became of a pair of annotations.
type UpgradeRequest struct {
	Version string       `json:"version"`
	Time    string       `json:"time"`
	State   RequestState `json:"state"`
	// +optional
	Message string `json:"message,omitempty"`
	// At is when the upgrade is due.
	// +optional
	At *metav1.Time `json:"at,omitempty"`
}

// Watched tells a tick to leave a record alone for a moment.
type Watched struct {
	At metav1.Time `json:"at"`
	// InstanceVersion is the resourceVersion that the watch saw. Older copies are ignored.
	InstanceVersion string `json:"instanceVersion"`
}
