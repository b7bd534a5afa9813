package run

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Stage is one part of a run. It has a deadline, and shows on the record as a phase.
type Stage string

// The stages.
const (
	TryingSmokeTest   Stage = "TryingSmokeTest"
	BeforeHooks       Stage = "BeforeHooks"
	AfterHooks        Stage = "AfterHooks"
	RollbackHooks     Stage = "RollbackHooks"
	FinallyHooks      Stage = "FinallyHooks"
	BackingUp         Stage = "BackingUp"
	Applying          Stage = "Applying"
	RunningTask       Stage = "RunningTask"
	CalledOff         Stage = "CalledOff"
	Verifying         Stage = "Verifying"
	VerifyingHooks    Stage = "VerifyingHooks"
	RollingBack       Stage = "RollingBack"
	VerifyingRollback Stage = "VerifyingRollback"
	Stopping          Stage = "Stopping"
	Copying           Stage = "Copying"
	Starting          Stage = "Starting"
	Undraining        Stage = "Undraining"
	VerifyingMetrics  Stage = "VerifyingMetrics"
	DrainingAgain     Stage = "DrainingAgain"
	BackingUpForCopy  Stage = "BackingUpForCopy"
	RestoringCopy     Stage = "RestoringCopy"
	ApplyingToCopy    Stage = "ApplyingToCopy"
	VerifyingCopy     Stage = "VerifyingCopy"
)

// A stage is a row of the table.
type stage struct {
	name Stage
	// phase is what the record shows.
	phase v1alpha1.Phase
	// rehearsal is set for a stage of a rehearsal, and is what the record stores of it.
	rehearsal v1alpha1.RehearsalStep
	// step is the kind of the step that drives the stage.
	step string
	// onRoute tells whether a run that goes well passes through the stage. It is nil if only another stage leads here.
	onRoute func(*policy.Policy, *v1alpha1.Run) bool
	timeout func(*policy.Policy) time.Duration
	// advance decides the run's next move. Its only error is cluster.ErrPending.
	advance func(*driver) (result, error)
	// expire decides in place of advance for a run that has stood still until its deadline. It writes nothing to the instance.
	// It is nil where the run only waits for evidence, because missing evidence rolls nothing back, and where advance reads no object.
	expire   func(d *driver, why string) (result, error)
	activity func(*v1alpha1.Run) (v1alpha1.Reason, string)

	// mark stores what the run needs on entering the stage. If that does not tell it from the others of its phase, the run's field stage does.
	mark func(*driver)
	// sharesPhase is true of a stage that carries on the phase of the stage before it, with a new deadline.
	sharesPhase bool
	// startsAtOnce is true of a stage that also advances in the Operation that entered it. It must then return stay.
	startsAtOnce bool
}

// stages are in the order in which a run passes through them.
var stages []stage

// The table is filled here because the stages refer to it.
func init() {
	stages = []stage{
		{name: TryingSmokeTest, phase: v1alpha1.PhaseBackingUp, step: v1alpha1.KindVerify, onRoute: triesSmokeTest,
			timeout: verifyTimeout, advance: trySmokeTest, expire: expireSmokeTest, activity: smokeTestActivity},
		{name: BeforeHooks, phase: v1alpha1.PhaseBackingUp, step: v1alpha1.KindRevisionBump, onRoute: hasHooks(policy.Before),
			timeout: always(plan.ApplyTimeout), advance: runBeforeHooks, expire: expireBeforeHooks, activity: hookActivity, mark: storeBaseline},
		{name: BackingUp, phase: v1alpha1.PhaseBackingUp, step: v1alpha1.KindBackupTrigger, onRoute: needsBackup,
			timeout: (*policy.Policy).BackupTimeout, advance: backUp, expire: failBackup, activity: backupActivity},
		{name: Applying, phase: v1alpha1.PhaseApplying, step: v1alpha1.KindRevisionBump, onRoute: writesValues,
			timeout: always(plan.ApplyTimeout), advance: writeChange, expire: expireWrite, activity: writeActivity, mark: storeBaseline},
		{name: RunningTask, phase: v1alpha1.PhaseApplying, step: v1alpha1.KindRevisionBump, onRoute: makesObject,
			timeout: always(plan.ApplyTimeout), advance: followTask, expire: taskInDoubt, activity: taskActivity, mark: startTaskClock},
		// A rollback on request passes through it here, and one that follows a failure comes from RollingBack.
		{name: RollbackHooks, step: v1alpha1.KindRevisionBump, onRoute: rollsBackWithHooks,
			timeout: always(plan.ApplyTimeout), advance: runRollbackHooks, expire: expireRollbackHooks, activity: rollbackHookActivity,
			sharesPhase: true},
		{name: Stopping, phase: v1alpha1.PhaseRestoring, step: v1alpha1.KindRestore, onRoute: restoresInPlace,
			timeout: (*policy.Policy).BackupTimeout, advance: restoring(restorer.stopService), expire: failRestore, activity: restoreActivity},
		{name: Copying, phase: v1alpha1.PhaseRestoring, step: v1alpha1.KindRestore, onRoute: restores,
			timeout: (*policy.Policy).BackupTimeout, advance: restoring(restorer.copyData), expire: failRestore, activity: restoreActivity,
			mark: markCopying},
		{name: Starting, phase: v1alpha1.PhaseRestoring, step: v1alpha1.KindRestore, onRoute: restoresInPlace,
			timeout: always(plan.ApplyTimeout), advance: restoring(restorer.startService), expire: failRestore, activity: restoreActivity,
			mark: markStarting},
		{name: Verifying, phase: v1alpha1.PhaseVerifying, step: v1alpha1.KindVerify, onRoute: changesInstance,
			timeout: verifyTimeout, advance: verifyChange, activity: verifyActivity, startsAtOnce: true},
		{name: AfterHooks, phase: v1alpha1.PhaseVerifying, step: v1alpha1.KindRevisionBump, onRoute: hasHooks(policy.After),
			timeout: always(plan.ApplyTimeout), advance: runAfterHooks, expire: expireAfterHooks, activity: hookActivity, sharesPhase: true},

		{name: VerifyingHooks, phase: v1alpha1.PhaseVerifying, step: v1alpha1.KindVerify, onRoute: ranAfterHooks,
			timeout: verifyTimeout, advance: verifyChange, activity: verifyActivity, mark: verifyAnew, sharesPhase: true},
		// These three judge the metrics after the Finally hooks, and begin the way back from there.
		{name: Undraining, step: v1alpha1.KindRevisionBump, onRoute: awaitsTraffic,
			timeout: always(plan.ApplyTimeout), advance: runFinallyHooks, expire: expireFinallyHooks, activity: hookActivity, sharesPhase: true},
		{name: VerifyingMetrics, step: v1alpha1.KindVerify,
			timeout: verifyTimeout, advance: verifyChange, activity: verifyActivity, mark: verifyAnew, sharesPhase: true},
		{name: DrainingAgain, phase: v1alpha1.PhaseRollingBack, step: v1alpha1.KindRevisionBump,
			timeout: always(plan.ApplyTimeout), advance: repeatBeforeHooks, expire: notRolledBack, activity: hookActivity, mark: nextRound},
		{name: CalledOff, phase: v1alpha1.PhaseApplying, step: v1alpha1.KindRevisionBump,
			timeout: always(plan.LateWriteGrace), advance: awaitLateWrite, activity: writeActivity, sharesPhase: true},
		{name: RollingBack, phase: v1alpha1.PhaseRollingBack, step: v1alpha1.KindRollback,
			timeout: always(plan.ApplyTimeout), advance: rollBack, expire: expireRollback, activity: rollbackActivity},
		{name: VerifyingRollback, phase: v1alpha1.PhaseRollingBack, step: v1alpha1.KindVerify,
			timeout: verifyTimeout, advance: verifyRollback, activity: rollbackActivity, mark: markRolledBack, sharesPhase: true},
		// It shows the phase in which the run has ended.
		{name: FinallyHooks, step: v1alpha1.KindRevisionBump, advance: runFinallyHooks, expire: expireFinallyHooks,
			timeout: always(plan.ApplyTimeout), activity: hookActivity, sharesPhase: true},

		{name: BackingUpForCopy, rehearsal: v1alpha1.RehearsalBackingUp, phase: v1alpha1.PhaseBackingUp, step: v1alpha1.KindVerify,
			timeout: (*policy.Policy).BackupTimeout, advance: backUpForCopy},
		{name: RestoringCopy, rehearsal: v1alpha1.RehearsalRestoring, phase: v1alpha1.PhaseBackingUp, step: v1alpha1.KindVerify,
			timeout: (*policy.Policy).BackupTimeout, advance: onCopy(rehearsalCopy.awaitRestore), mark: markRestoringCopy},
		{name: ApplyingToCopy, rehearsal: v1alpha1.RehearsalApplying, phase: v1alpha1.PhaseApplying, step: v1alpha1.KindVerify,
			timeout: verifyTimeout, advance: onCopy(rehearsalCopy.writeToCopy)},
		{name: VerifyingCopy, rehearsal: v1alpha1.RehearsalVerifying, phase: v1alpha1.PhaseVerifying, step: v1alpha1.KindVerify,
			timeout: verifyTimeout, advance: onCopy(rehearsalCopy.verifyCopy)},
	}
}

func always(timeout time.Duration) func(*policy.Policy) time.Duration {
	return func(*policy.Policy) time.Duration { return timeout }
}

// StageOf reads a run's stage from what its record stores.
func StageOf(pol *policy.Policy, run *v1alpha1.Run) Stage {
	switch {
	case run.Stage != "" && indexOf(Stage(run.Stage)) >= 0:
		return Stage(run.Stage)
	case run.Phase == v1alpha1.PhaseApplying && run.CalledOff != nil:
		return CalledOff
	case run.Phase == v1alpha1.PhaseRollingBack && run.RolledBackAt != nil:
		return VerifyingRollback
	case run.Phase == v1alpha1.PhaseBackingUp, run.Phase == v1alpha1.PhaseApplying, run.Phase == v1alpha1.PhaseRollingBack:
		return Stage(run.Phase)
	case run.Phase == v1alpha1.PhaseRestoring:
		return restoreStage(pol, run)
	}
	return Verifying
}

func indexOf(name Stage) int {
	return slices.IndexFunc(stages, func(s stage) bool { return s.name == name })
}

func stageNamed(name Stage) *stage { return &stages[indexOf(name)] }

func (d *driver) stage() *stage {
	if d.rehearsal == nil {
		return stageNamed(StageOf(d.Policy, d.run))
	}
	return &stages[max(slices.IndexFunc(stages, func(s stage) bool { return s.rehearsal == d.rehearsal.Step }), indexOf(BackingUpForCopy))]
}

// after is the stage that follows one on the route of a run that goes well, as the policy is now. An empty name is the start and the end.
func after(name Stage, pol *policy.Policy, run *v1alpha1.Run) Stage {
	for _, s := range stages[indexOf(name)+1:] {
		if s.onRoute != nil && s.onRoute(pol, run) {
			return s.name
		}
	}
	return ""
}
