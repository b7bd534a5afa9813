package plan

import (
	"cmp"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Goal is what a run is for: the release, the settings, or one task. What fails for one goal does not hold another.
// The settings and the tasks are an instance's upkeep, which goes through no rollout.
type Goal string

// The goals, beside that of each task, which is its name as a target.
const (
	Release  Goal = "release"
	Settings Goal = "settings"
)

// GoalOf is Release also for a run that has no values.
func GoalOf(v v1alpha1.Values) Goal {
	switch {
	case v.Task != "":
		return Goal(v1alpha1.TaskTarget + v.Task)
	case !v.Settings.IsZero():
		return Settings
	}
	return Release
}

// IsUpkeep is true of the values of settings, and of a task.
func IsUpkeep(v v1alpha1.Values) bool { return v.Task != "" || !v.Settings.IsZero() }

// SetsFields is false of a task, which leaves no value that must stay.
func SetsFields(v v1alpha1.Values) bool { return v != v1alpha1.Values{} && v.Task == "" }

// IsTask tells a task from a version or a revision, among the names of targets.
func IsTask(target string) bool { return strings.HasPrefix(target, v1alpha1.TaskTarget) }

// plannedKind is that of the planned run for some values.
func plannedKind(to v1alpha1.Values) v1alpha1.RunKind {
	switch {
	case to.Task != "":
		return v1alpha1.RunTask
	case !to.Settings.IsZero():
		return v1alpha1.RunReconfigure
	}
	return v1alpha1.RunUpgrade
}

// Subject names a planned run in a sentence.
func Subject(to v1alpha1.Values) string {
	switch {
	case to.Task != "":
		return "the " + Describe(to)
	case !to.Settings.IsZero():
		return "the change to " + Describe(to)
	}
	return "the upgrade to " + Describe(to)
}

// DueFor is the instance's order of upkeep for a goal.
func (i *Item) DueFor(goal Goal) (Order, bool) {
	for _, orders := range [][]Order{i.Orders, i.Due} {
		for _, order := range orders {
			if goal != Release && GoalOf(order.To) == goal {
				return order, true
			}
		}
	}
	return Order{}, false
}

// SetbackOf is the failed attempt at a goal, or nil.
func (i *Item) SetbackOf(to v1alpha1.Values) *v1alpha1.Setback {
	switch {
	case to.Task != "":
		return cmp.Or(i.Task(to.Task), &v1alpha1.TaskStatus{}).Setback
	case !to.Settings.IsZero():
		return i.Status.SettingsSetback
	}
	return i.Status.Setback
}

// SetSetback stores or clears that.
func (i *Item) SetSetback(to v1alpha1.Values, setback *v1alpha1.Setback) {
	switch {
	case to.Task != "":
		i.KeepTask(to.Task).Setback = setback
	case !to.Settings.IsZero():
		i.Status.SettingsSetback = setback
	default:
		i.Status.Setback = setback
	}
}

// FailedInUpkeep is true of an instance that a setting or a task has left Failed. That says nothing about its release.
func (i *Item) FailedInUpkeep() bool {
	return i.Status.Failure != nil && i.Record.Failed != nil && IsUpkeep(i.Record.Failed.New)
}

// ReleaseInconclusive is Inconclusive, unless that run was upkeep.
func (i *Item) ReleaseInconclusive() bool { return i.Inconclusive() && !i.FailedInUpkeep() }
