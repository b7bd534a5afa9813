package simulation_test

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// This file has what calendars add to promises 3 and 18.

const reachedWeeksUnderCalendars = "weeks under a calendar"

// restAdds is what a rest adds to a round: in each stage one rest and the wait for a window, and as much for the other policy's turn.
func (w *weeks) restAdds() (adds time.Duration) {
	for _, c := range w.calendars {
		if c.rest > 0 {
			adds = max(adds, (c.rest+w.longestWait())*time.Duration((2+countTrue(w.paired))*(1+countTrue(w.twoPolicies))))
		}
	}
	return adds
}

// groupsAdd is what the siblings add to a round: each has a canary's soak, and may cost the others one window.
func (w *weeks) groupsAdd() time.Duration {
	return time.Duration(len(w.siblings)) * (time.Hour + w.longestWait())
}

// freezeAdds comes once to each bound.
func (w *weeks) freezeAdds() time.Duration {
	if c := w.calendars[calendarNames[0]]; !c.frozenFrom.IsZero() {
		return c.frozenUntil.Sub(c.frozenFrom) + w.longestWait()
	}
	return 0
}

func (w *weeks) siblingsLack(release int) bool {
	return slices.ContainsFunc(w.siblings, func(s *sibling) bool { return w.siblingLacks(s, release) != "" })
}

// checkSiblingsProgress gives them the bound of the first policy, whose runs and rollout they may have to wait for.
func (w *weeks) checkSiblingsProgress() {
	for _, s := range w.siblings {
		within := w.fixWithin()
		if s.rules.mornings {
			within += 4 * 18 * time.Hour // Each of two rounds has two stages.
		}
		owed := len(slices.DeleteFunc(slices.Clone(s.published), func(at time.Time) bool { return w.now.Sub(at) <= within }))
		lacks := w.siblingLacks(s, owed)
		w.require(18, lacks == "", "after more than %s, %s", within, lacks)
	}
}

// checkPagesForNoWait makes sure that no fleet asks for a person because of a rest, or of a turn in a group that moves.
func (w *world) checkPagesForNoWait(op *operation) {
	fleet := w.fleetOf(op.policy).Status
	if fleet.Reason != v1alpha1.ReasonRolloutStalled {
		return
	}
	w.require(18, !strings.Contains(fleet.Message, string(v1alpha1.ReasonResting)), "%s is stalled by a rest: %s", op.policy, fleet.Message)
	// In the weeks nothing is wrong with a sibling, and the first policy's tick comes just before its own.
	w.require(18, !w.weeks || !isSibling(op.policy) || len(w.siblings) > 1 && strings.Contains(fleet.Message, "does not move"),
		"%s is stalled, although all it has to do is wait: %s", op.policy, fleet.Message)
}

// checkWaitsQuietly makes sure that a fleet whose instances all wait for a time, or for a person, soon has nothing more to write.
func (w *world) checkWaitsQuietly(s *sibling, tick *operation) {
	waits := []v1alpha1.Reason{"", v1alpha1.ReasonResting, v1alpha1.ReasonFrozen, v1alpha1.ReasonWindowClosed,
		v1alpha1.ReasonInvalidCalendar, v1alpha1.ReasonCalendarUnreadable}
	moves := slices.ContainsFunc(s.tenants, func(tenant string) bool {
		status := w.recordUnder(s.name, tenant).Status
		return status.Run != nil || !slices.Contains(waits, status.Reason)
	})
	if w.busyTicks[s.name]++; moves || tick.output.Writes == 0 || !w.calm {
		w.busyTicks[s.name] = 0
	}
	w.require(3, w.busyTicks[s.name] <= 5, "the ticks of %s keep writing, although its instances only wait", s.name)
}
