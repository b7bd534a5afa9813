package wave

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/failure"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// followCanaries brings the canaries of a target up to date. One that has soaked stays so.
func (f *follower) followCanaries(name string, use *targetUse, members map[string][]*plan.Item) {
	var canaries []v1alpha1.Canary
	for _, wave := range slices.Sorted(maps.Keys(members)) {
		soak, needed := f.policy.CanarySoakIn(wave, f.status(name))
		trial := canaryTrial{follower: f, name: name, use: use, soak: soak, stored: *cmp.Or(f.CanaryOf(wave, name), &v1alpha1.Canary{})}
		if trial.stored.Soaked || trial.stored.Instance != "" && failure.AllHeld(f.plan, f.policy) {
			canaries = append(canaries, trial.stored)
		} else if item := trial.find(members[wave]); needed && item != nil {
			canaries = append(canaries, trial.follow(item))
		}
	}
	f.plan.KeepTarget(name).Canaries = canaries
}

// A canaryTrial is one target's, in one wave.
type canaryTrial struct {
	*follower
	name   string
	use    *targetUse
	soak   time.Duration
	stored v1alpha1.Canary
}

// find keeps the stored canary for as long as it may prove the target. Without it, one that is healthy on the target serves best.
// One that has shown nothing by the end of its watch makes way for another, but only once, because the release may be the cause.
func (t canaryTrial) find(members []*plan.Item) (found *plan.Item) {
	var silent []*plan.Item
	for _, item := range members {
		isStored := item.Key() == t.stored.Instance
		if isStored {
			t.noteRollback(item)
		}
		switch {
		case !t.movesWith(item) && !t.mayProve(item):
		case !t.movesWith(item) && t.isSilent(item):
			silent = append(silent, item)
		case isStored:
			return item
		case found == nil, t.proves(item) && (!t.proves(found) || t.since(item).Before(t.since(found))):
			found = item
		}
	}
	if found == nil && len(silent) > 1 {
		return silent[0]
	}
	return found
}

func (t canaryTrial) follow(item *plan.Item) v1alpha1.Canary {
	canary := v1alpha1.Canary{Wave: item.Status.Wave, Instance: item.Key()}
	same := t.stored.Instance == canary.Instance
	switch {
	case t.proves(item):
		canary.SoakingSince = &metav1.Time{Time: t.since(item)}
		if same {
			canary.SoakingSince = cmp.Or(t.stored.SoakingSince, t.plan.Time()) // It was in its run, or has been unhealthy.
		} else if t.policy.HasHooks(policy.Finally) || item.Facts.Edited {
			canary.SoakingSince = t.plan.Time() // It may have been drained, or scaled to zero, until now.
		} else if back := item.Facts.LastTransition; back.After(t.since(item)) && !back.After(t.plan.Now) {
			canary.SoakingSince = &metav1.Time{Time: back} // It has been down since its run.
		}
		canary.Soaked = t.plan.Now.Sub(canary.SoakingSince.Time) >= t.soak && t.halts.Why(t.name) == ""
	case same && health.Of(item, health.InSoak).Unasked, same && item.MovingUnchanged() && !health.Is(plan.Unhealthy, item, health.InSoak):
		canary.SoakingSince = t.stored.SoakingSince
	case t.movesWith(item), !t.use.top, t.halts.Of(t.name) != nil:
	case item.ReleaseInconclusive(), t.plan.Now.Sub(t.since(item)) > t.soak+t.policy.Verify.Timeout:
		t.stallOn(t.name, item)
	}
	return canary
}

// noteRollback holds it against a target that a person has rolled its canary back.
func (t canaryTrial) noteRollback(item *plan.Item) {
	if change := item.Record.Change; change != nil && change.Kind == v1alpha1.RunRollback && change.By == "" &&
		leaves(item, t.use.track, t.name, change.From, change.To) && !t.movesWith(item) {
		t.failures.FailAfterRun(item, t.plan.ValuesOf(t.name), change.FinishedAt, "was rolled back on request in its soak")
	}
}

// movesWith is true of an instance that is on its way to the target, or back from it.
func (t canaryTrial) movesWith(item *plan.Item) bool {
	if item.TookUnchanged(t.name) && !t.use.granted[item.UID] {
		return false
	}
	if run := item.Status.Run; run != nil && (run.Kind == v1alpha1.RunUpgrade && t.use.track.Get(run.To) == t.name ||
		run.Kind == v1alpha1.RunRollback && leaves(item, t.use.track, t.name, run.From, run.To)) {
		return true
	}
	// Its run has yet to start, or its end has yet to be stored.
	return t.use.granted[item.UID] && (t.plan.Granted(item) || item.Finished != nil)
}

// took is true of an instance that has the target from us. If its record was lost, the fleet still knows that of the canary.
func (t canaryTrial) took(item *plan.Item) bool {
	change, earlier := item.Upgraded(), cmp.Or(item.Record.Earlier, &plan.Change{})
	has := t.use.track.Get(item.InEffect(item.Facts.Values()))
	if has == "" && item.ReleaseInconclusive() && item.Key() == t.stored.Instance {
		change, has = item.Record.Change, t.name // The release may be why its version cannot be read.
	}
	return has == t.name && (item.Record.Change == nil && item.Key() == t.stored.Instance ||
		change != nil && (t.use.track.Get(change.To) == t.name || t.use.track.Get(earlier.To) == t.name))
}

// since is when an instance that took the target was found to work, or else when its run ended.
func (t canaryTrial) since(item *plan.Item) time.Time {
	if change := item.Record.Change; change != nil {
		return cmp.Or(change.VerifiedAt(), change.FinishedAt)
	}
	return time.Time{}
}

// mayProve is false of an instance that has failed, that a person has accepted without its metrics, or that its tenant has stopped
// for longer than the soak.
func (t canaryTrial) mayProve(item *plan.Item) bool {
	change := item.Record.Change
	return t.took(item) && !item.Status.Accepted && !t.mayBeDrained(item) && (change == nil || !t.failures.Counted(item, change)) &&
		(item.Status.Failure == nil || item.ReleaseInconclusive() || item.HookFailed()) &&
		(!item.Sleeps() || t.plan.Now.Sub(t.since(item)) < t.soak)
}

// isSilent is false of one that is recovering or down, and where only the arrival is in doubt. The next instance may end in the same way.
func (t canaryTrial) isSilent(item *plan.Item) bool {
	change := item.Record.Change
	onlyArrival := item.ReleaseInconclusive() && (item.Status.Failure.AwaitsArrival || item.Status.Failure.Recoverable) && len(item.Facts.Health) == 0
	down := item.ReleaseInconclusive() && !item.Sleeps() && health.Is(plan.Unhealthy, item, health.InSoak)
	return change != nil && !t.plan.Now.Before(change.WatchEndsAt()) && !onlyArrival && !down && !t.proves(item)
}

// proves is true of an instance that is healthy on the target now.
func (t canaryTrial) proves(item *plan.Item) bool {
	run := item.Status.Run
	return t.took(item) && (run == nil || t.use.track.Get(run.To) == "" || item.MovingUnchanged()) && !item.Sleeps() &&
		health.Is(plan.Healthy, item, health.InSoak)
}

// mayBeDrained is true of an instance that a Finally hook may have left without traffic, so that its health proves nothing.
func (f *follower) mayBeDrained(item *plan.Item) bool {
	return item.HookFailed() && f.policy.HasHooks(policy.Finally)
}
