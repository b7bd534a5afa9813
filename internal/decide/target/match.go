package target

import (
	"errors"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// Match tells whether what a person has typed stands for a target. A version matches in any variant
// unless one is typed. A target also matches by its pin, if it has one.
func Match(typed, name, pin string) bool {
	return name != "" && version.Matches(typed, name) || pin != "" && strings.TrimSpace(typed) == pin
}

// MatchIn is the target in v that Match finds, the revision first. It may be empty.
func MatchIn(typed string, v v1alpha1.Values) string {
	switch {
	case Match(typed, v.Revision, v.Pin):
		return v.Revision
	case Match(typed, v.Version, ""):
		return v.Version
	}
	return ""
}

// PinOn is the pin that a fleet has stored for a target. It is for those who cannot read the revisions.
func PinOn(fleet *v1alpha1.FleetStatus, name string) string {
	for _, t := range fleet.Targets {
		if t.Target == name {
			return t.Pin
		}
	}
	return ""
}

// Pin is the other name of a target: a revision's value of the policy's pinLabel, or the numbers of a version that a pattern reads.
func (c *Catalog) Pin(name string) string {
	if c.Versions != nil && c.Versions.policy.Pattern != nil {
		if v := c.Versions.parse(name); v.err == nil && !v.Prerelease() {
			return v.Numbers()
		}
	}
	if c.Revisions == nil {
		return ""
	}
	return c.Revisions.pin(c.Revisions.byName[name])
}

// Parse reads a version in the policy's spelling.
func (c *Catalog) Parse(name string) (version.Version, error) {
	if c.Versions == nil {
		return version.Version{}, errors.New("the policy follows no version")
	}
	v := c.Versions.parse(name)
	return v.Version, v.err
}
