package rollout

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// An applicant is an instance that nothing holds but the lack of a slot.
type applicant struct {
	item  *plan.Item
	order plan.Order
	// holdsSlot is true while the slot of its last run has not been freed.
	holdsSlot bool
}

func queued() *plan.Hold {
	return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonQueued, Message: "due; the next tick decides whether it gets a slot"}
}

// waiting is the hold to show for an order without a slot. A scheduled backup shows none.
func waiting(order *plan.Order, hold *plan.Hold) *plan.Hold {
	if order == nil || order.Kind == v1alpha1.RunBackup {
		return nil
	}
	return hold
}

// urgency puts rollbacks and restores first, and scheduled backups last.
func (c applicant) urgency() int {
	switch c.order.Kind {
	case v1alpha1.RunRollback, v1alpha1.RunRestore:
		return 0
	case v1alpha1.RunBackup:
		return math.MaxInt
	default:
		return plan.RequesterOf(c.order.By).Urgency
	}
}

// since is when the applicant joined the queue. A failed attempt sends it to the back.
func (c applicant) since() time.Time {
	s := c.item.Status
	switch {
	case c.order.Kind == v1alpha1.RunBackup && s.LastBackup != nil && s.LastBackup.FinishedAt != nil:
		return s.LastBackup.FinishedAt.Time
	case s.Setback != nil:
		return s.Setback.At.Time
	case s.BehindSince != nil:
		return s.BehindSince.Time
	}
	return time.Time{}
}

// grant hands out the free slots, to those who have waited longest.
func (d *Decider) grant(queue []applicant) {
	// An instance gets its record first, so that one whose record cannot be created never takes a slot.
	unrecorded := func(c applicant) int {
		if c.item.Record.Exists() {
			return 0
		}
		return 1
	}
	slices.SortFunc(queue, func(a, b applicant) int {
		return cmp.Or(cmp.Compare(unrecorded(a), unrecorded(b)), cmp.Compare(a.urgency(), b.urgency()),
			target.CompareDeadlines(a.order.Deadline, b.order.Deadline), a.since().Compare(b.since()), cmp.Compare(lot(a.item), lot(b.item)), cmp.Compare(a.item.Key(), b.item.Key()))
	})
	fleet := &d.plan.Fleet
	used := d.usage()
	for _, c := range queue {
		item := c.item
		if hold := cmp.Or(d.recordRejection(item), d.noPlace(item, c.order), d.awaitsCanary(item, c.order), d.full(used, item, c.order)); hold != nil {
			item.ShownHold = cmp.Or(item.ShownHold, waiting(&c.order, hold))
			d.tellKeptSlots(used, hold)
			continue
		}
		item.ShownHold = cmp.Or(item.ShownHold, waiting(&c.order, queued()))
		foreign := d.plan.Mode == plan.OneOff && c.order.By != v1alpha1.ByRequest+d.plan.Request.Name
		if d.plan.Mode == plan.Watch || foreign || c.holdsSlot || item.Moved || d.plan.Mode == plan.OneOff && !d.plan.Admitted {
			continue
		}
		used.add(c.order.Kind, c.order.To, c.order.By)
		delete(used.inconclusive, item)
		for _, g := range d.groupsOf(item) {
			if c.order.Kind != v1alpha1.RunBackup {
				g.occupy(item)
			}
		}
		if item.Record.Exists() && item.Record.Phase != "" {
			fleet.Status.Slots = append(fleet.Status.Slots, v1alpha1.Slot{
				// Only one write to the fleet can succeed at this resourceVersion, so the id is never used twice.
				ID:       names.Hash(string(item.UID), string(fleet.UID), fleet.ResourceVersion, item.Record.LastSlot),
				Instance: item.Key(), UID: item.UID, Kind: c.order.Kind, From: item.Current(c.order.To), To: c.order.To, RequestedBy: c.order.By,
				Groups: item.Status.Groups, SkippedGates: c.order.Skip, HideReasons: d.reasonsNameOthers(item, c.order),
			})
			item.Granted = c.order.Kind
			d.appointCanary(item, c.order)
		}
	}
}

type usage struct {
	total                 int
	byTarget, byRequester map[string]int
	// inconclusive instances keep their places from the upgrades of others, so that a release which silences its metrics cannot spread.
	inconclusive map[*plan.Item]bool
}

func (u *usage) add(kind v1alpha1.RunKind, to v1alpha1.Values, by string) {
	u.total++
	u.byRequester[by]++
	for _, name := range plan.Targets(to) {
		if kind == v1alpha1.RunUpgrade {
			u.byTarget[name]++
		}
	}
}

func (u *usage) inconclusiveOn(name string) (count int) {
	for item := range u.inconclusive {
		if slices.Contains(plan.Targets(item.Facts.Values()), name) {
			count++
		}
	}
	return count
}

// usage counts the slots, and the runs that have lost theirs with a deleted fleet.
func (d *Decider) usage() *usage {
	u := &usage{byTarget: map[string]int{}, byRequester: map[string]int{}, inconclusive: map[*plan.Item]bool{}}
	for _, slot := range d.plan.Fleet.Status.Slots {
		u.add(slot.Kind, slot.To, slot.RequestedBy)
	}
	for _, item := range d.plan.Items {
		run := item.Status.Run
		if item.Finished != nil && item.Finished.ID == item.Record.Run {
			run = &v1alpha1.Run{RunSummary: item.Finished.RunSummary} // Its end is not stored yet.
		}
		if run != nil && run.Kind != v1alpha1.RunExternal && d.plan.Slot(run.ID) == nil {
			u.add(run.Kind, run.To, run.RequestedBy)
		} else if item.Inconclusive() && !item.Facts.Unselected && !slices.ContainsFunc(d.plan.Fleet.Status.Slots, func(s v1alpha1.Slot) bool { return s.UID == item.UID }) {
			u.inconclusive[item] = true
		}
	}
	return u
}

func (d *Decider) full(used *usage, item *plan.Item, order plan.Order) *plan.Hold {
	fleet := d.plan.Fleet.Status
	limit, message := int(fleet.Budget), "all the slots that spec.rollout.maxConcurrent of policy "+d.policy.Name+" gives are in use"
	for _, request := range d.requests {
		if request.By() == order.By && request.Concurrency.N > 0 {
			// A request's concurrency caps its own runs, and raises the budget for them if it is higher.
			own := min(request.Concurrency.Of(d.fleetSize()), MaxSlots)
			limit, message = max(limit, own), "all the slots that request "+request.Spec.Name+" may have are in use"
			if used.byRequester[order.By] >= own {
				limit = 0
			}
		}
	}
	if used.total >= limit {
		return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonBudgetFull, Message: message}
	}
	if kept := len(used.inconclusive); order.Kind == v1alpha1.RunUpgrade && !used.inconclusive[item] && used.total+kept >= limit {
		return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonBudgetFull, Message: advice.Message(
			message+", some by instances whose upgrade was inconclusive", advice.Offer{Purpose: "see them", Command: advice.Plugin("status", d.policy.Name)})}
	}
	if order.Kind == v1alpha1.RunUpgrade && !slices.Contains(order.Skip, v1alpha1.GateHealth) && d.policy.Verify.ComparesWithOthers() &&
		used.total+len(used.inconclusive)+1 >= d.fleetSize() {
		return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonBudgetFull,
			Message: "a check compares with the others, so another instance of the policy must stay outside the runs"}
	}
	if held := item.Record.Held; held.Is(v1alpha1.ReasonBudgetFull) && fleet.Reasons[v1alpha1.ReasonInconclusive] > 0 {
		return held
	}
	if !d.policy.Rollout.SlowStart || order.Kind != v1alpha1.RunUpgrade || slices.Contains(order.Skip, v1alpha1.GateWaves) {
		return nil
	}
	for _, name := range plan.Targets(order.To) {
		// Each success makes room for two runs: 1, then 2, then 4.
		if used.byTarget[name]+used.inconclusiveOn(name) > int(cmp.Or(d.status(name), &v1alpha1.TargetStatus{}).Succeeded) {
			return &plan.Hold{Gate: v1alpha1.GateBudget, Reason: v1alpha1.ReasonBudgetFull, Message: "slowStart waits for the runs to " + name + " that are in flight"}
		}
	}
	return nil
}

func (d *Decider) fleetSize() int {
	if d.plan.Mode == plan.Watch {
		return int(d.plan.Fleet.Status.Counts.Instances)
	}
	return d.selected
}
