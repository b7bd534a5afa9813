package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("An outage", Label("large"), func() {
	var w *world
	setDown := func(down bool) {
		for _, o := range w.list(redis) {
			w.broken[o.GetName()] = down
		}
		w.react()
	}
	told := func() (kinds []v1alpha1.NewsKind) {
		for _, piece := range w.fleet().News {
			kinds = append(kinds, piece.Kind)
		}
		return kinds
	}
	expectWholeRollout := func() {
		GinkgoHelper()
		w.during(2 * time.Hour)
		for _, o := range w.list(redis) {
			Expect(w.status(o.GetName())).To(And(beUpToDateOn("7.2.10"), HaveField("History", HaveEach(HaveField("Outcome", Not(BeElementOf(v1alpha1.OutcomeFailed, v1alpha1.OutcomeRolledBack)))))))
		}
		Expect(w.fleet()).To(And(beUnhalted(), HaveField("Reason", BeEmpty())))
		Expect(told()).To(HaveExactElements(v1alpha1.NewsOutageOver, v1alpha1.NewsOutage, v1alpha1.NewsVersionAvailable))
	}
	BeforeEach(func() { w = judged("metrics: null", "verify: {}") })

	DescribeTable("rolls nothing back and halts nothing, and the rollout goes on by itself", func(reached OmegaMatcher) {
		w.until("cart", reached)
		setDown(true)
		w.during(70 * time.Minute)
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonOutage), say("have turned unhealthy, such as"), beUnhalted()))
		Expect(w.fleet()).To(And(say("A release that fails late can look the same"), say("run: kubectl maintenance history redis")))
		Expect(w.tick()).To(BeZero())
		setDown(false)
		expectWholeRollout()
	},
		Entry("before a write", beIn(v1alpha1.PhaseApplying)),
		Entry("in a verification", beIn(v1alpha1.PhaseVerifying)),
		Entry("in a soak", haveOutcomes(v1alpha1.OutcomeSucceeded)),
	)

	DescribeTable("is also seen in the metrics", func(reached OmegaMatcher) {
		w = judged()
		w.until("cart", reached)
		w.prometheus.series = map[string][]float64{"7.2.8": {0.4}, "7.2.10": {0.5}}
		w.during(40 * time.Minute)
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonOutage), say("errors is 0.400; it was 0.010 before")))
		clear(w.prometheus.series)
		expectWholeRollout()
	},
		Entry("in a verification", beIn(v1alpha1.PhaseVerifying)),
		Entry("in a soak", haveOutcomes(v1alpha1.OutcomeSucceeded)),
	)

	It("gives a run its time back, after which a bad release is rolled back", func() {
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		setDown(true)
		w.during(time.Hour)
		setDown(false)
		w.during(14 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseVerifying))
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	It("ends after six hours, and leaves its runs inconclusive", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		setDown(true)
		w.tick()
		w.now = w.now.Add(6*time.Hour - 3*time.Minute)
		w.tick()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseVerifying), say("an outage holds up")))
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), HaveField("Version.Current", "7.2.10")))
		Expect(w.fleet().Reason).NotTo(Equal(v1alpha1.ReasonOutage))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("is found again while the instances of one that timed out are still down", func() {
		w = judged("metrics: null", "verify: {}", offering("7.2.8"))
		more, others := w.addMany("more", 4), w.addMany("other", 5)
		w.settle()
		for _, name := range others {
			w.broken[name] = true
		}
		w.react()
		w.after(time.Hour)
		w.after(7 * time.Hour)
		Expect(w.fleet().Outage.TimedOut).To(BeTrue())
		w.now = w.now.Add(30 * day)
		for _, name := range more {
			w.broken[name] = true
		}
		w.react()
		w.tick()
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonOutage))
	})

	It("of the metrics lasts while they cannot be read", func() {
		w = judged()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.prometheus.series = map[string][]float64{"7.2.8": {0.4}, "7.2.10": {0.5}}
		w.during(10 * time.Minute)
		w.prometheus.down = true
		w.during(5 * time.Minute)
		Expect(told()).To(HaveExactElements(v1alpha1.NewsOutage, v1alpha1.NewsVersionAvailable))
	})

	It("is not a bad release in the soak of most of the fleet", func() {
		for _, name := range w.addMany("other", 5)[:3] {
			w.patch(name, inCanary)
		}
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.broken["7.2.10"] = true
		w.during(10 * time.Minute)
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), HaveField("Outage", BeNil())))
	})

	It("is not seen by a watch, which therefore fails no run", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		setDown(true)
		w.now = w.now.Add(time.Hour)
		w.watch("cart")
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseVerifying))
	})

	It("lets a smoke test that it has failed run again", func() {
		w.edit("verify: {smokeTest: {spec: {template: {spec: {containers: [{name: smoke, image: smoke}]}}}}}")
		w.passFirstSmokeTest()
		w.until("cart", say("the smoke test, Job"))
		setDown(true)
		w.setStatus(w.list(cluster.Job)[0], `{conditions: [{type: Failed, status: "True"}]}`)
		w.during(20 * time.Minute)
		setDown(false)
		w.during(5 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseVerifying))
		Expect(w.list(cluster.Job)).To(HaveLen(2))
	})

	It("holds a healthy instance, but not a rollback on request or a hotfix that skips Health", func() {
		w.add("spared", inCanary)
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.add("late", inCanary)
		w.broken = map[string]bool{"other-000": true, "other-001": true, "other-002": true}
		w.react()
		w.during(5 * time.Minute)
		Expect(w.status("late")).To(wait(v1alpha1.ReasonOutage))
		w.request("{name: now, instances: [late/late], hotfix: {versions: [7.2.10]}, skip: [Health]}")
		w.during(10 * time.Minute)
		w.request("{instances: [spared/spared], rollback: {}}")
		w.during(10 * time.Minute)
		Expect([]string{w.version("late"), w.version("spared")}).To(HaveExactElements("7.2.10", "7.2.8"))
	})

	DescribeTable("is not", func(arrange func()) {
		w.broken["7.2.10"] = true
		w.tick()
		arrange()
		w.react()
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.fleet().Outage).To(BeNil())
	},
		Entry("two instances that fail", func() { w.broken["other-000"], w.broken["other-001"] = true, true }),
		Entry("fewer than half", func() {
			for _, name := range w.addMany("more", 3) {
				w.broken[name] = true
			}
		}),
		Entry("new instances that are still being made", func() {
			w.broken["7.0.0"] = true
			w.addMany("new", 9, on("7.0.0"))
		}),
		Entry("instances that are hibernated", func() {
			w.edit(`suspendWhen: [{reason: asleep, expression: "instance.metadata.name != 'cart'"}]`)
			for _, o := range w.list(redis) {
				w.broken[o.GetName()] = o.GetName() != "cart"
			}
		}),
		Entry("looked for when it is turned off", func() {
			w.edit("verify: {outage: {enabled: false}}")
			for _, o := range w.list(redis) {
				w.broken[o.GetName()] = o.GetName() != "cart"
			}
		}),
	)
})
