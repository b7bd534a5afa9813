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
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// compare times two passes in turn, and notes the medians and their ratio. Each function prepares its pass, and returns the scenes to tick.
func compare(f figures.Sheet, name string, with, without func() []*scene) {
	var samples, function, crossplane [2][]float64
	for range 7 {
		for i, prepare := range []func() []*scene{with, without} {
			scenes := prepare()
			ofFunction, ofCrossplane := cpuSecondsOf(env.Function), cpuSecondsOf(env.Crossplane)
			samples[i] = append(samples[i], seconds(func() {
				for _, s := range scenes {
					s.tick()
				}
			}))
			function[i] = append(function[i], cpuSecondsOf(env.Function)-ofFunction)
			crossplane[i] = append(crossplane[i], cpuSecondsOf(env.Crossplane)-ofCrossplane)
		}
	}
	// These show on which side the time goes, and other work on the machine disturbs them less.
	for i, side := range []string{"_tick", "_baseline"} {
		f.Note(name+side+"_function_cpu_seconds", quantile(function[i], 0.5))
		f.Note(name+side+"_crossplane_cpu_seconds", quantile(crossplane[i], 0.5))
	}
	f.Note(name+"_tick_seconds", quantile(samples[0], 0.5))
	f.Note(name+"_baseline_seconds", quantile(samples[1], 0.5))
	f.Note(name+"_vs_without", quantile(samples[0], 0.5)/quantile(samples[1], 0.5))
}

func (s *scene) edited(spec string) func() []*scene {
	return func() []*scene { s.edit(spec); return []*scene{s} }
}

func unchanged(scenes ...*scene) func() []*scene { return func() []*scene { return scenes } }

// fillWithWidgets gives the scene the benchmarks' fleet, and each instance its record.
func (s *scene) fillWithWidgets() {
	s.addWidgets(benchFleet)
	s.runWithoutTicks(ticksOnly)
	for range benchFleet/writesByHand + 2 {
		s.tick()
	}
}

var queriesServed = regexp.MustCompile(`prometheus_http_requests_total\{code="200",handler="/api/v1/query"\} (\d+)`)

var _ = Describe("What a feature adds to a tick over 5,000 instances", Label("bench", "features"), Serial, Ordered, func() {
	var (
		s *scene
		f figures.Sheet
	)
	// Under Observe every instance is due and none starts, so each tick has the same work.
	BeforeAll(func() {
		f, s = figures.Open(), newScene("features", widgetPolicy+"mode: Observe")
		s.fillWithWidgets()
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
		compare(f, "metrics", s.edited(with), s.edited(`{metrics: null, verify: {checks: [{name: load, expression: "true"}]}}`))
		f.Note("metrics_requests_per_tick", (served()-before)/7)
		Expect(f).To(HaveKeyWithValue("metrics_requests_per_tick", 3.0))
	})

	// Ten runs hold all the slots, so every other instance that is due gets in line in each tick.
	It("2,500 groups", func() {
		const busy = "verify: {stableFor: 24h, timeout: 24h}\nrollout: {maxConcurrent: 10, spread: [%s]}"
		s.edit("mode: null\nmetrics: null\n" + fmt.Sprintf(busy, ""))
		grouped := newScene("groups", widgetPolicy)
		grouped.set(fmt.Sprintf(busy, `{name: pair, by: "string(int(instance.metadata.name.substring(2)) / 2)", order: "int(instance.metadata.name.substring(2)) % 2"}`))
		grouped.fillWithWidgets()
		for range benchFleet/writesByHand + 4 {
			s.tick()
			grouped.tick()
		}
		Expect(s.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonBudgetFull, int32(benchFleet-10)))
		Expect(grouped.fleet().Reasons).To(And(HaveKeyWithValue(v1alpha1.ReasonBudgetFull, int32(benchFleet/2-10)), HaveKeyWithValue(v1alpha1.ReasonEarlierInGroup, int32(benchFleet/2))))
		compare(f, "groups", unchanged(grouped), unchanged(s))
	})
})
