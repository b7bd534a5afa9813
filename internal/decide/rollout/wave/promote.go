package wave

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// These say that there is nothing to promote, and not that something is wrong.
var (
	ErrNoWaves       = errors.New("has no waves")
	ErrNothingSoaked = errors.New("nothing has soaked")
)

// LineOf tells which versions share a cap.
func LineOf(pol *policy.Policy, v version.Version) string {
	return v.Family() + " " + v.Line(pol.Version.Rules.Allow)
}

// Promotable lists what has really run, and soaked, in the waves up to one (or
// in all): the highest version of each release line and variant, and the revisions.
func Promotable(pol *policy.Policy, fleet v1alpha1.FleetStatus, wave string) (versions, revisions []string, err error) {
	waves := pol.Rollout.Waves
	if len(waves) == 0 {
		return nil, nil, fmt.Errorf("policy %s %w, and only what has soaked in a wave is promoted; add one, such as {name: all, soak: 2d}",
			pol.Name, ErrNoWaves)
	}
	if wave != "" {
		at := slices.IndexFunc(waves, func(w policy.Wave) bool { return w.Name == wave })
		if at < 0 {
			return nil, nil, fmt.Errorf("policy %s has no wave %q", pol.Name, wave)
		}
		waves = waves[:at+1]
	}
	highest := map[string]version.Version{}
	for _, t := range fleet.Targets {
		soaked := !slices.ContainsFunc(waves, func(w policy.Wave) bool { return !Status(&t, w.Name).Soaked })
		ran := slices.ContainsFunc(waves, func(w policy.Wave) bool { return health.Proved(Status(&t, w.Name)) })
		v, unreadable := pol.Pattern().Parse(t.Target)
		switch {
		case !soaked || !ran || t.Halted != "":
		case t.Revision:
			revisions = append(revisions, t.Target)
		case unreadable == nil && pol.Version != nil:
			line := LineOf(pol, v)
			if best, ok := highest[line]; !ok || version.Compare(v, best) > 0 {
				highest[line] = v
			}
		}
	}
	for _, v := range highest {
		versions = append(versions, v.String())
	}
	slices.Sort(versions)
	if len(versions)+len(revisions) == 0 {
		return nil, nil, fmt.Errorf("%w under policy %s yet; to see how far its waves are, run: %s", ErrNothingSoaked, pol.Name,
			advice.Plugin("status", pol.Name))
	}
	return versions, revisions, nil
}
