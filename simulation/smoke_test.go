package simulation_test

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	smokeTest      = "Smoke"
	reachedIdleJob = "an upgrade that is inconclusive because its smoke test never started"
)

// smokeTestPolicy has a Job that fails if the service does not work.
func smokeTestPolicy() *v1alpha1.SmokeTest {
	return &v1alpha1.SmokeTest{Spec: runtime.RawExtension{Raw: []byte(
		`{"template": {"metadata": {"labels": {"when": "` + smokeTest + `", "of": "${instance.metadata.name}"}},
		"spec": {"containers": [{"name": "smoke", "image": "smoke"}]}}}`)}}
}

// idleChance is lower for a hook, because few runs would get past their Before hook otherwise.
func idleChance(job *cluster.Object) int {
	if jobLabel(job, "when") == smokeTest {
		return 50
	}
	return 4
}

// neverStart gives a Job the status of one whose pod is refused or cannot be pulled, before its own deadline or after it.
func (w *world) neverStart(job *cluster.Object) {
	pods, count := pick[int64](w, 0, 1), "active"
	if w.chance(50) {
		count = "failed"
		cluster.Set(job, []any{map[string]any{"type": "Failed", "status": "True", "reason": "DeadlineExceeded"}}, "status", "conditions")
	}
	cluster.Set(job, pods, "status", count)
	w.log("Job %s never starts, with %d pods %s", job.GetName(), pods, count)
	w.put(job)
}

func (w *world) noteIdleJob(ended v1alpha1.PastRun) {
	if strings.Contains(ended.Message, "had no pod") || strings.Contains(ended.Message, "never started") {
		w.reached[reachedIdleJob]++
	}
}
