package simulation_test

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const (
	reachedInconclusive = "an inconclusive run"
	reachedSatOut       = "a run that has sat out an outage"
	longestOutage       = 6 * time.Hour
)

// sawIll tells whether an Operation had evidence that an instance is not well.
func (w *world) sawIll(op *operation, name string) bool {
	seen := op.seen[name]
	return !isReady(seen.running) || op.rates[name] == highRate || cluster.Field(seen.running, "status", "serving") == false || w.smokeFailed[name]
}

// sawBlackout tells whether an Operation's cache had all services down, among them three that were well and that nothing else explains.
// One that has lasted for hours may have timed out.
func (w *world) sawBlackout(op *operation) bool {
	if last := op.fleet.Status.Outage; last != nil && (last.TimedOut || op.decided.Sub(last.Since.Time) >= longestOutage) {
		return false
	}
	plain := 0
	for name, seen := range op.seen {
		if seen.instance == nil {
			continue
		}
		record := convert[v1alpha1.MaintenanceRecord](w, seen.record)
		s := record.Status
		if isReady(seen.running) {
			return false
		}
		if other := w.addonRecord(name).Status; other.Run != nil || other.Failure != nil {
			continue // The other policy's run or failure may explain it, even before that run's write.
		}
		if record.Spec.Instance.UID == seen.instance.GetUID() && s.Run == nil && s.Failure == nil && !s.NotYetHealthy && len(s.History) == 0 &&
			len(seen.instance.GetAnnotations()) == 0 && !isStopped(seen.instance) &&
			s.Version.Current == w.versionOf(seen.instance) && isCurrent(seen.running) {
			plain++
		}
	}
	// Fewer controls cannot show an outage, so the release may then be blamed.
	return plain >= 3 && !op.rules.naive && op.fleet.Status.Counts.Instances > 3
}

// checkBlamed makes sure that a release is blamed only on evidence that it is ill, and never in an outage.
func (w *world) checkBlamed(op *operation, name, what string) {
	if w.judged || w.hooked {
		w.require(12, w.sawIll(op, name), "%s %s without evidence that it is unhealthy", name, what)
	}
	if w.judged {
		w.require(12, !w.sawBlackout(op), "%s %s in an outage", name, what)
	}
}

// checkVerdict judges a write that takes an upgrade, or a change of settings, out of its verification.
func (w *world) checkVerdict(op *operation, was *v1alpha1.Run, record *v1alpha1.MaintenanceRecord) {
	s, name := record.Status, record.Spec.Instance.Name
	if was.Kind != v1alpha1.RunUpgrade && was.Kind != v1alpha1.RunReconfigure || was.Phase != v1alpha1.PhaseVerifying {
		return
	}
	if s.Run != nil && s.Run.ID == was.ID {
		// A run with Finally hooks gets its verdict before it ends.
		switch ending := s.Run.Ending; {
		case was.Ending == nil && ending != nil && ending.Outcome == v1alpha1.OutcomeFailed && !s.Run.Inconclusive:
			w.checkBlamed(op, name, "fails")
		// A drained instance has no metrics, so its run must judge them at its very end.
		case was.Stage == "" && s.Run.Stage == "AfterHooks" && !w.drains(was):
			w.checkPassed(op, was, record)
		case s.Run.Phase == v1alpha1.PhaseRollingBack:
			w.checkBlamed(op, name, "is rolled back")
		case s.Run.Outages > was.Outages:
			w.reached[reachedSatOut]++
		}
		return
	}
	switch ended := s.History[0]; {
	case ended.Inconclusive:
		w.reached[reachedInconclusive]++
		w.inconclusive[ended.ID] = true
		w.noteIdleJob(ended)
	case was.Stage == "Undraining" && saysHookFailed(s): // It may still be drained, so its metrics prove nothing.
	case ended.Outcome == v1alpha1.OutcomeSucceeded && w.drains(was):
		w.checkPassed(op, was, record)
	case was.Ending != nil, was.Stage == "AfterHooks":
	case ended.Outcome == v1alpha1.OutcomeFailed:
		w.checkBlamed(op, name, "fails")
	case ended.Outcome == v1alpha1.OutcomeSucceeded:
		w.checkPassed(op, was, record)
	}
}

func (w *world) drains(run *v1alpha1.Run) bool {
	return w.hooked && !w.skipped(run, v1alpha1.GateHooks)
}

// checkPassed judges the metrics on which a verification has passed.
func (w *world) checkPassed(op *operation, was *v1alpha1.Run, record *v1alpha1.MaintenanceRecord) {
	if !op.rules.judged || was.RecordLost || w.skipped(was, v1alpha1.GateHealth) {
		return
	}
	if len(was.Before) == 0 && w.edited[record.Spec.Instance.UID] {
		return // Someone else made the change before its baseline was stored. The run's note says so.
	}
	name := record.Spec.Instance.Name
	rate, known := op.rates[name]
	// An upgrade that began in a brownout may keep that rate.
	w.require(7, known && (rate == usualRate || was.Before[0].Value != "0.01"), "%s succeeds without a good error rate", name)
	// The true time counts too, because the clock may have been set back since the write.
	written, landed := w.landed[was.ID+"/forward"]
	if was.Kind == v1alpha1.RunExternal {
		written, landed = w.begunAt[was.ID], true
	}
	w.require(7, op.decided.Sub(was.WrittenAt.Time) >= settle || landed && op.read.Sub(written) >= settle,
		"%s succeeds before its metrics have settled", name)
}

// checkFailures judges the failures that a write adds to the fleet.
func (w *world) checkFailures(op *operation, after v1alpha1.FleetStatus) {
	for _, t := range after.Targets {
		for _, f := range t.Failures {
			_, name := names.Split(f.Instance)
			w.require(16, !w.reconfigures[f.Run], "the settings of %s are held against %s", name, t.Target)
			if !w.listed[f.Run] {
				w.checkCause(op, f.Run, "counts against its target")
				w.checkNotWatched(f)
			}
			if u := w.upgradeBy(f.Run); u != nil && !u.succeeded.IsZero() && w.crashesAfter[u.version] > 0 {
				w.reached[reachedLateCrash]++
			}
			switch record := convert[v1alpha1.MaintenanceRecord](w, op.seen[name].record); {
			case w.listed[f.Run]:
			case f.Cause == "":
				w.require(12, !w.inconclusive[f.Run], "the inconclusive run of %s is held against %s", name, t.Target)
			case f.InSoak && len(record.Status.UnhealthySpells) < 3 && record.Status.Failure == nil:
				w.checkBlamed(op, name, "fails its soak")
			}
		}
	}
}

// checkPlaces makes sure that an inconclusive instance keeps its place from the upgrades of others to its target, for one timeout.
func (w *world) checkPlaces(op *operation, granted v1alpha1.Slot, before, fleet v1alpha1.FleetStatus) {
	taken := 0
	for _, slot := range fleet.Slots {
		// The same tick may give the kept place to an upgrade to another target.
		if holdsSlot(before, slot.ID) || versionIn(slot.To) == versionIn(granted.To) {
			taken++
		}
	}
	for name, seen := range op.seen {
		record := convert[v1alpha1.MaintenanceRecord](w, seen.record)
		if failure := record.Status.Failure; failure == nil || failure.Reason != v1alpha1.ReasonInconclusive || seen.instance == nil {
			continue
		}
		if history := record.Status.History; len(history) > 0 && isUpkeep(history[0].Kind) {
			continue // What is in doubt is a setting or a task, and not the release before it.
		}
		// An instance that is stopped keeps no place, and none keeps one from another target. Neither can spread the release in doubt.
		if last := record.Status.LastChange; last == nil || versionIn(last.To) != versionIn(granted.To) || isStopped(seen.instance) ||
			op.decided.Sub(record.Status.Failure.At.Time) >= op.rules.timeout() {
			continue
		}
		if versionIn(v1alpha1.Values{Version: record.Status.Version.Current, Revision: record.Status.Revision.Current}) != w.versionOf(cmp.Or(seen.versioned, seen.instance)) {
			continue // Someone has replaced the change that was in doubt.
		}
		hasSlot := slices.ContainsFunc(fleet.Slots, func(s v1alpha1.Slot) bool { return s.Instance == names.Key(name, name) })
		if !hasSlot && record.Spec.Instance.UID == seen.instance.GetUID() && len(op.fleet.Spec.Retry) == 0 {
			taken++
		}
	}
	_, name := names.Split(granted.Instance)
	own := convert[v1alpha1.MaintenanceRecord](w, op.seen[name].record).Status.Failure
	w.require(5, taken <= op.rules.budget || own != nil, "%s gets a slot, although inconclusive instances take the budget", name)
}
