package functions_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/agenda"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = DescribeTable("The next turn of a task is told for the window that it will get", func(calendar, start string) {
	w := newUpkeepWorld(withTasks(vacuumTask), `schedule: {windows: ["Tue 22:00-02:00"], notice: 3d}`)
	w.playTasks()
	w.calendar("company", "%s", calendar)
	w.add("cart")
	w.settle()
	w.inNextWindow()
	Expect(w.status("cart").History).To(HaveLen(1))
	events := agenda.FromRecord(&v1alpha1.MaintenanceRecord{Status: w.status("cart")}, w.now.Add(60*day))
	Expect(events).To(HaveLen(1))
	Expect(text.Time(events[0].Start)).To(Equal(start))
	w.after(5 * day)
	Expect(w.toldCart("MaintenanceAnnounced")).NotTo(ContainElement(ContainSubstring("2027-03-09")))
	w.expectQuiet()
},
	Entry("after a freeze", `freezes: [{name: sale, from: "2027-03-09", until: "2027-03-10"}]`, "2027-03-16T22:00:00Z"),
	Entry("after a rest", "rest: 30d", "2027-04-06T22:00:00Z"))
