package run

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// followOutage puts a verification's deadline off while the fleet has an outage, and gives it its whole time back afterwards.
// It tells whether the run has waited for outages as long as it may.
func (d *driver) followOutage() (timedOut bool) {
	run, outage, verify := d.run, d.Plan.Fleet.Status.Outage, d.Policy.Verify
	switch {
	case outage.Lasts():
		// Outages that follow one another share one timeout.
		limit := outage.Since.Add(verify.Outage.Timeout)
		if run.Outages > 0 {
			limit = run.PhaseSince.Add(verify.Timeout + verify.Outage.Timeout)
		}
		run.InOutage, run.Deadline = true, metav1.NewTime(limit)
		return d.late()
	case run.InOutage && outage != nil && outage.TimedOut:
		return true
	case run.InOutage:
		run.InOutage, run.Deadline = false, metav1.NewTime(d.Plan.Now.Add(verify.Timeout))
		run.Outages, run.SmokeTestStarted = run.Outages+1, false
	}
	return false
}

// leftToTick is true of a watch in a fleet that may have an outage. It sees one instance, so it fails none.
func (d *driver) leftToTick() bool {
	outage := d.Policy.Verify.Outage
	return !d.Plan.Can.SeeFleet && outage.Enabled && int(d.Plan.Fleet.Status.Counts.Instances) > outage.Minimum
}

// inconclusive ends a verification that has no evidence either way. Nothing is written back, and an upgrade is not held against its target.
func (d *driver) inconclusive(problem *plan.Signal) result {
	run := d.run
	cause := fmt.Sprintf("it is not known whether %s works, so it stays: %s", cmp.Or(plan.Describe(plan.Expected(run)), "the restore"), problem.Message)
	_, removed := d.removed()
	switch {
	case !d.removalsAccepted(run.To.Revision, removed) && run.Phase != v1alpha1.PhaseRollingBack:
		return d.failForRemovals()
	case plan.Is(run.Kind, plan.Foreign) && problem.Source == plan.FromArrival:
		return finish(v1alpha1.OutcomeCancelled, fmt.Sprintf("someone else set %s and the instance is healthy, but %s", plan.Describe(run.To), problem.Message))
	case run.Phase == v1alpha1.PhaseRollingBack:
		cause = run.Cause + "; it was written back, but " + cause
	case run.Kind == v1alpha1.RunRollback:
		d.block(run.From, v1alpha1.ReasonRolledBack)
	default:
		run.Inconclusive = run.Kind == v1alpha1.RunUpgrade
	}
	// Only a run has a smoke test, so nothing later makes up for that.
	unread := d.Policy.Verify.SmokeTest != nil && !run.SmokeTested
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonInconclusive, Cause: cause, Recoverable: !unread, AwaitsArrival: d.awaitsArrival() && !plan.Is(run.Kind, plan.Foreign)})
}

// stillUnhealthy ends a hotfix that has not cured an instance. That is not held against its target, and going back would not help.
func (d *driver) stillUnhealthy(problem *plan.Signal) result {
	d.run.Inconclusive = true
	return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, fmt.Sprintf("%s failed verification: %s; it was not rolled back, because it was already down on %s",
		plan.Describe(d.run.To), problem.Message, plan.Describe(d.run.From)))
}

// metricsMayYetTell is true while a verdict of the metrics would rest on too little: they have not been settled
// for stableFor, or they were bad until the query failed, and may be read again.
func (d *driver) metricsMayYetTell(signal plan.Signal) bool {
	run, verify, now := d.run, d.Policy.Verify, d.Plan.Now
	written := health.CountsFrom(run.Evidence, cmp.Or(run.RolledBackAt, run.WrittenAt, &run.PhaseSince).Time)
	found := cmp.Or(d.item.Status.Metrics, &v1alpha1.MetricFinding{})
	return signal.Source == plan.FromMetric &&
		(now.Before(written.Add(verify.Settle()+verify.StableFor)) || found.WasUnhealthy && now.Before(run.Deadline.Add(verify.Timeout)))
}

// concludeLate makes an inconclusive upgrade a failed one once it has stayed unhealthy.
// It is not rolled back, because the new version may have run for long.
func (d *driver) concludeLate() {
	item, failure, change := d.item, d.item.Status.Failure, d.item.Record.Change
	signal := health.Of(item, health.Recovery)
	// Ill health that begins after the watch is no longer held against the release.
	if signal.Verdict != plan.Unhealthy || signal.Rolling || change == nil || !change.Inconclusive || !item.Watched(d.Plan.Now) && failure.UnhealthySince == nil || !item.Has(change.To) {
		failure.UnhealthySince = nil
		return
	}
	failure.UnhealthySince = cmp.Or(failure.UnhealthySince, d.Plan.Time())
	if d.Plan.Now.Sub(failure.UnhealthySince.Time) < health.Patience(d.Policy, item, signal) {
		return
	}
	failure.Reason, failure.AwaitsArrival, item.Moved = v1alpha1.ReasonVerificationFailed, false, true
	failure.Cause = text.Clip(fmt.Sprintf("%s turned out to be unhealthy after its run had ended, so it was not rolled back: %s", plan.Describe(change.To), signal.Message), text.MaxMessage)
	d.block(change.To, v1alpha1.ReasonVerificationFailed)
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "MaintenanceVerificationFailed", Target: plan.Describe(change.To), Message: failure.Cause, Warning: true})
}

// awaitsBaseline says why an upgrade may not be written yet, or nothing if it may. The values from before are stored ahead of the write.
func (d *driver) awaitsBaseline() string {
	run := d.run
	if run.Kind != v1alpha1.RunUpgrade || run.Before != nil || len(d.Policy.Verify.MetricChecks) == 0 || d.Plan.Can.AssumeMetrics {
		return ""
	}
	storeBaseline(d)
	if run.Before != nil {
		return "its metrics are being stored"
	} else if run.Skips(v1alpha1.GateHealth) {
		return ""
	}
	return cmp.Or(d.item.Facts.NoBaseline, "the next tick reads its metrics")
}

func storeBaseline(d *driver) {
	if f := &d.item.Facts; d.run.Kind == v1alpha1.RunUpgrade && (f.NoBaseline == "" || d.run.Skips(v1alpha1.GateHealth)) {
		if d.run.Before == nil {
			d.run.Before = f.Baseline
		}
		d.noteBefore()
	}
}
