package run

import (
	"cmp"
	"errors"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// lostRun is what a slot still knows of a run whose record was lost. A Before hook may have run, so the Finally hooks are owed.
func (d drift) lostRun(slot v1alpha1.Slot) *v1alpha1.Run {
	run := &v1alpha1.Run{RunSummary: v1alpha1.RunSummary{ID: slot.ID, Kind: slot.Kind, From: slot.From, To: slot.To,
		RequestedBy: slot.RequestedBy, SkippedGates: slot.SkippedGates, RecordLost: true, Note: "the record was lost during this run"}}
	if task := d.Policy.TaskNamed(slot.To.Task); task != nil {
		run.Task.WasTrue = task.Every == 0 && plan.OnlyIfDue(slot.RequestedBy)
	}
	run.NeedsFinally = hasHooks(policy.Before)(d.Policy, run)
	return run
}

// resume takes up a run whose record was lost after its write. The slot and the stamp still name the run.
func (d drift) resume(slot v1alpha1.Slot) {
	run := d.lostRun(slot)
	d.item.Status.LastSlot = slot.ID
	if slot.Kind == v1alpha1.RunRestore {
		// Nothing tells how far it had come, and a restore never runs twice.
		d.takeUp(run, v1alpha1.PhaseRestoring, fail(v1alpha1.Failure{Reason: v1alpha1.ReasonRestoreFailed,
			Cause: "the record was lost during a restore; the service may be stopped and its volumes partly overwritten; " +
				"restore it again, because it may serve damaged data if it is started by hand"}))
		return
	}
	d.beginWritten(run.RunSummary)
	d.run.NeedsFinally = run.NeedsFinally
	if rollsBackWithHooks(d.Policy, run) {
		d.apply(divert(RollbackHooks))
	}
}

// takeUp starts a run in the middle of a phase, with its next move.
func (d drift) takeUp(run *v1alpha1.Run, phase v1alpha1.Phase, next result) {
	run.Phase, run.PhaseSince, run.EvidenceFrom, next.start = phase, *d.Plan.Time(), *d.Plan.Time(), run
	d.apply(next)
}

// resumeRollback is for our own write back, which is nobody's revert. The failure behind it counts, and its hooks still run.
func (d drift) resumeRollback() {
	d.block(d.run.To, v1alpha1.ReasonVerificationFailed)
	d.run.Cause, d.run.Recoverable = plan.Describe(d.run.To)+" failed its verification, for a reason that was lost with the record", true
	d.apply(divert(RollingBack))
}

// hasNoRecord is also true where the idle record of another policy, such as an observer's, stands in for the one that was lost.
func hasNoRecord(item *plan.Item) bool {
	return !item.Record.Exists() && (item.Record.Phase == "" || item.Record.Inherited != nil && item.Status.Run == nil)
}

// callOffLostRun takes up a run whose record was lost before its write, so that its Finally hooks run.
// The object of a task leaves no stamp, so this also finds one that exists, and keeps it from being made again.
// An instance gets its record before it gets a slot, so a slot without a record shows the loss.
func (d drift) callOffLostRun() {
	item, slots := d.item, d.Plan.Fleet.Status.Slots
	at := slices.IndexFunc(slots, func(slot v1alpha1.Slot) bool { return slot.UID == item.UID })
	// A run that cannot be stored would never end, and would keep its slot.
	_, refused := d.Plan.Ledger.Rejection(d.Policy.RecordKey(item), d.Plan.Now)
	if at < 0 || refused || item.Gone() || item.Facts.Deleting || d.Policy.Observe {
		return
	}
	const why = "its record was lost"
	run := d.lostRun(slots[at])
	if (!run.NeedsFinally || !d.Policy.HasHooks(policy.Finally)) && run.Kind != v1alpha1.RunTask {
		return
	}
	item.Record.LostRun, item.Status.LastSlot = run.ID, run.ID
	if run.Kind == v1alpha1.RunRestore {
		d.takeUp(run, v1alpha1.PhaseRestoring, cancel(why))
		return
	}
	// It passes no earlier stage, because that would take the metrics of a drained instance for its baseline.
	run.CalledOff = &v1alpha1.CalledOff{Outcome: v1alpha1.OutcomeCancelled, Reason: v1alpha1.ReasonCancelled, Message: why}
	d.takeUp(run, v1alpha1.PhaseApplying, divert(CalledOff))
}

// FindLostBackups asks the backend for the backups that were proven for runs whose records were lost.
// The only error is cluster.ErrPending.
func FindLostBackups(c work.Context) (pending error) {
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		run, id := item.Status.Run, item.Record.LostFailure
		if run != nil && run.RecordLost && run.Backup == nil && needsBackup(c.Policy, run) {
			id = run.ID
		}
		if id == "" || c.Policy.Backup == nil || !c.Plan.Can.Write {
			continue
		}
		proof, err := driverOf(item).findBackup(id)
		switch {
		case errors.Is(err, cluster.ErrPending) && !lacksRights(err):
			pending = err
		case proof == nil:
		case run != nil && run.ID == id:
			run.Backup, item.Status.LastBackup = proof, proof
		default:
			item.Status.LastBackup = proof
			item.Status.Failure.Cause += "; backup " + proof.Name + " is from before that upgrade"
		}
	}
	return pending
}

// findBackup tries the name of each attempt that a run can have made.
func (d *driver) findBackup(runID string) (*v1alpha1.Backup, error) {
	instance, err := d.Instance(d.item)
	if instance == nil {
		return nil, err
	}
	backend, err := backup.Open(d.Context, d.item, instance)
	if err != nil {
		return nil, err
	}
	var proof *v1alpha1.Backup
	for attempt := range int32(maxBackupAttempts) {
		object, errRead := backend.Get(backupName(d.item, runID, attempt+1))
		var status backup.Status
		if object != nil {
			status, errRead = backend.StatusOf(object)
		}
		proof, err = cmp.Or(status.Proof, proof), cmp.Or(err, errRead)
	}
	return proof, err
}
