package simulation_test

import (
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file has what holds for the runs of both settings and tasks.

// upkeepFacts are what the oracle knows of one server's settings and tasks. Unless a field says otherwise, its times are true ones.
type upkeepFacts struct {
	// firstWanted is when the tenant first asked for a value, and editedAt when they last edited a setting.
	firstWanted map[settingValue]time.Time
	editedAt    map[string]time.Time
	// failedValues were written by a run that did not succeed, and refused has those of clients that the API server has turned down.
	failedValues map[settingValue]bool
	refused      map[string]bool
	// blockedValues may not be written again, and turns are the last that each task has had. A lost record takes both with it.
	blockedValues map[string]blockedValue
	turns         map[string]*turn
	// lastTurn is when each task last began, whatever was lost since. served has the turn that each request has had.
	lastTurn map[string]time.Time
	served   map[string]*turn
	// changedAt is when a run last changed the instance, and changedBy that run.
	changedAt time.Time
	changedBy string
	// lateWrite is true once a write has landed whose run was over.
	lateWrite bool
}

func newUpkeepFacts() upkeepFacts {
	return upkeepFacts{firstWanted: map[settingValue]time.Time{}, editedAt: map[string]time.Time{}, failedValues: map[settingValue]bool{},
		refused: map[string]bool{}, blockedValues: map[string]blockedValue{}, turns: map[string]*turn{},
		lastTurn: map[string]time.Time{}, served: map[string]*turn{}}
}

// An askedUpkeep is a request. Without a task it is for the settings, and without an instance for all.
type askedUpkeep struct{ task, instance string }

// forgetUpkeep is for an instance whose record is lost. The slot still tells of the task that is in flight.
func (w *world) forgetUpkeep(name, inFlight string) {
	s := w.serverOf(name)
	clear(s.blockedValues)
	clear(s.served)
	for task, last := range s.turns {
		last.forgotten = last.forgotten || task != inFlight
	}
}

// checkUpkeepGates judges the change of a run that has begun by the schedule or on request.
func (w *world) checkUpkeepGates(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	name := instance.GetName()
	asked, known := w.askedUpkeep[run.RequestedBy]
	wanted := known && asked.task == run.To.Task && (asked.instance == "" || asked.instance == name)
	wanted = wanted || run.RequestedBy == v1alpha1.ByAnnotation // checkGates asks for its annotation.
	w.require(1, run.RequestedBy == v1alpha1.BySchedule || wanted, "nobody has asked for the %s of %s", run.Kind, name)
	w.checkGates(op, instance, run)
	w.checkHookedWrite(name, run)
	w.checkPartnerIsUp(op, name, run)
	w.checkWasWell(op, name, instance.GetUID(), run)
	if op.rules.backup && !w.skipped(run, v1alpha1.GateBackup) && (run.Kind == v1alpha1.RunReconfigure || run.To.Task == reindex) {
		w.require(7, w.hasBackup(instance, run), "the %s of %s has no backup that succeeded", run.Kind, name)
	}
	w.noteChange(instance, run)
}

// noteChange makes sure that a run does not rely on a backup from before the change of another.
func (w *world) noteChange(instance *cluster.Object, run *v1alpha1.Run) {
	s := w.server(instance.GetUID())
	if run.Backup != nil && s.changedBy != run.ID {
		b, proven := w.backups[run.Backup.Name]
		w.require(7, !proven || !b.created.Before(s.changedAt), "%s relies on a backup from before its last change", instance.GetName())
	}
	s.changedAt, s.changedBy = w.now, run.ID
}

// hasOnlyUpkeep is false of another write that repeats the settings. The checks of that write see to it that they do not change.
func hasOnlyUpkeep(write *cluster.Object) bool {
	spec, _ := write.Object["spec"].(map[string]any)
	isOther := func(key string) bool { return key != "applied" && key != "restartedAt" }
	return len(spec) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(spec)), isOther)
}

// checkUpkeepWrite judges a write of settings, or of the field of a task.
func (w *world) checkUpkeepWrite(op *operation, write, before *cluster.Object) {
	name, after := write.GetName(), w.view(write)
	w.require(9, before != nil, "instance %s is created", name)
	w.require(1, write.GetResourceVersion() != "", "the write %s to %s has no resourceVersion", stampOn(write), name)
	if stampOn(write) == "" {
		w.checkPin(op, before, after)
		return
	}
	record := w.record(name)
	if w.upkeepOutlivesItsRun(record, stampOn(write)) {
		w.serverOf(name).lateWrite = true
		return
	}
	run := record.Status.Run
	w.require(4, run != nil && isUpkeep(run.Kind) && w.currentUID(record.Spec.Instance.UID) == before.GetUID(),
		"%s is written while its record has no run for that", name)
	w.checkNotSuspended(op, before, run)
	_, slotLost := w.lostRuns[run.ID]
	goesBack := run.Phase == v1alpha1.PhaseRollingBack
	w.require(5, holdsSlot(w.fleet().Status, run.ID) || slotLost && goesBack, "%s is written without a slot", name)
	switch {
	case run.Kind == v1alpha1.RunTask:
		w.checkFields(before, after, []string{"spec", "restartedAt"})
		w.checkTaskBegins(op, before, run, "")
	case goesBack:
		w.checkSettingsGoBack(before, after, run)
	default:
		w.checkSettingsWrite(op, before, after, run)
	}
}

// upkeepOutlivesItsRun has the same exceptions as outlivesItsRun.
func (w *world) upkeepOutlivesItsRun(record *v1alpha1.MaintenanceRecord, stamp string) bool {
	return w.surprises(record.Status.Run, stamp) || slices.ContainsFunc(record.Status.History, func(past v1alpha1.PastRun) bool {
		return past.Outcome == v1alpha1.OutcomeFailed && stamp == past.ID+"/back"
	})
}

// checkUpkeepVerdict holds the outcome of a run against what the service really does.
func (w *world) checkUpkeepVerdict(op *operation, record *v1alpha1.MaintenanceRecord, run *v1alpha1.Run, outcome v1alpha1.Outcome) {
	name, s := record.Spec.Instance.Name, w.server(record.Spec.Instance.UID)
	if outcome != v1alpha1.OutcomeSucceeded && outcome != v1alpha1.OutcomeRolledBack {
		return
	}
	if passed := w.passedBy[run.ID]; passed != nil && hasPassed(run) {
		op = passed
	}
	arrived := func(one spell) bool { return w.hasSettingsOf(op, one, s, run, outcome) }
	if run.Kind == v1alpha1.RunTask {
		arrived = func(one spell) bool { return w.hasHadTask(one, s, run) }
	}
	w.require(7, slices.ContainsFunc(s.seenBy(op), func(one spell) bool { return one.works() && arrived(one) }),
		"the %s of %s ends as %s, but in truth it has %+v and is %s", run.Kind, name, outcome, s.present().config, s.present().state)
}

func (w *world) checkUpkeepEnd(record *v1alpha1.MaintenanceRecord) {
	ended, s := record.Status.History[0], w.server(record.Spec.Instance.UID)
	w.reached[reachedUpkeep(ended.Kind, ended.Outcome)]++
	w.require(7, ended.Outcome != v1alpha1.OutcomeSuperseded && ended.Outcome != v1alpha1.OutcomeReverted ||
		w.edited[record.Spec.Instance.UID] || w.forged[record.Spec.Instance.UID] || s.lateWrite,
		"the %s of %s ends as %s, but nobody else has changed what we write", ended.Kind, record.Spec.Instance.Name, ended.Outcome)
	if ended.Kind == v1alpha1.RunTask {
		w.noteTaskEnd(record.Spec.Instance.UID, record.Status)
	} else {
		w.noteSettingsEnd(s, ended)
	}
	if ended.Outcome == v1alpha1.OutcomeRolledBack {
		w.checkRolledBack(record.Spec.Instance.Name, ended)
	}
}

func reachedUpkeep(kind v1alpha1.RunKind, outcome v1alpha1.Outcome) string {
	return string(kind) + " " + string(outcome)
}
