package v1alpha1

// Totals are a fleet's counters. A run is counted by the write that frees its
// slot, which succeeds once, so no retry, restart or replica can count it again.
type Totals struct {
	// Runs counts the runs that have ended, by "Kind/Outcome".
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
	Count   int64 `json:"count"`
	Seconds int64 `json:"seconds"`
	// UpTo counts the durations that were at most so many seconds, and above the next lower key.
	// +optional
	UpTo map[string]int64 `json:"upTo,omitempty"`
}
