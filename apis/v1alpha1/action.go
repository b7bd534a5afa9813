package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An ActionKind is what a person did.
type ActionKind string

// The kinds of action.
const (
	ActionApprove ActionKind = "Approve"
	ActionHalt    ActionKind = "Halt"
	ActionResume  ActionKind = "Resume"
	ActionRetry   ActionKind = "Retry"
	ActionRequest ActionKind = "Request"
	ActionCancel  ActionKind = "Cancel"
)

// Where an action came from, if not from the CLI.
const (
	// SourceGit is the policy.
	SourceGit = "Git"
	// SourceManifest is a one-off Operation that names nobody.
	SourceManifest = "Git or kubectl"
)

// A Signature says who decided something, and why.
type Signature struct {
	// By is the user's name. The plugin asks the API server for it. Nothing checks a name in a policy.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	By string `json:"by,omitempty"`
	// Reason says why.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
}

// An Action is one decision of a person, for the audit trail.
type Action struct {
	// Action is Approve, Halt, Resume, Retry, Request or Cancel.
	Action    ActionKind `json:"action"`
	Signature `json:",inline"`
	// At is unset for an entry of the policy that gives no time.
	// +optional
	At metav1.Time `json:"at,omitzero"`
	// Source is "Git" or "Git or kubectl" for an action that did not come from the plugin.
	// +optional
	Source string `json:"source,omitempty"`

	// Target is the version or the revision.
	// +optional
	Target string `json:"target,omitempty"`
	// Wave is the one that was approved.
	// +optional
	Wave string `json:"wave,omitempty"`
	// Instance is the one that was meant.
	// +optional
	Instance string `json:"instance,omitempty"`
	// Request is the request's name.
	// +optional
	Request string `json:"request,omitempty"`
}
