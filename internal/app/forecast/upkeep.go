package forecast

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// ofSetting is the mark that has the value which the forecast has applied, and ofTask the one that says that a task has run.
func (m marks) ofSetting(name string) string { return m.prefix + "-setting-" + names.Hash(name) }
func (m marks) ofTask(name string) string    { return m.prefix + "-task-" + names.Hash(name) }

// assumeUpkeep has each setting arrive, and each task make its when false for good.
func (s *simulator) assumeUpkeep(spec *v1alpha1.PolicySpec, object *v1alpha1.HookResource) {
	for i, setting := range s.real.Settings {
		if running := spec.Settings[i].Running; setting.Running != nil {
			spec.Settings[i].Running = v1alpha1.Expression(fmt.Sprintf("instance.metadata.?annotations[?%q].orValue(null) != null ? dyn(%s) : dyn(%s\n)",
				s.marks.ofSetting(setting.Name), marked(s.marks.ofSetting(setting.Name)), running))
		}
	}
	for i, task := range s.real.Tasks {
		assumed := &spec.Tasks[i]
		if task.When != nil {
			assumed.When = v1alpha1.Expression(fmt.Sprintf("%s == '' && (%s\n)", marked(s.marks.ofTask(task.Name)), assumed.When))
		}
		if task.Object != nil {
			assumed.Job, assumed.Resource, assumed.Timeout = nil, object, "7d"
		}
	}
}

// showUpkeep makes an instance, and its composite, show that some values have arrived.
// They are set anew, because the store merges a map that the cluster would replace.
func (s *simulator) showUpkeep(objects []*cluster.Object, values v1alpha1.Values) {
	for _, v := range values.Settings.List() {
		for _, o := range objects {
			policy.FieldOf(v).Set(o, o, nil, v.Value)
		}
		cluster.Set(objects[0], cluster.TextOf(v.Value), "metadata", "annotations", s.marks.ofSetting(v.Name))
	}
	if values.Task != "" {
		cluster.Set(objects[0], "done", "metadata", "annotations", s.marks.ofTask(values.Task))
	}
}

// runTask has the object of a task take its time. The instance serves meanwhile.
func (s *simulator) runTask(p *plan.Plan, item *plan.Item, started time.Time) error {
	run := item.Status.Run
	namespace, name := names.Split(run.Task.Object)
	object := cluster.Update(simulatedWork, namespace, name, "", "")
	s.answers[item.Key()] = plan.Latest(s.now, started.Add(s.workTime(item, started)))
	cluster.Set(object, s.answers[item.Key()].Format(time.RFC3339Nano), "status", "doneAt")
	s.store.Put(object)
	return s.reconcile(p, item, false)
}

// nextOpening is when the next window of any instance opens, where a task may have come due by then with no time that tells so.
func (s *simulator) nextOpening(p *plan.Plan) (first time.Time) {
	if !slices.ContainsFunc(s.policy.Tasks, func(t policy.Task) bool { return t.When.Reads(expr.Now) }) {
		return first
	}
	type timetable struct {
		window    string
		calendars plan.CalendarSet
	}
	timetables, known := gate.NewTimetables(p, s.policy), map[timetable]time.Time{}
	for _, item := range p.Items {
		first = earliest(first, lookup.Cached(known, timetable{item.Facts.Window.Value, item.Facts.Calendars}, func() time.Time {
			next, _ := timetables.Of(item).NextAfterCurrent(s.now)
			return next
		}))
	}
	return first
}

// onlyRepeats is true of an instance that waits for nothing but another turn of its tasks. That never ends.
func onlyRepeats(item *plan.Item) bool {
	again := func(to v1alpha1.Values) bool { return item.Task(to.Task) != nil && item.Task(to.Task).NextTurn != nil }
	run := item.Status.Run
	return !item.WantsRelease() && len(item.Orders) == 0 && (run == nil || again(run.To)) &&
		!slices.ContainsFunc(item.Due, func(o plan.Order) bool { return !again(o.To) })
}

// withoutRepeats keeps only the first run of each task on each instance.
func withoutRepeats(runs []Run) []Run {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool {
		key := [2]string{run.Instance, run.To.Task}
		again := run.To.Task != "" && seen[key]
		seen[key] = true
		return again
	})
}
