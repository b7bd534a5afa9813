package rollout

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// stopped holds an order whose target failed on this instance, or is halted for all.
func (d *Decider) stopped(item *plan.Item, order plan.Order) *plan.Hold {
	if slices.Contains(order.Skip, v1alpha1.GateHalt) {
		return nil
	}
	for _, name := range plan.Targets(order.To) {
		if blocked, ok := item.Blocked(name); ok {
			return d.blockedHold(item, blocked)
		}
		if halt := d.Halts.Of(name); halt != nil {
			return halt.hold()
		}
	}
	return d.lostRecordHold(item)
}

func (d *Decider) lostRecordHold(item *plan.Item) *plan.Hold {
	if recordLost(item) {
		return &plan.Hold{Gate: v1alpha1.GateHalt, Reason: v1alpha1.ReasonStateLost, Message: advice.Message(
			"an upgrade of this instance has failed or was rolled back, but its record was lost and no longer says which; "+
				"exclude or halt any target that it must not take again",
			advice.Offer{Purpose: "upgrade it again after that", Command: advice.Retry(d.policy, item)})}
	}
	return nil
}

func recordLost(item *plan.Item) bool {
	return item.Status.UnknownStamp != nil && !item.Status.UnknownStamp.Accepted
}

func (d *Decider) blockedHold(item *plan.Item, blocked v1alpha1.BlockedTarget) *plan.Hold {
	hold := &plan.Hold{Gate: v1alpha1.GateHalt, Reason: blocked.Reason}
	what := blocked.Target + " failed"
	if blocked.Reason == v1alpha1.ReasonRolledBack {
		what = blocked.Target + " was rolled back"
	}
	what += ", so it is blocked on this instance"
	switch {
	case blocked.Reason == v1alpha1.ReasonReverted:
		var offers []advice.Offer
		what = blocked.Target + " was reverted"
		if halt := d.Halts.Of(blocked.Target); halt != nil {
			what, offers = what+", and it is halted for all instances", halt.Offers
		}
		hold.Message = advice.AfterRevert(d.policy, item, what, offers...)
	case item.Status.Failure != nil:
		hold.Message = what // The failure's own message has the ways out.
	default:
		if d.Halts.Of(blocked.Target) != nil {
			what += ", and it is halted for all instances"
		}
		hold.Message = advice.Message(what, advice.Offer{Purpose: "lift the block here", Command: advice.Retry(d.policy, item)})
	}
	return hold
}

// undone holds an instance that has nothing due, but is not simply up to date: it has lost its record,
// or a target which only a request would give it again.
func (d *Decider) undone(item *plan.Item) *plan.Hold {
	terms := target.Terms{AnyAge: true, Uncapped: true, Scheduled: true, AnyLine: d.policy.Spec.Requests.CrossAllow}
	for _, blocked := range slices.Backward(item.Status.Blocked) {
		to := v1alpha1.Values{Version: blocked.Target}
		if _, isRevision := d.plan.Revision(blocked.Target); isRevision {
			to = v1alpha1.Values{Revision: blocked.Target}
		}
		if d.catalog.Refuses(item, to, terms) == "" {
			return d.blockedHold(item, blocked)
		}
	}
	// A revert that comes more than a day after the run blocks nothing.
	for _, request := range d.requests {
		if served := item.Record.Requests[request.By()]; served != nil && served.Reverted != nil && d.catalog.Refuses(item, *served.Reverted, terms) == "" {
			return d.blockedHold(item, v1alpha1.BlockedTarget{Target: plan.Describe(*served.Reverted), Reason: v1alpha1.ReasonReverted})
		}
	}
	return d.lostRecordHold(item)
}
