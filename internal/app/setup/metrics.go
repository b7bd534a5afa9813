package setup

import (
	"cmp"
	"fmt"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Coverage counts, for each query, the instances that have no series in its answer, or several.
func Coverage(pol *policy.Policy, answers health.Answers, instances []*cluster.Object, now time.Time) (findings []Finding) {
	for _, q := range pol.Metrics.Queries {
		answer := answers[q]
		if answer.Fault != "" {
			findings = append(findings, OfPolicy(pol.Name, answer.Describe(),
				"mend spec.metrics; if only the cluster can reach that address, forward a port and give it with --prometheus-url"))
			continue
		}
		var none, several gap
		total := 0
		for _, instance := range instances {
			if covered, _ := pol.Selects(instance, now); !covered {
				continue
			}
			total++
			switch value := answer.For(&health.Labels{Vars: expr.Vars{expr.Instance: instance.Object, expr.Now: now}}); {
			case value.Series > 1:
				several.add(instance, value)
			case value.Missing != "":
				none.add(instance, value)
			}
		}
		if none.count > 0 {
			f := OfPolicy(pol.Name, none.describe(q, "no series, or NaN,", total), "mend the query or its labels; if such instances are only idle, set optional: true")
			if q.Optional && none.count < total {
				f.Cure, f.Warning = "the query is optional, so their upgrades are not judged by it; mend it unless they are idle", true
			} else if q.Optional {
				f.Cure = "mend the query or its labels, because it judges no instance"
			}
			findings = append(findings, f)
		}
		if several.count > 0 {
			findings = append(findings, OfPolicy(pol.Name, several.describe(q, "several series", total), "sum the query by the labels that name an instance"))
		}
	}
	return findings
}

// A gap is the instances for which an answer gives no single number.
type gap struct {
	count   int
	example string
}

func (g *gap) add(instance *cluster.Object, value health.Value) {
	g.count++
	g.example = cmp.Or(g.example, names.Key(instance.GetNamespace(), instance.GetName())+": "+value.Missing)
}

func (g gap) describe(q *policy.Query, what string, total int) string {
	return fmt.Sprintf("the query %s has %s for %d of %s; for %s", q.Name, what, g.count, text.Count(total, "instance"), g.example)
}
