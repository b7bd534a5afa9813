package plan

import (
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// A Pinning is how an instance chooses its revision.
type Pinning string

// The ways of pinning.
const (
	PinnedByRef   Pinning = "ref"
	PinnedByLabel Pinning = "label"
	Unpinned      Pinning = "none"
)

// A Fact is a value, or the reason why it cannot be read.
type Fact struct {
	Value string `json:"value,omitempty"`
	Fault string `json:"fault,omitempty"`
}

// Known is false of a fact that cannot be read, which is not the same as an empty one.
func (f Fact) Known() bool { return f.Fault == "" }

// Facts are what Select read from an instance.
type Facts struct {
	// Unselected instances have a record but are no longer the policy's.
	Unselected bool `json:"unselected,omitempty"`
	Deleting   bool `json:"deleting,omitempty"`
	// ScaledToZero is true where spec.replicas is 0. Suspended is true while the tenant's annotation holds.
	ScaledToZero bool `json:"scaledToZero,omitempty"`
	Suspended    bool `json:"-"`
	// Paused says what keeps Crossplane or a provider from applying a change.
	Paused string `json:"paused,omitempty"`

	Suspend       *string `json:"suspend,omitempty"`
	SuspendReason string  `json:"suspendReason,omitempty"`
	// SuspendedBy is the reason of the first suspendWhen rule that is true.
	SuspendedBy string `json:"suspendedBy,omitempty"`
	// VersionSuspendedBy and RevisionSuspendedBy are the same for rules that are narrowed to one field.
	VersionSuspendedBy  string `json:"versionSuspendedBy,omitempty"`
	RevisionSuspendedBy string `json:"revisionSuspendedBy,omitempty"`

	// Window is the instance's own, from its annotation or from the policy's fromInstance.
	Window Fact `json:"window,omitzero"`

	TargetVersion string `json:"targetVersion,omitempty"`
	TargetTime    string `json:"targetTime,omitempty"`
	// DueAt is the time for which the tenant has asked for what is due.
	DueAt string `json:"dueAt,omitempty"`
	// OtherKeys is true where the request is under the policy's own annotation keys.
	OtherKeys bool   `json:"otherKeys,omitempty"`
	Stamp     string `json:"stamp,omitempty"`
	// RanBefore is true if the instance or its record shows an earlier run or halt. It is read only while the fleet has no status.
	RanBefore bool `json:"ranBefore,omitempty"`

	// Version, Revision and Pin are the maintained fields as the instance asks for them.
	Version  Fact   `json:"version,omitzero"`
	Revision string `json:"revision,omitempty"`
	Pin      string `json:"pin,omitempty"`
	// Repository and Digest are what surrounds the version in an image reference. Integer is true if the field is a number.
	Repository string `json:"repository,omitempty"`
	Digest     string `json:"digest,omitempty"`
	Integer    bool   `json:"integer,omitempty"`
	// WhenTrue and WhenFalse are the versions for which the policy's spec.version.when has been evaluated.
	WhenTrue  []string `json:"whenTrue,omitempty"`
	WhenFalse []string `json:"whenFalse,omitempty"`
	// ChangedFrom holds the record's values where the instance's differ.
	ChangedFrom v1alpha1.Values `json:"changedFrom,omitzero"`
	// Padded is the version with the policy's number of parts, where it has fewer.
	Padded string `json:"padded,omitempty"`
	// Desired is the version or the release line that Git asks for, where the policy says how to read it.
	Desired Fact `json:"desired,omitzero"`
	// Running is the version that really runs, where the policy says how to read it.
	Running Fact `json:"running,omitzero"`

	// Applied has the fields of the settings that are pending, or that a run, a slot or a failure is about.
	Applied v1alpha1.SettingValues `json:"applied,omitzero"`
	// Unpinned has the desired value of each setting whose field is not set.
	Unpinned v1alpha1.SettingValues `json:"unpinned,omitzero"`
	// Repeated are applied values that the next write to the instance sends unchanged, so that it cannot remove them.
	Repeated v1alpha1.SettingValues `json:"repeated,omitzero"`
	// NewlyPending is true if the record has yet to list one of the pending values. PendingChanged is true of any difference.
	NewlyPending   bool `json:"newlyPending,omitempty"`
	PendingChanged bool `json:"pendingChanged,omitempty"`
	// SettingLags says which pending setting the service does not report as it is applied now.
	SettingLags string `json:"settingLags,omitempty"`
	// WhenIsTrue is the answer for the task in flight.
	WhenIsTrue bool `json:"whenIsTrue,omitempty"`

	// Holder is the related object that has the version field, where the instance has not.
	Holder *Holder `json:"holder,omitempty"`

	// Immediate instances take the newest revision at once.
	Immediate bool `json:"immediate,omitempty"`
	// Lagging is true of a claim that has not heard of its composite's revision.
	Lagging     bool    `json:"lagging,omitempty"`
	Composition string  `json:"composition,omitempty"`
	Pinning     Pinning `json:"pinning,omitempty"`
	// Legacy instances keep Crossplane's fields directly under spec.
	Legacy bool `json:"legacy,omitempty"`
	// Selector is the rest of a compositionRevisionSelector, beside the pin.
	Selector map[string]string `json:"selector,omitempty"`
	// Composite names the composite of a claim.
	Composite string `json:"composite,omitempty"`

	// Health is what conditions and checks object to. Only package health judges it.
	Health []Signal `json:"health,omitempty"`
	// State quotes the instance's status.phase or status.state. It is kept only for an instance with a run.
	State string `json:"state,omitempty"`
	// Stuck is nil unless the status shows which pods, if any, keep a rollback from working. It is read only with a run or a failure.
	Stuck *cluster.StuckPods `json:"stuck,omitempty"`
	// InOutage is true while ill health may be an outage's.
	InOutage bool `json:"inOutage,omitempty"`
	// DownSince is when a condition that is not True turned so. Only Select has it.
	DownSince time.Time `json:"-"`
	// Baseline is what the queries give now, for an instance that is about to be changed. NoBaseline says why that is not enough to start.
	Baseline   []v1alpha1.MetricValue `json:"baseline,omitempty"`
	NoBaseline string                 `json:"noBaseline,omitempty"`
	// MetricsFail is true if NoBaseline is about a check that is false, and not about a missing value.
	MetricsFail bool `json:"metricsFail,omitempty"`
	// Unjudged says why a check of the metrics is left out for the run in flight.
	Unjudged string `json:"unjudged,omitempty"`
	// Neighbour says what another policy is doing to the instance, or has done if that has failed.
	Neighbour string `json:"neighbour,omitempty"`
	// Reserved is true while another policy has a slot or a run on the instance.
	// ReservedFirst is true if that goes before our own in its group.
	Reserved      bool `json:"claimed,omitempty"`
	ReservedFirst bool `json:"claimedFirst,omitempty"`
	// Answers are what the policy's expressions say about the targets in question.
	Answers []Answer `json:"answers,omitempty"`
	// Places has the instance's place in its group, for each spread. GroupFault says why a group or a place cannot be read.
	Places     []int64 `json:"places,omitempty"`
	GroupFault string  `json:"groupFault,omitempty"`
	// Calendars are those that select the instance. LastChanges is read only where one of them has a rest.
	Calendars   CalendarSet `json:"calendars,omitempty"`
	LastChanges LastChanges `json:"lastChanges,omitzero"`
	// InInvalidCalendar is true if the calendar of the plan's CalendarFault selects it.
	InInvalidCalendar bool `json:"inInvalidCalendar,omitempty"`
	// SharedGroups are its groups in their spreads. SharedFault says why one cannot be read.
	SharedGroups []string `json:"sharedGroups,omitempty"`
	SharedFault  string   `json:"sharedFault,omitempty"`
	// Ahead has the places, in Sharing.Waiting, of what is due in those groups and may go before the instance.
	Ahead []int `json:"ahead,omitempty"`

	// Spec is a fingerprint of what a copy takes from the instance. It is read only for a policy that rehearses.
	Spec string `json:"spec,omitempty"`

	// Arrived is true if the status shows that the service has its last change. It is read only with a run or a failure.
	Arrived bool `json:"arrived,omitempty"`
	// Away is true while a condition that a restart would turn is not True.
	Away bool `json:"away,omitempty"`
	// Objecting lists what a run stores as failedBefore. Composed lists a composite's resources. Both are read only with a slot or a run.
	Objecting []string `json:"objecting,omitempty"`
	Composed  []string `json:"composed,omitempty"`
	// ComposesWorkload is read only while the instance is watched, or has failed.
	ComposesWorkload bool `json:"composesWorkload,omitempty"`
	// Generation is read only with a run. Edited is true if the spec has changed since the last change ended.
	Generation int64 `json:"generation,omitempty"`
	Edited     bool  `json:"edited,omitempty"`
	// FellInWatch is true if a condition turned in the watch of the last change, which a tick may see only after its end.
	FellInWatch bool `json:"fellInWatch,omitempty"`
	// LastTransition is when a condition last changed. It is kept only with a slot, a run or a failure, or if it is after the last change.
	LastTransition time.Time `json:"lastTransition,omitzero"`

	// Waves has a bit for each wave whose selector matches.
	Waves uint32 `json:"waves,omitempty"`
}

// A Holder identifies a related object as it was read.
type Holder struct {
	Namespace       string    `json:"namespace,omitempty"`
	Name            string    `json:"name"`
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"rv"`
}

// Values are the maintained fields.
func (f *Facts) Values() v1alpha1.Values {
	return v1alpha1.Values{Version: f.Version.Value, Digest: f.Digest, Revision: f.Revision, Pin: f.Pin}
}

// FieldValue is a version in the form that the instance's field has.
func (f *Facts) FieldValue(v v1alpha1.Values) any {
	if number, err := strconv.ParseInt(v.Version, 10, 64); f.Integer && err == nil {
		return number
	}
	return version.Image{Repository: f.Repository, Tag: v.Version, Digest: v.Digest}.String()
}

// NoBaselineReason goes with NoBaseline.
func (f *Facts) NoBaselineReason() v1alpha1.Reason {
	if f.MetricsFail {
		return v1alpha1.ReasonMetricsFailing
	}
	return v1alpha1.ReasonMetricsUnknown
}

// PausedByAnnotation is Facts.Paused where the instance itself has the annotation. No other pause ends when that is removed.
const PausedByAnnotation = "the annotation " + cluster.AnnotationPaused + " is set"
