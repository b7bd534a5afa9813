package v1alpha1

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A SettingValue has its field with it, so that a run can end whatever the policy says by then.
// +kubebuilder:object:generate=false
type SettingValue struct {
	Name      string `json:"name"`
	FieldPath string `json:"fieldPath"`
	// Value is JSON, and is nil for a field that is not set.
	Value  any  `json:"value,omitempty"`
	OneWay bool `json:"oneWay,omitempty"`
}

// SettingValues are stored as a list of SettingValue. In Go they are its JSON, so that == compares them.
type SettingValues struct {
	encoded string `json:"-"` // controller-gen wants a tag.
}

// NewSettingValues keeps the order of the list.
func NewSettingValues(list []SettingValue) SettingValues {
	if len(list) == 0 {
		return SettingValues{}
	}
	encoded, _ := json.Marshal(list) //nolint:errchkjson // The values have come from JSON.
	return SettingValues{string(encoded)}
}

// IsZero is true of an empty list.
func (v SettingValues) IsZero() bool { return v.encoded == "" }

// List is a copy of the values. Their numbers are float64.
func (v SettingValues) List() (list []SettingValue) {
	if !v.IsZero() {
		_ = json.Unmarshal([]byte(v.encoded), &list) // NewSettingValues has made it.
	}
	return list
}

// MarshalJSON implements json.Marshaler.
func (v SettingValues) MarshalJSON() ([]byte, error) {
	if v.IsZero() {
		return []byte("[]"), nil
	}
	return []byte(v.encoded), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *SettingValues) UnmarshalJSON(encoded []byte) error {
	var list []SettingValue
	if err := json.Unmarshal(encoded, &list); err != nil {
		return fmt.Errorf("cannot read the values of settings: %w", err)
	}
	*v = NewSettingValues(list)
	return nil
}

// A PendingSetting is one whose desired value is not the applied one, or cannot be read.
type PendingSetting struct {
	// Name is the setting's name in the policy.
	Name string `json:"name"`

	// From is the applied value. It is left out where reason is InvalidSetting.
	// +optional
	From *apiextensionsv1.JSON `json:"from,omitempty"`

	// To is the desired value. It is left out where reason is InvalidSetting.
	// +optional
	To *apiextensionsv1.JSON `json:"to,omitempty"`

	// Since is when this desired value was first seen.
	Since metav1.Time `json:"since"`
	// NotBefore is the earliest start of its run. It is unset where that is now, or is not known.
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`

	// Reason is set while this setting is held. The others go on without it.
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// Message says why it is held.
	// +optional
	Message string `json:"message,omitempty"`
}

// A BlockedSetting is a value that is not tried on this instance again, until the tenant changes it or someone clears it.
type BlockedSetting struct {
	// Name is the setting's name in the policy.
	Name string `json:"name"`

	// Digest stands for the value.
	Digest string `json:"digest"`

	// At is when the value was blocked.
	At metav1.Time `json:"at"`

	// Reason says why, in one word.
	Reason Reason `json:"reason"`

	// Message says why, in a sentence.
	Message string `json:"message"`

	// TryAlone is true of a value that was refused among others, with no word of which was wrong. It gets a write of its own.
	// +optional
	TryAlone bool `json:"tryAlone,omitempty"`
}
