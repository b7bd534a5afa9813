package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Change is the last upgrade or rollback that was written to an instance. The record keeps it however many runs follow.
type Change struct {
	PastRun `json:",inline"`
	// VerifiedAt is when the change was found to work. That is after finishedAt if the evidence came late.
	// +optional
	VerifiedAt *metav1.Time `json:"verifiedAt,omitempty"`
	// SoakEndsAt is the time from which nothing undoes the change by itself.
	// +optional
	SoakEndsAt metav1.Time `json:"soakEndsAt,omitzero"`
	// WatchEndsAt is the time from which ill health no longer counts against the target.
	// +optional
	WatchEndsAt metav1.Time `json:"watchEndsAt,omitzero"`
	// UndoTriedAt is when the rollback of onSoakFailure was given up before its write.
	// +optional
	UndoTriedAt *metav1.Time `json:"undoTriedAt,omitempty"`
}

// An UnchangedRevision has changed nothing on an instance.
type UnchangedRevision struct {
	// Revision names the CompositionRevision.
	Revision string `json:"revision"`
	// SameAs is the last revision before it that did change the instance.
	SameAs string `json:"sameAs"`
}

// Evidence is what a run has noted about an instance, to tell what its change did from what was there before.
type Evidence struct {
	// ServingSince is when the Finally hooks had succeeded. Metrics from before that may be those of a drained instance.
	// +optional
	ServingSince *metav1.Time `json:"servingSince,omitempty"`
	// FailedBefore lists the kinds of evidence, and the conditions, that objected before the write. They are not held against the release.
	// +optional
	FailedBefore []string `json:"failedBefore,omitempty"`
	// ArrivedAt is when something first showed that the service has the change.
	// +optional
	ArrivedAt *metav1.Time `json:"arrivedAt,omitempty"`
	// ConditionsDatedAt is the newest lastTransitionTime from before the write.
	// +optional
	ConditionsDatedAt *metav1.Time `json:"conditionsDatedAt,omitempty"`
	// Redated is true if that time moved before the write, so that it shows nothing.
	// +optional
	Redated bool `json:"redated,omitempty"`
	// WentAway is true once a condition has been seen to be other than True after the write.
	// +optional
	WentAway bool `json:"wentAway,omitempty"`
	// DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
	// That it starts again then shows no arrival.
	// +optional
	DownOnPurpose bool `json:"downOnPurpose,omitempty"`
	// Composed lists the composite's resources from before a change of its revision, as "Kind.group name".
	// +optional
	Composed []string `json:"composed,omitempty"`
	// PodTemplates has a digest of each composed workload's pod template from before the write, by "Kind name".
	// +optional
	PodTemplates map[string]string `json:"podTemplates,omitempty"`
	// Generation is the instance's at the end of the run.
	// +optional
	Generation int64 `json:"generation,omitempty"`
	// Removed lists the kinds of composed resource that the revision has removed.
	// +optional
	Removed []string `json:"removed,omitempty"`
}
