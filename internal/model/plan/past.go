package plan

import (
	"slices"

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
