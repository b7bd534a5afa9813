package functions_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("Verification", func() {
	var w *world
	start := func(specs ...string) {
		w = newWorld(specs...)
		if w.add("cart"); w.policy().Verify.SmokeTest != nil {
			w.passFirstSmokeTest()
		}
		w.until("cart", beIn(v1alpha1.PhaseApplying))
	}

	It("writes only the version and the stamp, guarded, after the record holds the old value", func() {
		start()
		run, live := w.status("cart").Run, w.instance("cart")
		Expect(run).To(And(HaveField("From.Version", "7.2.8"), HaveField("To.Version", "7.2.10")))
		Expect(Must(w.Run(context.Background(), w.tickSpec())).Writes).To(ContainElement(parse(`{apiVersion: db.example.org/v1, kind: Redis, spec: {version: 7.2.10},
  metadata: {namespace: cart, name: cart, uid: %q, resourceVersion: %q, annotations: {%s: "%s/forward"}}}`, live.GetUID(), live.GetResourceVersion(), v1alpha1.AnnotationLastWrite, run.ID)))
	})

	It("keeps waiting while Ready is from the generation before", func() {
		start()
		w.frozen["cart"] = true
		for range 10 {
			w.tick()
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseVerifying), say("before the last change")))
	})

	DescribeTable("of a kind without generations needs a check that reads the target", func(check string, want v1alpha1.Phase) {
		start(fmt.Sprintf("verify: {assumeArrival: false, checks: [{name: c, expression: %q}]}", check))
		w.frozen["cart"] = true
		w.tick()
		w.patch("cart", `status: {version: 7.2.10, conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}`)
		for range 10 {
			w.tick()
		}
		Expect(w.status("cart")).To(beIn(want))
	}, Entry(nil, "instance.spec.replicas > 0", v1alpha1.PhaseVerifying), Entry(nil, "instance.status.version == target.version", v1alpha1.PhaseUpToDate))

	It("takes a short unhealthy spell for no failure, and counts stableFor from its end", func() {
		start("verify: {stableFor: 5m}")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.broken["cart"] = true
		w.react()
		w.now = w.now.Add(40 * time.Second)
		w.broken["cart"] = false
		w.react()
		healed := w.now
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(w.status("cart").History[0].FinishedAt.Time).To(BeTemporally(">=", healed.Add(5*time.Minute)))
	})

	It("does not fail a healthy instance for an outage of ours", func() {
		start()
		w.tick()
		w.after(3 * day)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("rolls back after the window has closed, and names the check", func() {
		start(`schedule: {windows: ["12:00-12:05"]}`, `verify: {checks: [{name: fast, expression: "instance.status.version != '7.2.10'"}]}`)
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), HaveField("NextWindow", BeNil())))
		Expect(w.status("cart").History[0]).To(say(`check "fast" is false`))
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("rolls back though the bad release breaks a suspendWhen rule", func() {
		start(`suspendWhen: [{reason: r, expression: "instance.spec.version == '7.2.10' && instance.status.missing"}]`)
		w.broken["7.2.10"] = true
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	DescribeTable("halts instead", func(want OmegaMatcher, specs ...string) {
		start(specs...)
		w.broken["7.2.10"], w.broken["8.0.1"] = true, true
		w.settle()
		Expect(w.status("cart")).To(want)
		Expect(w.fleet().Reason).To(Or(BeEmpty(), Equal(v1alpha1.ReasonRolloutHalted)))
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", Not(BeEmpty()))))
	},
		Entry("where the policy says so", And(beIn(v1alpha1.PhaseFailed), say("spec.onFailure is Halt")), "onFailure: halt"),
		Entry("for a major version", And(beIn(v1alpha1.PhaseFailed), say("major")), strings.Replace(offering("8.0.1"), "{", "{allow: Major, ", 1)),
		Entry("unless the policy says otherwise", wait(v1alpha1.ReasonRolledBack), strings.Replace(offering("8.0.1"), "{", "{allow: Major, ", 1), "onMajorFailure: Rollback"),
	)

	It("leaves Failed when the instance recovers, or is rolled back on request", func() {
		w = newWorld("onFailure: Halt")
		w.add("mended")
		w.add("undone")
		w.broken["7.2.10"] = true
		w.settle()
		w.request("{instances: [undone/undone], rollback: {}}")
		w.settle()
		Expect(w.status("undone")).To(And(wait(v1alpha1.ReasonRolledBack), HaveField("Version.Current", "7.2.8")))
		w.broken["7.2.10"] = false
		w.until("mended", beUpToDateOn("7.2.10"))
		Expect(w.events("mended")).To(ContainElement("MaintenanceRecovered"))
	})

	It("fails at once when the smoke test does", func() {
		start("verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		w.until("cart", say("has not finished"))
		job := w.list(cluster.Job)[0]
		job.Object["status"] = parse(`conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]`).Object
		w.Store.Put(job)
		w.tick()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseRollingBack), say(job.GetName())))
	})

	It("keeps the last ten runs", func() {
		w = newWorld()
		w.add("cart")
		for patch := 9; patch < 22; patch++ {
			w.edit(offering(fmt.Sprintf("7.2.%d", patch)))
			w.settle()
		}
		history := w.status("cart").History
		Expect(history).To(HaveLen(10))
		Expect(history[0].To.Version).To(Equal("7.2.21"))
	})
})

var _ = Describe("Someone else's change", func() {
	It("is a revert when only the stamp shows that our write landed", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.tick()
		w.patch("cart", "spec: {version: 7.2.8}")
		w.after(0)
		w.after(30 * day)
		Expect(w.explain("cart")).To(And(wait(v1alpha1.ReasonReverted), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeReverted),
			say("rollout retry redis cart/cart"), say("rollout resume redis 7.2.10")))
		Expect(w.status("cart")).To(say("until it ignores the field spec.version. "))
		Expect(w.written["Redis"]).To(Equal(1))

		w.decide("retry: [{instance: cart/cart, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolloutHalted))
		Must(w.resume("7.2.10"))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("is verified without a slot, and never rolled back", func() {
		w := newWorld(offering("7.2.8"))
		w.add("cart")
		w.settle()
		w.broken["7.4.0"] = true
		w.patch("cart", "spec: {version: 7.4.0}")
		w.watch("cart")
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseVerifying))
		Expect(w.fleet().Slots).To(BeEmpty())
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("Someone else's change")))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("is not taken back for one by a tick whose cache is behind the watch", func() {
		w := newWorld(offering("7.2.8"))
		w.add("cart")
		w.settle()
		stale := w.instance("cart")
		w.patch("cart", "spec: {version: 7.4.0}")
		w.watch("cart")
		w.Store.Add(stale)
		w.now = w.now.Add(30 * time.Second)
		Expect(w.apply(w.tickSpec()).Writes).NotTo(ContainElement(HaveField("GetKind()", v1alpha1.KindRecord)))
	})

	It("that recreates the instance gives it a clean record, and frees the old one's slot", func() {
		w := newWorld(withK8up)
		w.k8up = hang
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.Store.Delete(w.instance("cart"))
		w.add("cart", "spec: {version: 7.2.10}")
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("History", BeEmpty())))
	})
})
