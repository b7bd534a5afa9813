package rollout

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const noMembers = "it has no instance"

// failsEvidence is true of an instance that is unhealthy, or whose unknown health has already held its upgrade.
func failsEvidence(item *plan.Item) bool {
	signal := health.Of(item, health.BeforeRun)
	return signal.Verdict == plan.Unhealthy || signal.Verdict == plan.Unknown && !signal.Excused && item.Record.Reason == v1alpha1.ReasonUnhealthy
}

// tellStall gives the fleet a reason if later waves wait for a member that needs a person.
func (r *waveTally) tellStall(progress v1alpha1.WaveStatus) {
	switch {
	case r.last, r.stalled != "":
	case r.unproven != nil:
		r.stallOn(r.name, r.unproven)
	case r.pending == "" && progress.Pending != "" && progress.Pending == r.stuck:
		r.stalled = advice.Message(fmt.Sprintf("%s gets no further, because wave %s has no member that can prove it, and waits for %s; "+
			"mend that instance, or put another into the wave", r.name, r.wave.Name, r.stuck),
			advice.Offer{Purpose: "see why it waits", Command: advice.Plugin("status", r.policy.Name)})
	}
}

// stallOn gives the fleet a reason while a target waits for an instance whose upgrade was inconclusive.
func (d *Decider) stallOn(name string, item *plan.Item) {
	why := fmt.Sprintf("%s gets no further, because it is not known whether it works on %s", name, item.Key())
	if !d.policy.CanShowArrival() && item.Status.Failure.AwaitsArrival {
		why += "; " + policy.ArrivalCure
	}
	d.stalled = advice.Message(why, advice.Offer{Purpose: "see what can be done", Command: advice.Plugin("explain", d.policy.Name, item.Key())})
}

// tellKeptSlots gives the fleet a reason if an upgrade waits, and inconclusive instances alone have all the slots.
func (d *Decider) tellKeptSlots(used *usage, hold *plan.Hold) {
	fleet := &d.plan.Fleet.Status
	if d.plan.Mode == plan.Tick && fleet.Reason == "" && hold.Is(v1alpha1.ReasonBudgetFull) && len(used.inconclusive) >= int(fleet.Budget) {
		fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutStalled, advice.Message("no upgrade starts, because instances whose upgrade was inconclusive keep all the slots",
			advice.Offer{Purpose: "see them", Command: advice.Plugin("status", d.policy.Name)})
	}
}
