package observe

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// readChange gives the item the record's last change. The whole of it is kept for Select alone, because the plan must stay small.
func (o *Observer) readChange(item *plan.Item, stored *v1alpha1.RecordStatus, runs []v1alpha1.PastRun) {
	last := storedChange(stored, runs, func(change *plan.Change) { change.Follow(&o.Plan.Fleet, o.Policy.SoakAndWatch, stored.Wave) })
	if last == nil {
		return
	}
	change := o.changeOf(last.PastRun, runs)
	change.Soak, change.Watch = last.SoakEndsAt.Sub(change.FinishedAt), last.WatchEndsAt.Sub(change.FinishedAt)
	if last.VerifiedAt != nil && last.Outcome != v1alpha1.OutcomeSucceeded {
		change.VerifiedLateAt = last.VerifiedAt.Time
	}
	if o.Policy.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback && o.Plan.Now.Before(change.SoakEndsAt()) {
		change.Backup, change.Tried = last.Backup, last.UndoTriedAt != nil && !o.retried(item, *last.UndoTriedAt)
	}
	if other := o.lastChange(runs, func(run v1alpha1.PastRun) bool { return (run.To.Version == "") != (change.To.Version == "") }); other != nil && other.Kind == v1alpha1.RunUpgrade {
		item.Record.EarlierTarget = cmp.Or(other.To.Revision, other.To.Version)
	}
	if o.lastChanges == nil {
		o.lastChanges = map[*plan.Item]*v1alpha1.Change{}
	}
	item.Record.Change, o.lastChanges[item] = change, last
}

// storedChange takes the change from the history where an earlier release has written the record.
func storedChange(stored *v1alpha1.RecordStatus, runs []v1alpha1.PastRun, follow func(*plan.Change)) *v1alpha1.Change {
	at := slices.IndexFunc(runs, plan.IsChange)
	if at < 0 || stored.LastChange != nil && stored.LastChange.ID == runs[at].ID {
		return stored.LastChange
	}
	change := plan.ChangeOf(runs[at])
	if follow(&change); change.Inconclusive && stored.Failure == nil {
		change.VerifiedLateAt = change.FinishedAt
	}
	last := change.Stored(runs[at])
	for _, later := range runs[:at] {
		if plan.TriedUndo(later) {
			last.UndoTriedAt = cmp.Or(last.UndoTriedAt, &metav1.Time{Time: later.FinishedAt.Time})
		}
	}
	return last
}

func (o *Observer) changeOf(run v1alpha1.PastRun, runs []v1alpha1.PastRun) *plan.Change {
	change := plan.ChangeOf(run)
	if change.OtherField = !o.Policy.Names(run.Field); run.Kind == v1alpha1.RunRollback {
		change.UpgradedAt = lastUpgradeStart(runs)
	}
	return &change
}

func (o *Observer) lastChange(runs []v1alpha1.PastRun, matches func(v1alpha1.PastRun) bool) *plan.Change {
	if at := slices.IndexFunc(runs, func(run v1alpha1.PastRun) bool { return plan.IsChange(run) && matches(run) }); at >= 0 {
		return o.changeOf(runs[at], runs[at:])
	}
	return nil
}

func lastUpgradeStart(runs []v1alpha1.PastRun) time.Time {
	for _, run := range runs {
		if run.WrittenAt != nil && run.Kind == v1alpha1.RunUpgrade {
			return run.StartedAt.Time
		}
	}
	return time.Time{}
}
