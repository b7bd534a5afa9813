package assess

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// TellUpkeep puts the dates of an instance's pending settings and due tasks on its record, and tells the tenant of a new edit.
func (d *Dates) TellUpkeep(item *plan.Item) {
	s := &item.Status
	var pending []string
	var start upkeepStart
	for i := range s.Pending {
		entry := &s.Pending[i]
		entry.NotBefore = nil
		if order, due := item.DueFor(plan.Settings); due && entry.Reason == "" && !inRun(item, *entry) {
			start = d.startOf(item, order)
			entry.NotBefore, pending = start.notBefore, append(pending, plan.DescribePending(*entry))
		}
	}
	var line string
	if len(pending) > 0 {
		line = "pending: " + text.Clip(text.Join(pending), 2*text.MaxQuoted)
	}
	if line != "" && item.Facts.NewlyPending {
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsUpcoming, Reason: "MaintenancePending",
			Message: text.Sentences("this is "+line, start.words(item))})
	}
	var due []string
	for i := range s.Tasks {
		task := &s.Tasks[i]
		task.NotBefore, task.NextStart = nil, d.nextStart(item, task)
		if order, found := item.DueFor(plan.GoalOf(v1alpha1.Values{Task: task.Name})); found && task.DueSince != nil {
			task.NotBefore, due = d.startOf(item, order).notBefore, append(due, "task "+task.Name)
		}
	}
	if line == "" && len(due) > 0 {
		line = "due: " + text.Join(due)
	}
	item.AddRemark(plan.AboutUpkeep, line)
	if d.Plan.Can.Oversee() && s.Run == nil {
		d.announceTasks(item)
	}
}

// nextStart counts from a task's next turn and never from now, so that an idle tick has nothing new to write.
func (d *Dates) nextStart(item *plan.Item, task *v1alpha1.TaskStatus) *metav1.Time {
	if task.DueSince != nil || task.NextTurn == nil {
		return nil
	}
	start := d.afterRest(item, plan.Scheduled(v1alpha1.Values{Task: task.Name}), plan.TimeOf(d.timetables.Next(item, nil, task.NextTurn.Time)))
	if start.Equal(task.NextTurn.Time) {
		return nil
	}
	return unlessZero(start)
}

func inRun(item *plan.Item, entry v1alpha1.PendingSetting) bool {
	run := item.Status.Run
	return run != nil && run.WrittenAt == nil && run.CalledOff == nil &&
		slices.ContainsFunc(run.To.Settings.List(), func(v v1alpha1.SettingValue) bool { return v.Name == entry.Name })
}

// An upkeepStart goes only by what a watch knows too, so that a watch and a tick agree. It leaves out health and the queue.
type upkeepStart struct {
	// notBefore is nil where the order may start now, or has no date.
	notBefore *metav1.Time
	// unless is a hold that no time will end.
	unless *plan.Hold
}

func (d *Dates) startOf(item *plan.Item, order plan.Order) (start upkeepStart) {
	c, from := &candidate{d.Assessor, item, order}, d.Plan.Now
	start.unless = blockedOrHalted(c)
	if d.Policy.Observe {
		start.unless = observing("the policy has mode: Observe")
	}
	for i, hold := range item.Holds {
		switch {
		case !item.Applies(order, hold), hold.EndsWithRun:
		case hold.NeedsPerson():
			start.unless = cmp.Or(start.unless, &item.Holds[i])
		default:
			from = plan.Latest(from, hold.Until)
		}
	}
	skip := order.Skip
	if slices.Contains(item.Overruled, plan.GoalOf(order.To)) {
		skip = []v1alpha1.Gate{v1alpha1.GateWindow} // Its own hold has the time of its next window.
	}
	next := d.soonerOnRequest(item, order.To, from, d.timetables.Next(item, skip, plan.Latest(from, d.restEnds(item, order))))
	if start.unless != nil {
		next = nil
	}
	if d.lapsesBy(item, order, plan.TimeOf(next)) {
		order.By, order.Skip = v1alpha1.BySchedule, nil
		return d.startOf(item, order)
	}
	if task := item.Task(order.To.Task); task != nil && plan.TimeOf(task.DeferralEndsAt).After(d.Plan.Now) &&
		(next != nil && task.DeferralEndsAt.Before(next) || start.unless != nil && start.unless.Gate == v1alpha1.GateTenantSuspension) {
		// Its deadline may come before any of the policy's windows.
		usual := d.timetables.Next(gate.WithoutOwnWindow(item), nil, task.DeferralEndsAt.Time)
		if next == nil || usual.Before(next) {
			next = usual
		}
	}
	if next != nil && next.After(d.Plan.Now) {
		start.notBefore = next
	}
	return start
}

func (s upkeepStart) words(item *plan.Item) string {
	switch {
	case s.unless != nil:
		return "it has no date yet, because of this (" + string(s.unless.Reason) + "): " + text.Clip(s.unless.Message, text.MaxQuoted)
	case item.Status.Run == nil && (item.Status.Failure != nil || item.Record.Reason == v1alpha1.ReasonUnhealthy):
		return "the instance is not known to be healthy, so no window applies it until it is; " + advice.Team + " can apply it sooner"
	case s.notBefore != nil:
		return "it will be applied in the window, at " + text.Time(s.notBefore.Time) + " at the earliest"
	case item.Changing():
		return "it will be applied by a later run, once the one in flight has ended"
	}
	return "the window is open, so it will be applied as soon as its turn comes"
}

// agenda lists the upkeep for the window in which a run starts at a time.
func (d *Dates) agenda(item *plan.Item, at time.Time) (entries []string) {
	until := d.keptUntil(item, plan.Order{}, at)
	falls := func(start time.Time) bool { return !start.Before(at) && start.Before(until) }
	if order, due := item.DueFor(plan.Settings); due && falls(cmp.Or(d.startOf(item, order).notBefore, d.Plan.Time()).Time) {
		entries = append(entries, plan.Subject(order.To))
	}
	for _, task := range item.Status.Tasks {
		if falls(d.taskStart(item, task, at)) {
			entries = append(entries, "the task "+task.Name)
		}
	}
	return entries
}

// taskStart is that of a task's next run or, for a task with turns, of its first from a time on. It is zero if none is foreseen.
func (d *Dates) taskStart(item *plan.Item, status v1alpha1.TaskStatus, from time.Time) time.Time {
	task, due := d.Policy.TaskNamed(status.Name), cmp.Or(status.DueSince, status.NextStart, status.NextTurn)
	if task == nil || due == nil || d.Halts.Of(v1alpha1.TaskTarget+task.Name) != nil {
		return time.Time{}
	}
	start := plan.TimeOf(cmp.Or(status.NotBefore, d.timetables.Next(item, nil, plan.Latest(due.Time, d.Plan.Now))))
	rest := cmp.Or(d.Plan.RestOf(item), &plan.Calendar{}).Rest
	for turns := 0; task.Every > 0 && !start.IsZero() && start.Before(from) && turns < maxTurnsAhead; turns++ {
		ends := start.Add(d.shortestRun())
		start = plan.TimeOf(d.timetables.Next(item, nil, plan.Latest(d.timetables.NextTurn(item, start, ends, task.Every), ends.Add(rest))))
	}
	return start
}

// maxTurnsAhead covers a daily task under a notice of a month.
const maxTurnsAhead = 32

// announceTasks tells once of all that a window will do, where the policy gives notice and no upgrade has announced that window.
// It holds nothing back.
func (d *Dates) announceTasks(item *plan.Item) {
	s, now := &item.Status, d.Plan.Now
	if d.Policy.NoticePeriod == 0 || d.Policy.Observe || item.Suspension(nil) != nil || !item.Counted() || s.Failure != nil {
		return
	}
	var first time.Time
	for _, task := range s.Tasks {
		if start := d.taskStart(item, task, now); start.After(now) && (first.IsZero() || start.Before(first)) {
			first = start
		}
	}
	covers := func(told *metav1.Time) bool {
		return told != nil && !first.Before(told.Time) && first.Before(d.keptUntil(item, plan.Order{}, told.Time))
	}
	if first.IsZero() || first.Sub(now) > d.Policy.NoticePeriod || covers(s.TasksAnnouncedFor) || plan.TimeOf(s.TasksAnnouncedFor).After(now) ||
		slices.ContainsFunc(s.Announced, func(told v1alpha1.Announcement) bool { return covers(told.For) }) {
		return
	}
	s.TasksAnnouncedFor = &metav1.Time{Time: first}
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsUpcoming, Reason: "MaintenanceAnnounced",
		Message: "from " + text.Time(first) + " at the earliest, the window has " + text.Join(d.agenda(item, first))})
}

// withAgenda adds to the announcement of an upgrade what else its window will do.
func (d *Dates) withAgenda(item *plan.Item, what string, at time.Time) string {
	if entries := d.agenda(item, plan.Latest(at, d.Plan.Now)); len(entries) > 0 {
		return text.Then(what, "the same window has "+text.Join(entries))
	}
	return what
}
