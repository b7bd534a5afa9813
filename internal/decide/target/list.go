package target

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxListed keeps the fleet well within the size of an object.
const maxListed = 3000

// List is what the fleet stores of a source: the variants that its instances run, what it listed before, and for each
// instance the newer version of another variant that its record will name. Each has the time at which it was first seen.
// A version newer than staleFor stays even if it is missing, because the releases may come from the cache of a replica
// that has yet to see it. StaleFor is zero for a list in the policy.
func List(p *plan.Plan, pol *policy.Version, releases []version.Release, staleFor time.Duration) []v1alpha1.AvailableVersion {
	before := map[string]v1alpha1.AvailableVersion{}
	for _, v := range p.Fleet.Status.Versions {
		before[v.Version] = v
	}
	parsed := map[string]version.Version{}
	var all []version.Version
	for _, release := range releases {
		if v, err := pol.Pattern.Parse(release.Version); err == nil {
			parsed[release.Version], all = v, append(all, v)
		}
	}
	families, passedOver := inUse(p, pol, all)
	var listed []v1alpha1.AvailableVersion
	done := map[string]bool{}
	for _, release := range releases {
		v, readable := parsed[release.Version]
		known, wasListed := before[release.Version]
		if readable && !done[release.Version] && (wasListed || families[v.Family()] || passedOver[release.Version]) {
			if pol.Advisories == nil {
				release.AppVersion, known.AppVersion, known.AppVersionError = "", "", ""
			}
			done[release.Version], listed = true, append(listed, available(release, known, p.Now, staleFor > 0))
		}
	}
	for name, known := range before {
		if !done[name] && staleFor > 0 && known.FirstSeen != nil && p.Now.Sub(known.FirstSeen.Time) < staleFor {
			parsed[name], _ = pol.Pattern.Parse(name)
			listed = append(listed, known)
		}
	}
	slices.SortFunc(listed, func(a, b v1alpha1.AvailableVersion) int {
		return cmp.Or(version.Compare(parsed[b.Version], parsed[a.Version]), cmp.Compare(a.Version, b.Version))
	})
	if len(listed) <= maxListed && size.Of(listed) <= plan.MaxVersionBytes {
		return listed
	}
	need := needOf(p, pol, all)
	return p.Fleet.KeepVersions(listed, maxListed, plan.MaxVersionBytes, func(name string) int { return cmp.Or(need[name], len(listed)+2) })
}

// needOf ranks the versions for a list that is too long: those that instances have, then each instance's highest upgrade,
// then its second highest, and so on. So an instance on a low release line is not crowded out. Other versions have no rank.
func needOf(p *plan.Plan, pol *policy.Version, all []version.Version) map[string]int {
	need, seen := map[string]int{}, map[string]bool{}
	for _, item := range p.Items {
		current, err := pol.Pattern.Parse(item.Version())
		if err != nil || seen[item.Version()] {
			continue
		}
		seen[item.Version()], need[item.Version()] = true, 1
		onPath := slices.DeleteFunc(pol.Rules.Upgrades(current, all), func(v version.Version) bool {
			return pol.Path.Refuses(current, v, nil) != ""
		})
		for i, v := range onPath {
			need[v.String()] = min(cmp.Or(need[v.String()], i+2), i+2)
		}
	}
	return need
}

// inUse finds the families that the instances run, and the versions of other families that they pass over.
func inUse(p *plan.Plan, pol *policy.Version, all []version.Version) (families, passedOver map[string]bool) {
	families, passedOver = map[string]bool{}, map[string]bool{}
	seen := map[string]bool{}
	for _, item := range p.Items {
		current := cmp.Or(item.Version(), item.Facts.Desired.Value)
		unset := item.Version() == ""
		if seen[fmt.Sprint(unset, current)] {
			continue
		}
		seen[fmt.Sprint(unset, current)] = true
		// Only longer versions show that a desired one is a release line.
		if desired, err := pol.Pattern.ParseTyped(current); err == nil && unset {
			for _, v := range all {
				families[v.Family()] = families[v.Family()] || desired.Spans(v)
			}
		}
		if v, err := pol.Pattern.Parse(current); err == nil {
			families[v.Family()] = true
			if kin, found := version.NewerKin(v, pol.Rules.Allow, all); found {
				passedOver[kin.String()] = true
			}
		}
	}
	return families, passedOver
}

func available(release version.Release, known v1alpha1.AvailableVersion, now time.Time, remote bool) v1alpha1.AvailableVersion {
	entry := v1alpha1.AvailableVersion{Version: release.Version, FirstSeen: cmp.Or(known.FirstSeen, &metav1.Time{Time: now}), Deprecated: release.Deprecated}
	entry.AppVersion = release.AppVersion
	if !release.Released.IsZero() {
		entry.Released = &metav1.Time{Time: release.Released.Truncate(time.Second)}
	}
	if !remote {
		return entry
	}
	entry.Digest, entry.DigestError = known.Digest, known.DigestError
	if entry.AppVersion == "" {
		entry.AppVersion, entry.AppVersionError = known.AppVersion, known.AppVersionError
	}
	// A chart repository dates all its entries anew when its index is rebuilt, so the earliest date counts.
	for _, earlier := range []*metav1.Time{known.Released, entry.FirstSeen} {
		if earlier.Before(entry.Released) {
			entry.Released = earlier
		}
	}
	return entry
}
