package schedule_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

var _ = Describe("a window's days", func() {
	DescribeTable("come", func(days, from string, dates ...string) {
		c, t := timetable(days+" 02:00+1h"), utc(from+" 00:00")
		for _, want := range dates {
			var ok bool
			t, ok = c.NextAfterCurrent(t)
			Expect(found(t, ok)).To(Equal(want + " 02:00"))
		}
	},
		Entry("after an offset", "2nd Tue+2d", "2027-09-01", "2027-09-16"),
		Entry("in the year after their month", "Dec last Fri+7d", "2028-01-01", "2028-01-07", "2029-01-05"),
		Entry("in the month before", "1st Mon-3d", "2027-02-02", "2027-02-26"),
		Entry("only in months that have the date", "day 31", "2027-02-02", "2027-03-31", "2027-05-31"),
		Entry("on the last day", "last day", "2028-02-02", "2028-02-29", "2028-03-31"),
		Entry("each quarter", "Jan,Apr,Jul,Oct 1st Sun", "2027-02-02", "2027-04-04", "2027-07-04"),
		Entry("each fortnight", "every 2w from 2027-01-03", "2027-03-02", "2027-03-14", "2027-03-28"),
		Entry("not before their first date", "every 3d from 9000-01-03", "2027-03-02", "9000-01-03", "9000-01-06"),
		Entry("in leap years", "Feb day 29", "2096-03-01", "2104-02-29"),
		Entry("after decades", "Feb 5th Mon", "2027-01-01", "2044-02-29", "2072-02-29", "2112-02-29"),
	)
	DescribeTable("mean the same as their clean spelling", func(clean string, typed ...string) {
		for _, days := range typed {
			Expect(timetable(days+" 02:00-04:00")).To(Equal(timetable(clean+" 02:00-04:00")), days)
			Expect(timetable("02:00-04:00 "+days)).To(Equal(timetable(clean+" 02:00-04:00")), days)
		}
	},
		func(clean string, _ ...string) string { return clean },
		Entry(nil, "2nd Tue+2d", "second TUESDAY + 2 days", "2nd Tue of the month +2D"),
		Entry(nil, "last Fri-7d", "last friday – 1 week"),
		Entry(nil, "day 15", "15th", "on the 15th of every month", "DAY  15th", "15th day of the month", "monthly on day 15"),
		Entry(nil, "day 1", "1st", "first day of the month"),
		Entry(nil, "day 1-3,15", "days 1 to 3 and 15", "1st - 3rd, 15th"),
		Entry(nil, "last day", "Last Day of the Month", "the last day of each month"),
		Entry(nil, "day 15,last", "15th and last day", "day 15, last day"),
		Entry(nil, "Jan,Jul 1st Sun", "January & july first sunday", "1st Sun of Jan. and July", "in Jan, Jul: 1st Sun"),
		Entry(nil, "Nov,Dec,Jan daily", "Nov-Jan", "november to january", "every day in Nov-Jan"),
		Entry(nil, "Sep day 15", "Sept 15", "15th of September"),
		Entry(nil, "every 2w from 2027-01-17", "Every 2 Weeks from 17 Jan 2027", "every 14d from 17.01.2027", "every 2w from 20270117",
			"every other week, starting on Sunday, January 17th, 2027"),
		Entry(nil, "daily", "day", "every day", "everyday"),
	)
	DescribeTable("are refused with the cause and an example", func(days, cause string) {
		for _, text := range []string{days + " 02:00-04:00", days + " 02:00+1h UTC"} {
			_, err := schedule.ParseWindows(text, nil)
			Expect(err).To(MatchError(And(ContainSubstring(cause), MatchRegexp("like|as in"))))
			Expect(len(err.Error())).To(BeNumerically("<", 300))
		}
	},
		EntryDescription("%q: %s"),
		Entry(nil, "Feb day 30", "never comes"), Entry(nil, "Apr,Jun 31st", "never comes"),
		Entry(nil, "day 0", "1 to 31"), Entry(nil, "day 32", "1 to 31"), Entry(nil, "day 28-3", "rising"),
		Entry(nil, "last 3 days", "counts days"), Entry(nil, "first 7 days of the month", "counts days"), Entry(nil, "monthly on Sunday", "which one"),
		Entry(nil, "1-5", "bare number"), Entry(nil, "Sun day 15", "not a day of the week"),
		Entry(nil, "2nd last day", "count back"), Entry(nil, "second to last day", "count back"), Entry(nil, "every 2nd day", "may count days"),
		Entry(nil, "2nd Tue+2", "offset"), Entry(nil, "2nd Tue+12h", "offset"), Entry(nil, "2nd Tue+32d", "at most 31"),
		Entry(nil, "1st Sat, 2nd Tue+2d", "one weekday"), Entry(nil, "day 15-2d", "one weekday"),
		Entry(nil, "Jan 1st Sun, Jul 2nd Sun", "one list"), Entry(nil, "Jan-Jan Sun", "range of months"),
		Entry(nil, "every 2w", "date to count from"), Entry(nil, "Jan every 2w from 2027-01-03", "no months"),
		Entry(nil, "every 0d from 2027-01-03", "whole days"), Entry(nil, "every 36h from 2027-01-03", "whole days"),
		Entry(nil, "every 2 months from 2027-01-03", "whole days"), Entry(nil, "every 53w from 2027-01-03", "366d"),
		Entry(nil, "every 2w from 03/01/2027", "ambiguous"), Entry(nil, "every 2w from 2027-02-30", "no such date"),
		Entry(nil, "every 2w from 3 Jan", "full date"),
	)
	It("are refused as days, not as a zone, after the times", func() {
		Expect(schedule.ParseWindows("02:00-04:00 Feb day 30", nil)).Error().To(MatchError(ContainSubstring("never comes")))
	})
})

var _ = Describe("a window with a day at each end", func() {
	DescribeTable("under a policy in Tokyo", func(text, start, end string) {
		c := schedule.Timetable{Windows: Must(schedule.ParseWindows(text, zone("Asia/Tokyo")))}
		Expect(found(c.Next(utc("2027-03-03 12:00")))).To(Equal(start))
		Expect(found(c.Open(utc(start)))).To(Equal(end))
	},
		Entry("is in UTC", "sun:05:00-sun:06:00", "2027-03-07 05:00", "2027-03-07 06:00"),
		Entry("may end on the next day", "SAT:23:30 - Sun: 00:30", "2027-03-06 23:30", "2027-03-07 00:30"),
		Entry("may wrap round the week", "fri:22:00-mon:04:00", "2027-03-05 22:00", "2027-03-08 04:00"),
		Entry("may end on its own day a week later", "wed:13:00-wed:11:00", "2027-03-03 13:00", "2027-03-10 11:00"),
		Entry("may name a zone", "sun:05:00-sun:06:00 Europe/Zurich", "2027-03-07 04:00", "2027-03-07 05:00"),
		Entry("may name an offset", "Sat 22:00 to Sun 04:00 +02:00", "2027-03-06 20:00", "2027-03-07 02:00"),
		Entry("is an ordinary window without its second day", "sun:05:00-06:00", "2027-03-06 20:00", "2027-03-06 21:00"),
	)
	DescribeTable("is refused", func(text, cause string) {
		Expect(schedule.ParseWindows(text, zone("Asia/Tokyo"))).Error().To(MatchError(ContainSubstring(cause)))
	},
		EntryDescription("%q: %s"),
		Entry(nil, "sun:05:00-sun:05:00", "whole week"), Entry(nil, "sun:05:00-fun:06:00", `"fun" is not a day`),
		Entry(nil, "sun:24:00-mon:06:00", "24:00"), Entry(nil, "sun:05:00-sun:25:00", "not a time of day"),
		Entry(nil, "Sat 22:00-Sun 04:00", "name the zone"), Entry(nil, "sun:05:00-sun:06:00,mon:05:00-mon:06:00", "semicolon"),
	)
})

func BenchmarkNextOfRarestWindows(b *testing.B) {
	windows, err := schedule.ParseWindows(strings.Repeat("Feb 5th Mon 02:00+1h Europe/Zurich;", schedule.MaxWindows), nil)
	if err != nil {
		b.Fatal(err)
	}
	c, now := schedule.Timetable{Windows: windows}, time.Date(2072, time.April, 1, 0, 0, 0, 0, time.UTC)
	for b.Loop() {
		c.Next(now)
	}
}
