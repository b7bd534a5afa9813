package simulation_test

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file has the tasks, and the controller of the resource that one of them makes.

const (
	// vacuum is a Job, and reindex a resource that needs a backup. certificate has the operator restart the service.
	vacuum, reindex, certificate = "vacuum", "reindex", "certificate"
	// taskJob stands where the Job of a hook has its place.
	taskJob = "Task"

	renewWithin, certificateLasts = 10 * 24 * time.Hour, 90 * 24 * time.Hour
)

var choreKind = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Reindex"}

func (r rules) tasksPolicy(s shape) []v1alpha1.RecurringTask {
	every, timeout := v1alpha1.Duration(r.every.String()), v1alpha1.Duration(r.taskTimeout().String())
	expiry := "timestamp(" + s.reported("expiry") + ")"
	job := `{"template": {"metadata": {"labels": {"when": "` + taskJob + `", "run": "${run.id}"}},
		"spec": {"containers": [{"name": "vacuum", "image": "vacuum"}]}}}`
	set := &v1alpha1.TaskSet{FieldPath: "spec.restartedAt"}
	set.Value.Raw = []byte(`"${string(now)}"`)
	return slices.DeleteFunc([]v1alpha1.RecurringTask{
		{Name: vacuum, Every: every, Timeout: timeout, Job: &v1alpha1.SmokeTest{Spec: runtime.RawExtension{Raw: []byte(job)}}},
		{Name: reindex, Every: every, Timeout: timeout, Backup: r.backup,
			Resource: &v1alpha1.HookResource{Task: byPhase(choreKind, `{"run": "${run.id}"}`)}},
		{Name: certificate, When: expiry + " - now < duration('" + v1alpha1.Expression(renewWithin.String()) + "')", Deadline: expiry, Set: set},
	}, func(task v1alpha1.RecurringTask) bool { return !slices.Contains(r.tasks, task.Name) })
}

func (r rules) taskTimeout() time.Duration {
	return map[bool]time.Duration{true: longestStage, false: hookTimeout}[r.patient]
}

// taskOf names the task that has made an object, and its run. Both are empty for any other object.
func taskOf(o *cluster.Object) (task, run string) {
	switch {
	case cluster.TypeOf(o) == choreKind:
		return reindex, cluster.String(o, "spec", "run")
	case jobLabel(o, "when") == taskJob:
		return vacuum, jobLabel(o, "run")
	}
	return "", ""
}

// ownsChore is true of the Job that is there only to have a task's resource deleted in time.
func ownsChore(job *cluster.Object) bool {
	return cluster.TypeOf(job) == cluster.Job && strings.HasPrefix(job.GetName(), "timer-")
}

func (w *world) runChores() {
	for _, o := range must(w.truth.List(choreKind, "", nil)) {
		switch {
		case o.Object["status"] != nil, w.isYounger(o, w.takes.chore):
		case !w.calm && w.chance(5):
			w.log("%s hangs", o.GetName())
			cluster.Set(o, "hung", "status", "phase")
			w.put(o)
		case w.calm || w.chance(80):
			w.succeeded[o.GetName()] = w.calm || w.chance(88)
			cluster.Set(o, map[bool]string{true: "Succeeded", false: "Failed"}[w.succeeded[o.GetName()]], "status", "phase")
			w.log("%s: %s", o.GetName(), textAt(o, "status", "phase"))
			w.put(o)
		}
	}
}

// lossInTaskIsDue is for the few steps in which a task's object exists, and only its record and its slot tell of that.
func (w *world) lossInTaskIsDue() bool {
	return w.tasks && !w.hasLost && w.chance(4) && slices.ContainsFunc(w.instances, func(name string) bool {
		run := w.record(name).Status.Run
		return run != nil && run.Task.Object != "" && run.WrittenAt != nil
	})
}

// dealCertificate has some expire soon, and some come due in the course of a seed.
func (w *world) dealCertificate(s *server) {
	const day = 24 * time.Hour
	s.expiry = w.now.Add(pick(w, time.Hour, 2*day, 9*day, renewWithin+20*time.Minute, renewWithin+day, certificateLasts))
	s.cannotRenew = !w.calm && w.chance(15)
}

func expiresSoon(expiry, now time.Time) bool { return expiry.Sub(now) < renewWithin }
