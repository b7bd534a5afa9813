package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func endWith(code int, stdout, stderr string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Out", ContainSubstring(stdout)), HaveField("Err", ContainSubstring(stderr)))
}

var _ = Describe("promote, with halts", func() {
	const (
		ours    = "---\napiVersion: maintenance.fn.crossplane.io/v1alpha1\n"
		waves   = "rollout: {waves: [{name: all}]}"
		soaked  = `{target: "16.10", waves: [{name: all, soaked: true, ran: true}]}`
		failed  = `{target: "16.11", failures: [{instance: shop/db-0, run: a, at: "2027-01-04T00:00:00Z"}]}`
		resumed = `actions: [{action: Resume, target: "16.11"}], resume: [{target: "16.11", at: "2027-01-05T00:00:00Z"}]`
		blocked = ours + `kind: MaintenanceRecord
metadata: {namespace: shop, name: postgres.db-0}
spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0}}
status: {blocked: [{target: "16.11", at: "2027-01-04T00:00:00Z", reason: RolledBack}]}
`
		revision = `---
{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, spec: {revision: 1},
  metadata: {name: pg-a, labels: {crossplane.io/composition-name: pg, release: r2}}}
`
	)
	first := func(policy, spec string, targets ...string) string {
		return ours + `kind: MaintenancePolicy
metadata: {name: postgres}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Postgres}
  schedule: {always: true}
  version: {fieldPath: spec.version, allow: Minor, ` + shortVersions + "}\n  " + policy + "\n" + ours + `kind: MaintenanceFleet
metadata: {name: postgres}
spec: {` + spec + "}\nstatus: {targets: [" + strings.Join(targets, ", ") + "]}\n"
	}
	var dir, path string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		path = filepath.Join(dir, "postgres-up-to.yaml")
	})
	promote := func(input string, flags ...string) ending {
		return execute(input, append([]string{"promote", "--all", "--dir", dir, "-f", "-", now}, flags...)...)
	}
	content := func() string { return string(Must(os.ReadFile(filepath.Clean(path)))) }
	write := func(content string) { Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed()) }
	specIn := func(patch string) v1alpha1.PolicySpec {
		return Must(cluster.As[v1alpha1.MaintenancePolicy](objects(patch)[0])).Spec
	}
	haltsIn := func(patch string) (all []string) {
		for _, entry := range specIn(patch).Rollout.Promoted.Halt {
			all = append(all, entry.Target+"/"+string(entry.Cause))
		}
		return all
	}

	DescribeTable("carries", func(input string, want ...string) {
		for _, format := range []string{"yaml", "json"} {
			printed := execute(input, "promote", "postgres", "-f", "-", now, "-o", format, "-n", "other")
			Expect(printed.Code).To(BeZero(), printed.Err)
			Expect(haltsIn(printed.Out)).To(Equal(want))
		}
		Expect(promote(input, "--check")).To(endWith(1, "would write "+path+"\n  halts ", ""))
		Expect(path).NotTo(BeAnExistingFile())
		Expect(promote(input)).To(endWith(0, "list it under patches", ""))
		written := content()
		Expect(haltsIn(written)).To(Equal(want))
		Expect(promote(input, "--check")).To(endWith(0, "Nothing to promote", ""))
		Expect(promote(input)).To(endWith(0, "Nothing to promote", ""))
		Expect(content()).To(Equal(written))
	},
		Entry("a failure above the cap", first(waves, "", soaked, failed), "16.11/Failed"),
		Entry("a halt below the cap", first(waves, `halt: [{target: "16.9"}]`, soaked), "16.9/Person"),
		Entry("a halt before anything has soaked", first(waves, "", failed), "16.11/Failed"),
		Entry("a halt of a policy without waves", first("", "", failed), "16.11/Failed"),
		Entry("a halt of the whole policy", first(waves, "halt: [{reason: incident}]", soaked), "/Person"),
		Entry("a halt of a task", first(waves, "", strings.Replace(failed, "16.11", v1alpha1.TaskTarget+"vacuum", 1)),
			v1alpha1.TaskTarget+"vacuum/Failed"),
		Entry("halts in the policy, also from a still earlier cluster",
			first(`rollout: {halt: [{target: "17"}], exported: {halt: [{target: "18"}]}, promoted: {halt: [{target: "19"}]}}`, ""),
			"17/Policy", "18/Policy", "19/Policy"),
		Entry("a blocked target", first(waves, "", soaked)+blocked, "16.11/Blocked"),
		Entry("a revision, by its name and its pin", first("revision: {pinLabel: release}", "halt: [{target: pg-a}]")+revision,
			"pg-a/Person", "r2/Person"),
		Entry("a lost status", strings.Replace(first(waves, ""), "status: {", `status: {stateLostAt: "2027-01-04T00:00:00Z", `, 1), "/StateLost"))

	It("gives no cap to what is blocked, or halted since the last tick", func() {
		higher := strings.Replace(soaked, "16.10", "16.11", 1)
		for _, input := range []string{first(waves, `halt: [{target: "16.11"}]`, soaked, higher), first(waves, "", soaked, higher) + blocked} {
			Expect(specIn(execute(input, "promote", "postgres", "-f", "-").Out).Version.UpTo).To(Equal([]string{"16.10"}))
		}
	})

	It("warns that a revision without a pin may have another name", func() {
		Expect(promote(first("revision: {}", "halt: [{target: pg-a}]") + revision)).To(endWith(0, "halts pg-a", "set spec.revision.pinLabel"))
	})

	DescribeTable("lifts a halt on evidence, and not because it is gone", func(halted, lifted string) {
		Expect(promote(halted)).To(endWith(0, "halts", ""))
		before := haltsIn(content())
		Expect(promote(first(waves, "", soaked))).To(endWith(0, "", "stays halted"))
		Expect(haltsIn(content())).To(Equal(before))
		Expect(promote(lifted)).To(endWith(0, "lifts the halt", ""))
		Expect(haltsIn(content())).To(BeEmpty())
	},
		Entry("a resume, though the block is left", first(waves, "", failed)+blocked, first(waves, resumed, failed)+blocked),
		Entry("a resume in Git", first(waves, "", failed),
			first(`rollout: {resume: [{target: "16.11", at: "2027-01-05 09:00"}]}`, "", failed)),
		Entry("a resume of a person's halt", first(waves, `halt: [{target: "16.11"}]`), first(waves, resumed)),
		Entry("a resume of the whole policy", first(waves, "halt: [{}]"), first(waves, "actions: [{action: Resume}]")),
		Entry("a resume of a revision", first("revision: {pinLabel: release}", "halt: [{target: pg-a}]")+revision,
			first("revision: {pinLabel: release}", "actions: [{action: Resume, target: pg-a}]")+revision),
		Entry("a retry", first(waves, "")+blocked, first(waves, `retry: [{at: "2027-01-05T00:00:00Z"}]`)),
		Entry("a soak in a cluster that was made anew", first(waves, "", failed), first(waves, "", strings.Replace(soaked, "16.10", "16.11", 1))))

	It("does not take a resume for evidence against a later failure", func() {
		const earlier = `actions: [{action: Resume, target: "16.11", at: "2027-01-03T00:00:00Z"}],
  resume: [{target: "16.11", at: "2027-01-03T00:00:00Z"}]`
		Expect(promote(first(waves, earlier, failed))).To(endWith(0, "halts 16.11", ""))
		Expect(promote(first(waves, earlier))).To(endWith(0, "", "stays halted"))
		Expect(haltsIn(content())).To(ConsistOf("16.11/Failed"))
	})

	It("lifts a halt that has left the first cluster's policy", func() {
		promote(first(`rollout: {halt: [{target: "17"}]}`, ""))
		Expect(promote(first("", ""))).To(endWith(0, "lifts the halt of 17", "no waves"))
	})

	It("is the way to lift its own halts, because it would write them again", func() {
		next := first(`rollout: {promoted: {halt: [{target: "16.10", cause: Failed}]}}`, "") + instances(1)
		const advice = "lift it in the earlier cluster and promote again"
		Expect(output(next, "explain", "shop/db-0", now)).To(ContainSubstring(advice))
		stored := Must(cluster.As[v1alpha1.MaintenancePolicy](objects(next)[0]))
		Expect(halt.Resume(stored, &v1alpha1.MaintenanceFleet{}, "16.10", v1alpha1.Signature{}, time.Now())).Error().To(
			MatchError(ContainSubstring(advice)))
	})

	It("keeps what people have written, and how", func() {
		const file = `---
# Production.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgres-eu}

spec:
    version:
        exclude: [16.20] # for good
        upTo:
            - 15.10 # the old line
            - %s # moves

    # Ask Ada.
    rollout:
        halt:
            - target: '17'
        promoted:
            halt:
                - {target: "16.11", reason: ours}
%s`
		write(fmt.Sprintf(file, `"16.9"`, ""))
		Expect(promote(first(waves, "", soaked, failed))).To(endWith(0, "version.upTo: 15.10, 16.9 → 15.10, 16.10", ""))
		Expect(content()).To(Equal(fmt.Sprintf(file, `"16.10"`, `                - at: "2027-01-04T00:00:00Z"
                  cause: Failed
                  reason: it has failed or was rolled back in the earlier cluster
                  target: "16.11"
`)))
		Expect(promote(first(waves, resumed, soaked, failed))).To(HaveField("Code", 0))
		Expect(content()).To(Equal(fmt.Sprintf(file, `"16.10"`, "")))
	})

	DescribeTable("fills in", func(file, kept string) {
		write(file)
		Expect(promote(first(waves, "", soaked, failed))).To(endWith(0, "halts 16.11", ""))
		Expect(haltsIn(content())).To(ConsistOf("16.11/Failed"))
		Expect(specIn(content()).Version.UpTo).To(ConsistOf("16.10"))
		Expect(content()).To(ContainSubstring(kept))
	},
		Entry("a file with only a comment", "# mine", "# mine\n"),
		Entry("a file with only a separator", "---\n", "kind: MaintenancePolicy"),
		Entry("a file with empty documents", "---\n"+ours+"kind: MaintenancePolicy\n---\n", "kind: MaintenancePolicy"),
		Entry("a file with a comment in an empty document", ours+"kind: MaintenancePolicy\n---\n# mine\n", "# mine\n"),
		Entry("a file with a comment before its document", "---\n# mine\n"+ours+"kind: MaintenancePolicy\n", "# mine\n"),
		Entry("a file with a BOM", "\ufeff# mine\n"+ours+"kind: MaintenancePolicy\n", "# mine\n"),
		Entry("a file with CRLF", ours[4:]+"kind: MaintenancePolicy\r\nmetadata: {name: postgres}\r\n", "spec:\r\n"),
		Entry("values that are empty", ours+"kind: MaintenancePolicy\nspec:\n  rollout:\n  version:\n    upTo: [] # none yet\n", "# none yet"))

	It("keeps a person's words as text", func() {
		words := "a: b # \"c\"\n- " + strings.Repeat("é", 230)
		Expect(promote(first(waves, fmt.Sprintf(`halt: [{target: "16.11", reason: %q}]`, words)))).To(HaveField("Code", 0))
		reason := specIn(content()).Rollout.Promoted.Halt[0].Reason
		Expect(reason).To(ContainSubstring(`a: b # "c" - é`))
		Expect(len([]rune(reason))).To(BeNumerically("<=", 256))
	})

	It("only adds halts while the policy is invalid, and fails", func() {
		promote(first(waves, `halt: [{target: "16.11"}]`, soaked))
		invalid := first("rollout: {waves: [{name: all, soak: soon}]}", resumed+`, halt: [{target: "17"}]`)
		Expect(promote(invalid, "--check")).To(endWith(2, "halts 17", "is invalid"))
		Expect(promote(invalid)).To(endWith(1, "halts 17", "is invalid"))
		Expect(haltsIn(content())).To(ConsistOf("16.11/Person", "17/Person"))
		Expect(specIn(content()).Version.UpTo).To(ConsistOf("16.10"))
	})

	It("goes on after a policy that fails, and names files that reach nobody", func() {
		Expect(os.WriteFile(filepath.Join(dir, "gone-up-to.yaml"), nil, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), nil, 0o600)).To(Succeed())
		end := promote(strings.Replace(policyFile, "postgres", "a-new-one", 1) + first(waves, "", failed))
		Expect(end).To(And(endWith(1, "halts 16.11", "a-new-one has no fleet yet"), endWith(1, "", "there is no policy gone here"),
			endWith(1, "", "does not name postgres-up-to.yaml")))
		Expect(filepath.Join(dir, "a-new-one-up-to.yaml")).NotTo(BeAnExistingFile())
	})

	DescribeTable("leaves alone a file", func(file, why string) {
		write(file)
		Expect(promote(first(waves, "", failed))).To(endWith(1, "", why))
		Expect(promote(first(waves, "", failed), "--check")).To(endWith(2, "", path))
		Expect(content()).To(Equal(file))
	},
		Entry("that is not YAML", "kind: [", "line 1"),
		Entry("of another kind", "kind: ConfigMap", "its kind is not"),
		Entry("with two documents", "kind: MaintenancePolicy\n---\nkind: ConfigMap", "several documents"),
		Entry("with a key twice", "kind: MaintenancePolicy\nspec: {}\nspec: {}", "already defined"),
		Entry("with a cap that is no list", "kind: MaintenancePolicy\nspec: {version: {upTo: 16}}", "spec.version.upTo is not a list"),
		Entry("with an anchor", "kind: MaintenancePolicy\nspec: {version: {upTo: &a [], stops: *a}}", "anchor"))

	DescribeTable("refuses", func(code int, why string, args ...string) {
		Expect(execute(first(waves, "", soaked), append(append([]string{"promote"}, args...), "-f", "-")...)).To(endWith(code, "", why))
	},
		Entry(nil, 1, "name a policy, or give --all"),
		Entry(nil, 1, "name a policy, or give --all", "postgres", "--all"),
		Entry(nil, 2, "need --dir", "postgres", "--check"),
		Entry(nil, 2, "unknown flag", "--typo", "--check"),
		Entry(nil, 2, "a directory that exists", "--all", "--check", "--dir", "no/such"),
		Entry(nil, 1, "leave out --all", "--all", "--xrd"),
		Entry(nil, 1, `no wave "late"`, "postgres", "--wave", "late"))
})
