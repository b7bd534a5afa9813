package simulation_test

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	// racesBeforeUnguarded is how many races ticks must lose on an object before an urgent write to it may go without a resourceVersion.
	racesBeforeUnguarded = 3
	// maxLostRaces leaves room for a ledger that was forgotten once.
	maxLostRaces = 3 * racesBeforeUnguarded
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

// noteLostRace counts only for ticks, because no other Operation has a ledger.
func (w *world) noteLostRace(op *operation, write *cluster.Object, err error) {
	stamp := stampOn(write)
	if !op.isTick || cluster.TypeOf(write) != w.versionedKind() || !strings.Contains(err.Error(), "the object has been modified") {
		return
	}
	if w.lostRaces[write.GetName()]++; w.calm && isUrgent(stamp) {
		w.lostCalmRaces[stamp]++
		w.require(11, w.lostCalmRaces[stamp] <= maxLostRaces, "the write %s to %s keeps losing its race", stamp, write.GetName())
	}
}

// noteGivingUp counts the writes that a tick's last attempt never sent. Crossplane drops the error
// when it gives up, so nobody can tell those from the write that has lost a race.
func (w *world) noteGivingUp(op *operation) {
	for _, write := range op.writes {
		if cluster.TypeOf(write) == w.versionedKind() && w.lostRaces[write.GetName()] > 0 {
			w.lostRaces[write.GetName()]++
		}
	}
}

func (w *world) checkUnguarded(write *cluster.Object) {
	name, stamp := write.GetName(), stampOn(write)
	w.require(9, write.GetUID() != "", "%s is written without a uid or a resourceVersion", name)
	w.require(1, isUrgent(stamp) && w.lostRaces[name] >= racesBeforeUnguarded,
		"the write %s to %s has no resourceVersion, after %d lost races", stamp, name, w.lostRaces[name])
	w.reached[reachedUnguarded]++
}
