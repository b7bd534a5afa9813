package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
)

// twoFlaws has one that is Critical up to a fix, and another that begins at some version.
func twoFlaws(fix, severity, introduced string) string {
	return fmt.Sprintf(`advisories: {fixWithin: {Critical: 72h, High: 14d, Low: 180d, Unknown: 30d}, list: [
  {id: CVE-OLD, severity: Critical, published: "2027-03-01", affected: [{fixed: %s}]},
  {id: CVE-NEW, severity: %s, published: "2027-03-01", affected: [{introduced: %s}]}]}`, fix, severity, introduced)
}

var _ = Describe("A flaw in the fix", func() {
	DescribeTable("does not block the fix of a worse one", func(severity string) {
		w := newDefaultWorld(offeringWith(twoFlaws("7.2.10", severity, "7.2.10"), "7.2.8 7.2.10"), "verify: {assumeArrival: true}")
		w.add("cart")
		w.settle()
		Expect(w.status("cart")).To(And(HaveField("Version.Current", "7.2.10"), say("7.2.10 is exposed to CVE-NEW ("+severity+")")))
	},
		Entry(nil, "Low"), Entry(nil, "High"), Entry(nil, "Unknown"),
	)

	It("is named where it blocks, and a hotfix passes it", func() {
		w := newWorld(offeringWith(twoFlaws("7.2.10", "Critical", "7.2.10"), "7.2.8 7.2.10"))
		w.add("cart")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonExposed),
			say("it is fixed in 7.2.10, which is not taken: it would expose the instance to CVE-NEW (Critical)")))
		w.request("{hotfix: {versions: [7.2.10]}}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
	})

	DescribeTable("is avoided where another version has the fix", func(broken bool, want string) {
		w := newWorld(offeringWith(twoFlaws("7.2.10", "Low", "7.2.11"), "7.2.8 7.2.10 7.2.11"))
		w.broken["7.2.10"] = broken
		w.add("cart")
		w.settle()
		w.after(day)
		Expect(w.version("cart")).To(Equal(want))
		w.expectQuiet()
	},
		Entry("that works", false, "7.2.10"),
		Entry("unless that has failed", true, "7.2.11"),
	)

	It("does not block a hop on the path to the fix", func() {
		w := newWorld(offeringWith("step: Minor, "+twoFlaws("7.4.0", "Low", "7.3.0"), "7.2.8 7.3.0 7.4.0"))
		w.add("cart")
		w.settle()
		w.after(day)
		Expect(w.version("cart")).To(Equal("7.4.0"))
	})

	It("still blocks a version that fixes nothing", func() {
		w := newWorld(offeringWith(twoFlaws("7.4.0", "Low", "7.2.9"), "7.2.8 7.2.9 7.4.0"))
		w.add("cart")
		w.settle()
		Expect(w.status("cart")).To(And(HaveField("Version.Current", "7.2.8"), say("it is fixed in 7.4.0, which is not taken: allow: Patch")))
	})

	It("blocks nothing that Git asks for", func() {
		w := newWorld(offeringWith("desired: instance.spec.desired, "+twoFlaws("7.2.10", "Critical", "7.2.11"), "7.2.8 7.2.10 7.2.11"))
		w.add("cart", "spec: {desired: 7.2.11}")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.11"))
	})
})

var _ = Describe("An exposure that is unknown", func() {
	It("shows on the record, on the fleet and in the metrics", func() {
		w := newWorld(advising(`list: [{id: GO-1, published: "2027-01-01", affected: [{fixed: 0.0.0-20250521211231-e0ba4b480954}]}]`, ""))
		w.add("cart", on("7.4.1"))
		w.settle()
		Expect(w.status("cart")).To(say("its exposure to advisories is unknown: 7.4.1 cannot be compared with 0.0.0-2025"))
		Expect(w.fleet()).To(HaveField("ExposureUnknown", HavePrefix("1 instance cannot be judged; cart/cart: 7.4.1 cannot be compared")))
		Expect(scrape(w.metrics, "instances_exposure")).To(ConsistOf("instances_exposure_unknown 1"))
		w.expectQuiet()
		w.edit(offering("7.4.1"))
		w.after(time.Hour)
		Expect(w.fleet()).To(HaveField("ExposureUnknown", BeEmpty()))
	})
})

var _ = It("An instance takes the security release that fixes it", func() {
	w := newWorld(offeringWith(`advisories: {list: [{id: CVE-1, published: "2027-01-01", fixed: [11.2.2+security-01]}]}`,
		"11.2.2 11.2.2-security-01"))
	w.add("cart", on("11.2.2"))
	w.settle()
	Expect(w.status("cart")).To(And(beUpToDateOn("11.2.2-security-01"), HaveField("Message", BeEmpty())))
})

var _ = It("A chart goes to the version whose appVersion has the fix, and is hurried for it", func() {
	w := newWorld(`version: {fieldPath: spec.version, minimumAge: 7d, advisories: {` + flaw + `, expedite: {skip: [MinimumAge]}},
  source: {list: [{version: 20.1.0, appVersion: 7.2.8}, {version: 20.1.1, appVersion: 7.2.8}, {version: 20.1.2, appVersion: 7.2.10},
    {version: 20.1.3, appVersion: 7.2.10}, {version: 19.0.0, appVersion: 7.0.15}]}}`)
	w.add("cart", on("20.1.0"))
	w.add("old", on("19.0.0"))
	w.settle()
	Expect(w.version("cart")).To(Equal("20.1.2"))
	Expect(w.status("old")).To(And(wait(v1alpha1.ReasonExposed), say("19.0.0, whose appVersion is 7.0.15, is exposed to CVE-1 (Critical)")))
	Expect(w.watch("old")).To(BeZero())
})

var _ = DescribeTable("A suspension ends in time for the notice of a fix", func(expedite, ends string) {
	w := newWorld(offeringWith(`advisories: {list: [{id: CVE-1, severity: Critical, published: "2027-03-01T12:00:00Z", fixed: [7.2.10]}],
		fixWithin: {Critical: 14d}, expedite: {`+expedite+`}}`, "7.2.10"), `schedule: {maxDeferral: 60d, notice: 72h, windows: ["22:00-04:00"]}`)
	w.add("cart", annotation("suspend", "true"))
	w.settle()
	Expect(w.status("cart").DeferralEndsAt.UTC().Format(time.RFC3339)).To(Equal(ends))
	lastWindow := time.Date(2027, time.March, 14, 22, 0, 0, 0, time.UTC)
	Expect(w.status("cart").NotBefore.Time).To(BeTemporally("==", lastWindow))
	Expect(w.foresee(forecast.Options{For: 21 * day}).Runs).To(ConsistOf(HaveField("Start", BeTemporally("~", lastWindow, 5*time.Minute))))
},
	Entry("which begins only then", "", "2027-03-11T22:00:00Z"),
	Entry("unless the fix skips it", "skip: [Notice]", "2027-03-14T22:00:00Z"),
)
