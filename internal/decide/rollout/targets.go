package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxTargets bounds the fleet's status.targets.
const maxTargets = 200

// targetUse is what a fleet has to do with one target.
type targetUse struct {
	track target.Track
	// top is true if the target is some instance's best, and so the one that a first wave takes.
	top bool
	// wanted is true if an instance could take the target.
	wanted bool
	// granted has the instances with a slot for it.
	granted map[types.UID]bool
	// runs is true if an instance has the target.
	runs bool
	// succeeded counts the instances that we brought to it.
	succeeded int32
	// running counts the instances that have the target and are not on their way back. Undoable is true if some can safely go back.
	running  int32
	undoable bool
}

func (d *Decider) status(name string) *v1alpha1.TargetStatus { return d.plan.Fleet.Target(name) }

// track is status, but adds the target if it is missing. The pointer is good until the next call.
func (d *Decider) track(name string) *v1alpha1.TargetStatus {
	if d.status(name) == nil {
		_, isRevision := d.plan.Revision(name)
		d.plan.Fleet.Status.Targets = append(d.plan.Fleet.Status.Targets, v1alpha1.TargetStatus{Target: name, Revision: isRevision})
	}
	return d.status(name)
}

func (d *Decider) targetUses(items []*plan.Item) map[string]*targetUse {
	found := map[string]*targetUse{}
	for _, track := range d.catalog.Tracks {
		note := func(name string) *targetUse {
			if found[name] == nil {
				found[name] = &targetUse{track: track, granted: map[types.UID]bool{}}
			}
			return found[name]
		}
		for _, slot := range d.plan.Fleet.Status.Slots {
			if slot.Kind == v1alpha1.RunUpgrade {
				note(track.Get(slot.To)).granted[slot.UID] = true
			}
		}
		for _, item := range items {
			for i, name := range track.Choose(item).Upgrades {
				note(name).top, note(name).wanted = note(name).top || i == 0, true
			}
			for _, order := range item.Orders {
				if name := track.Get(order.To); name != "" && order.Kind == v1alpha1.RunUpgrade && !plan.RequesterOf(order.By).ChoosesVersion {
					note(name).top, note(name).wanted = true, true
				}
			}
			current := track.Get(item.Facts.Values())
			note(current).runs = true
			if change := item.Record.Change; change != nil && change.Outcome == v1alpha1.OutcomeSucceeded && track.Get(change.To) == current {
				note(current).succeeded++
			}
			if run := item.Status.Run; run == nil || run.Phase != v1alpha1.PhaseRollingBack && run.Kind != v1alpha1.RunRollback {
				change := item.Record.Change
				note(current).running++
				if status := d.status(current); status != nil && len(status.Failures) > 0 && !note(current).undoable && change != nil && track.Get(change.To) == current {
					_, safe := advice.Rollback(d.policy, item, change.From, change.To)
					note(current).undoable = safe && change.Kind == v1alpha1.RunUpgrade
				}
			}
		}
	}
	delete(found, "")
	return found
}

// updateTargets brings the fleet's targets up to date with its instances.
func (d *Decider) updateTargets(items []*plan.Item) {
	members := map[string][]*plan.Item{}
	for _, item := range items {
		members[item.Status.Wave] = append(members[item.Status.Wave], item)
	}
	d.plan.Fleet.Status.WaveSizes = map[string]int32{}
	for _, wave := range d.policy.Rollout.Waves {
		if wave.HaltAfter.Percent {
			d.plan.Fleet.Status.WaveSizes[wave.Name] = int32(len(members[wave.Name])) //nolint:gosec // At most MaxInstances.
		}
	}
	d.watch(items)
	d.countReverts(items)
	uses := d.targetUses(items)
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if use := uses[name]; use.top || d.status(name) != nil || use.runs && len(d.policy.Rollout.Waves) > 0 {
			d.track(name).Succeeded, d.track(name).SoakAtMost = 0, d.shortestSoak(name, items)
			if d.policy.Rollout.SlowStart {
				d.track(name).Succeeded = min(use.succeeded, d.plan.Fleet.Status.Budget)
			}
			d.acceptRemovals(name)
			d.soak(name, use, members)
			d.followCanaries(name, use, members)
		}
	}
	d.prune(uses)
}

func (d *Decider) prune(uses map[string]*targetUse) {
	fleet := &d.plan.Fleet.Status
	for i := range fleet.Targets {
		t := &fleet.Targets[i]
		if t.Running, t.Undoable = 0, false; len(t.Failures) > 0 && uses[t.Target] != nil {
			t.Running, t.Undoable = uses[t.Target].running, uses[t.Target].undoable
		}
		t.Halted, t.Pin = d.Halted(t.Target), cmp.Or(d.catalog.Pin(t.Target), t.Pin)
	}
	fleet.Targets = slices.DeleteFunc(fleet.Targets, func(t v1alpha1.TargetStatus) bool {
		use := uses[t.Target]
		// A failure outlives its target's absence: a source may list again what it has dropped.
		if !lastTrouble(t).IsZero() {
			return false
		}
		if use == nil {
			return fleet.SourceError == ""
		}
		progress := len(t.Canaries) > 0 && use.wanted || slices.ContainsFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.Ran || w.SoakingSince != nil })
		return !progress && (!use.top || t.Halted == "" && t.Succeeded == 0 && len(t.Waves) == 0)
	})
	if len(fleet.Targets) > maxTargets {
		slices.SortStableFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int {
			return cmp.Or(cmp.Compare(importance(b, uses[b.Target]), importance(a, uses[a.Target])),
				lastTrouble(b).Compare(lastTrouble(a)), cmp.Compare(a.Target, b.Target))
		})
		fleet.Targets = fleet.Targets[:maxTargets]
	}
	slices.SortFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int { return cmp.Compare(a.Target, b.Target) })

	if fleet.Reason, fleet.Message = "", ""; d.stalled != "" {
		fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutStalled, d.stalled
	}
	for _, t := range fleet.Targets {
		if use := uses[t.Target]; t.Halted != "" && use != nil && use.top {
			fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutHalted, t.Halted
		}
	}
	if fleet.Outage.Lasts() {
		fleet.Reason, fleet.Message = v1alpha1.ReasonOutage, health.DescribeOutage(fleet.Outage, d.policy)
	}
	if lost := d.Halts.StateLost(); lost != nil {
		fleet.Reason, fleet.Message = lost.Reason, lost.Message()
	}
}

// importance decides which targets stay when there are too many.
func importance(t v1alpha1.TargetStatus, use *targetUse) int {
	halted := t.Halted != "" && !lastTrouble(t).IsZero()
	switch {
	case use != nil && (use.top || halted):
		return 3
	case halted:
		return 2
	case use != nil:
		return 1
	}
	return 0
}

// lastTrouble is when a target last failed, or was halted without a failure. It is zero if neither has happened.
func lastTrouble(t v1alpha1.TargetStatus) (last time.Time) {
	for _, at := range []*metav1.Time{t.WithdrawnAt, t.HaltRestoredAt} {
		if at != nil && at.After(last) {
			last = at.Time
		}
	}
	for _, failure := range t.Failures {
		if failure.At.After(last) {
			last = failure.At.Time
		}
	}
	return last
}
