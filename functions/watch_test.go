package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The watch after a run", func() {
	It("holds a crash in the last wave against the target", func() {
		w := newDefaultWorld(reporting("7.2.10"), readmeWaves)
		w.addMany("db", 3)
		w.settle()
		last := w.on("7.2.8")[0]
		w.after(25 * time.Hour)
		w.now = w.now.Add(3 * time.Hour)
		w.broken[last] = true
		w.during(5 * time.Minute)
		Expect(w.status(last)).To(And(wait(v1alpha1.ReasonUnhealthyInSoak), say("in the watch of 7.2.10")))
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", Not(BeEmpty()))))
	})

	It("does not take a release that has brought all down for an outage", func() {
		w := newWorld(offering("7.2.10"))
		w.addMany("db", 5)
		w.crashAfter(45 * time.Minute)
		w.during(time.Hour)
		Expect(w.fleet()).To(And(HaveField("Outage", BeNil()), HaveField("Counts.UpToDate", BeZero()), HaveField("Targets", ContainElement(HaveField("Failures", HaveLen(5))))))
	})

	DescribeTable("halts the target, and says that it may be an outage only where no control can tell", func(down, controls int, says bool) {
		w := newWorld(offering("7.2.10"))
		upgraded := w.addMany("db", 4)
		w.addMany("new", controls, "spec: {version: 7.2.10}")
		w.settle()
		for _, name := range upgraded[:down] {
			w.broken[name] = true
		}
		w.during(5 * time.Minute)
		halted := w.fleet().Targets[0].Halted
		Expect(halted).NotTo(BeEmpty())
		Expect(strings.Contains(halted, "too few others were left to tell a bad release from an outage")).To(Equal(says))
	},
		Entry("after a finished rollout", 4, 0, true),
		Entry("beside healthy controls", 4, 3, false),
		Entry("where few are down", 2, 0, false))

	It("counts a crash in the watch that a tick sees only after its end", func() {
		w := newWorld(offering("7.2.10"))
		w.add("cart")
		w.settle()
		w.broken["cart"] = true
		w.react()
		w.now = w.now.Add(3 * day)
		w.during(5 * time.Minute)
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonUnhealthyInSoak))
	})

	It("gives a restart the time that a run has, once the tenant has edited the spec", func() {
		w := newWorld(offering("7.2.10"))
		w.add("cart")
		w.settle()
		w.patch("cart", "spec: {replicas: 2}")
		w.broken["cart"] = true
		w.during(10 * time.Minute)
		Expect(w.fleet()).To(beUnhalted())
		w.during(10 * time.Minute)
		Expect(w.fleet()).NotTo(beUnhalted())
	})

	It("does not blame the release for an instance that its tenant has scaled to zero", func() {
		w := newWorld(offering("7.2.10"))
		w.add("cart")
		w.settle()
		w.patch("cart", "spec: {replicas: 0}")
		w.broken["cart"] = true
		w.during(time.Hour)
		Expect(w.fleet()).To(beUnhalted())
	})

	It("lasts until an inconclusive change arrives", func() {
		w := newDefaultWorld()
		w.add("cart")
		w.settle()
		w.now = w.now.Add(3 * day)
		w.broken["cart"] = true
		w.during(20 * time.Minute)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonVerificationFailed), say("Ready is False")))
	})

	DescribeTable("ends, and then an instance only says that it is unhealthy", func(verify string, later time.Duration) {
		w := newWorld(offering("7.2.10"), verify)
		w.add("cart")
		w.settle()
		w.now = w.now.Add(later)
		w.broken["cart"] = true
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonUnhealthy), say("Ready is False")))
		Expect(w.fleet()).To(And(beUnhalted(), HaveField("Counts.Unhealthy", BeEquivalentTo(1))))
	}, Entry("after a day", "verify: null", day), Entry("at once with watchFor: 0s", "verify: {watchFor: 0s}", time.Minute))

	const undoing = "rollout: {maxConcurrent: 100%%, onSoakFailure: Rollback, waves: [{name: %s, soak: 1h}]}"

	DescribeTable("undoes nothing once the soak is over", func(later time.Duration, first, then func(*world)) {
		w := newWorld(offering("7.2.10"), fmt.Sprintf(undoing, "rest"))
		all := w.addMany("db", 3)
		w.settle()
		first(w)
		w.after(later)
		w.broken[all[0]] = true
		w.during(5 * time.Minute)
		then(w)
		w.during(10 * time.Minute)
		Expect(w.on("7.2.10")).To(Equal(all))
	},
		Entry("in the watch", 2*time.Hour, func(*world) {}, func(*world) {}),
		Entry("when the wave is renamed", 200*day, func(*world) {}, func(w *world) { w.edit(fmt.Sprintf(undoing, "everyone")) }),
		Entry("when the fleet is lost", 200*day, func(*world) {}, func(w *world) { w.Store.Delete(w.list(cluster.Fleet)[0]) }),
		Entry("under a halt from before the end of the soak", 60*day, func(w *world) { w.decide("halt: [{reason: audit}]") }, func(*world) {}),
	)
})

var _ = Describe("The last change", func() {
	const restorable = `backup: {k8up: {paths: "['/data/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}}`

	It("is on the record with its backup, its soak and its watch", func() {
		w := newDefaultWorld(reporting("7.2.10"), restorable)
		w.add("cart")
		w.settle()
		s := w.status("cart")
		end := s.History[0].FinishedAt.Time
		Expect(s.LastChange).To(And(HaveField("To.Version", "7.2.10"), HaveField("Backup", s.History[0].Backup),
			HaveField("SoakEndsAt.Time", BeTemporally("==", end.Add(time.Hour))), HaveField("WatchEndsAt.Time", BeTemporally("==", end.Add(day)))))
	})

	DescribeTable("can be undone after failed backups have filled the history", func(stored bool) {
		w := newWorld(offering("7.2.9"), restorable)
		w.add("cart")
		w.settle()
		before := w.status("cart").History[0].Backup.Name
		if record := (&cluster.Object{Object: Unpacked(w.recordObject("cart"))}); !stored {
			unstructured.RemoveNestedField(record.Object, "status", "lastChange")
			w.Store.Put(record)
		}
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "bucket full") }
		w.edit(offering("7.2.9", "7.2.10"))
		for range 11 {
			w.after(2 * time.Hour)
		}
		Expect(w.status("cart").History).To(HaveEach(HaveField("Outcome", v1alpha1.OutcomeBackupFailed)))
		w.edit(offering("7.2.9"))
		w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/data") }
		w.request("{rollback: {}, instances: [cart/cart]}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.request("{name: data, restore: {confirm: cart}, instances: [cart/cart]}")
		w.settle()
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("RestoredFrom.Name", before)))
	}, Entry("from its own field", true), Entry("on a record of an earlier release", false))
})

var _ = Describe("A revert", func() {
	// revertAfter plays Git, and an old version that cannot read what the new one wrote.
	revertAfter := func(w *world, after time.Duration) (reverted map[string]bool) {
		took, reverted := map[string]time.Time{}, map[string]bool{}
		w.others = func() {
			for _, name := range w.on("7.2.10") {
				if took[name].IsZero() {
					took[name] = w.now
				}
				if w.now.Sub(took[name]) >= after {
					w.patch(name, "spec: {version: 7.2.8}")
					w.broken[name], reverted[name] = true, true
				}
			}
		}
		return reverted
	}

	DescribeTable("halts the target, and the old value is verified", func(version string, after time.Duration) {
		w := newDefaultWorld(version)
		w.addMany("db", 4)
		reverted := revertAfter(w, after)
		w.during(after + 30*time.Minute)
		w.after(3 * time.Hour)
		Expect(reverted).To(HaveLen(1))
		for name := range reverted {
			Expect(w.status(name)).To(And(beIn(v1alpha1.PhaseFailed), say("Ready is False")))
		}
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), say("put back")))
	},
		Entry("in the run", offering("7.2.10"), 4*time.Minute),
		Entry("after a run that was inconclusive", offering("7.2.10"), 25*time.Minute),
		Entry("in the soak", reporting("7.2.10"), 10*time.Minute),
	)

	It("is the instance's own affair once another has kept the target", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 2)
		w.during(10 * time.Minute)
		second := w.on("7.2.8")[0]
		w.during(70 * time.Minute)
		w.patch(second, "spec: {version: 7.2.8}")
		w.settle()
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonReverted), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeReverted, v1alpha1.OutcomeSucceeded)))
		Expect(w.fleet()).To(beUnhalted())
	})
})
