package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// All attempts of an Operation are one field manager, whose second apply would remove what its first had set.
var _ = Describe("An Operation that is tried again", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("{version: null, revision: {adopt: true}}")
		w.revision("redis-a", 1, day, "")
		w.revision("redis-b", 2, day, "")
		w.add("cart", strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1))
	})
	next := func() {
		w.Store.Delete(w.list(cluster.Operation)[0])
		w.tick()
	}

	It("leaves a record that it has written to the next one", func() {
		w.stopBeforeEvents()
		w.patch("cart", annotation("suspend", "true"))
		w.tick()
		Expect(w.written).NotTo(HaveKey(v1alpha1.KindRecord))
		next()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseSuspended))
	})

	It("does not move an instance that it has pinned, which would unpin it", func() {
		w.stopBeforeEvents()
		adopter := w.list(cluster.Operation)[0]
		w.Store.Delete(adopter)
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.Store.Put(adopter)
		w.tick()
		Expect(w.revisionOfCart()).To(Equal("redis-a"))
		next()
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
	})

	It("keeps the label by which other policies find a run, because each write in the run repeats it", func() {
		w = newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.tick()
		Expect(w.first().decideTick().Writes).To(ContainElement(WithTransform((*cluster.Object).GetLabels,
			Equal(map[string]string{v1alpha1.LabelInFlight: "true"}))))
	})

	It("is no watch that has written an instance, because that write goes alone", func() {
		w.tick()
		w.add("new", strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1))
		clear(w.written)
		w.watch("new")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1}))
		w.watch("new")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1, v1alpha1.KindRecord: 1}))
	})

	It("is no watch that has rolled an instance back, because the fleet is written by the next", func() {
		w = newWorld()
		w.broken["7.2.10"] = true
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.now = w.now.Add(time.Hour)
		w.watch("cart")
		clear(w.written)
		w.watch("cart")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1}))
		w.watch("cart")
		Expect(w.fleet().Targets).To(HaveExactElements(HaveField("Failures", HaveLen(1))))
	})
})

var _ = Describe("A record that has lost its labels", func() {
	It("keeps the slot of its run", func() {
		w := newWorld("rollout: {maxConcurrent: 1}")
		w.broken["7.2.10"] = true
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.add("next")
		w.tick()
		record, slots := w.list(cluster.Record)[0], w.fleet().Slots
		record.SetLabels(nil)
		w.Store.Put(record)
		w.tick()
		Expect(w.fleet().Slots).To(And(HaveLen(1), Equal(slots)))
		Expect(w.list(cluster.Record)[0].GetLabels()).To(HaveKeyWithValue(v1alpha1.LabelInFlight, "true"))
	})

	It("is found by the tick that fails to create it, and keeps its history", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		record, before := w.list(cluster.Record)[0], w.status("cart")
		record.SetLabels(nil)
		w.Store.Put(record)

		key := report.Key(record)
		w.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}}, status: {
  pipeline: [{step: report, output: {ledger: {sent: [%s]}}}],
  conditions: [{type: Synced, status: "False", reason: ReconcileError, message: "cannot apply desired resource: the object has been modified"}]}}`,
			pipeline.LabelCronOperation, pipeline.TickName("redis"), key))
		w.tick()
		Expect(w.list(cluster.Record)[0].GetLabels()).To(HaveKeyWithValue(v1alpha1.LabelPolicy, "redis"))
		Expect(w.status("cart").History).To(And(HaveLen(1), Equal(before.History)))
	})
})

var _ = Describe("An instance that changes faster than an Operation", func() {
	busyTick := func(w *world, name string) {
		w.tickWithOutcome(func() { w.patch(name, fmt.Sprintf("status: {heartbeat: %d}", w.now.Unix())) })
	}

	It("is not upgraded, and its record says why", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		for range 6 {
			busyTick(w, "cart")
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseApplying), say("changes so often")))
		for range 50 {
			busyTick(w, "cart")
		}
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWriteRejected), say("changes so often"), HaveField("Version.Current", "7.2.8")))
	})
})
