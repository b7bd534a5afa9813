package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	january  = "freezes: [{name: stocktaking, from: 2027-01-05, until: 2027-01-13}]"
	byTenant = "spread: [{name: tenant, by: instance.metadata.namespace, order: [postgres, cache]}]"
)

func calendarFile(name string, spec ...string) string {
	return fmt.Sprintf("---\napiVersion: maintenance.fn.crossplane.io/v1alpha1\nkind: MaintenanceCalendar\nmetadata: {name: %s}\nspec: {%s}\n",
		name, strings.Join(spec, ", "))
}

// asCache turns a policy or instances into those of a second service, whose name sorts first.
func asCache(files string) string {
	return "---\n" + strings.NewReplacer("name: postgres", "name: cache", "kind: Postgres", "kind: Cache").Replace(files)
}

var withoutCanary = strings.Replace(policyFile, "maxConcurrent: 2", "maxConcurrent: 2, waves: [{name: all}]", 1)

// olderFleet was stored before there were calendars.
const olderFleet = `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres}, status: {budget: 2}}
`

// changedBefore is the fleet and the record of shop/db-0, which was upgraded on the morning of now.
const changedBefore = olderFleet + `---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata: {namespace: shop, name: postgres.db-0}
spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0, uid: db-0}}
status:
  phase: UpToDate
  history: [{id: a, kind: Upgrade, outcome: Succeeded, from: {version: "16.8"}, to: {version: "16.9"},
    startedAt: "2027-01-05T03:00:00Z", writtenAt: "2027-01-05T03:05:00Z", finishedAt: "2027-01-05T03:10:00Z"}]
`

func foreseen(files, policy string, args ...string) forecast.Forecast {
	GinkgoHelper()
	return decoded[[]forecast.Forecast](files, append([]string{"simulate", policy}, args...)...)[0]
}

func startsOf(f forecast.Forecast) (starts []string) {
	for _, run := range f.Runs {
		starts = append(starts, text.Time(run.Start))
	}
	return starts
}

var _ = Describe("A calendar in files", func() {
	fleet, frozen := policyFile+instances(1), calendarFile("company", january)

	DescribeTable("binds as people save it", func(change func(string) string) {
		Expect(output(change(fleet+frozen), "plan", now)).To(And(
			MatchRegexp(`Frozen .* 2027-01-19T22:00:00Z +.*"stocktaking" of calendar company`), Not(ContainSubstring("warning"))))
	},
		Entry("with dates that have no quotes", func(s string) string { return s }),
		Entry("with CRLF and a BOM", func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }),
		Entry("with a namespace from kustomize", strings.NewReplacer("{name: company}", "{name: company, namespace: ops}").Replace))

	It("is read as typed where a value lacks its quotes", func() {
		Expect(output(fleet+strings.Replace(frozen, "stocktaking", "2027", 1), "plan", now)).To(And(
			ContainSubstring("1 unquoted calendar value"), ContainSubstring(`"2027" of calendar company`)))
	})

	DescribeTable("is refused", func(old, changed, want string) {
		for _, command := range []string{"plan", "validate"} {
			Expect(run(fleet+strings.Replace(frozen, old, changed, 1), command)).Error().To(MatchError(ContainSubstring(want)))
		}
	},
		Entry(nil, "freezes:", "freeses:", `calendar company is invalid: unknown field "spec.freeses"`),
		Entry(nil, "MaintenanceCalendar", "maintenancecalendar", "must have apiVersion"),
		Entry(nil, "MaintenanceCalendar", "MaintenanceCalender", "and kind MaintenanceCalendar"),
		Entry(nil, "spec: {", "spec: {rest: 1d, rest: 2d, ", "appears twice"))

	It("is missed if the dump's fleet names it", func() {
		dump := output(fleet+frozen, "plan", now, "-o", "yaml")
		Expect(output(fleet+"---\n"+dump, "simulate", now)).To(ContainSubstring("the files lack calendar company, which binds policy postgres"))
		Expect(output(fleet+"---\n"+dump, "status")).To(ContainSubstring("Calendars: company\n"))
	})

	It("binds a dump from before the installation only if it is not of that dump", func() {
		old := fleet + olderFleet
		Expect(output(old+frozen, "plan", now)).To(ContainSubstring("Frozen"))
		Expect(output(old+strings.Replace(frozen, "{name: company}", "{name: company, uid: a}", 1), "plan", now)).To(And(
			ContainSubstring("1 would start now"), ContainSubstring("calendar company does not bind it")))
	})

	It("shows its freezes in the report, and whether they bind all instances", func() {
		fleet := fleet + strings.Replace(instances(1), "name: db-0", "name: main, labels: {env: prod}", 1)
		page := output(fleet+frozen+calendarFile("prod", "instanceSelector: {matchLabels: {env: prod}}", january)+
			calendarFile("nobody", "instanceSelector: {matchLabels: {env: none}}", january), "report", "--html", now)
		Expect(page).To(And(MatchRegexp(`"name":"stocktaking"[^}]*"calendar":"company"}`), ContainSubstring(`"calendar":"prod","partial":true`),
			Not(ContainSubstring(`"calendar":"nobody"`))))
	})
})

var _ = Describe("The forecast under a calendar", func() {
	always := strings.Replace(policyFile, `windows: ["Tue 22:00-04:00"]`, "always: true", 1)
	const noon = "--now=2027-01-05T12:00:00Z"

	It("waits for the end of a freeze, and says what it assumes", func() {
		f := foreseen(policyFile+instances(1)+calendarFile("company", january), "postgres", now)
		Expect(startsOf(f)).To(Equal([]string{"2027-01-19T22:01:00Z"}))
		Expect(f.Assumptions).To(ContainElement(ContainSubstring("The ticks read calendar company")))
	})

	It("starts with the tick after a rest", func() {
		f := foreseen(always+instances(1)+changedBefore+calendarFile("company", "rest: 10d"), "postgres", now)
		Expect(startsOf(f)).To(Equal([]string{"2027-01-15T03:11:00Z"}))
	})

	It("gives each run of a task its own rest", func() {
		task := "  tasks: [{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: '${string(now)}'}}]\n"
		f := foreseen(policyFile+task+on("16.10")+calendarFile("company", "rest: 10d"), "postgres", noon)
		Expect(startsOf(f)).To(Equal([]string{"2027-01-05T22:01:00Z", "2027-01-19T22:01:00Z", "2027-02-02T22:01:00Z"}))
	})

	It("lets two policies in different windows take turns after the rest", func() {
		addon := strings.NewReplacer("name: postgres", "name: addon", "spec.version", "spec.addon", "Tue", "Thu").Replace(policyFile)
		files := policyFile + "---\n" + addon + strings.Replace(instances(1), "spec: {", `spec: {addon: "16.9", `, 1) +
			calendarFile("company", "rest: 10d")
		Expect(startsOf(foreseen(files, "postgres", noon))).To(Equal([]string{"2027-01-05T22:01:00Z"}))
		Expect(startsOf(foreseen(files, "addon", noon))).To(Equal([]string{"2027-01-21T22:01:00Z"}))
	})

	It("foresees nothing under one that is invalid", func() {
		f := foreseen(policyFile+instances(1)+calendarFile("company", "rest: soon"), "postgres", now)
		Expect(f.Runs).To(BeEmpty())
		Expect(f.Never).To(ConsistOf(HaveField("Reason", BeEquivalentTo("InvalidCalendar"))))
	})

	DescribeTable("runs a tenant's services one at a time, in the order", func(policy, start string) {
		service := policy + instances(3)
		files := service + asCache(service) + calendarFile("company", byTenant)
		all := decoded[[]forecast.Forecast](files, "simulate", start)
		first, then := all[1], all[0]
		runs := slices.Concat(first.Runs, then.Runs)
		Expect(runs).To(HaveLen(6))
		for i := 1; i < len(runs); i++ {
			Expect(runs[i].Start).To(BeTemporally(">=", runs[i-1].End))
		}
		Expect(then.Runs[0].Start).To(BeTemporally("~", first.Runs[2].End, 3*time.Minute))
		Expect(then.Assumptions).To(ContainElement(ContainSubstring("Policy postgres takes its turns in the groups of a calendar")))
	},
		Entry("from before the window", withoutCanary, noon),
		Entry("from inside the window", withoutCanary, now),
		Entry("through the soak of a canary", policyFile, noon),
		Entry("without windows", always, noon))

	It("is the same for a policy alone as beside the others", func() {
		service := policyFile + instances(2)
		files := service + asCache(service) + calendarFile("company", byTenant)
		Expect(decoded[[]forecast.Forecast](files, "simulate", noon)[1]).To(Equal(foreseen(files, "postgres", noon)))
	})

	It("keeps the order while the earlier policy is busy elsewhere for long", func() {
		earlier := strings.Replace(withoutCanary, "maxConcurrent: 2", "maxConcurrent: 1", 1)
		files := earlier + "  verify: {timeout: 3h}\n" + instances(1) + strings.Replace(instances(1), "shop", "blog", 1) +
			asCache(policyFile+"  verify: {timeout: 3h}\n"+instances(1)+strings.Replace(instances(1), "shop", "blog", 1)) +
			calendarFile("company", byTenant)
		ends := map[string]time.Time{}
		for _, run := range foreseen(files, "postgres", noon, "--upgrade-takes=80m").Runs {
			ends[run.Instance] = run.End
		}
		then := foreseen(files, "cache", noon, "--upgrade-takes=80m").Runs
		Expect(then).To(HaveLen(2))
		for _, run := range then {
			Expect(run.Start).To(BeTemporally(">=", ends[run.Instance]))
		}
	})

	It("says so if it cannot play a policy in the groups", func() {
		broken := strings.Replace(policyFile, "Tue 22:00-04:00", "sometimes", 1)
		slot := `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres},
  status: {budget: 2, slots: [{id: a, instance: shop/db-0, kind: Upgrade, sharedGroups: [company/tenant/shop]}]}}
`
		f := foreseen(broken+slot+instances(1)+asCache(policyFile+instances(1))+calendarFile("company", byTenant), "cache", now)
		Expect(f.Runs).To(HaveLen(1))
		Expect(f.Assumptions).To(ContainElement(ContainSubstring("Policy postgres starts nothing")))
	})
})

var _ = Describe("plan and explain under a calendar", func() {
	explained := func(files string, args ...string) view.Explanation {
		GinkgoHelper()
		return decoded[[]view.Explanation](files, append([]string{"explain", "postgres", "shop/db-0"}, args...)...)[0]
	}
	gate := func(name, verdict, message string) OmegaMatcher {
		return ContainElement(And(HaveField("Gate", BeEquivalentTo(name)), HaveField("Verdict", BeEquivalentTo(verdict)),
			HaveField("Message", ContainSubstring(message))))
	}
	// pasted runs the first command that explain offers, as a dry run.
	pasted := func(files string, e view.Explanation, at string) string {
		GinkgoHelper()
		held := e.Gates[slices.IndexFunc(e.Gates, func(g view.Gate) bool { return g.Unblock != "" })]
		return pasteOnFiles(held.Unblock + " --dry-run " + at + " -f " + savedFile(files))
	}
	fleet := policyFile + instances(1)

	It("keep the order of policies, although no tick has stored what is due", func() {
		files := fleet + asCache(fleet) + calendarFile("company", byTenant)
		Expect(output(files, "plan", now)).To(MatchRegexp(`(?s)Policy cache .* 0 would start.*EarlierInGroup.*Policy postgres .* 1 would start`))
		Expect(output(files, "explain", "cache", "shop/db-0", now)).To(ContainSubstring("policy postgres comes first"))
	})

	It("name the calendars of the instance, and their gates", func() {
		files := fleet + calendarFile("company", "rest: 10d") + calendarFile("prod", "instanceSelector: {matchLabels: {env: prod}}")
		Expect(output(files, "explain", "shop/db-0", now)).To(MatchRegexp(`Calendars: +company\n`))
		Expect(explained(files, now).Gates).To(And(gate("Calendar", "Pass", "valid"), gate("Rest", "Pass", "calendar company asks for 10d")))
	})

	It("offer a hotfix that passes a freeze and the rest", func() {
		files := fleet + changedBefore + calendarFile("company", january, "rest: 10d")
		e := explained(files, now)
		Expect(e.Gates).To(And(gate("Freeze", "Hold", "calendar company"), gate("Rest", "Hold", "until 2027-01-15T03:10:00Z")))
		Expect(pasted(files, e, now)).To(ContainSubstring("it would end at 2027-01-05T22:"))
	})

	It("offer a hotfix that passes the rest, where that lets only the security fix by", func() {
		const noon = "--now=2027-01-05T12:00:00Z"
		advised := edited("    allow:", `    advisories: {
      list: [{id: CVE-1, severity: Critical, published: "2027-01-05T10:00:00Z", fixed: ["16.10"]}],
      fixWithin: {Critical: 7d}}
    allow:`)
		files := advised + instances(1) + changedBefore + calendarFile("company", "rest: 10d")
		e := explained(files, noon)
		Expect(e.Gates).To(gate("Rest", "Pass", "may pass"))
		Expect(pasted(files, e, noon)).To(ContainSubstring("it would end at 2027-01-05T12:"))
	})

	It("name the field of an invalid calendar, and offer no hotfix, which it would hold too", func() {
		e := explained(fleet+calendarFile("company", "rest: soon"), "--now=2027-01-05T12:00:00Z")
		Expect(e.Gates).To(And(gate("Calendar", "Hold", "spec.rest"), gate("Window", "Hold", ""), HaveEach(HaveField("Unblock", ""))))
		Expect(e.Offers).To(ConsistOf(HaveField("Command", "kubectl maintenance doctor postgres")))
	})
})

var _ = Describe("validate of calendars", func() {
	policy := edited("    allow:", "    running: instance.status.version\n    allow:")
	policy = strings.Replace(policy, "{k8up: {}}", "{none: {}}", 1)
	both := policy + asCache(policy)
	validated := func(files string) ending { return execute(files, "validate", "-f", "-") }
	reversed := strings.Replace(byTenant, "postgres, cache", "cache, postgres", 1)

	It("finds nothing in good ones, or in what installs them", func() {
		Expect(validated(calendarFile("company", january))).To(ends(0, "Nothing found (policies: 0, pipelines: 0, calendars: 1)"))
		Expect(validated(both + calendarFile("company", byTenant))).To(ends(0, "Nothing found ("))
		Expect(Must(onFiles("validate", "-f", savedFile(policy), "-f", "../../../operations/chart/install/calendars.yaml"))).To(
			HavePrefix("Nothing found ("))
	})

	DescribeTable("fails for", func(files, want string) { Expect(validated(files)).To(ends(1, want)) },
		Entry("a wrong field", calendarFile("company", "rest: 400d"), "MaintenanceCalendar company: spec.rest: must be at most 366d"),
		Entry("orders that contradict each other", both+calendarFile("a", byTenant)+calendarFile("b", reversed),
			`MaintenanceCalendar b: the order of spread "tenant" puts "cache" before "postgres", which contradicts spread "tenant" of calendar a`),
		Entry("the same without the policies", calendarFile("a", byTenant)+calendarFile("b", reversed), "contradicts"))

	DescribeTable("warns of", func(files, want string) { Expect(validated(files)).To(ends(0, "but 1 warning", want)) },
		Entry("a name that is no policy", policy+calendarFile("company", byTenant), `names "cache", which is no policy`),
		Entry("names that it cannot check", calendarFile("company", byTenant), "the files hold no policy"),
		Entry("a policy that is not selected", strings.Replace(both, "{name: cache}", "{name: cache, labels: {team: a}}", 1)+
			calendarFile("company", "policySelector: {matchLabels: {team: a}}", byTenant), "names policy postgres, which spec.policySelector"),
		Entry("a calendar that selects no policy", policy+calendarFile("company", "policySelector: {matchLabels: {team: a}}"),
			"selects no policy"),
		Entry("a task that the rest slows down", policy+"  verify: {assumeArrival: true}\n"+
			"  tasks: [{name: vacuum, every: 7d, set: {fieldPath: spec.at, value: '${string(now)}'}}]\n"+
			calendarFile("company", "rest: 14d"), `task "vacuum" is due every 7d`))
})
