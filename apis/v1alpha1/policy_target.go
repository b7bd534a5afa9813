package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RevisionPolicy chooses among the revisions of an instance's Composition.
type RevisionPolicy struct {
	// MinimumAge is how old a revision must be, counted from its creation. The default is 0.
	// +optional
	MinimumAge Duration `json:"minimumAge,omitempty"`

	// Selector narrows the revisions by their labels. Unset, all count.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// PinLabel is the revision label by which Automatic instances are pinned in
	// their compositionRevisionSelector. Unset, only Manual instances move.
	// +optional
	PinLabel string `json:"pinLabel,omitempty"`

	// Adopt pins each instance that follows revisions by itself, new ones too, to the revision that it runs. It uses pinLabel if
	// that revision has the label, and otherwise makes the instance Manual. The default is false.
	//
	// Adoption needs no window, and a suspended instance is pinned too. Only a pause or suspend on the policy puts it off. It is
	// not repeated if Git undoes it.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// ImmediateWhen is CEL that is true of instances that take the newest revision at once, without minimumAge, a window or waves.
	// They are not adopted.
	// +optional
	ImmediateWhen Expression `json:"immediateWhen,omitempty"`

	// Exclude lists revisions that are never chosen, by name or by the value of pinLabel.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	Exclude []string `json:"exclude,omitempty"`

	// UpTo caps the target: for each Composition, at the revision named here, by name or by the value of pinLabel. A Composition
	// with none named stays, so an empty list holds every instance. The command promote prints an empty list if no revision has
	// soaked.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	UpTo []string `json:"upTo,omitzero"`
}

// VersionPolicy chooses among the versions of a source.
type VersionPolicy struct {
	// FieldPath is the field that holds the version, such as spec.version, spec.containers[name=db].image or
	// metadata.labels[example.org/release].
	//
	// Its value may be text, a whole number or an image. For an enum, list its values in source.list. A whole number needs allow
	// or step set to Major.
	//
	// An image with a digest gets the new tag with its own digest, and a rollback restores both. Only source.oci can give a
	// digest. Each is fetched once and stored on the fleet, so that all waves get the same image. Without the new digest, the
	// instance waits with DigestUnknown.
	//
	// In a list, [name=db] chooses the entry whose name is db, and only that entry's field changes. An instance without exactly
	// one such entry is held. If the kind's schema does not give the list keys with x-kubernetes-list-type: map, the API server
	// treats it as one value. We then send it whole, and become the owner of all of it.
	//
	// If you change fieldPath or object, a run that has written keeps its field, also for its rollback. A run that has not written
	// is called off.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	FieldPath string `json:"fieldPath"`

	// Desired is CEL that gives the version, or the release line, that Git asks for. The schedule takes no other, except for the
	// hops of a path. fieldPath must then be another field, which is not in Git.
	// +optional
	Desired Expression `json:"desired,omitempty"`

	// Object names the entry of related that has the field. Unset, the instance has it.
	//
	// The version and the annotation that marks our write then go to that object, and the Composition must keep the value that it
	// finds there. While the object is missing, a run waits until its deadline.
	//
	// Its conditions count wherever the instance's do, also for a change of the revision. So it must have those in
	// verify.conditions, unless it is a workload and the policy names none.
	//
	// The guard against concurrent changes covers that object, and not the instance. So suspending the instance in the second
	// before the write can come too late.
	// +optional
	Object string `json:"object,omitempty"`

	// Pattern is a regular expression in Go's syntax, for a spelling that is not built in. It replaces the built-in rules, and
	// must match the whole version.
	//
	// The groups major, minor and patch are the numbers, and only major is required. The group build is a counter that is compared
	// after them. A version whose group prerelease is not empty is a prerelease. The group variant must stay the same. Text
	// outside these groups may change freely, and the highest such text is chosen.
	//
	// A remote source's versions that do not match are ignored, and those in source.list are refused. An instance that does not
	// match is held as InvalidVersion, and the others go on. The target of the command rollback needs the version's whole
	// spelling.
	//
	// Without a pattern, a version has at most 128 bytes and 6 numbers. Dots, underscores or the dashes of a date join the
	// numbers, as in RELEASE.2024-05-10T01-41-38Z.
	//
	// A counter may follow the numbers, as in 7.2.4-r10, 11.2.2-security-01, 17.0.6_10, 2022-CU14, 16.4-2 and Percona's
	// 8.0.36-28.1. It may rise under any allow, and that is never a minor or a major change. The words r, rev, p, pl, patch, post,
	// hotfix, sp, u, gdr and rds count builds. They are interchangeable, so p9 is below r10, and a version without one is the
	// first build. The words gke, eksbuild, k3s, k0s, rke2r, rancher, vmware, ls, ce, ee and build are vendors' counters, whose
	// word must stay. Any other suffix, such as alpine3.19, arm32v6 or aws, must stay as it is.
	//
	// Aurora's 8.0.mysql_aurora.3.10.1 has a major, a minor and a patch of its own. Its 3.04 to 3.10 is a minor change, for allow,
	// step, upTo, approvalFor and rollbacks alike. In stops and exclude, 8.0.mysql_aurora.3.10 covers all of Aurora's 3.10.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Pattern string `json:"pattern,omitempty"`

	// Step is Minor or Major. No upgrade skips a release line of that size, not even one that the source lacks.
	//
	// With step Minor and allow Major, an instance leaves a major version from the last minor one in the source, even an excluded
	// one. It enters the next at minor 0.
	//
	// A later wave may take more hops than its route has, because it takes what the earlier waves have proven so far.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Minor|Major)\s*$`
	Step string `json:"step,omitempty"`

	// Stops are versions or lines, such as "7.17", that no upgrade from below passes. An instance goes to the highest version of
	// the stop first.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Stops []string `json:"stops,omitempty"`

	// When is CEL that must be true for an upgrade to be made. It sees instance, related, and the texts current and candidate.
	// This keeps a node pool at or below its control plane: semver(candidate, true).compareTo(semver(related.plane.status.version,
	// true)) <= 0
	//
	// semver is Kubernetes' function. Its second argument lets it accept a leading v and missing parts. It ignores what follows a
	// plus sign, and fails on a spelling such as Aurora's.
	//
	// The expression is tried on the 200 nearest versions. A version that a remote source lists for the first time is tried one
	// tick later. A forecast route applies it to the first hop only, because it cannot know the instance's later status.
	// +optional
	When Expression `json:"when,omitempty"`

	// Parts is how many numbers a full version has. A shorter version then counts as the start of its line: with 3, 7.2 moves to
	// the highest 7.2.x.
	// +optional
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=6
	Parts int32 `json:"parts,omitempty"`

	// OnRequestOnly moves the version only for tenants' requests and hotfixes. The default is false.
	// +optional
	OnRequestOnly bool `json:"onRequestOnly,omitempty"`

	// Running is CEL that gives the version that the service reports. A lower version is never chosen.
	//
	// A run succeeds only once the service reports the target or something higher. Until then its health is unknown. Only the
	// numbers that both have are compared, so 6.2.6 counts for 6.2. A rollback is done only once the reported version is back.
	// +optional
	Running Expression `json:"running,omitempty"`

	// Source lists the versions that exist. It has exactly one of list, oci and helm. While it is down, runs in flight go on and
	// nothing new starts.
	//
	// A source has 5 minutes to return its whole list, but a tick waits only 20 seconds. A slower source counts as down until its
	// first list is complete. After that, ticks use the last list while the next one is read. A list from such a slow source is
	// used for at least 5 minutes, even by hotfixes.
	Source VersionSource `json:"source"`

	// Repositories are those whose images have the source's versions as their tags, such as mirrors. That of source.oci always
	// counts. With neither, every repository counts.
	//
	// An instance with an image of any other repository waits with OtherRepository, and no hotfix or request moves it. Name each
	// mirror, even one with the same path. A mirror must hold the same images, with the same digests. redis and
	// docker.io/library/redis are one repository.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	Repositories []string `json:"repositories,omitempty"`

	// Allow is the highest part that may change: Patch, Minor or Major. The default is the value of step. Without step it is
	// Patch, or Major if desired is set.
	//
	// A version of two numbers, such as PostgreSQL's 16.4, has no patch part. Under Patch only its counters can move, and without
	// any its record says NotAllowed.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Patch|Minor|Major)\s*$`
	Allow string `json:"allow,omitempty"`

	// Constraint is a semver range that the numbers of a target must meet, such as "<8".
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Constraint string `json:"constraint,omitempty"`

	// Exclude lists versions that are never chosen. "7.2.5" covers its variants and rebuilds, "7.2" the whole line, and
	// "7.2.5-alpine" one variant.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	Exclude []string `json:"exclude,omitempty"`

	// UpTo caps the target: for each release line, at the version named here. A release line is all that allow can reach, so under
	// Major the highest cap counts. A line without a cap stays, so an empty list holds every instance. The command promote prints
	// an empty list if no version has soaked.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	UpTo []string `json:"upTo,omitzero"`

	// Prereleases lets versions such as 8.0.0-rc9, 8.0.0-beta.2, 8.0.0.M1 and 8.0.0-SNAPSHOT be chosen. Each is lower than its
	// release. The default is false.
	// +optional
	Prereleases bool `json:"prereleases,omitempty"`

	// MinimumAge is how old a version must be. The default is 0.
	//
	// Its age counts from the source's date, or from when the fleet first listed it if there is no date. For a chart the earlier
	// of the two counts, so an index that is rebuilt does not make it wait again.
	// +optional
	MinimumAge Duration `json:"minimumAge,omitempty"`

	// EndOfLife marks and warns the instances whose release cycle loses its support.
	// +optional
	EndOfLife *EndOfLifePolicy `json:"endOfLife,omitempty"`

	// Advisories tell which instances are exposed to a known flaw, and give the fix a deadline.
	//
	// An instance is judged by running if that is set, and otherwise by its field. A variant makes no difference, and the
	// instance's suffix is read as a tag's. So 7.2.11-alpine and 7.2.11-2 have a fix that is in 7.2.11, although SemVer puts them
	// before it.
	//
	// A Helm chart is judged by its appVersion, and its fix is a chart whose appVersion has the fix. The source marks a chart if
	// it is helm, oci with chart, or a list with appVersion. So does a fieldPath that ends in chart.version, chart.spec.version or
	// chartVersion, whatever the source is. Any other version is taken for the application's.
	//
	// Where the exposure is unknown, the record of an idle instance says so, unless the cause concerns the whole fleet. The metric
	// maintenance_instances_exposure_unknown counts such instances.
	//
	// A fleet keeps at most 500 advisories, or 256 KiB. Past that, only those are kept that may affect an instance or one of its
	// upgrades, so the command exposure lacks when a fix was verified. If those do not fit either, the worst are kept and the
	// exposure is unknown.
	// +optional
	Advisories *AdvisoriesPolicy `json:"advisories,omitempty"`
}

// A VersionSource lists the versions that exist.
// +kubebuilder:validation:XValidation:rule="[has(self.list), has(self.oci), has(self.helm)].exists_one(set, set)",message="set exactly one of list, oci and helm"
type VersionSource struct {
	// List names the versions in the policy itself.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=5000
	List []ListedVersion `json:"list,omitempty"`

	// OCI takes the tags of a repository in a registry.
	// +optional
	OCI *OCISource `json:"oci,omitempty"`

	// Helm takes a chart's versions, and their appVersion, from a repository's index. Its dates are when an entry was indexed.
	//
	// A deprecated version is taken like any other, and the record and the command versions say that it is deprecated. Use exclude
	// to keep it out.
	// +optional
	Helm *HelmSource `json:"helm,omitempty"`

	// CacheFor is how long an answer of the source, or of advisories.osv, is used. The default is 15m. A failure of the source is
	// remembered for a minute, and an HTTP 429 for its Retry-After.
	// +optional
	CacheFor Duration `json:"cacheFor,omitempty"`

	// SecretRef names a Secret with a username and a password, a token, or a .dockerconfigjson.
	//
	// It is read anew for each Operation, but the function does not renew it. Where a token expires, as Amazon ECR's does after 12
	// hours, have a CronJob or a secrets operator write a fresh one into the Secret.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// A SecretRef names a Secret.
type SecretRef struct {
	// Namespace is the Secret's namespace.
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`

	// Name is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// A ListedVersion is one entry of an inline source.
type ListedVersion struct {
	// Version is spelled as it is to be written. Quote one that YAML would read as a number.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Version string `json:"version"`

	// Released is the date or the time from which minimumAge counts.
	// +optional
	Released string `json:"released,omitempty"`

	// AppVersion makes the list one of a chart's versions. Advisories judge a chart by it.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	AppVersion string `json:"appVersion,omitempty"`
}

// An OCISource is the tags of a repository.
type OCISource struct {
	// Repository is the image's name without a tag, such as docker.io/library/redis.
	// +kubebuilder:validation:MinLength=1
	Repository string `json:"repository"`

	// PlainHTTP talks to the registry without TLS. The default is false.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`

	// Chart reads the tags as Helm does. The tag 104.1.1_up57.0.3 is written as 104.1.1+up57.0.3, and a tag that is not strict
	// semver is left out. The default is false.
	//
	// For advisories, the registry is asked for the appVersion once for each chart that an instance has, and for that instance's
	// 10 highest upgrades. Each counts as a pull. A chart without one is asked again after cacheFor.
	// +optional
	Chart bool `json:"chart,omitempty"`
}

// A HelmSource is the versions of a chart in a repository's index.
type HelmSource struct {
	// URL is the address of the chart repository.
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url"`

	// Chart is the chart's name in the index.
	// +kubebuilder:validation:MinLength=1
	Chart string `json:"chart"`
}
