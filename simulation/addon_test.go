package simulation_test

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// addon is the second policy, which maintains spec.addon.
const (
	addon        = "addon"
	reachedTurns = "two policies that took turns"
)

func addonRelease(number int) string   { return fmt.Sprint("1.0.", number) }
func addonOf(o *cluster.Object) string { return cluster.String(o, "spec", addon) }

// storeAddon offers a release for each that the first policy offers.
func (w *world) storeAddon() {
	spec, offered := rules{budget: 2, atOnce: true}.spec(shape{}), addonRelease(len(w.rules.versions))
	spec.Version = &v1alpha1.VersionPolicy{FieldPath: "spec." + addon, Running: "instance.status." + addon,
		Source: v1alpha1.VersionSource{List: []v1alpha1.ListedVersion{{Version: offered}}}}
	if _, known := w.broken[offered]; !known {
		w.broken[offered] = !w.calm && w.chance(30)
	}
	o := cluster.Update(cluster.Policy, "", addon, "second-policy", "")
	must(0, cluster.SetJSON(o, "spec", spec))
	w.put(o)
	w.addonSpec = pipeline.Tick(must(policies.Compile(addon, spec)), pipeline.Options{}).Spec.OperationTemplate.Spec
}

func (w *world) tickAddon() { w.start(addon, w.addonSpec) }

func (w *world) addonHasSlots() bool {
	return w.twoPolicies && len(convert[v1alpha1.MaintenanceFleet](w, w.get(cluster.Fleet, "", addon)).Status.Slots) > 0
}

func (w *world) recordOf(policy, name string) *v1alpha1.MaintenanceRecord {
	return convert[v1alpha1.MaintenanceRecord](w, w.view(cluster.Update(cluster.Record, name, names.Record(policy, name), "", "")))
}

// checkTurn makes sure that a policy does not change an instance between the other's write and the end of the other's run.
func (w *world) checkTurn(op *operation, write *cluster.Object) {
	own, other, name := op.policy(), addon, write.GetName()
	if own == addon {
		other = "redis"
	}
	uid, run, rival := w.view(write).GetUID(), w.recordOf(own, name).Status.Run, w.recordOf(other, name)
	if run == nil || w.forged[uid] {
		return
	}
	w.replaced[run.ID] = name
	if len(rival.Status.History) > 0 {
		w.reached[reachedTurns]++
	}
	w.require(15, rival.Status.Run == nil || rival.Spec.Instance.UID != uid || w.replaced[rival.Status.Run.ID] == "",
		"policy %s changes %s in the middle of a change by policy %s", own, name, other)
}

// addonIsBehind says what the second policy has yet to do.
func (w *world) addonIsBehind(name string) string {
	s, has := w.recordOf(addon, name).Status, addonOf(w.instance(name))
	if has == addonRelease(len(w.rules.versions)) && s.Run == nil || w.rejected[name] || s.Reason == v1alpha1.ReasonInvalidWindow {
		return ""
	}
	return fmt.Sprintf("the addon of %s is on %s, %s %s: %s", name, has, s.Phase, s.Reason, s.Message)
}
