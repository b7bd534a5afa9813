package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// scrapedBy starts a real Prometheus that scrapes a handler, until the spec ends.
func scrapedBy(ctx context.Context, exporter http.HandlerFunc) (*machine.Process, string) {
	GinkgoHelper()
	server := httptest.NewServer(exporter)
	DeferCleanup(server.Close)
	process, address, err := env.StartPrometheus(ctx, tool(env.PrometheusTool(ctx, "prometheus")), strings.TrimPrefix(server.URL, "http://"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.Kill)
	return process, address
}

var errorReplies = regexp.MustCompile(`total_error_replies:(\d+)`)

// exportErrors plays each tenant's application, which calls its stored function twice a second, and an exporter of Redis's own count of errors.
func exportErrors(tenants []realTenant) http.HandlerFunc {
	var counts sync.Map
	ctx, stop := context.WithCancel(context.Background()) //nolint:gosec // The next line calls it.
	DeferCleanup(stop)
	for _, t := range tenants {
		go func() {
			for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
				_, _ = t.Query(ctx, "FCALL", "total", "0")
				info, _ := t.Query(ctx, "INFO", "stats")
				counts.Store(t.name, errorReplies.FindStringSubmatch(info))
			}
		}()
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		counts.Range(func(name, match any) bool {
			if count, _ := match.([]string); count != nil {
				_, _ = fmt.Fprintf(w, "redis_error_replies_total{service=%q} %s\n", name, count[1])
			}
			return true
		})
	}
}

var _ = Describe("With a real Prometheus", Label("metrics"), func() {
	var (
		s          *scene
		tenants    []realTenant
		prometheus *machine.Process
	)
	const verify = `verify: {stableFor: 3s, timeout: %s, conditions: ` + demoservice.RealConditions + `,
  checks: [` + demoservice.RunsTarget + `, {name: errors, expression: "metrics.errors.now <= 2.0 * metrics.errors.before + 0.1"}]}`

	// arrange gives the canary "cart" and three others a real Redis 7.2.8, with one stored function.
	arrange := func(ctx context.Context, name string, function database.Function, timeout string) {
		s, tenants = newScene(name, upTo("7.2.11")), nil
		s.set(fmt.Sprintf(verify, timeout))
		s.set("rollout: {maxConcurrent: 3, waves: [{name: canary, selector: {matchLabels: {wave: canary}}, soak: 3s}]}")
		for _, name := range []string{"cart", "pages", "search", "sessions"} {
			tenants = append(tenants, s.addRealRedis(name, "7.2.8", function))
		}
		s.patch("cart", "metadata: {labels: {wave: canary}}")
		var address string
		prometheus, address = scrapedBy(ctx, exportErrors(tenants))
		s.set(fmt.Sprintf(`metrics: {prometheus: {url: %q}, queries: [
  {name: errors, query: "sum by (service) (rate(redis_error_replies_total[5s]))", labels: {service: instance.metadata.name}, settle: 6s}]}`, address))
	}
	expectOn := func(version string, some []realTenant) {
		GinkgoHelper()
		for _, t := range some {
			t.expectWholeOn(version)
		}
	}

	It("a release that stays Ready but raises errors is rolled back on the canary", func(ctx SpecContext) {
		arrange(ctx, "metrics-errors", database.UsesGetfenv, "25s")
		s.run()
		Eventually(s.status("cart")).Should(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(s.status("cart")().History[0].Message).To(MatchRegexp(`check "errors" is false: errors is [\d.]+; it was 0[.0]* before, and is 0[.0]* on the others`))
		Eventually(s.fleet).Should(HaveField("Reason", v1alpha1.ReasonRolloutHalted))
		s.expectUntouched("pages", "search", "sessions")
		expectOn("7.2.8", tenants)

		By("having doctor count the instances that have no series, or several")
		Expect(doctor(s.name)()).NotTo(ContainSubstring("the query"))
		s.add(named("unscraped")...)
		s.edit(strings.Replace(fmt.Sprintf("metrics: %s", Must(json.Marshal(s.spec["metrics"]))), `"queries":[`, `"queries":[{"name":"each","query":"redis_error_replies_total"},`, 1))
		Expect(doctor(s.name)()).To(And(ContainSubstring("the query errors has no series, or NaN, for 1 of 5 instances"), ContainSubstring("the query each has several series for 5 of 5")))
	})

	It("nothing is rolled back and nothing passes while Prometheus is stopped", Label("slow"), func(ctx SpecContext) {
		arrange(ctx, "metrics-blind", database.Portable, "25s")
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		prometheus.Kill()
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("the connection was refused")))
		Consistently(s.fleet).Should(HaveField("Targets", Not(ContainElement(HaveField("Failures", Not(BeEmpty()))))))
		Expect(s.fleet().Reason).To(Equal(v1alpha1.ReasonMetricsUnavailable))
		expectOn("7.2.11", tenants[:1])
		s.expectUntouched("pages", "search", "sessions")

		s.edit(fmt.Sprintf(verify, longTimeout))
		Expect(prometheus.Restart(ctx)).To(Succeed())
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(4)))
		expectOn("7.2.11", tenants)
	})

	It("a rollout ends with no rollback, halt or command, although every database was stopped in it", Label("slow"), func(ctx SpecContext) {
		arrange(ctx, "metrics-outage", database.Portable, "30s")
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		deadline := s.status("cart")().Run.Deadline
		for _, t := range tenants {
			t.SetDown(true)
		}
		Eventually(s.fleet).Should(HaveField("Reason", v1alpha1.ReasonOutage))
		Consistently(s.status("cart")).WithTimeout(time.Until(deadline.Time) + 5*time.Second).Should(beIn(v1alpha1.PhaseVerifying))

		s.edit(fmt.Sprintf(verify, longTimeout))
		for _, t := range tenants {
			t.SetDown(false)
		}
		Eventually(s.fleet).Should(And(HaveField("Counts.UpToDate", int32(4)), HaveField("Reason", BeEmpty())))
		Eventually(s.records).Should(HaveEach(HaveField("Status", haveOutcomes(v1alpha1.OutcomeSucceeded))))
		Expect(s.fleet().News).To(HaveExactElements(
			HaveField("Kind", v1alpha1.NewsOutageOver), HaveField("Kind", v1alpha1.NewsOutage), HaveField("Kind", v1alpha1.NewsVersionAvailable)))
		expectOn("7.2.11", tenants)
	})
})
