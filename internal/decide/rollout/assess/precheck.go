package assess

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GatePreflight, failsPreflight, awaitsPreflight)
}

// noteFindings keeps on the record the precheck that fails for an instance with a target, and tells the tenant once.
func (a *Assessor) noteFindings(item *plan.Item) {
	s, failed := &item.Status, item.Facts.Preflight.Failed
	wanted := item.Behind() || slices.ContainsFunc(item.Orders, func(o plan.Order) bool { return o.Kind == v1alpha1.RunUpgrade })
	switch {
	case failed == nil || !wanted || item.Facts.Unselected:
		s.Preflight = nil
	case s.Preflight != nil && s.Preflight.Name == failed.Name && s.Preflight.Unreadable == failed.Unreadable:
	case item.Suspension(nil) == nil && !item.Moved:
		s.Preflight = failed
		message := failed.Message + "; the upgrade to " + plan.Describe(v1alpha1.Values{Version: s.Version.Target, Revision: s.Revision.Target}) + " waits until it passes"
		if s.NextWindow != nil && item.AwaitsWindow() {
			message += "; the next window opens at " + text.Time(s.NextWindow.Time)
		}
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsWarning, Reason: "MaintenancePreflightFailed", Subject: failed.Name, Message: message, Warning: true})
	}
}

// triedOn tells whether the prechecks have seen an order's target, where they read it.
func (c *candidate) triedOn() bool {
	tried, to := c.item.Facts.Preflight.For, c.order.To
	return !c.Policy.Preflight.ReadsTarget || (to.Version == "" || to.Version == tried.Version) && (to.Revision == "" || to.Revision == tried.Revision)
}

func failsPreflight(c *candidate) *plan.Hold {
	failed := c.item.Facts.Preflight.Failed
	if failed == nil || !c.triedOn() {
		return nil
	}
	// The first finding stays, because its values would change the record in every tick.
	if stored := c.item.Status.Preflight; stored != nil && stored.Name == failed.Name && stored.Unreadable == failed.Unreadable {
		failed = stored
	}
	hold := &plan.Hold{Gate: v1alpha1.GatePreflight, Reason: v1alpha1.ReasonPreflightFailed, Message: failed.Message}
	if failed.Unreadable {
		hold.Reason = v1alpha1.ReasonExpressionFailed
	}
	return hold
}

// awaitsPreflight holds an upgrade whose prechecks have not all been judged.
func awaitsPreflight(c *candidate) *plan.Hold {
	found, granted := c.item.Facts.Preflight, c.Plan.Granted(c.item)
	switch {
	case found.Unknown != "" && (!found.Unasked || !granted):
		return c.byMetrics(plan.Waitf(v1alpha1.GatePreflight, v1alpha1.ReasonMetricsUnknown, "%s", found.Unknown))
	case !c.triedOn():
		return last(plan.Waitf(v1alpha1.GatePreflight, v1alpha1.ReasonQueued, "the next tick tries its prechecks"))
	case found.Unasked && c.awaitsQuery():
		return last(plan.Queued())
	}
	return nil
}
