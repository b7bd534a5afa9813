package plan

// A Verdict says whether an instance is healthy.
type Verdict uint8

// The verdicts. Unknown proves nothing, neither health nor a failure.
const (
	Unknown Verdict = iota
	Healthy
	Unhealthy
)

// A Source is a kind of evidence of health.
type Source string

// The sources.
const (
	FromCondition Source = "condition"
	FromCheck     Source = "check"
	FromComposed  Source = "composed"
	FromSmokeTest Source = "smokeTest"
	// FromRunning is the policy's spec.version.running.
	FromRunning Source = "running"
	// FromFailure is the failure that a record still has from an earlier run.
	FromFailure Source = "failure"
)

// A Signal is one objection to an instance's health. A healthy instance has none.
type Signal struct {
	Source  Source  `json:"source"`
	Verdict Verdict `json:"verdict,omitempty"`
	Message string  `json:"message"`
	// Says is the message of the condition, without secrets. It may change on each reconcile, so only the end of a run keeps it.
	Says string `json:"says,omitempty"`
}
