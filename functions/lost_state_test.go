package functions_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// haltedWorld has four instances and one slot. The first to take 7.2.9 was rolled back, which has halted it.
func haltedWorld(specs ...string) (w *world, failed string, others []string) {
	GinkgoHelper()
	w = newWorld(append([]string{offering("7.2.8", "7.2.9"), "rollout: {maxConcurrent: 1}"}, specs...)...)
	all := w.addMany("db", 4)
	w.broken["7.2.9"] = true
	w.settle()
	for _, name := range all {
		if len(w.status(name).History) > 0 {
			failed = name
		} else {
			others = append(others, name)
		}
	}
	Expect(w.status(failed)).To(wait(v1alpha1.ReasonRolledBack))
	Expect(others).To(HaveLen(3))
	// From here on 7.2.9 would succeed, so any write of it shows.
	w.broken["7.2.9"], w.written = false, map[string]int{}
	return w, failed, others
}

// resume is rollout resume.
func (w *world) resume(target string) (halt.Resumption, error) {
	GinkgoHelper()
	object := Must(w.Store.Get(cluster.Fleet, "", "redis"))
	fleet := Must(cluster.As[v1alpha1.MaintenanceFleet](object))
	done, err := halt.Resume(Must(cluster.As[v1alpha1.MaintenancePolicy](w.list(cluster.Policy)[0])), fleet, target, v1alpha1.Signature{}, w.now)
	if err == nil {
		Expect(cluster.SetJSON(object, "spec", fleet.Spec)).To(Succeed())
		w.Store.Put(object)
	}
	return done, err
}

// retry is rollout retry.
func (w *world) retry(name string) {
	object := Must(w.Store.Get(cluster.Fleet, "", "redis"))
	cluster.Set(object, []any{map[string]any{"instance": names.Key(name, name), "at": text.Time(w.now)}}, "spec", "retry")
	w.Store.Put(object)
}

func (w *world) deleteRecord(name string) {
	w.Store.Delete(Must(w.Store.Get(cluster.Record, name, names.Record("redis", name))))
}

// restoreCluster creates the instances, the records and the fleet anew, as a backup tool does.
func (w *world) restoreCluster(withStatus bool) {
	for _, t := range []v1alpha1.TypeRef{redis, cluster.Record, cluster.Fleet} {
		for _, o := range w.list(t) {
			w.Store.Delete(o)
			o.SetUID("")
			o.SetOwnerReferences(nil)
			o.SetCreationTimestamp(metav1.NewTime(w.now))
			if !withStatus {
				delete(o.Object, "status")
			}
			w.Store.Put(o)
		}
	}
	w.react()
}

func (w *world) stampByAnotherPolicy(name string, direction plan.Direction) {
	w.patch(name, annotation("last-write", "ba9876543210/"+string(direction)))
	w.Store.Put(parse(`{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: tls}, spec: {instances: {apiVersion: db.example.org/v1, kind: Redis}}}`,
		v1alpha1.APIVersion))
	w.Store.Put(parse(`{apiVersion: %s, kind: MaintenanceRecord, metadata: {namespace: %[2]s, name: tls.%[2]s},
  status: {history: [{id: ba9876543210, startedAt: %[3]q}]}}`, v1alpha1.APIVersion, name, text.Time(w.now)))
}

// dropFailureUIDs leaves the fleet as a release without that field has stored it.
func (w *world) dropFailureUIDs() {
	GinkgoHelper()
	status, fleet := w.fleet(), w.list(cluster.Fleet)[0]
	failed := status.Targets[len(status.Targets)-1].Failures
	Expect(failed).To(ConsistOf(HaveField("UID", Not(BeEmpty()))))
	failed[0].UID = ""
	Expect(cluster.SetJSON(fleet, "status", status)).To(Succeed())
	w.Store.Put(fleet)
}

func halting(target string) OmegaMatcher { return ConsistOf(HaveField("Target", target)) }

var _ = Describe("A halt", func() {
	It("holds while the source drops its target and lists it again, even if the instance that failed is gone", func() {
		w, failed, others := haltedWorld()
		w.Store.Delete(w.instance(failed))
		w.deleteRecord(failed)
		w.edit(offering("7.2.8"))
		w.settle()
		w.edit(offering("7.2.8", "7.2.9"))
		w.settle()
		Expect(w.status(others[0])).To(wait(v1alpha1.ReasonRolloutHalted))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("of a target that was rolled back on request does so too", func() {
		w := newWorld(offering("7.2.9"))
		w.add("cart")
		w.settle()
		w.request("rollback: {target: 7.2.9}")
		w.settle()
		w.edit(offering("7.2.8"))
		w.settle()
		w.edit(offering("7.2.9"))
		w.add("later")
		w.settle()
		Expect(w.status("later")).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("of the whole policy is lifted alone, and the answer names what stays halted", func() {
		w, _, others := haltedWorld()
		w.decide("halt: [{reason: lunch}]")
		Expect(w.resume("7.2.9")).Error().To(MatchError(ContainSubstring("to lift that first, run: kubectl maintenance rollout resume redis")))
		Expect(w.resume("")).To(And(HaveField("Lifted", halting("")), HaveField("Left", halting("7.2.9"))))
		w.settle()
		Expect(w.written).NotTo(HaveKey("Redis"))

		Expect(w.resume("7.2.9")).To(And(HaveField("Lifted", halting("7.2.9")), HaveField("Left", BeEmpty())))
		w.settle()
		Expect(w.status(others[0])).To(beUpToDateOn("7.2.9"))
		Expect(w.resume("")).Error().To(MatchError("no target of policy redis is halted"))
	})

	DescribeTable("in the policy is never lifted, and forgives nothing beneath it", func(halt, typed string) {
		w, _, _ := haltedWorld()
		w.edit(fmt.Sprintf("rollout: {halt: [%s]}", halt))
		Expect(w.resume(typed)).Error().To(MatchError(ContainSubstring("spec.rollout.halt")))
	},
		Entry("of all targets", "{reason: audit}", ""),
		Entry("of all targets, with one named", "{reason: audit}", "7.2.9"),
		Entry("of the named target", "{target: 7.2.9}", "7.2.9"),
		Entry("of the target that has also failed", "{target: 7.2.9}", ""))
})

var _ = Describe("A fleet that has lost its status", func() {
	beLost := HaveField("Reason", v1alpha1.ReasonStateLost)

	It("starts nothing until it is resumed, and then still halts what has failed", func() {
		w, _, others := haltedWorld()
		w.edit(offering("7.2.8", "7.2.9", "7.4.1"))
		w.add("other-line", "spec: {version: 7.4.0}")
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.settle()
		Expect(w.fleet()).To(And(beLost, say("run: kubectl maintenance rollout resume redis")))
		Expect(w.status("other-line")).To(wait(v1alpha1.ReasonStateLost))
		Expect(w.written).NotTo(HaveKey("Redis"))

		Expect(w.resume("")).To(And(HaveField("Lifted", ConsistOf(beLost)), HaveField("Left", halting("7.2.9"))))
		w.settle()
		Expect(w.status("other-line")).To(beUpToDateOn("7.4.1"))
		Expect(w.status(others[0])).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("forgives nothing when the offered resume is run twice", func() {
		w, _, _ := haltedWorld()
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.settle()
		Expect(w.resume("")).To(HaveField("Lifted", HaveLen(1)))
		Expect(w.resume("")).To(And(HaveField("Lifted", BeEmpty()), HaveField("Left", halting("7.2.9"))))
	})

	It("can be resumed under a halt in the policy, which stays", func() {
		w, _, _ := haltedWorld()
		w.edit("rollout: {halt: [{}]}")
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.settle()
		Expect(w.resume("")).To(And(HaveField("Lifted", ConsistOf(beLost)), HaveField("Left", And(HaveLen(2), HaveEach(HaveField("Offers", Not(ContainElement(HaveField("OnlyReads", false)))))))))
	})

	DescribeTable("halts again a target that was rolled back on request, whatever haltAfter is", func(reached OmegaMatcher) {
		w := newWorld(offering("7.2.9"), "rollout: {haltAfter: 3}")
		w.add("cart")
		w.settle()
		w.request("rollback: {target: 7.2.9}")
		w.until("cart", reached)
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.settle()
		Expect(w.resume("")).To(HaveField("Left", halting("7.2.9")))
	},
		Entry("after the rollback", wait(v1alpha1.ReasonRolledBack)),
		Entry("during it", say("verifying")))

	It("is noticed where a person had halted a target before any run, and halts that again", func() {
		w := newWorld(onSundays)
		w.add("cart")
		w.settle()
		w.decide("halt: [{target: 7.2.10}]")
		w.settle()
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.settle()
		Expect(w.resume("")).To(And(HaveField("Lifted", ConsistOf(beLost)), HaveField("Left", halting("7.2.10"))))
	})

	DescribeTable("is noticed whatever comes first", func(first func(w *world, name string)) {
		w, _, others := haltedWorld()
		w.restoreCluster(false)
		first(w, others[0])
		w.settle()
		Expect(w.fleet()).To(beLost)
		Expect(w.written).NotTo(HaveKey("Redis"))
	},
		Entry("a tick", func(*world, string) {}),
		Entry("a watch", func(w *world, name string) { w.watch(name) }),
		Entry("a hotfix", func(w *world, _ string) { w.request("hotfix: {versions: [7.2.9]}") }),
		Entry("a tick that finds the policy invalid", func(w *world, _ string) {
			tick := w.tickSpec()
			w.edit("schedule: {windows: [never]}")
			w.apply(tick)
			w.edit("schedule: {always: true}")
		}),
		Entry("a tick that writes only the records", func(w *world, _ string) {
			for _, write := range Must(w.Run(context.Background(), w.tickSpec())).Writes {
				if cluster.TypeOf(write) == cluster.Record {
					Expect(w.Store.Apply(write)).To(Succeed())
				}
			}
		}))

	It("is not excused by the resume of an earlier loss", func() {
		w, _, _ := haltedWorld()
		w.decide("stateLossAccepted: %q", text.Time(w.now.Add(time.Hour)))
		w.restoreCluster(false)
		w.settle()
		Expect(w.fleet()).To(beLost)
	})

	It("keeps the instance that was rolled back away from the target after the resume", func() {
		w, failed, others := haltedWorld()
		w.restoreCluster(false)
		w.settle()
		Expect(w.resume("")).Error().NotTo(HaveOccurred())
		w.settle()
		Expect(w.status(others[0])).To(beUpToDateOn("7.2.9"))
		Expect(w.status(failed)).To(And(wait(v1alpha1.ReasonStateLost), HaveField("Version.Current", "7.2.8")))
	})

	It("still rolls back on request", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.request("{instances: [cart/cart], rollback: {}}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.fleet()).To(beLost)
	})
})

var _ = Describe("A record", func() {
	It("is kept when its instance is restored under a new UID", func() {
		w, failed, _ := haltedWorld(withK8up)
		before := w.status(failed)
		w.restoreCluster(true)
		w.settle()
		before.Conditioned = plan.StandingOf(&before).Show(before.Conditioned, w.recordObject(failed).GetGeneration(), w.now)
		Expect(w.status(failed)).To(Equal(before))
		Expect(cluster.String(Must(w.Store.Get(cluster.Record, failed, names.Record("redis", failed))), "spec", "instance", "uid")).
			To(BeEquivalentTo(w.instance(failed).GetUID()))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("gets an owner only when it is created, since a later one takes the right to delete it", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		Expect(w.list(cluster.Record)[0].GetOwnerReferences()).To(ConsistOf(HaveField("UID", w.instance("cart").GetUID())))
		w.restoreCluster(true)
		w.edit(offering("7.2.11"))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.11"), HaveField("History", HaveLen(2))))
		Expect(w.list(cluster.Record)[0].GetOwnerReferences()).To(BeEmpty())

		By("outliving its instance as a record that counts for nothing")
		w.Store.Delete(w.instance("cart"))
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUnmanaged))
		Expect(w.fleet().Counts.Instances).To(BeZero())
	})

	It("keeps its run and its slot through such a restore", func() {
		w := newWorld("rollout: {maxConcurrent: 1}")
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.restoreCluster(true)
		w.tick()
		Expect(w.fleet().Slots).To(ConsistOf(And(HaveField("ID", w.status("cart").Run.ID), HaveField("UID", w.instance("cart").GetUID()))))
	})

	It("is kept too where the last stamp is another policy's", func() {
		w, failed, _ := haltedWorld()
		w.stampByAnotherPolicy(failed, plan.Forward)
		w.restoreCluster(true)
		w.settle()
		Expect(w.status(failed)).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeRolledBack)))
	})

	It("that is lost leaves an instance that we broke Failed, and then not simply up to date", func() {
		w := newWorld("onFailure: Halt")
		w.add("cart")
		w.broken["7.2.10"] = true
		w.settle()
		w.deleteRecord("cart")
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("its record was lost")))
		w.broken["7.2.10"] = false
		w.until("cart", wait(v1alpha1.ReasonStateLost))
	})

	DescribeTable("starts afresh for a new instance of the same name, whoever stamps it", func(create func(w *world, name string)) {
		w, failed, _ := haltedWorld()
		Expect(w.resume("7.2.9")).Error().NotTo(HaveOccurred())
		w.Store.Delete(w.instance(failed))
		create(w, failed)
		w.now = w.now.Add(time.Minute)
		w.stampByAnotherPolicy(failed, plan.Forward)
		w.settle()
		Expect(w.status(failed)).To(And(beUpToDateOn("7.2.9"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
	},
		Entry("although the API server's clock dates it before the old one's failure", func(w *world, name string) {
			w.now = w.now.Add(-24 * time.Hour)
			w.add(name)
			w.now = w.now.Add(24 * time.Hour)
		}),
		Entry("where the fleet lists the old one's failure without a UID", func(w *world, name string) {
			w.dropFailureUIDs()
			w.add(name)
		}))

	DescribeTable("that is lost holds only its own instance, until a retry", func(before func(w *world, failed string)) {
		w, failed, others := haltedWorld()
		before(w, failed)
		w.deleteRecord(failed)
		Expect(w.resume("7.2.9")).Error().NotTo(HaveOccurred())
		w.settle()
		Expect(w.status(others[0])).To(beUpToDateOn("7.2.9"))
		Expect(w.explain(failed)).To(And(wait(v1alpha1.ReasonStateLost), say("run: kubectl maintenance rollout retry redis "+failed+"/"+failed)))
		Expect(w.fleet().Reason).To(BeEmpty())
		w.retry(failed)
		w.settle()
		Expect(w.status(failed)).To(beUpToDateOn("7.2.9"))
	},
		Entry("by the stamp of its rollback", func(*world, string) {}),
		Entry("by the fleet's list of failures, where a later write has replaced that stamp", func(w *world, failed string) {
			w.patch(failed, annotation("last-write", "0123456789ab/forward"))
		}),
		Entry("by that list also after a restore under new UIDs", func(w *world, failed string) {
			w.restoreCluster(true)
			w.settle()
			w.patch(failed, annotation("last-write", "0123456789ab/forward"))
		}),
		Entry("by that list also where it has no UIDs", func(w *world, failed string) {
			w.patch(failed, annotation("last-write", "0123456789ab/forward"))
			w.dropFailureUIDs()
		}))

	It("that is lost after a rollback on request holds its instance too", func() {
		w := newWorld()
		w.add("cart")
		w.settle()
		w.request("{instances: [cart/cart], rollback: {}}")
		w.settle()
		w.deleteRecord("cart")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonStateLost), HaveField("Version.Current", "7.2.8")))
	})

	It("is not thought lost for a forged stamp on another instance, or for another policy's rollback", func() {
		w, failed, _ := haltedWorld()
		Expect(w.resume("7.2.9")).Error().NotTo(HaveOccurred())
		w.add("forger", annotation("last-write", "0123456789ab/back"))
		w.add("shared")
		w.stampByAnotherPolicy("shared", plan.Back)
		w.settle()
		Expect(w.status("forger")).To(wait(v1alpha1.ReasonStateLost))
		Expect(w.status("shared")).To(beUpToDateOn("7.2.9"))
		Expect(w.status(failed)).To(wait(v1alpha1.ReasonRolledBack))
	})
})
