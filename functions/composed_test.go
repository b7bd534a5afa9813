package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("A composite over a StatefulSet, under the smallest policy", func() {
	// composing has the set run the composite's version, unless it follows nothing. Ready gives its ready pods by version.
	composing := func(follows bool, ready map[string]int) *world {
		w := newDefaultWorld(offering("7.2.10"))
		w.add("cart", "spec: {crossplane: {resourceRefs: [{apiVersion: apps/v1, kind: StatefulSet, name: cart}]}}")
		w.others = func() {
			version := map[bool]string{true: w.version("cart"), false: "7.2.8"}[follows]
			w.Store.Put(parse(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: cart, name: cart}, spec: {replicas: 3, template: {image: %q}},
  status: {observedGeneration: 99, replicas: 3, updatedReplicas: 3, readyReplicas: %d}}`, version, ready[version]))
		}
		w.react()
		w.settle()
		return w
	}

	It("succeeds once the set has replaced its pods", func() {
		Expect(composing(true, map[string]int{"7.2.8": 3, "7.2.10": 3}).status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("is rolled back if none of them is ready", func() {
		Expect(composing(true, map[string]int{"7.2.8": 3}).status("cart")).To(beRolledBack())
	})

	It("halts the target if they fail in its soak, although the composite stays Ready", func() {
		ready := map[string]int{"7.2.8": 3, "7.2.10": 3}
		w := composing(true, ready)
		w.now = w.now.Add(40 * time.Minute)
		ready["7.2.10"] = 0
		w.during(5 * time.Minute)
		w.after(2 * day)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthyInSoak), say("0 of 3 pods ready")))
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", Not(BeEmpty()))))
	})

	It("is not rolled back, and halts nothing, if its tenant scales it to zero in the run", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.add("cart", "spec: {crossplane: {resourceRefs: [{apiVersion: apps/v1, kind: StatefulSet, name: cart}]}}")
		ready := 3
		w.others = func() {
			w.Store.Put(parse(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: cart, name: cart}, spec: {replicas: 3},
  status: {observedGeneration: 99, replicas: 3, updatedReplicas: 3, readyReplicas: %d}}`, ready))
		}
		w.react()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", "spec: {replicas: 0}")
		ready = 0
		w.during(time.Hour)
		Expect(w.status("cart")).To(And(beInconclusive(), say("scaled to zero"), HaveField("Version.Current", "7.2.10")))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("is inconclusive if the version never reaches the set", func() {
		Expect(composing(false, map[string]int{"7.2.8": 3}).status("cart")).To(beInconclusive())
	})

	It("is not written to if pods were missing before", func() {
		w := composing(true, map[string]int{"7.2.8": 1})
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthy), say("1 of 3 pods ready")))
	})
})

var _ = Describe("A revision that removes a composed resource", func() {
	It("is halted whatever haltAfter says, until a resume accepts removals of that kind", func() {
		w := newDefaultWorld("{version: null, revision: {}}", "rollout: {maxConcurrent: 1, haltAfter: 5, waves: [{name: all}]}")
		w.revision("redis-a", 1, 30*day, "")
		w.revision("redis-b", 2, 20*day, "")
		const service, bucket = "{apiVersion: v1, kind: Service, name: s}", "{apiVersion: s3.example.org/v1, kind: Bucket, name: data}"
		all := w.addMany("db", 3, pinnedTo("redis-a"), "spec: {crossplane: {resourceRefs: ["+service+", "+bucket+"]}}")
		moved := func() (names []string) {
			for _, name := range all {
				if cluster.Machinery(w.instance(name), "compositionRevisionRef", "name") == "redis-b" {
					names = append(names, name)
				}
			}
			return names
		}
		w.others = func() {
			for _, name := range moved() {
				if refs, _ := cluster.Machinery(w.instance(name), "resourceRefs").([]any); len(refs) > 1 {
					w.patch(name, "spec: {crossplane: {resourceRefs: ["+service+"]}}")
				}
			}
		}
		w.during(30 * time.Minute)
		Expect(moved()).To(HaveLen(1))
		Expect(w.status(moved()[0])).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonResourcesRemoved), say("Bucket.s3.example.org data")))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), say("Bucket.s3.example.org")))

		w.decide("resume: [{target: redis-b, at: %q}]", text.Time(w.now))
		w.during(30 * time.Minute)
		Expect(w.fleet().Counts.UpToDate).To(BeEquivalentTo(3))
	})
})
