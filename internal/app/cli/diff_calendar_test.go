package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("diff with a calendar", func() {
	fleet := withoutCanary + instances(2)
	both := fleet + asCache(fleet)
	company := func(spec ...string) string { return calendarFile("company", spec...) }
	labelled := func(labels, files string) string {
		return strings.Replace(files, "{name: postgres}", "{name: postgres, labels: {"+labels+"}}", 1)
	}
	const ofTeam = "policySelector: {matchLabels: {team: a}}"

	It("shows what a new one brings, and the dates under each policy", func() {
		Expect(diffOf(both, company(january, "rest: 14d"))).To(And(
			ends(1, "Calendar company, which is new", "Added: a freeze (spec.freezes[stocktaking]", "Added: the rest between changes",
				"Policy cache, by calendar company\n  - 2 instances would start later\n    - by 14d",
				"Policy postgres, by calendar company\n  - 2 instances would start later"),
			Not(ends(1, "DANGEROUS"))))
	})

	It("calls the loss of a freeze dangerous", func() {
		Expect(diffOf(fleet+company(january), company())).To(
			ends(1, "DANGEROUS\nCalendar company\n  ! Removed: a freeze", "2 instances would start earlier"))
	})

	DescribeTable("judges", func(old, changed, want string) {
		Expect(diffOf(policyFile+company(old), company(changed))).To(ends(1, want))
	},
		Entry(nil, "rest: 14d", "rest: 7d", "! Weakened: the rest between changes (spec.rest: 14d → 7d)"),
		Entry(nil, january, strings.Replace(january, "01-13", "01-20", 1), "- Strengthened: a freeze"),
		Entry(nil, january, january+", timeZone: Asia/Tokyo", "! Changed: the time zone of the freezes"),
		Entry(nil, "", "instanceSelector: {matchLabels: {env: prod}}", "! Weakened: the choice of instances"),
		Entry(nil, "", ofTeam, "! It would no longer select policy postgres"),
		Entry(nil, byTenant, "", "! Removed: a division into groups across policies"),
		Entry(nil, byTenant, strings.Replace(byTenant, "postgres, cache", "cache, postgres", 1), "! Changed: the order of policies in a group"),
		Entry(nil, byTenant, strings.Replace(byTenant, "cache", "queue, cache", 1), "- Strengthened: the order of policies in a group"),
		Entry(nil, "rest: soon", "rest: 1d", "! Removed: the standstill under a calendar that is invalid now"))

	It("finds no difference in another spelling", func() {
		Expect(diffOf(fleet+company("rest: 14d", byTenant),
			company("rest: 2w", "timeZone: UTC", "policySelector: {}", strings.Replace(byTenant, "cache", "Cache", 1)))).To(ends(0))
	})

	It("refuses an invalid one", func() {
		Expect(diffOf(fleet, company("rest: soon"))).To(ends(2, "calendar company is invalid: spec.rest"))
	})

	It("foresees a policy's edit under the calendars", func() {
		thursdays := strings.Replace(withoutCanary, "Tue", "Thu", 1)
		Expect(diffOf(fleet+company(january), thursdays)).To(ends(1, "2 instances would start earlier\n    - by 5d"))
	})

	It("shows a policy of another kind whose turn an edit moves", func() {
		thursdays := strings.Replace(withoutCanary, "Tue", "Thu", 1)
		Expect(diffOf(both+company(byTenant), thursdays)).To(
			ends(1, "Policy cache, which shares groups with one that is affected\n  - 2 instances would start earlier"))
	})

	It("shows that a policy leaves or joins one by its labels", func() {
		policy, calendar := withoutCanary, company(ofTeam, january)
		Expect(diffOf(labelled("team: a", fleet)+calendar, policy)).To(
			ends(1, "! Removed: a calendar (metadata.labels: under calendar company → outside it)", "2 instances would start earlier"))
		Expect(diffOf(fleet+calendar, labelled("team: a", policy))).To(ends(1, "Added: a calendar", "2 instances would start later"))
		Expect(diffOf(fleet+calendar, labelled("team: b", policy))).To(ends(0))
	})

	It("keeps the labels that Flux has given a policy", func() {
		const flux = "kustomize.toolkit.fluxcd.io/name: services"
		Expect(diffOf(labelled(flux, fleet)+company("policySelector: {matchLabels: {"+flux+"}}", january), withoutCanary)).To(ends(0))
	})

	It("moves no date where a label and its selector are renamed together", func() {
		proposed := labelled("team: b", withoutCanary) + company(strings.Replace(ofTeam, ": a", ": b", 1), january)
		Expect(diffOf(labelled("team: a", fleet)+company(ofTeam, january), proposed)).To(And(
			ends(1, "Changed: the choice of policies", "no instance gets another target, wave or date"), Not(ends(1, "no longer select"))))
	})
})
