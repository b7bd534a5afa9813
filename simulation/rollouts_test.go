package simulation_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

const rolloutSize = 5

// rolloutShapes are dealt in turn. Every third has the smallest policy.
var rolloutShapes = func() (all []shape) {
	for i, s := range []shape{
		{name: "plain"}, {name: "hooks", hooked: true}, {name: "plain"}, {name: "claims", claims: true}, {name: "plain"},
		{name: "release lines", lines: true}, {name: "revisions", revisions: true}, {name: "related", related: true},
		{name: "metrics", judged: true}, {name: "pairs", paired: true},
	} {
		if i%2 == 0 {
			all = append(all, shape{name: "smallest", smallest: true})
		}
		all = append(all, s)
	}
	return all
}()

// newRollout has one release, the default timeouts, and no faults but those of the services. Half of the releases are good.
// Its policy has no field that is newer than the first release of the product, so that the rates can be compared.
func newRollout(seed uint64) *world {
	w := emptyWorld(seed, rolloutShapes[seed%uint64(len(rolloutShapes))])
	release := w.release(firstRelease)
	w.calm, w.goesOn, w.rules = true, true, rules{versions: []string{release}, budget: 1, patient: true, noRollbackHook: true}
	if r := &w.rules; !w.smallest {
		r.budget, r.backup, r.waves, r.soak, r.undoesSoak, r.judged = 2, w.chance(25) || w.lines && w.chance(60), w.chance(40), "1h", w.chance(30), w.judged
	}
	w.dealHabits()
	switch n := w.IntN(100); {
	case n < 50:
	case w.hooked && n < 70:
		w.badMigration[release] = true
	case n < 70:
		w.broken[release] = true
	case n < 75:
		w.expires[release] = w.now.Add(8 * time.Hour)
	default:
		w.crashesAfter[release] = pick[time.Duration](w, 10, 45, 3*60, 20*60) * time.Minute
	}
	w.populate(rolloutSize)
	// The first wave proves nothing if its only member is suspended.
	if w.rules.waves && w.chance(30) {
		o := w.instance(w.instances[0])
		o.SetAnnotations(map[string]string{v1alpha1.AnnotationSuspend: "true"})
		w.meddled = true
		w.put(o)
	}
	w.pass(time.Hour)
	return w
}

// playRollout ticks each minute while things happen, and less often between them. Nobody steps in.
func playRollout(seed uint64) *world {
	w := newRollout(seed)
	var explained time.Time
	for busy, end := w.now, w.now.Add(watchFor+6*time.Hour); w.now.Before(end); {
		w.controllers()
		if w.tick().output.Writes > 0 {
			busy = w.now
		}
		if w.fleet().Status.Reason != "" {
			explained = w.now
		}
		quiet, step := w.now.Sub(busy), time.Minute
		name, next := w.nextEvent()
		switch {
		case quiet < w.rules.stableFor():
		case quiet < w.rules.timeout() && len(w.fleet().Status.Slots) > 0:
			step = 5 * time.Minute
		case quiet < w.rules.firstSoak():
			step = 20 * time.Minute
		case name == "":
			end = w.now
		default:
			step = watchFor
		}
		if wait := next.Sub(w.now); wait <= step {
			step, busy = (wait + time.Minute - 1).Truncate(time.Minute), next
		}
		w.pass(step)
	}
	w.checkOutcome()
	w.checkExplained(explained)
	return w
}

func (w *world) isHalted(release string) bool {
	return slices.ContainsFunc(w.fleet().Status.Targets, func(t v1alpha1.TargetStatus) bool {
		return strings.TrimPrefix(t.Target, "v") == release && t.Halted != ""
	})
}

// checkOutcome judges a rollout that has come to rest.
func (w *world) checkOutcome() {
	release := w.release(firstRelease)
	for _, u := range w.upgrades {
		s, status := w.server(u.uid), w.record(u.instance).Status
		failed := func(one spell) bool { return one.runs == release && one.state == ill }
		w.require(17, !slices.ContainsFunc(s.during(u.written, u.written.Add(watchFor)), failed) || w.isHalted(release),
			"%s has failed on %s within a day, and the fleet has not halted it", release, u.instance)
		if w.edited[u.uid] && s.present().state == ill && s.runs != release {
			w.require(17, status.Phase == v1alpha1.PhaseFailed, "%s is down after its revert, and its record says %s %s", u.instance, status.Phase, status.Reason)
		}
	}
}

// checkExplained makes sure that a fleet which has left an instance behind says why. It may be silent while it tries a run again.
func (w *world) checkExplained(last time.Time) {
	release := w.release(firstRelease)
	// One that is ill or suspended waits for its owner.
	behind := slices.IndexFunc(w.instances, func(name string) bool {
		return w.serverOf(name).asked != release && w.serverOf(name).present().works() && len(w.instance(name).GetAnnotations()) == 0
	})
	// A missing backup and an ill partner are on the record of the instance that they hold.
	if behind >= 0 && !w.lines && !w.paired {
		w.require(18, w.fleet().Status.Reason != "" || w.now.Sub(last) < 2*longestStage, "%s is left behind, and the fleet does not say why", w.instances[behind])
	}
}

// A rate is so many of so many.
type rate struct{ count, of int }

func (r *rate) add(count, of int) { r.count, r.of = r.count+count, r.of+of }
func (r rate) String() string     { return fmt.Sprintf("%d of %d", r.count, r.of) }

func countTrue(values ...bool) (n int) {
	for _, is := range values {
		if is {
			n++
		}
	}
	return n
}

// rates add up rollouts. Git's reverts are apart, because they halt a release on purpose. So are the releases that outlast a soak.
type rates struct {
	falseSuccesses, misled, goodStopped, revertedStopped, goodWaiting, reachedEarly, reachedLate, bare rate
}

func (r *rates) add(w *world) {
	release := w.release(firstRelease)
	r.falseSuccesses.add(w.falseSuccesses, w.successes)
	r.misled.add(min(w.falseSuccesses, 1), 1)
	for uid := range w.wasDown {
		r.bare.add(countTrue(w.wasBare[uid]), 1)
	}
	reached := map[string]bool{}
	for _, u := range w.upgrades {
		reached[u.instance] = true
	}
	stopped := w.isHalted(release) || w.reached[string(v1alpha1.OutcomeRolledBack)] > 0
	switch {
	case w.crashesAfter[release] > w.rules.firstSoak(), !w.expires[release].IsZero():
		r.reachedLate.add(len(reached), rolloutSize)
	case w.isBad(release):
		r.reachedEarly.add(len(reached), rolloutSize)
	case w.gitAfter > 0:
		r.revertedStopped.add(countTrue(stopped), 1)
	default:
		r.goodStopped.add(countTrue(stopped), 1)
		r.goodWaiting.add(countTrue(!stopped && w.fleet().Status.Reason == "RolloutStalled"), 1)
	}
}

var _ = Describe("Over services that mislead", Label("large"), func() {
	It("no rollout reports a false success, or a bare UpToDate for an instance that is down", func() {
		var all, smallest rates
		var failures []string
		for seed := uint64(1); seed <= *rollouts; seed++ {
			if *only != 0 && seed != *only || !rolloutShapes[seed%uint64(len(rolloutShapes))].has(*onlyShape) {
				continue
			}
			w := playRollout(seed)
			if all.add(w); w.smallest {
				smallest.add(w)
			}
			if *only != 0 {
				fmt.Println(strings.Join(w.trace, "\n"))
			}
			if w.firstBroken != "" {
				failures = append(failures, fmt.Sprintf("%s\nreplay it with: go test ./simulation -v -ginkgo.focus mislead -rollouts %d -seed %[2]d", w.firstBroken, seed))
			}
			if *failFast && len(failures) > 0 {
				break
			}
		}
		fmt.Printf("\nIn %d rollouts, and in those with the smallest policy:\n", *rollouts)
		fmt.Printf("false successes: %s runs; %s\n", all.falseSuccesses, smallest.falseSuccesses)
		fmt.Printf("  rollouts that have one: %s; %s\n", all.misled, smallest.misled)
		fmt.Printf("good releases undone or halted: %s; %s\n", all.goodStopped, smallest.goodStopped)
		fmt.Printf("  besides those that Git reverts: %s; %s\n", all.revertedStopped, smallest.revertedStopped)
		fmt.Printf("  and those that stall until a person acts: %s; %s\n", all.goodWaiting, smallest.goodWaiting)
		fmt.Printf("instances reached by a release that fails within the first soak: %s; %s\n", all.reachedEarly, smallest.reachedEarly)
		fmt.Printf("  and by one that fails hours later: %s; %s\n", all.reachedLate, smallest.reachedLate)
		fmt.Printf("instances down but a bare UpToDate: %s that were down; %s\n", all.bare, smallest.bare)
		if len(failures) > 0 {
			Fail(fmt.Sprintf("%d rollouts break a promise:\n%s", len(failures), strings.Join(failures[:min(len(failures), *maxFailures)], "\n")))
		}
		Expect(all.falseSuccesses.count).To(BeZero())
		Expect(all.bare.count).To(BeZero())
		if *only == 0 && *onlyShape == "" {
			Expect([]int{all.falseSuccesses.of, all.bare.of}).NotTo(ContainElement(0), "some run must succeed, and some instance must be down")
		}
	})
})
