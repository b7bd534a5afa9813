package schedule_test

import (
	"archive/zip"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

const day = 24 * time.Hour

func at(text string) time.Time { return Must(time.Parse(time.RFC3339, text)).UTC() }

func zone(name string) *time.Location { return Must(schedule.LoadZone(name)) }

var _ = Describe("durations", func() {
	DescribeTable("are read", func(text string, want time.Duration) {
		Expect(schedule.ParseDuration(text)).To(Equal(want))
	},
		EntryDescription("%q as %v"),
		Entry(nil, "0", time.Duration(0)),
		Entry(nil, "1h30m", 90*time.Minute),
		Entry(nil, "1w2d", 9*day),
		Entry(nil, "1d12h", 36*time.Hour),
		Entry(nil, "1.5d", 36*time.Hour),
		Entry(nil, "250ms", 250*time.Millisecond),
		Entry(nil, " 1H 30M ", 90*time.Minute),
		Entry(nil, "2 Days", 2*day),
	)
	DescribeTable("are refused", func(text, cause string) {
		Expect(schedule.ParseDuration(text)).Error().To(MatchError(ContainSubstring(cause)))
	},
		EntryDescription("%.20q: %s"),
		Entry(nil, "", "units"), Entry(nil, "30", "units"), Entry(nil, "d", "units"), Entry(nil, "1mo", "units"),
		Entry(nil, "1.2.3h", "units"), Entry(nil, "1h-5m", "units"), Entry(nil, "–1h", "negative"),
		Entry(nil, "99999w", "292 years"), Entry(nil, "15000w15000w", "292 years"),
		Entry(nil, strings.Repeat("1s", 200), "longer than 256"),
	)
	DescribeTable("are written", func(d time.Duration, want string) {
		Expect(schedule.FormatDuration(d)).To(Equal(want))
	},
		EntryDescription("%v as %s"),
		Entry(nil, time.Duration(0), "0s"), Entry(nil, 7*day, "7d"), Entry(nil, 90*time.Minute, "1h30m"),
		Entry(nil, 45*time.Second, "45s"), Entry(nil, day+1500*time.Millisecond, "1d1.5s"), Entry(nil, -time.Hour, "-1h"),
		Entry(nil, time.Duration(math.MinInt64), "-106751d23h47m16.854775807s"),
	)
})

var _ = Describe("zones", func() {
	DescribeTable("are found", func(name, want string) { Expect(zone(name).String()).To(Equal(want)) },
		EntryDescription("%q as %s"),
		Entry(nil, "", "UTC"), Entry(nil, "utc", "UTC"), Entry(nil, " europe/zurich ", "Europe/Zurich"),
		Entry(nil, "America/New York", "America/New_York"), Entry(nil, "UTC+2", "UTC+02:00"), Entry(nil, "-0330", "UTC-03:30"),
	)
	DescribeTable("are refused, never taken for UTC", func(name, cause string) {
		z, err := schedule.LoadZone(name)
		Expect(z).To(BeNil())
		Expect(err).To(MatchError(And(ContainSubstring(name), ContainSubstring(cause), ContainSubstring("Europe/Zurich"))))
	},
		EntryDescription("%q: %s"),
		Entry(nil, "Europe/Atlantis", "no such zone"), Entry(nil, "Europe", "no such zone"), Entry(nil, "../UTC", "no such zone"),
		Entry(nil, "Local", "machine"), Entry(nil, "EST", "abbreviation"), Entry(nil, "cest", "abbreviation"), Entry(nil, "+15:00", "14 hours"),
	)
	It("finds every zone of the database in lower case", func() {
		root := strings.TrimSpace(string(Must(exec.Command("go", "env", "GOROOT").Output())))
		database, err := zip.OpenReader(filepath.Join(root, "lib", "time", "zoneinfo.zip"))
		if err != nil {
			Skip("this Go installation has no zoneinfo.zip")
		}
		DeferCleanup(database.Close)
		for _, f := range database.File {
			if strings.Contains(f.Name, "/") {
				Expect(zone(strings.ToLower(f.Name)).String()).To(Equal(f.Name))
			}
		}
	})
	It("carries its own zone data, for an image that has none", func() {
		Expect(exec.Command("go", "list", "-f", "{{.Imports}}", ".").Output()).To(ContainSubstring("time/tzdata"))
	})
})

var _ = Describe("times", func() {
	DescribeTable("mean 21:00 UTC on 15 January 2027", func(text string) {
		Expect(schedule.ParseTime(text, zone("Europe/Zurich"))).To(Equal(at("2027-01-15T21:00:00Z")))
	},
		EntryDescription("%q"),
		Entry(nil, "2027-01-15T21:00:00Z"), Entry(nil, "2027-01-15t21:00z"), Entry(nil, "2027-01-15 22:00:00+01:00"),
		Entry(nil, "2027-01-15T21:00:00.000Z"), Entry(nil, "2027-01-15T16:00-05"), Entry(nil, " 2027–01–15\u00a0 22:00 "),
		Entry(nil, "2027-01-16 06:00 asia/tokyo"), Entry(nil, "2027-01-15T16:00[America/New_York]"),
		Entry(nil, "15 Jan 27 21:00 UTC"), Entry(nil, "15 Jan 27 23:00 +0200"), Entry(nil, "Fri, 15 Jan 2027 21:00:00 GMT"),
		Entry(nil, "Friday, 15-Jan-27 21:00:00 UTC"), Entry(nil, "January 15th, 2027 at 10pm"), Entry(nil, "2027/1/15 22:00"),
		Entry(nil, "15.01.2027 22.00"), Entry(nil, "1/15/2027, 4:00 PM America/New_York"),
	)
	DescribeTable("are refused", func(text, cause string) {
		Expect(schedule.ParseTime(text, nil)).Error().To(MatchError(ContainSubstring(cause)))
	},
		EntryDescription("%.40q: %s"),
		Entry(nil, "05 Sep 27 08:00 CEST", `"CEST": an abbreviation`), Entry(nil, "2027-01-05 22:00 IST", `"IST": an abbreviation`),
		Entry(nil, "01/02/2027 10:00", "ambiguous"), Entry(nil, "2027-01-05", "needs a time of day"),
		Entry(nil, "2027-02-29 10:00", "no such date"), Entry(nil, "2027-13-01 10:00", "no such date"),
		Entry(nil, "2027-01-05 25:00", "not a time of day"), Entry(nil, "2027-01-05 22", "time of day is unreadable"),
		Entry(nil, "2027-01-05 22:001", "time of day is unreadable"), Entry(nil, "Mon, 05 Jan 2027 10:00 UTC", "is a Tuesday"),
		Entry(nil, "tomorrow", "full date"), Entry(nil, "", "full date"), Entry(nil, "0027-01-05 10:00", "before 1970"),
		Entry(nil, strings.Repeat("9", 1000), "longer than"),
	)
	It("takes the end of a gap, and the first pass of a repeated hour", func() {
		Expect(schedule.ParseTime("2027-03-28 02:30 Europe/Zurich", nil)).To(Equal(at("2027-03-28T01:00:00Z")))
		Expect(schedule.ParseTime("2027-10-31 02:30 Europe/Zurich", nil)).To(Equal(at("2027-10-31T00:30:00Z")))
	})
	It("reads a date as its start or its end, also on a short day", func() {
		Expect(schedule.ParseInstant("2027-03-28", zone("Europe/Zurich"))).To(Equal(at("2027-03-27T23:00:00Z")))
		Expect(schedule.ParseUntil("28 March 2027 Europe/Zurich", nil)).To(Equal(at("2027-03-28T22:00:00Z")))
		Expect(schedule.ParseUntil("2027-03-28 10:00", nil)).To(Equal(at("2027-03-28T10:00:00Z")))
		Expect(schedule.ParseUntil("9999-12-31", nil)).To(Equal(at("9999-12-31T23:59:59Z")))
	})
})

var _ = Describe("freezes", func() {
	DescribeTable("cover the whole of a date that Kustomize has spelled as a time", func(from, until, in, start, end string) {
		Expect(schedule.ParseFreeze("f", from, until, zone(in))).To(Equal(schedule.Freeze{Name: "f", Start: at(start), End: at(end)}))
	},
		Entry("east of UTC", "2026-12-20T00:00:00Z", "2027-01-04T00:00:00Z", "Europe/Zurich", "2026-12-19T23:00:00Z", "2027-01-04T23:00:00Z"),
		Entry("west of it", "2026-12-20T00:00:00Z", "2026-12-20T00:00:00Z", "America/Lima", "2026-12-20T00:00:00Z", "2026-12-21T05:00:00Z"),
		Entry("but not of another midnight", "2026-12-20 00:00", "2027-01-04T00:00:00+00:00", "UTC",
			"2026-12-20T00:00:00Z", "2027-01-04T00:00:00Z"),
	)

	It("include both days, in the zone", func() {
		Expect(schedule.ParseFreeze("year-end", "2026-12-20", "2027-01-04", zone("Europe/Zurich"))).To(Equal(
			schedule.Freeze{Name: "year-end", Start: at("2026-12-19T23:00:00Z"), End: at("2027-01-04T23:00:00Z")}))
		Expect(schedule.ParseFreeze("one day", "2026-12-20", "2026-12-20", nil)).To(HaveField("End", at("2026-12-21T00:00:00Z")))
	})
	It("say which end is wrong", func() {
		Expect(schedule.ParseFreeze("f", "soon", "2026-12-20", nil)).Error().To(MatchError(HavePrefix("from:")))
		Expect(schedule.ParseFreeze("f", "2026-12-20", "", nil)).Error().To(MatchError(HavePrefix("until:")))
		Expect(schedule.ParseFreeze("f", "2026-12-20", "2026-12-19", nil)).Error().To(MatchError(ContainSubstring("must be later")))
	})
})

var _ = Describe("windows", func() {
	DescribeTable("mean the same as their clean spelling", func(typed, clean string) {
		Expect(schedule.ParseWindows(typed, nil)).To(Equal(Must(schedule.ParseWindows(clean, nil))))
	},
		EntryDescription("%q"),
		Entry(nil, "  monday – THURSDAY   22:00 — 4:00 ", "Mon-Thu 22:00-04:00"),
		Entry(nil, "Fri-Mon 22:00:00-04:00:00", "Fri,Sat,Sun,Mon 22:00-04:00"),
		Entry(nil, "Tues, Thurs and Sundays 10pm to 4am", "Tue,Thu,Sun 22:00-04:00"),
		Entry(nil, "first & third sunday 2:00 + 6 H europe/zurich", "1st,3rd Sun 02:00+6h Europe/Zurich"),
		Entry(nil, "Daily 22:00-24:00", "22:00-00:00"),
		Entry(nil, "every day 02:00+1h 30m UTC", "02:00+90m"),
		Entry(nil, "weekdays 01:00-02:00 America/Adak", "Mon-Fri 01:00-02:00 America/Adak"),
		Entry(nil, "22:00-04:00 Mon-Fri", "Mon-Fri 22:00-04:00"),
		Entry(nil, "Sat 01:00+1h;\r\n Sun 02:00+1h;", "Sat 01:00+1h; Sun 02:00+1h"),
	)
	DescribeTable("are refused", func(text, cause string) {
		_, err := schedule.ParseWindows(text, nil)
		Expect(err).To(MatchError(ContainSubstring(cause)))
		Expect(len(err.Error())).To(BeNumerically("<", 300))
	},
		EntryDescription("%.40q: %s"),
		Entry(nil, "0 2 * * SUN", `cron line has no end; write it like "Mon-Thu 22:00-04:00"`),
		Entry(nil, "*/5 1-3 * * 1-5", "cron"), Entry(nil, "@daily", "cron"), Entry(nil, " ; ", "empty"),
		Entry(nil, "Sun 02:00", "an end or a duration"), Entry(nil, "02:00-02:00", "same start and end"),
		Entry(nil, "24:00-02:00", "cannot start at 24:00"), Entry(nil, "22:00-24:30", "not a time of day"),
		Entry(nil, "22:60-23:00", "not a time of day"), Entry(nil, "9:00-11pm", "am or pm"),
		Entry(nil, "Funday 02:00+1h", `"funday" is not a day`), Entry(nil, "6th Sun 02:00+1h", `"6th"`),
		Entry(nil, "last 02:00+1h", "missing"), Entry(nil, "last weekday 02:00+1h", "not a day of the week"),
		Entry(nil, "every 2nd Sun 02:00+1h", "may count weeks"), Entry(nil, "Mon-Mon 02:00+1h", "one day or all seven"),
		Entry(nil, "02:00+0", "must last"), Entry(nil, "02:00+32d", "must last"), Entry(nil, "02:00+6", "units"),
		Entry(nil, "02:00+1h Europe/Atlantis", "no such zone"), Entry(nil, "02:00+1h CET", "abbreviation"),
		Entry(nil, "Sat 02:00-04:00, Sun 03:00-05:00", "semicolon"),
		Entry(nil, strings.Repeat("02:00+1h;", 33), "more than 32"), Entry(nil, strings.Repeat("x", 1<<20), "longer than"),
	)
})
