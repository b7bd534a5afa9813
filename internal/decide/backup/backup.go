// Package backup knows the backends: what a new backup looks like, and which backups are proven.
package backup

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Backend is what the policy's backup tool has for one instance now.
type Backend interface {
	// Type and Namespace are those of the backend's backup objects.
	Type() v1alpha1.TypeRef
	Namespace() string
	// Spec is that of a new backup.
	Spec() (any, error)
	// Get reads the backup of this name. It is nil if there is none.
	Get(name string) (*cluster.Object, error)
	// StatusOf judges a backup. Its only error is cluster.ErrPending.
	StatusOf(*cluster.Object) (Status, error)
	// MayHaveRun tells whether a backup that is missing may have been taken, and cleaned up, since a time.
	MayHaveRun(since time.Time) bool
	// Reusable finds a proven backup from after a time. Last is the newest that the record knows.
	Reusable(last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error)
	// Owned checks that a backup is proven and is this instance's. Known is the record's entry, if it has one.
	Owned(name string, known *v1alpha1.Backup) (*v1alpha1.Backup, error)
}

// A Status is the state of one backup.
type Status struct {
	State   work.State
	Message string
	// Words are the backend's own, which may hold a secret. Message has none of them.
	Words string
	// Proof is set once it has succeeded.
	Proof *v1alpha1.Backup
}

// Open reads what the policy's backend has for an instance. It fails where no new backup could be shown to hold the instance's data.
func Open(c work.Context, item *plan.Item, instance *cluster.Object) (Backend, error) {
	vars := c.Vars(instance)
	namespace, err := work.Namespace(c.Policy.Backup.Namespace, vars, item.Namespace)
	if err != nil {
		return nil, err
	}
	if c.Policy.Backup.K8up != nil {
		return openK8up(c, item, instance, namespace)
	}
	backend := &custom{Context: c, backend: c.Policy.Backup.Custom, item: item, vars: vars, namespace: namespace}
	switch {
	case restoring(c, item):
	case c.Policy.Backup.Velero != nil:
		return openVelero(backend, instance)
	case backend.backend.Database != nil:
		return backend, backend.readDatabase()
	}
	return backend, nil
}

// restoring is true while a restore is asked for or under way. That must not depend on today's volumes or archive, which may be what was lost.
func restoring(c work.Context, item *plan.Item) bool {
	return c.Plan.Request != nil && c.Plan.Request.Restore != nil || item.Status.Run != nil && item.Status.Run.Kind == v1alpha1.RunRestore
}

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
func unproven(c work.Context, finished time.Time, message string) Status {
	if c.Plan.Now.Sub(finished) < min(evidenceLag, c.Policy.Backup.Timeout/10) {
		return Status{State: work.Running, Message: message}
	}
	return Status{State: work.Failed, Message: message}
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
