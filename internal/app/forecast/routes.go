package forecast

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Route is the versions that some instances will pass through, from the one that they have.
type Route struct {
	Hops      []string `json:"hops"`
	Instances []string `json:"instances"`
}

// Routes groups the instances that need more than one upgrade.
func Routes(p *plan.Plan, pol *policy.Policy) (routes []Route) {
	versions := target.NewCatalog(p, pol).Versions
	if !hasPath(pol) {
		return nil
	}
	for _, item := range p.Items {
		hops := append([]string{item.Facts.Version.Value}, versions.Hops(item)...)
		if item.Facts.Unselected || len(hops) < 3 {
			continue
		}
		at := slices.IndexFunc(routes, func(r Route) bool { return slices.Equal(r.Hops, hops) })
		if at < 0 {
			at, routes = len(routes), append(routes, Route{Hops: hops})
		}
		routes[at].Instances = append(routes[at].Instances, item.Key())
	}
	return routes
}

// hasPath is true of a policy under which an instance may need several upgrades to reach one version.
func hasPath(pol *policy.Policy) bool {
	v := pol.Version
	return v != nil && (v.When != nil || v.Path.Step != "" || len(v.Path.Stops) > 0)
}
