package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const withPaths = `  backup: {k8up: {paths: "['/data/data']"}}`

func rehearsed(template string) string {
	return strings.Replace(policyFile, "  backup: {k8up: {}}", withPaths, 1) + "  rehearsal: {restored: has(resource.status), copy: " + template + "}\n"
}

var _ = Describe("A policy that rehearses", func() {
	const safe = `{metadata: {annotations: {crossplane.io/external-name: "${name}"}}, spec: {version: "${current.version}",
    restoreFrom: {cluster: "${instance.metadata.name}"}, writeConnectionSecretToRef: {name: "${name + '-login'}"}}}`

	DescribeTable("is found out by validate", func(files, finding string) {
		out, err := run(files, "validate")
		Expect(err).To(HaveOccurred())
		Expect(out).To(ContainSubstring(finding))
	},
		Entry(nil, rehearsed(`{metadata: {name: "${instance.metadata.name}"}, spec: {}}`), "copy.metadata.name: cannot be set"),
		Entry(nil, rehearsed(`{spec: {values: {fullnameOverride: "${instance.metadata.name}"}}}`), "fullnameOverride: gives the copy the original's name"),
		Entry(nil, rehearsed(`{metadata: {annotations: {crossplane.io/external-name: "${instance.metadata.name}"}}, spec: {}}`), "an external name that is not its own"),
		Entry(nil, rehearsed(`{metadata: {annotations: "${instance.metadata.annotations}"}, spec: {}}`), "list the fields one by one"),
		Entry(nil, rehearsed(`{spec: "${instance.spec}"}`), "list the fields one by one"),
		Entry(nil, rehearsed(`{spec: {writeConnectionSecretToRef: "${instance.spec.writeConnectionSecretToRef}"}}`), "a connection Secret that is not its own"),
		Entry(nil, rehearsed(`{spec: {writeConnectionSecretToRef: {name: "${instance.metadata.name}-login"}}}`), "a connection Secret that is not its own"),
		Entry(nil, strings.Replace(rehearsed(safe), "has(resource.status)", `"true"`, 1), "restored: must read resource"),
		Entry(nil, strings.Replace(rehearsed(safe), withPaths, "", 1), "set spec.backup"),
		Entry(nil, strings.Replace(rehearsed(safe), withPaths, "  backup: {k8up: {}}", 1), "k8up.paths: is required with spec.rehearsal"),
		Entry(nil, rehearsed(`{metadata: {labels: "${instance.metadata.labels}"}, spec: {}}`), "list the fields one by one"),
		Entry(nil, rehearsed(`{spec: {volume: "data-${instance.metadata.name}"}}`), "volume: gives the copy the original's name"),
		Entry(nil, rehearsed(`{spec: {resourceName: "${instance.metadata.name + '-db'}"}}`), "resourceName: gives the copy the original's name"),
		Entry(nil, rehearsed(`{spec: {backup: {prefix: "${instance.metadata.name}"}}}`), "prefix: gives the copy the original's name"),
		Entry(nil, rehearsed(safe)+`---
{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: x}, spec: {group: db.example.org, scope: Cluster, names: {kind: Postgres}}}`,
			"could not be cleaned up"),
	)

	It("passes with a copy of its own, may create that, and is forecast", func() {
		Expect(output(rehearsed(safe), "validate")).To(HavePrefix("Nothing found"))
		Expect(output(rehearsed(safe), "role", "postgres")).To(MatchRegexp(`(?s)- postgres\w*\n  verbs:\n(  - \w+\n)*  - create`))
		Expect(output(rehearsed(safe)+instances(2), "explain", "db-0", now)).To(MatchRegexp(`Rehearsal +Hold +16.10 `))
		Expect(output(rehearsed(safe)+instances(2), "simulate", now)).To(ContainSubstring("2 runs, of which 2 succeed"))
		Expect(output(rehearsed(safe)+instances(2), "rehearse", "postgres", "--version", "16", "--dry-run")).To(ContainSubstring("2 covered"))
	})
})
