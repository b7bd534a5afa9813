package run

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A taskObject is the job or the resource of a task. Its change has landed once it exists.
type taskObject struct {
	*driver
	template *policy.Hook
}

// locate names the object after the run, so that it is found again although no record has stored that.
// It returns nil while the instance cannot be read. An error is cluster.ErrPending, or says why the object has no place.
func (t taskObject) locate() (*hooks, error) {
	instance, err := t.Instance(t.item)
	if instance == nil {
		return nil, err
	}
	h := t.hooksAt(noPlace)
	h.vars = h.hookVars(instance)
	if t.run.Task.Object == "" {
		namespace, err := work.Namespace(t.template.Namespace, h.vars, t.Policy.RecordNamespaceOf(t.item.Namespace))
		if err != nil {
			return nil, err
		}
		t.run.Task.Object = names.Key(namespace, names.Work("task", t.item.Name, t.run.ID, t.template.Name))
	}
	return h, nil
}

func (t taskObject) hasLanded() (bool, error) {
	h, err := t.locate()
	if h == nil {
		return false, pendingOnly(err)
	}
	spec := h.hookSpec(t.template, t.run.Task.Object, nil)
	object, err := t.Reader.Get(spec.Type, spec.Namespace, spec.Name)
	return object != nil || t.progress(spec).Seen, err
}

func (t taskObject) send() (result, error) {
	h, err := t.locate()
	if h != nil {
		t.run.Task.WasTrue = t.item.Facts.WhenIsTrue
		err = t.create(h)
	}
	if err != nil && pendingOnly(err) == nil {
		return t.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonWriteRejected,
			t.unchanged(plan.Subject(t.run.To)+" cannot be started: "+text.Clip(err.Error(), text.MaxMessage/2))), nil
	}
	return stay, err
}

func (t taskObject) create(h *hooks) error {
	spec := h.hookSpec(t.template, t.run.Task.Object, &work.JobReader{Started: &t.run.Task.Started})
	if t.template.Timed {
		if waits, err := h.giveTimer(&spec, t.progress(spec) == work.Progress{}); waits {
			return err
		}
	}
	_, _, err := t.ensure(spec)
	return err
}

// rejection is empty, because send finds that of the object.
func (taskObject) rejection() string { return "" }

func (t taskObject) whyNotLanded() string {
	return t.template.Type.Kind + " " + t.run.Task.Object + " was never created; the Events of the policy's Operations may say why"
}

func pendingOnly(err error) error {
	if errors.Is(err, cluster.ErrPending) {
		return err
	}
	return nil
}

func makesObject(_ *policy.Policy, run *v1alpha1.Run) bool { return run.Task.Object != "" }

// startTaskClock gives the stage the task's own timeout.
func startTaskClock(d *driver) {
	if t, isObject := changeOfTask(d).(taskObject); isObject {
		d.run.Deadline = metav1.NewTime(d.Plan.Now.Add(t.template.Timeout))
	}
}

// followTask waits for the object's result. Only one that has shown its own failure counts against the task.
func followTask(d *driver) (result, error) {
	t, isObject := changeOfTask(d).(taskObject)
	if !isObject {
		return awaitDroppedTask(d)
	}
	h, err := t.locate()
	if h == nil {
		return stay, err
	}
	job := &work.JobReader{Started: &d.run.Task.Started}
	spec := h.hookSpec(t.template, d.run.Task.Object, job)
	object, err := d.Reader.Get(spec.Type, spec.Namespace, spec.Name)
	what := spec.Type.Kind + " " + d.run.Task.Object + " "
	switch {
	case err != nil, object == nil && d.Plan.Now.Sub(d.run.PhaseSince.Time) < cacheLag:
		return stay, err
	case object == nil:
		return t.undone(what+"was deleted before its result was read", taskInDoubt)
	}
	state, message, err := spec.Judge(object)
	overdue := what + "did not finish within " + schedule.FormatDuration(t.template.Timeout)
	switch {
	case err != nil, state == work.Running && !d.late():
		return stay, err
	case state == work.Succeeded:
		d.run.Evidence.ArrivedAt, d.run.EvidenceFrom = d.Plan.Time(), *d.run.WrittenAt
		return done(RunningTask), nil
	case job.Idle != "":
		return taskInDoubt(d, what+job.Idle+work.SeeEvents)
	case state == work.Failed:
		return t.undone(what+failedWith(message), taskFailed)
	case t.template.Job:
		return t.undone(overdue, taskFailed)
	}
	return t.undone(overdue, taskInDoubt)
}

// awaitDroppedTask keeps the next run off an instance on which a task that was renamed or removed may still be at work.
// Of its kind nothing is known, so only a Job can end that wait early.
func awaitDroppedTask(d *driver) (result, error) {
	ended := d.late()
	if slices.ContainsFunc(d.Policy.Creates(), func(c policy.Created) bool { return c.Type == cluster.Job && !c.OnRequest }) {
		namespace, name := names.Split(d.run.Task.Object)
		job, err := d.Reader.Get(cluster.Job, namespace, name)
		if err != nil && !lacksRights(err) {
			return stay, err
		} else if job != nil {
			state, _, _ := (&work.JobReader{Started: &d.run.Task.Started}).Judge(job)
			ended = ended || state != work.Running
		}
	}
	if ended {
		return taskObject{driver: d}.undone("the policy no longer has it", taskInDoubt)
	}
	d.item.SetMessage("", "the policy no longer has "+plan.Subject(d.run.To)+", but "+d.run.Task.Object+
		" may be at work until "+text.Time(d.run.Deadline.Time))
	return stay, nil
}

// cacheLag is how long a tick may miss an object that a watch has seen.
const cacheLag = 30 * time.Second

// undone ends a run whose object has not succeeded. The task is not blamed if the instance was stopped or the fleet has an outage.
// An instance that is not healthy is verified first, or a task that hangs would take down one after another.
func (t taskObject) undone(why string, end func(*driver, string) (result, error)) (result, error) {
	if f := &t.item.Facts; f.ScaledToZero || f.SuspendedBy != "" || f.Deleting || t.Plan.Fleet.Status.Outage.Lasts() {
		return taskInDoubt(t.driver, why+", but the instance was stopped or there is an outage")
	}
	if t.changedByOthers() {
		return taskInDoubt(t.driver, why+", but "+othersChange)
	}
	r, err := end(t.driver, why)
	if health.Is(plan.Healthy, t.item, health.BeforeRun) {
		return r, err
	}
	t.run.Cause = text.Clip(r.end.Message, text.MaxMessage/3)
	return divert(Verifying), err
}

// taskUndone is true of a run that is verified although its object has not succeeded. Its cause says how that has ended.
func taskUndone(run *v1alpha1.Run) bool { return run.To.Task != "" && run.Cause != "" }

func taskFailed(d *driver, why string) (result, error) {
	return finish(v1alpha1.OutcomeFailed, plan.Subject(d.run.To)+" has failed: "+why), nil
}

// taskInDoubt ends a run that has no evidence either way. That is not held against the task.
func taskInDoubt(d *driver, why string) (result, error) {
	d.run.Inconclusive = true
	return finish(v1alpha1.OutcomeFailed, "it is not known whether "+plan.Subject(d.run.To)+" was done: "+why), nil
}

func taskActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return "", "waiting for " + plan.Subject(run.To) + ", " + run.Task.Object
}
