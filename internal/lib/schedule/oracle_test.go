package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

// The oracle watches a wall clock for some weeks, a quarter of an hour at a
// time, and marks what is open. It shares no arithmetic with the Timetable.
const (
	step         = 15 * time.Minute
	stepsPerDay  = int(day / step)
	watchedSteps = 30 * stepsPerDay
)

type oracle struct {
	walls        []time.Time // what the clock shows at each step, as if in UTC
	open, starts []bool
	zone         *time.Location
}

func watch(from time.Time, z *time.Location) oracle {
	o := oracle{zone: z, open: make([]bool, watchedSteps), starts: make([]bool, watchedSteps)}
	for i := range watchedSteps {
		t := from.Add(time.Duration(i) * step).In(z)
		o.walls = append(o.walls, time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC))
	}
	return o
}

func (o oracle) reaches(wall time.Time) int {
	if i := slices.IndexFunc(o.walls, func(w time.Time) bool { return !w.Before(wall) }); i >= 0 {
		return i
	}
	return watchedSteps
}

// addRandomWindow marks a window and returns its text.
func (o oracle) addRandomWindow(r *rand.Rand) string {
	days, holds := randomDays(r, o.walls[0].Truncate(day))
	start, length, elapsed := r.IntN([]int{16, stepsPerDay}[r.IntN(2)]), 1+r.IntN([]int{6, stepsPerDay - 1}[r.IntN(2)]), r.IntN(2) == 0
	if elapsed && r.IntN(4) == 0 {
		length *= 3
	}
	clock := func(steps int) string { return time.Time{}.Add(time.Duration(steps) * step).Format("15:04") }
	end := "-" + clock(start+length)
	if elapsed {
		end = fmt.Sprintf("+%dm", length*15)
	}
	text := days + " " + clock(start) + end
	if r.IntN(8) == 0 {
		first := time.Weekday(r.IntN(7))
		length, elapsed = 1+r.IntN(7*stepsPerDay-1), false
		last := (first + time.Weekday((start+length)/stepsPerDay)) % 7
		text = fmt.Sprintf("%.3s:%s-%.3s:%s %s", first, clock(start), last, clock(start+length), o.zone)
		holds = func(d time.Time) bool { return d.Weekday() == first }
	}
	for d := o.walls[0].Truncate(day).Add(day); d.Before(o.walls[watchedSteps-1]); d = d.Add(day) {
		if !holds(d) {
			continue
		}
		from, to := o.reaches(d.Add(time.Duration(start)*step)), o.reaches(d.Add(time.Duration(start+length)*step))
		if elapsed || to <= from {
			to = from + length
		}
		for i := from; i < min(to, watchedSteps); i++ {
			o.open[i], o.starts[from] = true, true
		}
	}
	return text
}

var _ = DescribeTable("a timetable agrees with watching the clock", func(name, change string) {
	r, z := rand.New(rand.NewPCG(1, 2)), zone(name)
	from := utc(change + " 00:00").Add(-10 * day)
	timeOf := func(i int) time.Time { return from.Add(time.Duration(i) * step) }
	const trusted = watchedSteps - 2*stepsPerDay
	for range 60 {
		o := watch(from, z)
		var texts []string
		for range 1 + r.IntN(3) {
			texts = append(texts, o.addRandomWindow(r))
		}
		needed, frozen := r.IntN(8), 8*stepsPerDay+r.IntN(4*stepsPerDay)
		thawed := frozen + r.IntN(stepsPerDay)
		c := schedule.Timetable{
			Windows:      Must(schedule.ParseWindows(strings.Join(texts, ";"), z)),
			Freezes:      []schedule.Freeze{{Start: timeOf(frozen), End: timeOf(thawed)}},
			MinRemaining: time.Duration(needed) * step,
		}
		// From the back: when each step's window closes, the next usable step and the next start.
		closes, next, nextStart := make([]int, watchedSteps+1), make([]int, watchedSteps+1), make([]int, watchedSteps+1)
		closes[watchedSteps], next[watchedSteps], nextStart[watchedSteps] = watchedSteps, watchedSteps, watchedSteps
		for i := watchedSteps - 1; i >= 0; i-- {
			closes[i], next[i], nextStart[i] = i, next[i+1], nextStart[i+1]
			if o.open[i] {
				closes[i] = closes[i+1]
			}
			if o.open[i] && closes[i]-i >= needed && (i < frozen || i >= thawed) {
				next[i] = i
			}
			if o.starts[i] {
				nextStart[i] = i
			}
		}
		for i := 8 * stepsPerDay; i < 12*stepsPerDay; i++ {
			check := func(method string, want, limit int, got time.Time, ok bool) {
				if want < limit && (!ok || !got.Equal(timeOf(want))) || want >= limit && ok && got.Before(timeOf(limit)) {
					Fail(fmt.Sprintf("%s(%v) of %q is %v, not %v", method, timeOf(i), texts, got, timeOf(want)))
				}
			}
			end, ok := c.Open(timeOf(i))
			if ok || o.open[i] {
				check("Open", closes[i], i+int(schedule.LookAhead/step), end, ok && o.open[i])
			}
			got, ok := c.Next(timeOf(i))
			check("Next", next[i], trusted, got, ok)
			got, ok = c.NextAfterCurrent(timeOf(i))
			check("NextAfterCurrent", next[nextStart[i+1]], trusted, got, ok)
		}
	}
},
	Entry("in spring", "Europe/Zurich", "2027-03-28"),
	Entry("in autumn", "Europe/Zurich", "2027-10-31"),
	Entry("far west of UTC", "America/Los_Angeles", "2025-11-02"),
	Entry("when midnight is skipped", "America/Santiago", "2024-09-08"),
	Entry("when the day's last hour repeats", "America/Santiago", "2024-04-07"),
	Entry("when clocks move by half an hour", "Australia/Lord_Howe", "2024-10-06"),
	Entry("when a whole day is skipped", "Pacific/Apia", "2011-12-30"),
)
