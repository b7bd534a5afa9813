package v1alpha1

// AdvisoriesPolicy says where security advisories come from, and how soon they must be fixed.
type AdvisoriesPolicy struct {
	// +optional
	OSV *OSVSource `json:"osv,omitempty"`

	// List has advisories of your own. One takes the place of the feed's record with the same id or alias.
	// +optional
	// +kubebuilder:validation:MaxItems=500
	List []Advisory `json:"list,omitempty"`

	// +optional
	// +kubebuilder:validation:MaxItems=500
	Ignore []IgnoredAdvisory `json:"ignore,omitempty"`

	// FixWithin gives a deadline, counted from publication, to the severities Critical, High, Medium, Low and Unknown.
	// +optional
	// +kubebuilder:validation:MaxProperties=5
	FixWithin map[string]Duration `json:"fixWithin,omitempty"`

	// Expedite applies to a target that fixes an advisory with a deadline.
	// +optional
	Expedite Expedite `json:"expedite,omitzero"`
}

// An OSVSource is a package at a server with OSV's API. Its names are case-sensitive.
type OSVSource struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Ecosystem string `json:"ecosystem"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Package string `json:"package"`
	// URL is the server's base. The default is https://api.osv.dev.
	// +optional
	URL string `json:"url,omitempty"`
}

// An Advisory is one flaw, and the versions that have it.
type Advisory struct {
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
	// Published is a date or a time.
	// +optional
	Published string `json:"published,omitempty"`
	// Fixed has the first good version of each release line. A lower line without one is affected.
	// +optional
	Fixed []string `json:"fixed,omitempty"`
	// Affected says exactly which versions have the flaw, in place of fixed.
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
	// +optional
	Introduced string `json:"introduced,omitempty"`
	// +optional
	Fixed string `json:"fixed,omitempty"`
	// +optional
	LastAffected string `json:"lastAffected,omitempty"`
	// Limit ends the range as fixed does, without naming a fix.
	// +optional
	Limit string `json:"limit,omitempty"`
	// Semver reads the ends as SemVer 2 does, so that 5.0.8-0 comes before 5.0.8.
	// +optional
	Semver bool `json:"semver,omitempty"`
}

// An IgnoredAdvisory exposes nobody.
type IgnoredAdvisory struct {
	// ID may also be an alias, or an upstream id.
	// +kubebuilder:validation:MinLength=1
	ID string `json:"id"`
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Expedite is how a security fix goes faster than other upgrades.
type Expedite struct {
	// Skip names the gates that exposed instances pass, as in a hotfix.
	// +optional
	Skip []Gate `json:"skip,omitempty"`
	// Soak is the longest that each wave soaks the fix.
	// +optional
	Soak Duration `json:"soak,omitempty"`
}
