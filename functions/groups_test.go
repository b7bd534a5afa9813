package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	byPair = `{name: pair, by: "instance.spec.?pair.orValue('')", order: "instance.spec.role == 'replica' ? 0 : 1"}`
	byZone = `{name: zone, by: instance.spec.zone, maxGroups: 1}`
)

func spreading(rest string, spreads ...string) string {
	return "rollout: {maxConcurrent: 100%, spread: [" + strings.Join(spreads, ", ") + "]" + rest + "}"
}

// addPair adds NAME-primary and NAME-replica.
func (w *world) addPair(name string, patches ...string) {
	for _, role := range []string{"primary", "replica"} {
		w.add(name+"-"+role, append([]string{fmt.Sprintf("{metadata: {labels: {role: %[2]s}}, spec: {pair: %[1]s, role: %[2]s}}", name, role)}, patches...)...)
	}
}

func (w *world) expectOneAfter(first, second string) {
	GinkgoHelper()
	Expect(w.status(second).History[0].StartedAt.Time).To(BeTemporally(">=", w.status(first).History[0].FinishedAt.Time))
}

var _ = Describe("A group", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld(offering("7.2.10"), spreading("", byPair))
		w.addPair("cart")
	})

	It("takes its replica first, and its primary once that is healthy, beside other groups", func() {
		w.addPair("shop")
		w.add("alone")
		w.until("cart-replica", beIn(v1alpha1.PhaseVerifying))
		Expect(w.runningOn("7.2.10")).To(Equal(3))
		Expect(w.status("cart-primary")).To(And(wait(v1alpha1.ReasonEarlierInGroup), say(`another member comes first in pair "cart"`)))
		Expect(w.watch("cart-primary")).To(BeZero())
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(5))
		w.expectOneAfter("cart-replica", "cart-primary")
	})

	It("holds a primary whose replica has no readable version", func() {
		w.patch("cart-replica", on("latest"))
		w.react()
		w.settle()
		Expect(w.status("cart-primary")).To(And(wait(v1alpha1.ReasonEarlierInGroup), say("InvalidVersion")))
	})

	It("that is stuck does not hold up later waves", func() {
		w.edit(spreading(", waves: [{name: first, selector: {matchExpressions: [{key: role, operator: Exists}]}}, {name: rest}]", byPair, `{name: tenant, by: "instance.spec.?tenant.orValue('')"}`))
		w.addPair("shop")
		w.patch("cart-replica", "spec: {tenant: a}")
		w.add("ill", "spec: {tenant: a}")
		w.add("later")
		w.broken["ill"] = true
		w.react()
		w.settle()
		Expect([]string{w.version("cart-primary"), w.version("shop-primary"), w.version("later")}).To(HaveExactElements("7.2.8", "7.2.10", "7.2.10"))
	})

	It("keeps its canary in the first wave through a failover", func() {
		w.edit(spreading(", waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]", byPair))
		w.settle()
		w.patch("cart-replica", "spec: {role: primary}")
		w.patch("cart-primary", "spec: {role: replica}")
		w.react()
		w.settle()
		Expect(w.status("cart-replica").Wave).To(Equal("canary"))
		Expect(w.status("cart-primary")).To(wait(v1alpha1.ReasonEarlierWave))
	})

	It("keeps the last healthy member up", func() {
		w.broken["cart-primary"] = true
		w.react()
		w.settle()
		Expect(w.status("cart-replica")).To(And(wait(v1alpha1.ReasonGroupBusy), say("another member is not healthy")))
		w.request("{instances: [cart-primary/cart-primary], hotfix: {versions: [7.2.10]}, skip: [Health, Spread]}")
		w.until("cart-primary", beIn(v1alpha1.PhaseVerifying))
	})

	It("lets an unhealthy member be mended, because it takes no place from itself", func() {
		w.broken["cart-replica"] = true
		w.react()
		w.settle()
		w.request("{hotfix: {versions: [7.2.10]}, skip: [Health]}")
		w.until("cart-replica", beIn(v1alpha1.PhaseVerifying))
		Expect(w.version("cart-primary")).To(Equal("7.2.8"))
	})

	It("is looked at again before the write, and only by a tick", func() {
		w.until("cart-replica", beIn(v1alpha1.PhaseApplying))
		w.broken["cart-primary"] = true
		w.react()
		w.watch("cart-replica")
		w.settle()
		Expect(w.status("cart-replica")).To(And(wait(v1alpha1.ReasonGroupBusy), haveOutcomes(v1alpha1.OutcomeCancelled)))
		Expect(w.runningOn("7.2.10")).To(BeZero())
	})

	It("does not wait for a suspended member that is healthy", func() {
		w.patch("cart-replica", annotation("suspend", "true"))
		w.settle()
		Expect(w.status("cart-primary")).To(beUpToDateOn("7.2.10"))
	})

	It("does not hold a rollback", func() {
		w.settle()
		w.broken["cart-replica"] = true
		w.react()
		w.request("{instances: [cart-primary/cart-primary], rollback: {}}")
		w.settle()
		Expect(w.version("cart-primary")).To(Equal("7.2.8"))
	})

	It("still counts a member that changes its group during its run", func() {
		w.edit(spreading("", `{name: pair, by: instance.spec.pair}`))
		w.until("cart-replica", Not(wait(v1alpha1.ReasonQueued)))
		w.tick()
		first := strings.Split(w.fleet().Slots[0].Instance, "/")[0]
		w.patch(first, "spec: {pair: other}")
		w.tick()
		Expect(w.fleet().Slots).To(HaveLen(1))
	})

	DescribeTable("is held where an expression fails for one member, and other groups go on", func(field string) {
		w.edit(spreading("", strings.Replace(byPair, ".?pair.orValue('')", ".pair", 1)), "suspend: true")
		w.addPair("shop")
		w.settle()
		o := w.instance("cart-primary")
		unstructured.RemoveNestedField(o.Object, "spec", field)
		w.Store.Put(o)
		w.edit("suspend: null")
		w.settle()
		Expect(w.status("cart-primary")).To(And(wait(v1alpha1.ReasonExpressionFailed), say("spec.rollout.spread[0]")))
		Expect(w.status("cart-replica")).To(And(wait(v1alpha1.ReasonGroupBusy), say("one of its members cannot be read")))
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	}, Entry("for its order", "role"), Entry("for its group, which its record still has", "pair"))

	It("does not deadlock with a spread whose order is the opposite", func() {
		w.edit(spreading("", byPair, `{name: other, by: instance.spec.pair, order: "instance.spec.role == 'replica' ? 1 : 0"}`))
		w.settle()
		w.expectOneAfter("cart-replica", "cart-primary")
	})

	It("yields to waves by selector that contradict its order", func() {
		w.edit(spreading(", waves: [{name: first, selector: {matchLabels: {role: primary}}}]", byPair))
		w.settle()
		w.expectOneAfter("cart-primary", "cart-replica")
	})

	It("whose replica needs a person does not hold up later waves", func() {
		w.edit(spreading(", waves: [{name: first, selector: {matchLabels: {wave: canary}}}]", byPair))
		w.addPair("stuck", inCanary)
		w.addPair("fine", inCanary)
		w.patch("stuck-replica", annotation("window", "never"))
		w.during(30 * time.Minute)
		Expect(w.status("stuck-primary")).To(wait(v1alpha1.ReasonEarlierInGroup))
		Expect(w.status("cart-primary")).To(beUpToDateOn("7.2.10"))
	})
})

var _ = Describe("Groups", func() {
	It("take turns under maxGroups, each with all its members at once", func() {
		w := newWorld(offering("7.2.10"), spreading("", byZone))
		a, b := w.addMany("a", 3, "spec: {zone: a}"), w.addMany("b", 3, "spec: {zone: b}")
		for w.runningOn("7.2.10") == 0 {
			w.tick()
		}
		Expect(w.runningOn("7.2.10")).To(Equal(3))
		Expect(w.version(a[0])).NotTo(Equal(w.version(b[0])))
		Expect(w.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonGroupBusy, int32(3)))
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(6))
	})

	It("may have a share of their members in runs", func() {
		w := newWorld(offering("7.2.10"), spreading("", "{name: tenant, by: instance.spec.tenant, maxConcurrent: 25%}"))
		w.addMany("big", 5, "spec: {tenant: big}")
		w.addMany("small", 2, "spec: {tenant: small}")
		for w.runningOn("7.2.10") == 0 {
			w.tick()
		}
		Expect(w.runningOn("7.2.10")).To(Equal(3))
	})

	It("give a wave with a size their first members, from different groups", func() {
		w := newWorld(offering("7.2.10"), "rollout: {waves: [{name: canary, size: 4}]}", "suspend: true")
		for i := range 12 {
			w.addPair(fmt.Sprint("p", i), fmt.Sprintf("spec: {zone: z%d}", i%4))
		}
		w.settle()
		w.edit(spreading(", waves: [{name: canary, size: 4}]", byPair, byZone))
		canaries := func() (all []string) {
			w.settle()
			for _, o := range w.list(redis) {
				if w.status(o.GetName()).Wave == "canary" {
					all = append(all, cluster.String(o, "spec", "role")+" "+cluster.String(o, "spec", "zone"))
				}
			}
			return all
		}
		Expect(canaries()).To(And(HaveLen(4), HaveEach(HavePrefix("replica"))))
		for _, record := range w.list(cluster.Record) {
			w.Store.Delete(record)
		}
		Expect(canaries()).To(ConsistOf("replica z0", "replica z1", "replica z2", "replica z3"))
	})
})
