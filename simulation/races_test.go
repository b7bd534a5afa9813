package simulation_test

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// churn is a spell in which an instance's status changes between every read and write. A seed has at most one.
type churn struct {
	instance string
	until    time.Time
}

// churnIsDue prefers a time when a rollback, or the start after a restore, is near.
func (w *world) churnIsDue() bool {
	if w.churn.instance != "" {
		return false
	}
	return slices.ContainsFunc(w.instances, w.nearsUrgentWrite) && w.chance(4) || w.IntN(2000) == 0
}

func (w *world) nearsUrgentWrite(name string) bool {
	run := w.record(name).Status.Run
	if run == nil {
		return false
	}
	doomed := run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil && run.RolledBackAt == nil && w.broken[versionIn(run.To)]
	return doomed || w.inPlace && run.Restore != nil && run.Restore.Step == v1alpha1.RestoreCopying
}

func (w *world) startChurn() {
	w.churn = churn{instance: w.victim(), until: w.now.Add(pick[time.Duration](w, 2, 6, 15) * time.Minute)}
	if at := slices.IndexFunc(w.instances, w.nearsUrgentWrite); at >= 0 {
		w.churn.instance = w.instances[at]
	}
	w.log("the status of %s keeps changing until %s", w.churn.instance, w.churn.until.Format(time.TimeOnly))
}

// outrun changes the status of an object just before a write to it lands.
func (w *world) outrun(write *cluster.Object) {
	if write.GetName() != w.churn.instance || !w.now.Before(w.churn.until) {
		return
	}
	if o := w.get(cluster.TypeOf(write), write.GetNamespace(), write.GetName()); o != nil {
		cluster.Set(o, o.GetResourceVersion(), "status", "heartbeat")
		w.put(o)
	}
}

// isUrgent is true of the stamp of a rollback, and of the write that starts a service again.
func isUrgent(stamp string) bool {
	return strings.HasSuffix(stamp, "/back") || strings.HasSuffix(stamp, "/start")
}

// noteLostRace shows that the seeds tempt a rollback, or a start, to do without its guard.
func (w *world) noteLostRace(write *cluster.Object, err error) {
	if isUrgent(stampOn(write)) && strings.Contains(err.Error(), "the object has been modified") {
		w.reached[reachedLostRace]++
	}
}
