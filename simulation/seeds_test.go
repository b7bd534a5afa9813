package simulation_test

import (
	"flag"
	"fmt"
	"maps"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

var (
	seeds       = flag.Uint64("seeds", 300, "How many seeds to run")
	maxFailures = flag.Int("failures", 1, "Stop after so many seeds have failed")
	only        = flag.Uint64("seed", 0, "Run this seed alone, and print all that happens")
)

func TestSuite(t *testing.T) {
	debug.SetGCPercent(1000) // Each seed is small, and all garbage.
	RegisterFailHandler(Fail)
	RunSpecs(t, "simulation")
}

const (
	stormSteps = 120
	// finalVersion is released when the faults stop.
	finalVersion = "7.2.99"
)

func (w *world) storm() {
	faults := pick(w, 4, 10, 20)
	for range stormSteps {
		switch n := w.IntN(100); {
		case w.chance(faults):
			pick(w, w.tenant, w.tenant, w.tenant, w.tenant, w.editPolicy, w.editPolicy, w.editPolicy, w.operator, w.operator, w.outage)()
		case w.lossIsDue():
			pick(w, w.loseFleet, w.loseRecord, w.restoreWithStatus, w.restoreWithoutStatus)()
		case w.sourceIsDue():
			w.dropOrRelist()
		case w.fleet().Status.StateLostAt != nil && w.chance(15):
			w.decide(w.acceptLoss)
		case len(w.interrupted) > 0 && w.chance(30):
			w.resume()
		case n < 30:
			w.tick()
		case n < 48:
			w.watch()
		case n < 55 && len(w.operations) > 0:
			w.land(pick(w, w.operations...), 1)
		case n < 77:
			w.controllers()
		default:
			w.pass(pick[time.Duration](w, 1, 4, 20, 60, 60) * time.Second)
		}
	}
}

// converge stops the faults, but for one instance whose writes may stay rejected or whose data may stay bad, and lets ticks alone finish the job.
// Only a lost status needs a person.
func (w *world) converge() {
	w.pass(maxSlow + time.Second)
	w.calm, w.skew = true, 0
	w.log("the faults stop")
	clear(w.broken)
	for _, name := range w.instances {
		if o := w.instance(name); o != nil {
			if o.SetAnnotations(nil); versionOf(o) == "latest" {
				cluster.Set(o, gitVersion, "spec", "version")
			}
			if name == w.instances[1] && w.chance(25) {
				o.SetAnnotations(map[string]string{v1alpha1.AnnotationWindow: "0 3 * * *"})
			}
			w.forged[o.GetUID()] = true
			w.put(o)
		}
	}
	w.rules.suspended, w.rules.frozen, w.rules.mornings, w.rules.budget = false, false, false, len(w.instances)
	w.rules.versions, w.rules.dropped = append(slices.Clone(w.rules.versions), finalVersion), nil
	w.storePolicy()
	w.decide(func(spec *v1alpha1.FleetSpec) { spec.Halt = nil })

	var unfinished string
	var failedTicks int
	overdue, caughtUp := map[string]int{}, w.now.Add(w.setBack)
	for range 100 {
		if w.controllers(); w.fleet().Status.StateLostAt != nil {
			w.decide(w.acceptLoss)
		}
		tick := w.tick()
		quiet := tick.output.Writes == 0
		if failedTicks++; tick.attempts < maxAttempts {
			failedTicks = 0
		}
		w.require(2, failedTicks < 3, "a rejected write makes one tick after another fail")
		for _, name := range w.instances {
			if run := w.record(name).Status.Run; run != nil && run.Deadline.Time.Before(w.now) && w.now.After(caughtUp) {
				// A healthy instance still gets its stableFor, and another's rejected write may cost a tick.
				overdue[run.ID+string(run.Phase)]++
				w.require(11, overdue[run.ID+string(run.Phase)] <= 4, "%s stays in %s past its deadline", name, run.Phase)
			}
		}
		if unfinished = w.unfinished(); unfinished == "" {
			// The fleet's counts may be a tick behind. A rejected write is tried again from time to time.
			for i := 0; !quiet && !w.rejected[w.instances[len(w.instances)-1]]; i++ {
				w.pass(time.Minute)
				quiet = w.tick().output.Writes == 0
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
		if w.pass(30 * time.Second); quiet && len(w.fleet().Status.Slots) == 0 {
			w.pass(20 * time.Minute)
		} else if quiet {
			w.pass(time.Minute)
		}
	}
	w.require(2, false, "the fleet does not converge: %s", unfinished)
}

func (w *world) unfinished() string {
	for _, name := range w.instances {
		s, live := w.record(name).Status, w.instance(name)
		switch {
		case live == nil:
		case w.rejected[name] && s.Reason == v1alpha1.ReasonWriteRejected && s.Run == nil:
		case live.GetAnnotations()[v1alpha1.AnnotationWindow] != "" && s.Reason == v1alpha1.ReasonInvalidWindow && s.Run == nil:
		case versionOf(live) != finalVersion || s.Phase != v1alpha1.PhaseUpToDate:
			return fmt.Sprintf("%s is on %s, %s %s: %s", name, versionOf(live), s.Phase, s.Reason, s.Message)
		}
	}
	if slots := w.fleet().Status.Slots; len(slots) > 0 {
		return fmt.Sprintf("slots are left: %v", slots)
	}
	return ""
}

// play runs one seed. The same seed always gives the same trace.
func play(seed uint64) (w *world, broken violation) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if broken, ours = cause.(violation); !ours {
				broken = violation(fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
			}
		}
	}()
	w = newWorld(seed)
	w.storm()
	w.converge()
	return w, ""
}

var _ = Describe("Under faults", func() {
	It("every promise holds after every write, and the fleet converges", func() {
		if *only != 0 {
			w, broken := play(*only)
			fmt.Println(strings.Join(w.trace, "\n"))
			Expect(broken).To(BeEmpty())
			return
		}
		var mu sync.Mutex
		outcomes := map[v1alpha1.Outcome]int{}
		var failures []string
		var group errgroup.Group
		group.SetLimit(goruntime.GOMAXPROCS(0))
		for seed := range *seeds {
			mu.Lock()
			enough := len(failures) >= *maxFailures
			mu.Unlock()
			if enough {
				break
			}
			group.Go(func() error {
				w, broken := play(seed + 1)
				mu.Lock()
				defer mu.Unlock()
				if broken != "" {
					failures = append(failures, fmt.Sprintf("%s\nreplay it with: go test ./simulation -v -seed %d", broken, seed+1))
					fmt.Println(failures[len(failures)-1]) // A long run need not end before its failures can be looked into.
					return nil
				}
				for outcome, count := range w.outcomes {
					outcomes[outcome] += count
				}
				return nil
			})
		}
		if Expect(group.Wait()).To(Succeed()); len(failures) > 0 {
			Fail(strings.Join(failures, "\n"))
		}
		fmt.Printf("\n%d seeds ended these runs: %v\n", *seeds, outcomes)
		Expect(slices.Collect(maps.Keys(outcomes))).To(ConsistOf(plan.Outcomes), "the seeds must reach every outcome")
	})

	It("a seed replays", func() {
		first, _ := play(7)
		second, _ := play(7)
		Expect(second.trace).To(And(Not(BeEmpty()), Equal(first.trace)))
	})
})
