package simulation_test

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file reads fleets and records as kstatus and kubectl wait do, and holds that against the runs and the servers.

// verdictOn is empty for an object whose conditions are not of its generation.
func (w *world) verdictOn(before, after *cluster.Object, mustBeCurrent bool) kstatus.Status {
	if cluster.ObservedGeneration(after) != after.GetGeneration() {
		// An object from a dump may need two writes, if it already has the number of its next generation.
		twice := before != nil && cluster.ObservedGeneration(before) == before.GetGeneration()+1
		w.require(11, !mustBeCurrent || twice, "%s %s has generation %d, and conditions of %d",
			after.GetKind(), after.GetName(), after.GetGeneration(), cluster.ObservedGeneration(after))
		return ""
	}
	for _, kind := range cluster.ConditionTypes(after) {
		now, _ := cluster.ConditionOf(after, kind)
		if before == nil {
			continue
		}
		was, had := cluster.ConditionOf(before, kind)
		w.require(3, !had || was.Status != now.Status || was.LastTransition.Equal(now.LastTransition),
			"%s of %s is dated anew, although it is still %s", kind, after.GetName(), now.Status)
	}
	return must(kstatus.Compute(after)).Status
}

func (w *world) checkRecordConditions(op *operation, before, after *cluster.Object) {
	record, verdict := convert[v1alpha1.MaintenanceRecord](w, after), w.verdictOn(before, after, true)
	s, name := record.Status, record.Spec.Instance.Name
	if verdict == "" || s.Run != nil && s.Run.Kind == v1alpha1.RunBackup {
		return
	}
	upToDate := meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionUpToDate)
	w.require(13, !upToDate || s.Run == nil && s.Failure == nil && s.Version.Target+s.Revision.Target == "",
		"%s has the condition UpToDate, with something still to do", name)
	if server := w.server(record.Spec.Instance.UID); upToDate && server != nil && always(server.seenBy(op), spell.looksDown) {
		unsure := s.Reason == v1alpha1.ReasonHealthUnknown || s.Reason == v1alpha1.ReasonUnknownInSoak
		w.require(13, verdict != kstatus.CurrentStatus || unsure,
			"%s is Current and up to date, but in truth it is %s", name, server.present().state)
	}
	switch {
	case s.Run != nil && s.Run.CalledOff == nil:
		w.require(11, verdict != kstatus.CurrentStatus, "%s is Current in the middle of a run", name)
	case s.Phase == v1alpha1.PhaseFailed, slices.ContainsFunc(s.Blocked, func(b v1alpha1.BlockedTarget) bool { return b.Reason == s.Reason }):
		w.require(11, verdict == kstatus.FailedStatus, "%s is %s, although it needs a person for %s", name, verdict, s.Reason)
	case s.NextWindow != nil && s.Reason == v1alpha1.ReasonWindowClosed, s.Reason == "", s.Reason == v1alpha1.ReasonEarlierWave,
		s.Reason == v1alpha1.ReasonResting:
		w.require(11, verdict == kstatus.CurrentStatus, "%s is %s, although it only waits", name, verdict)
	}
}

func (w *world) checkFleetConditions(op *operation, before, after *cluster.Object) {
	isTick := op.output.Ledger != nil
	verdict, s := w.verdictOn(before, after, isTick), convert[v1alpha1.MaintenanceFleet](w, after).Status
	if !isTick || verdict == "" {
		return
	}
	changing := slices.ContainsFunc(s.Slots, func(slot v1alpha1.Slot) bool { return slot.Kind != v1alpha1.RunBackup })
	w.require(18, verdict != kstatus.CurrentStatus || !changing, "the fleet is Current with a run under way")
	w.require(18, verdict == kstatus.FailedStatus || s.Counts.Failed == 0 && s.Reason != v1alpha1.ReasonRolloutHalted,
		"the fleet is %s, with %d failed instances and the reason %q", verdict, s.Counts.Failed, s.Reason)
	w.require(18, verdict != kstatus.FailedStatus || s.Reason != "" || s.Counts.Failed+s.Counts.InFlight > 0,
		"the fleet is Failed for no reason")
	w.require(13, !meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionUpToDate) || s.Counts.Waiting+s.Counts.Failed == 0,
		"the fleet has the condition UpToDate, with %+v", s.Counts)
}
