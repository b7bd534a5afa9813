package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
)

// OperationsPolicy asks for a policy's Operations to be made in the cluster. That needs the Helm chart.
type OperationsPolicy struct {
	// Schedule is how often the tick runs. The default is "@every 1m".
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// WatchLabels name the instances whose changes are handled at once, and {} names all.
	// Unset, only runs in flight are watched, unless the policy has settings. Then all instances are.
	// +optional
	WatchLabels map[string]string `json:"watchLabels,omitzero"`

	// Steps are your own pipeline steps, which add holds. They run before RolloutGate.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:XPreserveUnknownFields
	Steps []runtime.RawExtension `json:"steps,omitempty"`
}
