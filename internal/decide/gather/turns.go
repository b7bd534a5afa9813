package gather

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// shareOfTime is the part of the time left that each allowance gets. There are three, and Crossplane calls Select several times.
const shareOfTime = 8

// turns shares out the time for costly expressions. Repairs, other runs and idle instances have an allowance each,
// so that none can starve another.
type turns struct {
	repairs, runs, idle expr.Allowance
	meters              map[types.UID]*expr.Meter
}

// LimitTime keeps costly expressions to a part of the time that is left. Call EndTurns once all have been evaluated.
func (g *Gatherer) LimitTime(memory *expr.Memory, clock func() time.Time) {
	if !g.Plan.TimeLeft.Limited() || !g.Plan.Can.SeeFleet {
		return
	}
	each := expr.Allowance{Memory: memory, Clock: clock, Time: g.Plan.TimeLeft.Usable() / shareOfTime}
	*g.turns = turns{repairs: each, runs: each, idle: each, meters: map[types.UID]*expr.Meter{}}
	g.turns.idle.Reuse = true  // An instance is written only in a run, whose answers are fresh.
	if g.Plan.Request == nil { // A request can do without them, and a person waits for it.
		// This is a moment and not a share, so it counts what the other two have taken, and the earlier calls of Select.
		g.turns.idle.Until = g.Plan.Now.Add(g.Plan.TimeLeft.Spare())
	}
}

// meterOf is nil where time is not limited. Record may be nil.
func (sc scope) meterOf(instance *cluster.Object, record *v1alpha1.MaintenanceRecord) *expr.Meter {
	if sc.turns.meters == nil {
		return nil
	}
	return lookup.Cached(sc.turns.meters, instance.GetUID(), func() *expr.Meter {
		var status v1alpha1.RecordStatus
		if record != nil {
			status = record.Status
		}
		switch {
		case sc.mayNeedRepair(instance, &status):
			return &expr.Meter{Allowance: &sc.turns.repairs}
		case status.Run != nil, status.Rehearsal != nil, len(sc.slotsOf[instance.GetUID()]) > 0:
			return &expr.Meter{Allowance: &sc.turns.runs}
		}
		return &expr.Meter{Allowance: &sc.turns.idle}
	})
}

// mayNeedRepair is true too of what a one-off Operation asks for, because a person waits for that.
func (sc scope) mayNeedRepair(instance *cluster.Object, status *v1alpha1.RecordStatus) bool {
	p := sc.Plan
	asks := func(r request.Live) bool {
		urgent := r.Spec.Rollback != nil || r.Spec.Restore != nil
		if p.Request != nil {
			urgent = !p.Request.Cancel && r.Spec.Name == p.Request.Name
		}
		return urgent && r.Selects(names.Key(instance.GetNamespace(), instance.GetName()), labels.Set(instance.GetLabels()))
	}
	if asked := slices.ContainsFunc(sc.Requests, asks); asked || p.Request != nil {
		return asked
	}
	mayFailSoak := sc.Policy.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback &&
		status.LastChange != nil && p.Now.Before(status.LastChange.SoakEndsAt.Time) &&
		slices.ContainsFunc(p.Fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool { return len(t.Failures) > 0 })
	return mayFailSoak || plan.Repairs(status.Run) ||
		slices.ContainsFunc(sc.slotsOf[instance.GetUID()], func(slot v1alpha1.Slot) bool { return plan.Is(slot.Kind, plan.Repair) })
}

// selects applies a selector and a where, which may be nil. What cannot be judged is selected, with an error.
func (sc scope) selects(selector labels.Selector, where *expr.Program, instance *cluster.Object, meter *expr.Meter) (bool, error) {
	return policy.SelectsWithin(meter, selector, where, instance, sc.Plan.Now)
}

// Covers is true of an instance that the policy is known to select.
func (g *Gatherer) Covers(instance *cluster.Object) bool {
	var meter *expr.Meter
	if g.turns.meters != nil {
		meter = &expr.Meter{Allowance: &g.turns.idle}
	}
	selected, _ := g.selects(g.Policy.Selector, g.Policy.Where, instance, meter)
	return selected && !meter.Missed()
}

func (t *turns) unread() (all, repairs int) {
	for _, meter := range t.meters {
		if meter.Missed() {
			all++
			if meter.Allowance == &t.repairs {
				repairs++
			}
		}
	}
	return all, repairs
}

// EndTurns leaves alone each instance that has missed its turn. If any has, it does so with the idle ones too, because what their
// records say depends on the others. Those in a soak are still judged. It tells whether all repairs have had their turn.
// It comes after Metrics.Compare, so that all of them still show an outage by their conditions.
func (g *Gatherer) EndTurns() (repairsAreRead bool) {
	p := g.Plan
	unread, repairs := g.turns.unread()
	if p.Unread = unread; !p.Partial() {
		return true
	}
	for _, item := range p.Items {
		meter := g.turns.meters[item.UID]
		idle := meter != nil && meter.Allowance == &g.turns.idle && !item.Soaking(p.Now)
		item.Untouched = item.Untouched || meter.Missed() || idle
	}
	return repairs == 0
}
