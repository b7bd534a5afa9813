package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// generationAfter is the generation that an object will have once our write has landed. Fleets and records have no status
// subresource, so each write raises it by one, and the write's guard makes sure that no other comes between.
func generationAfter(generation, observed int64) int64 {
	// An object from a dump starts again at 1, and may have that number already. To write it again might change nothing, for ever.
	if observed == generation+1 {
		return generation
	}
	return generation + 1
}

// setConditions brings the conditions of a record's next status in line with the rest of it.
func setConditions(status *v1alpha1.RecordStatus, stored *v1alpha1.MaintenanceRecord, now time.Time) {
	before := stored.Status.Conditioned
	status.Conditioned = before
	status.Conditioned = plan.StandingOf(status).Show(before, generationAfter(stored.Generation, before.ObservedGeneration), now)
}

// fleetStatus is the fleet's next status, and whether it must be written. Only a tick can judge the whole fleet.
func fleetStatus(p *plan.Plan) (status v1alpha1.FleetStatus, due bool) {
	status, before := p.Fleet.Status, p.Fleet.Status.Conditioned
	standing, known := plan.StandingIn(before.Conditions)
	current := before.ObservedGeneration == p.Fleet.Generation
	if p.Can.Oversee() {
		standing = standingOfFleet(p)
		status.Conditioned = standing.Show(before, before.ObservedGeneration, p.Now)
	}
	due = plan.Fingerprint(status) != p.Fleet.Fingerprint || p.Can.Oversee() && !current
	// A new request leaves the conditions stale on purpose, so that kubectl wait goes on waiting until a tick has seen it.
	if p.Can.Oversee() || p.Can.Write && known && current {
		status.Conditioned = standing.Show(before, generationAfter(p.Fleet.Generation, before.ObservedGeneration), p.Now)
	}
	return status, due
}

// standingOfFleet leaves out what a tenant can mend, or one mistyped annotation would make the whole service look broken.
func standingOfFleet(p *plan.Plan) plan.Standing {
	fleet := &p.Fleet.Status
	out := plan.Standing{UpToDate: p.Standstill == nil && !p.Partial()}
	working := slices.ContainsFunc(fleet.Slots, func(slot v1alpha1.Slot) bool { return !plan.Is(slot.Kind, plan.Routine) })
	var failed bool
	for _, item := range p.Items {
		if !item.Counted() {
			continue
		}
		upToDate, broken := item.Status.Phase == v1alpha1.PhaseUpToDate, item.Status.Phase == v1alpha1.PhaseFailed
		if item.Status.Run != nil && !item.Changing() {
			upToDate, broken = item.Record.UpToDate && !item.Behind() && len(item.Due) == 0, item.Status.Failure != nil
		}
		out.UpToDate, failed, working = out.UpToDate && upToDate, failed || broken, working || item.Changing()
	}
	switch out.UpToDate = out.UpToDate && !working; {
	case fleet.Reason != "" && fleet.Reason != v1alpha1.ReasonApprovalNeeded && fleet.Reason != v1alpha1.ReasonShortOfTime:
		out.State, out.Reason = plan.Broken, fleet.Reason
	case failed:
		out.State, out.Reason = plan.Broken, v1alpha1.ReasonInstancesFailed
	case fleet.Reason == v1alpha1.ReasonShortOfTime:
		out.State, out.Reason = plan.Working, fleet.Reason
	case working:
		out.State, out.Reason = plan.Working, v1alpha1.ReasonRunsInFlight
	case out.UpToDate:
		out.Reason = v1alpha1.Reason(v1alpha1.PhaseUpToDate)
	default:
		out.Reason = cmp.Or(fleet.Reason, v1alpha1.Reason(v1alpha1.PhaseWaiting))
	}
	return out
}
