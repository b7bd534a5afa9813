package functions_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A suspension of one tick during a Before hook", func() {
	const resizing = `suspendWhen: [{reason: resizing, expression: "instance.spec.?resizing.orValue(false)"}]`
	draining := []string{offering("7.2.10"), `schedule: {windows: ["Mon 12:00+8h"]}`, resizing, hooking(hook("drain", "Before", ""))}
	// interrupt returns once the run has been called off. From then on each hook completes.
	interrupt := func(w *world, name, suspend, resume string) {
		GinkgoHelper()
		w.until(name, Satisfy(func(v1alpha1.RecordStatus) bool { return len(w.list(cluster.Job)) > 0 }))
		w.patch(name, suspend)
		w.react()
		w.tick()
		w.patch(name, resume)
		w.others = func() { w.playJobs(func(*cluster.Object) string { return jobComplete }) }
		w.react()
		w.until(name, haveOutcomes(v1alpha1.OutcomeCancelled))
	}
	ways := []TableEntry{
		Entry("by suspendWhen", "spec: {resizing: true}", "spec: {resizing: false}"),
		Entry("by the tenant", annotation("suspend", "true"), annotation("suspend", "false")),
		Entry("by a pause", `metadata: {annotations: {crossplane.io/paused: "true"}}`,
			`metadata: {annotations: {crossplane.io/paused: "false"}}`),
	}

	DescribeTable("leaves the record Waiting, and the run is tried again after an hour", func(newOne func(...string) *world) {
		w := newOne(append(slices.Clone(draining), reporting("7.2.10"))...)
		w.add("cart")
		interrupt(w, "cart", "spec: {resizing: true}", "spec: {resizing: false}")
		w.sparsely(50 * time.Minute)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseWaiting), haveOutcomes(v1alpha1.OutcomeCancelled)))
		Expect(w.fleet().Counts.Suspended).To(BeZero())
		w.after(15 * time.Minute)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeCancelled))
	}, Entry("without a canary", newWorld), Entry("with the default canary", newDefaultWorld))

	DescribeTable("does not let a primary pass its replica", func(suspend, resume string) {
		w := newWorld(append(slices.Clone(draining), spreading("", byPair))...)
		w.addPair("cart")
		interrupt(w, "cart-replica", suspend, resume)
		w.settle()
		w.after(time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(2))
		w.expectOneAfter("cart-replica", "cart-primary")
	}, ways)

	DescribeTable("does not let the next wave pass the canary", func(suspend, resume string) {
		w := newWorld(append(slices.Clone(draining), testThenRest("", ""))...)
		w.add("test", inTest)
		w.add("prod")
		interrupt(w, "test", suspend, resume)
		w.settle()
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonEarlierWave), HaveField("History", BeEmpty())))
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(2))
		Expect(w.status("prod").History[0].StartedAt.Sub(w.status("test").History[0].FinishedAt.Time)).To(BeNumerically(">=", time.Hour))
	}, ways)
})
