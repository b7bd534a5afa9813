package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// kindRules are what one kind of run does in its own way. Its row in plan.Kinds says which gates and stages it passes.
type kindRules struct {
	// due is set for a kind that no request and no target orders.
	due func(work.Context, *plan.Item) []plan.Order
	// change is set for a kind that sends something else than its values in the stage Applying.
	change func(*driver) change
	// refused is what follows when the API server rejects that.
	refused func(d *driver, why string) result
	// succeed ends a run that has passed every stage of its route, and fail one whose instance is unhealthy after it.
	succeed func(*driver) result
	fail    func(*driver, *plan.Signal) result
	// ended notes on the record what a run has done, once its change has landed and however it ends.
	ended func(*ending)
}

var kinds = map[v1alpha1.RunKind]kindRules{
	v1alpha1.RunUpgrade:  {succeed: upgraded, fail: failChange},
	v1alpha1.RunRollback: {succeed: rolledBack, fail: failRequestedRollback},
	v1alpha1.RunRestore:  {succeed: restored, fail: failRestored},
	v1alpha1.RunExternal: {succeed: verifiedExternal, fail: failExternal},
	v1alpha1.RunBackup: {succeed: func(d *driver) result {
		return finish(v1alpha1.OutcomeSucceeded, "backup "+d.run.Backup.Name+" is proven")
	}},
}

// rulesOf fills in what a kind leaves out.
func rulesOf(kind v1alpha1.RunKind) kindRules {
	rules := kinds[kind]
	if rules.succeed == nil {
		rules.succeed = func(*driver) result { return succeeded("the %s is done, and the instance is healthy", kind) }
	}
	if rules.change == nil {
		rules.change = func(d *driver) change { return d.writer() }
	}
	if rules.refused == nil {
		rules.refused = refusedWrite
	}
	if rules.ended == nil {
		rules.ended = func(*ending) {}
	}
	if rules.fail == nil {
		rules.fail = func(_ *driver, problem *plan.Signal) result {
			return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, fmt.Sprintf("the %s failed verification: %s", kind, problem.Message))
		}
	}
	return rules
}

// OrderDue orders the runs of the kinds that come due by themselves.
func OrderDue(c work.Context) {
	for _, kind := range plan.Kinds {
		for _, item := range c.Plan.Items {
			if due := kinds[kind.Name].due; due == nil {
				break
			} else if !item.Facts.Unselected {
				item.Due = append(item.Due, due(c, item)...)
			}
		}
	}
}

func succeeded(format string, args ...any) result {
	return finishHealthy(v1alpha1.OutcomeSucceeded, fmt.Sprintf(format, args...))
}

func fromTo(run *v1alpha1.Run) string {
	return cmp.Or(plan.Describe(run.From), "a version that was lost with the record") + " to " + plan.Describe(run.To)
}

func upgraded(d *driver) result {
	s := &d.item.Status
	// A hotfix may have gone forward past the block.
	s.Blocked = slices.DeleteFunc(s.Blocked, func(b v1alpha1.BlockedTarget) bool { return slices.Contains(plan.Targets(d.run.To), b.Target) })
	if d.run.Unchanged() {
		return succeeded("moved from %s, which changes nothing on this instance", fromTo(d.run))
	}
	// After a revision, the version that is still due keeps its place in the queue.
	if d.run.To.Version != "" || s.Version.Target == "" {
		// The tenant may put the next upgrade off anew.
		s.BehindSince, s.DeferralWarnedAt, s.DeferralEndsAt, d.item.Overdue = d.Plan.Time(), nil, nil, false
	}
	return succeeded("upgraded from %s", fromTo(d.run))
}

// blockLeft keeps what an instance has gone back from off it. That includes the revision which an unchanged one stood for.
func (d *driver) blockLeft(from, to v1alpha1.Values, reason v1alpha1.Reason) {
	d.block(from, reason)
	if left := d.item.InEffect(from); left.Revision != from.Revision && left.Revision != d.item.InEffect(to).Revision {
		d.block(left, reason)
	}
}

func (d *driver) blockUndone() { d.blockLeft(d.run.From, d.run.To, v1alpha1.ReasonRolledBack) }

func rolledBack(d *driver) result {
	d.blockUndone()
	if d.run.RequestedBy == v1alpha1.BySoak {
		return succeeded("rolled back from %s, because %s", fromTo(d.run), d.run.Justification)
	}
	return succeeded("rolled back from %s on request", fromTo(d.run))
}

func failRequestedRollback(d *driver, problem *plan.Signal) result {
	d.blockUndone()
	return leaveFailed(v1alpha1.ReasonRollbackFailed, problem, "the rollback to "+failedVerification(d.run, problem))
}

func restored(d *driver) result {
	source := d.run.Restore.Source.Name
	d.item.Status.LastRestored = &v1alpha1.Restored{At: *d.Plan.Time(), Backup: source}
	if into := d.run.RestoredInto; into != "" {
		return finish(v1alpha1.OutcomeSucceeded, fmt.Sprintf("restored backup %s into %s; the instance was not changed", source, into))
	}
	return succeeded("restored backup %s", source)
}

func failRestored(d *driver, problem *plan.Signal) result {
	return fail(v1alpha1.Failure{Reason: v1alpha1.ReasonRestoreFailed,
		Cause: fmt.Sprintf("the restore of backup %s failed verification: %s", d.run.Restore.Source.Name, problem.Message)})
}

func verifiedExternal(d *driver) result {
	return succeeded("someone else changed %s, and the instance is healthy", fromTo(d.run))
}

func failExternal(d *driver, problem *plan.Signal) result {
	const whose = "someone else's change to "
	if d.item.Stopped() {
		return finish(v1alpha1.OutcomeCancelled, whose+plan.Describe(d.run.To)+" cannot be verified while the instance is suspended")
	}
	return leaveFailed(v1alpha1.ReasonVerificationFailed, problem, whose+failedVerification(d.run, problem)+"; only our own changes are rolled back")
}
