package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const (
	flaw     = `list: [{id: CVE-1, severity: Critical, published: "2027-03-01", fixed: [7.2.10]}], fixWithin: {Critical: 4d}`
	longSoak = "rollout: {maxConcurrent: 100%, waves: [{name: canary, selector: {matchLabels: {env: test}}, soak: 2d}, {name: rest}]}"
)

func advising(advisories, more string) string {
	return offeringWith("advisories: {"+advisories+"}"+more, "7.2.8 7.2.10 7.4.0 7.4.1")
}

var _ = Describe("An advisory", Label("concurrent"), func() {
	It("moves exposed instances to the front", func() {
		w := newWorld(advising(flaw, ""), "rollout: {maxConcurrent: 1}", `schedule: {windows: ["Tue 12:00+8h"]}`)
		w.addMany("safe", 5, "spec: {version: 7.4.0}")
		w.settle()
		w.add("exposed")
		w.settle()
		w.after(day)
		for _, name := range []string{"safe-000", "safe-001", "safe-002", "safe-003", "safe-004"} {
			Expect(w.status("exposed").History[0].StartedAt.Time).To(BeTemporally("<", w.status(name).History[0].StartedAt.Time))
		}
		Expect(w.status("exposed").History[0].Justification).To(Equal("fixes CVE-1 (Critical), whose deadline is 2027-03-05T00:00:00Z"))
	})

	It("passes only the gates that expedite names, and only for the exposed", func() {
		w := newWorld(advising(flaw+", expedite: {skip: [MinimumAge, Notice]}", ", minimumAge: 7d"), `schedule: {windows: ["Tue 12:00+8h"], notice: 3d}`)
		w.add("exposed")
		w.add("safe", "spec: {version: 7.4.0}")
		w.settle()
		Expect(w.status("exposed")).To(wait(v1alpha1.ReasonWindowClosed))
		Expect(scrape(w.metrics, "instances_expos", "advisory")).To(ContainElements(`instances_exposed{severity="Critical"} 1`, "advisory_deadline_timestamp_seconds 1.8042048e+09"))
		w.after(day)
		Expect(w.status("exposed").History).To(HaveExactElements(HaveField("SkippedGates", ConsistOf(v1alpha1.GateMinimumAge, v1alpha1.GateNotice))))
		Expect(w.status("safe")).To(wait(v1alpha1.ReasonTooYoung))
		Expect(scrape(w.metrics, "instances_expos", "advisory")).NotTo(ContainElement(Or(HaveSuffix(" 1"), HavePrefix("advisory"))))
	})

	It("takes no young version where an older one has the fix", func() {
		w := newWorld(`version: {fieldPath: spec.version, minimumAge: 7d, source: {list: [{version: 7.2.10, released: "2027-01-01"}, {version: 7.2.11}]},
  advisories: {` + flaw + ", expedite: {skip: [MinimumAge]}}}")
		w.add("cart")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	It("prefers the lowest young fix to a higher version that lacks it, and never brings the flaw back", func() {
		w := newWorld(`version: {fieldPath: spec.version, allow: Minor, minimumAge: 7d, source: {list: [{version: 7.2.11}, {version: 7.2.12}, {version: 7.4.5, released: "2027-01-01"}]},
  advisories: {` + strings.Replace(flaw, "7.2.10", "7.2.11, 7.4.6", 1) + ", expedite: {skip: [MinimumAge]}}}")
		w.add("cart")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.11"))
		w.after(8 * day)
		Expect(w.status("cart")).To(And(HaveField("Version.Current", "7.2.12"), say("7.4.5 is newer, but is not taken: it would expose the instance to CVE-1")))
	})

	It("still counts after a fix that failed its verification", func() {
		w := newWorld(advising(flaw, ""), "onFailure: Halt")
		w.add("cart")
		w.broken["7.2.10"] = true
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
		Expect(scrape(w.metrics, "instances_exposed")).To(ConsistOf(`instances_exposed{severity="Critical"} 1`))
	})

	It("keeps the order of the waves, with the shorter soak for the fix alone", func() {
		w := newWorld(advising(flaw+", expedite: {soak: 1h}", ""), longSoak)
		w.add("canary", inTest)
		w.add("cart")
		w.add("safe-canary", inTest, "spec: {version: 7.4.0}")
		w.add("safe", "spec: {version: 7.4.0}")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonEarlierWave), say("until 2027-03-01T13:")))
		w.after(time.Hour)
		Expect([]string{w.version("cart"), w.version("safe")}).To(Equal([]string{"7.2.10", "7.4.0"}))
	})

	It("brings maxDeferral forward to its deadline, with a new warning", func() {
		w := newWorld("schedule: {always: true, maxDeferral: 60d}")
		w.add("cart", annotation("suspend", "true"))
		w.settle()
		Expect(w.status("cart").DeferralEndsAt.Time).To(BeTemporally("==", monday.Add(60*day)))
		w.edit(advising(flaw, ""))
		w.after(day)
		Expect(w.status("cart").DeferralEndsAt.Time).To(BeTemporally("==", monday.Add(82*time.Hour)))
		Expect(w.events("cart")).To(BeEmpty())
		w.after(40 * time.Hour)
		Expect(w.events("cart")).To(ConsistOf("MaintenanceDeferralEnding"))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), say("because of CVE-1")))
		w.after(23 * time.Hour)
		Expect(w.version("cart")).To(Equal("7.2.8"), "the tenant gets the whole time of the warning")
		w.after(time.Hour)
		Expect(w.status("cart")).To(And(HaveField("Version.Current", "7.2.10"), HaveField("DeferralEndsAt", BeNil())))
	})

	It("overrules no tenant where the policy has no maxDeferral", func() {
		w := newWorld(advising(flaw, ""))
		w.add("cart", annotation("suspend", "true"))
		w.settle()
		w.after(30 * day)
		w.after(30 * day)
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("leaves an instance whose line has no fix exposed, and not up to date", func() {
		w := newWorld(advising(flaw, ""))
		w.add("old", "spec: {version: 7.0.15}")
		w.settle()
		Expect(w.status("old")).To(And(wait(v1alpha1.ReasonExposed), say("7.0.15 is exposed to CVE-1 (Critical); it is fixed in 7.2.10")))
		Expect(w.watch("old")).To(BeZero())
	})

	It("still counts while its feed is down, which stops no maintenance", func() {
		feed := NewFeed(OSVRecord("BIT-redis-2027-1", "High", "2027-02-01T00:00:00Z", "introduced=7.0.0 fixed=7.2.0"))
		DeferCleanup(feed.Close)
		w := newWorld(advising(fmt.Sprintf("osv: {ecosystem: Bitnami, package: redis, url: %q}", feed.URL), ""))
		w.add("old", "spec: {version: 7.0.15}")
		w.settle()
		Expect(scrape(w.metrics, "source_up")).To(ContainElement(`source_up{source="advisories"} 1`))
		feed.SetDown(true)
		w.add("cart")
		w.after(time.Hour)
		Expect(w.fleet()).To(And(HaveField("AdvisoriesError", ContainSubstring("503")), HaveField("Reason", BeEmpty())))
		Expect(w.status("old")).To(wait(v1alpha1.ReasonExposed))
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(scrape(w.metrics, "instances_exposure", "source_up")).To(ConsistOf("instances_exposure_unknown 2", `source_up{source="versions"} 1`))
	})
})

var _ = It("A hotfix with a soak keeps the order of the waves", func() {
	w := newWorld(longSoak, `schedule: {windows: ["Fri 12:00+2h"]}`)
	w.add("canary", inTest)
	w.add("cart")
	w.settle()
	w.request("{hotfix: {versions: [7.2.10], soak: 30m}, skip: [Window]}")
	w.settle()
	Expect([]string{w.version("canary"), w.version("cart")}).To(Equal([]string{"7.2.10", "7.2.8"}))
	w.after(30 * time.Minute)
	Expect(w.version("cart")).To(Equal("7.2.10"))
})
