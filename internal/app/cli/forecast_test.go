package cli_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
)

var _ = Describe("All commands share one forecast", func() {
	const fromGit = `---
{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: cart}, spec: {version: "16.9"}}
`
	advised := strings.Replace(policyFile, "    allow: Minor\n", `    allow: Minor
    advisories: {list: [{id: CVE-1, severity: Critical, published: "2027-01-05T12:00:00Z", fixed: ["16.10"]}], fixWithin: {Critical: 24h}}
`, 1)
	hotfix := []string{"hotfix", "postgres", "--version", "16.10", "--reason", "cve", "--dry-run", now}

	DescribeTable("and say that a manifest without a status is taken to be healthy", func(shows string, command ...string) {
		Expect(output(advised+fromGit, command...)).To(And(ContainSubstring("1 instance without a status"), ContainSubstring(shows),
			Not(ContainSubstring("Unhealthy"))))
	},
		Entry("plan", "1 would start now", "plan", now),
		Entry("explain", "shop/cart", "explain", "shop/cart", now),
		Entry("simulate", "2027-01-05T22:41:00Z", "simulate", now),
		Entry("exposure", "2027-01-05T22:41:00Z", "exposure", now),
		Entry("report", "shop/cart", "report", "--html", now),
		Entry("hotfix", "it would end at 2027-01-05T22:41", hotfix[0], hotfix[1], "--version=16.10", "--reason=cve", "--dry-run", now),
	)

	It("so a manifest without a status runs the version that it asks for", func() {
		reporting := strings.Replace(policyFile, "    allow:", "    running: instance.status.version\n    allow:", 1) + fromGit
		Expect(output(reporting, "plan", now)).To(ContainSubstring("1 would start now"))
		Expect(output(reporting, hotfix...)).To(ContainSubstring("1 covered"))
	})

	It("so exposure does not call a fix in time that an instance's health holds", func() {
		out, err := run(advised+strings.Replace(instances(1), `type: Ready, status: "True"`, `type: Ready, status: "Unknown"`, 1), "exposure", now)
		Expect(out).To(MatchRegexp(`no +Unhealthy`))
		Expect(err).To(MatchError(ContainSubstring("1 instance will miss a deadline")))
	})

	It("so exposure does not call a fix in time under a policy that only observes", func() {
		_, err := run(advised+"  mode: Observe\n"+instances(1), "exposure", now)
		Expect(err).To(MatchError(ContainSubstring("1 instance will miss a deadline")))
	})

	It("so exposure does not call a fix in time that the rehearsals make impossible", func() {
		rehearsed := strings.Replace(advised, "  backup: {k8up: {}}\n", `  backup: {k8up: {paths: "['/data']"}}
  rehearsal: {copy: {spec: {version: "${current.version}"}}, restored: resource.status.restored}
`, 1) + instances(8)
		Expect(output(rehearsed, "exposure", now)).To(ContainSubstring("Each rehearsal takes 20m"))
		_, err := run(rehearsed, "exposure", now, "--rehearsal-takes=2h")
		Expect(err).To(MatchError(ContainSubstring("4 instances will miss a deadline")))
	})

	It("so a hotfix ends with those that it covers, and names those that it reaches later", func() {
		files := policyFile + instances(1) + annotated("away", `~suspend: "2027-01-06T02:00:00Z"`)
		Expect(output(files, hotfix...)).To(And(ContainSubstring("1 covered, 1 left out"), ContainSubstring("it would end at 2027-01-05T22:41"),
			ContainSubstring("left out now: shop/away at 2027-01-06T02:0")))
	})

	It("so two policies take turns on an instance, whichever of them is asked for", func() {
		second := strings.NewReplacer("name: postgres", "name: addon", "spec.version", "spec.addon").Replace(policyFile)
		files := policyFile + "---\n" + second + strings.Replace(instances(1), `spec: {`, `spec: {addon: "16.9", `, 1)
		first, later := output(files, "simulate", "addon", now), output(files, "simulate", "postgres", now)
		Expect([]string{first, later}).To(ConsistOf(ContainSubstring("ends at 2027-01-05T22:41"), ContainSubstring("ends at 2027-01-05T22:5")))
		Expect(later).To(ContainSubstring("Policy addon takes its turns"))
		Expect(output(files, "simulate", now)).To(And(ContainSubstring(first), ContainSubstring(later)))
	})

	Describe("beside a second policy", func() {
		plain := strings.Replace(advised, "  backup: {k8up: {}}\n", "  backup: {none: {}}\n", 1)
		second := "---\n" + strings.NewReplacer("name: postgres", "name: addon", "spec.version", "spec.addon").Replace(plain)
		shared := strings.Replace(instances(1), `spec: {`, `spec: {addon: "16.9", `, 1)
		startOf := func(files, name string, args ...string) time.Time {
			GinkgoHelper()
			out := output(files, append([]string{"simulate", name, "-o", "json"}, args...)...)
			var all []forecast.Forecast
			_, list, _ := strings.Cut(out, "[\n")
			Expect(json.Unmarshal([]byte("["+list), &all)).To(Succeed())
			Expect(all[0].Runs).To(HaveLen(1))
			return all[0].Runs[0].Start
		}

		It("so only one of them goes first when a window opens", func() {
			files := plain + second + shared
			Expect(startOf(files, "postgres", frozen)).To(BeTemporally(">", startOf(files, "addon", frozen).Add(3*time.Minute)))
		})

		It("so the other's request among the files counts", func() {
			closed := strings.Replace(second, "Tue 22:00", "Sat 22:00", 1)
			files := plain + closed + shared
			request := output(files, "hotfix", "addon", "--version=16.10", "--reason=cve", "--skip=Window", "-o", "yaml", now)
			Expect(startOf(files+"---\n"+request, "postgres", now)).To(BeTemporally(">", startOf(files, "postgres", now)))
		})

		It("so the other's run does not heal an instance", func() {
			strict := plain + "  verify: {conditions: [Ready, Replicated]}\n"
			ill := strings.Replace(shared, "conditions: [", `conditions: [{type: Replicated, status: "False"}, `, 1)
			out, err := run(strict+second+ill, "exposure", "postgres", now)
			Expect(out).To(MatchRegexp(`no +Unhealthy: Replicated is False`))
			Expect(err).To(MatchError(ContainSubstring("1 instance will miss a deadline")))
		})
	})

	It("so a hotfix is previewed behind the requests among the files", func() {
		files := strings.Replace(policyFile, "maxConcurrent: 2", "maxConcurrent: 1", 1) + instances(2)
		first := output(files, "hotfix", "postgres", "shop/db-0", "--version=16.10", "--reason=cve", "--name=first", "-o", "yaml", now)
		Expect(output(files+"---\n"+first, "hotfix", "postgres", "shop/db-1", "--version=16.10", "--reason=cve", "--dry-run", now)).
			To(And(ContainSubstring("request first covers 1"), ContainSubstring("it would end at 2027-01-05T23:5")))
	})

	DescribeTable("and name the policy's own check where that holds an instance", func(expression string) {
		files := policyFile + "  verify: {checks: [{name: replicated, expression: '" + expression + "'}]}\n" + instances(1)
		Expect(output(files, "simulate", now)).To(MatchRegexp(`shop/db-0 .*Unhealthy .*check "replicated"`))
	},
		Entry("because it fails", "has(instance.status.replicas)"),
		Entry("because it cannot be evaluated", "instance.status.replicas > 1"),
	)
})
