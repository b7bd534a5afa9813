package simulation_test

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	reachedSecondTurn = "a task that had a second turn"
	reachedOverruled  = "a task whose deadline overruled a tenant"

	// overruledWithin has the two hours that are left for the work, and a day back to the window before those.
	overruledWithin = 26 * time.Hour
)

// A turn is a task that has really begun.
type turn struct {
	run string
	// object is empty for a task that sets a field.
	object string
	// at is by the function's clock.
	at time.Time
	// expiry and restartedAt are what the service had then.
	expiry      time.Time
	restartedAt string
	// unverified is true if it was carried out, and the instance's health after it is not known. A retry then only accepts that.
	succeeded, unverified bool
	// forgotten is true once the record that told of it is lost.
	forgotten bool
}

// expiryIn is that of the certificate, as an Operation has seen it.
func (w *world) expiryIn(op *operation, name string) time.Time {
	seen := op.seen[name]
	reports := map[bool]*cluster.Object{true: seen.running, false: seen.instance}[w.related]
	expiry, _ := time.Parse(time.RFC3339, textAt(reports, "status", "expiry"))
	return expiry
}

// mayOverrule is true of the one task that has a deadline, once that is near.
func (w *world) mayOverrule(op *operation, name string, run *v1alpha1.Run) bool {
	return run.To.Task == certificate && w.expiryIn(op, name).Sub(op.decided) <= overruledWithin
}

// checkTaskObject judges the create of a Job or a resource. That write has no guard on the instance, so the gates count as they were read.
func (w *world) checkTaskObject(op *operation, o *cluster.Object) {
	name := o.GetNamespace()
	task, id := taskOf(o)
	seen := op.seen[name]
	run := convert[v1alpha1.MaintenanceRecord](w, seen.record).Status.Run
	w.require(4, run != nil && run.ID == id && run.To.Task == task, "%s gets the task %s while its record has no run for that", name, task)
	_, lost := w.lostRuns[id]
	w.require(5, holdsSlot(w.fleet().Status, id) || lost || w.serverOf(name) != w.server(seen.instance.GetUID()),
		"%s gets the task %s without a slot", name, task)
	if w.twoPolicies && w.serverOf(name) != nil {
		w.checkTurn(op, name)
	}
	w.checkNotSuspended(op, seen.instance, run)
	w.checkTaskBegins(op, seen.instance, run, o.GetName())
}

// checkTaskBegins makes sure that no task runs twice for one due time, or for one request.
func (w *world) checkTaskBegins(op *operation, instance *cluster.Object, run *v1alpha1.Run, object string) {
	name, task, s := instance.GetName(), run.To.Task, w.server(instance.GetUID())
	w.checkUpkeepGates(op, instance, run)
	next := &turn{run: run.ID, object: object, at: op.decided, expiry: w.expiryIn(op, name), restartedAt: s.config.restartedAt}
	last := s.turns[task]
	w.require(3, last == nil || last.forgotten || last.run != run.ID, "run %s begins the task %s of %s twice", run.ID, task, name)
	switch {
	case run.RequestedBy != v1alpha1.BySchedule && run.RequestedBy != v1alpha1.ByAnnotation:
		w.require(3, w.mayRepeat(name, s.served[run.RequestedBy]), "%s gets the task %s twice for %s", name, task, run.RequestedBy)
		s.served[run.RequestedBy] = next
	case task == certificate && !expiresSoon(next.expiry, op.decided):
		w.require(3, false, "%s gets the task %s, which is not due", name, task)
	case w.mayRepeat(name, last):
	case task == certificate:
		w.require(3, !last.expiry.Equal(next.expiry) || last.unverified && w.wasRetried(name, last),
			"%s gets the task %s twice for the expiry at %s", name, task, next.expiry)
	default:
		w.require(3, w.turnHasCome(op, last.at), "%s gets the task %s again after %s", name, task, op.decided.Sub(last.at))
		w.reached[reachedSecondTurn]++
	}
	s.turns[task], s.lastTurn[task] = next, w.now
	if instance.GetAnnotations()[v1alpha1.AnnotationSuspend] != "" && !w.skipped(run, v1alpha1.GateTenantSuspension) {
		w.reached[reachedOverruled]++
	}
}

// mayRepeat is true if there was no such turn, or if it has not succeeded and a person has asked for another try.
func (w *world) mayRepeat(name string, last *turn) bool {
	return last == nil || last.forgotten || !last.succeeded && !last.unverified && w.wasRetried(name, last)
}

func (w *world) wasRetried(name string, last *turn) bool {
	return w.excused(failure{started: last.at}, w.retried[name])
}

// turnHasCome is true a whole period after a task, and after half of one if another window has opened since.
func (w *world) turnHasCome(op *operation, last time.Time) bool {
	since := op.decided.Sub(last) + 2*w.setBack
	opened := slices.ContainsFunc([]time.Duration{6, 12, 15}, func(hour time.Duration) bool {
		return op.decided.Add(-hour * time.Hour).Truncate(24 * time.Hour).Add(hour * time.Hour).After(last)
	})
	return since >= op.rules.every || opened && since >= op.rules.every/2
}

// hasHadTask tells whether the work of a run was really done.
func (w *world) hasHadTask(now spell, s *server, run *v1alpha1.Run) bool {
	done := s.turns[run.To.Task]
	switch {
	case done == nil || done.run != run.ID:
		return s.lateWrite
	case done.object != "":
		return w.succeeded[done.object]
	}
	// Where the certificate was good already, only a restart shows the work, and one for another reason looks the same.
	return now.config.restartedAt != done.restartedAt ||
		!expiresSoon(done.expiry, done.at) && slices.ContainsFunc(s.during(s.changedAt.Add(-maxLag-maxSlow), w.now), spell.looksDown)
}

// noteTaskEnd halts a task that has shown its own failure.
func (w *world) noteTaskEnd(uid types.UID, s v1alpha1.RecordStatus) {
	ended := s.History[0]
	if done := w.server(uid).turns[ended.To.Task]; done != nil && done.run == ended.ID {
		done.succeeded = ended.Outcome == v1alpha1.OutcomeSucceeded
		done.unverified = ended.Inconclusive && s.Failure != nil && s.Failure.Reason == v1alpha1.ReasonInconclusive
	}
	if ended.Outcome == v1alpha1.OutcomeFailed && !ended.Inconclusive {
		w.halted[target{uid, targetIn(ended.To)}] = failure{run: ended.ID, started: ended.StartedAt.Time, stored: w.now}
	}
}

// targetIn is the name under which the values of a run can be halted.
func targetIn(v v1alpha1.Values) string {
	if v.Task != "" {
		return "task/" + v.Task
	}
	return versionIn(v)
}
