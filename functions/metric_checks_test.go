package functions_test

import (
	"math"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	errorsQuery = `{name: errors, query: "sum by (service) (rate(errors_total[5m]))", labels: {service: instance.metadata.name}}`
	errorsCheck = `{name: errors, expression: "metrics.errors.now <= 2.0 * metrics.errors.before + 0.001"}`
	canaryFirst = "waves: [{name: canary, selector: {matchLabels: {wave: canary}}, soak: 1h}]"
	inCanary    = "metadata: {labels: {wave: canary}}"
)

func querying(queries ...string) string {
	return "metrics: {prometheus: {url: 'http://prometheus.example.org'}, queries: [" + strings.Join(queries, ", ") + "]}"
}

// judged is a world whose policy reads the error rate. It has the canary "cart", and five instances that come after it.
func judged(specs ...string) *world {
	GinkgoHelper()
	w := newWorld(append([]string{offering("7.2.10"), querying(errorsQuery), "verify: {checks: [" + errorsCheck + "]}",
		"rollout: {maxConcurrent: 100%, " + canaryFirst + "}"}, specs...)...)
	w.prometheus.series = map[string][]float64{}
	w.add("cart", inCanary)
	w.addMany("other", 5)
	return w
}

var _ = Describe("With metrics", Label("large"), func() {
	It("a good release goes to everyone, after its metrics have settled, and an idle tick asks nothing", func() {
		w := judged()
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		Expect(w.status("cart").Run.Before).To(ConsistOf(v1alpha1.MetricValue{Name: "errors", Value: "0.01", Others: "0.01"}))
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.prometheus.series["cart"] = []float64{0.9}
		w.until("cart", say("waits for its metrics to settle"))
		w.during(3 * time.Minute)
		delete(w.prometheus.series, "cart")
		w.during(90 * time.Minute)
		Expect(w.runningOn("7.2.10")).To(Equal(6))
		run := w.status("cart").History[0]
		Expect(run.FinishedAt.Sub(run.WrittenAt.Time)).To(Equal(7 * time.Minute))

		w.after(day) // The watch reads the metrics too.
		asked := w.prometheus.asked.Load()
		Expect(w.tick()).To(BeZero())
		Expect(w.prometheus.asked.Load()).To(Equal(asked))
	})

	It("no query is sent while the instances wait for their window, nor by a watch or a request", func() {
		w := judged(`schedule: {windows: ["Tue 12:00+2h"]}`)
		w.settle()
		w.watch("cart")
		w.request("{instances: [cart/cart], hotfix: {versions: [7.2.10]}}")
		Expect(w.prometheus.asked.Load()).To(BeZero())
	})

	It("each query that a check reads is sent once for the fleet", Label("concurrent"), func() {
		named := func(name string) string { return strings.Replace(errorsQuery, "errors", name, 1) }
		w := judged(querying(errorsQuery, named("latency"), named("disk"), named("unused")),
			`verify: {checks: [`+errorsCheck+`, {name: more, expression: "metrics.latency.now < 1.0 && metrics['disk'].now < 1.0 && metrics.errors.now < 1.0"}]}`)
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		asked := w.prometheus.asked.Load()
		w.tick()
		Expect(w.prometheus.asked.Load() - asked).To(BeEquivalentTo(3))
	})

	It("a release that stays Ready and raises errors is rolled back on the canary, with its values", func() {
		w := judged()
		w.prometheus.series = map[string][]float64{"7.2.10": {0.031}, "other-000": {0.011}, "other-001": {0.011}, "other-002": {0.011}}
		w.settle()
		Expect(w.status("cart").History).To(HaveExactElements(And(HaveField("Outcome", v1alpha1.OutcomeRolledBack),
			say("errors is 0.031; it was 0.010 before, and is 0.011 on the others"))))
		Expect(w.runningOn("7.2.8")).To(Equal(6))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	It("a check can compare with the others", func() {
		w := judged(`verify: {checks: [{name: errors, expression: "metrics.errors.now <= 2.0 * metrics.errors.others"}]}`)
		w.prometheus.series = map[string][]float64{"7.2.10": {0.031}, "other-000": {5}}
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	DescribeTable("no run starts without a value from before", func(query string, series []float64, down bool, why string) {
		w := judged(querying(query))
		w.prometheus.series["cart"], w.prometheus.down = series, down
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonMetricsUnknown), say(why), say("rate(errors_total[5m])"), HaveField("History", BeEmpty())))
		Expect(w.fleet().Reason).To(map[bool]OmegaMatcher{true: Equal(v1alpha1.ReasonMetricsUnavailable), false: Equal(v1alpha1.ReasonRolloutStalled)}[down])
		Expect(w.watch("cart")).To(BeZero())

		w.request("{instances: [cart/cart], hotfix: {versions: [7.2.10]}, skip: [Health]}")
		w.settle()
		Expect(w.status("cart").History).To(HaveExactElements(And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("Note", ContainSubstring("was left out")))))
	},
		Entry("no series", errorsQuery, nil, false, `has no series for {service="cart"}`),
		Entry("NaN", errorsQuery, []float64{math.NaN()}, false, "is NaN"),
		Entry("infinity", errorsQuery, []float64{math.Inf(1)}, false, "is infinite"),
		Entry("several", errorsQuery, []float64{1, 2}, false, "has 2 series"),
		Entry("no answer", errorsQuery, nil, true, "the connection was refused"),
		Entry("no answer to an optional query", strings.Replace(errorsQuery, "{", "{optional: true, ", 1), nil, true, "the connection was refused"),
	)

	It("an idle instance is not judged by an optional query, and its run says so", func() {
		w := judged(querying(strings.Replace(errorsQuery, "{", "{optional: true, ", 1)))
		w.prometheus.series["cart"] = []float64{math.NaN()}
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(w.status("cart")).To(haveNote(ContainSubstring("errors had no value before the change")))
	})

	It("a wave goes on without a member that has no series, once another has proven the release", func() {
		w := judged()
		w.add("idle", inCanary)
		w.prometheus.series["idle"] = nil
		w.during(100 * time.Minute)
		Expect(w.runningOn("7.2.10")).To(Equal(6))
	})

	Context("a release that silences its exporter", func() {
		var w *world
		BeforeEach(func() {
			w = judged("rollout: {maxConcurrent: 2}")
			w.prometheus.series["7.2.10"] = nil
			w.during(time.Hour)
		})
		inconclusive := func() (all []string) {
			for _, o := range w.list(redis) {
				if w.status(o.GetName()).Reason == v1alpha1.ReasonInconclusive {
					all = append(all, o.GetName())
				}
			}
			return all
		}

		It("is not rolled back, halts nothing, and spreads no further than the budget", func() {
			Expect(w.runningOn("7.2.10")).To(Equal(2))
			Expect(w.status(inconclusive()[0])).To(And(beIn(v1alpha1.PhaseFailed), say("has no series"), haveOutcomes(v1alpha1.OutcomeFailed), HaveField("Blocked", BeEmpty())))
			Expect(w.fleet()).To(And(beUnhalted(), HaveField("Reasons", HaveKeyWithValue(v1alpha1.ReasonBudgetFull, int32(4)))))
			Expect(w.tick()).To(BeZero())
			for _, o := range w.list(redis) {
				Expect(w.watch(o.GetName())).To(BeZero())
			}
		})

		It("is halted once it turns out to be bad", func() {
			w.prometheus.series["7.2.10"] = []float64{0.9}
			w.during(10 * time.Minute)
			Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), HaveField("Reasons", HaveKeyWithValue(v1alpha1.ReasonVerificationFailed, int32(2)))))
			Expect(w.runningOn("7.2.10")).To(Equal(2))
		})

		It("goes on by itself once the checks pass", func() {
			clear(w.prometheus.series)
			w.during(time.Hour)
			Expect(w.fleet().Counts.UpToDate).To(BeEquivalentTo(6))
		})

		It("lets one more round start once someone accepts an instance, and counts that as no success", func() {
			name := inconclusive()[0]
			Expect(w.explain(name)).To(say("rollout retry redis " + name + "/" + name))
			w.decide("retry: [{instance: %[1]s/%[1]s, at: %[2]q}]", name, text.Time(w.now))
			w.during(time.Hour)
			Expect(w.status(name)).To(beUpToDateOn("7.2.10"))
			Expect(w.runningOn("7.2.10")).To(Equal(4))
			w.after(day)
			Expect(w.runningOn("7.2.10")).To(Equal(4))
		})

		It("can be rolled back on request, although the budget is taken", func() {
			w.request("rollback: {target: 7.2.10}")
			w.during(20 * time.Minute)
			Expect(w.runningOn("7.2.8")).To(Equal(6))
			Expect(inconclusive()).To(BeEmpty())
		})
	})

	DescribeTable("without Prometheus, a release that fails otherwise is rolled back", func(verify string, fail func(*world)) {
		w := judged("verify: {checks: [" + errorsCheck + "]" + verify + "}")
		if verify != "" {
			w.passFirstSmokeTest()
		}
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.prometheus.down = true
		fail(w)
		w.until("cart", HaveField("Run.RolledBackAt", Not(BeNil())))
		Expect(w.version("cart")).To(Equal("7.2.8"))
	},
		Entry("by a condition", "", func(w *world) { w.broken["7.2.10"] = true }),
		Entry("by its smoke test", ", smokeTest: {spec: {template: {spec: {containers: [{name: smoke, image: smoke}]}}}}", func(w *world) {
			w.until("cart", say("the smoke test"))
			w.setStatus(w.list(cluster.Job)[0], `{conditions: [{type: Failed, status: "True"}]}`)
		}),
	)

	It("an accepted canary proves nothing, also in a wave without a soak", func() {
		w := judged("rollout: {maxConcurrent: 100%, " + strings.Replace(canaryFirst, ", soak: 1h", "", 1) + "}")
		w.prometheus.series["7.2.10"] = nil
		w.until("cart", beIn(v1alpha1.PhaseFailed))
		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.runningOn("7.2.10")).To(Equal(1))
		clear(w.prometheus.series)
		w.during(10 * time.Minute)
		Expect(w.runningOn("7.2.10")).To(Equal(6))
	})

	It("a wave waits for a member whose series has gone in its soak, until the offered retry", func() {
		w := judged()
		w.add("idle", inCanary)
		w.until("idle", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.prometheus.series["idle"] = nil
		w.during(5 * time.Minute)
		w.after(2 * time.Hour)
		Expect(w.explain("idle")).To(say("rollout retry redis idle/idle"))
		Expect(w.runningOn("7.2.10")).To(Equal(2))
		w.decide("retry: [{instance: idle/idle, at: %q}]", text.Time(w.now))
		w.settle()
		w.after(2 * time.Hour)
		Expect(w.runningOn("7.2.10")).To(Equal(7))
	})

	It("a query that fails just at the deadline does not save a bad release", func() {
		w := judged()
		w.prometheus.series["7.2.10"] = []float64{0.9}
		w.until("cart", say("is false"))
		w.now, w.prometheus.down = w.status("cart").Run.Deadline.Time, true
		w.during(2 * time.Minute)
		w.prometheus.down = false
		w.until("cart", haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	It("one sample does not decide where the metrics settle late", func() {
		w := judged(querying(strings.Replace(errorsQuery, "{", "{settle: 20m, ", 1)))
		w.prometheus.series["7.2.10"] = []float64{0.9}
		w.until("cart", say("is false"))
		clear(w.prometheus.series)
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("one instance stays outside the runs for a check that compares with the others", func() {
		w := judged(`verify: {checks: [{name: errors, expression: "metrics.errors.now <= 2.0 * metrics.errors.others"}]}`, "rollout: {maxConcurrent: 100%}")
		w.during(30 * time.Minute)
		Expect(w.fleet().Counts.UpToDate).To(BeEquivalentTo(6))
	})

	It("a loop may still name its variable metrics", func() {
		Expect(judged("metrics: null", `verify: {checks: [{name: a, expression: "instance.status.conditions.all(metrics, metrics.status == 'True')"}]}`).policy().Verify.Checks).To(HaveLen(1))
	})

	It("a watch neither undoes nor concludes what the ticks have found", func() {
		w := judged()
		w.until("cart", say("healthy; it must stay so"))
		w.now = w.now.Add(time.Hour)
		Expect(w.watch("cart")).To(BeZero())
		w.prometheus.series["cart"] = []float64{0.5}
		w.now = w.now.Add(-time.Hour)
		w.tick()
		w.now = w.now.Add(time.Hour)
		Expect(w.watch("cart")).To(BeZero())
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseVerifying), say("errors is 0.500")))
	})

	It("the time in which a soak has no metrics does not count", func() {
		w := judged()
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.during(10 * time.Minute)
		w.prometheus.down = true
		w.during(70 * time.Minute)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonUnknownInSoak), say("the connection was refused")))
		Expect(w.fleet()).To(beUnhalted())
		w.prometheus.down = false
		w.during(45 * time.Minute)
		Expect(w.runningOn("7.2.10")).To(Equal(1))
		w.during(15 * time.Minute)
		Expect(w.runningOn("7.2.10")).To(Equal(6))
	})

	DescribeTable("a policy is refused", func(spec, problem string) {
		w := judged(spec)
		Expect(policy.Compile("redis", Must(cluster.As[v1alpha1.MaintenancePolicy](Must(w.Store.Get(cluster.Policy, "", "redis")))).Spec)).Error().To(
			MatchError(And(ContainSubstring(problem), Not(ContainSubstring("hunter2")))))
	},
		Entry(nil, "metrics: null", "spec.verify.checks[0].expression: reads metrics.errors, but spec.metrics.queries has no such query"),
		Entry(nil, `verify: {checks: [{name: a, expression: "metrics.errors.after < 1.0"}]}`, "has only now, before, others"),
		Entry(nil, `verify: {checks: [{name: a, expression: "metrics.errors.now < 2 * metrics.errors.before"}]}`, "write 2.0"),
		Entry(nil, querying(errorsQuery, errorsQuery), "queries[1].name: another query"),
		Entry(nil, querying(errorsQuery, "{name: error-rate, query: up}"), "queries[1].name: must be letters"),
		Entry(nil, querying(`{name: errors, query: "up{job='${instance.metadata.name}'}"}`), "is no template"),
		Entry(nil, strings.Replace(querying(errorsQuery), "//", "//me:hunter2@", 1), "prometheus.url: holds credentials"),
		Entry(nil, "verify: {outage: {share: half}}", "spec.verify.outage.share"),
	)
})
