package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// desiredOf is false where the policy has no spec.version.desired, or that gives no version.
func (t *Versions) desiredOf(item *plan.Item) (version.Version, bool) {
	desired, err := t.policy.Pattern.ParseTyped(item.Facts.Desired.Value)
	return desired, t.policy.Desired != nil && err == nil
}

// undesired says why the schedule does not take a version that Git has not asked for, or nothing if it may.
// A lower version is not refused, because it may be on the way.
func (t *Versions) undesired(item *plan.Item, v version.Version) string {
	switch desired, ok := t.desiredOf(item); {
	case t.policy.Desired == nil, ok && (desired.Spans(v) || version.Compare(v, desired) < 0):
		return ""
	case !ok:
		return "spec.version.desired gives no version"
	}
	return "the desired version is " + item.Facts.Desired.Value
}

// wants is false of a target that neither Git nor anyone else has asked for. The instance then has no part in its rollout.
func (t *Versions) wants(item *plan.Item, target string) bool {
	isDesired := func() bool {
		desired, ok := t.desiredOf(item)
		return ok && desired.Spans(t.parse(target).Version)
	}
	return t.policy.Desired == nil || slices.Contains(t.Choose(item).Upgrades, target) ||
		item.Status.Run != nil && item.Status.Run.To.Version == target ||
		slices.ContainsFunc(item.Orders, func(o plan.Order) bool { return o.To.Version == target }) || isDesired()
}

// towardsDesired keeps the upgrades that Git asks for or, if the path does not reach those yet, the ones on the way.
// The hold says why an instance cannot get there.
func (t *Versions) towardsDesired(item *plan.Item, upgrades []version.Version) ([]version.Version, *plan.Hold) {
	desired, ok := t.desiredOf(item)
	if !ok {
		return nil, nil
	}
	from := t.parse(item.Version()).Version
	goals := slices.DeleteFunc(slices.Clone(upgrades), func(v version.Version) bool { return !desired.Spans(v) })
	switch {
	case len(goals) > 0 || desired.Spans(from):
		return goals, nil
	case version.Compare(desired, from) < 0:
		return nil, finding(v1alpha1.ReasonDesiredIsLower,
			"the desired version is %s, but the instance has %s and is never downgraded; raise the version in Git to %[2]s or, if that has never run, edit %s", desired, from, t.policy.Field)
	}
	why := "the source does not list it in the variant of " + from.String()
	for _, v := range t.offered {
		if v.Family() != from.Family() || !desired.Spans(v) {
			continue
		}
		why = cmp.Or(t.policy.Rules.Refuses(from, v), t.refusesForInstance(item, v))
		hops := slices.DeleteFunc(slices.Clone(upgrades), func(hop version.Version) bool { return version.Compare(hop, v) > 0 })
		if why == "" && len(hops) > 0 {
			return hops, nil
		}
		why = cmp.Or(why, t.offPath(item, v))
	}
	return nil, finding(v1alpha1.ReasonDesiredRefused, "the desired version %s cannot be taken: %s; change it in Git, or change the policy", desired, why)
}

// adopt is the choice for an instance whose field is not set yet. Until it is, the service follows Git at once.
func (t *Versions) adopt(item *plan.Item) Choice {
	adopted := t.adoptable(item)
	switch {
	case !item.Facts.Running.Known():
		return Choice{Fault: finding(v1alpha1.ReasonExpressionFailed, "%s", item.Facts.Running.Fault)}
	case adopted == "" && t.sourceError != "":
		return Choice{Fault: finding(v1alpha1.ReasonSourceUnavailable, "%s", t.sourceError)}
	case t.parse(adopted).err != nil:
		return Choice{Fault: finding(v1alpha1.ReasonInvalidVersion,
			"%s is not set, and neither spec.version.running nor spec.version.desired gives a whole version "+
				"in the spelling of the source to pin it to; set it to the version that runs", t.policy.Field)}
	}
	hold := finding(v1alpha1.ReasonAdopting, "%s is not set, and is to be pinned to %s", t.policy.Field, adopted)
	hold.Target.Version = adopted
	return Choice{NoTarget: hold}
}

// adoptable is the version that can be written without changing the service. It is empty where that is not known.
func (t *Versions) adoptable(item *plan.Item) string {
	desired, ok := t.desiredOf(item)
	offers := func(matches func(version.Version) bool) bool { return ok && slices.ContainsFunc(t.offered, matches) }
	isLine := offers(func(v version.Version) bool { return desired.Spans(v) && !desired.Covers(v) })
	running, err := t.policy.Pattern.ParseTyped(item.Facts.Running.Value)
	switch {
	case item.Facts.Running.Value == "":
		// While the service has yet to report, a version that the source lacks may be a typing error.
		known := offers(func(v version.Version) bool {
			return v.Family() == desired.Family() && (t.policy.Running == nil || desired.Covers(v))
		})
		if known && !isLine {
			return desired.String()
		}
		return ""
	case err != nil || !ok || desired.Bare() || !running.Bare():
		return item.Facts.Running.Value
	case !isLine && running.Numbers() == desired.Numbers():
		return desired.String()
	}
	// The service reports its numbers without its variant, and another variant is another image.
	spelled := strings.Replace(desired.String(), desired.Numbers(), running.Numbers(), 1)
	if _, listed := t.listed[spelled]; listed {
		return spelled
	}
	return ""
}

// desiredFault is what keeps the desired version from being read.
func (t *Versions) desiredFault(item *plan.Item) *plan.Hold {
	desired := item.Facts.Desired
	if !desired.Known() {
		return finding(v1alpha1.ReasonExpressionFailed, "%s", desired.Fault)
	}
	if _, err := t.policy.Pattern.ParseTyped(desired.Value); err != nil && desired.Value != "" {
		return finding(v1alpha1.ReasonInvalidVersion, "spec.version.desired: %s; mend it in Git", err)
	}
	return nil
}
