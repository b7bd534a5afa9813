package rollout

import (
	"cmp"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Exclusion says why a request's order will not run on an instance unless a person steps in.
func (d *Decider) Exclusion(item *plan.Item, order plan.Order) *plan.Hold {
	if hold := item.Suspension(order.Skip); hold != nil {
		return hold
	}
	if hold := item.StartHold(order); hold != nil && hold.Gate == v1alpha1.GateSelection {
		return hold
	}
	if order.Kind != v1alpha1.RunUpgrade {
		return nil
	}
	return cmp.Or(d.stopped(item, order), d.tooLate(item, order))
}

// tally counts how far each request has come.
func (d *Decider) tally() {
	for _, request := range d.requests {
		var progress v1alpha1.RequestProgress
		for _, item := range d.plan.Items {
			if request.Spec.Rehearse != nil {
				d.tallyRehearsal(&progress, item, request)
			} else {
				d.tallyItem(&progress, item, request)
			}
		}
		request.Stored.Progress = progress
		// A hotfix stays open for instances that resume, or appear, before it expires.
		if request.Spec.Hotfix == nil && d.plan.Mode == plan.Tick && progress.Pending+progress.InFlight+progress.Held == 0 {
			request.Stored.Finished = true
		}
	}
}

func (d *Decider) tallyItem(progress *v1alpha1.RequestProgress, item *plan.Item, request request.Live) {
	run, served := item.Status.Run, item.Record.Requests[request.By()]
	order, ordered := item.OrderBy(request.By())
	switch {
	case run != nil && run.RequestedBy == request.By():
		progress.InFlight++
	case served == nil:
	case served.Outcome == v1alpha1.OutcomeSucceeded:
		progress.Succeeded++
	case served.Outcome == v1alpha1.OutcomeReverted:
		progress.Failed++
		progress.Reverted++
	case served.Outcome != "":
		progress.Failed++
	case !ordered:
		// An upgrade in flight will have to be rolled back too.
		if request.Spec.Rollback != nil && request.Open(d.plan.Now) && run != nil && run.Kind == v1alpha1.RunUpgrade {
			progress.Pending++
		}
	default:
		if hold := d.Exclusion(item, order); hold == nil {
			progress.Pending++
		} else if hold.Is(v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonStateLost) {
			progress.Halted++
		} else {
			progress.Held++
		}
	}
}
