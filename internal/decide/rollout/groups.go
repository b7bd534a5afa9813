package rollout

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A group is the instances that one spread gives the same name.
type group struct {
	name    string
	spread  *division
	members []*plan.Item
	// busy have a slot or a run, and ill are not healthy without one. Each takes a place.
	busy, ill []*plan.Item
	// yielding are claimed by another policy, which gives way to a slot of ours. They take a place only from those who have none yet.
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
	if v.groups[name] == nil {
		v.groups[name] = &group{name: name, spread: v}
	}
	return v.groups[name]
}

func (g *group) occupy(item *plan.Item) {
	if len(g.busy) == 0 {
		g.spread.active = append(g.spread.active, g)
	}
	if !slices.Contains(g.busy, item) {
		g.busy, g.ill = append(g.busy, item), slices.DeleteFunc(g.ill, func(other *plan.Item) bool { return other == item })
	}
}

// divide sorts the fleet into its groups, in one pass.
func (d *Decider) divide() (divisions []*division) {
	slots := map[types.UID]v1alpha1.Slot{}
	for _, slot := range d.plan.Fleet.Status.Slots {
		if slot.Kind != v1alpha1.RunBackup {
			slots[slot.UID] = slot
		}
	}
	for i, spread := range d.policy.Rollout.Spread {
		v := &division{Spread: spread, index: i, groups: map[string]*group{}}
		for _, item := range d.plan.Items {
			slot, hasSlot := slots[item.UID]
			if was := slot.Groups[spread.Name]; was != "" {
				v.group(was).occupy(item) // It may have changed its group since.
			}
			name := item.Status.Groups[spread.Name]
			if name == "" || !item.Counted() {
				continue
			}
			g := v.group(name)
			if g.members = append(g.members, item); item.Facts.GroupFault != "" && g.unreadable == nil {
				g.unreadable = item
			}
			switch {
			case hasSlot, item.Changing(), item.Facts.ClaimedFirst:
				g.occupy(item)
			case !health.Is(plan.Healthy, item, health.BeforeRun):
				g.ill = append(g.ill, item)
			case item.Facts.Claimed:
				g.yielding = append(g.yielding, item)
			}
		}
		divisions = append(divisions, v)
	}
	return divisions
}

func (d *Decider) groupsOf(item *plan.Item) (groups []*group) {
	if item.Status.Groups == nil {
		return nil
	}
	for _, v := range d.divisions() {
		if name := item.Status.Groups[v.Name]; name != "" {
			groups = append(groups, v.group(name))
		}
	}
	return groups
}

func obeysSpread(order plan.Order) bool {
	return order.Kind == v1alpha1.RunUpgrade && !slices.Contains(order.Skip, v1alpha1.GateSpread)
}

// groupHold is what keeps an upgrade from its place or its turn in a group.
func (d *Decider) groupHold(item *plan.Item, order plan.Order) *plan.Hold {
	switch {
	case !obeysSpread(order):
		return nil
	case item.Facts.GroupFault != "":
		return &plan.Hold{Gate: v1alpha1.GateSpread, Reason: v1alpha1.ReasonExpressionFailed, Message: item.Facts.GroupFault}
	case d.plan.Mode != plan.Watch:
	case item.Record.Held.Is(v1alpha1.ReasonGroupBusy, v1alpha1.ReasonEarlierInGroup) && !d.plan.Granted(item):
		return item.Record.Held
	default:
		return nil
	}
	for _, g := range d.groupsOf(item) {
		if hold := d.earlierInGroup(g, item, order); hold != nil {
			return hold
		}
	}
	return d.noPlace(item, order)
}

// noPlace applies the limits. An instance never takes a place from itself.
func (d *Decider) noPlace(item *plan.Item, order plan.Order) *plan.Hold {
	if !obeysSpread(order) {
		return nil
	}
	for _, g := range d.groupsOf(item) {
		busy := func(stuck bool, format string, args ...any) *plan.Hold {
			return &plan.Hold{Gate: v1alpha1.GateSpread, Reason: v1alpha1.ReasonGroupBusy, Stuck: stuck, Message: fmt.Sprintf(format, args...)}
		}
		limit := g.spread.MaxConcurrent.Of(max(len(g.members), 1))
		running, ill := firstOthers(g.busy, item, limit), firstOthers(g.ill, item, limit)
		if len(g.yielding) > 0 && !slices.Contains(g.busy, item) {
			running = slices.Concat(running, firstOthers(g.yielding, item, limit))
		}
		// The messages name no member that is in a run, or each would change with every run in a large group.
		switch {
		case g.unreadable != nil:
			return naming(busy(true, "%s is held, because the group or the order of one of its members cannot be read", g),
				item, g.unreadable, fmt.Sprintf("%s is held, because for its member %s, %s", g, g.unreadable.Key(), g.unreadable.Facts.GroupFault))
		case limit > 0 && len(ill) > 0 && len(running)+len(ill) >= limit:
			rule := fmt.Sprintf("%s may have %d in a run or unhealthy", g, limit)
			return naming(busy(len(ill) >= limit, "%s, and another member is not healthy", rule), item, ill[0], rule+", and its member "+ill[0].Key()+" is not healthy")
		case limit > 0 && len(running) >= limit:
			return busy(false, "%s may have %d in a run, and has so many", g, limit)
		case g.spread.MaxGroups > 0 && len(g.busy) == 0 && len(g.spread.active) >= g.spread.MaxGroups:
			return busy(false, "%s waits, because spread %s may have runs in %s at once", g, g.spread.Name, text.Count(g.spread.MaxGroups, "group"))
		}
	}
	return nil
}

// naming gives a hold the message that names another member. The record gets that only if both are in one namespace.
func naming(hold *plan.Hold, item, member *plan.Item, message string) *plan.Hold {
	if hold.ForOperator = message; sameTenant(item, member) {
		hold.Message = message
	}
	return hold
}

// firstOthers is at most n of some members, without one of them.
func firstOthers(members []*plan.Item, self *plan.Item, n int) []*plan.Item {
	members = members[:min(len(members), n+1)]
	if at := slices.Index(members, self); at >= 0 {
		return slices.Delete(slices.Clone(members), at, at+1)
	}
	return members
}
