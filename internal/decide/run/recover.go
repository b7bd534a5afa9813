package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A failedInstance is an idle one in the phase Failed, which is still judged.
type failedInstance struct {
	*driver
	failure *v1alpha1.Failure
}

// Recover ends the failure of each idle instance that has been healthy for stableFor.
func Recover(c work.Context) {
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		failure := item.Status.Failure
		if failure == nil || item.Status.Run != nil || item.Moved || item.Untouched || !c.Plan.Can.Write {
			continue
		}
		f := failedInstance{driverOf(item), failure}
		if item.ReleaseInconclusive() && c.Plan.Can.Oversee() {
			f.concludeLate()
		}
		if failure.Recoverable && !item.Moved && f.steady(&failure.HealthySince, f.recovery()) {
			item.VerifiedLate(c.Plan.Now, c.Policy.Verify.WatchFor)
			clearFailure(item)
			item.Moved = true
		}
	}
}

func clearFailure(item *plan.Item) {
	if item.Status.Failure != nil {
		item.Status.Failure = nil
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsRecovered, Reason: "MaintenanceRecovered", Message: "the instance is healthy again"})
	}
}

// concludeLate makes an inconclusive upgrade a failed one once it has stayed unhealthy.
// It is not rolled back, because the new version may have run for long.
func (f failedInstance) concludeLate() {
	item, failure, change := f.item, f.failure, f.item.Record.Change
	signal := health.Of(item, health.Recovery)
	// Ill health that begins after the watch is no longer held against the release.
	if signal.Verdict != plan.Unhealthy || signal.Rolling || change == nil || !change.Inconclusive ||
		!item.Watched(f.Plan.Now) && failure.UnhealthySince == nil || !item.Has(change.To) {
		failure.UnhealthySince = nil
		return
	}
	failure.UnhealthySince = cmp.Or(failure.UnhealthySince, f.Plan.Time())
	if f.Plan.Now.Sub(failure.UnhealthySince.Time) < health.Patience(f.Policy, item, signal) {
		return
	}
	failure.Reason, failure.AwaitsArrival, item.Moved = v1alpha1.ReasonVerificationFailed, false, true
	failure.Cause = text.Clip(fmt.Sprintf("%s turned out to be unhealthy after its run had ended, so it was not rolled back: %s",
		plan.Describe(change.To), signal.Message), text.MaxMessage)
	f.block(change.To, v1alpha1.ReasonVerificationFailed)
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "MaintenanceVerificationFailed", Target: plan.Describe(change.To),
		Message: failure.Cause, Warning: true})
}

// recovery is the health of an instance in the phase Failed.
// It objects while a change has not arrived, or has removed what nobody has accepted.
func (f failedInstance) recovery() plan.Signal {
	item, failure, change := f.item, f.failure, f.item.Record.Change
	switch {
	case item.FailedInUpkeep():
		failure.AwaitsArrival = failure.AwaitsArrival && !item.Facts.Arrived && item.Has(item.Record.Failed.New)
	case change == nil || !item.Has(change.To):
		failure.AwaitsArrival = false
	case failure.AwaitsArrival && item.Facts.Arrived:
		late := *change
		late.ArrivedLateAt, late.Unarrived = f.Plan.Now, false
		failure.AwaitsArrival, item.Record.Change = false, &late
	}
	switch {
	case failure.AwaitsArrival && !f.Policy.Verify.AssumeArrival:
		return plan.NoEvidence(plan.FromArrival, "")
	case failure.Reason == v1alpha1.ReasonResourcesRemoved && change != nil && !removalsAccepted(f.Plan, change.To.Revision, change.Removed):
		return plan.NoEvidence(plan.FromComposed, "")
	}
	return health.Of(item, health.Recovery)
}

// ReadComposed adds the health of the composed resources to each idle instance that soaks, is unhealthy in its watch, or may recover.
// The others are most of a fleet, and do not pay for these reads. The only error is cluster.ErrPending.
func ReadComposed(c work.Context) (pending error) {
	driverOf, now := drivers(c), c.Plan.Now
	for _, item := range c.Plan.Items {
		if !item.Facts.ComposesWorkload && len(c.Policy.Verify.Composed) == 0 || c.Plan.Can.AssumeSuccess ||
			item.Changing() || item.Untouched || item.Gone() {
			continue
		}
		failure := item.Status.Failure
		if (failure == nil || !failure.Recoverable) && !item.Soaking(now) && item.Status.UnhealthySince == nil &&
			!c.Plan.Fleet.AwaitsCanary(item) {
			continue
		}
		d := driverOf(item)
		composite, errComposite := d.composite()
		reading, err := health.Composed(d.Reader, composite, c.Policy.Verify.Composed, health.Expectation{})
		err = cmp.Or(errComposite, err)
		if err != nil && !lacksRights(err) {
			pending = err
		}
		if signal := health.Judge(reading.Signals, health.InSoak); err == nil && signal.Verdict != plan.Healthy {
			signal.Says, signal.State = "", ""
			item.Facts.Health = append(slices.Clip(item.Facts.Health), signal)
		}
	}
	return pending
}
