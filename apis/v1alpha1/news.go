package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A NewsKind is what receivers choose their news by.
type NewsKind string

// The kinds of news about an instance.
const (
	NewsUpcoming   NewsKind = "Upcoming"
	NewsStarted    NewsKind = "Started"
	NewsSucceeded  NewsKind = "Succeeded"
	NewsCalledOff  NewsKind = "CalledOff"
	NewsRolledBack NewsKind = "RolledBack"
	NewsFailed     NewsKind = "Failed"
	NewsRecovered  NewsKind = "Recovered"
	NewsEndOfLife  NewsKind = "EndOfLife"
	NewsNotice     NewsKind = "Notice"
	// NewsWarning is of something that the tenant should mend.
	NewsWarning NewsKind = "Warning"
)

// The kinds of news about a fleet.
const (
	NewsVersionAvailable NewsKind = "VersionAvailable"
	NewsApprovalNeeded   NewsKind = "ApprovalNeeded"
	NewsHalted           NewsKind = "Halted"
	NewsOutage           NewsKind = "Outage"
	NewsOutageOver       NewsKind = "OutageOver"
	NewsResumed          NewsKind = "Resumed"
	// NewsFunctionChanged is of a Function that the instances' revisions call. Its target is the new FunctionRevision.
	NewsFunctionChanged NewsKind = "FunctionChanged"
)

// NewsSummary is the weekly report. It is made for one receiver, and is stored on no record or fleet.
const NewsSummary NewsKind = "Summary"

// News is something that happened. It is stored in the same write as the fact that it tells of.
type News struct {
	// ID is the same in every delivery.
	ID string `json:"id"`
	// Kind is what receivers choose their news by, such as Failed.
	Kind NewsKind `json:"kind"`
	// At is when it happened.
	At metav1.Time `json:"at"`
	// Message says what happened.
	Message string `json:"message"`
	// Target is the version or the revision that the news is about.
	// +optional
	Target string `json:"target,omitempty"`
	// RunID is set in the news of a run's end.
	// +optional
	RunID string `json:"runID,omitempty"`
	// Reason is that of the Event which tells the same.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// An Announcement starts the notice period of one target.
type Announcement struct {
	// Target is the version or the revision that was announced.
	Target string `json:"target"`
	// At is when the notice period began.
	At metav1.Time `json:"at"`
	// For is the date that the tenant was last given. A start in that date's window keeps it. Without windows a start within an hour
	// keeps it, and in a long window one within 12 hours.
	// +optional
	For *metav1.Time `json:"for,omitempty"`
	// Undated is true once the tenant has been told that the date has passed, or of another target, until there is a new date.
	// +optional
	Undated bool `json:"undated,omitempty"`
}

// A Notice stands while the expression of its rule is true.
type Notice struct {
	// Name is that of the rule.
	Name string `json:"name"`
	// Message is the rule's text.
	Message string `json:"message"`
	// Since is when it was raised.
	Since metav1.Time `json:"since"`
	// Unreadable is true where the message only says why the rule cannot be evaluated.
	// +optional
	Unreadable bool `json:"unreadable,omitempty"`
	// Version is the target that a rule is about, if the rule reads that.
	// +optional
	Version string `json:"version,omitempty"`
}

// EndOfLife is when a release cycle loses its support.
type EndOfLife struct {
	// Cycle is the leading numbers of its versions, such as 7.2.
	Cycle string `json:"cycle"`
	// Date is unset for a cycle that has ended on a day which is not known.
	// +optional
	Date *metav1.Time `json:"date,omitempty"`
	// Reached is true from the date on. Only records have it.
	// +optional
	Reached bool `json:"reached,omitempty"`
}
