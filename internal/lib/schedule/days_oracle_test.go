package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// randomDays returns the text of some days, and a test for one midnight in UTC.
func randomDays(r *rand.Rand, near time.Time) (string, func(time.Time) bool) {
	if r.IntN(6) == 0 {
		first, count, unit := near.AddDate(0, 0, r.IntN(60)-40), 1+r.IntN(5), r.IntN(2)
		return fmt.Sprintf("every %d%c from %s", count, "dw"[unit], first.Format(time.DateOnly)), func(d time.Time) bool {
			return !d.Before(first) && d.Sub(first)%(time.Duration(count*(1+6*unit))*day) == 0
		}
	}
	text, holds, movable := randomDaysOfMonth(r)
	offset := 0
	if movable {
		offset = r.IntN(63) - 31
		text += fmt.Sprintf("%+dd", offset)
	}
	var months []time.Month
	if r.IntN(3) == 0 {
		first := near.AddDate(0, 0, 1-near.Day()).AddDate(0, -r.IntN(3), 0)
		for i := range 2 + r.IntN(4) {
			months = append(months, first.AddDate(0, i, 0).Month())
		}
		text = fmt.Sprintf("%.3s-%s %s", months[0], months[len(months)-1], text)
	}
	return text, func(d time.Time) bool {
		d = d.AddDate(0, 0, -offset)
		return holds(d) && (months == nil || slices.Contains(months, d.Month()))
	}
}

func randomDaysOfMonth(r *rand.Rand) (text string, holds func(time.Time) bool, movable bool) {
	switch r.IntN(8) {
	case 0:
		return "last day", func(d time.Time) bool { return d.Add(day).Day() == 1 }, true
	case 1:
		from, other := 1+r.IntN(31), 1+r.IntN(31)
		to := min(from+r.IntN(10), 31)
		return fmt.Sprintf("day %d-%d,%d", from, to, other), func(d time.Time) bool { return d.Day() >= from && d.Day() <= to || d.Day() == other }, false
	}
	first, count, nth := r.IntN(7), max(1, r.IntN(10)-2), max(0, r.IntN(14)-7)
	var names []string
	for i := range count {
		names = append(names, time.Weekday((first+i)%7).String())
	}
	return []string{"", "1st ", "2nd ", "3rd ", "4th ", "5th ", "last "}[nth] + strings.Join(names, ","), func(d time.Time) bool {
		inPlace := nth == 0 || (d.Day()+6)/7 == nth || nth == 6 && d.AddDate(0, 0, 7).Month() != d.Month()
		return inPlace && slices.Contains(names, d.Weekday().String())
	}, count == 1
}

var _ = It("a window's days agree with leafing through five years of a calendar", func() {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		from := utc("2095-01-01 00:00").AddDate(0, 0, r.IntN(1500)) // 2100 is not a leap year.
		text, holds := randomDays(r, from)
		c, t, until := timetable(text+" 00:00+1h"), from, from.AddDate(5, 0, 0)
		var want, got []time.Time
		for d := from.Add(day); d.Before(until); d = d.Add(day) {
			if holds(d) {
				want = append(want, d)
			}
		}
		for next, ok := c.NextAfterCurrent(t); ok && next.Before(until); next, ok = c.NextAfterCurrent(next) {
			got = append(got, next)
		}
		Expect(got).To(Equal(want), text)
	}
})
