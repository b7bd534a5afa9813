package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Tally counts a fleet's upgrades, rollbacks and restores by day. It outlives the instances, so it shows whether a history lacks a run.
type Tally struct {
	// Since is the time from which every run is counted.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// Days are the last 400 on which a run has ended, the oldest first.
	// +optional
	Days []TallyDay `json:"days,omitempty"`
}

// A TallyDay stands for the runs that ended on one day.
type TallyDay struct {
	// Day is a date in UTC, such as 2027-01-05.
	Day string `json:"day"`
	// Runs counts the upgrades, rollbacks and restores that ended on that day.
	Runs int32 `json:"runs"`
	// Digest stands for the ids of those runs, in any order.
	Digest string `json:"digest"`
}
