package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("A failure in a soak", Label("large"), func() {
	soaking := func(settings, wave string, members int) *world {
		w := judged("rollout: {maxConcurrent: 100%, " + settings + strings.Replace(canaryFirst, "soak:", wave+"soak:", 1) + "}")
		w.addMany("canary", members-1, inCanary)
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.prometheus.series["cart"] = []float64{0.5}
		return w
	}

	It("halts by default, and the record has the values", func() {
		w := soaking("", "", 2)
		w.during(20 * time.Minute)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthyInSoak), say("errors is 0.500; it was 0.010 before")))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
		Expect(w.runningOn("7.2.10")).To(Equal(2))
		Expect(w.watch("cart")).To(BeZero())
	})

	It("is undone on all who are in the soak, under onSoakFailure: Rollback", func() {
		w := soaking("onSoakFailure: Rollback, ", "", 2)
		w.during(30 * time.Minute)
		Expect(w.runningOn("7.2.8")).To(Equal(7))
		Expect(w.status("canary-000").History).To(HaveExactElements(
			And(HaveField("RequestedBy", v1alpha1.BySoak), say("because another instance failed in its soak")), HaveField("Kind", v1alpha1.RunUpgrade)))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
		Expect(w.tick()).To(BeZero())
	})

	It("is not undone across a major version", func() {
		w := judged(offeringWith("allow: Major", "8.0.0"), "rollout: {onSoakFailure: Rollback, "+canaryFirst+"}")
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		w.broken["cart"] = true
		w.during(20 * time.Minute)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthyInSoak), HaveField("Version.Current", "8.0.0")))
	})

	It("that the wave's haltAfter allows is undone there alone, and the rollout goes on", func() {
		w := soaking("onSoakFailure: Rollback, ", "haltAfter: 50%, ", 4)
		w.during(90 * time.Minute)
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.runningOn("7.2.10")).To(Equal(8))
	})
})

var _ = DescribeTable("A wave's haltAfter", func(failing int, halted bool) {
	w := newWorld(offering("7.2.10"), "verify: {outage: {enabled: false}}",
		"rollout: {maxConcurrent: 100%, waves: [{name: canary, selector: {matchLabels: {wave: canary}}}, {name: rest, haltAfter: 20%}]}")
	w.add("cart", inCanary)
	all := w.addMany("other", 11)
	w.until(all[0], beIn(v1alpha1.PhaseVerifying))
	for _, name := range all[:failing] {
		w.broken[name] = true
	}
	w.settle()
	Expect(w.fleet().Targets).To(ConsistOf(HaveField("Failures", HaveLen(failing))))
	Expect(w.fleet().Targets[0].Halted).To(map[bool]OmegaMatcher{true: ContainSubstring(fmt.Sprint("on ", failing-1, " more in wave rest")), false: BeEmpty()}[halted])
},
	Entry("lets two of eleven fail under 20%", 2, false),
	Entry("halts at the third", 3, true),
)

var _ = It("A halt from a soak names the check, counts who runs the target, and offers the rollback first", func() {
	w := newWorld(testFirst, offering("7.2.9"), `verify: {checks: [{name: hit rate, expression: "!instance.spec.?slow.orValue(false)"}]}`)
	w.addMany("canary", 2, inTest)
	w.add("prod")
	w.settle()
	w.patch("canary-000", "spec: {slow: true}")
	w.until("prod", wait(v1alpha1.ReasonRolloutHalted))
	Expect(w.fleet()).To(say(`check "hit rate" is false. It still runs on 2 instances. `))
	Expect([]string{w.fleet().Message, w.explain("prod").Message}).To(HaveEach(MatchRegexp(
		`(?m) run: kubectl maintenance rollback redis --target 7.2.9 --reason TEXT; .* run: kubectl maintenance rollout resume redis 7.2.9$`)))
})
