package target

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// EndOfLifeDates is what the fleet stores of a product's cycles: those that are named by numbers.
func EndOfLifeDates(cycles []version.Release) []v1alpha1.EndOfLife {
	var dates []v1alpha1.EndOfLife
	for _, cycle := range cycles {
		v, err := version.Parse(cycle.Version)
		if err != nil || !v.Bare() {
			continue
		}
		date := v1alpha1.EndOfLife{Cycle: v.Numbers()}
		if !cycle.Released.IsZero() {
			date.Date = &metav1.Time{Time: cycle.Released}
		}
		dates = append(dates, date)
	}
	return dates
}

// EndOfLifeOf finds the end of a version's cycle, or nil. The policy's own dates come first, and then the narrowest cycle.
func EndOfLifeOf(p *plan.Plan, pol *policy.Policy, current string) *v1alpha1.EndOfLife {
	v, err := pol.Pattern().Parse(current)
	if err != nil || pol.Version == nil || pol.Version.EndOfLife == nil {
		return nil
	}
	for _, dates := range [][]v1alpha1.EndOfLife{pol.Version.EndOfLife.Dates, p.Fleet.Status.EndOfLife} {
		var found v1alpha1.EndOfLife
		for _, date := range dates {
			if strings.HasPrefix(v.Numbers()+".", date.Cycle+".") && len(date.Cycle) > len(found.Cycle) {
				found = date
			}
		}
		if found.Cycle != "" {
			found.Reached = found.Date == nil || !p.Now.Before(found.Date.Time)
			return &found
		}
	}
	return nil
}

// MarkEndOfLife puts the end of life on the records that are near it, and tells of it when it comes near and when it has come.
func MarkEndOfLife(p *plan.Plan, pol *policy.Policy) {
	ends := map[string]*v1alpha1.EndOfLife{}
	for _, item := range p.Items {
		if item.Facts.Unselected {
			item.Status.EndOfLife = nil
			continue
		}
		end := lookup.Cached(ends, item.Version(), func() *v1alpha1.EndOfLife { return EndOfLifeOf(p, pol, item.Version()) })
		if end != nil && !end.Reached && end.Date.Sub(p.Now) > pol.Version.EndOfLife.WarnBefore {
			end = nil
		}
		before := item.Status.EndOfLife
		item.Status.EndOfLife = end
		if end != nil && (before == nil || before.Cycle != end.Cycle || before.Reached != end.Reached) {
			item.AddEvent(plan.Event{Kind: v1alpha1.NewsEndOfLife, Reason: "MaintenanceEndOfLife", Target: end.Cycle,
				Message: plan.DescribeEndOfLife(*end, pol.Zone), Warning: true})
		}
	}
}
