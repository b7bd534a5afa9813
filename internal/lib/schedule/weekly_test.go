package schedule_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

var _ = Describe("A weekly time", func() {
	parse := func(text string) (schedule.Weekly, error) {
		zone, err := schedule.LoadZone("Europe/Zurich")
		Expect(err).NotTo(HaveOccurred())
		return schedule.ParseWeekly(text, 9*time.Hour, zone)
	}

	DescribeTable("is read as people type it", func(text, want string) {
		Expect(parse(text)).To(WithTransform(schedule.Weekly.String, Equal(want)))
	},
		Entry(nil, "Mon 08:30", "Mon 08:30 Europe/Zurich"),
		Entry(nil, " friday ", "Fri 09:00 Europe/Zurich"),
		Entry(nil, "every Saturday at 4 PM", "Sat 16:00 Europe/Zurich"),
		Entry(nil, "Sundays, 7.15", "Sun 07:15 Europe/Zurich"),
		Entry(nil, "12am on Tuesday", "Tue 00:00 Europe/Zurich"),
		Entry(nil, "Wed\u00a009:00 (asia/tokyo)", "Wed 09:00 Asia/Tokyo"),
		Entry(nil, "Thu 09:00 UTC+2", "Thu 09:00 UTC+02:00"))

	DescribeTable("is refused with a cure", func(text, cure string) {
		Expect(parse(text)).Error().To(MatchError(ContainSubstring(cure)))
	},
		Entry(nil, " ", `like "Mon 09:00"`),
		Entry(nil, "09:00", "one day of every week"),
		Entry(nil, "Mon 9", `like "Mon 09:00"`),
		Entry(nil, "Mon,Thu 09:00", "one day of every week"),
		Entry(nil, "daily 09:00", "one day of every week"),
		Entry(nil, "1st Mon 09:00", "one day of every week"),
		Entry(nil, "0 9 * * 1", `like "Mon 09:00"`),
		Entry(nil, "Mon 09:00-10:00", "without an end"),
		Entry(nil, "Mon 25:00", "like 22:00"),
		Entry(nil, "Mon 24:00", "00:00 on the next day"),
		Entry(nil, "Mon 09:00 CET", "such as Europe/Zurich"))

	DescribeTable("comes once in each week when the clocks change", func(times ...string) {
		weekly, err := parse("Sun 02:30")
		Expect(err).NotTo(HaveOccurred())
		var last time.Time
		for _, text := range times {
			at, err := time.Parse(time.RFC3339, text)
			Expect(err).NotTo(HaveOccurred())
			if !last.IsZero() {
				Expect(weekly.After(last)).To(BeTemporally("==", at))
				Expect(weekly.Before(at)).To(BeTemporally("==", last))
			}
			last = at
		}
	},
		Entry("at the end of a skipped hour", "2027-03-21T01:30:00Z", "2027-03-28T01:00:00Z", "2027-04-04T00:30:00Z"),
		Entry("in the first pass of a repeated hour", "2027-10-24T00:30:00Z", "2027-10-31T00:30:00Z", "2027-11-07T01:30:00Z"))
})
