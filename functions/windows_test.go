package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("the forms of windows", func() {
	// changesAt expects the instance to wait until a time, and to be changed then.
	changesAt := func(w *world, at string) {
		GinkgoHelper()
		w.settle()
		Expect(w.status("a")).To(And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow(at)))
		w.now = Must(time.Parse(time.RFC3339, at)).Add(-time.Minute)
		w.tick()
		Expect(w.status("a")).To(wait(v1alpha1.ReasonWindowClosed))
		w.settle()
		Expect(w.status("a")).To(beUpToDateOn("7.2.10"))
	}

	DescribeTable("open on their day", func(days, today, want string) {
		w := newWorld(fmt.Sprintf(`schedule: {windows: ["%s 02:00+2h"]}`, days))
		w.now = Must(time.Parse(time.DateOnly, today))
		w.add("a")
		changesAt(w, want+"T02:00:00Z")
	},
		EntryDescription("%s, seen from %s, on %s"),
		Entry(nil, "2nd Tue+2d", "2027-09-01", "2027-09-16"),
		Entry(nil, "2nd Thu", "2027-09-01", "2027-09-09"),
		Entry(nil, "day 15", "2027-02-02", "2027-02-15"),
		Entry(nil, "last day", "2027-02-02", "2027-02-28"),
		Entry(nil, "Jan,Apr,Jul,Oct 1st Sun", "2027-02-02", "2027-04-04"),
		Entry(nil, "every 2w from 2027-01-03", "2027-03-02", "2027-03-14"),
	)

	DescribeTable("come from the instance under a policy in another zone", func(window, want string) {
		w := newWorld(`schedule: {windows: ["02:00+2h"], timeZone: America/New_York, fromInstance: instance.spec.window}`)
		w.add("a", fmt.Sprintf("spec: {window: %q}", window))
		changesAt(w, want)
	},
		Entry("AWS's form, in UTC", "sun:05:00-sun:06:00", "2027-03-07T05:00:00Z"),
		Entry("AWS's form with two days", "Sat:23:30-Sun:00:30", "2027-03-06T23:30:00Z"),
		Entry("AWS's form with a zone", "sun:05:00-sun:06:00 Europe/Zurich", "2027-03-07T04:00:00Z"),
		Entry("one day and two times, in the policy's zone", "sun:05:00-06:00", "2027-03-07T10:00:00Z"),
	)

	DescribeTable("hold only the tenant who gave", func(days string, want OmegaMatcher) {
		w := newWorld()
		w.add("a", annotation("window", days+" 02:00+2h"))
		w.add("b")
		w.settle()
		Expect(w.status("a")).To(And(want, HaveField("NextWindow", BeNil())))
		Expect(w.status("b")).To(beUpToDateOn("7.2.10"))
	},
		Entry("a day that never comes", "Feb day 30", And(wait(v1alpha1.ReasonInvalidWindow), say("Feb last day"))),
		Entry("a day that is decades away", "Feb 5th Mon", And(wait(v1alpha1.ReasonWindowClosed), say("next two years"))),
		Entry("a first date that is centuries away", "every 1d from 2999-01-01", And(wait(v1alpha1.ReasonWindowClosed), say("next two years"))),
	)
})
