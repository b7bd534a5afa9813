package functions_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// In these specs spec.wanted is Git's field, and spec.version the applied one.
func desiring(more string) string {
	return offeringWith("desired: instance.spec.wanted"+more, "7.2.8 7.2.9 7.2.10 7.4.0 7.4.1 8.0.0")
}

func wanting(version string) string { return `spec: {wanted: "` + version + `"}` }

func (w *world) dryTick() *plan.Plan {
	return Must(runner.DryTick(context.Background(), functions.New(functions.Options{Now: func() time.Time { return w.now }}), w.Runner, w.policy()))
}

func (w *world) desiredFindings() []setup.Finding {
	return setup.Desired(w.dryTick(), w.policy())
}

var _ = Describe("A version that Git desires", func() {
	var w *world
	BeforeEach(func() { w = newWorld(desiring("")) })

	It("is not taken by a primary while its replica waits for a higher one", func() {
		w.edit(spreading("", byPair))
		w.addPair("cart", wanting("7.2.9"))
		w.patch("cart-replica", wanting("7.2.10"))
		w.patch("cart-replica", annotation("window", "Tue 12:00+4h"))
		w.react()
		w.settle()
		Expect(w.status("cart-primary")).To(And(wait(v1alpha1.ReasonEarlierInGroup), HaveField("Version.Current", "7.2.8")))
		w.after(day)
		Expect([]string{w.version("cart-replica"), w.version("cart-primary")}).To(HaveExactElements("7.2.10", "7.2.9"))
	})

	DescribeTable("is the one that is taken", func(wanted string, status OmegaMatcher, version string) {
		w.add("cart", wanting(wanted))
		w.settle()
		Expect(w.status("cart")).To(status)
		Expect(w.version("cart")).To(Equal(version))
	},
		Entry("and no later one", "7.2.9", And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonNewerRuledOut), say("the desired version is 7.2.9")), "7.2.9"),
		Entry("as people type it", " v7.2.9 ", beIn(v1alpha1.PhaseUpToDate), "7.2.9"),
		Entry("in another line", "8.0.0", beIn(v1alpha1.PhaseUpToDate, ""), "8.0.0"),
		Entry("as the highest of a line", "7.4", beIn(v1alpha1.PhaseUpToDate), "7.4.1"),
		Entry("as the highest of its own line", "7", beIn(v1alpha1.PhaseUpToDate), "7.4.1"),
		Entry("but never a lower one", "7.2.7", And(wait(v1alpha1.ReasonDesiredIsLower), say("raise the version in Git to 7.2.8")), "7.2.8"),
		Entry("and none in place of one that is not listed", "7.2.11", And(wait(v1alpha1.ReasonDesiredRefused), say("does not list it")), "7.2.8"),
		Entry("if it is a version", "latest", And(wait(v1alpha1.ReasonInvalidVersion), say("spec.version.desired")), "7.2.8"),
		Entry("if there is one", "", beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonNewerRuledOut), "7.2.8"),
	)

	It("obeys allow, and takes no other version meanwhile", func() {
		w.edit(desiring(", allow: Patch"))
		w.add("cart", wanting("7.4.0"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonDesiredRefused), say("allow: Patch"), HaveField("Version.Current", "7.2.8")))
	})

	It("is reached by way of the stops", func() {
		w.edit(desiring(`, stops: ["7.4"]`))
		w.add("cart", wanting("8.0.0"))
		w.settle()
		Expect(w.status("cart").History).To(HaveExactElements(HaveField("To.Version", "8.0.0"), HaveField("To.Version", "7.4.1")))
	})

	It("calls off a run when Git takes it back", func() {
		w.add("cart", wanting("7.2.10"))
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.patch("cart", wanting("7.2.8"))
		w.react()
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.8"), haveOutcomes(v1alpha1.OutcomeCancelled)))
	})

	It("goes through the waves of those who want it", func() {
		w.edit("rollout: {maxConcurrent: 100%, waves: [{name: first, selector: {matchLabels: {env: test}}, soak: 1h}, {name: rest}]}")
		w.add("stale", wanting("7.2.7"), "metadata: {labels: {env: test}}")
		w.add("canary", wanting("7.2.10"), "metadata: {labels: {env: test}}")
		w.add("cart", wanting("7.2.10"))
		w.add("alone", wanting("7.4.1"))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonEarlierWave))
		Expect(w.version("alone")).To(Equal("7.4.1"))
		w.after(time.Hour)
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	DescribeTable("is pinned with no window and no run", func(running, wanted, pinned string) {
		w.edit(desiring(`, running: "instance.spec.runs"`), `schedule: {windows: ["Fri 12:00+2h"]}`)
		w.add("cart", wanting(wanted), `spec: {version: "", runs: "`+running+`"}`)
		w.settle()
		Expect(w.version("cart")).To(Equal(pinned))
		if Expect(w.status("cart").History).To(BeEmpty()); pinned == "" {
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidVersion), say("whole version")))
		}
	},
		Entry("to what runs", "7.2.8", "7.2.10", "7.2.8"),
		Entry("to itself, if nothing says what runs", "", "7.2.9", "7.2.9"),
		Entry("but not to a line", "", "7.2", ""),
		Entry("nor to a line that the source has dropped", "", "6", ""),
	)

	DescribeTable("is pinned in its own variant, and never to a floating tag", func(running, wanted, pinned string) {
		w.edit(offeringWith(`desired: instance.spec.wanted, running: "instance.spec.runs"`, "7.2 7.2.8 7.2.10 7.2.8-alpine 7.2.10-alpine"), `schedule: {windows: ["Fri 12:00+2h"]}`)
		w.add("cart", wanting(wanted), `spec: {version: "", runs: "`+running+`"}`)
		w.settle()
		Expect(w.version("cart")).To(Equal(pinned))
	},
		Entry(nil, "7.2.8", "7.2.10-alpine", "7.2.8-alpine"), Entry(nil, "7.2.7", "7.2.10-alpine", ""),
		Entry(nil, "7.2.8", "7.2", "7.2.8"), Entry(nil, "", "7.2", ""), Entry(nil, "", "9.9.9", ""),
	)

	It("is refused in a variant that the instance does not run", func() {
		w.edit(offeringWith("desired: instance.spec.wanted", "7.2.10-alpine"))
		w.add("cart", wanting("7.2.10-alpine"))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonDesiredRefused))
	})

	DescribeTable("is not pinned", func(edit, patch string) {
		w.edit(edit)
		w.add("cart", wanting("7.2.9"), `spec: {version: ""}`, patch)
		w.settle()
		Expect(w.version("cart")).To(BeEmpty())
	}, Entry("under Observe", "mode: Observe", "{}"), Entry("while the policy is suspended", "suspend: true", "{}"))

	It("is found out where a cluster made from Git would go wrong", func() {
		w.broken["7.2.10"] = true
		w.add("fine", wanting("7.2.8"))
		w.settle()
		Expect(w.desiredFindings()).To(BeEmpty())
		w.request("{hotfix: {versions: [7.2.9]}}")
		w.add("cart", wanting("7.2.10"))
		w.settle()
		Expect(w.desiredFindings()).To(ConsistOf(HaveField("Problem", ContainSubstring("7.2.8, which is below the applied 7.2.9")), HaveField("Problem", ContainSubstring("7.2.10 is halted"))))
		w.decide("resume: [{target: 7.2.10, at: %q}]", text.Time(w.now))
		Expect(w.desiredFindings()).To(ContainElement(HaveField("Problem", ContainSubstring("is blocked"))))
	})
})

var _ = Describe("What Git keeps of a fleet", func() {
	It("holds a halt and a block in a cluster that is made anew, until a person lifts them", func() {
		w := newWorld(offering("7.2.10"))
		w.broken["7.2.10"] = true
		w.add("cart")
		w.settle()
		export := func() any {
			p := w.dryTick()
			return Must(cluster.From(v1alpha1.RolloutPolicy{Exported: setup.BadTargets(p, w.policy())})).Object
		}
		exported, then := export(), w.now

		w = newWorld(offering("7.2.10"))
		w.now, w.spec["rollout"] = then.Add(day), exported
		w.edit()
		Expect(export()).To(Equal(exported), "while the instance is missing")
		w.add("cart")
		w.add("shop")
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolledBack))
		Expect(w.status("shop")).To(And(wait(v1alpha1.ReasonRolloutHalted), say("spec.rollout.exported.halt")))
		Expect(w.fleet()).To(say("failed on cart/cart"))
		Expect(export()).To(Equal(exported))

		cluster.Set(&cluster.Object{Object: w.spec}, []any{}, "rollout", "exported", "halt")
		w.edit()
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(1))
		w.decide("retry: [{instance: cart/cart, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	})

	It("is missed when an instance comes back on a lower version", func() {
		w := newWorld(offering("7.2.10"))
		w.add("cart")
		w.settle()
		w.Store.Delete(w.instance("cart"))
		w.add("cart")
		w.tick()
		Expect(w.events("cart")).To(ContainElement("MaintenanceCameBackLower"))
		Expect(w.status("cart").News).To(ContainElement(say("created anew on 7.2.8, but last had 7.2.10")))
	})
})

var _ = It("An instance on its desired version is not said to be held by a stop", func() {
	w := newWorld(desiring(`, stops: ["7.4"]`))
	w.add("cart", wanting("7.2.8"))
	w.settle()
	Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonNewerRuledOut), say("the desired version is 7.2.8")))
	Expect(w.foresee(forecast.Options{For: day}).Never).To(BeEmpty())
})
