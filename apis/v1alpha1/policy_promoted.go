package v1alpha1

// Promoted is what an earlier cluster knows of bad targets.
type Promoted struct {
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Halt []PromotedHalt `json:"halt,omitzero"`
}

// MaxPromotedHalts is the most that a policy may list.
const MaxPromotedHalts = 1000

// A PromotedHalt stops one target, or all, because an earlier cluster does.
type PromotedHalt struct {
	// Target is what to stop. Unset, every target is stopped.
	// +optional
	Target string `json:"target,omitempty"`
	// Cause tells promote what lifts the halt: Failed, Blocked, Person, Policy or StateLost. It never lifts one without a cause.
	// +optional
	Cause HaltCause `json:"cause,omitempty"`
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// At is when the target last failed, or was first blocked. An earlier resume does not lift the halt.
	// +optional
	At string `json:"at,omitempty"`
}

// A HaltCause is why the earlier cluster stops a target.
type HaltCause string

// The causes of a promoted halt.
const (
	// CauseFailed is a target that has failed too often, or was rolled back.
	CauseFailed HaltCause = "Failed"
	// CauseBlocked is a target that is not halted, but blocked on some instance.
	CauseBlocked HaltCause = "Blocked"
	// CausePerson is a halt from the CLI.
	CausePerson HaltCause = "Person"
	// CausePolicy is a halt in the policy.
	CausePolicy HaltCause = "Policy"
	// CauseStateLost is a fleet that has lost its status.
	CauseStateLost HaltCause = "StateLost"
)
