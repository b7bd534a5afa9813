package step

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Memo spares a simulation, which ticks hundreds of times, from reading again an idle
// instance that has not changed. It is for one policy that stays as it is. A nil one remembers nothing.
// It has only the last reading of each instance, so that it does not keep every version of every record alive.
type Memo map[types.UID]reading

type reading struct {
	// objects are an instance, its composite and its record, from a store that replaces objects and never changes them.
	objects [3]*cluster.Object
	item    *plan.Item
}

// Recall is a copy of the item that was read from the same objects, or nil.
func (m Memo) Recall(objects [3]*cluster.Object) *plan.Item {
	if m == nil {
		return nil
	}
	uid := objects[0].GetUID()
	if known := m[uid]; known.objects == objects {
		return clone(known.item)
	}
	delete(m, uid)
	return nil
}

// Remember keeps an item, if it depends on nothing but those three objects.
func (m Memo) Remember(g *gather.Gatherer, objects [3]*cluster.Object, item *plan.Item) {
	if m == nil || item == nil || !g.Plan.Can.Oversee() || len(g.Requests) > 0 || !g.Policy.Timeless() {
		return
	}
	if item.Untouched || item.Status.Run != nil || item.Record.LostRun != "" || item.Record.Spent != nil || len(item.Untold) > 0 {
		return
	}
	if !slices.ContainsFunc(g.Plan.Fleet.Spec.Retry, func(r v1alpha1.Retry) bool { return r.At.After(g.Plan.Now) }) {
		m[item.UID] = reading{objects, clone(item)}
	}
}

// clone copies all that the steps change.
func clone(item *plan.Item) *plan.Item {
	out := *item
	out.Status, out.Holds = *item.Status.DeepCopy(), slices.Clone(item.Holds)
	return &out
}
