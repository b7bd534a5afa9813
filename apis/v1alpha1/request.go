package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A RequestSpec is what a one-off Operation asks for: one of a hotfix, a
// rollback, a restore, a rehearsal, a task, the pending settings, or the cancellation of the request of that name.
type RequestSpec struct {
	// Name identifies the request. Storing the same one twice does nothing.
	Name string `json:"name"`

	// Reason goes into the history of each record.
	// +optional
	Reason string `json:"reason,omitempty"`

	// By is who asked for it, as the API server knows them. A request in Git has none.
	// +optional
	By string `json:"by,omitempty"`

	// Expires is the time after which the request starts nothing. It is
	// absolute, so that an Operation which GitOps creates again stays inert.
	// +optional
	Expires string `json:"expires,omitempty"`

	// Selector narrows the policy's instances.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Instances narrows them to those named, each as "namespace/name".
	// +optional
	Instances []string `json:"instances,omitempty"`

	// Concurrency is how many of the request's runs may be in flight at once. If that is above maxConcurrent, it
	// raises the budget for these runs. A percentage is of the whole fleet.
	// +optional
	Concurrency *intstr.IntOrString `json:"concurrency,omitempty"`

	// Skip names gates, such as Window, Freeze, Notice or Waves. An unknown name is refused with a list of them all.
	// A hotfix that names failed instances may also skip Halt. An unchanged hotfix has the mark Unchanged here.
	// +optional
	Skip []Gate `json:"skip,omitempty"`

	// +optional
	Hotfix *Hotfix `json:"hotfix,omitempty"`
	// +optional
	Rollback *RollbackRequest `json:"rollback,omitempty"`
	// +optional
	Restore *RestoreRequest `json:"restore,omitempty"`
	// +optional
	Rehearse *RehearseRequest `json:"rehearse,omitempty"`
	// +optional
	Task *TaskRequest `json:"task,omitempty"`
	// +optional
	Reconfigure *ReconfigureRequest `json:"reconfigure,omitempty"`
	// +optional
	Cancel bool `json:"cancel,omitempty"`
}

// A Hotfix names a revision, or one fixed version per release line.
type Hotfix struct {
	// +optional
	Versions []string `json:"versions,omitempty"`
	// Revision is a revision's name, or a value of the policy's pinLabel.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Soak is the longest that each wave soaks the fix.
	// +optional
	Soak Duration `json:"soak,omitempty"`
	// Unchanged limits the hotfix to instances for which the revision changes nothing. It maps up to 5,000 of them, each as
	// "namespace/name", to the fingerprint of the composite that was rendered. An empty map is refused.
	// The fleet drops the map once the request has ended.
	// +optional
	Unchanged map[string]string `json:"unchanged,omitzero"`
}

// A RollbackRequest undoes the last upgrade of each instance that it covers.
type RollbackRequest struct {
	// Target limits it to the instances that took this version or revision.
	// +optional
	Target string `json:"target,omitempty"`
	// Confirm lets it go back to another release line, which may be unable to read the data. Such a rollback takes a backup first.
	// +optional
	Confirm bool `json:"confirm,omitempty"`
}

// A RestoreRequest restores one instance.
type RestoreRequest struct {
	// Backup is a backup's name. Unset, it is the one taken before the last upgrade, if the instance has the version that it was taken on.
	// It is required where settings or a task have taken a backup since.
	// +optional
	Backup string `json:"backup,omitempty"`
	// Confirm must be the instance's name where the restore overwrites data.
	// +optional
	Confirm string `json:"confirm,omitempty"`
}

// A TaskRequest runs one task once on each instance that it covers, due or not. It waits for no window.
type TaskRequest struct {
	Name string `json:"name"`
}

// A ReconfigureRequest applies the settings that are pending when it is stored. It waits for no window.
type ReconfigureRequest struct{}

// A Request is a RequestSpec as the fleet stores it, with its progress.
type Request struct {
	RequestSpec `json:",inline"`

	StoredAt metav1.Time `json:"storedAt"`

	// UnchangedDigest stands for hotfix.unchanged, also after the fleet has dropped that.
	// +optional
	UnchangedDigest string `json:"unchangedDigest,omitempty"`

	// Source is the backup that a restore was found to mean.
	// +optional
	Source *Backup `json:"source,omitempty"`

	// Cancelled is true once the request was cancelled.
	// +optional
	Cancelled bool `json:"cancelled,omitempty"`

	// Finished is true once the request has nothing left to do. An ordinary hotfix stays open until it expires.
	// +optional
	Finished bool `json:"finished,omitempty"`

	// +optional
	Progress RequestProgress `json:"progress"`
}

// RequestProgress counts the instances of a request.
type RequestProgress struct {
	// Pending instances are covered and have not started.
	// +optional
	Pending int32 `json:"pending"`
	// +optional
	InFlight int32 `json:"inFlight"`
	// +optional
	Succeeded int32 `json:"succeeded"`
	// +optional
	Failed int32 `json:"failed"`
	// Reverted counts those of the failed ones on which someone put the old value back.
	// +optional
	Reverted int32 `json:"reverted,omitempty"`
	// Held instances are left out for now: they are suspended, the target is blocked on them, or they have changed since
	// an unchanged hotfix was rendered.
	// +optional
	Held int32 `json:"held"`
	// Halted instances will not start, because the target is halted.
	// +optional
	Halted int32 `json:"halted"`
}
