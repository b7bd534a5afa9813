package functions_test

import (
	"math"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var draining = hooking(hook("drain", "Before", ""), hook("undrain", "Finally", ""))

// A balancer runs the Jobs of the hooks, and takes an instance's traffic away between the two.
type balancer struct {
	*world
	// idle is what the metric of a drained instance reads.
	idle float64
	// failing begins what the Jobs say that fail.
	failing string
	ran     map[string][]string
	drained map[string]bool
}

func balanced(w *world, idle float64) *balancer {
	b := &balancer{world: w, idle: idle, ran: map[string][]string{}, drained: map[string]bool{}}
	w.prometheus.series, w.others = map[string][]float64{}, b.play
	return b
}

func (b *balancer) play() {
	for _, job := range b.list(cluster.Job) {
		name, says := job.GetNamespace(), cluster.String(job, "spec", "says")
		if says == "" || job.Object["status"] != nil {
			continue
		}
		b.ran[name] = append(b.ran[name], says)
		end := "Complete"
		switch {
		case b.failing != "" && strings.HasPrefix(says, b.failing):
			end = "Failed"
		case strings.HasPrefix(says, "drain"):
			b.drained[name], b.prometheus.series[name] = true, []float64{b.idle}
		case strings.HasPrefix(says, "undrain"):
			delete(b.drained, name)
			delete(b.prometheus.series, name)
		}
		b.setStatus(job, `{conditions: [{type: `+end+`, status: "True", reason: Exited}]}`)
	}
}

var _ = Describe("A hook that drains", func() {
	ended := And(HaveField("History", HaveLen(1)), HaveField("Run", BeNil()))

	DescribeTable("does not hold up a good release", func(idle float64) {
		b := balanced(judged(draining, "backup: {k8up: {}}", `preflight: [{name: serves, expression: "metrics.errors.now == 0.01"}]`,
			"verify: {checks: ["+errorsCheck+`, {name: some, expression: "metrics.errors.now > 0.0"}]}`), idle)
		b.until("cart", ended)
		Expect(b.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeSucceeded), beUpToDateOn("7.2.10")))
		Expect(b.status("cart").History[0].Before).To(ConsistOf(HaveField("Value", "0.01")))
		Expect(b.ran["cart"]).To(HaveExactElements("drain 7.2.8", "undrain 7.2.10 Succeeded"))
	}, Entry("where the metric reads 0", 0.0), Entry("where it has no value", math.NaN()))

	It("does not hide a bad release, which is drained again on its way back", func() {
		b := balanced(judged(hooking(hook("drain", "Before", ""), hook("unstick", "Rollback", ""), hook("undrain", "Finally", ""))), 0)
		b.prometheus.series["7.2.10"] = []float64{0.5}
		b.until("cart", ended)
		b.during(5 * time.Minute)
		Expect(b.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(b.ran).To(Equal(map[string][]string{
			"cart": {"drain 7.2.8", "undrain 7.2.10 Succeeded", "drain 7.2.10", "unstick 7.2.8", "undrain 7.2.8 RolledBack"}}))
		Expect(b.runningOn("7.2.10")).To(BeZero())
		Expect(b.fleet()).NotTo(beUnhalted())
	})

	It("and fails on the way back leaves the instance as it is, with its traffic", func() {
		b := balanced(judged(draining), 0)
		b.prometheus.series["7.2.10"], b.failing = []float64{0.5}, "drain 7.2.10"
		b.until("cart", ended)
		Expect(b.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonVerificationFailed), say(`not rolled back, because the hook "drain"`)))
		Expect(b.ran["cart"]).To(HaveExactElements(HavePrefix("drain"), HavePrefix("undrain"), "drain 7.2.10", "undrain 7.2.10 Failed"))
	})

	It("and is not undone has the metrics blame nobody", func() {
		b := balanced(judged(draining), 9)
		b.failing = "undrain"
		b.until("cart", ended)
		b.during(20 * time.Minute)
		Expect(b.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonHookFailed), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(b.fleet()).To(beUnhalted())
	})

	It("and is never undone stops the rollout after a few instances", func() {
		b := balanced(newWorld(draining, "rollout: {maxConcurrent: 1, waves: [{name: all}]}"), 0)
		b.addMany("shop", 30)
		b.failing = "undrain"
		b.during(90 * time.Minute)
		Expect(len(b.drained)).To(BeNumerically("<=", 3))
		Expect(b.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("hook"), beUnhalted()))
		b.failing = ""
		b.decide("retry: [{at: %q}]", text.Time(b.now))
		b.during(40 * time.Minute)
		Expect(b.runningOn("7.2.10")).To(BeNumerically(">", 3))
	})

	DescribeTable("and is undone by a person has the soak begin only then", func(rollout string) {
		b := balanced(newDefaultWorld(reporting("7.2.10"), draining, rollout), 0)
		b.add("test", inTest)
		b.add("prod", annotation("suspend", "true"))
		b.failing = "undrain"
		b.settle()
		b.after(2 * time.Hour)
		b.failing = ""
		b.unannotate("prod", "suspend")
		b.retry("test")
		b.settle()
		Expect(b.version("prod")).To(Equal("7.2.8"))
		b.after(time.Hour)
		Expect(b.version("prod")).To(Equal("7.2.10"))
	}, Entry("of a canary", "{}"), Entry("of a wave", testThenRest("", "")))

	It("gives a run that is called off a setback that does not look like its cause", func() {
		b := balanced(newWorld(draining, "backup: {k8up: {}}"), 0)
		b.add("cart")
		b.until("cart", say("backup"))
		b.patch("cart", annotation("suspend", "true"))
		b.until("cart", ended)
		Expect(b.status("cart").Setback).To(HaveField("Reason", v1alpha1.ReasonCancelled))
	})

	DescribeTable("is undone under mode: Observe only if it has run", func(ticks int, want ...string) {
		b := balanced(newWorld(draining, "backup: {k8up: {}}"), 0)
		b.add("cart")
		b.until("cart", say(`"drain"`))
		b.during(time.Duration(ticks) * time.Minute)
		b.edit("mode: Observe")
		b.until("cart", ended)
		Expect(b.ran["cart"]).To(HaveExactElements(want))
	}, Entry("before its Job", 0), Entry("after its Job", 1, "drain 7.2.8", "undrain 7.2.8 Cancelled"))
})

var _ = Describe("The object of a resource hook", func() {
	kind := v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Switchover"}
	start := func(more string) *world {
		w := newWorld(hooking(`{name: switch, when: Before, timeout: 30d, resource: {apiVersion: db.example.org/v1, kind: Switchover, spec: {},
  namespace: "'ops'", succeeded: "has(resource.status)"` + more + "}}"))
		w.add("cart")
		w.until("cart", Satisfy(func(v1alpha1.RecordStatus) bool { return len(w.list(kind)) == 1 }))
		return w
	}
	ttl := func(timer *cluster.Object) any { return cluster.Field(timer, "spec", "ttlSecondsAfterFinished") }

	It("is owned by a timer beside it, which starts only when the run is over", func() {
		w := start("")
		w.now = w.now.Add(10 * day)
		w.tick()
		timer := w.list(cluster.Job)[0]
		Expect(w.list(kind)[0].GetOwnerReferences()).To(ConsistOf(HaveField("UID", timer.GetUID())))
		Expect([]any{timer.GetNamespace(), ttl(timer)}).To(Equal([]any{"ops", nil}))
		w.setStatus(w.list(kind)[0], "{done: true}")
		w.until("cart", beUpToDateOn("7.2.10"))
		w.settle()
		Expect(ttl(w.list(cluster.Job)[0])).To(BeNumerically("~", (17 * day).Seconds(), time.Hour.Seconds()))
	})

	It("has no owner with keep", func() {
		w := start(", keep: true")
		Expect(w.list(kind)[0].GetOwnerReferences()).To(BeEmpty())
		Expect(w.list(cluster.Job)).To(BeEmpty())
	})
})

var _ = It("Once failed hooks are cleared, an instance moves although its watch runs between any two ticks", func() {
	b := balanced(newWorld(draining, "rollout: {maxConcurrent: 1}"), 0)
	b.addMany("shop", 3)
	b.failing = "undrain"
	b.during(60 * time.Minute)
	last := b.on("7.2.8")[0]
	Expect(b.status(last)).To(wait(v1alpha1.ReasonRolloutStalled))
	b.failing = ""
	b.decide("retry: [{at: %q}]", text.Time(b.now))
	for range 60 {
		b.tick()
		b.watch(last)
	}
	Expect(b.version(last)).To(Equal("7.2.10"), "its record says %s, and the fleet %q", b.status(last).Reason, b.fleet().Reason)
})
