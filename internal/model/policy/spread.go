package policy

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const maxSpreads = 8

// A Spread divides the fleet into groups.
type Spread struct {
	Name      string
	By, Place *expr.Program
	// MaxConcurrent and MaxGroups are zero where there is no limit.
	MaxConcurrent Share
	MaxGroups     int
}

func (f rolloutCompiler) spreads(specs []v1alpha1.Spread) (spreads []Spread) {
	if len(specs) > maxSpreads {
		f.add("spec.rollout.spread", "must be at most 8")
		return nil
	}
	for i, spec := range specs {
		at, limit := index("spec.rollout.spread", i), Share{N: 1}
		if spec.MaxGroups != nil {
			limit = Share{}
		}
		s := Spread{Name: strings.TrimSpace(spec.Name), MaxConcurrent: f.share(at+".maxConcurrent", spec.MaxConcurrent, limit), MaxGroups: int(ptr.Deref(spec.MaxGroups, 0)),
			By: f.required(at+".by", spec.By, expr.String, expr.Related), Place: f.optional(at+".order", spec.Order, expr.Int, expr.Related)}
		if f.present(at+".name", s.Name); slices.ContainsFunc(spreads, func(other Spread) bool { return other.Name == s.Name }) {
			f.add(at+".name", "another spread is named "+text.Quote(s.Name))
		}
		if spec.MaxGroups != nil && s.MaxGroups < 1 {
			f.add(at+".maxGroups", "must be at least 1")
		}
		spreads = append(spreads, s)
	}
	return spreads
}
