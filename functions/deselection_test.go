package functions_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("An instance that is deselected", func() {
	const selected, deselect = "instances: {apiVersion: db.example.org/v1, kind: Redis, selector: {matchLabels: {managed: 'yes'}}}", "metadata: {labels: {managed: 'no'}}"
	var w *world
	BeforeEach(func() {
		w = newWorld(selected, "onFailure: Halt")
		w.add("cart", "metadata: {labels: {managed: 'yes'}}")
		w.broken["7.2.10"] = true
	})

	It("in mid-run is Failed if that run fails, until it is healthy", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", deselect)
		w.settle()
		w.after(day)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("no longer selects")))
		Expect(w.fleet().Counts.Failed).To(BeEquivalentTo(1))
		w.broken["7.2.10"] = false
		w.until("cart", beIn(v1alpha1.PhaseUnmanaged))
		Expect(w.fleet().Counts.Instances).To(BeZero())
	})

	It("after it has failed is no longer the policy's", func() {
		w.settle()
		w.patch("cart", deselect)
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUnmanaged))
	})
})
