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
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

var (
	seeds       = flag.Uint64("seeds", defaultSeeds, "How many seeds to run")
	maxFailures = flag.Int("failures", 1, "Stop after so many seeds have failed")
	onlyShape   = flag.String("shape", "", "Skip the seeds that lack one of these features, such as hooks,metrics")
	failFast    = flag.Bool("fail-fast", false, "Stop the rollouts at the first that breaks a promise")
	only        = flag.Uint64("seed", 0, "Run this seed alone, and print all that happens")
)

func TestSuite(t *testing.T) {
	debug.SetGCPercent(1000) // A seed keeps little memory, so rare collections cost little and save time.
	RegisterFailHandler(Fail)
	RunSpecs(t, "simulation")
}

const (
	defaultSeeds    = 145
	spareSeeds      = 3000
	stormSteps      = 110
	reachedLostRace = "a rollback or a start that lost a race"
	reachedResumed  = "a run that outlived its record"
)

// rolledBackWith are the words of the shapes that must each reach a rollback.
var rolledBackWith = []string{"plain", "smallest", "metrics", wordRevisions, "claims", wordRelated, "pairs", "hooks"}

func reachedRollback(word string) string { return "a rollback: " + word }

func reachedRestore(s shape) string {
	return "a finished restore " + map[bool]string{true: "in place", false: "beside"}[s.inPlace]
}

// milestones are what the default seeds must reach, each with a filter for the shapes that can.
// Without them, a check could pass only because nothing leads to it.
func milestones() map[string]string {
	all := map[string]string{reachedSatOut: "metrics", reachedPrimary: "pairs", reachedTurns: wordTwoPolicies,
		reachedRehearsed: wordRehearsals, reachedFinally: "hooks", reachedUnstuck: "hooks", reachedIdleJob: "hooks",
		reachedUnchanged: wordRevisions, reachedOutdated: wordRevisions,
		reachedFunctionNews: wordRevisions, reachedFunctionWakes: wordRevisions + "," + wordIdle,
		reachedWeeks: "weeks", reachedMended: "weeks,waves",
		reachedIdle: wordIdle, reachedRestore(shape{inPlace: true}): "restore", reachedRestore(shape{beside: true}): "restore"}
	for _, anywhere := range []string{reachedLostRace, reachedResumed, reachedInconclusive, reachedLateArrival, reachedSecond,
		reachedLateCrash, reachedSaysDown, reachedOutlived, reachedRenamed, reachedOnRequest} {
		all[anywhere] = "plain"
	}
	for _, outcome := range plan.Outcomes {
		all[string(outcome)] = map[bool]string{true: "hooks", false: "plain"}[outcome == v1alpha1.OutcomeHookFailed]
	}
	for _, milestone := range []string{reachedOneWay, reachedRefused,
		reachedUpkeep(v1alpha1.RunReconfigure, v1alpha1.OutcomeSucceeded), reachedUpkeep(v1alpha1.RunReconfigure, v1alpha1.OutcomeRolledBack)} {
		all[milestone] = wordSettings
	}
	for _, milestone := range []string{reachedSecondTurn,
		reachedUpkeep(v1alpha1.RunTask, v1alpha1.OutcomeSucceeded), reachedUpkeep(v1alpha1.RunTask, v1alpha1.OutcomeFailed)} {
		all[milestone] = wordTasks
	}
	all[reachedDeferred], all[reachedPartial] = wordSlow, wordSlow
	all[reachedAfterOther], all[reachedInOrder], all[reachedRested] = wordCalendars, wordCalendars, wordCalendars
	all[reachedJoined], all[reachedWeeksUnderCalendars] = wordCalendars+","+wordTasks, "weeks,"+wordCalendars
	for _, reason := range calendarHolds {
		all[reachedHold(reason)] = wordCalendars
	}
	for _, word := range rolledBackWith {
		all[reachedRollback(word)] = word
	}
	return all
}

func (w *world) storm() {
	faults := pick(w, 4, 10, 20)
	// Later on, a holder is seldom ill just when its instance is due.
	if w.related && w.chance(25) {
		w.sickenHolder(w.victim())
	}
	if w.hasRevisions() && w.chance(50) {
		w.hotfixUnchanged() // Later on, the schedule has taken most instances there.
	}
	for range stormSteps {
		if w.askers.now(4) {
			w.askInStorm()
		}
		switch n := w.IntN(100); {
		case w.chance(faults):
			pick(w, w.tenant, w.tenant, w.tenant, w.tenant, w.editPolicy, w.editPolicy, w.editPolicy, w.operator, w.operator, w.absence)()
		case w.calendarEditIsDue():
			w.editCalendars()
		case w.calendared && w.chance(25):
			w.moveSiblings()
		case w.hasRevisions() && w.chance(6):
			w.changeFunction()
		case w.editIsDue():
			w.editSettings(w.victim(), true)
		case w.lossInTaskIsDue():
			w.loseRecord()
		case w.upkeepRequestIsDue():
			w.askForUpkeep()
		case w.weatherIsDue():
			w.changeWeather()
		case w.lossIsDue():
			pick(w, w.loseFleet, w.loseRecord, w.restoreWithStatus, w.restoreWithoutStatus, w.rename)()
		case w.hasRevisions() && w.chance(4):
			pick(w, w.hotfixUnchanged, w.resize)()
		case w.sourceIsDue():
			w.dropOrRelist()
		case w.holderFaultIsDue():
			w.troubleHolder()
		case w.replacementIsDue():
			w.replaceUnderRun()
		case w.restoreIsDue():
			w.askForRestore()
		case w.restoreFaultIsDue():
			w.disturbRestore()
		case w.illnessIsDue():
			w.fallIllOrHeal()
		case w.mistakeIsDue():
			w.mistypeOrMend()
		case w.viceIsDue():
			w.beginOrEndVice()
		case w.approved && w.chance(15):
			w.round++
			w.giveApprovals()
		case w.observed && w.chance(5):
			w.tickObserver()
		case w.churnIsDue():
			w.startChurn()
		case w.fleet().Status.StateLostAt != nil && w.chance(15):
			w.decide(w.acceptLoss)
		case len(w.interrupted) > 0 && w.chance(30):
			w.resume()
		case w.twoPolicies && w.chance(15):
			w.tickAddon()
		case n < 30:
			w.tick()
		case n < 48:
			w.watch()
		case n < 55 && len(w.operations) > 0:
			w.land(pick(w, w.operations...), 1)
		case n < 77:
			w.controllers()
		default:
			w.wait()
		}
	}
}

// wait lets some time pass. Operators seldom sleep through it, or most runs would end without evidence.
func (w *world) wait() {
	d := pick[time.Duration](w, 1, 4, 20, 60, 60) * time.Second
	if w.rules.patient {
		d = pick(w, 4*time.Second, time.Minute, 2*time.Minute, 2*time.Minute, 8*time.Minute, 30*time.Minute)
	}
	if d >= time.Minute && w.chance(60) {
		w.controllers()
	}
	w.pass(d)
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
	if shapeOf(seed).weeks {
		weeks := newWeeks(seed)
		w = weeks.world
		weeks.live()
		return w, ""
	}
	w = newWorld(seed)
	if w.hooked && w.chance(80) || (w.restores() || w.smallest) && w.chance(40) || w.hasUpkeep() && w.chance(50) {
		w.headStart()
	}
	w.storm()
	// A rehearsal or a restore takes many ticks, so a third of its seeds get more time.
	if (w.rehearsed || w.restores()) && w.chance(33) {
		w.storm()
	}
	// The siblings take a part of each storm's steps.
	if w.calendared && w.chance(50) {
		w.storm()
	}
	// Some end with the function stopped for good.
	if w.rehearsed && w.chance(30) {
		w.checkCopiesGo()
		return w, ""
	}
	w.calmDown()
	w.converge()
	w.checkFinallyHooks()
	w.checkLastFunctionChange()
	return w, ""
}

// lastWords are what the fleet and the records say at the end of a seed.
func (w *world) lastWords() []string {
	lines := []string{fmt.Sprintf("the fleet says %q: %s", w.fleet().Status.Reason, w.fleet().Status.Message)}
	for _, name := range w.instances {
		s := w.record(name).Status
		lines = append(lines, fmt.Sprintf("%s says %s %q: %s", name, s.Phase, s.Reason, s.Message))
	}
	for _, s := range w.siblings {
		fleet := w.fleetOf(s.name).Status
		lines = append(lines, fmt.Sprintf("the fleet of %s says %q: %s", s.name, fleet.Reason, fleet.Message),
			w.siblingLacks(s, len(s.published)))
	}
	return lines
}

var _ = Describe("Under faults", Label("large"), func() {
	It("every promise holds after every write, and the fleet converges", func() {
		if *only != 0 {
			w, broken := play(*only)
			fmt.Println(strings.Join(append(w.trace, w.lastWords()...), "\n"))
			Expect(broken).To(BeEmpty())
			return
		}
		var mu sync.Mutex
		reached, met, wanted := map[string]int{}, newMeetings(), milestones()
		isReached := func(milestone, _ string) bool { return reached[milestone] > 0 }
		var failures []string
		var played int
		var group errgroup.Group
		group.SetLimit(goruntime.GOMAXPROCS(0))
		mustReachAll := *seeds >= defaultSeeds && *onlyShape == ""
		// Each change of the simulation deals the seeds anew, so a rare milestone gets some more, of the shapes that can reach it.
		for seed := range *seeds + spareSeeds {
			if seed < *seeds {
				seed = *seeds - 1 - seed // Every short run plays the lowest, so a long one finds news sooner from the top.
			}
			mu.Lock()
			s := shapeOf(seed + 1)
			maps.DeleteFunc(wanted, isReached)
			reachesOn := mustReachAll && slices.ContainsFunc(slices.Collect(maps.Values(wanted)), func(filter string) bool {
				return s.has(filter) && s.weeks == strings.Contains(filter, "weeks")
			})
			enough := len(failures) >= *maxFailures
			mu.Unlock()
			if enough {
				break
			}
			if seed >= *seeds && !reachesOn || !s.has(*onlyShape) {
				continue
			}
			played++
			group.Go(func() error {
				w, broken := play(seed + 1)
				mu.Lock()
				defer mu.Unlock()
				if w != nil {
					met.add(w.inForce())
				}
				if broken != "" {
					failures = append(failures, fmt.Sprintf("%s\nreplay it with: go test ./simulation -v -seed %d # %s", broken, seed+1, s.name))
					fmt.Println(failures[len(failures)-1]) // A long run need not end before its failures can be looked into.
					return w.saveWrites(seed + 1)
				}
				for milestone, count := range w.reached {
					reached[milestone] += count
				}
				return w.saveWrites(seed + 1)
			})
		}
		Expect(group.Wait()).To(Succeed())
		fmt.Printf("\n%d seeds reached: %v\n", played, reached)
		pair, count := met.rarest()
		fmt.Printf("The rarest pair of features, %s, met in %d seeds\n", pair, count)
		if len(failures) > 0 {
			Fail(strings.Join(failures, "\n"))
		}
		if mustReachAll {
			maps.DeleteFunc(wanted, isReached)
			Expect(wanted).To(BeEmpty(), "the seeds must reach every milestone")
		}
		// In fewer seeds, chance alone could keep a pair below its share.
		if *seeds >= 10000 && *onlyShape == "" {
			Expect(count).To(BeNumerically(">=", *seeds/100), "each pair of features must meet in one seed of a hundred")
		}
	})

	It("a seed replays", func() {
		unseen := []string{"weeks", "smallest"}
		for _, f := range features {
			unseen = append(unseen, f.word)
		}
		for seed := uint64(1); len(unseen) > 0; seed++ {
			if s := shapeOf(seed); slices.ContainsFunc(unseen, s.has) {
				unseen = slices.DeleteFunc(unseen, s.has)
				first, _ := play(seed)
				second, _ := play(seed)
				Expect(second.trace).To(And(Not(BeEmpty()), Equal(first.trace)), s.name)
			}
		}
	})
})
