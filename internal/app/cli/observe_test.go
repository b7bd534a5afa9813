package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func decoded[T any](stdin string, args ...string) (out T) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(output(stdin, append(args, "-o", "json")...)), &out)).To(Succeed())
	var same T
	Expect(yaml.UnmarshalStrict([]byte(output(stdin, append(args, "-o", "yaml")...)), &same)).To(Succeed())
	Expect(same).To(Equal(out))
	return out
}

func annotated(name, annotations string) string {
	return strings.Replace(instances(1), "name: db-0", "name: "+name+", annotations: {"+strings.ReplaceAll(annotations, "~", v1alpha1.Group+"/")+"}", 1)
}

const frozen = "--now=2027-01-01T12:00:00Z"

var _ = Describe("explain", func() {
	It("gives every gate's verdict, not only the first objection, and the commands that end them", func() {
		files := policyFile + annotated("cart", `~suspend: "true", ~suspend-reason: "\e[2Jsale"`)
		e := decoded[[]view.Explanation](files, "explain", "Cart", frozen)[0]
		Expect(e.NextWindow.Time).To(BeTemporally("==", time.Date(2027, 1, 5, 22, 0, 0, 0, time.UTC)))
		Expect(e.Gates).To(HaveLen(21))
		Expect(slices.DeleteFunc(e.Gates, func(g view.Gate) bool { return g.Verdict != view.Hold })).To(HaveExactElements(
			HaveField("Unblock", "kubectl maintenance resume postgres.db.example.org shop/cart"), HaveField("Reason", v1alpha1.ReasonFrozen),
			HaveField("Unblock", "kubectl maintenance hotfix postgres shop/cart --version 16.10 --skip Freeze,Window --reason TEXT")))
		Expect(output(files, "explain", "postgres", "shop/cart", frozen)).To(And(MatchRegexp(`Window +Hold +the window is closed`), Not(ContainSubstring("\x1b"))))
	})

	It("says what is wrong with the name", func() {
		files := policyFile + instances(1) + strings.Replace(instances(1), "shop", "blog", 1)
		Expect(run(files, "explain", "db-0")).Error().To(MatchError(ContainSubstring("could be blog/db-0, shop/db-0")))
		Expect(run(files, "explain", "db-9")).Error().To(MatchError(ContainSubstring(`has an instance "db-9"`)))
		Expect(output(files, "explain", "db-0", "-n", "blog")).To(HavePrefix("blog/db-0"))
	})
})

var _ = Describe("status", func() {
	It("counts the stored records by wave", func() {
		files := strings.Replace(policyFile, "maxConcurrent: 2", "waves: [{name: canary, size: 1}, {name: rest}]", 1) + instances(4)
		Expect(output(files, "status")).To(And(ContainSubstring("no tick has stored a fleet"), MatchRegexp(`\[\.+\] 0/0`)))
		files += "---\n" + output(files, "plan", now, "-o", "yaml")
		Expect(output(files, "status")).To(And(MatchRegexp(`canary +\[\.+\] 0/1 +1 +0 .* 16\.10 is rolling out`), MatchRegexp(`rest .* 0/3 .* waits for an earlier wave`)))
		Expect(decoded[[]view.Status](files, "status")[0].Counts).To(Equal(v1alpha1.Counts{Instances: 4, Waiting: 3, InFlight: 1}))
	})

	It("shows a halt before a tick has seen it", func() {
		files := policyFile + instances(1)
		files += "---\n" + strings.Replace(output(files, "plan", frozen, "-o", "yaml"), "  kind: MaintenanceFleet\n", "  kind: MaintenanceFleet\n  spec: {halt: [{reason: incident}]}\n", 1)
		Expect(output(files, "status")).To(And(ContainSubstring("RolloutHalted: the whole policy postgres was halted by a person: incident"), Not(ContainSubstring("next window"))))
	})

	It("names a halted target that no instance waits for", func() {
		fleet := `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres},
  status: {targets: [{target: "16.8", withdrawnAt: "2026-01-04T10:00:00Z"}, {target: "16.7"}]}}`
		Expect(output(policyFile+fleet, "status")).To(ContainSubstring("Halted too, with no instance waiting for it: 16.8\n"))
	})

	DescribeTable("warns when the last tick is long past", func(created, succeeded time.Duration, warns bool) {
		tick := fmt.Sprintf("---\n{apiVersion: ops.crossplane.io/v1alpha1, kind: CronOperation, metadata: {name: maintenance-postgres.tick, creationTimestamp: %q}",
			text.Time(time.Now().Add(-created)))
		if succeeded > 0 {
			tick += fmt.Sprintf(", status: {lastSuccessfulTime: %q}", text.Time(time.Now().Add(-succeeded)))
		}
		out := output(policyFile+tick+"}", "status")
		Expect(strings.Contains(out, "Warning: No tick has succeeded since")).To(Equal(warns), out)
	},
		Entry("not after a minute", 9*time.Hour, time.Minute, false),
		Entry("after an hour", 9*time.Hour, time.Hour, true),
		Entry("not while the first is still to come", time.Minute, time.Duration(0), false),
		Entry("where none has ever succeeded", time.Hour, time.Duration(0), true))
})

var _ = Describe("history", func() {
	const record = `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.cart},
  spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: cart}}, status: {history: [
  {kind: Upgrade, from: {version: "16.9"}, to: {version: "16.10"}, outcome: RolledBack, requestedBy: request/cve, justification: urgent, skippedGates: [Window],
   backup: {name: backup-1}, startedAt: "2027-01-04T10:00:00Z", finishedAt: "2027-01-04T10:20:00Z", message: Ready is False},
  {kind: Upgrade, outcome: Succeeded, startedAt: "2026-11-04T10:00:00Z", finishedAt: "2026-11-04T10:20:00Z"}]}}`

	It("tells who asked, what was skipped, and the backup", func() {
		Expect(output(record, "history", "cart", "--since=7d", now)).To(MatchRegexp(
			`MESSAGE\n2027-01-04T10:20:00Z +postgres +shop/cart +16.9 → 16.10 +RolledBack +20m +request/cve +- +Window +backup-1 +urgent; Ready is False\n$`))
		Expect(listed[view.PastRun](record, "postgres", "--outcome", " succeeded")).To(HaveLen(1))
		Expect(run(record, "history", "redis")).Error().To(MatchError(ContainSubstring(`no record of "redis"`)))
	})

	It("finds a rollback on request among those that were rolled back", func() {
		requested := strings.Replace(record, "{kind: Upgrade, outcome: Succeeded", "{kind: Rollback, outcome: Succeeded", 1)
		Expect(listed[view.PastRun](record, "--outcome=RolledBack")).To(HaveLen(1))
		Expect(listed[view.PastRun](requested, "--outcome=RolledBack")).To(HaveLen(2))
	})
})

var _ = Describe("versions", func() {
	It("says why a version is not chosen", func() {
		files := strings.Replace(policyFile, `{version: "16.10"}]}`, `{version: "16.10"}, {version: "16.11"}, {version: "17.1"}]}`+"\n    exclude: ['16.11']", 1) + instances(2)
		Expect(decoded[[]view.Versions](files, "versions", now)[0].Versions).To(HaveExactElements(
			HaveField("NotChosen", map[string]int{"allow: Minor does not reach it": 2}), HaveField("NotChosen", map[string]int{"it is excluded": 2}),
			HaveField("Target", HaveLen(2)), HaveField("Running", []string{"shop/db-0", "shop/db-1"})))
	})
})

var _ = Describe("simulate", func() {
	files := policyFile + instances(3) + annotated("asleep", `~suspend: "true"`) + annotated("typo", `~window: "0 3 * * *"`) + annotated("away", `~suspend: "2027-06-01"`)

	It("tells when each instance is upgraded, who comes later, and who never", func() {
		f := decoded[[]forecast.Forecast](files, "simulate", frozen)[0]
		Expect(f.Runs).To(HaveExactElements(HaveField("Start", time.Date(2027, 1, 5, 22, 1, 0, 0, time.UTC)),
			HaveField("Start", time.Date(2027, 1, 5, 23, 12, 0, 0, time.UTC)), HaveField("End", time.Date(2027, 1, 5, 23, 21, 0, 0, time.UTC))))
		Expect(f.Later).To(HaveExactElements(HaveField("Instance", "shop/away")))
		Expect(f.Never).To(HaveExactElements(HaveField("Reason", v1alpha1.ReasonSuspended), HaveField("Reason", v1alpha1.ReasonInvalidWindow)))
		Expect(output(files, "simulate", frozen, "--for", "26w")).To(And(ContainSubstring("The last ends at 2027-06-02T00:10:00Z"), ContainSubstring("Each backup takes 5m")))
	})

	It("knows that a wave will wait for approval before the target has reached it", func() {
		waves := strings.Replace(policyFile, "maxConcurrent: 2", "waves: [{name: canary, size: 1}, {name: rest, approval: true}]", 1) + instances(2)
		Expect(decoded[[]forecast.Forecast](waves, "simulate", frozen, "--for=1d")[0].Never).To(HaveExactElements(HaveField("Reason", v1alpha1.ReasonApprovalNeeded)))
		Expect(output(waves, "simulate", frozen, "--approve", "--release=17.0")).To(And(ContainSubstring("The rollout ends at"), ContainSubstring("No instance will take 17.0")))
	})

	It("carries out a hotfix Operation among the files, and says when it cannot", func() {
		fleet := policyFile + instances(2)
		hotfix := func(version string) string {
			return fleet + "---\n" + output(fleet, "hotfix", "postgres", "shop/db-0", "--version", version, "--skip", "Window,Freeze", "--reason", "cve", frozen, "-o", "yaml")
		}
		Expect(output(hotfix("16.10"), "simulate", frozen)).To(And(ContainSubstring("covers 1 and leaves out 0"),
			MatchRegexp(`2027-01-01T12:\S+ +\S+ +shop/db-0`), MatchRegexp(`2027-01-05T22:\S+ +\S+ +shop/db-1`)))
		Expect(output(hotfix("16.10"), "plan", frozen)).To(ContainSubstring("1 would start now"))
		Expect(output(hotfix("16.10"), "simulate", "--now=2027-02-01")).To(ContainSubstring("its request has expired"))
		Expect(output(hotfix("16.99"), "simulate", frozen)).To(MatchRegexp("is left out, because it would fail: .* does not list 16.99"))
	})

	It("does not take files with records and no fleet for a lost fleet", func() {
		record := `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.db-0},
  spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0}}, status: {history: [
  {kind: Upgrade, from: {version: "16.8"}, to: {version: "16.9"}, outcome: Succeeded, startedAt: "2026-12-01T21:00:00Z", finishedAt: "2026-12-01T21:09:00Z"}]}}`
		path := filepath.Join(GinkgoT().TempDir(), "saved.yaml")
		Expect(os.WriteFile(path, []byte(policyFile+instances(1)+record), 0o600)).To(Succeed())
		out, err := onFiles("simulate", "-f", path, frozen, "-o", "json")
		Expect(err).NotTo(HaveOccurred())
		var forecasts []forecast.Forecast
		Expect(json.Unmarshal([]byte(out), &forecasts)).To(Succeed())
		Expect(forecasts[0].Runs).To(HaveLen(1))
	})

	DescribeTable("tells the same of a fleet that the files leave out, in every command", func(want OmegaMatcher, args ...string) {
		record := `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord,
  metadata: {namespace: shop, name: postgres.db-0, labels: {maintenance.fn.crossplane.io/policy: postgres}},
  spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0}}, status: {history: [
  {kind: Upgrade, from: {version: "16.8"}, to: {version: "16.9"}, outcome: Succeeded, startedAt: "2026-12-01T21:00:00Z", finishedAt: "2026-12-01T21:09:00Z"}]}}`
		out, err := run(policyFile+instances(1)+record, args...)
		Expect(fmt.Sprint(out, err)).To(And(want, Not(ContainSubstring("lost its status"))))
	},
		Entry("simulate", ContainSubstring("but not its MaintenanceFleet"), "simulate", frozen),
		Entry("plan", ContainSubstring("but not its MaintenanceFleet"), "plan", frozen),
		Entry("explain", ContainSubstring("but not its MaintenanceFleet"), "explain", "db-0", frozen),
		Entry("a dry run", ContainSubstring("1 covered"), "hotfix", "postgres", "--version", "16.10", "--reason", "cve", "--dry-run", frozen),
		Entry("promote", ContainSubstring("has no fleet yet"), "promote", "postgres"))

	It("forecasts the example fleet as the README says", func() {
		var out strings.Builder
		cmd := cli.New()
		cmd.SetArgs([]string{"simulate", "-f", "../../../operations/examples/fleet", "--now=2027-01-05T12:00:00Z"})
		cmd.SetOut(&out)
		Expect(cmd.Execute()).To(Succeed())
		Expect(out.String()).To(And(ContainSubstring("7 runs, of which 7 succeed"), ContainSubstring("1 instance would never be maintained")))
	})

	It("answers what if", func() {
		f := decoded[[]forecast.Forecast](policyFile+instances(3), "simulate", frozen, "--release", "16.11@2027-01-10", "--fail", "16.11")[0]
		Expect(f.Runs[3:]).To(And(HaveLen(1), HaveEach(And(HaveField("To.Version", "16.11"), HaveField("Outcome", v1alpha1.OutcomeRolledBack)))))
		Expect(f.Never).To(ContainElement(HaveField("Reason", v1alpha1.ReasonRolloutHalted)))
	})

	DescribeTable("refuses", func(flag, says string) {
		Expect(run(files, "simulate", flag)).Error().To(MatchError(ContainSubstring(says)))
	},
		Entry("an unknown failure", "--fail=16.99", "--fail: policy postgres has no target"), Entry("a release that nobody can take", "--release=16.11-alpine", "--release: no instance"),
		Entry("a change that could never pass", "--upgrade-takes=20m", "outlast spec.verify.timeout"),
		Entry("years", "--for=800d", "at most 366d"), Entry("no duration", "--for=soon", "--for"))
})

var _ = Describe("completion", func() {
	It("offers policies, instances and formats", func() {
		path := filepath.Join(GinkgoT().TempDir(), "fleet.yaml")
		Expect(os.WriteFile(path, []byte(policyFile+vacuuming+instances(1)), 0o600)).To(Succeed())
		complete := func(words ...string) string {
			var out strings.Builder
			cmd := cli.New()
			cmd.SetArgs(append([]string{"__complete", words[0], "-f", path}, words[1:]...))
			cmd.SetOut(&out)
			cmd.SetErr(io.Discard)
			Expect(cmd.Execute()).To(Succeed())
			return out.String()
		}
		Expect(complete("status", "")).To(Equal("postgres\n:4\n"))
		Expect(complete("explain", "postgres", "")).To(Equal("shop/db-0\n:4\n"))
		Expect(complete("task", "postgres", "")).To(Equal("vacuum\n:4\n"))
		Expect(complete("task", "postgres", "vacuum", "")).To(Equal("shop/db-0\n:4\n"))
		Expect(complete("versions", "-o", "")).To(Equal("json\nyaml\n:4\n"))
	})
})
