package group

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func placeIn(item *plan.Item, spread int) int64 {
	if spread < len(item.Facts.Places) {
		return item.Facts.Places[spread]
	}
	return 0
}

// precedes compares the orders of all spreads, the first spread first. Nobody waits for one that it precedes,
// so spreads that contradict one another cause no deadlock.
func precedes(a, b *plan.Item) bool {
	for i := range max(len(a.Facts.Places), len(b.Facts.Places)) {
		if c := cmp.Compare(placeIn(a, i), placeIn(b, i)); c != 0 {
			return c < 0
		}
	}
	return false
}

// unfinished are the members that others may have to wait for, the lowest order first.
func (gs *Groups) unfinished(g *group) []*plan.Item {
	if g.ranked == nil {
		g.ranked = slices.DeleteFunc(slices.Clone(g.members), func(m *plan.Item) bool {
			return away(m) || !m.Wants() && !m.HeldBy(v1alpha1.GateTarget) && health.Is(plan.Healthy, m, health.BeforeRun)
		})
		slices.SortStableFunc(g.ranked, func(a, b *plan.Item) int {
			return cmp.Or(cmp.Compare(placeIn(a, g.spread.index), placeIn(b, g.spread.index)), cmp.Compare(gs.waveOf(a), gs.waveOf(b)))
		})
	}
	return g.ranked
}

func (gs *Groups) waveOf(item *plan.Item) int { return gs.policy.Rollout.WaveIndex(item.Status.Wave) }

// Waits tells whether an upgrade must wait for a member that comes first in one of its groups.
func (gs *Groups) Waits(item *plan.Item, order plan.Order) bool {
	_, member := gs.firstAhead(item, order)
	return member != nil && !order.Skips(v1alpha1.GateSpread)
}

// maxAhead bounds the work for each member of a large group.
const maxAhead = 8

// Ahead lists some of the members that an upgrade must wait for.
func (gs *Groups) Ahead(item *plan.Item, order plan.Order) (members []*plan.Item) {
	for _, member := range gs.ahead(item, order) {
		if members = append(members, member); len(members) == maxAhead {
			break
		}
	}
	return members
}

func (gs *Groups) firstAhead(item *plan.Item, order plan.Order) (*group, *plan.Item) {
	for g, member := range gs.ahead(item, order) {
		return g, member
	}
	return nil, nil
}

// ahead yields the members that come first, and are not yet healthy on an order's target. Nobody waits for a later wave.
func (gs *Groups) ahead(item *plan.Item, order plan.Order) iter.Seq2[*group, *plan.Item] {
	return func(yield func(*group, *plan.Item) bool) {
		for _, g := range gs.groupsOf(item) {
			if g.spread.Place == nil {
				continue
			}
			for _, member := range gs.unfinished(g) {
				if placeIn(member, g.spread.index) >= placeIn(item, g.spread.index) {
					break
				}
				_, sameRequest := member.OrderBy(order.By)
				// Upkeep has no waves.
				together := plan.IsUpkeep(order.To) || gs.waveOf(member) <= gs.waveOf(item) || order.Skips(v1alpha1.GateWaves) && (sameRequest || member.Changing())
				if together && precedes(member, item) && !gs.through(member, item, order, sameRequest) && !yield(g, member) {
					return
				}
			}
		}
	}
}

// through is true of a member that is healthy, and has another's target or will not take it.
func (gs *Groups) through(member, item *plan.Item, order plan.Order, sameRequest bool) bool {
	switch {
	case member.Changing(), !health.Is(plan.Healthy, member, health.BeforeRun):
		return false
	case member.Suspension(nil) != nil && (!sameRequest || member.Suspension(order.Skip) != nil):
		return true
	}
	if _, due := member.DueFor(plan.GoalOf(order.To)); due && !isTurnAhead(member, item, order) {
		return false
	}
	return !slices.ContainsFunc(gs.catalog.Tracks, func(track target.Track) bool {
		name, choice := track.Get(order.To), track.Choose(member)
		due := len(choice.Upgrades) > 0 || sameRequest
		return name != "" && (choice.Fault != nil || due && track.Standing(member, name) == target.Behind ||
			len(choice.Upgrades) > 0 && gs.catalog.Passes(member, name, choice.Upgrades[0]))
	})
}

// isTurnAhead is true of a member that has done a task since another's came due. With a window of its own it may always be due again.
func isTurnAhead(member, item *plan.Item, order plan.Order) bool {
	theirs, own := member.Task(order.To.Task), item.Task(order.To.Task)
	return plan.OnlyIfDue(order.By) && theirs != nil && own != nil && own.DueSince.Before(theirs.SucceededAt)
}

func (gs *Groups) notItsTurn(item *plan.Item, order plan.Order) *plan.Hold {
	g, member := gs.firstAhead(item, order)
	if member == nil {
		return nil
	}
	why := "is not yet healthy on " + plan.Describe(order.To)
	if _, sameRequest := member.OrderBy(order.By); !sameRequest {
		order = plan.Scheduled(order.To)
	}
	if plan.IsUpkeep(order.To) {
		why = "has yet to finish with its " + string(plan.GoalOf(order.To))
	}
	var trouble *plan.Hold
	if !member.Changing() {
		trouble = gs.trouble(member, order) // This ends, because nobody waits for one that it precedes.
	}
	switch {
	case !member.Changing() && !health.Is(plan.Healthy, member, health.BeforeRun):
		why = "is not healthy"
	case trouble != nil && trouble.Gate == v1alpha1.GateTarget:
		why = "says " + string(trouble.Reason)
	}
	first := fmt.Sprintf(" comes first in %s, and %s", g, why)
	hold := plan.NewHold(v1alpha1.GateSpread, v1alpha1.ReasonEarlierInGroup, "another member"+first)
	if trouble.Is(v1alpha1.ReasonScheduled, v1alpha1.ReasonResting) {
		hold.WaitsFor, hold.Long, trouble = plan.Time, true, nil
	}
	return behind(hold, item, member, member.Key()+first, trouble != nil)
}

// SortForWave orders the candidates for a wave with a size: those who come first in their groups, then by their rank,
// and then different groups before more of one.
func (gs *Groups) SortForWave(items []*plan.Item, rank func(*plan.Item) int) {
	spreads := gs.policy.Rollout.Spread
	type candidate struct {
		*plan.Item
		depth, rank, nth int
	}
	all := make([]candidate, len(items))
	for i, item := range items {
		all[i] = candidate{Item: item, rank: rank(item)}
	}
	for i, spread := range spreads {
		if spread.Place == nil {
			continue
		}
		orders := map[string][]int64{}
		for _, c := range all {
			name := c.Status.Groups[spread.Name]
			if at, known := slices.BinarySearch(orders[name], placeIn(c.Item, i)); !known {
				orders[name] = slices.Insert(orders[name], at, placeIn(c.Item, i))
			}
		}
		for j, c := range all {
			depth, _ := slices.BinarySearch(orders[c.Status.Groups[spread.Name]], placeIn(c.Item, i))
			// A failover after its upgrade must not take a member out of its wave before the next target.
			if stays := c.rank == 0 && (c.Changing() || !c.Behind() || c.Soaking(gs.plan.Now)); !stays {
				all[j].depth = max(c.depth, depth)
			}
		}
	}
	sort := func() {
		slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(a.depth-b.depth, a.rank-b.rank, a.nth-b.nth) })
	}
	sort()
	// The sort is stable, so the first spread, which is sorted by last, counts most.
	for _, spread := range slices.Backward(spreads) {
		seen := map[string]int{}
		for j, c := range all {
			all[j].nth = 0
			if c.Status.Groups[spread.Name] != "" {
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

// Contradictions lists at most one for each group. The waves must have been assigned.
func (gs *Groups) Contradictions() (found []Contradiction) {
	reported := map[*group]bool{}
	for _, item := range gs.plan.Items {
		for _, g := range gs.groupsOf(item) {
			if g.spread.Place == nil || reported[g] || item.Facts.Unselected {
				continue
			}
			if at := slices.IndexFunc(g.members, func(m *plan.Item) bool {
				return placeIn(m, g.spread.index) < placeIn(item, g.spread.index) && gs.waveOf(m) > gs.waveOf(item)
			}); at >= 0 {
				reported[g], found = true, append(found, Contradiction{g.String(), item, g.members[at]})
			}
		}
	}
	return found
}
