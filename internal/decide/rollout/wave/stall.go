package wave

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Two of the reasons for which a wave proves nothing.
const noMembers, runNewer = "it has no instance", "its instances run something newer"

// tellStall gives the fleet a reason if later waves wait for a member that needs a person.
func (r *waveTally) tellStall(progress v1alpha1.WaveStatus) {
	switch {
	case r.last, r.stalled != "", r.halts.Of(r.name) != nil:
	case r.unproven != nil && progress.Pending != "":
		r.stallOn(r.name, r.unproven)
	case r.pending == "" && progress.Pending != "" && progress.Pending == r.stuck && !r.resting:
		r.stalled = advice.Message(fmt.Sprintf("%s gets no further, because wave %s has no member that can prove it, and waits for %s. "+
			"Mend that instance, or put another into the wave", r.name, r.wave.Name, r.stuck),
			advice.Status(r.policy.Name, "see why it waits"))
	}
}

// stallOn gives the fleet a reason while a target waits for an instance that has it, and does not show that it works.
func (f *follower) stallOn(name string, item *plan.Item) {
	why := fmt.Sprintf("%s gets no further, because it is not known whether it works on %s", name, item.Key())
	if !f.policy.CanShowArrival() && item.ReleaseInconclusive() && item.Status.Failure.AwaitsArrival {
		why = text.Then(why, "the policy cannot show that a change has arrived", policy.ArrivalCure)
	}
	f.stalled = advice.Message(why, advice.Offer{Purpose: "see what can be done",
		Command: advice.Plugin("explain", f.policy.Name, item.Key())})
}
