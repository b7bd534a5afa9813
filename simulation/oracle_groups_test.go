package simulation_test

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// This file has the guarantee that two planned runs never overlap in one group of a calendar.

const reachedAfterOther = "a run that followed another policy's in its group"

// isUnderWay is also true of a change whose record is lost, for as long as it has its slot.
func (w *world) isUnderWay(r *knownRun) bool {
	if !r.ended.IsZero() {
		return false
	}
	instance, record := w.instanceUnder(r.policy, r.tenant), w.recordUnder(r.policy, r.tenant)
	if instance == nil || instance.GetUID() != w.currentUID(r.uid) || r.policy == w.formerName && w.leftByFormerPolicy(record, instance) {
		return false
	}
	return record.Status.Run != nil && record.Status.Run.ID == r.ID || r.wrote && holdsSlot(w.fleetOf(r.policy).Status, r.ID)
}

// releaseOrphans takes a run out of its groups if its policy is gone, and no other has taken it over by its deadline.
func (w *world) releaseOrphans(op *operation) {
	for _, r := range w.runs {
		record := convert[v1alpha1.MaintenanceRecord](w, op.seen[r.tenant].record)
		if run := record.Status.Run; record.Spec.Policy == w.formerName && run != nil && run.ID == r.ID && op.decided.After(run.Deadline.Time) {
			r.bound = nil
			clear(r.shown)
		}
	}
}

// shownRuns has the runs that are under way, each with the groups in which its policy had found it by a time.
func (w *world) shownRuns(by time.Time) map[*knownRun][]string {
	shown := map[*knownRun][]string{}
	for _, r := range w.runs {
		if !w.isUnderWay(r) {
			continue
		}
		for group, since := range r.shown {
			if !since.After(by) {
				shown[r] = append(shown[r], group)
			}
		}
	}
	return shown
}

// common is the first group that two lists share. It is empty if there is none.
func common(ours, theirs []string) string {
	if at := slices.IndexFunc(ours, func(group string) bool { return slices.Contains(theirs, group) }); at >= 0 {
		return ours[at]
	}
	return ""
}

// checkTakesItsTurn judges the start of a planned run. Another planned run counts as it truly is, however late the write has landed.
func (w *world) checkTakesItsTurn(op *operation, r *knownRun) {
	if w.skipped(r.Run, v1alpha1.GateSpread) {
		return
	}
	// Only its slot keeps the group for a start that is on its way.
	if !w.lostRuns[r.ID].surprised {
		r.bound = op.sight.groupsOf(op.policy, r.tenant)
	}
	w.checkAlone(op, r, "starts")
	if slices.ContainsFunc(w.runs, func(other *knownRun) bool {
		return other.policy != r.policy && other.wrote && common(r.bound, other.bound) != ""
	}) {
		w.reached[reachedAfterOther]++
	}
}

func (w *world) checkWritesAlone(op *operation, r *knownRun) {
	if !w.skipped(r.Run, v1alpha1.GateSpread) {
		w.checkAlone(op, r, "writes")
	}
}

// checkAlone counts a run that has waited for no turn, such as a rollback, only once the Operation could know of it.
func (w *world) checkAlone(op *operation, r *knownRun, does string) {
	groups := op.sight.groupsOf(op.policy, r.tenant)
	for _, other := range w.runs {
		if other == r || !w.isUnderWay(other) {
			continue
		}
		group := common(groups, op.sight.underWay[other])
		if group == "" {
			group = common(r.bound, other.bound)
		}
		w.require(5, group == "", "%s %s on %s while %s has a run of the kind %s on %s, and both are in %q",
			op.policy, does, r.tenant, other.policy, other.Kind, other.tenant, group)
	}
}
