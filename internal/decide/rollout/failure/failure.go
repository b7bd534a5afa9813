// Package failure counts what has gone wrong against its target: in a run, in the watch after it, or by a revert.
package failure

import (
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Counter holds failures against their targets, on the fleet.
type Counter struct {
	plan   *plan.Plan
	policy *policy.Policy
	halts  halt.Halts
	// mayBeOutage looks at the whole fleet, so it is asked once.
	mayBeOutage func() string
}

// NewCounter counts into the plan's fleet.
func NewCounter(p *plan.Plan, pol *policy.Policy, halts halt.Halts) *Counter {
	return &Counter{plan: p, policy: pol, halts: halts, mayBeOutage: sync.OnceValue(func() string { return health.MayBeOutage(p, pol) })}
}

// Count holds against their targets the failures that an instance's record shows.
// The record is the source, so the fleet cannot lose one for good, and counts each once.
func (c *Counter) Count(item *plan.Item) {
	if run := item.Status.Run; run != nil && (run.Phase == v1alpha1.PhaseRollingBack || failedBeforeFinally(run)) {
		c.countFailure(item, run.To, ofRun(run.ID, c.plan.Now, ""))
	}
	// Evidence against an inconclusive upgrade may come after its end.
	change, failure := item.Record.Change, item.Status.Failure
	if change != nil && change.Inconclusive && failure != nil && failure.UnhealthySince != nil && !item.Inconclusive() {
		c.countFailure(item, change.To, ofRun(change.Run, failure.UnhealthySince.Time, "turned out to be unhealthy after an inconclusive run"))
	}
	c.forgetMendedTasks(item)
	for _, change := range item.Record.FailedTargets {
		if mended(item, change.To.Task, change.FinishedAt) {
			continue
		}
		if len(change.Removed) > 0 {
			c.countRemoval(item, change)
		}
		c.countFailure(item, change.To, ofRun(change.Run, change.FinishedAt, ""))
	}
}

// mended tells whether a task has succeeded on an instance since a time.
func mended(item *plan.Item, task string, since time.Time) bool {
	status := item.Task(task)
	return status != nil && plan.TimeOf(status.SucceededAt).After(since)
}

// forgetMendedTasks keeps the rare failures of a task from adding up over the years. It lifts no halt.
func (c *Counter) forgetMendedTasks(item *plan.Item) {
	for _, task := range item.Status.Tasks {
		status := c.plan.Fleet.Target(v1alpha1.TaskTarget + task.Name)
		isMended := func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && mended(item, task.Name, f.At.Time)
		}
		if status != nil && slices.ContainsFunc(status.Failures, isMended) && c.halts.TooMany(status) == nil {
			status.Failures = slices.DeleteFunc(status.Failures, isMended)
		}
	}
}

// countRemoval adds the kinds to a failure that may have been counted while its run was still in flight.
func (c *Counter) countRemoval(item *plan.Item, change plan.Change) {
	c.countFailure(item, v1alpha1.Values{Revision: change.To.Revision}, ofRun(change.Run, change.FinishedAt, ""))
	failures := c.plan.KeepTarget(change.To.Revision).Failures
	for i := range failures {
		if failures[i].Run == change.Run {
			failures[i].Removed, failures[i].Cause = change.Removed, "lost a composed "+text.Join(change.Removed)
		}
	}
}

// AcceptRemovals lets a revision remove the kinds of resource for which a person has resumed it.
func (c *Counter) AcceptRemovals(name string) {
	status := c.plan.KeepTarget(name)
	for _, failure := range status.Failures {
		for _, kind := range failure.Removed {
			if c.halts.Forgiven(name, failure.At.Time) && !slices.Contains(status.AcceptedRemovals, kind) {
				status.AcceptedRemovals = append(status.AcceptedRemovals, kind)
			}
		}
	}
}

func failedBeforeFinally(run *v1alpha1.Run) bool {
	return run.Ending != nil && run.Ending.Outcome == v1alpha1.OutcomeFailed && plan.CountsAgainstTarget(&run.RunSummary)
}

// CheckState stops a fleet that has no status although the policy has run before, and lets it go on once a person has accepted that.
func (c *Counter) CheckState() {
	p, fleet := c.plan, &c.plan.Fleet
	if c.halts.StateLost() == nil {
		fleet.Status.StateLostAt = nil
	}
	if fleet.Counted() || !slices.ContainsFunc(p.Items, func(item *plan.Item) bool { return item.Facts.RanBefore }) {
		return
	}
	fleet.Status.StateLostAt = p.Time()
	if accepted := fleet.Spec.StateLossAccepted; accepted != nil && !accepted.Before(p.Time()) {
		// That was for an earlier loss, whatever the clock says.
		fleet.Status.StateLostAt = &metav1.Time{Time: accepted.Add(time.Second)}
	}
	for _, item := range p.Items {
		for _, name := range suspectTargets(item) {
			c.plan.KeepTarget(name).HaltRestoredAt = p.Time()
		}
	}
}

// suspectTargets lists the targets that may have been halted, judging by one record. A rollback on request can halt its target for all.
func suspectTargets(item *plan.Item) []string {
	suspects := slices.Clone(item.Record.Halted)
	for _, blocked := range item.Status.Blocked {
		// A failed upgrade is counted anyway, and haltAfter decides.
		counted := slices.ContainsFunc(item.Record.FailedTargets,
			func(c plan.Change) bool { return slices.Contains(plan.Targets(c.To), blocked.Target) })
		if !counted && blocked.Reason != v1alpha1.ReasonReverted {
			suspects = append(suspects, blocked.Target)
		}
	}
	if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunRollback {
		suspects = append(suspects, plan.Targets(run.From)...)
	}
	return suspects
}

// storeFailure keeps the newest failures, in order. One that a record still shows must not push a newer one out again.
func (c *Counter) storeFailure(name string, failure v1alpha1.TargetFailure) {
	status := c.plan.KeepTarget(name)
	if at := slices.IndexFunc(status.Failures, func(f v1alpha1.TargetFailure) bool {
		return f.Run == failure.Run &&
			f.Instance == failure.Instance
	}); at >= 0 {
		// The instance may have come back from a backup under a new UID. A failure that has none stays as it was stored.
		if listed := &status.Failures[at]; listed.UID != "" {
			listed.UID = failure.UID
		}
		return
	}
	if len(status.Failures) >= halt.MaxFailures && !failure.At.After(status.Failures[0].At.Time) {
		return
	}
	status.Failures = append(status.Failures, failure)
	slices.SortStableFunc(status.Failures, func(a, b v1alpha1.TargetFailure) int { return a.At.Compare(b.At.Time) })
	status.Failures = status.Failures[max(0, len(status.Failures)-halt.MaxFailures):]
}

// Withdraw halts a target that a new request rolls back for the whole fleet.
func (c *Counter) Withdraw() {
	request := c.plan.Request
	if !c.plan.Admitted || request.Rollback == nil || request.Selector != nil || len(request.Instances) > 0 {
		return
	}
	wanted := strings.TrimSpace(request.Rollback.Target)
	for _, available := range c.plan.Fleet.Status.Versions {
		if version.Matches(wanted, available.Version) {
			c.plan.KeepTarget(available.Version).WithdrawnAt = c.plan.Time()
		}
	}
	for _, item := range c.plan.Items {
		var took v1alpha1.Values
		if served := item.Record.Requests[v1alpha1.ByRequest+request.Name]; served != nil && served.Undo != nil {
			took = served.Undo.To
		} else if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
			took = run.To
		}
		if name := target.MatchIn(wanted, took); name != "" {
			c.plan.KeepTarget(name).WithdrawnAt = c.plan.Time()
		}
	}
}

// countFailure holds one failure against each target of a run.
func (c *Counter) countFailure(item *plan.Item, to v1alpha1.Values, failure v1alpha1.TargetFailure) v1alpha1.TargetFailure {
	failure.Instance, failure.UID = item.Key(), item.UID
	if c.policy.WaveNamed(item.Status.Wave).HaltAfter.N > 0 && to.Task == "" {
		failure.Wave = item.Status.Wave
	}
	for _, name := range plan.Targets(to) {
		c.storeFailure(name, failure)
	}
	return failure
}

func ofRun(run string, at time.Time, cause string) v1alpha1.TargetFailure {
	return v1alpha1.TargetFailure{Run: run, At: metav1.NewTime(at), Cause: cause}
}
