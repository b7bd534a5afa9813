package version

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A Bound is one end of an advisory's range.
type Bound struct {
	Version

	semver bool
	// suffix is what SemVer calls the prerelease.
	suffix string
	// capitals is true of a suffix such as RC.1, which SemVer puts before all in lower case.
	capitals bool
	commit   bool
}

// An Order says whether a version is below a bound (-1), at it (0) or above it (1).
// Least and Most differ where their spellings leave that open.
type Order struct{ Least, Most int }

var anyOrder = Order{-1, 1}

func exactly(c int) Order { return Order{c, c} }

func (o Order) or(c int) Order { return Order{min(o.Least, c), max(o.Most, c)} }

var errNotSemver = errors.New("it is no semantic version; write it like 7.2.10 or 7.2.10-rc.1")

// ParseBound reads an end of a range. The policy's pattern does not apply to a semantic version.
func (p *Pattern) ParseBound(typed string, semantic bool) (Bound, error) {
	if semantic {
		p = nil
	}
	v, err := p.ParseTyped(typed)
	if err == nil && semantic {
		if v.prefix != "" {
			return Bound{}, &parseError{typed, errNotSemver}
		}
		// Metadata such as +incompatible says nothing, but +k3s2 counts builds.
		release, _, _ := strings.Cut(typed, "+")
		if plain, unreadable := Parse(release); unreadable == nil && plain.rebuild == v.rebuild {
			v = plain
			v.text = typed
		}
	}
	b := Bound{Version: v, semver: semantic, suffix: v.semverSuffix(), commit: v.isCommit()}
	b.capitals = !strings.Contains(typed, b.suffix)
	return b, err
}

func (v Version) semverSuffix() string {
	_, suffix, _ := strings.Cut(tidy(v.text), v.numeric)
	suffix, _, _ = strings.Cut(suffix, "+")
	return strings.TrimLeft(suffix, separators)
}

var pseudoVersion = regexp.MustCompile(`[-.]\d{14}-[0-9a-f]{12}(?:\+.*)?$`)

// isCommit is true of Go's pseudo-versions. Their numbers are those of the last tag that Go could use, which may be years old.
func (v Version) isCommit() bool {
	return len(v.text) > len("yyyymmddhhmmss-abcdefabcdef") && pseudoVersion.MatchString(tidy(v.text))
}

// compareSuffixes is SemVer's order of two versions with the same numbers.
func compareSuffixes(a, b string) int {
	return semver.New(0, 0, 0, a, "").Compare(semver.New(0, 0, 0, b, ""))
}

// countsFixes is true of a bound such as 11.2.2-security-01. It follows its release, although SemVer puts it before.
func (b Bound) countsFixes() bool { return b.rebuild != "" && b.variant == "" && !b.Prerelease() }

// CompareBounds orders the ends of one range.
func CompareBounds(a, b Bound) int {
	c := slices.Compare(a.numbers[:], b.numbers[:])
	switch {
	case c != 0 || !a.semver || !b.semver || a.countsFixes() && b.countsFixes():
		return Compare(a.Version, b.Version)
	case a.countsFixes():
		return 1
	case b.countsFixes():
		return -1
	}
	return cmp.Or(compareSuffixes(a.suffix, b.suffix), compareNaturally(a.rebuild, b.rebuild))
}

// Place tells where a version is in relation to the bound. A bound of bare numbers stands for all their variants and rebuilds.
func (b Bound) Place(v Version) Order {
	if c := slices.Compare(v.numbers[:], b.numbers[:]); c != 0 {
		if b.semver && b.parts == 3 && slices.Equal(v.numbers[:3], b.numbers[:3]) {
			return Order{0, 1} // SemVer has no place for a fourth number, so the feed may have left it out.
		}
		return exactly(c)
	}
	suffix := v.semverSuffix()
	switch {
	case v.isCommit() && b.countsFixes():
		return exactly(-1)
	case v.isCommit(), b.commit && v.Prerelease():
		return exactly(compareSuffixes(suffix, b.suffix))
	case b.commit:
		return exactly(1)
	case !b.semver || b.suffix == "" || b.countsFixes():
		return b.placeBuild(v)
	case suffix == b.suffix:
		return exactly(0)
	case b.capitals:
		return b.placeBuild(v).or(1)
	case v.Prerelease() && !b.Prerelease():
		return exactly(compareSuffixes(suffix, b.suffix))
	// Feeds break SemVer here: to Bitnami 4.6.0-1 follows 4.6.0, and to everyone rc10 follows rc9. So both orders must agree.
	case v.Prerelease(), suffix != "" && isDigit(suffix[0]):
		return b.placeBuild(v).or(compareSuffixes(suffix, b.suffix))
	}
	return b.placeBuild(v).or(1)
}

// placeBuild is our own order of a version that has the bound's numbers.
func (b Bound) placeBuild(v Version) Order {
	if c := cmp.Or(cmp.Compare(v.stage, b.stage), compareNaturally(v.pre, b.pre)); c != 0 {
		return exactly(c)
	}
	// Revision 0 of a package is the bare version.
	isFirst := func(x Version) bool { return strings.Trim(x.rebuild, "0.") == "" }
	onlyRevision := strings.HasPrefix(b.variant, "-#") && !strings.ContainsAny(b.variant[1:], "-+")
	switch {
	case b.variant != "" && !onlyRevision && !strings.HasPrefix(v.variant+"-", b.variant+"-"):
		return anyOrder
	case b.rebuild == "", isFirst(b.Version) && isFirst(v):
		return exactly(0)
	case isFirst(v):
		return exactly(-1)
	case strings.HasPrefix(v.counted, b.counted), strings.HasPrefix(b.counted, v.counted):
		return exactly(v.against(b.Version))
	case isFirst(b.Version):
		return Order{0, 1}
	}
	return anyOrder
}

// OffScale is the bound that keeps a version from being compared with an advisory's bounds, or nil if it can be.
// That is a commit next below a release or the reverse, or any bound if all of them count in another way, such as by years.
// It is asked only of a version that is in no range.
func OffScale(v Version, bounds []Bound) *Bound {
	var nextBelow *Bound
	for i, b := range bounds {
		if b.Place(v).Least >= 0 && (nextBelow == nil || CompareBounds(b, *nextBelow) > 0) {
			nextBelow = &bounds[i]
		}
	}
	countsAlike := func(b Bound) bool {
		x, y := v.numbers[0], b.numbers[0]
		return isYear(x) == isYear(y) && isDate(x) == isDate(y) && v.vendor.known == b.vendor.known
	}
	// To us 3.6.5-8 is a rebuild of 3.6.5. An advisory that names both may take it for what came before.
	namesSuffix := func(b Bound) bool {
		return b.semver && b.suffix != "" && !b.countsFixes() && b.numbers == v.numbers && strings.HasPrefix(v.semverSuffix(), b.suffix)
	}
	switch {
	case nextBelow != nil && nextBelow.commit != v.isCommit():
		return nextBelow
	case nextBelow != nil && nextBelow.numbers == v.numbers && !v.Prerelease() &&
		!namesSuffix(*nextBelow) && slices.ContainsFunc(bounds, namesSuffix):
		return nextBelow
	case len(bounds) > 0 && (nextBelow == nil && v.isCommit() || !slices.ContainsFunc(bounds, countsAlike)):
		return cmp.Or(nextBelow, &bounds[0])
	}
	return nil
}

// isDate is true of a first number such as 20240101.
func isDate(n uint64) bool { return n >= 100_000 }
