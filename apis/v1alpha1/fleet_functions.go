package v1alpha1

// An ActiveFunction is a Crossplane Function as a tick last saw it.
type ActiveFunction struct {
	// Name is that of the Function.
	Name string `json:"name"`
	// Revision names its active FunctionRevision.
	Revision string `json:"revision"`
	// Package is that revision's, without any user or password.
	// +optional
	Package string `json:"package,omitempty"`
}
