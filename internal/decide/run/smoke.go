package run

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// smokeTestTTL is how long a finished Job stays, unless its template says.
const smokeTestTTL = int64(24 * 60 * 60)

// smokeTest runs the policy's Job once in each verification. Only a Job that has failed is Unhealthy.
func (d *driver) smokeTest() (plan.Signal, error) {
	test := d.Policy.Verify.SmokeTest
	if test == nil || d.run.SmokeTested || d.Policy.Observe {
		return plan.Signal{Verdict: plan.Healthy}, nil
	}
	unknown := func(message string) plan.Signal {
		return plan.Signal{Source: plan.FromSmokeTest, Verdict: plan.Unknown, Message: message}
	}
	instance, err := d.Instance(d.item)
	if instance == nil {
		return unknown("the instance is missing"), err
	}
	vars := d.Vars(instance).With(expr.Target, health.Expectation{Current: d.item.Facts.Values(), Changed: plan.Expected(d.run)}.Target())
	namespace, err := task.Namespace(test.Namespace, vars, d.Policy.RecordNamespaceOf(d.item.Namespace))
	if err != nil {
		return unknown("the smoke test: " + err.Error()), nil //nolint:nilerr // It holds this instance alone.
	}
	// A Job that an outage may have failed is run again after it.
	name := names.Task("smoke", d.item.Name, d.run.ID, string(d.run.Phase)+strings.Repeat("+", int(d.run.Outages)))
	label := "the smoke test, Job " + names.Key(namespace, name) + ","
	created := slices.Contains(d.Plan.Ledger.CreatedJobs, ledger.Key(cluster.Job.Kind, namespace, name))
	state, reason, err := d.ensure(task.Spec{Type: cluster.Job, Namespace: namespace, Name: name, Judge: judgeJob,
		Render: func(job *cluster.Object) error { return d.renderJob(job, vars) }}, &created)
	switch {
	case errors.Is(err, cluster.ErrPending):
		return plan.Signal{}, err
	case err != nil:
		return unknown("the smoke test: " + err.Error()), nil //nolint:nilerr // It holds this instance alone.
	case state == task.Failed:
		return plan.Signal{Source: plan.FromSmokeTest, Verdict: plan.Unhealthy, Message: label + " failed (" + reason + ")"}, nil
	case state == task.Vanished:
		return unknown(label + " was deleted before its result was read, and is not run again"), nil
	case state != task.Succeeded:
		return unknown(label + " has not finished"), nil
	}
	d.run.SmokeTested = true
	return plan.Signal{Verdict: plan.Healthy}, nil
}

func judgeJob(job *cluster.Object) (task.State, string, error) {
	if failed, _ := cluster.ConditionOf(job, "Failed"); failed.True() {
		return task.Failed, text.Clip(failed.Reason, 64), nil
	}
	if complete, _ := cluster.ConditionOf(job, "Complete"); complete.True() {
		return task.Succeeded, "", nil
	}
	return task.Running, "", nil
}

func (d *driver) renderJob(job *cluster.Object, vars expr.Vars) (err error) {
	if job.Object["spec"], err = d.Policy.Verify.SmokeTest.Spec.Render(vars); err != nil {
		return err
	}
	byDefault := func(value any, path ...string) {
		if cluster.Field(job, path...) == nil {
			cluster.Set(job, value, path...)
		}
	}
	timeout := int64(d.Policy.Verify.Timeout / time.Second)
	byDefault(smokeTestTTL, "spec", "ttlSecondsAfterFinished")
	// Kubernetes deletes a finished Job after its TTL, and its result must still be there for the next tick.
	if ttl, _ := strconv.ParseFloat(fmt.Sprint(cluster.Field(job, "spec", "ttlSecondsAfterFinished")), 64); ttl < float64(timeout) {
		cluster.Set(job, timeout, "spec", "ttlSecondsAfterFinished")
	}
	// A Job that hangs would never finish, and so never be deleted.
	byDefault(timeout, "spec", "activeDeadlineSeconds")
	byDefault("Never", "spec", "template", "spec", "restartPolicy")
	return nil
}
