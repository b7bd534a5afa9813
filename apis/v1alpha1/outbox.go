package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A MaintenanceOutbox holds how far each receiver has come with a policy's news. It is
// named after its policy. Only Notify writes it, so that it never races with a tick.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mout,categories=maintenance
// +kubebuilder:printcolumn:name="Pending",type=integer,JSONPath=`.status.pending`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type MaintenanceOutbox struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Status OutboxStatus `json:"status"`
}

// MaintenanceOutboxList is a list of outboxes.
// +kubebuilder:object:root=true
type MaintenanceOutboxList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenanceOutbox `json:"items"`
}

// OutboxStatus is atomic, so that each Operation replaces it whole and
// managedFields does not grow.
// +structType=atomic
type OutboxStatus struct {
	// Pending is the sum over the receivers.
	// +optional
	Pending int32 `json:"pending"`
	// Message names a receiver that cannot be reached.
	// +optional
	Message string `json:"message,omitempty"`

	// Since is the time before which no news joins the queue.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// Queue is the ids of the news, of 12 characters each, in the order in which they were first seen.
	// +optional
	Queue string `json:"queue,omitempty"`

	// +optional
	Receivers []ReceiverStatus `json:"receivers,omitempty"`
}

// ReceiverStatus is how far one receiver has come.
type ReceiverStatus struct {
	Name string `json:"name"`
	// Next is its place in the queue.
	// +optional
	Next int32 `json:"next"`
	// Pending counts the news that it has yet to get.
	// +optional
	Pending int32 `json:"pending"`
	// +optional
	LastSentAt *metav1.Time `json:"lastSentAt,omitempty"`

	// Error is why the last attempt failed, Strikes how many did in a row, and RetryAt when the next is due.
	// +optional
	Error string `json:"error,omitempty"`
	// +optional
	Strikes int32 `json:"strikes,omitempty"`
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
	// Failed counts the pieces in the message that failed.
	// +optional
	Failed int32 `json:"failed,omitempty"`

	// MaxBytes is the size to which its messages are kept since it refused a larger one. Unset, that is 60 KiB.
	// +optional
	MaxBytes int32 `json:"maxBytes,omitempty"`
	// Note says why maxBytes is set.
	// +optional
	Note string `json:"note,omitempty"`

	// Delivered counts pieces of news, Errors failed attempts, and Dropped news that a full queue pushed out.
	// +optional
	Delivered int64 `json:"delivered,omitempty"`
	// +optional
	Errors int64 `json:"errors,omitempty"`
	// +optional
	Dropped int64 `json:"dropped,omitempty"`

	// Refused counts the pieces that it refused while it took others. They are not sent again. LastRefusal names the last one.
	// +optional
	Refused int64 `json:"refused,omitempty"`
	// +optional
	LastRefusal string `json:"lastRefusal,omitempty"`

	// Summary is set for a receiver that gets one.
	// +optional
	Summary *SummaryStatus `json:"summary,omitempty"`
}

// SummaryStatus is how far one receiver has come with its weekly Summary.
type SummaryStatus struct {
	// DueAt is the time of the next one. It stays in the past while that one has not arrived.
	DueAt metav1.Time `json:"dueAt"`
	// From is where the period of the next one begins.
	From metav1.Time `json:"from"`
	// LastDueAt is the time of the last one that has arrived.
	// +optional
	LastDueAt *metav1.Time `json:"lastDueAt,omitempty"`
}
