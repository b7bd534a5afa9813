package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

// Task finds where a task stands on the instance, or returns nil.
func (i *Item) Task(name string) *v1alpha1.TaskStatus {
	return lookup.First(i.Status.Tasks, func(t v1alpha1.TaskStatus) bool { return t.Name == name })
}

// KeepTask is Task, and adds an entry that is missing. The pointer is good until the next call.
func (i *Item) KeepTask(name string) *v1alpha1.TaskStatus {
	if i.Task(name) == nil {
		i.Status.Tasks = append(i.Status.Tasks, v1alpha1.TaskStatus{Name: name})
	}
	return i.Task(name)
}

// SetNextTurn stores when a task is due again.
func SetNextTurn(task *v1alpha1.TaskStatus, at time.Time, every time.Duration) {
	task.NextTurn, task.Every = &metav1.Time{Time: at}, v1alpha1.Duration(schedule.FormatDuration(every))
}

// ClearDue drops all that is stored only while a task is due.
func ClearDue(task *v1alpha1.TaskStatus) {
	task.DueSince, task.NotBefore, task.Deadline, task.DeferralEndsAt, task.Setback = nil, nil, nil, nil, nil
}

// TaskStart is the earliest start of a task's next run, as its record has it. It is nil if there is no date.
func TaskStart(s *v1alpha1.RecordStatus, task v1alpha1.TaskStatus) *metav1.Time {
	if task.DueSince != nil || s.Phase == v1alpha1.PhaseSuspended || s.Failure != nil {
		return task.NotBefore
	}
	return cmp.Or(task.NextStart, task.NextTurn)
}

// DueTasks are the names, as targets, of the tasks that are due on a record.
func DueTasks(s *v1alpha1.RecordStatus) (targets []string) {
	for _, task := range s.Tasks {
		if task.DueSince != nil {
			targets = append(targets, v1alpha1.TaskTarget+task.Name)
		}
	}
	return targets
}

// AwaitsUpkeep tells whether a record has a due task, or a pending setting that is not held.
func AwaitsUpkeep(s *v1alpha1.RecordStatus) bool {
	return len(DueTasks(s)) > 0 || slices.ContainsFunc(s.Pending, func(p v1alpha1.PendingSetting) bool { return p.Reason == "" })
}

// TaskLeftUnverified is true of a task that was carried out, and whose verification has had no evidence either way.
func TaskLeftUnverified(run *v1alpha1.RunSummary) bool {
	return run.Kind == v1alpha1.RunTask && run.Inconclusive &&
		slices.ContainsFunc(run.Phases, func(p v1alpha1.PhaseStart) bool { return p.Phase == v1alpha1.PhaseVerifying })
}
