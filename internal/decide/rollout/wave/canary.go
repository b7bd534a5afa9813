package wave

import (
	"cmp"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// CanaryOf is nil until an instance of the wave has a slot for the target.
func (w *Waves) CanaryOf(wave, name string) *v1alpha1.Canary {
	canaries := cmp.Or(w.status(name), &v1alpha1.TargetStatus{}).Canaries
	return lookup.First(canaries, func(c v1alpha1.Canary) bool { return c.Wave == wave })
}

// PastCanary tells whether an instance's wave needs no canary for a target, or no longer.
func (w *Waves) PastCanary(item *plan.Item, name string) bool {
	_, needed := w.policy.CanarySoakIn(item.Status.Wave, w.status(name))
	canary := w.CanaryOf(item.Status.Wave, name)
	return !needed || canary != nil && canary.Soaked
}

// CanaryHold keeps a target from all but its canary. The message does not name that, because it may be another tenant's.
func (w *Waves) CanaryHold(item *plan.Item, name string) *plan.Hold {
	canary := w.CanaryOf(item.Status.Wave, name)
	if canary == nil || canary.Instance == item.Key() || w.PastCanary(item, name) {
		return nil
	}
	soak, _ := w.policy.CanarySoakIn(item.Status.Wave, w.status(name))
	// One message serves the canary's run and its soak, or the start of the soak would rewrite every waiting record.
	hold := waveHold(v1alpha1.ReasonCanarySoaking, "another instance must first be healthy on %s for %s", name, schedule.FormatDuration(soak))
	if canary.SoakingSince != nil {
		hold.WaitsFor, hold.Until, hold.UntilUntold = plan.Time, canary.SoakingSince.Add(soak), true
		hold.ForOperator = name + " soaks on the first instance that took it, until " + text.Time(hold.Until)
	}
	return hold
}

// WaitsForCanary is false of a tenant who has asked for a time, under a policy without waves.
func (w *Waves) WaitsForCanary(order plan.Order) bool {
	atFixedTime := order.By == v1alpha1.ByAnnotation && order.Skips(v1alpha1.GateWindow)
	return order.Kind == v1alpha1.RunUpgrade && !order.Skips(v1alpha1.GateWaves) && (!atFixedTime || len(w.policy.Rollout.Waves) > 0)
}

// AwaitsCanary holds an upgrade until the canary has proven its targets.
func (w *Waves) AwaitsCanary(item *plan.Item, order plan.Order) *plan.Hold {
	if !w.WaitsForCanary(order) {
		return nil
	}
	for _, name := range plan.Targets(order.To) {
		if hold := w.CanaryHold(item, name); hold != nil {
			return hold
		}
	}
	return cmp.Or(w.StillSoaks(item, order), w.provesHop(item, order))
}

// StillSoaks keeps a canary on its target until that is proven. Otherwise releases that come faster than the soak would prove none.
// A fix with a deadline waits only for a hop, which all others must take too, and would then take one by one.
func (w *Waves) StillSoaks(item *plan.Item, order plan.Order) *plan.Hold {
	if order.By != v1alpha1.BySchedule || !order.Deadline.IsZero() && !w.catalog.OnHop(item, order.To.Version) {
		return nil
	}
	for _, name := range plan.Targets(item.InEffect(item.Current(order.To))) {
		canary := w.CanaryOf(item.Status.Wave, name)
		if canary == nil || canary.Instance != item.Key() || canary.SoakingSince == nil || w.PastCanary(item, name) || w.halts.Of(name) != nil {
			continue
		}
		soak, _ := w.policy.CanarySoakIn(item.Status.Wave, w.status(name))
		until := canary.SoakingSince.Add(soak)
		hold := waveHold(v1alpha1.ReasonCanarySoaking, "it is the first instance on %s, and proves that until %s", name, text.Time(until))
		hold.WaitsFor, hold.Until = plan.Time, until
		return hold
	}
	return nil
}

// provesHop keeps a wave's member on a hop for its soak. Otherwise later waves would get a version that has run for minutes.
func (w *Waves) provesHop(item *plan.Item, order plan.Order) *plan.Hold {
	if order.By != v1alpha1.BySchedule || !order.Deadline.IsZero() || w.Of(item) >= len(w.policy.Rollout.Waves)-1 ||
		!item.Soaking(w.plan.Now) || !w.catalog.OnHop(item, order.To.Version) {
		return nil
	}
	name, until := item.Record.Change.To.Version, item.Record.Change.SoakEndsAt()
	if health.Proved(Status(w.status(name), item.Status.Wave)) || w.halts.Of(name) != nil {
		return nil
	}
	hold := waveHold(v1alpha1.ReasonCanarySoaking, "it stays on %s until %s, to prove that hop for the later waves", name, text.Time(until))
	hold.WaitsFor, hold.Until = plan.Time, until
	return hold
}

// AppointCanary is for an instance that gets a slot. The fleet stores both in one write, so no second one can start.
// An instance on which the revision changes nothing is no canary.
func (w *Waves) AppointCanary(item *plan.Item, order plan.Order) {
	if order.Unchanged() {
		w.plan.KeepTarget(order.To.Revision).TakenUnchanged = true
		return
	}
	for _, name := range plan.Targets(order.To) {
		if order.Kind == v1alpha1.RunUpgrade && w.CanaryOf(item.Status.Wave, name) == nil && !w.PastCanary(item, name) {
			status := w.plan.KeepTarget(name)
			status.Canaries = append(status.Canaries, v1alpha1.Canary{Wave: item.Status.Wave, Instance: item.Key()})
		}
	}
}
