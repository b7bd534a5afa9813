package assess

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateRehearsal, failedRehearsal, lacksRehearsal)
}

// needsRehearsal tells whether an upgrade must be rehearsed. The hold is set while that is not known.
func (c *candidate) needsRehearsal() (bool, *plan.Hold) {
	if c.Policy.Rehearsal == nil || c.Policy.Observe || c.order.Kind != v1alpha1.RunUpgrade || c.order.Skips(v1alpha1.GateRehearsal) {
		return false, nil
	}
	switch answer := c.item.Facts.About(c.order.To); {
	case answer == nil:
		return false, last(rehearsalHold(v1alpha1.ReasonQueued, "the next tick tries spec.rehearsal.when on %s", plan.Describe(c.order.To)))
	case answer.RehearseFault != "":
		return false, last(rehearsalHold(v1alpha1.ReasonExpressionFailed, "%s", answer.RehearseFault))
	default:
		return answer.Rehearse, nil
	}
}

func rehearsalHold(reason v1alpha1.Reason, format string, args ...any) *plan.Hold {
	return plan.NewHold(v1alpha1.GateRehearsal, reason, fmt.Sprintf(format, args...))
}

// passEnds is until when the order's rehearsal counts. It is zero without a pass for that target and the instance's present spec.
func (c *candidate) passEnds() time.Time {
	if past := c.item.Rehearsals().Of(c.order.To); past != nil && past.Outcome == v1alpha1.RehearsalPassed && past.Spec == c.item.Facts.Spec {
		return past.At.Add(c.Policy.Rehearsal.ValidFor)
	}
	return time.Time{}
}

// failedRehearsal holds an upgrade whose rehearsal has failed, even one that spec.rehearsal.when would not have rehearsed.
// One that has come to no verdict on the upgrade is tried again.
func failedRehearsal(c *candidate) *plan.Hold {
	past := c.item.Rehearsals().Of(c.order.To)
	if past == nil || past.Outcome == v1alpha1.RehearsalPassed || c.order.Kind != v1alpha1.RunUpgrade {
		return nil
	}
	if needed, _ := c.needsRehearsal(); needed && past.Outcome != v1alpha1.RehearsalUpgradeFailed {
		return nil
	}
	return advice.Word(rehearsalHold(v1alpha1.ReasonRehearsalFailed, ""),
		text.Sentences(plan.DescribeFailedRehearsal(*past), "the instance itself was not changed"),
		advice.Offer{Purpose: "rehearse again, once the cause is mended", Command: advice.Retry(c.Policy, c.item)})
}

// rehearsed is true once the order's target has passed, or is on its way to that.
func (c *candidate) rehearsed() bool {
	r := c.item.Status.Rehearsal
	return c.Policy.Rehearsal != nil && (r != nil && plan.SameTarget(r.Run.To, c.order.To) || c.Plan.Now.Before(c.passEnds()))
}

// lacksRehearsal shows one that is in progress or put off ahead of the window, and the wait for a slot after everything else.
func lacksRehearsal(c *candidate) *plan.Hold {
	needed, unknown := c.needsRehearsal()
	if !needed || c.Plan.Now.Before(c.passEnds()) || failedRehearsal(c) != nil {
		return unknown
	}
	until, why := c.item.Rehearsals().Setback()
	switch left := c.copyLeftBy(c.item); {
	case c.Plan.Now.Before(until):
		hold := advice.Word(rehearsalHold(v1alpha1.ReasonRehearsalFailed, ""),
			text.Sentences(why, "that is no verdict on the upgrade", "it is tried again from "+text.Time(until)),
			advice.Offer{Purpose: "rehearse again sooner", Command: advice.Retry(c.Policy, c.item)})
		hold.WaitsFor, hold.Until, hold.Long = plan.Time, until, true
		return hold
	case c.rehearsed():
		hold := rehearsalHold(v1alpha1.ReasonRehearsing, "%s is being rehearsed on a copy, %s; the instance itself is not changed",
			plan.Describe(c.order.To), names.Key(c.item.Namespace, c.item.Status.Rehearsal.Copy))
		hold.Long = why != "" // It has come to nothing before.
		return hold
	case c.item.Record.Held.Is(v1alpha1.ReasonCopyLeft):
		return c.item.Record.Held // Only a tick sees the copies.
	case left != nil && c.Overdue(*left):
		return rehearsalHold(v1alpha1.ReasonCopyLeft, "it is not rehearsed again while its copy %s does not go away. The platform team must %s",
			names.Key(left.Namespace, left.Name), CopyCure)
	}
	return last(rehearsalHold(v1alpha1.ReasonRehearsing,
		"%s must be rehearsed on a copy first. The policy's spec.rehearsal.maxConcurrent allows %d at a time, "+
			"and the kept copies of failed rehearsals count. Copies have the label %s",
		plan.Describe(c.order.To), c.Policy.Rehearsal.MaxConcurrent, v1alpha1.LabelRehearsal))
}

// CopyCure is what to do about a copy that is overdue.
const CopyCure = "delete it, and look at its finalizers"

// Overdue is true of a copy that should have gone an hour ago.
func (a *Assessor) Overdue(existing plan.Copy) bool {
	verify := a.Policy.Verify
	expires := existing.Created.Add(a.Policy.BackupTimeout() + 2*verify.Timeout + verify.StableFor + a.Policy.Rehearsal.KeepFailedFor)
	return a.Plan.Now.Sub(cmp.Or(existing.DeletedAt, expires)) >= time.Hour
}

// copyLeftBy finds a copy of the instance that is being deleted, or should have been.
func (a *Assessor) copyLeftBy(item *plan.Item) *plan.Copy {
	return lookup.First(a.Plan.Copies, func(existing plan.Copy) bool {
		return existing.Of == item.UID && (!existing.DeletedAt.IsZero() || a.Overdue(existing))
	})
}

// MayRehearse is false while a setback puts an order off, or the instance's last copy has yet to go.
func (a *Assessor) MayRehearse(item *plan.Item, order plan.Order) bool {
	return item.Rehearsals().MayStart(order, a.Plan.Now) && a.copyLeftBy(item) == nil
}

// KeepsFromRehearsal is the hold for which an instance is not rehearsed, even on request.
func KeepsFromRehearsal(item *plan.Item, skip []v1alpha1.Gate) *plan.Hold {
	return cmp.Or(item.Suspension(skip), item.FirstHold(func(h plan.Hold) bool {
		return h.Gate == v1alpha1.GateSelection && !h.EndsWithRun
	}))
}

// outlastsRehearsal is true of a hold that neither time nor a turn will end.
func outlastsRehearsal(h plan.Hold) bool {
	return h.Is(v1alpha1.ReasonOutage) || h.WaitsFor != plan.Time && h.WaitsFor != plan.NextTick && !h.Is(v1alpha1.ReasonMetricsUnknown)
}

// nextUpgrade is the first order that only waits.
// As at the gate, a version does not wait for a revision that is stuck, nor the other way round.
func (a *Assessor) nextUpgrade(item *plan.Item) (order plan.Order, holds []plan.Hold, found bool) {
	order, holds = a.nextOf(item, func(to v1alpha1.Values) bool { return !plan.IsUpkeep(to) })
	if slices.ContainsFunc(holds, outlastsRehearsal) && !item.HasReleaseOrder() && len(a.Catalog.Tracks) > 1 {
		if others := a.Scheduled(item); len(others) > 1 {
			order, holds = others[1], a.allHolds(item, others[1])
		}
	}
	return order, holds, !slices.ContainsFunc(holds, outlastsRehearsal)
}

// DueRehearsal is the upgrade that an instance should rehearse now, and when that upgrade can start.
func (a *Assessor) DueRehearsal(item *plan.Item) (order plan.Order, start time.Time, due bool) {
	if !item.WantsRelease() {
		return order, start, false
	}
	order, holds, found := a.nextUpgrade(item)
	c := &candidate{a, item, order}
	needed, _ := c.needsRehearsal()
	if !found || !needed || order.To == (v1alpha1.Values{}) || KeepsFromRehearsal(item, order.Skip) != nil {
		return order, start, false
	}
	earliest := a.Earliest(item, order)
	if earliest == nil {
		return order, start, false
	}
	start = earliest.Time
	for _, hold := range holds {
		start = plan.Latest(start, hold.Until)
		if hold.Is(v1alpha1.ReasonScheduled) {
			c.order.To = hold.Target
		}
	}
	validFor, now, passEnds := a.Policy.Rehearsal.ValidFor, a.Plan.Now, c.passEnds()
	// A pass that would run out soon after the window opens is renewed ahead of it, once half of its time is over.
	runsOut := start.After(now) && passEnds.Before(start.Add(min(validFor/4, 24*time.Hour))) && passEnds.Sub(now) <= validFor/2
	return c.order, start, start.Sub(now) <= validFor && (!now.Before(passEnds) || runsOut)
}
