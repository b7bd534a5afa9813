package simulation_test

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// observer is a policy with mode: Observe, on the same field as the real one.
const observer = "observer"

func (w *world) storeObserver() {
	valid := w.rules
	valid.invalid = false
	spec := valid.spec(w.shape)
	spec.Mode = "Observe"
	o := cluster.Update(cluster.Policy, "", observer, "observing-policy", "")
	must(0, cluster.SetJSON(o, "spec", spec))
	w.put(o)
	w.observerSpec = tickOf(must(policies.Compile(observer, spec)))
}

func (w *world) tickObserver() {
	w.acted[wordObserver] = true
	w.start(observer, w.observerSpec)
}

// checkObserves makes sure that an observer writes only its own fleet and records.
// The other checks show that it changes nothing for the real policy.
func (w *world) checkObserves(write *cluster.Object) {
	t := cluster.TypeOf(write)
	own := t == cluster.Fleet && write.GetName() == observer ||
		t == cluster.Record && w.view(write).GetLabels()[v1alpha1.LabelPolicy] == observer
	w.require(9, own, "the observer writes %s %s", t.Kind, write.GetName())
}
