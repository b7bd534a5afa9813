package functions_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const onSundays = `schedule: {windows: ["Sun 02:00+2h"], freezes: [{name: easter, from: "2027-03-26", until: "2027-03-29"}]}`

var _ = Describe("An upgrade on request", func() {
	var w *world
	ask := func(version, at string) {
		w.patch("cart", annotation("target-version", version))
		w.patch("cart", annotation("target-time", at))
		w.watch("cart")
	}
	at := func(when string) { w.now = Must(time.Parse(time.RFC3339, when)); w.settle() }
	BeforeEach(func() {
		w = newWorld(onSundays, withK8up, strings.Replace(offering("7.2.7", "7.2.9", "7.2.10", "7.2.11", "7.4.0"), "{", "{exclude: [7.2.11], ", 1))
		w.add("cart")
		w.settle()
	})

	DescribeTable("is announced ahead, and runs once at its time with a backup", func(when string) {
		ask("7.2.9", when)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonScheduled), HaveField("Version.Target", "7.2.9")))
		at("2027-03-02T20:40:00Z")
		Expect(w.events("cart")).To(BeEmpty())
		at("2027-03-02T20:45:00Z")
		Expect(w.events("cart")).To(ConsistOf("MaintenanceAnnounced"))
		at("2027-03-02T21:00:00Z")
		Expect(w.status("cart").History).To(ConsistOf(And(HaveField("To.Version", "7.2.9"), HaveField("Backup", Not(BeNil())))))

		By("holding nothing afterwards, though the annotations stay")
		at("2027-03-07T02:00:00Z")
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	}, Entry(nil, "2027-03-02T21:00:00Z"), Entry(nil, "02 Mar 27 21:00 UTC"), Entry(nil, "2027-03-02 22:00 Europe/Zurich"))

	It("can wait for the next window", func() {
		ask("7.2.9", "Next-Window")
		at("2027-03-07T01:50:00Z")
		Expect(w.events("cart")).To(ConsistOf("MaintenanceAnnounced"))
		w.now = w.now.Add(10 * time.Minute)
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(w.version("cart")).To(Equal("7.2.9"))
	})

	DescribeTable("is refused at once", func(spec, version, when, why string) {
		w.edit(spec)
		ask(version, when)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRequestRefused), say(why)))
		w.settle()
		Expect(w.events("cart")).To(ConsistOf("MaintenanceRequestRefused"))
	},
		Entry("for a version that does not exist", "", "7.2.99", "next-window", "does not list it"),
		Entry("for an excluded one", "", "7.2.11", "next-window", "excluded"),
		Entry("across allow", "", "7.4.0", "next-window", "allow"),
		Entry("in a freeze", "", "7.2.9", "2027-03-27 10:00", "easter"),
		Entry("too far ahead", "", "7.2.9", "2027-09-02 10:00", "6 months"),
		Entry("for an ambiguous zone", "", "7.2.9", "02 Mar 27 21:00 IST", "IST"),
		Entry("sooner than minimumLead", "requests: {minimumLead: 1h}", "7.2.9", "2027-03-01 12:30", "less than 1h"),
		Entry("in a window that is too near", "requests: {minimumLead: 7d}", "7.2.9", "next-window", "less than 7d"),
		Entry("where the policy takes none", "requests: {disabled: true}", "7.2.9", "next-window", "takes no upgrades on request"),
	)

	DescribeTable("is held against minimumLead as of the earliest time at which it may have been made",
		func(instances int64, at string, want v1alpha1.RequestState) {
			w.edit("requests: {minimumLead: 1h}")
			fleet := Must(w.Store.Get(cluster.Fleet, "", "redis"))
			cluster.Set(fleet, instances, "status", "counts", "instances")
			w.Store.Put(fleet)
			w.now = monday.Add(time.Hour)
			w.patch("cart", annotation("target-version", "7.2.9"))
			w.patch("cart", annotation("target-time", "2027-03-01 "+at))
			w.tick()
			Expect(w.status("cart").Request.State).To(Equal(want))
		},
		Entry("one slow tick ago", int64(1), "13:55", v1alpha1.RequestScheduled),
		Entry("and no earlier", int64(1), "13:54", v1alpha1.RequestRefused),
		Entry("before the idle ticks of a large fleet", int64(501), "13:45", v1alpha1.RequestScheduled),
		Entry("and no earlier than those", int64(501), "13:44", v1alpha1.RequestRefused),
	)

	It("stays refused as too near, in the same words, when minimumLead is removed", func() {
		w.edit("requests: {minimumLead: 1h}")
		ask("7.2.9", "2027-03-01 12:10")
		w.edit("requests: {}")
		w.tick()
		Expect(w.status("cart").Message).To(ContainSubstring("less than 1h"))
		Expect(w.events("cart")).To(ConsistOf("MaintenanceRequestRefused"))
	})

	It("is not announced while the instance is suspended", func() {
		w.patch("cart", annotation("suspend", "true"))
		ask("7.2.9", "2027-03-01 12:10")
		Expect(w.events("cart")).To(BeEmpty())
	})

	It("never goes down", func() {
		ask("7.2.7", "2027-03-01 12:30")
		at("2027-03-01T12:30:00Z")
		Expect(w.events("cart")).To(ConsistOf("MaintenanceRequestRefused"))
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("crosses allow where the policy lets it", func() {
		w.edit("requests: {crossAllow: true}")
		ask("7.4.0", "2027-03-01 12:30")
		at("2027-03-01T12:30:00Z")
		Expect(w.version("cart")).To(Equal("7.4.0"))
	})

	It("is announced again when it is moved, and cancelled when an annotation goes", func() {
		ask("7.2.9", "2027-03-01 12:15")
		ask("7.2.9", "2027-03-01 12:16")
		Expect(w.events("cart")).To(ConsistOf("MaintenanceAnnounced", "MaintenanceAnnounced"))
		w.k8up = hang
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.unannotate("cart", "target-time")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveOutcomes(v1alpha1.OutcomeCancelled)))
	})

	It("lapses when it was missed by more than the grace period", func() {
		ask("7.2.9", "2027-03-02 21:00")
		at("2027-03-02T22:01:00Z")
		Expect(w.status("cart")).To(And(say("lapsed"), HaveField("Version.Current", "7.2.8")))
		Expect(w.events("cart")).To(ConsistOf("MaintenanceRequestLapsed"))
	})

	It("does not open the waves to anyone", func() {
		w.edit(testFirst, "schedule: {always: true}")
		w.add("canary", inTest)
		w.add("bystander")
		w.settle()
		ask("7.2.9", "next-window")
		w.settle()
		Expect([]string{w.version("cart"), w.version("bystander")}).To(HaveEach("7.2.8"))
		w.after(2 * day)
		Expect(w.status("cart").History[1]).To(HaveField("To.Version", "7.2.9"))
	})
})

var _ = Describe("A hotfix", func() {
	everything := []string{"Window", "Freeze", "MinimumAge", "Waves", "Health", "Backup", "TenantSuspension"}
	gated := func() *world {
		w := newWorld(withK8up, testFirst, `schedule: {windows: ["Sun 02:00+2h"], freezes: [{from: "2027-03-01", until: "2027-03-02"}]}`,
			"version: {fieldPath: spec.version, minimumAge: 7d, source: {list: [{version: 7.2.9}]}}")
		w.k8up = hang
		w.broken["7.2.8"] = true
		w.add("canary", inTest)
		w.add("cart", annotation("suspend", "true"))
		w.settle()
		return w
	}
	hotfix := func(skip []string) string {
		return "{instances: [cart/cart], hotfix: {versions: [7.2.9]}, skip: [" + strings.Join(skip, ", ") + "]}"
	}

	It("passes every gate that it names", func() {
		w := gated()
		w.request(hotfix(everything))
		w.settle()
		Expect([]string{w.version("cart"), w.version("canary")}).To(Equal([]string{"7.2.9", "7.2.8"}))
		Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 1}))
	})

	for i, gate := range everything {
		It("does not pass "+gate+" unless it names it", func() {
			w := gated()
			w.request(hotfix(slices.Delete(slices.Clone(everything), i, i+1)))
			w.settle()
			Expect(w.written).NotTo(HaveKey("Redis"))
		})
	}

	DescribeTable("is refused before any write", func(request, why string) {
		w := newWorld(onSundays)
		w.add("cart")
		Expect(w.refusal(request)).To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, "hotfix: {versions: [7.2.99]}", "does not list 7.2.99"),
		Entry(nil, "hotfix: {versions: [7.2.9, 7.2.10]}", "one release line"),
		Entry(nil, "hotfix: {revision: redis-a}", "follows no revisions"),
		Entry(nil, "{hotfix: {versions: [7.2.9]}, skip: [Halt]}", "request.skip[0]"),
		Entry(nil, "{hotfix: {versions: [7.2.9]}, expires: 3d}", "request.expires"),
		Entry(nil, "{hotfix: {versions: [7.2.9]}, instances: [cart]}", "namespace/name"),
		Entry(nil, "rollback: {target: 7.2.9}", "no instance"),
		Entry(nil, "cancel: true", "no request"),
	)

	It("keeps an instance on its own release line, and starts nothing once it has expired or is cancelled", func() {
		w := newWorld("schedule: {windows: [5th Sun 02:00+2h]}", strings.Replace(offering("7.2.9", "7.4.2"), "{", "{allow: Minor, ", 1))
		w.add("behind")
		w.add("fixed", "spec: {version: 7.2.9}")
		w.add("away", annotation("suspend", "2027-03-04"))
		w.settle()
		const request = "{hotfix: {versions: [7.4.2, 7.2.9]}, skip: [window], expires: 2027-03-02}"
		Expect(w.request(request)).To(And(HaveField("Covered", 1), HaveField("LeftOut", 2)))
		Expect(w.refusal("hotfix: {versions: [7.2.9]}")).To(MatchError(ContainSubstring("a different request")))
		w.settle()
		w.after(5 * day)
		Expect([]string{w.version("behind"), w.version("fixed"), w.version("away")}).To(Equal([]string{"7.2.9", "7.2.9", "7.2.8"}))

		w.after(10 * day)
		Expect(w.fleet().Requests).To(BeEmpty())
		Expect(w.request(request).State).To(Equal(report.Closed))

		w.request("{name: again, hotfix: {versions: [7.2.9]}, skip: [Window]}")
		Expect(w.request("{name: again, cancel: true}").State).To(Equal(report.Cancelled))
		w.settle()
		Expect(w.version("away")).To(Equal("7.2.8"))
	})

	It("is not carried on by a watch once the CLI has cancelled it", func() {
		w := newWorld(onSundays)
		w.add("cart")
		w.settle()
		w.request("{hotfix: {versions: [7.2.9]}, skip: [Window]}")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.decide("cancel: [fix]")
		w.watch("cart")
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("reads the source afresh", func() {
		var index atomic.Value
		index.Store("entries: {redis: [{version: 7.2.8}]}")
		w := newWorld(onSundays, fmt.Sprintf("version: {fieldPath: spec.version, source: {cacheFor: 1d, helm: {url: %q, chart: redis}}}", serve(&index, &atomic.Int64{})))
		w.add("cart")
		w.settle()
		index.Store("entries: {redis: [{version: 7.2.8}, {version: 7.2.9}]}")
		w.request("{hotfix: {versions: [7.2.9]}, skip: [Window]}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.9"))
	})

	It("is not starved by routine work when its concurrency is below the budget", func() {
		w := newWorld(withK8up)
		w.k8up = hang
		w.add("routine")
		w.add("cart", annotation("window", "Sun 02:00+1h"))
		w.until("routine", beIn(v1alpha1.PhaseBackingUp))
		w.request("{instances: [cart/cart], concurrency: 1, hotfix: {versions: [7.2.9]}, skip: [Window]}")
		Expect(w.fleet().Slots).To(HaveLen(2))
	})
})

var _ = Describe("A rollback on request", func() {
	It("of a target covers its variants, and halts it for those who come later", func() {
		w := newWorld(offering("7.2.9", "7.2.9-alpine"))
		w.add("plain")
		w.add("alpine", "spec: {version: 7.2.8-alpine}")
		w.settle()
		Expect(w.request("rollback: {target: 7.2.9}").Covered).To(Equal(2))
		w.add("later", "spec: {version: 7.2.8-alpine}")
		w.settle()
		Expect([]string{w.version("plain"), w.version("alpine")}).To(Equal([]string{"7.2.8", "7.2.8-alpine"}))
		Expect(w.status("later")).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("that fails names the backup from before the upgrade", func() {
		w := newWorld(strings.Replace(withStop, "backup: {", "backup: {every: 1d, ", 1))
		w.add("cart")
		w.settle()
		before := w.status("cart").History[0].Backup.Name
		w.after(2 * day)
		w.broken["7.2.8"] = true
		w.request("{instances: [cart/cart], rollback: {}}")
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("--backup "+before)))
	})
})

var _ = DescribeTable("A hotfix that is reverted says so on the record and in the request, where only requests upgrade", func(later time.Duration) {
	w := newWorld(strings.Replace(offering("7.2.9"), "{", "{onRequestOnly: true, ", 1))
	w.add("cart")
	w.settle()
	w.request("hotfix: {versions: [7.2.9]}")
	w.settle()
	w.after(later)
	w.patch("cart", "spec: {version: 7.2.8}")
	w.settle()
	Expect(w.status("cart")).To(wait(v1alpha1.ReasonReverted))
	Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Failed: 1, Reverted: 1}))

	if w.retry("cart"); later < time.Hour {
		Must(w.resume("7.2.9")) // Nobody had kept it through a soak.
	}
	w.settle()
	Expect(w.status("cart")).To(beUpToDateOn("7.2.9"))
	Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 1}))
},
	Entry("at once", time.Minute),
	Entry("days later", 3*day))
