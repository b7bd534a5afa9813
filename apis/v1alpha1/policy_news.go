package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Notifications send a policy's news to webhooks.
type Notifications struct {
	// SecretRef names the Secret that has each receiver's URL under the receiver's name. It may have an Authorization header under
	// NAME.authorization. No part of a URL reaches a status, an Event or a log, and redirects are not followed.
	SecretRef SecretRef `json:"secretRef"`

	// Receivers are the webhooks. Adding one needs no new Operation.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	Receivers []Receiver `json:"receivers"`
}

// A Receiver is one webhook, and the news that it gets.
type Receiver struct {
	// Name is the key of the receiver's URL in the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Format is Slack or CloudEvents.
	//
	// Slack gets one message for each round of sending, or more after a failure. All instances with the same news share one line, which
	// names up to 20 of them. Past 12,000 characters, a message only counts the remaining news. Markup is off, and @channel has no
	// effect.
	//
	// CloudEvents are one event for each of up to 5 pieces. More pieces are grouped into events of up to 60 KiB. The news of a run's end
	// has runID, and the whole run under run. Under calledOff it has the runs just before it that an outage has called off. For a
	// receiver without a selector, data.tally counts the fleet's runs on the last three days that had any, before the day of the event.
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Slack|CloudEvents)\s*$`
	Format string `json:"format"`

	// News lists the kinds that it gets. Unset, it gets all but Summary.
	//
	// The kinds about an instance are Upcoming, Started, Succeeded, CalledOff, RolledBack, Failed, Recovered, EndOfLife, Notice and
	// Warning. Started comes when a run begins its backup or, if it takes none, has made its change. Warning tells of a mistake in an
	// annotation, a refused or lapsed request, a failed precheck or rehearsal, an invalid setting, or that maxDeferral or a task's
	// deadline is running out.
	//
	// The kinds about the fleet are VersionAvailable, ApprovalNeeded, Halted, Resumed, Outage, OutageOver and FunctionChanged.
	// VersionAvailable tells of a new highest version for a release line in use, or of one that allow or constraint will not take. The
	// runs that an outage calls off have no news of their own.
	//
	// FunctionChanged comes once when a Function that the instances' present revisions call has another active revision, also under the
	// same tag. It is also a Warning Event on the policy, except under mode: Observe. It does not come for a new revision of the same
	// digest, for a Function that is deleted or has no active revision, or for one that the fleet sees for the first time. The Functions
	// of a nested composite are followed only by a policy for that composite's own kind.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	News []NewsKind `json:"news,omitempty"`

	// Selector narrows the news to instances with these labels. Of the news about the fleet, the receiver then gets only
	// VersionAvailable, for versions that are newer than those instances run.
	//
	// Its Summary has the instances that match when it is sent. That has no count and no reason of the whole fleet, and does not tell of
	// a calendar with an instanceSelector. It is never complete, because only the fleet counts the runs of deleted instances.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// DigestEvery is the least time between two messages of routine news, up to 1d. The default is 15m. Urgent news is sent at once,
	// together with any routine news that is waiting.
	// +optional
	DigestEvery Duration `json:"digestEvery,omitempty"`

	// Summary is the day and the time of a weekly report, such as "Fri 16:00", "Fri 4pm Asia/Tokyo", or "Friday" for 09:00. It is in
	// schedule.timeZone unless it names another zone. If the clocks skip the time, the report comes at the end of the gap. If they
	// repeat it, the report comes once. Unset, there is none, unless news lists Summary. That means "Mon 09:00".
	//
	// The sections done, failed and calledOff have the runs that ended in the period, without scheduled backups and rehearsals. The
	// other sections show the state at the time of sending. The section standing has all that still needs a person. The section exposed
	// has each affected version, with its worst advisory and its earliest deadline, if the policy has advisories. The section next has
	// the runs in progress, what waits, and the tasks whose turn comes within a week.
	//
	// The section unknown has the instances of which something may be missing, with the reason NoRecord, RecordTooYoung, RunsDropped or
	// ExposureUnknown. A new instance and one whose record was lost are both RecordTooYoung. The fields complete and exposureKnown are
	// true only if no run, or no exposure, can be missing. The field notes has sentences about the whole, such as a freeze that begins
	// within a week.
	//
	// A section counts its instances, and has up to 10 lines. A line counts its own instances, and names up to 5. A report that is too
	// large for its receiver gets fewer names and lines, and keeps its counts. No report has a setting's value, a halt's text or a
	// controller's words.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Summary string `json:"summary,omitempty"`
}

// A NoticeRule raises a notice on each instance for which its expression is true.
// Its expressions also see record, with phase, reason, suspendedFor and behindFor.
type NoticeRule struct {
	// Name identifies the notice in the record's status.notices.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Expression is CEL that is true while the notice stands. It sees instance, related, now and record. The last has phase, reason, and
	// the durations suspendedFor and behindFor. An expression that cannot be evaluated raises its notice, with the error as the text.
	Expression Expression `json:"expression"`

	// Message is CEL that gives the notice's text. It sees the same as expression, and is evaluated once, when the notice is raised. The
	// default is the name.
	// +optional
	Message Expression `json:"message,omitempty"`
}

// EndOfLifePolicy says when release cycles lose their support.
// +kubebuilder:validation:XValidation:rule="has(self.product) || has(self.dates)",message="set product, dates or both"
type EndOfLifePolicy struct {
	// Product is the product's name at endoflife.date, such as redis. That site is asked twice a day. While it cannot be read, the
	// stored dates are used, and the fleet has status.endOfLifeError.
	// +optional
	// +kubebuilder:validation:MaxLength=100
	Product string `json:"product,omitempty"`

	// URL is that of a mirror of endoflife.date. The default is https://endoflife.date.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url,omitempty"`

	// Dates are your own. They count ahead of the product's.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Dates []EndOfLifeDate `json:"dates,omitempty"`

	// WarnBefore is how long ahead of the date an instance gets news, and status.endOfLife on its record. The default is 90d.
	// +optional
	WarnBefore Duration `json:"warnBefore,omitempty"`
}

// An EndOfLifeDate is the first day on which a cycle has no support.
type EndOfLifeDate struct {
	// Cycle is the leading numbers of its versions, such as 7.2 or 16.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Cycle string `json:"cycle"`
	// Date is the first day without support, such as 2027-06-30.
	Date string `json:"date"`
}
