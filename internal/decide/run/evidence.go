package run

import (
	"cmp"

	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// smokeTestTTL is how long a finished Job stays, unless its template says.
const smokeTestTTL = int64(24 * 60 * 60)

func (v verifier) composed() (problem, says string, err error) {
	if len(v.Policy.Verify.Composed) == 0 {
		return "", "", nil
	}
	composite, err := v.composite()
	signals, pending := health.Composed(v.Reader, composite, v.Policy.Verify.Composed)
	signal := health.Judge(signals, health.AfterChange)
	return signal.Message, signal.Says, cmp.Or(err, pending)
}

func (v verifier) composite() (*cluster.Object, error) {
	if kind := v.Plan.Fleet.Status.Composite; kind != nil {
		return v.Reader.Get(kind.TypeRef, "", v.item.Facts.Composite)
	}
	return v.Instance(v.item)
}

// smokeTest runs the policy's Job once in each verification.
func (v verifier) smokeTest() (state task.State, problem string, err error) {
	test := v.Policy.Verify.SmokeTest
	if test == nil || v.run.SmokeTested || v.Policy.Observe {
		return task.Succeeded, "", nil
	}
	instance, err := v.Instance(v.item)
	if instance == nil {
		return task.Running, "the instance is missing", err
	}
	vars := v.Vars(instance).With(expr.Target, health.Expectation{Current: v.item.Facts.Values(), Changed: plan.Expected(v.run)}.Target())
	// A fault of the template is a problem like any other: it fails the run at its deadline.
	cannot := func(fault error) (task.State, string, error) {
		return task.Running, "the smoke test: " + fault.Error(), nil
	}
	namespace, err := task.Namespace(test.Namespace, vars, v.Policy.RecordNamespaceOf(v.item.Namespace))
	if err != nil {
		return cannot(err)
	}
	name := names.Task("smoke", v.item.Name, v.run.ID, string(v.run.Phase))
	label := "the smoke test, Job " + names.Key(namespace, name) + ","
	job, err := v.Reader.Get(cluster.Job, namespace, name)
	if err != nil {
		return task.Running, "", err
	}
	if job == nil {
		if err := v.startJob(vars, namespace, name); err != nil {
			return cannot(err)
		}
		return task.Running, label + " has not finished", nil
	}
	if failed, _ := cluster.ConditionOf(job, "Failed"); failed.True() {
		return task.Failed, label + " failed (" + text.Clip(failed.Reason, 64) + ")", nil
	}
	if complete, _ := cluster.ConditionOf(job, "Complete"); !complete.True() {
		return task.Running, label + " has not finished", nil
	}
	v.run.SmokeTested = true
	return task.Succeeded, "", nil
}

func (v verifier) startJob(vars expr.Vars, namespace, name string) error {
	if err := v.Rejection(cluster.Job, namespace, name); err != nil {
		return err
	}
	spec, err := v.Policy.Verify.SmokeTest.Spec.Render(vars)
	if err != nil {
		return err
	}
	job, err := v.New(v.item, cluster.Job, namespace, name, spec)
	if err != nil {
		return err
	}
	if cluster.Field(job, "spec", "ttlSecondsAfterFinished") == nil {
		cluster.Set(job, smokeTestTTL, "spec", "ttlSecondsAfterFinished")
	}
	if cluster.Field(job, "spec", "template", "spec", "restartPolicy") == nil {
		cluster.Set(job, "Never", "spec", "template", "spec", "restartPolicy")
	}
	v.item.Send(job, v.Plan.Now)
	return nil
}
