package v1alpha1

// A Setting is a tenant's own value that reaches the service only in a window.
type Setting struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Desired reads what the tenant wants. It may give any JSON value of up to 4 KiB.
	Desired Expression `json:"desired"`

	// FieldPath is the field of the instance that the service follows. Keep it out of Git.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	FieldPath string `json:"fieldPath"`

	// Running reads the value that the service reports, which shows that a change has arrived.
	// +optional
	Running Expression `json:"running,omitempty"`

	// OneWay is for a value that cannot go back, such as the size of a disk. It is never rolled back.
	// +optional
	OneWay bool `json:"oneWay,omitempty"`
}
