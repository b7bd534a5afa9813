package functions_test

import (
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

// hook is a Job that says what it has seen.
func hook(name, when, rest string) string {
	says := name + " ${instance.spec.version}"
	if when == "Finally" {
		says += " ${outcome}"
	}
	return fmt.Sprintf(`{name: %s, when: %s, job: {spec: {says: %q}}%s}`, name, when, says, rest)
}

func hooking(hooks ...string) string { return "hooks: [" + strings.Join(hooks, ", ") + "]" }

var _ = Describe("Hooks", func() {
	var (
		w *world
		// ran has what each Job said, in order.
		ran []string
		// results are by hook: Failed, or "" for one that hangs. The others complete.
		results map[string]string
		seen    map[string]bool
	)
	tick := func() {
		w.tick()
		for _, job := range w.list(cluster.Job) {
			says := cluster.String(job, "spec", "says")
			if says == "" {
				continue // It is the timer of a resource.
			}
			if !seen[job.GetName()] {
				seen[job.GetName()], ran = true, append(ran, says)
			}
			if result, special := results[strings.Fields(says)[0]]; job.Object["status"] == nil && (!special || result != "") {
				w.setStatus(job, fmt.Sprintf(`{conditions: [{type: %s, status: "True", reason: Exited}]}`, map[bool]string{true: result, false: "Complete"}[special]))
			}
		}
	}
	until := func(matcher OmegaMatcher) {
		GinkgoHelper()
		for range 100 {
			if tick(); Must(matcher.Match(w.status("cart"))) {
				return
			}
		}
		Expect(w.status("cart")).To(matcher)
	}
	finish := func() { GinkgoHelper(); until(And(HaveField("History", Not(BeEmpty())), HaveField("Run", BeNil()))) }
	BeforeEach(func() {
		ran, results, seen = nil, map[string]string{}, map[string]bool{}
		w = newWorld(offering("7.2.10"), "backup: {k8up: {}}", hooking(hook("undrain", "Finally", ""), hook("analyze", "After", ""), hook("drain", "Before", "")))
		w.add("cart")
	})

	It("run before the backup, after the verification and at the end, once each, with the slot held", func() {
		results["drain"] = ""
		until(say(`waiting for the hook "drain"`))
		for range 3 {
			tick()
		}
		Expect(w.written).NotTo(HaveKey("Backup"))
		delete(results, "drain")
		until(say(`"undrain"`))
		Expect(w.fleet().Slots).To(HaveLen(1))
		finish()
		Expect(ran).To(HaveExactElements("drain 7.2.8", "analyze 7.2.10", "undrain 7.2.10 Succeeded"))
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(w.status("cart").History[0].Hooks).To(HaveEach(HaveField("State", v1alpha1.HookSucceeded)))
		Expect(w.written).To(HaveKeyWithValue("Job", 3))
	})

	DescribeTable("end with Finally however the run ends", func(when OmegaMatcher, happens func(), outcome v1alpha1.Outcome, version string) {
		until(when)
		happens()
		until(HaveField("History", ContainElement(HaveField("Outcome", outcome))))
		Expect(ran).To(HaveExactElements("drain 7.2.8", fmt.Sprint("undrain ", version, " ", outcome)))
	},
		Entry("a rollback", say(`"drain"`), func() { w.broken["7.2.10"] = true }, v1alpha1.OutcomeRolledBack, "7.2.8"),
		Entry("a failed rollback", beIn(v1alpha1.PhaseVerifying), func() { w.broken["cart"] = true; w.react() }, v1alpha1.OutcomeFailed, "7.2.8"),
		Entry("a suspension", say("backup"), func() { w.patch("cart", annotation("suspend", "true")) }, v1alpha1.OutcomeCancelled, "7.2.8"),
		Entry("a failed backup", say(`"drain"`), func() { w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "full") } }, v1alpha1.OutcomeBackupFailed, "7.2.8"),
		Entry("someone else's change", beIn(v1alpha1.PhaseVerifying), func() { w.patch("cart", on("7.2.11")) }, v1alpha1.OutcomeSuperseded, "7.2.11"),
		Entry("a Before hook that fails", say("hook"), func() { results["drain"] = "Failed" }, v1alpha1.OutcomeHookFailed, "7.2.8"),
		Entry("a Before hook that hangs", say("hook"), func() { results["drain"] = "" }, v1alpha1.OutcomeHookFailed, "7.2.8"),
	)

	It("offer to clear a failed run whose Finally hook has failed too, once the instance is well", func() {
		results["undrain"] = "Failed"
		until(beIn(v1alpha1.PhaseVerifying))
		w.broken["cart"] = true
		w.react()
		finish()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), Not(say("rollout retry"))))
		w.broken["cart"] = false
		until(say("must do its work by hand"))
		Expect(w.explain("cart")).To(say("rollout retry redis cart/cart"))
		w.decide(`{retry: [{instance: cart/cart, at: %q}]}`, w.now.Format(time.RFC3339))
		until(HaveField("Failure", BeNil()))
	})

	It("leave someone else's change to be verified after Finally", func() {
		until(beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", on("7.2.11"))
		until(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSuperseded))
	})

	It("begin Finally only once a Before hook that still runs has ended", func() {
		results["drain"] = ""
		until(Satisfy(func(v1alpha1.RecordStatus) bool { return len(ran) == 1 }))
		w.patch("cart", annotation("suspend", "true"))
		for range 5 {
			tick()
		}
		Expect(ran).To(HaveLen(1))
		delete(results, "drain")
		finish()
		Expect(ran).To(HaveExactElements("drain 7.2.8", "undrain 7.2.8 Cancelled"))
	})

	It("run Finally also after days without a tick", func() {
		until(say(`"undrain"`))
		w.now = w.now.Add(3 * day)
		finish()
		Expect(ran).To(HaveLen(3))
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("do not try a failed Before again at once", func() {
		results["drain"] = "Failed"
		finish()
		for range 10 {
			tick()
		}
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonHookFailed), say(`The hook "drain" has failed: Job cart/hook-cart-`), haveOutcomes(v1alpha1.OutcomeHookFailed)))
	})

	DescribeTable("that fail after the change need a person, and are not held against the release", func(name string) {
		w.edit("rollout: {waves: [{name: all, soak: 1h}]}")
		results[name] = "Failed"
		finish()
		for range 10 {
			tick()
		}
		Expect(ran).To(HaveLen(3))
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonHookFailed), say(name), say("rollout retry"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(w.fleet()).To(beUnhalted())
		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.after(time.Minute)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	}, Entry(nil, "analyze"), Entry(nil, "undrain"))

	It("that has failed is not forgotten when someone else's change passes", func() {
		results["undrain"] = "Failed"
		until(beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", on("7.2.11"))
		until(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSuperseded))
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonHookFailed))
	})

	It("get their time from their creation, also where ticks are further apart", func() {
		w.edit(hooking(hook("drain", "Before", ", timeout: 20s")))
		finish()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("do not drain again and again where that makes a precheck false", func() {
		w.edit(`preflight: [{name: whole, expression: "instance.spec.replicas == 1"}]`)
		until(Satisfy(func(v1alpha1.RecordStatus) bool { return len(ran) == 1 }))
		w.patch("cart", "spec: {replicas: 0}")
		finish()
		w.patch("cart", "spec: {replicas: 1}")
		for range 10 {
			tick()
		}
		Expect(ran).To(HaveExactElements("drain 7.2.8", "undrain 7.2.8 Cancelled"))
	})

	It("refuse a field that a run does not have", func() {
		spec := w.tickSpec()
		w.edit(hooking(hook("drain", "Before", `, only: "run.knd == 'x'"`)))
		w.apply(spec)
		Expect(w.fleet()).To(say("spec.hooks[0].only: reads run.knd"))
	})

	It("are left out by only, and Finally with them", func() {
		w.edit(hooking(hook("drain", "Before", `, only: "target.version.startsWith('8.')"`), hook("undrain", "Finally", ""), hook("analyze", "After", `, only: "run.kind == 'Upgrade'"`)))
		finish()
		Expect(ran).To(HaveExactElements("analyze 7.2.10"))
	})

	It("are skipped by a hotfix that says so, and run for a rollback on request", func() {
		w.edit(`schedule: {windows: ["Fri 12:00+2h"]}`)
		w.settle()
		w.request("{hotfix: {versions: [7.2.10]}, skip: [Window, Hooks]}")
		finish()
		Expect(ran).To(BeEmpty())
		w.request("{name: back, instances: [cart/cart], rollback: {}}")
		until(HaveField("History", HaveLen(2)))
		Expect(ran).To(HaveExactElements("drain 7.2.10", "analyze 7.2.8", "undrain 7.2.8 Succeeded"))
	})

	It("may be of any kind", func() {
		kind := v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Switchover"}
		w.edit(hooking(`{name: switch, when: before, resource: {apiVersion: db.example.org/v1, kind: Switchover, spec: {of: "${instance.metadata.name}"},
  succeeded: "resource.?status.done.orValue(false)"}}`))
		until(Satisfy(func(v1alpha1.RecordStatus) bool { return len(w.list(kind)) == 1 }))
		tick()
		Expect(w.written).NotTo(HaveKey("Backup"))
		Expect(cluster.String(w.list(kind)[0], "spec", "of")).To(Equal("cart"))
		w.setStatus(w.list(kind)[0], "{done: true}")
		finish()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})
})
