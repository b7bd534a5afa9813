package simulation_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = It("A release is still watched once failed backups have crowded its run out of the history", Label("large"), func() {
	w := emptyWorld(1, shape{name: "plain"})
	release := w.release(firstRelease)
	w.calm, w.goesOn, w.crashesAfter[release] = true, true, 20*time.Hour
	w.rules = rules{versions: []string{release}, budget: 1, backup: true, proof: byRunning}
	w.populate(1)
	name := w.instances[0]
	w.serverOf(name).bornIll = false
	remembered := func() bool {
		return slices.ContainsFunc(w.record(name).Status.History, func(run v1alpha1.PastRun) bool { return run.Outcome == v1alpha1.OutcomeSucceeded })
	}
	playUntil := func(done func() bool) {
		for i := 0; i < 200 && !done(); i++ {
			w.controllers()
			w.tick()
			if w.pass(30 * time.Second); w.record(name).Status.Reason == v1alpha1.ReasonBackupFailed {
				w.decide(w.forgive)
			}
		}
	}
	playUntil(remembered)
	Expect(remembered()).To(BeTrue())

	w.backupsFail, w.rules.versions = true, append(w.rules.versions, w.release(finalRelease))
	w.storePolicy()
	playUntil(func() bool { return !remembered() })
	Expect(remembered()).To(BeFalse())

	w.rules.frozen = true
	w.storePolicy()
	w.pass(20 * time.Hour)
	playUntil(func() bool { return w.isHalted(release) })
	w.checkOutcome()
	Expect(w.firstBroken).To(BeEmpty())
})
