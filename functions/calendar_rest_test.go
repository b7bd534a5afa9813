package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("A calendar's rest", func() {
	const (
		onMondays = "schedule: {windows: [Mon 12:00-16:00]}"
		restart   = "tasks: [{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: '${string(now)}'}}]"
	)
	var w *world
	BeforeEach(func() {
		w = newWorld(offering("7.2.9"), onMondays)
		w.add("cart", "spec: {addon: 1.0.0, memory: 1Gi, applied: {memory: 1Gi}}")
		w.calendar("company", "rest: 10d")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.9"))
		w.edit(offering("7.2.9", "7.2.10"))
	})
	haveDate := func(at time.Time) OmegaMatcher { return HaveField("NotBefore.Time", BeTemporally("==", at)) }

	It("keeps a second upgrade out of the same window and the next, and gives its date", func() {
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonResting), say("calendar company gives the instance a rest of 10d"),
			haveDate(monday.Add(14*day))))
		w.expectQuiet()
		w.after(7 * day)
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonResting))
		w.after(7 * day)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("is the longest of all calendars", func() {
		w.calendar("strict", "rest: 15d")
		w.settle()
		Expect(w.status("cart")).To(And(say("calendar strict"), haveDate(monday.Add(21*day))))
	})

	It("lets the other work of that window be done, and then holds it", func() {
		w.edit(restart)
		w.settle()
		Expect(w.status("cart").History[0].Kind).To(Equal(v1alpha1.RunTask))
		w.after(7 * day)
		Expect(w.status("cart").History).To(HaveLen(2))
		Expect(w.status("cart").Tasks).To(ConsistOf(haveDate(monday.Add(14 * day))))
	})

	It("is in the date of an upgrade that is announced in the window of the last change", func() {
		w.now = monday.Add(14 * day)
		w.edit(offering("7.2.9"), restart, "schedule: {windows: [Mon 12:00-16:00], notice: 3d}")
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonNoticePeriod), haveDate(monday.Add(28*day)), say("because the instance rests")))
		w.expectQuiet()
		w.after(day)
		Expect(w.events("cart")).NotTo(ContainElement("MaintenanceRescheduled"))
	})

	It("keeps a task from being announced for a window in which it rests", func() {
		w.edit(offering("7.2.9"), restart, "schedule: {windows: [Mon 12:00-16:00], notice: 3d}")
		w.settle()
		w.after(5 * day)
		Expect(w.events("cart")).NotTo(ContainElement("MaintenanceAnnounced"))
		w.after(7 * day)
		Expect(w.status("cart").TasksAnnouncedFor).To(HaveField("Time", BeTemporally("==", monday.Add(14*day))))
	})

	It("keeps a task that has failed from a second run in the same window", func() {
		w.edit(`tasks: [{name: renew, when: "true", set: {fieldPath: spec.renewedAt, value: '${string(now)}'}}]`)
		w.during(30 * time.Minute)
		Expect(w.status("cart").History).To(HaveExactElements(HaveField("Outcome", v1alpha1.OutcomeFailed), HaveField("To.Version", "7.2.9")))
		w.decide("{retry: [{at: %[1]q}], resume: [{target: task/renew, at: %[1]q}]}", w.now.Format(time.RFC3339))
		w.during(30 * time.Minute)
		Expect(w.status("cart").History).To(HaveLen(2))
		Expect(w.status("cart").Tasks).To(ConsistOf(haveDate(monday.Add(14 * day))))
	})

	It("counts a change that someone has replaced before a tick saw it", func() {
		w.edit(offering("7.2.12"))
		w.now = monday.Add(14 * day)
		for w.version("cart") != "7.2.12" {
			Expect(w.tick()).NotTo(BeZero())
		}
		w.patch("cart", "spec: {version: 7.2.11}")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonResting), haveDate(monday.Add(28*day))))
	})

	It("is passed by a task that would miss its deadline", func() {
		w.now = monday.Add(day)
		w.edit(`tasks: [{name: renew, when: "!has(instance.spec.renewed)", deadline: "timestamp('2027-03-12T00:00:00Z')",
  set: {fieldPath: spec.renewed, value: done}}]`)
		w.after(6 * day)
		Expect(w.status("cart").History[0].To.Task).To(Equal("renew"))
	})

	DescribeTable("on the path to a fix", func(within, version string) {
		w.edit(offeringWith(`step: Minor, advisories: {list: [{id: CVE-1, severity: Critical, published: "2027-03-01", fixed: [7.4.0]}], `+
			"fixWithin: {Critical: "+within+"}}", "7.2.9 7.3.0 7.4.0"))
		w.after(7 * day)
		Expect(w.version("cart")).To(Equal(version))
	},
		Entry("is passed by a hop that the deadline leaves no time for", "10d", "7.4.0"),
		Entry("holds a hop while there is time", "90d", "7.2.9"),
	)

	It("is passed by a fix with a deadline", func() {
		w.edit(advising(flaw, ""))
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("is passed by a tenant's request", func() {
		w.patch("cart", annotation("target-version", "7.2.10"))
		w.patch("cart", annotation("target-time", "next-window"))
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("holds a hotfix that does not skip it", func() {
		w.request("{hotfix: {versions: [7.2.10]}, skip: [Window]}")
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonResting))
	})

	It("is passed by a tenant's settings, which cannot put the upgrade off for good", func() {
		w.edit("settings: [{name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory}]")
		for week, memory := range []string{"2Gi", "3Gi"} {
			w.now = monday.Add(time.Duration(week+1) * 7 * day)
			w.patch("cart", "spec: {memory: "+memory+"}")
			w.react()
			w.settle()
			Expect(w.instance("cart").Object["spec"]).To(HaveKeyWithValue("applied", HaveKeyWithValue("memory", memory)))
		}
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("counts the changes of another policy, and gives that its turn although its window comes later", func() {
		w.edit(restart)
		addon := w.addService("addon", "Redis", "schedule: {windows: [Tue 12:00-16:00]}",
			"version: {fieldPath: spec.addon, source: {list: [{version: 1.0.1}]}}")
		week := func(n time.Duration) {
			for _, opens := range []time.Duration{0, day} {
				w.now = monday.Add(n*7*day + opens + time.Hour)
				w.tickServices(20*time.Minute, w.first(), addon)
			}
		}
		week(0)
		Expect(addon.status("cart")).To(wait(v1alpha1.ReasonResting))
		week(1)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonResting), say("it is the turn of policy addon")))
		w.expectQuiet()
		week(2)
		Expect(addon.status("cart")).To(beUpToDateOn("1.0.1"))
		Expect(w.version("cart")).To(Equal("7.2.9"))
		week(3)
		week(4)
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("gives no turn to a policy that only observes", func() {
		addon := w.addService("addon", "Redis", "mode: Observe", "schedule: {windows: [Tue 12:00-16:00]}",
			"version: {fieldPath: spec.addon, source: {list: [{version: 1.0.1}]}}")
		w.now = monday.Add(14*day - time.Hour)
		w.tickServices(90*time.Minute, addon, w.first())
		Expect(addon.status("cart").NotBefore).NotTo(BeNil())
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	DescribeTable("lets no wave go on without a member that passes it", func(pass func()) {
		w.edit("rollout: {maxConcurrent: 100%, waves: [{name: first, selector: {matchLabels: {env: test}}}, {name: others}]}")
		w.patch("cart", inTest)
		w.patch("cart", annotation("window", "Tue 12:00+4h"))
		w.add("test", inTest, on("7.2.9"))
		w.add("prod", on("7.2.9"))
		pass()
		w.settle()
		Expect(w.status("test")).To(beUpToDateOn("7.2.10"))
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonEarlierWave))
	},
		Entry("with a fix", func() { w.edit(offeringWith("advisories: {"+flaw+"}", "7.2.9 7.2.10")) }),
		Entry("with a hotfix", func() { w.request("{hotfix: {versions: [7.2.10]}, skip: [Rest]}") }),
	)

	It("moves no instance into the first wave for the time of its scheduled backup", func() {
		w.edit(offering("7.2.9"), "rollout: {maxConcurrent: 1, waves: [{name: first, size: 1}, {name: others}]}")
		w.add("blog")
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		w.settle()
		waves := func() []string { return []string{w.status("cart").Wave, w.status("blog").Wave} }
		before := waves()
		w.edit("backup: {k8up: {}, every: 1d}")
		for range 12 {
			w.tick()
			Expect(waves()).To(Equal(before))
		}
		Expect([]v1alpha1.RecordStatus{w.status("cart"), w.status("blog")}).To(HaveEach(HaveField("LastBackup", Not(BeNil()))))
	})

	It("pages nobody for a wave whose members all rest, and dates the later waves", func() {
		w.edit("rollout: {waves: [{name: first, selector: {matchLabels: {env: test}}}, {name: others}]}")
		w.patch("cart", "metadata: {labels: {env: test}}")
		w.add("prod", "spec: {version: 7.2.9}")
		w.settle()
		Expect(w.fleet().Reason).To(BeEmpty())
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonEarlierWave), haveDate(monday.Add(14*day))))
	})
})
