package assess

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A picker chooses among the upgrades of one instance.
type picker struct {
	*Assessor
	item *plan.Item
}

// pick returns the highest upgrade that the instance's wave admits, or else the one that is nearest to being admitted.
func (p picker) pick(track target.Track, upgrades []string) string {
	if len(upgrades) == 1 {
		return upgrades[0]
	}
	var admitted, onCanary, unapproved string
	for _, name := range p.withinReach(upgrades) {
		if p.Waves.Of(p.item) > 0 && p.Halts.Of(name) != nil {
			continue
		}
		switch hold, _ := p.Waves.Admission(p.item, name); {
		case hold.Is(v1alpha1.ReasonApprovalNeeded) && admitted == "":
			unapproved = cmp.Or(unapproved, name)
		case hold != nil:
		case onCanary != "" && !p.Waves.PastCanary(p.item, name):
			// While a canary has a higher one, a lower one is taken only if that is proven.
		case onCanary == "" && p.Waves.CanaryHold(p.item, name) != nil:
			onCanary = name
		case admitted == "" && unapproved != "" && blockedOrHalted(p.upgradeTo(name)) != nil:
			return unapproved // It may be the cure.
		case admitted == "" && len(p.item.Status.Announced)+len(p.item.Facts.Places) == 0 && p.Policy.Rehearsal == nil:
			return name
		case admitted == "", p.upgradeTo(name).sooner(p.upgradeTo(admitted), track):
			admitted = name
		}
	}
	return cmp.Or(admitted, onCanary, unapproved, upgrades[0])
}

func (p picker) upgradeTo(name string) *candidate {
	return &candidate{p.Assessor, p.item, p.expedited(p.item, plan.Scheduled(p.Plan.ValuesOf(name)))}
}

func (p picker) changesLine(name string) bool {
	from, errFrom := p.Catalog.Parse(p.item.Version())
	to, errTo := p.Catalog.Parse(name)
	return errFrom == nil && errTo == nil && p.Plan.ValuesOf(name).Version != "" && version.ChangesLine(from, to)
}

// withinReach leaves out the other release lines from the highest version on that needs a person, so that it keeps no patch away.
// Within a line, nothing stands in for a target that has failed.
func (p picker) withinReach(upgrades []string) []string {
	if !p.changesLine(upgrades[0]) {
		return upgrades
	}
	stuck := p.Policy.Spec.Backup == nil
	return slices.DeleteFunc(slices.Clone(upgrades), func(name string) bool {
		if !p.changesLine(name) {
			return false
		}
		c := &candidate{p.Assessor, p.item, plan.Scheduled(p.Plan.ValuesOf(name))}
		// The record of a suspended instance keeps no finding, so the next tick would pick the other target again.
		stuck = stuck || cmp.Or(blockedOrHalted(c), failedRehearsal(c)) != nil || failsPrecheck(c) != nil && p.item.Suspension(nil) == nil
		return stuck
	})
}

// Attainable is the highest of some upgrades that waits for no person, or nothing. A wave that has gone past it lets it through.
func (a *Assessor) Attainable(item *plan.Item, upgrades []string) string {
	for _, name := range (picker{a, item}).withinReach(upgrades) {
		if !a.Waves.AwaitsApproval(item, name) {
			return name
		}
	}
	return ""
}

// sooner tells whether a lower target can start before a higher one. It then goes first: otherwise frequent releases
// would put the upgrade off for ever.
func (c *candidate) sooner(higher *candidate, track target.Track) bool {
	item, name := c.item, track.Get(c.order.To)
	switch {
	case cmp.Or(blockedOrHalted(c), blockedOrHalted(higher), failedRehearsal(higher)) != nil:
		return false
	case !c.Plan.SeesAll() && item.Facts.Places != nil:
		return name == track.Get(item.Record.Next) // Only a tick sees its group.
	case c.Groups.Waits(item, higher.order) && !c.Groups.Waits(item, c.order):
		return true
	case c.rehearsed() && !higher.rehearsed() && c.order.Deadline.Equal(higher.order.Deadline):
		return true
	}
	return announcement(item, name) != nil && c.Earliest(item, c.order).Before(c.Earliest(item, higher.order))
}
