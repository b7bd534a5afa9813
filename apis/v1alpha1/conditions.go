package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of the conditions of fleets and records. Reconciling and Stalled are absent unless they are true, as kstatus expects.
const (
	// ConditionReady is true while nothing is in flight and nothing is broken. An upgrade may still be waiting.
	ConditionReady = "Ready"
	// ConditionUpToDate is true while there is nothing to take.
	ConditionUpToDate = "UpToDate"
	// ConditionReconciling is true while work is being done.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true while a person must mend something.
	ConditionStalled = "Stalled"
)

// The reasons that only a fleet's conditions have.
const (
	ReasonInstancesFailed Reason = "InstancesFailed"
	ReasonRunsInFlight    Reason = "RunsInFlight"
)

// Conditioned is the part of a status that kubectl wait and kstatus read.
type Conditioned struct {
	// ObservedGeneration equals metadata.generation unless this object has a change that no tick has seen yet. So after rollout approve,
	// hotfix and the like, kubectl wait goes on waiting until the next tick. An edit of the policy or of an instance does not have that
	// effect.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready and UpToDate, and Reconciling or Stalled while that is true. Each has the object's reason, or else its phase.
	// The explanation is only in status.message.
	//
	// A record is Reconciling while a run is in progress, or while a new instance has not been healthy yet. It is Stalled if it is
	// Failed or unhealthy, if an attempt has failed, or if someone must mend a value. UpToDate can be true beside Stalled. A scheduled
	// backup changes no condition, even if it fails.
	//
	// A fleet is Reconciling while a run is in progress. It is Stalled if an instance is Failed, or if it has a reason other than
	// ApprovalNeeded. A tenant's mistake makes only the record Stalled.
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
