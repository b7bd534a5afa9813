package assess

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// haltOfSettings is one of the whole policy. No failure of a setting halts another instance.
func (c *candidate) haltOfSettings() *halt.Halt {
	if plan.GoalOf(c.order.To) != plan.Settings {
		return nil
	}
	return c.Halts.Of(string(plan.Settings))
}

// unfitForUpkeep holds a run whose evidence could not work. A task would fail on a service that is stopped, and be halted for all.
func unfitForUpkeep(c *candidate) *plan.Hold {
	switch f := &c.item.Facts; {
	case c.order.Kind == v1alpha1.RunReconfigure && f.SettingLags != "":
		return plan.NewHold(v1alpha1.GateHealth, v1alpha1.ReasonUnhealthy, "its settings wait, because "+f.SettingLags)
	case c.order.Kind == v1alpha1.RunTask && f.ScaledToZero:
		return plan.NewHold(v1alpha1.GateHealth, v1alpha1.ReasonHealthUnknown, plan.Subject(c.order.To)+" waits, because it is scaled to zero")
	}
	return nil
}

// heldUpkeep is the first setting or task that gets no order until someone acts, or nil.
func heldUpkeep(item *plan.Item) *plan.Hold {
	held := func(reason v1alpha1.Reason, message string) *plan.Hold {
		return &plan.Hold{Gate: v1alpha1.GateTarget, Reason: reason, Message: message, StartOnly: true}
	}
	for _, pending := range item.Status.Pending {
		if pending.Reason != "" {
			return held(pending.Reason, pending.Message)
		}
	}
	for _, task := range item.Status.Tasks {
		if task.Failure != nil && task.DueSince == nil {
			return held(task.Failure.Reason, task.Failure.Message)
		} else if task.Unreadable != "" {
			return held(v1alpha1.ReasonExpressionFailed, task.Unreadable)
		}
	}
	return nil
}

// awaitsTurn is true of a hold that only a slot or a query can end. It is false for nil.
func awaitsTurn(hold *plan.Hold) bool {
	return hold.Is(v1alpha1.ReasonQueued, v1alpha1.ReasonMetricsUnknown, v1alpha1.ReasonMetricsFailing) || hold != nil && hold.WaitsFor == plan.NextTick
}

// moreTelling chooses between the holds of two orders: that of the one which is nearest to its start, and else one that needs a person.
func moreTelling(first, second *plan.Hold) *plan.Hold {
	switch {
	case first == nil, awaitsTurn(second) && !awaitsTurn(first):
		return second
	case !awaitsTurn(first) && first.Timing() && !second.Timing():
		return second
	}
	return first
}
