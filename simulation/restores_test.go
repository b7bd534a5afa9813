package simulation_test

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// restoring lists the instances whose restore is past its safety backup.
func (w *world) restoring() []string {
	return slices.DeleteFunc(slices.Clone(w.instances), func(name string) bool {
		return w.record(name).Status.Phase != v1alpha1.PhaseRestoring
	})
}

func (w *world) restoreIsDue() bool { return w.restores() && len(w.asked) < 3 && w.chance(3) }

// askForRestore names a good backup, any backup at all, or none. It prefers an instance that an earlier restore has left stopped.
func (w *world) askForRestore() {
	name := pick(w, w.instances...)
	for _, instance := range w.live() {
		if askedToStop(instance) && w.chance(70) {
			name = instance.GetName()
		}
	}
	request := w.newRequest()
	request.Instances, request.Restore = []string{names.Key(name, name)}, &v1alpha1.RestoreRequest{Confirm: name, Backup: nightly(name)}
	if all := must(w.truth.List(w.backupKind(), "", nil)); len(all) > 0 && w.chance(20) {
		request.Restore.Backup = pick(w, all...).GetName()
	} else if len(w.record(name).Status.History) > 0 && w.chance(50) {
		request.Restore.Backup = ""
	}
	if w.chance(25) {
		request.Skip = []v1alpha1.Gate{v1alpha1.GateBackup}
	}
	w.asked[v1alpha1.ByRequest+request.Name] = askedRestore{instance: name, backup: request.Restore.Backup, at: w.now}
	w.log("%s asks to restore %s from %q and skips %v", request.Name, name, request.Restore.Backup, request.Skip)
	w.submit(request)
}

func (w *world) restoreFaultIsDue() bool {
	if !w.restores() || len(w.restoring()) == 0 {
		return false
	}
	// A restore object exists for few steps only, so a fault must come soon to meet it.
	underWay := func(name string) bool {
		run := w.record(name).Status.Run
		return run != nil && run.Restore != nil && len(run.Restore.Seen) > 0
	}
	return w.chance(3) || slices.ContainsFunc(w.restoring(), underWay) && w.chance(10)
}

func (w *world) disturbRestore() {
	name := pick(w, w.restoring()...)
	if w.inPlace && w.chance(50) {
		w.scale(name)
	} else {
		w.deleteRestores(name)
	}
}

// scale plays a tenant, or GitOps, that sets the stop field to a value with which the service runs.
func (w *world) scale(name string) {
	if w.isAsleep(name) {
		w.endVice(name)
	}
	if o := w.instance(name); o != nil {
		cluster.Set(o, pick[int64](w, 1, 2, 3), "spec", "replicas")
		w.log("someone scales %s to %d", name, replicasOf(o))
		w.startedByOthers[name] = true
		w.put(o)
	}
}

// deleteRestores spares an object that the record has not seen, and waits for the creates that are on their way.
// Nobody could tell such an object from one that was never made.
func (w *world) deleteRestores(name string) {
	w.quiesce()
	run := w.record(name).Status.Run
	for _, o := range must(w.truth.List(w.restoreKind(), name, nil)) {
		if run != nil && run.Restore != nil && slices.Contains(run.Restore.Seen, o.GetName()) {
			w.log("restore %s vanishes", o.GetName())
			w.delete(o)
		}
	}
}

// startAfterRestore does what a failed restore asks of a person before rollout retry.
func (w *world) startAfterRestore(name string) {
	s, instance := w.record(name).Status, w.service(name).instance
	failed := s.Failure != nil && s.Failure.Reason == v1alpha1.ReasonRestoreFailed
	if s.Run == nil && instance != nil && askedToStop(instance) && (failed || w.lostStops[name]) {
		w.scale(name)
	}
}
