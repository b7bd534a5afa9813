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
	// FromMetric is a check that reads metrics.
	FromMetric Source = "metric"
	// FromRunning is the policy's running, of the version or of a setting.
	FromRunning Source = "running"
	// FromTask is the when of a task that has run.
	FromTask Source = "task"
	// FromArrival is the lack of any sign that the service has taken a change.
	FromArrival Source = "arrival"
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
	// State quotes the status.phase or status.state of a composed resource.
	State string `json:"state,omitempty"`
	// Declared is true of a rule of verify.unknownWhen, which sets all other evidence aside.
	Declared bool `json:"declared,omitempty"`
	// AsBefore is true of ill health that was there before the change, and so is Unknown.
	AsBefore bool `json:"asBefore,omitempty"`
	// Rolling is true of a workload that lacks a pod because it is still replacing them. That does not fail an upgrade.
	Rolling bool `json:"rolling,omitempty"`
	// Partial is true of a workload that has some pods ready, as it has while it scales or restarts.
	Partial bool `json:"partial,omitempty"`
	// Unasked is true where this Operation has sent no query. The signal repeats what the last tick found, and decides nothing.
	Unasked bool `json:"unasked,omitempty"`
	// Settling is true while the metrics are from too soon after the write.
	Settling bool `json:"settling,omitempty"`
	// Excused is true of ill health that an outage has made Unknown.
	Excused bool `json:"excused,omitempty"`
}

// NoEvidence is an objection that says nothing about the release. It never rolls an instance back.
func NoEvidence(source Source, message string) Signal {
	return Signal{Source: source, Verdict: Unknown, Message: message}
}

// Harm is an objection that shows the instance to be unhealthy.
func Harm(source Source, message string) Signal {
	return Signal{Source: source, Verdict: Unhealthy, Message: message}
}
