package functions_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/function-maintenance/function-maintenance/functions"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// scrape is the lines of some metrics, without their prefix and the policy's label.
func scrape(fleets *metrics.Fleets, names ...string) (lines []string) {
	GinkgoHelper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(fleets)
	recorder := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/", nil))
	Expect(recorder.Code).To(Equal(http.StatusOK), recorder.Body.String())
	for line := range strings.Lines(recorder.Body.String()) {
		line = strings.NewReplacer("maintenance_", "", `policy="redis",`, "", `,policy="redis"`, "", `{policy="redis"}`, "", "\n", "").Replace(line)
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(line, name) }) && !strings.HasSuffix(line, "} 0") {
			lines = append(lines, line)
		}
	}
	return lines
}

var _ = Describe("Metrics", Label("concurrent"), func() {
	It("count each run once, however often a tick is tried, and the same on a replica that has just started", func() {
		w := newWorld(offering("7.2.10", "7.4.1"), "backup: {k8up: {}, every: 1d}")
		w.add("a")
		w.add("b", "spec: {version: 7.4.0}")
		w.broken["7.4.1"] = true
		for range 40 {
			Must(w.Run(context.Background(), w.tickSpec()))
			w.watch("a")
			w.now = w.now.Add(5 * time.Second)
			w.tick()
		}
		w.after(day)
		counted := []string{`runs_total{kind="Backup",outcome="Succeeded"} 2`, `runs_total{kind="Upgrade",outcome="RolledBack"} 1`, `runs_total{kind="Upgrade",outcome="Succeeded"} 1`}
		Expect(scrape(w.metrics, "runs_total")).To(Equal(counted))
		Expect(scrape(w.metrics, "phase_duration_seconds_count", "rollout_halted", "instances{")).To(ConsistOf(
			`phase_duration_seconds_count{phase="BackingUp"} 4`, `phase_duration_seconds_count{phase="Applying"} 2`, `phase_duration_seconds_count{phase="Verifying"} 2`,
			`phase_duration_seconds_count{phase="RollingBack"} 1`, `rollout_halted{target="7.4.1"} 1`,
			`instances{phase="UpToDate",reason="NewerRuledOut"} 1`, `instances{phase="Waiting",reason="RolledBack"} 1`))

		replica := metrics.New(false, w.Store.Now)
		w.Function = functions.New(functions.Options{Now: w.Store.Now, Metrics: replica})
		w.tick()
		Expect(scrape(replica, "runs_total", "instance_")).To(Equal(counted))
	})

	It("have an instance's series only as long as the instance, and a policy's only as long as it ticks", func() {
		w := newWorld(`schedule: {windows: ["Tue 00:00+1h"]}`)
		w.add("a")
		w.add("b")
		w.settle()
		w.Store.Delete(w.instance("b"))
		w.tick()
		Expect(scrape(w.metrics, "instance_next", "instances_behind", "longest")).To(ConsistOf("instances_behind 1", "longest_behind_seconds 120",
			`instance_next_upgrade_timestamp_seconds{from="7.2.8",instance_name="a",instance_namespace="a",requested_by="schedule",to="7.2.10"} 1.8039456e+09`))
		w.now = w.now.Add(time.Hour)
		Expect(scrape(w.metrics, "instance", "policy", "last_tick")).To(HaveExactElements(HavePrefix("last_tick")))

		spec := w.tickSpec()
		w.Store.Delete(Must(w.Store.Get(cluster.Policy, "", "redis")))
		w.apply(spec)
		Expect(scrape(w.metrics, "instance", "policy", "last_tick", "fleet")).To(BeEmpty())
	})
})
