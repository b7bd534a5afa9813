package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// RehearsalPolicy tries each upgrade on a restored copy of the instance first.
type RehearsalPolicy struct {
	// When is CEL that chooses the changes to rehearse. It sees instance, current and target, as copy does, but target.image may
	// lack the digest. By default all are rehearsed.
	// +optional
	When Expression `json:"when,omitempty"`

	// Copy is a template of the new instance: its spec, and any metadata.labels and metadata.annotations. It gets nothing else
	// from the instance. If your kind has several Compositions, give it the original's compositionRef.
	//
	// A string may hold ${CEL}. There, instance is the original, and name is the copy's name. backup is the backup's object. With
	// K8up, backup.snapshots lists each snapshot's id and path.
	//
	// current has the original's version, image, revision and pin. The copy must start on these, and be pinned as the original is
	// if a revision is rehearsed. target has the version, image and revision that are rehearsed. What does not change is as in
	// current.
	//
	// version is always the version alone, such as 16.13. current.version is a number here if the version field is one. image is
	// there only if the version field holds an image, and is then the whole reference.
	//
	// A template that reuses the original's name, external name or connection Secret makes the policy invalid. Where the original
	// is meant, write ${string(instance.metadata.name)}.
	// +kubebuilder:pruning:PreserveUnknownFields
	Copy runtime.RawExtension `json:"copy"`

	// Restored is CEL that is true once the copy, which it sees as resource, has the data of backup. It must stay true. An empty
	// copy is healthy too, so this is required.
	Restored Expression `json:"restored"`

	// ValidFor is how long a pass counts. The default is 7d. If a pass would run out soon after the window opens, the instance is
	// rehearsed again before the window.
	//
	// A pass counts for that target, while the instance's version and revision, and the fields that copy reads of it, stay the
	// same. A change of one of those, or a suspension, calls a rehearsal off.
	//
	// If a newer release comes out during or after a rehearsal, the upgrade still takes the rehearsed target, unless the newer one
	// has a more pressing deadline.
	// +optional
	ValidFor Duration `json:"validFor,omitempty"`

	// KeepFailedFor is how long the copy of a failed rehearsal stays. The default is 24h. The command rollout retry lets it go.
	//
	// When no place is free, the oldest kept copy goes sooner if an upgrade with a deadline waits. For any other upgrade it goes
	// only if that could start now, and kept copies take all the places.
	// +optional
	KeepFailedFor Duration `json:"keepFailedFor,omitempty"`

	// MaxConcurrent is how many copies may exist, those that are kept included. The default is 2.
	//
	// Free places go first to upgrades that could start now: hotfixes, then tenants' requests, then the schedule. Within each, the
	// earliest deadline of an advisory goes first, and then whoever has waited longest. An instance that has had a rehearsal goes
	// to the back.
	//
	// Next come upgrades whose window is still ahead, by the earliest deadline and then the earliest start. Last come rehearsals
	// and drills on request: first a backup that was never restored, and then the one restored longest ago.
	//
	// A copy that is still there an hour after it should have gone is overdue. Up to 20 of those do not count here. The fleet says
	// CopyLeft and names one. Its own instance says CopyLeft too, and is not rehearsed again until the copy has gone.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	MaxConcurrent *int32 `json:"maxConcurrent,omitempty"`

	// TimerImage is named by the Job that owns a copy. It is never pulled, but must pass the cluster's rules on images. The
	// default is registry.k8s.io/pause:3.10.
	//
	// That Job runs no pod, and its template meets the restricted Pod Security Standard. Kubernetes deletes it, and so the copy,
	// when its ttlSecondsAfterFinished is over. That time is the sum of backup.timeout, twice verify.timeout, verify.stableFor and
	// keepFailedFor. A pass sets it to 0. A copy is also deleted with its original.
	// +optional
	TimerImage string `json:"timerImage,omitempty"`
}

// A RehearseRequest rehearses instances, and changes none.
type RehearseRequest struct {
	// Version is a version, or a release line such as 16. Unset, the backups are only restored, which is a drill.
	//
	// One rehearsal answers all the requests for its target that were made before it began. If it has restored its backup, it
	// answers all such drills too. A request takes a failure as its answer.
	// +optional
	Version string `json:"version,omitempty"`
}

// A RehearsalStep is a part of a rehearsal.
type RehearsalStep string

// The steps, in order.
const (
	RehearsalBackingUp RehearsalStep = "BackingUp"
	RehearsalRestoring RehearsalStep = "Restoring"
	RehearsalApplying  RehearsalStep = "Applying"
	RehearsalVerifying RehearsalStep = "Verifying"
)

// A Rehearsal is one that is in progress.
type Rehearsal struct {
	// Step is BackingUp, Restoring, Applying or Verifying.
	Step RehearsalStep `json:"step"`

	// Run is the change as the copy goes through it. It has no to in a restore drill.
	Run Run `json:"run"`

	// Spec is a digest of what the copy takes from the instance.
	Spec string `json:"spec"`
	// Copy is the name of the copy, and of the Job that owns it.
	Copy string `json:"copy"`
	// CopySeen is true once the copy has existed.
	// +optional
	CopySeen bool `json:"copySeen,omitempty"`
	// Expires is when the copy may be deleted by its timer, even if the rehearsal has not ended.
	// +optional
	Expires metav1.Time `json:"expires,omitzero"`
}

// A RehearsalOutcome is how a rehearsal ended.
type RehearsalOutcome string

// The outcomes.
const (
	RehearsalPassed RehearsalOutcome = "Passed"
	// RehearsalRestoreFailed is a backup that does not restore.
	RehearsalRestoreFailed RehearsalOutcome = "RestoreFailed"
	// RehearsalUpgradeFailed is an upgrade that fails on this data.
	RehearsalUpgradeFailed RehearsalOutcome = "UpgradeFailed"
	// RehearsalCopyFailed is a copy that could not be made.
	RehearsalCopyFailed RehearsalOutcome = "CopyFailed"
)

// A PastRehearsal is one that has ended.
type PastRehearsal struct {
	// ID identifies the rehearsal.
	ID string `json:"id"`

	// At is when it ended.
	At metav1.Time `json:"at"`

	// Outcome is Passed, UpgradeFailed, RestoreFailed or CopyFailed.
	Outcome RehearsalOutcome `json:"outcome"`

	// StartedAt tells a forecast how long a rehearsal takes.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`
	// Cause says why it failed, in the copy's own words.
	// +optional
	Cause string `json:"cause,omitempty"`

	// To is the target. It is empty in a restore drill.
	// +optional
	To Values `json:"to,omitzero"`

	// Spec is a digest of what the copy takes from the instance. It is empty once there is a newer result for the same target.
	Spec string `json:"spec"`

	// RequestedBy is what asked for the rehearsal.
	RequestedBy string `json:"requestedBy"`

	// Copy is the copy's name, if one was made.
	// +optional
	Copy string `json:"copy,omitempty"`
}

// A RehearsalSetback puts the next rehearsal off, after some that have come to no verdict on the upgrade.
type RehearsalSetback struct {
	// Count is how many there were in a row. The other fields are of the last.
	Count int32 `json:"count"`

	// At is when the last one ended.
	At metav1.Time `json:"at"`

	// Until is when the next one may begin.
	Until metav1.Time `json:"until"`

	// Message says why it came to no verdict.
	Message string `json:"message"`

	// RequestedBy is what asked for it.
	RequestedBy string `json:"requestedBy"`

	// To is its target.
	// +optional
	To Values `json:"to,omitzero"`
}

// Restored says when a backup was last restored with success.
type Restored struct {
	// At is when the backup was restored.
	At metav1.Time `json:"at"`

	// Backup is its name.
	Backup string `json:"backup"`
}

// A RehearsalSlot lets one instance have one copy.
type RehearsalSlot struct {
	// ID identifies the rehearsal.
	ID string `json:"id"`

	// Instance is "namespace/name".
	Instance string `json:"instance"`

	// UID is that of the instance.
	UID types.UID `json:"uid"`

	// To is the target. It is empty in a restore drill.
	// +optional
	To Values `json:"to,omitzero"`

	// RequestedBy is what asked for the rehearsal.
	RequestedBy string `json:"requestedBy"`

	// GrantedAt is when the instance got this place.
	GrantedAt metav1.Time `json:"grantedAt"`

	// EndedAt is set once the rehearsal is over. The slot is freed when its copy is gone.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// MakesWay is true once the kept copy of a failure must go now, because an upgrade waits for its place.
	// +optional
	MakesWay bool `json:"makesWay,omitempty"`
}
