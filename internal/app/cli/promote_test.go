package cli_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/cli"
)

var _ = Describe("promote, for new instances", func() {
	const (
		adopting = "{adopt: true}"
		byLabel  = "{pinLabel: release}"
	)
	// fleet has soaked 16.10, and some revisions.
	fleet := func(rules string, soaked ...string) string {
		targets := `{target: "16.10", waves: [{name: all, soaked: true, ran: true}]}`
		for _, name := range soaked {
			targets += ", {target: " + name + ", revision: true, waves: [{name: all, soaked: true, ran: true}]}"
		}
		return policyOfLines(shortVersions, "revision: "+rules+"\n  rollout: {waves: [{name: all}]}") + `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres},
  status: {targets: [` + targets + "]}}\n"
	}
	xrd := func(more string) string {
		return `---
{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: postgreses.db.example.org},
  spec: {group: db.example.org, names: {kind: Postgres, plural: postgreses}, ` + more + "}}\n"
	}
	revision := func(name string, number int, labels string) string {
		composition, _, _ := strings.Cut(name, "-")
		return fmt.Sprintf(`---
{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
  metadata: {name: %[1]s, labels: {crossplane.io/composition-name: %[2]s, crossplane.io/composition-hash: hash-of-%[1]s, %[3]s}},
  spec: {revision: %[4]d, compositeTypeRef: {apiVersion: db.example.org/v1, kind: Postgres}}}
`, name, composition, labels, number)
	}
	// By name, the order is not that of the numbers.
	three := revision("pg-z", 1, "release: r1") + revision("pg-a", 2, "release: r2") + revision("pg-m", 3, "release: r3")
	promote := func(input string, flags ...string) (stdout, stderr string, _ error) {
		var out, errOut strings.Builder
		cmd := cli.New()
		cmd.SetArgs(append([]string{"promote", "postgres", "-f", "-"}, flags...))
		cmd.SetIn(strings.NewReader(input))
		cmd.SetOut(&out)
		cmd.SetErr(&errOut)
		err := cmd.Execute()
		return out.String(), errOut.String(), err
	}
	patch := func(matchLabels string) string {
		return `{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: postgreses.db.example.org},
  spec: {defaultCompositionRevisionSelector: {matchLabels: {` + matchLabels + "}}}}"
	}

	DescribeTable("prints a patch for the XRD", func(input, matchLabels string) {
		for _, format := range []string{"yaml", "json"} {
			stdout, stderr, err := promote(input, "--xrd", "-o", format)
			Expect(err).NotTo(HaveOccurred())
			Expect(stdout).To(MatchYAML(patch(matchLabels)))
			Expect(stderr).To(BeEmpty())
		}
	},
		Entry("with the hash of the highest revision that has soaked", fleet(adopting, "pg-a", "pg-z")+xrd("")+three,
			"crossplane.io/composition-hash: hash-of-pg-a"),
		Entry("with the pin alone, which the policy can move", fleet(byLabel, "pg-a", "pg-z")+xrd("")+three, "release: r2"),
		Entry("with the hash as the pin", fleet("{pinLabel: crossplane.io/composition-hash}", "pg-a")+xrd("")+three,
			"crossplane.io/composition-hash: hash-of-pg-a"),
		Entry("not with an excluded revision", fleet("{pinLabel: release, exclude: [r2]}", "pg-a", "pg-z")+xrd("")+three, "release: r1"),
		Entry("not with a halted one", strings.Replace(fleet(byLabel, "pg-a", "pg-z"), "pg-a,", "pg-a, halted: failed,", 1)+xrd("")+three,
			"release: r1"),
		Entry("not with a pin that a later edit shares", fleet(byLabel, "pg-a", "pg-z")+xrd("")+three+revision("pg-n", 4, "release: r2"),
			"release: r1"),
		Entry("with the release that all Compositions have proven", fleet(byLabel, "pg-a", "pg-z", "ha-a")+xrd("")+three+
			revision("ha-a", 1, "release: r1")+revision("ha-b", 2, "release: r2"), "release: r1"),
		Entry("for the enforced Composition alone", fleet(byLabel, "pg-a")+xrd("enforcedCompositionRef: {name: pg}")+three+
			revision("ha-a", 1, ""), "release: r2"),
		Entry("with the labels that its selector already has", fleet(byLabel, "pg-a")+revision("pg-a", 2, "release: r2, channel: stable")+
			xrd("defaultCompositionRevisionSelector: {matchLabels: {channel: stable, release: r1}}"), "release: r2, channel: stable"),
		Entry("of a claim", fleet(byLabel, "pg-a")+
			strings.ReplaceAll(xrd("claimNames: {kind: 'Postgres'}")+three, "kind: Postgres", "kind: XPostgres"), "release: r2"))

	DescribeTable("prints none, and says why, but still prints the caps", func(input, why string) {
		stdout, _, err := promote(input, "--xrd")
		Expect(err).To(MatchError(ContainSubstring(why)))
		Expect(stdout).To(BeEmpty())
		stdout, stderr, err := promote(input)
		Expect(err).NotTo(HaveOccurred())
		Expect(objects(stdout)).To(HaveLen(1))
		Expect(stderr).To(ContainSubstring(why))
	},
		Entry("before a revision has soaked", fleet(byLabel)+xrd("")+three, "no revision has soaked"),
		Entry("without the XRD", fleet(byLabel, "pg-a")+three, "the files hold no XRD for Postgres.db.example.org"),
		Entry("with an XRD that a composite only implies", fleet(byLabel, "pg-a")+three+
			"---\n{apiVersion: db.example.org/v1, kind: XPostgres, metadata: {name: x}, spec: {claimRef: {kind: Postgres}}}",
			"the files hold no XRD"),
		Entry("without the revisions", fleet(byLabel, "pg-a")+xrd(""), "add the CompositionRevisions"),
		Entry("where instances are Manual", fleet(byLabel, "pg-a")+xrd("defaultCompositionUpdatePolicy: Manual")+three, "set that to Automatic"),
		Entry("where nothing would move them on", fleet("{}", "pg-a")+xrd("")+three, "set spec.revision.adopt"),
		Entry("where some are not adopted", fleet("{adopt: true, immediateWhen: 'true'}", "pg-a")+xrd("")+three, "immediateWhen"),
		Entry("for a revision without the pin", fleet(byLabel, "pg-a")+xrd("")+revision("pg-a", 1, ""), "pg-a has no label release"),
		Entry("for a pin that leads further", fleet(byLabel, "pg-a")+xrd("")+three+revision("pg-n", 4, "release: r2"),
			"pg-n, which is not proven"),
		Entry("for a hash and two Compositions", fleet(adopting, "pg-a", "ha-a")+xrd("")+three+revision("ha-a", 1, ""),
			"matches no revision of Composition ha"),
		Entry("beside an earlier hash", fleet(byLabel, "pg-a")+three+
			xrd("defaultCompositionRevisionSelector: {matchLabels: {crossplane.io/composition-hash: hash-of-pg-a}}"), "remove that label"))

	It("names the selector beside the policy's patch, which stays one document", func() {
		stdout, stderr, err := promote(fleet(byLabel, "pg-a") + xrd("") + three)
		Expect(err).NotTo(HaveOccurred())
		Expect(objects(stdout)).To(HaveLen(1))
		Expect(stdout).To(MatchYAML(`{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: postgres},
  spec: {revision: {upTo: [pg-a]}, version: {upTo: ["16.10"]}, rollout: {promoted: {halt: []}}}}`))
		Expect(stderr).To(ContainSubstring(
			"start on pg-a if XRD postgreses.db.example.org has the defaultCompositionRevisionSelector release=r2"))
	})

	It("says nothing of it under a policy for versions, unless it is asked", func() {
		_, stderr, err := promote(fleet("null"))
		Expect(err).NotTo(HaveOccurred())
		Expect(stderr).To(BeEmpty())
		Expect(promote(fleet("null"), "--xrd")).Error().To(MatchError(ContainSubstring("has no spec.revision")))
	})

	It("warns that instances which the policy does not cover get it too", func() {
		narrowed := strings.Replace(fleet(byLabel, "pg-a"), "kind: Postgres}", "kind: Postgres, selector: {matchLabels: {region: eu}}}", 1)
		_, stderr, err := promote(narrowed+xrd("")+three, "--xrd")
		Expect(err).NotTo(HaveOccurred())
		Expect(stderr).To(ContainSubstring("covers only some instances"))
	})
})
