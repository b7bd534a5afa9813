package v1alpha1

// A Setting is a tenant's own value that reaches the service only in a window.
type Setting struct {
	// Name has letters, digits, dots, hyphens and underscores.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Desired is CEL for the value that the tenant wants. It may give any JSON value of up to 4 KiB, also a whole map. It sees
	// instance and related, and must not read now. Equal quantities, such as 1024Mi and 1Gi, are the same value, and so are equal
	// durations.
	//
	// Give an optional field its default, as in instance.spec.?memory.orValue('1Gi'). Otherwise the tenant's first value counts as
	// that of a new instance, and waits for nothing. An edit of this expression or its default reaches every instance, with no
	// canary.
	//
	// The record says InvalidSetting if the value is too large or cannot be evaluated. It says so too if the value is null while
	// the field has one, because an Operation cannot remove a field.
	//
	// A value that looks like a secret, by its name or its text, is invalid too. A run stores its values on the record, so keep a
	// password in a Secret. Not every secret can be recognised.
	//
	// A value is also invalid if it adds or removes a key of a map, or an entry of a list with keys. No write of ours could remove
	// that entry, so it could not be rolled back. Give the field x-kubernetes-map-type: atomic in the XRD, or give each key a
	// setting of its own. On a kind without a CRD, the same goes for a change to an entry of any list.
	Desired Expression `json:"desired"`

	// FieldPath is the field of the instance that the service follows. Keep it out of Git, which then stays true and needs no
	// ignore rule. No two settings may name overlapping fields.
	//
	// While it is not set, as on a new instance, it gets the desired value at once. That changes nothing in the service, so it
	// needs no window.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	FieldPath string `json:"fieldPath"`

	// Running is CEL for the value that the service reports, which shows that a change has arrived. A map must match as a whole,
	// so leave out what the operator adds.
	//
	// Unset, a run is Inconclusive unless its restart shows in a condition or in a workload. The command validate warns of that.
	// +optional
	Running Expression `json:"running,omitempty"`

	// OneWay is for a value that cannot go back, such as the size of a disk. It is never rolled back. To refuse a smaller value,
	// use a rule in the XRD. The default is false.
	// +optional
	OneWay bool `json:"oneWay,omitempty"`
}
