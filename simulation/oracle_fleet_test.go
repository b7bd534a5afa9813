package simulation_test

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

func holdsSlot(fleet v1alpha1.FleetStatus, run string) bool {
	return slices.ContainsFunc(fleet.Slots, func(s v1alpha1.Slot) bool { return s.ID == run })
}

// comesAlong is true of the slot of a run that was in flight when the policy got its new name.
// It stays whatever the budget and the halts, because it passed those gates under the old name.
func (w *world) comesAlong(slot v1alpha1.Slot) bool {
	return w.formerName != "" && holdsSlot(w.fleetOf(w.formerName).Status, slot.ID) && w.begun[slot.ID] && !w.ended[slot.ID]
}

func (w *world) checkFleet(op *operation, before, after v1alpha1.FleetStatus) {
	for _, slot := range after.Slots {
		if holdsSlot(before, slot.ID) || w.comesAlong(slot) {
			continue
		}
		w.require(5, len(after.Slots) <= op.rules.budget,
			"a slot is granted as one of %d, with a budget of %d", len(after.Slots), op.rules.budget)
		if isPlanned(slot.Kind) {
			w.checkGrant(slot, after)
			w.checkPairGrant(slot, after)
		}
		if slot.Kind == v1alpha1.RunUpgrade {
			w.checkPlaces(op, slot, before, after)
			w.checkApproved(op, slot)
		}
	}
	for _, slot := range before.Slots {
		if !holdsSlot(after, slot.ID) {
			w.checkRelease(op, slot)
		}
	}
	for _, request := range after.Requests[min(len(before.Requests), len(after.Requests)):] {
		if version := w.withdraws[request.Name]; version != "" && !slices.Contains(op.rules.dropped, version) {
			w.halted[target{version: version}] = failure{started: request.StoredAt.Time}
		}
	}
	w.checkFailures(op, after)
	w.checkNamesWho(after)
	w.checkFunctionNews(before, after)
	// A failure that the fleet has listed halts its target even when the instance is gone.
	for _, t := range after.Targets {
		for _, listed := range t.Failures {
			w.listed[listed.Run] = true
		}
	}
}

// checkRelease makes sure that an upgrade whose change is on the instance keeps its slot until its end, even if its record is lost.
func (w *world) checkRelease(op *operation, slot v1alpha1.Slot) {
	_, name := names.Split(slot.Instance)
	uid, stamp := w.currentUID(slot.UID), slot.ID+"/forward"
	shows := func(s service) bool {
		// An instance that is being deleted uses no slot.
		return s.instance != nil && s.instance.GetUID() == uid && s.instance.GetDeletionTimestamp() == nil &&
			(!w.related || !isMissing(s.versioned)) &&
			stampOn(s.versioned) == stamp && w.versionOf(s.versioned) == versionIn(slot.To)
	}
	w.require(5, w.ended[slot.ID] || w.stampIsLost(uid) || !shows(op.seen[name]) || !shows(w.service(name)),
		"%s loses its slot, although nothing has verified its change to %s", name, versionIn(slot.To))
}

func (w *world) checkGrant(slot v1alpha1.Slot, fleet v1alpha1.FleetStatus) {
	exists := func(uid types.UID) bool {
		return slices.ContainsFunc(w.live(), func(o *cluster.Object) bool { return o.GetUID() == uid })
	}
	w.require(8, !slices.ContainsFunc(w.witnesses, func(uid types.UID) bool { return exists(uid) && !w.stampIsLost(uid) }),
		"%s gets a slot although the fleet's status was lost", slot.Instance)
	for t, failed := range w.halted {
		_, slotLost := w.lostRuns[failed.run]
		// The fleet waits for the end of a run only through its slot. If that was lost, a tick may grant before it sees the failure.
		justEnded := slotLost && w.now.Sub(failed.stored) <= maxLag+maxSlow
		remembered := t.instance == "" || w.listed[failed.run] && !w.haltsNeedTheirInstance ||
			exists(t.instance) && (!w.needsStamp[t.instance] || !w.stampIsLost(t.instance))
		w.require(8, t.version != targetIn(slot.To) || !remembered || justEnded || holdsSlot(fleet, failed.run) ||
			w.excused(failed, w.resumed[t.version]),
			"%s gets a slot for %s, which is halted", slot.Instance, targetIn(slot.To))
	}
}

// checkApproved makes sure that the last wave takes only what a person has approved.
func (w *world) checkApproved(op *operation, slot v1alpha1.Slot) {
	_, name := names.Split(slot.Instance)
	to := versionIn(slot.To)
	needed := w.approved && (!op.rules.waves || name != w.instances[0]) && (!op.rules.majorWaits || to == pendingMajor)
	w.require(1, !needed || w.approvals[to] || slices.Contains(w.skips[slot.RequestedBy], v1alpha1.GateWaves),
		"%s gets a slot for %s without approval", name, to)
}
