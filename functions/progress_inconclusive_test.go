package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("An inconclusive instance", func() {
	const oneSlot = "rollout: {maxConcurrent: 1}"
	measuring := func(verify, rollout string) *world {
		w := newWorld(offering("7.2.10"), querying(errorsQuery), "verify: {checks: ["+errorsCheck+"], "+verify+"}", rollout)
		w.prometheus.series = map[string][]float64{}
		return w
	}
	// scaleToZero takes an instance's series away in its run, and returns when that run has ended.
	scaleToZero := func(w *world, name string, timeout time.Duration) {
		GinkgoHelper()
		w.until(name, beIn(v1alpha1.PhaseVerifying))
		w.patch(name, "spec: {replicas: 0}")
		w.prometheus.series[name] = nil
		w.sparsely(timeout)
		w.until(name, beInconclusive())
	}

	It("keeps the only slot for one verify.timeout at most", func() {
		w := measuring("timeout: 15m", oneSlot)
		w.add("sleeper")
		scaleToZero(w, "sleeper", 15*time.Minute)
		w.addMany("db", 2)
		w.during(20 * time.Minute)
		Expect(len(w.on("7.2.10"))).To(BeNumerically(">", 1))
		w.settle()
		Expect(w.on("7.2.10")).To(HaveLen(3))
		Expect(w.status("sleeper")).To(beInconclusive())
	})

	DescribeTable("keeps no slot from another target", func(from, to string) {
		w := measuring("timeout: 1h", oneSlot)
		w.add("sleeper")
		scaleToZero(w, "sleeper", time.Hour)
		w.edit(offering("7.2.10", to))
		w.add("cart", on(from))
		w.during(6 * time.Minute)
		Expect(w.version("cart")).To(Equal(to))
	}, Entry("on its line", "7.2.8", "7.2.11"), Entry("on another line", "7.4.0", "7.4.1"))

	DescribeTable("stops its target once there are two more of them than successes", func(successes int) {
		w := measuring("timeout: 10m", oneSlot)
		w.addMany("good", successes)
		for _, name := range w.on("7.2.8") {
			w.prometheus.series[name] = []float64{0.01}
		}
		w.settle()
		w.prometheus.series["7.2.10"] = nil
		w.addMany("silent", successes+3)
		for range successes + 3 {
			w.after(10 * time.Minute)
		}
		w.after(2 * day)
		Expect(w.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonInconclusive, BeEquivalentTo(successes+2)))
		Expect(w.on("7.2.8")).To(HaveLen(1))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("7.2.10"), beUnhalted()))
	}, Entry("with no success", 0), Entry("with one success", 1))

	DescribeTable("holds its wave", func(proofs int, afterWatch string) {
		w := measuring("timeout: 15m, watchFor: 3h", testThenRest("", ""))
		w.add("sleeper", inTest)
		w.addMany("test", proofs, inTest)
		w.add("prod")
		scaleToZero(w, "sleeper", 15*time.Minute)
		w.sparsely(2 * time.Hour)
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonEarlierWave))
		w.sparsely(150 * time.Minute)
		Expect(w.version("prod")).To(Equal(afterWatch))
	},
		Entry("only until the end of its watch, where another member is proof", 1, "7.2.10"),
		Entry("beyond its watch, where the wave has no other proof", 0, "7.2.8"),
	)
})

var _ = DescribeTable("Most of a fleet turns unhealthy at night", func(byDay, atNight string, outage bool) {
	w := newDefaultWorld(reporting("7.2.8"))
	sleepers := w.addMany("dev", 3, byDay)
	w.add("prod")
	w.settle()
	w.after(8 * time.Hour)
	for _, name := range sleepers {
		w.patch(name, atNight)
		w.broken[name] = true
	}
	w.react()
	w.edit(reporting("7.2.10"))
	w.during(15 * time.Minute)
	Expect(w.fleet().Outage != nil).To(Equal(outage), "whether there is an outage")
	Expect(w.version("prod")).To(Equal(map[bool]string{true: "7.2.8", false: "7.2.10"}[outage]))
},
	Entry("which is no outage if they are always suspended", annotation("suspend", "true"), "{}", false),
	Entry("which is no outage if they are suspended for the night", "{}", annotation("suspend", "true"), false),
	Entry("which is no outage if they are scaled to zero", "{}", "spec: {replicas: 0}", false),
	Entry("which is an outage if nobody has put them to sleep", "{}", "{}", true),
)

var _ = It("A fleet tells of a stalled patch, although a person has halted a minor version", func() {
	w := newDefaultWorld(offeringWith("allow: Minor", "7.2.10 7.4.1"), "backup: {none: {}}", "rollout: {halt: [{target: 7.4.1}]}")
	w.addMany("db", 2)
	w.during(40 * time.Minute)
	w.after(3 * day)
	Expect(w.status(w.on("7.2.10")[0])).To(beInconclusive())
	Expect(w.fleet()).To(say("7.2.10 gets no further"))
})
