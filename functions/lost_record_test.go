package functions_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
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
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseFailed), say("earlier version was lost"), Not(say("kubectl")), Not(say("no backup was taken"))))
		Expect(w.status(second)).To(wait(v1alpha1.ReasonRolloutHalted))
	})
})
