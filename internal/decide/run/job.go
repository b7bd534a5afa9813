package run

import (
	"fmt"
	"strconv"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// jobTTL is how long a finished Job stays, unless its template says.
const jobTTL = int64(24 * 60 * 60)

func judgeJob(job *cluster.Object) (task.State, string, error) {
	if failed, _ := cluster.ConditionOf(job, "Failed"); failed.True() {
		return task.Failed, text.Clip(failed.Reason, 64), nil
	}
	if complete, _ := cluster.ConditionOf(job, "Complete"); complete.True() {
		return task.Succeeded, "", nil
	}
	return task.Running, "", nil
}

func renderJob(job *cluster.Object, spec *expr.Template, vars expr.Vars, within time.Duration) (err error) {
	if job.Object["spec"], err = spec.Render(vars); err != nil {
		return err
	}
	byDefault := func(value any, path ...string) {
		if cluster.Field(job, path...) == nil {
			cluster.Set(job, value, path...)
		}
	}
	timeout := int64(within / time.Second)
	byDefault(jobTTL, "spec", "ttlSecondsAfterFinished")
	// Kubernetes deletes a finished Job after its TTL, and its result must still be there for the next tick.
	if ttl, _ := strconv.ParseFloat(fmt.Sprint(cluster.Field(job, "spec", "ttlSecondsAfterFinished")), 64); ttl < float64(timeout) {
		cluster.Set(job, timeout, "spec", "ttlSecondsAfterFinished")
	}
	// A Job that hangs would never finish, and so never be deleted.
	byDefault(timeout, "spec", "activeDeadlineSeconds")
	byDefault("Never", "spec", "template", "spec", "restartPolicy")
	return nil
}
