package promotion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (s Source) inForce() halt.Halts {
	return halt.New(s.Policy.Name, s.Policy.Spec, s.Fleet.Spec, &s.Fleet.Status, s.Now)
}

// Halts has one entry for each target that is halted or blocked now, and one more for the pin of each such revision.
func (s Source) Halts() (all []v1alpha1.PromotedHalt) {
	add := func(entry v1alpha1.PromotedHalt) {
		for _, name := range s.names(entry.Target) {
			if entry.Target = name; !hasTarget(all, name) {
				all = append(all, entry)
			}
		}
	}
	inForce := s.inForce()
	for _, h := range inForce.All() {
		// Blanks name no target, and must not come to mean all of them.
		if h.Target == "" || strings.TrimSpace(h.Target) != "" {
			add(s.entryFor(h))
		}
	}
	// The instances of the next cluster are others, so a block binds them all. A resume says that the release is not at fault.
	for _, block := range s.blocks() {
		if block.Target != "" && !inForce.Forgiven(block.Target, block.At.Time) {
			add(v1alpha1.PromotedHalt{Target: block.Target, Cause: v1alpha1.CauseBlocked, At: text.Time(block.At.Time),
				Reason: "it is blocked on an instance of the earlier cluster"})
		}
	}
	return all
}

// entryFor leaves out where a target has failed and where it still runs, which would change the patch with every tick.
func (s Source) entryFor(h halt.Halt) v1alpha1.PromotedHalt {
	entry := v1alpha1.PromotedHalt{Target: strings.TrimSpace(h.Target), Cause: v1alpha1.CausePerson,
		Reason: text.Clip("in the earlier cluster, "+h.Why, text.MaxQuoted)}
	switch {
	case h.Reason == v1alpha1.ReasonStateLost:
		entry.Cause, entry.Reason = v1alpha1.CauseStateLost, "the fleet of the earlier cluster has lost its status, and maybe some halts"
	case h.InGit:
		entry.Cause = v1alpha1.CausePolicy
	case h.Failed:
		entry.Cause, entry.Reason = v1alpha1.CauseFailed, "it has failed or was rolled back in the earlier cluster"
		if t := plan.TargetOn(&s.Fleet.Status, h.Target); t != nil && !halt.LastTrouble(*t).IsZero() {
			entry.At = text.Time(halt.LastTrouble(*t))
		}
	}
	return entry
}

// blocks are those of all records, the oldest first.
func (s Source) blocks() (all []v1alpha1.BlockedTarget) {
	for _, record := range s.Records {
		all = append(all, record.Status.Blocked...)
	}
	slices.SortFunc(all, func(a, b v1alpha1.BlockedTarget) int {
		return cmp.Or(a.At.Compare(b.At.Time), cmp.Compare(a.Target, b.Target))
	})
	return all
}

// names are those by which the next cluster may know a target. The name of a revision can differ there, and its pin cannot.
func (s Source) names(target string) []string {
	var pin string
	if revision := s.Policy.Spec.Revision; revision != nil {
		pin = s.label(target, strings.TrimSpace(revision.PinLabel))
	}
	if t := plan.TargetOn(&s.Fleet.Status, target); t != nil && t.Revision {
		pin = cmp.Or(pin, t.Pin)
	}
	return slices.Compact([]string{target, cmp.Or(pin, target)})
}

func hasTarget(halts []v1alpha1.PromotedHalt, target string) bool {
	return slices.ContainsFunc(halts, func(h v1alpha1.PromotedHalt) bool { return h.Target == target })
}

// halts merges the present ones into those of an earlier patch. An entry without a cause is a person's, and stays as it is.
func (s Source) halts(before []v1alpha1.PromotedHalt, lifts func(v1alpha1.PromotedHalt) bool) []v1alpha1.PromotedHalt {
	present := s.Halts()
	after := append([]v1alpha1.PromotedHalt{}, present...)
	for _, old := range before {
		if old.Cause == "" || !hasTarget(present, old.Target) && !lifts(old) {
			after = append(after, old)
		}
	}
	slices.SortStableFunc(after, func(a, b v1alpha1.PromotedHalt) int { return cmp.Compare(a.Target, b.Target) })
	return after
}

// lifts tells whether there is evidence against a halt that the first cluster no longer has. That it is gone is not enough:
// the cluster may have been made anew, or the instance deleted.
func (s Source) lifts(old v1alpha1.PromotedHalt, soaked []string) bool {
	inForce := s.inForce()
	if inForce.StateLost() != nil {
		return false
	}
	means := func(target string) bool { return slices.Contains(s.names(target), old.Target) }
	since, _ := time.Parse(time.RFC3339, old.At) // A resume says nothing of a later failure or block.
	resumed := slices.ContainsFunc(s.Fleet.Spec.Actions, func(a v1alpha1.Action) bool {
		return a.Action == v1alpha1.ActionResume && means(a.Target) && !a.At.Time.Before(since)
	})
	forgiven := inForce.Forgiven(old.Target, since) || slices.ContainsFunc(s.Fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool {
		return means(t.Target) && inForce.Forgiven(t.Target, since)
	})
	retried := slices.ContainsFunc(s.Fleet.Spec.Retry, func(r v1alpha1.Retry) bool {
		return !r.At.Time.Before(since) && (r.Target == "" || means(r.Target) || inForce.Matches(r.Target, old.Target))
	})
	switch old.Cause {
	case v1alpha1.CausePolicy, v1alpha1.CauseStateLost:
		return true
	case v1alpha1.CausePerson:
		return resumed
	case v1alpha1.CauseFailed:
		return resumed || forgiven || slices.ContainsFunc(soaked, means)
	case v1alpha1.CauseBlocked:
		return retried || forgiven || slices.ContainsFunc(soaked, means)
	}
	return false
}

// Warnings name the halts of a patch that may not do what one expects.
func (s Source) Warnings(p Patch) (warnings []string) {
	present := s.Halts()
	for _, h := range p.Halts {
		t := plan.TargetOn(&s.Fleet.Status, h.Target)
		isRevision := t != nil && t.Revision || s.label(h.Target, cluster.LabelComposition) != ""
		switch {
		case h.Cause == "":
		case !hasTarget(present, h.Target):
			warnings = append(warnings, fmt.Sprintf("%s of policy %s stays halted, because nothing shows that it was resumed here; "+
				"to lift the halt, delete its entry from the patch", subject(h), s.Policy.Name))
		case isRevision && len(s.names(h.Target)) == 1:
			warnings = append(warnings, fmt.Sprintf("revision %s of policy %s has no pin, so its halt misses a cluster in which it has "+
				"another name; set spec.revision.pinLabel in both, and give the Composition that label", subject(h), s.Policy.Name))
		}
	}
	return warnings
}

func subject(h v1alpha1.PromotedHalt) string {
	return cmp.Or(text.Clip(h.Target, text.MaxQuoted), "every target")
}
