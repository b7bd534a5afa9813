package assess

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Answer tells on a tenant's request when each of its runs will start, or what stands in the way.
// The record's own reason and date would not do: they may be those of another order, or from before the request.
func (d *Dates) Answer(item *plan.Item) {
	s, asked := &item.Status, item.TenantRequest()
	if asked == nil && s.DueRequest == nil {
		return
	}
	var answers []v1alpha1.RequestAnswer
	switch {
	case !asked.Pending(), item.Changing():
	case d.Sees(item) && !d.missesOtherPolicies(item, asked):
		answers = d.answers(item, asked)
	case s.Reason == item.Record.Reason && !item.Facts.PendingChanged:
		answers = asked.Answers // Those of the last tick stand. A new request has none.
	}
	if s.Request != nil {
		s.Request.Answers = nil
	}
	if s.DueRequest != nil {
		s.DueRequest.Answers = nil
	}
	if asked != nil {
		asked.Answers = answers
	}
}

// missesOtherPolicies is true of a watch, which does not know who has a calendar's groups, once that decides a request's start.
func (d *Dates) missesOtherPolicies(item *plan.Item, asked *v1alpha1.UpgradeRequest) bool {
	return !d.Plan.Can.SeeFleet && len(item.Facts.SharedGroups) > 0 && !plan.TimeOf(asked.At).After(d.Plan.Now)
}

// awaitsOtherRun is true of a hold that has no date, and may outlast a request's grace period.
func awaitsOtherRun(hold *plan.Hold) bool {
	return hold.Is(v1alpha1.ReasonGroupBusy, v1alpha1.ReasonEarlierInGroup, v1alpha1.ReasonInstanceBusy)
}

func (d *Dates) answers(item *plan.Item, asked *v1alpha1.UpgradeRequest) (answers []v1alpha1.RequestAnswer) {
	orders := request.DueOrders(d.Policy, item)
	if order, due := item.OrderBy(v1alpha1.ByAnnotation); orders == nil && due {
		orders = []plan.Order{order}
	} else if orders == nil {
		orders = d.awaited(item)
	}
	for _, order := range orders {
		answer, date := v1alpha1.RequestAnswer{Run: text.Clip(plan.Subject(order.To), text.MaxQuoted)}, d.dateOnRequest(item, order, asked)
		sooner, why := d.soonerBySchedule(item, order)
		overtaken := !sooner.IsZero() && date.Known() && sooner.Before(date.At)
		if overtaken {
			date.At = sooner
		}
		if d.Policy.Observe {
			date.Unless = observing("the policy has mode: Observe")
		}
		if date.Unless == nil && date.At.After(d.Plan.Now) {
			answer.NotBefore = &metav1.Time{Time: date.At}
		} else if date.Known() {
			date.Unless = d.Assess(item, order).Find(awaitsOtherRun)
		}
		switch {
		case date.Unless != nil:
			answer.Obstacle, answer.Message = date.Unless.Reason, text.Clip(advice.Facts(date.Unless.Message), text.MaxMessage/2)
		case date.Lapses:
			answer.Obstacle, answer.Message = v1alpha1.ReasonRequestLapsed, d.whyItLapses(item, date)
		case date.At.IsZero():
			answer.Obstacle, answer.Message = v1alpha1.ReasonWindowClosed, "no window is usable"
		case overtaken:
			answer.Message = why
		case date.Because != v1alpha1.GateRequest:
			answer.Message = causes[date.Because]
		}
		answers = append(answers, answer)
	}
	return answers
}

// soonerBySchedule is the schedule's own date for what a request cannot put off for as long as it likes. It is zero for all else.
func (d *Dates) soonerBySchedule(item *plan.Item, order plan.Order) (_ time.Time, why string) {
	if own, due := item.DueFor(plan.GoalOf(order.To)); due && !own.Deadline.IsZero() {
		return plan.TimeOf(d.startOf(item, own).notBefore), "a task with a deadline takes an earlier window"
	}
	if plan.IsUpkeep(order.To) || item.Status.DeferralEndsAt == nil {
		return time.Time{}, ""
	}
	for _, date := range d.all(item) {
		if date.Known() && date.Order.By == v1alpha1.BySchedule && (date.Order.To.Version == "") == (order.To.Version == "") {
			return date.At, "maxDeferral has run out by then, and the schedule takes " + plan.Describe(date.Order.To)
		}
	}
	return time.Time{}, ""
}

// dateOnRequest is date also for settings and tasks, which no rollout puts off.
func (d *Dates) dateOnRequest(item *plan.Item, order plan.Order, asked *v1alpha1.UpgradeRequest) Date {
	if !plan.IsUpkeep(order.To) {
		return d.date(item, order)
	}
	date, fixed := Date{Order: order, At: d.Plan.Now}, order.Skips(v1alpha1.GateWindow)
	for hold := range d.Assess(item, order) {
		if standsInTheWay(item, hold) {
			date.Unless = cmp.Or(date.Unless, hold)
		} else if !hold.NeedsPerson() {
			date.putOff(hold.Gate, hold.Until)
		}
	}
	if fixed {
		date.putOff(v1alpha1.GateRequest, plan.TimeOf(asked.At))
	}
	date.At = plan.TimeOf(d.timetables.Next(item, order.Skip, date.At))
	date.Lapses = d.lapsesBy(item, order, date.At)
	return date
}

// lapsesBy tells whether a request's settings or task would start too late at a time. The end of its own run renews the grace period.
func (d *Dates) lapsesBy(item *plan.Item, order plan.Order, start time.Time) bool {
	due := item.Status.DueRequest
	return order.By == v1alpha1.ByAnnotation && due.Pending() && !due.InWindow && !due.Owns(item.Status.Run) &&
		start.After(plan.TimeOf(due.At).Add(d.Policy.Grace))
}

// whyItLapses completes a sentence as causes do. It names a freeze that has begun since the request's time.
func (d *Dates) whyItLapses(item *plan.Item, date Date) string {
	if freeze, frozen := d.timetables.Of(item).Frozen(date.At.Add(-time.Second)); frozen {
		return freeze.String() + " lasts until then"
	}
	return cmp.Or(causes[date.Because], "a gate holds it until then")
}

// awaited are the upgrades on request whose time has yet to come.
func (d *Dates) awaited(item *plan.Item) (orders []plan.Order) {
	hold := item.AwaitedUpgrade()
	if hold == nil {
		return nil
	}
	if !item.AsksForDueUpgrade() {
		return []plan.Order{request.AtFixedTime(d.Policy, hold.Target)}
	}
	for _, release := range item.Status.DueRequest.Upgrades {
		orders = append(orders, request.AtFixedTime(d.Policy, release.Values()))
	}
	return orders
}

// soonerOnRequest is the start that a request gives to settings or a task, if that comes before next.
func (d *Dates) soonerOnRequest(item *plan.Item, to v1alpha1.Values, from time.Time, next *metav1.Time) *metav1.Time {
	for _, order := range request.DueOrders(d.Policy, item) {
		if plan.GoalOf(order.To) != plan.GoalOf(to) {
			continue
		}
		if order.Skips(v1alpha1.GateWindow) {
			from = plan.Latest(from, plan.TimeOf(item.Status.DueRequest.At))
		}
		if at := d.timetables.Next(item, order.Skip, from); !d.lapsesBy(item, order, plan.TimeOf(at)) && (next == nil || at.Before(next)) {
			return at
		}
	}
	return next
}
