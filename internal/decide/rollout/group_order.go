package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func orderIn(item *plan.Item, spread int) int64 {
	if spread < len(item.Facts.Orders) {
		return item.Facts.Orders[spread]
	}
	return 0
}

// precedes compares the orders of all spreads, the first spread first. Nobody waits for one that it precedes,
// so spreads that contradict one another cause no deadlock.
func precedes(a, b *plan.Item) bool {
	for i := range max(len(a.Facts.Orders), len(b.Facts.Orders)) {
		if c := cmp.Compare(orderIn(a, i), orderIn(b, i)); c != 0 {
			return c < 0
		}
	}
	return false
}

// unfinished are the members that others may have to wait for, the lowest order first.
func (d *Decider) unfinished(g *group) []*plan.Item {
	if g.ranked == nil {
		g.ranked = slices.DeleteFunc(slices.Clone(g.members), func(m *plan.Item) bool {
			return !m.Wants() && !m.HeldBy(v1alpha1.GateTarget) && health.Is(plan.Healthy, m, health.BeforeRun)
		})
		slices.SortStableFunc(g.ranked, func(a, b *plan.Item) int {
			return cmp.Or(cmp.Compare(orderIn(a, g.spread.index), orderIn(b, g.spread.index)), cmp.Compare(d.waveOf(a), d.waveOf(b)))
		})
	}
	return g.ranked
}

// earlierInGroup holds an upgrade until those with a lower order are healthy on its target. Nobody waits for a later wave.
func (d *Decider) earlierInGroup(g *group, item *plan.Item, order plan.Order) *plan.Hold {
	if g.spread.Order == nil {
		return nil
	}
	for _, member := range d.unfinished(g) {
		if orderIn(member, g.spread.index) >= orderIn(item, g.spread.index) {
			break
		}
		_, sameRequest := member.OrderBy(order.By)
		together := d.waveOf(member) <= d.waveOf(item) || slices.Contains(order.Skip, v1alpha1.GateWaves) && (sameRequest || member.Changing())
		if !together || !precedes(member, item) {
			continue
		}
		if why, stuck := d.notThrough(member, order, sameRequest); why != "" {
			first := fmt.Sprintf(" comes first in %s, and %s", g, why)
			hold := &plan.Hold{Gate: v1alpha1.GateSpread, Reason: v1alpha1.ReasonEarlierInGroup, Stuck: stuck, Message: "another member" + first}
			return naming(hold, item, member, member.Key()+first)
		}
	}
	return nil
}

// notThrough says why a member is not yet healthy on the target of another's order. Stuck is true if that takes a person.
func (d *Decider) notThrough(member *plan.Item, order plan.Order, sameRequest bool) (why string, stuck bool) {
	notYet := "is not yet healthy on " + plan.Describe(order.To)
	switch {
	case member.Changing():
		return notYet, false
	case !health.Is(plan.Healthy, member, health.BeforeRun):
		return "is not healthy", health.Is(plan.Unhealthy, member, health.BeforeRun)
	case member.Suspension(nil) != nil && (!sameRequest || member.Suspension(order.Skip) != nil):
		return "", false
	}
	for _, track := range d.catalog.Tracks {
		name := track.Get(order.To)
		if name == "" {
			continue
		}
		choice := track.Choose(member)
		if fault := choice.Fault; fault != nil {
			return "says " + string(fault.Reason), fault.Rule().Stuck
		}
		if track.Standing(member, name) != target.Behind || len(choice.Upgrades) == 0 && !sameRequest {
			continue
		}
		_, blocked := member.Blocked(name)
		// This ends, because nobody waits for one that it precedes.
		inGroup := d.groupHold(member, order)
		held := member.FirstHold(func(h plan.Hold) bool { return h.Rule().Stuck }) != nil || inGroup != nil && inGroup.Rule().Stuck
		return notYet, blocked || held || recordLost(member) || member.Status.Setback != nil || member.Facts.Preflight.Failed != nil ||
			member.Record.Reason == v1alpha1.ReasonMetricsUnknown || d.failedRehearsal(member, order) != nil
	}
	return "", false
}

// firstInGroups orders the candidates for a wave with a size: those who come first in their groups, then by their claim,
// and then different groups before more of one.
func (d *Decider) firstInGroups(items []*plan.Item, claim func(*plan.Item) int) {
	spreads := d.policy.Rollout.Spread
	type candidate struct {
		*plan.Item
		depth, claim, nth int
	}
	all := make([]candidate, len(items))
	for i, item := range items {
		all[i] = candidate{Item: item, claim: claim(item)}
	}
	for i, spread := range spreads {
		if spread.Order == nil {
			continue
		}
		orders := map[string][]int64{}
		for _, c := range all {
			name := c.Status.Groups[spread.Name]
			if at, known := slices.BinarySearch(orders[name], orderIn(c.Item, i)); !known {
				orders[name] = slices.Insert(orders[name], at, orderIn(c.Item, i))
			}
		}
		for j, c := range all {
			depth, _ := slices.BinarySearch(orders[c.Status.Groups[spread.Name]], orderIn(c.Item, i))
			// A failover after its upgrade must not take a member out of its wave before the next target.
			if stays := c.claim == 0 && (c.Changing() || !c.Behind() || c.Soaking(d.plan.Now)); !stays {
				all[j].depth = max(c.depth, depth)
			}
		}
	}
	sort := func() {
		slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(a.depth-b.depth, a.claim-b.claim, a.nth-b.nth) })
	}
	sort()
	// The sort is stable, so the first spread, which is sorted by last, counts most.
	for _, spread := range slices.Backward(spreads) {
		seen := map[string]int{}
		for j, c := range all {
			if all[j].nth = 0; c.Status.Groups[spread.Name] != "" {
				all[j].nth = seen[c.Status.Groups[spread.Name]]
				seen[c.Status.Groups[spread.Name]]++
			}
		}
		sort()
	}
	for i, c := range all {
		items[i] = c.Item
	}
}

// A Contradiction is an instance whose wave comes before that of one which should go first in their group.
type Contradiction struct {
	Group        string
	Early, First *plan.Item
}

// Contradictions lists at most one for each group. It assigns the waves of a plan that only Select has seen.
func Contradictions(p *plan.Plan, pol *policy.Policy) (found []Contradiction) {
	d := NewDecider(p, pol)
	d.assignWaves(slices.DeleteFunc(slices.Clone(p.Items), func(item *plan.Item) bool { return item.Facts.Unselected }))
	reported := map[*group]bool{}
	for _, item := range p.Items {
		for _, g := range d.groupsOf(item) {
			if g.spread.Order == nil || reported[g] || item.Facts.Unselected {
				continue
			}
			if at := slices.IndexFunc(g.members, func(m *plan.Item) bool {
				return orderIn(m, g.spread.index) < orderIn(item, g.spread.index) && d.waveOf(m) > d.waveOf(item)
			}); at >= 0 {
				reported[g], found = true, append(found, Contradiction{g.String(), item, g.members[at]})
			}
		}
	}
	return found
}
