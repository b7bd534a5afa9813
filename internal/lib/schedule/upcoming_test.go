package schedule_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

var _ = Describe("An upcoming time, typed in Zurich on the Saturday before the clocks change", func() {
	read := func(typed string) (string, error) {
		zurich, err := schedule.LoadZone("Europe/Zurich")
		Expect(err).NotTo(HaveOccurred())
		at, err := schedule.ParseUpcoming(typed, time.Date(2027, time.March, 27, 12, 0, 0, 0, time.UTC), zurich)
		if err != nil {
			return "", err
		}
		return at.Format(time.RFC3339), nil
	}

	DescribeTable("is read", func(typed, want string) { Expect(read(typed)).To(Equal(want)) },
		Entry(nil, "22:00", "2027-03-27T21:00:00Z"),
		Entry(nil, "at 10pm", "2027-03-27T21:00:00Z"),
		Entry(nil, "09:00", "2027-03-28T07:00:00Z"),
		Entry(nil, "today 09:00", "2027-03-27T08:00:00Z"),
		Entry(nil, " Tomorrow at 22:00", "2027-03-28T20:00:00Z"),
		Entry(nil, "Sat 22:00", "2027-03-27T21:00:00Z"),
		Entry(nil, "saturday 09:00", "2027-04-03T07:00:00Z"),
		Entry(nil, "22:00 UTC", "2027-03-27T22:00:00Z"),
		Entry(nil, "in 90m", "2027-03-27T13:30:00Z"),
		Entry(nil, "2d", "2027-03-29T12:00:00Z"),
		Entry(nil, "2027-04-01 22:00", "2027-04-01T20:00:00Z"))

	DescribeTable("is refused", func(typed string) {
		Expect(read(typed)).Error().To(MatchError(ContainSubstring("cannot read the time")))
	},
		Entry(nil, ""), Entry(nil, "22"), Entry(nil, "soon"), Entry(nil, "25:00"), Entry(nil, "someday 22:00"), Entry(nil, "2027-04-01"))
})
