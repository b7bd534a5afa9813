package v1alpha1

// Totals are a fleet's counters. A run is counted by the write that frees its
// slot, which succeeds once, so no retry, restart or replica can count it again.
type Totals struct {
	// Runs counts the runs that have ended, by "Kind/Outcome". Someone else's change, and the run of a deleted instance, are not
	// counted. The metrics show a new count after the next tick. Deleting the fleet resets its counters.
	// +optional
	Runs map[string]int64 `json:"runs,omitempty"`
	// Phases tells how long those runs spent in each phase.
	// +optional
	Phases map[Phase]Durations `json:"phases,omitempty"`
	// SourceErrors counts the times that the source became unreadable.
	// +optional
	SourceErrors int64 `json:"sourceErrors,omitempty"`
}

// Durations are a histogram.
type Durations struct {
	// Count is the number of durations.
	Count int64 `json:"count"`
	// Seconds is their sum.
	Seconds int64 `json:"seconds"`
	// UpTo counts the durations that were at most so many seconds, and above the next lower key.
	// +optional
	UpTo map[string]int64 `json:"upTo,omitempty"`
}
