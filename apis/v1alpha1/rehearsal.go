package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// RehearsalPolicy tries each upgrade on a restored copy of the instance first.
type RehearsalPolicy struct {
	// When chooses the changes to rehearse. It sees instance, current and target. By default all are.
	// +optional
	When Expression `json:"when,omitempty"`

	// Copy is a new instance: its spec, and any metadata.labels and metadata.annotations.
	// A string may hold ${CEL} over instance, current, target, backup and name.
	// +kubebuilder:pruning:PreserveUnknownFields
	Copy runtime.RawExtension `json:"copy"`

	// Restored is true once the copy, which it sees as resource, has the data of backup.
	Restored Expression `json:"restored"`

	// ValidFor is how long a pass counts. The default is 7d.
	// +optional
	ValidFor Duration `json:"validFor,omitempty"`

	// KeepFailedFor is how long the copy of a failed rehearsal stays. The default is 24h.
	// +optional
	KeepFailedFor Duration `json:"keepFailedFor,omitempty"`

	// MaxConcurrent is how many copies may exist, those that are kept included. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	MaxConcurrent *int32 `json:"maxConcurrent,omitempty"`

	// TimerImage is named by the Job that owns a copy. It is never pulled, but must pass the cluster's rules on images.
	// The default is registry.k8s.io/pause:3.10.
	// +optional
	TimerImage string `json:"timerImage,omitempty"`
}

// A RehearseRequest rehearses instances, and changes none.
type RehearseRequest struct {
	// Version is a version, or a release line such as 16. Unset, the backups are only restored.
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
	Step RehearsalStep `json:"step"`
	// Run is the change as the copy goes through it. Its To is empty in a restore drill.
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
	ID      string           `json:"id"`
	At      metav1.Time      `json:"at"`
	Outcome RehearsalOutcome `json:"outcome"`
	// StartedAt tells a forecast how long a rehearsal takes.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`
	// Cause says why it failed, in the copy's own words.
	// +optional
	Cause string `json:"cause,omitempty"`
	// +optional
	To Values `json:"to,omitzero"`
	// Spec is a digest of what the copy takes from the instance. It is empty once there is a newer result for the same target.
	Spec        string `json:"spec"`
	RequestedBy string `json:"requestedBy"`
	// Copy is set if one was made.
	// +optional
	Copy string `json:"copy,omitempty"`
}

// A RehearsalSetback puts the next rehearsal off, after some that have come to no verdict on the upgrade.
type RehearsalSetback struct {
	// Count is how many there were in a row. The other fields are of the last.
	Count int32       `json:"count"`
	At    metav1.Time `json:"at"`
	// Until is when the next one may begin.
	Until       metav1.Time `json:"until"`
	Message     string      `json:"message"`
	RequestedBy string      `json:"requestedBy"`
	// +optional
	To Values `json:"to,omitzero"`
}

// Restored says when a backup was last restored with success.
type Restored struct {
	At     metav1.Time `json:"at"`
	Backup string      `json:"backup"`
}

// A RehearsalSlot lets one instance have one copy.
type RehearsalSlot struct {
	ID string `json:"id"`
	// Instance is "namespace/name".
	Instance string    `json:"instance"`
	UID      types.UID `json:"uid"`
	// +optional
	To          Values      `json:"to,omitzero"`
	RequestedBy string      `json:"requestedBy"`
	GrantedAt   metav1.Time `json:"grantedAt"`
	// EndedAt is set once the rehearsal is over. The slot is freed when its copy is gone.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// MakesWay is true once the kept copy of a failure must go now, because an upgrade waits for its place.
	// +optional
	MakesWay bool `json:"makesWay,omitempty"`
}
