package assess

import (
	"cmp"
	"iter"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Earliest is the first instant at which windows, freezes, the rest and the notice period let an order start. It is nil if there is none.
func (a *Assessor) Earliest(item *plan.Item, order plan.Order) *metav1.Time {
	return a.timetables.Next(item, order.Skip, plan.Latest(a.Plan.Now, a.noticePeriodEnd(item, order), a.restEnds(item, order)))
}

// A Date is when an upgrade can start at the earliest, by all that its assessment holds. It does not know the wait for a slot.
// It is counted from stored times and never from now, so that an idle tick has nothing new to write. So it may be past.
type Date struct {
	Order plan.Order
	// At is zero if no window is usable.
	At time.Time
	// Because is the gate that puts it off the longest. It is empty if only windows and freezes still do.
	Because v1alpha1.Gate
	// Unless is a hold that no time will end. At counts only once a person has ended that.
	Unless *plan.Hold
	// Waits is true while time or the rollout holds the order, and not just a slot.
	Waits bool
	// AfterCanary is the date that applies if another instance is chosen to go first. It is zero once one is chosen.
	AfterCanary time.Time
	// Lapses is true of a tenant's request whose grace period ends before At.
	Lapses bool

	// unadmitted is true while the waves or the canary hold the order.
	unadmitted bool
	// exact is set where At is the stored date, which is a little earlier.
	exact time.Time
}

// isAfter goes by the exact date.
func (d Date) isAfter(t time.Time) bool { return d.At.After(t) || d.exact.After(t) }

// Known is true of a date that a tenant may be given.
func (d Date) Known() bool { return !d.At.IsZero() && d.Unless == nil && !d.Lapses }

func (d Date) isOf(target string) bool { return slices.Contains(plan.Targets(d.Order.To), target) }

func (d *Date) putOff(by v1alpha1.Gate, until time.Time) {
	if until.After(d.At) {
		d.At, d.Because = until, by
	}
}

// soonest prefers a date that is known. It is the zero Date without any.
func soonest(dates ...Date) (best Date) {
	for i, date := range dates {
		if i == 0 || date.Known() && (!best.Known() || date.At.Before(best.At)) {
			best = date
		}
	}
	return best
}

// Dates tells when upgrades can start at the earliest.
type Dates struct {
	*Assessor
	known    map[*plan.Item][]Date
	openings map[targetInWave]Date
	canaries map[targetInWave]time.Time
	statuses map[string]*v1alpha1.TargetStatus

	onTheirWay sets.Set[string]
	// soakBegins is true once a date has rested on a soak whose start only the next tick stores.
	soakBegins bool
}

// NewDates is for a plan whose holds have been decided.
func NewDates(a *Assessor) *Dates {
	return &Dates{Assessor: a, known: map[*plan.Item][]Date{}, openings: map[targetInWave]Date{}, canaries: map[targetInWave]time.Time{},
		statuses: map[string]*v1alpha1.TargetStatus{}, onTheirWay: onTheirWay(a.Plan)}
}

// Of is the date of an instance's next upgrade.
func (d *Dates) Of(item *plan.Item) Date { return soonest(d.all(item)...) }

// Sees is false where a date depends on instances that a watch has not read.
func (d *Dates) Sees(item *plan.Item) bool {
	shortensSoak := d.Policy.Advisories() != nil && d.Policy.Advisories().Soak != nil
	return d.Plan.Can.SeeFleet || item.Status.Groups == nil &&
		!slices.ContainsFunc(d.all(item), func(date Date) bool { return date.unadmitted || shortensSoak && !date.AfterCanary.IsZero() })
}

// steadyWithin is how much later a date may become, as other instances move, before every waiting record is written for it.
const steadyWithin = 15 * time.Minute

// steady keeps the stored date while that is nearly right, and in the tick before a soak's start is stored.
// Behind a canary it may have passed, because the end of the soak is then near, and writes the record anyway.
func (d *Dates) steady(item *plan.Item, date Date) Date {
	stored, shown := item.Status.NotBefore, item.ShownHold
	if stored == nil || !date.unadmitted || !date.Known() || shown == nil || !shown.ToldUntil().IsZero() || item.Finished != nil ||
		date.Order.By == v1alpha1.ByAnnotation {
		return date
	}
	ahead := stored.After(d.Plan.Now) || shown.UntilUntold && date.At.After(d.Plan.Now)
	if later := date.At.Sub(stored.Time); later > 0 && later < steadyWithin && ahead {
		date.At, date.exact = stored.UTC(), date.At
	} else if later < 0 && d.soakBegins {
		date.At, date.Because = stored.UTC(), v1alpha1.GateWaves
	}
	return date
}

// all has a date for each upgrade that an instance waits for, or for the one in flight.
func (d *Dates) all(item *plan.Item) []Date {
	if dates, known := d.known[item]; known {
		return dates
	}
	d.known[item] = nil
	var dates []Date
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
		date := Date{Order: plan.OrderOf(run), At: plan.TimeOf(item.Status.BehindSince)}
		d.awaitRollout(&date, item)
		date.At, date.Unless = d.inWindow(item, date.Order, date.At, run.StartedAt.Time), nil
		dates = append(dates, date)
	} else if item.Status.Failure == nil {
		for _, order := range d.upgrades(item) {
			date := d.date(item, order)
			dates = append(append(dates, date), d.soonerAndLower(item, date)...)
		}
	}
	d.known[item] = dates
	return dates
}

// upgrades adds to the orders those that only time keeps from being given.
func (d *Dates) upgrades(item *plan.Item) []plan.Order {
	orders := slices.DeleteFunc(d.orders(item), func(o plan.Order) bool { return o.Kind != v1alpha1.RunUpgrade })
	orders = append(d.awaited(item), orders...)
	if young := item.NoTarget; len(orders) == 0 && young.Is(v1alpha1.ReasonTooYoung) {
		orders = append(orders, d.expedited(item, plan.Scheduled(young.Target)))
	}
	return orders
}

// soonerAndLower has the dates of the lower targets that are on their way, and that the schedule takes if they come first.
func (d *Dates) soonerAndLower(item *plan.Item, higher Date) (dates []Date) {
	if higher.Order.By != v1alpha1.BySchedule {
		return nil
	}
	for _, track := range d.Catalog.Tracks {
		upgrades := track.Choose(item).Upgrades
		at := slices.Index(upgrades, track.Get(higher.Order.To))
		if at < 0 {
			continue
		}
		for _, name := range upgrades[at+1:] {
			// The notice of a lower target does not begin once the higher one is announced.
			if !d.onTheirWay.Has(name) || announcement(item, upgrades[at]) != nil && announcement(item, name) == nil {
				continue
			}
			order := plan.Scheduled(higher.Order.To)
			track.Set(item, &order.To, name)
			if date := d.date(item, d.expedited(item, order)); date.Known() && (!higher.Known() || date.At.Before(higher.At)) {
				dates = append(dates, date)
			}
		}
	}
	return dates
}

// onTheirWay are the targets that some instance has taken, or will take next.
func onTheirWay(p *plan.Plan) sets.Set[string] {
	targets := sets.New[string]()
	for _, item := range p.Items {
		targets.Insert(item.Status.Version.Target, item.Status.Revision.Target)
		for _, told := range item.Status.Announced {
			targets.Insert(told.Target)
		}
	}
	for _, status := range p.Fleet.Status.Targets {
		if len(status.Canaries) > 0 || slices.ContainsFunc(status.Waves, func(w v1alpha1.WaveStatus) bool { return w.Ran }) {
			targets.Insert(status.Target)
		}
	}
	return targets
}

func (d *Dates) date(item *plan.Item, order plan.Order) Date {
	holds := slices.Collect(iter.Seq[*plan.Hold](d.Assess(item, order)))
	if young := item.NoTarget; young.Is(v1alpha1.ReasonTooYoung) && young.Target == order.To && order.By == v1alpha1.BySchedule {
		holds = append(holds, young)
	}
	date := d.after(holds, item, order, item, time.Time{})
	if asked := item.TenantRequest(); order.By == v1alpha1.ByAnnotation && order.Skips(v1alpha1.GateWindow) && asked.At != nil {
		date.putOff(v1alpha1.GateRequest, asked.At.Time)
		date.Waits = date.Waits || asked.At.After(d.Plan.Now)
		date.Lapses = date.At.After(asked.At.Add(d.Policy.Grace))
		return date
	}
	// A refused request may lapse before the deferral ends.
	if ends := item.Status.DeferralEndsAt; ends != nil && !item.Overdue && !date.Unless.Is(v1alpha1.ReasonRequestRefused) {
		holds = slices.DeleteFunc(holds, func(h *plan.Hold) bool {
			return h.Gate == v1alpha1.GateTenantSuspension || h.Gate == v1alpha1.GateRequest || h.Gate == v1alpha1.GateWindow
		})
		overruled := d.after(holds, item, order, gate.WithoutOwnWindow(item), ends.Time)
		overruled.Waits = true
		return soonest(date, overruled)
	}
	return date
}

// after is the date that some holds leave, from a time on. The windows are those of inWindowsOf.
func (d *Dates) after(holds []*plan.Hold, item *plan.Item, order plan.Order, inWindowsOf *plan.Item, from time.Time) Date {
	date := Date{Order: order, At: plan.TimeOf(item.Status.BehindSince)}
	if item.HeldBy(v1alpha1.GateTenantSuspension) {
		date.putOff(v1alpha1.GateTenantSuspension, from) // Nothing is announced until then.
	}
	var rehearsesFrom, restsUntil time.Time
	for _, hold := range holds {
		date.Waits = date.Waits || hold.WaitsFor != plan.NextTick
		date.unadmitted = date.unadmitted || hold.Gate == v1alpha1.GateWaves
		switch {
		case standsInTheWay(item, hold):
			date.Unless = cmp.Or(date.Unless, hold)
		case hold.NeedsPerson():
		case hold.Gate == v1alpha1.GateRehearsal:
			rehearsesFrom = hold.Until
		case hold.Gate == v1alpha1.GateRest:
			restsUntil = hold.Until
		default:
			date.putOff(hold.Gate, hold.Until)
		}
	}
	d.awaitRollout(&date, item)
	// The notice period waits for neither of these.
	date.putOff(v1alpha1.GateRehearsal, rehearsesFrom)
	date.putOff(v1alpha1.GateRest, restsUntil)
	if !date.At.After(d.Plan.Now) {
		date.Because = ""
	}
	date.At = d.inWindow(inWindowsOf, order, plan.Latest(date.At, from), d.Plan.Now)
	if restsUntil.IsZero() && inWindowsOf == item {
		date.putOff(v1alpha1.GateRest, d.afterRest(item, order, date.At))
	}
	if soak := d.unclaimedSoak(item, order); soak > 0 && !date.At.IsZero() {
		date.AfterCanary = d.inWindow(inWindowsOf, order, date.At.Add(d.shortestRun()+soak), d.Plan.Now)
	}
	return date
}

// standsInTheWay is true of a hold that no time will end. That of a query counts once it shows, because it is sent only in its turn.
func standsInTheWay(item *plan.Item, hold *plan.Hold) bool {
	return hold.NeedsPerson() && (!hold.Last || item.ShownHold.Is(hold.Reason)) || hold.Is(v1alpha1.ReasonOutage)
}

// awaitNotice puts a date off until the notice period is over. That of an upgrade which is not announced yet begins at the date.
func (d *Dates) awaitNotice(date *Date, item *plan.Item) {
	if d.Policy.NoticePeriod == 0 || date.Order.Skips(v1alpha1.GateNotice) {
		return
	}
	admitted := date.At
	for _, name := range plan.Targets(date.Order.To) {
		if told := announcement(item, name); told != nil {
			date.putOff(v1alpha1.GateNotice, told.At.Add(d.Policy.NoticePeriod))
		} else if !admitted.IsZero() {
			date.At, date.Because = plan.Latest(date.At, admitted.Add(d.Policy.NoticePeriod)), cmp.Or(date.Because, v1alpha1.GateNotice)
		}
	}
}

// inWindow is the first time, from a time on, at which an order may start. A window that has closed by now does not count.
func (d *Dates) inWindow(item *plan.Item, order plan.Order, from, now time.Time) time.Time {
	next := plan.TimeOf(d.timetables.Next(item, order.Skip, plan.Latest(from, now)))
	if next.IsZero() || next.After(now) {
		return next
	}
	if !order.Skips(v1alpha1.GateWindow) {
		from = plan.Latest(from, d.timetables.Of(item).Opened(now))
	}
	return plan.TimeOf(d.timetables.Next(item, order.Skip, cmp.Or(from, now)))
}
