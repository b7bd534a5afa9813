package simulation_test

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// restoreFacts are what the oracle knows of restores. Unless a field says otherwise, its key is an instance's name.
type restoreFacts struct {
	// asked is keyed as a run's requestedBy.
	asked map[string]askedRestore
	// copies are the restore objects that we have created, in order.
	copies []restoreCopy
	// succeeded has the backend's verdict on each backup and restore that has ended, by the object's name.
	succeeded map[string]bool
	// stoppedFrom is what the stop field held before we last stopped the service.
	stoppedFrom map[string]any
	// Since that stop, someone else has started the service, or the provider has reported it as running and Ready.
	startedByOthers, served map[string]bool
	// lostStops marks the services that were stopped when their record was lost, and with it the value to put back.
	lostStops map[string]bool
}

type askedRestore struct {
	instance, backup string
	at               time.Time
}

// A restoreCopy fills one volume, or a whole new service beside the instance.
type restoreCopy struct {
	name, request, run, volume string
	instance                   types.UID
}

func newRestoreFacts() restoreFacts {
	return restoreFacts{asked: map[string]askedRestore{}, succeeded: map[string]bool{}, stoppedFrom: map[string]any{},
		startedByOthers: map[string]bool{}, served: map[string]bool{}, lostStops: map[string]bool{}}
}

// forgetStop is for a deleted instance. Its namesake runs, and no write of ours has stopped it.
func (w *world) forgetStop(name string) {
	delete(w.stoppedFrom, name)
	w.startedByOthers[name] = true
}

func (w *world) checkRequested(name string, run *v1alpha1.Run) {
	w.require(9, run != nil && run.Kind == v1alpha1.RunRestore && w.asked[run.RequestedBy].instance == name,
		"%s is restored, but nobody asked for that", name)
}

func (w *world) checkSafetyBackup(instance *cluster.Object, run *v1alpha1.Run) {
	w.require(7, w.skipped(run, v1alpha1.GateBackup) || w.hasBackup(instance, run) &&
		!w.backups[run.Backup.Name].created.Before(w.asked[run.RequestedBy].at), "%s is restored without a safety backup", instance.GetName())
}

// checkStopField judges a write that stops a service, or starts it again.
func (w *world) checkStopField(run *v1alpha1.Run, before, after *cluster.Object) {
	name := after.GetName()
	w.checkRequested(name, run)
	w.require(4, run.Phase == v1alpha1.PhaseRestoring && run.Restore.RunningValue != nil, "%s is scaled before its record has the old value", name)
	if askedToStop(after) {
		w.checkSafetyBackup(before, run)
		w.stoppedFrom[name], w.startedByOthers[name], w.served[name] = replicasOf(before), false, false
		return
	}
	w.require(9, askedToStop(before), "%s is started, although someone else has set it to %v replicas", name, replicasOf(before))
	w.require(4, replicasOf(after) == w.stoppedFrom[name], "%s is started with %v replicas, but was stopped with %v",
		name, replicasOf(after), w.stoppedFrom[name])
	for _, c := range w.copies {
		w.require(7, c.run != run.ID || w.succeeded[c.name], "%s is started, although %s has not succeeded", name, c.name)
	}
}

// checkCopy judges the create of a restore object. That write has no guard on the instance, so the gates count as they were read.
func (w *world) checkCopy(op *operation, o *cluster.Object) {
	name := o.GetNamespace()
	seen := op.seen[name]
	run := convert[v1alpha1.MaintenanceRecord](w, seen.record).Status.Run
	w.checkRequested(name, run)
	w.checkNotSuspended(op, seen.instance, run)
	made := restoreCopy{name: o.GetName(), request: run.RequestedBy, run: run.ID, instance: seen.instance.GetUID(),
		volume: cluster.String(o, "spec", "restoreMethod", "folder", "claimName")}
	for _, c := range w.copies {
		again := c.request == made.request && c.volume == made.volume && w.currentUID(c.instance) == w.currentUID(made.instance)
		// Without a stamp, nothing tells an instance that is back from a backup from a new one. A restore beside it leaves none.
		again = again && (c.instance == made.instance || !w.stampIsLost(made.instance) && stampOn(seen.versioned) != "")
		// Nor does anything tell of a restore whose record is lost, and whose stamp its tenant has removed.
		_, lost := w.lostRuns[c.run]
		again = again && (!lost || !w.forged[made.instance] || !w.needsStamp[made.instance])
		w.require(3, c.name != made.name && !again, "%s is restored twice for %s: by %s, then by %s", name, made.request, c.name, made.name)
	}
	w.copies = append(w.copies, made)

	source := w.asked[run.RequestedBy].backup
	if source == "" {
		source = run.Restore.Source.Name
		w.require(7, w.upgradeBackups[source], "%s is restored from %s, which no upgrade took", name, source)
	}
	w.require(7, w.isProven(source) && w.backups[source].namespace == name, "%s is restored from %s, which is no proven backup of it", name, source)
	if w.beside {
		w.require(7, cluster.String(o, "spec", "from") == source, "%s is not made from backup %s", made.name, source)
		return
	}
	saved := w.snapshots[cluster.String(o, "spec", "snapshot")]
	w.require(7, w.backups[source].holds(saved) && saved.volume == made.volume, "%s has the wrong snapshot of backup %s", made.name, source)
	w.checkSafetyBackup(seen.instance, run)
	stopped := askedToStop(seen.instance) && (w.startedByOthers[name] || hasStopped(w.service(name).instance))
	w.require(1, stopped, "%s is created while %s runs", made.name, name)
}

func (w *world) checkRestoreEnd(name string, s v1alpha1.RecordStatus) {
	ended := s.History[0]
	if instance := w.service(name).instance; instance != nil && askedToStop(instance) && !w.lostStops[name] {
		w.require(11, s.Failure != nil && s.Failure.RunningValue != nil || w.startedByOthers[name],
			"the restore of %s ends as %s and leaves it stopped, but its record does not say so", name, ended.Outcome)
	}
	if ended.Outcome != v1alpha1.OutcomeSucceeded {
		return
	}
	wanted := []string{""}
	if w.inPlace {
		wanted = volumes
		w.require(7, w.served[name], "the restore of %s succeeds, but the service has not been Ready since its stop", name)
	}
	for _, volume := range wanted {
		// A restore beside its instance that has made way for a rollback ends in a later run of the same request.
		ours := func(c restoreCopy) bool { return c.run == ended.ID || w.beside && c.request == ended.RequestedBy }
		done := func(c restoreCopy) bool { return ours(c) && c.volume == volume && w.succeeded[c.name] }
		w.require(7, slices.ContainsFunc(w.copies, done), "the restore of %s succeeds, but its backend did not", name)
	}
	w.reached[reachedRestore(w.shape)]++
}
