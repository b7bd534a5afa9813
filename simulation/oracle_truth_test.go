package simulation_test

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has what a user would check. It compares what really runs with what a record and the fleet say, and reads none of their evidence.

const (
	reachedLateArrival = "a run that ended before its change had arrived"
	reachedSecond      = "an upgrade after the canary's soak"
	reachedLateCrash   = "a release that failed after its run had succeeded"
	reachedSaysDown    = "an instance that is up to date, and says that it is down"
)

// truthFacts are what the oracle knows of our upgrades, to hold against the servers' lives.
type truthFacts struct {
	// upgrades are those whose write has landed, in order.
	upgrades []*upgrade
	// passedBy has the attempt that last passed a run's verification, and landed the true time of the first write with each stamp.
	passedBy map[string]*operation
	landed   map[string]time.Time
	// For the rates: the runs that have succeeded, those that should not have, and the instances that were down, and bare.
	successes, falseSuccesses int
	wasDown, wasBare          map[types.UID]bool
}

type upgrade struct {
	run, instance, from, version string
	uid                          types.UID
	written, succeeded           time.Time
	// accepted is when a person's retry made up for the evidence that its run lacked.
	accepted time.Time
	// judged is true once its record has blamed the release, and troubled if a Job or the weather gave cause for that.
	judged, troubled bool
	// spent is true once someone has taken the instance out of the rollout, or a person has let the rollout go on.
	// Another canary may then take the release.
	spent bool
	// unchanged is true if an unchanged hotfix has asked for it.
	unchanged bool
}

func (w *world) upgradeBy(run string) *upgrade {
	if at := slices.IndexFunc(w.upgrades, func(u *upgrade) bool { return u.run == run }); at >= 0 {
		return w.upgrades[at]
	}
	return nil
}

// eachUpgrade marks the upgrades of the instances that are named.
func (w *world) eachUpgrade(mark func(*upgrade), names ...string) {
	for _, u := range w.upgrades {
		if slices.Contains(names, u.instance) {
			mark(u)
		}
	}
}

func spend(u *upgrade)   { u.spent = true }
func trouble(u *upgrade) { u.troubled = true }

// checkSuccess makes sure that no run succeeds unless the service runs the target and works.
// A run that ends among its hooks is judged by when its verification passed.
// Later ill health is a matter for the watch. That does not hold once an After hook has run, as afterJob notes.
func (w *world) checkSuccess(op *operation, record *v1alpha1.MaintenanceRecord, run *v1alpha1.Run, version string) {
	name, s := record.Spec.Instance.Name, w.server(record.Spec.Instance.UID)
	if u := w.upgradeBy(run.ID); u != nil && u.version == version {
		u.succeeded = w.now
	}
	if passed := w.passedBy[run.ID]; passed != nil && hasPassed(run) {
		op = passed
	}
	truly := slices.ContainsFunc(s.seenBy(op), func(one spell) bool { return one.runs == version && one.works() })
	if w.successes++; !truly {
		w.falseSuccesses++
	}
	// To a policy that does not read the version, a service that comes back for another reason seems to have taken the change.
	w.require(7, truly || s.cameBackEarly && op.rules.proof == "",
		"the run of %s to %s succeeds, but in truth it runs %s and is %s", name, version, s.present().runs, s.present().state)
}

// hasPassed is true in the stages of hooks that follow a verification which has passed.
func hasPassed(run *v1alpha1.Run) bool { return run.Stage == "AfterHooks" || run.Stage == "Undraining" }

// checkCause makes sure that no good release is rolled back or halted.
// Nobody can tell a release from another cause, so it may be blamed for an illness since the write, and for a restart that its run's deadline meets.
func (w *world) checkCause(op *operation, run, what string) {
	u := w.upgradeBy(run)
	if u == nil || u.judged {
		return
	}
	u.judged = true
	s := w.server(u.uid)
	mayBeItsFault := func(one spell) bool { return one.isIll() && (!one.bySetting || !one.from.After(u.written)) }
	harmed := !w.ended[run] && slices.ContainsFunc(s.seenBy(op), spell.looksHarmed) ||
		slices.ContainsFunc(s.during(u.written.Add(-maxLag-maxSlow), op.read), mayBeItsFault)
	// By the policy's own rule, a revert counts against a release.
	w.require(16, w.isBad(u.version) || harmed || u.troubled || w.edited[w.currentUID(u.uid)] || w.forged[w.currentUID(u.uid)],
		"%s %s, although %s is good and nothing has happened to the service", u.instance, what, u.version)
}

// checkSpread makes sure that a release goes beyond the first wave, or the first instance, only once it has really worked for a soak.
// So one that fails within that soak never does, unless the first wave has left it for a newer one by then.
func (w *world) checkSpread(op *operation, name string, uid types.UID, run *v1alpha1.Run) {
	to := versionIn(run.To)
	inFirstWave := op.rules.waves && name == w.instances[0]
	ahead := slices.IndexFunc(w.upgrades, func(u *upgrade) bool { return u.version == to && u.instance != name && !u.spent })
	passesCanary := atTenantsTime(run) && !op.rules.waves
	if ahead >= 0 && !op.rules.atOnce && !inFirstWave && !passesCanary && !w.skipped(run, v1alpha1.GateWaves) {
		worked := w.longestRunOf(to, op.rules.waves)
		// Jumps of the clock can cut a soak short, by 40 minutes at most.
		soak := w.soakOf(op, w.upgrades[ahead]) - 2*w.setBack
		w.require(17, worked >= soak || w.soakedOnTrust(to, soak),
			"%s takes %s after %s, although it has worked for only %s anywhere", name, to, w.upgrades[ahead].instance, worked)
		w.reached[reachedSecond]++
	}
	if !w.isUnchanged(run.RequestedBy) {
		w.eachUpgrade(spend, name) // It can no longer prove an earlier release.
	}
	// A sleeping instance that a hotfix has written can prove nothing, so another canary may take the release.
	w.upgrades = append(w.upgrades, &upgrade{run: run.ID, instance: name, from: versionIn(run.From), version: to, uid: uid, written: w.now,
		troubled: w.brownout, spent: w.skipped(run, v1alpha1.GateWaves) || w.isAsleep(name), unchanged: w.isUnchanged(run.RequestedBy)})
	if w.gitAfter > 0 {
		w.server(uid).revertsAt = w.now.Add(w.gitAfter)
	}
}

// soakedOnTrust is true if a person has vouched that an instance has a release, and that instance has then worked for a soak.
func (w *world) soakedOnTrust(release string, soak time.Duration) bool {
	return slices.ContainsFunc(w.upgrades, func(u *upgrade) bool {
		if u.version != release || u.accepted.IsZero() {
			return false
		}
		var since time.Time
		for _, one := range append(w.server(u.uid).during(u.accepted, w.now), spell{from: w.now}) {
			switch {
			case !since.IsZero() && one.from.Sub(since) >= soak && one.from.Sub(u.accepted) >= soak:
				return true
			case !one.works():
				since = time.Time{}
			case since.IsZero():
				since = one.from
			}
		}
		return false
	})
}

// soakOf is the soak that a release needs. It is cut short only for an exposed instance that can move.
func (w *world) soakOf(op *operation, first *upgrade) time.Duration {
	exposed := func(one spell) bool { return one.runs == "latest" || numberOf(one.runs) <= firstRelease }
	for uid, s := range w.servers {
		away := slices.ContainsFunc(w.instances, func(name string) bool {
			return w.weeks && w.vices[name] == staysAway && w.service(name).instance.GetUID() == uid && w.record(name).Status.Run == nil
		})
		if w.advised && !away && slices.ContainsFunc(s.during(first.written.Add(-maxLag-maxSlow), w.now), exposed) {
			return hurriedSoak
		}
	}
	return op.rules.firstSoak()
}

// longestRunOf is the most time for which one service has worked on a release.
// The member of the first wave may go on to a newer one in its soak.
func (w *world) longestRunOf(release string, waves bool) (longest time.Duration) {
	for _, s := range w.servers {
		var worked time.Duration
		orNewer := waves && s.name == w.instances[0]
		for i, one := range s.life {
			until := w.now
			if i+1 < len(s.life) {
				until = s.life[i+1].from
			}
			newer := orNewer && worked > 0 && one.inEffect != "latest" && numberOf(one.inEffect) > numberOf(release)
			if (one.inEffect == release || newer) && one.works() {
				worked += until.Sub(one.from)
			}
		}
		longest = max(longest, worked)
	}
	return longest
}

// checkNotBare makes sure that no instance that is down reads as a bare UpToDate. Its status must show that it is down.
func (w *world) checkNotBare(op *operation, record *v1alpha1.MaintenanceRecord) {
	uid, status := record.Spec.Instance.UID, record.Status
	s := w.server(uid)
	if s == nil || !always(s.seenBy(op), spell.looksDown) {
		return
	}
	w.wasDown[uid] = true
	if status.Phase == v1alpha1.PhaseUpToDate {
		w.wasBare[uid] = w.wasBare[uid] || status.Reason == ""
		w.require(13, status.Reason != "", "%s is a bare UpToDate, but in truth it is %s", record.Spec.Instance.Name, s.present().state)
		w.reached[reachedSaysDown]++
	}
}

// checkNothingHigher makes sure that no instance is a bare UpToDate while the source lists a higher version.
// What Git does not ask for is not on offer.
func (w *world) checkNothingHigher(op *operation, record *v1alpha1.MaintenanceRecord) {
	s, listed := record.Status, op.rules.listed(w.shape)
	// The record of an instance that has just got a slot is written by the next Operation, which starts its run.
	granted := slices.ContainsFunc(w.fleet().Status.Slots, func(slot v1alpha1.Slot) bool {
		return slot.UID == record.Spec.Instance.UID && !holdsSlot(op.fleet.Status, slot.ID)
	})
	if s.Phase != v1alpha1.PhaseUpToDate || s.Reason != "" || w.revisions || w.noRelease || granted || putsOffFleet(op) {
		return
	}
	seen := op.seen[record.Spec.Instance.Name]
	has, highest := w.versionOf(seen.versioned), listed[len(listed)-1]
	if w.desired {
		highest = desiredOf(seen.instance)
	}
	w.require(13, has != "latest" && numberOf(has) >= numberOf(highest),
		"%s is a bare UpToDate on %s, although there is %s", record.Spec.Instance.Name, has, highest)
}

// checkTick judges the records that a tick has had no reason to write. It must have had the latest of them, and a policy that it can read.
func (w *world) checkTick(op *operation) {
	if op.policy != w.policyName || op.output.Idle || op.rules.invalid {
		return
	}
	for _, name := range w.instances {
		if seen, live := op.seen[name], w.service(name); seen.instance != nil && seen.record != nil && live.record != nil &&
			seen.record.GetResourceVersion() == live.record.GetResourceVersion() && w.record(name).Spec.Instance.UID == seen.instance.GetUID() &&
			!w.leftToNextTick(op, w.record(name)) && !doubts(op, w.record(name)) {
			w.checkNotBare(op, w.record(name))
			w.checkNothingHigher(op, w.record(name))
			w.checkPending(op, w.record(name))
		}
	}
}

// leftToNextTick is true of a record that a tick must not write: one that an unfinished tick, which may be this one, has written,
// and one of the former policy, while the new one stores its fleet.
func (w *world) leftToNextTick(op *operation, record *v1alpha1.MaintenanceRecord) bool {
	return slices.Contains(op.writtenBefore, record.Name) || record.Spec.Policy != op.policy && sendsFleet(op)
}

func fleetKey(op *operation) string { return v1alpha1.KindFleet + " " + op.policy }

func sendsFleet(op *operation) bool {
	return op.output.Ledger != nil && slices.Contains(op.output.Ledger.Sent, fleetKey(op))
}

// putsOffFleet is true of a tick that backs off from the fleet after a lost race, so that the slots which it grants are not stored.
func putsOffFleet(op *operation) bool {
	if op.output.Ledger == nil {
		return false
	}
	failed := op.output.Ledger.FailedWrites[fleetKey(op)]
	return op.decided.Before(failed.Until) && !failed.Refused
}

// doubts is true of a tick that may put off the write to a record, because an earlier tick may have failed over it.
// A later tick writes it.
func doubts(op *operation, record *v1alpha1.MaintenanceRecord) bool {
	if op.output.Ledger == nil {
		return false
	}
	key := v1alpha1.KindRecord + " " + names.Key(record.Namespace, names.Record(op.policy, record.Spec.Instance.Name))
	_, failed := op.output.Ledger.FailedWrites[key]
	return failed || op.output.Ledger.Suspects[key] > 0
}

// checkTruth judges a write to a record.
func (w *world) checkTruth(op *operation, before, after *v1alpha1.MaintenanceRecord) {
	w.checkNotBare(op, after)
	was, s := before.Status.Run, after.Status
	if failure := before.Status.Failure; failure != nil && s.Failure == nil && len(s.History) > 0 {
		retried := w.retried[after.Spec.Instance.Name]
		if u := w.upgradeBy(s.History[0].ID); u != nil && failure.AwaitsArrival && !retried.Before(failure.At.Time) {
			u.accepted = op.read
		}
	}
	if was == nil || was.Ending != nil || before.Spec.Instance.UID != after.Spec.Instance.UID {
		return
	}
	if s.Run != nil && hasPassed(s.Run) && !hasPassed(was) {
		w.passedBy[s.Run.ID] = new(*op)
	}
	// A run with Finally hooks gets its verdict before it ends.
	var outcome v1alpha1.Outcome
	var inconclusive bool
	switch goesOn := s.Run != nil && s.Run.ID == was.ID; {
	case goesOn && s.Run.Ending != nil:
		outcome, inconclusive = s.Run.Ending.Outcome, s.Run.Inconclusive
	case goesOn && s.Run.Phase == v1alpha1.PhaseRollingBack:
		w.checkCause(op, was.ID, "is rolled back")
	case !goesOn && len(s.History) > 0:
		outcome, inconclusive = s.History[0].Outcome, s.History[0].Inconclusive
	}
	switch {
	case plan.IsUpkeep(was.To):
		w.checkUpkeepVerdict(op, after, was, outcome)
	case was.Kind == v1alpha1.RunRestore, was.Kind == v1alpha1.RunBackup, w.isSide(was.To):
	case outcome == v1alpha1.OutcomeSucceeded:
		w.checkSuccess(op, after, was, versionIn(was.To))
	case outcome == v1alpha1.OutcomeRolledBack:
		w.checkSuccess(op, after, was, versionIn(was.From))
	case outcome == v1alpha1.OutcomeFailed && !inconclusive:
		w.checkCause(op, was.ID, "fails")
	case inconclusive && w.server(after.Spec.Instance.UID).changing():
		w.reached[reachedLateArrival]++
	}
}
