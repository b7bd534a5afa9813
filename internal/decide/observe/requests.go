package observe

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// readRequests notes what the history says about each request that selects the instance.
func (o *Observer) readRequests(item *plan.Item, set labels.Set, history []v1alpha1.PastRun) {
	for _, request := range o.Requests {
		if item.Facts.Unselected || !request.Selects(item.Key(), set) {
			continue
		}
		served := &plan.Served{}
		at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool {
			// A restore's name is never served twice, even if a lost fleet has stored the request anew.
			current := run.Kind == v1alpha1.RunRestore || !run.StartedAt.Before(&request.Stored.StoredAt)
			return run.RequestedBy == request.By() && run.Outcome != v1alpha1.OutcomeCancelled && current
		})
		if at >= 0 {
			served.Outcome = o.outcome(item, history[at], history[:at])
			if served.Outcome == v1alpha1.OutcomeReverted {
				served.Reverted = &history[at].To
			}
		}
		switch spec := request.Spec; {
		case spec.Rollback != nil:
			served.Undo = o.lastChange(history, func(run v1alpha1.PastRun) bool {
				if run.From == (v1alpha1.Values{}) || !o.Policy.Names(run.Field) {
					return false // The earlier values were lost with the record, or are those of another field.
				}
				if wanted := strings.TrimSpace(spec.Rollback.Target); wanted != "" {
					return run.Kind == v1alpha1.RunUpgrade && target.MatchIn(wanted, run.To) != ""
				}
				return run.Kind == v1alpha1.RunUpgrade && !run.StartedAt.After(request.Stored.StoredAt.Time)
			})
			if at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool { return served.Undo != nil && run.ID == served.Undo.Run }); at >= 0 {
				served.Backup = history[at].Backup
			}
		case spec.Restore != nil:
			served.Backup = knownBackup(item.Status.LastBackup, history, strings.TrimSpace(spec.Restore.Backup))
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

// outcome is what has become of a request's run, given the runs that came after it. It is empty if it may be tried again.
func (o *Observer) outcome(item *plan.Item, run v1alpha1.PastRun, later []v1alpha1.PastRun) v1alpha1.Outcome {
	outcome, at := run.Outcome, run.FinishedAt
	rolledBack := slices.ContainsFunc(later, func(r v1alpha1.PastRun) bool { return r.Kind == v1alpha1.RunRollback && r.WrittenAt != nil })
	rollingBack := item.Status.Run != nil && item.Status.Run.Kind == v1alpha1.RunRollback
	if outcome == v1alpha1.OutcomeSucceeded && run.Kind == v1alpha1.RunUpgrade && !rolledBack && !rollingBack &&
		run.From != (v1alpha1.Values{}) && o.Policy.Names(run.Field) && item.Has(run.From) {
		undo := slices.IndexFunc(later, func(r v1alpha1.PastRun) bool { return plan.Is(r.Kind, plan.Foreign) })
		if outcome, at = v1alpha1.OutcomeReverted, *o.Plan.Time(); undo >= 0 {
			at = later[undo].StartedAt
		}
	}
	// A retry never repeats a restore, which may overwrite data.
	if outcome != v1alpha1.OutcomeSucceeded && run.Kind != v1alpha1.RunRestore && o.retried(item, at, plan.Targets(run.To)...) {
		return ""
	}
	return outcome
}

// knownBackup finds a proven backup by name or, without one, that of the last upgrade.
func knownBackup(last *v1alpha1.Backup, history []v1alpha1.PastRun, name string) *v1alpha1.Backup {
	if last != nil && last.Name == name {
		return last
	}
	for _, run := range history {
		proven := run.Backup != nil && run.Backup.FinishedAt != nil
		lastUpgrade := name == "" && run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil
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
