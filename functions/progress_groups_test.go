package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A primary whose window comes after the next release", func() {
	const (
		onMondays   = "Mon 12:00+4h"
		onTuesdays  = "Tue 12:00+4h"
		onThursdays = "Thu 12:00+4h"
	)
	var w *world
	BeforeEach(func() {
		w = newWorld(offering("7.2.9"), spreading("", byPair))
		w.addPair("cart", annotation("window", onMondays))
		w.patch("cart-primary", annotation("window", onThursdays))
	})

	It("takes what its replica runs, week after week", func() {
		released := []string{"7.2.9", "7.2.10", "7.2.11", "7.2.12"}
		for week := range 3 {
			w.now = monday.Add(time.Duration(week) * 7 * day)
			w.settle()
			w.edit(offering(released[:week+2]...))
			w.after(3 * day)
			Expect([]string{w.version("cart-replica"), w.version("cart-primary")}).To(HaveEach(released[week]))
		}
	})

	It("takes what its replica runs while a major version waits for an approval", func() {
		w.edit(offeringWith("allow: Major", "7.2.9 8.0.0"), spreading(", waves: [{name: all, approvalFor: Major}]", byPair))
		w.settle()
		w.edit(offeringWith("allow: Major", "7.2.9 7.2.10 8.0.0"))
		w.after(3 * day)
		Expect([]string{w.version("cart-replica"), w.version("cart-primary")}).To(HaveEach("7.2.9"))
	})

	It("takes what the slowest of its replicas runs", func() {
		w.add("cart-second", "spec: {pair: cart, role: replica}", annotation("window", onTuesdays))
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		w.after(day)
		w.edit(offering("7.2.9", "7.2.10", "7.2.11"))
		w.after(2 * day)
		Expect([]string{w.version("cart-replica"), w.version("cart-second")}).To(HaveExactElements("7.2.9", "7.2.10"))
		Expect(w.route("cart-primary")).To(HaveExactElements("7.2.9"))
	})

	It("takes nothing while its replica has taken nothing", func() {
		w.now = w.now.Add(day)
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		w.after(2 * day)
		Expect(w.status("cart-primary")).To(And(wait(v1alpha1.ReasonEarlierInGroup), HaveField("History", BeEmpty())))
	})

	It("does not take what its replica runs once that is halted", func() {
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		w.decide("halt: [{target: 7.2.9, reason: it loses data}]")
		w.after(3 * day)
		Expect([]string{w.version("cart-replica"), w.version("cart-primary")}).To(HaveExactElements("7.2.9", "7.2.8"))
	})
})

var _ = It("A replica whose backups keep failing is named by the fleet, because its primary waits for it", func() {
	w := newWorld(offering("7.2.10"), spreading("", byPair), withStop)
	w.addPair("cart")
	w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space left") }
	w.settle()
	Expect(w.status("cart-primary")).To(wait(v1alpha1.ReasonEarlierInGroup))
	Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("cart-replica/cart-replica")))
})

var _ = DescribeTableSubtree("A member that is down", func(spread string, held v1alpha1.Reason) {
	const hibernating = `suspendWhen: [{reason: hibernated, expression: "instance.spec.?hibernated.orValue(false)"}]`
	takeDown := func(patch string) *world {
		GinkgoHelper()
		w := newWorld(offering("7.2.8"), spreading("", spread), hibernating)
		w.addPair("cart")
		w.settle()
		w.patch("cart-replica", patch)
		w.broken["cart-replica"] = true
		w.react()
		w.edit(offering("7.2.10"))
		w.settle()
		return w
	}

	DescribeTable("on purpose holds nobody", func(patch string) {
		w := takeDown(patch)
		Expect(w.status("cart-primary")).To(beUpToDateOn("7.2.10"))
		Expect(w.version("cart-replica")).To(Equal("7.2.8"))
		Expect(w.fleet().Reason).To(BeEmpty())
	},
		Entry("by suspendWhen", "spec: {hibernated: true}"),
		Entry("by a pause", `metadata: {annotations: {crossplane.io/paused: "true"}}`),
		Entry("with no replicas", "spec: {replicas: 0}"),
		Entry("while it is deleted", `metadata: {deletionTimestamp: "2027-03-01T12:00:00Z"}`),
	)

	It("by ill health holds the others, and the fleet names it", func() {
		w := takeDown("{}")
		w.after(2 * time.Hour)
		Expect(w.status("cart-primary")).To(And(wait(held), HaveField("Version.Current", "7.2.8")))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("cart-replica")))
		clear(w.broken)
		w.react()
		w.after(time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(2))
		Expect(w.fleet().Reason).To(BeEmpty())
	})
},
	Entry("in a group with one place", "{name: pair, by: instance.spec.pair}", v1alpha1.ReasonGroupBusy),
	Entry("and first in its group's order", strings.Replace(byPair, "{", "{maxConcurrent: 2, ", 1), v1alpha1.ReasonEarlierInGroup),
)
