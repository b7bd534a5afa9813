package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const maxTasks = 16

// A Task is work that comes due on each instance by itself.
type Task struct {
	Name string
	// Every is zero, and When or Deadline nil, where the policy has none.
	Every          time.Duration
	When, Deadline *expr.Program
	Backup         bool

	// Object is made and followed as that of a hook is. It is nil for a task that sets Field to Value.
	Object *Hook
	Field  FieldPath
	Value  *expr.Template
}

// TaskNamed finds a task, or returns nil.
func (p *Policy) TaskNamed(name string) *Task {
	return lookup.First(p.Tasks, func(t Task) bool { return t.Name == name })
}

// TaskTyped finds the task that a person means, in any letter case and also by its name as a target. It returns nil if there is none.
func (p *Policy) TaskTyped(typed string) *Task { return p.TaskNamed(TypedTaskName(p.Spec, typed)) }

// TypedTaskName is TaskTyped for a spec that need not be valid. It is empty if there is no such task.
func TypedTaskName(spec v1alpha1.PolicySpec, typed string) string {
	wanted := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), v1alpha1.TaskTarget)
	for _, task := range spec.Tasks {
		if name := strings.TrimSpace(task.Name); strings.EqualFold(name, wanted) {
			return name
		}
	}
	return ""
}

// templates are the objects of the hooks and of the tasks.
func (p *Policy) templates() []Hook {
	all := slices.Clip(p.Hooks)
	for _, task := range p.Tasks {
		if task.Object != nil {
			all = append(all, *task.Object)
		}
	}
	return all
}

func (f *faults) tasks(p *Policy) (tasks []Task) {
	if len(p.Spec.Tasks) > maxTasks {
		f.add("spec.tasks", fmt.Sprintf("must be at most %d", maxTasks))
		return nil
	}
	for i, spec := range p.Spec.Tasks {
		at := index("spec.tasks", i)
		task := Task{Name: f.word(at+".name", spec.Name), Every: f.period(at+".every", spec.Every, 0), Backup: spec.Backup,
			When: f.optional(at+".when", spec.When, expr.Bool, expr.Related), Deadline: f.deadline(at+".deadline", spec.Deadline)}
		if slices.ContainsFunc(tasks, func(other Task) bool { return strings.EqualFold(other.Name, task.Name) }) {
			f.add(at+".name", "another task is named "+text.Quote(task.Name))
		}
		if spec.Every == "" && strings.TrimSpace(string(spec.When)) == "" {
			f.add(at, `set every or when; for a task that runs only on request, write when: "false"`)
		}
		if spec.Backup && p.Backup == nil {
			f.add(at+".backup", "the policy takes no backups; set spec.backup to a backend, or take this out")
		}
		f.exactlyOne(at, "job, resource and set", spec.Job != nil, spec.Resource != nil, spec.Set != nil)
		if spec.Set == nil {
			task.Object = &Hook{Name: task.Name, Timeout: f.period(at+".timeout", spec.Timeout, time.Hour)}
			f.jobOrResource(task.Object, at, spec.Job, spec.Resource, expr.Target, expr.Run)
			f.endsInTime(at, spec.Job, task.Object.Timeout)
		} else {
			f.set(&task, at, spec)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// deadline takes a time, or its text. A bare date is a subtraction to CEL, and as seconds since 1970 would overrule every tenant.
func (f *faults) deadline(at string, source v1alpha1.Expression) *expr.Program {
	if program, err := expr.Compile(at, string(source), expr.String, expr.Related); err == nil {
		return program
	}
	return f.optional(at, source, expr.Timestamp, expr.Related)
}

// endsInTime refuses a Job that may outlast its run, because the next run would start beside it.
func (f *faults) endsInTime(at string, job *v1alpha1.SmokeTest, timeout time.Duration) {
	var spec struct {
		Seconds float64 `json:"activeDeadlineSeconds"`
	}
	if job != nil && timeout > 0 && json.Unmarshal(job.Spec.Raw, &spec) == nil && spec.Seconds > timeout.Seconds() {
		f.add(at+".timeout", "is "+schedule.FormatDuration(timeout)+", which is less than job.spec.activeDeadlineSeconds; raise it")
	}
}

func (f *faults) set(task *Task, at string, spec v1alpha1.RecurringTask) {
	var err error
	task.Field = f.fieldPath(at+".set.fieldPath", spec.Set.FieldPath)
	task.Value, err = expr.CompileValue(at+".set.value", spec.Set.Value.Raw, expr.Target, expr.Run)
	f.check(at+".set.value", err)
	if spec.Timeout != "" {
		f.add(at+".timeout", "is for a job or a resource; after set, spec.verify.timeout applies")
	}
}
