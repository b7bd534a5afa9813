package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxDigestsEach is for how many upgrades of an instance the digests are fetched. Waves and requests may want a lower one.
const maxDigestsEach = 10

// lacksDigest says why an image that is pinned by its digest cannot move to a tag, or nothing if it can.
func (t *Versions) lacksDigest(name string) string {
	switch listed := t.listed[name]; {
	case listed.Digest != "":
		return ""
	case !t.policy.HasDigests():
		return "the image is pinned by a digest, and only a registry can give the new one; use source.oci in the policy, or take the digest off"
	default:
		return "the image is pinned by a digest, and the new one is not known: " + cmp.Or(listed.DigestError, "it has not been fetched yet")
	}
}

// DigestsWanted are the listed tags without a digest that an instance which is pinned by one may need: its highest upgrades,
// and those that a person has asked for.
func DigestsWanted(p *plan.Plan, pol *policy.Version) []string {
	t, wanted, seen := newVersions(p, pol, p.Fleet.Status.Versions), map[string]bool{}, map[[2]string]bool{}
	var hotfixes []string
	var lines []version.Version
	for _, request := range p.Fleet.Status.Requests {
		hotfixes = append(hotfixes, cmp.Or(request.Hotfix, &v1alpha1.Hotfix{}).Versions...)
		if line, err := pol.Pattern.ParseTyped(strings.TrimSpace(cmp.Or(request.Rehearse, &v1alpha1.RehearseRequest{}).Version)); err == nil {
			lines = append(lines, line)
		}
	}
	for _, item := range p.Items {
		from, key := t.parse(item.Version()), [2]string{item.Version(), item.Facts.TargetVersion}
		if item.Facts.Digest == "" || from.err != nil || seen[key] {
			continue
		}
		seen[key] = true
		for _, line := range lines {
			if name, _ := t.Within(item, line); name != "" && t.listed[name].Digest == "" {
				wanted[name] = true
			}
		}
		room := maxDigestsEach
		for _, v := range pol.Rules.Unbounded().Upgrades(from.Version, t.offered) {
			name := v.String()
			due := room > 0 && !t.now.Before(t.ripeFor(item, name)) && !t.capped(from.Version, v) &&
				cmp.Or(pol.Rules.Refuses(from.Version, v), t.offPath(item, v)) == ""
			if due {
				room--
			}
			asked := slices.ContainsFunc(append(hotfixes, item.Facts.TargetVersion), func(typed string) bool { return Match(typed, name, "") })
			if (due || asked) && t.listed[name].Digest == "" {
				wanted[name] = true
			}
		}
	}
	var names []string
	for _, listed := range p.Fleet.Status.Versions {
		if wanted[listed.Version] {
			names = append(names, listed.Version)
		}
	}
	return names
}

// otherRepository says why the source's tags are not for an instance's image, or nothing if they are.
// The same path on another host is not taken for a mirror, because anyone may name an image postgres.
func (t *Versions) otherRepository(item *plan.Item) string {
	repository := item.Facts.Repository
	return lookup.Cached(t.repositories, repository, func() string {
		if t.policy.ListsTagsOf(repository) {
			return ""
		}
		return fmt.Sprintf("its image is not of the source's repository; if it is of a mirror, "+
			"add this to the policy's spec.version: repositories: [%q]", text.Clip(repository, text.MaxQuoted))
	})
}
