package version

import "strings"

// Bare is true of a version that is only numbers, and so stands for all its variants.
func (v Version) Bare() bool { return strings.TrimLeft(v.String(), "vV") == v.Numbers() }

// Covers tells whether v, as a person typed it, stands for other.
func (v Version) Covers(other Version) bool {
	if v.Bare() {
		return !other.Prerelease() && v.Numbers() == other.Numbers()
	}
	return v.Family() == other.Family() && Compare(v, other) == 0
}

// Means is Covers for texts, which may also be names of revisions.
func Means(typed, name string) bool {
	if typed = strings.TrimSpace(typed); typed == name {
		return true
	}
	wanted, errTyped := Parse(typed)
	v, errName := Parse(name)
	return errTyped == nil && errName == nil && wanted.Covers(v)
}
