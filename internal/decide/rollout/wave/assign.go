package wave

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/group"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Assign puts each selected instance into the first wave that selects it and has
// room. Members stay, and newcomers fill up before anyone leaves a later wave.
// A wave goes over its size to have one instance of each release line that can run.
func (w *Waves) Assign(items []*plan.Item, members Members, groups *group.Groups) {
	if len(w.policy.Rollout.Waves) == 0 {
		for _, item := range items {
			item.Status.Wave = ""
		}
		return
	}
	left, assessed := byLot(items), map[*plan.Item]bool{}
	cannotGoFirst := func(item *plan.Item) bool {
		return lookup.Cached(assessed, item, func() bool { return w.cannotGoFirst(item, members) })
	}
	for i, wave := range w.policy.Rollout.Waves {
		room, uncovered := len(left), map[string]bool{}
		if wave.Size.N > 0 {
			room, uncovered = wave.Size.Of(len(items)), w.sharedLines(left, i)
			rankOf := func(item *plan.Item) int {
				rank := 4
				switch item.Status.Wave {
				case wave.Name:
					rank = 0
				case "":
					rank = 2
				}
				if cannotGoFirst(item) {
					rank++
				}
				return rank
			}
			groups.SortForWave(left, rankOf)
		}
		left = slices.DeleteFunc(left, func(item *plan.Item) bool {
			if item.Facts.Waves&(1<<i) == 0 || room <= 0 && len(uncovered) == 0 {
				return false
			}
			var lines []string
			if wave.Size.N > 0 && !cannotGoFirst(item) {
				lines = w.lines(item)
			}
			if room <= 0 && !slices.ContainsFunc(lines, func(line string) bool { return uncovered[line] }) {
				return false
			}
			for _, line := range lines {
				delete(uncovered, line)
			}
			item.Status.Wave = wave.Name
			room--
			return true
		})
	}
}

// aboutTarget are the gates that say more of a target than of an instance.
var aboutTarget = []v1alpha1.Gate{v1alpha1.GateHalt, v1alpha1.GateBackup, v1alpha1.GateRehearsal, v1alpha1.GateSpread}

// cannotGoFirst is true of an instance that has a target to take, and that would not take it soon.
// One that has failed with it must stay in its wave.
func (w *Waves) cannotGoFirst(item *plan.Item, members Members) bool {
	return !item.Changing() && !item.Soaking(w.plan.Now) && slices.ContainsFunc(w.catalog.Tracks, func(track target.Track) bool {
		upgrades := track.Choose(item).Upgrades
		if len(upgrades) == 0 {
			return w.cannotChoose(item, track)
		}
		_, blocked := item.Blocked(upgrades[0])
		order := plan.Scheduled(w.plan.ValuesOf(upgrades[0]), aboutTarget...)
		return !blocked && (item.Suspension(nil) != nil || members.Trouble(item, order) != nil)
	})
}

// cannotChoose is true of an instance that has no upgrade until a person acts, and that its wave would wait for.
func (w *Waves) cannotChoose(item *plan.Item, track target.Track) bool {
	choice := track.Choose(item)
	if choice.Fault != nil {
		return item.FirstHold(func(h plan.Hold) bool { return h.Gate == v1alpha1.GateTarget && h.Stuck() }) != nil
	}
	return choice.NoTarget.Stuck() && !staysForGood(choice.NoTarget) &&
		slices.ContainsFunc(w.plan.Fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool {
			return track.Standing(item, t.Target) == target.Behind
		})
}

func (w *Waves) lines(item *plan.Item) []string {
	var lines []string
	for _, track := range w.catalog.Tracks {
		if line := track.Line(item); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// sharedLines are those that several of a wave's possible members are on. A lone instance has nobody to be a canary for.
func (w *Waves) sharedLines(items []*plan.Item, wave int) map[string]bool {
	shared := map[string]bool{}
	for _, item := range items {
		if item.Facts.Waves&(1<<wave) != 0 {
			for _, line := range w.lines(item) {
				_, seen := shared[line]
				shared[line] = seen
			}
		}
	}
	return shared
}

// byLot draws each lot once, where a comparison would draw it many times.
func byLot(items []*plan.Item) []*plan.Item {
	type ticket struct {
		lot   uint64
		place int
	}
	tickets := make([]ticket, len(items))
	for i, item := range items {
		tickets[i] = ticket{plan.Lot(item), i}
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Or(cmp.Compare(a.lot, b.lot), cmp.Compare(a.place, b.place)) })
	sorted := make([]*plan.Item, len(items))
	for i, t := range tickets {
		sorted[i] = items[t.place]
	}
	return sorted
}
