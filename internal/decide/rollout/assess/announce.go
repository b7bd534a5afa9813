package assess

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An announced date is kept by a start in its window. Without windows, this bounds how much later that may be.
const leastLeeway = time.Hour

// causes complete the sentence "it starts later, because".
var causes = map[v1alpha1.Gate]string{
	v1alpha1.GateTenantSuspension: "the instance is suspended",
	v1alpha1.GateTarget:           "the release must be old enough",
	v1alpha1.GateMinimumAge:       "the release must be old enough",
	v1alpha1.GateRequest:          "an upgrade on request comes first",
	v1alpha1.GateRehearsal:        "a rehearsal must pass first",
	v1alpha1.GateNotice:           "the notice period must be over",
	v1alpha1.GateRest:             "the instance rests after its last change",
	v1alpha1.GateWindow:           "an attempt has failed",
	v1alpha1.GateWaves:            "other instances must prove it first",
	v1alpha1.GateSpread:           "another member of its group goes first",
}

// Tell gives an idle instance's tenant the date of its next upgrade: on the record and, where that was announced, in an Event.
// It returns what the record's message must add, so that it hides no longer wait.
func (d *Dates) Tell(item *plan.Item) (addition string) {
	s, date := &item.Status, d.steady(item, d.Of(item))
	if s.NotBefore = nil; date.Known() && date.Waits && (!date.At.Equal(d.Plan.Now) || date.isAfter(d.Plan.Now)) {
		s.NotBefore = &metav1.Time{Time: date.At}
	}
	if d.Plan.Can.Write && !d.Policy.Observe {
		d.announceRequest(item)
	}
	if d.Plan.Can.Oversee() {
		d.announceNotices(item)
	}
	return d.longerWait(item, date)
}

func (d *Dates) longerWait(item *plan.Item, date Date) string {
	shown := item.ShownHold
	if shown == nil || shown.WaitsFor == plan.NextTick && !date.Waits {
		return ""
	}
	switch asked := d.requested(item); {
	case asked.Lapses:
		return fmt.Sprintf("the upgrade on request will lapse: it can start at %s at the earliest, because %s. Set a later time",
			text.Time(asked.At), d.whyItLapses(item, asked))
	case asked.unadmitted && shown.Is(v1alpha1.ReasonScheduled):
		return "it will lapse unless the rollout of that version has reached wave " + item.Status.Wave + " by then"
	}
	suggested := plan.Latest(d.Plan.Now, shown.ToldUntil())
	if shown.Timing() || shown.Gate == v1alpha1.GateNotice {
		suggested = plan.Latest(suggested, plan.TimeOf(item.Status.NextWindow))
	}
	switch {
	case date.Unless != nil && !shown.NeedsPerson() && date.Unless.Reason != shown.Reason:
		return "the upgrade has no date, because it also waits for a person (" + string(date.Unless.Reason) + ")"
	case date.Known() && date.At.After(suggested) && date.Because != "" && date.Because != shown.Gate:
		return "the upgrade to " + plan.Describe(date.Order.To) + " " + d.starts(item, date, true)
	case date.Known() && (date.At.After(suggested) || shown.UntilUntold && date.isAfter(suggested) ||
		date.At.After(d.Plan.Now) && d.mayMissWindow(item, date)):
		return "the upgrade to " + plan.Describe(date.Order.To) + " " + d.starts(item, date, false)
	}
	return ""
}

// starts words a date, as the rest of a sentence about an upgrade.
func (d *Dates) starts(item *plan.Item, date Date, withCause bool) string {
	at := date.At
	if !date.isAfter(d.Plan.Now) {
		at = d.Plan.Now
	}
	words := "starts at " + text.Time(at) + " at the earliest"
	if cause := causes[date.Because]; withCause && cause != "" {
		words += ", because " + cause
	}
	if d.mayMissWindow(item, date) {
		words += ". One instance goes first, and the others follow from " + text.Time(date.AfterCanary)
	}
	return words
}

func (d *Dates) mayMissWindow(item *plan.Item, date Date) bool {
	return date.AfterCanary.After(d.keptUntil(item, date.Order, date.At))
}

// keptUntil is the last time at which a start keeps a date.
func (d *Dates) keptUntil(item *plan.Item, order plan.Order, told time.Time) time.Time {
	closes, _ := d.timetables.Of(item).Open(told)
	if closes.IsZero() || order.Skips(v1alpha1.GateWindow) {
		return told.Add(leastLeeway)
	}
	return told.Add(min(closes.Sub(told), plan.LongestWindow))
}

// announceNotices tells of each upgrade whose notice period has just begun, and of each whose date has changed or passed.
func (d *Dates) announceNotices(item *plan.Item) {
	dates, now := d.all(item), d.Plan.Now
	item.Status.Announced = slices.Clone(item.Status.Announced)
	for i := range item.Status.Announced {
		told := &item.Status.Announced[i]
		date := lookup.First(dates, func(date Date) bool { return date.isOf(told.Target) && !date.Order.Skips(v1alpha1.GateNotice) })
		switch {
		case date == nil && slices.ContainsFunc(dates, func(other Date) bool { return replaces(item, other.Order, *told) }):
			told.For, told.Undated = nil, true
		case date == nil:
			if told.For != nil {
				told.For, told.Undated = d.follow(item, Date{Order: plan.Scheduled(d.Plan.ValuesOf(told.Target))}, told.For)
			}
		case told.For != nil || told.Undated:
			told.For, told.Undated = d.follow(item, *date, told.For)
		case !date.At.IsZero():
			told.For = &metav1.Time{Time: plan.Latest(date.At, now)}
			if told.At.Time.Equal(now) {
				d.tell(item, date.Order, "MaintenanceAnnounced", d.withAgenda(item, d.starts(item, *date, false), date.At))
			}
		}
	}
}

// replaces is true of an order whose own announcement takes the place of an earlier one.
func replaces(item *plan.Item, order plan.Order, earlier v1alpha1.Announcement) bool {
	return order.By == v1alpha1.ByAnnotation || slices.ContainsFunc(plan.Targets(order.To), func(target string) bool {
		later := announcement(item, target)
		return later != nil && later.At.After(earlier.At.Time)
	})
}

// follow tells a tenant when the date that it was told no longer holds. It returns the date that stands, which is nil once one is missed.
func (d *Dates) follow(item *plan.Item, date Date, told *metav1.Time) (_ *metav1.Time, undated bool) {
	now := d.Plan.Now
	at, keptUntil := plan.Latest(date.At, now), d.keptUntil(item, date.Order, plan.TimeOf(told))
	unsettled := date.unadmitted && d.soakBegins
	early := told != nil && at.Before(told.Add(-leastLeeway)) && (date.At.After(now) || !date.Waits) && !unsettled
	switch {
	case date.Known() && (early || date.At.After(now) && (told == nil || at.After(keptUntil))):
		d.tell(item, date.Order, "MaintenanceRescheduled", "has a new date: it "+d.starts(item, date, !early))
		return &metav1.Time{Time: at}, false
	case told != nil && now.After(keptUntil) && item.Granted == "":
		why := "it waits for a slot"
		if shown := item.ShownHold; shown != nil {
			why = "its record says " + string(shown.Reason)
		}
		d.tell(item, date.Order, "MaintenanceDelayed", "was announced for "+text.Time(told.Time)+" and has not started, because "+why)
		return nil, true
	}
	return told, told == nil
}

// tell sends one Event for an order, even if that has two targets.
func (d *Dates) tell(item *plan.Item, order plan.Order, reason, what string) {
	subject := fmt.Sprintf("the upgrade from %s to %s ", plan.Describe(item.Current(order.To)), plan.Describe(order.To))
	if order.By == v1alpha1.ByAnnotation {
		subject += "on request "
	}
	event := plan.Event{Kind: v1alpha1.NewsUpcoming, Reason: reason, Target: plan.Describe(order.To), Message: subject + what}
	if !slices.Contains(item.Events, event) {
		item.AddEvent(event)
	}
}

// requested is the date of the tenant's request, or the zero Date.
func (d *Dates) requested(item *plan.Item) Date {
	return *cmp.Or(lookup.First(d.all(item), func(date Date) bool { return date.Order.By == v1alpha1.ByAnnotation }), &Date{})
}

// announceRequest tells of an upgrade on request shortly before it can start. One with a fixed time that is missed lapses, which is told.
func (d *Dates) announceRequest(item *plan.Item) {
	asked, date, now := item.TenantRequest(), d.requested(item), d.Plan.Now
	if asked == nil || date.Order.By == "" {
		return
	}
	floats := !date.Order.Skips(v1alpha1.GateWindow)
	if asked.State == v1alpha1.RequestAnnounced {
		if !floats || asked.At == nil {
			return
		}
		if told, _ := d.follow(item, date, asked.At); told.Equal(asked.At) {
			return
		}
		asked.State = v1alpha1.RequestScheduled
	}
	comes := date.Known() && (date.At.After(now) || !date.Waits) && (!date.unadmitted || !d.soakBegins)
	if floats && asked.At != nil && !date.At.After(now) && item.ShownHold != nil && item.Granted == "" &&
		now.After(d.keptUntil(item, date.Order, asked.At.Time)) {
		return // Its date has passed, and nobody knows when a slot comes free. It is announced again once it has one.
	}
	if floats && comes {
		asked.At = &metav1.Time{Time: plan.Latest(date.At, now)}
	}
	if comes && item.Suspension(nil) == nil && !now.Before(date.At.Add(-d.Policy.Announce)) {
		asked.State = v1alpha1.RequestAnnounced
		what := "starts at " + text.Time(plan.Latest(date.At, asked.At.Time))
		if date.At.After(now) && (date.Because == v1alpha1.GateWaves || date.Because == v1alpha1.GateSpread) {
			what += " at the earliest"
		}
		d.tell(item, date.Order, cmp.Or(d.Policy.Spec.Requests.AnnounceReason, policy.DefaultAnnounceReason), what)
	}
}
