package plan

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Gate is a row of the table.
type Gate struct {
	Name v1alpha1.Gate
	// AlsoBinds are the runs that it holds beside the planned ones.
	AlsoBinds Class
	// OfRelease gates hold neither settings nor tasks.
	OfRelease bool
	// Skippable gates may be named in a request's skip, and in expedite.skip.
	Skippable bool
	// OfChange gates are there for what a change does to a service, so an unchanged hotfix skips them.
	OfChange bool
	// InUse is nil for a gate that every policy has.
	InUse func(*v1alpha1.PolicySpec) bool
	// OfCalendar gates are also in use on an instance that a calendar selects.
	OfCalendar bool
	// Always is true of a gate that has something to say while nothing is due.
	Always bool
	// Unlisted gates have no line in explain.
	Unlisted bool
}

// Gates are in order of precedence: a record shows the first hold, and explain shows all. What needs a person comes
// before what time will end, because a wait for a window would promise a change that will not come.
var Gates = []Gate{
	{Name: v1alpha1.GateSelection, AlsoBinds: allRuns, Always: true},
	{Name: v1alpha1.GateSuspension, AlsoBinds: allRuns, Always: true},
	{Name: v1alpha1.GateSuspendWhen, AlsoBinds: allRuns, Always: true, InUse: func(s *spec) bool { return len(s.SuspendWhen) > 0 }},
	{Name: v1alpha1.GateTenantSuspension, AlsoBinds: Repair | Foreign, Skippable: true, Always: true},
	{Name: v1alpha1.GateCalendar, OfCalendar: true, InUse: never},
	{Name: v1alpha1.GateTarget, Always: true},
	{Name: v1alpha1.GateMinimumAge, OfRelease: true, Skippable: true, Unlisted: true, InUse: hasMinimumAge},
	{Name: v1alpha1.GateExternal, Unlisted: true},
	{Name: v1alpha1.GateRequest, OfRelease: true, Always: true},
	{Name: v1alpha1.GateHalt},
	{Name: v1alpha1.GateBackup, Skippable: true, OfChange: true, Always: true,
		InUse: func(s *spec) bool { return s.Backup != nil && s.Backup.None == nil }},
	{Name: v1alpha1.GateHooks, Skippable: true, OfChange: true, Always: true, InUse: func(s *spec) bool { return len(s.Hooks) > 0 }},
	{Name: v1alpha1.GateRehearsal, OfRelease: true, Skippable: true, OfChange: true, InUse: func(s *spec) bool { return s.Rehearsal != nil }},
	{Name: v1alpha1.GatePreflight, Skippable: true, InUse: func(s *spec) bool { return len(s.Preflight) > 0 }},
	{Name: v1alpha1.GateNotice, OfRelease: true, Skippable: true, OfChange: true, InUse: func(s *spec) bool { return s.Schedule.Notice != "" }},
	{Name: v1alpha1.GateFreeze, Skippable: true, OfCalendar: true, InUse: func(s *spec) bool { return len(s.Schedule.Freezes) > 0 }},
	{Name: v1alpha1.GateRest, Skippable: true, OfChange: true, OfCalendar: true, InUse: never},
	{Name: v1alpha1.GateWindow, Skippable: true, OfChange: true},
	{Name: v1alpha1.GateOtherPolicy, AlsoBinds: Repair, Always: true},
	{Name: v1alpha1.GateHealth, Skippable: true, Always: true},
	{Name: v1alpha1.GateWaves, OfRelease: true, Skippable: true, OfChange: true},
	{Name: v1alpha1.GateSpread, Skippable: true, OfCalendar: true, InUse: func(s *spec) bool { return len(s.Rollout.Spread) > 0 }},
	{Name: v1alpha1.GateBudget, AlsoBinds: allRuns},
}

type spec = v1alpha1.PolicySpec

func never(*spec) bool { return false }

func hasMinimumAge(s *spec) bool {
	return s.Version != nil && s.Version.MinimumAge != "" || s.Revision != nil && s.Revision.MinimumAge != ""
}

// Binds tells whether the gate holds a kind of run.
func (g *Gate) Binds(kind v1alpha1.RunKind) bool {
	return (Planned|g.AlsoBinds)&KindOf(kind).Class != 0
}

// Used tells whether an instance of a policy has the gate.
func (g *Gate) Used(s *v1alpha1.PolicySpec, item *Item) bool {
	return g.InUse == nil || g.InUse(s) || g.OfCalendar && item.Facts.Calendars != 0
}

// SkippableGates are those that any request may name.
func SkippableGates() (names []v1alpha1.Gate) {
	for _, gate := range Gates {
		if gate.Skippable {
			names = append(names, gate.Name)
		}
	}
	return names
}

// UnchangedSkips are the mark of an unchanged hotfix, the gates that it always skips, and those that it names.
func UnchangedSkips(named []v1alpha1.Gate) []v1alpha1.Gate {
	skip := []v1alpha1.Gate{v1alpha1.SkipUnchanged}
	for _, gate := range Gates {
		if gate.OfChange || slices.Contains(named, gate.Name) {
			skip = append(skip, gate.Name)
		}
	}
	return skip
}

// RankOf is a gate's place in the table. A gate that has no row is a mistake in the code.
func RankOf(name v1alpha1.Gate) int {
	return slices.IndexFunc(Gates, func(g Gate) bool { return g.Name == name })
}
