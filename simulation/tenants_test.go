package simulation_test

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A vice is a trouble that one tenant has, or makes, for as long as it likes.
type vice string

const (
	sleeps      vice = "is scaled to zero"
	hibernates  vice = "is scaled to zero and suspended"
	autoscales  vice = "has an autoscaler"
	hangs       vice = "hangs on a finalizer"
	copiesHang  vice = "has copies that hang on a finalizer"
	noJobs      vice = "has a quota that refuses Jobs"
	noCopies    vice = "has a quota that refuses copies"
	diskIsFull  vice = "fails its precheck"
	staysAway   vice = "is suspended"
	staysIll    vice = "is ill"
	refusesUs   vice = "rejects our writes"
	labelDisk        = "disk"
	sleepReason      = "it is scaled to zero"
)

// possibleVices leaves out those that a seed's policy would never notice.
func (w *world) possibleVices() []vice {
	all := []vice{sleeps, sleeps, hibernates, autoscales, hangs}
	if w.hooked || w.rules.smokeTested || w.rehearsed || w.tasks {
		all = append(all, noJobs, noJobs)
	}
	if w.rehearsed {
		all = append(all, copiesHang, copiesHang, noCopies, autoscales)
	}
	if w.prechecked {
		all = append(all, diskIsFull, diskIsFull)
	}
	return all
}

func (w *world) viceIsDue() bool {
	if len(w.vices) > 0 {
		return w.chance(3)
	}
	return w.IntN(120) == 0
}

func (w *world) beginOrEndVice() {
	if name := w.victim(); len(w.vices) == 0 || w.vices[name] == "" && w.chance(30) {
		w.beginVice(name, pick(w, w.possibleVices()...))
	} else {
		w.endVices()
	}
}

func (w *world) beginVice(name string, v vice) {
	if o := w.instance(name); o == nil || askedToStop(o) {
		return
	}
	w.log("%s %s", name, v)
	w.vices[name], w.hadQuota = v, w.hadQuota || v == noJobs || v == noCopies
	w.hadVice[name] = true
	if v == sleeps || v == hibernates || v == hangs || v == staysAway {
		w.meddled = w.meddled || name == w.instances[0]
		w.eachUpgrade(spend, name)
	}
	w.showVice(name, v, true)
}

func (w *world) endVice(name string) {
	if v := w.vices[name]; v != "" {
		w.log("%s no longer %s", name, v)
		delete(w.vices, name)
		w.showVice(name, v, false)
	}
}

func (w *world) endVices() {
	for _, name := range w.instances {
		w.endVice(name)
	}
}

func toggled(in map[string]string, key string, on bool) map[string]string {
	out := labels.Merge(in, labels.Set{key: "true"})
	if !on {
		delete(out, key)
	}
	return out
}

// showVice makes, or takes back, the change to an instance that goes with a vice.
func (w *world) showVice(name string, v vice, on bool) {
	o := w.instance(name)
	if v == hibernates || v == staysAway {
		o.SetAnnotations(toggled(o.GetAnnotations(), v1alpha1.AnnotationSuspend, on))
	}
	switch v {
	case sleeps, hibernates:
		cluster.Set(o, map[bool]int64{true: 0, false: 2}[on], "spec", "replicas")
		w.startedByOthers[name] = true
	case diskIsFull:
		o.SetLabels(toggled(o.GetLabels(), labelDisk, on))
	case hangs:
		if !on {
			w.remove(name)
			w.create(name)
			return
		}
		w.hang(o)
	case staysIll:
		w.sick[name] = on
	case refusesUs:
		w.rejected[name] = on
	case staysAway:
	case autoscales, copiesHang, noJobs, noCopies:
		return
	}
	w.put(o)
	w.reconcile(name)
}

func (w *world) hang(o *cluster.Object) {
	o.SetFinalizers([]string{"example.org/cleanup"})
	o.SetDeletionTimestamp(new(metav1.NewTime(w.now)))
}

func (w *world) isAsleep(name string) bool {
	return w.vices[name] == sleeps || w.vices[name] == hibernates
}

func (w *world) autoscale(name string) {
	if w.vices[name] == autoscales && (w.calm || w.chance(50)) {
		o := w.instance(name)
		cluster.Set(o, o.GetGeneration(), "spec", "size")
		w.put(o)
	}
}

// checkQuota plays the admission of a create.
func (w *world) checkQuota(op *operation, write *cluster.Object) error {
	t, v := cluster.TypeOf(write), w.vices[write.GetNamespace()]
	if (t == cluster.Job && v == noJobs || t == redis && isRehearsal(write) && v == noCopies) && w.view(write) == nil {
		w.eachUpgrade(trouble, write.GetNamespace())
		if run := w.hookedRuns[w.roundOf(op, write)]; run != nil && jobLabel(write, "when") == finallyHook {
			run.finallyRefused = true
		}
		return fmt.Errorf("%s %q is forbidden: exceeded quota: tenant", t.Kind, write.GetName())
	}
	return nil
}

// isStopped is true of an instance that someone has stopped on purpose.
func isStopped(instance *cluster.Object) bool {
	return askedToStop(instance) || instance.GetDeletionTimestamp() != nil || instance.GetAnnotations()[cluster.AnnotationPaused] != ""
}

func desiredOf(instance *cluster.Object) string { return cluster.String(instance, "spec", "desired") }

// askFor plays Git, which raises the desired version of an instance to the newest release.
func (w *world) askFor(name string) {
	if o := w.instance(name); o != nil && w.desired && desiredOf(o) != w.rules.newest() {
		cluster.Set(o, w.rules.newest(), "spec", "desired")
		w.log("Git asks for %s on %s", desiredOf(o), name)
		w.put(o)
	}
}
