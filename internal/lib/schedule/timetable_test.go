package schedule_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

func timetable(windows string) schedule.Timetable {
	return schedule.Timetable{Windows: Must(schedule.ParseWindows(windows, nil))}
}

// found spells a result for comparison, with "" for none.
func found(t time.Time, ok bool) string {
	if !ok {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04")
}

func utc(text string) time.Time { return Must(time.Parse("2006-01-02 15:04", text)) }

func freeze(from, until string) schedule.Freeze {
	return Must(schedule.ParseFreeze(from, from, until, nil))
}

var _ = Describe("a timetable", func() {
	DescribeTable("is open until", func(windows, now, end string) {
		Expect(found(timetable(windows).Open(utc(now)))).To(Equal(end))
	},
		Entry("the morning, on Thursday night", "Mon-Fri 21:00-05:00", "2024-06-06 22:49", "2024-06-07 05:00"),
		Entry("Saturday morning, since Friday", "Mon-Fri 21:00-05:00", "2024-06-08 00:49", "2024-06-08 05:00"),
		Entry("no time, early on Monday", "Mon-Fri 21:00-05:00", "2024-06-10 00:49", ""),
		Entry("its end, at its start", "02:00-04:00", "2024-06-10 02:00", "2024-06-10 04:00"),
		Entry("no time, at its end", "02:00-04:00", "2024-06-10 04:00", ""),
		Entry("the last of touching windows ends", "Sat,Sun 00:00-24:00; Sun 23:00+3h", "2024-06-08 01:00", "2024-06-10 02:00"),
		Entry("the look-ahead, if it never closes", "00:00-24:00", "2024-06-01 12:00", "2024-06-10 00:00"),
		Entry("a start in a gap has had its duration", "02:00+1h America/Los_Angeles", "2025-03-09 10:00", "2025-03-09 11:00"),
		Entry("the clock shows its end, after a gap", "02:30-04:00 America/Los_Angeles", "2025-03-09 10:00", "2025-03-09 11:00"),
		Entry("a window inside a gap has had its length", "02:15-02:45 America/Los_Angeles", "2025-03-09 10:00", "2025-03-09 10:30"),
		Entry("the first pass of a repeated hour", "01:00-01:30 America/Los_Angeles", "2025-11-02 08:00", "2025-11-02 08:30"),
		Entry("no time, in the second pass", "01:00-01:30 America/Los_Angeles", "2025-11-02 09:00", ""),
	)

	DescribeTable("opens", func(windows, from string, starts ...string) {
		t := utc(from)
		for _, want := range starts {
			var ok bool
			t, ok = timetable(windows).NextAfterCurrent(t)
			Expect(found(t, ok)).To(Equal(want))
		}
	},
		Entry("once when 02:00 does not exist", "02:00+1h America/Los_Angeles", "2025-03-08 10:00", "2025-03-09 10:00", "2025-03-10 09:00"),
		Entry("once when 01:30 comes twice", "01:30+10m America/Los_Angeles", "2025-11-02 00:00", "2025-11-02 08:30", "2025-11-03 09:30"),
		Entry("on 4 and 18 June only", "1st,3rd Tue 18:00-20:00", "2024-06-01 00:00", "2024-06-04 18:00", "2024-06-18 18:00", "2024-07-02 18:00"),
		Entry("on the last Thursday", "last Thu 01:00+1h", "2024-02-01 00:00", "2024-02-29 01:00", "2024-03-28 01:00"),
		Entry("only in months with a fifth Sunday", "5th Sun 01:00+1h", "2024-04-01 00:00", "2024-06-30 01:00", "2024-09-29 01:00"),
		Entry("by each day's own ordinal", "1st Sat, 2nd Sun 01:00+1h", "2024-06-01 00:00", "2024-06-01 01:00", "2024-06-09 01:00", "2024-07-06 01:00"),
		Entry("daily when it never closes", "00:00-24:00", "2024-06-01 12:00", "2024-06-02 00:00"),
	)

	It("gives each instance its own day after a release on Wednesday", func() {
		Expect(found(timetable("Sat 02:00+2h").Next(utc("2024-06-05 12:00")))).To(Equal("2024-06-08 02:00"))
		Expect(found(timetable("Sun 02:00+2h").Next(utc("2024-06-05 12:00")))).To(Equal("2024-06-09 02:00"))
	})

	It("uses the next window when a backup ends after this one", func() {
		Expect(found(timetable("Sat 02:00+2h").Next(utc("2024-06-08 04:01")))).To(Equal("2024-06-15 02:00"))
	})

	It("starts nothing with less than MinRemaining left", func() {
		c := timetable("02:00-04:00")
		c.MinRemaining = 30 * time.Minute
		last := utc("2024-06-08 03:30")
		Expect(found(c.Next(last))).To(Equal("2024-06-08 03:30"))
		Expect(found(c.Next(last.Add(time.Nanosecond)))).To(Equal("2024-06-09 02:00"))
		c.MinRemaining = 3 * time.Hour
		Expect(found(c.Next(last))).To(BeEmpty())
	})

	It("waits for the end of overlapping freezes, inside a window", func() {
		c := timetable("22:00-04:00")
		c.Freezes = []schedule.Freeze{freeze("2026-12-20", "2026-12-31"), freeze("2026-12-24", "2027-01-04")}
		f, _ := c.Frozen(utc("2026-12-25 00:00"))
		Expect(f).To(Equal(c.Freezes[1]))
		Expect(found(c.Next(utc("2026-12-20 00:00")))).To(Equal("2027-01-05 00:00"))
		c.Freezes = append(c.Freezes, freeze("2027-01-05", "2030-01-01"))
		Expect(found(c.Next(utc("2026-12-20 00:00")))).To(BeEmpty())
	})

	It("is always open if it says so, but for freezes", func() {
		c := schedule.Timetable{Always: true, MinRemaining: time.Hour, Freezes: []schedule.Freeze{freeze("2027-01-02", "2027-01-02")}}
		end, ok := c.Open(utc("2027-01-02 10:00"))
		Expect(ok).To(BeTrue())
		Expect(end).To(BeZero())
		Expect(found(c.Next(utc("2027-01-02 10:00")))).To(Equal("2027-01-03 00:00"))
		Expect(found(c.NextAfterCurrent(utc("2027-01-01 10:00")))).To(Equal("2027-01-01 11:00"))
	})

	It("is never open without a window", func() {
		for _, c := range []schedule.Timetable{{}, {Windows: schedule.Windows{{}}}} {
			now := utc("2027-01-01 10:00")
			Expect(found(c.Open(now)) + found(c.Next(now)) + found(c.NextAfterCurrent(now))).To(BeEmpty())
		}
	})
})

func BenchmarkParseWindows(b *testing.B) {
	for b.Loop() {
		if _, err := schedule.ParseWindows("Mon-Thu 22:00-04:00 Europe/Zurich", nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkNext(b *testing.B) {
	windows, err := schedule.ParseWindows("Mon-Thu 22:00-04:00 Europe/Zurich; 1st,3rd Sun 02:00+6h Europe/Zurich", nil)
	if err != nil {
		b.Fatal(err)
	}
	c, now := schedule.Timetable{Windows: windows, MinRemaining: time.Hour}, time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)
	for b.Loop() {
		c.Next(now)
	}
}
