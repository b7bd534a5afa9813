package simulation_test

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func stampOn(o *cluster.Object) string {
	return cluster.String(o, "metadata", "annotations", v1alpha1.AnnotationLastWrite)
}

// checkInstance judges a write to the object that has the version field or the stop field.
func (w *world) checkInstance(op *operation, write, before *cluster.Object) {
	name, after := write.GetName(), w.view(write)
	w.require(9, before != nil, "instance %s is created", name)
	scales := w.inPlace && replicasOf(write) != nil
	track := w.shape
	if w.bothTracks && w.revisionTrack().versionOf(write) != "" {
		track = w.revisionTrack()
	}
	w.checkFields(before, after, map[bool][]string{true: {"spec", "replicas"}, false: track.versionPath()}[scales])

	// A write is judged by the truth as far as its guards reach, and beyond that by what its Operation read.
	seen, record, fleet := op.seen[name], w.record(name), w.fleet()
	s := w.service(name)
	uid, to, changed := s.instance.GetUID(), track.versionOf(after), track.versionOf(after) != track.versionOf(before)
	// A service that never left the old version has nothing new to report.
	if now := w.server(uid).present(); changed && (now.runs != to || !now.works()) {
		delete(w.healthy, target{uid, to})
	}
	instance := before
	if cluster.TypeOf(write) == holderKind {
		instance = seen.instance
	}
	w.require(1, write.GetResourceVersion() != "", "the write %s to %s has no resourceVersion", stampOn(write), name)
	if w.outlivesItsRun(track, record, before, after) {
		w.edited[uid], w.lostStops[name] = true, w.lostStops[name] || askedToStop(after)
		return
	}

	run := cmp.Or(record.Status.Run, &v1alpha1.Run{})
	w.require(4, record.Status.Run != nil && w.currentUID(record.Spec.Instance.UID) == uid, "%s is written while its record has no run", name)
	w.checkNotSuspended(op, instance, run)
	_, slotLost := w.lostRuns[run.ID]
	mustFinish := run.Phase == v1alpha1.PhaseRollingBack || run.Phase == v1alpha1.PhaseRestoring
	w.require(5, holdsSlot(fleet.Status, run.ID) || slotLost && mustFinish, "%s is written without a slot", name)
	if scales {
		w.checkStopField(run, before, after)
		return
	}
	w.checkChange(write, run, track.versionOf(before), to)
	w.checkHookedWrite(name, run)
	w.checkLine(op, name, run)
	if run.Kind == v1alpha1.RunUpgrade && run.Phase == v1alpha1.PhaseApplying {
		w.checkUnchanged(op, before, run)
		w.checkPairWrite(op, name, run)
		w.checkRehearsed(op, name, uid, run)
		w.checkGates(op, instance, run)
		w.checkReleaseGates(op, instance, run)
		w.checkUpgrade(op, instance, run)
		w.noteChange(instance, run)
		w.checkWasWell(op, name, uid, run)
		if !w.isSide(run.To) {
			w.checkTarget(op, instance, run)
			w.checkSpread(op, name, uid, run)
		}
	}
}

func (w *world) checkFields(before, after *cluster.Object, paths ...[]string) {
	expected := before.DeepCopy()
	for _, path := range paths {
		cluster.Set(expected, cluster.Field(after, path...), path...)
	}
	if stampOn(after) != "" {
		cluster.Set(expected, stampOn(after), "metadata", "annotations", v1alpha1.AnnotationLastWrite)
	}
	expected.SetResourceVersion(after.GetResourceVersion())
	expected.SetGeneration(after.GetGeneration())
	w.require(9, reflect.DeepEqual(expected, after), "more than %v and the stamp of %s is written", paths, after.GetName())
}

// surprises is true of a write that was sent before its record or its slot was lost. No guard on the instance can stop that.
func (w *world) surprises(run *v1alpha1.Run, stamp string) bool {
	id, _, _ := strings.Cut(stamp, "/")
	return w.lostRuns[id].surprised &&
		(run == nil || run.ID != id || run.RecordLost && run.Phase == v1alpha1.PhaseVerifying || !holdsSlot(w.fleet().Status, id))
}

// outlivesItsRun is true of the late writes that docs/promises.md lists as exceptions.
func (w *world) outlivesItsRun(track shape, record *v1alpha1.MaintenanceRecord, before, after *cluster.Object) bool {
	stamp := stampOn(after)
	if w.surprises(record.Status.Run, stamp) {
		return true
	}
	// A rollback that is given up does not wait for a write that it has sent.
	return slices.ContainsFunc(record.Status.History, func(past v1alpha1.PastRun) bool {
		return past.Outcome == v1alpha1.OutcomeFailed && stamp == past.ID+"/back" &&
			versionIn(past.From) == track.versionOf(after) && versionIn(past.To) == track.versionOf(before)
	})
}

func (w *world) checkNotSuspended(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	annotations := instance.GetAnnotations()
	byTenant := annotations[v1alpha1.AnnotationSuspend] != "" && !w.skipped(run, v1alpha1.GateTenantSuspension) &&
		!w.mayOverrule(op, instance.GetName(), run)
	w.require(1, !op.rules.suspended && annotations[cluster.AnnotationPaused] == "" && !byTenant,
		"%s is written while it is suspended", instance.GetName())
}

// checkChange makes sure that the record told of a change before it was made.
func (w *world) checkChange(write *cluster.Object, run *v1alpha1.Run, from, to string) {
	name := write.GetName()
	was, landed := w.replaced[run.ID]
	if run.Phase == v1alpha1.PhaseRollingBack {
		w.require(4, to == versionIn(run.From) && from == versionIn(run.To) && (!landed || to == was),
			"%s is rolled back from %s to %s, but its run went from %s to %s", name, from, to, versionIn(run.From), versionIn(run.To))
		return
	}
	w.require(4, run.Phase == v1alpha1.PhaseApplying && versionIn(run.From) == from && versionIn(run.To) == to,
		"%s goes from %s to %s, but its record has %s from %s to %s", name, from, to, run.Phase, versionIn(run.From), versionIn(run.To))
	w.require(8, !landed || w.forged[w.service(name).instance.GetUID()], "run %s writes %s again after someone put it back", run.ID, name)
	w.replaced[run.ID] = from
}

// checkGates has those of every planned run.
func (w *world) checkGates(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	name := instance.GetName()
	w.checkTenantAsked(op, instance, run)
	open := op.rules.open(instance.GetAnnotations()[v1alpha1.AnnotationWindow], op.decided) ||
		w.mayOverrule(op, name, run) && op.rules.open("", op.decided)
	w.require(1, !op.rules.frozen || w.skipped(run, v1alpha1.GateFreeze), "%s is written in a freeze", name)
	w.require(1, open || w.skipped(run, v1alpha1.GateWindow), "%s is written outside its window", name)
	w.require(1, len(op.fleet.Spec.Halt) == 0, "%s is written during a halt", name)
	w.require(1, isReady(op.seen[name].running) || w.skipped(run, v1alpha1.GateHealth), "%s is written while it is unhealthy", name)
	w.require(1, instance.GetDeletionTimestamp() == nil, "%s is written while it is being deleted", name)
	w.require(1, !op.rules.sleepRule || !askedToStop(instance), "%s is written while a rule suspends it", name)
	w.require(1, instance.GetLabels()[labelDisk] == "" || w.skipped(run, v1alpha1.GatePreflight),
		"%s is written while its precheck fails", name)
}

func (w *world) checkReleaseGates(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	name, to := instance.GetName(), versionIn(run.To)
	w.require(1, !slices.Contains(op.rules.excluded, to), "%s takes %s, which is excluded", name, to)
	w.require(1, !slices.Contains(op.rules.dropped, to) || !op.isTick, "%s takes %s, which the source does not list", name, to)
	canary := &w.canary
	if w.isSide(run.To) {
		canary = &w.sideCanary
	}
	if name == w.instances[0] {
		*canary = max(*canary, numberOf(to))
	}
	w.require(1, !op.rules.waves || w.skipped(run, v1alpha1.GateWaves) || w.meddled || w.sitsOut(op, to) || *canary >= numberOf(to),
		"%s takes %s ahead of the first wave", name, to)
}

// sitsOut is true if Git does not ask the first wave for a version. Waves order only the instances that want the same one.
func (w *world) sitsOut(op *operation, version string) bool {
	first := op.seen[w.instances[0]].instance
	return w.desired && first != nil && desiredOf(first) != version
}

// checkTarget makes sure that an upgrade keeps to its path, and that the schedule takes only what Git asks for.
func (w *world) checkTarget(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	name, from, to := instance.GetName(), versionIn(run.From), versionIn(run.To)
	skips := lineOf(from) == "7.2" && lineOf(to) == "7.4"
	w.require(1, op.rules.path == "" || !skips, "%s skips a release line, from %s to %s", name, from, to)
	if w.desired && !strings.HasPrefix(run.RequestedBy, v1alpha1.ByRequest) {
		// Git only ever raises the version, and may do so during a run.
		w.require(1, numberOf(to) <= numberOf(desiredOf(instance)), "%s takes %s, but Git asks for %s", name, to, desiredOf(instance))
	}
}

func (w *world) checkUpgrade(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	name, uid, to := instance.GetName(), instance.GetUID(), versionIn(run.To)
	w.require(6, numberOf(to) > numberOf(versionIn(run.From)), "%s goes down to %s", name, to)
	if op.rules.backup && !w.skipped(run, v1alpha1.GateBackup) {
		w.require(7, w.hasBackup(instance, run), "%s is written without a backup that succeeded", name)
	}
	w.require(4, !op.rules.judged || w.skipped(run, v1alpha1.GateHealth) || len(run.Before) > 0 && run.Before[0].Value != "",
		"%s is written before its record has its error rate", name)
	if failed, ok := w.blocked[target{uid, to}]; ok && (!w.needsStamp[uid] || !w.stampIsLost(uid)) {
		w.require(8, w.excused(failed, w.retried[name]), "%s takes %s again after its rollback", name, to)
	}
}

func (w *world) hasBackup(instance *cluster.Object, run *v1alpha1.Run) bool {
	return run.Backup != nil && w.isProven(run.Backup.Name) && w.currentUID(w.backups[run.Backup.Name].of) == w.currentUID(instance.GetUID())
}
