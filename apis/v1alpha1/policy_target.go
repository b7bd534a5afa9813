package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RevisionPolicy chooses among the revisions of an instance's Composition.
type RevisionPolicy struct {
	// MinimumAge is how old a revision must be.
	// +optional
	MinimumAge Duration `json:"minimumAge,omitempty"`

	// Selector narrows the revisions by their labels.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// PinLabel is the revision label by which Automatic instances are pinned in
	// their compositionRevisionSelector. Unset, only Manual instances move.
	// +optional
	PinLabel string `json:"pinLabel,omitempty"`

	// Adopt pins an instance that follows revisions by itself to the one that it runs.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// ImmediateWhen is true of instances that take the newest revision at once,
	// without minimumAge, a window or waves. They are not adopted.
	// +optional
	ImmediateWhen Expression `json:"immediateWhen,omitempty"`

	// Exclude lists revisions, by name or by the value of PinLabel, that are never chosen.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	Exclude []string `json:"exclude,omitempty"`

	// UpTo caps the target: for each Composition, at the revision named here, by
	// name or by the value of PinLabel. A Composition with none named stays, so an empty list holds all.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	UpTo []string `json:"upTo,omitzero"`
}

// VersionPolicy chooses among the versions of a source.
type VersionPolicy struct {
	// FieldPath is the field that holds the version, such as spec.version or spec.containers[name=db].image.
	// Its value may be text, a whole number or an image reference.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	FieldPath string `json:"fieldPath"`

	// Desired reads the version, or the release line, that Git asks for. The schedule takes no other.
	// FieldPath must then be another field, which is not in Git.
	// +optional
	Desired Expression `json:"desired,omitempty"`

	// Object names the entry of related that has the field. Unset, the instance has it.
	// +optional
	Object string `json:"object,omitempty"`

	// Pattern is a regular expression for a spelling that is not built in. Its groups are named major,
	// minor, patch, build, prerelease and variant. It must match the whole version.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Pattern string `json:"pattern,omitempty"`

	// Step is Minor or Major. No upgrade skips a release line of that size, not even one that the source lacks.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Minor|Major)\s*$`
	Step string `json:"step,omitempty"`

	// Stops are versions or lines, such as "7.17", that no upgrade from below passes.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Stops []string `json:"stops,omitempty"`

	// When must be true for an upgrade to be made. It also sees related, and the texts current and candidate.
	// +optional
	When Expression `json:"when,omitempty"`

	// Parts reads a shorter version as the start of its line: with 3, 7.2 moves to the highest 7.2.x.
	// +optional
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=6
	Parts int32 `json:"parts,omitempty"`

	// OnRequestOnly moves the version only for upgrades on request and hotfixes.
	// +optional
	OnRequestOnly bool `json:"onRequestOnly,omitempty"`

	// Running reads the version that the service reports. No target is lower.
	// +optional
	Running Expression `json:"running,omitempty"`

	Source VersionSource `json:"source"`

	// Repositories are those whose images have the source's versions as their tags, such as mirrors. That of source.oci always counts.
	// An instance with an image of any other repository waits. With neither, every repository counts.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Repositories []string `json:"repositories,omitempty"`

	// Allow is the highest part that may change: Patch, Minor or Major. The default is the value of step, or else Patch. With desired it is Major in place of Patch.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Patch|Minor|Major)\s*$`
	Allow string `json:"allow,omitempty"`

	// Constraint is a semver range that a target must meet, such as "<8".
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Constraint string `json:"constraint,omitempty"`

	// Exclude lists versions that are never chosen.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	Exclude []string `json:"exclude,omitempty"`

	// UpTo caps the target: for each release line, at the version named here.
	// A release line is all that allow can reach, so under Major the highest cap counts. A line without a cap stays,
	// so an empty list holds all.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	UpTo []string `json:"upTo,omitzero"`

	// Prereleases lets release candidates and the like be chosen.
	// +optional
	Prereleases bool `json:"prereleases,omitempty"`

	// MinimumAge is how old a version must be. Without a date from the source,
	// its age counts from when it was first seen.
	// +optional
	MinimumAge Duration `json:"minimumAge,omitempty"`

	// EndOfLife marks and warns the instances whose release cycle loses its support.
	// +optional
	EndOfLife *EndOfLifePolicy `json:"endOfLife,omitempty"`

	// Advisories tell which instances are exposed to a known flaw, and give the fix a deadline.
	// +optional
	Advisories *AdvisoriesPolicy `json:"advisories,omitempty"`
}

// A VersionSource lists the versions that exist.
// +kubebuilder:validation:XValidation:rule="[has(self.list), has(self.oci), has(self.helm)].exists_one(set, set)",message="set exactly one of list, oci and helm"
type VersionSource struct {
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=5000
	List []ListedVersion `json:"list,omitempty"`
	// +optional
	OCI *OCISource `json:"oci,omitempty"`
	// +optional
	Helm *HelmSource `json:"helm,omitempty"`

	// CacheFor is how long an answer of the source is used. The default is 15m.
	// +optional
	CacheFor Duration `json:"cacheFor,omitempty"`

	// SecretRef names the Secret that init passes to the VersionCheck step.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// A SecretRef names a Secret.
type SecretRef struct {
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// A ListedVersion is one entry of an inline source.
type ListedVersion struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Version string `json:"version"`

	// Released is a date or a time.
	// +optional
	Released string `json:"released,omitempty"`

	// AppVersion makes the list one of a chart's versions. Advisories judge a chart by it.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	AppVersion string `json:"appVersion,omitempty"`
}

// An OCISource is the tags of a repository.
type OCISource struct {
	// +kubebuilder:validation:MinLength=1
	Repository string `json:"repository"`

	// PlainHTTP talks to the registry without TLS.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`

	// Chart reads the tags as Helm does: _ stands for +, and a tag that is not strict semver is left out.
	// +optional
	Chart bool `json:"chart,omitempty"`
}

// A HelmSource is the versions of a chart in a repository's index.
type HelmSource struct {
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url"`
	// +kubebuilder:validation:MinLength=1
	Chart string `json:"chart"`
}
