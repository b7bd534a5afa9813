package functions_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A calendar's groups", func() {
	var (
		w               *world
		cache, postgres *service
	)
	BeforeEach(func() {
		w = newWorld()
		cache, postgres = w.first(), w.addService("postgres", "Postgres")
		w.add("shop")
		postgres.add("shop")
		w.calendar("company", "spread: [%s]", byTenant)
	})
	both := func(d time.Duration) {
		GinkgoHelper()
		for range d / time.Minute {
			w.tickServices(time.Minute, cache, postgres)
			Expect(cache.status("shop").Run != nil && postgres.status("shop").Run != nil).To(BeFalse(), "both have a run")
		}
	}
	weekly := func(redisWindow, postgresWindow string) {
		cache.edit("schedule: {windows: [" + redisWindow + "]}")
		postgres.edit("schedule: {windows: [" + postgresWindow + "]}")
	}

	It("take a tenant's services one at a time, in the order, and hold no other tenant", func() {
		w.add("blog")
		both(4 * time.Minute)
		Expect(cache.status("shop")).To(And(wait(v1alpha1.ReasonEarlierInGroup),
			say(`policy postgres comes first in tenant "shop" of calendar company, and has something due in this window`)))
		Expect(w.watch("shop")).To(BeZero())
		Expect(cache.status("blog").Run).NotTo(BeNil())
		both(20 * time.Minute)
		Expect(cache.status("shop")).To(And(beUpToDateOn("7.2.10"), haveRunAfter(postgres.status("shop")), HaveField("YieldedAt", BeNil())))
		Expect(append(cache.decideTick().Writes, postgres.decideTick().Writes...)).To(BeEmpty())
	})

	It("take a tenant's instances of one policy one at a time", func() {
		w.calendar("company", `spread: [{name: all, by: "'all'"}]`)
		w.add("blog")
		for range 20 {
			w.tick()
			Expect(len(w.fleet().Slots)).To(BeNumerically("<=", 1))
		}
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	})

	It("keep the order when the later policy ticks first in the window", func() {
		weekly("Tue 02:00-04:00", "Tue 02:00-04:00")
		both(3 * time.Minute)
		w.now = monday.Add(14 * time.Hour)
		w.tickServices(10*time.Minute, cache)
		Expect(cache.status("shop")).To(wait(v1alpha1.ReasonEarlierInGroup))
	})

	It("keep the order when an edit lifts a freeze, and the later policy reads it first", func() {
		w.calendar("company", "spread: [%s], %s", byTenant, spring)
		both(3 * time.Minute)
		w.calendar("company", "spread: [%s]", byTenant)
		w.tickServices(4*time.Minute, cache)
		Expect(cache.status("shop")).To(And(wait(v1alpha1.ReasonEarlierInGroup), say("has yet to read an edit")))
		both(20 * time.Minute)
		Expect(cache.status("shop")).To(haveRunAfter(postgres.status("shop")))
	})

	It("wait for the earlier policy's canary, under the smallest policies", func() {
		w = newDefaultWorld()
		cache, postgres = w.first(), w.addService("postgres", "Postgres", "rollout: null", "verify: {assumeArrival: true}")
		w.edit("verify: {assumeArrival: true}")
		for _, tenant := range []string{"shop", "blog"} {
			w.add(tenant)
			postgres.add(tenant)
		}
		w.calendar("company", "spread: [%s]", byTenant)
		both(100 * time.Minute)
		for _, tenant := range []string{"shop", "blog"} {
			Expect(cache.status(tenant)).To(And(beUpToDateOn("7.2.10"), haveRunAfter(postgres.status(tenant))))
		}
	})

	DescribeTable("do not wait for an earlier policy", func(prepare func()) {
		prepare()
		both(15 * time.Minute)
		Expect(cache.status("shop")).To(beUpToDateOn("7.2.10"))
		Expect(postgres.status("shop").History).To(BeEmpty())
	},
		Entry("whose window is another", func() { weekly("Mon 12:00-14:00", "Mon 14:00-16:00") }),
		Entry("whose window is closed, without one of their own", func() { postgres.edit("schedule: {windows: [Mon 13:00-16:00]}") }),
		Entry("that is suspended", func() { postgres.edit("suspend: true") }),
		Entry("that only observes", func() { postgres.edit("mode: Observe") }),
		Entry("whose target is halted", func() { postgres.edit("rollout: {halt: [{target: 7.2.10, reason: bad}]}") }),
		Entry("that has nothing due", func() { postgres.edit(offering("7.2.8")) }),
	)

	It("wait for an earlier policy whose window opens within their own", func() {
		weekly("Mon 12:00-14:00", "Mon 12:30-16:00")
		both(50 * time.Minute)
		Expect(cache.status("shop")).To(haveRunAfter(postgres.status("shop")))
	})

	It("date the work of an earlier policy whose release is too young, because the API server refuses a fleet without that", func() {
		postgres.edit(`version: {fieldPath: spec.version, minimumAge: 7d, source: {list: [{version: 7.2.10, released: "2027-02-28"}]}}`)
		both(3 * time.Minute)
		Expect(w.fleetOf("postgres").Calendars.Due).To(ConsistOf(HaveField("Since.Time", BeTemporally("==", monday.Add(5*day+12*time.Hour)))))
	})

	It("wait only for some minutes for a policy that has no tick", func() {
		w.tickServices(15*time.Minute, cache)
		Expect(cache.status("shop")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("behind an earlier policy that waits for a slot", func(prepare func(), want OmegaMatcher) {
		weekly("Mon 12:00-16:00", "Mon 12:00-16:00")
		cache.edit(offering("7.2.8"))
		postgres.edit(offering("7.2.8", "7.2.10"), "rollout: {maxConcurrent: 1}", "verify: {stableFor: 5h, timeout: 6h}")
		w.Store.Delete(Must(w.Store.Get(postgres.kind, "shop", "shop")))
		postgres.add("blog")
		both(4 * time.Minute)
		postgres.add("shop")
		both(2 * time.Minute)
		cache.edit(offering("7.2.8", "7.2.10"))
		prepare()
		both(15 * time.Minute)
		Expect(postgres.status("shop")).To(wait(v1alpha1.ReasonBudgetFull))
		Expect(cache.status("shop")).To(want)
	},
		Entry("let a tenant's request for a time go", func() {
			w.patch("shop", annotation("target-version", "7.2.10"))
			w.patch("shop", annotation("target-time", "2027-03-01T12:10:00Z"))
		}, beUpToDateOn("7.2.10")),
		Entry("let a fix go in its last window", func() { cache.edit(offeringWith("advisories: {"+flaw+"}", "7.2.8 7.2.10")) },
			beUpToDateOn("7.2.10")),
		Entry("hold a fix that has another window", func() {
			cache.edit(offeringWith("advisories: {"+strings.Replace(flaw, "4d", "30d", 1)+"}", "7.2.8 7.2.10"))
		}, wait(v1alpha1.ReasonEarlierInGroup)),
	)

	It("let one that has lost a window go before work that has come due since", func() {
		weekly("Mon 12:00-12:20", "Mon 12:18-13:00")
		postgres.edit(offering("7.2.8"), "tasks: [{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: '${string(now)}'}}]")
		both(30 * time.Minute)
		Expect(cache.status("shop").History).To(BeEmpty())
		w.now = monday.Add(7*day + 18*time.Minute)
		cache.edit("schedule: {windows: [Mon 12:00-13:00]}")
		both(20 * time.Minute)
		Expect(postgres.status("shop")).To(And(haveRunAfter(cache.status("shop")), HaveField("History", HaveLen(2))))
	})

	Context("without an order", func() {
		BeforeEach(func() {
			w.calendar("company", "spread: [{name: tenant, by: instance.metadata.namespace}]")
			both(time.Minute)
		})

		It("let one of two that got a slot at once go", func() {
			both(time.Minute)
			Expect(w.fleet().Slots).To(HaveLen(1))
			both(25 * time.Minute)
			Expect(cache.status("shop")).To(haveRunAfter(postgres.status("shop")))
		})

		It("never start both, however late the write of a slot or of a run lands", func() {
			lateSlot := postgres.decideTick()
			w.tickServices(time.Minute, cache)
			lateRun := cache.decideTick()
			postgres.land(lateSlot)
			w.tickServices(2*time.Minute, postgres)
			cache.land(lateRun)
			Expect(cache.status("shop").Run).NotTo(BeNil())
			Expect(postgres.status("shop").Run).To(BeNil())
			both(25 * time.Minute)
			Expect(postgres.status("shop")).To(haveRunAfter(cache.status("shop")))
		})

		It("stay taken when the fleet of the run is lost", func() {
			w.frozen["shop"] = true
			w.tickServices(4*time.Minute, postgres)
			w.Store.Delete(Must(w.Store.Get(cluster.Fleet, "", "postgres")))
			w.tickServices(4*time.Minute, cache)
			Expect(cache.status("shop")).To(wait(v1alpha1.ReasonGroupBusy))
		})

		It("let no second one write, if a fleet is lost while the start of its run is on its way", func() {
			w.tickServices(time.Minute, postgres)
			lateRun := postgres.decideTick()
			w.Store.Delete(Must(w.Store.Get(cluster.Fleet, "", "postgres")))
			w.tickServices(2*time.Minute, cache)
			lateRun.Writes = slices.DeleteFunc(lateRun.Writes, func(o *cluster.Object) bool { return cluster.TypeOf(o) == cluster.Fleet })
			postgres.land(lateRun)
			Expect([]*v1alpha1.Run{cache.status("shop").Run, postgres.status("shop").Run}).NotTo(ContainElement(BeNil()))
			w.tickServices(2*time.Minute, cache, postgres)
			Expect(postgres.status("shop").Run).To(And(HaveField("CalledOff", Not(BeNil())), HaveField("WrittenAt", BeNil())))
		})

		It("tell of a slot whose policy has stopped", func() {
			w.tickServices(time.Minute, postgres)
			w.after(time.Hour)
			Expect(cache.status("shop")).To(And(wait(v1alpha1.ReasonGroupBusy), say("run does not move")))
			Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("policy postgres")))
		})
	})

	It("follow the first calendar by name where two contradict each other", func() {
		w.calendar("team", "spread: [{name: tenant, by: instance.metadata.namespace, order: [redis, postgres, gone]}]")
		both(25 * time.Minute)
		Expect(cache.status("shop")).To(haveRunAfter(postgres.status("shop")))
	})

	It("let a rollback go beside another policy's run", func() {
		postgres.edit(offering("7.2.8"))
		both(10 * time.Minute)
		postgres.edit(offering("7.2.10"), "verify: {stableFor: 10m}")
		both(4 * time.Minute)
		w.request("{instances: [shop/shop], rollback: {}}")
		w.tickServices(3*time.Minute, cache, postgres)
		Expect(w.version("shop")).To(Equal("7.2.8"))
		Expect(postgres.status("shop")).To(beIn(v1alpha1.PhaseVerifying))
	})

	It("leave a cluster-scoped instance out of a spread by namespace", func() {
		w.Store.Put(parse(`{apiVersion: db.example.org/v1, kind: Redis, metadata: {name: global}, spec: {version: 7.2.8}}`))
		both(6 * time.Minute)
		Expect(cache.status("shop")).To(wait(v1alpha1.ReasonEarlierInGroup))
		Expect(cluster.String(Must(w.Store.Get(redis, "", "global")), "spec", "version")).To(Equal("7.2.10"))
	})

	It("hold only the instance whose group cannot be read", func() {
		w.calendar("company", "spread: [{name: app, by: instance.metadata.labels.app}]")
		w.add("blog", "metadata: {labels: {app: blog}}")
		w.settle()
		Expect(cache.status("shop")).To(And(wait(v1alpha1.ReasonExpressionFailed), say("calendar company: spec.spread[0].by")))
		Expect(w.version("blog")).To(Equal("7.2.10"))
	})
})
