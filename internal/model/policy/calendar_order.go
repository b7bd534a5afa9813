package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// An Order says which policy waits for which, in the groups of all calendars. It has no cycle, so nothing waits for itself.
type Order struct {
	// Contradictions are the pairs that were left out for that.
	Contradictions []Contradiction
	// Strays are the names in an order that count for nothing.
	Strays []Stray

	pairs sets.Set[pair]
	// after has, for each policy, all that come after it, through any number of spreads.
	after map[string]map[string]string
}

type pair struct{ spread, first, then string }

// A Contradiction is a spread that puts one policy before another, where a spread that counts more says the opposite.
// Spreads are "calendar/spread". They count in the order of their calendars' names, and then as listed.
type Contradiction struct{ Spread, First, Then, Against string }

// A Stray is a name in the order of a spread that is no policy's, or that of one which the calendar does not select.
type Stray struct {
	Spread, Policy string
	Exists         bool
}

// OrderOf joins the orders of the valid calendars. Each policy's tick finds the same one.
func (cs Calendars) OrderOf(policies []*v1alpha1.MaintenancePolicy) *Order {
	o := &Order{pairs: sets.New[pair](), after: map[string]map[string]string{}}
	for _, calendar := range cs {
		if calendar.Fault != nil {
			continue
		}
		for _, spread := range calendar.Spreads {
			var named []string
			for _, name := range spread.Order {
				at := slices.IndexFunc(policies, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == name })
				if at < 0 || !calendar.Policies.Matches(labels.Set(policies[at].Labels)) {
					o.Strays = append(o.Strays, Stray{Spread: spread.Key, Policy: name, Exists: at >= 0})
					continue
				}
				for _, first := range slices.Backward(named) {
					o.add(pair{spread.Key, first, name})
				}
				named = append(named, name)
			}
		}
	}
	return o
}

func (o *Order) add(p pair) {
	if against := o.after[p.then][p.first]; against != "" {
		o.Contradictions = append(o.Contradictions, Contradiction{Spread: p.spread, First: p.first, Then: p.then, Against: against})
		return
	}
	o.pairs.Insert(p)
	if o.after[p.first][p.then] != "" {
		return
	}
	if o.after[p.first] == nil {
		o.after[p.first] = map[string]string{}
	}
	for name, later := range o.after {
		if name != p.first && later[p.first] == "" {
			continue
		}
		follow := func(then string) {
			if later[then] == "" {
				later[then] = p.spread
			}
		}
		follow(p.then)
		for then := range o.after[p.then] {
			follow(then)
		}
	}
}

// Precedes tells whether, in the groups of a spread, one policy goes before another.
func (o *Order) Precedes(spread, first, then string) bool {
	return o.pairs.Has(pair{spread, first, then})
}

// PrecedesAnywhere tells whether one policy goes before another, directly or through others.
func (o *Order) PrecedesAnywhere(first, then string) bool { return o.after[first][then] != "" }
