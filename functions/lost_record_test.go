package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("A run whose record is lost after the write", func() {
	DescribeTable("keeps its slot, is verified and rolled back, and its failure counts", func(lose func(w *world, name string)) {
		w, first, second := verifyingABadVersion()
		lose(w, first)
		w.tick()
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseVerifying), HaveField("Run.Note", ContainSubstring("record was lost"))))
		w.settle()
		Expect(w.status(first)).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	},
		Entry("by a deletion", (*world).deleteRecord),
		Entry("with a restore of the instance under a new UID", func(w *world, name string) {
			w.deleteRecord(name)
			instance := w.instance(name)
			w.Store.Delete(instance)
			instance.SetUID("")
			w.Store.Put(instance)
		}),
	)

	It("takes a rollback that was already on its way for its own, and not for a revert", func() {
		w, first, second := verifyingABadVersion()
		w.deleteRecord(first)
		w.tick()
		w.patch(first, fmt.Sprintf("{spec: {version: 7.2.8}, metadata: {annotations: {%s: %s}}}",
			v1alpha1.AnnotationLastWrite, plan.StampOf(w.status(first).Run, plan.Back)))
		w.settle()
		Expect(w.status(first)).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("History", ConsistOf(HaveField("Message", ContainSubstring("lost with the record"))))))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	})

	It("fails, and offers no rollback, if its slot does not have the earlier version", func() {
		w, first, second := verifyingABadVersion()
		object := Must(w.Store.Get(cluster.Fleet, "", "redis"))
		fleet := w.fleet()
		fleet.Slots[0].From = v1alpha1.Values{}
		Expect(cluster.SetJSON(object, "status", fleet)).To(Succeed())
		w.Store.Put(object)
		w.deleteRecord(first)
		w.settle()
		Expect(w.explain(first)).To(And(beIn(v1alpha1.PhaseFailed), say("earlier version was lost"), Not(say("kubectl")), Not(say("No backup was taken"))))
		Expect(w.status(second)).To(wait(v1alpha1.ReasonRolloutHalted))
	})
})

var _ = Describe("The backup of a run whose record is lost", func() {
	It("is found again, and offered for a restore", func() {
		w, first, _ := verifyingABadVersion(withStop, "onFailure: Halt")
		taken := w.status(first).Run.Backup
		w.deleteRecord(first)
		w.settle()
		Expect(w.explain(first)).To(And(beIn(v1alpha1.PhaseFailed), say("--backup "+taken.Name), HaveField("LastBackup", taken)))
		Expect(w.status(first).History).To(ConsistOf(HaveField("Backup", taken)))
	})

	It("is named to an instance that had failed before the loss", func() {
		w, first, _ := verifyingABadVersion(withStop, "onFailure: Halt")
		taken := w.status(first).Run.Backup
		w.settle()
		w.deleteRecord(first)
		w.settle()
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseFailed), say("backup "+taken.Name+" is from before that upgrade"), HaveField("LastBackup", taken)))
	})

	It("is not offered once the backend has lost it too", func() {
		w, first, _ := verifyingABadVersion(withStop, "onFailure: Halt")
		for _, snapshot := range w.list(policy.K8upSnapshot) {
			w.Store.Delete(snapshot)
		}
		w.deleteRecord(first)
		w.settle()
		Expect(w.explain(first)).To(And(beIn(v1alpha1.PhaseFailed), say("no backup of this run was found"), Not(say("--backup"))))
	})
})

var _ = Describe("A drained instance whose record is lost", func() {
	drainedFor := func(b *balancer) {
		for !b.drained["cart"] {
			b.tick()
		}
	}
	closed := `schedule: {always: true, freezes: [{name: sale, from: "2000-01-01", until: "2100-01-01"}]}`

	It("gets its traffic back, although no upgrade can start again", func() {
		b := balanced(judged(draining), 0)
		drainedFor(b)
		b.deleteRecord("cart")
		b.edit(closed)
		b.during(10 * time.Minute)
		Expect(b.ran["cart"]).To(HaveExactElements("drain 7.2.8", "undrain 7.2.8 Cancelled"))
		Expect(b.status("cart").History).To(ConsistOf(HaveField("Message", ContainSubstring("its record was lost"))))
		Expect(b.fleet().Slots).To(BeEmpty())
	})

	It("has a write that was on its way verified before it gets its traffic back", func() {
		b := balanced(judged(draining), 0)
		drainedFor(b)
		run := b.status("cart").Run
		b.deleteRecord("cart")
		b.tick()
		b.patch("cart", fmt.Sprintf("{spec: {version: 7.2.10}, metadata: {annotations: {%s: %s}}}",
			v1alpha1.AnnotationLastWrite, plan.StampOf(run, plan.Forward)))
		b.during(time.Hour)
		Expect(b.status("cart").History).To(ConsistOf(And(HaveField("Kind", v1alpha1.RunUpgrade), HaveField("Note", ContainSubstring("left out")))),
			"the metrics of a drained instance are no baseline")
		Expect(b.ran["cart"]).To(HaveExactElements("drain 7.2.8", "undrain 7.2.10 Succeeded"))
	})

	DescribeTable("gets it back in a rollback on request", func(lostOn string, want ...string) {
		b := balanced(judged(hooking(hook("drain", "Before", ""), hook("unstick", "Rollback", ""), hook("undrain", "Finally", ""))), 0)
		b.until("cart", And(beUpToDateOn("7.2.10"), HaveField("Run", BeNil())))
		clear(b.ran)
		b.request("{instances: [cart/cart], rollback: {}}")
		drainedFor(b)
		for b.version("cart") != lostOn {
			b.tick()
		}
		b.deleteRecord("cart")
		b.during(20 * time.Minute)
		Expect(b.ran["cart"]).To(HaveExactElements(want))
		Expect(b.version("cart")).To(Equal(lostOn))
	},
		Entry("before its write", "7.2.10", "drain 7.2.10", "undrain 7.2.10 Cancelled"),
		Entry("after its write", "7.2.8", "drain 7.2.10", "unstick 7.2.8", "undrain 7.2.8 Succeeded"))
})
