package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TaskTarget comes before the name of a task where that stands as a target, as in a halt.
const TaskTarget = "task/"

// TaskStatus is where one task stands on one instance.
type TaskStatus struct {
	// Name is the task's name in the policy.
	Name string `json:"name"`

	// SucceededAt is the end of its last successful run.
	// +optional
	SucceededAt *metav1.Time `json:"succeededAt,omitempty"`
	// Turns counts the runs that have begun the task. An exported calendar tells them apart by it.
	// +optional
	Turns int32 `json:"turns,omitempty"`

	// NextTurn is when it is due again.
	// +optional
	NextTurn *metav1.Time `json:"nextTurn,omitempty"`

	// Every is the policy's period from which nextTurn was counted.
	// +optional
	Every Duration `json:"every,omitempty"`

	// NextStart is the earliest start of that turn, where a window, a freeze or a rest puts it after nextTurn.
	// +optional
	NextStart *metav1.Time `json:"nextStart,omitempty"`

	// DueSince is set while the task is due.
	// +optional
	DueSince *metav1.Time `json:"dueSince,omitempty"`
	// NotBefore is the earliest start of a due task. It is unset where that is now, or is not known.
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`

	// Deadline is the time by which the due task must be done.
	// +optional
	Deadline *metav1.Time `json:"deadline,omitempty"`

	// DeferralEndsAt is when the tenant's own window and suspension cease to put the task off.
	// +optional
	DeferralEndsAt *metav1.Time `json:"deferralEndsAt,omitempty"`

	// Setback is an attempt that was given up before the task began. The next waits for a new window.
	// +optional
	Setback *Setback `json:"setback,omitempty"`
	// Failure is the last run, if that did not succeed. The task is not repeated before its next turn.
	// +optional
	Failure *Setback `json:"failure,omitempty"`
	// Unreadable says why when or deadline cannot be evaluated.
	// +optional
	Unreadable string `json:"unreadable,omitempty"`
}

// TaskProgress is what the run of a task has done.
type TaskProgress struct {
	// Object is the job or the resource, as "namespace/name".
	// +optional
	Object string `json:"object,omitempty"`
	// Started is true once its Job has shown a pod that has started.
	// +optional
	Started bool `json:"started,omitempty"`
	// Digest stands for the value that set writes.
	// +optional
	Digest string `json:"digest,omitempty"`
	// WasTrue is true if when was true before the task, so that its being false shows the work.
	// +optional
	WasTrue bool `json:"wasTrue,omitempty"`
}
