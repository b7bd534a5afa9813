package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// A RecurringTask is work that each instance needs again and again. It has one of job, resource and set.
type RecurringTask struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Every makes the task due so long after its last success.
	// +optional
	Every Duration `json:"every,omitempty"`

	// When makes the task due while it is true. It must be false after the task.
	// +optional
	When Expression `json:"when,omitempty"`

	// Deadline is the time by which a due task must be done. It overrules a tenant's suspension and own window.
	// +optional
	Deadline Expression `json:"deadline,omitempty"`

	// Job is a template as in a hook.
	// +optional
	Job *SmokeTest `json:"job,omitempty"`

	// Resource is an object of any kind, as in a hook.
	// +optional
	Resource *HookResource `json:"resource,omitempty"`

	// Set writes a field of the instance, so that the service's own operator does the work.
	// +optional
	Set *TaskSet `json:"set,omitempty"`

	// Backup proves one before the task.
	// +optional
	Backup bool `json:"backup,omitempty"`

	// Timeout is how long the job or the resource may take. The default is 1h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// A TaskSet is a field, and the value that a task gives it.
type TaskSet struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	FieldPath string `json:"fieldPath"`

	// Value must differ from what the field has. A string may hold ${CEL}, where now is the start of the run.
	Value apiextensionsv1.JSON `json:"value"`
}
