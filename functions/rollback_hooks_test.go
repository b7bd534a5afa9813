package functions_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	jobComplete = `{succeeded: 1, conditions: [{type: Complete, status: "True"}]}`
	jobFailed   = `{failed: 1, conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`
	jobRunning  = `{active: 1, ready: 1}`
)

// playJobs gives each new Job a status.
func (w *world) playJobs(status func(job *cluster.Object) string) {
	for _, job := range w.list(cluster.Job) {
		if job.Object["status"] == nil {
			w.setStatus(job, status(job))
		}
	}
}

func haveLastRun(matcher OmegaMatcher) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) []v1alpha1.PastRun { return s.History[:min(len(s.History), 1)] }, HaveExactElements(matcher))
}

var _ = Describe("A Rollback hook", func() {
	const unstick = `{name: unstick, when: rollback, timeout: 30m, job: {spec: {says: "${instance.spec.version}: ${run.from} to ${target.version}"}}}`
	var (
		w *world
		// ends is the status that the hook's Job gets. Only one that completes replaces a stuck pod.
		ends   string
		sticks bool
		ran    []string
	)
	BeforeEach(func() {
		w, ends, sticks, ran = newWorld(hooking(unstick)), jobComplete, true, nil
		w.add("cart")
		w.others = func() {
			w.broken["cart"] = w.broken["cart"] || sticks && w.broken[w.version("cart")]
			w.playJobs(func(job *cluster.Object) string {
				ran, w.broken["cart"] = append(ran, cluster.String(job, "spec", "says")), w.broken["cart"] && ends != jobComplete
				return ends
			})
		}
	})

	It("runs although the record is lost just after the write back", func() {
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseRollingBack))
		w.tick()
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.Store.Delete(w.list(cluster.Record)[0])
		w.settle()
		Expect(ran).To(HaveLen(1))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeRolledBack)))
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", Not(BeEmpty()))))
	})

	It("brings back an instance whose pod is stuck, with no person", func() {
		w.broken["7.2.10"] = true
		w.until("cart", And(beIn(v1alpha1.PhaseRollingBack, v1alpha1.ReasonHookRunning), say("7.2.10 failed verification"), say(`waiting for the hook "unstick"`)))
		w.settle()
		Expect(ran).To(HaveExactElements("7.2.8: 7.2.10 to 7.2.8"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeRolledBack)))
	})

	It("does not run in an upgrade that works, and sees the same in a rollback on request", func() {
		w.settle()
		Expect(ran).To(BeEmpty())
		w.broken["7.2.10"] = true
		w.request("{instances: [cart/cart], rollback: {}}")
		w.settle()
		Expect(ran).To(HaveExactElements("7.2.8: 7.2.10 to 7.2.8"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded)))
	})

	It("still runs when the request is cancelled after its write", func() {
		w.settle()
		w.broken["7.2.10"] = true
		w.request("{instances: [cart/cart], rollback: {}}")
		w.until("cart", say("7.2.8 is written back"))
		w.decide("cancel: [fix]")
		w.settle()
		Expect(ran).To(HaveLen(1))
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolledBack))
	})

	DescribeTable("that fails leaves the verdict to the verification, and is on the record", func(status string, stuck bool, want OmegaMatcher) {
		w.broken["7.2.10"], ends, sticks = true, status, stuck
		w.settle()
		Expect(w.status("cart")).To(And(want, haveLastRun(And(say(`The hook "unstick" has failed`), HaveField("Hooks", HaveExactElements(HaveField("State", v1alpha1.HookFailed)))))))
		Expect(w.events("cart")).To(ContainElement("MaintenanceHookFailed"))
	},
		Entry("where the instance serves", jobFailed, false, wait(v1alpha1.ReasonRolledBack)),
		Entry("where it hangs, and the instance serves", jobRunning, false, wait(v1alpha1.ReasonRolledBack)),
		Entry("where the instance stays down", jobFailed, true, beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed)),
	)

	It("takes no time from the verification", func() {
		w.broken["7.2.10"], ends = true, jobRunning
		w.until("cart", say("Verifying 7.2.8 after the rollback"))
		run := w.status("cart").Run
		Expect(run.Deadline.Sub(run.RolledBackAt.Time)).To(BeNumerically(">=", 45*time.Minute))
	})

	It("is not made once the instance is suspended", func() {
		w.broken["7.2.10"], sticks = true, false
		w.until("cart", say(`waiting for the hook "unstick"`))
		w.patch("cart", annotation("suspend", "true"))
		w.settle()
		Expect(ran).To(BeEmpty())
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), haveNote(ContainSubstring("hooks of the rollback were left out"))))
	})

	It("comes between the Before and the Finally hooks", func() {
		w.edit(hooking(hook("undrain", "Finally", ""), hook("unstick", "Rollback", ""), hook("analyze", "After", ""), hook("drain", "Before", "")))
		w.broken["7.2.10"] = true
		w.settle()
		Expect(ran).To(HaveExactElements("drain 7.2.8", "unstick 7.2.8", "undrain 7.2.8 RolledBack"))
	})

	It("is named by the first advice after a rollback that has not worked without one", func() {
		w.edit("hooks: null", withK8up)
		w.broken["7.2.10"] = true
		w.patch("cart", "status: {phase: Waiting for its pods}")
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), HaveField("Message", MatchRegexp(
			`(?s)status.phase is "Waiting for its pods".* first look for a pod that is stuck on 7.2.10, and delete it.* when: Rollback .*restore.*go forward`))))
	})
})

var _ = Describe("A CloudNativePG Cluster whose rollback has not worked", func() {
	DescribeTable("is first offered the deletion of the pod that is not ready", func(unready string, advice OmegaMatcher) {
		kind := v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"}
		w := newWorld("instances: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster}", "verify: {conditions: [Ready]}")
		w.Store.Put(parse(`{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {namespace: cart, name: cart}, spec: {version: 7.2.8},
  status: {conditions: [{type: Ready, status: "True"}]}}`))
		w.others = func() {
			if at := slices.IndexFunc(w.list(kind), func(o *cluster.Object) bool { return cluster.String(o, "spec", "version") == "7.2.10" }); at >= 0 {
				w.setStatus(w.list(kind)[at], fmt.Sprintf(`{conditions: [{type: Ready, status: "False"}], instancesStatus: {healthy: [cart-1], replicating: [%q]}}`, unready))
			}
		}
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), advice))
	},
		Entry("by its name", "cart-2", say("stuck on 7.2.10, run: kubectl delete pod -n cart cart-2\nto go forward")),
		Entry("in words, if the status names no pod of its own", "--all", And(say("first look for a pod"), Not(say("kubectl delete")))),
	)
})
