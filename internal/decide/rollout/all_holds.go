package rollout

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// AllHolds puts an instance before every gate, where Decide stops at the first objection. The order is
// its run in flight, or what it would run next; its To is empty if there is nothing. It changes nothing.
func (d *Decider) AllHolds(item *plan.Item) (plan.Order, []plan.Hold) {
	scratch := *item
	order := plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.BySchedule}
	orders := slices.Concat(d.undoSoak(item), item.Orders, d.scheduled(&scratch))
	run, request := item.Status.Run, item.Status.Request
	switch {
	case run != nil && run.Kind != v1alpha1.RunBackup:
		order = plan.OrderOf(run)
		return order, slices.DeleteFunc(slices.Clone(item.Holds), func(h plan.Hold) bool { return h.StartOnly || run.WrittenAt != nil || !item.Applies(order, h) })
	case len(item.Orders) == 0 && request != nil && slices.ContainsFunc(item.Holds, func(h plan.Hold) bool { return h.Is(v1alpha1.ReasonScheduled) }):
		order = plan.Order{Kind: v1alpha1.RunUpgrade, To: v1alpha1.Values{Version: item.Status.Version.Target}, By: v1alpha1.BySchedule,
			Skip: []v1alpha1.Gate{v1alpha1.GateWindow, v1alpha1.GateFreeze, v1alpha1.GateNotice}}
		if d.policy.Spec.Requests.SkipWaves || d.admitsHigher(item, order.To.Version) {
			order.Skip = append(order.Skip, v1alpha1.GateWaves)
		}
	case len(orders) > 0:
		order = orders[0]
	}
	return d.holdsOn(item, order)
}

// holdsOn lists all that holds one order. A check may add to the order.
func (d *Decider) holdsOn(item *plan.Item, order plan.Order) (plan.Order, []plan.Hold) {
	holds := slices.DeleteFunc(slices.Clone(item.Holds), func(h plan.Hold) bool { return !item.Applies(order, h) })
	var more []*plan.Hold
	switch c := d.candidate(item, &order); {
	case order.Kind != v1alpha1.RunUpgrade:
	case order.To == v1alpha1.Values{}:
		more = []*plan.Hold{unhealthy(c), cmp.Or(d.undone(item), item.NoTarget)}
	default:
		for _, check := range checks {
			if check.gate != "" {
				more = append(more, check.test(c))
			}
		}
	}
	if shown := item.ShownHold; shown != nil && (shown.Gate == v1alpha1.GateBudget || shown.Is(v1alpha1.ReasonUnhealthyInSoak)) {
		more = append(more, shown)
	} else if d.policy.Observe {
		more = append(more, &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonObserving, Message: "the policy has mode: Observe"})
	}
	for _, hold := range more {
		if hold != nil && !slices.Contains(holds, *hold) {
			holds = append(holds, *hold)
		}
	}
	return order, holds
}

// Earliest is the first instant at which windows, freezes and the notice let an order start. It is nil if there is none.
func (d *Decider) Earliest(item *plan.Item, order plan.Order) *metav1.Time {
	from := d.plan.Now
	if end := d.noticeEnd(item, plan.Targets(order.To)...); end.After(from) && !slices.Contains(order.Skip, v1alpha1.GateNotice) {
		from = end
	}
	return d.calendars.Next(item, order.Skip, from)
}

// WillNeedApproval is the hold that an order will meet in its own wave, once the earlier ones have finished with it.
func (d *Decider) WillNeedApproval(item *plan.Item, order plan.Order) *plan.Hold {
	if wave := d.waveOf(item); wave >= 0 && len(d.policy.Rollout.Waves) > 0 && !slices.Contains(order.Skip, v1alpha1.GateWaves) {
		for _, name := range plan.Targets(order.To) {
			if hold := d.approval(item, d.policy.Rollout.Waves[wave], name); hold != nil {
				return hold
			}
		}
	}
	return nil
}
