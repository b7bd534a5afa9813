package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Notifications send a policy's news to webhooks.
type Notifications struct {
	// SecretRef names the Secret that init passes to Notify. It has each receiver's
	// URL under the receiver's name, and may have a header under NAME.authorization.
	SecretRef SecretRef `json:"secretRef"`

	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	Receivers []Receiver `json:"receivers"`
}

// A Receiver is one webhook, and the news that it gets.
type Receiver struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Format is Slack or CloudEvents.
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Slack|CloudEvents)\s*$`
	Format string `json:"format"`

	// News lists the kinds that it gets. Unset, it gets all but Summary.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	News []NewsKind `json:"news,omitempty"`

	// Selector narrows the news to instances with these labels. Of the fleet's
	// own news, it then gets only that of versions which are newer than theirs.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// DigestEvery is the least time between two messages of routine news. The default is 15m.
	// +optional
	DigestEvery Duration `json:"digestEvery,omitempty"`

	// Summary is the day and the time of a weekly report, such as "Fri 16:00", in the schedule's time zone unless it names another.
	// Unset, there is none, unless news lists Summary. That means "Mon 09:00".
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Summary string `json:"summary,omitempty"`
}

// A NoticeRule raises a notice on each instance for which its expression is true.
// Its expressions also see record, with phase, reason, suspendedFor and behindFor.
type NoticeRule struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name       string     `json:"name"`
	Expression Expression `json:"expression"`

	// Message gives the notice's text, once, when it is raised. The default is the name.
	// +optional
	Message Expression `json:"message,omitempty"`
}

// EndOfLifePolicy says when release cycles lose their support.
// +kubebuilder:validation:XValidation:rule="has(self.product) || has(self.dates)",message="set product, dates or both"
type EndOfLifePolicy struct {
	// Product is the product's name at endoflife.date, such as redis.
	// +optional
	// +kubebuilder:validation:MaxLength=100
	Product string `json:"product,omitempty"`

	// URL is that of a mirror. The default is https://endoflife.date.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url,omitempty"`

	// Dates count ahead of the product's.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Dates []EndOfLifeDate `json:"dates,omitempty"`

	// WarnBefore is how long ahead of the date an instance is warned. The default is 90d.
	// +optional
	WarnBefore Duration `json:"warnBefore,omitempty"`
}

// An EndOfLifeDate is the first day on which a cycle has no support.
type EndOfLifeDate struct {
	// Cycle is the leading numbers of its versions, such as 7.2 or 16.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Cycle string `json:"cycle"`
	Date  string `json:"date"`
}
