package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxExtensions is how often a Finally hook gets a new deadline because its object has yet to be made, as after a time without ticks.
const maxExtensions = 3

// noPlace has followHook wait for a hook without making its object.
const noPlace policy.When = ""

var errNotWanted = errors.New("its run has ended")

func (d *driver) runningHook() *v1alpha1.HookRun {
	if n := len(d.run.Hooks); n > 0 && d.run.Hooks[n-1].State == v1alpha1.HookRunning {
		return &d.run.Hooks[n-1]
	}
	return nil
}

// nextHook is the first one of a place that the run has not come to.
func (d *driver) nextHook(when policy.When) *policy.Hook {
	for i, hook := range d.Policy.Hooks {
		begun := func(h v1alpha1.HookRun) bool { return h.Name == hook.Name && h.Round == d.run.HookRound }
		if hook.When == when && !slices.ContainsFunc(d.run.Hooks, begun) {
			return &d.Policy.Hooks[i]
		}
	}
	return nil
}

func (d *driver) hookVars(instance *cluster.Object, when policy.When) expr.Vars {
	run, vars := d.run, d.Vars(instance)
	from, to := run.From, run.To
	// A Rollback hook sees the way back, whoever has asked for it.
	if when == policy.Rollback && run.Phase == v1alpha1.PhaseRollingBack {
		from, to = to, from
	}
	vars[expr.Target] = health.Expectation{Current: d.item.Facts.Values(), Changed: to}.Target()
	vars[expr.Run] = map[string]string{"id": run.ID, "kind": string(run.Kind), "requestedBy": run.RequestedBy, "from": plan.Describe(from)}
	soFar := &v1alpha1.Ending{Outcome: v1alpha1.OutcomeSucceeded} // The metrics may be still to come.
	if run.Phase == v1alpha1.PhaseRollingBack {
		soFar.Outcome = v1alpha1.OutcomeRolledBack
	}
	vars[expr.Outcome] = string(cmp.Or(run.Ending, soFar).Outcome)
	return vars
}

// runHooks moves the hooks of one place on, one after another. Each is stored as running before its object is created.
// It tells whether all are over. Only those of Finally go on after one has failed. The only error is cluster.ErrPending.
func (d *driver) runHooks(when policy.When) (over bool, _ error) {
	instance, err := d.Instance(d.item)
	if instance == nil {
		return false, err
	}
	vars := d.hookVars(instance, when)
	if current := d.runningHook(); current != nil {
		if err := d.followHook(current, d.placeFor(when), vars); err != nil || current.State == v1alpha1.HookRunning {
			return false, err
		}
	}
	for hook := d.nextHook(d.placeFor(when)); hook != nil && (when == policy.Finally || d.failedHook(when) == nil); hook = d.nextHook(when) {
		begun := d.beginHook(hook, vars)
		begun.Round = d.run.HookRound
		d.run.Hooks = append(d.run.Hooks, begun)
		if begun.State == v1alpha1.HookRunning {
			d.run.NeedsFinally = d.run.NeedsFinally || when == policy.Before
			d.run.Deadline, d.item.Moved = metav1.NewTime(d.Plan.Now.Add(hook.Timeout)), true
			return false, nil
		}
	}
	return true, nil
}

// placeFor keeps a policy with mode: Observe from making a hook, unless that takes down what a Before hook has set up.
func (d *driver) placeFor(when policy.When) policy.When {
	setUp := func(h v1alpha1.HookRun) bool { return h.Seen && h.Round == d.run.HookRound }
	if d.Policy.Observe && !d.run.RecordLost && !slices.ContainsFunc(d.run.Hooks, setUp) {
		return noPlace
	}
	return when
}

func (d *driver) beginHook(hook *policy.Hook, vars expr.Vars) v1alpha1.HookRun {
	wanted, err := hook.Only.Bool(vars)
	if hook.Only != nil && err == nil && !wanted {
		return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookSkipped}
	}
	namespace, errNamespace := task.Namespace(hook.Namespace, vars, d.Policy.RecordNamespaceOf(d.item.Namespace))
	if err := cmp.Or(err, errNamespace); err != nil {
		return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookFailed, Message: text.Clip(err.Error(), text.MaxQuoted)}
	}
	name := names.Task("hook", d.item.Name, d.run.ID+strings.Repeat("+", int(d.run.HookRound)), hook.Name)
	return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookRunning, Object: names.Key(namespace, name)}
}

// followHook creates a hook's object once, and reads its result. One from an earlier place is only waited for.
func (d *driver) followHook(current *v1alpha1.HookRun, when policy.When, vars expr.Vars) error {
	hook := d.Policy.HookNamed(current.Name)
	if hook == nil {
		current.State, current.Message = v1alpha1.HookSkipped, "the policy no longer has it"
		return nil
	}
	failWith := func(why string) {
		current.State, current.Message = v1alpha1.HookFailed, text.Clip(hook.Type.Kind+" "+current.Object+" "+why, 2*text.MaxQuoted)
	}
	job := &task.JobReader{Started: &current.Started}
	spec := d.hookTask(hook, current, vars, job)
	unsent := func() bool { return d.progress(spec) == task.Progress{} }
	first, extends := unsent(), d.late() && hook.When == policy.Finally && current.Extensions < maxExtensions
	if hook.When != when || d.late() && !extends && !first {
		spec.Render = func(*cluster.Object) error { return errNotWanted }
	} else if hook.Timed && !current.Seen {
		waits, err := d.giveTimer(&spec, first)
		if waits {
			return err
		}
	}
	state, message, err := d.ensure(spec)
	switch {
	case errors.Is(err, cluster.ErrPending):
		return err
	case hook.When != when && !current.Seen:
		// A create that was already sent may still land.
		if d.run.Ending == nil || d.Plan.Now.Sub(d.run.Ending.At.Time) >= plan.LateWriteGrace {
			current.State, current.Message = v1alpha1.HookSkipped, errNotWanted.Error()
		}
	case err != nil && !errors.Is(err, errNotWanted):
		failWith("cannot be made: " + err.Error())
	case state == task.Succeeded:
		current.State = v1alpha1.HookSucceeded
	case state == task.Failed && job.Idle != "":
		failWith(job.Idle + task.SeeEvents)
	case state == task.Failed:
		failWith("failed (" + message + ")")
	case state == task.Vanished:
		failWith("was deleted before its result was read, and is not made again")
	case first && !unsent():
		d.run.Deadline = metav1.NewTime(d.Plan.Now.Add(hook.Timeout)) // Its time begins with its object.
	case extends && !current.Seen:
		current.Extensions++
		d.run.Deadline = metav1.NewTime(d.Plan.Now.Add(hook.Timeout))
	case d.late() && !current.Seen:
		failWith("was never created; the Events of the policy's Operations may say why")
	case d.late() && job.Idle != "":
		failWith(job.Idle + task.SeeEvents)
	case d.late():
		failWith(fmt.Sprintf("did not finish within %s", schedule.FormatDuration(hook.Timeout)))
	}
	return nil
}

func (d *driver) hookTask(hook *policy.Hook, current *v1alpha1.HookRun, vars expr.Vars, job *task.JobReader) task.Spec {
	spec := task.Spec{Type: hook.Type, Judge: job.Judge}
	spec.Namespace, spec.Name = names.Split(current.Object)
	spec.Render = func(o *cluster.Object) (err error) {
		if !hook.Job {
			o.Object["spec"], err = hook.Spec.Render(vars)
			return err
		}
		// A second pod would run the hook a second time.
		err = task.RenderJob(o, hook.Spec, vars, hook.Timeout)
		if err == nil && cluster.Field(o, "spec", "backoffLimit") == nil {
			cluster.Set(o, int64(0), "spec", "backoffLimit")
		}
		return err
	}
	if !hook.Job {
		spec.Judge = func(o *cluster.Object) (task.State, string, error) {
			state, message, words := task.Judge(hook.Task, vars, o)
			d.quoteTask(state, o, words)
			return state, message, nil
		}
	}
	return spec
}

// failedHook is the first hook of some places that has failed, or nil.
func (d *driver) failedHook(places ...policy.When) *v1alpha1.HookRun {
	for i, ran := range d.run.Hooks {
		if hook := d.Policy.HookNamed(ran.Name); ran.State == v1alpha1.HookFailed && hook != nil && slices.Contains(places, hook.When) {
			return &d.run.Hooks[i]
		}
	}
	return nil
}

// giveTimer has a timer beside a hook's object own it. That has no TTL yet, so the object outlasts a run of any length.
// A hook does not fail for want of its timer: where that is refused or late, the object has no owner.
func (d *driver) giveTimer(spec *task.Spec, mayWait bool) (waits bool, _ error) {
	name, render := names.Task("timer", d.item.Name, spec.Name), spec.Render
	timer, err := d.Reader.Get(cluster.Job, spec.Namespace, name)
	switch _, lacking := errors.AsType[noRights](err); {
	case err != nil:
		return !lacking, err
	case timer != nil:
		spec.Render = func(o *cluster.Object) error {
			o.SetOwnerReferences(cluster.OwnedBy(timer))
			return render(o)
		}
	case mayWait && d.Plan.Now.Before(d.run.Deadline.Add(plan.LateWriteGrace)):
		_, _, refusal := d.ensure(d.HeldTimer(spec.Namespace, name))
		return refusal == nil, nil
	}
	return false, nil
}
