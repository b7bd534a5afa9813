package smallworld_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// What a search may reach, besides the outcomes.
const (
	backingUp, applying, calledOff            = "BackingUp", "Applying", "CalledOff"
	verifying, rollingBack, verifyingRollback = "Verifying", "RollingBack", "VerifyingRollback"

	lostRace     = "a write that lost a race"
	writtenTwice = "an object that one manager wrote twice"
)

// The generations of an instance count the writes to its spec.
const untouched, upgraded, rolledBack = 1, 2, 3

// A violation ends the search.
type violation string

func require(promise int, holds bool, format string, args ...any) {
	if !holds {
		panic(violation(fmt.Sprintf("promise %d is broken: ", promise) + fmt.Sprintf(format, args...)))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(violation("the small world itself failed: " + err.Error()))
	}
	return value
}

// checkWrite checks the promises after a write of the product. Live is the object from before it, or nil.
func (w *world) checkWrite(before, after state, at int, live *object) {
	written := after.objects[at]
	require(3, written != live, "a write to %s changes nothing", written.key)
	switch {
	case at < atRecords:
		w.checkInstance(before, at, written)
	case at < atFleet:
		w.checkRecord(before, after, at-atRecords)
	case at >= atBackups:
		require(9, cluster.TypeOf(written.Object) == dump && live == nil, "%s is written, and is no new backup", written.key)
	}
	require(5, len(after.slots()) <= 1, "the fleet has %d slots", len(after.slots()))
	for i, name := range tenants {
		if run := after.record(i).Run; run != nil {
			require(5, len(after.slots()) == 1 && after.slots()[0].ID == run.ID, "%s has a run without a slot", name)
		}
	}
}

func (w *world) checkInstance(s state, i int, after *object) {
	name, before, run := tenants[i], s.instance(i), s.record(i).Run
	require(9, reflect.DeepEqual(unmaintained(before), unmaintained(after)), "a write changes more of %s than its version and the stamp", name)
	require(1, !isSuspended(before), "%s is written while it is suspended", name)
	require(4, run != nil && run.From.Version == oldVersion && run.To.Version == newVersion,
		"%s is written before its record has the run", name)
	require(15, strings.HasPrefix(after.GetAnnotations()[v1alpha1.AnnotationLastWrite], run.ID+"/"),
		"%s is written by another run than its record's", name)
	require(3, asked(after) != asked(before), "%s gets the same version again", name)
	if asked(after) != newVersion {
		require(6, asked(after) == oldVersion && i == w.fails && run.Phase == v1alpha1.PhaseRollingBack, "%s is moved to %q", name, asked(after))
		return
	}
	other := s.instance(1 - i)
	require(8, before.GetGeneration() == untouched, "%s is upgraded again after its rollback", name)
	require(8, !w.halts || other.GetGeneration() != rolledBack, "%s is upgraded to a target that has failed", name)
	require(5, asked(other) == runs(other) && (1-i != w.fails || asked(other) == oldVersion), "%s is upgraded while the other is down", name)
	require(4, run.Backup != nil && run.Backup.FinishedAt != nil, "%s is upgraded before its record has the backup", name)
	require(7, slices.ContainsFunc(s.backups(), func(b *object) bool {
		return b.GetName() == run.Backup.Name && cluster.String(b.Object, "spec", "of") == name && isDone(b)
	}), "%s is upgraded on a backup that has not succeeded", name)
}

func unmaintained(instance *object) map[string]any {
	o := instance.DeepCopy()
	annotations := o.GetAnnotations()
	delete(annotations, v1alpha1.AnnotationLastWrite)
	unstructured.RemoveNestedField(o.Object, "spec", "version")
	for _, field := range []string{"annotations", "generation", "resourceVersion"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	if len(annotations) > 0 {
		o.SetAnnotations(annotations)
	}
	return o.Object
}

func (w *world) checkRecord(before, after state, i int) {
	name, instance, was, is := tenants[i], after.instance(i), before.record(i), after.record(i)
	require(4, len(is.History) >= len(was.History), "%s loses a run from its history", name)
	ended := len(is.History) > len(was.History)
	if was.Run != nil && (is.Run == nil || is.Run.ID != was.Run.ID) {
		require(15, ended && is.History[0].ID == was.Run.ID, "the run of %s makes way without having ended", name)
	}
	if run := is.Run; run != nil {
		w.reached[stageOf(run)] = true
		require(15, !slices.ContainsFunc(is.History, func(past v1alpha1.PastRun) bool { return past.ID == run.ID }),
			"a run of %s begins twice", name)
		require(8, was.Run != nil || instance.GetGeneration() == untouched, "%s gets another run after its change", name)
	}
	if !ended {
		return
	}
	outcome := is.History[0].Outcome
	w.reached[string(outcome)] = true
	switch outcome {
	case v1alpha1.OutcomeSucceeded:
		require(7, runs(instance) == newVersion && i != w.fails, "the run of %s succeeds, and the new version does not work there", name)
	case v1alpha1.OutcomeRolledBack:
		require(7, runs(instance) == oldVersion && instance.GetGeneration() == rolledBack, "%s is said to be rolled back, and is not", name)
	default:
		require(4, outcome == v1alpha1.OutcomeCancelled && i == 0 && after.suspensions > 0 && instance.GetGeneration() == untouched,
			"the run of %s ends as %s: %s", name, outcome, is.History[0].Message)
	}
}

func stageOf(run *v1alpha1.Run) string {
	switch {
	case run.Phase == v1alpha1.PhaseApplying && run.CalledOff != nil:
		return calledOff
	case run.Phase == v1alpha1.PhaseRollingBack && run.RolledBackAt != nil:
		return verifyingRollback
	}
	return string(run.Phase)
}

// unfinished says what a world at rest lacks of its right end. It is empty if that is reached.
func (w *world) unfinished(s state) string {
	if len(s.slots()) > 0 {
		return "a slot is taken"
	}
	for i, name := range tenants {
		generation, phase, outcome := int64(upgraded), v1alpha1.PhaseUpToDate, v1alpha1.OutcomeSucceeded
		record := s.record(i)
		spared := w.halts && i != w.fails && s.instance(i).GetGeneration() == untouched && record.Reason == v1alpha1.ReasonRolloutHalted
		if i == w.fails {
			generation, phase, outcome = rolledBack, v1alpha1.PhaseWaiting, v1alpha1.OutcomeRolledBack
		}
		ended := len(record.History) > 0 && record.History[0].Outcome == outcome
		if !spared && (!ended || record.Phase != phase || s.instance(i).GetGeneration() != generation) {
			return fmt.Sprintf("%s is on %s, %s %s: %s", name, asked(s.instance(i)), record.Phase, record.Reason, record.Message)
		}
		require(3, len(s.backups()) <= len(tenants)+s.suspensions, "%d backups were taken", len(s.backups()))
	}
	w.reached[endOf(s)] = true
	return ""
}

// The right ends.
const (
	upgradeFirst  = "an upgrade and then a rollback"
	rollbackFirst = "a rollback and then an upgrade"
	halted        = "a rollback that spares the other"
)

func endOf(s state) string {
	good, bad := 0, 1
	if s.instance(0).GetGeneration() == rolledBack {
		good, bad = 1, 0
	}
	switch {
	case s.instance(good).GetGeneration() == untouched:
		return halted
	case s.record(good).History[0].StartedAt.Before(&s.record(bad).History[0].StartedAt):
		return upgradeFirst
	}
	return rollbackFirst
}
