package simulation_test

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// volumes are those of each instance that K8up backs up. With two, a restore can fail half-way.
var volumes = []string{"data", "journal"}

// claimsOfNamespace are what K8up saves when it skips nothing.
func (s shape) claimsOfNamespace() []string {
	if s.shared {
		return append([]string{neighbour}, volumes...)
	}
	return volumes
}

// A backup is one that its backend has reported as a success.
type backup struct {
	namespace         string
	of                types.UID
	created, finished time.Time
}

// A snapshot is what K8up has really saved of one volume.
type snapshot struct {
	namespace, volume string
	taken             time.Time
}

// holds goes by time, as K8up ties no Snapshot to its Backup. The margin is for the clocks of different nodes.
func (b backup) holds(s snapshot) bool {
	const margin = 2 * time.Second
	return s.namespace == b.namespace && !s.taken.Before(b.created.Add(-margin)) && !s.taken.After(b.finished.Add(margin))
}

// isProven is true of a backup that has succeeded and, with K8up, has saved every volume of the instance.
func (w *world) isProven(name string) bool {
	b, succeeded := w.backups[name]
	saved := map[string]bool{}
	for _, s := range w.snapshots {
		if b.holds(s) && s.volume != neighbour {
			saved[s.volume] = true
		}
	}
	return succeeded && (!w.inPlace || len(saved) == len(volumes))
}

func nightly(name string) string { return "nightly-" + name }

// backUpNightly gives an instance a backup that is not ours, so that a restore need not wait for an upgrade.
func (w *world) backUpNightly(name string) {
	o := newObject(w.backupKind(), name, nightly(name), map[string]any{"of": string(w.instance(name).GetUID())})
	if w.inPlace {
		o.Object["spec"] = map[string]any{"backend": map[string]any{"local": map[string]any{"mountPath": "/repository"}}}
		schedule := o.DeepCopy()
		schedule.SetKind(k8upSchedule.Kind)
		w.put(schedule)
	}
	w.put(o)
	w.completeBackup(o.DeepCopy(), volumes)
}

func (w *world) runBackups() {
	for _, o := range must(w.truth.List(w.backupKind(), "", nil)) {
		switch {
		case !w.calm && w.chance(4):
			w.log("backup %s vanishes", o.GetName())
			w.delete(o)
		case o.Object["status"] != nil, w.isYounger(o, w.takes.backup):
		case w.backupsFail, !w.calm && w.chance(12):
			w.finish(o, false)
		case !w.calm && w.shared && w.chance(25):
			w.log("K8up saves only the neighbour in %s", o.GetName())
			w.reached[reachedNeighbour]++
			w.completeBackup(o, []string{neighbour})
		case !w.calm && w.inPlace && w.chance(10):
			w.log("K8up skips a volume in %s", o.GetName())
			w.completeBackup(o, volumes[:1])
		case w.calm || w.chance(80):
			w.completeBackup(o, w.claimsOfNamespace())
		}
	}
}

func (w *world) completeBackup(o *cluster.Object, saved []string) {
	name := o.GetNamespace()
	b := backup{namespace: name, of: types.UID(cluster.String(o, "spec", "of")), created: o.GetCreationTimestamp().Time, finished: w.now}
	if instance := w.service(name).instance; w.inPlace && instance != nil {
		b.of = instance.GetUID()
		for _, volume := range saved {
			id := fmt.Sprint("snapshot-", len(w.snapshots))
			w.snapshots[id] = snapshot{namespace: name, volume: volume, taken: w.now}
			w.put(newObject(k8upSnapshot, name, id,
				map[string]any{"id": id, "date": text.Time(w.now), "paths": []any{"/data/" + volume}, "repository": "/repository"}))
		}
	}
	w.backups[o.GetName()] = b
	w.finish(o, true)
}

// runRestores leaves a restore that hangs as it is, even in a calm world, so that only a deadline can end its run.
func (w *world) runRestores() {
	for _, o := range must(w.truth.List(w.restoreKind(), "", nil)) {
		switch {
		case o.Object["status"] != nil:
		case w.chance(5):
			w.log("restore %s hangs", o.GetName())
			cluster.Set(o, "hung", "status", "phase")
			w.put(o)
		case w.chance(10):
			w.finish(o, false)
		case w.calm || w.chance(70):
			w.finish(o, true)
		}
	}
}

// finish reports the end of a backup or a restore in the words of its backend.
func (w *world) finish(o *cluster.Object, succeeded bool) {
	reason := map[bool]string{true: "Succeeded", false: "Failed"}[succeeded]
	if w.inPlace {
		completed := map[string]any{"type": "Completed", "status": "True", "reason": reason, "lastTransitionTime": text.Time(w.now)}
		cluster.Set(o, []any{completed}, "status", "conditions")
	} else {
		cluster.Set(o, reason, "status", "phase")
	}
	w.log("%s %s: %s", o.GetKind(), o.GetName(), reason)
	w.succeeded[o.GetName()] = succeeded
	w.put(o)
}
