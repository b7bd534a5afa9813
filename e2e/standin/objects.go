package standin

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	kindBackup   = "Backup"
	kindRestore  = "Restore"
	kindSchedule = "Schedule"
	kindSnapshot = "Snapshot"

	conditionReady       = "Ready"
	conditionProgressing = "Progressing"
	conditionCompleted   = "Completed"
	conditionPreBackup   = "PreBackupPodReady"
	conditionScrubbed    = "Scrubbed"

	reasonSucceeded = "Succeeded"
	reasonFailed    = "Failed"

	defaultHistoryLimit = 3
)

// A jobObject is what the stand-in reads of a Backup or a Restore.
type jobObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   jobSpec   `json:"spec"`
	Status jobStatus `json:"status"`
}

type jobSpec struct {
	Backend struct {
		S3 struct {
			Endpoint string `json:"endpoint"`
			Bucket   string `json:"bucket"`
		} `json:"s3"`
		Local struct {
			MountPath string `json:"mountPath"`
		} `json:"local"`
	} `json:"backend"`
	KeepJobs        *int   `json:"keepJobs"`
	SuccessfulLimit *int   `json:"successfulJobsHistoryLimit"`
	FailedLimit     *int   `json:"failedJobsHistoryLimit"`
	Snapshot        string `json:"snapshot"`
	Delete          bool   `json:"delete"`
	RestoreMethod   struct {
		Folder struct {
			ClaimName string `json:"claimName"`
		} `json:"folder"`
	} `json:"restoreMethod"`
}

// repository takes any backend but a local or an S3 one for the operator's global bucket.
func (s jobSpec) repository() string {
	s3 := s.Backend.S3
	endpoint := strings.TrimRight(cmp.Or(s3.Endpoint, "https://s3.example.org"), "/")
	return cmp.Or(s.Backend.Local.MountPath, "s3:"+endpoint+"/"+cmp.Or(s3.Bucket, "global"))
}

// historyLimits maps each result to the number of objects with that result to keep.
func (s jobSpec) historyLimits() map[string]int {
	limit := func(own *int) int { return max(0, *cmp.Or(own, s.KeepJobs, new(defaultHistoryLimit))) }
	return map[string]int{reasonSucceeded: limit(s.SuccessfulLimit), reasonFailed: limit(s.FailedLimit)}
}

type jobStatus struct {
	Started    bool               `json:"started,omitempty"`
	Finished   bool               `json:"finished,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// result is reasonSucceeded, reasonFailed, or empty while the job runs.
func (s *jobStatus) result() string {
	if c := meta.FindStatusCondition(s.Conditions, conditionPreBackup); c != nil && c.Reason == reasonFailed {
		return reasonFailed
	}
	if c := meta.FindStatusCondition(s.Conditions, conditionCompleted); c != nil && c.Status == metav1.ConditionTrue {
		return c.Reason
	}
	return ""
}

func (s *jobStatus) set(condition string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{Type: condition, Status: status, Reason: reason, Message: message})
}

func (s *jobStatus) start() {
	s.Started = true
	s.set(conditionReady, metav1.ConditionTrue, "Ready", "1 job started")
	s.set(conditionProgressing, metav1.ConditionTrue, "Started", "1 job is running")
}

func (s *jobStatus) finish(o Outcome, failure string) {
	reason, message := reasonSucceeded, "1 job succeeded"
	switch o {
	case NothingToBackup:
		s.set(conditionCompleted, metav1.ConditionTrue, reasonSucceeded, "nothing to backup")
		return
	case FailPreBackup:
		s.set(conditionPreBackup, metav1.ConditionFalse, reasonFailed, "the pre-backup pod did not start")
		s.set(conditionReady, metav1.ConditionTrue, reasonFailed, "the pre-backup pod did not start")
		return
	case Fail:
		reason, message = reasonFailed, cmp.Or(failure, "1 job failed")
	default:
	}
	s.Finished = true
	s.set(conditionCompleted, metav1.ConditionTrue, reason, message)
	s.set(conditionProgressing, metav1.ConditionFalse, "Finished", message)
	meta.RemoveStatusCondition(&s.Conditions, conditionReady)
}

func empty(kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "k8up.io/v1", "kind": kind}}
}

func decode(obj *unstructured.Unstructured) (j jobObject, err error) {
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &j)
	return j, err
}
