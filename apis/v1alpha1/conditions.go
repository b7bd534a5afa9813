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
	// ObservedGeneration equals metadata.generation unless something has changed that no tick has seen yet.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready and UpToDate, and Reconciling or Stalled while that is true.
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
