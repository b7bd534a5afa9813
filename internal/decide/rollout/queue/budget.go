package queue

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A budget is the lane of the runs.
type budget struct {
	*queue
	// grants are the slots as they were before this Operation granted any.
	grants map[types.UID]v1alpha1.Slot

	total, bytes          int
	byTarget, byRequester map[string]int
}

func (b *budget) applicant(item *plan.Item, order plan.Order) applicant {
	a := applicant{item: item, order: order, offer: b.offer, urgency: planned + plan.RequesterOf(order.By).Urgency, since: behindSince(item)}
	switch last := item.Status.LastBackup; {
	case plan.Is(order.Kind, plan.Repair):
		a.urgency = repair
	case plan.IsUpkeep(order.To):
		a.since = upkeepSince(item, order, b.Plan.Now)
	case plan.Is(order.Kind, plan.Routine):
		a.urgency = routine
		if last != nil && last.FinishedAt != nil {
			a.since = last.FinishedAt.Time
		}
	}
	if !item.Record.Exists() {
		a.urgency += unrecorded
	}
	return a
}

// count finds the slots in use, and the runs that have lost theirs with a deleted fleet.
func (b *budget) count() {
	b.byTarget, b.byRequester = map[string]int{}, map[string]int{}
	b.bytes = size.Of(b.Plan.Fleet.Status.Slots)
	for _, slot := range b.Plan.Fleet.Status.Slots {
		b.add(slot.Kind, slot.To, slot.RequestedBy)
	}
	for _, item := range b.Plan.Items {
		run := item.Status.Run
		if item.Finished != nil && item.Finished.ID == item.Record.Run {
			run = &v1alpha1.Run{RunSummary: item.Finished.RunSummary} // Its end is not stored yet.
		}
		if run != nil && !plan.Is(run.Kind, plan.Foreign) && b.Plan.Slot(run.ID) == nil {
			b.add(run.Kind, run.To, run.RequestedBy)
		}
	}
}

func (b *budget) add(kind v1alpha1.RunKind, to v1alpha1.Values, by string) {
	b.total++
	b.byRequester[by]++
	for _, name := range plan.Targets(to) {
		if kind == v1alpha1.RunUpgrade {
			b.byTarget[name]++
		}
	}
}

func (b *budget) offer(a applicant) {
	p, item, order := b.Plan, a.item, a.order
	hold := b.taken(item, order)
	showWait(item, &order, cmp.Or(hold, plan.Queued()))
	// A one-off Operation grants only for its own request, and only once.
	mayGrant := p.Can.Grant && (p.Request == nil || p.Admitted && order.By == v1alpha1.ByRequest+p.Request.Name)
	// An instance that was not read may halt the target, or take the place in a group.
	mayGrant = mayGrant && (!p.Partial() || plan.Is(order.Kind, plan.Repair))
	if hold != nil || !mayGrant || b.grants[item.UID].ID != "" || item.Moved {
		return
	}
	b.add(order.Kind, order.To, order.By)
	if !plan.Is(order.Kind, plan.Routine) {
		b.Groups.Occupy(item)
		b.Shared.Occupy(item)
	}
	if !item.Record.Exists() || item.Record.Phase == "" {
		return
	}
	p.Fleet.Status.Slots = append(p.Fleet.Status.Slots, v1alpha1.Slot{
		// Only one write to the fleet can succeed at this resourceVersion, so the id is never used twice.
		ID:       names.Hash(string(item.UID), string(p.Fleet.UID), p.Fleet.ResourceVersion, item.Record.LastSlot),
		Instance: item.Key(), UID: item.UID, Kind: order.Kind, From: item.Current(order.To), To: order.To, RequestedBy: order.By,
		Groups: item.Status.Groups, SkippedGates: order.Skip, HideReasons: b.reasonsNameOthers(item, order),
		SharedGroups: item.SharedGroupsOf(order.Kind),
	})
	b.bytes += size.Of(p.Fleet.Status.Slots[len(p.Fleet.Status.Slots)-1]) + len(",")
	item.Granted = order.Kind
	b.Waves.AppointCanary(item, order)
}

func bindsToGroups(order plan.Order) bool {
	return plan.Is(order.Kind, plan.Planned) && !order.Skips(v1alpha1.GateSpread)
}

// taken holds an order whose place has gone, perhaps to an applicant of this very Operation.
func (b *budget) taken(item *plan.Item, order plan.Order) *plan.Hold {
	var inGroup *plan.Hold
	if bindsToGroups(order) {
		inGroup = cmp.Or(b.Groups.NoPlace(item), b.Shared.Busy(item))
	}
	return cmp.Or(b.RecordRejection(item), inGroup, b.Waves.AwaitsCanary(item, order), b.full(item, order))
}

func budgetFull(message string) *plan.Hold {
	return plan.NewHold(v1alpha1.GateBudget, v1alpha1.ReasonBudgetFull, message)
}

func (b *budget) full(item *plan.Item, order plan.Order) *plan.Hold {
	own, limit := b.ConcurrencyOf(order), b.BudgetOf(order)
	message := "all the slots that spec.rollout.maxConcurrent of policy " + b.Policy.Name + " gives are in use"
	if own > 0 {
		message = "all the slots that request " + strings.TrimPrefix(order.By, v1alpha1.ByRequest) + " may have are in use"
	}
	switch kept, _ := b.KeptSlots(item, order); {
	case b.total >= limit, own > 0 && b.byRequester[order.By] >= own:
		return budgetFull(message)
	case b.bytes >= plan.MaxSlotBytes:
		return budgetFull("the fleet has no room for another slot until a run has ended")
	case b.total+kept >= limit:
		message += ", some by instances whose " + strings.ToLower(string(order.Kind)) + " was inconclusive"
		return advice.Word(budgetFull(""), message, advice.Status(b.Policy.Name, "see them"))
	case item.Record.Held.Is(v1alpha1.ReasonBudgetFull) && b.Plan.Fleet.Status.Reasons[v1alpha1.ReasonInconclusive] > 0:
		return item.Record.Held
	case !plan.Is(order.Kind, plan.Planned):
	case !order.Skips(v1alpha1.GateHealth) && b.Policy.Verify.ComparesWithOthers() && b.total+kept+1 >= b.FleetSize():
		return budgetFull("a check compares with the others, so another instance of the policy must stay outside the runs")
	case b.Policy.Rollout.SlowStart && !order.Skips(v1alpha1.GateWaves):
		for _, name := range plan.Targets(order.To) {
			// Each success makes room for two runs: 1, then 2, then 4.
			if b.byTarget[name]+kept > int(cmp.Or(b.Plan.Fleet.Target(name), &v1alpha1.TargetStatus{}).Succeeded) {
				return budgetFull("slowStart waits for the runs to " + name + " that are in flight")
			}
		}
	}
	return nil
}
