package v1alpha1

// MetricsPolicy makes the answers of Prometheus facts for the checks.
type MetricsPolicy struct {
	Prometheus Prometheus `json:"prometheus"`

	// Queries are each sent once for the whole fleet. Checks see them as metrics.NAME.now, .before and .others.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Queries []MetricQuery `json:"queries"`
}

// Prometheus is a server with Prometheus' query API, such as Thanos, Mimir or VictoriaMetrics.
type Prometheus struct {
	// URL is what comes before /api/v1/query.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// SecretRef names a Secret with a token, or with a username and a password.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// Tenant is sent in the headers X-Scope-OrgID and THANOS-TENANT.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Tenant string `json:"tenant,omitempty"`
}

// A MetricQuery gives each instance one number.
type MetricQuery struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Query is PromQL. It is sent as it is written.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Query string `json:"query"`

	// Labels say which series is an instance's: each label's value, as CEL. Without any, all instances share one series.
	// +optional
	// +kubebuilder:validation:MaxProperties=8
	Labels map[string]Expression `json:"labels,omitempty"`

	// Settle is how long after a change has arrived the values begin to count. The default is 5m.
	// +optional
	Settle Duration `json:"settle,omitempty"`

	// Optional lets an instance without a value, such as an idle one, be upgraded. The checks that read this query
	// are left out for as long as it has none, and for good if they read before.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

// OutagePolicy says when ill health is the cluster's, and not a release's.
type OutagePolicy struct {
	// Enabled is true by default.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Share is the part of the control group that must have turned unhealthy. The default is 50%.
	// +optional
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]?|100) *% *$`
	Share string `json:"share,omitempty"`

	// Minimum is the fewest instances that make an outage. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Minimum *int32 `json:"minimum,omitempty"`

	// Timeout is when an outage ends at the latest. The default is 6h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}
