// Package assess answers one question: why will this instance not move? Waves, groups, the queue, dates and explain read that answer.
//
// An order is a run that someone wants. Assess puts it before each gate, and yields the holds. An instance is stuck if one of those
// needs a person for that instance, or may last for weeks. A wave that has other proof does not wait for such a member.
//
//   - What is wanted: schedule.go, pick.go for the target, and upkeep.go for the turn of settings and tasks.
//   - The gates have a file each, such as blocked.go, precheck.go, rehearsal.go and rest.go. expedite.go lets a security fix skip some.
//     In doubts.go, inconclusive instances keep slots, and hooks that keep failing stop the rollout.
//   - When: dates.go, dates_of_others.go and upkeep_dates.go. due_groups.go tells other policies where they must wait for this one.
//   - What people read: decide.go for the record, announce.go and answer.go for the tenant, and fleet.go for the fleet.
//
// The packages of the rollout are halt, failure, group, wave, assess and queue. Each imports only those before it,
// so groups and waves ask the assessment through a function and an interface that they are given.
package assess

import (
	"cmp"
	"slices"
	"sync"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/failure"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/group"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An Assessor reads the state of the rollout from a plan.
type Assessor struct {
	Plan     *plan.Plan
	Policy   *policy.Policy
	Catalog  *target.Catalog
	Requests []request.Live
	Halts    halt.Halts
	Failures *failure.Counter
	Waves    *wave.Waves
	Groups   *group.Groups
	Shared   *group.Shared

	// FleetSize counts the instances that the policy covers.
	FleetSize func() int

	timetables *gate.Timetables
	doubts     func() doubts
	hops       map[*plan.Item][]string
	// justifications are worded once, because every order of an exposed instance has one.
	justifications map[*advisory.Advisory]string
}

// New follows later changes of the plan's fleet.
func New(p *plan.Plan, pol *policy.Policy) *Assessor {
	a := &Assessor{Plan: p, Policy: pol, Catalog: target.NewCatalog(p, pol), Requests: request.Of(p, pol),
		timetables: gate.NewTimetables(p, pol), hops: map[*plan.Item][]string{}, justifications: map[*advisory.Advisory]string{}}
	a.Halts = halt.New(pol.Name, pol.Spec, p.Fleet.Spec, &p.Fleet.Status, p.Now).Knowing(a.Catalog)
	a.Failures, a.Waves = failure.NewCounter(p, pol, a.Halts), wave.New(p, pol, a.Catalog, a.Halts)
	a.Groups, a.Shared = group.New(p, pol, a.Catalog, a.Trouble), group.NewShared(p, a.timetables)
	a.doubts = sync.OnceValue(a.findDoubts)
	a.FleetSize = sync.OnceValue(func() int {
		if p.Can.SeeFleet {
			return len(p.Selected())
		}
		return int(p.Fleet.Status.Counts.Instances)
	})
	return a
}

// A candidate is an order that someone wants for an instance.
type candidate struct {
	*Assessor
	item  *plan.Item
	order plan.Order
}

// A check is one question of a gate. It changes nothing. It is not asked of an order that skips its gate, or that its gate does not bind.
type check func(*candidate) *plan.Hold

// checks has those of each gate. The table in package plan says when they are asked.
var checks = map[v1alpha1.Gate][]check{}

func define(gate v1alpha1.Gate, questions ...check) { checks[gate] = questions }

func (c *candidate) checksOf(gate *plan.Gate) []check {
	if questions := checks[gate.Name]; questions != nil && gate.Binds(c.order.Kind) && !c.order.Skips(gate.Name) {
		return questions
	}
	return nil
}

// Assess yields all that keeps an order from starting: the holds of earlier steps, and those of the checks.
func (a *Assessor) Assess(item *plan.Item, order plan.Order) plan.Assessment {
	return func(yield func(*plan.Hold) bool) {
		c, earlier := &candidate{a, item, order}, item.Holds
		var last []*plan.Hold
		for rank := range plan.Gates {
			for ; len(earlier) > 0 && cmp.Or(earlier[0].RanksWith, earlier[0].Gate) == plan.Gates[rank].Name; earlier = earlier[1:] {
				if item.Applies(order, earlier[0]) && !yield(&earlier[0]) {
					return
				}
			}
			for _, ask := range c.checksOf(&plan.Gates[rank]) {
				if hold := ask(c); hold != nil && hold.Last {
					last = append(last, hold)
				} else if hold != nil && !yield(hold) {
					return
				}
			}
		}
		slices.Values(last)(yield)
	}
}

// Trouble is what keeps an instance from an order for so long that the others should go on without it, or nil.
func (a *Assessor) Trouble(item *plan.Item, order plan.Order) *plan.Hold {
	// These two wait for time or for the whole rollout, and cost the most to word.
	order.Skip = append(slices.Clip(order.Skip), v1alpha1.GateNotice, v1alpha1.GateWaves)
	if hop := a.Catalog.NextHop(item, order.To.Version); hop != "" {
		// Unlike a halt of the order's own target, that of a hop holds only those who have yet to take it.
		if halted := a.Halts.Of(hop); halted != nil && halted.Target != "" {
			hold := halted.Hold()
			hold.WaitsFor = plan.Person
			return hold
		}
		order.To.Version = hop
	}
	if a.takesWithoutRest(item, order) {
		order.Skip = append(order.Skip, v1alpha1.GateRest)
	}
	if !plan.IsUpkeep(order.To) && item.Facts.About(order.To) == nil {
		// It is waiting for another target, which may be what it is stuck on.
		for _, answer := range item.Facts.Answers {
			if answer.To != plan.AnyUpkeep {
				order.To = answer.To
			}
		}
	}
	return a.Assess(item, order).Find((*plan.Hold).Stuck)
}

// Exclusion says why a request's order will not run on an instance unless a person steps in.
func (a *Assessor) Exclusion(item *plan.Item, order plan.Order) *plan.Hold {
	return cmp.Or(item.Suspension(order.Skip), a.Assess(item, order).Find(func(h *plan.Hold) bool {
		return h.Gate == v1alpha1.GateSelection || h.Gate == v1alpha1.GateHalt || h.WaitsFor == plan.Person
	}))
}

// Recheck asks the gates again for a run that has not written yet.
func (a *Assessor) Recheck(item *plan.Item) (holds []plan.Hold) {
	c := &candidate{a, item, plan.OrderOf(item.Status.Run)}
	for rank := range plan.Gates {
		for _, ask := range c.checksOf(&plan.Gates[rank]) {
			if hold := ask(c); hold != nil && (!hold.StartOnly || hold.Pauses) {
				holds = append(holds, *hold)
				holds[len(holds)-1].EndsWithRun = true
			}
		}
	}
	return holds
}

// last puts a hold after those of all gates. It is for one that a turn or a query ends, so neither is spent on an instance that
// waits anyway.
func last(hold *plan.Hold) *plan.Hold {
	hold.Last = true
	return hold
}

// pause makes the write of a run in flight wait. The CLI goes on, because no tick follows it.
func (c *candidate) pause(gate v1alpha1.Gate, why string) *plan.Hold {
	hold := plan.Waitf(gate, v1alpha1.ReasonQueued, "%s", why)
	hold.Pauses = !c.Plan.Can.AssumeMetrics
	return hold
}

// onceShown has a hold wait for evidence until the record shows it, because one reading may be a passing one.
func (c *candidate) onceShown(hold *plan.Hold) {
	if c.item.Record.Reason != hold.Reason {
		hold.WaitsFor = plan.Evidence
	}
}
