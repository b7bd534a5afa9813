package rollout

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const maxFailures = 200

// countFailures holds against their targets the failures that an instance's record shows.
// The record is the source, so the fleet cannot lose one for good, and counts each once.
func (d *Decider) countFailures(item *plan.Item) {
	if run := item.Status.Run; run != nil && (run.Phase == v1alpha1.PhaseRollingBack || failedBeforeFinally(run)) {
		d.countFailure(item, run.ID, run.To, d.plan.Now)
	}
	// Evidence against an inconclusive upgrade may come after its end.
	if change, failure := item.Record.Change, item.Status.Failure; change != nil && change.Inconclusive && failure != nil && failure.UnhealthySince != nil && !item.Inconclusive() {
		d.storeLateFailure(item, change, failure)
	}
	for _, change := range item.Record.FailedUpgrades {
		if len(change.Removed) > 0 {
			d.countRemoval(item, change)
		}
		d.countFailure(item, change.Run, change.To, change.FinishedAt)
	}
}

// countRemoval adds the kinds to a failure that may have been counted while its run was still in flight.
func (d *Decider) countRemoval(item *plan.Item, change plan.Change) {
	d.countFailure(item, change.Run, v1alpha1.Values{Revision: change.To.Revision}, change.FinishedAt)
	failures := d.track(change.To.Revision).Failures
	for i := range failures {
		if failures[i].Run == change.Run {
			failures[i].Removed, failures[i].Cause = change.Removed, "lost a composed "+text.Join(change.Removed)
		}
	}
}

// acceptRemovals lets a revision remove the kinds of resource for which a person has resumed it.
func (d *Decider) acceptRemovals(name string) {
	status := d.track(name)
	for _, failure := range status.Failures {
		for _, kind := range failure.Removed {
			if d.Halts.forgiven(name, failure.At.Time) && !slices.Contains(status.AcceptedRemovals, kind) {
				status.AcceptedRemovals = append(status.AcceptedRemovals, kind)
			}
		}
	}
}

func (d *Decider) storeLateFailure(item *plan.Item, change *plan.Change, failure *v1alpha1.Failure) {
	for _, name := range plan.Targets(change.To) {
		d.storeFailure(name, v1alpha1.TargetFailure{Instance: item.Key(), UID: item.UID, Run: change.Run, At: *failure.UnhealthySince, Wave: d.countsIn(item),
			Cause: "turned out to be unhealthy after an inconclusive run"})
	}
}

func failedBeforeFinally(run *v1alpha1.Run) bool {
	return run.Ending != nil && run.Ending.Outcome == v1alpha1.OutcomeFailed && run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil && !run.Inconclusive
}

func (d *Decider) countFailure(item *plan.Item, run string, to v1alpha1.Values, at time.Time) {
	for _, name := range plan.Targets(to) {
		d.storeFailure(name, v1alpha1.TargetFailure{Instance: item.Key(), UID: item.UID, Run: run, At: metav1.NewTime(at), Wave: d.countsIn(item)})
	}
}

// countsIn is the instance's wave, if that has a haltAfter of its own.
func (d *Decider) countsIn(item *plan.Item) string {
	if d.policy.WaveNamed(item.Status.Wave).HaltAfter.N > 0 {
		return item.Status.Wave
	}
	return ""
}

// checkState stops a fleet that has no status although the policy has run before, and lets it go on once a person has accepted that.
func (d *Decider) checkState() {
	p, fleet := d.plan, &d.plan.Fleet
	if d.Halts.StateLost() == nil {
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
			d.track(name).HaltRestoredAt = p.Time()
		}
	}
}

// suspectTargets lists the targets that may have been halted, judging by one record. A rollback on request can halt its target for all.
func suspectTargets(item *plan.Item) []string {
	suspects := slices.Clone(item.Record.Halted)
	for _, blocked := range item.Status.Blocked {
		// A failed upgrade is counted anyway, and haltAfter decides.
		counted := slices.ContainsFunc(item.Record.FailedUpgrades, func(c plan.Change) bool { return slices.Contains(plan.Targets(c.To), blocked.Target) })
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
func (d *Decider) storeFailure(name string, failure v1alpha1.TargetFailure) {
	status := d.track(name)
	if at := slices.IndexFunc(status.Failures, func(f v1alpha1.TargetFailure) bool { return f.Run == failure.Run && f.Instance == failure.Instance }); at >= 0 {
		// The instance may have come back from a backup under a new UID. A failure that has none stays as it was stored.
		if listed := &status.Failures[at]; listed.UID != "" {
			listed.UID = failure.UID
		}
		return
	}
	if len(status.Failures) >= maxFailures && !failure.At.After(status.Failures[0].At.Time) {
		return
	}
	status.Failures = append(status.Failures, failure)
	slices.SortStableFunc(status.Failures, func(a, b v1alpha1.TargetFailure) int { return a.At.Compare(b.At.Time) })
	status.Failures = status.Failures[max(0, len(status.Failures)-maxFailures):]
}

// withdraw halts a target that a new request rolls back for the whole fleet.
func (d *Decider) withdraw() {
	request := d.plan.Request
	if !d.plan.Admitted || request.Rollback == nil || request.Selector != nil || len(request.Instances) > 0 {
		return
	}
	wanted := strings.TrimSpace(request.Rollback.Target)
	for _, available := range d.plan.Fleet.Status.Versions {
		if version.Matches(wanted, available.Version) {
			d.track(available.Version).WithdrawnAt = d.plan.Time()
		}
	}
	for _, item := range d.plan.Items {
		var took v1alpha1.Values
		if served := item.Record.Requests[v1alpha1.ByRequest+request.Name]; served != nil && served.Undo != nil {
			took = served.Undo.To
		} else if run := item.Status.Run; run != nil && run.Kind == v1alpha1.RunUpgrade {
			took = run.To
		}
		if name := target.MatchIn(wanted, took); name != "" {
			d.track(name).WithdrawnAt = d.plan.Time()
		}
	}
}
