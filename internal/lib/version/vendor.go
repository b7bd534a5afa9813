package version

import (
	"fmt"
	"strconv"
	"strings"
)

// aurora is the word in 8.0.mysql_aurora.3.04.0. What follows it is a whole version, and not a count of builds.
const aurora = "mysql_aurora"

// A vendorLine is the major and the minor of a vendor's own version. One that is not known agrees with every other,
// because people also type the numbers before it alone.
type vendorLine struct {
	major, minor uint64
	known        bool
}

func readVendorLine(numbers string) vendorLine {
	first, rest, _ := strings.Cut(numbers, ".")
	second, _, _ := strings.Cut(rest, ".")
	major, errMajor := strconv.ParseUint(first, 10, 63)
	minor, errMinor := strconv.ParseUint(second, 10, 63)
	return vendorLine{major, minor, errMajor == nil && errMinor == nil}
}

func (l vendorLine) String() string { return fmt.Sprintf("%s.%d.%02d", aurora, l.major, l.minor) }

func (l vendorLine) sameMajor(other vendorLine) bool {
	return !l.known || !other.known || l.major == other.major
}

func (l vendorLine) sameMinor(other vendorLine) bool { return !l.known || !other.known || l == other }
