package pipeline

import (
	"cmp"
	"iter"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// IsLater is true of any Operation if the other is nil.
func IsLater(op, than *opsv1alpha1.Operation) bool {
	return than == nil || cmp.Or(op.CreationTimestamp.Compare(than.CreationTimestamp.Time), cmp.Compare(op.Name, than.Name)) >= 0
}

// LastEnded is the latest of some Operations that has succeeded or failed, or nil.
func LastEnded(operations iter.Seq[*cluster.Object]) (last *opsv1alpha1.Operation, succeeded bool) {
	for object := range operations {
		op, err := cluster.As[opsv1alpha1.Operation](object)
		if err == nil && op.GetCondition(opsv1alpha1.TypeSucceeded).Status != corev1.ConditionUnknown && IsLater(op, last) {
			last = op
		}
	}
	return last, last != nil && last.GetCondition(opsv1alpha1.TypeSucceeded).Status == corev1.ConditionTrue
}
