package backup

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// keepAll is our history limit. When one of our objects finishes, K8up applies
// its limit to everybody's in the namespace, so a low one would delete other people's.
const keepAll = int64(100_000)

// chooseSchedule finds the Schedule to copy: the one named, or else the only one that backs up.
func chooseSchedule(schedules []*cluster.Object, namespace, name string) (*cluster.Object, error) {
	if name != "" {
		schedules = slices.DeleteFunc(slices.Clone(schedules), func(s *cluster.Object) bool { return s.GetName() != name })
	} else if backing := slices.DeleteFunc(slices.Clone(schedules), func(s *cluster.Object) bool { return cluster.Field(s, "spec", "backup") == nil }); len(backing) > 0 {
		schedules = backing
	}
	if len(schedules) == 0 {
		return nil, fmt.Errorf("namespace %s has no K8up Schedule %sto take the backend from; create one", namespace, strings.TrimLeft(name+" ", " "))
	}
	for _, other := range schedules[1:] {
		if !reflect.DeepEqual(backupSpec(schedules[0]), backupSpec(other)) {
			return nil, fmt.Errorf("the K8up Schedules %s and %s in namespace %s differ; name one in spec.backup.k8up.schedule",
				schedules[0].GetName(), other.GetName(), namespace)
		}
	}
	return schedules[0], nil
}

// backupSpec is the spec of a Backup as the Schedule would make it. K8up's fields are passed on unread.
func backupSpec(schedule *cluster.Object) map[string]any {
	own, _ := cluster.Field(schedule, "spec", "backup").(map[string]any)
	spec := map[string]any{}
	maps.Copy(spec, own)
	for _, scheduleOnly := range []string{"schedule", "concurrentRunsAllowed", "keepJobs"} {
		delete(spec, scheduleOnly)
	}
	for to, from := range map[string]string{
		"backend": "backend", "podSecurityContext": "podSecurityContext", "resources": "resourceRequirementsTemplate", "podConfigRef": "podConfigRef",
	} {
		if merged := fillGaps(spec[to], cluster.Field(schedule, "spec", from)); merged != nil {
			spec[to] = merged
		}
	}
	spec["successfulJobsHistoryLimit"], spec["failedJobsHistoryLimit"] = keepAll, keepAll
	return spec
}

// fillGaps merges defaults into value, field by field. Value wins.
func fillGaps(value, defaults any) any {
	fields, isMap := value.(map[string]any)
	fallback, _ := defaults.(map[string]any)
	if !isMap {
		if value == nil || value == "" {
			return defaults
		}
		return value
	}
	merged := maps.Clone(fields)
	for key, other := range fallback {
		merged[key] = fillGaps(fields[key], other)
	}
	return merged
}

// repositoryOf is the name that Snapshots give a backend's repository. It is
// empty where the backend does not settle it, as when the operator's defaults fill gaps.
func repositoryOf(spec map[string]any) string {
	field := func(backend, name string) string {
		return cluster.String(&cluster.Object{Object: spec}, "backend", backend, name)
	}
	switch {
	case field("s3", "endpoint") != "" && field("s3", "bucket") != "":
		return "s3:" + strings.TrimRight(field("s3", "endpoint"), "/") + "/" + field("s3", "bucket")
	case field("gcs", "bucket") != "":
		return "gs:" + field("gcs", "bucket") + ":/"
	case field("azure", "container") != "":
		return "azure:" + field("azure", "container") + ":" + cmp.Or(field("azure", "path"), "/")
	case field("b2", "bucket") != "":
		return "b2:" + field("b2", "bucket") + ":" + field("b2", "path")
	case field("swift", "container") != "":
		return "swift:" + field("swift", "container") + ":" + field("swift", "path")
	}
	return field("local", "mountPath")
}

// K8upState reads the conditions of a K8up Backup or Restore. Finished is zero while it runs.
func K8upState(object *cluster.Object) (status Status, finished time.Time) {
	failed := func(message, words string) Status {
		return Status{State: work.Failed, Message: work.Pointing(message, words), Words: words}
	}
	pre, hasPre := cluster.ConditionOf(object, "PreBackupPodReady")
	preFailed := hasPre && !pre.True() && !slices.Contains([]string{"Succeeded", "Waiting", "NoPreBackupPodsFound", "Ready"}, pre.Reason)
	completed, _ := cluster.ConditionOf(object, "Completed")
	switch {
	case preFailed && (pre.Reason == "Failed" || completed.True()):
		return failed("a pre-backup pod failed", pre.Message), pre.LastTransition
	case !completed.True():
		if ready, ok := cluster.ConditionOf(object, "Ready"); ok && !ready.True() {
			status.Message, status.Words = ready.String(), ready.Message
		}
		return status, finished
	case completed.Reason != "Succeeded":
		return failed("K8up says "+text.Quote(completed.Reason), completed.Message), completed.LastTransition
	case strings.Contains(strings.ToLower(completed.Message), "nothing to backup"):
		return failed("K8up found nothing to back up", ""), completed.LastTransition
	}
	return Status{State: work.Succeeded}, completed.LastTransition
}
