package simulation_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	beforeHook, afterHook, rollbackHook, finallyHook = "Before", "After", "Rollback", "Finally"
	reachedUnstuck                                   = "a rollback that works because of its hook"
	reachedFinally                                   = "a Finally hook after a run that did not succeed"

	// What a Before hook sets up must also expire by itself.
	hookTimeout, drainLasts = 3 * time.Minute, 2 * time.Hour
)

func hooks(s shape) (all []v1alpha1.Hook) {
	target := map[bool]string{true: "${target.revision}", false: "${target.version}"}[s.revisions]
	if s.noRelease {
		target = ""
	}
	for _, when := range []string{beforeHook, afterHook, rollbackHook, finallyHook} {
		outcome := map[string]string{finallyHook: "${outcome}"}[when]
		spec := fmt.Sprintf(`{"template": {"metadata": {"labels": {"when": %q, "run": "${run.id}", "target": %q, "outcome": %q}},
			"spec": {"containers": [{"name": "hook", "image": "hook"}]}}}`, when, target, outcome)
		all = append(all, v1alpha1.Hook{Name: strings.ToLower(when), When: when, Timeout: v1alpha1.Duration(hookTimeout.String()),
			Job: &v1alpha1.SmokeTest{Spec: runtime.RawExtension{Raw: []byte(spec)}}})
	}
	return all
}

// A hookRound names one pass through a run's hooks. A run that goes back after its Finally hooks has a second.
type hookRound struct {
	run   string
	round int32
}

// roundOf goes by the record that an Operation has read.
func (w *world) roundOf(op *operation, job *cluster.Object) hookRound {
	key := hookRound{run: jobLabel(job, "run")}
	if run := convert[v1alpha1.MaintenanceRecord](w, op.seen[job.GetNamespace()].record).Status.Run; run != nil && run.ID == key.run {
		key.round = run.HookRound
	}
	return key
}

// A hookedRun is what the oracle knows of the Jobs of one round.
type hookedRun struct {
	instance string
	uid      types.UID
	// jobs has the name of each that was created, by its place.
	jobs map[string]string
	// finallyRefused is true once a quota has refused the Finally hook, and finallyReported once the record has told of a failed hook.
	finallyRefused, finallyReported bool
}

func jobLabel(job *cluster.Object, key string) string {
	return cluster.String(job, "spec", "template", "metadata", "labels", key)
}

// runJobs plays the Job controller. A Job may hang or never start, and someone may delete one that its record has seen.
func (w *world) runJobs() {
	for _, job := range slices.Collect(must(runner.View{Store: w.truth}.List(cluster.Job, "", nil))) {
		if isTimer(job) || ownsChore(job) || w.calm && job.Object["status"] != nil {
			continue
		}
		job = job.DeepCopy()
		run := w.record(job.GetNamespace()).Status.Run
		known := run == nil || jobLabel(job, "when") != smokeTest && run.ID != jobLabel(job, "run") ||
			slices.ContainsFunc(run.Hooks, func(h v1alpha1.HookRun) bool { return h.Seen && h.Object == job.GetNamespace()+"/"+job.GetName() })
		end := func(condition string) {
			w.log("the %s hook of %s is %s", jobLabel(job, "when"), job.GetNamespace(), condition)
			cluster.Set(job, []any{map[string]any{"type": condition, "status": "True"}}, "status", "conditions")
			w.succeeded[job.GetName()] = condition == "Complete"
			w.put(job)
			w.afterJob(job, condition == "Complete")
		}
		switch {
		case !w.calm && known && w.now.Sub(job.GetCreationTimestamp().Time) > 2*time.Minute && w.chance(20):
			w.log("Job %s vanishes", job.GetName())
			w.delete(job)
		case job.Object["status"] != nil,
			w.isYounger(job, map[bool]time.Duration{false: w.takes.job, true: w.takes.chore}[jobLabel(job, "when") == taskJob]):
		case !w.calm && w.chance(idleChance(job)):
			w.neverStart(job)
		case jobLabel(job, "when") == smokeTest && jobLabel(job, "of") != job.GetNamespace():
			tested := w.get(redis, job.GetNamespace(), jobLabel(job, "of"))
			end(map[bool]string{true: "Complete", false: "Failed"}[isReady(tested)])
		case jobLabel(job, "when") == smokeTest:
			s := w.serverOf(job.GetNamespace())
			w.smokeFailed[job.GetNamespace()] = s == nil || !s.present().works()
			end(map[bool]string{true: "Failed", false: "Complete"}[w.smokeFailed[job.GetNamespace()]])
		case !w.calm && w.chance(6):
			end("Hanging")
		case !w.calm && w.chance(8):
			end("Failed")
		case w.calm || w.chance(85):
			end("Complete")
		}
	}
}

// afterJob does to a service what a Job has done.
func (w *world) afterJob(job *cluster.Object, complete bool) {
	name, when := job.GetNamespace(), jobLabel(job, "when")
	switch s := w.serverOf(name); {
	case s == nil, when == taskJob:
	case !complete:
		w.eachUpgrade(trouble, name)
	case when == beforeHook:
		w.drained[name] = w.now.Add(drainLasts)
	case when == finallyHook:
		delete(w.drained, name)
	case when == rollbackHook && s.stuck:
		s.stuck, w.unstuck[jobLabel(job, "run")] = false, true
		w.replacePod(name, s)
	case when == afterHook:
		s.migrated = true
		delete(w.passedBy, jobLabel(job, "run")) // What the verification found no longer counts.
		w.reconcile(name)
	}
}

// headStart lets only the Jobs and the backups go wrong for a while. A run with hooks, a restore or a canary takes so long that a storm would seldom meet its later stages.
func (w *world) headStart() {
	for range 10 + w.IntN(16) {
		if w.controllers(); w.restores() && len(w.asked) == 0 && w.chance(10) {
			w.askForRestore()
		}
		if w.settings && w.chance(25) {
			w.editSettings(w.victim(), true)
		}
		w.tick()
		w.round++
		w.giveApprovals()
		w.pass(2 * w.rules.stableFor())
	}
}

// checkHook judges the creation of a hook's Job.
func (w *world) checkHook(op *operation, job *cluster.Object) {
	id, when, name := jobLabel(job, "run"), jobLabel(job, "when"), job.GetNamespace()
	switch when {
	case smokeTest:
		return
	case rollbackHook:
		w.checkRollbackHook(op, job)
	}
	w.checkNoHook(op, job)
	key := w.roundOf(op, job)
	w.require(3, key.round == 0 || key.round == 1 && w.judged, "the hooks of %s run again, in round %d", name, key.round)
	if w.hookedRuns[key] == nil {
		w.hookedRuns[key] = &hookedRun{instance: name, uid: types.UID(job.GetLabels()[v1alpha1.LabelInstanceUID]), jobs: map[string]string{}}
	}
	run := w.hookedRuns[key]
	_, lost := w.lostRuns[id]
	w.require(3, run.jobs[when] == "" || lost, "the %s hook of %s runs twice", when, name)
	w.require(3, run.jobs[finallyHook] == "" || lost, "the %s hook of %s runs after its Finally hook", when, name)
	if run.jobs[when] = job.GetName(); when == finallyHook && jobLabel(job, "outcome") != string(v1alpha1.OutcomeSucceeded) {
		w.reached[reachedFinally]++
	}
}

// checkRollbackHook makes sure that the hook, which may delete pods, follows the write back and heeds a suspension.
func (w *world) checkRollbackHook(op *operation, job *cluster.Object) {
	name := job.GetNamespace()
	seen := op.seen[name]
	run := convert[v1alpha1.MaintenanceRecord](w, seen.record).Status.Run
	w.require(4, run != nil && (run.Kind == v1alpha1.RunRollback || run.Phase == v1alpha1.PhaseRollingBack), "the Rollback hook of %s runs outside a rollback", name)
	w.checkNotSuspended(op, seen.instance, run)
	if run.Kind == v1alpha1.RunReconfigure {
		for _, v := range valuesIn(run.From) {
			w.require(4, v.setting == disk || appliedOn(seen.instance, v.setting) == v.value,
				"the Rollback hook of %s runs before %v is written back", name, v)
		}
		return
	}
	back := versionIn(run.From)
	if run.Kind == v1alpha1.RunRollback {
		back = versionIn(run.To)
	}
	has := w.versionOf(seen.versioned)
	if w.isSide(run.To) {
		has = w.revisionTrack().versionOf(seen.instance)
	}
	w.require(4, has == back, "the Rollback hook of %s runs before %s is written back", name, back)
	w.require(4, w.isSide(run.To) || strings.TrimPrefix(jobLabel(job, "target"), "v") == back,
		"the Rollback hook of %s is told of %s, not %s", name, jobLabel(job, "target"), back)
}

// checkRolledBack makes sure that no rollback is verified without its hook, unless the record says why.
func (w *world) checkRolledBack(name string, ended v1alpha1.PastRun) {
	if !w.hooked || w.rules.noRollbackHook || ended.RecordLost || slices.Contains(w.skips[ended.RequestedBy], v1alpha1.GateHooks) {
		return
	}
	last := cmp.Or(w.hookedRuns[hookRound{ended.ID, 1}], w.hookedRuns[hookRound{ended.ID, 0}])
	succeeded := last != nil && w.succeeded[last.jobs[rollbackHook]]
	w.require(11, succeeded || strings.Contains(ended.Message, `The hook "rollback" has failed`) || strings.Contains(ended.Note, "hooks of the rollback were left out"),
		"%s is rolled back, and its record does not say that the hook has not succeeded", name)
	if w.unstuck[ended.ID] {
		w.reached[reachedUnstuck]++
	}
}

// checkHookedWrite makes sure that a change is made between its Before hook and its Finally hook.
func (w *world) checkHookedWrite(name string, run *v1alpha1.Run) {
	if _, lost := w.lostRuns[run.ID]; !w.hooked || lost || w.skipped(run, v1alpha1.GateHooks) {
		return
	}
	hooked := w.hookedRuns[hookRound{run.ID, run.HookRound}]
	w.require(1, hooked != nil && w.succeeded[hooked.jobs[beforeHook]], "%s is written although its Before hook has not succeeded", name)
	w.require(1, hooked.jobs[finallyHook] == "", "%s is written after its Finally hook", name)
}

// noteFinallyHook is for a run that has just ended.
func (w *world) noteFinallyHook(was *v1alpha1.Run, s v1alpha1.RecordStatus) {
	if run := w.hookedRuns[hookRound{was.ID, was.HookRound}]; run != nil {
		run.finallyReported = saysHookFailed(s)
	}
}

func saysHookFailed(s v1alpha1.RecordStatus) bool {
	return s.Failure != nil && strings.Contains(s.Failure.Cause, `" has failed: `)
}

// checkFinallyHooks is for the end of a seed, when every run is over.
func (w *world) checkFinallyHooks() {
	inOrder := func(a, b hookRound) int { return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.round, b.round)) }
	for _, key := range slices.SortedFunc(maps.Keys(w.hookedRuns), inOrder) {
		id, run := key.run, w.hookedRuns[key]
		instance := w.instance(run.instance)
		loss, lost := w.lostRuns[id]
		// A quota may refuse the Finally hook, if the record tells of that. The instance is then Failed until a person has done the work.
		w.require(3, run.jobs[beforeHook] == "" || run.jobs[finallyHook] != "" || run.finallyRefused && run.finallyReported ||
			lost && !loss.recordAlone ||
			instance == nil || instance.GetUID() != run.uid,
			"no Finally hook has followed the Before hook of run %s on %s", id, run.instance)
	}
}
