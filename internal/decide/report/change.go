package report

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// keepChanges stores the last change, and the last upgrade of each field, apart from a history that may drop them.
// Earlier are the record's runs before this write.
func keepChanges(status *v1alpha1.RecordStatus, item *plan.Item, earlier []v1alpha1.PastRun, stored *v1alpha1.Change) {
	change, runs := item.Record.Change, earlier
	if item.Finished != nil {
		runs = slices.Concat([]v1alpha1.PastRun{*item.Finished}, earlier)
	}
	at := slices.IndexFunc(runs, plan.IsChange)
	if change == nil || at < 0 {
		return
	}
	if stored != nil && stored.ID == change.Run {
		status.LastChange = change.Stored(stored.PastRun)
		status.LastChange.UndoTriedAt = stored.UndoTriedAt
	} else {
		status.LastChange = change.Stored(runs[at])
	}
	if tried := slices.IndexFunc(runs[:at], plan.TriedUndo); tried >= 0 {
		status.LastChange.UndoTriedAt = &runs[tried].FinishedAt
	}
	var versionKept, revisionKept bool
	for i, run := range runs[at:] {
		if !plan.IsChange(run) || run.Kind != v1alpha1.RunUpgrade {
			continue
		}
		if i > 0 && (run.To.Version != "" && !versionKept || run.To.Revision != "" && !revisionKept) {
			status.EarlierUpgrades = append(status.EarlierUpgrades, plan.Essentials(run))
		}
		versionKept, revisionKept = versionKept || run.To.Version != "", revisionKept || run.To.Revision != ""
	}
}
