package work

import (
	"fmt"
	"strconv"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// jobTTL is how long a finished Job stays, unless its template says.
const jobTTL = int64(24 * 60 * 60)

// SeeEvents ends what is said of a Job that has done nothing.
const SeeEvents = "; its Events, which explain shows, may say why"

// A JobReader judges a Job, and finds out whether a pod of it has started. It has only the Job's status for that,
// because Crossplane would cache every Pod and every Event of the cluster.
type JobReader struct {
	// Started is kept on the record: once a Job is past its deadline, a pod that has hung and one that was never pulled look the same.
	Started *bool
	// Idle says how the Job has done nothing so far. It is empty if a pod has started, or the Job was not read.
	Idle string
}

// Judge is that of a Spec.
func (j *JobReader) Judge(job *cluster.Object) (State, string, error) {
	if complete, _ := cluster.ConditionOf(job, "Complete"); complete.True() {
		return Succeeded, "", nil
	}
	*j.Started = *j.Started || showsStart(job)
	switch {
	case *j.Started:
	case hadPod(job):
		j.Idle = "had a pod that never started, as far as its status shows"
	default:
		j.Idle = "had no pod"
	}
	if failed, _ := cluster.ConditionOf(job, "Failed"); failed.True() {
		return Failed, text.Clip(failed.Reason, 64), nil
	}
	return Running, "", nil
}

// showsStart is true of a pod that is ready, or has ended by itself. Those that the Job's deadline has ended count as failed too.
func showsStart(job *cluster.Object) bool {
	var endedByDeadline int64
	for _, name := range []string{"FailureTarget", "Failed"} {
		switch c, _ := cluster.ConditionOf(job, name); {
		case c.True() && c.Reason == "DeadlineExceeded":
			endedByDeadline = max(cluster.Int(job, "spec", "parallelism"), 1)
		case c.True():
			return true
		}
	}
	return cluster.Int(job, "status", "ready")+cluster.Int(job, "status", "succeeded") > 0 || cluster.Int(job, "status", "failed") > endedByDeadline
}

func hadPod(job *cluster.Object) bool {
	return cluster.Int(job, "status", "active")+cluster.Int(job, "status", "terminating")+cluster.Int(job, "status", "failed") > 0 ||
		cluster.Field(job, "status", "uncountedTerminatedPods", "failed") != nil
}

// RenderJob fills a Job in from its template, so that it ends in time and goes by itself.
func RenderJob(job *cluster.Object, spec *expr.Template, vars expr.Vars, within time.Duration) (err error) {
	job.Object["spec"], err = spec.Render(vars)
	if err != nil {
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
