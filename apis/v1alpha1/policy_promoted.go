package v1alpha1

// Promoted is what an earlier cluster knows of bad targets.
type Promoted struct {
	// Halt lists the targets that an earlier cluster stops. They are halted here, whatever upTo allows. The command rollout resume does
	// not lift such a halt. The next patch does, or removing its entry.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	Halt []PromotedHalt `json:"halt,omitzero"`
}

// MaxPromotedHalts is the most that a policy may list.
const MaxPromotedHalts = 1000

// A PromotedHalt stops one target, or all, because an earlier cluster does.
type PromotedHalt struct {
	// Target is the version, revision or task to stop. Unset, every target is stopped.
	//
	// A revision's name may differ between clusters, so promote also lists its value of revision.pinLabel. Without that label it carries
	// only the name, and warns of it.
	// +optional
	Target string `json:"target,omitempty"`
	// Cause tells promote --dir when to lift the halt, once that is gone in the earlier cluster. An entry without a cause is a person's,
	// and is never lifted.
	//
	// Failed is a target or a task that has failed, or was rolled back for all. It is lifted if someone has resumed it since its last
	// failure, or if it has soaked and is the cap. A resumed target counts as good, even while it is still blocked on an instance.
	//
	// Blocked is one that is blocked on any instance, even below haltAfter. It stops all instances here, because these are other
	// instances. It is lifted if someone has retried or resumed it, or if it has soaked and is the cap.
	//
	// Person is a halt from rollout halt, also of the whole policy. It is lifted if someone has run rollout resume.
	//
	// Policy is a halt in the earlier cluster's policy, also an exported or a promoted one. It needs nothing more to be lifted.
	//
	// StateLost is a fleet that has lost its status. While that lasts, every target is halted and no halt is lifted.
	// +optional
	Cause HaltCause `json:"cause,omitempty"`
	// Reason says why the earlier cluster stops the target.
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
