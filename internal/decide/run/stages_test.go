package run

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var (
	noBackup = &policy.Policy{Verify: policy.Verify{Timeout: 7 * time.Minute}}
	inPlace  = &policy.Policy{Verify: noBackup.Verify, Backup: &policy.Backup{Timeout: time.Hour, K8up: &policy.K8up{}}}
	beside   = &policy.Policy{Verify: noBackup.Verify, Backup: &policy.Backup{Timeout: time.Hour, Custom: &policy.Custom{}}}
	noon     = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
)

func runOf(kind v1alpha1.RunKind, skip ...v1alpha1.Gate) *v1alpha1.Run {
	return &v1alpha1.Run{RunSummary: v1alpha1.RunSummary{Kind: kind, SkippedGates: skip}, Restore: &v1alpha1.RestoreProgress{}}
}

// driverIn has a run that has passed through some stages.
func driverIn(pol *policy.Policy, kind v1alpha1.RunKind, path ...Stage) *driver {
	d := drivers(work.Context{Plan: &plan.Plan{Now: noon}, Policy: pol})(&plan.Item{})
	d.apply(begin(runOf(kind), path[0]))
	for _, name := range path[1:] {
		d.apply(divert(name))
	}
	return d
}

var _ = Describe("The table of stages", func() {
	DescribeTable("gives each run its route", func(pol *policy.Policy, run *v1alpha1.Run, want ...Stage) {
		var route []Stage
		for name := after("", pol, run); name != ""; name = after(name, pol, run) {
			route = append(route, name)
		}
		Expect(route).To(Equal(want))
	},
		Entry("an upgrade", inPlace, runOf(v1alpha1.RunUpgrade), BackingUp, Applying, Verifying),
		Entry("an upgrade without a backend", noBackup, runOf(v1alpha1.RunUpgrade), Applying, Verifying),
		Entry("a hotfix that skips the backup", inPlace, runOf(v1alpha1.RunUpgrade, v1alpha1.GateBackup), Applying, Verifying),
		Entry("a rollback on request", inPlace, runOf(v1alpha1.RunRollback), Applying, Verifying),
		Entry("a restore in place", inPlace, runOf(v1alpha1.RunRestore), BackingUp, Stopping, Copying, Starting, Verifying),
		Entry("a restore into a new object", beside, runOf(v1alpha1.RunRestore), Copying),
		Entry("a scheduled backup", beside, runOf(v1alpha1.RunBackup), BackingUp),
		Entry("someone else's change", inPlace, runOf(v1alpha1.RunExternal), Verifying),
	)

	DescribeTable("gives each stage a phase and a deadline, and reads it back from the record",
		func(kind v1alpha1.RunKind, phase v1alpha1.Phase, timeout time.Duration, path ...Stage) {
			run := driverIn(inPlace, kind, path...).run
			Expect(StageOf(inPlace, run)).To(Equal(path[len(path)-1]))
			Expect(run).To(And(HaveField("Phase", phase), HaveField("Deadline.Time", noon.Add(timeout))))
		},
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseBackingUp, time.Hour, BackingUp),
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseApplying, 15*time.Minute, Applying),
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseApplying, 2*time.Minute, Applying, CalledOff),
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseVerifying, 7*time.Minute, Verifying),
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseRollingBack, 15*time.Minute, Verifying, RollingBack),
		Entry(nil, v1alpha1.RunUpgrade, v1alpha1.PhaseRollingBack, 7*time.Minute, RollingBack, VerifyingRollback),
		Entry(nil, v1alpha1.RunRestore, v1alpha1.PhaseRestoring, time.Hour, Stopping),
		Entry(nil, v1alpha1.RunRestore, v1alpha1.PhaseRestoring, time.Hour, Stopping, Copying),
		Entry(nil, v1alpha1.RunRestore, v1alpha1.PhaseRestoring, 15*time.Minute, Copying, Starting),
	)

	It("ends every stage without its step, except those that only wait after a write", func() {
		for _, s := range stages {
			Expect(s.expire == nil).To(Equal(s.step == v1alpha1.KindVerify && s.name != TryingSmokeTest || s.name == CalledOff), string(s.name))
		}
	})

	It("takes a new stage as one row", func() {
		DeferCleanup(func(before []stage) { stages = before }, stages)
		drained := false
		stages = slices.Insert(slices.Clone(stages), indexOf(Applying), stage{
			name: "Draining", phase: v1alpha1.PhaseApplying, step: v1alpha1.KindRevisionBump, onRoute: writesValues, timeout: always(time.Minute),
			activity: func(*v1alpha1.Run) (v1alpha1.Reason, string) { return "", "draining" },
			advance: func(*driver) (result, error) {
				if drained {
					return done("Draining"), nil
				}
				return stay, nil
			},
		})
		item := &plan.Item{}
		c := work.Context{Plan: &plan.Plan{Now: noon, Can: plan.Capabilities{Write: true}, Items: []*plan.Item{item}}, Policy: noBackup}
		nextOperation := func() Stage {
			item.Moved = false
			Expect(Advance(c, v1alpha1.KindRevisionBump)).To(Succeed())
			return StageOf(noBackup, item.Status.Run)
		}
		Start(c, item, plan.Order{Kind: v1alpha1.RunUpgrade, To: v1alpha1.Values{Version: "2"}}, v1alpha1.Slot{ID: "slot"})
		Expect(nextOperation()).To(BeEquivalentTo("Draining"))
		Expect(item.Writes).To(BeEmpty())
		drained = true
		Expect(nextOperation()).To(Equal(Applying))
	})
})
