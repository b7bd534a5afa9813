package wave

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/failure"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Members is what the waves ask of the assessment.
type Members interface {
	// Trouble is what keeps an instance from an order for long, or nil.
	Trouble(item *plan.Item, order plan.Order) *plan.Hold
	// Attainable is the highest of some upgrades that waits for no person, or nothing.
	Attainable(item *plan.Item, upgrades []string) string
	// ShortestSoak is the least that a hotfix or an advisory asks for a target. It is nil if none does.
	ShortestSoak(name string, items []*plan.Item) *metav1.Duration
}

// A follower brings the waves up to date with their members.
type follower struct {
	*Waves
	members  Members
	failures *failure.Counter
	// stalled says why a target gets no further until a person acts.
	stalled string
}

// Follow brings the fleet's targets up to date with its instances. It says why an instance's best target or a task is halted,
// or why a target has stalled.
func (w *Waves) Follow(items []*plan.Item, members Members) (halted, stalled string) {
	f := &follower{Waves: w, members: members, failures: failure.NewCounter(w.plan, w.policy, w.halts)}
	uses := f.updateTargets(items)
	for _, task := range w.policy.Tasks {
		// A person's halt is listed too, for the fleet's reason and the metrics.
		if name := v1alpha1.TaskTarget + task.Name; w.halts.Of(name) != nil {
			w.plan.KeepTarget(name)
			uses[name] = &targetUse{top: true}
		}
	}
	f.prune(uses)
	for _, t := range w.plan.Fleet.Status.Targets {
		if use := uses[t.Target]; t.Halted != "" && use != nil && use.top {
			halted = t.Halted
		}
	}
	return halted, f.stalled
}

// maxTargets bounds the fleet's status.targets.
const maxTargets = 200

// targetUse is what a fleet has to do with one target.
type targetUse struct {
	track target.Track
	// top is true if the target is some instance's best, or the best that it can have without a person.
	top bool
	// wanted is true if an instance could take the target.
	wanted bool
	// granted has the instances with a slot for it.
	granted map[types.UID]bool
	// runs is true if an instance has the target.
	runs bool
	// takenUnchanged is true if a record shows that the target has changed nothing on its instance.
	takenUnchanged bool
	// succeeded counts the instances that we brought to it.
	succeeded int32
	// running counts the instances that have the target and are not on their way back. Undoable is true if some can safely go back.
	running  int32
	undoable bool
}

func (f *follower) targetUses(items []*plan.Item) map[string]*targetUse {
	found := map[string]*targetUse{}
	for _, track := range f.catalog.Tracks {
		note := func(name string) *targetUse {
			return lookup.Cached(found, name, func() *targetUse { return &targetUse{track: track, granted: map[types.UID]bool{}} })
		}
		for _, slot := range f.plan.Fleet.Status.Slots {
			if slot.Kind == v1alpha1.RunUpgrade && !plan.IsUnchanged(slot) {
				note(track.Get(slot.To)).granted[slot.UID] = true
			}
		}
		for _, name := range f.hiddenByFaults(track, items) {
			note(name).wanted = true
		}
		for _, item := range items {
			upgrades := track.Choose(item).Upgrades
			for i, name := range upgrades {
				note(name).top, note(name).wanted = note(name).top || i == 0, true
			}
			if len(upgrades) > 1 {
				note(f.members.Attainable(item, upgrades)).top = true
			}
			for _, order := range item.Orders {
				if name := track.Get(order.To); name != "" && order.Kind == v1alpha1.RunUpgrade && !plan.RequesterOf(order.By).ChoosesVersion {
					note(name).top, note(name).wanted = true, true
				}
			}
			current, inEffect := track.Get(item.Facts.Values()), track.Get(item.InEffect(item.Facts.Values()))
			f.noteRunning(note(inEffect), item, inEffect)
			if current != inEffect {
				f.noteRunning(note(current), item, current)
				note(current).takenUnchanged = true
			}
		}
	}
	delete(found, "")
	return found
}

// noteRunning counts an instance that has a target.
func (f *follower) noteRunning(use *targetUse, item *plan.Item, name string) {
	change := item.Record.Change
	ours := change != nil && use.track.Get(change.To) == name
	use.runs = true
	if ours && change.Outcome == v1alpha1.OutcomeSucceeded {
		use.succeeded++
	}
	if run := item.Status.Run; run == nil || run.Phase != v1alpha1.PhaseRollingBack && run.Kind != v1alpha1.RunRollback {
		use.running++
		if status := f.status(name); status != nil && len(status.Failures) > 0 && !use.undoable && ours {
			_, safe := advice.Rollback(f.policy, item, change.From, change.To)
			use.undoable = safe && change.Kind == v1alpha1.RunUpgrade
		}
	}
}

// hiddenByFaults lists the fleet's targets that an instance may want once it can choose again, as after an outage of the source.
func (f *follower) hiddenByFaults(track target.Track, items []*plan.Item) (names []string) {
	faulty := slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool { return track.Choose(item).Fault == nil })
	for _, t := range f.plan.Fleet.Status.Targets {
		name := track.Get(f.plan.ValuesOf(t.Target))
		if name != "" && slices.ContainsFunc(faulty, func(item *plan.Item) bool {
			return track.Standing(item, name) == target.Behind || f.catalog.Passes(item, name, name)
		}) {
			names = append(names, name)
		}
	}
	return names
}

func (f *follower) updateTargets(items []*plan.Item) map[string]*targetUse {
	members := map[string][]*plan.Item{}
	for _, item := range items {
		members[item.Status.Wave] = append(members[item.Status.Wave], item)
	}
	f.plan.Fleet.Status.WaveSizes = map[string]int32{}
	for _, wave := range f.policy.Rollout.Waves {
		if wave.HaltAfter.Percent {
			f.plan.Fleet.Status.WaveSizes[wave.Name] = int32(len(members[wave.Name])) //nolint:gosec // At most MaxInstances.
		}
	}
	f.failures.Watch(items)
	uses := f.targetUses(items)
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if use := uses[name]; use.top || f.status(name) != nil || use.runs && len(f.policy.Rollout.Waves) > 0 {
			f.plan.KeepTarget(name).Succeeded, f.plan.KeepTarget(name).SoakAtMost = 0, f.members.ShortestSoak(name, items)
			if f.policy.Rollout.SlowStart {
				f.plan.KeepTarget(name).Succeeded = min(use.succeeded, f.plan.Fleet.Status.Budget)
			}
			f.status(name).TakenUnchanged = f.status(name).TakenUnchanged || use.takenUnchanged
			f.failures.AcceptRemovals(name)
			f.followCanaries(name, use, members)
			f.soak(name, use, members)
		}
	}
	return uses
}

func (f *follower) prune(uses map[string]*targetUse) {
	fleet := &f.plan.Fleet.Status
	for i := range fleet.Targets {
		t := &fleet.Targets[i]
		t.Running, t.Undoable = 0, false
		if len(t.Failures) > 0 && uses[t.Target] != nil {
			t.Running, t.Undoable = uses[t.Target].running, uses[t.Target].undoable
		}
		t.Halted, t.Pin = f.halts.Why(t.Target), cmp.Or(f.catalog.Alias(t.Target), t.Pin)
	}
	fleet.Targets = slices.DeleteFunc(fleet.Targets, func(t v1alpha1.TargetStatus) bool {
		use := uses[t.Target]
		// A failure outlives its target's absence: a source may list again what it has dropped.
		if !halt.LastTrouble(t).IsZero() {
			return false
		}
		if use == nil {
			return fleet.SourceError == ""
		}
		progress := (len(t.Canaries) > 0 || t.TakenUnchanged) && use.wanted ||
			slices.ContainsFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.Ran || w.SoakingSince != nil })
		return !progress && (!use.top || t.Halted == "" && t.Succeeded == 0 && len(t.Waves) == 0)
	})
	if len(fleet.Targets) > maxTargets || size.Of(fleet.Targets) > plan.MaxTargetBytes {
		slices.SortStableFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int {
			return cmp.Or(cmp.Compare(importance(b, uses[b.Target]), importance(a, uses[a.Target])),
				halt.LastTrouble(b).Compare(halt.LastTrouble(a)), cmp.Compare(a.Target, b.Target))
		})
		fleet.Targets = f.fit(fleet.Targets[:min(len(fleet.Targets), maxTargets)])
	}
	slices.SortFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int { return cmp.Compare(a.Target, b.Target) })
}

// fit shortens the failures of the last targets first, and forgets whole targets only if that is not enough.
func (f *follower) fit(targets []v1alpha1.TargetStatus) []v1alpha1.TargetStatus {
	excess := size.Of(targets) - plan.MaxTargetBytes
	for i := len(targets) - 1; i >= 0 && excess > 0; i-- {
		before := size.Of(targets[i])
		targets[i].Failures = f.halts.Decisive(targets[i])
		targets[i].Halted = f.halts.Why(targets[i].Target)
		excess -= before - size.Of(targets[i])
	}
	return size.First(targets, plan.MaxTargetBytes)
}

// importance decides which targets stay when there are too many.
func importance(t v1alpha1.TargetStatus, use *targetUse) int {
	halted := t.Halted != "" && !halt.LastTrouble(t).IsZero()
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
