package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// When is a hook's place in a run.
type When string

// The places, in order.
const (
	Before   When = "Before"
	After    When = "After"
	Rollback When = "Rollback"
	Finally  When = "Finally"
)

const maxHooks = 16

// A Hook is an object that a run waits for.
type Hook struct {
	Work
	Name string
	When When
	// Job is true where the object is judged as a Job, and not by the tests of Work.
	Job bool
	// Timed is true of a resource that a timer owns, so that it goes by itself.
	Timed           bool
	Namespace, Only *expr.Program
	Timeout         time.Duration
}

// HasHooks tells whether the policy has any for a place.
func (p *Policy) HasHooks(when When) bool {
	return slices.ContainsFunc(p.Hooks, func(h Hook) bool { return h.When == when })
}

// HasTimedHooks tells whether the object of any hook or task has a timer.
func (p *Policy) HasTimedHooks() bool {
	return slices.ContainsFunc(p.templates(), func(h Hook) bool { return h.Timed })
}

// Drained is true between a run's Before hooks and its Finally hooks. The instance may have no traffic then, so its metrics prove nothing.
func (p *Policy) Drained(run *v1alpha1.Run) bool { return run.NeedsFinally && p.HasHooks(Finally) }

// HookNamed finds a hook, or returns nil.
func (p *Policy) HookNamed(name string) *Hook {
	if at := slices.IndexFunc(p.Hooks, func(h Hook) bool { return h.Name == name }); at >= 0 {
		return &p.Hooks[at]
	}
	return nil
}

func (f *faults) hooks(specs []v1alpha1.Hook) (hooks []Hook) {
	if len(specs) > maxHooks {
		f.add("spec.hooks", "must be at most 16")
		return nil
	}
	for i, spec := range specs {
		at := index("spec.hooks", i)
		hook := Hook{Name: strings.TrimSpace(spec.Name), When: choice(f, at+".when", spec.When, "", Before, After, Rollback, Finally),
			Timeout: f.period(at+".timeout", spec.Timeout, 10*time.Minute)}
		f.present(at+".name", spec.Name)
		f.present(at+".when", spec.When)
		if slices.ContainsFunc(hooks, func(h Hook) bool { return h.Name == hook.Name }) {
			f.add(at+".name", "another hook is named "+text.Quote(hook.Name))
		}
		vars := []string{expr.Target, expr.Run}
		if hook.When == Finally {
			vars = append(vars, expr.Outcome)
		}
		hook.Only = f.optional(at+".only", spec.Only, expr.Bool, vars...)
		f.exactlyOne(at, "job and resource", spec.Job != nil, spec.Resource != nil)
		f.jobOrResource(&hook, at, spec.Job, spec.Resource, vars...)
		hooks = append(hooks, hook)
	}
	return hooks
}

func (f *faults) jobOrResource(hook *Hook, at string, job *v1alpha1.SmokeTest, resource *v1alpha1.HookResource, vars ...string) {
	switch {
	case job != nil:
		hook.Job, hook.Work = true, Work{Type: cluster.Job, Spec: f.template(at+".job.spec", job.Spec, vars...)}
		hook.Namespace = f.optional(at+".job.namespace", job.Namespace, expr.String)
	case resource != nil:
		hook.Work, hook.Timed = f.work(at+".resource", resource.Task, vars...), !resource.Keep
		hook.Namespace = f.optional(at+".resource.namespace", resource.Namespace, expr.String)
	}
}

// aroundChange compiles what is tried before a change, and what runs around it.
func aroundChange(f *faults, p *Policy) {
	p.Preflight, p.Hooks = f.preflight(p.Spec.Preflight, p.Metrics), f.hooks(p.Spec.Hooks)
}

// Preflight is what must be true before a planned run.
type Preflight struct {
	// Checks read only objects, and MetricChecks also metrics.
	Checks       []NamedTest
	MetricChecks []MetricTest
	// ReadsTarget is true if the result may differ from one target to the next.
	ReadsTarget bool
}

func (f *faults) preflight(specs []v1alpha1.Check, metrics Metrics) (out Preflight) {
	for i, check := range specs {
		if slices.ContainsFunc(specs[:i], func(other v1alpha1.Check) bool { return other.Name == check.Name }) {
			f.add(index("spec.preflight", i)+".name", "another precheck is named "+text.Quote(check.Name))
		}
	}
	out.Checks, out.MetricChecks = f.checks("spec.preflight", specs, metrics)
	for _, check := range out.Checks {
		out.ReadsTarget = out.ReadsTarget || check.Test.Reads(expr.Target)
	}
	for _, check := range out.MetricChecks {
		out.ReadsTarget = out.ReadsTarget || check.Test.Reads(expr.Target)
		if slices.ContainsFunc(check.Test.MetricPaths(), func(path []string) bool { return len(path) > 1 && path[1] == MetricBefore }) {
			f.add("spec.preflight", "the check "+text.Quote(check.Name)+" reads before, which only a run has; use now")
		}
	}
	return out
}
