package rollout

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// canaryOf is nil until an instance of the wave has a slot for the target.
func (d *Decider) canaryOf(wave, name string) *v1alpha1.Canary {
	canaries := cmp.Or(d.status(name), &v1alpha1.TargetStatus{}).Canaries
	if at := slices.IndexFunc(canaries, func(c v1alpha1.Canary) bool { return c.Wave == wave }); at >= 0 {
		return &canaries[at]
	}
	return nil
}

// pastCanary tells whether an instance's wave needs no canary for a target, or no longer.
func (d *Decider) pastCanary(item *plan.Item, name string) bool {
	_, needed := d.policy.CanarySoakIn(item.Status.Wave, d.status(name))
	canary := d.canaryOf(item.Status.Wave, name)
	return !needed || canary != nil && canary.Soaked
}

// canaryHold keeps a target from all but its canary. The message does not name that, because it may be another tenant's.
func (d *Decider) canaryHold(item *plan.Item, name string) *plan.Hold {
	canary := d.canaryOf(item.Status.Wave, name)
	if canary == nil || canary.Instance == item.Key() || d.pastCanary(item, name) {
		return nil
	}
	soak, _ := d.policy.CanarySoakIn(item.Status.Wave, d.status(name))
	if canary.SoakingSince == nil {
		return waveHold(v1alpha1.ReasonCanarySoaking, "another instance takes %s first, and must be healthy on it for %s", name, schedule.FormatDuration(soak))
	}
	until := canary.SoakingSince.Add(soak)
	hold := waveHold(v1alpha1.ReasonCanarySoaking, "%s soaks on the first instance that took it, until %s", name, text.Time(until))
	hold.Until = until
	return hold
}

// awaitsCanary holds an upgrade. A tenant who has asked for a time does not wait for the canary of a policy without waves.
func (d *Decider) awaitsCanary(item *plan.Item, order plan.Order) *plan.Hold {
	atFixedTime := order.By == v1alpha1.ByAnnotation && slices.Contains(order.Skip, v1alpha1.GateWindow)
	if order.Kind != v1alpha1.RunUpgrade || slices.Contains(order.Skip, v1alpha1.GateWaves) || atFixedTime && len(d.policy.Rollout.Waves) == 0 {
		return nil
	}
	for _, name := range plan.Targets(order.To) {
		if hold := d.canaryHold(item, name); hold != nil {
			return hold
		}
	}
	return nil
}

// appointCanary is for an instance that gets a slot. The fleet stores both in one write, so no second one can start.
func (d *Decider) appointCanary(item *plan.Item, order plan.Order) {
	for _, name := range plan.Targets(order.To) {
		if order.Kind == v1alpha1.RunUpgrade && d.canaryOf(item.Status.Wave, name) == nil && !d.pastCanary(item, name) {
			status := d.track(name)
			status.Canaries = append(status.Canaries, v1alpha1.Canary{Wave: item.Status.Wave, Instance: item.Key()})
		}
	}
}

// followCanaries brings the canaries of a target up to date. One that has soaked stays so.
func (d *Decider) followCanaries(name string, use *targetUse, members map[string][]*plan.Item) {
	var canaries []v1alpha1.Canary
	for _, wave := range slices.Sorted(maps.Keys(members)) {
		soak, needed := d.policy.CanarySoakIn(wave, d.status(name))
		stored := cmp.Or(d.canaryOf(wave, name), &v1alpha1.Canary{})
		if stored.Soaked || stored.Instance != "" && d.allHeld() {
			canaries = append(canaries, *stored)
			continue
		}
		item := d.findCanary(name, use, members[wave], stored.Instance)
		if !needed || item == nil {
			continue
		}
		canary := v1alpha1.Canary{Wave: wave, Instance: item.Key()}
		if d.provesTarget(item, name, use) {
			since := &metav1.Time{Time: cmp.Or(item.Record.Change.VerifiedAt(), item.Record.Change.FinishedAt)}
			if stored.Instance == canary.Instance {
				since = cmp.Or(stored.SoakingSince, d.plan.Time()) // It was in its run, or has been unhealthy.
			}
			canary.SoakingSince, canary.Soaked = since, d.plan.Now.Sub(since.Time) >= soak && d.Halted(name) == ""
		} else if stored.Instance == canary.Instance && health.Of(item, health.InSoak).Unasked {
			canary.SoakingSince = stored.SoakingSince
		} else if item.Inconclusive() && item.Status.Run == nil && use.top {
			d.stallOn(name, item)
		}
		canaries = append(canaries, canary)
	}
	d.track(name).Canaries = canaries
}

// findCanary keeps the stored one for as long as it may prove the target. Without it, the one that has had the target longest serves.
func (d *Decider) findCanary(name string, use *targetUse, members []*plan.Item, stored string) (found *plan.Item) {
	for _, item := range members {
		switch {
		case !d.mayProve(item, name, use):
		case item.Key() == stored:
			return item
		case found == nil, d.provesTarget(item, name, use) && (!d.provesTarget(found, name, use) || item.Record.Change.FinishedAt.Before(found.Record.Change.FinishedAt)):
			found = item
		}
	}
	return found
}

// tookTarget is true of an instance that has a target from us. Our last change may since have moved its other field.
func tookTarget(item *plan.Item, name string, use *targetUse) bool {
	change := item.Upgraded()
	return change != nil && use.track.Get(item.Facts.Values()) == name && (use.track.Get(change.To) == name || use.track.Get(change.To) == "" && item.Record.EarlierTarget == name)
}

// mayProve is true of an instance that is on its way to a target, or has it and may yet show that it works.
func (d *Decider) mayProve(item *plan.Item, name string, use *targetUse) bool {
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade && use.track.Get(run.To) == name {
		return true
	}
	if use.granted[item.UID] && (d.plan.Granted(item) || item.Finished != nil) {
		return true // Its run has yet to start, or its end has yet to be stored.
	}
	switch {
	case !tookTarget(item, name, use), d.countedAgainstTarget(item, item.Record.Change):
		return false
	case item.Inconclusive() && !d.policy.CanShowArrival():
		return true // The next instance would end in the same way.
	}
	// One that shows nothing by the end of its watch makes way for another.
	return d.provesTarget(item, name, use) || item.Watched(d.plan.Now) && !item.Status.Accepted && (item.Status.Failure == nil || item.Inconclusive() || item.HookFailed())
}

// provesTarget is true of an instance that is healthy on a target now.
func (d *Decider) provesTarget(item *plan.Item, name string, use *targetUse) bool {
	run := item.Status.Run
	return tookTarget(item, name, use) && (run == nil || use.track.Get(run.To) == "") && !item.Status.Accepted && !stopped(item) && health.Is(plan.Healthy, item, health.InSoak)
}

// stopped is true of an instance whose status says nothing for now. A tenant's suspension does not stop the service.
func stopped(item *plan.Item) bool {
	return item.Suspension([]v1alpha1.Gate{v1alpha1.GateTenantSuspension}) != nil
}
