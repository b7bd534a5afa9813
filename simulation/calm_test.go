package simulation_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// calmDown stops the faults and releases a last version. One instance's writes may stay rejected, and another's window invalid.
func (w *world) calmDown() {
	w.pass(maxSlow + time.Second)
	w.calm, w.calmSince, w.skew = true, w.now, 0
	w.log("the faults stop")
	w.endVices()
	w.outliveMistake()
	w.rules.invalid = false
	w.mendServices()
	w.weather = weather{asking: w.asking}
	if w.related {
		w.mendHolders()
	}
	for _, name := range w.instances {
		if o := w.get(w.versionedKind(), name, name); o != nil && w.versionOf(o) == "latest" {
			cluster.Set(o, w.release(gitRelease), w.versionPath()...)
			w.put(o)
		}
		if o := w.instance(name); o != nil {
			annotations := labels.Merge(o.GetAnnotations(), nil)
			maps.DeleteFunc(annotations, func(key, _ string) bool { return key != v1alpha1.AnnotationLastWrite })
			if name == w.instances[1] && w.chance(25) {
				annotations[v1alpha1.AnnotationWindow] = "0 3 * * *"
			}
			o.SetAnnotations(annotations)
			w.put(o)
		}
	}
	w.rules.suspended, w.rules.frozen, w.rules.mornings, w.rules.backup = false, false, false, w.rules.backup || w.changesLines()
	if w.onPath {
		w.rules.excluded = nil
	}
	if !w.smallest {
		w.rules.budget = len(w.instances)
	}
	w.rules.versions, w.rules.dropped = append(slices.Clone(w.rules.versions), w.release(finalRelease)), nil
	if w.hasUpkeep() {
		w.calmUpkeep()
	}
	if w.calendared {
		w.calmCompany()
	}
	w.storePolicy()
	for _, name := range w.instances {
		w.askFor(name)
	}
	w.decide(func(spec *v1alpha1.FleetSpec) { spec.Halt = nil })
}

// converge lets ticks finish the job. A person does only what attend lists.
func (w *world) converge() {
	var unfinished string
	var failedTicks int
	overdue, caughtUp := map[string]int{}, w.now.Add(w.setBack)
	for range 100 * (1 + countTrue(w.rehearsed, w.onPath, w.bothTracks, w.hooked, w.hasUpkeep(), w.calendared)) {
		w.controllers()
		w.attend()
		// Under a calendar, the others go by what the second policy's fleet last said.
		if w.addonHasSlots() || w.twoPolicies && (w.calendared || slices.ContainsFunc(w.live(), w.addonHasWork)) {
			w.tickAddon()
		}
		tick := w.tick()
		quiet := tick.output.Writes+w.tickSiblings() == 0
		// A spell of churn may outlast the storm, and no write to its instance lands until it ends.
		if failedTicks++; tick.attempts < maxAttempts || w.now.Before(w.churn.until) {
			failedTicks = 0
		}
		w.require(2, failedTicks < 3, "a rejected write makes one tick after another fail")
		w.checkOverdue(overdue, caughtUp)
		if unfinished = w.unfinished(); unfinished == "" {
			// The fleet's counts may be a tick behind. A rejected write is tried again from time to time.
			for i := 0; !quiet && !w.rejected[w.instances[len(w.instances)-1]]; i++ {
				w.pass(time.Minute)
				quiet = w.tick().output.Writes+w.tickSiblings() == 0
				// After the clock was set back, a hotfix may come due late for the instance whose window stays bad.
				if unfinished = w.unfinished(); unfinished != "" {
					break
				}
				w.require(3, quiet || i < 3, "ticks keep writing")
			}
			if unfinished == "" {
				return
			}
		}
		if w.pass(30 * time.Second); quiet && len(w.fleet().Status.Slots)+len(w.fleet().Status.Rehearsals) == 0 && !w.othersHaveSlots() {
			w.pass(20 * time.Minute)
		} else if quiet {
			w.pass(max(time.Minute, w.rules.timeout()/3))
		}
	}
	w.require(2, false, "the fleet does not converge: %s", unfinished)
}

// checkOverdue counts the ticks that leave a run in a stage whose deadline has passed.
func (w *world) checkOverdue(overdue map[string]int, from time.Time) {
	for _, name := range w.instances {
		if run := w.record(name).Status.Run; run != nil && run.Deadline.Time.Before(w.now) && w.now.After(from) {
			// A healthy instance still gets its stableFor, and another's rejected write may cost a tick.
			overdue[stageOf(run)]++
			w.require(11, overdue[stageOf(run)] <= 4, "%s stays in %s past its deadline", name, run.Phase)
		}
	}
}

func (w *world) unfinished() string {
	for _, name := range w.instances {
		s, live, versioned := w.record(name).Status, w.service(name).instance, w.service(name).versioned
		switch {
		case live == nil:
		case w.twoPolicies && w.addonIsBehind(name) != "":
			return w.addonIsBehind(name)
		case askedToStop(live):
			return fmt.Sprintf("%s is stopped, %s %s: %s", name, s.Phase, s.Reason, s.Message)
		case w.rejected[name] && s.Reason == v1alpha1.ReasonWriteRejected && s.Run == nil:
		case live.GetAnnotations()[v1alpha1.AnnotationWindow] != "" && s.Reason == v1alpha1.ReasonInvalidWindow && s.Run == nil:
		case w.upkeepLeft(name) != "":
			return w.upkeepLeft(name)
		case w.bothTracks && w.revisionTrack().versionOf(live) != w.newestRevision(),
			!w.noRelease && w.versionOf(versioned) != w.release(finalRelease), s.Phase != v1alpha1.PhaseUpToDate && !holdsOnlyValues(s):
			return fmt.Sprintf("%s is on %s, %s %s: %s", name, w.versionOf(versioned), s.Phase, s.Reason, s.Message)
		}
	}
	for _, s := range w.siblings {
		if lacks := w.siblingLacks(s, len(s.published)); lacks != "" {
			return lacks
		}
	}
	if slots := w.fleet().Status.Rehearsals; len(slots) > 0 {
		return fmt.Sprintf("rehearsals are left: %v", slots)
	}
	if slots := w.fleet().Status.Slots; len(slots) > 0 {
		return fmt.Sprintf("slots are left: %v", slots)
	}
	return ""
}
