package plan

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
)

// Etcd stores 1.5 MiB in one object, and no run starts while a fleet cannot be written. So each list that can grow has a limit.
const (
	// MaxFleetBytes leaves room for the metadata, and for a person's next halt.
	MaxFleetBytes = 1280 << 10

	MaxSlotBytes     = 256 << 10
	MaxTargetBytes   = 256 << 10
	MaxRequestBytes  = 192 << 10
	MaxVersionBytes  = 384 << 10
	MaxAdvisoryBytes = 256 << 10
	MaxDueBytes      = 256 << 10

	// MaxUnchangedBytes is for the lists of all unchanged hotfixes. It has room for 5,000 instances with keys of 60 characters.
	MaxUnchangedBytes = 384 << 10
)

// AdvisoriesCut is the AdvisoriesError of a fleet that lacks some which may affect it.
const AdvisoriesCut = "the fleet has no room for all advisories that may affect it, so only the worst are kept; " +
	"upgrade the oldest instances, or ignore advisories that do not apply"

// Fit shortens a fleet whose lists are too large together. What no run needs goes first. Slots, targets, halts and requests stay.
func (f *Fleet) Fit() {
	s := &f.Status
	excess := size.Of(f.Spec) + size.Of(s) - MaxFleetBytes
	if excess <= 0 {
		return
	}
	shorten(&s.Rejected, &excess)
	shorten(&s.News, &excess)
	shorten(&s.Calendars.Due, &excess)
	if shorten(&s.EndOfLife, &excess) {
		s.EndOfLifeError = "the fleet has no room for all dates"
	}
	if shorten(&s.Advisories, &excess) {
		s.AdvisoriesError = AdvisoriesCut
	}
	if excess > 0 {
		room := size.Of(s.Versions) - excess
		s.Versions = f.KeepVersions(s.Versions, len(s.Versions), room, func(string) int { return 0 })
		excess = size.Of(s.Versions) - room
	}
	if excess > 0 {
		s.LastValidPolicy.Spec = ""
	}
}

// shorten takes entries off the end of a list while there is an excess, and tells whether it has taken any.
func shorten[T any](list *[]T, excess *int) bool {
	count, before := len(*list), size.Of(*list)
	if *excess > 0 {
		*list = size.First(*list, before-*excess)
		*excess -= before - size.Of(*list)
	}
	return len(*list) < count
}

// KeepVersions keeps the versions of the lowest rank that fit, in their order.
// The target of a run always stays, because a run is called off when its target is no longer listed.
func (f *Fleet) KeepVersions(listed []v1alpha1.AvailableVersion, count, room int, rank func(name string) int) []v1alpha1.AvailableVersion {
	keep, ranks := map[string]bool{}, map[string]int{}
	for _, v := range listed {
		ranks[v.Version] = rank(v.Version)
	}
	for _, slot := range f.Status.Slots {
		keep[slot.To.Version], ranks[slot.To.Version] = true, -1
	}
	for _, slot := range f.Status.Rehearsals {
		keep[slot.To.Version], ranks[slot.To.Version] = true, -1
	}
	ranked := slices.Clone(listed)
	slices.SortStableFunc(ranked, func(a, b v1alpha1.AvailableVersion) int { return ranks[a.Version] - ranks[b.Version] })
	for _, v := range size.First(ranked[:min(len(ranked), count)], room) {
		keep[v.Version] = true
	}
	return slices.DeleteFunc(listed, func(v v1alpha1.AvailableVersion) bool { return !keep[v.Version] })
}
