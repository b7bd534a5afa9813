package functions_test

import (
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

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

	It("is written there, verified by that object's conditions, and rolled back there", func() {
		compose("cart", "chart", "cart")
		compose("elsewhere", "namesake", "cart")
		w.until("cart", And(beIn(v1alpha1.PhaseVerifying), say("Release chart: the condition Ready is missing")))
		Expect(cluster.String(get("cart", "chart"), "spec", "version")).To(Equal("7.2.10"))
		w.until("cart", HaveField("Run.RolledBackAt", Not(BeNil())))
		w.reconcile(get("cart", "chart"))
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		Expect(w.written).To(And(HaveKeyWithValue("Release", 2), Not(HaveKey("Redis"))))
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

	It("leaves a suspended instance alone, and does not fight Git", func() {
		w := newWorld("{version: null, revision: {adopt: true}}")
		w.revision("redis-a", 1, day, "")
		w.add("cart", following)
		w.add("suspended", following, annotation("suspend", "true"))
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
