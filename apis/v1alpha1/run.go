package v1alpha1

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RunSummary is what is true of a run from its start to the history.
type RunSummary struct {
	// ID identifies the run.
	// +optional
	ID string `json:"id,omitempty"`
	// Kind is Upgrade, Rollback, Restore, Backup, Reconfigure, Task, or External for someone else's change.
	// +optional
	Kind RunKind `json:"kind,omitempty"`
	// StartedAt is when the run began.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`
	// From has the values before the change.
	// +optional
	From Values `json:"from,omitzero"`
	// To has the values after the change.
	// +optional
	To Values `json:"to,omitzero"`
	// Field is where the run writes its version, even if the policy names another field later.
	// +optional
	Field VersionField `json:"field,omitzero"`

	// RequestedBy is schedule, annotation, external, soak, or request/NAME.
	// +optional
	RequestedBy string `json:"requestedBy,omitempty"`
	// Justification is the reason that came with a request.
	// +optional
	Justification string `json:"justification,omitempty"`
	// SkippedGates did not apply to the run.
	// +optional
	SkippedGates []Gate `json:"skippedGates,omitempty"`
	// Actions are the approval, resume, retry and request that let the run start.
	// +optional
	Actions []Action `json:"actions,omitempty"`
	// Note tells of evidence that the run went without.
	// +optional
	Note string `json:"note,omitempty"`
	// RecordLost is true if the run was taken up again from its slot, because its record was lost.
	// +optional
	RecordLost bool `json:"recordLost,omitempty"`

	// Inconclusive is true of a change or a task that ended without evidence either way. It is not held against its target.
	// +optional
	Inconclusive bool `json:"inconclusive,omitempty"`

	// Before has what the policy's queries gave before the change.
	// +optional
	Before []MetricValue `json:"before,omitempty"`

	// Evidence tells what the change did from what was there before.
	// +optional
	Evidence Evidence `json:"evidence,omitzero"`
	// Hooks are those that the run has come to, in order.
	// +optional
	Hooks []HookRun `json:"hooks,omitempty"`

	// Task is what a task's run has done.
	// +optional
	Task TaskProgress `json:"task,omitzero"`

	// Backup is the one taken, or reused, before the change.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// UpgradeBackup is the one from before the upgrade that a rollback undoes, where the rollback takes one of its own.
	// +optional
	UpgradeBackup *Backup `json:"upgradeBackup,omitempty"`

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

// A VersionField is a policy's spec.version.fieldPath and spec.version.object.
type VersionField struct {
	// Path is the field's path.
	Path string `json:"path"`
	// Object is the policy's version.object.
	// +optional
	Object string `json:"object,omitempty"`
}

// A PhaseStart is when a run entered a phase.
type PhaseStart struct {
	// Phase is the one entered.
	Phase Phase `json:"phase"`
	// At is when.
	At metav1.Time `json:"at"`
}

// A Run is one attempt on one instance, across many Operations.
type Run struct {
	RunSummary `json:",inline"`

	// Phase is the part of the run that is going on.
	Phase Phase `json:"phase"`
	// Stage is set only where the other fields do not tell which part of the phase the run is in.
	// +optional
	Stage string `json:"stage,omitempty"`
	// PhaseSince is when the phase began.
	PhaseSince metav1.Time `json:"phaseSince"`
	// Deadline is when the phase fails.
	Deadline metav1.Time `json:"deadline"`

	// SharedGroups are those of calendars in which the run keeps other policies waiting, as "calendar/spread/group".
	// +optional
	SharedGroups []string `json:"sharedGroups,omitempty"`

	// EvidenceFrom is the earliest time at which the last write can have landed.
	// +optional
	EvidenceFrom metav1.Time `json:"evidenceFrom,omitzero"`
	// HealthySince is when the instance became healthy in this phase.
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`
	// InOutage is true while an outage has put the deadline off.
	// +optional
	InOutage bool `json:"inOutage,omitempty"`
	// Outages counts those after which the phase got its time back.
	// +optional
	Outages int32 `json:"outages,omitempty"`

	// NeedsFinally is stored before the first Before hook is created. It is false again while the metrics are judged after the Finally hooks.
	// +optional
	NeedsFinally bool `json:"needsFinally,omitempty"`
	// HookRound is 1 once the run goes back after its Finally hooks, for which its hooks run a second time.
	// +optional
	HookRound int32 `json:"hookRound,omitempty"`

	// Ending is how the run goes into the history, once its Finally hooks have run.
	// +optional
	Ending *Ending `json:"ending,omitempty"`

	// SmokeTested is true once the phase's smoke test has passed.
	// +optional
	SmokeTested bool `json:"smokeTested,omitempty"`

	// SmokeTestStarted is true once its Job has shown a pod that has started.
	// +optional
	SmokeTestStarted bool `json:"smokeTestStarted,omitempty"`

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

	// Restore is how far a restore has come.
	// +optional
	Restore *RestoreProgress `json:"restore,omitempty"`
}

// A PastRun is a run that has ended.
type PastRun struct {
	RunSummary `json:",inline"`

	// FinishedAt is when the run ended.
	// +optional
	FinishedAt metav1.Time `json:"finishedAt,omitzero"`
	// Outcome is Succeeded, Cancelled, BackupFailed, HookFailed, WriteRejected, Superseded, Reverted, RolledBack or Failed.
	Outcome Outcome `json:"outcome"`
	// Message says how it ended.
	// +optional
	Message string `json:"message,omitempty"`
	// Previous is the id of the run before this one in the record's history, or "none". It shows a gap in an archive.
	// +optional
	Previous string `json:"previous,omitempty"`
}

// NoPreviousRun marks the first run of a history.
const NoPreviousRun = "none"

// Sent says when an object was first asked for.
type Sent struct {
	// Name is the object's.
	Name string `json:"name"`
	// At is when it was first asked for.
	At metav1.Time `json:"at"`
	// Seen is true once the object has existed, so that it is never made twice.
	// +optional
	Seen bool `json:"seen,omitempty"`
}

// CalledOff is how a run will end unless its write lands after all.
type CalledOff struct {
	// Outcome is the one that the run will have.
	Outcome Outcome `json:"outcome"`
	// Reason says in one word why it was called off.
	Reason Reason `json:"reason"`
	// Message explains the reason.
	Message string `json:"message"`
}

// A Backup names a backend's object.
type Backup struct {
	// Namespace is the backup's.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the backup's.
	Name string `json:"name"`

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
	// ID is the snapshot's.
	ID string `json:"id"`
	// Path is what it holds.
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

// A HookState is how far a hook has come.
type HookState string

// The states of a hook.
const (
	HookRunning   HookState = "Running"
	HookSucceeded HookState = "Succeeded"
	HookFailed    HookState = "Failed"
	HookSkipped   HookState = "Skipped"
)

// A HookRun is one hook in one run.
type HookRun struct {
	// Name is the hook's.
	Name string `json:"name"`
	// State is Running, Succeeded, Failed or Skipped.
	State HookState `json:"state"`
	// Round is the run's hookRound when the hook began.
	// +optional
	Round int32 `json:"round,omitempty"`
	// Object is "namespace/name".
	// +optional
	Object string `json:"object,omitempty"`
	// Message says why it failed.
	// +optional
	Message string `json:"message,omitempty"`
	// Seen is true once the object has existed.
	// +optional
	Seen bool `json:"seen,omitempty"`
	// Started is true once its Job has shown a pod that has started.
	// +optional
	Started bool `json:"started,omitempty"`
	// Extensions counts how often a Finally hook got a new deadline, because its object had not yet been made.
	// +optional
	Extensions int32 `json:"extensions,omitempty"`
}

// An Ending is an outcome that is decided, and not yet in the history.
type Ending struct {
	// At is when the outcome was decided.
	At metav1.Time `json:"at"`
	// Outcome is the one that the run will have.
	Outcome Outcome `json:"outcome"`
	// Message says how it ended.
	// +optional
	Message string `json:"message,omitempty"`
	// Setback makes the next attempt wait for a new window.
	// +optional
	Setback Reason `json:"setback,omitempty"`
	// Failure leaves the instance in the phase Failed.
	// +optional
	Failure *Failure `json:"failure,omitempty"`
	// Healthy is true if the instance was verified, which ends an earlier failure.
	// +optional
	Healthy bool `json:"healthy,omitempty"`
}

// A MetricValue is what one query gave, as decimal numbers. Either is empty if there was none.
type MetricValue struct {
	// Name is the query's.
	Name string `json:"name"`
	// Value is the instance's.
	// +optional
	Value string `json:"value,omitempty"`
	// Others is the median of the control group.
	// +optional
	Others string `json:"others,omitempty"`
}

// A StopSetting is a field, and the value with which it stops a service.
type StopSetting struct {
	// FieldPath names the field.
	FieldPath string `json:"fieldPath"`
	// Value stops the service.
	Value apiextensionsv1.JSON `json:"value"`
}

// RestoreProgress is the state of a restore.
type RestoreProgress struct {
	// Source is the backup that is restored.
	Source Backup `json:"source"`
	// Step is Stopping, Copying or Starting. Only a restore in place stops and starts the service.
	// +optional
	Step RestoreStep `json:"step,omitempty"`
	// RunningValue is what the stop field held, to be put back.
	// +optional
	RunningValue *apiextensionsv1.JSON `json:"runningValue,omitempty"`
	// Stop is how the service was stopped, in case the policy ceases to say so.
	// +optional
	Stop *StopSetting `json:"stop,omitempty"`
	// Resumes is the run whose copy this one follows, because that run made way for a rollback.
	// +optional
	Resumes string `json:"resumes,omitempty"`
	// Seen lists the backend's objects that have existed, so that none is made twice.
	// +optional
	Seen []string `json:"seen,omitempty"`
	// Done lists those that have succeeded.
	// +optional
	Done []string `json:"done,omitempty"`
}

// Unchanged is true of the run of an unchanged hotfix, whose revision changes nothing on the instance.
func (r *RunSummary) Unchanged() bool { return r.Skips(SkipUnchanged) }

// Skips tells whether the run passes a gate unasked.
func (r *RunSummary) Skips(gate Gate) bool { return slices.Contains(r.SkippedGates, gate) }
