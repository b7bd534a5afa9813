package functions_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// testThenRest has a first wave with a soak of an hour. Each argument adds fields to its wave.
func testThenRest(test, rest string) string {
	return "rollout: {maxConcurrent: 100%, waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 1h" + test +
		"}, {name: rest" + rest + "}]}"
}

var _ = Describe("While a major version waits", func() {
	const (
		offered     = "16.13 16.14 16.15 17.10"
		approvesIt  = ", approvalFor: Major"
		criticalFix = `advisories: {list: [{id: CVE-1, severity: Critical, published: "2027-03-01", fixed: ["16.15", "17.10"]}],
  fixWithin: {Critical: 4d}}`
	)
	soakTwice := func(w *world) {
		GinkgoHelper()
		w.settle()
		w.after(time.Hour)
		w.after(time.Hour)
	}

	DescribeTable("for an approval, production takes the highest patch", func(settings, testOn string) {
		w := newWorld(offeringWith(settings, offered), testThenRest("", approvesIt))
		w.add("test", inTest, on(testOn))
		w.add("prod", on("16.13"))
		soakTwice(w)
		Expect(w.version("test")).To(Equal("17.10"))
		Expect(w.route("prod")).To(HaveExactElements("16.15"))
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonApprovalNeeded), say("17.10")))

		w.decide(`approve: [{target: "17.10"}]`)
		w.settle()
		Expect(w.route("prod")).To(HaveExactElements("16.15", "17.10"))
	},
		Entry("under step", "step: Major", "16.13"),
		Entry("under allow", "allow: Major", "16.13"),
		Entry("that is a Critical fix", "step: Major, "+criticalFix, "16.13"),
		Entry("where the first wave has left that line before", "step: Major", "17.10"),
	)

	It("for an approval, production takes a patch that comes out later", func() {
		w := newWorld(offeringWith("step: Major", "16.13 17.10"), testThenRest("", approvesIt))
		w.add("test", inTest, on("16.13"))
		w.add("prod", on("16.13"))
		soakTwice(w)
		w.edit(offeringWith("step: Major", offered))
		soakTwice(w)
		Expect(w.route("prod")).To(HaveExactElements("16.15"))
	})

	It("for an approval, production takes a patch although they come faster than the first wave's soak", func() {
		w := newWorld(offeringWith("step: Major", "16.13 17.10"), testThenRest("", approvesIt))
		w.add("test", inTest, on("17.10"))
		w.add("prod", on("16.13"))
		for _, listed := range []string{"16.14", "16.14 16.15", "16.14 16.15 16.16"} {
			w.edit(offeringWith("step: Major", listed+" 17.10"))
			w.during(40 * time.Minute)
		}
		Expect(w.route("prod")).To(HaveExactElements("16.14"))
	})

	It("for an approval, production takes no patch that has failed in the first wave", func() {
		w := newWorld(offeringWith("step: Major", "16.13 16.14"), testThenRest("", approvesIt))
		w.add("test", inTest, on("16.13"))
		w.add("prod", on("16.13"))
		w.broken["16.14"] = true
		w.settle()
		w.edit(offeringWith("step: Major", "16.13 16.14 17.10"))
		soakTwice(w)
		Expect([]string{w.version("test"), w.version("prod")}).To(HaveExactElements("17.10", "16.13"))
	})

	DescribeTable("for a backup, production takes the highest patch", func(rollout string) {
		w := newDefaultWorld(offeringWith("allow: Major, running: instance.status.version", offered), rollout)
		w.add("test", inTest, on("17.9"))
		w.add("prod", on("16.13"))
		soakTwice(w)
		Expect(w.version("test")).To(Equal("17.10"))
		Expect(w.route("prod")).To(HaveExactElements("16.15"))
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonBackupNeeded))
	}, Entry("under the smallest policy", "{}"), Entry("after a wave on the new line", testThenRest("", "")))

	DescribeTable("on an old line in the first wave, the wave goes on once another member has proven the patch",
		func(waves string, reason v1alpha1.Reason, specs ...string) {
			w := newDefaultWorld(append(specs, offeringWith("step: Major, running: instance.status.version", "15.18 "+offered), waves)...)
			w.add("old", inTest, on("15.18"))
			w.add("test", inTest, on("16.13"))
			w.add("prod", on("16.13"))
			w.settle()
			Expect([]string{w.version("test"), w.version("prod")}).To(HaveExactElements("16.15", "16.13"))
			soakTwice(w)
			Expect([]string{w.version("old"), w.version("test"), w.version("prod")}).To(HaveExactElements("15.18", "16.15", "16.15"))
			Expect(w.status("old")).To(wait(reason))
		},
		Entry("for an approval", testThenRest(approvesIt, approvesIt), v1alpha1.ReasonApprovalNeeded, noBackup),
		Entry("for a backup", testThenRest("", ""), v1alpha1.ReasonBackupNeeded),
	)
})

var _ = Describe("A fleet that waits only for an approval", func() {
	DescribeTable("says so, with the command, until it has one", func(approval, target string) {
		w := newWorld(offeringWith("allow: Major", target), testThenRest("", approval))
		w.add("test", inTest)
		w.add("prod")
		w.settle()
		Expect(w.fleet().Reason).To(BeEmpty(), "the first wave still soaks")
		w.after(time.Hour)
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonApprovalNeeded), say("rollout approve redis "+target)))
		w.decide("approve: [{target: %s}]", target)
		w.settle()
		Expect(w.version("prod")).To(Equal(target))
		Expect(w.fleet().Reason).To(BeEmpty())
	}, Entry("of each target", ", approval: true", "7.2.10"), Entry("of a major version", ", approvalFor: Major", "8.0.1"))

	It("asks for that of a newer release, once the approved one has failed and is halted", func() {
		w := newWorld(offering("7.2.9"), "rollout: {maxConcurrent: 1, waves: [{name: all, approval: true}]}")
		all := w.addMany("db", 2)
		w.broken["7.2.9"] = true
		w.settle()
		w.decide("approve: [{target: 7.2.9}]")
		w.settle()
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
		w.edit(offering("7.2.9", "7.2.10"))
		w.settle()
		for _, name := range all {
			Expect(w.explain(name)).To(And(wait(v1alpha1.ReasonApprovalNeeded), say("rollout approve redis 7.2.10")))
		}
	})

	It("says so where the first wave needs it", func() {
		w := newDefaultWorld("rollout: {waves: [{name: all, approval: true}]}")
		w.add("cart")
		w.settle()
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonApprovalNeeded), say("rollout approve redis 7.2.10")))
	})
})

// cures are the commands that explain offers for an instance.
func (w *world) cures(name string) (commands []string) {
	p := w.dryTick()
	item := p.Items[slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.Name == name })]
	for _, gate := range view.Explain(p, w.policy(), item).Gates {
		if gate.Unblock != "" {
			commands = append(commands, gate.Unblock)
		}
	}
	return commands
}

var _ = DescribeTable("Explain offers no hotfix that would skip an approval", func(settings, waves string) {
	w := newWorld(offeringWith(settings, "7.2.10"), "rollout: {waves: "+waves+"}")
	w.add("test", inTest)
	w.add("prod")
	w.settle()
	Expect(w.cures("prod")).NotTo(ContainElement(ContainSubstring("Waves")))
},
	Entry("of an earlier wave", "", "[{name: test, selector: {matchLabels: {env: test}}, approval: true}, {name: prod}]"),
	Entry("for a version that is too young", "minimumAge: 7d", "[{name: all, approval: true}]"),
)

var _ = It("Explain offers the approval that is missing, where a revision and a version go together", func() {
	w := newWorld(offeringWith("allow: Major", "8.0.0"), "{revision: {}, together: true}",
		"rollout: {waves: [{name: all, approvalFor: Major}]}")
	w.twoRevisions()
	w.add("cart", followingRevision("Manual"))
	w.settle()
	Expect(w.status("cart")).To(wait(v1alpha1.ReasonApprovalNeeded))
	Expect(w.cures("cart")).To(ContainElement(ContainSubstring("approve redis 8.0.0")))
})
