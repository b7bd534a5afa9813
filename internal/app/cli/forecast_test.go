package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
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
		Entry("simulate", "2027-01-05T22:40:00Z", "simulate", now),
		Entry("exposure", "2027-01-05T22:40:00Z", "exposure", now),
		Entry("report", "shop/cart", "report", "--html", now),
		Entry("hotfix", "it would end at 2027-01-05T22:3", hotfix[0], hotfix[1], "--version=16.10", "--reason=cve", "--dry-run", now),
	)

	It("so exposure does not call a fix in time that an instance's health holds", func() {
		out, err := run(advised+strings.Replace(instances(1), `type: Ready, status: "True"`, `type: Ready, status: "Unknown"`, 1), "exposure", now)
		Expect(out).To(MatchRegexp(`no +Unhealthy`))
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
		Expect(output(files, hotfix...)).To(And(ContainSubstring("1 covered, 1 left out"), ContainSubstring("it would end at 2027-01-05T22:3"),
			ContainSubstring("left out now: shop/away at 2027-01-06T02:0")))
	})

	It("so two policies take turns on an instance, whichever of them is asked for", func() {
		second := strings.NewReplacer("name: postgres", "name: addon", "spec.version", "spec.addon").Replace(policyFile)
		files := policyFile + "---\n" + second + strings.Replace(instances(1), `spec: {`, `spec: {addon: "16.9", `, 1)
		first, later := output(files, "simulate", "addon", now), output(files, "simulate", "postgres", now)
		Expect([]string{first, later}).To(ConsistOf(ContainSubstring("ends at 2027-01-05T22:40"), ContainSubstring("ends at 2027-01-05T22:5")))
		Expect(later).To(ContainSubstring("Policy addon takes its turns"))
		Expect(output(files, "simulate", now)).To(And(ContainSubstring(first), ContainSubstring(later)))
	})
})
