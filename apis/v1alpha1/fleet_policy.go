package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// LastValidPolicy is what a fleet keeps of its policy. Runs end on it while the policy is invalid,
// and it tells a policy of another name that this fleet's records are about the same field.
type LastValidPolicy struct {
	// UID tells the policy from an earlier one of the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// Spec is JSON, without the addresses of sources and the steps of spec.operations. It is empty if it would exceed 128 KiB.
	// +optional
	Spec string `json:"spec,omitempty"`
}

// An InheritedHalt was in force under a policy from which instances have come to this one.
type InheritedHalt struct {
	// ID is what spec.liftedHalts lists.
	ID string `json:"id"`
	// Policy names the policy that had the halt.
	Policy string `json:"policy"`
	// Target is empty if all are halted.
	// +optional
	Target string `json:"target,omitempty"`
	// Failed is true where the target had failed or was rolled back.
	// +optional
	Failed bool `json:"failed,omitempty"`
	// At is when this fleet took the halt over.
	At metav1.Time `json:"at"`
}
