package simulation_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// longestStage is the time that a write has to land. The policy's timeouts are shorter.
const longestStage = 15 * time.Minute

func (w *world) checkRecord(op *operation, before, after *v1alpha1.MaintenanceRecord) {
	s, name, uid := after.Status, after.Spec.Instance.Name, after.Spec.Instance.UID
	idle := slices.Contains([]v1alpha1.Phase{v1alpha1.PhaseWaiting, v1alpha1.PhaseSuspended, v1alpha1.PhaseFailed}, s.Phase)
	w.require(11, !idle || s.Reason != "" && s.Message != "", "%s is %s without a reason", name, s.Phase)
	w.require(4, after.Labels[v1alpha1.LabelPolicy] == w.policyName, "the record of %s loses the label by which ticks find it", name)
	kept := w.currentUID(w.mustKeep[name]) == uid && !w.stampIsLost(uid) && before.UID == after.UID
	if kept {
		w.require(8, len(s.History) >= len(before.Status.History), "%s loses its history with its UID", name)
	}
	for _, a := range s.Announced {
		w.announced[target{uid, a.Target}] = a.At.Time
	}

	was, run := before.Status.Run, s.Run
	goesOn := was != nil && run != nil && was.ID == run.ID
	if run != nil {
		w.checkDeadline(op, name, was, run)
		if run.Kind == v1alpha1.RunUpgrade && run.Backup != nil {
			w.upgradeBackups[run.Backup.Name] = true
		}
	}
	w.checkMistake(op, name, was, run)
	if run != nil && !goesOn {
		w.begun[run.ID], w.begunAt[run.ID] = true, op.read
		w.checkStart(op, after)
	}
	if was != nil && (before.Spec.Instance.UID == uid || kept) {
		w.checkPatience(op, name, was, run)
		if !goesOn {
			w.require(4, len(s.History) > 0 && s.History[0].ID == was.ID, "run %s of %s is lost", was.ID, name)
			w.checkEnd(after)
			w.noteFinallyHook(was, s)
		}
		w.checkVerdict(op, was, after)
	}
	w.checkBudget()
}

// stageOf names a part of a run that has a deadline of its own.
func stageOf(run *v1alpha1.Run) string {
	stage := fmt.Sprint(run.ID, run.Phase, run.CalledOff != nil, run.RolledBackAt != nil, run.Outages, run.Stage)
	if n := len(run.Hooks); n > 0 {
		stage += fmt.Sprint(n, run.Hooks[n-1].Extensions, run.Hooks[n-1].Seen, run.Sent != nil && strings.HasSuffix(run.Hooks[n-1].Object, "/"+run.Sent.Name))
	}
	if run.Sent != nil && strings.Contains(run.Sent.Name, "smoke") {
		stage += run.Sent.Name
	}
	if run.Restore != nil {
		stage += string(run.Restore.Step)
	}
	return stage
}

func (w *world) checkDeadline(op *operation, name string, was, run *v1alpha1.Run) {
	w.require(11, !run.Deadline.IsZero(), "the run of %s has no deadline", name)
	if run.InOutage {
		w.require(11, run.Deadline.Sub(op.decided) <= longestOutage+longestStage+w.setBack*2, "%s may wait for an outage until %s", name, run.Deadline)
	} else if was == nil || !was.Deadline.Equal(&run.Deadline) {
		w.require(11, was == nil || stageOf(was) != stageOf(run) || waitsItsTurn(op, name),
			"the deadline of %s moves within %s", name, run.Phase)
		w.require(11, run.Deadline.Sub(op.decided) <= longestStage, "%s may stay in %s until %s", name, run.Phase, run.Deadline)
	}
}

// waitsItsTurn is true if a write for an instance is held up by three or more refused writes of that kind for other tenants.
// A tick finds only three refused writes, so the deadline of such a run may move.
func waitsItsTurn(op *operation, name string) bool {
	ledger := op.output.Ledger
	if ledger == nil {
		return false
	}
	refusals := map[string]int{}
	for key, write := range ledger.FailedWrites {
		if kind, object, _ := strings.Cut(key, " "); write.Refused && !strings.HasPrefix(object, name+"/") {
			refusals[kind]++
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(ledger.Suspects)), func(key string) bool {
		kind, object, _ := strings.Cut(key, " ")
		return strings.HasPrefix(object, name+"/") && refusals[kind] >= 3
	})
}

func (w *world) checkStart(op *operation, record *v1alpha1.MaintenanceRecord) {
	run, name := record.Status.Run, record.Spec.Instance.Name
	w.checkUndo(name, run)
	if run.Kind == v1alpha1.RunRestore {
		w.checkRequested(name, run)
	}
	// A run that is rebuilt after the loss of its record passed its gates when it first began.
	// The garbage collector takes a record too, and the cache may still have its deleted instance then.
	_, lost := w.lostRuns[run.ID]
	live := w.instance(name)
	lost = lost || run.RecordLost && (live == nil || live.GetUID() != record.Spec.Instance.UID)
	if !isPlanned(run.Kind) || lost && (run.CalledOff != nil || run.Phase != v1alpha1.PhaseBackingUp && run.Phase != v1alpha1.PhaseApplying) {
		return
	}
	w.require(1, isReady(op.seen[name].running) || w.skipped(run, v1alpha1.GateHealth), "a run starts on %s, which is unhealthy", name)
	hurried := w.advised && run.Kind == v1alpha1.RunUpgrade && !w.isSide(run.To) && numberOf(versionIn(run.From)) <= firstRelease
	if w.rules.notice && run.Kind == v1alpha1.RunUpgrade && !hurried && !w.skipped(run, v1alpha1.GateNotice) {
		at, ok := w.announced[target{record.Spec.Instance.UID, versionIn(run.To)}]
		w.require(1, ok && !run.StartedAt.Time.Before(at.Add(notice)), "%s starts before its notice is over", name)
	}
}

// checkPatience makes sure that a verification waits for a missing holder until its deadline.
func (w *world) checkPatience(op *operation, name string, was, run *v1alpha1.Run) {
	seen := op.seen[name]
	verifying := (was.Phase == v1alpha1.PhaseVerifying || was.RolledBackAt != nil) && was.Ending == nil && !hasPassed(was)
	if !w.related || w.isSide(was.To) || plan.IsUpkeep(was.To) || !verifying || seen.instance == nil || !isMissing(seen.versioned) {
		return
	}
	stays := false
	switch {
	case run == nil || run.ID != was.ID || run.Ending != nil:
	case was.Stage == "RollbackHooks":
		stays = !hasPassed(run) // Its verification is still to come.
	case was.InOutage && !run.InOutage:
		same := *run
		same.Outages = was.Outages // The end of an outage only gives the verification its time back.
		stays = stageOf(&same) == stageOf(was)
	default:
		stays = stageOf(run) == stageOf(was)
	}
	w.require(7, stays || !op.decided.Before(was.Deadline.Time),
		"%s leaves %s before its deadline, while its holder is missing", name, was.Phase)
}

func (w *world) checkEnd(record *v1alpha1.MaintenanceRecord) {
	name, uid, ended := record.Spec.Instance.Name, record.Spec.Instance.UID, record.Status.History[0]
	w.reached[string(ended.Outcome)]++
	w.noteUnchangedEnd(ended)
	if w.ended[ended.ID] = true; ended.RecordLost {
		w.reached[reachedResumed]++
	}
	if ended.Kind == v1alpha1.RunRestore {
		w.checkRestoreEnd(name, record.Status)
		return
	}
	if plan.IsUpkeep(ended.To) {
		w.checkUpkeepEnd(record)
		return
	}
	from, to := target{uid, versionIn(ended.From)}, target{uid, versionIn(ended.To)}
	failed := failure{run: ended.ID, started: ended.StartedAt.Time, stored: w.now}
	switch ended.Outcome {
	case v1alpha1.OutcomeSucceeded:
		// A namesake with a forged stamp inherits a run that was verified already, and only has hooks left.
		w.require(7, w.isSide(ended.To) || w.healthy[to] || w.hooked && w.forged[uid], "%s succeeds, but was never Ready on %s", name, to.version)
		if ended.Kind == v1alpha1.RunRollback {
			w.blocked[from] = failed
			w.checkRolledBack(name, ended)
		}
	case v1alpha1.OutcomeRolledBack:
		w.require(7, w.isSide(ended.To) || w.healthy[from], "%s is rolled back, but was never Ready again on %s", name, from.version)
		w.blocked[to], w.halted[to] = failed, failed
		for _, word := range rolledBackWith {
			if w.has(word) {
				w.reached[reachedRollback(word)]++
			}
		}
		w.checkRolledBack(name, ended)
	case v1alpha1.OutcomeFailed:
		if ended.Kind == v1alpha1.RunUpgrade && !ended.Inconclusive {
			w.blocked[to], w.halted[to] = failed, failed
		}
	case v1alpha1.OutcomeSuperseded, v1alpha1.OutcomeReverted:
		// A tenant can fake a revert of its own instance with our stamp. A change that someone else made may be a namesake's.
		w.require(7, w.edited[uid] || w.forged[uid] || ended.Kind == v1alpha1.RunExternal,
			"the run of %s ends as %s, but nobody else has changed its version", name, ended.Outcome)
	default: // The other outcomes claim nothing about the instance.
	}
}

// leftByFormerPolicy is true of a record that no tick moves any more. A new policy takes over no instance that is being deleted.
func (w *world) leftByFormerPolicy(record *v1alpha1.MaintenanceRecord, instance *cluster.Object) bool {
	return record.Spec.Policy != w.policyName && instance != nil && instance.GetDeletionTimestamp() != nil
}

func (w *world) checkBudget() {
	inFlight := 0
	for _, name := range w.instances {
		record, live := w.record(name), w.service(name).instance
		run := record.Status.Run
		needsSlot := run != nil && run.Kind != v1alpha1.RunExternal && !w.lostRuns[run.ID].surprised && !w.leftByFormerPolicy(record, live)
		if needsSlot && live != nil && live.GetUID() == w.currentUID(record.Spec.Instance.UID) {
			inFlight++
		}
	}
	w.require(5, inFlight <= w.mostSlots, "%d runs are in flight, with a budget of %d", inFlight, w.mostSlots)
}
