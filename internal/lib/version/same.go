package version

import "strings"

// Same reports whether two spellings are of one release. A v before the numbers, zeros after them and build metadata do not count.
func Same(a, b Version) bool {
	return Compare(a, b) == 0 && strings.EqualFold(a.variant, b.variant) && strings.TrimRight(a.prefix, "vV") == strings.TrimRight(b.prefix, "vV") &&
		(a.build == b.build || a.build == "" || b.build == "")
}
