package v1alpha1

// A Hook is an object that a run creates once, and waits for.
type Hook struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// When is Before (the backup and the change), After (a change that passed verification),
	// Rollback (once the old values are written, and before they are verified), or Finally (however the run ends, if a Before hook has begun).
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Before|After|Rollback|Finally)\s*$`
	When string `json:"when"`

	// Job is a template as in verify.smokeTest. It also sees run and, under Finally, outcome.
	// +optional
	Job *SmokeTest `json:"job,omitempty"`

	// Resource is an object of any kind, as in backup.custom.
	// +optional
	Resource *HookResource `json:"resource,omitempty"`

	// Only leaves the hook out unless it is true. It sees what the template sees.
	// +optional
	Only Expression `json:"only,omitempty"`

	// Timeout is how long the hook may take. The default is 10m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// A HookResource is an object to create, and the tests of its outcome.
type HookResource struct {
	Task `json:",inline"`

	// Namespace of the object. The default is that of the instance's record.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Keep leaves the object for good. By default it is deleted 7 days after its run.
	// +optional
	Keep bool `json:"keep,omitempty"`
}
