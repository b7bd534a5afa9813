package assess

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Earliest is the first instant at which windows, freezes and the notice let an order start. It is nil if there is none.
func (a *Assessor) Earliest(item *plan.Item, order plan.Order) *metav1.Time {
	from := a.Plan.Now
	if end := a.noticeEnd(item, plan.Targets(order.To)...); end.After(from) && !order.Skips(v1alpha1.GateNotice) {
		from = end
	}
	return a.calendars.Next(item, order.Skip, from)
}

// NotBefore is the earliest start of an idle instance's next upgrade. It is nil unless only time and earlier waves hold that.
// It is counted from stored times and never from now, so that an idle tick has nothing new to write.
func (a *Assessor) NotBefore(item *plan.Item) *metav1.Time {
	shown, s := item.ShownHold, &item.Status
	if shown == nil || s.Failure != nil {
		return nil
	}
	switch waitsFor := shown.WaitsFor; {
	case shown.Is(v1alpha1.ReasonScheduled):
		return &metav1.Time{Time: shown.Until}
	case shown.Is(v1alpha1.ReasonTooYoung):
		return a.startFrom(item, plan.Order{To: shown.Target}, shown.Until)
	case !item.Wants(), shown.Is(v1alpha1.ReasonOutage):
		return nil
	case waitsFor != plan.Time && waitsFor != plan.Rollout && (!shown.Is(v1alpha1.ReasonRehearsing) || !item.AwaitsWindow()):
		return nil
	case item.Unadmitted && !a.Plan.Can.Oversee():
		return s.NotBefore // Only a tick sees the earlier waves.
	}
	order, from := a.nextOrder(item), time.Time{}
	for _, name := range plan.Targets(order.To) {
		if wave := a.Waves.Of(item); item.Unadmitted && wave > 0 {
			from = latest(from, a.opening(name)[wave])
		}
	}
	if hold := a.Waves.AwaitsCanary(item, plan.Order{Kind: v1alpha1.RunUpgrade, To: order.To, Skip: order.Skip, By: order.By}); hold != nil {
		from = latest(from, hold.Until)
	}
	if s.Setback != nil && s.NextWindow != nil {
		from = latest(from, s.NextWindow.Time)
	}
	return a.startFrom(item, order, from)
}

// nextOrder is the upgrade that an instance's record shows.
func (a *Assessor) nextOrder(item *plan.Item) plan.Order {
	if len(item.Orders) > 0 {
		return item.Orders[0]
	}
	return a.expedited(item, plan.Scheduled(v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}))
}

// startFrom is the first time at which the notice and the windows let an order start, if its wave has it from a time on.
func (a *Assessor) startFrom(item *plan.Item, order plan.Order, from time.Time) *metav1.Time {
	from = latest(from, cmp.Or(item.Status.BehindSince, &metav1.Time{}).Time)
	for _, name := range plan.Targets(order.To) {
		switch announced := announcement(item, name); {
		case order.Skips(v1alpha1.GateNotice):
		case announced != nil:
			from = latest(from, announced.At.Add(a.Policy.NoticePeriod))
		case name == cmp.Or(order.To.Revision, order.To.Version) && !from.IsZero():
			from = from.Add(a.Policy.NoticePeriod)
		}
	}
	next := a.calendars.Next(item, order.Skip, latest(from, a.Plan.Now))
	switch {
	case next == nil, next.After(a.Plan.Now):
		return next
	case from.IsZero():
		return nil
	}
	return a.calendars.Next(item, order.Skip, from)
}

// opening has for each wave the earliest time at which those before it can have finished with a target.
func (a *Assessor) opening(name string) []time.Time {
	if known, ok := a.openings[name]; ok {
		return known
	}
	waves, status := a.Policy.Rollout.Waves, a.Plan.Fleet.Target(name)
	opens := make([]time.Time, len(waves))
	// owed is the soak of the empty waves just before, which the next wave's first instance serves.
	var owed time.Duration
	for i, earlier := range waves[:len(waves)-1] {
		progress := wave.Status(status, earlier.Name)
		soakBegins := cmp.Or(progress.SoakingSince, &metav1.Time{}).Time
		if progress.SoakingSince == nil {
			soakBegins = a.lastStart(earlier.Name, name, opens[i])
		}
		opens[i+1] = opens[i]
		if !soakBegins.IsZero() && !progress.Soaked {
			opens[i+1] = latest(opens[i], soakBegins.Add(max(owed, wave.PassesAfter(earlier, progress, status))))
		}
		if slices.ContainsFunc(a.Plan.Items, func(item *plan.Item) bool { return item.Status.Wave == earlier.Name }) {
			owed = 0
		} else {
			owed = max(owed, policy.ShortenedSoak(earlier.Soak, status))
		}
	}
	a.openings[name] = opens
	return opens
}

// lastStart is when the last member that a wave waits for can start with a target. It is zero if there is none.
func (a *Assessor) lastStart(wave, name string, opens time.Time) (last time.Time) {
	for _, item := range a.Plan.Items {
		if item.Status.Wave != wave || item.Status.Failure != nil {
			continue
		}
		order, shown := a.nextOrder(item), cmp.Or(item.ShownHold, plan.Queued())
		if run := item.Status.Run; run != nil {
			order = plan.OrderOf(run)
		} else if shown.NeedsPerson() && !shown.Is(v1alpha1.ReasonApprovalNeeded) || shown.Stuck() {
			continue
		}
		if slices.Contains(plan.Targets(order.To), name) {
			last = latest(last, cmp.Or(a.startFrom(item, order, opens), &metav1.Time{}).Time)
		}
	}
	return last
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
