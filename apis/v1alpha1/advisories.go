package v1alpha1

// AdvisoriesPolicy says where security advisories come from, and how soon they must be fixed.
type AdvisoriesPolicy struct {
	// OSV is a package at osv.dev, or at another server with the same API. Its answer is used for source.cacheFor.
	//
	// A record's versions and its SEMVER and ECOSYSTEM ranges are evaluated as the OSV schema says. Withdrawn records are left
	// out. The severity is the database's own word, or else that of the CVSS 3 or 4 vector.
	//
	// SEMVER ranges are in the order of SemVer 2. ECOSYSTEM ranges are in the order of our own versions, where revision 0 is the
	// bare version. So 7.2.11 has a fix that is in 7.2.11-r0.
	//
	// In a few cases we are more careful than the schema. The exposure is unknown where a bound is a commit or no version at all,
	// or where only one side counts by years. It is also unknown where a suffix has two readings: to Bitnami 4.6.0-1 follows
	// 4.6.0, and to SemVer it comes before. A fix such as 1.5.2-hotfix1 follows its release, so 1.5.2 is exposed. So is a version
	// at which one range begins and another is fixed, in whichever order they are listed.
	//
	// At most 20 pages of 32 MiB are read, and past that the exposure is unknown. A tick waits 5 seconds, and a later one gets the
	// answer. A record with more than 100 ranges leaves the exposure unknown until you list or ignore it.
	// +optional
	OSV *OSVSource `json:"osv,omitempty"`

	// List has advisories of your own. One takes the place of the feed's record with the same id or alias.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	List []Advisory `json:"list,omitempty"`

	// Ignore lists advisories that expose nobody.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	Ignore []IgnoredAdvisory `json:"ignore,omitempty"`

	// FixWithin is the time from publication to the deadline, for the severities Critical, High, Medium, Low and Unknown. A
	// severity that is left out has no deadline.
	//
	// Exposed instances get their slots before other scheduled upgrades, the earliest deadline first. One whose last attempt came
	// to nothing, as after a failed backup, goes to the back of the queue. The fix also goes before a new revision.
	//
	// The schedule takes no version that would bring in a flaw with a deadline, and the record names that flaw. A hotfix takes it
	// all the same, and so does an instance for which version.desired asks for it.
	//
	// A lesser flaw does not block the fix of a worse one, nor a hop on the path to that fix. A new flaw of Unknown severity
	// counts as High for this. A version that has the fix without the new flaw goes first, unless it has failed.
	// +optional
	// +kubebuilder:validation:MaxProperties=5
	FixWithin map[string]Duration `json:"fixWithin,omitempty"`

	// Expedite hurries a target that fixes an advisory with a deadline. It needs fixWithin.
	//
	// On a path of several hops, only the hop that has the fix is hurried. An earlier hop may pass a calendar's rest. The canary
	// of an earlier hop finishes its soak first, even if Waves is skipped.
	// +optional
	Expedite Expedite `json:"expedite,omitzero"`
}

// An OSVSource is a package at a server with OSV's API. Its names are case-sensitive.
type OSVSource struct {
	// Ecosystem is OSV's name for it, such as Bitnami. Letter case matters.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Ecosystem string `json:"ecosystem"`

	// Package is its name in that ecosystem, such as redis. Letter case matters.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Package string `json:"package"`

	// URL is the server's base. The default is https://api.osv.dev.
	// +optional
	URL string `json:"url,omitempty"`
}

// An Advisory is one flaw, and the versions that have it.
type Advisory struct {
	// ID names the flaw, such as CVE-2025-49844.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	ID string `json:"id"`

	// Aliases are other ids of the same flaw.
	// +optional
	Aliases []string `json:"aliases,omitempty"`
	// Upstream are the ids of the flaws that a package's advisory passes on. It may gather several.
	// +optional
	Upstream []string `json:"upstream,omitempty"`
	// Severity is Critical, High, Medium, Low or Unknown.
	// +optional
	Severity string `json:"severity,omitempty"`

	// Published is the date or the time from which the deadline counts.
	// +optional
	Published string `json:"published,omitempty"`

	// Fixed has the first good version of each release line. A version on a line without a fix is affected if it is below the
	// highest fix. With neither fixed nor affected, every version is affected.
	// +optional
	Fixed []string `json:"fixed,omitempty"`

	// Affected says exactly which versions have the flaw, in place of fixed. A range that ends below its start makes the policy
	// invalid.
	// +optional
	Affected []AffectedRange `json:"affected,omitempty"`

	// Chart says that the versions are those of the chart itself. Otherwise a chart is judged by its appVersion.
	// +optional
	Chart bool `json:"chart,omitempty"`
	// Unreadable is set on the fleet, for a record of the feed that does not tell which versions it means.
	// +optional
	Unreadable bool `json:"unreadable,omitempty"`
}

// An AffectedRange runs from introduced to before fixed, or up to and including lastAffected. An end that is unset is open.
type AffectedRange struct {
	// Introduced is the first version with the flaw. Unset, the range has no lower end.
	// +optional
	Introduced string `json:"introduced,omitempty"`

	// Fixed is the first version after the range.
	// +optional
	Fixed string `json:"fixed,omitempty"`

	// LastAffected is the last version with the flaw, in place of fixed. A range without any end is open.
	// +optional
	LastAffected string `json:"lastAffected,omitempty"`

	// Limit ends the range as fixed does, without naming a fix.
	// +optional
	Limit string `json:"limit,omitempty"`

	// Semver reads the ends as SemVer 2 does, so that 5.0.8-0 comes before 5.0.8. By default they are in the order of our own
	// versions, where 7.2.11-r0 is 7.2.11.
	// +optional
	Semver bool `json:"semver,omitempty"`
}

// An IgnoredAdvisory exposes nobody.
type IgnoredAdvisory struct {
	// ID is an advisory's id, one of its aliases, or an id under its upstream. A record that gathers several CVEs under upstream
	// is ignored only if all of them are.
	// +kubebuilder:validation:MinLength=1
	ID string `json:"id"`

	// Reason says why the flaw does not matter to you.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Expedite is how a security fix goes faster than other upgrades.
type Expedite struct {
	// Skip names the gates that exposed instances pass on their way to the fix, as in a hotfix.
	//
	// MinimumAge is skipped only for the lowest version with the fix, and not if a version that is old enough has it. After a
	// failed backup the next attempt waits for a window, even if Window is skipped.
	// +optional
	Skip []Gate `json:"skip,omitempty"`

	// Soak is the longest that each wave, or the canary, soaks the fix. The waves keep their order, and each still waits for its
	// members that are not exposed.
	//
	// It applies only while an exposed instance waits for that very target. That instance must not be suspended, need a person, or
	// have a proven fix to take instead. The soak belongs to the target, so instances that are not exposed may get it sooner too.
	// +optional
	Soak Duration `json:"soak,omitempty"`
}
