package run

import (
	"path"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	kinds[v1alpha1.RunTask] = kindRules{due: dueTasks, change: changeOfTask, fail: failTask, ended: noteTask,
		succeed: func(d *driver) result {
			return succeeded("%s is done, and the instance is healthy", plan.Subject(d.run.To))
		}}
}

// dueTasks has the earliest deadline first, and else the policy's order.
func dueTasks(_ work.Context, item *plan.Item) (orders []plan.Order) {
	for _, task := range item.Status.Tasks {
		if task.DueSince != nil {
			order := plan.Scheduled(v1alpha1.Values{Task: task.Name})
			order.Since, order.Deadline = task.DueSince.Time, plan.TimeOf(task.Deadline)
			orders = append(orders, order)
		}
	}
	slices.SortStableFunc(orders, func(a, b plan.Order) int { return target.CompareDeadlines(a.Deadline, b.Deadline) })
	return orders
}

// changeOfTask is a write also for a task that the policy no longer has, so that its stamp still shows whether that has landed.
func changeOfTask(d *driver) change {
	task := d.Policy.TaskNamed(d.run.To.Task)
	if task != nil && task.Object != nil {
		return taskObject{d, task.Object}
	}
	if sent := d.run.Sent; d.run.WrittenAt == nil && (sent == nil || sent.Name != path.Base(d.run.Task.Object)) {
		d.run.Task.Object = "" // The policy has dropped the object before it was asked for.
	}
	return taskWrite{d.writer(), task}
}

// failTask leaves the instance Failed only if it is unhealthy. Nothing is written back, because that would be the task once more.
func failTask(d *driver, problem *plan.Signal) result {
	cause := plan.Subject(d.run.To) + " has failed: " + problem.Message
	if taskUndone(d.run) {
		cause = text.Sentences(d.run.Cause, "it has left the instance unhealthy: "+problem.Message)
	}
	if d.run.Inconclusive = d.changedByOthers(); d.run.Inconclusive {
		cause = text.Then(cause, othersChange)
	}
	if problem.Source == plan.FromTask {
		return finish(v1alpha1.OutcomeFailed, cause)
	}
	return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, cause)
}

const othersChange = "someone else has changed the instance's version or revision meanwhile"

// changedByOthers keeps a tenant's own change from halting a task for all. That change gets its own run after this one.
func (d *driver) changedByOthers() bool { return d.item.Facts.ChangedFrom != v1alpha1.Values{} }

// noteTask spends the task's turn, whatever has come of it.
func noteTask(e *ending) {
	task, now := e.Policy.TaskNamed(e.run.To.Task), e.Plan.Now
	if task == nil {
		return
	}
	status := e.item.KeepTask(task.Name)
	status.Turns++
	deadline := status.Deadline
	plan.ClearDue(status)
	if e.Outcome != v1alpha1.OutcomeSucceeded && e.item.Facts.WhenIsTrue {
		status.Deadline = deadline
	}
	again := "it is not repeated while its when stays true"
	if task.Every > 0 {
		turn := gate.NewTimetables(e.Plan, e.Policy).NextTurn(e.item, e.run.StartedAt.Time, now, task.Every)
		plan.SetNextTurn(status, turn, task.Every)
		again = "it is not repeated before " + text.Time(turn)
	}
	if e.Outcome == v1alpha1.OutcomeSucceeded {
		status.SucceededAt, status.Failure = e.Plan.Time(), nil
		return
	}
	if task.Every > 0 && e.Failure != nil && plan.TaskLeftUnverified(&e.run.RunSummary) {
		status.Failure = nil // The instance's own failure tells of it, and the retry that accepts that must not repeat the task.
		return
	}
	cause := e.Message
	if e.Failure != nil {
		cause = e.Failure.Cause
	}
	status.Failure = &v1alpha1.Setback{At: *e.Plan.Time(), Reason: v1alpha1.ReasonTaskFailed,
		Message: text.Sentences(text.Clip(cause, text.MaxMessage/2), again, advice.Team+" can have it tried again")}
}
