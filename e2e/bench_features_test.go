package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// compare times a tick under two edits of the policy in turn, and notes the medians and their ratio.
func (s *scene) compare(f figures, name, with, without string) {
	var samples [2][]float64
	for range 7 {
		for i, edit := range []string{with, without} {
			s.edit(edit)
			samples[i] = append(samples[i], seconds(s.tick))
		}
	}
	f.note(name+"_tick_seconds", quantile(samples[0], 0.5))
	f.note(name+"_baseline_seconds", quantile(samples[1], 0.5))
	f.note(name+"_vs_without", quantile(samples[0], 0.5)/quantile(samples[1], 0.5))
}

var queriesServed = regexp.MustCompile(`prometheus_http_requests_total\{code="200",handler="/api/v1/query"\} (\d+)`)

var _ = Describe("What a feature adds to a tick over 5,000 instances", Label("bench", "features"), Serial, Ordered, func() {
	var (
		s *scene
		f figures
	)
	// Under Observe every instance is due and none starts, so each tick has the same work.
	BeforeAll(func() {
		f, s = newFigures(), newScene("features", widgetPolicy+"mode: Observe")
		s.addWidgets(benchFleet)
		s.runWithoutTicks(ticksOnly)
		for range benchFleet/report.MaxWrites + 2 {
			s.tick()
		}
		Expect(s.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonObserving, int32(benchFleet)))
	})

	It("three queries", func(ctx SpecContext) {
		var page strings.Builder
		for i := range benchFleet {
			fmt.Fprintf(&page, "load{namespace=%q,service=%q} 0.%d\n", s.name, widgetName(i), i+1)
		}
		_, address := scrapedBy(ctx, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4")
			_, _ = io.WriteString(w, page.String())
		})
		served := func() float64 {
			rsp := Must(http.DefaultClient.Do(Must(http.NewRequestWithContext(ctx, http.MethodGet, address+"/metrics", nil))))
			defer func() { _ = rsp.Body.Close() }()
			return Must(strconv.ParseFloat(string(queriesServed.FindSubmatch(Must(io.ReadAll(rsp.Body)))[1]), 64))
		}
		const labels = "labels: {namespace: instance.metadata.namespace, service: instance.metadata.name}"
		with := fmt.Sprintf(`metrics: {prometheus: {url: %q}, queries: [{name: a, query: load, %[2]s}, {name: b, query: 2 * load, %[2]s}, {name: c, query: 3 * load, %[2]s}]}
verify: {checks: [{name: load, expression: "metrics.a.now + metrics.b.now + metrics.c.now < 9.0"}]}`, address, labels)
		// Prometheus takes its first sample after some six seconds.
		time.Sleep(10 * time.Second)
		s.edit(with)
		s.tick()
		Expect(s.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonObserving, int32(benchFleet)))

		before := served()
		s.compare(f, "metrics", with, `{metrics: null, verify: {checks: [{name: load, expression: "true"}]}}`)
		f.note("metrics_requests_per_tick", (served()-before)/7)
		Expect(f).To(HaveKeyWithValue("metrics_requests_per_tick", 3.0))
	})
})
