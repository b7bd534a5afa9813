package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An AvailableVersion is one that the source offers.
type AvailableVersion struct {
	// Version is as the source lists it.
	Version string `json:"version"`
	// Released is the source's date.
	// +optional
	Released *metav1.Time `json:"released,omitempty"`
	// FirstSeen stands in for released where the source has no date.
	// +optional
	FirstSeen *metav1.Time `json:"firstSeen,omitempty"`
	// Deprecated is the mark of a chart's makers.
	// +optional
	Deprecated bool `json:"deprecated,omitempty"`
	// Digest is what the tag stood for when an instance that is pinned by a digest first needed it.
	// +optional
	Digest string `json:"digest,omitempty"`
	// DigestError is set while the registry does not give the digest.
	// +optional
	DigestError string `json:"digestError,omitempty"`
	// AppVersion is that of a chart. It is stored only for a policy with advisories.
	// +optional
	AppVersion string `json:"appVersion,omitempty"`
	// AppVersionError is set while the registry does not give the appVersion.
	// +optional
	AppVersionError string `json:"appVersionError,omitempty"`
}
