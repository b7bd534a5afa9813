package gather

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readTasks finds which tasks are due. It drops the entries of those that the policy no longer has.
func (g *Gatherer) readTasks(item *plan.Item, s subject) {
	var all []v1alpha1.TaskStatus
	for i := range g.Policy.Tasks {
		task := &g.Policy.Tasks[i]
		status := *cmp.Or(item.Task(task.Name), &v1alpha1.TaskStatus{Name: task.Name})
		followPeriod(task, &status)
		g.retryTask(item, task, &status)
		g.readDue(item, s, task, &status)
		if status != (v1alpha1.TaskStatus{Name: task.Name}) {
			all = append(all, status)
		}
	}
	item.Status.Tasks = all
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunTask && run.WrittenAt == nil {
		due := slices.Contains(plan.DueTasks(&item.Status), string(plan.GoalOf(run.To)))
		if g.Policy.TaskNamed(run.To.Task) == nil || !due && plan.OnlyIfDue(run.RequestedBy) {
			item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonCancelled, plan.Subject(run.To)+" is no longer due")
		}
	}
}

// followPeriod moves the next turn when the policy has changed every, also where a failure names it.
func followPeriod(task *policy.Task, status *v1alpha1.TaskStatus) {
	stored, _ := schedule.ParseDuration(string(status.Every))
	switch {
	case task.Every == 0:
		status.NextTurn, status.Every = nil, ""
	case stored == task.Every:
	case status.NextTurn != nil:
		told := text.Time(status.NextTurn.Time)
		plan.SetNextTurn(status, status.NextTurn.Add(task.Every-stored), task.Every)
		if status.Failure != nil {
			status.Failure = status.Failure.DeepCopy()
			status.Failure.Message = strings.Replace(status.Failure.Message, "before "+told, "before "+text.Time(status.NextTurn.Time), 1)
		}
	case status.SucceededAt != nil:
		plan.SetNextTurn(status, status.SucceededAt.Add(task.Every), task.Every)
	}
}

func (g *Gatherer) retryTask(item *plan.Item, task *policy.Task, status *v1alpha1.TaskStatus) {
	target := v1alpha1.TaskTarget + task.Name
	if status.Setback != nil && g.retried(item, status.Setback.At, target) {
		status.Setback = nil
	}
	if failure := status.Failure; failure != nil && g.retried(item, failure.At, target) {
		status.Failure = nil
		if task.Every > 0 {
			plan.SetNextTurn(status, failure.At.Time, task.Every)
		}
	}
}

// setbackLasts keeps a when that comes and goes from repeating a failed backup, or a hook, all through a window.
const setbackLasts = 24 * time.Hour

func (g *Gatherer) readDue(item *plan.Item, s subject, task *policy.Task, status *v1alpha1.TaskStatus) {
	isTrue, err := task.When.Bool(s.vars)
	if run := item.Status.Run; run != nil && run.To.Task == task.Name {
		item.Facts.WhenIsTrue = isTrue
	}
	if task.Every == 0 && !isTrue && err == nil {
		status.Failure = nil // There is nothing left to repeat.
	}
	turnHasCome := task.Every > 0 && !g.Plan.Now.Before(plan.TimeOf(status.NextTurn))
	if item.Facts.Unselected || !turnHasCome && (!isTrue || status.Failure != nil) {
		setback, deadline := status.Setback, status.Deadline
		plan.ClearDue(status)
		if isTrue && !item.Facts.Unselected {
			status.Deadline = deadline // The task has failed, and its work is still needed.
			err = readDeadline(s, task, status)
		}
		if setback != nil && g.Plan.Now.Sub(setback.At.Time) < setbackLasts {
			status.Setback = setback
		}
	} else {
		status.DueSince = cmp.Or(status.DueSince, g.Plan.Time())
		err = cmp.Or(err, readDeadline(s, task, status))
	}
	was := status.Unreadable
	status.Unreadable = ""
	// An instance that is still being made has no status to read yet.
	if err != nil && !item.Facts.Unselected && (was != "" || len(item.Facts.Health) == 0) {
		status.Unreadable = "Nothing tells when the task " + task.Name + " must run, because " + text.Scrub(err.Error())
	}
	if status.Unreadable != "" && was == "" {
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsWarning, Reason: "Maintenance" + string(v1alpha1.ReasonExpressionFailed),
			Subject: task.Name, Message: status.Unreadable, Warning: true})
	}
}

// readDeadline keeps the last one that could be read, and the first of one that moves with the time.
func readDeadline(s subject, task *policy.Task, status *v1alpha1.TaskStatus) error {
	if task.Deadline == nil {
		status.Deadline = nil
	}
	if task.Deadline == nil || status.Deadline != nil && task.Deadline.Reads(expr.Now) {
		return nil
	}
	deadline, err := task.Deadline.Time(s.vars)
	if err == nil {
		status.Deadline = new(metav1.NewTime(deadline.UTC()).Rfc3339Copy())
	}
	return err
}
