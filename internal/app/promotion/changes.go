package promotion

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// Changes says how one patch differs from another, the halts first. The order of entries is no difference.
func Changes(before, after Patch) (changes []string) {
	for _, h := range after.Halts {
		switch {
		case !hasTarget(before.Halts, h.Target):
			changes = append(changes, "halts "+subject(h)+": "+text.Clip(h.Reason, text.MaxMessage))
		case !slices.Contains(before.Halts, h):
			changes = append(changes, "keeps "+subject(h)+" halted: "+text.Clip(h.Reason, text.MaxMessage))
		}
	}
	for _, h := range before.Halts {
		ours := func(other v1alpha1.PromotedHalt) bool { return other.Target == h.Target && other.Cause != "" }
		switch {
		case !hasTarget(after.Halts, h.Target):
			changes = append(changes, "lifts the halt of "+subject(h))
		case ours(h) && !slices.ContainsFunc(after.Halts, ours):
			changes = append(changes, "keeps "+subject(h)+" halted only by a person's entry")
		}
	}
	return slices.Concat(changes, capChange("version", before.Versions, after.Versions),
		capChange("revision", before.Revisions, after.Revisions))
}

func capChange(field string, before, after []string) []string {
	describe := func(caps []string) string {
		if caps == nil {
			return "unset"
		}
		return cmp.Or(text.Join(slices.Compact(slices.Sorted(slices.Values(caps)))), "empty, which holds every instance")
	}
	if describe(before) == describe(after) {
		return nil
	}
	return []string{text.Clip(field+".upTo: "+describe(before)+" → "+describe(after), text.MaxMessage)}
}
