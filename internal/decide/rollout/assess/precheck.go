package assess

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GatePreflight, failsPrecheck, awaitsPrecheck)
}

func failsPrecheck(c *candidate) *plan.Hold {
	failed := cmp.Or(c.item.Facts.About(c.order.To), &plan.Answer{}).Failed
	if failed == nil {
		return nil
	}
	// The first finding stays, because its values would change the record in every tick.
	if stored := c.item.Status.Preflight; sameFinding(stored, failed) {
		failed = stored
	}
	hold := plan.NewHold(v1alpha1.GatePreflight, v1alpha1.ReasonPreflightFailed, failed.Message)
	if failed.Unreadable {
		hold.Reason = v1alpha1.ReasonExpressionFailed
	}
	return hold
}

func sameFinding(stored, failed *plan.FailedCheck) bool {
	return stored != nil && stored.Name == failed.Name && stored.Unreadable == failed.Unreadable
}

// awaitsPrecheck holds an upgrade whose prechecks have not all been judged.
func awaitsPrecheck(c *candidate) *plan.Hold {
	const nextTick = "the next tick tries its prechecks"
	switch found := c.item.Facts.About(c.order.To); {
	case len(c.Policy.Spec.Preflight) == 0, c.order.Kind != v1alpha1.RunUpgrade && !plan.IsUpkeep(c.order.To) && found == nil:
	case found == nil:
		return last(plan.Waitf(v1alpha1.GatePreflight, v1alpha1.ReasonQueued, nextTick))
	case c.item.Changing() && (found.Unasked || found.Unknown != ""):
		return c.pause(v1alpha1.GatePreflight, cmp.Or(found.Unknown, nextTick))
	case found.Unknown != "" && (!found.Unasked || !c.Plan.Granted(c.item)):
		return c.byMetrics(plan.Waitf(v1alpha1.GatePreflight, v1alpha1.ReasonMetricsUnknown, "%s", found.Unknown))
	case found.Unasked && c.awaitsQuery():
		return last(plan.Queued())
	}
	return nil
}

// noteFindings keeps on the record the precheck that fails for an instance with a target, and tells the tenant once.
func (a *Assessor) noteFindings(item *plan.Item) {
	s, shown := &item.Status, v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}
	failed, remembered := picker{a, item}.finding(shown.Version)
	upgrades := item.Behind() || slices.ContainsFunc(item.Orders, func(o plan.Order) bool { return o.Kind == v1alpha1.RunUpgrade })
	switch {
	case failed == nil || !upgrades && len(item.Due) == 0 || item.Facts.Unselected:
		s.Preflight = nil
	case sameFinding(s.Preflight, failed):
		s.Preflight = new(*s.Preflight)
		s.Preflight.Version = remembered
	case item.Suspension(nil) == nil && !item.Moved:
		s.Preflight, shown.Version = new(*failed), cmp.Or(failed.Version, shown.Version)
		s.Preflight.Version = remembered
		message := failed.Message + "; " + plan.Subject(shown) + " waits until it passes"
		if ofUpkeep := item.Facts.About(plan.AnyUpkeep); !upgrades || ofUpkeep != nil && ofUpkeep.To == plan.AnyUpkeep && ofUpkeep.Failed == failed {
			message = failed.Message + "; its settings and tasks wait until it passes"
		}
		if s.NextWindow != nil && item.AwaitsWindow() {
			message += "; the next window opens at " + text.Time(s.NextWindow.Time)
		}
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsWarning, Reason: "MaintenancePreflightFailed", Subject: failed.Name,
			Message: message, Warning: true})
	}
}

// finding is the failure of the target that the record shows, or else that of a version of another line.
// The highest such version is remembered, so that it stays in question while the instance keeps to its line.
func (p picker) finding(shown string) (failed *plan.FailedCheck, remembered string) {
	for _, answer := range p.item.Facts.Answers {
		if name := answer.To.Version; failed == nil && answer.Failed != nil && (name == "" || name == shown) {
			failed, remembered = answer.Failed, name
		}
	}
	if p.Catalog.Versions == nil || !p.Policy.ReadsTarget() {
		return failed, remembered
	}
	for _, name := range p.Catalog.Versions.Choose(p.item).Upgrades {
		if answer := p.item.Facts.About(v1alpha1.Values{Version: name}); answer != nil && answer.Failed != nil && p.changesLine(name) {
			return cmp.Or(failed, answer.Failed), name
		}
	}
	return failed, remembered
}
