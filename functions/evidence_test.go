package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// setCartStatus replaces the status of the instance "cart", whose controller then does nothing by itself.
func (w *world) setCartStatus(format string, args ...any) {
	w.frozen["cart"] = true
	w.setStatus(w.instance("cart"), fmt.Sprintf(format, args...))
}

func haveNote(matcher OmegaMatcher) OmegaMatcher {
	return HaveField("History", HaveExactElements(HaveField("Note", matcher)))
}

var _ = Describe("Evidence from after the change", func() {
	const onlyACheck = "verify: {conditions: [], checks: [{name: up, expression: instance.status.up}]}"
	const undated = `conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}], version: 7.2.8`

	DescribeTable("is missing while the reported generation is behind, also without verify.conditions", func(status string) {
		w := newWorld(onlyACheck)
		w.add("cart")
		w.setCartStatus(status, w.instance("cart").GetGeneration())
		w.until("cart", And(beIn(v1alpha1.PhaseVerifying), say("from before the last change")))
		w.until("cart", beInconclusive())
	},
		Entry(nil, "{up: true, observedGeneration: %d}"),
		Entry(nil, `{up: true, conditions: [{type: Other, status: "True", observedGeneration: %d}]}`),
	)

	It("is said to be missing where the instance reports no generation", func() {
		w := newWorld(onlyACheck)
		w.add("cart")
		w.setCartStatus("{up: true}")
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveNote(ContainSubstring("assumeArrival"))))
	})

	It("is said to be missing where only the revision moves, and the check reads the version", func() {
		w := newWorld(offering("7.2.8"), "revision: {}", "verify: {checks: [{name: running, expression: instance.status.version == target.version}]}")
		w.revision("redis-a", 1, 2*day, "")
		w.revision("redis-b", 2, day, "")
		w.add("cart", pinnedTo("redis-a"))
		w.setCartStatus("{%s}", undated)
		w.settle()
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeSucceeded), haveNote(ContainSubstring("assumeArrival"))))
	})

	It("needs no note where a check tells the new version from the old", func() {
		w := newWorld("verify: {checks: [{name: running, expression: instance.status.version == target.version}]}")
		w.add("cart")
		w.setCartStatus("{%s}", undated)
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.setCartStatus("{%s}", strings.Replace(undated, "7.2.8", "7.2.10", 1))
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeSucceeded), haveNote(BeEmpty())))
	})
})

var _ = Describe("The running version", func() {
	var w *world
	runs := func(version string) { w.patch("cart", fmt.Sprintf("status: {engine: %q}", version)) }
	start := func(from, to, running string) {
		w = newWorld(strings.Replace(offering(to), "{", "{allow: Minor, running: instance.status.engine, ", 1))
		w.add("cart", fmt.Sprintf("spec: {version: %q}", from))
		runs(running)
		w.until("cart", And(beIn(v1alpha1.PhaseVerifying), say("it still runs "+running)))
	}

	DescribeTable("must reach the target", func(from, to, before, after string) {
		start(from, to, before)
		runs(after)
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	},
		Entry(nil, "15.6", "15.7", "15.6", "15.7"),
		Entry(nil, "15.6", "15.7", "15.6", "15.8"),
		Entry(nil, "6.0", "6.2", "6.0.5", "6.2.6"),
	)

	It("leaves the run inconclusive if a cloud puts the change off, until it comes", func() {
		start("15.6", "15.7", "15.6")
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
		w.now = w.now.Add(3 * day)
		runs("15.7")
		w.until("cart", beUpToDateOn("15.7"))
		Expect(w.status("cart").LastChange.WatchEndsAt.Time).To(BeTemporally(">", w.now.Add(23*time.Hour)))
	})

	It("must be back before a rollback is done, or a failure is over", func() {
		start("15.6", "15.7", "15.6")
		w.broken["15.7"] = true
		runs("15.7")
		w.settle()
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("it still runs 15.7")))
		runs("15.6")
		w.until("cart", wait(v1alpha1.ReasonVerificationFailed))
	})

	It("proves nothing where it cannot tell the two versions apart", func() {
		w = newDefaultWorld(strings.Replace(offering("7.2.10"), "{", "{running: instance.status.engine, ", 1))
		w.add("cart")
		w.setCartStatus(`{conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}], engine: "7.2"}`)
		w.until("cart", And(beInconclusive(), say("nothing shows that the service has taken the change")))
	})

	It("is assumed to follow in a forecast", func() {
		w = newWorld(strings.Replace(offering("7.2.10"), "{", "{running: instance.status.version, ", 1))
		w.add("cart")
		Expect(w.foresee(forecast.Options{For: day}).Runs).To(HaveExactElements(HaveField("Outcome", v1alpha1.OutcomeSucceeded)))
	})
})

var _ = Describe("A smoke test's Job", func() {
	var w *world
	start := func(settings string) *cluster.Object {
		w = newWorld("verify: {timeout: 20m, smokeTest: {spec: {" + settings + " template: {spec: {containers: [{name: a, image: b}]}}}}}")
		w.add("cart")
		w.passFirstSmokeTest()
		w.until("cart", say("has not finished"))
		return w.list(cluster.Job)[0]
	}

	DescribeTable("outlives the verification, and cannot hang for ever", func(settings string, ttl, deadline int) {
		job := start(settings)
		Expect(cluster.Field(job, "spec", "ttlSecondsAfterFinished")).To(BeNumerically("==", ttl))
		Expect(cluster.Field(job, "spec", "activeDeadlineSeconds")).To(BeNumerically("==", deadline))
	},
		Entry(nil, "", 86400, 1200),
		Entry(nil, "ttlSecondsAfterFinished: 0,", 1200, 1200),
		Entry(nil, "ttlSecondsAfterFinished: 5000000, activeDeadlineSeconds: 60,", 5000000, 60),
	)

	It("is not made again if it is gone before any tick has seen it", func() {
		w = newWorld("verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		w.add("cart")
		created := 0
		for range 30 {
			w.tickWithOutcome(func() {})
			for _, job := range w.list(cluster.Job) {
				w.Store.Delete(job)
				created++
			}
		}
		Expect(created).To(Equal(1))
	})

	It("is not made again if someone deletes it", func() {
		job := start("")
		w.tick()
		w.Store.Delete(job)
		for range 10 {
			w.tick()
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseVerifying), say("was deleted before its result was read")))
		Expect(w.written).To(HaveKeyWithValue("Job", 1))
	})
})
