package simulation_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

var (
	forecastSeeds = flag.Uint64("forecasts", 30, "In how many seeds to check a forecast")
	onlyForecast  = flag.Uint64("forecast", 0, "Check the forecast of this seed alone, and print all that happens")
)

const (
	foreseenFor = 5 * 24 * time.Hour
	// withoutWindow is how far a start may be from its date where no window says.
	withoutWindow = time.Hour
)

// A comparison is what came of the forecasts of some seeds.
type comparison struct {
	runs, exact, fromPast int
	// upkeep counts the runs of settings and tasks among those.
	upkeep    int
	largest   time.Duration
	largestIn uint64
	dates
}

func (c *comparison) add(other comparison) {
	c.runs, c.exact, c.fromPast = c.runs+other.runs, c.exact+other.exact, c.fromPast+other.fromPast
	c.upkeep += other.upkeep
	if other.largest > c.largest {
		c.largest, c.largestIn = other.largest, other.largestIn
	}
	c.dates.add(other.dates)
}

func mustHold(holds bool, format string, args ...any) {
	if !holds {
		panic(violation("promise 20 is broken: " + fmt.Sprintf(format, args...)))
	}
}

// windowAt is the window in which a time lies, or the hour to either side of it.
func (q *quiet) windowAt(name string, at time.Time) (opens, closes time.Time) {
	own := q.instance(name).GetAnnotations()[v1alpha1.AnnotationWindow]
	midnight, minute := at.Truncate(24*time.Hour), at.Hour()*60+at.Minute()
	for _, window := range append([]string{own}, q.rules.schedule.Windows...) {
		if s, known := spans[window]; known && minute >= s.opens && minute < s.closes {
			return midnight.Add(time.Duration(s.opens) * time.Minute), midnight.Add(time.Duration(s.closes) * time.Minute)
		}
	}
	return at.Add(-withoutWindow), at.Add(withoutWindow)
}

// foresee makes the forecast as the CLI does. Without past runs it is told how long things take.
func (q *quiet) foresee(hasPast bool) *forecast.Forecast {
	o := forecast.Options{For: foreseenFor}
	if !hasPast {
		rehearsal := q.takes.backup + q.takes.restore + q.rules.stableFor() + 6*time.Minute
		o.Takes = forecast.Durations{Backup: &q.takes.backup, Upgrade: &q.restart, Hook: &q.takes.job, Rehearsal: &rehearsal}
	}
	function, r := functions.New(functions.Options{Now: q.clock, Preview: true}), runner.Runner{Store: q.truth.Fork(q.clock)}
	start := must(runner.DryTick(context.Background(), function, r, q.policy()))
	return must(forecast.Make(context.Background(), function, r, q.policy(), start, o))
}

// checkForecast forecasts first, at some point of a rollout, and then plays the ticks.
func checkForecast(seed uint64) (q *quiet, result comparison, broken violation) {
	defer func() {
		if cause := recover(); cause != nil {
			if broken, _ = cause.(violation); broken == "" {
				broken = violation(fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
			}
		}
	}()
	q = newQuiet(seed)
	release := firstRelease
	if q.chance(40) {
		q.publish(release)
		q.playUntil(q.now.Add(pick[time.Duration](q.world, 30, 70) * time.Hour))
		release++
	} else if q.onPath && q.chance(50) {
		q.rules.versions = append(q.rules.versions, q.release(release))
		release++
	}
	q.dealTenants(q.release(release))
	tenants := newTenants(q)
	q.everyMinute = tenants.read
	q.publish(release)
	tenants.askForDue()
	q.playUntil(q.now.Add(time.Duration(pick(q.world, 0, q.IntN(30), q.IntN(36*60))) * time.Minute))
	q.react()

	f := q.foresee(false)
	if past := q.foresee(true); showsAll(past) && !slices.ContainsFunc(past.Runs, q.hasNoPast) {
		f, result.fromPast = past, 1
	}
	q.log("the forecast assumes %q", f.Assumptions)
	for _, run := range f.Runs {
		q.log("the forecast has %s to %s from %s until %s", run.Instance, plan.Describe(run.To), text.Time(run.Start), text.Time(run.End))
	}
	tenants.forecast = f
	over := map[string]bool{}
	for _, name := range q.instances {
		for _, run := range q.record(name).Status.History {
			over[run.ID] = true
		}
	}
	q.playUntil(f.Until)
	result.dates, result.largestIn = tenants.dates, seed
	for _, name := range q.instances {
		q.compare(name, f, over, &result)
	}
	return q, result, ""
}

// showsAll is true of a forecast that has every duration from the records.
func showsAll(f *forecast.Forecast) bool {
	return !slices.ContainsFunc(f.Assumptions, func(a string) bool {
		return strings.HasPrefix(a, "Each ") && strings.Contains(a, " takes ")
	})
}

// hasNoPast is true of settings or a task whose duration no record shows. The forecast then assumes one that may not hold here.
func (q *quiet) hasNoPast(run forecast.Run) bool {
	alike := func(past v1alpha1.PastRun) bool { return past.Kind == run.Kind && past.To.Task == run.To.Task }
	return isUpkeep(run.Kind) &&
		!slices.ContainsFunc(q.instances, func(name string) bool { return slices.ContainsFunc(q.record(name).Status.History, alike) })
}

// compare leaves out the runs that were over before the forecast, and those of the last hours, which only one of the two may have ended.
func (q *quiet) compare(name string, f *forecast.Forecast, over map[string]bool, result *comparison) {
	key := names.Key(name, name)
	foreseen := slices.DeleteFunc(slices.Clone(f.Runs), func(run forecast.Run) bool { return run.Instance != key })
	played := slices.DeleteFunc(slices.Clone(q.record(name).Status.History), func(run v1alpha1.PastRun) bool { return over[run.ID] })
	slices.Reverse(played)
	end := f.Until.Add(-2 * time.Hour)
	for i := range max(len(foreseen), len(played)) {
		if i >= len(played) {
			mustHold(foreseen[i].Start.After(end), "%s has not had the run %+v", name, foreseen[i])
			continue
		}
		run := played[i]
		if i >= len(foreseen) {
			mustHold(run.StartedAt.After(end), "%s has had an unforeseen run to %v at %s", name, run.To, text.Time(run.StartedAt.Time))
			continue
		}
		want := foreseen[i]
		opens, closes := q.windowAt(name, want.Start)
		mustHold(run.To == want.To && run.Outcome == want.Outcome && !run.StartedAt.Time.Before(opens) && run.StartedAt.Time.Before(closes),
			"%s started for %v at %s and ended %s, but the forecast has %+v", name, run.To, text.Time(run.StartedAt.Time), run.Outcome, want)
		off := run.StartedAt.Sub(want.Start).Abs()
		result.runs, result.largest = result.runs+1, max(result.largest, off)
		result.upkeep += countTrue(isUpkeep(run.Kind))
		if off == 0 {
			result.exact++
		}
	}
	never := slices.ContainsFunc(f.Never, func(u forecast.Unfinished) bool { return u.Instance == key })
	later := slices.ContainsFunc(f.Later, func(u forecast.Unfinished) bool { return u.Instance == key })
	s := q.record(name).Status
	behind := cmp.Or(s.Version.Target, s.Revision.Target) != "" && s.Run == nil
	mustHold(!behind || never || later, "%s is left behind with %s, and the forecast does not say so", name, s.Reason)
}

var _ = Describe("Without faults", Label("large"), func() {
	It("a forecast comes true, and no date that a tenant was given passes in silence", func() {
		if *only != 0 {
			Skip("-seed replays a storm")
		}
		if *onlyForecast != 0 {
			q, _, broken := checkForecast(*onlyForecast)
			fmt.Println(strings.Join(append(q.trace, q.lastWords()...), "\n"))
			Expect(broken).To(BeEmpty())
			return
		}
		var mu sync.Mutex
		var total comparison
		var failures []string
		var group errgroup.Group
		group.SetLimit(goruntime.GOMAXPROCS(0))
		for seed := uint64(1); seed <= *forecastSeeds; seed++ {
			if !shapeOf(seed).has(*onlyShape) {
				continue
			}
			group.Go(func() error {
				_, result, broken := checkForecast(seed)
				mu.Lock()
				defer mu.Unlock()
				total.add(result)
				if broken != "" {
					failures = append(failures, fmt.Sprintf("%s\nreplay it with: go test ./simulation -v -ginkgo.focus 'comes true' -forecast %d # %s",
						broken, seed, shapeOf(seed).name))
					fmt.Println(failures[len(failures)-1])
				}
				return nil
			})
		}
		Expect(group.Wait()).To(Succeed())
		fmt.Printf("\n%d forecasts, %d of them by past runs: %d of %d runs start in the very minute; the largest error is %s, in seed %d\n%s\n",
			*forecastSeeds, total.fromPast, total.exact, total.runs, total.largest, total.largestIn, total.dates)
		fmt.Printf("%d of the runs are of settings and tasks\n", total.upkeep)
		Expect(failures).To(BeEmpty())
		Expect([]int{total.runs, total.upkeep, total.fromPast, total.kept, total.withdrawn, total.bounds}).To(HaveEach(BeNumerically(">", 0)))
	})
})
