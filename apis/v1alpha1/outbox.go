package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A MaintenanceOutbox holds how far each receiver has come with a policy's news. It is named after its policy. Only the step Notify
// writes it, so that it never races with a tick.
//
// A new outbox starts with the last hour's news, and with its counters at 0. A new receiver gets only news from after it was added.
// A piece is sent again if the receiver did not answer in time, or if the outbox could not be written afterwards.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mout,categories=maintenance
// +kubebuilder:printcolumn:name="Pending",type=integer,JSONPath=`.status.pending`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type MaintenanceOutbox struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is the state of the deliveries.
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
	// Pending is the sum of the pieces that the receivers have yet to get.
	// +optional
	Pending int32 `json:"pending"`
	// Message names a receiver that cannot be reached.
	// +optional
	Message string `json:"message,omitempty"`

	// Since is the time before which no news joins the queue.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// Queue is the ids of the news, of 12 characters each, in the order in which they were first seen. Past 80,000 pieces, the oldest
	// are dropped.
	// +optional
	Queue string `json:"queue,omitempty"`

	// Receivers has an entry for each receiver of the policy.
	// +optional
	Receivers []ReceiverStatus `json:"receivers,omitempty"`
}

// ReceiverStatus is how far one receiver has come.
type ReceiverStatus struct {
	// Name is the receiver's name in the policy.
	Name string `json:"name"`
	// Next is its place in the queue.
	// +optional
	Next int32 `json:"next"`
	// Pending counts the news that it has yet to get.
	// +optional
	Pending int32 `json:"pending"`
	// LastSentAt is when it last took a message.
	// +optional
	LastSentAt *metav1.Time `json:"lastSentAt,omitempty"`

	// Error is why the last attempt failed.
	// +optional
	Error string `json:"error,omitempty"`
	// Strikes counts the attempts that have failed in a row.
	// +optional
	Strikes int32 `json:"strikes,omitempty"`
	// RetryAt is when the next attempt is due.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
	// Failed counts the pieces in the message that failed. That message is sent again ahead of newer news, with those of its pieces that
	// still exist. Its id stands for its pieces.
	// +optional
	Failed int32 `json:"failed,omitempty"`

	// MaxBytes is the size to which its messages are kept since it answered 413. Such a message is halved and sent again at once, until
	// it fits. Unset, the size is 60 KiB.
	// +optional
	MaxBytes int32 `json:"maxBytes,omitempty"`
	// Note says why maxBytes is set.
	// +optional
	Note string `json:"note,omitempty"`

	// Delivered counts the pieces that it has taken.
	// +optional
	Delivered int64 `json:"delivered,omitempty"`
	// Errors counts the attempts that failed.
	// +optional
	Errors int64 `json:"errors,omitempty"`
	// Dropped counts the pieces that a full queue pushed out.
	// +optional
	Dropped int64 `json:"dropped,omitempty"`

	// Refused counts the pieces that it refused while it took others. They are not sent again.
	//
	// A refused message is halved until the piece is found, and a later piece is sent ahead of it. If the receiver takes that one and
	// refuses the first again, the first is given up. The later piece is tried at once after 400, 406, 409, 415, 422, or 413 to a single
	// piece. After 403, 500 or 501 it is tried after 3 failures in a row. After any other answer, or none, all news waits. A receiver
	// that takes nothing keeps all its news.
	// +optional
	Refused int64 `json:"refused,omitempty"`
	// LastRefusal names the last piece that was given up.
	// +optional
	LastRefusal string `json:"lastRefusal,omitempty"`

	// Summary is set for a receiver that gets one.
	// +optional
	Summary *SummaryStatus `json:"summary,omitempty"`
}

// SummaryStatus is how far one receiver has come with its weekly Summary.
type SummaryStatus struct {
	// DueAt is the time of the next Summary. It stays in the past while that one has not arrived. A Summary has a message to itself. A
	// repeat has the same id, but is written anew from the records.
	//
	// If the day or the time is changed, the next one comes at the first new time that is more than three and a half days after the
	// last. For a new receiver or a new outbox it comes at the next time, or at once if that time was within the last hour. It then
	// covers a week.
	DueAt metav1.Time `json:"dueAt"`
	// From is where the period of the next one begins. That is where the last one that arrived has ended, so it also covers a Summary
	// that the receiver refused.
	From metav1.Time `json:"from"`
	// LastDueAt is the time of the last one that has arrived.
	// +optional
	LastDueAt *metav1.Time `json:"lastDueAt,omitempty"`
}
