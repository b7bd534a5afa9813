package gather

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readUpkeepEvidence adds what shows that settings or a task have reached the service: in their run, and after one that has failed.
func (g *Gatherer) readUpkeepEvidence(item *plan.Item, s subject) {
	var want v1alpha1.Values
	var restarted, wasTrue bool
	switch run, failed := item.Status.Run, item.Record.Failed; {
	case run != nil && plan.IsUpkeep(run.To):
		item.Facts.Arrived = false
		if run.WrittenAt == nil || !item.Has(plan.Expected(run)) {
			return
		}
		want, restarted, wasTrue = plan.Expected(run), run.Evidence.WentAway, run.Task.WasTrue
	case !item.Changing() && item.FailedInUpkeep():
		want, wasTrue = item.Current(failed.New), failed.Task.WasTrue
		want.Task = failed.New.Task
	default:
		return
	}
	f, shown := &item.Facts, true
	for _, value := range want.Settings.List() {
		shown = g.settingShows(item, s, value, restarted) && shown
	}
	if task := g.Policy.TaskNamed(want.Task); want.Task != "" {
		shown = task != nil && (taskShows(item, s, task) && wasTrue || restarted || g.Policy.ShowsInPods(task.Field))
	}
	f.Arrived = shown && len(f.Health) == 0
}

// settingShows objects while the service reports another value.
func (g *Gatherer) settingShows(item *plan.Item, s subject, value v1alpha1.SettingValue, restarted bool) bool {
	f, field := &item.Facts, policy.FieldOf(value)
	if passedOn, _ := field.Get(s.real()); s.composite != nil && !cluster.SameValue(passedOn, value.Value) {
		f.Health = append(f.Health, plan.NoEvidence(plan.FromCondition, "the setting "+value.Name+" has not reached the composite"))
	}
	setting := g.Policy.SettingOf(value)
	if setting == nil || setting.Running == nil {
		return restarted || g.Policy.ShowsInPods(field)
	}
	if why := notReported(setting, s, value.Value); why != "" {
		f.Health = append(f.Health, plan.NoEvidence(plan.FromRunning, why))
	}
	return true
}

// taskShows tells whether a task's when has turned false. In the task's run it objects until then.
func taskShows(item *plan.Item, s subject, task *policy.Task) bool {
	isTrue, err := task.When.Bool(s.vars)
	signal := plan.Harm(plan.FromTask, "its when is still true")
	if err != nil {
		signal = plan.NoEvidence(plan.FromTask, err.Error())
	}
	// A status from before the task says nothing about it.
	if health.Judge(item.Facts.Health, health.AfterChange).Verdict != plan.Healthy {
		signal.Verdict = plan.Unknown
	}
	if (isTrue || err != nil) && item.Changing() {
		item.Facts.Health = append(item.Facts.Health, signal)
	}
	return !isTrue && err == nil
}
