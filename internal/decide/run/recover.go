package run

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// recovery is the health of an instance in the phase Failed. It objects while a change has not arrived, or has removed what nobody has accepted.
func (d *driver) recovery() plan.Signal {
	item, failure, change := d.item, d.item.Status.Failure, d.item.Record.Change
	if change == nil || !item.Has(change.To) {
		failure.AwaitsArrival = false
	} else if failure.AwaitsArrival && item.Facts.Arrived {
		late := *change
		late.ArrivedLateAt, late.Unarrived = d.Plan.Now, false
		failure.AwaitsArrival, item.Record.Change = false, &late
	}
	switch {
	case failure.AwaitsArrival && !d.Policy.Verify.AssumeArrival:
		return plan.NoEvidence(plan.FromArrival, "")
	case failure.Reason == v1alpha1.ReasonResourcesRemoved && change != nil && !d.removalsAccepted(change.To.Revision, change.Removed):
		return plan.NoEvidence(plan.FromComposed, "")
	}
	return health.Of(item, health.Recovery)
}
