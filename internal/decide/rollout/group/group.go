// Package group keeps the limits and the order within the groups of spec.rollout.spread.
package group

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Groups are those of all spreads of a policy.
type Groups struct {
	plan    *plan.Plan
	policy  *policy.Policy
	catalog *target.Catalog
	// trouble is what keeps a member from an order for long, or nil.
	trouble func(*plan.Item, plan.Order) *plan.Hold
	// divisions are made on first use, which is after the slots of finished runs have been freed.
	divisions func() []*division
}

// New divides the plan's instances once it is first asked.
func New(p *plan.Plan, pol *policy.Policy, catalog *target.Catalog, trouble func(*plan.Item, plan.Order) *plan.Hold) *Groups {
	gs := &Groups{plan: p, policy: pol, catalog: catalog, trouble: trouble}
	gs.divisions = sync.OnceValue(gs.divide)
	return gs
}

// A group is the instances that one spread gives the same name.
type group struct {
	name    string
	spread  *division
	members []*plan.Item
	// busy have a slot or a run, and ill are not healthy without one. Each takes a place.
	busy, ill []*plan.Item
	// yielding have a slot or a run of another policy, which would wait for a slot of ours.
	// So they take a place only from members that have no slot yet.
	yielding []*plan.Item
	// unreadable is a member whose group or order cannot be read.
	unreadable *plan.Item
	// ranked is made on first use.
	ranked []*plan.Item
}

// A division is the groups of one spread.
type division struct {
	policy.Spread
	index  int
	groups map[string]*group
	// active are the groups with a member that is busy.
	active []*group
}

func (g *group) String() string { return g.spread.Name + " " + text.Quote(g.name) }

func (v *division) group(name string) *group {
	return lookup.Cached(v.groups, name, func() *group { return &group{name: name, spread: v} })
}

func (g *group) occupy(item *plan.Item) {
	if len(g.busy) == 0 {
		g.spread.active = append(g.spread.active, g)
	}
	if !slices.Contains(g.busy, item) {
		g.busy, g.ill = append(g.busy, item), slices.DeleteFunc(g.ill, func(other *plan.Item) bool { return other == item })
	}
}

// away is true of a member that nobody relies on for now, unless it is a run of ours that has left it down.
func away(item *plan.Item) bool {
	return item.Sleeps() && !item.Changing() && (item.Status.Failure == nil || item.Inconclusive() || item.Facts.Deleting)
}

// divide sorts the fleet into its groups, in one pass.
func (gs *Groups) divide() (divisions []*division) {
	slots := map[types.UID]v1alpha1.Slot{}
	for _, slot := range gs.plan.Fleet.Status.Slots {
		if !plan.Is(slot.Kind, plan.Routine) {
			slots[slot.UID] = slot
		}
	}
	for i, spread := range gs.policy.Rollout.Spread {
		v := &division{Spread: spread, index: i, groups: map[string]*group{}}
		for _, item := range gs.plan.Items {
			slot, hasSlot := slots[item.UID]
			if was := slot.Groups[spread.Name]; was != "" {
				v.group(was).occupy(item) // It may have changed its group since.
			}
			name := item.Status.Groups[spread.Name]
			if name == "" || !item.Counted() {
				continue
			}
			g := v.group(name)
			g.members = append(g.members, item)
			if item.Facts.GroupFault != "" && g.unreadable == nil {
				g.unreadable = item
			}
			switch {
			case hasSlot, item.Changing(), item.Facts.ReservedFirst:
				g.occupy(item)
			case !away(item) && !health.Is(plan.Healthy, item, health.BeforeRun):
				g.ill = append(g.ill, item)
			case item.Facts.Reserved:
				g.yielding = append(g.yielding, item)
			}
		}
		divisions = append(divisions, v)
	}
	return divisions
}

func (gs *Groups) groupsOf(item *plan.Item) (groups []*group) {
	if item.Status.Groups == nil {
		return nil
	}
	for _, v := range gs.divisions() {
		if name := item.Status.Groups[v.Name]; name != "" {
			groups = append(groups, v.group(name))
		}
	}
	return groups
}

// firstOthers is at most n of some members, without one of them.
func firstOthers(members []*plan.Item, self *plan.Item, n int) []*plan.Item {
	members = members[:min(len(members), n+1)]
	if at := slices.Index(members, self); at >= 0 {
		return slices.Delete(slices.Clone(members), at, at+1)
	}
	return members
}

// Occupy gives an instance that has just got a slot its place in each of its groups.
func (gs *Groups) Occupy(item *plan.Item) {
	for _, g := range gs.groupsOf(item) {
		g.occupy(item)
	}
}

// Hold is what keeps an order from its place or its turn in a group.
func (gs *Groups) Hold(item *plan.Item, order plan.Order) *plan.Hold {
	switch {
	case item.Facts.GroupFault != "":
		return plan.NewHold(v1alpha1.GateSpread, v1alpha1.ReasonExpressionFailed, item.Facts.GroupFault)
	case gs.plan.SeesAll():
		return cmp.Or(gs.notItsTurn(item, order), gs.NoPlace(item))
	case item.Record.Held.Is(v1alpha1.ReasonGroupBusy, v1alpha1.ReasonEarlierInGroup) && !gs.plan.Granted(item):
		return item.Record.Held
	}
	return nil
}

// NoPlace applies the limits. An instance never takes a place from itself.
func (gs *Groups) NoPlace(item *plan.Item) *plan.Hold {
	for _, g := range gs.groupsOf(item) {
		busy := func(format string, args ...any) *plan.Hold {
			return plan.NewHold(v1alpha1.GateSpread, v1alpha1.ReasonGroupBusy, fmt.Sprintf(format, args...))
		}
		limit := g.spread.MaxConcurrent.Of(max(len(g.members), 1))
		running, ill := firstOthers(g.busy, item, limit), firstOthers(g.ill, item, limit)
		if len(g.yielding) > 0 && !slices.Contains(g.busy, item) {
			running = slices.Concat(running, firstOthers(g.yielding, item, limit))
		}
		// The messages name no member that is in a run, or each would change with every run in a large group.
		switch {
		case g.unreadable != nil:
			hold := busy("%s is held, because the group or the order of one of its members cannot be read", g)
			named := fmt.Sprintf("%s is held, because for its member %s, %s", g, g.unreadable.Key(), g.unreadable.Facts.GroupFault)
			return behind(hold, item, g.unreadable, named, true)
		case limit > 0 && len(ill) > 0 && len(running)+len(ill) >= limit:
			rule := fmt.Sprintf("%s may have %d in a run or unhealthy", g, limit)
			named := rule + ", and its member " + ill[0].Key() + " is not healthy"
			return behind(busy("%s, and another member is not healthy", rule), item, ill[0], named, len(ill) >= limit && lastingly(ill[0]))
		case limit > 0 && len(running) >= limit:
			return busy("%s may have %d in a run, and has so many", g, limit)
		case g.spread.MaxGroups > 0 && len(g.busy) == 0 && len(g.spread.active) >= g.spread.MaxGroups:
			return busy("%s waits, because spread %s may have runs in %s at once", g, g.spread.Name, text.Count(g.spread.MaxGroups, "group"))
		}
	}
	return nil
}

// lastingly is false of a member whose health may only be unknown for a moment, as after an edit.
func lastingly(member *plan.Item) bool {
	return member.Status.Failure != nil || health.Is(plan.Unhealthy, member, health.BeforeRun) ||
		member.Record.Reason == v1alpha1.ReasonUnhealthy ||
		member.Record.Reason == v1alpha1.ReasonHealthUnknown
}

// behind completes the hold of an instance that waits for a member. The record names that only if both are one tenant's.
func behind(hold *plan.Hold, item, member *plan.Item, named string, needsPerson bool) *plan.Hold {
	hold.ForOperator = named
	if item.SameTenant(member) {
		hold.Message = named
	}
	if needsPerson {
		hold.WaitsFor, hold.OnOthers = plan.Person, true
	}
	return hold
}
