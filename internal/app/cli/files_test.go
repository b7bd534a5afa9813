package cli_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A command that reads files", func() {
	fleet := policyFile + instances(1)
	with := func(documents ...string) string { return fleet + "---\n" + strings.Join(documents, "\n---\n") }
	explained := func(stream string, flags ...string) string {
		GinkgoHelper()
		return output(stream, append([]string{"explain", "shop/db-0", now}, flags...)...)
	}

	It("warns of nothing where it reads all, or gets the same object twice", func() {
		Expect(explained(with(fleet))).NotTo(ContainSubstring("warning"))
	})

	DescribeTable("names the policy that a later one replaces", func(args ...string) {
		Expect(output(with(strings.Replace(policyFile, "Tue", "Wed", 1)), args...)).To(MatchRegexp(
			`warning: MaintenancePolicy postgres: standard input, document 1 is left out, because standard input, document 3 has the same`))
	}, Entry(nil, "simulate", now, "--for=1h"), Entry(nil, "status"), Entry(nil, "validate"), Entry(nil, "init"))

	It("sums up the instances that later ones replace", func() {
		Expect(explained(policyFile + instances(9) + strings.ReplaceAll(instances(9), "16.9", "16.10"))).To(And(
			ContainSubstring("Postgres shop/db-0: standard input, document 2 is left out"),
			ContainSubstring("4 more"), ContainSubstring("UpToDate")))
	})

	It("says that a Composition makes no revision", func() {
		const composition = "{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: pg}}"
		Expect(output(with(composition), "simulate", now, "--for=1h")).To(
			MatchRegexp(`warning: Composition pg: .*document 3 is left out.*CompositionRevision`))
	})

	DescribeTable("names an object that it does not read", func(document, name string) {
		Expect(explained(with(document))).To(MatchRegexp(`warning: .*left out.*` + name))
	},
		Entry(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "ConfigMap a"),
		Entry(nil, "{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: a}}", "Secret shop/a"),
		Entry(nil, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}", "Deployment a"),
		Entry(nil, "{apiVersion: ops.crossplane.io/v1alpha1, kind: CronOperation, metadata: {name: a}}", "CronOperation a"),
		Entry(nil, "{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: other}}",
			"MaintenanceFleet other"),
		Entry(nil, `{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: typo},
  spec: {pipeline: [{input: {kind: Select, policy: postgers, request: {name: a}}}]}}`, "Operation typo"))

	It("says that an object without a name is left out", func() {
		Expect(explained(with("{apiVersion: db.example.org/v1, kind: Postgres}"))).To(
			ContainSubstring("document 3 is left out, because it has no"))
	})

	It("keeps objects apart that have only a generateName", func() {
		generated := strings.Replace(instances(1), "name: db-0", "generateName: db-", 1)
		Expect(output(policyFile+generated+generated, "plan", now)).To(ContainSubstring("2 instances"))
	})

	It("reads a fleet to which a tool has added a namespace", func() {
		Expect(explained(with(`{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet,
  metadata: {namespace: shop, name: postgres},
  spec: {halt: [{target: "16.10", reason: loses writes}]}}`))).To(ContainSubstring("RolloutHalted"))
	})

	It("names a kustomization and a linked directory that it passes over", func() {
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(policyFile), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("namespace: other"), 0o600)).To(Succeed())
		Expect(os.Symlink(GinkgoT().TempDir(), filepath.Join(dir, "more"))).To(Succeed())
		Expect(explained(instances(1), "-f", dir)).To(And(
			MatchRegexp(`kustomization.yaml: it is left out.*kubectl kustomize`), MatchRegexp(`more: it is left out.*link`)))
	})

	Describe("with a key that appears twice", func() {
		twice := func(apiVersion, kind string) string {
			return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {namespace: shop, name: a, labels: {app: a, app: a}}}"
		}
		const repeated = `the key "app" appears twice`

		DescribeTable("only warns if it does not read the object", func(document string) {
			Expect(explained(with(document))).To(MatchRegexp(`warning: .*` + repeated))
			Expect(output(with(document), "validate")).To(MatchRegexp(`warning: .*` + repeated))
		},
			Entry("a Service", twice("v1", "Service")),
			Entry("a Deployment of no instance", twice("apps/v1", "Deployment")),
			Entry("an item of a List, beside an instance", `{apiVersion: v1, kind: List, items: [`+twice("v1", "Secret")+`,
  {apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: b}}]}`))

		DescribeTable("refuses an object that it reads", func(document string) {
			Expect(run(with(document), "plan", now)).Error().To(MatchError(ContainSubstring("appears twice")))
		},
			Entry("an instance", twice("db.example.org/v1", "Postgres")),
			Entry("a policy", strings.Replace(policyFile, "allow: Minor", "allow: Minor\n    allow: Major", 1)),
			Entry("a backup's Schedule", twice("k8up.io/v1", "Schedule")),
			Entry("a tick", twice("ops.crossplane.io/v1alpha1", "CronOperation")),
			Entry("a composed workload", twice("apps/v1", "Deployment")+`
---
{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: b},
  spec: {crossplane: {resourceRefs: [{apiVersion: apps/v1, kind: Deployment, name: a}]}}}`),
			Entry("an instance that a missing --- hides", "apiVersion: db.example.org/v1\nkind: Postgres\napiVersion: v1\nkind: Service"))
	})
})
