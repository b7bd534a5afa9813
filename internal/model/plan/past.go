package plan

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// PastRuns is a record's history, followed by the stored changes that it has dropped. The newest comes first.
func PastRuns(s *v1alpha1.RecordStatus) []v1alpha1.PastRun {
	if s.LastChange == nil || len(s.History) < MaxHistory {
		return s.History
	}
	runs := slices.Clip(s.History)
	for _, kept := range slices.Concat([]v1alpha1.PastRun{s.LastChange.PastRun}, s.EarlierUpgrades) {
		if !slices.ContainsFunc(s.History, func(run v1alpha1.PastRun) bool { return run.ID == kept.ID }) {
			runs = append(runs, kept)
		}
	}
	return runs
}

// RecordedSince is the time before which a record knows of no run.
func RecordedSince(record *v1alpha1.MaintenanceRecord) time.Time {
	return Latest(record.CreationTimestamp.Time, TimeOf(record.Status.HistorySince))
}

// FollowsOn tells whether a history has dropped nothing just before the run at a place.
func FollowsOn(history []v1alpha1.PastRun, place int) bool {
	previous := history[place].Previous
	// A record's own order links the runs that an earlier release has stored.
	linked := place < len(history)-1 && (previous == "" || previous == history[place+1].ID)
	return linked || len(history) < MaxHistory || previous == v1alpha1.NoPreviousRun
}
