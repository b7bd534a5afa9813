package simulation_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	validFor, keepFailedFor = 3 * time.Hour, 30 * time.Minute
	// longestCopy adds the timeouts of a restore, a write and a verification.
	longestCopy = keepFailedFor + 10*time.Minute + 2*90*time.Second + 20*time.Second
	mostCopies  = 2

	reachedRehearsed = "an upgrade after its rehearsal"
)

func rehearsalPolicy() *v1alpha1.RehearsalPolicy {
	return &v1alpha1.RehearsalPolicy{
		Copy:     runtime.RawExtension{Raw: []byte(`{"spec": {"version": "${current.version}", "restoreFrom": "${backup.metadata.name}"}}`)},
		Restored: "resource.?status.?restoredFrom.orValue('') == backup.metadata.name",
		ValidFor: v1alpha1.Duration(validFor.String()), KeepFailedFor: v1alpha1.Duration(keepFailedFor.String()),
	}
}

func isRehearsal(o *cluster.Object) bool { return strings.HasPrefix(o.GetName(), "rehearse-") }

func (w *world) rehearsalCopies() []*cluster.Object {
	return slices.DeleteFunc(must(w.truth.List(redis, "", nil)), func(o *cluster.Object) bool { return !isRehearsal(o) })
}

func ttlOf(timer *cluster.Object) time.Duration {
	return must(time.ParseDuration(fmt.Sprintf("%.0fs", must(strconv.ParseFloat(fmt.Sprint(cluster.Field(timer, "spec", "ttlSecondsAfterFinished")), 64)))))
}

func (w *world) hasOwner(o *cluster.Object, t v1alpha1.TypeRef) bool {
	owners := o.GetOwnerReferences()
	if len(owners) == 0 {
		return true
	}
	owner := w.get(t, o.GetNamespace(), owners[0].Name)
	return owner != nil && owner.GetUID() == owners[0].UID
}

// runCopies plays the TTL controller, the garbage collector, and the provider of the copies. Some restores leave a copy empty but Ready.
func (w *world) runCopies() {
	for _, timer := range must(w.truth.List(cluster.Job, "", nil)) {
		if !w.now.Before(timer.GetCreationTimestamp().Add(ttlOf(timer))) || !w.hasOwner(timer, redis) {
			w.delete(timer)
		}
	}
	for _, o := range w.rehearsalCopies() {
		w.noteRehearsed(o)
		switch from := cluster.String(o, "spec", "restoreFrom"); {
		case !w.hasOwner(o, cluster.Job), !w.calm && w.chance(1):
			w.log("%s goes away", o.GetName())
			w.delete(o)
		case !w.calm && w.chance(20):
		case o.Object["status"] == nil:
			if cluster.Set(o, from, "status", "restoredFrom"); !w.calm && w.chance(15) || !w.isProven(from) {
				cluster.Set(o, "nothing", "status", "restoredFrom")
			}
			w.report(o, true, map[string]any{"version": w.versionOf(o)})
		default:
			w.report(o, !w.broken[w.versionOf(o)], map[string]any{"version": w.versionOf(o)})
		}
	}
}

// noteRehearsed remembers until when a copy with its original's data was Ready on a version.
func (w *world) noteRehearsed(o *cluster.Object) {
	from := cluster.String(o, "spec", "restoreFrom")
	if isReady(o) && from != "" && cluster.String(o, "status", "restoredFrom") == from {
		w.rehearsals[target{w.currentUID(w.backups[from].of), w.versionOf(o)}] = w.now
	}
}

// checkRehearsalWrite judges a write to a copy or to its timer.
func (w *world) checkRehearsalWrite(write *cluster.Object) {
	after := w.view(write)
	if cluster.TypeOf(write) == cluster.Job {
		w.require(9, ttlOf(after) <= longestCopy+2*w.setBack, "%s may stay for %s", write.GetName(), ttlOf(after))
		return
	}
	owners := after.GetOwnerReferences()
	w.require(9, len(owners) == 1 && owners[0].Kind == cluster.Job.Kind, "nothing would ever delete %s", write.GetName())
	owned := slices.DeleteFunc(w.rehearsalCopies(), func(o *cluster.Object) bool { return !w.hasOwner(o, cluster.Job) })
	w.require(5, len(owned) <= mostCopies || w.hasLost, "%d copies exist", len(owned))
}

// checkRehearsed makes sure that an upgrade was tried on the instance's own data, not long ago.
func (w *world) checkRehearsed(op *operation, name string, uid types.UID, run *v1alpha1.Run) {
	if !w.rehearsed || w.skipped(run, v1alpha1.GateRehearsal) {
		return
	}
	for _, o := range w.rehearsalCopies() {
		w.noteRehearsed(o)
	}
	var last time.Time
	for t, at := range w.rehearsals {
		if w.currentUID(t.instance) == w.currentUID(uid) && t.version == versionIn(run.To) && at.After(last) {
			last = at
		}
	}
	w.require(1, op.decided.Sub(last) <= validFor+2*w.setBack+maxSlow+maxLag, "%s is written without a valid rehearsal of %s", name, versionIn(run.To))
	w.reached[reachedRehearsed]++
}

// checkCopiesGo stops all Operations for good, and sees every copy go by itself.
func (w *world) checkCopiesGo() {
	w.operations, w.interrupted = nil, nil
	w.pass(longestCopy + 2*w.setBack)
	w.runCopies()
	w.require(9, len(w.rehearsalCopies()) == 0, "a copy outlives its time")
}

// clearFailedRehearsals does what their message asks for.
func (w *world) clearFailedRehearsals() {
	if slices.ContainsFunc(w.instances, func(name string) bool {
		return slices.ContainsFunc(w.record(name).Status.Rehearsed, func(r v1alpha1.PastRehearsal) bool { return r.Outcome != v1alpha1.RehearsalPassed })
	}) {
		w.decide(w.forgive)
	}
}
