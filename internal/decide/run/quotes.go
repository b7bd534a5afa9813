package run

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// quote keeps a controller's words for explain. They must go into no message, because Events and news repeat those.
func (d *driver) quote(about, words string) {
	d.item.Quote(v1alpha1.Quote{At: *d.Plan.Time(), About: about, Message: words})
}

// quoteInstance is for the words of the instance or, in a rehearsal, of its copy.
func (d *driver) quoteInstance(words string) {
	d.quote(d.Policy.Spec.Instances.Kind+" "+d.item.Key(), words)
}

// quoteTask waits for a task to fail or to be late, because words about its progress would rewrite the record each time.
func (d *driver) quoteTask(state task.State, object *cluster.Object, words string) {
	if state == task.Failed || state == task.Running && d.late() {
		d.quote(object.GetKind()+" "+names.Key(object.GetNamespace(), object.GetName()), words)
	}
}
