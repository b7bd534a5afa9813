package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// inDoubtFrom is how many more instances must end badly than well before the cause is taken to be common. One may be a tenant's doing.
const inDoubtFrom = 2

func init() {
	define(v1alpha1.GateHooks, hooksKeepFailing)
}

// doubts are the runs that have ended neither well nor as a failure of their target.
type doubts struct {
	// inconclusive and succeeded are by target.
	inconclusive map[string][]*plan.Item
	succeeded    map[string]int
	// hookFailures have come since the last upgrade whose hooks passed.
	hookFailures []*plan.Item
}

func (a *Assessor) findDoubts() doubts {
	d := doubts{inconclusive: map[string][]*plan.Item{}, succeeded: map[string]int{}}
	d.addTasks(a.Plan.Items)
	var lastPassed time.Time
	for _, item := range a.Plan.Items {
		switch change := item.Upgraded(); {
		case item.Facts.Unselected, item.Changing():
		case item.HookFailed():
			d.hookFailures = append(d.hookFailures, item)
		case item.ReleaseInconclusive() && !item.Stopped():
			for _, name := range plan.Targets(cmp.Or(item.Record.Change, &plan.Change{}).To) {
				d.inconclusive[name] = append(d.inconclusive[name], item)
			}
		case change != nil && item.Status.Failure == nil && !item.Status.Accepted && !change.Unchanged:
			d.succeeded[change.To.Version]++
			d.succeeded[change.To.Revision]++
			lastPassed = plan.Latest(lastPassed, change.FinishedAt)
		}
	}
	d.hookFailures = slices.DeleteFunc(d.hookFailures, func(item *plan.Item) bool { return item.Status.Failure.At.Time.Before(lastPassed) })
	return d
}

// addTasks lists the instances that a task has left inconclusive since it last succeeded on any.
func (d doubts) addTasks(items []*plan.Item) {
	lastDone := map[string]time.Time{}
	for _, item := range items {
		for _, task := range item.Status.Tasks {
			lastDone[task.Name] = plan.Latest(lastDone[task.Name], plan.TimeOf(task.SucceededAt))
		}
	}
	for _, item := range items {
		if !item.Inconclusive() || !item.FailedInUpkeep() || item.Facts.Unselected || item.Changing() || item.Stopped() {
			continue
		}
		if to := item.Record.Failed.New; to.Task != "" && item.Status.Failure.At.After(lastDone[to.Task]) {
			name := string(plan.GoalOf(to))
			d.inconclusive[name] = append(d.inconclusive[name], item)
		}
	}
}

// KeptSlots counts the inconclusive instances that keep their slots from a run to the same target, so that a release or a task
// which silences its evidence cannot spread. Each does so for one verify.timeout, and for good while the target is in doubt.
func (a *Assessor) KeptSlots(item *plan.Item, order plan.Order) (kept int, forGood bool) {
	for _, name := range plan.Targets(order.To) {
		silent := a.doubts().inconclusive[name]
		if !plan.Is(order.Kind, plan.Planned) || item.ReleaseInconclusive() || slices.Contains(silent, item) {
			continue
		}
		if len(silent) >= a.doubts().succeeded[name]+inDoubtFrom {
			return len(silent), true
		}
		recent := slices.DeleteFunc(slices.Clone(silent), func(other *plan.Item) bool {
			return a.Plan.Now.Sub(other.Status.Failure.At.Time) >= a.Policy.Verify.Timeout
		})
		kept = max(kept, len(recent))
	}
	return kept, false
}

func allSlotsKept(c *candidate) *plan.Hold {
	if kept, forGood := c.KeptSlots(c.item, c.order); !forGood || kept < c.BudgetOf(c.order) {
		return nil
	}
	hold := advice.Word(plan.Waitf(v1alpha1.GateBudget, v1alpha1.ReasonBudgetFull, ""),
		"instances whose "+strings.TrimPrefix(plan.Subject(c.order.To), "the ")+" was inconclusive keep all the slots",
		advice.Status(c.Policy.Name, "see them"))
	hold.WaitsFor, hold.OnOthers = plan.Operator, true
	return last(hold)
}

// BudgetOf is how many runs there may be when an order starts. A request's concurrency raises the budget for its own runs.
func (a *Assessor) BudgetOf(order plan.Order) int {
	return max(int(a.Plan.Fleet.Status.Budget), a.ConcurrencyOf(order))
}

// ConcurrencyOf is that of an order's request, or 0.
func (a *Assessor) ConcurrencyOf(order plan.Order) int {
	for _, request := range a.Requests {
		if request.By() == order.By && request.Concurrency.N > 0 {
			return min(request.Concurrency.Of(a.FleetSize()), plan.MaxSlots)
		}
	}
	return 0
}

// hooksFail says why no run with hooks starts, or nothing if they may.
func (a *Assessor) hooksFail() string {
	if len(a.Policy.Hooks) == 0 || len(a.doubts().hookFailures) < inDoubtFrom {
		return ""
	}
	return advice.Message("no upgrade starts, because a hook has failed after each of the last runs. "+
		"The platform team must mend the hook, do its work on those instances, and clear their failures",
		advice.Status(a.Policy.Name, "see them"))
}

func hooksKeepFailing(c *candidate) *plan.Hold {
	if why := c.hooksFail(); why != "" && !c.item.HookFailed() {
		return &plan.Hold{Gate: v1alpha1.GateHooks, Reason: v1alpha1.ReasonRolloutStalled, WaitsFor: plan.Operator, StartOnly: true,
			Message: advice.Facts(why), ForOperator: why}
	}
	if held := c.item.Record.Held; held.Is(v1alpha1.ReasonRolloutStalled) && !c.item.Changing() && !c.Plan.Granted(c.item) {
		return held
	}
	return nil
}
