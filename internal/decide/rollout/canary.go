package rollout

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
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
