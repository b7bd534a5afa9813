package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NextWindow is the word for the time of a request that leaves the choice to the instance's windows.
const NextWindow = "next-window"

// AnnotationRequest is the key with which a tenant asks one policy for what is due.
func AnnotationRequest(policy string) string { return "request." + Group + "/" + policy }

// An UpgradeRequest is what became of a tenant's annotations.
type UpgradeRequest struct {
	// Version is the one that was asked for. It is empty in a request for what is due.
	// +optional
	Version string `json:"version,omitempty"`
	// Time is the time as the tenant wrote it.
	Time string `json:"time"`
	// State is Scheduled, Announced once the Event has been sent, Refused, Lapsed or Finished.
	State RequestState `json:"state"`
	// Reason is set for a refusal that stands until the annotations change, and where nothing was due.
	// +optional
	Reason RefusalReason `json:"reason,omitempty"`
	// Message explains the state. If a wave or a group will hold the upgrade past its grace period, it says so at once.
	// +optional
	Message string `json:"message,omitempty"`
	// At is when the upgrade is due. With next-window, it is the first window in which nothing else holds it.
	// +optional
	At *metav1.Time `json:"at,omitempty"`
	// Keys are the annotations of the request, where those are the policy's own.
	// +optional
	Keys []string `json:"keys,omitempty"`
	// Answers has one for each run that the request waits for. It is empty during a run, and while only a tick can tell.
	// +optional
	Answers []RequestAnswer `json:"answers,omitempty"`
}

// Pending is true of a request that is accepted, and not over. It is false for nil.
func (r *UpgradeRequest) Pending() bool {
	return r != nil && (r.State == RequestScheduled || r.State == RequestAnnounced)
}

// A RequestAnswer says when one run of a request will start, or what stands in its way.
type RequestAnswer struct {
	// Run is what it would do, such as "the upgrade to 7.2.10".
	Run string `json:"run"`
	// NotBefore is its earliest start. It is unset where that is now, or where a person must act first.
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`
	// Obstacle is set if it will not start as things stand. RequestLapsed means that it cannot start within the grace period.
	// +optional
	Obstacle Reason `json:"obstacle,omitempty"`
	// Message explains the obstacle, or a start at another time than was asked for.
	// +optional
	Message string `json:"message,omitempty"`
}

// A DueRequest asks for what was due when it was first seen. What has had its run, or is no longer due, leaves it. Nothing joins it.
type DueRequest struct {
	UpgradeRequest `json:",inline"`

	// Upgrades are those that the request still covers.
	// +optional
	Upgrades []Release `json:"upgrades,omitempty"`
	// Upkeep has "settings", and "task/NAME" for each task.
	// +optional
	Upkeep []string `json:"upkeep,omitempty"`
	// InWindow is true of a request for the next window.
	// +optional
	InWindow bool `json:"inWindow,omitempty"`
	// Begun is true once one of its runs has ended. The grace period of the next counts from then.
	// +optional
	Begun bool `json:"begun,omitempty"`
	// Failed is true if one of them has not succeeded.
	// +optional
	Failed bool `json:"failed,omitempty"`
	// EarlierRun is the run that was in flight when the request was first seen, and so is none of its own.
	// +optional
	EarlierRun string `json:"earlierRun,omitempty"`
}

// Pending is true of a request that is accepted, and not over. It is false for nil.
func (r *DueRequest) Pending() bool { return r != nil && r.UpgradeRequest.Pending() }

// Owns tells whether a run is one of a pending request's. Both may be nil.
func (r *DueRequest) Owns(run *Run) bool {
	return r.Pending() && run != nil && run.RequestedBy == ByAnnotation && run.ID != r.EarlierRun
}

// A Release is where one upgrade goes. The fields are those of Values.
type Release struct {
	// Version is the one to take.
	// +optional
	Version string `json:"version,omitempty"`
	// Digest is that of the version's image.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Revision is the name of the one to take.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Pin is the revision's value of revision.pinLabel.
	// +optional
	Pin string `json:"pin,omitempty"`
}

// ReleaseOf leaves out settings and tasks.
func ReleaseOf(v Values) Release {
	return Release{Version: v.Version, Digest: v.Digest, Revision: v.Revision, Pin: v.Pin}
}

// Values are those of a run to the release.
func (r Release) Values() Values {
	return Values{Version: r.Version, Digest: r.Digest, Revision: r.Revision, Pin: r.Pin}
}
