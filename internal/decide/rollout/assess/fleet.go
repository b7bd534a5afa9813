package assess

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// WhyFleetWaits is the fleet's reason, the widest cause first. Halted and stalled are what the waves have found.
func (a *Assessor) WhyFleetWaits(halted, stalled string) (v1alpha1.Reason, string) {
	switch lost, outage := a.Halts.StateLost(), a.Plan.Fleet.Status.Outage; {
	case lost != nil:
		return lost.Reason, lost.Message()
	case outage.Lasts():
		return v1alpha1.ReasonOutage, health.DescribeOutage(outage, a.Policy)
	}
	reason, why := a.whyTargetsWait(stalled)
	switch {
	case halted == "":
		return reason, why
	case why != "":
		halted += "; apart from that halt: " + why // A halt may stay for months, and must not hide what holds another target.
	}
	return v1alpha1.ReasonRolloutHalted, halted
}

// whyTargetsWait is what needs a person, apart from a halt.
func (a *Assessor) whyTargetsWait(stalled string) (v1alpha1.Reason, string) {
	if why := cmp.Or(a.hooksFail(), stalled, a.heldByOthers()); why != "" && !a.Policy.Observe {
		return v1alpha1.ReasonRolloutStalled, why
	}
	for _, existing := range a.Plan.Copies {
		if a.Overdue(existing) {
			return v1alpha1.ReasonCopyLeft, "the copy " + names.Key(existing.Namespace, existing.Name) +
				" of a rehearsal does not go away. The platform team must " + CopyCure
		}
	}
	if wanted := a.Unapproved(); len(wanted) > 0 && !a.Policy.Observe {
		return v1alpha1.ReasonApprovalNeeded, wanted[0].Message
	}
	return "", ""
}

// heldByOthers tells of an instance that has no trouble of its own, and that waits for one which needs a person.
// It looks past a closed window, so that the person has time to act.
func (a *Assessor) heldByOthers() string {
	onOthers := len(a.Policy.Rollout.Spread)+len(a.doubts().inconclusive) > 0 ||
		slices.ContainsFunc(a.Plan.Sharing.Occupants, func(o plan.Occupant) bool { return o.Abandoned })
	for _, item := range a.Plan.Items {
		if !item.Wants() || item.Status.Run != nil || item.Untouched {
			continue
		}
		explain := func(why string) string {
			return advice.Message(why, advice.Offer{Purpose: "see the cause", Command: advice.Plugin("explain", a.Policy.Name, item.Key())})
		}
		if item.Rehearsals().NeedPerson(a.Plan.Now, a.Policy.MaxDeferral) {
			return explain("the upgrade of " + item.Key() + " is urgent, but its rehearsals keep coming to nothing. " +
				"The platform team must remove the cause, or upgrade it with a hotfix that skips Rehearsal")
		}
		if !onOthers || item.Unadmitted {
			continue
		}
		for _, order := range append([]plan.Order{a.nextOrder(item)}, item.Due...) {
			if hold := a.Assess(item, order).Find((*plan.Hold).NeedsPerson); hold != nil && hold.OnOthers {
				what := " cannot be upgraded"
				if plan.IsUpkeep(order.To) {
					what = " cannot have " + plan.Subject(order.To)
				}
				return explain(text.Sentences("instance "+item.Key()+what+" until the platform team acts", advice.Facts(hold.ForOperator)))
			}
		}
	}
	return ""
}

// nextOrder is the run that an instance's record shows.
func (a *Assessor) nextOrder(item *plan.Item) plan.Order {
	if len(item.Orders) > 0 {
		return item.Orders[0]
	}
	if len(item.Due) > 0 && !item.Behind() {
		return item.Due[0]
	}
	return a.expedited(item, plan.Scheduled(v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}))
}
