package functions_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A version on a related object", func() {
	release := v1alpha1.TypeRef{APIVersion: "helm.example.org/v1", Kind: "Release"}
	var w *world
	compose := func(namespace, name, of string) {
		w.Store.Put(parse(`{apiVersion: helm.example.org/v1, kind: Release, metadata: {namespace: %s, name: %s, labels: {crossplane.io/composite: %s}}, spec: {version: 7.2.8}}`, namespace, name, of))
	}
	get := func(namespace, name string) *cluster.Object { return Must(w.Store.Get(release, namespace, name)) }
	BeforeEach(func() {
		w = newWorld("related: [{name: release, apiVersion: helm.example.org/v1, kind: Release}]", strings.Replace(offering("7.2.10"), "{", "{object: release, ", 1))
		w.add("cart")
	})

	versionOf := func(name string) string { return cluster.String(get("cart", name), "spec", "version") }
	// follow ticks until the instance matches, and lets the Release's controller catch up after each tick.
	follow := func(matcher OmegaMatcher) {
		GinkgoHelper()
		w.until("cart", WithTransform(func(s v1alpha1.RecordStatus) v1alpha1.RecordStatus {
			w.reconcile(get("cart", "chart"))
			return s
		}, matcher))
	}

	It("is written there, verified by that object's conditions, and rolled back there", func() {
		compose("cart", "chart", "cart")
		compose("elsewhere", "namesake", "cart")
		w.broken["7.2.10"] = true
		follow(And(beIn(v1alpha1.PhaseVerifying), say("Release chart: Ready is False")))
		Expect(versionOf("chart")).To(Equal("7.2.10"))
		follow(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		Expect(w.written).To(And(HaveKeyWithValue("Release", 2), Not(HaveKey("Redis"))))
	})

	DescribeTable("waits while that object is missing, and still rolls a bad version back", func(phase v1alpha1.Phase, outcome v1alpha1.Outcome) {
		compose("cart", "chart", "cart")
		w.broken["7.2.10"] = true
		follow(beIn(phase))
		chart, current := get("cart", "chart"), w.status("cart").Version.Current
		w.Store.Delete(chart)
		w.tick()
		w.tick()
		Expect(w.status("cart")).To(And(beIn(phase), say("was not found"), HaveField("Version.Current", current), HaveField("History", BeEmpty())))
		w.Store.Put(chart)
		follow(haveOutcomes(outcome))
		Expect(versionOf("chart")).To(Equal("7.2.8"))
		Expect(w.written).NotTo(HaveKey("Redis"))
	},
		Entry(nil, v1alpha1.PhaseApplying, v1alpha1.OutcomeRolledBack),
		Entry(nil, v1alpha1.PhaseVerifying, v1alpha1.OutcomeRolledBack),
		Entry(nil, v1alpha1.PhaseRollingBack, v1alpha1.OutcomeRolledBack),
	)

	It("rolls back its own write, which it could not see until the run was given up", func() {
		compose("cart", "chart", "cart")
		w.broken["7.2.10"] = true
		follow(beIn(v1alpha1.PhaseApplying))
		w.tick()
		chart := get("cart", "chart")
		w.Store.Delete(chart)
		w.settle()
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeCancelled))
		w.Store.Put(chart)
		follow(haveOutcomes(v1alpha1.OutcomeRolledBack, v1alpha1.OutcomeCancelled))
		Expect(versionOf("chart")).To(Equal("7.2.8"))
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", Not(BeEmpty()))))
	})

	It("fails, and writes nothing in its place, if that object never comes back", func() {
		compose("cart", "chart", "cart")
		w.broken["7.2.10"] = true
		follow(beIn(v1alpha1.PhaseVerifying))
		w.Store.Delete(get("cart", "chart"))
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("was not found")))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("keeps a canary whose object has gone in its run, so that the release reaches no other", func() {
		w = newDefaultWorld("related: [{name: release, apiVersion: helm.example.org/v1, kind: Release}]",
			strings.Replace(offering("7.2.10"), "{", "{object: release, ", 1))
		for _, name := range w.addMany("db", 3) {
			compose(name, "chart", name)
			w.reconcile(get(name, "chart"))
		}
		for range 60 {
			w.tick()
			for _, chart := range w.list(release) {
				if cluster.String(chart, "spec", "version") == "7.2.10" && w.status(chart.GetNamespace()).Phase == v1alpha1.PhaseVerifying {
					w.Store.Delete(chart)
				}
			}
		}
		Expect(w.written).To(HaveKeyWithValue("Release", 1))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	It("keeps the slot of an instance whose object has gone in its run, so that the next one waits", func() {
		w.edit("rollout: {maxConcurrent: 1}")
		compose("cart", "chart", "cart")
		follow(beIn(v1alpha1.PhaseVerifying))
		w.Store.Delete(get("cart", "chart"))
		w.add("shop")
		compose("shop", "chart", "shop")
		w.reconcile(get("shop", "chart"))
		w.until("cart", beInconclusive())
		w.during(5 * time.Minute)
		Expect(w.status("shop")).To(wait(v1alpha1.ReasonBudgetFull))
	})

	It("starts no run while that object is unhealthy", func() {
		compose("cart", "chart", "cart")
		w.broken["chart"] = true
		w.reconcile(get("cart", "chart"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthy), say("Release chart: Ready is False"), HaveField("History", BeEmpty())))
	})

	It("stays Failed until that object is healthy", func() {
		w.edit("onFailure: Halt")
		compose("cart", "chart", "cart")
		w.broken["7.2.10"] = true
		follow(beIn(v1alpha1.PhaseFailed))
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed))
		w.broken["7.2.10"] = false
		follow(beUpToDateOn("7.2.10"))
	})

	It("holds the instance while there is none, or more than one", func() {
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidVersion), say("related.release")))
		compose("cart", "a", "cart")
		compose("cart", "b", "cart")
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRelatedAmbiguous))
	})
})

var _ = Describe("Adoption", func() {
	following := strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1)

	It("leaves a paused instance alone, and does not fight Git", func() {
		w := newWorld("{version: null, revision: {adopt: true}}")
		w.revision("redis-a", 1, day, "")
		w.add("cart", following)
		w.add("paused", following, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
		w.settle()
		Expect(cluster.String(w.instance("cart"), "spec", "crossplane", "compositionUpdatePolicy")).To(Equal("Manual"))
		w.patch("cart", following)
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonAdopting), say("out of Git")))
		Expect(w.written["Redis"]).To(Equal(1))
	})
})

var _ = Describe("mode: Observe", func() {
	It("does not hold up a policy that enforces", func() {
		w := newWorld()
		w.add("cart")
		trial := w.list(cluster.Policy)[0]
		trial.SetName("trial")
		cluster.Set(trial, "Observe", "spec", "mode")
		w.Store.Put(trial)
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("writes nothing more for a run that is in flight when it is set", func() {
		w := newWorld()
		w.add("cart")
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.edit("mode: observe")
		clear(w.written)
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("mode: Observe")))
		Expect(slices.Collect(maps.Keys(w.written))).To(ConsistOf(v1alpha1.KindFleet, v1alpha1.KindRecord))
	})
})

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
