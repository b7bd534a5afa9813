package cli_test

import (
	"encoding/csv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var audited = strings.Replace(policyFile, "{maxConcurrent: 2}", `{halt: [{target: "17.0", reason: too new}]}`, 1) + `---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata: {name: postgres}
spec:
  approve: [{target: "16.10", by: ada, at: "2027-01-02T08:00:00Z"}]
  actions:
    - {action: Approve, target: "16.10", by: ada, at: "2027-01-02T08:00:00Z"}
    - {action: Halt, by: "@bob", reason: '=HYPERLINK("x"); +1', at: "2027-01-04T08:00:00Z"}
    - {action: Retry, instance: other/db, source: bob, at: "2027-01-05T08:00:00Z"}
---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.db-0},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0}},
 status: {history: [{kind: Upgrade, from: {version: "16.9"}, to: {version: "16.10"}, outcome: Succeeded, requestedBy: schedule, finishedAt: "2027-01-03T09:00:00Z",
   backup: {namespace: shop, name: b1, finishedAt: "2027-01-03T08:50:00Z", snapshots: [{id: abc, path: /data}]},
   actions: [{action: Approve, target: "16.10", by: ada, at: "2027-01-02T08:00:00Z"}]}]}}
`

func csvColumn(column int, args ...string) (cells []string) {
	out := output(audited, append([]string{"history", now, "-o", "csv"}, args...)...)
	for _, row := range Must(csv.NewReader(strings.NewReader(out[max(strings.Index(out, "TIME"), 0):])).ReadAll())[1:] {
		cells = append(cells, row[column])
	}
	return cells
}

var _ = Describe("The audit trail", func() {
	const what, by, allowedBy, message, snapshots = 3, 6, 7, 10, 13

	It("has people's actions once each, in one timeline with the runs", func() {
		Expect(csvColumn(what)).To(Equal([]string{"retry", "halt", "16.9 → 16.10", "approve 16.10", "halt 17.0"}))
		Expect(csvColumn(by)).To(Equal([]string{"unknown", "'@bob", "schedule", "ada", "Git"}))
		Expect([]string{csvColumn(allowedBy)[2], csvColumn(snapshots)[2]}).To(Equal([]string{"ada (approve)", "abc"}))
		Expect(csvColumn(message)[1]).To(Equal(`'=HYPERLINK("x");' +1`))
	})

	It("is narrowed by time and by instance", func() {
		Expect(csvColumn(what, "--since", "2027-01-03", "--until", "2027-01-04")).To(Equal([]string{"halt", "16.9 → 16.10"}))
		Expect(csvColumn(what, "shop/db-0")).NotTo(ContainElement("retry"))
		Expect(run(audited, "history", "--since", "1d", "--until", "2d")).Error().To(MatchError(ContainSubstring("before --since")))
	})

	It("stays a list of runs as JSON, unless the actions are asked for", func() {
		Expect(listed[view.PastRun](audited)).To(HaveExactElements(HaveField("Actions", ConsistOf(HaveField("By", "ada")))))
		Expect(listed[view.Entry](audited, "--actions")).To(HaveLen(5))
	})
})

var _ = Describe("A forecast for a manager", func() {
	policy := strings.NewReplacer("{maxConcurrent: 2}", "{maxConcurrent: 100%, waves: [{name: canary, selector: {matchLabels: {env: test}}, soak: 2d}, {name: rest, approval: true}]}",
		"    windows:", "    timeZone: Europe/Zurich\n    windows:").Replace(policyFile)
	fleet := strings.Replace(instances(5), "name: db-0", "name: db-0, labels: {env: test}", 1)

	It("begins with the waves, the approvals and the stragglers, in the policy's time zone", func() {
		out := output(policy+fleet+annotated("slow", `~window: "Sun 01:00+1h"`)+annotated("held", `~suspend: "true"`), "simulate", frozen, "--approve")
		Expect(strings.Split(out, "\n")[1:5]).To(HaveExactElements(
			HavePrefix("  Wave canary: Tue 2027-01-05 22:00 CET to Tue 2027-01-05 22:"),
			MatchRegexp(`^  Wave rest: Sun 2027-01-10 01:01 CET to Tue 2027-01-12 22:\d\d CET, 5 runs; 1 instance left over$`),
			HavePrefix("  The approval of 16.10 for wave rest is due by Sun 2027-01-10 01:00 CET; the earlier waves end Thu 2027-01-07 22:"),
			"  Stragglers: shop/held"))
		Expect(output(policy+fleet+annotated("slow", `~window: "Sun 01:00+1h"`)+annotated("slower", `~window: "3rd Sun 01:00+1h"`), "simulate", frozen, "--approve")).
			To(ContainSubstring("Stragglers: shop/slower\n"))
	})

	It("says when a hotfix would end", func() {
		hotfix := []string{"hotfix", "postgres", now, "--version", "16.10", "--reason", "flaw", "--skip", "Window", "--dry-run"}
		unapproved := strings.Replace(policy, ", approval: true", "", 1) + fleet
		Expect(output(unapproved, hotfix...)).To(ContainSubstring("would end at 2027-01-07T22:"))
		Expect(output(unapproved, append(hotfix, "--soak", "1h")...)).To(ContainSubstring("would end at 2027-01-05T23:"))
		Expect(output(policy+fleet, hotfix...)).To(And(ContainSubstring("it reaches 1 of 5 instances"), ContainSubstring("Wave rest would need an approval")))
		Expect(run(unapproved, append(hotfix, "--soak", "1h", "--skip", "Waves")...)).Error().To(MatchError(ContainSubstring("request.hotfix.soak")))
	})
})
