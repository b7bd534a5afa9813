package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	vacuumTask      = `{name: vacuum, every: 7d, job: {spec: {template: {spec: {containers: [{name: vacuum, image: psql}]}}}}}`
	certificateTask = `{name: certificate, when: "timestamp(instance.status.expiry) - now < duration('720h')",
  deadline: timestamp(instance.status.expiry), set: {fieldPath: spec.restartedAt, value: "${string(now)}"}}`
)

func withTasks(all ...string) string { return "tasks: [" + strings.Join(all, ", ") + "]" }

func expiringIn(d time.Duration) string {
	return `status: {expiry: "` + text.Time(monday.Add(d)) + `"}`
}

// playTasks ends each Job, badly in a namespace that is failing. A restart renews the certificate, except there.
func (w *world) playTasks() (failing map[string]bool) {
	failing, before := map[string]bool{}, w.others
	w.others = func() {
		if before != nil {
			before()
		}
		for _, job := range w.list(cluster.Job) {
			if job.Object["status"] == nil && !w.frozen["jobs"] {
				job.Object["status"] = parse(`{succeeded: 1, conditions: [{type: Complete, status: "True"}]}`).Object
				if failing[job.GetNamespace()] {
					job.Object["status"] = parse(`{failed: 1, conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`).Object
				}
				w.Store.Put(job)
			}
		}
		for _, o := range w.list(redis) {
			if at := cluster.String(o, "spec", "restartedAt"); at != cluster.String(o, "status", "restartedAt") && !failing[o.GetName()] {
				cluster.Set(o, at, "status", "restartedAt")
				cluster.Set(o, text.Time(w.now.Add(90*day)), "status", "expiry")
				w.Store.Put(o)
			}
		}
	}
	return failing
}

func (w *world) jobsOf(name string) (count int) {
	for _, job := range w.list(cluster.Job) {
		if job.GetNamespace() == name && strings.HasPrefix(job.GetName(), "task-") {
			count++
		}
	}
	return count
}

var _ = Describe("A task", func() {
	var w *world
	var failing map[string]bool
	BeforeEach(func() {
		w = newUpkeepWorld(withTasks(vacuumTask))
		failing = w.playTasks()
		w.add("cart", expiringIn(80*day))
	})

	It("that never ran is due in the next window, and then once in each", func() {
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow(firstNight), say("due: task vacuum")))
		w.expectQuiet()
		for week := range 3 {
			w.inNextWindow()
			w.after(time.Hour)
			Expect(w.jobsOf("cart")).To(Equal(week + 1))
			Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate, ""))
			w.expectQuiet()
		}
		Expect(w.status("cart")).To(haveRuns("Task Succeeded", "Task Succeeded", "Task Succeeded"))
	})

	It("is halted for all by its failure, until a person resumes it", func() {
		failing["cart"] = true
		w.settle()
		w.add("shop")
		w.inNextWindow()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonTaskFailed), haveRuns("Task Failed"), say("BackoffLimitExceeded")))
		Expect(w.status("shop")).To(And(wait(v1alpha1.ReasonRolloutHalted), haveRuns()))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), say("rollout resume redis task/vacuum")))

		w.decide("resume: [{target: task/vacuum, at: %q}]", text.Time(w.now))
		w.settle()
		Expect([]int{w.jobsOf("cart"), w.jobsOf("shop")}).To(HaveExactElements(1, 1))
		failing["cart"] = false
		w.inNextWindow()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Task Succeeded", "Task Failed")))
		Expect(w.fleet()).To(beUnhalted())
	})

	It("runs now on request, once", func() {
		Expect(w.request("task: {name: ' Vacuum'}")).To(HaveField("Covered", 1))
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Task Succeeded")))
		Expect(w.fleet().Requests).To(HaveExactElements(HaveField("Finished", true)))
		Expect(w.refusal("{name: other, task: {name: reindex}}")).To(MatchError(ContainSubstring(`policy redis has no task "reindex"`)))
	})

	It("runs once for a request that stays open while other runs fill the history", func() {
		w.add("blog")
		w.settle()
		w.broken["7.2.7"] = true
		w.patch("blog", "spec: {version: 7.2.7}")
		w.settle()
		w.request("{name: first, task: {name: vacuum}, expires: '2027-03-04T00:00:00Z'}")
		w.settle()
		for i := range 12 {
			w.request(fmt.Sprintf("{name: again-%d, instances: [cart/cart], task: {name: vacuum}}", i))
			w.settle()
		}
		Expect(w.fleet().Requests).To(ContainElement(And(HaveField("Name", "first"), HaveField("Finished", false))))
		Expect(w.status("cart").History[9]).To(And(HaveField("RequestedBy", "request/first"), HaveField("Previous", v1alpha1.NoPreviousRun)))
	})

	Context("with when and set", func() {
		BeforeEach(func() { w.edit(withTasks(certificateTask)) })

		It("writes its field in the first window in which when is true", func() {
			w.inNextWindow()
			Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns(), HaveField("Tasks", BeEmpty())))
			w.after(50 * day)
			Expect(w.status("cart")).To(wait(v1alpha1.ReasonWindowClosed))
			w.inNextWindow()
			Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Task Succeeded")))
			Expect(cluster.String(w.instance("cart"), "spec", "restartedAt")).To(Equal(text.Time(w.status("cart").History[0].StartedAt.Time)))
		})

		It("has failed if when stays true, and is not repeated", func() {
			w.edit("rollout: {haltAfter: 5}")
			failing["cart"] = true
			w.patch("cart", expiringIn(20*day))
			w.inNextWindow()
			w.inNextWindow()
			Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonTaskFailed), haveRuns("Task Failed"), say("its when is still true")))
		})

		It("overrules a suspension in the last window before its deadline, for that task alone", func() {
			w.edit(withTasks(vacuumTask, certificateTask))
			w.patch("cart", expiringIn(12*day))
			w.patch("cart", annotation("suspend", "true"))
			w.inNextWindow()
			Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), haveRuns()))
			Expect(w.toldCart("MaintenanceDeferralEnding")).To(HaveExactElements(ContainSubstring("From 2027-03-09T22:00:00Z it may run")))
			w.inNextWindow()
			Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), haveRuns("Task Succeeded")))
			Expect(w.jobsOf("cart")).To(BeZero())
		})
	})
})
