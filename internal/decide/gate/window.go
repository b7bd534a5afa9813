// Package gate holds the instances that are suspended, outside their window or in a freeze.
package gate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckWindow holds the instances that may not be changed now.
func CheckWindow(p *plan.Plan, pol *policy.Policy) {
	c := checker{plan: p, policy: pol, timetables: NewTimetables(p, pol),
		usual: text.Clip(cmp.Or(strings.Join(pol.Spec.Schedule.Windows, "; "), "always"), text.MaxQuoted)}
	for _, item := range p.Items {
		if !item.Facts.Unselected {
			c.check(item)
		}
	}
}

type checker struct {
	plan       *plan.Plan
	policy     *policy.Policy
	timetables *Timetables
	// usual is the policy's window as a record shows it.
	usual string
}

func (c *checker) check(item *plan.Item) {
	c.deferral(item)
	table := c.timetables.own(item)
	fault := item.Facts.Window.Fault
	if table.err != nil {
		fault = "the instance's own window: " + table.err.Error()
	}
	if item.Overdue {
		table, fault = c.timetables.usual(item), ""
	}
	c.noteWindow(item)
	if freeze, frozen := table.Frozen(c.plan.Now); frozen && item.Wants() {
		item.Status.Freeze = &v1alpha1.HoldingFreeze{Name: text.Clip(freeze.Name, text.MaxQuoted), Calendar: freeze.Calendar,
			Until: metav1.NewTime(freeze.End)}
		item.Hold(v1alpha1.GateFreeze, v1alpha1.ReasonFrozen, plan.DescribeFreeze(*item.Status.Freeze))
	}
	if broken := c.plan.CalendarFault; broken != nil && (item.Wants() || item.Status.Failure != nil) {
		item.Hold(v1alpha1.GateCalendar, broken.Reason, broken.For(item))
	}
	if fault != "" {
		item.Hold(v1alpha1.GateWindow, v1alpha1.ReasonInvalidWindow, fault)
		request.Time(c.plan, c.policy, item, nil)
		c.taskDeadlines(item, &timetable{})
		return
	}
	request.Time(c.plan, c.policy, item, table.next)
	// A source that is down hides the target, which is not the same as having none.
	if !item.WantsRelease() && !item.HeldBy(v1alpha1.GateTarget) {
		item.Status.Setback = nil
	}
	c.taskDeadlines(item, table)
	if !item.Wants() {
		return
	}
	item.Status.NextWindow = table.next
	if hold := c.afterSetback(item.Status.Setback, table, plan.Release); hold != nil {
		item.Status.NextWindow = &metav1.Time{Time: hold.Until}
		item.AddHold(*hold)
	}
	for _, order := range item.Due {
		if goal := plan.GoalOf(order.To); plan.IsUpkeep(order.To) && !slices.Contains(item.Overruled, goal) {
			item.HoldFor(goal, c.afterSetback(item.SetbackOf(order.To), table, goal))
		}
	}
	if hold := c.closed(table); hold != nil {
		item.AddHold(*hold)
	}
}

// closed is nil while a run may start.
func (c *checker) closed(table *timetable) *plan.Hold {
	switch {
	case !table.open && table.next == nil:
		return &plan.Hold{Gate: v1alpha1.GateWindow, Reason: v1alpha1.ReasonWindowClosed, WaitsFor: plan.Person,
			Message: "no window is usable in the next two years; check the windows against minRemaining and the freezes"}
	case !table.open:
		return plan.NewHold(v1alpha1.GateWindow, v1alpha1.ReasonWindowClosed, "the window is closed")
	case !table.closes.IsZero() && table.closes.Sub(c.plan.Now) < table.MinRemaining:
		return plan.Waitf(v1alpha1.GateWindow, v1alpha1.ReasonWindowClosed, "less than minRemaining is left of the window")
	}
	return nil
}

// calledOffFor is the pause after a run that was called off once its hooks had begun. Its cause may be over, or may be those hooks.
const calledOffFor = time.Hour

// afterSetback makes a failed attempt wait for a window that opens after it. It is nil once one has.
func (c *checker) afterSetback(setback *v1alpha1.Setback, table *timetable, goal plan.Goal) *plan.Hold {
	if setback == nil {
		return nil
	}
	retry := found(table.NextAfterCurrent(setback.At.Time))
	if setback.Reason == v1alpha1.ReasonCancelled {
		retry = found(table.Next(setback.At.Add(calledOffFor)))
	}
	if retry == nil || !c.plan.Now.Before(retry.Time) {
		return nil
	}
	hold := plan.SetbackHold(setback, goal)
	hold.Until = retry.Time
	return &hold
}

// noteWindow puts the window and the mode on the record, because a tenant may not read the policy.
func (c *checker) noteWindow(item *plan.Item) {
	s, own := &item.Status, item.Facts.Window.Value
	s.Window, s.TimeZone, s.ObserveOnly = c.usual, c.policy.Zone.String(), c.policy.Observe
	if own != "" && !item.Overdue {
		s.Window = text.Clip(own, text.MaxQuoted)
	}
}
