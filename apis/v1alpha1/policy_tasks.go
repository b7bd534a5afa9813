package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// A RecurringTask is work that each instance needs again and again. It has one of job, resource and set.
type RecurringTask struct {
	// Name has letters, digits, dots, hyphens and underscores. A task with a new name is a new task.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Every makes the task due so long after its last run. One that never ran is due in the next window.
	//
	// A weekly task does not creep out of a weekly window. It is due as soon as the window opens that is this long after the one
	// in which it ran, also when the clocks have changed.
	// +optional
	Every Duration `json:"every,omitempty"`

	// When is CEL that makes the task due while it is true. It must be false after the task. It sees instance, related and now.
	// "false" makes a task that runs only on request.
	// +optional
	When Expression `json:"when,omitempty"`

	// Deadline is CEL for the time by which a due task must be done. Such a task goes first in its window, and before the ordinary
	// upgrades of other instances. So give rollout.maxConcurrent room for both.
	//
	// If a tenant's suspension or own window would keep the task past its deadline, the tenant gets the Event
	// MaintenanceDeferralEnding. The task then runs in the policy's last window before the deadline. That overrules the tenant for
	// this task alone, and needs no schedule.maxDeferral. A freeze, a pause and a suspension of the policy still hold it, and a
	// deadline never opens a window.
	// +optional
	Deadline Expression `json:"deadline,omitempty"`

	// Job is created once and followed, as that of a hook is. Its template also sees run.task.
	// +optional
	Job *SmokeTest `json:"job,omitempty"`

	// Resource is an object of any kind that is created once and followed, as that of a hook is. Its template also sees run.task.
	// +optional
	Resource *HookResource `json:"resource,omitempty"`

	// Set writes a field of the instance, so that the service's own operator does the work.
	//
	// Something must then show the work: a when that turns false, or a restart that shows in a condition or in a workload. On
	// request, a when that was false already shows nothing. Give verify.timeout enough time for the status to change, because a
	// when that is still true then fails the task.
	//
	// If nothing shows the work, the run is Inconclusive, and the instance is Failed until the command rollout retry. That accepts
	// the run, and does not repeat it. Such instances keep their slots from this task, as inconclusive upgrades do.
	// +optional
	Set *TaskSet `json:"set,omitempty"`

	// Backup proves a backup before the task. The policy then needs a backend. The default is false.
	// +optional
	Backup bool `json:"backup,omitempty"`

	// Timeout is how long the job or the resource may take. A Job is stopped then, and a resource is not. The default is 1h. After
	// set, verify.timeout applies in its place.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// A TaskSet is a field, and the value that a task gives it.
type TaskSet struct {
	// FieldPath is the field of the instance to write. Keep it out of Git.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	FieldPath string `json:"fieldPath"`

	// Value must differ from what the field has. A string may hold ${CEL}, where now is the start of the run.
	Value apiextensionsv1.JSON `json:"value"`
}
