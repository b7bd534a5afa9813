package functions_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A restore beside an instance", func() {
	const (
		restore  = "{name: restore, instances: [cart/cart], restore: {}}"
		rollback = "{name: back, instances: [cart/cart], rollback: {}}"
	)
	var (
		w      *world
		dump   = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Dump"}
		copies = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Copy"}
	)
	status := func() view.Status {
		record := Must(cluster.As[v1alpha1.MaintenanceRecord](w.list(cluster.Record)[0]))
		return view.StatusOf(&v1alpha1.MaintenancePolicy{}, &v1alpha1.MaintenanceFleet{Status: w.fleet()}, []*v1alpha1.MaintenanceRecord{record}, w.now)
	}
	BeforeEach(func() {
		w = newWorld("onFailure: Halt", `backup: {custom: {apiVersion: db.example.org/v1, kind: Dump, spec: {of: "${instance.metadata.name}"}, succeeded: "true",
  restore: {apiVersion: db.example.org/v1, kind: Copy, spec: {of: "${backup.metadata.name}"},
    succeeded: "resource.?status.done.orValue(false)", failed: "resource.?status.failed.orValue(false)"}}}`)
		w.add("cart")
		w.broken["7.2.10"] = true
		w.settle()
		Expect(w.list(dump)).To(HaveLen(1))
	})

	It("makes way for the instance's rollback, and then follows the same copy to its end", func() {
		made, asked := w.restoreCopy("cart"), w.now
		w.tick()
		w.request(rollback)
		w.until("cart", HaveField("Version.Current", "7.2.8"))
		Expect(w.now.Sub(asked).Minutes()).To(BeNumerically("<=", 8))

		w.until("cart", beIn(v1alpha1.PhaseRestoring))
		w.setStatus(made, "{done: true}")
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeCancelled, v1alpha1.OutcomeFailed),
			haveLastRun(say("into Copy cart/"+made.GetName()))))
		Expect(w.written).To(HaveKeyWithValue("Copy", 1))
		Expect(w.fleet().Requests).To(HaveEach(HaveField("Progress", v1alpha1.RequestProgress{Succeeded: 1})))
	})

	It("does not make its copy again if that is deleted during the rollback", func() {
		made := w.restoreCopy("cart")
		w.tick()
		w.request(rollback)
		w.until("cart", beIn(v1alpha1.PhaseRollingBack))
		w.Store.Delete(made)
		w.settle()
		Expect(w.status("cart")).To(haveLastRun(say("was deleted before it finished")))
		Expect(w.list(copies)).To(BeEmpty())
	})

	It("does not pass the copy of one backup off as that of another, when its name is used again", func() {
		w.request(w.namingBackup("cart", restore))
		w.until("cart", say("restoring backup"))
		w.tick()
		w.request(rollback)
		w.until("cart", HaveField("Version.Current", "7.2.8"))
		w.decide("cancel: [restore]")
		w.setStatus(w.list(copies)[0], "{done: true}")
		w.settle()
		w.decide("{}")
		w.edit(offering("7.2.11"))
		w.after(40 * day)
		Expect(w.list(dump)).To(HaveLen(2))

		w.request(w.namingBackup("cart", "{name: restore, expires: '2027-04-30', instances: [cart/cart], restore: {}}"))
		for range 5 {
			w.tick()
		}
		Expect(w.list(copies)).To(ContainElement(haveSpec("{of: %s}", w.status("cart").LastBackup.Name)))
	})

	It("comes after a rollback that was asked for earlier", func() {
		w.request(rollback)
		w.request(w.namingBackup("cart", restore))
		w.until("cart", beIn(v1alpha1.PhaseRestoring))
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("that has failed shows in the status, until one succeeds", func() {
		w.request(rollback)
		w.settle()
		w.setStatus(w.restoreCopy("cart"), "{failed: true}")
		w.settle()
		Expect(status()).To(And(HaveField("FailedRestores", 1), HaveField("Attention", ConsistOf(And(HaveField("Reason", "RestoreFailed"), say("Copy cart/restore-cart-"))))))

		w.request(w.namingBackup("cart", restore))
		w.others = func() {
			for _, o := range w.list(copies) {
				w.setStatus(o, "{done: true}")
			}
		}
		w.settle()
		Expect(status()).To(And(HaveField("FailedRestores", 0), HaveField("Attention", BeEmpty())))
	})
})
