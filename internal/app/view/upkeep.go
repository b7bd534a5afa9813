package view

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Upkeep counts the instances of a fleet for one setting or one task.
type Upkeep struct {
	// Name is "setting memory" or "task vacuum".
	Name string `json:"name"`
	// Waiting instances have it pending or due. On those that are Held, it has failed or cannot be read.
	Waiting int `json:"waiting"`
	Held    int `json:"held"`
	// NotBefore is the earliest start that any of them has a date for, and Deadline the earliest of a task.
	NotBefore *metav1.Time `json:"notBefore,omitempty"`
	Deadline  *metav1.Time `json:"deadline,omitempty"`
}

func (s *Status) upkeepNamed(name string) *Upkeep {
	at, known := slices.BinarySearchFunc(s.Upkeep, name, func(u Upkeep, name string) int { return cmp.Compare(u.Name, name) })
	if !known {
		s.Upkeep = slices.Insert(s.Upkeep, at, Upkeep{Name: name})
	}
	return &s.Upkeep[at]
}

// addUpkeep counts a record's settings and tasks, and returns those of them that need a person.
func (s *Status) addUpkeep(record *v1alpha1.MaintenanceRecord) (held []Attention) {
	count := func(name string, waits bool, start *metav1.Time, reason v1alpha1.Reason, message string) *Upkeep {
		u := s.upkeepNamed(name)
		if waits {
			u.Waiting++
		}
		if reason != "" {
			u.Held++
			held = append(held, Attention{InstanceOf(record), string(reason), message})
		}
		u.NotBefore = sooner(u.NotBefore, start)
		return u
	}
	for _, p := range record.Status.Pending {
		count("setting "+p.Name, p.Reason == "", p.NotBefore, p.Reason, p.Message)
	}
	for _, task := range record.Status.Tasks {
		reason, message := taskTrouble(task)
		u := count("task "+task.Name, task.DueSince != nil, plan.TaskStart(&record.Status, task), reason, message)
		u.Deadline = sooner(u.Deadline, task.Deadline)
	}
	return held
}

func sooner(a, b *metav1.Time) *metav1.Time {
	if a == nil || b.Before(a) {
		return b
	}
	return a
}

func taskTrouble(task v1alpha1.TaskStatus) (v1alpha1.Reason, string) {
	switch {
	case task.Failure != nil:
		return task.Failure.Reason, task.Failure.Message
	case task.Unreadable != "":
		return v1alpha1.ReasonExpressionFailed, task.Unreadable
	}
	return "", ""
}

// DescribePending words a pending setting, with its date or with what holds it.
func DescribePending(p v1alpha1.PendingSetting) string {
	switch {
	case p.Reason != "":
		return plan.DescribePending(p) + ", held. " + p.Message
	case p.NotBefore != nil:
		return plan.DescribePending(p) + ", not before " + text.Time(p.NotBefore.Time)
	}
	return plan.DescribePending(p)
}

// DescribeTask words where a task stands.
func DescribeTask(task v1alpha1.TaskStatus) string {
	parts := []string{task.Name}
	add := func(words string, at *metav1.Time) {
		if at != nil {
			parts = append(parts, words+" "+text.Time(at.Time))
		}
	}
	add("due since", task.DueSince)
	add("not before", task.NotBefore)
	add("deadline", task.Deadline)
	add("overrules the tenant from", task.DeferralEndsAt)
	add("last done at", task.SucceededAt)
	if task.DueSince == nil {
		add("next due at", task.NextTurn)
		add("then not before", task.NextStart)
	}
	_, trouble := taskTrouble(task)
	return text.Then(strings.Join(parts, ", "), trouble)
}

// Awaited lists the pending settings and the due tasks in few words.
func Awaited(pending []v1alpha1.PendingSetting, tasks []v1alpha1.TaskStatus) (all []string) {
	for _, p := range pending {
		if p.To != nil {
			all = append(all, p.Name+"="+plan.ShowValue(plan.ValueOf(p.To)))
		}
	}
	for _, task := range tasks {
		if task.DueSince != nil {
			all = append(all, "task "+task.Name)
		}
	}
	return all
}
