package functions_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const spring = "freezes: [{name: spring, from: 2027-03-01, until: 2027-03-03}]"

var _ = Describe("A calendar", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld()
		w.add("cart", "metadata: {labels: {env: prod}}")
		w.add("test")
	})

	It("freezes the instances that it selects, in its own zone, and is named in the hold", func() {
		w.calendar("company", "instanceSelector: {matchLabels: {env: prod}}, timeZone: Europe/Zurich, "+spring)
		w.settle()
		Expect(w.status("test")).To(beUpToDateOn("7.2.10"))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonFrozen), haveNextWindow("2027-03-03T23:00:00Z"),
			say(`the freeze "spring" of calendar company lasts until 2027-03-03T23:00:00Z`)))
		Expect(w.fleet().Calendars.Names).To(Equal([]string{"company"}))
		w.expectQuiet()
		w.after(3 * day)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("words a freeze that has no name", func() {
		w.calendar("company", "freezes: [{from: 2027-03-01, until: 2027-03-01}]")
		w.settle()
		Expect(w.status("cart")).To(say("a freeze of calendar company lasts until"))
	})

	It("leaves the policies alone that it does not select", func() {
		w.calendar("company", "policySelector: {matchLabels: {team: other}}, rest: soon, "+spring)
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	})

	It("calls off a run that has not written, also through a watch", func() {
		w.calendar("company", "")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.patch("cart", "spec: {version: 7.2.8}")
		w.calendar("late", spring)
		w.watch("cart")
		Expect(w.status("cart").Run).To(HaveField("CalledOff.Reason", v1alpha1.ReasonFrozen))
	})

	It("lets a rollback through, and a hotfix that skips Freeze", func() {
		w.edit(offering("7.2.9"))
		w.settle()
		w.calendar("company", spring+", rest: 14d")
		w.edit(offering("7.2.9", "7.2.10"))
		w.request("{name: undo, instances: [test/test], rollback: {}}")
		w.request("{instances: [cart/cart], hotfix: {versions: [7.2.10]}, skip: [Freeze, rest]}")
		w.settle()
		Expect([]string{w.version("test"), w.version("cart")}).To(Equal([]string{"7.2.8", "7.2.10"}))
	})

	It("refuses a tenant's time in its freeze", func() {
		w.calendar("company", spring)
		w.patch("cart", annotation("target-version", "7.2.9"))
		w.patch("cart", annotation("target-time", "2027-03-02T10:00:00Z"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRequestRefused), say("of calendar company")))
	})

	It("binds a tick whose pipeline is from an earlier release", func() {
		w.calendar("company", spring)
		spec := w.tickSpec()
		required := &spec.Pipeline[0].Requirements.RequiredResources
		count := len(*required)
		*required = slices.Delete(*required, count-1, count)
		Expect(*required).NotTo(ContainElement(HaveField("RequirementName", v1alpha1.RequirementCalendarChecks)))
		w.tickWith(spec, 4)
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonFrozen))
	})

	DescribeTable("that is invalid holds new runs, is named only on the fleet, and lets a rollback through", func(spec, field string) {
		w.edit(offering("7.2.9"))
		w.settle()
		w.calendar("company", "%s", spec)
		w.edit(offering("7.2.9", "7.2.10"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidCalendar), say("is invalid"), Not(say(field))))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidCalendar), say("company is invalid"), say(field)))
		w.request("{instances: [cart/cart], rollback: {}}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.calendar("company", "")
		w.settle()
		Expect(w.version("test")).To(Equal("7.2.10"))
		Expect(w.fleet().Reason).To(BeEmpty())
	},
		Entry("a date", "freezes: [{from: 03/04/2027, until: 2027-05-01}]", "spec.freezes[0]"),
		Entry("a zone", "timeZone: Mars/Olympus", "spec.timeZone"),
		Entry("a rest", "rest: 400d", "spec.rest"),
		Entry("a selector of policies", "policySelector: {matchExpressions: [{key: a, operator: Near}]}", "spec.policySelector"),
		Entry("a policy that is named twice", "spread: [{name: t, by: \"'a'\", order: [redis, ' Redis']}]", "spec.spread[0].order[1]"),
		Entry("a group that depends on the time", "spread: [{name: t, by: string(now)}]", "spec.spread[0].by"),
		Entry("a field of the wrong type", "freezes: 3", "cannot read MaintenanceCalendar"),
	)

	It("that is invalid is named only to the tenants whom it selects", func() {
		w.calendar("company", "instanceSelector: {matchLabels: {env: prod}}, rest: 400d")
		w.settle()
		Expect(w.status("cart")).To(say("Calendar company is invalid"))
		Expect(w.status("test")).To(And(wait(v1alpha1.ReasonInvalidCalendar), Not(say("company"))))
	})

	It("is not asked for while Crossplane cannot read calendars", func() {
		w.calendar("company", spring)
		w.Store.Put(CalendarCheck(false, w.now.Add(time.Second)))
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(2))
		Expect(w.fleet().Calendars).To(BeZero())
	})

	It("leaves no field on the fleets of a cluster without calendars, whose CRD may lack it", func() {
		w.tick()
		Expect(Must(w.Store.Get(cluster.Fleet, "", "redis")).Object["status"]).NotTo(HaveKey("calendars"))
	})

	DescribeTable("that can no longer be read holds a policy that has no fleet", func(next func() *service) {
		w.calendar("company", spring)
		w.settle()
		w.Store.Put(CalendarCheck(false, w.now))
		s := next()
		w.tickServices(10*time.Minute, s)
		Expect(s.status("cart")).To(And(wait(v1alpha1.ReasonCalendarUnreadable), HaveField("History", BeEmpty())))
		w.calendar("company", "")
		w.tickServices(10*time.Minute, s)
		Expect(s.status("cart")).To(beUpToDateOn("7.2.10"))
	},
		Entry("because it is new", func() *service {
			postgres := w.addService("postgres", "Postgres")
			postgres.add("cart")
			return postgres
		}),
		Entry("because it has a new name", func() *service {
			w.deletePolicy("redis")
			return w.addService("cache", "Redis")
		}),
	)

	It("keeps holding a policy once it can no longer be read", func() {
		w.calendar("company", spring)
		w.settle()
		for _, check := range w.list(cluster.Operation) {
			w.Store.Delete(check)
		}
		w.after(3 * day)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonCalendarUnreadable), Not(say("company"))))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonCalendarUnreadable), say("company"), say("doctor")))
		w.expectQuiet()
		w.Store.Put(CalendarCheck(true, w.now))
		w.settle()
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	})
})
