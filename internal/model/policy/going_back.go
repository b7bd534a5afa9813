package policy

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// ChangesLine tells whether a change leaves the release line, so that the old version may be unable to read the data.
func (p *Policy) ChangesLine(from, to v1alpha1.Values) bool {
	old, errOld := p.Pattern().Parse(from.Version)
	changed, errChanged := p.Pattern().Parse(to.Version)
	return errOld == nil && errChanged == nil && version.ChangesLine(old, changed)
}

// LacksBackupFor is true of a change of the release line under a policy that neither takes a backup nor says that it takes none.
func (p *Policy) LacksBackupFor(from, to v1alpha1.Values) bool {
	return p.Spec.Backup == nil && p.ChangesLine(from, to)
}

// CanChangeLine tells whether the schedule or a tenant could take an instance to another release line.
func (p *Policy) CanChangeLine() bool {
	v := p.Version
	switch {
	case v == nil:
		return false
	case v.CrossAllow, v.Rules.Allow == version.Major:
		return true
	}
	// Only a list shows beforehand that its versions are as short as 16.4, which Minor keeps on their line.
	return v.Rules.Allow == version.Minor && (v.Source != nil || slices.ContainsFunc(v.Listed, func(r version.Release) bool {
		listed, _ := v.Pattern.Parse(r.Version)
		return listed.HasMinorLines()
	}))
}

// WhyNotUndone says why a change that has failed is not rolled back by itself. It is empty if it is.
func (p *Policy) WhyNotUndone(from, to v1alpha1.Values) string {
	old, _ := p.Pattern().Parse(from.Version)
	changed, _ := p.Pattern().Parse(to.Version)
	action, why := v1alpha1.FailureActionRollback, ""
	switch {
	case to.Version == "":
	case !version.SameMajor(old, changed):
		action, why = p.OnMajorFailure, "the major version changed, and the old one may be unable to read the data"
	case !version.SameMinor(old, changed) && p.OnMinorFailure != "":
		action, why = p.OnMinorFailure, "the minor version changed, and spec.onMinorFailure is Halt"
	case version.ChangesLine(old, changed):
		action, why = v1alpha1.FailureActionHalt, "the release line changed, and the old version may be unable to read the data"
	}
	if action == v1alpha1.FailureActionHalt {
		return why
	}
	return ""
}

// WhyNotRolledBack is WhyNotUndone for a failed verification, where spec.onFailure decides about the smaller changes.
func (p *Policy) WhyNotRolledBack(from, to v1alpha1.Values) string {
	old, _ := p.Pattern().Parse(from.Version)
	changed, _ := p.Pattern().Parse(to.Version)
	if !to.Settings.IsZero() && plan.WayBack(from, to) == to {
		return "its settings have oneWay: true"
	}
	ownRule := to.Version != "" && (!version.SameMajor(old, changed) || !version.SameMinor(old, changed) && p.OnMinorFailure != "")
	if why := p.WhyNotUndone(from, to); why != "" || ownRule || p.OnFailure == v1alpha1.FailureActionRollback {
		return why
	}
	return "spec.onFailure is Halt"
}
