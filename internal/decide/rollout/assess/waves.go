package assess

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func init() {
	define(v1alpha1.GateWaves, notAdmitted, willNeedApproval)
	define(v1alpha1.GateSpread, inGroup, inSharedGroup)
}

func inSharedGroup(c *candidate) *plan.Hold { return c.Shared.Hold(c.item, c.order) }

func inGroup(c *candidate) *plan.Hold {
	if !c.Plan.SeesAll() && c.item.Changing() && c.item.Status.Groups != nil && c.item.Facts.GroupFault == "" {
		return c.pause(v1alpha1.GateSpread, "the next tick looks at the rest of its group")
	}
	return c.Groups.Hold(c.item, c.order)
}

// notAdmitted holds an order that the instance's wave may not have yet.
func notAdmitted(c *candidate) *plan.Hold {
	if c.order.Skips(v1alpha1.GateWaves) {
		return nil
	}
	for _, name := range plan.Targets(c.order.To) {
		if hold, _ := c.Waves.Admission(c.item, name); hold != nil && !c.asksForLess(name) {
			return hold
		}
	}
	return c.Waves.AwaitsCanary(c.item, c.order)
}

// willNeedApproval is the hold that an order will meet in its own wave, once the earlier ones have finished with it.
func willNeedApproval(c *candidate) *plan.Hold {
	for _, name := range plan.Targets(c.order.To) {
		if hold := c.Waves.Unapproved(c.item, name); hold != nil && !c.asksForLess(name) && *hold != *notAdmitted(c) {
			return hold
		}
	}
	return nil
}

// asksForLess is true of a tenant who asks for less than its wave may already have.
func (c *candidate) asksForLess(name string) bool {
	return plan.RequesterOf(c.order.By).ChoosesVersion && c.admitsHigher(c.item, name)
}

func (a *Assessor) admitsHigher(item *plan.Item, name string) bool {
	if a.Catalog.Versions == nil {
		return false
	}
	upgrades := a.Catalog.Versions.Choose(item).Upgrades
	return slices.ContainsFunc(upgrades[:slices.Index(upgrades, name)+1], func(higher string) bool {
		hold, _ := a.Waves.Admission(item, higher)
		return hold == nil
	})
}

// An Approval is one that a wave waits for.
type Approval struct{ Wave, Target, Message string }

// Unapproved lists the approvals that alone keep a target from a wave, whether or not a window is open.
func (a *Assessor) Unapproved() (wanted []Approval) {
	if !slices.ContainsFunc(a.Policy.Rollout.Waves, func(w policy.Wave) bool { return w.Approval != "" }) {
		return nil
	}
	seen := map[Approval]bool{}
	for _, item := range a.Plan.Items {
		for _, name := range []string{item.Status.Revision.Target, item.Status.Version.Target} {
			if name == "" || item.Status.Run != nil {
				continue
			}
			approval := Approval{Wave: a.Waves.WaveToApprove(item, name), Target: name}
			if approval.Wave == "" || seen[approval] {
				continue
			}
			order := lookup.First(item.Orders, func(o plan.Order) bool { return target.MatchIn(name, o.To) != "" })
			if order != nil && (order.Kind != v1alpha1.RunUpgrade || order.Skips(v1alpha1.GateWaves)) {
				continue
			}
			if slices.Contains(a.expedited(item, plan.Order{To: v1alpha1.Values{Version: item.Status.Version.Target}}).Skip, v1alpha1.GateWaves) {
				continue
			}
			seen[approval] = true
			if hold, _ := a.Waves.Admission(item, name); hold.Is(v1alpha1.ReasonApprovalNeeded) && a.Halts.Why(name) == "" {
				approval.Message = hold.ForOperator
				wanted = append(wanted, approval)
			}
		}
	}
	return wanted
}
