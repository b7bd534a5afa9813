package assess

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateRest, resting)
}

// resting holds an order until the rest after the last change is over. What is due may join a change in its window,
// but for a second run for the same field or task.
func resting(c *candidate) *plan.Hold {
	if c.item.Changing() {
		return c.restingAt(c.item.Status.Run.StartedAt.Time) // It need not end in the window.
	}
	return c.restingAt(c.Plan.Now)
}

func (c *candidate) restingAt(at time.Time) *plan.Hold {
	calendar := c.Plan.RestOf(c.item)
	if calendar == nil || passesRest(c.order) {
		return nil
	}
	last := c.lastChanges()
	until := c.lastFor(c.order, last).Add(calendar.Rest)
	ends, why := plan.Latest(until, last.Any.Add(calendar.Rest)), ""
	from := plan.Latest(ends, at)
	if next := last.NextAt; next.After(from) && next.Before(from.Add(calendar.Rest)) && !c.item.Changing() && !c.missesDeadline(next) {
		ends, why = last.NextAt, ", because it is the turn of policy "+last.NextPolicy
	}
	if !ends.After(at) || !until.After(at) && c.timetables.SameWindow(c.item, last.Any, at) || c.missesDeadline(ends) {
		return nil
	}
	hold := plan.NewHold(v1alpha1.GateRest, v1alpha1.ReasonResting, "calendar "+calendar.Name+" gives the instance a rest of "+
		schedule.FormatDuration(calendar.Rest)+" after its change at "+text.Time(last.Any)+", and it waits until "+text.Time(ends)+why)
	if hold.Until = ends; slices.ContainsFunc(slices.Concat(c.item.Orders, c.item.Due), passesRest) {
		hold.Until = plan.Latest(until, last.Any) // It may join that run.
	}
	return hold
}

// afterRest puts off a start that is yet to come. What may join the last change now may no longer do so by then.
func (a *Assessor) afterRest(item *plan.Item, order plan.Order, start time.Time) time.Time {
	if !start.After(a.Plan.Now) {
		return start
	}
	if hold := (&candidate{a, item, order}).restingAt(start); hold != nil && hold.Until.After(start) {
		return plan.TimeOf(a.timetables.Next(item, order.Skip, hold.Until))
	}
	return start
}

// passesRest is true of a tenant's own wish, and of a fix with a deadline.
func passesRest(order plan.Order) bool {
	// A run keeps no deadline, but the schedule gives a justification for nothing else.
	fixes := order.Kind == v1alpha1.RunUpgrade && order.By == v1alpha1.BySchedule && order.Justification != ""
	return fixes || order.By == v1alpha1.ByAnnotation || order.Kind == v1alpha1.RunReconfigure || order.Skips(v1alpha1.GateRest)
}

// takesWithoutRest is true of an instance that gets an order's target as a fix or on request, so that its rest does not count.
func (a *Assessor) takesWithoutRest(item *plan.Item, order plan.Order) bool {
	return a.Plan.RestOf(item) != nil && (passesRest(a.expedited(item, order)) ||
		slices.ContainsFunc(item.Orders, func(asked plan.Order) bool { return plan.SameTarget(asked.To, order.To) && passesRest(asked) }))
}

// missesDeadline is true of a task for which no window comes in time after a rest.
// It is true of a hop too, if the path would reach a fix too late at one hop for each rest.
func (c *candidate) missesDeadline(restEnds time.Time) bool {
	if task := c.item.Task(c.order.To.Task); task != nil {
		return task.Deadline != nil && c.timetables.TooLate(c.item, nil, restEnds, task.Deadline.Time)
	}
	for _, hop := range c.hopsWhileExposed() {
		if fixed := c.Catalog.Exposures().FixedBy(c.item, hop); len(fixed) > 0 && c.timetables.TooLate(c.item, nil, restEnds, fixed[0].Deadline) {
			return true
		}
		restEnds = restEnds.Add(c.Plan.RestOf(c.item).Rest)
	}
	return false
}

// hopsWhileExposed is the path that an upgrade begins. It is costly, so it is nil unless the instance has a flaw with a deadline.
func (c *candidate) hopsWhileExposed() []string {
	if c.order.To.Version == "" || c.item.Exposure == nil || c.item.Exposure.Deadline.IsZero() {
		return nil
	}
	if spec := c.Policy.Spec.Version; spec == nil || spec.Step == "" && len(spec.Stops) == 0 && spec.When == "" {
		return nil
	}
	hops := lookup.Cached(c.hops, c.item, func() []string { return c.Catalog.Versions.Hops(c.item) })
	if len(hops) < 2 || hops[0] != c.order.To.Version {
		return nil
	}
	return hops
}

// lastChanges has the run that has ended in this Operation too.
func (c *candidate) lastChanges() plan.LastChanges {
	if c.item.Finished != nil {
		return c.item.Facts.LastChanges.With(*c.item.Finished)
	}
	return c.item.Facts.LastChanges
}

// lastFor is the end of the last run for the fields or the task of an order.
func (c *candidate) lastFor(order plan.Order, last plan.LastChanges) (at time.Time) {
	if order.To.Version != "" {
		at = last.Version
	}
	if order.To.Revision != "" {
		at = plan.Latest(at, last.Revision)
	}
	at = plan.Latest(at, last.FailedTasks[order.To.Task])
	return plan.Latest(at, plan.TimeOf(cmp.Or(c.item.Task(order.To.Task), &v1alpha1.TaskStatus{}).SucceededAt))
}

// restEnds is when the rest lets an order start at the earliest. It is zero if that does not hold it.
func (a *Assessor) restEnds(item *plan.Item, order plan.Order) time.Time {
	if hold := resting(&candidate{a, item, order}); hold != nil && plan.Is(order.Kind, plan.Planned) {
		return hold.Until
	}
	return time.Time{}
}
