package version

import (
	"fmt"
	"slices"
	"strconv"
)

// A Path keeps an upgrade from skipping what must be passed through. The zero Path allows every jump.
type Path struct {
	// Step is Minor or Major: each line of that size must be visited, even one that the source lacks.
	Step Allow
	// Stops are versions or lines, such as 7.17, that nothing below them may pass.
	Stops []Version
}

// Refuses says why from may not go straight to a higher version, or nothing if it may. Offered tells where a major version ends.
func (p Path) Refuses(from, to Version, offered []Version) string {
	for _, stop := range p.Stops {
		if from.against(stop) < 0 && to.against(stop) > 0 {
			return "it is past the stop " + stop.text
		}
	}
	if line := p.skipped(from, to, offered); line != "" {
		return fmt.Sprintf("step: %s does not skip %s; if there is no such release, use stops in place of step", p.Step, line)
	}
	return ""
}

// skipped is the first line between two versions. It is empty if there is none.
func (p Path) skipped(from, to Version, offered []Version) string {
	major, minor := from.numbers[0], from.numbers[1]
	laterMinor := func(v Version) bool {
		return v.family == from.family && !v.Prerelease() && SameMajor(v, from) && v.numbers[1] > minor
	}
	switch {
	case p.Step == "":
	case p.Step == Minor && from.vendor.known && SameMajor(from, to) && to.vendor.minor > from.vendor.minor+1:
		return from.numeric + "." + vendorLine{major: from.vendor.major, minor: from.vendor.minor + 1}.String()
	case p.Step == Minor && (SameMajor(from, to) && to.numbers[1] > minor+1 || !SameMajor(from, to) && slices.ContainsFunc(offered, laterMinor)):
		return fmt.Sprintf("%d.%d", major, minor+1)
	case to.numbers[0] > major+1:
		return strconv.FormatUint(major+1, 10)
	case p.Step == Minor && !SameMajor(from, to) && to.numbers[1] > 0:
		return fmt.Sprintf("%d.0", major+1)
	}
	return ""
}
