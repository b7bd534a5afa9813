package rollout

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// NotBefore is the earliest start of an idle instance's next upgrade. It is nil unless only time and earlier waves hold that.
// It is counted from stored times and never from now, so that an idle tick has nothing new to write.
func (d *Decider) NotBefore(item *plan.Item) *metav1.Time {
	shown, s := item.ShownHold, &item.Status
	if shown == nil || s.Failure != nil {
		return nil
	}
	switch waitsFor := shown.Rule().WaitsFor; {
	case shown.Is(v1alpha1.ReasonScheduled):
		return &metav1.Time{Time: shown.Until}
	case shown.Is(v1alpha1.ReasonTooYoung):
		return d.startFrom(item, plan.Order{To: shown.Target}, shown.Until)
	case !item.Wants(), shown.Is(v1alpha1.ReasonOutage), waitsFor != plan.Time && waitsFor != plan.Rollout && (!shown.Is(v1alpha1.ReasonRehearsing) || !item.AwaitsWindow()):
		return nil
	case item.Unadmitted && d.plan.Mode != plan.Tick:
		return s.NotBefore // Only a tick sees the earlier waves.
	}
	order, from := d.nextOrder(item), time.Time{}
	for _, name := range plan.Targets(order.To) {
		if wave := d.waveOf(item); item.Unadmitted && wave > 0 {
			from = latest(from, d.opening(name)[wave])
		}
	}
	if hold := d.awaitsCanary(item, plan.Order{Kind: v1alpha1.RunUpgrade, To: order.To, Skip: order.Skip, By: order.By}); hold != nil {
		from = latest(from, hold.Until)
	}
	if s.Setback != nil && s.NextWindow != nil {
		from = latest(from, s.NextWindow.Time)
	}
	return d.startFrom(item, order, from)
}

// nextOrder is the upgrade that an instance's record shows.
func (d *Decider) nextOrder(item *plan.Item) plan.Order {
	if len(item.Orders) > 0 {
		return item.Orders[0]
	}
	return d.expedited(item, plan.Order{To: v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}})
}

// startFrom is the first time at which the notice and the windows let an order start, if its wave has it from a time on.
func (d *Decider) startFrom(item *plan.Item, order plan.Order, from time.Time) *metav1.Time {
	from = latest(from, cmp.Or(item.Status.BehindSince, &metav1.Time{}).Time)
	for _, name := range plan.Targets(order.To) {
		switch announced := announcement(item, name); {
		case slices.Contains(order.Skip, v1alpha1.GateNotice):
		case announced != nil:
			from = latest(from, announced.At.Add(d.policy.NoticePeriod))
		case name == cmp.Or(order.To.Revision, order.To.Version) && !from.IsZero():
			from = from.Add(d.policy.NoticePeriod)
		}
	}
	next := d.calendars.Next(item, order.Skip, latest(from, d.plan.Now))
	switch {
	case next == nil, next.After(d.plan.Now):
		return next
	case from.IsZero():
		return nil
	}
	return d.calendars.Next(item, order.Skip, from)
}

// opening has for each wave the earliest time at which those before it can have finished with a target.
func (d *Decider) opening(name string) []time.Time {
	if known, ok := d.openings[name]; ok {
		return known
	}
	waves, status := d.policy.Rollout.Waves, d.status(name)
	opens := make([]time.Time, len(waves))
	// owed is the soak of the empty waves just before, which the next wave's first instance serves.
	var owed time.Duration
	for i, wave := range waves[:len(waves)-1] {
		progress := waveStatus(status, wave.Name)
		soakBegins := cmp.Or(progress.SoakingSince, &metav1.Time{}).Time
		if progress.SoakingSince == nil {
			soakBegins = d.lastStart(wave.Name, name, opens[i])
		}
		if opens[i+1] = opens[i]; !soakBegins.IsZero() && !progress.Soaked {
			opens[i+1] = latest(opens[i], soakBegins.Add(max(owed, passesAfter(wave, progress, status))))
		}
		if slices.ContainsFunc(d.plan.Items, func(item *plan.Item) bool { return item.Status.Wave == wave.Name }) {
			owed = 0
		} else {
			owed = max(owed, policy.ShortenedSoak(wave.Soak, status))
		}
	}
	if d.openings == nil {
		d.openings = map[string][]time.Time{}
	}
	d.openings[name] = opens
	return opens
}

// lastStart is when the last member that a wave waits for can start with a target. It is zero if there is none.
func (d *Decider) lastStart(wave, name string, opens time.Time) (last time.Time) {
	for _, item := range d.plan.Items {
		if item.Status.Wave != wave || item.Status.Failure != nil {
			continue
		}
		order, shown := d.nextOrder(item), cmp.Or(item.ShownHold, queued())
		if run := item.Status.Run; run != nil {
			order = plan.OrderOf(run)
		} else if shown.Rule().WaitsFor == plan.Person && !shown.Is(v1alpha1.ReasonApprovalNeeded) || shown.Rule().Stuck {
			continue
		}
		if slices.Contains(plan.Targets(order.To), name) {
			last = latest(last, cmp.Or(d.startFrom(item, order, opens), &metav1.Time{}).Time)
		}
	}
	return last
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
