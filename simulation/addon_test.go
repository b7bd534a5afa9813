package simulation_test

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// addon is the second policy, which maintains spec.addon.
const (
	addon        = "addon"
	addonWatch   = "addon-watch"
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
	pol := must(policies.Compile(addon, spec))
	w.addonSpec = pipeline.Tick(pol, pipeline.Options{}).Spec.OperationTemplate.Spec
	w.addonWatchSpec = pipeline.Watches(pol, pipeline.Options{})[0].Spec.OperationTemplate.Spec
}

func (w *world) tickAddon() *operation {
	w.acted[wordTwoPolicies] = true
	return w.start(addon, w.addonSpec)
}

func (w *world) addonStatus(composite *cluster.Object) map[string]any {
	if !w.twoPolicies {
		return nil
	}
	return map[string]any{addon: addonOf(composite)}
}

func (w *world) addonHasSlots() bool {
	return w.twoPolicies && len(w.fleetOf(addon).Status.Slots) > 0
}

func (w *world) addonRecord(name string) *v1alpha1.MaintenanceRecord {
	return w.recordUnder(addon, name)
}

// checkTurn makes sure that a policy does not change an instance between the other's write and the end of the other's run.
func (w *world) checkTurn(op *operation, name string) {
	own, rival := w.record(name), w.addonRecord(name)
	if op.policy == addon {
		own, rival = rival, own
	}
	uid, run := w.service(name).instance.GetUID(), own.Status.Run
	if run == nil || w.forged[uid] || rival.Spec.Instance.UID != uid {
		return
	}
	w.changing[run.ID] = true
	if len(rival.Status.History) > 0 {
		w.reached[reachedTurns]++
	}
	w.require(15, rival.Status.Run == nil || !w.changing[rival.Status.Run.ID],
		"policy %s changes %s in the middle of a change by the other", op.policy, name)
	if failure := rival.Status.Failure; failure != nil && isPlanned(run.Kind) && run.Phase == v1alpha1.PhaseApplying {
		// The other policy's failure is a matter of health, so a hotfix that skips Health passes it.
		w.require(15, run.StartedAt.Sub(failure.At.Time) <= maxLag+maxSlow+2*w.setBack || w.skipped(run, v1alpha1.GateHealth),
			"policy %s upgrades %s, which the other has left Failed", op.policy, name)
	}
}

// addonIsBehind says what the second policy has yet to do.
func (w *world) addonIsBehind(name string) string {
	s, has := w.addonRecord(name).Status, addonOf(w.instance(name))
	if has == addonRelease(len(w.rules.versions)) && s.Run == nil || w.rejected[name] && !w.related ||
		s.Reason == v1alpha1.ReasonInvalidWindow {
		return ""
	}
	return fmt.Sprintf("the addon of %s is on %s, %s %s: %s", name, has, s.Phase, s.Reason, s.Message)
}

// noteAddonStamp forgets what only our stamp could tell. An instance has one stamp, and docs/promises.md lists that as an exception.
func (w *world) noteAddonStamp(write *cluster.Object) {
	if cluster.TypeOf(write) != redis {
		return
	}
	w.addonStamps[stampOn(write)] = true
	if uid := w.view(write).GetUID(); w.needsStamp[uid] && !w.related {
		w.overwritten[uid] = true
	}
}

func (w *world) addonHasWork(instance *cluster.Object) bool {
	return w.addonIsBehind(instance.GetName()) != ""
}
