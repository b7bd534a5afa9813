package metrics

import (
	"cmp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// settings has a series for each of the policy's, even at zero.
func (b *builder) settings(p *plan.Plan, items []*plan.Item) {
	waiting, held := map[string]float64{}, map[string]float64{}
	for _, item := range items {
		for _, pending := range item.Status.Pending {
			waiting[pending.Name] += flag(pending.Reason == "")
			held[pending.Name] += flag(pending.Reason != "")
		}
	}
	for _, setting := range p.Policy.Spec.Settings {
		name := strings.TrimSpace(setting.Name)
		b.add(pendingSettings, waiting[name], name, "waiting")
		b.add(pendingSettings, held[name], name, "held")
	}
}

func (b *builder) tasks(p *plan.Plan, items []*plan.Item) {
	for _, spec := range p.Policy.Spec.Tasks {
		name := strings.TrimSpace(spec.Name)
		var due, failing float64
		var longest time.Duration
		var deadline *metav1.Time
		for _, item := range items {
			task := item.Task(name)
			if task == nil {
				continue
			}
			due, failing = due+flag(task.DueSince != nil), failing+flag(task.Failure != nil || task.Unreadable != "")
			if task.DueSince != nil && item.Status.Phase != v1alpha1.PhaseSuspended {
				longest = max(longest, p.Now.Sub(task.DueSince.Time))
			}
			if deadline == nil || task.Deadline.Before(deadline) {
				deadline = task.Deadline
			}
		}
		b.add(tasksDue, due, name)
		b.add(tasksFailing, failing, name)
		b.add(longestDue, longest.Seconds(), name)
		if deadline != nil {
			b.add(taskDeadline, float64(deadline.Unix()), name)
		}
		target := v1alpha1.TaskTarget + name
		b.add(halted, flag(cmp.Or(p.Fleet.Target(target), &v1alpha1.TargetStatus{}).Halted != ""), target)
	}
}
