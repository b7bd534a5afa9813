package run

import (
	"cmp"
	"errors"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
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

// ReadComposed adds the health of the composed resources to each idle instance that soaks, is unhealthy in its watch, or may recover.
// The others are most of a fleet, and do not pay for these reads. The only error is cluster.ErrPending.
func ReadComposed(c task.Context) (pending error) {
	driverOf, now := drivers(c), c.Plan.Now
	for _, item := range c.Plan.Items {
		if !item.Facts.ComposesWorkload && len(c.Policy.Verify.Composed) == 0 || c.Plan.Can.AssumeSuccess || item.Changing() || item.Untouched || item.Gone() {
			continue
		}
		failure := item.Status.Failure
		if (failure == nil || !failure.Recoverable) && !item.Soaking(now) && item.Status.UnhealthySince == nil && !c.Plan.Fleet.AwaitsCanary(item) {
			continue
		}
		d := driverOf(item)
		composite, errComposite := d.composite()
		reading, err := health.Composed(d.Reader, composite, c.Policy.Verify.Composed, health.Expectation{})
		err = cmp.Or(errComposite, err)
		if _, lacking := errors.AsType[noRights](err); err != nil && !lacking {
			pending = err
		}
		if signal := health.Judge(reading.Signals, health.InSoak); err == nil && signal.Verdict != plan.Healthy {
			signal.Says, signal.State = "", ""
			item.Facts.Health = append(slices.Clip(item.Facts.Health), signal)
		}
	}
	return pending
}
