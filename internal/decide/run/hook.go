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
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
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

// hooks runs the hooks of one place.
type hooks struct {
	*driver
	when policy.When
	// vars are set once the instance has been read.
	vars expr.Vars
}

func (d *driver) hooksAt(when policy.When) *hooks { return &hooks{driver: d, when: when} }

func (h *hooks) failed() *v1alpha1.HookRun { return failedHook(h.Policy, h.run, h.when) }

func runningHook(run *v1alpha1.Run) *v1alpha1.HookRun {
	if n := len(run.Hooks); n > 0 && run.Hooks[n-1].State == v1alpha1.HookRunning {
		return &run.Hooks[n-1]
	}
	return nil
}

// next is the first hook of the place that the run has not come to.
func (h *hooks) next() *policy.Hook {
	for i, hook := range h.Policy.Hooks {
		begun := func(ran v1alpha1.HookRun) bool { return ran.Name == hook.Name && ran.Round == h.run.HookRound }
		if hook.When == h.when && !slices.ContainsFunc(h.run.Hooks, begun) {
			return &h.Policy.Hooks[i]
		}
	}
	return nil
}

func (h *hooks) hookVars(instance *cluster.Object) expr.Vars {
	run, vars := h.run, h.Vars(instance)
	from, to := run.From, run.To
	// A Rollback hook sees the way back, whoever has asked for it.
	if h.when == policy.Rollback && run.Phase == v1alpha1.PhaseRollingBack {
		from, to = to, from
	}
	vars[expr.Target] = health.Expectation{Current: h.item.Facts.Values(), Changed: to}.Target()
	vars[expr.Run] = map[string]string{"id": run.ID, "kind": string(run.Kind), "requestedBy": run.RequestedBy, "from": plan.Describe(from),
		"task": run.To.Task}
	soFar := &v1alpha1.Ending{Outcome: v1alpha1.OutcomeSucceeded} // The metrics may be still to come.
	if run.Phase == v1alpha1.PhaseRollingBack {
		soFar.Outcome = v1alpha1.OutcomeRolledBack
	}
	vars[expr.Outcome] = string(cmp.Or(run.Ending, soFar).Outcome)
	return vars
}

// awaitRunning follows the hook that has begun, and tells whether none is running any more. The only error is cluster.ErrPending.
func (h *hooks) awaitRunning(place policy.When) (over bool, _ error) {
	instance, err := h.Instance(h.item)
	if instance == nil {
		return false, err
	}
	h.vars = h.hookVars(instance)
	if current := runningHook(h.run); current != nil {
		err = h.followHook(current, place)
	}
	return err == nil && runningHook(h.run) == nil, err
}

// runThen moves the hooks on, one after another, and asks next once all are over. Each is stored as running before its object is created.
// Only those of Finally go on after one has failed. The only error is cluster.ErrPending.
func (h *hooks) runThen(next func() result) (result, error) {
	over, err := h.awaitRunning(h.place())
	if !over {
		return stay, err
	}
	run := h.run
	for hook := h.next(); hook != nil && h.place() != noPlace && (h.when == policy.Finally || h.failed() == nil); hook = h.next() {
		begun := h.beginHook(hook)
		begun.Round = run.HookRound
		run.Hooks = append(run.Hooks, begun)
		if begun.State == v1alpha1.HookRunning {
			run.NeedsFinally = run.NeedsFinally || h.when == policy.Before
			run.Deadline, h.item.Moved = metav1.NewTime(h.Plan.Now.Add(hook.Timeout)), true
			return stay, nil
		}
	}
	return next(), nil
}

// place keeps a policy with mode: Observe from making a hook, unless that takes down what a Before hook has set up.
func (h *hooks) place() policy.When {
	setUp := func(ran v1alpha1.HookRun) bool { return ran.Seen && ran.Round == h.run.HookRound }
	if h.Policy.Observe && !h.run.RecordLost && !slices.ContainsFunc(h.run.Hooks, setUp) {
		return noPlace
	}
	return h.when
}

func (h *hooks) beginHook(hook *policy.Hook) v1alpha1.HookRun {
	wanted, err := hook.Only.Bool(h.vars)
	if hook.Only != nil && err == nil && !wanted {
		return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookSkipped}
	}
	namespace, errNamespace := work.Namespace(hook.Namespace, h.vars, h.Policy.RecordNamespaceOf(h.item.Namespace))
	if err := cmp.Or(err, errNamespace); err != nil {
		return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookFailed, Message: text.Clip(err.Error(), text.MaxQuoted)}
	}
	name := names.Work("hook", h.item.Name, h.run.ID+strings.Repeat("+", int(h.run.HookRound)), hook.Name)
	return v1alpha1.HookRun{Name: hook.Name, State: v1alpha1.HookRunning, Object: names.Key(namespace, name)}
}

// followHook creates a hook's object once, and reads its result. One from an earlier place is only waited for.
func (h *hooks) followHook(current *v1alpha1.HookRun, when policy.When) error {
	hook := h.Policy.HookNamed(current.Name)
	if hook == nil {
		current.State, current.Message = v1alpha1.HookSkipped, "the policy no longer has it"
		return nil
	}
	failWith := func(why string) {
		current.State, current.Message = v1alpha1.HookFailed, text.Clip(hook.Type.Kind+" "+current.Object+" "+why, 2*text.MaxQuoted)
	}
	job := &work.JobReader{Started: &current.Started}
	spec := h.hookSpec(hook, current.Object, job)
	unsent := func() bool { return h.progress(spec) == work.Progress{} }
	first, extends := unsent(), h.late() && hook.When == policy.Finally && current.Extensions < maxExtensions
	if hook.When != when || h.late() && !extends && !first {
		spec.Render = func(*cluster.Object) error { return errNotWanted }
	} else if hook.Timed && !current.Seen {
		waits, err := h.giveTimer(&spec, first)
		if waits {
			return err
		}
	}
	state, message, err := h.ensure(spec)
	switch {
	case errors.Is(err, cluster.ErrPending):
		return err
	case hook.When != when && !current.Seen:
		// A create that was already sent may still land.
		if h.run.Ending == nil || h.Plan.Now.Sub(h.run.Ending.At.Time) >= plan.LateWriteGrace {
			current.State, current.Message = v1alpha1.HookSkipped, errNotWanted.Error()
		}
	case err != nil && !errors.Is(err, errNotWanted):
		failWith("cannot be made: " + err.Error())
	case state == work.Succeeded:
		current.State = v1alpha1.HookSucceeded
	case state == work.Failed && job.Idle != "":
		failWith(job.Idle + work.SeeEvents)
	case state == work.Failed:
		failWith(failedWith(message))
	case state == work.Vanished:
		failWith("was deleted before its result was read, and is not made again")
	case first && !unsent():
		h.run.Deadline = metav1.NewTime(h.Plan.Now.Add(hook.Timeout)) // Its time begins with its object.
	case extends && !current.Seen:
		current.Extensions++
		h.run.Deadline = metav1.NewTime(h.Plan.Now.Add(hook.Timeout))
	case h.late() && !current.Seen:
		failWith("was never created; the Events of the policy's Operations may say why")
	case h.late() && job.Idle != "":
		failWith(job.Idle + work.SeeEvents)
	case h.late():
		failWith(fmt.Sprintf("did not finish within %s", schedule.FormatDuration(hook.Timeout)))
	}
	return nil
}

func (h *hooks) hookSpec(hook *policy.Hook, object string, job *work.JobReader) work.Spec {
	spec := work.Spec{Type: hook.Type, Judge: job.Judge}
	spec.Namespace, spec.Name = names.Split(object)
	spec.Render = func(o *cluster.Object) (err error) {
		if !hook.Job {
			o.Object["spec"], err = hook.Spec.Render(h.vars)
			return err
		}
		// A second pod would run the hook a second time.
		err = work.RenderJob(o, hook.Spec, h.vars, hook.Timeout)
		if err == nil && cluster.Field(o, "spec", "backoffLimit") == nil {
			cluster.Set(o, int64(0), "spec", "backoffLimit")
		}
		return err
	}
	if !hook.Job {
		spec.Judge = func(o *cluster.Object) (work.State, string, error) {
			state, message, words := work.Judge(hook.Work, h.vars, o)
			h.quoteWork(state, o, words)
			return state, message, nil
		}
	}
	return spec
}

// failedHook is the first hook of some places that has failed, or nil.
func failedHook(pol *policy.Policy, run *v1alpha1.Run, places ...policy.When) *v1alpha1.HookRun {
	for i, ran := range run.Hooks {
		if hook := pol.HookNamed(ran.Name); ran.State == v1alpha1.HookFailed && hook != nil && slices.Contains(places, hook.When) {
			return &run.Hooks[i]
		}
	}
	return nil
}

// giveTimer has a timer beside a hook's object own it. That has no TTL yet, so the object outlasts a run of any length.
// A hook does not fail for want of its timer: where that is refused or late, the object has no owner.
func (h *hooks) giveTimer(spec *work.Spec, mayWait bool) (waits bool, _ error) {
	name, render := names.Work("timer", h.item.Name, spec.Name), spec.Render
	timer, err := h.Reader.Get(cluster.Job, spec.Namespace, name)
	switch {
	case err != nil:
		return !lacksRights(err), err
	case timer != nil:
		spec.Render = func(o *cluster.Object) error {
			o.SetOwnerReferences(cluster.OwnedBy(timer))
			return render(o)
		}
	case mayWait && h.Plan.Now.Before(h.run.Deadline.Add(plan.LateWriteGrace)):
		_, _, refusal := h.ensure(h.HeldTimer(spec.Namespace, name))
		return refusal == nil, nil
	}
	return false, nil
}

// failedWith words the failure of an object, which need not give a reason.
func failedWith(reason string) string {
	if reason == "" {
		return "failed"
	}
	return "failed (" + reason + ")"
}
