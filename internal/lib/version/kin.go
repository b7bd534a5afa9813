package version

import (
	"cmp"
	"regexp"
	"strings"
)

// A Kinship is how far a version of another family is from an instance's.
type Kinship int

// The kinships, the closest first.
const (
	// OtherBase versions differ only in a number of the variant, as alpine3.13 and alpine3.20 do.
	OtherBase Kinship = iota
	// OtherSpelling versions have the same variant, but other numbers of parts or other text before them. Or they name a commit.
	OtherSpelling
	// OtherVariant versions have another suffix.
	OtherVariant
)

var (
	digitsAndDots = regexp.MustCompile(`[\d.]+`)
	countedBuild  = regexp.MustCompile(`^[a-z]*\d{1,5}(?:\.\d+)*$`)
	commit        = regexp.MustCompile(`-g?[0-9a-f]{7,}\b`)
)

func withoutNumbers(s string) string { return digitsAndDots.ReplaceAllString(s, "") }
func withoutCommit(s string) string  { return commit.ReplaceAllString(s, "-") }

// KinshipOf tells how a version of another family differs from v.
func (v Version) KinshipOf(other Version) Kinship {
	switch {
	case v.prefix != other.prefix && withoutNumbers(v.prefix) == withoutNumbers(other.prefix):
		return OtherBase
	case withoutCommit(v.variant) == withoutCommit(other.variant):
		return OtherSpelling
	case withoutNumbers(v.variant) == withoutNumbers(other.variant), len(v.variant) == 2 && len(other.variant) == 2:
		return OtherBase
	}
	return OtherVariant
}

// Outdates tells whether v, which cannot replace other, is a later release of the same product than other.
// Only the numbers that both have count, because a tag such as 7.2 moves with its line.
func (v Version) Outdates(other Version) bool {
	// Text before only one of them may be a new habit, but pr-1234 and nightly-2024-05-10 are no releases.
	sameProduct := withoutNumbers(v.prefix) == withoutNumbers(other.prefix) ||
		(v.prefix == "" || other.prefix == "") && v.parts == other.parts && v.parts > 1 && isYear(v.numbers[0]) == isYear(other.numbers[0])
	if v.family == other.family {
		// Metadata is not compared, but some makers count in it, as in 21.0.1+13.
		return Compare(v, other) == 0 && countedBuild.MatchString(v.build) && countedBuild.MatchString(other.build) && compareNaturally(v.build, other.build) > 0
	}
	if v.Prerelease() || !sameProduct || isDate(v.numbers[0]) != isDate(other.numbers[0]) {
		return false
	}
	if c := compareShared(v, other); c != 0 {
		return c > 0
	}
	// A counter that is not built in, or a commit, may be all that differs.
	return v.parts == other.parts && other.KinshipOf(v) != OtherVariant &&
		cmp.Or(compareNaturally(v.prefix, other.prefix), compareNaturally(withoutCommit(v.variant), withoutCommit(other.variant)), compareNaturally(v.rebuild, other.rebuild)) > 0
}

// NewerKin is the release among offered that best shows what an instance misses by keeping to its family. It must outdate
// the highest of that family too. One on the instance's release line comes first, then the closest kin, then the highest.
func NewerKin(current Version, allow Allow, offered []Version) (best Version, found bool) {
	top, topOfLine := current, current
	for _, v := range offered {
		if v.family != current.family || v.Prerelease() {
			continue
		}
		if Compare(v, top) > 0 {
			top = v
		}
		if Compare(v, topOfLine) > 0 && allow.Permits(current, v) {
			topOfLine = v
		}
	}
	offLine := func(v Version) int {
		if allow.Permits(current, v) {
			return 0
		}
		return 1
	}
	for _, v := range offered {
		if !v.Outdates([]Version{topOfLine, top}[offLine(v)]) {
			continue
		}
		if !found || cmp.Or(offLine(v)-offLine(best), int(current.KinshipOf(v)-current.KinshipOf(best)), Compare(best, v), strings.Compare(best.text, v.text)) < 0 {
			best, found = v, true
		}
	}
	return best, found
}
