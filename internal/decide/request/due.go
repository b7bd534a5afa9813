package request

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Due follows what each request for what is due covers. Scheduled gives the upgrades that the schedule wants for an instance.
// The function Time then decides when their turn has come.
func Due(p *plan.Plan, pol *policy.Policy, catalog *target.Catalog, scheduled func(*plan.Item) []plan.Order) {
	for _, item := range p.Items {
		if item.Facts.Unselected || item.Status.DueRequest == nil && item.Facts.DueAt == "" {
			continue
		}
		a := annotated{plan: p, policy: pol, item: item, due: item.Status.DueRequest}
		switch {
		case a.due != nil && a.due.Time == item.Facts.DueAt:
			a.dropWhatIsNotDue(catalog)
		case a.endOldRequest() && item.Facts.DueAt != "" && a.knowsWhatIsDue():
			a.takeUp(scheduled(item))
		}
	}
}

// endOldRequest is false while the old request must stay on the record, because its run has yet to be called off.
func (a annotated) endOldRequest() bool {
	item := a.item
	if run := item.Status.Run; a.due.Owns(run) && run.WrittenAt == nil {
		item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonCancelled, changedOrWithdrawn)
		return false
	}
	if a.due.Pending() && item.Facts.DueAt == "" {
		a.tellCancelled(a.subject() + " on request is cancelled")
	}
	item.Status.DueRequest = nil
	return true
}

// knowsWhatIsDue is false while a later Operation will know better.
func (a annotated) knowsWhatIsDue() bool {
	pair, f := a.item.Status.Request, a.item.Facts
	beingReplaced := pair.Pending() && (pair.Version != f.TargetVersion || pair.Time != f.TargetTime)
	return !beingReplaced && !a.item.NoTarget.Is(v1alpha1.ReasonQueued, v1alpha1.ReasonAdopting)
}

// takeUp settles what a new request covers. That never grows, so an annotation that is left over starts nothing that comes later.
func (a annotated) takeUp(upgrades []plan.Order) {
	item := a.item
	a.due = &v1alpha1.DueRequest{UpgradeRequest: v1alpha1.UpgradeRequest{Time: item.Facts.DueAt, State: v1alpha1.RequestScheduled}}
	item.Status.DueRequest = a.due
	_, a.due.InWindow = AskedForWindow(a.due.Time)
	if run := item.Status.Run; run != nil {
		a.due.EarlierRun = run.ID
	}
	for _, order := range upgrades {
		a.due.Upgrades = append(a.due.Upgrades, v1alpha1.ReleaseOf(order.To))
	}
	for _, order := range item.Due {
		if plan.IsUpkeep(order.To) {
			a.due.Upkeep = append(a.due.Upkeep, string(plan.GoalOf(order.To)))
		}
	}
	fault := item.FirstHold(func(h plan.Hold) bool { return h.Gate == v1alpha1.GateTarget && h.OnlyFor == plan.Release })
	switch {
	case a.policy.Spec.Requests.Disabled:
		a.refuse(a.takesNone())
	case !coversNothing(a.due):
	case fault != nil:
		a.refuse("nothing tells whether an upgrade is due: " + fault.Message)
	default:
		a.due.State, a.due.Reason, a.due.Message = v1alpha1.RequestFinished, v1alpha1.NothingDue, "nothing was due"
	}
}

func (a annotated) takesNone() string { return "policy " + a.policy.Name + " takes no requests" }

func coversNothing(r *v1alpha1.DueRequest) bool { return len(r.Upgrades)+len(r.Upkeep) == 0 }

// dropWhatIsNotDue waits for the end of the request's own run, which makes its goal look done before it has an outcome.
func (a annotated) dropWhatIsNotDue(catalog *target.Catalog) {
	item, due := a.item, a.due
	if !due.Pending() || due.Owns(item.Status.Run) {
		return
	}
	var upgrades []v1alpha1.Release
	for _, release := range due.Upgrades {
		if to := stillDue(catalog, item, release.Values()); to != (v1alpha1.Values{}) {
			upgrades = append(upgrades, v1alpha1.ReleaseOf(to))
		}
	}
	due.Upgrades, due.Upkeep = upgrades, slices.DeleteFunc(slices.Clone(due.Upkeep), func(goal string) bool {
		return !slices.ContainsFunc(item.Due, func(o plan.Order) bool { return string(plan.GoalOf(o.To)) == goal })
	})
	switch {
	case a.policy.Spec.Requests.Disabled:
		a.refuse(a.takesNone())
	case coversNothing(due):
		due.State, due.Message = v1alpha1.RequestFinished, text.Then(due.Message, "what it asked for is no longer due")
	}
}

// stillDue is the part of an upgrade that the schedule would still take. A source that is down withdraws nothing.
func stillDue(catalog *target.Catalog, item *plan.Item, asked v1alpha1.Values) (to v1alpha1.Values) {
	for _, track := range catalog.Tracks {
		switch name, choice := track.Get(asked), track.Choose(item); {
		case name == "":
		case choice.Fault != nil:
			return asked
		case slices.Contains(choice.Upgrades, name):
			track.Set(item, &to, name)
		}
	}
	return to
}

// DueOrders are those of a pending request for what is due, whether or not its time has come. They go as they would in a window.
func DueOrders(pol *policy.Policy, item *plan.Item) (orders []plan.Order) {
	due := item.Status.DueRequest
	if !due.Pending() {
		return nil
	}
	ask := AtFixedTime
	if due.InWindow {
		ask = inNextWindow
	}
	for _, release := range due.Upgrades {
		orders = append(orders, ask(pol, release.Values()))
	}
	for _, order := range item.Due {
		if slices.Contains(due.Upkeep, string(plan.GoalOf(order.To))) {
			order.By, order.Skip = v1alpha1.ByAnnotation, ask(pol, order.To).Skip
			orders = append(orders, order)
		}
	}
	slices.SortStableFunc(orders, func(a, b plan.Order) int { return target.CompareDeadlines(a.Deadline, b.Deadline) })
	return orders
}

// Served takes what a run was for out of the request that owns it, whatever the outcome. So no request repeats a failure.
func Served(p *plan.Plan, pol *policy.Policy, item *plan.Item, run *v1alpha1.Run, outcome v1alpha1.Outcome) {
	due := item.Status.DueRequest
	due.Upgrades = slices.DeleteFunc(slices.Clone(due.Upgrades), func(r v1alpha1.Release) bool { return plan.SameTarget(r.Values(), run.To) })
	due.Upkeep = slices.DeleteFunc(slices.Clone(due.Upkeep), func(goal string) bool { return goal == string(plan.GoalOf(run.To)) })
	due.Message = text.Clip(text.Then(due.Message, plan.Subject(run.To)+" ended as "+string(outcome)), text.MaxMessage)
	due.State, due.Begun, due.At = v1alpha1.RequestScheduled, true, p.Time()
	due.Failed = due.Failed || outcome != v1alpha1.OutcomeSucceeded
	if coversNothing(due) {
		due.State = v1alpha1.RequestFinished
	}
	item.Orders = append(item.Orders, DueOrders(pol, item)...)
}
