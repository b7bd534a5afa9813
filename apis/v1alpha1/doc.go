// Package v1alpha1 holds the policy, the calendar, the fleet, the record, the outbox and the
// inputs of the pipeline steps.
//
// +kubebuilder:object:generate=true
// +groupName=maintenance.fn.crossplane.io
// +versionName=v1alpha1
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API group and its version.
const (
	Group      = "maintenance.fn.crossplane.io"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// The kinds that are stored in the cluster.
const (
	KindPolicy   = "MaintenancePolicy"
	KindCalendar = "MaintenanceCalendar"
	KindFleet    = "MaintenanceFleet"
	KindRecord   = "MaintenanceRecord"
	KindOutbox   = "MaintenanceOutbox"
	// KindOperationSet is the composite whose composed resources are one policy's Operations. The Helm chart defines it.
	KindOperationSet = "MaintenanceOperationSet"
)

// Annotations that a tenant sets on an instance.
const (
	AnnotationSuspend       = Group + "/suspend"
	AnnotationSuspendReason = Group + "/suspend-reason"
	AnnotationWindow        = Group + "/window"
	AnnotationTargetVersion = Group + "/target-version"
	AnnotationTargetTime    = Group + "/target-time"
)

// AnnotationLastWrite is the stamp that goes with each write to an instance.
const AnnotationLastWrite = Group + "/last-write"

// Labels on the objects that the functions create.
const (
	// LabelPolicy names the policy.
	LabelPolicy = Group + "/policy"
	// LabelInFlight is "true" on a record while it has a run, else "false".
	LabelInFlight = Group + "/in-flight"
	// LabelFailed is "true" on a record in the phase Failed, so that other policies can find it.
	LabelFailed = Group + "/failed"
	// LabelInstanceUID ties a backup, a restore or a Job to its instance.
	LabelInstanceUID = Group + "/instance-uid"
	// LabelRehearsal marks the copy of a rehearsal, which no policy selects. It names the policy that made it.
	LabelRehearsal = Group + "/rehearsal"
)

// AnnotationInstance is "namespace/name" of the instance that an object was made for.
const AnnotationInstance = Group + "/instance"

// AnnotationVersion is the version that an instance ran when a backup was taken of it.
// The backup has a label of the same name, if the version is a valid label value.
const AnnotationVersion = Group + "/version"

// AnnotationImage is the image that had written a database's data when a backup was taken of it. A restore starts that image.
const AnnotationImage = Group + "/image"

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: Group, Version: Version}

// AddToScheme registers the kinds that are stored in the cluster.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&MaintenancePolicy{}, &MaintenancePolicyList{},
		&MaintenanceCalendar{}, &MaintenanceCalendarList{},
		&MaintenanceFleet{}, &MaintenanceFleetList{},
		&MaintenanceRecord{}, &MaintenanceRecordList{},
		&MaintenanceOutbox{}, &MaintenanceOutboxList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
