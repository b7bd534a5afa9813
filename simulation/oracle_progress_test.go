package simulation_test

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has promise 18, which is checked in the weeks.

const (
	reachedWeeks  = "weeks in which all without trouble got their fixes"
	reachedMended = "a fleet that named the troublemaker that held it"
)

// progress has the times from which fixes are owed.
type progress struct {
	// published is keyed by the number of a release, and desiredSince by the name of an instance.
	published    map[int]time.Time
	desiredSince map[string]time.Time
	// silentSince is when the fleet last had a run, a rehearsal or a reason.
	silentSince time.Time
}

func newProgress() progress {
	return progress{published: map[int]time.Time{}, desiredSince: map[string]time.Time{}}
}

// longestWait is the most that one wait for a window lasts, with the tick that notices its end.
func (w *weeks) longestWait() time.Duration {
	if w.rules.mornings {
		return 18*time.Hour + longestStep
	}
	return longestStep
}

// oneRound is the most that one change takes to cross a fleet without trouble:
//
//	notice + soak + (stages × the wait for a window) + (instances × one turn) + the wait for an approval
//
// The stages are the first wave or the canary, the rest, and the primaries. A turn has the timeouts of a run, and of its rehearsal.
func (w *weeks) oneRound() time.Duration {
	stages, turn := 2+countTrue(w.paired), backupTimeout+2*w.rules.timeout()+w.rules.stableFor()
	turn = turn*time.Duration(1+countTrue(w.rehearsed)) + 3*hookTimeout*time.Duration(countTrue(w.hooked))
	round := notice + w.rules.firstSoak() + time.Duration(stages)*w.longestWait() + time.Duration(len(w.instances))*turn
	if w.approved {
		round += personDelay + longestStep + w.longestWait()
	}
	return round + w.groupsAdd()
}

// fixWithin is the bound on a fix. It has a round for the fix, one for the release that is under way, and one for each hop, other track,
// other policy and edit. Each troublemaker may add one deadline, of which the watch is the longest, and the wait for the next window.
func (w *weeks) fixWithin() time.Duration {
	rounds := 2 + countTrue(w.onPath, w.bothTracks, w.twoPolicies) + w.edits
	return time.Duration(rounds)*(w.oneRound()+w.restAdds()) + time.Duration(len(w.troublemakers))*(watchFor+w.longestWait()) + w.freezeAdds()
}

func (w *weeks) numberOn(name string) int { return numberOf(w.serverOf(name).runs) }

// lacks tells whether an instance without trouble has yet to get a release, or the other changes that were on offer from the start.
func (w *weeks) lacks(release int) bool {
	return slices.ContainsFunc(w.instances, func(name string) bool {
		return w.troublemakers[name] == nil && (w.numberOn(name) < release || w.lacksFirstChanges(name))
	})
}

func (w *weeks) lacksFirstChanges(name string) bool {
	o := w.service(name).instance
	return w.bothTracks && w.revisionTrack().versionOf(o) == w.revisionTrack().release(gitRelease) ||
		w.twoPolicies && addonOf(o) == addonRelease(0)
}

// raiseDesired asks for the next release once an instance has what Git asked for before. Troublemakers are always asked.
func (w *weeks) raiseDesired() {
	for _, name := range w.instances {
		if !w.desired || w.troublemakers[name] == nil && w.numberOn(name) < numberOf(desiredOf(w.service(name).instance)) {
			continue
		}
		w.desiredSince[name] = w.now
		w.askFor(name)
	}
}

func (w *weeks) isRehearsing(name string) bool { return w.record(name).Status.Rehearsal != nil }

// checkProgress makes sure that each instance without trouble gets each fix in time, and that a fleet which keeps it waiting says why.
// A fleet may be silent for as long as it can wait for a time: one deadline, then a notice, a soak and a window.
func (w *weeks) checkProgress() {
	fleet := w.fleet().Status
	if fleet.Reason != "" || len(fleet.Slots) > 0 || w.othersHaveSlots() || slices.ContainsFunc(w.instances, w.isRehearsing) {
		w.silentSince = w.now
	}
	longestSilence := watchFor + notice + w.rules.firstSoak() + w.longestWait() + longestStep + w.restAdds() + w.freezeAdds()
	for _, name := range w.instances {
		if w.troublemakers[name] != nil {
			continue
		}
		since, owed := w.published[max(w.numberOn(name)+1, firstRelease)]
		if w.desiredSince[name].After(since) {
			since = w.desiredSince[name]
		}
		if w.lacksFirstChanges(name) {
			since, owed = w.published[firstRelease], true
		}
		s := w.record(name).Status
		w.require(18, !owed || min(w.now.Sub(since), w.now.Sub(w.silentSince)) <= longestSilence,
			"the fleet stands still without a reason, while %s says %s: %s", name, s.Reason, s.Message)
		w.require(18, !owed || w.now.Sub(since) <= w.fixWithin(), "%s has waited on %s for more than %s, and says %s: %s; the fleet says %q: %s",
			name, w.serverOf(name).runs, w.fixWithin(), s.Reason, s.Message, fleet.Reason, fleet.Message)
	}
}

// checkUpkeepProgress makes sure that each instance without trouble gets each setting, and each turn of a task, in time.
// Neither waits for a rollout, so one round is enough, beside the deadlines of the troublemakers.
func (w *weeks) checkUpkeepProgress() {
	within := time.Duration(1+w.edits)*w.oneRound() + time.Duration(len(w.troublemakers))*(watchFor+w.longestWait()) + w.freezeAdds()
	for _, name := range w.instances {
		if w.troublemakers[name] != nil {
			continue
		}
		s, status := w.serverOf(name), w.record(name).Status
		for _, setting := range pendingOn(w.service(name).instance) {
			w.require(18, w.now.Sub(s.editedAt[setting]) <= within, "%s has waited for its %s for more than %s, and says %s: %s",
				name, setting, within, status.Reason, status.Message)
		}
		for _, task := range w.rules.tasks {
			due := cmp.Or(s.lastTurn[task], w.published[firstRelease]).Add(w.rules.every)
			if task == certificate {
				due = plan.Latest(s.expiry.Add(-renewWithin), w.published[firstRelease])
			}
			w.require(18, w.now.Sub(due) <= within+w.restAdds(), "%s has waited for the task %s for more than %s, and says %s: %s",
				name, task, within+w.restAdds(), status.Reason, status.Message)
		}
	}
}

var whoMustAct = regexp.MustCompile(instanceKey.String() + "|kubectl |" + operatorName)

// checkNamesWho makes sure that a fleet which waits for a person names an instance, the person who has halted it, or a command to run.
func (w *world) checkNamesWho(fleet v1alpha1.FleetStatus) {
	waits := []v1alpha1.Reason{v1alpha1.ReasonRolloutStalled, v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonApprovalNeeded}
	if slices.Contains(waits, fleet.Reason) {
		w.require(18, whoMustAct.MatchString(fleet.Message),
			"the fleet says %s, but not who must act: %q", fleet.Reason, fleet.Message)
	}
	w.require(18, fleet.Reason == "" || fleet.Message != "", "the fleet says %s without a message", fleet.Reason)
}

// mostPerDay bounds the backups, the copies and each hook of one instance in any 24 hours. A day has at most six changes:
// two releases, one from the day before, a hop, a revision, and one after a new name of the policy. Each is rehearsed and then run.
// Each task and the settings add to those. A troublemaker may also be tried again once an hour.
func (w *world) mostPerDay(name string) int {
	changes := 6 + len(w.rules.tasks) + 2*countTrue(w.settings)
	if w.hadVice[name] {
		return 2*changes + 24
	}
	return 2 * changes
}

// checkRepeats counts a create.
func (w *world) checkRepeats(write *cluster.Object) {
	name, what := write.GetNamespace(), write.GetKind()+" "+jobLabel(write, "when")
	if !w.weeks || cluster.TypeOf(write) == cluster.Record || name == "" {
		return
	}
	times := slices.DeleteFunc(append(w.made[name+what], w.now), func(at time.Time) bool { return w.now.Sub(at) >= 24*time.Hour })
	w.made[name+what] = times
	w.require(18, len(times) <= w.mostPerDay(name), "%s gets %d of %s in a day", name, len(times), what)
}
