package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Duration is one of Go's, with d for days and w for weeks: 90m, 1h30m, 7d.
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$`
type Duration string

// An Expression is CEL.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Expression string

// A MaintenancePolicy says how one service is maintained.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mpol,categories=maintenance
// +kubebuilder:validation:XValidation:rule="!self.metadata.name.contains('.') && size(self.metadata.name) <= 63",message="a policy's name has no dot and at most 63 characters"
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.instances.kind`
// +kubebuilder:printcolumn:name="Windows",type=string,JSONPath=`.spec.schedule.windows`
// +kubebuilder:printcolumn:name="Allow",type=string,JSONPath=`.spec.version.allow`
// +kubebuilder:printcolumn:name="Suspended",type=boolean,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MaintenancePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PolicySpec `json:"spec"`
}

// MaintenancePolicyList is a list of policies.
// +kubebuilder:object:root=true
type MaintenancePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenancePolicy `json:"items"`
}

// PolicySpec says what is maintained, when, and with which safeguards.
// +kubebuilder:validation:XValidation:rule="has(self.version) || has(self.revision) || has(self.settings) && size(self.settings) > 0 || has(self.tasks) && size(self.tasks) > 0",message="set at least one of version, revision, settings and tasks"
type PolicySpec struct {
	Instances Instances `json:"instances"`

	// Mode is Enforce (the default) or Observe, which writes only the fleet and the records.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Enforce|Observe)\s*$`
	Mode string `json:"mode,omitempty"`

	// Related names other objects of each instance. Expressions see them as related.NAME.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	Related []Related `json:"related,omitempty"`

	// Suspend stops every write to every instance of the policy.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// SuspendWhen leaves an instance alone while one of these is true of it.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	SuspendWhen []SuspendRule `json:"suspendWhen,omitempty"`

	Schedule Schedule `json:"schedule"`

	// Revision follows the revisions of each instance's Composition.
	// +optional
	Revision *RevisionPolicy `json:"revision,omitempty"`

	// Version follows a version field.
	// +optional
	Version *VersionPolicy `json:"version,omitempty"`

	// Settings are tenants' own values that are applied only in a window.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Settings []Setting `json:"settings,omitempty"`

	// Tasks are run on each instance when they are due, one after another.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Tasks []RecurringTask `json:"tasks,omitempty"`

	// Together moves the revision and the version in one write. Unset, each
	// has a run of its own, the revision first.
	// +optional
	Together bool `json:"together,omitempty"`

	// Requests governs upgrades that tenants ask for by annotation.
	// +optional
	Requests RequestPolicy `json:"requests,omitzero"`

	// Backup is proven before each change. Unset, no backup is taken, and a change of the release line waits.
	// +optional
	Backup *BackupPolicy `json:"backup,omitempty"`

	// +optional
	Rollout RolloutPolicy `json:"rollout,omitzero"`

	// +optional
	Verify VerifyPolicy `json:"verify,omitzero"`

	// Preflight must be true before an upgrade, a change of settings and a task. It is tried as soon as one is due, and never holds a rollback.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Preflight []Check `json:"preflight,omitempty"`

	// Hooks run one after another, in this order.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Hooks []Hook `json:"hooks,omitempty"`

	// Rehearsal tries each upgrade on a restored copy of the instance first.
	// +optional
	Rehearsal *RehearsalPolicy `json:"rehearsal,omitempty"`

	// Metrics are queries whose answers the checks can read.
	// +optional
	Metrics *MetricsPolicy `json:"metrics,omitempty"`

	// OnFailure is what follows a failed verification: Rollback (the default) or Halt.
	// +optional
	OnFailure FailureAction `json:"onFailure,omitempty"`

	// OnMinorFailure is the same for a change of the second number. The default is Halt for a version
	// of three or more numbers, and OnFailure for a shorter one.
	// +optional
	OnMinorFailure FailureAction `json:"onMinorFailure,omitempty"`

	// OnMajorFailure is the same for a change of the major version. It is Halt
	// by default, because the old version may be unable to read migrated data.
	// +optional
	OnMajorFailure FailureAction `json:"onMajorFailure,omitempty"`

	// Notices tell of things that need attention, such as a certificate that is about to expire. They hold nothing.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Notices []NoticeRule `json:"notices,omitempty"`

	// Notifications send the news to webhooks. Events need none.
	// +optional
	Notifications *Notifications `json:"notifications,omitempty"`

	// Operations has the policy's Operations made in the cluster; {} is enough. Unset, apply what init prints.
	// +optional
	Operations *OperationsPolicy `json:"operations,omitempty"`
}

// A FailureAction is Rollback or Halt.
// +kubebuilder:validation:Pattern=`^(?i)\s*(Rollback|Halt)\s*$`
type FailureAction string

// The failure actions.
const (
	FailureActionRollback FailureAction = "Rollback"
	FailureActionHalt     FailureAction = "Halt"
)

// A TypeRef names a kind.
type TypeRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// Plural is the kind's name in RBAC, where that is not the usual English plural.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9-]{0,62}$`
	Plural string `json:"plural,omitempty"`
}

// Instances are the objects that a policy maintains: composites, claims or any other kind.
type Instances struct {
	TypeRef `json:",inline"`

	// Selector narrows the instances. Unset, all of the kind are covered.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Where narrows them further: it is true of the instances that the policy covers.
	// +optional
	Where Expression `json:"where,omitempty"`

	// RecordNamespace holds the records of cluster-scoped instances. The
	// default is crossplane-system.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	RecordNamespace string `json:"recordNamespace,omitempty"`
}

// A SuspendRule suspends the instances for which its expression is true.
type SuspendRule struct {
	// Reason is shown on the record.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Reason     string     `json:"reason"`
	Expression Expression `json:"expression"`

	// Only narrows the rule to the Version or the Revision.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Version|Revision)\s*$`
	Only string `json:"only,omitempty"`
}

// Related finds one object for each instance: by its name, or among the instance's composed resources.
type Related struct {
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	TypeRef `json:",inline"`

	// ObjectName gives the object's name. Unset, it is a composed resource.
	// +optional
	ObjectName Expression `json:"objectName,omitempty"`

	// Namespace goes with ObjectName. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Where chooses among several composed resources of the kind, which it sees as resource.
	// +optional
	Where Expression `json:"where,omitempty"`
}

// A Schedule says when changes may start.
// +kubebuilder:validation:XValidation:rule="(has(self.always) && self.always) != (has(self.windows) && size(self.windows) > 0)",message="set either windows or always: true"
type Schedule struct {
	// TimeZone is the IANA zone of windows and freezes. The default is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Windows are "[DAYS] HH:MM-HH:MM [ZONE]" or "[DAYS] HH:MM+DURATION [ZONE]".
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Windows []string `json:"windows,omitempty"`

	// Always lets changes start at any time outside a freeze.
	// +optional
	Always bool `json:"always,omitempty"`

	// FromInstance reads an instance's own window. An empty result means none.
	// +optional
	FromInstance Expression `json:"fromInstance,omitempty"`

	// MinRemaining starts nothing this close to the end of a window.
	// +optional
	MinRemaining Duration `json:"minRemaining,omitempty"`

	// Freezes stop new changes, never a rollback or a scheduled backup.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Freezes []Freeze `json:"freezes,omitempty"`

	// MaxDeferral bounds how long a tenant can put an upgrade off, counted from
	// when the instance fell behind. Unset, there is no bound.
	// +optional
	MaxDeferral Duration `json:"maxDeferral,omitempty"`

	// Notice is how long after its announcement an upgrade may start. Unset, none is announced.
	// +optional
	Notice Duration `json:"notice,omitempty"`
}

// A Freeze runs from one date or time until another. Both days are included.
type Freeze struct {
	// +optional
	// +kubebuilder:validation:MaxLength=100
	Name  string `json:"name,omitempty"`
	From  string `json:"from"`
	Until string `json:"until"`
}

// RequestPolicy governs a tenant's requests: for a version, and for what is due.
type RequestPolicy struct {
	// Disabled refuses all requests.
	// +optional
	Disabled bool `json:"disabled,omitempty"`

	// CrossAllow lets a request go further than version.allow.
	// +optional
	CrossAllow bool `json:"crossAllow,omitempty"`

	// SkipWaves lets a request go ahead of waves and approvals.
	// +optional
	SkipWaves bool `json:"skipWaves,omitempty"`

	// VersionAnnotation and TimeAnnotation are keys that count like target-version and target-time.
	// +optional
	VersionAnnotation string `json:"versionAnnotation,omitempty"`
	// +optional
	TimeAnnotation string `json:"timeAnnotation,omitempty"`

	// MinimumLead refuses a time that is nearer than this when it is asked for.
	// +optional
	MinimumLead Duration `json:"minimumLead,omitempty"`

	// AnnounceReason is the reason of the announcing Event. The default is MaintenanceAnnounced.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9]{0,127}$`
	AnnounceReason string `json:"announceReason,omitempty"`

	// Announce is how long before its time a request is announced. The default is 15m.
	// +optional
	Announce Duration `json:"announce,omitempty"`

	// Grace is how late a request may still start. The default is 1h.
	// +optional
	Grace Duration `json:"grace,omitempty"`
}
