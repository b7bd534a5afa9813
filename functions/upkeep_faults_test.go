package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("Under faults, a task", func() {
	var w *world
	BeforeEach(func() {
		w = newUpkeepWorld(withTasks(vacuumTask))
		w.add("cart")
	})

	It("runs once for a request, although the clock is set back after that was stored", func() {
		w.playTasks()
		w.now = w.now.Add(20 * time.Minute)
		w.request("task: {name: vacuum}")
		w.after(-20 * time.Minute)
		Expect(w.jobsOf("cart")).To(Equal(1))
	})

	It("that has failed names its new turn once every has changed", func() {
		w.playTasks()["cart"] = true
		w.inNextWindow()
		w.edit(withTasks(strings.Replace(vacuumTask, "7d", "14d", 1)))
		w.settle()
		Expect(w.status("cart")).To(say("not repeated before 2027-03-16T22:00:00Z"))
	})

	DescribeTable("is not repeated by the retry that accepts it without evidence", func(due, request string) {
		w.edit(withTasks(`{name: restart, ` + due + `, set: {fieldPath: spec.restartedAt, value: "${string(now)}"}}`))
		if request != "" {
			w.add("shop", annotation("suspend", "true")) // It keeps the request open.
			w.request(request)
			w.settle()
		} else {
			w.inNextWindow()
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), haveRuns("Task Failed")))
		w.decide("retry: [{instance: cart/cart, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate), haveRuns("Task Failed")))
	},
		Entry("in its turn", "every: 7d", ""),
		Entry("on request", `when: "false"`, "task: {name: restart}"),
	)
})

var _ = Describe("Under faults, a setting", func() {
	var w *world
	BeforeEach(func() {
		w = newUpkeepWorld(withSettings(memorySetting, clientsSetting), "schedule: {always: true}", "verify: {assumeArrival: true}")
		w.add("cart", sized)
	})

	It("is sent again by the next write, which may have the same field manager, and by no later one", func() {
		w.settle()
		w.edit(withTasks(`{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: "${string(now)}"}}`))
		sentWithRestart := func() (sent []any) {
			for range 40 {
				for _, write := range w.apply(w.tickSpec()).Writes {
					if cluster.Field(write, "spec", "restartedAt") != nil {
						sent = append(sent, cluster.Field(write, "spec", "applied"))
					}
				}
				w.react()
				w.now = w.now.Add(time.Minute)
			}
			w.now = w.now.Add(7 * day)
			return sent
		}
		Expect(sentWithRestart()).To(HaveExactElements(HaveLen(2)))
		w.tenantEdits("cart", "{memory: 2Gi}")
		Expect(sentWithRestart()).To(HaveExactElements(Equal(map[string]any{"memory": "2Gi"})))
		Expect(sentWithRestart()).To(HaveExactElements(BeNil()))
	})

	It("does not hide ill health by its pin, which makes the status stale", func() {
		w.broken["cart"] = true
		w.react()
		w.frozen["cart"] = true
		w.tick()
		w.tick()
		Expect(w.applied("cart", "memory")).To(Equal("1Gi"))
		Expect(w.status("cart").Reason).NotTo(BeEmpty())
	})
})
