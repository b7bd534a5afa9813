package assess

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Earliest is the first instant at which windows, freezes and the notice period let an order start. It is nil if there is none.
func (a *Assessor) Earliest(item *plan.Item, order plan.Order) *metav1.Time {
	return a.calendars.Next(item, order.Skip, plan.Latest(a.Plan.Now, a.noticePeriodEnd(item, order)))
}

// nextOrder is the upgrade that an instance's record shows.
func (a *Assessor) nextOrder(item *plan.Item) plan.Order {
	if len(item.Orders) > 0 {
		return item.Orders[0]
	}
	return a.expedited(item, plan.Scheduled(v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}))
}

// Dates tells when upgrades can start at the earliest.
type Dates struct {
	*Assessor
	// openings has, for each target, the earliest time at which each wave may have it.
	openings map[string][]time.Time
}

// NewDates is for a plan whose holds have been decided.
func NewDates(a *Assessor) *Dates { return &Dates{a, map[string][]time.Time{}} }

// NotBefore is the earliest start of an idle instance's next upgrade. It is nil unless only time and earlier waves hold that.
// It is counted from stored times and never from now, so that an idle tick has nothing new to write.
func (d *Dates) NotBefore(item *plan.Item) *metav1.Time {
	shown, s := item.ShownHold, &item.Status
	if shown == nil || s.Failure != nil {
		return nil
	}
	switch waitsFor := shown.WaitsFor; {
	case shown.Is(v1alpha1.ReasonScheduled):
		return &metav1.Time{Time: shown.Until}
	case shown.Is(v1alpha1.ReasonTooYoung):
		return d.startFrom(item, plan.Order{To: shown.Target}, shown.Until)
	case !item.Wants(), shown.Is(v1alpha1.ReasonOutage):
		return nil
	case waitsFor != plan.Time && waitsFor != plan.Rollout && (!shown.Is(v1alpha1.ReasonRehearsing) || !item.AwaitsWindow()):
		return nil
	case item.Unadmitted && !d.Plan.Can.Oversee():
		return s.NotBefore // Only a tick sees the earlier waves.
	}
	order, from := d.nextOrder(item), time.Time{}
	for _, name := range plan.Targets(order.To) {
		if wave := d.Waves.Of(item); item.Unadmitted && wave > 0 {
			opens := lookup.Cached(d.openings, name, func() []time.Time { return d.opening(name) })
			from = plan.Latest(from, opens[wave])
		}
	}
	if hold := d.Waves.AwaitsCanary(item, order); hold != nil {
		from = plan.Latest(from, hold.Until)
	}
	if s.Setback != nil && s.NextWindow != nil {
		from = plan.Latest(from, s.NextWindow.Time)
	}
	return d.startFrom(item, order, from)
}

// startFrom is the first time at which the notice period and the windows let an order start, if its wave has it from a time on.
func (d *Dates) startFrom(item *plan.Item, order plan.Order, from time.Time) *metav1.Time {
	from = plan.Latest(from, plan.TimeOf(item.Status.BehindSince))
	for _, name := range plan.Targets(order.To) {
		switch announced := announcement(item, name); {
		case order.Skips(v1alpha1.GateNotice):
		case announced != nil:
			from = plan.Latest(from, announced.At.Add(d.Policy.NoticePeriod))
		case name == cmp.Or(order.To.Revision, order.To.Version) && !from.IsZero():
			from = from.Add(d.Policy.NoticePeriod)
		}
	}
	next := d.calendars.Next(item, order.Skip, plan.Latest(from, d.Plan.Now))
	switch {
	case next == nil, next.After(d.Plan.Now):
		return next
	case from.IsZero():
		return nil
	}
	return d.calendars.Next(item, order.Skip, from)
}

// opening has for each wave the earliest time at which those before it can have finished with a target.
func (d *Dates) opening(name string) []time.Time {
	waves, status := d.Policy.Rollout.Waves, d.Plan.Fleet.Target(name)
	opens := make([]time.Time, len(waves))
	// owed is the soak of the empty waves just before, which the next wave's first instance serves.
	var owed time.Duration
	for i, earlier := range waves[:len(waves)-1] {
		progress := wave.Status(status, earlier.Name)
		soakBegins := plan.TimeOf(progress.SoakingSince)
		if progress.SoakingSince == nil {
			soakBegins = d.lastStart(earlier.Name, name, opens[i])
		}
		opens[i+1] = opens[i]
		if !soakBegins.IsZero() && !progress.Soaked {
			opens[i+1] = plan.Latest(opens[i], soakBegins.Add(max(owed, wave.PassesAfter(earlier, progress, status))))
		}
		if slices.ContainsFunc(d.Plan.Items, func(item *plan.Item) bool { return item.Status.Wave == earlier.Name }) {
			owed = 0
		} else {
			owed = max(owed, policy.ShortenedSoak(earlier.Soak, status))
		}
	}
	return opens
}

// lastStart is when the last member that a wave waits for can start with a target. It is zero if there is none.
func (d *Dates) lastStart(wave, name string, opens time.Time) (last time.Time) {
	for _, item := range d.Plan.Items {
		if item.Status.Wave != wave || item.Status.Failure != nil {
			continue
		}
		order, shown := d.nextOrder(item), cmp.Or(item.ShownHold, plan.Queued())
		if run := item.Status.Run; run != nil {
			order = plan.OrderOf(run)
		} else if shown.NeedsPerson() && !shown.Is(v1alpha1.ReasonApprovalNeeded) || shown.Stuck() {
			continue
		}
		if slices.Contains(plan.Targets(order.To), name) {
			last = plan.Latest(last, plan.TimeOf(d.startFrom(item, order, opens)))
		}
	}
	return last
}
