package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const policyFile = `apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgres}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Postgres}
  schedule:
    windows: ["Tue 22:00-04:00"]
    freezes: [{name: year-end, from: "2026-12-20", until: "2027-01-04"}]
  version:
    fieldPath: spec.version
    allow: Minor
    source: {list: [{version: "16.9"}, {version: "16.10"}]}
  backup: {k8up: {}}
  rollout: {maxConcurrent: 2}
`

const now = "--now=2027-01-05T22:30:00Z"

func instances(count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, `---
apiVersion: db.example.org/v1
kind: Postgres
metadata: {namespace: shop, name: db-%d}
spec: {version: "16.9"}
status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}
`, i)
	}
	return out.String()
}

func run(stdin string, args ...string) (string, error) {
	var out strings.Builder
	cmd := cli.New()
	cmd.SetArgs(append(args, "-f", "-"))
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.Execute()
	return out.String(), err
}

func output(stdin string, args ...string) string {
	GinkgoHelper()
	out, err := run(stdin, args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func objects(stream string) (all []*cluster.Object) {
	GinkgoHelper()
	documents, err := files.Parse("output", []byte(stream))
	Expect(err).NotTo(HaveOccurred())
	for _, doc := range documents {
		all = append(all, &cluster.Object{Object: doc.Object})
	}
	return all
}

func states(stream string) (all []string) {
	for _, o := range objects(stream)[1:] {
		all = append(all, strings.TrimSpace(cluster.String(o, "status", "phase")+" "+cluster.String(o, "status", "reason")))
	}
	return all
}

var _ = Describe("plan", func() {
	It("shows who would start, in their first phase, and why the rest waits", func() {
		Expect(states(output(policyFile+instances(3), "plan", now, "-o", "json"))).To(ConsistOf("BackingUp", "Waiting CanarySoaking", "Waiting CanarySoaking"))
		policyFile := strings.Replace(policyFile, "maxConcurrent: 2", "maxConcurrent: 2, waves: [{name: all}]", 1)
		out := output(policyFile+instances(3), "plan", now, "-o", "json")
		Expect(objects(out)[0].GetKind()).To(Equal(v1alpha1.KindFleet))
		Expect(states(out)).To(ConsistOf("BackingUp", "BackingUp", "Waiting BudgetFull"))
		Expect(output(policyFile+instances(3), "plan", "postgres", now)).To(And(ContainSubstring("3 instances, 2 would start now"), MatchRegexp(`Waiting +BudgetFull +16\.9 +16\.10`)))
	})

	It("reads its own output back, and keeps the budget", func() {
		input := strings.Replace(policyFile, "  backup: {k8up: {}}\n", "", 1) + instances(10)
		first := output(input, "plan", now, "-o", "yaml")
		Expect(output(input+"---\n"+first, "plan", now, "-o", "yaml")).To(Equal(first))
	})

	DescribeTable("gives the same result for files as people save them", func(change func(string) string) {
		clean := policyFile + instances(2)
		Expect(output(change(clean), "plan", now)).To(Equal(output(clean, "plan", now)))
	},
		Entry("CRLF and a BOM", func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }),
		Entry("empty documents", func(s string) string { return "---\n# nothing\n---\n" + s + "---\n" }),
		Entry("no quotes on dates and conditions", strings.NewReplacer(`"2026-12-20"`, "2026-12-20", `"True"`, "True").Replace),
		Entry("other letter case", strings.NewReplacer("Minor", "minor", "Tue", "TUESDAY").Replace),
	)

	DescribeTable("refuses an invalid policy, and names the field", func(old, changed, want string) {
		Expect(run(strings.Replace(policyFile, old, changed, 1), "plan")).Error().To(MatchError(And(ContainSubstring("policy postgres"), ContainSubstring(want))))
	},
		Entry(nil, "Tue 22:00-04:00", "0 22 * * 2", "spec.schedule.windows[0]"),
		Entry(nil, "maxConcurrent", "maxConcurent", "spec.rollout.maxConcurent"),
		Entry(nil, `["Tue 22:00-04:00"]`, "Tue 22:00-04:00", "spec.schedule.windows: must be a list"),
	)

	DescribeTable("warns of an instance that it leaves out for its spelling", func(kind string) {
		Expect(output(policyFile+strings.Replace(instances(2), "kind: Postgres", "kind: "+kind, 1), "plan", now)).To(ContainSubstring("document 2 is left out"))
	}, Entry(nil, "POSTGRES"), Entry(nil, "Postgres."), Entry(nil, "Ｐostgres"))

	It("says what it cannot find", func() {
		Expect(run(policyFile, "plan", "redis")).Error().To(MatchError(ContainSubstring("there are: postgres")))
		Expect(run(instances(1), "plan")).Error().To(MatchError(ContainSubstring("no MaintenancePolicy")))
		Expect(output(policyFile, "plan")).To(ContainSubstring("warning: the files hold no Postgres.db.example.org"))
	})

	It("judges a claim by its composite", func() {
		claim := strings.Replace(instances(1), `"16.9"}`, `"16.9", resourceRef: {apiVersion: db.example.org/v1, kind: XPostgres, name: x}}`, 1)
		Expect(states(output(policyFile+claim+`---
{apiVersion: db.example.org/v1, kind: XPostgres, metadata: {name: x}, spec: {claimRef: {kind: Postgres, namespace: shop, name: db-0}},
  status: {conditions: [{type: Ready, status: "False"}]}}`, "plan", now, "-o", "json"))).To(ConsistOf("Waiting Unhealthy"))
	})
})

var _ = Describe("init", func() {
	It("prints a role, a tick that cannot stall, and watches that drop nothing", func() {
		out := output(policyFile, "init", "--schedule", "*/2 * * * *")
		var kinds []string
		for _, o := range objects(out) {
			kinds = append(kinds, strings.TrimSpace(o.GetKind()+" "+cluster.String(o, "spec", "concurrencyPolicy")+" "+cluster.String(o, "spec", "schedule")))
		}
		Expect(kinds).To(Equal([]string{"ClusterRole", "CronOperation Forbid */2 * * * *", "WatchOperation Allow", "WatchOperation Allow"}))
		Expect(out).NotTo(Or(ContainSubstring("startingDeadlineSeconds"), ContainSubstring("delete")))
	})

	It("watches the instances only if asked to, as the chart does", func() {
		const watch = "name: maintenance-postgres.instances"
		Expect(output(policyFile, "init")).NotTo(ContainSubstring(watch))
		Expect(output(policyFile, "init", "--watches")).To(ContainSubstring(watch))
		Expect(output(policyFile, "init", "--watch-labels", "env=prod")).To(ContainSubstring(watch))
		Expect(output(policyFile+"  operations: {watchLabels: {}}\n", "init")).To(ContainSubstring(watch))
	})

	It("refuses a schedule that is none, and warns of a rare one", func() {
		Expect(run(policyFile, "init", "--schedule", "often")).Error().To(MatchError(HavePrefix("--schedule")))
		Expect(output(policyFile, "init", "--schedule", "@hourly")).To(HavePrefix("warning: ticks up to 1h apart"))
	})
})

var _ = Describe("hotfix", func() {
	flags := []string{"hotfix", "postgres", "--version", "16.10", "--reason", "test", "--now", "2027-01-06"}

	It("writes an Operation with an absolute expiry", func() {
		Expect(output(policyFile, append(flags, "--expires", "2d", "-l", "env!=lab", "-o", "yaml")...)).To(
			And(ContainSubstring(`expires: "2027-01-08T00:00:00Z"`), ContainSubstring("operator: NotIn")))
	})

	It("shows who it would cover", func() {
		Expect(output(policyFile+instances(3), append(flags, "--dry-run")...)).To(ContainSubstring("3 covered, 0 left out"))
	})

	It("applies nothing from files", func() {
		Expect(run(policyFile, flags...)).Error().To(MatchError(ContainSubstring("--dry-run or -o")))
	})
})

var _ = Describe("validate", func() {
	DescribeTable("passes what we ship", func(dir string) {
		Expect(output("", "validate", "-f", "../../../operations/"+dir)).To(HavePrefix("Nothing found"))
	}, Entry(nil, "examples"), Entry(nil, "predecessors"), Entry(nil, "requests"))

	It("passes over a kustomization.yaml", func() {
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("resources: [policy.yaml]"), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "policy.YAML"), []byte(policyFile), 0o600)).To(Succeed())
		Expect(output("", "validate", "-f", dir)).To(HavePrefix("Nothing found"))
	})

	It("finds objects that do not fit together", func() {
		other := strings.Replace(policyFile, "{name: postgres}", "{name: renamed}", 1)
		out, _ := run(other+"---\n"+output(policyFile, "init"), "validate")
		Expect(out).To(And(ContainSubstring("no CronOperation runs it"), ContainSubstring(`there is no policy "postgres"`)))
		out, _ = run(other+"---\n"+policyFile, "validate")
		Expect(out).To(ContainSubstring("policy renamed maintains spec.version of the same instances"))
	})

	DescribeTable("fails, with the cure", func(old, changed, want string) {
		out, err := run(strings.Replace(policyFile+"---\n"+output(policyFile, "init"), old, changed, 1), "validate")
		Expect(err).To(MatchError("1 finding"))
		Expect(out).To(And(ContainSubstring(want), ContainSubstring("cure: ")))
	},
		Entry(nil, "Tue 22:00-04:00", "Tue", "spec.schedule.windows[0]"),
		Entry(nil, "Tue 22:00-04:00", "Tue 22:00+3m", "too rare for a window of 3m"),
		Entry(nil, "kind: WindowCheck", "kind: Verify", "WindowCheck is missing"),
		Entry(nil, "kind: WindowCheck", "kind: WindowChek", `"WindowChek"`),
		Entry(nil, "concurrencyPolicy: Forbid", "concurrencyPolicy: Forbid\n  startingDeadlineSeconds: 60", "startingDeadlineSeconds"),
		Entry(nil, "concurrencyPolicy: Allow", "concurrencyPolicy: Forbid", "drops the changes"),
		Entry(nil, "k8up: {}", "volumeSnapshot: {claim: instance.metadata.name}", "reads VolumeSnapshot"),
	)
})

var _ = Describe("export", func() {
	It("fails rather than print nothing", func() {
		Expect(output(policyFile+instances(1), "export", "postgres")).To(ContainSubstring(`value: "16.9"`))
		Expect(run(policyFile+instances(1), "export", "postgres", "-n", "typo")).Error().To(MatchError(ContainSubstring("namespace typo")))
	})

	It("refuses to co-own the instances in files", func() {
		Expect(run(policyFile+instances(1), "export", "postgres", "--co-own")).Error().To(MatchError(ContainSubstring("--co-own acts on one policy in a cluster")))
	})

	It("writes a directory, and then finds when Git is behind, however the files were saved", func() {
		dir, live := filepath.Join(GinkgoT().TempDir(), "live"), policyFile+instances(2)
		check := func(cluster string) (string, error) { return run(cluster, "export", "--all", "--dir", dir, "--check") }
		_, err := check(live)
		Expect(err).To(MatchError("2 findings"))
		Expect(dir).NotTo(BeADirectory())
		Expect(output(live, "export", "--all", "--dir", dir)).To(And(ContainSubstring("postgres-versions"), ContainSubstring("postgres-halts")))

		path := filepath.Join(dir, "postgres-versions", "kustomization.yaml")
		Expect(os.WriteFile(path, []byte("\ufeff---\r\n"+strings.ReplaceAll(string(Must(os.ReadFile(path))), "\n", "\r\n")), 0o600)).To(Succeed())
		Expect(check(live)).To(HavePrefix("Nothing found"))
		out, err := check(policyFile + strings.Replace(instances(2), "16.9", "16.10", 1))
		Expect(err).To(MatchError("1 finding"))
		Expect(out).To(ContainSubstring(path + ": it is behind the cluster"))
	})

	It("leaves out an applied version, and fails the check while Git asks for a lower one", func() {
		desiring := strings.Replace(policyFile, "fieldPath: spec.version", "fieldPath: spec.version\n    desired: \"'16.9'\"", 1)
		Expect(output(desiring+instances(1), "export", "--all", "--check")).To(HavePrefix("Nothing found"))
		out, err := run(desiring+strings.Replace(instances(1), "16.9", "16.10", 1), "export", "--all", "--check")
		Expect(err).To(HaveOccurred())
		Expect(out).To(ContainSubstring("16.9, which is below the applied 16.10"))
	})
})

var _ = Describe("A policy with spec.operations", func() {
	const asking = policyFile + "  operations: {schedule: '@every 2m', watchLabels: {env: prod}, steps: [{step: tickets, functionRef: {name: function-tickets}}]}\n"

	It("is read by init, whose flags win", func() {
		Expect(output(asking, "init")).To(And(ContainSubstring("@every 2m"), ContainSubstring("env: prod"), ContainSubstring("function-tickets")))
		Expect(output(asking, "init", "--schedule", "@every 3m")).To(And(Not(ContainSubstring("@every 2m")), ContainSubstring("env: prod")))
	})

	It("has a role that can be printed alone", func() {
		Expect(output(asking, "role", "postgres")).To(And(ContainSubstring("kind: ClusterRole"), Not(ContainSubstring("---"))))
	})
})
