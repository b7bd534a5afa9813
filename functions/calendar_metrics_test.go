package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("The metrics under a calendar", func() {
	It("count each of its reasons, and have the fleet's where a person is needed", func() {
		w := newWorld(offering("7.2.9"))
		w.add("cart")
		w.calendar("company", "rest: 10d")
		w.settle()
		w.edit(offering("7.2.9", "7.2.10"))
		reasons := func() []string {
			w.settle()
			return scrape(w.metrics, "instances{", "fleet_reason")
		}
		Expect(reasons()).To(ConsistOf(`instances{phase="Waiting",reason="Resting"} 1`))
		w.calendar("company", "rest: soon")
		Expect(reasons()).To(ConsistOf(`instances{phase="Waiting",reason="InvalidCalendar"} 1`, `fleet_reason{reason="InvalidCalendar"} 1`))
		w.Store.Put(CalendarCheck(false, w.now.Add(time.Second)))
		Expect(reasons()).To(ConsistOf(`instances{phase="Waiting",reason="CalendarUnreadable"} 1`,
			`fleet_reason{reason="CalendarUnreadable"} 1`))
	})
})
