package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("A precheck", func() {
	const onFriday = `schedule: {windows: ["Fri 12:00+2h"]}`
	var w *world
	BeforeEach(func() {
		w = newWorld(offering("7.2.10"), `preflight: [{name: disk, expression: "instance.spec.used < 80"}]`)
		w.add("cart", "spec: {used: 90}")
	})

	It("shows days ahead, once, and lets the upgrade go when it passes", func() {
		w.edit(onFriday)
		w.settle()
		w.after(day)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPreflightFailed), say(`"disk" is false`), haveNextWindow("2027-03-05T12:00:00Z"),
			HaveField("News", HaveExactElements(And(HaveField("Kind", v1alpha1.NewsWarning), say("the next window opens at 2027-03-05"))))))
		Expect(w.events("cart")).To(HaveExactElements("MaintenancePreflightFailed"))
		w.patch("cart", "spec: {used: 50}")
		w.after(3 * day)
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("Preflight", BeNil())))
	})

	It("says nothing of an instance without a target", func() {
		w.edit(offering("7.2.8"))
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), HaveField("News", BeEmpty())))
	})

	It("is tried again before the write", func() {
		w.patch("cart", "spec: {used: 50}")
		w.react()
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.patch("cart", "spec: {used: 90}")
		w.react()
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPreflightFailed), haveOutcomes(v1alpha1.OutcomeCancelled), HaveField("Version.Current", "7.2.8")))
	})

	It("holds a hotfix unless that skips it, and never a rollback", func() {
		w.settle()
		w.request("{name: obeys, hotfix: {versions: [7.2.10]}}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.broken["7.2.10"] = true
		w.request("{hotfix: {versions: [7.2.10]}, skip: [preflight]}")
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	It("that cannot be evaluated holds its instance alone", func() {
		w.add("odd")
		w.add("fine", "spec: {used: 1}")
		w.settle()
		Expect(w.status("odd")).To(And(wait(v1alpha1.ReasonExpressionFailed), say("spec.preflight[0]")))
		Expect(w.status("fine")).To(beUpToDateOn("7.2.10"))
	})

	It("sees the target", func() {
		w.edit(`preflight: [{name: room, expression: "!target.version.endsWith('.10') || instance.spec.used < 80"}]`)
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonPreflightFailed))
		w.edit(offering("7.2.10", "7.2.11"))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.11"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
	})

	Context("of a metric", func() {
		BeforeEach(func() {
			w.edit(querying("{name: disk, query: disk_used, labels: {service: instance.metadata.name}}"), `preflight: [{name: disk, expression: "metrics.disk.now < 0.8"}]`)
			w.prometheus.series = map[string][]float64{"cart": {0.85}}
		})

		It("shows its value, and writes nothing while that drifts or cannot be read", func() {
			w.edit(onFriday)
			w.during(5 * time.Minute)
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPreflightFailed), say("disk is 0.85")))
			written := w.written[v1alpha1.KindRecord]
			w.prometheus.series["cart"] = []float64{0.86}
			w.tick()
			w.watch("cart")
			w.prometheus.down = true
			w.tick()
			Expect(w.written).To(HaveKeyWithValue(v1alpha1.KindRecord, written))
		})

		It("holds the start while it is unknown, and is not queried once nothing is due", func() {
			w.prometheus.series["cart"] = nil
			w.settle()
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonMetricsUnknown), say("disk_used")))
			w.prometheus.series["cart"] = []float64{0.5}
			w.settle()
			Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
			asked := w.prometheus.asked.Load()
			w.tick()
			Expect(w.prometheus.asked.Load()).To(Equal(asked))
		})
	})
})

var _ = Describe("A precheck that fails for a major version", func() {
	const (
		onFriday   = `schedule: {windows: ["Fri 12:00+2h"]}`
		extensions = `{name: extensions, expression: "target.version.startsWith('16.')"}`
	)
	offer := func(versions string) string {
		return offeringWith("allow: Major, running: instance.status.version", versions)
	}
	var w *world
	BeforeEach(func() {
		w = newDefaultWorld(offer("16.15 17.10"), noBackup, onFriday, "preflight: ["+extensions+"]")
		w.add("cart", on("16.13"))
	})

	DescribeTable("lets the patch through", func(later ...string) {
		w.settle()
		w.edit(later...)
		w.during(4 * time.Minute)
		w.expectQuiet()
		w.after(4 * day)
		Expect(w.route("cart")).To(HaveExactElements("16.15"))
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonPreflightFailed))
		Expect(w.events("cart")).To(ContainElement("MaintenancePreflightFailed"))
		w.expectQuiet()
	},
		Entry("under the smallest policy"),
		Entry("after another release of the major", offer("16.15 17.10 17.11")),
		Entry("below a release that awaits approval", offer("16.15 17.10 17.11"),
			`rollout: {waves: [{name: all, approvalFor: Major}], approve: [{target: "17.10"}]}`),
	)

	It("does not rewrite the record of a suspended instance", func() {
		w.patch("cart", annotation("suspend", "true"))
		w.during(4 * time.Minute)
		w.expectQuiet()
	})

	DescribeTable("beside a metric, writes nothing while that drifts", func(others, limit string, shown OmegaMatcher) {
		w.edit(querying("{name: disk, query: disk_used, labels: {service: instance.metadata.name}}"),
			`preflight: [`+others+`{name: disk, expression: "metrics.disk.now < (target.version.startsWith('16.') ? `+limit+` : 0.5)"}]`)
		w.prometheus.series = map[string][]float64{"cart": {0.85}}
		w.during(6 * time.Minute)
		Expect(w.status("cart")).To(And(shown, HaveField("Version.Target", "16.15")))
		w.prometheus.series["cart"] = []float64{0.86}
		w.expectQuiet()
		w.prometheus.series["cart"] = []float64{0.6}
		w.after(4 * day)
		Expect(w.route("cart")).To(HaveExactElements("16.15"))
	},
		Entry("that fails only for the major", "", "0.9", wait(v1alpha1.ReasonWindowClosed)),
		Entry("that fails for the patch too", "", "0.8", say("disk is 0.85")),
		Entry("that fails for the patch, while the major fails another", extensions+", ", "0.8", say("disk is 0.85")),
	)
})
