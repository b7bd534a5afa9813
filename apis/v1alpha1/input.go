package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds of step input, in the order of a pipeline.
const (
	KindSelect          = "Select"
	KindSuspensionCheck = "SuspensionCheck"
	KindVersionCheck    = "VersionCheck"
	KindWindowCheck     = "WindowCheck"
	KindRolloutGate     = "RolloutGate"
	KindBackupTrigger   = "BackupTrigger"
	KindRevisionBump    = "RevisionBump"
	KindVerify          = "Verify"
	KindRollback        = "Rollback"
	KindRestore         = "Restore"
	KindReport          = "Report"
)

// KindNotify is the input of the one step that has a pipeline to itself.
const KindNotify = "Notify"

// KindCheckCalendars is the input of the step whose success shows that Crossplane can read calendars.
const KindCheckCalendars = "CheckCalendars"

// The inputs of the two steps that make the policies' Operations in the cluster.
const (
	KindMakeOperations    = "MakeOperations"
	KindComposeOperations = "ComposeOperations"
)

// The names under which a step's requirements and credentials reach the function.
const (
	RequirementPolicy     = "policy"
	RequirementFleet      = "fleet"
	RequirementOperations = "operations"
	RequirementWatched    = "ops.crossplane.io/watched-resource"
	RequirementOutbox     = "outbox"
	// RequirementCalendarChecks are the Operations that have tried to read the calendars.
	RequirementCalendarChecks = "calendar-checks"
	// RequirementRole is Crossplane's own ClusterRole.
	RequirementRole = "crossplane-role"
	// RequirementBoundRole is the ClusterRole that collects our roles, for a Crossplane whose own does not.
	RequirementBoundRole = "bound-role"
	// RequirementRestoreCRD is the definition of K8up's Restore, which a restore checks before it stops the service.
	RequirementRestoreCRD = "restore-crd"
	CredentialsReceivers  = "receivers"
	CredentialsMetrics    = "metrics"
	CredentialsSource     = "source"
)

// SecretRequirement is the name of the requirement that passes a Secret in place of the credentials of a name.
func SecretRequirement(credentials string) string { return credentials + "-secret" }

// Select starts a pipeline: it reads a policy's instances and their records.
//
// With request, it makes the Operation a one-off request, such as a hotfix, a rollback or a restore.
// The CLI writes such Operations. With -o yaml, its commands print them for you to keep in Git.
// +kubebuilder:object:root=true
type Select struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Policy is the name of the MaintenancePolicy.
	Policy string `json:"policy"`

	// Request is a one-off request. The Operation stores it on the policy's fleet, and does nothing else.
	// The policy's ticks then carry it out.
	// +optional
	Request *RequestSpec `json:"request,omitempty"`

	// SkipIdle has no effect. Stored Operations may still have it.
	// +optional
	SkipIdle bool `json:"skipIdle,omitempty"`

	// OwnSteps is a digest of those steps of the policy's spec.operations that the pipeline has.
	// The chart and kubectl maintenance init write it. Do not set it yourself.
	// +optional
	OwnSteps string `json:"ownSteps,omitempty"`

	// MissingRights are those that the policy needs and Crossplane lacks. No upgrade is made while there are any.
	// The chart's Operations keep this list. Do not set it yourself.
	// +optional
	MissingRights []Right `json:"missingRights,omitempty"`
}

// A Right is what Crossplane may do with a kind.
type Right struct {
	TypeRef `json:",inline"`

	// Verbs are those of RBAC, such as get, list and watch.
	Verbs []string `json:"verbs"`
}

// SuspensionCheck decides who must be left alone.
// +kubebuilder:object:root=true
type SuspensionCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// VersionCheck decides each instance's target version and revision.
// +kubebuilder:object:root=true
type VersionCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// WindowCheck decides whose window is open, and when the next one is.
// +kubebuilder:object:root=true
type WindowCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// RolloutGate decides who gets a slot.
// +kubebuilder:object:root=true
type RolloutGate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// BackupTrigger creates backups and decides which are proven.
// +kubebuilder:object:root=true
type BackupTrigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// RevisionBump writes the revision or the version to an instance.
// +kubebuilder:object:root=true
type RevisionBump struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// Verify decides whether a change worked.
// +kubebuilder:object:root=true
type Verify struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// Rollback undoes a change that failed.
// +kubebuilder:object:root=true
type Rollback struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// Restore restores a backup on request.
// +kubebuilder:object:root=true
type Restore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// Report writes records, Events and the fleet, and sends the other steps' writes.
// +kubebuilder:object:root=true
type Report struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// Notify sends a policy's stored news to its receivers. It runs in a CronOperation
// of its own, so that no receiver and no missing Secret can hold up a tick.
// +kubebuilder:object:root=true
type Notify struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Policy is the name of the MaintenancePolicy.
	Policy string `json:"policy"`
}

// MakeOperations keeps a MaintenanceOperationSet for each policy that has spec.operations. It has a pipeline to itself.
// +kubebuilder:object:root=true
type MakeOperations struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// ComposeOperations is the one step of the Composition of a MaintenanceOperationSet.
// +kubebuilder:object:root=true
type ComposeOperations struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// CheckCalendars lists the calendars. A tick asks for them only while this succeeds, because it would fail without their CRD,
// and hang without the right. It has a pipeline to itself.
// +kubebuilder:object:root=true
type CheckCalendars struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}
