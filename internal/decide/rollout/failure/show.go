package failure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// unhealthyInSoak is the finding about an instance that turned unhealthy in the watch of our last change, and still is.
func (c *Counter) unhealthyInSoak(item *plan.Item) *plan.Hold {
	change := item.Record.Change
	if change == nil || item.Status.Failure != nil || item.Finished != nil || !item.Runs(change.To) {
		return nil
	}
	signal := health.Of(item, health.InSoak)
	if signal.Verdict != plan.Unhealthy || item.Status.UnhealthySince == nil && !c.Counted(item, change) {
		return nil
	}
	var offers []advice.Offer
	if offer, safe := advice.Rollback(c.policy, item, change.From, change.To); safe && change.Kind == v1alpha1.RunUpgrade &&
		!c.policy.Observe {
		offers = append(offers, offer)
	}
	return advice.Word(&plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnhealthyInSoak, StartOnly: true},
		fmt.Sprintf("the instance turned unhealthy in the %s of %s: %s", period(item, c.plan.Now), plan.Describe(change.To), signal.Message),
		offers...)
}

// ShowHealth puts that finding before every hold, unless the instance is suspended or no longer the policy's.
// One that would be up to date also says when it is unhealthy, or when its health is unknown in a watch.
func (c *Counter) ShowHealth(item *plan.Item, shown *plan.Hold) *plan.Hold {
	if hold := c.unhealthyInSoak(item); hold != nil && item.Suspension(nil) == nil && !item.HeldBy(v1alpha1.GateSelection) {
		shown = hold
	}
	if shown != nil && shown.Phase != v1alpha1.PhaseUpToDate ||
		item.Finished != nil && !plan.Is(item.Finished.Kind, plan.Routine) && len(item.Facts.Health) == 0 {
		return shown
	}
	// An outage or another policy may be the cause, but the instance is down all the same.
	// A status that is merely stale is left out, because each edit of the spec would write the record twice. It cures nothing, though.
	wasIll := item.Record.Reason == v1alpha1.ReasonUnhealthy || item.Record.Reason == v1alpha1.ReasonHealthUnknown
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy || signal.Source == plan.FromRunning ||
		signal.AsBefore || item.Facts.Away || wasIll && signal.Verdict == plan.Unknown {
		reason := v1alpha1.ReasonUnhealthy
		if signal.Verdict == plan.Unknown {
			reason = v1alpha1.ReasonHealthUnknown
		}
		if item.Reconfigured(c.plan.Now.Add(-c.policy.Verify.WatchFor)) {
			signal.Message += "; its settings were changed at " + text.Time(item.Status.ReconfiguredAt.Time)
		}
		shown = &plan.Hold{Gate: v1alpha1.GateHealth, Reason: reason, StartOnly: true, Phase: v1alpha1.PhaseUpToDate,
			Message: strings.TrimSuffix(signal.Message+"; "+cmp.Or(shown, &plan.Hold{}).Message, "; ")}
	}
	if signal := health.Of(item, health.InSoak); signal.Verdict == plan.Unknown && item.Watched(c.plan.Now) && item.Finished == nil &&
		!item.FailedInUpkeep() {
		var offers []advice.Offer
		if signal.Excused {
			signal.Message = cmp.Or(item.Facts.Neighbour, "there is, or has just been, an outage")
		} else if signal.Source == plan.FromMetric && !item.Status.Accepted && c.plan.Fleet.Status.MetricsError == "" {
			offers = []advice.Offer{{Purpose: "let its wave go on without it, once another member has proven the target",
				Command: advice.Retry(c.policy, item)}}
		}
		shown = &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnknownInSoak, StartOnly: true, Phase: v1alpha1.PhaseUpToDate}
		advice.Word(shown, "the instance proves nothing about "+plan.Describe(item.Record.Change.To)+" for now, because "+signal.Message,
			offers...)
	}
	return shown
}
