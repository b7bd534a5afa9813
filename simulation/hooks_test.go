package simulation_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	beforeHook, afterHook, finallyHook = "Before", "After", "Finally"
	reachedFinally                     = "a Finally hook after a run that did not succeed"
)

func hooks() (all []v1alpha1.Hook) {
	for _, when := range []string{beforeHook, afterHook, finallyHook} {
		outcome := map[string]string{finallyHook: "${outcome}"}[when]
		spec := fmt.Sprintf(`{"template": {"metadata": {"labels": {"when": %q, "run": "${run.id}", "outcome": %q}}, "spec": {"containers": [{"name": "hook", "image": "hook"}]}}}`, when, outcome)
		all = append(all, v1alpha1.Hook{Name: strings.ToLower(when), When: when, Timeout: "3m", Job: &v1alpha1.SmokeTest{Spec: runtime.RawExtension{Raw: []byte(spec)}}})
	}
	return all
}

// A hookedRun is what the oracle knows of the Jobs of one run.
type hookedRun struct {
	instance string
	uid      types.UID
	// jobs has the name of each that was created, by its place.
	jobs map[string]string
}

func jobLabel(job *cluster.Object, key string) string {
	return cluster.String(job, "spec", "template", "metadata", "labels", key)
}

// runJobs plays the Job controller. A Job may hang, and someone may delete one that its record has seen.
func (w *world) runJobs() {
	for _, job := range must(w.truth.List(cluster.Job, "", nil)) {
		run := w.record(job.GetNamespace()).Status.Run
		known := run == nil || run.ID != jobLabel(job, "run") ||
			slices.ContainsFunc(run.Hooks, func(h v1alpha1.HookRun) bool { return h.Seen && h.Object == job.GetNamespace()+"/"+job.GetName() })
		end := func(condition string) {
			w.log("the %s hook of %s is %s", jobLabel(job, "when"), job.GetNamespace(), condition)
			cluster.Set(job, []any{map[string]any{"type": condition, "status": "True"}}, "status", "conditions")
			w.succeeded[job.GetName()] = condition == "Complete"
			w.put(job)
		}
		switch {
		case !w.calm && known && w.now.Sub(job.GetCreationTimestamp().Time) > 2*time.Minute && w.chance(20):
			w.log("Job %s vanishes", job.GetName())
			w.delete(job)
		case job.Object["status"] != nil:
		case !w.calm && w.chance(6):
			end("Hanging")
		case !w.calm && w.chance(8):
			end("Failed")
		case w.calm || w.chance(85):
			end("Complete")
		}
	}
}

// checkHook judges the creation of a hook's Job.
func (w *world) checkHook(job *cluster.Object) {
	id, when, name := jobLabel(job, "run"), jobLabel(job, "when"), job.GetNamespace()
	if w.hookedRuns[id] == nil {
		w.hookedRuns[id] = &hookedRun{instance: name, uid: types.UID(job.GetLabels()[v1alpha1.LabelInstanceUID]), jobs: map[string]string{}}
	}
	run := w.hookedRuns[id]
	_, lost := w.lostRuns[id]
	w.require(3, run.jobs[when] == "" || lost, "the %s hook of %s runs twice", when, name)
	w.require(3, run.jobs[finallyHook] == "" || lost, "the %s hook of %s runs after its Finally hook", when, name)
	if run.jobs[when] = job.GetName(); when == finallyHook && jobLabel(job, "outcome") != string(v1alpha1.OutcomeSucceeded) {
		w.reached[reachedFinally]++
	}
}

// checkHookedWrite makes sure that a change is made between its Before hook and its Finally hook.
func (w *world) checkHookedWrite(name string, run *v1alpha1.Run) {
	if _, lost := w.lostRuns[run.ID]; !w.hooked || lost || w.skipped(run, v1alpha1.GateHooks) {
		return
	}
	hooked := w.hookedRuns[run.ID]
	w.require(1, hooked != nil && w.succeeded[hooked.jobs[beforeHook]], "%s is written although its Before hook has not succeeded", name)
	w.require(1, hooked.jobs[finallyHook] == "", "%s is written after its Finally hook", name)
}

// checkFinallyHooks is for the end of a seed, when every run is over.
func (w *world) checkFinallyHooks() {
	for _, id := range slices.Sorted(maps.Keys(w.hookedRuns)) {
		run, instance := w.hookedRuns[id], w.instance(w.hookedRuns[id].instance)
		_, lost := w.lostRuns[id]
		w.require(3, run.jobs[beforeHook] == "" || run.jobs[finallyHook] != "" || lost || instance == nil || instance.GetUID() != run.uid,
			"no Finally hook has followed the Before hook of run %s on %s", id, run.instance)
	}
}

// clearFailedHooks does what the message of a failed hook asks for.
func (w *world) clearFailedHooks() {
	if slices.ContainsFunc(w.instances, func(name string) bool {
		return w.record(name).Status.Failure != nil && w.record(name).Status.Run == nil
	}) {
		w.decide(w.forgive)
	}
}
