package version

import (
	"slices"
	"strings"
)

// Bare is true of a version that is only numbers, and so stands for all its variants.
func (v Version) Bare() bool { return strings.TrimLeft(v.String(), "vV") == v.Numbers() }

// Covers tells whether v, as a person typed it, stands for other.
func (v Version) Covers(other Version) bool {
	if v.Bare() {
		// The name of a revision, such as redis-2f8a9c1, reads as one number between two texts.
		isName := other.prefix != "" && other.parts == 1 && (other.variant != "" || other.rebuild != "")
		return !other.Prerelease() && !isName && v.Numbers() == other.Numbers()
	}
	return v.Family() == other.Family() && Compare(v, other) == 0
}

// Spans tells whether v, as a version or as a release line such as 16, stands for other.
func (v Version) Spans(other Version) bool {
	return v.Covers(other) || v.parts < other.parts && !other.Prerelease() && other.against(v) == 0
}

// Matches is Covers for texts, which may also be names of revisions.
func Matches(typed, name string) bool {
	if typed = strings.TrimSpace(typed); typed == name {
		return true
	}
	wanted, errTyped := Parse(typed)
	v, errName := Parse(name)
	return errTyped == nil && errName == nil && wanted.Covers(v)
}

// Pad fills a version up with zeros to a number of parts. It returns "" if s has enough parts, or is not a version.
func Pad(s string, parts int) string {
	v, err := Parse(s)
	if err != nil {
		return ""
	}
	missing := parts - strings.Count(v.Numbers(), ".") - 1
	if missing <= 0 {
		return ""
	}
	return strings.Replace(s, v.Numbers(), v.Numbers()+strings.Repeat(".0", missing), 1)
}

// Reached tells whether a service that reports running has arrived at to, coming from from.
// Only the numbers that two versions both have count, so 6.2.6 has reached 6.2.
func Reached(running, from, to Version) bool {
	if Compare(to, from) > 0 {
		return compareReported(running, to) >= 0
	}
	// A service may have run something a little higher than it asked for, so having left from is enough.
	return compareReported(running, to) == 0 || compareReported(running, from) < 0
}

// compareReported also compares the counters, where the service reports them.
func compareReported(running, v Version) int {
	if c := compareShared(running, v); c != 0 || running.rebuild == "" || running.family != v.family {
		return c
	}
	return compareNaturally(running.rebuild, v.rebuild)
}

// Fits tells whether a service that reports running may have v.
func Fits(running, v Version) bool { return compareReported(running, v) == 0 }

func compareShared(a, b Version) int {
	shared := min(a.parts, b.parts)
	return slices.Compare(a.numbers[:shared], b.numbers[:shared])
}

// OnLineOf counts the numbers that a version has in common with a fix, if the fix is of its release line. Otherwise it is zero.
func OnLineOf(v, fix Version) (common int) {
	parts := min(v.parts, fix.parts)
	for common < parts && v.numbers[common] == fix.numbers[common] {
		common++
	}
	if common < parts-1 {
		return 0
	}
	return common
}
