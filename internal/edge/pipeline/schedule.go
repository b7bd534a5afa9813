package pipeline

import (
	"cmp"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// IsCronLine is true of a schedule that names times of the clock, and false of an interval such as "@every 1m".
func IsCronLine(tick string) bool {
	parsed, _ := schedule.ParseTick(tick)
	_, isLine := parsed.(*cron.SpecSchedule)
	return isLine
}

// NextTick is when Crossplane schedules the Operation after one that was created at last.
func NextTick(tick string, last time.Time) (time.Time, error) {
	parsed, err := schedule.ParseTick(tick)
	if err != nil {
		return time.Time{}, err
	}
	return parsed.Next(last), nil
}

// LongestGap is the longest time between two ticks in the week after from.
func LongestGap(tick string, from time.Time) (time.Duration, error) {
	parsed, err := schedule.ParseTick(tick)
	if err != nil {
		return 0, err
	}
	if constant, ok := parsed.(cron.ConstantDelaySchedule); ok {
		return constant.Delay, nil
	}
	var longest time.Duration
	first := parsed.Next(from)
	for at := first; !at.IsZero() && at.Sub(first) < 7*24*time.Hour; {
		next := parsed.Next(at)
		longest, at = max(longest, next.Sub(at)), next
	}
	if first.IsZero() {
		return 0, fmt.Errorf("%s never comes", text.Quote(tick))
	}
	return longest, nil
}

// TicksPerRun is from the tick that grants a slot to the one that writes, with a backup in between.
const TicksPerRun = 5

// ShortestWindow looks at the policy's next openings. It is 0 where there is no end to them.
func ShortestWindow(pol *policy.Policy, now time.Time) (shortest time.Duration) {
	if pol == nil || pol.Timetable.Always {
		return 0
	}
	timetable := schedule.Timetable{Windows: pol.Timetable.Windows}
	for range 64 {
		start, ok := timetable.NextAfterCurrent(now)
		end, _ := timetable.Open(start)
		if !ok || !end.After(start) {
			break
		}
		shortest, now = min(cmp.Or(shortest, end.Sub(start)), end.Sub(start)), end.Add(-time.Second)
	}
	return shortest
}
