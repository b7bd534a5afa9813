package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A MaintenanceRecord holds the state of one instance under one policy. The functions write it, and people read it. It is named
// POLICY.INSTANCE, with a hash if that is too long. It lives in its instance's namespace, and is deleted with the instance. It gets
// that owner only when it is created.
//
// Each write to an instance sets the annotation maintenance.fn.crossplane.io/last-write. After a restore of the cluster, a record is
// kept if its instance has the annotation of the record's last change. Otherwise the instance counts as a new one.
//
// If a record is lost after an upgrade or a rollback was written, that run is taken up again with its hooks, and its note says so.
// Its backup is found again and proven anew, as is that of an instance which had failed. A backup that was reused under reuseWithin
// is not found. If nothing was written, the upgrade starts afresh. Under a policy with Before and Finally hooks, the run is first
// called off, and its Finally hooks run.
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

	// Spec says which policy and which instance the record is about.
	Spec RecordSpec `json:"spec"`
	// Status is where the instance stands, and what has happened to it.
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
	// Policy is the name of the MaintenancePolicy.
	Policy string `json:"policy"`
	// Instance identifies the maintained object.
	Instance InstanceRef `json:"instance"`
}

// An InstanceRef identifies an instance.
type InstanceRef struct {
	// APIVersion is the instance's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the instance's kind.
	Kind string `json:"kind"`
	// Name is the instance's name.
	Name string `json:"name"`
	// UID tells the instance from a later one of the same name.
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
	// Phase is where the instance stands. Failed needs a person. An instance that the policy ceases to select is Unmanaged, unless its
	// run then fails. It is then Failed until it is healthy.
	Phase Phase `json:"phase,omitempty"`
	// Reason says in one word why the instance is in its phase, such as WindowClosed.
	Reason Reason `json:"reason,omitempty"`
	// Message says what has happened, and the safest next step. Of a failure it has the condition's type and reason, and the object's
	// status.phase or status.state. The controller's own words are only in quotes.
	Message string `json:"message,omitempty"`

	Conditioned `json:",inline"`

	// Version is the instance's version, and the one that it should move to.
	// +optional
	Version Movement `json:"version,omitzero"`
	// Revision is the instance's Composition revision, and the one that it should move to.
	// +optional
	Revision Movement `json:"revision,omitzero"`

	// Pending lists the settings whose desired value has not been applied, each with its date or with what holds it.
	Pending []PendingSetting `json:"pending,omitempty"`
	// BlockedSettings are the values that failed here, or that the API server refused. They are not tried again.
	BlockedSettings []BlockedSetting `json:"blockedSettings,omitempty"`
	// SettingsSetback is a failed attempt at the settings that changed nothing. The next waits for a new window.
	SettingsSetback *Setback `json:"settingsSetback,omitempty"`
	// ReconfiguredAt is the end of the last run that left other settings on the instance. Its watch counts from then.
	ReconfiguredAt *metav1.Time `json:"reconfiguredAt,omitempty"`

	// Tasks says when each task was last done, when it is due, and why it has failed. It lists those that are due or have had a run.
	Tasks []TaskStatus `json:"tasks,omitempty"`
	// TasksAnnouncedFor is the start of the last window whose tasks were announced.
	TasksAnnouncedFor *metav1.Time `json:"tasksAnnouncedFor,omitempty"`

	// NextWindow is the start of the next usable window, while the instance waits for one.
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`

	// NotBefore is the earliest start of the next upgrade. It allows for windows, freezes, the rest, the notice, minimumAge, a
	// suspension with a date, maxDeferral, a request, the canary, earlier waves, those who go first in a group, and the wait after a
	// failed attempt. It is unset while the upgrade waits for a person.
	//
	// The upgrade can come later, because this date does not know the queue for slots and rehearsals, or the runs of other policies. It
	// comes sooner only if something changes, such as by a hotfix. While the rollout holds the upgrade, the date may be up to 15 minutes
	// early, so that a small delay does not rewrite every record.
	NotBefore *metav1.Time `json:"notBefore,omitempty"`

	// Window is the one that applies to the instance: its own, or else the policy's. It is in timeZone unless it names another zone.
	Window string `json:"window,omitempty"`
	// TimeZone is the zone in which window is read.
	TimeZone string `json:"timeZone,omitempty"`

	// Freeze is the one that holds the instance, while the reason is Frozen.
	Freeze *HoldingFreeze `json:"freeze,omitempty"`

	// ObserveOnly is true while the policy has mode: Observe. No run starts at the record's dates then.
	// +optional
	ObserveOnly bool `json:"observeOnly,omitempty"`

	// Wave is the name of the instance's wave.
	Wave string `json:"wave,omitempty"`

	// Run is the attempt that is in progress.
	Run *Run `json:"run,omitempty"`

	// LastSlot is the last grant that the instance took up or gave back.
	LastSlot string `json:"lastSlot,omitempty"`

	// BehindSince is when the instance got the target that it waits for.
	BehindSince *metav1.Time `json:"behindSince,omitempty"`

	// YieldedAt is when it first let another policy go ahead in a calendar's group, since its last run.
	YieldedAt *metav1.Time `json:"yieldedAt,omitempty"`
	// SuspendedSince is when the suspension that stands began.
	SuspendedSince *metav1.Time `json:"suspendedSince,omitempty"`

	// Announced lists the targets whose notice period has begun. Each target has its own period. If a newer target could only start
	// later, the announced one goes first. After a rollback, another attempt is announced anew.
	//
	// The announcement also names the settings and the tasks that are due in that window. A window that has only tasks gets one
	// announcement.
	Announced []Announcement `json:"announced,omitempty"`

	// EndOfLife is set once the end of the version's release cycle is near.
	EndOfLife *EndOfLife `json:"endOfLife,omitempty"`

	// JudgedBy is the version by which the instance's exposure is judged. It is set while the policy has advisories, and a receiver gets
	// a Summary. So every record is written once when the first receiver asks for one, and once when the last one stops.
	JudgedBy *JudgedBy `json:"judgedBy,omitempty"`

	// Notices are those of the policy's rules that are true of the instance.
	Notices []Notice `json:"notices,omitempty"`

	// DeferralWarnedAt is when the tenant was told that maxDeferral is running out.
	DeferralWarnedAt *metav1.Time `json:"deferralWarnedAt,omitempty"`

	// DeferralEndsAt is when the tenant's own window and suspension cease to put the upgrade off.
	DeferralEndsAt *metav1.Time `json:"deferralEndsAt,omitempty"`

	// UnhealthySince is set while an instance is unhealthy in the watch of its last upgrade.
	UnhealthySince *metav1.Time `json:"unhealthySince,omitempty"`

	// UnhealthySpells are the last times, within an hour, at which it turned unhealthy in that watch.
	// Three are a crash loop, and stay until the next change.
	UnhealthySpells []metav1.Time `json:"unhealthySpells,omitempty"`

	// NotYetHealthy is true until a new instance is first seen healthy. Until then it tells nothing of an outage.
	// +optional
	NotYetHealthy bool `json:"notYetHealthy,omitempty"`

	// Accepted is true once a person has accepted the last upgrade without its metrics. The instance is then no proof for its wave.
	// +optional
	Accepted bool `json:"accepted,omitempty"`

	// Metrics is what the last tick found, if a check of the metrics did not pass.
	// +optional
	Metrics *MetricFinding `json:"metrics,omitempty"`

	// Groups has the instance's group in each spread of the policy.
	// +optional
	Groups map[string]string `json:"groups,omitempty"`

	// Preflight is the precheck that fails, while the instance has a target.
	// +optional
	Preflight *Notice `json:"preflight,omitempty"`

	// Setback is a failed attempt at an upgrade that changed nothing. The next waits for a new window.
	Setback *Setback `json:"setback,omitempty"`

	// BackupSetback is a scheduled backup that failed.
	BackupSetback *Setback `json:"backupSetback,omitempty"`

	// Failure says why the instance is in the phase Failed.
	Failure *Failure `json:"failure,omitempty"`

	// Blocked lists the targets that are not tried here again until someone runs rollout retry.
	Blocked []BlockedTarget `json:"blocked,omitempty"`

	// UnknownStamp is set while the instance's last-write annotation shows a rollback, or the fleet lists a failure here, that no record
	// has. The record then says StateLost. Only this instance is held, because a tenant can write that annotation too.
	UnknownStamp *UnknownStamp `json:"unknownStamp,omitempty"`

	// FleetHasHalt is set on up to three records while the fleet holds a person's halt. The loss of the fleet is then noticed, even if
	// it has had no run.
	FleetHasHalt bool `json:"fleetHasHalt,omitempty"`

	// LastBackup is the newest backup that was proven.
	LastBackup *Backup `json:"lastBackup,omitempty"`

	// LastRestored is the last time that a backup of the instance was restored with success, by a rehearsal or a restore.
	LastRestored *Restored `json:"lastRestored,omitempty"`

	// Rehearsal is the one in progress.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
	// Rehearsed has the last result of a rehearsal for up to 5 targets, and those of requests, the newest first.
	Rehearsed []PastRehearsal `json:"rehearsed,omitempty"`
	// RehearsalSetback is set while rehearsals come to no verdict.
	RehearsalSetback *RehearsalSetback `json:"rehearsalSetback,omitempty"`
	// RehearsedAt is when the last one ended. No run reuses a backup from before.
	RehearsedAt *metav1.Time `json:"rehearsedAt,omitempty"`
	// LastRehearsal is the last grant of a rehearsal that the instance took up or gave back.
	LastRehearsal string `json:"lastRehearsal,omitempty"`

	// Request is the state of the tenant's target-version and target-time.
	Request *UpgradeRequest `json:"request,omitempty"`
	// DueRequest is the state of the tenant's request for what is due.
	DueRequest *DueRequest `json:"dueRequest,omitempty"`

	// Watched is set when a WatchOperation made the last write.
	Watched *Watched `json:"watched,omitempty"`

	// LastChange is the last upgrade or rollback that was written, with its backup and the ends of its soak and its watch. It stays when
	// the history drops that run. An unchanged hotfix is here only if it has left the instance Failed. It is stored in packed.
	LastChange *Change `json:"lastChange,omitempty"`
	// EarlierUpgrades are the last upgrade of the version and the last one of the revision, where lastChange is another run.
	// They are stored in packed.
	EarlierUpgrades []PastRun `json:"earlierUpgrades,omitempty"`
	// UnchangedRevisions are the last 5 that the instance has taken with an unchanged hotfix. It proves nothing about them.
	// +optional
	UnchangedRevisions []UnchangedRevision `json:"unchangedRevisions,omitempty"`
	// History holds the last 10 runs, the newest first. Beside packed, it shows only the id, kind, finishedAt, outcome and message of
	// the newest.
	History []PastRun `json:"history,omitempty"`
	// Packed holds the fields history, lastChange, earlierUpgrades, scheduledBackup and news. As objects, they would take more of
	// Crossplane's memory than a large fleet can spare.
	//
	// It is JSON, compressed with gzip and encoded with base64, so `base64 -d | gunzip` reads it. `kubectl maintenance history` shows the
	// runs. A Go program that reads a record with this project's types gets those fields unpacked.
	Packed string `json:"packed,omitempty"`
	// HistorySince is set where the record has begun its history anew, as it does for a new instance of the same name.
	HistorySince *metav1.Time `json:"historySince,omitempty"`

	// ScheduledBackup is the last run of backup.every, which the history leaves out. It is stored in packed.
	ScheduledBackup *PastRun `json:"scheduledBackup,omitempty"`

	// News holds the last 20 pieces, the newest first. A write drops those that are older than a week. They are stored in packed.
	//
	// Each piece is also sent as an Event on the instance. An Event may report a write that then has to be repeated, and may itself be
	// repeated. One that is lost by a WatchOperation or in a crash of Crossplane is not sent again.
	News []News `json:"news,omitempty"`

	// Quotes hold what controllers said about the last four failures of runs and rehearsals, the newest first. A write drops those that
	// are older than a week. Such words may hold a secret that redaction misses, so no message, Event or piece of news repeats them.
	// kubectl maintenance explain shows them.
	Quotes []Quote `json:"quotes,omitempty"`
}

// JudgedBy is what an instance's exposure is judged by. It names no advisory, so that a new one rewrites no record.
type JudgedBy struct {
	// Version is the one that the instance runs.
	// +optional
	Version string `json:"version,omitempty"`
	// UnverifiedFrom is the version from before an upgrade that is not verified. Its flaws still count.
	// +optional
	UnverifiedFrom string `json:"unverifiedFrom,omitempty"`
	// Unknown is true if the instance may have more flaws than these versions show.
	// +optional
	Unknown bool `json:"unknown,omitempty"`
}

// A Quote is a controller's own message, without the secrets that could be recognised.
type Quote struct {
	// At is when the message was noted.
	At metav1.Time `json:"at"`
	// About is the object that had the message.
	About string `json:"about"`
	// Message is the controller's text.
	Message string `json:"message"`
}

// A Movement is where an instance is and, if there is somewhere to go, where it is going.
type Movement struct {
	// Current is what the instance has.
	// +optional
	Current string `json:"current,omitempty"`
	// Target is what it should move to, if anything.
	// +optional
	Target string `json:"target,omitempty"`
}

// Values are the maintained fields that a run moves. The others are empty.
type Values struct {
	// Version is the service's version.
	// +optional
	Version string `json:"version,omitempty"`
	// Digest goes with the version, for an image that is pinned by one.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Revision names a CompositionRevision.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Pin is the value of the policy's pinLabel, for an instance pinned by label.
	// +optional
	Pin string `json:"pin,omitempty"`
	// Settings is a list, whose entries have name, fieldPath, value and oneWay.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Settings SettingValues `json:"settings,omitzero"`
	// Task is the name of the task that a run carries out.
	// +optional
	Task string `json:"task,omitempty"`
}

// A MetricFinding is a check that is false, or that cannot be judged.
type MetricFinding struct {
	// Unhealthy is true if the check is false. Otherwise it cannot be judged.
	// +optional
	Unhealthy bool `json:"unhealthy,omitempty"`
	// WasUnhealthy is true of a check that was false when it could last be judged.
	// +optional
	WasUnhealthy bool `json:"wasUnhealthy,omitempty"`
	// Since is when that was first found.
	Since metav1.Time `json:"since"`
	// Message names the check.
	Message string `json:"message"`
}

// A Setback is an attempt that failed before it changed anything.
type Setback struct {
	// At is when the attempt failed.
	At metav1.Time `json:"at"`
	// Reason says in one word what failed.
	Reason Reason `json:"reason"`
	// Message says what happened.
	Message string `json:"message"`
}

// A Failure keeps a record in the phase Failed.
type Failure struct {
	// At is when the instance failed.
	At metav1.Time `json:"at"`
	// Reason says in one word what failed.
	Reason Reason `json:"reason"`
	// Message says what happened, and what to do.
	Message string `json:"message"`
	// Cause is the part of message that says what happened. The rest follows the policy and the instance.
	// +optional
	Cause string `json:"cause,omitempty"`

	// Recoverable failures end once conditions and checks pass for stableFor.
	// +optional
	Recoverable bool `json:"recoverable,omitempty"`
	// HealthySince is when the instance became healthy again.
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`
	// UnhealthySince is set once there is evidence against an inconclusive upgrade.
	// +optional
	UnhealthySince *metav1.Time `json:"unhealthySince,omitempty"`

	// AwaitsArrival is true while nothing shows that the service has the change. Health alone then ends no failure.
	// +optional
	AwaitsArrival bool `json:"awaitsArrival,omitempty"`
	// Deselected is true if the policy no longer selected the instance when its run failed. The record still says Failed.
	// +optional
	Deselected bool `json:"deselected,omitempty"`

	// RunningValue is what the stop field held before a restore that left the service stopped.
	// +optional
	RunningValue *apiextensionsv1.JSON `json:"runningValue,omitempty"`
	// Stop is how the service was stopped, in case the policy ceases to say so.
	// +optional
	Stop *StopSetting `json:"stop,omitempty"`
}

// An UnknownStamp holds an instance whose record was lost, and with it the targets that were blocked there.
type UnknownStamp struct {
	// Value is that of the annotation.
	Value string `json:"value"`
	// Since is when the loss was noticed.
	Since metav1.Time `json:"since"`
	// Accepted ends the hold: someone has run rollout retry, or another policy's record has the run.
	// +optional
	Accepted bool `json:"accepted,omitempty"`
}

// A BlockedTarget failed, or was undone, on this instance.
type BlockedTarget struct {
	// Target is the version or the revision.
	Target string `json:"target"`
	// At is when it was blocked.
	At metav1.Time `json:"at"`
	// Reason says why.
	Reason Reason `json:"reason"`
}

// Watched tells a tick to leave a record alone for a moment.
type Watched struct {
	// At is when the WatchOperation wrote.
	At metav1.Time `json:"at"`
	// InstanceVersion is the resourceVersion that the watch saw. Older copies are ignored.
	InstanceVersion string `json:"instanceVersion"`
}

// A HoldingFreeze keeps the runs of an instance from starting.
type HoldingFreeze struct {
	// +optional
	Name string `json:"name,omitempty"`
	// Calendar is empty for a freeze of the policy.
	// +optional
	Calendar string      `json:"calendar,omitempty"`
	Until    metav1.Time `json:"until"`
}
