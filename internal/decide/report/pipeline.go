package report

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckPipeline takes back all that was decided if a step that the policy needs did not run in its place.
func CheckPipeline(p *plan.Plan, pol *policy.Policy) {
	step, missing := p.Missing(pol.Steps(p.Request))
	if !missing {
		return
	}
	hold := plan.Hold{Gate: v1alpha1.GateSelection, Reason: v1alpha1.ReasonPipelineIncomplete,
		Message: advice.AfterPipelineFault(pol.Name, "the pipeline lacks the step "+step+", or has it out of order")}
	if p.Mode != plan.Tick {
		p.StandStill(hold.Reason, hold.Message)
		return
	}
	fleet := &p.Fleet.Status
	fleet.Reason, fleet.Message = hold.Reason, hold.Message
	for _, item := range p.Items {
		p.Revoke(item)
		item.Writes, item.Finished, item.Moved = nil, nil, false
		// The record keeps these marks, so their news would never be told again.
		item.Events = slices.DeleteFunc(item.Events, func(e plan.Event) bool {
			return e.Kind != v1alpha1.NewsUpcoming && e.Kind != v1alpha1.NewsEndOfLife && e.Kind != v1alpha1.NewsNotice
		})
		item.Untouched = item.Untouched || item.Record.Run != "" || item.Facts.Unselected || item.Facts.ChangedFrom != v1alpha1.Values{}
		if !item.Untouched {
			item.Status.Run, item.ShownHold = nil, &hold
		}
	}
}
