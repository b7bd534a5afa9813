package simulation_test

import (
	"maps"
	"reflect"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has the hotfix for the instances on which a revision changes nothing.

const (
	reachedUnchanged = "an unchanged hotfix that succeeded"
	reachedOutdated  = "an unchanged hotfix that was called off for an edit"
)

// skippedIfUnchanged is all that such a hotfix may skip without naming it.
var skippedIfUnchanged = []v1alpha1.Gate{v1alpha1.GateWindow, v1alpha1.GateNotice, v1alpha1.GateRehearsal, v1alpha1.GateBackup,
	v1alpha1.GateHooks, v1alpha1.GateWaves}

func (s shape) hasRevisions() bool          { return s.revisions || s.bothTracks }
func (w *world) isUnchanged(by string) bool { return w.rendered[by] != nil }

// hotfixUnchanged finds that the newest revision changes nothing on the first wave, and on some of the others.
func (w *world) hotfixUnchanged() {
	w.serial++
	request, rendered := w.newRequest(), map[string]*cluster.Object{}
	request.Hotfix = &v1alpha1.Hotfix{Revision: w.rules.newest(), Unchanged: map[string]string{}}
	if w.bothTracks {
		request.Hotfix.Revision = w.newestRevision()
	}
	for i, name := range w.instances {
		if composite := w.service(name).composite; composite != nil && (i == 0 || w.chance(30)) {
			rendered[name], request.Hotfix.Unchanged[names.Key(name, name)] = composite, cluster.Fingerprint(composite)
		}
	}
	if len(rendered) == 0 {
		return
	}
	request.Skip = w.someGates(90)
	w.rendered[v1alpha1.ByRequest+request.Name] = rendered
	w.log("%s asks for %v unchanged and skips %v", request.Name, request.Hotfix, request.Skip)
	w.submit(request)
}

// resize edits a field that no policy maintains, and that a Composition may read.
func (w *world) resize() {
	name := w.victim()
	if o := w.instance(name); o != nil {
		w.serial++
		cluster.Set(o, int64(w.serial), "spec", "size")
		w.put(o)
		w.log("%s is resized", name)
	}
}

// readByRendering has the parts of a composite that anyone in this world edits.
func readByRendering(o *cluster.Object) []any {
	annotations := map[string]string{}
	maps.Copy(annotations, o.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return strings.HasPrefix(key, v1alpha1.Group+"/") || strings.HasPrefix(key, v1alpha1.AnnotationRequest(""))
	})
	return []any{o.GetUID(), o.Object["spec"], o.GetLabels(), annotations}
}

// checkUnchanged makes sure that such a hotfix writes only the revision, and only to an instance that is as it was rendered.
func (w *world) checkUnchanged(op *operation, before *cluster.Object, run *v1alpha1.Run) {
	name := before.GetName()
	w.require(1, run.Unchanged() == w.isUnchanged(run.RequestedBy), "the record of %s is wrong about whether its run is unchanged", name)
	if !w.isUnchanged(run.RequestedBy) {
		delete(w.serverOf(name).unchanged, run.To.Revision)
		return
	}
	rendered, composite := w.rendered[run.RequestedBy][name], before
	if w.claims {
		composite = op.seen[name].composite // No guard on the claim reaches that far.
	}
	w.require(1, rendered != nil && run.To.Version == "",
		"%s takes %s in an unchanged hotfix that is not for that", name, plan.Describe(run.To))
	w.require(1, reflect.DeepEqual(readByRendering(rendered), readByRendering(composite)) &&
		cluster.Field(before, "spec", "size") == cluster.Field(rendered, "spec", "size"),
		"%s takes %s as unchanged, but has changed since it was rendered", name, run.To.Revision)
	if s := w.serverOf(name); s.unchanged == nil {
		s.unchanged = map[string]string{}
	}
	w.serverOf(name).unchanged[run.To.Revision] = run.From.Revision
}

func (w *world) checkNoHook(op *operation, job *cluster.Object) {
	run := convert[v1alpha1.MaintenanceRecord](w, op.seen[job.GetNamespace()].record).Status.Run
	w.require(1, run == nil || !w.isUnchanged(run.RequestedBy), "%s gets a hook in an unchanged hotfix", job.GetNamespace())
}

// checkNotWatched makes sure that nothing which happens after a revision has changed nothing is held against it.
func (w *world) checkNotWatched(f v1alpha1.TargetFailure) {
	u := w.upgradeBy(f.Run)
	w.require(16, u == nil || !u.unchanged || u.succeeded.IsZero(), "%s counts against a revision that has changed nothing on it", f.Instance)
}

func (w *world) noteUnchangedEnd(ended v1alpha1.PastRun) {
	switch {
	case !w.isUnchanged(ended.RequestedBy):
	case ended.Outcome == v1alpha1.OutcomeSucceeded:
		w.reached[reachedUnchanged]++
	case strings.Contains(ended.Message, "rendered"):
		w.reached[reachedOutdated]++
	}
}
