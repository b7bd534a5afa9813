package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/target"
)

// maxTargets bounds the fleet's status.targets.
const maxTargets = 200

// interest is what a fleet has to do with one target.
type interest struct {
	track target.Track
	// top is true if the target is some instance's best, and so the one that a first wave takes.
	top bool
	// runs is true if an instance has the target.
	runs bool
	// succeeded counts the instances that we brought to it.
	succeeded int32
}

func (j *Judge) interests(items []*plan.Item) map[string]*interest {
	found := map[string]*interest{}
	for _, track := range j.catalog.Tracks {
		note := func(name string) *interest {
			if found[name] == nil {
				found[name] = &interest{track: track}
			}
			return found[name]
		}
		for _, item := range items {
			for i, name := range track.Choose(item).Upgrades {
				note(name).top = note(name).top || i == 0
			}
			for _, order := range item.Orders {
				if name := track.Get(order.To); name != "" && order.Kind == v1alpha1.RunUpgrade && order.By != v1alpha1.ByAnnotation {
					note(name).top = true
				}
			}
			current := track.Get(item.Facts.Values)
			note(current).runs = true
			if change := item.Record.Change; change != nil && change.Outcome == v1alpha1.OutcomeSucceeded && track.Get(change.To) == current {
				note(current).succeeded++
			}
		}
	}
	delete(found, "")
	return found
}

// review brings the fleet's targets up to date with its instances.
func (j *Judge) review(items []*plan.Item) {
	members := map[string][]*plan.Item{}
	for _, item := range items {
		members[item.Status.Wave] = append(members[item.Status.Wave], item)
	}
	ailing := map[*plan.Item]bool{}
	interests := j.interests(items)
	for _, name := range slices.Sorted(maps.Keys(interests)) {
		if in := interests[name]; in.top || j.status(name) != nil || in.runs && len(j.policy.Rollout.Waves) > 0 {
			j.track(name).Succeeded = 0
			if j.policy.Rollout.SlowStart {
				j.track(name).Succeeded = min(in.succeeded, j.plan.Fleet.Status.Budget)
			}
			j.soak(name, in, members, ailing)
		}
	}
	for _, item := range items {
		if !ailing[item] {
			j.recovered(item)
		}
	}
	j.prune(interests)
}

func (j *Judge) prune(interests map[string]*interest) {
	fleet := &j.plan.Fleet.Status
	for i := range fleet.Targets {
		fleet.Targets[i].Halted = j.Halted(fleet.Targets[i].Target)
	}
	fleet.Targets = slices.DeleteFunc(fleet.Targets, func(t v1alpha1.TargetStatus) bool {
		in := interests[t.Target]
		// A failure outlives its target's absence: the source may be down, or the policy edited for a moment.
		if len(t.Failures) > 0 || t.WithdrawnAt != nil {
			return in == nil && !j.exists(t)
		}
		if in == nil {
			return fleet.SourceError == ""
		}
		progress := slices.ContainsFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.Ran || w.SoakingSince != nil })
		return !progress && (!in.top || t.Halted == "" && t.Succeeded == 0 && len(t.Waves) == 0)
	})
	if len(fleet.Targets) > maxTargets {
		slices.SortStableFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int {
			return cmp.Compare(importance(b, interests[b.Target]), importance(a, interests[a.Target]))
		})
		fleet.Targets = fleet.Targets[:maxTargets]
	}
	slices.SortFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int { return cmp.Compare(a.Target, b.Target) })

	fleet.Reason, fleet.Message = "", ""
	for _, t := range fleet.Targets {
		if in := interests[t.Target]; t.Halted != "" && in != nil && in.top {
			fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutHalted, t.Halted
		}
	}
}

func importance(t v1alpha1.TargetStatus, in *interest) int {
	return slices.Index([]bool{in == nil, in != nil && !in.top && t.Halted == "", true}, true)
}

func (j *Judge) exists(t v1alpha1.TargetStatus) bool {
	_, isRevision := j.plan.Revision(t.Target)
	return isRevision || slices.ContainsFunc(j.plan.Fleet.Status.Versions, func(v v1alpha1.AvailableVersion) bool { return v.Version == t.Target })
}
