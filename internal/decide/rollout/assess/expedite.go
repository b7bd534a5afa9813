package assess

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// expedited gives an order of the schedule its deadline and the gates that it skips, if it fixes an advisory that has one.
func (a *Assessor) expedited(item *plan.Item, order plan.Order) plan.Order {
	fixed := a.Catalog.Exposures().FixedBy(item, order.To.Version)
	if len(fixed) == 0 {
		return order
	}
	order.Deadline = fixed[0].Deadline
	order.Justification = lookup.Cached(a.justifications, fixed[0].Advisory, func() string {
		return fmt.Sprintf("fixes %s (%s), whose deadline is %s", fixed[0].Name(), fixed[0].Severity, text.Time(fixed[0].Deadline))
	})
	for _, gate := range a.Policy.Advisories().Skip {
		switch {
		case gate == v1alpha1.GateWindow && item.Status.Setback != nil:
			// A failed attempt still waits for a window, or it would be repeated without end.
		case gate == v1alpha1.GateWaves && a.Waves.StillSoaks(item, order) != nil:
			// The others reach the fix only by way of the hop that it proves.
		default:
			order.Skip = append(order.Skip, gate)
		}
	}
	return order
}

// pickOrFix is pick, unless that lacks a fix which skips the waves. It is then the lowest upgrade that fixes the most.
func (p picker) pickOrFix(track target.Track, upgrades []string) string {
	picked := p.pick(track, upgrades)
	if p.item.Exposure == nil || track.Get(v1alpha1.Values{Version: picked}) == "" ||
		!slices.Contains(p.Policy.Advisories().Skip, v1alpha1.GateWaves) {
		return picked
	}
	fixes := func(name string) int { return len(p.Catalog.Exposures().FixedBy(p.item, name)) }
	for _, name := range slices.Backward(p.withinReach(upgrades)) {
		if c := p.upgradeTo(name); fixes(name) > fixes(picked) && c.order.Skips(v1alpha1.GateWaves) && blockedOrHalted(c) == nil {
			picked = name
		}
	}
	return picked
}

// ShortestSoak is the least that a hotfix or an advisory asks for a target. It is nil if none does.
func (a *Assessor) ShortestSoak(name string, items []*plan.Item) *metav1.Duration {
	var soaks []time.Duration
	for _, request := range a.Requests {
		wants := func(item *plan.Item) bool {
			order, _ := item.OrderBy(request.By())
			return slices.Contains(plan.Targets(order.To), name)
		}
		if request.Soak != nil && slices.ContainsFunc(items, wants) {
			soaks = append(soaks, *request.Soak)
		}
	}
	needsFix := func(item *plan.Item) bool {
		return item.Exposure != nil && picker{a, item}.waitsForFix(name)
	}
	if advisories := a.Policy.Advisories(); advisories != nil && advisories.Soak != nil && slices.ContainsFunc(items, needsFix) {
		soaks = append(soaks, *advisories.Soak)
	}
	if len(soaks) == 0 {
		return nil
	}
	return &metav1.Duration{Duration: slices.Min(soaks)}
}

// waitsForFix is true of an instance that would take a target as soon as it may, and that has no proven fix to take instead.
func (p picker) waitsForFix(name string) bool {
	upgrades, fixed := p.Catalog.Versions.Choose(p.item).Upgrades, len(p.Catalog.Exposures().FixedBy(p.item, name))
	proven := func(other string) bool {
		hold, _ := p.Waves.Admission(p.item, other)
		return other != name && hold == nil && p.Waves.PastCanary(p.item, other) && len(p.Catalog.Exposures().FixedBy(p.item, other)) >= fixed &&
			blockedOrHalted(p.upgradeTo(other)) == nil
	}
	return fixed > 0 && slices.Contains(upgrades, name) && p.item.Suspension(nil) == nil && !slices.ContainsFunc(upgrades, proven) &&
		(p.item.Changing() || p.Trouble(p.item, p.upgradeTo(name).order) == nil)
}
