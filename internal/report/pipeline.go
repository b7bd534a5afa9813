package report

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
)

// CheckPipeline takes back all that was decided if a step that the policy needs did not run in its place.
func CheckPipeline(p *plan.Plan, pol *policy.Policy) {
	steps := pol.Steps()
	if p.Mode == plan.OneOff {
		steps = steps[:slices.Index(steps, v1alpha1.KindRolloutGate)+1]
		if p.Request.Restore != nil {
			steps = append(steps, v1alpha1.KindRestore)
		}
	}
	step, missing := p.Missing(steps)
	if !missing {
		return
	}
	hold := plan.Hold{Gate: v1alpha1.GateSelection, Reason: v1alpha1.ReasonPipelineIncomplete, Message: fmt.Sprintf(
		"the pipeline lacks the step %s, or has it out of order, so nothing is changed; make it anew with kubectl maintenance init", step)}
	if p.Mode != plan.Tick {
		p.StandStill(hold.Reason, hold.Message)
		return
	}
	fleet := &p.Fleet.Status
	fleet.Reason, fleet.Message = hold.Reason, hold.Message
	granted := map[types.UID]bool{}
	for _, item := range p.Items {
		granted[item.UID] = item.Granted
		item.Writes, item.Events, item.Finished, item.Granted, item.Moved = nil, nil, nil, false, false
		item.Untouched = item.Untouched || item.Record.Run != "" || item.Facts.Unselected || item.Facts.ChangedFrom != v1alpha1.Values{}
		if !item.Untouched {
			item.Status.Run, item.Verdict = nil, &hold
		}
	}
	// Its write is guarded, so a grant that is taken back here was never stored.
	fleet.Slots = slices.DeleteFunc(fleet.Slots, func(slot v1alpha1.Slot) bool { return granted[slot.UID] })
}
