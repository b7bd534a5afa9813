package request

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// rehearse orders a rehearsal of an instance, or says why it is left out.
func (l Live) rehearse(item *plan.Item, catalog *target.Catalog) (leftOut string) {
	order := plan.Order{By: l.By(), Skip: l.Skip}
	if past := item.Rehearsals().ForRequest(l.By()); past != nil {
		return "its rehearsal for this request ended as " + string(past.Outcome)
	}
	for _, wanted := range l.Versions {
		to, why := catalog.Versions.Within(item, wanted)
		if why != "" {
			return why
		}
		catalog.Versions.Set(item, &order.To, to)
	}
	item.Rehearse = append(item.Rehearse, order)
	return ""
}

func checkRehearsal(p *plan.Plan, pol *policy.Policy, request Live, releases []version.Release) error {
	for _, wanted := range request.Versions {
		if fault := p.Fleet.Status.SourceError; fault != "" {
			return fmt.Errorf("cannot check the rehearsal's version: %s", fault)
		}
		if !listsAny(pol, releases, wanted.Spans) {
			return fmt.Errorf("request.rehearse.version: the source of policy %s does not list %s", pol.Name, wanted)
		}
	}
	return nil
}
