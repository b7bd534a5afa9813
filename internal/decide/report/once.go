package report

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// writeOnce keeps an Operation from writing an instance or a record a second time, and tells whether
// the item's record may be written. All attempts of an Operation are one field manager, so a second
// apply would remove what the first had set and it leaves out: a pin, say, or a record's spec.
func (r *reporter) writeOnce(item *plan.Item, recordKey string, written sets.Set[string]) bool {
	if r.Plan.Can.SeeFleet {
		item.Writes = slices.DeleteFunc(item.Writes, func(o *cluster.Object) bool { return stamped(o) && written.Has(Key(o)) })
		return !written.Has(recordKey)
	}
	// A watch cannot read its earlier attempts. It sends such a write alone, so that it is over once that lands.
	at := slices.IndexFunc(item.Writes, stamped)
	if at >= 0 {
		item.Writes, r.alone = item.Writes[at:at+1], true
	}
	return at < 0
}

// stamped is true of a write to an instance, or to the object that has its version.
func stamped(o *cluster.Object) bool {
	return cluster.String(o, "metadata", "annotations", v1alpha1.AnnotationLastWrite) != ""
}
