package simulation_test

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

const reachedOutlived = "a run that ended while its policy was invalid"

func (w *world) isWritten(name string) bool {
	run := w.record(name).Status.Run
	return run != nil && run.WrittenAt != nil
}

// mistakeIsDue prefers a time when a change is being verified.
func (w *world) mistakeIsDue() bool {
	if w.rules.invalid {
		return w.chance(6)
	}
	return slices.ContainsFunc(w.instances, w.isWritten) && w.chance(1) || w.IntN(600) == 0
}

// mistypeOrMend makes the policy invalid, or valid again.
func (w *world) mistypeOrMend() {
	if !w.rules.invalid {
		// Without a tick on the present policy, the last valid one would be an earlier one, and the oracle would have to guess which.
		w.quiesce()
		calm := w.calm
		w.calm = true
		w.tick()
		w.calm = calm
	}
	w.rules.invalid = !w.rules.invalid
	w.log("the policy is invalid: %t", w.rules.invalid)
	w.storePolicy()
}

// outliveMistake leaves the policy invalid until the changes in flight have been judged.
// The fleet has the last valid policy, so this needs a fleet that was not lost.
func (w *world) outliveMistake() {
	if w.hasLost || !slices.ContainsFunc(w.instances, w.isWritten) || !w.rules.invalid && w.chance(50) {
		return
	}
	if !w.rules.invalid {
		w.mistypeOrMend()
	}
	overdue, caughtUp := map[string]int{}, w.now.Add(w.setBack)
	for i := 0; i < 20 && slices.ContainsFunc(w.instances, w.isWritten); i++ {
		w.controllers()
		w.tick()
		w.checkOverdue(overdue, caughtUp)
		w.pass(w.rules.timeout())
	}
}

// checkMistake judges a write to a record by an Operation whose policy was invalid.
func (w *world) checkMistake(op *operation, name string, was, run *v1alpha1.Run) {
	if !op.rules.invalid {
		return
	}
	if was != nil && run == nil {
		w.reached[reachedOutlived]++
	}
	begins := run != nil && (was == nil || was.ID != run.ID) && isPlanned(run.Kind) && run.WrittenAt == nil && run.CalledOff == nil
	w.require(1, !begins, "a run of %s starts under an invalid policy", name)
}
