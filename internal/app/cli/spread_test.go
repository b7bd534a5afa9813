package cli_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
)

var _ = Describe("A forecast of 200 pairs in 3 zones and 60 tenants", Label("large"), func() {
	const spread = `
    spread:
      - {name: pair, by: instance.spec.pair, order: "instance.spec.role == 'replica' ? 0 : 1"}
      - {name: tenant, by: instance.metadata.namespace}
      - {name: zone, by: instance.spec.zone, maxGroups: 1}`
	type place struct{ pair, tenant, zone, role string }

	It("has no overlap in any group, and no primary before its replica", func() {
		var fleet strings.Builder
		places := map[string]place{}
		for i := range 400 {
			p := place{fmt.Sprint("pair-", i/2), fmt.Sprint("tenant-", i/2%60), fmt.Sprint("zone-", (i/2+i%2)%3), []string{"replica", "primary"}[i%2]}
			places[p.tenant+"/"+p.pair+"-"+p.role] = p
			fmt.Fprintf(&fleet, "---\n{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: %s, name: %s-%s}, spec: {version: '16.9', pair: %[2]s, role: %[3]s, zone: %s}}\n",
				p.tenant, p.pair, p.role, p.zone)
		}
		policy := strings.Replace(policyFile, "  rollout: {maxConcurrent: 2}", `  rollout:
    maxConcurrent: 10%
    waves: [{name: canary, size: 5%, soak: 1d}, {name: early, size: 25%, soak: 1d}]`, 1)
		simulate := func(policy string) forecast.Forecast {
			return decoded[[]forecast.Forecast](policy+"\n"+fleet.String(), "simulate", now, "--for", "60d")[0]
		}
		with, without := simulate(strings.TrimSpace(policy)+spread), simulate(policy)
		Expect(with.Runs).To(HaveLen(400))
		for _, a := range with.Runs {
			x := places[a.Instance]
			Expect(a.Wave == "canary" && x.role == "primary").To(BeFalse(), a.Instance)
			for _, b := range with.Runs {
				y, overlap := places[b.Instance], a != b && a.Start.Before(b.End) && b.Start.Before(a.End)
				if overlap && (x.tenant == y.tenant || x.zone != y.zone) || x.pair == y.pair && x.role == "primary" && a != b && a.Start.Before(b.End) {
					Fail(fmt.Sprintf("%+v comes too soon beside %+v", a, b))
				}
			}
		}
		AddReportEntry("the rollout ends", fmt.Sprintf("%s with spread, and %s without", with.Ends, without.Ends))
	})
})
