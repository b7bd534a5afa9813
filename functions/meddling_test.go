package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("The object that has an instance's version", func() {
	var w *world
	chart := func() *cluster.Object {
		return Must(w.Store.Get(v1alpha1.TypeRef{APIVersion: "helm.example.org/v1", Kind: "Release"}, "cart", "chart"))
	}
	setVersion := func(version string) {
		o := chart()
		cluster.Set(o, version, "spec", "version")
		w.Store.Put(o)
	}
	follow := func(matcher OmegaMatcher) {
		GinkgoHelper()
		w.until("cart", WithTransform(func(s v1alpha1.RecordStatus) v1alpha1.RecordStatus {
			w.reconcile(chart())
			return s
		}, matcher))
	}
	BeforeEach(func() {
		w = newWorld("related: [{name: release, apiVersion: helm.example.org/v1, kind: Release}]", strings.Replace(offering("7.2.10"), "{", "{object: release, ", 1))
		w.add("cart")
		w.Store.Put(parse(`{apiVersion: helm.example.org/v1, kind: Release,
  metadata: {namespace: cart, name: chart, labels: {crossplane.io/composite: cart}}, spec: {version: 7.2.8}}`))
	})

	It("starts a run of its own with each change that someone else makes", func() {
		follow(beUpToDateOn("7.2.10"))
		setVersion("7.2.11")
		w.tick()
		first := w.status("cart").Run.ID
		setVersion("7.2.12")
		w.tick()
		Expect(w.status("cart").Run).To(And(HaveField("To.Version", "7.2.12"), HaveField("ID", Not(Equal(first)))))
	})

	It("is not that of a new instance of the same name", func() {
		o, old := chart(), w.instance("cart")
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(old, old.GroupVersionKind())})
		w.Store.Put(o)
		follow(beIn(v1alpha1.PhaseVerifying))
		w.Store.Delete(old)
		w.add("cart")
		w.tick()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidVersion), say("was not found"), HaveField("History", BeEmpty())))
	})

	// restoreWithoutChart returns the object that has yet to come back.
	restoreWithoutChart := func() *cluster.Object {
		o := chart()
		w.Store.Delete(o)
		w.restoreCluster(true)
		return o
	}

	It("may come back from a backup later than the record", func() {
		w.broken["7.2.10"] = true
		follow(haveOutcomes(v1alpha1.OutcomeRolledBack))
		late := restoreWithoutChart()
		w.settle()
		w.Store.Put(late)
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Blocked", halting("7.2.10"))))
	})

	It("keeps no run past its deadline if it never comes back from the backup", func() {
		follow(beIn(v1alpha1.PhaseVerifying))
		restoreWithoutChart()
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("was not found")))
	})
})

var _ = Describe("A restore in place", func() {
	var w *world
	replicas := func() any { return cluster.Field(w.instance("cart"), "spec", "replicas") }
	reach := func(step v1alpha1.RestoreStep) {
		GinkgoHelper()
		w.until("cart", Satisfy(func(s v1alpha1.RecordStatus) bool {
			return s.Run != nil && s.Run.Restore != nil && s.Run.Restore.Step == step
		}))
	}
	BeforeEach(func() {
		w = newWorld(withStop, "suspendWhen: null")
		w.add("cart")
		w.settle()
		w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}"))
	})

	DescribeTable("keeps the value that someone gives the stop field", func(step v1alpha1.RestoreStep) {
		reach(step)
		w.patch("cart", "spec: {replicas: 3}")
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
		Expect(replicas()).To(BeEquivalentTo(3))
	},
		Entry("just before the stop", v1alpha1.RestoreStopping),
		Entry("just before the start", v1alpha1.RestoreStarting),
	)

	It("is not run again after the loss of its record, which then says what may have happened", func() {
		reach(v1alpha1.RestoreCopying)
		w.tick()
		w.Store.Delete(w.list(cluster.Record)[0])
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("may be stopped")))
		Expect(w.written).To(HaveKeyWithValue("Restore", 1))

		w.request(fmt.Sprintf("{name: again, instances: [cart/cart], skip: [Backup], restore: {confirm: cart, backup: %s}}", w.list(policy.K8upBackup)[0].GetName()))
		w.settle()
		Expect(w.status("cart").History[0]).To(say("set that field, and restore again"))
	})

	It("that has left the service stopped stays Failed through a retry, also once the policy has no backup", func() {
		reach(v1alpha1.RestoreCopying)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
		w.settle()
		w.edit("backup: null")
		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))
		w.patch("cart", "spec: {replicas: 1}")
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate))
	})

	DescribeTable("that has left the service stopped stays Failed after a change of its version", func(broken bool) {
		reach(v1alpha1.RestoreCopying)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
		w.settle()
		w.broken["7.2.11"] = broken
		w.patch("cart", "spec: {version: 7.2.11}")
		w.settle()
		Expect(w.status("cart").History[0].Kind).To(Equal(v1alpha1.RunExternal))
		clear(w.broken)
		for range 10 {
			w.tick()
		}
		Expect(replicas()).To(BeEquivalentTo(0))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("may be stopped")))
	},
		Entry("that passes", false),
		Entry("that fails", true),
	)
})
