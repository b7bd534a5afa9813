package v1alpha1

// MetricsPolicy makes the answers of Prometheus facts for the checks.
type MetricsPolicy struct {
	// Prometheus is a server with Prometheus' query API. Thanos needs tenant if it enforces one. Mimir needs tenant, and a url
	// that ends in /prometheus. A cluster of VictoriaMetrics needs a url that ends in /select/ACCOUNT/prometheus.
	//
	// For Google's Managed Service for Prometheus, use the address of Google's frontend proxy, which adds the credentials. We do
	// not renew an OAuth token.
	//
	// Amazon Managed Service for Prometheus needs a signing proxy such as aws-sigv4-proxy, because we do not sign requests. Start
	// that with "--name aps --region REGION --host aps-workspaces.REGION.amazonaws.com". Use its address, ending in
	// /workspaces/ID. Whoever can reach either proxy uses its credentials, so let only the function's pod reach it.
	//
	// Each request turns the partial answers of Thanos and VictoriaMetrics off, so there is no answer while a store is down.
	// Google refuses those parameters, so there each query is sent a second time without them.
	//
	// An answer with a warning counts as partial, from any server. The only exceptions are the remarks of the PromQL engine, such
	// as that a metric might not be a counter. Those also pass when a distributed Thanos hands them on.
	//
	// A redirect is not followed. A private CA or an HTTP proxy is set in the Helm chart's values.
	Prometheus Prometheus `json:"prometheus"`

	// Queries give each instance one decimal number. Checks see them as metrics.NAME.now, metrics.NAME.before and
	// metrics.NAME.others.
	//
	// A tick sends each query that a check reads once for the whole fleet. It does so only while some instance is about to start,
	// is in a run or the watch after it, or has failed. The queries are sent together, and each has 5 seconds and 16 MiB for its
	// answer.
	//
	// WatchOperations, one-off Operations and the commands plan and explain send none, and show what the last tick found. So an
	// instance starts one tick later than it would without metrics. The commands simulate and report assume that every check
	// passes.
	//
	// The record stores before with the old version, so it stays if you edit the query. An infinite value from before counts as
	// NaN. A check that does not read before must also pass before an upgrade, or the instance waits with MetricsFailing.
	//
	// A check that reads before is left out, with a note, if the run has no such value. That happens after a hotfix that skips
	// Health, after the loss of the record, and for a query that was added or renamed during the run. Such an instance proves its
	// wave by its other checks alone. So does one that an optional query has spared, and one that someone else upgraded.
	//
	// While a check reads others, one instance is always left outside the runs. If the control group has fewer than three
	// instances, watched ones fill it up for others, but they never show an outage.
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
	// Name is how checks call the query: metrics.NAME. It has letters, digits and underscores.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Query is PromQL that gives one series for each instance. It is sent as it is written, and never holds an instance's text.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Query string `json:"query"`

	// Labels say which series is an instance's. Each label's value is CEL over instance. Without any, all instances share one
	// series.
	// +optional
	// +kubebuilder:validation:MaxProperties=8
	Labels map[string]Expression `json:"labels,omitempty"`

	// Settle is how long after a change has arrived the values begin to count. Make it at least the query's range. The default is
	// 5m.
	// +optional
	Settle Duration `json:"settle,omitempty"`

	// Optional lets an instance be upgraded that has no series or NaN before its change, as when it is idle. It excuses nothing
	// else. The checks that read this query are left out for as long as it has no value, and for good if they read before. The
	// default is false.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

// OutagePolicy says when ill health is the cluster's, and not a release's.
type OutagePolicy struct {
	// Enabled is true by default. With false, all ill health counts against the release.
	//
	// An outage is told by the control group, which is the instances that are in no run and no watch. It leaves out those that are
	// paused, being deleted, suspended by suspendWhen, scaled to zero, Failed, or not yet healthy since they were created. It also
	// leaves out one that its tenant has suspended, while that is not healthy. A fleet whose instances are all in runs at once has
	// no control group.
	//
	// In a fleet of more than three, only a tick fails a verification, because a WatchOperation sees one instance. After an
	// outage, a smoke test that has not passed runs again.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Share is the part of the control group's healthy instances that must have turned unhealthy by their conditions. One that has
	// been unhealthy for longer than timeout does not count. The default is 50%.
	// +optional
	// +kubebuilder:validation:Pattern=`^ *([1-9][0-9]?|100) *% *$`
	Share string `json:"share,omitempty"`

	// Minimum is the fewest instances that make an outage. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Minimum *int32 `json:"minimum,omitempty"`

	// Timeout is when an outage ends at the latest. The runs that it has held up are then Inconclusive, and ill health counts
	// again for all other instances. The default is 6h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}
