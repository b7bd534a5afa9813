package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const restartTask = `{name: restart, every: 7d, timeout: 10m,
  resource: {apiVersion: ops.example.org/v1, kind: Ops, spec: {restart: true}, succeeded: "resource.status.phase == 'Done'"}}`

var _ = Describe("A task, at its edges,", func() {
	var w *world
	var failing map[string]bool
	begin := func(specs ...string) {
		GinkgoHelper()
		w = newUpkeepWorld(append([]string{withTasks(vacuumTask)}, specs...)...)
		failing = w.playTasks()
	}
	// untilJobRuns leaves the Job of cart unfinished.
	untilJobRuns := func() {
		GinkgoHelper()
		w.add("cart")
		w.settle()
		w.frozen["jobs"], w.now = true, monday.Add(34*time.Hour)
		w.until("cart", say("waiting for the task"))
	}

	It("is halted when its resource never finishes and has taken the instance down", func() {
		begin(withTasks(restartTask))
		kind := v1alpha1.TypeRef{APIVersion: "ops.example.org/v1", Kind: "Ops"}
		w.Store.Declare(kind)
		w.others = func() {
			for _, o := range w.list(kind) {
				w.broken[o.GetNamespace()] = true
			}
		}
		w.addMany("db", 3)
		w.inNextWindow()
		Expect(w.list(kind)).To(HaveLen(1))
		Expect(w.status(w.list(kind)[0].GetNamespace())).To(And(beIn(v1alpha1.PhaseFailed), say("Ready is False"), say("within 10m")))
		Expect(w.fleet()).To(say("task/restart is halted"))
	})

	DescribeTable("whose Job has failed leaves an instance that was down", func(comesBack bool, status OmegaMatcher) {
		begin()
		untilJobRuns()
		w.broken["cart"], failing["cart"], w.frozen["jobs"] = true, true, false
		w.during(5 * time.Minute)
		w.broken["cart"] = !comesBack
		w.settle()
		Expect(w.status("cart")).To(And(status, haveRuns("Task Failed"), say("BackoffLimitExceeded")))
	},
		Entry("Failed if it stays so", false, beIn(v1alpha1.PhaseFailed)),
		Entry("waiting if it comes back", true, wait(v1alpha1.ReasonTaskFailed)))

	DescribeTable("does not take the blame from a release that fails in its run", func(jobFails bool) {
		begin(upgrading)
		untilJobRuns()
		w.add("shop")
		w.broken["7.2.10"], failing["cart"], w.frozen["jobs"] = true, jobFails, false
		w.during(time.Hour)
		Expect(w.status("shop")).To(And(wait(v1alpha1.ReasonRolloutHalted), say("7.2.10 is halted"), haveRuns()))
		w.expectQuiet()
	},
		Entry("if its Job succeeds", false), Entry("if its Job fails", true))

	It("that nothing shows leaves two instances Failed, and not the whole fleet", func() {
		begin(withTasks(vacuumTask, `{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: "${now}"}}`))
		w.addMany("db", 4)
		w.inNextWindow()
		w.during(2 * time.Hour)
		Expect(w.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonInconclusive, BeEquivalentTo(2)))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("whose task restart was inconclusive")))
		w.expectQuiet()
	})

	It("runs on a primary whose replica has another window, and is due again by then", func() {
		begin(withTasks(`{name: vacuum, every: 1d, job: {spec: {}}}`), spreading("", byPair))
		w.addPair("shop")
		w.patch("shop-replica", annotation("window", "Sun 22:00+2h"))
		w.settle()
		w.inNextWindow()
		Expect(w.status("shop-primary")).To(wait(v1alpha1.ReasonEarlierInGroup))
		w.after(5 * day)
		w.inNextWindow()
		Expect([]int{w.jobsOf("shop-replica"), w.jobsOf("shop-primary")}).To(HaveExactElements(1, 1))
	})

	It("that is renamed in its run starts no second Job beside the first", func() {
		begin()
		untilJobRuns()
		w.edit(withTasks(`{name: analyze, every: 7d, job: {spec: {}}}`))
		w.during(10 * time.Minute)
		Expect(w.jobsOf("cart")).To(Equal(1))
		w.frozen["jobs"] = false
		w.during(15 * time.Minute)
		Expect(w.status("cart")).To(haveRuns("Task Succeeded", "Task Failed"))
	})

	It("that is removed in its run keeps an upgrade waiting until its time is up", func() {
		begin()
		untilJobRuns()
		w.edit(upgrading, "tasks: null")
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(say("may be at work until 2027-03-02T23:0"))
		w.after(time.Hour)
		Expect(w.status("cart")).To(haveRuns("Upgrade Succeeded", "Task Failed"))
	})

	DescribeTable("is checked for", func(fields string, result OmegaMatcher) {
		begin(withTasks("{name: vacuum, every: 7d, " + fields + "}"))
		_, err := policy.Compile("redis", Must(cluster.As[v1alpha1.MaintenancePolicy](w.list(cluster.Policy)[0])).Spec)
		Expect(err).To(result)
	},
		Entry("a bare date as its deadline", `deadline: "2027-04-01", job: {spec: {}}`, MatchError(ContainSubstring("deadline: gives a int"))),
		Entry("a duration as its deadline", `deadline: "duration('72h')", job: {spec: {}}`, MatchError(ContainSubstring("Timestamp is needed"))),
		Entry("a Job that outlasts it", `job: {spec: {activeDeadlineSeconds: 14400}}`, MatchError(ContainSubstring("timeout: is 1h"))),
		Entry("a Job that ends with it", `timeout: 4h, job: {spec: {activeDeadlineSeconds: 14400}}`, Succeed()),
		Entry("a time as its deadline", `deadline: "now + duration('72h')", job: {spec: {}}`, Succeed()),
		Entry("a field as its deadline", `deadline: instance.status.expiry, job: {spec: {}}`, Succeed()),
	)

	It("that is renamed just as its Job is made does not claim that nothing was changed", func() {
		begin("schedule: {always: true}")
		w.add("cart")
		w.frozen["jobs"] = true
		w.until("cart", HaveField("Run", And(Not(BeNil()), HaveField("Sent", Not(BeNil())))))
		w.edit(withTasks(`{name: analyze, every: 7d, job: {spec: {}}}`))
		w.during(10 * time.Minute)
		Expect(w.status("cart")).To(And(haveRuns(), say("may be at work")))
		Expect(w.jobsOf("cart")).To(Equal(1))
	})

	It("whose backup has failed waits for a new window, although its when comes and goes", func() {
		begin(withTasks(`{name: repack, when: instance.status.bloated, backup: true, job: {spec: {}}}`), "backup: {k8up: {}}")
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "no space") }
		w.add("cart", "status: {bloated: true}")
		w.inNextWindow()
		for _, bloated := range []string{"false", "true", "false"} {
			w.patch("cart", "status: {bloated: "+bloated+"}")
			w.settle()
		}
		w.after(day)
		Expect(w.status("cart")).To(And(haveRuns("Task BackupFailed"), HaveField("Tasks", BeEmpty())))
	})

	It("that has failed keeps its deadline while its when is true", Label("concurrent"), func() {
		begin(withTasks(certificateTask))
		failing["cart"] = true
		w.add("cart", expiringIn(20*day))
		w.inNextWindow()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonTaskFailed))
		Expect(scrape(w.metrics, "task_deadline")).To(HaveLen(1))
		w.expectQuiet()
		failing["cart"] = false
		w.during(2 * time.Minute)
		Expect(scrape(w.metrics, "task_deadline")).To(BeEmpty())
	})

	It("that is removed cancels the requests for it", func() {
		begin()
		w.add("cart")
		w.settle()
		w.request("task: {name: vacuum}")
		w.edit(withTasks(restartTask))
		w.settle()
		Expect(w.fleet().Requests).To(HaveExactElements(And(HaveField("Cancelled", true), HaveField("Progress", BeZero()))))
		w.edit(withTasks(vacuumTask))
		w.settle()
		Expect(w.jobsOf("cart")).To(BeZero())
	})

	It("whose deadline comes before any window has the date of the policy's next one", func() {
		begin(withTasks(certificateTask))
		w.add("cart", expiringIn(day), annotation("window", "Sun 22:00+2h"))
		w.settle()
		Expect(w.status("cart").Tasks[0].NotBefore.Time).To(BeTemporally("==", monday.Add(34*time.Hour)))
	})

	DescribeTable("is not halted when a tenant breaks the instance with another version in its run", func(jobFails bool) {
		begin(upgrading, "rollout: {halt: [{target: 7.2.10}]}")
		untilJobRuns()
		w.patch("cart", "spec: {version: 7.2.9}")
		w.broken["7.2.9"], failing["cart"], w.frozen["jobs"] = true, jobFails, false
		w.during(time.Hour)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), haveRuns("External Failed", "Task Failed")))
		Expect(w.fleet()).NotTo(say("task/vacuum"))
	},
		Entry("if its Job succeeds", false), Entry("if its Job fails", true))
})
