package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A MaintenanceFleet holds what is true of a whole service. It is named after
// its policy. The functions write its status and the CLI its spec; keep it out of Git.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mfleet,categories=maintenance
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.counts.instances`
// +kubebuilder:printcolumn:name="Up to date",type=integer,JSONPath=`.status.counts.upToDate`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.counts.waiting`
// +kubebuilder:printcolumn:name="In flight",type=integer,JSONPath=`.status.counts.inFlight`
// +kubebuilder:printcolumn:name="Suspended",type=integer,JSONPath=`.status.counts.suspended`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.counts.failed`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
type MaintenanceFleet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the decisions that were made with the CLI, where GitOps does not revert them.
	// +optional
	Spec FleetSpec `json:"spec,omitzero"`
	// Status is what the last tick found, and how far each rollout has come.
	// +optional
	Status FleetStatus `json:"status"`
}

// MaintenanceFleetList is a list of fleets.
// +kubebuilder:object:root=true
type MaintenanceFleetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenanceFleet `json:"items"`
}

// FleetSpec holds decisions made from the CLI, where GitOps does not revert them.
type FleetSpec struct {
	Decisions `json:",inline"`

	// Retry clears failures and blocked targets on records.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Retry []Retry `json:"retry,omitempty"`

	// Cancel names requests that start no more runs.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Cancel []string `json:"cancel,omitempty"`

	// Actions are the last 200 things that people did with the CLI, the oldest first. They decide nothing.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Actions []Action `json:"actions,omitempty"`

	// HaltedWithAll is true while the halt of the whole policy is the one of rollout halt --all.
	// It keeps rollout resume --all from lifting a halt that had another cause.
	// +optional
	HaltedWithAll bool `json:"haltedWithAll,omitempty"`

	// LiftedHalts has the ids of those of status.inheritedHalts that rollout resume has lifted.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	LiftedHalts []string `json:"liftedHalts,omitempty"`

	// StateLossAccepted lets upgrades start again after StateLost. It is a copy of status.stateLostAt.
	// +optional
	StateLossAccepted *metav1.Time `json:"stateLossAccepted,omitempty"`
}

// A Retry clears what went wrong up to a time.
type Retry struct {
	// Instance is "namespace/name", or a cluster-scoped name. Unset, all are meant.
	// +optional
	Instance string `json:"instance,omitempty"`
	// Target limits the retry to one blocked target.
	// +optional
	Target string `json:"target,omitempty"`
	// At is the time up to which failures are cleared.
	At metav1.Time `json:"at"`

	Signature `json:",inline"`
}

// FleetStatus is atomic, so that each Operation replaces it whole and
// managedFields does not grow.
// +structType=atomic
type FleetStatus struct {
	// Reason is set while something needs a person's attention.
	// +optional
	Reason Reason `json:"reason,omitempty"`
	// Message explains the reason. If another target needs a person too, it goes on to say so.
	// +optional
	Message string `json:"message,omitempty"`

	Conditioned `json:",inline"`

	// StateLostAt is when the fleet was found without its status, although the policy had run before.
	// No upgrade starts while it is set.
	// +optional
	StateLostAt *metav1.Time `json:"stateLostAt,omitempty"`

	// Counts are the instances by phase.
	// +optional
	Counts Counts `json:"counts"`
	// Reasons counts the instances by their record's reason.
	// +optional
	Reasons map[Reason]int32 `json:"reasons,omitempty"`

	// Budget is rollout.maxConcurrent as a count.
	// +optional
	Budget int32 `json:"budget,omitempty"`
	// Slots are the permissions to run, one for each instance that has one. A run starts only on a slot that is stored here.
	// +optional
	Slots []Slot `json:"slots,omitempty"`

	// Rehearsals are the permissions to make a copy. A rehearsal starts only on one that is stored here.
	// +optional
	Rehearsals []RehearsalSlot `json:"rehearsals,omitempty"`

	// Versions are those of the source in the variants that the instances run, the highest first.
	// Some of other variants are there too, to show what the instances pass over.
	// +optional
	Versions []AvailableVersion `json:"versions,omitempty"`
	// SourceError is set while the source cannot be read.
	// +optional
	SourceError string `json:"sourceError,omitempty"`

	// MetricsError is set while a query that an instance needs has no whole answer.
	// +optional
	MetricsError string `json:"metricsError,omitempty"`

	// Outage is the present one, or the last.
	// +optional
	Outage *Outage `json:"outage,omitempty"`

	// WaveSizes counts the members of each wave whose haltAfter is a percentage.
	// +optional
	WaveSizes map[string]int32 `json:"waveSizes,omitempty"`

	// Targets tell how far each target has come.
	// +optional
	Targets []TargetStatus `json:"targets,omitempty"`

	// InheritedHalts are up to 200 halts of the policies from which instances have come to this one.
	// +optional
	InheritedHalts []InheritedHalt `json:"inheritedHalts,omitempty"`

	// LastValidPolicy is what the fleet keeps of its policy, so that runs can end while the policy is invalid.
	// +optional
	LastValidPolicy LastValidPolicy `json:"lastValidPolicy,omitzero"`

	// Calendars is what the last tick found of the calendars, and what it tells the other policies.
	// +optional
	Calendars FleetCalendars `json:"calendars,omitzero"`

	// Requests are the hotfixes, rollbacks, restores and other requests that one-off Operations have stored. Each stays until a week
	// after it expires.
	// +optional
	Requests []Request `json:"requests,omitempty"`

	// Rejected names up to 100 objects that the API server would not let us write.
	// +optional
	Rejected []RejectedWrite `json:"rejected,omitempty"`

	// Composite is the kind behind the instances, where they are claims.
	// +optional
	Composite *CompositeKind `json:"composite,omitempty"`

	// Functions are up to 100 that the instances' revisions call. Another revision of one is news.
	// +optional
	Functions []ActiveFunction `json:"functions,omitempty"`

	// EndOfLife is what endoflife.date last said.
	// +optional
	EndOfLife []EndOfLife `json:"endOfLife,omitempty"`
	// EndOfLifeError is set while endoflife.date cannot be read.
	// +optional
	EndOfLifeError string `json:"endOfLifeError,omitempty"`

	// Advisories are what the feed last said.
	// +optional
	Advisories []Advisory `json:"advisories,omitempty"`
	// AdvisoriesError says why advisories may not have them all.
	// +optional
	AdvisoriesError string `json:"advisoriesError,omitempty"`
	// ExposureUnknown is set while it is not known of every instance whether an advisory affects it.
	// +optional
	ExposureUnknown string `json:"exposureUnknown,omitempty"`

	// News holds the last 100 pieces about the whole fleet, the newest first.
	// +optional
	News []News `json:"news,omitempty"`
	// Told lists what has been in the news and still stands, as "Kind target".
	// +optional
	Told []string `json:"told,omitempty"`

	// +optional
	Totals Totals `json:"totals,omitzero"`
	// +optional
	Tally Tally `json:"tally,omitzero"`
}

// An Outage is a time in which instances turned unhealthy that no run had touched.
type Outage struct {
	// Since is when the outage began.
	Since metav1.Time `json:"since"`
	// Cause says what shows the outage.
	Cause string `json:"cause"`
	// EndedAt is unset while the outage lasts.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// ByMetrics is true if a check of the metrics has shown it.
	// +optional
	ByMetrics bool `json:"byMetrics,omitempty"`
	// TimedOut is true if it ended by its timeout, for as long as those instances stay unhealthy.
	// +optional
	TimedOut bool `json:"timedOut,omitempty"`
}

// Lasts is false of an outage that has ended, and of nil.
func (o *Outage) Lasts() bool { return o != nil && o.EndedAt == nil }

// A CompositeKind is what an XRD says about a kind of claim.
type CompositeKind struct {
	TypeRef `json:",inline"`
	// Claim is the kind of the claims.
	Claim TypeRef `json:"claim"`
}

// Counts are instances by phase.
type Counts struct {
	// Instances counts all that the policy covers.
	// +optional
	Instances int32 `json:"instances"`
	// UpToDate counts those in the phase UpToDate.
	// +optional
	UpToDate int32 `json:"upToDate"`
	// PassingOver counts those of upToDate for which the source has something higher that they will not take.
	// +optional
	PassingOver int32 `json:"passingOver,omitempty"`
	// Unhealthy counts those of upToDate that are unhealthy.
	// +optional
	Unhealthy int32 `json:"unhealthy,omitempty"`
	// Waiting counts those that are not up to date, in a run, suspended or failed.
	// +optional
	Waiting int32 `json:"waiting"`
	// InFlight counts those that are in a run.
	// +optional
	InFlight int32 `json:"inFlight"`
	// Suspended counts those in the phase Suspended.
	// +optional
	Suspended int32 `json:"suspended"`
	// Failed counts those in the phase Failed.
	// +optional
	Failed int32 `json:"failed"`
}

// A Slot lets one instance have one run.
type Slot struct {
	// ID becomes the id of the run.
	ID string `json:"id"`
	// Instance is "namespace/name", or a cluster-scoped name.
	Instance string `json:"instance"`
	// UID tells the instance from a later one of the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// Kind is the kind of the run.
	Kind RunKind `json:"kind"`
	// Groups are those that the instance was in when it got the slot, by spread.
	// +optional
	Groups map[string]string `json:"groups,omitempty"`
	// SharedGroups are those of calendars that it was in then, as "calendar/spread/group".
	// +optional
	SharedGroups []string `json:"sharedGroups,omitempty"`
	// From is what the instance had. It lets a run be rolled back although its record was lost.
	// +optional
	From Values `json:"from,omitzero"`
	// To is what the run writes.
	// +optional
	To Values `json:"to,omitzero"`
	// RequestedBy is what asked for the run, as in the record's history.
	RequestedBy string `json:"requestedBy"`
	// HideReasons keeps the reasons that people gave off the run, because one of them names another tenant.
	// +optional
	HideReasons bool `json:"hideReasons,omitempty"`
	// SkippedGates are kept for a run whose record is lost.
	// +optional
	SkippedGates []Gate `json:"skippedGates,omitempty"`
}

// TargetStatus is the rollout of one version or revision.
type TargetStatus struct {
	// Target is a version, or a revision's name.
	Target string `json:"target"`
	// Revision is true where target names a revision.
	// +optional
	Revision bool `json:"revision,omitempty"`
	// Pin is the revision's value of the policy's pinLabel, or the numbers of a version that a pattern reads. People may use it in place of the name.
	// +optional
	Pin string `json:"pin,omitempty"`
	// Halted says why the target starts no more runs.
	// +optional
	Halted string `json:"halted,omitempty"`
	// Succeeded counts the instances that took the target, up to what slowStart needs.
	// +optional
	Succeeded int32 `json:"succeeded,omitempty"`
	// SoakAtMost shortens the soak of each wave, for a hotfix or a security fix.
	// +optional
	SoakAtMost *metav1.Duration `json:"soakAtMost,omitempty"`
	// Running counts the instances that still have a target which has failed.
	// +optional
	Running int32 `json:"running,omitempty"`
	// Undoable is true if a rollback on request would take some of them back.
	// +optional
	Undoable bool `json:"undoable,omitempty"`
	// WithdrawnAt is when someone asked to roll back all who took the target.
	// +optional
	WithdrawnAt *metav1.Time `json:"withdrawnAt,omitempty"`
	// HaltRestoredAt is when the target was halted again from the records, after the fleet had lost its status.
	// +optional
	HaltRestoredAt *metav1.Time `json:"haltRestoredAt,omitempty"`
	// Failures are those that count towards haltAfter.
	// +optional
	Failures []TargetFailure `json:"failures,omitempty"`
	// Waves tell how far each wave has come with the target.
	// +optional
	Waves []WaveStatus `json:"waves,omitempty"`
	// Canaries are the single instances that prove the target where no wave does.
	// +optional
	Canaries []Canary `json:"canaries,omitempty"`
	// TakenUnchanged is true once an unchanged hotfix has given the revision to some instance.
	// +optional
	TakenUnchanged bool `json:"takenUnchanged,omitempty"`
	// AcceptedRemovals are the kinds of composed resource that the revision may remove, because a person has resumed it.
	// +optional
	AcceptedRemovals []string `json:"acceptedRemovals,omitempty"`
}

// A Canary is the first instance to take a target: of a policy without waves, or of a wave that follows one which proved nothing.
type Canary struct {
	// Wave is the instance's.
	// +optional
	Wave string `json:"wave,omitempty"`
	// Instance is "namespace/name", or a cluster-scoped name.
	Instance string `json:"instance"`
	// SoakingSince is the time from which it has been healthy on the target.
	// +optional
	SoakingSince *metav1.Time `json:"soakingSince,omitempty"`
	// Soaked lets the others have the target.
	// +optional
	Soaked bool `json:"soaked,omitempty"`
}

// A TargetFailure counts towards haltAfter.
type TargetFailure struct {
	// Instance is "namespace/name", or a cluster-scoped name.
	Instance string `json:"instance"`
	// Run is the id of the run that gave the instance the target.
	Run string `json:"run"`
	// At is when the target failed.
	At metav1.Time `json:"at"`
	// UID tells the instance from a later one of the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// Wave is the instance's, if that has a haltAfter of its own.
	// +optional
	Wave string `json:"wave,omitempty"`
	// InSoak is true if the instance turned unhealthy in its soak.
	// +optional
	InSoak bool `json:"inSoak,omitempty"`
	// Removed lists the kinds of composed resource that the revision removed. One such failure halts it.
	// +optional
	Removed []string `json:"removed,omitempty"`
	// Cause is set where the run succeeded, so that the record's history does not tell it.
	// +optional
	Cause string `json:"cause,omitempty"`
}

// WaveStatus is how far one wave has come with a target.
type WaveStatus struct {
	// Name is that of the wave.
	Name string `json:"name"`
	// Ran is true once an instance of the wave has run this very target.
	// +optional
	Ran bool `json:"ran,omitempty"`
	// Pending names an instance that the wave waits for.
	// +optional
	Pending string `json:"pending,omitempty"`
	// Without names a member that the wave goes on without, because another member has proved the target by running it.
	//
	// Such a member waits for its own target-time, or needs a person for a cause of its own. The causes are an invalid window, ill
	// health, a failed or missing backup, a revert, a next hop that is blocked or halted, and a hold from a step of yours.
	// +optional
	Without string `json:"without,omitempty"`
	// SoakingSince is when the last instance of the wave had the target.
	// +optional
	SoakingSince *metav1.Time `json:"soakingSince,omitempty"`
	// PausedAt is set while an outage or a missing metric hides a member's health. That time does not count as soak.
	// +optional
	PausedAt *metav1.Time `json:"pausedAt,omitempty"`
	// Unapproved is true while the target has reached the wave, and waits for a person.
	// +optional
	Unapproved bool `json:"unapproved,omitempty"`
	// LargerPending is true while members have yet to prove the target as a change that needs an approval.
	// +optional
	LargerPending bool `json:"largerPending,omitempty"`
	// Soaked lets the next wave have the target.
	// +optional
	Soaked bool `json:"soaked,omitempty"`
	// Unproven says why the wave passes without having run the target. The first instance of the next wave is then a canary, and soaks
	// in this wave's place. Each run that follows says so in its note. The wave holds the later ones back again as soon as it has a
	// member that could prove the target.
	//
	// It passes at once if no member is on the release line, or if all took the revision with an unchanged hotfix. In the second case,
	// later waves still wait for its approval. A wave with no members passes after its soak or an hour, whichever is less.
	//
	// It passes after its soak if all members on the release line are suspended or scaled to zero. If one of them comes back, the time
	// for which it was stopped is no proof. It also passes after its soak if the target failed on all its members, and was resumed. To
	// try the target in that wave again first, run rollout retry before you resume.
	// +optional
	Unproven string `json:"unproven,omitempty"`
}

// A RejectedWrite is an object that could not be written.
type RejectedWrite struct {
	// Object is "Kind namespace/name".
	Object string `json:"object"`
	// Instance is the one that the object belongs to.
	// +optional
	Instance string `json:"instance,omitempty"`
	// Message says why the write was refused.
	Message string `json:"message"`
}
