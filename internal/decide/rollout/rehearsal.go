package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// needsRehearsal tells whether an upgrade must be rehearsed. The hold is set while that is not known.
func (d *Decider) needsRehearsal(item *plan.Item, order plan.Order) (bool, *plan.Hold) {
	if d.policy.Rehearsal == nil || d.policy.Observe || order.Kind != v1alpha1.RunUpgrade || slices.Contains(order.Skip, v1alpha1.GateRehearsal) {
		return false, nil
	}
	at := slices.IndexFunc(item.Facts.Rehearsals, func(n plan.RehearsalNeed) bool { return n.To == v1alpha1.Values{} || plan.SameTarget(n.To, order.To) })
	if at < 0 {
		return false, rehearsalHold(v1alpha1.ReasonQueued, "the next tick tries spec.rehearsal.when on %s", plan.Describe(order.To))
	} else if fault := item.Facts.Rehearsals[at].Fault; fault != "" {
		return false, rehearsalHold(v1alpha1.ReasonExpressionFailed, "%s", fault)
	}
	return item.Facts.Rehearsals[at].Needed, nil
}

func rehearsalHold(reason v1alpha1.Reason, format string, args ...any) *plan.Hold {
	return &plan.Hold{Gate: v1alpha1.GateRehearsal, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// passEnds is until when an order's rehearsal counts. It is zero without a pass for that target and the instance's present spec.
func (d *Decider) passEnds(item *plan.Item, order plan.Order) time.Time {
	if past := item.Rehearsed(order.To); past != nil && past.Outcome == v1alpha1.RehearsalPassed && past.Spec == item.Facts.Spec {
		return past.At.Add(d.policy.Rehearsal.ValidFor)
	}
	return time.Time{}
}

// failedRehearsal holds an upgrade whose rehearsal has failed, even one that spec.rehearsal.when would not have rehearsed.
func (d *Decider) failedRehearsal(item *plan.Item, order plan.Order) *plan.Hold {
	past := item.Rehearsed(order.To)
	if needed, _ := d.needsRehearsal(item, order); needed && (past == nil || past.Outcome != v1alpha1.RehearsalUpgradeFailed) {
		return d.putOffRehearsal(item, order)
	}
	if past == nil || past.Outcome == v1alpha1.RehearsalPassed || order.Kind != v1alpha1.RunUpgrade || slices.Contains(order.Skip, v1alpha1.GateRehearsal) {
		return nil
	}
	return rehearsalHold(v1alpha1.ReasonRehearsalFailed, "%s", advice.Message(plan.DescribeFailedRehearsal(*past),
		advice.Offer{Purpose: "rehearse again", Command: advice.Retry(d.policy, item)}))
}

// putOffRehearsal holds an upgrade between two tries at its rehearsal.
func (d *Decider) putOffRehearsal(item *plan.Item, order plan.Order) *plan.Hold {
	until, why := item.RehearsalSetback()
	if !d.plan.Now.Before(until) || d.plan.Now.Before(d.passEnds(item, order)) {
		return nil
	}
	return &plan.Hold{Gate: v1alpha1.GateRehearsal, Reason: v1alpha1.ReasonRehearsalFailed, Until: until, Message: advice.Message(
		why+"; it is tried again from "+text.Time(until), advice.Offer{Purpose: "rehearse again now", Command: advice.Retry(d.policy, item)})}
}

// inRehearsal shows a rehearsal that has failed or is in progress, ahead of the window.
func inRehearsal(c candidate) *plan.Hold {
	if hold := c.failedRehearsal(c.item, c.order); hold != nil {
		return hold
	}
	needed, _ := c.needsRehearsal(c.item, c.order)
	r := c.item.Status.Rehearsal
	if !needed || r == nil || !plan.SameTarget(r.Run.To, c.order.To) || c.plan.Forecast || c.plan.Now.Before(c.passEnds(c.item, c.order)) {
		return nil
	}
	return rehearsalHold(v1alpha1.ReasonRehearsing, "%s is being rehearsed on a copy, %s; the instance itself is not changed",
		plan.Describe(r.Run.To), names.Key(c.item.Namespace, r.Copy))
}

func lacksRehearsal(c candidate) *plan.Hold {
	needed, unknown := c.needsRehearsal(c.item, c.order)
	if !needed || c.plan.Forecast || c.plan.Now.Before(c.passEnds(c.item, c.order)) || inRehearsal(c) != nil {
		return unknown
	}
	return rehearsalHold(v1alpha1.ReasonRehearsing, "%s must be rehearsed on a copy first; spec.rehearsal.maxConcurrent of the policy allows %d at a time, "+
		"and the kept copies of failed rehearsals count; copies have the label %s", plan.Describe(c.order.To), c.policy.Rehearsal.MaxConcurrent, v1alpha1.LabelRehearsal)
}

// KeepsFromRehearsal is the hold for which an instance is not rehearsed, even on request.
func KeepsFromRehearsal(item *plan.Item, skip []v1alpha1.Gate) *plan.Hold {
	return cmp.Or(item.Suspension(skip), item.FirstHold(func(h plan.Hold) bool {
		return h.Gate == v1alpha1.GateSelection && !h.Rule().EndsWithRun
	}))
}

// outlastsRehearsal is true of a hold that neither time nor a turn will end.
func outlastsRehearsal(hold plan.Hold) bool {
	waitsFor := hold.Rule().WaitsFor
	return hold.Is(v1alpha1.ReasonOutage) || waitsFor != plan.Time && waitsFor != plan.NextTick && !hold.Is(v1alpha1.ReasonMetricsUnknown)
}

// nextUpgrade is the first order that only waits. As at the gate, a version does not wait for a revision that is stuck, nor the other way round.
func (d *Decider) nextUpgrade(item *plan.Item) (order plan.Order, holds []plan.Hold, found bool) {
	order, holds = d.AllHolds(item)
	if !slices.ContainsFunc(holds, outlastsRehearsal) {
		return order, holds, true
	}
	if scratch := *item; len(item.Orders) == 0 && len(d.catalog.Tracks) > 1 {
		for _, other := range d.scheduled(&scratch) {
			if order, holds = d.holdsOn(item, other); !slices.ContainsFunc(holds, outlastsRehearsal) {
				return order, holds, true
			}
		}
	}
	return order, holds, false
}

// dueRehearsal is the upgrade that an instance should rehearse now, and when that upgrade can start.
func (d *Decider) dueRehearsal(item *plan.Item) (order plan.Order, start time.Time, due bool) {
	if !item.Wants() {
		return order, start, false
	}
	order, holds, found := d.nextUpgrade(item)
	if needed, _ := d.needsRehearsal(item, order); !found || !needed || order.To == (v1alpha1.Values{}) {
		return order, start, false
	}
	earliest := d.Earliest(item, order)
	if earliest == nil {
		return order, start, false
	}
	start = earliest.Time
	for _, hold := range holds {
		if start = latest(start, hold.Until); hold.Is(v1alpha1.ReasonScheduled) {
			order.To = hold.Target
		}
	}
	validFor, now, passEnds := d.policy.Rehearsal.ValidFor, d.plan.Now, d.passEnds(item, order)
	// A pass that would run out soon after the window opens is renewed ahead of it, once half of its time is over.
	runsOut := start.After(now) && passEnds.Before(start.Add(min(validFor/4, 24*time.Hour))) && passEnds.Sub(now) <= validFor/2
	return order, start, start.Sub(now) <= validFor && (!now.Before(passEnds) || runsOut)
}

func (d *Decider) tallyRehearsal(progress *v1alpha1.RequestProgress, item *plan.Item, request request.Live) {
	past, ordered := item.RehearsedFor(request.By()), slices.ContainsFunc(item.Rehearse, func(o plan.Order) bool { return o.By == request.By() })
	switch r := item.Status.Rehearsal; {
	case r != nil && r.Run.RequestedBy == request.By():
		progress.InFlight++
	case past != nil && past.Outcome == v1alpha1.RehearsalPassed:
		progress.Succeeded++
	case past != nil:
		progress.Failed++
	case ordered && KeepsFromRehearsal(item, request.Skip) != nil:
		progress.Held++
	case ordered:
		progress.Pending++
	}
}

// tellUnrehearsed gives the fleet a reason if an upgrade that must not wait is held by rehearsals that keep coming to nothing.
func (d *Decider) tellUnrehearsed() {
	fleet := &d.plan.Fleet.Status
	stuck := func(item *plan.Item) bool { return item.RehearsalNeedsPerson(d.plan.Now, d.policy.MaxDeferral) }
	if at := slices.IndexFunc(d.plan.Items, stuck); at >= 0 && fleet.Reason == "" {
		key := d.plan.Items[at].Key()
		fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutStalled, advice.Message("the upgrade of "+key+" is urgent, but its rehearsals keep "+
			"coming to nothing; an operator must remove the cause, or upgrade it with a hotfix that skips Rehearsal",
			advice.Offer{Purpose: "see the cause", Command: advice.Plugin("explain", d.policy.Name, key)})
	}
}
