package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutPolicy says how fast a target spreads over the fleet.
type RolloutPolicy struct {
	// MaxConcurrent is a count, or a percentage that rounds up. The default is 10%.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// SlowStart gives a target to one instance first, then doubles.
	// +optional
	SlowStart bool `json:"slowStart,omitempty"`

	// HaltAfter is the number of failures that stop a target. The default is 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	HaltAfter *int32 `json:"haltAfter,omitempty"`

	// OnSoakFailure is what follows a failure in a soak: Halt (the default), or Rollback, which also undoes the target on those in the soak.
	// +optional
	OnSoakFailure FailureAction `json:"onSoakFailure,omitempty"`

	// Spread divides the fleet into groups, and limits and orders the upgrades in each.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	Spread []Spread `json:"spread,omitempty"`

	// Waves take a target one after another. Instances in none of them go last. Without waves, the first instance
	// to take a target must be healthy on it for an hour before the others follow. One wave, {name: all}, turns that off.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Waves []Wave `json:"waves,omitempty"`

	Decisions `json:",inline"`

	// Exported is for the patch that the command export writes, which would otherwise replace the halts that people have written.
	// +optional
	Exported Exported `json:"exported,omitzero"`

	// Promoted is for the patch that the command promote writes, which would otherwise replace the halts of people or of export.
	// +optional
	Promoted Promoted `json:"promoted,omitzero"`
}

// Exported is what a fleet and its records knew of bad targets, for a cluster that is made anew.
type Exported struct {
	// +optional
	// +kubebuilder:validation:MaxItems=400
	Halt []Halt `json:"halt,omitzero"`
	// +optional
	// +kubebuilder:validation:MaxItems=5000
	Blocked []Block `json:"blocked,omitzero"`
}

// A Block is a record's blocked target, as Git keeps it.
type Block struct {
	// Instance is "namespace/name", or a cluster-scoped name.
	Instance      string `json:"instance"`
	BlockedTarget `json:",inline"`
}

// A Spread is one way to divide a fleet, such as by pair, tenant or zone.
type Spread struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// By gives the name of an instance's group, or '' for none.
	By Expression `json:"by"`

	// MaxConcurrent is how many of a group may be in a run or unhealthy: a count, or a percentage of the group that rounds up.
	// The default is 1, or no limit beside maxGroups.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// MaxGroups is how many groups may have runs at once.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxGroups *int32 `json:"maxGroups,omitempty"`

	// Order gives a whole number. Those with a lower one must be healthy on a target before the others take it.
	// +optional
	Order Expression `json:"order,omitempty"`
}

// A Wave is a part of the fleet. With neither selector nor size it takes all that is left.
type Wave struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Size is a count, or a percentage of the fleet that rounds up.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	Size *intstr.IntOrString `json:"size,omitempty"`

	// Soak is how long the wave runs a target before the next wave may.
	// +optional
	Soak Duration `json:"soak,omitempty"`

	// HaltAfter is how many failures in this wave stop a target: a count, or a percentage of the wave that rounds up.
	// Without it, the wave's failures count towards the rollout's haltAfter.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	HaltAfter *intstr.IntOrString `json:"haltAfter,omitempty"`

	// Approval makes the wave wait until a person approves the target.
	// +optional
	Approval bool `json:"approval,omitempty"`

	// ApprovalFor asks for approval only of larger changes: Major, or Minor for both minor and major ones.
	// It needs no approval: true. A change of the revision alone then needs no approval.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Minor|Major)\s*$`
	ApprovalFor string `json:"approvalFor,omitempty"`
}

// Decisions are what people have said about targets: in the policy, from Git,
// or on the fleet, from the CLI. A target is a version or a revision's name.
type Decisions struct {
	// Approve lets targets into the waves that need approval.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Approve []Approval `json:"approve,omitempty"`

	// Halt ends new starts. Rollbacks go on.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Halt []Halt `json:"halt,omitempty"`

	// Resume forgives the failures of a target up to a time.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Resume []Resume `json:"resume,omitempty"`
}

// An Approval admits one target.
type Approval struct {
	// +kubebuilder:validation:MinLength=1
	Target string `json:"target"`

	// Wave limits the approval to one wave. Unset, it holds for all.
	// +optional
	Wave string `json:"wave,omitempty"`

	Signature `json:",inline"`
	// At is when it was given.
	// +optional
	At string `json:"at,omitempty"`
}

// A Halt stops one target, or all.
type Halt struct {
	// Target is what to stop. Unset, every target is stopped.
	// +optional
	Target string `json:"target,omitempty"`
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// By is who halted it, and At when.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	By string `json:"by,omitempty"`
	// +optional
	At string `json:"at,omitempty"`
}

// A Resume forgives the failures of a target.
type Resume struct {
	// +kubebuilder:validation:MinLength=1
	Target string `json:"target"`

	// At is the time up to which failures are forgiven. Later ones halt again.
	At string `json:"at"`

	Signature `json:",inline"`
}

// VerifyPolicy says what a working instance looks like.
type VerifyPolicy struct {
	// Conditions must be True before a run starts and after its change. The
	// default is Ready and Synced. An empty list needs checks. A Deployment, a
	// StatefulSet or a DaemonSet needs neither, because its counts of pods are its health.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	Conditions []string `json:"conditions,omitzero"`

	// Checks must be true before and after a change. They see instance, target, related, metrics and now.
	// Before the change, target is what the instance has.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Checks []Check `json:"checks,omitempty"`

	// UnknownWhen lists states that say nothing about a release, such as a wait for a person. While one is true, no run starts,
	// and a verification waits and ends as Inconclusive. They see instance, related and now.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	UnknownWhen []Check `json:"unknownWhen,omitempty"`

	// Composed lists the kinds of composed resources whose conditions count. Deployments, StatefulSets and DaemonSets always do.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Composed []ComposedKind `json:"composed,omitempty"`

	// SmokeTest is a Job that must complete before and after an upgrade.
	// +optional
	SmokeTest *SmokeTest `json:"smokeTest,omitempty"`

	// StableFor is how long an instance must stay healthy. The default is 2m.
	// +optional
	StableFor Duration `json:"stableFor,omitempty"`

	// Timeout is how long it may take to become healthy. The default is 15m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// WatchFor is how long after its run ill health counts against a target. The default is 24h. A longer soak extends it.
	// +optional
	WatchFor Duration `json:"watchFor,omitempty"`
	// AssumeArrival lets a run succeed although nothing shows that the service has taken the change.
	// +optional
	AssumeArrival bool `json:"assumeArrival,omitempty"`
	// Outage tunes how an outage is told from a bad release, or turns that off.
	// +optional
	Outage OutagePolicy `json:"outage,omitzero"`
}

// A Check is a named test of an instance.
type Check struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name       string     `json:"name"`
	Expression Expression `json:"expression"`
}

// A ComposedKind is a kind of composed resource to verify.
type ComposedKind struct {
	TypeRef `json:",inline"`

	// Conditions must be True. Unset, Ready and Synced must be, where present.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	Conditions []string `json:"conditions,omitempty"`
}

// A SmokeTest is a Job made from a template.
type SmokeTest struct {
	// Namespace of the Job. The default is that of the instance's record.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Spec is the Job's. A string may hold ${CEL} over instance and target.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`
}
