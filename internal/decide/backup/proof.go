package backup

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// evidenceLag is the longest wait for the objects that prove a backup, after its backend has reported success.
const evidenceLag = time.Minute

// proofOf is the record's entry for a backup that has succeeded.
func proofOf(object *cluster.Object, namespace string, finished time.Time) *v1alpha1.Backup {
	return &v1alpha1.Backup{
		Namespace: namespace, Name: object.GetName(), FinishedAt: &metav1.Time{Time: finished},
		Version: text.Clip(object.GetAnnotations()[v1alpha1.AnnotationVersion], text.MaxQuoted),
	}
}

// unproven is a backup whose reported success lacks evidence. It fails once that has had time to appear.
func unproven(c task.Context, finished time.Time, message string) Status {
	if c.Plan.Now.Sub(finished) < min(evidenceLag, c.Policy.Backup.Timeout/10) {
		return Status{State: task.Running, Message: message}
	}
	return Status{State: task.Failed, Message: message}
}

// Render fills in a new backup, and notes on it which version wrote its data.
func Render(object *cluster.Object, backend Backend, item *plan.Item) (err error) {
	if version := item.Facts.Version.Value; version != "" {
		cluster.Set(object, version, "metadata", "annotations", v1alpha1.AnnotationVersion)
		if len(validation.IsValidLabelValue(version)) == 0 {
			cluster.Set(object, version, "metadata", "labels", v1alpha1.AnnotationVersion)
		}
	}
	if s, ok := backend.(*custom); ok && s.image != "" {
		cluster.Set(object, s.image, "metadata", "annotations", v1alpha1.AnnotationImage)
	}
	object.Object["spec"], err = backend.Spec()
	return err
}
