package report

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// witnesses is how many records note that the fleet has a halt. Noting it on all would rewrite the whole fleet at each halt.
const witnesses = 3

// noteHalts leaves a trace of the halts that only the fleet has, so that its loss is noticed although no instance has had a run.
func noteHalts(p *plan.Plan) {
	fleet, wanted := p.Fleet, 0
	if len(fleet.Spec.Halt) > 0 ||
		slices.ContainsFunc(fleet.Status.InheritedHalts, func(h v1alpha1.InheritedHalt) bool { return !slices.Contains(fleet.Spec.LiftedHalts, h.ID) }) {
		wanted = witnesses
	} else if fleet.Status.StateLostAt != nil {
		return // The write that stores StateLost may fail, so the trace stays until a person has accepted the loss.
	}
	for _, item := range p.Items {
		if item.Status.FleetHasHalt = wanted > 0 && !item.Facts.Unselected; item.Status.FleetHasHalt {
			wanted--
		}
	}
}
