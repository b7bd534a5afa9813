package run

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (d *driver) tellStarted(message string) {
	d.item.AddEvent(plan.Event{Kind: v1alpha1.NewsStarted, Reason: "MaintenanceStarted", Target: plan.Describe(d.run.To), Message: message})
}

// tellEnded says nothing of a scheduled backup that went well.
func (d *driver) tellEnded(e v1alpha1.Ending) {
	bad := e.Outcome != v1alpha1.OutcomeSucceeded && e.Outcome != v1alpha1.OutcomeCancelled
	kind := newsOf(d.run.Kind, e.Outcome)
	if e.Outcome == v1alpha1.OutcomeCancelled && d.Plan.Fleet.Status.Outage.Lasts() {
		kind = "" // The fleet's news of the outage stands for all of these.
	}
	if !plan.Is(d.run.Kind, plan.Routine) || bad {
		d.item.AddEvent(plan.Event{Kind: kind, Reason: "Maintenance" + string(e.Outcome),
			Run: d.run.ID, Target: plan.Describe(d.run.To), Message: e.Message, Warning: bad})
	}
}

func newsOf(kind v1alpha1.RunKind, outcome v1alpha1.Outcome) v1alpha1.NewsKind {
	switch {
	case plan.RolledBack(kind, outcome):
		return v1alpha1.NewsRolledBack
	case outcome == v1alpha1.OutcomeSucceeded:
		return v1alpha1.NewsSucceeded
	case outcome == v1alpha1.OutcomeCancelled, outcome == v1alpha1.OutcomeSuperseded:
		return v1alpha1.NewsCalledOff
	}
	return v1alpha1.NewsFailed
}
