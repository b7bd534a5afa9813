package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	withSmokeTest = "verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}"

	pastDeadline     = `conditions: [{type: FailureTarget, status: "True", reason: DeadlineExceeded}, {type: Failed, status: "True", reason: DeadlineExceeded}]`
	jobRefused       = `{startTime: NOW, ready: 0, terminating: 0, uncountedTerminatedPods: {}}`
	jobRefusedToEnd  = `{` + pastDeadline + `}`
	jobPending       = `{active: 1, ready: 0}`
	jobEndedWithAPod = `{failed: 1, ` + pastDeadline + `}`

	noPod        = "had no pod"
	neverStarted = "had a pod that never started"
)

// passFirstSmokeTest lets the smoke test from before the write pass, and forgets its Job.
func (w *world) passFirstSmokeTest() {
	GinkgoHelper()
	others := w.others
	w.others = nil
	w.until("cart", HaveField("Run", And(Not(BeNil()), HaveField("Sent", Not(BeNil())))))
	job := w.list(cluster.Job)[0]
	w.setStatus(job, jobComplete)
	w.tick()
	w.Store.Delete(job)
	delete(w.written, "Job")
	w.others = others
}

// giveJobs plays a Job controller that reports one status, and another two minutes later. It leaves a rehearsal's timer alone.
func (w *world) giveJobs(first, then string) {
	for _, job := range w.list(cluster.Job) {
		switch {
		case cluster.Field(job, "spec", "completions") != nil, cluster.Int(job, "status", "succeeded") > 0:
		case job.Object["status"] == nil:
			w.setStatus(job, first)
		case then != "" && w.now.Sub(job.GetCreationTimestamp().Time) == 2*time.Minute:
			w.setStatus(job, then)
		}
	}
}

var _ = Describe("A Job that has done nothing", func() {
	var w *world
	start := func(first, then string, specs ...string) {
		w = newWorld(specs...)
		w.add("cart")
		if w.policy().Verify.SmokeTest != nil {
			w.passFirstSmokeTest()
		}
		w.others = func() { w.giveJobs(first, then) }
	}
	idleJobs := []TableEntry{
		Entry("when its pod is refused", jobRefused, "", noPod),
		Entry("when its pod is refused until its own deadline", jobRefused, jobRefusedToEnd, noPod),
		Entry("when its image cannot be pulled", jobPending, "", neverStarted),
		Entry("when its image cannot be pulled until its own deadline", jobPending, jobEndedWithAPod, neverStarted),
	}

	DescribeTable("is no evidence as a smoke test", func(first, then, says string) {
		start(first, then, withSmokeTest)
		w.settle()
		w.after(time.Hour)
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say(says), say("rollout retry"), HaveField("Blocked", BeEmpty())))
		Expect(w.version("cart")).To(Equal("7.2.10"))
		Expect(w.fleet()).To(beUnhalted())

		w.decide("retry: [{at: %q}]", text.Time(w.now))
		w.after(time.Minute)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	}, idleJobs)

	DescribeTable("holds the instance as the smoke test before the write", func(first, then, says string) {
		w = newWorld(withSmokeTest)
		w.add("cart")
		w.others = func() { w.giveJobs(first, then) }
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthy), say(says), HaveField("Version.Current", "7.2.8")))
		Expect(w.fleet()).To(And(beUnhalted(), HaveField("Slots", BeEmpty())))
	}, idleJobs)

	DescribeTable("says so as a hook of any place", func(first, then, says string) {
		for _, place := range []string{"Before", "After", "Finally", "Rollback"} {
			start(first, then, hooking(hook("first", "Before", ""), hook("idle", place, "")))
			w.broken["7.2.10"], w.others = place == "Rollback", func() {
				for _, job := range w.list(cluster.Job) {
					if job.Object["status"] == nil && cluster.String(job, "spec", "says") == "first 7.2.8" {
						w.setStatus(job, jobComplete)
					}
				}
				w.giveJobs(first, then)
			}
			w.settle()
			Expect(w.status("cart")).To(haveLastRun(HaveField("Hooks", ContainElement(And(HaveField("Name", "idle"), say(says))))), place)
			if place != "Rollback" {
				Expect(w.status("cart")).To(And(say(says), HaveField("Blocked", BeEmpty())), place)
				Expect(w.fleet()).To(beUnhalted(), place)
			}
		}
	}, idleJobs)

	DescribeTable("does not blame the upgrade in a rehearsal", func(first, then, says string) {
		s := newStage(rehearsing(""), withSmokeTest)
		s.add("cart")
		for range 40 {
			s.tick()
			s.giveJobs(first, then)
		}
		Expect(s.status("cart")).To(And(rehearsed(v1alpha1.RehearsalCopyFailed), HaveField("RehearsalSetback", say(says))))
		Expect(s.fleet()).To(beUnhalted())
	}, idleJobs)

	It("does not make a failed rollback of one that it cannot test", func() {
		start(jobRefused, "", withSmokeTest)
		w.broken["7.2.10"] = true
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("The old values were written back"), say(noPod)))
	})

	DescribeTable("is not a smoke test whose pod has started", func(first, then string) {
		start(first, then, withSmokeTest)
		w.until("cart", beIn(v1alpha1.PhaseRollingBack))
	},
		Entry("and hangs", jobRunning, ""),
		Entry("and hangs until its own deadline", jobRunning, jobEndedWithAPod),
		Entry("and has failed, while the next is pending", "{active: 1, failed: 1}", ""),
		Entry("and has failed several times between two readings", jobPending, "{failed: 3, "+pastDeadline+"}"),
	)
})

var _ = Describe("A state in verify.unknownWhen", func() {
	var w *world
	waits := func(is bool) {
		w.broken["cart"] = is
		w.patch("cart", "status: {phase: "+map[bool]string{true: "Waiting for user action", false: "Healthy"}[is]+"}")
		w.react()
	}
	BeforeEach(func() {
		w = newWorld(`verify: {unknownWhen: [{name: switchover, expression: "instance.status.phase == 'Waiting for user action'"}]}`)
		w.add("cart", "status: {phase: Healthy}")
	})

	It("ends a run without blaming the release, until the state is over", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		waits(true)
		w.settle()
		w.after(time.Hour)
		w.after(time.Hour)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say(`"switchover"`), say(`status.phase is "Waiting for user action"`)))
		Expect(w.fleet()).To(beUnhalted())
		waits(false)
		w.until("cart", beUpToDateOn("7.2.10"))
	})

	It("keeps a run from starting", func() {
		w.patch("cart", "status: {phase: Waiting for user action}")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthy), say(`"switchover"`)))
	})

	It("does not spare a release that breaks its expression", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.broken["7.2.10"] = true
		w.setStatus(w.instance("cart"), "{}")
		w.until("cart", beIn(v1alpha1.PhaseRollingBack))
	})

	It("does not spare a release that breaks its expression and fails only a check", func() {
		w.edit(`verify: {unknownWhen: [{name: switchover, expression: "instance.status.phase == 'Waiting'"}], checks: [{name: phase, expression: has(instance.status.phase)}]}`)
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.setStatus(w.instance("cart"), "{}")
		w.until("cart", And(beIn(v1alpha1.PhaseRollingBack), say(`check "phase" is false`)))
	})
})
