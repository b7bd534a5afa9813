package run

import (
	"errors"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func triesSmokeTest(pol *policy.Policy, run *v1alpha1.Run) bool {
	return pol.Verify.SmokeTest != nil && plan.Is(run.Kind, plan.Planned) && !run.Skips(v1alpha1.GateHealth)
}

// trySmokeTest runs the Job on the version that the instance has. If it fails there, it could not judge another.
func trySmokeTest(d *driver) (result, error) {
	if hold := d.item.WriteHold(); hold != nil {
		return cancel(hold.Message), nil
	}
	switch signal, err := d.smokeTest(); {
	case err != nil:
		return stay, err
	case signal.Verdict == plan.Healthy:
		return done(TryingSmokeTest), nil
	case signal.Verdict == plan.Unhealthy, d.late():
		return expireSmokeTest(d, signal.Message)
	}
	return stay, nil
}

func expireSmokeTest(d *driver, why string) (result, error) {
	return giveUp(v1alpha1.OutcomeCancelled, v1alpha1.ReasonUnhealthy, d.unchanged("before any change, "+why)), nil
}

func smokeTestActivity(*v1alpha1.Run) (v1alpha1.Reason, string) {
	return "", "the smoke test must pass before the change"
}

// smokeTest runs the policy's Job once before the write, and once in each verification.
// Only a Job whose pod has started can count against the release.
func (d *driver) smokeTest() (plan.Signal, error) {
	test := d.Policy.Verify.SmokeTest
	if test == nil || d.run.SmokeTested || d.Policy.Observe {
		return plan.Signal{Verdict: plan.Healthy}, nil
	}
	unknown := func(message string) plan.Signal {
		return plan.NoEvidence(plan.FromSmokeTest, message)
	}
	instance, err := d.Instance(d.item)
	if instance == nil {
		return unknown("the instance is missing"), err
	}
	vars := d.Vars(instance).With(expr.Target, health.Expectation{Current: d.item.Facts.Values()}.Target())
	namespace, err := work.Namespace(test.Namespace, vars, d.Policy.RecordNamespaceOf(d.item.Namespace))
	if err != nil {
		return unknown("the smoke test: " + err.Error()), nil //nolint:nilerr // It holds this instance alone.
	}
	// A Job that an outage may have failed is run again after it.
	name := names.Work("smoke", d.item.Name, d.run.ID, string(d.run.Phase)+strings.Repeat("+", int(d.run.Outages)))
	label := "the smoke test, Job " + names.Key(namespace, name) + ","
	reader := &work.JobReader{Started: &d.run.SmokeTestStarted}
	spec := work.Spec{Type: cluster.Job, Namespace: namespace, Name: name, Judge: reader.Judge,
		Render: func(job *cluster.Object) error { return work.RenderJob(job, test.Spec, vars, d.Policy.Verify.Timeout) }}
	unsent := d.progress(spec) == work.Progress{}
	state, reason, err := d.ensure(spec)
	// Its time begins with its Job, which is sent only once. An outage has a deadline of its own.
	if unsent && d.progress(spec).SentAt != nil && !d.run.InOutage {
		d.run.Deadline.Time = plan.Latest(d.run.Deadline.Time, d.Plan.Now.Add(d.Policy.Verify.Timeout))
	}
	switch {
	case errors.Is(err, cluster.ErrPending):
		return plan.Signal{}, err
	case err != nil:
		return unknown("the smoke test: " + err.Error()), nil //nolint:nilerr // It holds this instance alone.
	case reader.Idle != "" && (state == work.Failed || d.late()):
		return unknown(label + " " + reader.Idle + work.SeeEvents), nil
	case state == work.Failed:
		return plan.Harm(plan.FromSmokeTest, label+" "+failedWith(reason)), nil
	case state == work.Vanished:
		return unknown(label + " was deleted before its result was read, and is not run again"), nil
	case state != work.Succeeded && d.run.SmokeTestStarted && d.late():
		// It passed before the change, so it now hangs on the release.
		return plan.Harm(plan.FromSmokeTest, label+" has not finished"), nil
	case state != work.Succeeded:
		return unknown(label + " has not finished"), nil
	}
	d.run.SmokeTested = true
	return plan.Signal{Verdict: plan.Healthy}, nil
}
