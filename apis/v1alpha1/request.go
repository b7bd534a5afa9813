package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A RequestSpec is what a one-off Operation asks for: one of a hotfix, a
// rollback, a restore, a rehearsal, a task, the pending settings, or the cancellation of the request of that name.
type RequestSpec struct {
	// Name identifies the request. Storing the same one twice does nothing. A different request needs a new name.
	Name string `json:"name"`

	// Reason goes into the history of each record, with the gates that were skipped.
	// +optional
	Reason string `json:"reason,omitempty"`

	// By is who asked for it, as the API server knows them. A request in Git has none.
	// +optional
	By string `json:"by,omitempty"`

	// Expires is the date or the time after which the request starts nothing. It is absolute, so that an Operation which GitOps creates
	// again does nothing. The fleet shows the request until a week after that.
	// +optional
	Expires string `json:"expires,omitempty"`

	// Selector narrows the policy's instances by their labels. A request that covers no instance is stored all the same.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Instances narrows them to those named, each as "namespace/name".
	// +optional
	Instances []string `json:"instances,omitempty"`

	// Concurrency is how many of the request's runs may be in flight at once. If that is above maxConcurrent, it
	// raises the budget for these runs. A percentage is of the whole fleet.
	// +optional
	Concurrency *intstr.IntOrString `json:"concurrency,omitempty"`

	// Skip names the gates to pass: Window, Freeze, Rest, MinimumAge, Backup, Notice, Waves, Health, Spread, Preflight, Hooks, Rehearsal
	// or TenantSuspension. All others still apply. A hotfix that names failed instances may also skip Halt. An unchanged hotfix has the
	// mark Unchanged here.
	// +optional
	Skip []Gate `json:"skip,omitempty"`

	// Hotfix rolls out a fix now. The Operation reads the version source afresh, stores the request on the fleet, and grants the first
	// slots. The next tick starts those runs. The Operation's status.pipeline counts the instances that are covered or left out, and
	// names up to 500 of each group.
	//
	// An instance whose rollback had already failed is not rolled back to the same version again.
	// +optional
	Hotfix *Hotfix `json:"hotfix,omitempty"`
	// Rollback undoes the last upgrade of each instance that the request covers. It ignores windows, freezes, halts and health. It takes
	// a slot, and respects suspensions.
	// +optional
	Rollback *RollbackRequest `json:"rollback,omitempty"`
	// Restore restores a backup of one instance.
	// +optional
	Restore *RestoreRequest `json:"restore,omitempty"`
	// Rehearse tries a version on restored copies of the instances, and changes none of them.
	// +optional
	Rehearse *RehearseRequest `json:"rehearse,omitempty"`
	// Task runs one task once on each instance that the request covers, due or not. It waits for no window.
	// +optional
	Task *TaskRequest `json:"task,omitempty"`
	// Reconfigure applies the settings that are pending when the request is stored. It waits for no window.
	// +optional
	Reconfigure *ReconfigureRequest `json:"reconfigure,omitempty"`
	// Cancel ends the request of this name. Runs that have not changed their instance are called off, and the others are verified as
	// usual.
	// +optional
	Cancel bool `json:"cancel,omitempty"`
}

// A Hotfix names a revision, or one fixed version per release line.
type Hotfix struct {
	// Versions has one fixed version for each release line. Each instance keeps its variant.
	// +optional
	Versions []string `json:"versions,omitempty"`
	// Revision is a revision's name, or its value of the policy's revision.pinLabel. It stands in place of versions.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Soak is the longest that each wave, or the canary, soaks the fix. The waves keep their order. The shorter soak also applies to
	// scheduled upgrades to the same target.
	// +optional
	Soak Duration `json:"soak,omitempty"`
	// Unchanged limits the hotfix to instances for which the revision changes nothing. The command hotfix --unchanged makes it. It maps
	// up to 5,000 instances, each as "namespace/name", to the fingerprint of the composite that was rendered. An empty map is refused.
	// The request also has Unchanged in skip, so that it covers nobody if the map is ever lost. An older function refuses such an
	// Operation, and starts nothing for such a request on the fleet. The fleet drops the map once all its instances have succeeded, or
	// the request is cancelled or has expired.
	//
	// A fingerprint covers the composite's uid, spec, labels and annotations. It leaves out the function's own annotations, those of
	// kubectl, and the way in which the instance is pinned. It is checked before the run starts, and again just before the write. An
	// instance that no longer matches is held, and so is a claim with a change that has not reached its composite. A run that has not
	// written yet is called off. After three such runs, the instance gets no more until rollout retry.
	//
	// Each run writes only the revision, and its skippedGates begin with Unchanged. It uses up no window, even if it fails, and does not
	// restart schedule.maxDeferral. If its verification fails, the instance is rolled back without hooks. That counts against the
	// revision, because the rendering may have been wrong. If the instance stays down, it also counts against an earlier upgrade that is
	// still watched.
	//
	// The instance is no canary, and no proof for its wave or for promote. Later ill health is not held against the revision. The
	// earlier upgrade keeps its soak and its watch, and takes the blame during those. If Git puts the old revision back, the instance
	// does not take the new one again. After the run has ended, that halts nobody else. The commands restore and prune go by the backup
	// of the last upgrade that changed the instance.
	// +optional
	Unchanged map[string]string `json:"unchanged,omitzero"`
}

// A RollbackRequest undoes the last upgrade of each instance that it covers.
type RollbackRequest struct {
	// Target limits the rollback to the instances that took this version or revision. Without selector and instances, it also halts that
	// target.
	//
	// An instance whose last upgrade was an unchanged hotfix needs a target, unless its record has no other upgrade. The version or
	// revision of the upgrade before the hotfix undoes that upgrade. If that had a revision, the hotfix is undone too. The hotfix's own
	// revision undoes only the hotfix, while the history has its run. That needs no backup, runs the hooks of any rollback on request,
	// and ends the watch of the upgrade before it.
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
	// Name is that of one of the policy's tasks.
	Name string `json:"name"`
}

// A ReconfigureRequest applies the settings that are pending when it is stored. It waits for no window.
type ReconfigureRequest struct{}

// A Request is a RequestSpec as the fleet stores it, with its progress.
type Request struct {
	RequestSpec `json:",inline"`

	// StoredAt is when the fleet got the request.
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

	// Progress counts the instances of the request.
	// +optional
	Progress RequestProgress `json:"progress"`
}

// RequestProgress counts the instances of a request.
type RequestProgress struct {
	// Pending instances are covered and have not started.
	// +optional
	Pending int32 `json:"pending"`
	// InFlight instances are in their run.
	// +optional
	InFlight int32 `json:"inFlight"`
	// Succeeded instances have had a run that succeeded.
	// +optional
	Succeeded int32 `json:"succeeded"`
	// Failed instances have had their one attempt. The command rollout retry allows another.
	// +optional
	Failed int32 `json:"failed"`
	// Reverted counts those of the failed ones on which someone put the old value back.
	// +optional
	Reverted int32 `json:"reverted,omitempty"`
	// Held instances are left out for now. They need a person, are suspended, have the target blocked, or have changed since an
	// unchanged hotfix was rendered.
	// +optional
	Held int32 `json:"held"`
	// Halted instances will not start, because the target is halted.
	// +optional
	Halted int32 `json:"halted"`
}
