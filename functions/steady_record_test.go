package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A steady record", func() {
	It("tells once that a request waits for a slot", func() {
		w := newWorld("rollout: {maxConcurrent: 1}", "verify: {timeout: 8h}")
		w.add("slow")
		w.frozen["slow"] = true
		w.during(3 * time.Minute)
		w.add("cart")
		w.ask("cart", "next-window")
		w.during(4 * time.Hour)
		Expect(w.upcoming("cart")).To(HaveExactElements(HavePrefix("MaintenanceAnnounced"), HavePrefix("MaintenanceDelayed")))
	})

	It("announces no request under Observe", func() {
		w := newWorld("mode: Observe")
		w.add("cart")
		w.ask("cart", "next-window")
		w.during(5 * time.Minute)
		Expect(w.upcoming("cart")).To(BeEmpty())
	})

	It("keeps its message and date in a watch, behind a group member and with a remark", func() {
		w := newWorld("schedule: {always: true, maxDeferral: 3d}", spreading("", byPair))
		w.addPair("db")
		w.patch("db-replica", annotation("suspend", "false"))
		w.patch("db-replica", annotation("window", "Wed 10:00+2h"))
		w.patch("db-primary", annotation("target-version", "7.2.10")) // Half a request earns a remark.
		w.settle()
		Expect(w.status("db-primary")).To(say("needs both annotations"))
		Expect(w.watch("db-primary")).To(BeZero())
	})

	It("keeps its message in a watch, where an advisory shortens the canary's soak", func() {
		w := newDefaultWorld(`schedule: {windows: ["22:00-22:50"], minRemaining: 5m}`, offeringWith(`advisories: {fixWithin: {Critical: 30d}, expedite: {soak: 10m},
			list: [{id: CVE-1, severity: Critical, published: "2027-03-01", fixed: [7.2.10]}]}`, "7.2.10"))
		w.add("cart", annotation("suspend", "2027-03-03T22:00:00Z"))
		w.add("other")
		w.settle()
		Expect(w.watch("cart")).To(BeZero())
	})

	It("has no date of a lower target that was never announced to it", func() {
		w := newWorld("schedule: {always: true, notice: 24h}", offering("7.2.9"))
		w.add("other")
		w.add("cart", annotation("suspend", "true"))
		w.settle()
		w.now = w.now.Add(6 * time.Hour)
		w.edit(offering("7.2.9", "7.2.10"))
		w.unannotate("cart", "suspend")
		w.settle()
		Expect(w.status("cart").NotBefore.Time).To(BeTemporally("==", w.status("cart").Announced[0].At.Add(day)))
		Expect(w.watch("cart")).To(BeZero())
	})
})
