package gate

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// clockChange is how much shorter a day or a week can be.
const clockChange = time.Hour

// NextTurn is when a task is due again, after a run from one time to another. That is every after its end, or the opening of the
// window that is every after the run's own. Otherwise a weekly task would creep out of a weekly window, and miss a week.
func (c *Timetables) NextTurn(item *plan.Item, started, ended time.Time, every time.Duration) time.Time {
	turn, table := ended.Add(every), c.Of(item)
	opened := table.Opened(started)
	if opened.IsZero() {
		return turn
	}
	from := opened.Add(every)
	if every >= 24*time.Hour {
		from = from.Add(-clockChange)
	}
	table.Freezes = nil
	if next, ok := table.Next(plan.Latest(from, ended.Add(every/2))); ok && next.Before(turn) && table.Opened(next).Equal(next) {
		return next.UTC()
	}
	return turn
}

// taskDeadlines warns a tenant who would put a task off past its deadline, and later overrules them for that task alone.
func (c *checker) taskDeadlines(item *plan.Item, own *timetable) {
	suspended := item.HeldBy(v1alpha1.GateTenantSuspension)
	for i := range item.Due {
		order, task := &item.Due[i], item.Task(item.Due[i].To.Task)
		if task == nil {
			continue
		}
		told := task.DeferralEndsAt
		task.DeferralEndsAt = nil
		if task.Deadline == nil || !suspended && item.Facts.Window.Value == "" && item.Facts.Window.Known() {
			continue
		}
		last := c.timetables.lastChance(item, plan.Deadline{At: task.Deadline.Time, Within: task.Deadline.Sub(task.DueSince.Time)})
		if !suspended && own.next != nil && own.next.Time.Before(last) {
			continue
		}
		task.DeferralEndsAt = &metav1.Time{Time: last}
		switch {
		case told == nil:
			item.AddEvent(plan.Event{Kind: v1alpha1.NewsWarning, Reason: "MaintenanceDeferralEnding", Subject: task.Name, Warning: true,
				Message: text.Sentences(plan.Subject(order.To)+" must be done by "+text.Time(task.Deadline.Time),
					"from "+text.Time(plan.Latest(last, c.plan.Now))+" it may run in the policy's window, even if the instance is suspended")})
		case !c.plan.Now.Before(last):
			order.Skip = append(slices.Clip(order.Skip), v1alpha1.GateTenantSuspension)
			c.overrule(item, order.To, own)
		}
	}
}

// overrule lets a task start in the policy's window, as well as in the instance's own.
func (c *checker) overrule(item *plan.Item, task v1alpha1.Values, own *timetable) {
	goal, usual := plan.GoalOf(task), c.timetables.usual(item)
	item.Overruled = append(item.Overruled, goal)
	item.HoldFor(goal, c.afterSetback(item.SetbackOf(task), usual, goal))
	inOwn, inUsual := c.closed(own), c.closed(usual)
	if inOwn == nil || inUsual == nil {
		return
	}
	if inOwn.StartOnly {
		inUsual = inOwn
	}
	inUsual.Until = plan.TimeOf(cmp.Or(usual.next, own.next))
	if own.next != nil && own.next.Time.Before(inUsual.Until) {
		inUsual.Until = own.next.Time
	}
	item.HoldFor(goal, inUsual)
}
