package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A MaintenanceCalendar adds freezes, a rest and groups to several policies. There may be many, and each one binds.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mcal,categories=maintenance
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a calendar's name has at most 63 characters"
// +kubebuilder:printcolumn:name="Rest",type=string,JSONPath=`.spec.rest`
// +kubebuilder:printcolumn:name="Time zone",type=string,JSONPath=`.spec.timeZone`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MaintenanceCalendar struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CalendarSpec `json:"spec"`
}

// MaintenanceCalendarList is a list of calendars.
// +kubebuilder:object:root=true
type MaintenanceCalendarList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenanceCalendar `json:"items"`
}

// CalendarSpec only ever adds holds.
type CalendarSpec struct {
	// PolicySelector chooses policies by their labels. Unset, it chooses all.
	// +optional
	PolicySelector *metav1.LabelSelector `json:"policySelector,omitempty"`

	// InstanceSelector chooses among the instances of those policies. Unset, it chooses all.
	// +optional
	InstanceSelector *metav1.LabelSelector `json:"instanceSelector,omitempty"`

	// TimeZone is the IANA zone of the freezes. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// Freezes stop new changes, never a rollback or a scheduled backup.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Freezes []Freeze `json:"freezes,omitempty"`

	// Rest is the least time between two windows in which an instance is changed, by any policy. It is at most 366d.
	// +optional
	Rest Duration `json:"rest,omitempty"`

	// Spread divides the instances of all those policies into groups. A group has one run at a time.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	Spread []CalendarSpread `json:"spread,omitempty"`
}

// A CalendarSpread is one way to divide the instances of several policies, such as by tenant.
type CalendarSpread struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// By gives the name of an instance's group, or '' for none. It reads only instance.
	By Expression `json:"by"`

	// Order names policies, the first to go first. One that is not named waits for none of them.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=100
	Order []string `json:"order,omitempty"`
}
