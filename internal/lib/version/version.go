// Package version reads the versions that images and charts really carry, orders
// them by their numbers, and decides which may replace which.
package version

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Version is numbers with optional text before them, and after them an optional prerelease, counters,
// variant and build metadata, as in distroless-v7.2.4-rc1-debian-12-r9+abc1234.
type Version struct {
	text    string
	prefix  string
	numeric string // the numbers as spelled, joined by dots
	numbers [MaxParts]uint64
	parts   int
	stage   stage
	pre     string // what follows the stage's name
	variant string
	rebuild string // the counters, joined by dots
	counted string // what each counter counts, as in "security r "
	build   string
	family  string
	vendor  vendorLine
}

// String returns the version exactly as it was spelled.
func (v Version) String() string { return v.text }

// Numbers returns the numeric part alone, such as 7.2.10.
func (v Version) Numbers() string { return v.numeric }

// Prerelease reports whether v comes before a release: rc, beta and the like.
func (v Version) Prerelease() bool { return v.stage != released }

// Family is equal for versions that may replace one another: those with the same
// variant and the same shape of numbers. It reads like x.x.x-alpine.
func (v Version) Family() string { return v.family }

// Line returns the numbers that allow keeps fixed: 7.2 for Patch, 7 for Minor
// and none for Major.
func (v Version) Line(allow Allow) string {
	parts := make([]string, min(allow.fixed(), v.parts))
	for i := range parts {
		parts[i] = strconv.FormatUint(v.numbers[i], 10)
	}
	if allow.fixed() > 1 && v.vendor.known {
		parts = append(parts, v.vendor.String())
	}
	return strings.Join(parts, ".")
}

// SameMajor reports whether a and b have the same first number, also in a vendor's own version.
func SameMajor(a, b Version) bool {
	return a.numbers[0] == b.numbers[0] && a.vendor.sameMajor(b.vendor)
}

// SameMinor reports whether a and b have the same first two numbers, also in a vendor's own version.
func SameMinor(a, b Version) bool {
	return SameMajor(a, b) && a.numbers[1] == b.numbers[1] && a.vendor.sameMinor(b.vendor)
}

// HasMinorLines is true of a version whose second number names a release line: 7.2.10, but not 16.4.
func (v Version) HasMinorLines() bool { return v.parts >= 3 || v.vendor.known }

// ChangesLine reports whether b has another major than a or, where one has minor lines, another minor.
func ChangesLine(a, b Version) bool {
	return !SameMajor(a, b) || (a.HasMinorLines() || b.HasMinorLines()) && !SameMinor(a, b)
}

// DifferOnlyInLast reports whether a fix in b is one for a's own branch: 7.2 of 7.2.10, and 16 of 16.4.
func DifferOnlyInLast(a, b Version) bool {
	branch := func(v Version) string { return v.numeric[:max(strings.LastIndexByte(v.numeric, '.'), 0)] }
	return branch(a) == branch(b) && a.vendor.sameMinor(b.vendor)
}

// Compare orders versions by their numbers, then prerelease, then counters.
// The text before the numbers, the variant and build metadata do not count, and a
// missing part is zero.
func Compare(a, b Version) int {
	if c := slices.Compare(a.numbers[:], b.numbers[:]); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.stage, b.stage), compareNaturally(a.pre, b.pre), compareNaturally(a.rebuild, b.rebuild))
}

// against tells whether v is below, within or above a line, such as 7.17 or 8.0.mysql_aurora.3.10.
func (v Version) against(line Version) int {
	if c := slices.Compare(v.numbers[:line.parts], line.numbers[:line.parts]); c != 0 || line.rebuild == "" {
		return c
	}
	counters := strings.Split(v.rebuild, ".")
	return compareNaturally(strings.Join(counters[:min(len(counters), strings.Count(line.rebuild, ".")+1)], "."), line.rebuild)
}

// compareNaturally orders texts run by run: digits as numbers of any length,
// and below letters.
func compareNaturally(a, b string) int {
	for a != "" || b != "" {
		var x, y string
		x, a = cutRun(a)
		y, b = cutRun(b)
		if x != "" && y != "" && isDigit(x[0]) && isDigit(y[0]) {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			if len(x) != len(y) {
				return cmp.Compare(len(x), len(y))
			}
		}
		if x != y {
			return strings.Compare(x, y)
		}
	}
	return 0
}

// cutRun returns the first run of digits or of letters, and what follows it.
func cutRun(text string) (run, rest string) {
	text = strings.TrimLeft(text, separators+"+")
	if run, rest = cutWhile(text, isDigit); run == "" {
		return cutWhile(text, isLetter)
	}
	return run, rest
}

func cutWhile(text string, is func(byte) bool) (run, rest string) {
	i := 0
	for i < len(text) && is(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c >= 'a' && c <= 'z' }

func isNumber(text string) bool {
	digits, rest := cutWhile(text, isDigit)
	return digits != "" && rest == ""
}

// A Release is a version as its source spells it.
type Release struct {
	Version string
	// Released is zero when the source has no date for it.
	Released time.Time
	// Deprecated is a chart's own mark.
	Deprecated bool
	// AppVersion is the version of what a chart installs.
	AppVersion string
	// Digest is set only by a source that was asked for one.
	Digest string
}
