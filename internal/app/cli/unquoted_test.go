package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/cli"
)

var _ = Describe("A value without quotes", func() {
	changed := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(policyFile + instances(1)) }

	DescribeTable("fails validate, which names the object, the field and the cure", func(input, problem, cured string) {
		out, err := run(input, "validate")
		Expect(err).To(MatchError("1 finding"))
		Expect(out).To(And(ContainSubstring(problem+" without quotes"), ContainSubstring("cure: put it in quotes, as "+cured)))
	},
		Entry("a listed version", changed(`"16.10"`, "16.10"),
			"MaintenancePolicy postgres: spec.version.source.list[1].version is 16.10", `"16.10", in standard input, document 1`),
		Entry("a whole number", changed("allow: Minor", `exclude: ["15", 17]`), "spec.version.exclude[1] is 17", `"17"`),
		Entry("a duration", changed("allow: Minor", "minimumAge: 0"), "spec.version.minimumAge is 0", `"0"`),
		Entry("a boolean", changed("year-end", "no"), "spec.schedule.freezes[0].name is no", `"no"`),
		Entry("a boolean of one letter", changed("year-end", "Y"), "spec.schedule.freezes[0].name is Y", `"Y"`),
		Entry("a policy's label", changed("{name: postgres}", "{name: postgres, labels: {a.b/c: 1}}"), "metadata.labels[a.b/c] is 1", `"1"`),
		Entry("an instance's version", changed(`spec: {version: "16.9"}`, "spec: {version: 16.9}"),
			"Postgres shop/db-0: spec.version is 16.9", `"16.9", in standard input, document 2`),
		Entry("a version on a related object",
			changed("allow: Minor", "object: chart", "  backup:", "  related: [{name: chart, apiVersion: a.io/v1, kind: Release}]\n  backup:")+
				"---\n{apiVersion: a.io/v1, kind: Release, metadata: {name: r}, spec: {version: 1.20}}",
			"Release r: spec.version is 1.20", `"1.20"`),
	)

	DescribeTable("passes where a cluster takes it", func(input string) {
		Expect(output(input, "validate")).NotTo(ContainSubstring("quotes"))
		Expect(output(input, "init")).NotTo(ContainSubstring("quotes"))
	},
		Entry("a count or a percentage", changed("maxConcurrent: 2", "maxConcurrent: 2, waves: [{name: first, size: 1}]")),
		Entry("raw JSON", changed("k8up: {}", `k8up: {paths: "['/a']", stop: {fieldPath: spec.size, value: {replicas: 0}, stopped: "true"}}`)),
		Entry("a template", changed("k8up: {}", `custom: {apiVersion: a.io/v1, kind: Dump, spec: {version: 2}, succeeded: "true"}`)),
		Entry("another kind", changed()+"---\n{apiVersion: a.io/v1, kind: Other, metadata: {name: o}, spec: {version: 2}}"),
		Entry("an instance that the policy does not select",
			changed("kind: Postgres}", "kind: Postgres, selector: {matchLabels: {a: b}}}", `spec: {version: "16.9"}`, "spec: {version: 16}")),
	)

	It("is a warning in the metadata of another object", func() {
		Expect(output(changed("name: db-0", "name: db-0, labels: {canary: true}"), "validate")).To(
			ContainSubstring("warning: Postgres shop/db-0: metadata.labels.canary is true without quotes"))
	})

	DescribeTable("is read as typed by the other commands, which warn once of each kind", func(args ...string) {
		clean := policyFile + instances(3)
		var out, warnings strings.Builder
		cmd := cli.New()
		cmd.SetArgs(append(args, "-f", "-"))
		cmd.SetIn(strings.NewReader(strings.ReplaceAll(clean, `"`, "")))
		cmd.SetOut(&out)
		cmd.SetErr(&warnings)
		Expect(cmd.Execute()).To(Succeed())
		Expect(out.String()).To(Equal(output(clean, args...)))
		Expect(strings.Split(strings.TrimSpace(warnings.String()), "\n")).To(HaveExactElements(
			HavePrefix("warning: 2 unquoted policy values read as typed. MaintenancePolicy postgres: spec.version.source.list[0].version"),
			And(HavePrefix("warning: 3 unquoted instance versions read as typed. Postgres shop/db-0"), ContainSubstring("InvalidVersion")),
		))
	}, Entry("plan", "plan", now), Entry("simulate", "simulate", now), Entry("explain", "explain", "shop/db-0", now), Entry("init", "init"))
})
