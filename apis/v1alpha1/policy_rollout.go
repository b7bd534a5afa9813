package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutPolicy says how fast a target spreads over the fleet.
type RolloutPolicy struct {
	// MaxConcurrent is how many runs may be in flight at once: a count, or a percentage of the fleet that rounds up. The default is 10%.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// SlowStart gives each target to one instance first, then to two, then to four, and so on. It is off by default.
	// +optional
	SlowStart bool `json:"slowStart,omitempty"`

	// HaltAfter is the number of failures that halt a target for the whole policy. The default is 1.
	//
	// An instance counts as soon as it starts to roll back, and when it falls ill during verify.watchFor or its soak. A revert counts
	// too, until some instance has kept the target through its soak, and for at least an hour. An instance that has lost the target too
	// does not excuse a canary's revert. A revision that removes a composed resource is halted at once, whatever this field says.
	//
	// While a target is halted, the first wave does not take a lower one of the same release line instead. A new release line that is
	// held keeps no patch away.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	HaltAfter *int32 `json:"haltAfter,omitempty"`

	// OnSoakFailure is what follows a failure in a soak: Halt, which is the default, or Rollback.
	//
	// With Rollback, an instance that fails in its soak is rolled back by itself. Once such failures have halted the target, so are all
	// instances that are still in that soak. Earlier waves that have finished their soak keep the target. Once an instance's soak is
	// over, ill health halts the target and rolls nothing back.
	//
	// These rollbacks are like those on request, and their history says requestedBy: soak. Each is tried once. They wait for the end of
	// an outage. They are not made where onMajorFailure or onMinorFailure is Halt, as both are by default for a change of the release
	// line.
	// +optional
	OnSoakFailure FailureAction `json:"onSoakFailure,omitempty"`

	// Spread divides the fleet into groups, and limits and orders the upgrades in each. An upgrade must fit every group that its
	// instance is in. The groups are looked at again just before the write. Only a tick sees a whole group, so the write waits for the
	// next tick.
	//
	// A member takes no place, and nobody waits for it, while it is paused, being deleted, suspended by suspendWhen, or has
	// spec.replicas: 0. That does not apply while it is in a run, or after a run has left it Failed other than as Inconclusive.
	//
	// A run of another policy on a member takes a place too. The policies learn of each other's runs only from the records. So if a
	// write lands two ticks late, two members of a group can be in runs at once.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	Spread []Spread `json:"spread,omitempty"`

	// Waves take a target one after another. An instance is in the first wave that selects it and has room. Instances in none of them go
	// last.
	//
	// Without waves, the first instance to take a target is its canary. It must be healthy on the target for an hour before the others
	// follow. One wave, {name: all}, turns that off. A tenant's request for a fixed time does not wait for the canary. The time for
	// which a canary was down, stopped or scaled to zero does not count. A canary that is paused or deleted makes way for another. One
	// that a person rolls back counts as a failure of the target.
	//
	// A canary that is Inconclusive, or whose health stays unknown, holds the others. If only the arrival of its change is in doubt,
	// that lasts until a person acts, because the next instance would end in the same way. Otherwise one other instance takes its place
	// when its verify.watchFor ends, unless the canary is down by then. If that one shows nothing either, no third follows.
	//
	// While others wait for it, a canary takes no newer release, and no next hop of an upgrade path, until its hour is over. A request
	// does not wait for that. A fix with a deadline waits only while the canary proves a hop on the way to it.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Waves []Wave `json:"waves,omitempty"`

	Decisions `json:",inline"`

	// Exported is written by kubectl maintenance export. It is a field of its own, so that the patch does not replace the halts that
	// people have written.
	// +optional
	Exported Exported `json:"exported,omitzero"`

	// Promoted is written by kubectl maintenance promote. It is a field of its own, so that the patch leaves halt and exported alone.
	// The cluster needs the CRD and the function of a release that knows this field.
	// +optional
	Promoted Promoted `json:"promoted,omitzero"`
}

// Exported is what a fleet and its records knew of bad targets, for a cluster that is made anew.
type Exported struct {
	// Halt lists the targets that were halted. Such a halt is lifted only here: remove its entry, and run rollout resume as well.
	// +optional
	// +kubebuilder:validation:MaxItems=400
	Halt []Halt `json:"halt,omitzero"`
	// Blocked lists the targets that were blocked on single instances. The command rollout retry lifts such a block, and the next export
	// leaves it out. The block of an instance that is gone stays until you remove it.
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
	// Name stands for this entry in messages, and in the record's status.groups.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// By gives the name of an instance's group, or '' for none. Equal names are one group, also across namespaces.
	//
	// If by or order fails for an instance, that instance waits with ExpressionFailed. Its group is held too, if by still works or the
	// record has its last group.
	By Expression `json:"by"`

	// MaxConcurrent is how many members of a group may be in a run or unhealthy: a count, or a percentage of the group that rounds up.
	// The default is 1. If maxGroups is set, there is no limit by default.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// MaxGroups is how many groups may have runs at once. By default there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxGroups *int32 `json:"maxGroups,omitempty"`

	// Order gives a whole number. Members with a lower one must be healthy on a target before the others take it. So a primary takes
	// what its replicas run, even if a newer release has come out since. If the orders of two entries contradict each other, the first
	// entry wins.
	//
	// An instance waits only for members of its own wave or an earlier one. If an earlier member is suspended, or is not due for that
	// target, the others do not wait for its upgrade. It must still be healthy. A member whose version cannot be read holds those after
	// it.
	// +optional
	Order Expression `json:"order,omitempty"`
}

// A Wave is a part of the fleet. With neither selector nor size it takes all that is left.
type Wave struct {
	// Name stands for the wave in approvals, in messages and in the record's status.wave.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Selector chooses the members by their labels. A wave with neither selector nor size takes all instances that are left.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Size is a count, or a percentage of the fleet that rounds up. The wave keeps its members as the fleet grows. If several instances
	// that it selects share a release line, it includes one of them that can run, even if that exceeds its size.
	//
	// With spread, the wave takes those who come first in their groups, and different groups before more of one. A member keeps its wave
	// through a failover, until the next target. If all members are held, later waves wait for them.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	Size *intstr.IntOrString `json:"size,omitempty"`

	// Soak is how long the members must run a target, or a newer one, and be healthy before the next wave may take it. By default there
	// is no wait. Health here means the conditions, the running version, the composed resources and the checks. The smoke test counts
	// only in a run. Only ticks check a soak, so a short failure between two ticks is missed.
	//
	// A member that is unhealthy in its soak says UnhealthyInSoak. One whose status is from before the last change of its spec proves
	// nothing and halts nothing. The wave waits for it during its verify.watchFor, and otherwise only if it has no other proof. The wave
	// also waits for a member that a restore has stopped. A member on which a Finally hook has failed may still be drained, so it proves
	// nothing until its failure is cleared.
	//
	// On an upgrade path, a member stays on each hop for this time, and says CanarySoaking. The last wave, a request and a fix with a
	// deadline do not wait for that.
	//
	// The fleet's status.targets[].waves says when a wave goes on without a member, or passes with no proof.
	// +optional
	Soak Duration `json:"soak,omitempty"`

	// HaltAfter is how many failures in this wave halt a target: a count, or a percentage of its members that rounds up. The wave's
	// failures then count only towards this number. Without it, they count towards rollout.haltAfter. 200 failures of one target always
	// halt it.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) != int || self >= 1",message="must be a count or a percentage of at least 1, such as 5 or 10%"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$`
	HaltAfter *intstr.IntOrString `json:"haltAfter,omitempty"`

	// Approval makes the wave wait until a person approves each target, with rollout approve or in rollout.approve.
	// +optional
	Approval bool `json:"approval,omitempty"`

	// ApprovalFor asks for approval only of larger changes: Major, or Minor for both minor and major ones. It needs no approval: true. A
	// change of the revision alone then needs no approval.
	//
	// A target can be a patch for some members and need an approval for others. Until those others have proved it, later waves get that
	// target only where it is the smaller change.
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

	// Halt stops targets. No run to them starts, and runs that have not changed their instance are called off. Rollbacks go on.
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
	// Target is a version, or a revision's name or value of revision.pinLabel. A version without a suffix, such as 7.2.10, also covers
	// its variants, such as 7.2.10-alpine.
	// +kubebuilder:validation:MinLength=1
	Target string `json:"target"`

	// Wave limits the approval to one wave. Unset, it holds for all.
	// +optional
	Wave string `json:"wave,omitempty"`

	Signature `json:",inline"`
	// At is when the approval was given.
	// +optional
	At string `json:"at,omitempty"`
}

// A Halt stops one target, or all.
type Halt struct {
	// Target is a version, or a revision's name or value of revision.pinLabel. A version without a suffix also covers its variants.
	// Unset, every target is stopped.
	// +optional
	Target string `json:"target,omitempty"`
	// Reason says why it is halted.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// By is who halted it.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	By string `json:"by,omitempty"`
	// At is when it was halted.
	// +optional
	At string `json:"at,omitempty"`
}

// A Resume forgives the failures of a target.
type Resume struct {
	// Target is a version, or a revision's name or value of revision.pinLabel. A version without a suffix also covers its variants.
	// +kubebuilder:validation:MinLength=1
	Target string `json:"target"`

	// At is the time up to which failures are forgiven. Later ones halt again.
	At string `json:"at"`

	Signature `json:",inline"`
}

// VerifyPolicy says what a working instance looks like.
type VerifyPolicy struct {
	// Conditions must be True before a run starts and after its change. The default is Ready and Synced. An empty list needs checks. A
	// Deployment, a StatefulSet or a DaemonSet needs neither, because its counts of pods are its health.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	Conditions []string `json:"conditions,omitzero"`

	// Checks must be true before a change, after it, and during watchFor. They see instance, target, related, metrics and now. Before
	// the change, target is what the instance has.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Checks []Check `json:"checks,omitempty"`

	// UnknownWhen lists states that say nothing about a release, such as a wait for a person. While one is true, no run starts, and a
	// verification waits and ends as Inconclusive. They see instance, related and now.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	UnknownWhen []Check `json:"unknownWhen,omitempty"`

	// Composed lists the kinds of composed resources that must be healthy before and after a change. Deployments, StatefulSets and
	// DaemonSets always count.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Composed []ComposedKind `json:"composed,omitempty"`

	// SmokeTest is a Job that must complete before and after an upgrade. So it must be safe to repeat.
	// +optional
	SmokeTest *SmokeTest `json:"smokeTest,omitempty"`

	// StableFor is how long an instance must stay healthy without a break. The default is 2m.
	// +optional
	StableFor Duration `json:"stableFor,omitempty"`

	// Timeout is how long the instance may take to become healthy. The default is 15m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// WatchFor is how long after its run ill health counts against a target. The default is 24h, and 0s turns it off. A longer soak
	// extends it. The target has failed if the instance stays unhealthy for stableFor, or turns unhealthy three times in an hour.
	// +optional
	WatchFor Duration `json:"watchFor,omitempty"`
	// AssumeArrival lets a run succeed although nothing shows that the service has taken the change. Health alone then decides, and the
	// run's note says so. Without it, such a run is Inconclusive.
	// +optional
	AssumeArrival bool `json:"assumeArrival,omitempty"`
	// Outage tunes how an outage is told from a bad release, or turns that off.
	// +optional
	Outage OutagePolicy `json:"outage,omitzero"`
}

// A Check is a named test of an instance.
type Check struct {
	// Name stands for the check in messages. Tenants can read it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Expression gives true or false.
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

	// Spec is the Job's spec. A string in it may hold ${CEL} over instance and target.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`
}
