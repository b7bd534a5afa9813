package simulation_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	validFor, keepFailedFor = 3 * time.Hour, 30 * time.Minute
	mostCopies              = 2

	reachedRehearsed = "an upgrade after its rehearsal"
)

// longestCopy adds the timeouts of a restore, a write and a verification. A smoke test has a timeout of its own (seed 462).
func (r rules) longestCopy() time.Duration {
	longest := keepFailedFor + backupTimeout + 2*r.timeout() + r.stableFor()
	if r.smokeTested {
		longest += r.timeout()
	}
	return longest
}

func rehearsalPolicy(s shape) *v1alpha1.RehearsalPolicy {
	template := &cluster.Object{Object: map[string]any{"spec": map[string]any{"restoreFrom": "${backup.metadata.name}"}}}
	if !s.revisions {
		cluster.Set(template, "${current.version}", s.versionPath()...)
	}
	if s.revisions || s.bothTracks {
		cluster.Set(template, "${current.revision}", s.revisionTrack().versionPath()...)
		cluster.Set(template, "Manual", cluster.MachineryPath(s.claims, "compositionUpdatePolicy")...)
		cluster.Set(template, "redis", cluster.MachineryPath(s.claims, "compositionRef", "name")...)
	}
	return &v1alpha1.RehearsalPolicy{
		Copy:     runtime.RawExtension{Raw: must(json.Marshal(template.Object))},
		Restored: "resource.?status.?restoredFrom.orValue('') == backup.metadata.name",
		ValidFor: v1alpha1.Duration(validFor.String()), KeepFailedFor: v1alpha1.Duration(keepFailedFor.String()),
	}
}

func isRehearsal(o *cluster.Object) bool { return strings.HasPrefix(o.GetName(), "rehearse-") }

func isTimer(job *cluster.Object) bool { return isRehearsal(job) && jobLabel(job, "when") == "" }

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
	for _, timer := range slices.Collect(must(runner.View{Store: w.truth}.List(cluster.Job, "", nil))) {
		if isTimer(timer) && (!w.now.Before(timer.GetCreationTimestamp().Add(ttlOf(timer))) || !w.hasOwner(timer, redis)) {
			w.delete(timer)
		}
	}
	for _, o := range w.rehearsalCopies() {
		w.noteRehearsed(o)
		switch from := cluster.String(o, "spec", "restoreFrom"); {
		case !w.hasOwner(o, cluster.Job) && w.vices[o.GetNamespace()] == copiesHang:
			if o.GetDeletionTimestamp() == nil {
				w.hang(o)
				w.put(o)
			}
		case !w.hasOwner(o, cluster.Job), !w.calm && w.chance(1):
			w.log("%s goes away", o.GetName())
			w.delete(o)
			if w.claims && o.Object["status"] != nil {
				w.delete(w.compositeOf(o))
			}
		case !w.calm && w.chance(20), w.isYounger(o, w.takes.restore):
		case o.Object["status"] == nil:
			if cluster.Set(o, from, "status", "restoredFrom"); !w.calm && w.chance(15) || !w.isProven(from) {
				cluster.Set(o, "nothing", "status", "restoredFrom")
			}
			if w.claims {
				w.bind(o)
				w.put(o)
			}
			w.reportCopy(o, true)
		default:
			w.reportCopy(o, !w.broken[w.versionOf(o)])
		}
	}
}

func (w *world) compositeOf(claim *cluster.Object) *cluster.Object {
	return w.get(compositeKind, "", cluster.String(claim, "spec", "resourceRef", "name"))
}

func (w *world) reportCopy(o *cluster.Object, ready bool) {
	if w.claims {
		w.sync(o, w.compositeOf(o))
		w.report(w.compositeOf(o), ready, map[string]any{"version": w.versionOf(o)})
		o = w.view(o)
	}
	w.report(o, ready, map[string]any{"version": w.versionOf(o)})
}

// noteRehearsed remembers until when a copy with its original's data was Ready on a version.
func (w *world) noteRehearsed(o *cluster.Object) {
	from := cluster.String(o, "spec", "restoreFrom")
	if isReady(o) && from != "" && cluster.String(o, "status", "restoredFrom") == from {
		w.rehearsals[target{w.currentUID(w.backups[from].of), w.versionOf(o)}] = w.now
		w.rehearsals[target{w.currentUID(w.backups[from].of), w.revisionTrack().versionOf(o)}] = w.now
	}
}

// checkRehearsalWrite judges a write to a copy or to its timer.
func (w *world) checkRehearsalWrite(write *cluster.Object) {
	after := w.view(write)
	if cluster.TypeOf(write) == cluster.Job {
		w.require(9, !isTimer(after) || ttlOf(after) <= w.rules.longestCopy()+2*w.setBack, "%s may stay for %s", write.GetName(), ttlOf(after))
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
	w.endVices()
	w.pass(w.rules.longestCopy() + 2*w.setBack)
	w.runCopies()
	w.require(9, len(w.rehearsalCopies()) == 0, "a copy outlives its time")
}
