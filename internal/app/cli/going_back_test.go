package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// policyOfLines has no backup, and these settings in spec.version and in spec.
func policyOfLines(version, spec string) string {
	return `apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgres}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Postgres}
  schedule: {always: true}
  version: {fieldPath: spec.version, ` + version + `}
  ` + spec + "\n"
}

const (
	shortVersions = `source: {list: [{version: "16.9"}, {version: "16.10"}, {version: "17.5"}]}`
	longVersions  = `source: {list: [{version: 7.2.8}, {version: 7.4.0}]}`
)

var _ = Describe("A policy that can change the release line", func() {
	DescribeTable("is warned of until it says how to back up, or that it will not", func(version, spec string) {
		Expect(output(policyOfLines(version, spec), "validate")).To(And(ContainSubstring("BackupNeeded"), ContainSubstring("backup: {none: {}}")))
		Expect(strings.ToLower(output(policyOfLines(version, spec)+"  backup: {none: {}}\n", "validate"))).NotTo(ContainSubstring("backup"))
	},
		Entry(nil, "allow: Minor, "+longVersions, ""),
		Entry(nil, "allow: Major, "+shortVersions, ""),
		Entry(nil, "step: Minor, "+longVersions, ""),
		Entry(nil, "desired: instance.spec.wanted, "+longVersions, ""),
		Entry(nil, longVersions, "requests: {crossAllow: true}"),
	)

	DescribeTable("is told from one that cannot", func(version string) {
		Expect(output(policyOfLines(version, ""), "validate")).NotTo(ContainSubstring("BackupNeeded"))
	}, Entry(nil, longVersions), Entry(nil, "allow: Minor, "+shortVersions), Entry(nil, "desired: instance.spec.wanted, allow: Patch, "+longVersions))

	It("has the confirmation of a rollback in the Operation for Git", func() {
		Expect(output(policyOfLines(shortVersions, ""), "rollback", "postgres", "shop/db-0", "--reason", "slow", "--confirm", now, "-o", "yaml")).
			To(MatchRegexp(`rollback:\n +confirm: true`))
	})

	It("refuses the dry run of a rollback that is not confirmed", func() {
		input := policyOfLines("allow: Major, "+shortVersions, "backup: {none: {}}") + strings.Replace(instances(1), "{namespace", "{uid: one, namespace", 1) + `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres}, status: {budget: 1}}
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata: {namespace: shop, name: postgres.db-0, labels: {maintenance.fn.crossplane.io/policy: postgres}}
spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0, uid: one}}
status:
  version: {current: "16.9"}
  history:
  - {id: a, kind: Upgrade, from: {version: "15.13"}, to: {version: "16.9"}, outcome: Succeeded,
     startedAt: "2026-06-01T00:00:00Z", writtenAt: "2026-06-01T00:01:00Z", finishedAt: "2026-06-01T00:05:00Z"}
`
		rollback := []string{"rollback", "postgres", "shop/db-0", "--reason", "slow", "--dry-run", now}
		Expect(run(input, rollback...)).Error().To(MatchError(ContainSubstring("--confirm")))
		Expect(output(input, append(rollback, "--confirm")...)).To(MatchRegexp(`shop/db-0 +yes +16\.9 +15\.13`))
	})
})

var _ = Describe("An empty upTo in a file", func() {
	It("holds every instance", func() {
		Expect(states(output(policyOfLines("allow: Minor, upTo: [], "+shortVersions, "")+instances(1), "plan", now, "-o", "json"))).To(ConsistOf("Waiting Capped"))
	})

	It("is what promote prints where nothing has soaked", func() {
		input := policyOfLines(shortVersions, "revision: {}\n  rollout: {waves: [{name: all}]}") + `---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata: {name: postgres}
status: {targets: [{target: "16.10", waves: [{name: all, soaked: true, ran: true}]}]}
`
		Expect(output(input, "promote", "postgres")).To(And(ContainSubstring("revision:\n    upTo: []"), ContainSubstring(`- "16.10"`)))
	})
})
