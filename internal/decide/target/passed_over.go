package target

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// passedOver names the highest thing that an instance without a target does not take, or is nil if there is none.
// What is on its own release line comes first, because that is where it misses fixes.
func (t *Versions) passedOver(item *plan.Item) *plan.Hold {
	from, allow := t.parse(item.Version()).Version, t.policy.Rules.Allow
	kin, hasKin := version.NewerKin(from, allow, t.offered)
	own := slices.DeleteFunc(slices.Clone(t.offered), func(v version.Version) bool {
		return v.Family() != from.Family() || v.Prerelease() || version.Compare(v, from) <= 0
	})
	// The fleet lists the highest first.
	onLine := slices.IndexFunc(own, func(v version.Version) bool { return allow.Permits(from, v) })
	switch {
	case onLine >= 0:
		return t.ruledOut(item, own[onLine])
	case hasKin && (len(own) == 0 || allow.Permits(from, kin)):
		reason, why := otherFamily(from, kin)
		return finding(reason, "%s is newer, but is not taken: %s", kin, why)
	case len(own) > 0:
		return t.ruledOut(item, own[0])
	}
	return nil
}

func (t *Versions) ruledOut(item *plan.Item, v version.Version) *plan.Hold {
	reason, why := v1alpha1.ReasonNewerRuledOut, t.Refuses(item, v.String(), Terms{AnyAge: true, Uncapped: true, Scheduled: true})
	switch {
	case t.policy.OnRequestOnly:
		why = cmp.Or(why, onlyOnRequest)
	case why == t.offPath(item, v):
		reason = v1alpha1.ReasonNewerOffPath
	}
	return finding(reason, "%s is newer, but is not taken: %s", v, why)
}

const onlyOnRequest = "it is taken only on request"

// otherFamily says why a version cannot replace another, and what to do about it.
func otherFamily(from, other version.Version) (v1alpha1.Reason, string) {
	const cure = "move the instance there yourself, or set spec.version.pattern of the policy so that both are read alike"
	switch from.KinshipOf(other) {
	case version.OtherBase:
		return v1alpha1.ReasonNewerOnOtherBase, fmt.Sprintf("it is on another base than %s; %s", from, cure)
	case version.OtherSpelling:
		return v1alpha1.ReasonNewerInOtherSpelling, fmt.Sprintf("it has another spelling than %s; %s", from, cure)
	default:
		return v1alpha1.ReasonNewerOnOtherBase, fmt.Sprintf("it is on another base, or of another variant, than %s; %s", from, cure)
	}
}

// deprecation tells of the target or the present version if its makers have marked it.
func (t *Versions) deprecation(item *plan.Item) string {
	for _, name := range []string{item.Status.Version.Target, item.Facts.Version.Value} {
		if t.listed[name].Deprecated {
			return "the source marks " + name + " as deprecated"
		}
	}
	return ""
}
