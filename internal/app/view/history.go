package view

import (
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A PastRun is one entry of the audit trail.
type PastRun struct {
	Policy   string `json:"policy"`
	Instance string `json:"instance"`
	v1alpha1.PastRun
}

// History lists the runs that records hold, the newest first.
func History(records []*v1alpha1.MaintenanceRecord) []PastRun {
	runs := []PastRun{}
	for _, record := range records {
		for _, run := range record.Status.History {
			runs = append(runs, PastRun{Policy: record.Spec.Policy, Instance: InstanceOf(record), PastRun: run})
		}
	}
	slices.SortStableFunc(runs, func(a, b PastRun) int { return b.FinishedAt.Compare(a.FinishedAt.Time) })
	return runs
}

// Change words what a run did.
func Change(kind v1alpha1.RunKind, from, to v1alpha1.Values) string {
	if to == (v1alpha1.Values{}) {
		return strings.ToLower(string(kind))
	}
	return plan.Describe(from) + " → " + plan.Describe(to)
}
