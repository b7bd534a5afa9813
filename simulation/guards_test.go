package simulation_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var switchOff = flag.Bool("guards", false, "Build the product without each guard in turn, and expect the seeds to notice")

// These labels have a guard tested by the rollouts, or by the spec of a crowded history, in place of the seeds.
const inRollouts, inCrowdedHistory = "rollouts", "crowded history"

// playedFor gives the flags that play what an entry's labels name.
func playedFor(labels []string) []string {
	switch {
	case slices.Contains(labels, inCrowdedHistory):
		return []string{"-ginkgo.focus", "crowded"}
	case slices.Contains(labels, inRollouts):
		return []string{"-ginkgo.focus", "mislead", "-rollouts", "1000", "-fail-fast", "-shape", strings.Join(labels[1:], "")}
	}
	return []string{"-ginkgo.focus", "every promise", "-seeds", "10000", "-shape", strings.Join(labels, "")}
}

// expectCaught switches a guard off by compiling its file with another text. The product itself has no such switch.
func expectCaught(ctx SpecContext, file, guard, without, failure string, tests ...string) {
	GinkgoHelper()
	path := must(filepath.Abs(filepath.Join("..", file)))
	source := string(must(os.ReadFile(path)))
	Expect(strings.Count(source, guard)).To(Equal(1), "the guard has moved; make this entry follow it")
	if !*switchOff {
		return
	}
	dir := GinkgoT().TempDir()
	changed, overlay := filepath.Join(dir, "changed.go"), filepath.Join(dir, "overlay.json")
	Expect(os.WriteFile(changed, []byte(strings.Replace(source, guard, without, 1)), 0o600)).To(Succeed()) //nolint:gosec // The path is in a temporary directory.
	Expect(os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, path, changed), 0o600)).To(Succeed())
	args := []string{"test", "-overlay", overlay, "-vet=off", "-timeout=0", "-ldflags=-w -s"}
	out, _ := exec.CommandContext(ctx, "go", slices.Concat(args, tests, []string{"-ginkgo.no-color"})...).CombinedOutput()
	caught := regexp.MustCompile(failure).Find(out)
	Expect(caught).NotTo(BeNil(), string(out))
	fmt.Printf("\nWithout %s, %s\n", CurrentSpecReport().LeafNodeText, caught)
}

// An entry's label names the shape of the seeds that notice it soonest, so that no others are played.
var _ = DescribeTable("A guard", func(ctx SpecContext, file, guard, without string) {
	expectCaught(ctx, file, guard, without, `promise \d+ is broken.*(\s+replay it with: .*)?`, append([]string{"."}, playedFor(CurrentSpecReport().LeafNodeLabels)...)...)
},
	Entry("the uid on an instance", "internal/decide/run/write.go", "item.Name, item.UID, item.ResourceVersion)", `item.Name, "", item.ResourceVersion)`),
	Entry("the resourceVersion on an instance", "internal/decide/run/write.go", "item.Name, item.UID, item.ResourceVersion)", `item.Name, item.UID, "")`),
	Entry("the resourceVersion on a record", "internal/decide/report/objects.go", "o.SetUID(stored.UID)", `o.SetUID(stored.UID); if stored.UID != "" { o.SetResourceVersion("") }`),
	Entry("the resourceVersion on the fleet", "internal/decide/report/objects.go", `o := fleet.Begin(cluster.Fleet, "", p.Policy.Name)`,
		`o := fleet.Begin(cluster.Fleet, "", p.Policy.Name); if fleet.Exists() { o.SetResourceVersion("") }`),
	Entry("the guard on a create", "internal/decide/task/ensure.go", "cluster.Create(spec.Type, spec.Namespace, spec.Name)",
		`cluster.Update(spec.Type, spec.Namespace, spec.Name, "", "")`),
	Entry("the stamp", "internal/model/plan/run.go", "return i.Facts.Stamp == StampOf(i.Status.Run, d)", "return false"),
	Entry("the gates before the write", "internal/decide/run/applying.go", "case hold != nil:", "case hold != nil && false:"),
	Entry("the suspension before a rollback", "internal/decide/run/rolling_back.go", "case hold != nil:", "case hold != nil && false:"),
	Entry("the wait for a late write", "internal/decide/run/stages.go", "always(plan.LateWriteGrace)", "always(0)"),
	Entry("the budget", "internal/decide/rollout/budget.go", "used.total >= limit", "used.total > limit"),
	Entry("the slot of a run in flight", "internal/decide/rollout/slots.go", "case item.Record.Run == slot.ID,", "case false,"),
	Entry("the count of a failure", "internal/decide/rollout/halt.go", "len(byWave[wave]) >= limit", "len(byWave[wave]) > limit"),
	Entry("the block and the halt after a rollback", "internal/decide/rollout/blocked.go", "for _, name := range plan.Targets(order.To) {", "for _, name := range plan.Targets(v1alpha1.Values{}) {"),
	Entry("the halt of a target that the source has dropped", "internal/decide/rollout/targets.go", "if !lastTrouble(t).IsZero() {", "if !lastTrouble(t).IsZero() && use != nil {"),
	Entry("the stop after a lost status", "internal/decide/rollout/halt.go", "if lost == nil ||", "if true ||"),
	Entry("the failures in a record's history", "internal/decide/rollout/failures.go", "range item.Record.FailedUpgrades {", "range item.Record.FailedUpgrades[:0] {"),
	Entry("the hold after a lost record", Label("restore"), "internal/decide/rollout/blocked.go", "if recordLost(item) {", "if false {"),
	Entry("the record of a restored instance", "internal/decide/observe/stamp.go", "if carriesLastStamp(record.Status, stamps) {", "if false {"),
	Entry("the proof of a backup", "internal/decide/run/backing_up.go", "case err != nil, state == task.Succeeded:",
		"case err == nil && object != nil && state == task.Running:\nreturn &v1alpha1.Backup{Name: name, FinishedAt: d.Plan.Time()}, nil\n"+
			"case err != nil, state == task.Succeeded:"),
	Entry("the generation of a condition", Label("revisions"), "internal/lib/cluster/condition.go", "c.ObservedGeneration < of.GetGeneration()", "false"),
	Entry("the waves", "internal/decide/rollout/waves.go", "range waves[:wave] {", "range waves[:0] {"),
	Entry("the notice", "internal/decide/rollout/checks.go", "{gate: v1alpha1.GateNotice, test: inNotice},", ""),
	Entry("the excuse for a record written twice", "internal/model/ledger/ledger.go", "!ownDoing && ", "(!ownDoing || true) && "),
	Entry("the ledger of rejected writes", "functions/internal/selection/selection.go", "p.Ledger = readLedger(c)", "_ = readLedger"),
	Entry("the wait for a version that cannot be read", Label("related"), "internal/decide/run/drift.go", `case d.versionUnknown() == "":`, "default:"),
	Entry("the conditions of a holder", Label("related"), "internal/decide/health/read.go", "if s.Holder != nil {", "if s.Holder != nil && want.Changed.Version != \"\" {"),
	Entry("the owner of a holder", Label("related"), "internal/decide/observe/related.go", " || s.ownedByNamesake(candidate)", ""),
	Entry("the conditions of a claim's composite", Label("claims"), "internal/decide/health/read.go", "cmp.Or(s.Composite, s.Instance)", "cmp.Or(s.Instance, s.Composite)"),
	Entry("the slot of a run whose record was lost", "internal/decide/rollout/slots.go", ", item.Record.LostRun == slot.ID && item.Status.LastSlot == slot.ID:", ":"),
	Entry("the memory of a restore that has vanished", Label("restore"), "internal/decide/task/ensure.go", "case progress.Seen && !justSent:", "case progress.Seen && !justSent && spec.Type.Kind != \"Restore\":"),
	Entry("the end of a run as inconclusive", Label("metrics"), "internal/decide/run/verifying.go", "problem.Verdict == plan.Unknown || problem.Rolling", "problem.Rolling"),
	Entry("the search for an outage", Label("metrics"), "internal/decide/health/outage.go", "if !rules.Enabled {", "if true {"),
	Entry("the excuse of an inconclusive run", Label("metrics"), "internal/decide/observe/record.go", " && !run.Inconclusive", ""),
	Entry("the place of an inconclusive instance", Label("metrics"), "internal/decide/rollout/budget.go", "u.inconclusive[item] = true", "_ = item"),
	Entry("the values from before a change", Label("metrics"), "internal/decide/run/applying.go", "cmp.Or(d.awaitsBaseline(), d.awaitsOthers())", "d.awaitsOthers()"),
	Entry("the place that a grant takes in its group", Label("pairs"), "internal/decide/rollout/budget.go", "g.occupy(item)", "_ = g"),
	Entry("the place of an unhealthy member", Label("pairs"), "internal/decide/rollout/groups.go", "g.ill = append(g.ill, item)", "_ = item"),
	Entry("the order in a group", Label("pairs"), "internal/decide/rollout/group_order.go", "if !together || !precedes(member, item) {", "if !together || true {"),
	Entry("the hold for another policy's run", Label("two policies"), "internal/decide/observe/neighbours.go", "range o.claims[item.UID] {", "range o.claims[item.UID][:0] {"),
	Entry("the Finally hooks of a run that is called off", Label("hooks"), "internal/decide/run/result.go", "case r.end != nil && d.run.NeedsFinally &&",
		"case r.end != nil && d.run.WrittenAt != nil && d.run.NeedsFinally &&"),
	Entry("the end of a run whose Before hook has failed", Label("hooks"), "internal/decide/run/hook_stages.go", "case over && d.failedHook(policy.Before) != nil:", "case false:"),
	Entry("the memory of a hook that has vanished", Label("hooks"), "internal/decide/run/seen.go", "return progress\n", "progress.Seen = progress.Seen && hook == nil\nreturn progress\n"),
	Entry("the hooks of a rollback", Label("hooks"), "internal/decide/run/rolling_back.go", "return divert(RollbackHooks)", "return divert(VerifyingRollback)"),
	Entry("the doubt about a smoke test that never started", Label("hooks"), "internal/decide/run/smoke.go", `case reader.Idle != "" &&`, "case false &&"),
	Entry("the rehearsal before a write", Label("rehearsals"), "internal/decide/rollout/checks.go", "{gate: v1alpha1.GateRehearsal, test: lacksRehearsal, beforeWrite: true},", ""),
	Entry("the proof that a copy has the data", Label("rehearsals"), "internal/decide/run/rehearsal_copy.go", "case !restored:", "case !restored && false:"),
	Entry("the owner of a copy", Label("rehearsals"), "internal/decide/run/rehearsal_copy.go", "own(o, timer)", "_ = timer"),
	Entry("the budget of the copies", Label("rehearsals"), "internal/decide/rollout/rehearsal_slots.go", "rules.MaxConcurrent - len(exist))", "rules.MaxConcurrent)"),

	Entry("the checks before the write", Label(inRollouts, "plain"), "internal/decide/health/judge.go",
		"{plan.FromFailure, plan.FromCondition, plan.FromCheck, plan.FromRunning},", "{plan.FromFailure, plan.FromCondition, plan.FromRunning},"),
	Entry("the composed resources before the write", Label(inRollouts, "plain"), "internal/decide/run/evidence.go", "signal = composed\n", "_ = composed\n"),
	Entry("the smoke test before the write", Label(inRollouts, "plain"), "internal/decide/run/smoke.go", "return pol.Verify.SmokeTest != nil &&", "return false &&"),
	Entry("the evidence of an arrival", Label(inRollouts, "smallest"), "internal/decide/run/evidence.go", "if d.awaitsArrival() && !d.Policy.Verify.AssumeArrival {", "if false {"),
	Entry("the time that a late restart gets", Label(inRollouts), "internal/decide/health/judge.go", "item.Record.Change.Unarrived && !pol.Verify.AssumeArrival ||", ""),
	Entry("the doubt about a change that has not arrived", Label(inRollouts, "smallest"), "internal/decide/health/arrival.go",
		"return plan.NoEvidence(plan.FromArrival, why)", "return plan.Harm(plan.FromArrival, why)"),
	Entry("the canary", Label("smallest"), "internal/decide/rollout/canary.go", "return !needed || canary != nil && canary.Soaked", "return !needed || canary != nil"),
	Entry("the soak of the canary", Label(inRollouts, "smallest"), "internal/decide/rollout/canary_soak.go", "SoakingSince.Time) >= t.soak &&", "SoakingSince.Time) >= t.soak/2 &&"),
	Entry("the stand-in after an unproven wave", Label(inRollouts, "plain"), "internal/model/policy/evidence.go", "max(soak, p.WaveNamed(earlier.Name).Soak), true", "max(soak, p.WaveNamed(earlier.Name).Soak), false"),
	Entry("the watch", Label(inRollouts), "internal/decide/rollout/watch.go", "judged := item.Watched(d.plan.Now) &&", "judged := item.Soaking(d.plan.Now) &&"),
	Entry("the controls that are in no watch", Label(inRollouts), "internal/decide/health/control.go", "case item.Watched(p.Now):", "case false:"),
	Entry("the end of the rollbacks with the soak", Label(inRollouts), "internal/decide/observe/change.go", "last.SoakEndsAt.Sub(", "last.WatchEndsAt.Sub("),
	Entry("the stored last change", Label(inCrowdedHistory), "internal/decide/report/change.go", "if change == nil || at < 0 {", "if true {"),
	Entry("the count of a revert", Label(inRollouts, "smallest"), "internal/decide/rollout/targets.go", "d.countReverts(items)", ""),
	Entry("the verification of a revert", Label(inRollouts), "internal/decide/run/drift.go", "d.verifyRevert(wrote)", "_ = wrote"),
	Entry("our version in another spelling", Label(inRollouts, "smallest"), "internal/decide/observe/version.go", "&& version.Same(has, wrote)", "&& version.Same(has, wrote) && false"),
	Entry("the health after the After hooks", Label(inRollouts, "hooks"), "internal/decide/run/stages.go", "onRoute: ranAfterHooks,", "onRoute: func(*policy.Policy, *v1alpha1.Run) bool { return false },"),
	Entry("the care about going back across a line", Label(inRollouts, "release lines"), "internal/model/policy/going_back.go", "case version.ChangesLine(old, changed):", "case false:"),
	Entry("the backup before a change of line", Label(inRollouts, "release lines"), "internal/decide/rollout/checks.go", "{gate: v1alpha1.GateBackup, test: lacksBackup, beforeWrite: true},", ""),
	Entry("the reason of an instance that is up to date and down", Label(inRollouts), "internal/decide/rollout/watch.go",
		"signal.Verdict == plan.Unhealthy || signal.Source == plan.FromRunning || signal.AsBefore || item.Facts.Away {", "signal.AsBefore {"),
	Entry("the reason of a fleet that waits for a person", Label(inRollouts, "smallest"), "internal/decide/rollout/targets.go", `d.stalled != "" {`, "false {"),
	Entry("the last valid policy", Label("plain"), "internal/model/policy/last_valid.go", "	if !ok {", "	if ok || !ok {"),
	Entry("the name of another tenant", Label("pairs"), "internal/decide/rollout/groups.go", "sameTenant(item, member) {", "true {"),
)
