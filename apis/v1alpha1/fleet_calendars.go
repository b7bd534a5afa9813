package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FleetCalendars is what a policy's last tick has found of the calendars, and what it tells the other policies.
type FleetCalendars struct {
	// Read is true if that tick could read the calendars.
	// +optional
	Read bool `json:"read,omitempty"`
	// Names are those that select the policy. They stay while the calendars cannot be read.
	// +optional
	Names []string `json:"names,omitempty"`
	// Digest stands for those calendars and for the policy, as that tick has read them.
	// +optional
	Digest string `json:"digest,omitempty"`
	// SharesGroups is true if one of them has a spread.
	// +optional
	SharesGroups bool `json:"sharesGroups,omitempty"`
	// Freezes are the next of those calendars to begin, for the weekly summary.
	// +optional
	Freezes []ComingFreeze `json:"freezes,omitempty"`

	// Due lists the groups for which other policies may have to wait for this one, the soonest first.
	// +optional
	Due []DueGroups `json:"due,omitempty"`
	// RenewedAt moves on each quarter of an hour while others may wait for this policy, which shows that its tick runs.
	// +optional
	RenewedAt *metav1.Time `json:"renewedAt,omitempty"`
	// Lagging are the policies that come first in a group, and whose tick has yet to read an edit.
	// +optional
	Lagging []LaggingPolicy `json:"lagging,omitempty"`
}

// A ComingFreeze is a calendar's.
type ComingFreeze struct {
	// Calendar names the calendar that has the freeze.
	Calendar string `json:"calendar"`
	// Name is that of the freeze.
	// +optional
	Name string `json:"name,omitempty"`
	// From is when the freeze begins.
	From metav1.Time `json:"from"`
	// Until is when the freeze ends.
	Until metav1.Time `json:"until"`
	// Partial is true if the calendar has an instanceSelector.
	// +optional
	Partial bool `json:"partial,omitempty"`
}

// DueGroups have something due at the same time.
type DueGroups struct {
	// From is the earliest start. It is unset once that has come.
	// +optional
	From *metav1.Time `json:"from,omitempty"`
	// Until is the end of that window, if it has one.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
	// Since is the hour in which the work came due.
	Since metav1.Time `json:"since"`
	// Soaks is true where that window is open already, and only a canary or an earlier wave puts the start off.
	// +optional
	Soaks bool `json:"soaks,omitempty"`
	// PassedOver is true of work that has lost a window to other policies, and so goes first.
	// +optional
	PassedOver bool `json:"passedOver,omitempty"`
	// Groups has a hash of each, with spaces between them. The names would not fit into one object.
	Groups string `json:"groups"`
}

// A LaggingPolicy is waited for only for a few minutes.
type LaggingPolicy struct {
	// Name is that of the policy.
	Name string `json:"name"`
	// Digest is the one that its fleet should have.
	Digest string `json:"digest"`
	// Since is when the wait for it began.
	Since metav1.Time `json:"since"`
}
