package functions_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("A target as people type it", func() {
	It("clears the block of a variant by its bare version", func() {
		w := newWorld(offering("7.2.10-alpine"), "rollout: {haltAfter: 5}")
		w.add("cart", "spec: {version: 7.2.8-alpine}")
		w.broken["7.2.10-alpine"] = true
		w.settle()
		w.broken["7.2.10-alpine"] = false
		w.decide("retry: [{target: 7.2.9, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolledBack))
		w.decide("retry: [{target: 7.2.10, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10-alpine"))
	})

	Describe("that is a revision's pin", func() {
		var w *world
		start := func(rollout string) {
			w = newWorld("{version: null, revision: {pinLabel: release}}", rollout)
			w.revision("redis-a", 1, 2*day, "release: v1")
			w.revision("redis-b", 2, day, "release: v2")
			w.add("cart", pinnedTo("redis-a"))
		}

		It("halts it", func() {
			start("rollout: {halt: [{target: v2}]}")
			w.settle()
			Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolloutHalted))
			Expect(w.revisionOfCart()).To(Equal("redis-a"))
		})

		It("approves it", func() {
			start("rollout: {waves: [{name: all, approval: true}]}")
			w.settle()
			Expect(w.status("cart")).To(wait(v1alpha1.ReasonApprovalNeeded))
			Expect(w.fleet().Targets).To(ContainElement(HaveField("Pin", "v2")))
			w.decide("approve: [{target: v2}]")
			w.settle()
			Expect(w.revisionOfCart()).To(Equal("redis-b"))
		})

		It("resumes it and retries it", func() {
			start("rollout: {}")
			w.broken["redis-b"] = true
			w.settle()
			w.broken["redis-b"] = false
			w.decide("retry: [{target: v2, at: %q}]", text.Time(w.now))
			w.settle()
			Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolloutHalted))
			Expect(w.resume("v2")).To(HaveField("Lifted", halting("redis-b")))
			w.settle()
			Expect(w.revisionOfCart()).To(Equal("redis-b"))
		})
	})
})
