package gather

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// nameIsTakenFor is the least time for which the fleet keeps a request, so a run from within it is not that of a namesake.
const nameIsTakenFor = request.KeepExpired

// readRequests notes what the history says about each request that selects the instance.
func (p *past) readRequests(item *plan.Item, set labels.Set, history []v1alpha1.PastRun) {
	for _, request := range p.Requests {
		if item.Facts.Unselected || !request.Selects(item.Key(), set) {
			continue
		}
		served := &plan.Served{}
		at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool {
			// A restore's name is never served twice, even if a lost fleet has stored the request anew.
			current := run.Kind == v1alpha1.RunRestore || !run.StartedAt.Before(&request.Stored.StoredAt)
			// Nothing else shows that a task was done, so a clock that was set back must not hide its run.
			current = current || run.Kind == v1alpha1.RunTask && request.Stored.StoredAt.Sub(run.StartedAt.Time) < nameIsTakenFor
			return run.RequestedBy == request.By() && run.Outcome != v1alpha1.OutcomeCancelled && current
		})
		if at >= 0 {
			served.Outcome = p.outcome(item, history[at], history[:at])
			if served.Outcome == v1alpha1.OutcomeReverted {
				served.Reverted = &history[at].To
			}
		} else if p.keepsBeingCalledOff(item, request, history) {
			served.Outcome = v1alpha1.OutcomeCancelled
		}
		switch spec := request.Spec; {
		case spec.Rollback != nil:
			p.readUndo(item, served, request, history)
		case spec.Restore != nil:
			served.Backup = knownBackup(item.Status.LastBackup, history, strings.TrimSpace(spec.Restore.Backup))
			served.Newer = backupOfUpkeep(history)
			for _, run := range history {
				// A request that the fleet has forgotten may have had this name, and another backup.
				sameBackup := run.RestoredFrom != nil && request.Stored.Source != nil && run.RestoredFrom.Name == request.Stored.Source.Name
				if sameBackup && run.RequestedBy == request.By() && run.Outcome == v1alpha1.OutcomeCancelled {
					served.SetAside, served.CopySeen = run.ID, served.CopySeen || run.RestoredInto != ""
				}
			}
		}
		if item.Record.Requests == nil {
			item.Record.Requests = map[string]*plan.Served{}
		}
		item.Record.Requests[request.By()] = served
	}
}

// readUndo finds the upgrade that a rollback means. Without a target, an unchanged hotfix gives it a second meaning.
func (p *past) readUndo(item *plan.Item, served *plan.Served, request request.Live, history []v1alpha1.PastRun) {
	wanted := strings.TrimSpace(request.Spec.Rollback.Target)
	meant := func(run v1alpha1.PastRun) bool {
		if !wroteUpgrade(run) || run.From == (v1alpha1.Values{}) || !p.Policy.Names(run.Field) {
			return false // It has nothing to undo, or the earlier values were lost with the record, or are those of another field.
		}
		if wanted != "" {
			return target.MatchIn(wanted, run.To) != ""
		}
		return !run.StartedAt.After(request.Stored.StoredAt.Time)
	}
	undone := slices.IndexFunc(history, meant)
	if at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool { return meant(run) && !run.Unchanged() }); at >= 0 && wanted == "" {
		if served.OrHotfix = unchangedAsOf(request.Stored.StoredAt.Time, item.Status.Run, history[:at]); served.OrHotfix != nil {
			undone = at
		}
	}
	if undone >= 0 {
		served.Undo, served.Backup = p.changeOf(history[undone], history), history[undone].Backup
	}
}

// outcome is what has become of a request's run, given the runs that came after it. It is empty if it may be tried again.
func (p *past) outcome(item *plan.Item, run v1alpha1.PastRun, later []v1alpha1.PastRun) v1alpha1.Outcome {
	outcome, at := run.Outcome, run.FinishedAt
	rolledBack := slices.ContainsFunc(later, func(r v1alpha1.PastRun) bool { return r.Kind == v1alpha1.RunRollback && r.WrittenAt != nil })
	rollingBack := item.Status.Run != nil && item.Status.Run.Kind == v1alpha1.RunRollback
	if outcome == v1alpha1.OutcomeSucceeded && run.Kind == v1alpha1.RunUpgrade && !rolledBack && !rollingBack &&
		run.From != (v1alpha1.Values{}) && p.Policy.Names(run.Field) && item.Has(run.From) {
		undo := slices.IndexFunc(later, func(r v1alpha1.PastRun) bool { return plan.Is(r.Kind, plan.Foreign) })
		if outcome, at = v1alpha1.OutcomeReverted, *p.Plan.Time(); undo >= 0 {
			at = later[undo].StartedAt
		}
	}
	// A retry never repeats a restore, which may overwrite data, or a task that it only accepts.
	repeats := run.Kind != v1alpha1.RunRestore && !plan.TaskLeftUnverified(&run.RunSummary)
	if outcome != v1alpha1.OutcomeSucceeded && repeats && p.retried(item, at, plan.Targets(run.To)...) {
		return ""
	}
	return outcome
}

// backupOfUpkeep names the backup from before the last upkeep that has one, unless an upgrade has come since.
func backupOfUpkeep(history []v1alpha1.PastRun) string {
	for _, run := range history {
		switch {
		case wroteUpgrade(run) && !run.Unchanged():
			return ""
		case plan.IsUpkeep(run.To) && run.WrittenAt != nil && run.Backup != nil && run.Backup.FinishedAt != nil:
			return run.Backup.Name
		}
	}
	return ""
}

// knownBackup finds a proven backup by name or, without one, that of the last upgrade.
func knownBackup(last *v1alpha1.Backup, history []v1alpha1.PastRun, name string) *v1alpha1.Backup {
	if last != nil && last.Name == name {
		return last
	}
	for _, run := range history {
		proven := run.Backup != nil && run.Backup.FinishedAt != nil
		lastUpgrade := name == "" && wroteUpgrade(run) && !run.Unchanged()
		switch {
		case proven && (lastUpgrade || run.Backup.Name == name):
			return run.Backup
		case lastUpgrade:
			return nil
		case run.RestoredFrom != nil && run.RestoredFrom.Name == name:
			return run.RestoredFrom
		}
	}
	return nil
}

// retried tells whether a rollout retry has cleared a failure that happened at a time, and with one of these targets.
func (sc scope) retried(item *plan.Item, at metav1.Time, targets ...string) bool {
	return slices.ContainsFunc(sc.Plan.Fleet.Spec.Retry, func(r v1alpha1.Retry) bool {
		meant := func(name string) bool {
			change := cmp.Or(item.Record.Change, &plan.Change{})
			return target.Match(r.Target, name, target.AliasOn(&sc.Plan.Fleet.Status, name)) || target.MatchIn(r.Target, change.To) == name
		}
		return (r.Instance == "" || r.Instance == item.Key()) && (r.Target == "" || slices.ContainsFunc(targets, meant)) &&
			!r.At.Before(&at) && !r.At.After(sc.Plan.Now)
	})
}

// retry clears the failed attempt, the failed rehearsals and the blocked targets that a person has cleared.
func (p *past) retry(item *plan.Item) {
	s := &item.Status
	if len(p.Plan.Fleet.Spec.Retry) == 0 {
		return
	}
	if s.Setback != nil && p.retried(item, s.Setback.At) {
		s.Setback = nil
	}
	s.Rehearsed = slices.DeleteFunc(slices.Clone(s.Rehearsed), func(r v1alpha1.PastRehearsal) bool {
		return r.Outcome != v1alpha1.RehearsalPassed && p.retried(item, r.At, plan.Targets(r.To)...)
	})
	s.Blocked = slices.DeleteFunc(slices.Clone(s.Blocked), func(b v1alpha1.BlockedTarget) bool { return p.retried(item, b.At, b.Target) })
}

// readBlocksInGit gives an instance the blocked targets that its policy lists, unless a person has cleared them since.
func (p *past) readBlocksInGit(item *plan.Item) {
	for _, block := range p.Policy.Rollout.Blocked[item.Key()] {
		_, known := item.Blocked(block.Target)
		if !known && !slices.Contains(plan.Targets(item.Facts.Values()), block.Target) && !p.retried(item, block.At, block.Target) {
			item.Block(block)
		}
	}
}

// retryFailure lets rollout retry clear a failure that conditions and checks cannot show, such as a smoke test's or a missing metric's.
// It never ends the failure of an instance that they show to be unhealthy.
func (p *past) retryFailure(item *plan.Item, s subject) {
	failure := item.Status.Failure
	if failure == nil || failure.Recoverable && !item.Inconclusive() || item.Status.Run != nil {
		return
	}
	var failedWith []string
	if change := item.Record.Change; change != nil {
		failedWith = plan.Targets(change.To)
	}
	if item.FailedInUpkeep() {
		failedWith = []string{string(plan.GoalOf(item.Record.Failed.New))}
	}
	switch {
	case !p.retried(item, failure.At, failedWith...), p.stillStopped(failure, s.instance):
		// A service that a restore has left stopped may well be Ready.
	case health.Is(plan.Healthy, item, health.Recovery):
		item.VerifiedLate(p.Plan.Now, p.Policy.Verify.WatchFor)
		item.Status.Failure, item.Status.Accepted = nil, item.ReleaseInconclusive()
	default:
		item.Status.Failure = failure.DeepCopy()
		item.Status.Failure.Recoverable, item.Status.Failure.AwaitsArrival = true, false
	}
}

// stillStopped tells whether a service is as a failed restore has left it.
func (p *past) stillStopped(failure *v1alpha1.Failure, instance *cluster.Object) bool {
	if failure.Stop == nil {
		return failure.RunningValue != nil && p.Policy.Stop().IsSetOn(instance)
	}
	var stopping any
	field, err := policy.ParseFieldPath(failure.Stop.FieldPath)
	return err == nil && utiljson.Unmarshal(failure.Stop.Value.Raw, &stopping) == nil && cluster.Has(instance, stopping, field...)
}
