package simulation_test

import (
	"flag"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var rollouts = flag.Uint64("rollouts", 30, "How many releases to roll out, for the rates")

// rollOut plays one release over twelve instances, with a canary that soaks for 10 minutes, and no faults but the weather.
// Half of the rollouts meet a spell of 3 to 20 minutes, which begins in their first 20.
func rollOut(seed uint64, bad, byEvidence bool) (halted, spread bool) {
	w := emptyWorld(seed, shape{name: "metrics", judged: true})
	release := w.release(firstRelease)
	w.calm, w.noisy[release], w.broken[release] = true, bad && seed%2 == 0, bad && seed%2 == 1
	w.rules = rules{versions: []string{release}, budget: 2, waves: true, soak: "10m", judged: byEvidence, naive: !byEvidence, proof: byRunning}
	for w.storePolicy(); len(w.instances) < 12; {
		w.instances = append(w.instances, fmt.Sprint("r", len(w.instances)))
		w.create(w.instances[len(w.instances)-1])
	}
	spell, from := pick(w, &w.blackout, &w.brownout, &w.prometheusDown, new(bool), new(bool), new(bool)), 1+w.IntN(20)
	until := from + 3 + w.IntN(18)
	for minute := range 100 {
		if *spell = from <= minute && minute < until; *spell {
			w.eachUpgrade(trouble, w.instances...)
		}
		w.controllers()
		w.tick()
		w.pass(time.Minute)
		spread = spread || slices.ContainsFunc(w.instances[1:], func(name string) bool { return w.versionOf(w.instance(name)) == release })
		if halted = w.fleet().Status.Reason == v1alpha1.ReasonRolloutHalted; halted || bad && spread {
			break
		}
	}
	return halted, spread
}

var _ = Describe("Judged by evidence", Label("large"), func() {
	It("fewer good releases are halted, and fewer bad ones get past the first wave", func() {
		goodHalted, badSpread := map[bool]uint64{}, map[bool]uint64{}
		for seed := range *rollouts {
			for _, byEvidence := range []bool{false, true} {
				if halted, _ := rollOut(seed, false, byEvidence); halted {
					goodHalted[byEvidence]++
				}
				if _, spread := rollOut(seed, true, byEvidence); spread {
					badSpread[byEvidence]++
				}
			}
		}
		fmt.Printf("\nOf %d each, by conditions alone and by evidence: %d and %d good releases halted; %d and %d bad ones past the first wave\n",
			*rollouts, goodHalted[false], goodHalted[true], badSpread[false], badSpread[true])
		Expect(goodHalted[true]).To(BeNumerically("<", goodHalted[false]))
		Expect(badSpread[true]).To(BeNumerically("<", badSpread[false]))
	})
})
