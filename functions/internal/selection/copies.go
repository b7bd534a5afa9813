package selection

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// listCopies finds those that the policy's rehearsals have made. Only a tick moves a rehearsal.
func (r *reader) listCopies() ([]*cluster.Object, error) {
	if r.Policy.Rehearsal == nil || !r.Plan.Can.Oversee() {
		return nil, nil
	}
	objects, err := r.List(r.kind, "", map[string]string{v1alpha1.LabelRehearsal: r.Policy.Name})
	return slices.DeleteFunc(slices.SortedFunc(objects, func(a, b *cluster.Object) int { return cmp.Compare(a.GetName(), b.GetName()) }),
		func(o *cluster.Object) bool { return !policy.IsCopy(o) }), err
}

func (r *reader) readCopies(copies []*cluster.Object) (pending error) {
	for _, object := range copies {
		found := plan.Copy{Namespace: object.GetNamespace(), Name: object.GetName(), Of: types.UID(object.GetLabels()[v1alpha1.LabelInstanceUID])}
		found.Created, found.DeletedAt = object.GetCreationTimestamp().Time, cmp.Or(object.GetDeletionTimestamp(), &metav1.Time{}).Time
		at := slices.IndexFunc(r.Plan.Items, func(item *plan.Item) bool { return item.UID == found.Of && item.Namespace == found.Namespace })
		r.Plan.Copies = append(r.Plan.Copies, found)
		if at < 0 {
			continue
		}
		if item := r.Plan.Items[at]; item.Status.Rehearsal != nil && item.Status.Rehearsal.Copy == found.Name {
			composite, err := r.compositeOf(object)
			pending = cmp.Or(pending, err, r.gatherer.Copy(item, object, composite))
		}
	}
	return pending
}
