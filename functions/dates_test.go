package functions_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// upcoming is what a tenant has been told of its upgrades, the oldest first.
func (w *world) upcoming(name string) (told []string) {
	for _, news := range slices.Backward(w.status(name).News) {
		if news.Kind == v1alpha1.NewsUpcoming {
			told = append(told, news.Reason+": "+news.Message)
		}
	}
	return told
}

func (w *world) ask(name, at string) {
	w.patch(name, annotation("target-version", "7.2.10"))
	w.patch(name, annotation("target-time", at))
}

var _ = Describe("The date that a tenant is given", func() {
	const (
		nightly  = `schedule: {windows: ["22:00-04:00"]%s}`
		sixDays  = "rollout: {maxConcurrent: 100%, waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 6d}, {name: prod}]}"
		oneByOne = "rollout: {maxConcurrent: 1}"
	)
	// agree checks a record against the forecast, and returns the date.
	agree := func(w *world, name string) string {
		GinkgoHelper()
		runs := w.foresee(forecast.Options{For: 60 * day}).Runs
		at := slices.IndexFunc(runs, func(run forecast.Run) bool { return run.Instance == name+"/"+name })
		Expect(at).NotTo(Equal(-1))
		Expect(w.status(name).NotBefore).NotTo(BeNil())
		Expect(runs[at].Start.Sub(w.status(name).NotBefore.Time)).To(BeNumerically("~", 10*time.Minute, 10*time.Minute))
		return text.Time(w.status(name).NotBefore.Time)
	}

	DescribeTable("allows for a suspension", func(schedule, suspend, date string) {
		w := newWorld(fmt.Sprintf(nightly, schedule))
		w.add("cart", annotation("suspend", suspend))
		w.settle()
		Expect(agree(w, "cart")).To(Equal(date))
		Expect(w.status("cart")).To(say(date))
	},
		Entry("with a date", "", "2027-03-20T12:00:00Z", "2027-03-20T22:00:00Z"),
		Entry("after which the notice begins", ", notice: 72h", "2027-03-20T12:00:00Z", "2027-03-23T22:00:00Z"),
		Entry("that maxDeferral ends", ", maxDeferral: 10d", "true", "2027-03-11T22:00:00Z"),
	)

	It("allows for the window of a replica that goes first", func() {
		w := newWorld(fmt.Sprintf(nightly, ""), spreading("", byPair))
		w.addPair("db")
		w.patch("db-replica", annotation("window", "Fri 10:00+2h"))
		w.settle()
		Expect(agree(w, "db-primary")).To(Equal("2027-03-05T22:00:00Z"))
		Expect(w.status("db-primary")).To(say("because another member of its group goes first"))
		Expect(w.watch("db-primary")).To(BeZero())
	})

	It("is in the message of a closed window, if that hides a longer wait", func() {
		w := newWorld(fmt.Sprintf(nightly, ""), sixDays)
		w.add("test", inTest, annotation("window", "Fri 10:00+2h"))
		w.add("prod")
		w.settle()
		Expect(agree(w, "prod")).To(Equal("2027-03-11T22:00:00Z"))
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonWindowClosed),
			say("starts at 2027-03-11T22:00:00Z at the earliest, because other instances must prove it first")))
		Expect(w.watch("prod")).To(BeZero())
	})

	DescribeTable("is missing where the forecast has none", func(rollout string, spoil func(*world), reason v1alpha1.Reason) {
		w := newWorld(fmt.Sprintf(nightly, ""), rollout)
		w.add("test", inTest)
		w.add("prod")
		spoil(w)
		w.settle()
		Expect(w.foresee(forecast.Options{For: 14 * day}).Never).To(ContainElement(HaveField("Instance", "prod/prod")))
		Expect(w.status("prod")).To(And(HaveField("NotBefore", BeNil()), say("has no date"), say(string(reason))))
	},
		Entry("for want of an approval", "rollout: {waves: [{name: all, approval: true}]}", func(*world) {}, v1alpha1.ReasonApprovalNeeded),
		Entry("for want of health", oneByOne, func(w *world) { w.broken["7.2.8"] = true; w.react() }, v1alpha1.ReasonUnhealthy),
		Entry("behind a wave that can prove nothing", sixDays, func(w *world) { w.patch("test", annotation("window", "never")) },
			v1alpha1.ReasonEarlierWave),
	)

	It("says what becomes of those who are not chosen as the canary", func() {
		w := newDefaultWorld(reporting("7.2.10"), `schedule: {windows: ["Sun 02:00+1h"]}`)
		w.addMany("db", 2)
		w.settle()
		Expect(w.status("db-000")).To(say("One instance goes first, and the others follow from 2027-03-14T02:00:00Z"))
	})

	Describe("for a request that a wave holds", func() {
		var w *world
		BeforeEach(func() {
			w = newWorld(sixDays)
			w.add("test", inTest)
			w.add("prod")
			w.settle()
		})

		It("is the end of the soak, and is announced shortly before that", func() {
			w.ask("prod", "next-window")
			w.settle()
			date := agree(w, "prod")
			Expect(date).To(HavePrefix("2027-03-07T12:"))
			Expect(text.Time(w.status("prod").Request.At.Time)).To(Equal(date))
			Expect(w.upcoming("prod")).To(BeEmpty())
			w.now = w.status("prod").Request.At.Add(-10 * time.Minute)
			w.during(30 * time.Minute)
			Expect(w.upcoming("prod")).To(ConsistOf(ContainSubstring("on request starts at " + date)))
			Expect(w.status("prod")).To(beUpToDateOn("7.2.10"))
		})

		It("is not announced for a time at which it cannot start", func() {
			w.ask("prod", text.Time(w.now.Add(10*time.Minute)))
			w.during(2 * time.Minute)
			Expect(w.status("prod")).To(say("will lapse: it can start at 2027-03-07T12:"))
			w.during(2 * time.Hour)
			Expect(w.upcoming("prod")).To(BeEmpty())
			Expect(w.events("prod")).To(ContainElement("MaintenanceRequestLapsed"))
		})
	})

	Describe("once it is announced", func() {
		var w *world
		BeforeEach(func() {
			w = newWorld(fmt.Sprintf(nightly, ", notice: 24h"))
			w.add("cart")
			w.settle()
			Expect(w.upcoming("cart")).To(ConsistOf(ContainSubstring("starts at 2027-03-02T22:00:00Z at the earliest")))
		})

		It("is told again when it moves, in either direction", func() {
			w.patch("cart", annotation("suspend", "2027-03-10T12:00:00Z"))
			w.settle()
			w.unannotate("cart", "suspend")
			w.settle()
			Expect(w.upcoming("cart")[1:]).To(HaveExactElements(
				And(HavePrefix("MaintenanceRescheduled"), ContainSubstring("2027-03-10T22:00:00Z at the earliest, because the instance is suspended")),
				And(HavePrefix("MaintenanceRescheduled"), ContainSubstring("2027-03-02T22:00:00Z"))))
		})

		DescribeTable("does not pass in silence, and is told only once", func(spoil func()) {
			spoil()
			for range 8 {
				w.after(12 * time.Hour)
			}
			Expect(w.upcoming("cart")[1:]).To(ConsistOf(
				And(HavePrefix("MaintenanceDelayed"), ContainSubstring("was announced for 2027-03-02T22:00:00Z and has not started"))))
		},
			Entry("when the target is halted", func() { w.decide("halt: [{target: 7.2.10}]") }),
			Entry("when the source drops the target", func() { w.edit(offering("7.2.8")) }),
		)
	})
})

var _ = DescribeTable("A deferral ends in time for the deadline of a fix", func(schedule, ends string) {
	w := newWorld(offeringWith(`advisories: {list: [{id: CVE-1, severity: Critical, published: "2027-03-01T12:00:00Z", fixed: [7.2.10]}],
		fixWithin: {Critical: 14d}}`, "7.2.10"), "schedule: {maxDeferral: 60d, "+schedule+"}")
	w.add("cart", annotation("suspend", "true"))
	w.settle()
	Expect(text.Time(w.status("cart").DeferralEndsAt.Time)).To(Equal(ends))
	Expect(w.foresee(forecast.Options{For: 14 * day}).Runs).To(ConsistOf(HaveField("Start", BeTemporally("~", w.status("cart").DeferralEndsAt.Time, 2*time.Minute))))
},
	Entry("at the last window before it", `windows: ["Mon-Thu 22:00-04:00"]`, "2027-03-11T22:00:00Z"),
	Entry("ahead of a freeze", `windows: ["22:00-04:00"], freezes: [{from: "2027-03-13", until: "2027-03-20"}]`, "2027-03-12T22:00:00Z"),
	Entry("two hours before it, without windows", "always: true", "2027-03-15T10:00:00Z"),
)
