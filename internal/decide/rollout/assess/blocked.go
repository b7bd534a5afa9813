package assess

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateHalt, blockedOrHalted)
	define(v1alpha1.GateBudget, func(c *candidate) *plan.Hold { return c.RecordRejection(c.item) }, allSlotsKept)
}

// blockedOrHalted holds an order whose target failed on this instance, or is halted for all.
func blockedOrHalted(c *candidate) *plan.Hold {
	for _, name := range plan.Targets(c.order.To) {
		if blocked, ok := c.item.Blocked(name); ok {
			return c.blockedHold(c.item, blocked)
		}
		if halted := c.Halts.Of(name); halted != nil {
			return halted.Hold()
		}
	}
	if halted := c.haltOfSettings(); halted != nil {
		return halted.Hold()
	}
	return c.lostRecordHold(c.item)
}

// RecordRejection holds an instance whose record cannot be written, and so can have no run.
func (a *Assessor) RecordRejection(item *plan.Item) *plan.Hold {
	if len(a.Plan.Ledger.FailedWrites) == 0 {
		return nil
	}
	key := ledger.Key(v1alpha1.KindRecord, a.Policy.RecordNamespaceOf(item.Namespace), names.Record(a.Policy.Name, item.Name))
	if failedWrite, rejected := a.Plan.Ledger.Rejection(key, a.Plan.Now); rejected {
		return last(plan.Waitf(v1alpha1.GateBudget, v1alpha1.ReasonWriteRejected, "%s", failedWrite.Message))
	}
	return nil
}

func (a *Assessor) lostRecordHold(item *plan.Item) *plan.Hold {
	if lost := item.Status.UnknownStamp; lost != nil && !lost.Accepted {
		return advice.Word(&plan.Hold{Gate: v1alpha1.GateHalt, Reason: v1alpha1.ReasonStateLost},
			"a change of this instance has failed or was rolled back, but its record was lost and no longer says which. "+
				"Any target that it must not take again has to be excluded or halted",
			advice.Offer{Purpose: "let it be changed again after that", Command: advice.Retry(a.Policy, item)})
	}
	return nil
}

func (a *Assessor) blockedHold(item *plan.Item, blocked v1alpha1.BlockedTarget) *plan.Hold {
	var forAll string
	var offers []advice.Offer
	if halted := a.Halts.Of(blocked.Target); halted != nil {
		forAll = ", and it is halted for all instances"
		offers = slices.DeleteFunc(slices.Clone(halted.Offers), func(o advice.Offer) bool { return o.OnlyReads })
	}
	message := blocked.Target + " failed, so it is blocked on this instance"
	if blocked.Reason == v1alpha1.ReasonRolledBack {
		message = blocked.Target + " was rolled back, so it is blocked on this instance"
	}
	hold := &plan.Hold{Gate: v1alpha1.GateHalt, Reason: blocked.Reason, Message: message}
	switch {
	case blocked.Reason == v1alpha1.ReasonReverted:
		facts, retry := advice.AfterRevert(a.Policy, item, plan.Release, blocked.Target+" was reverted by someone else"+forAll)
		hold.Message, hold.ForOperator = advice.InWords(facts, retry), advice.Message(facts, append([]advice.Offer{retry}, offers...)...)
	case item.Status.Failure == nil: // A failure's own message has the ways out.
		advice.Word(hold, message+forAll,
			advice.Offer{Purpose: "lift the block here, once the cause is mended", Command: advice.Retry(a.Policy, item)})
	}
	return hold
}

// undone holds an instance that has nothing due, but is not simply up to date: it has lost its record,
// or a target which only a request would give it again.
func (a *Assessor) undone(item *plan.Item) *plan.Hold {
	terms := target.Terms{AnyAge: true, Uncapped: true, Scheduled: true, AnyLine: a.Policy.Spec.Requests.CrossAllow}
	for _, blocked := range slices.Backward(item.Status.Blocked) {
		if a.Catalog.Refuses(item, a.Plan.ValuesOf(blocked.Target), terms) == "" {
			return a.blockedHold(item, blocked)
		}
	}
	// A revert that comes more than a day after the run blocks nothing.
	for _, request := range a.Requests {
		if served := item.Record.Requests[request.By()]; served != nil && served.Reverted != nil &&
			a.Catalog.Refuses(item, *served.Reverted, terms) == "" {
			return a.blockedHold(item, v1alpha1.BlockedTarget{Target: plan.Describe(*served.Reverted), Reason: v1alpha1.ReasonReverted})
		}
	}
	return a.lostRecordHold(item)
}
