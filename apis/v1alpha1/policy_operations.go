package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
)

// OperationsPolicy asks for a policy's Operations to be made in the cluster. That needs the Helm chart.
type OperationsPolicy struct {
	// Schedule is how often the tick runs, which is the Operation that checks all instances. The default is "@every 1m".
	// Keep it to 5 minutes or less. In a cluster with more than 100 policies, the default for a policy with at most 500 instances is
	// 2 to 5 minutes while it has no work, or less if its windows are short.
	//
	// Avoid cron syntax such as "* * * * *". If the API server's clock is a fraction of a second behind Crossplane's, Crossplane
	// tries to create the same Operation for ever, and no tick runs. The CronOperation's condition Synced then says "already exists".
	// With "@every", the clocks may differ by almost the whole interval.
	//
	// Above 500 instances, ticks end early while there is nothing to do, for up to 10 minutes. A new version, a scheduled backup,
	// and a change of an instance that is not watched can be noticed that much later. Ill health after a soak then counts against
	// its target after up to 10 minutes, plus verify.stableFor. A suspension still stops every run.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// WatchLabels name the instances whose changes are handled at once, and {} names all. The tick handles the others later.
	// Runs in flight are always watched. By default no other instance is, unless the policy has settings. Then all are.
	// In a cluster with more than 100 policies, a policy with at most 500 instances has no watches at all unless it sets this field.
	//
	// Watch all instances only up to about 500, and only if their status seldom changes. Each change of a watched object starts an
	// Operation, and so does each watched object whenever Crossplane starts. For each of those, the API server reads the whole kind,
	// even if the labels match few. So name only the instances whose tenants need an answer at once.
	// +optional
	WatchLabels map[string]string `json:"watchLabels,omitzero"`

	// Steps are pipeline steps of your own, which can hold instances. They run before RolloutGate, in the tick and in each watch.
	// With such a step, no tick ends early.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:XPreserveUnknownFields
	Steps []runtime.RawExtension `json:"steps,omitempty"`
}
