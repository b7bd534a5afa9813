package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// A slowWorld gives each attempt Crossplane's two minutes, on the fake clock.
type slowWorld struct {
	*world
	// perWrite is what a write takes. PerLook passes each time that the function looks at the clock, as it does around a costly expression.
	perWrite, perLook time.Duration
	// late is how much of each attempt is gone before the first step.
	late               time.Duration
	ticks, timedOut    int
	longest            time.Duration
	writesOfTheAttempt []int
}

type attemptContext struct {
	context.Context //nolint:containedctx // It is one.
	deadline        time.Time
}

func (c attemptContext) Deadline() (time.Time, bool) { return c.deadline, true }

func slowly(w *world, perWrite time.Duration) *slowWorld {
	s := &slowWorld{world: w, perWrite: perWrite}
	s.restart()
	return s
}

// restart gives the world a function that remembers nothing.
func (s *slowWorld) restart() {
	s.Function = functions.New(functions.Options{Prometheus: s.answer, Now: func() time.Time {
		s.now = s.now.Add(s.perLook)
		return s.now
	}})
}

func (s *slowWorld) putOperation(created time.Time, status string) {
	s.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation,
  metadata: {name: tick-%d, creationTimestamp: %q, labels: {%s: %s}}, status: %s}`,
		1000+s.ticks, text.Time(created), pipeline.LabelCronOperation, pipeline.TickName("redis"), status))
}

// attempt applies the writes for which there is time.
func (s *slowWorld) attempt(spec opsv1alpha1.OperationSpec) (_ *runner.Result, inTime bool, _ error) {
	began := s.now
	deadline := began.Add(ledger.AttemptTimeout)
	s.now = s.now.Add(s.late)
	result, err := s.Run(attemptContext{context.Background(), deadline}, spec)
	if err != nil {
		return nil, true, err
	}
	s.writesOfTheAttempt = append(s.writesOfTheAttempt, len(result.Writes))
	for _, write := range result.Writes {
		if s.now = s.now.Add(s.perWrite); s.now.After(deadline) {
			break
		}
		Expect(s.Store.Apply(write)).To(Succeed())
	}
	s.longest = max(s.longest, s.now.Sub(began))
	return result, !s.now.After(deadline), nil
}

// tick plays one Operation. An attempt that runs out of time leaves no trace in it, and is made again.
func (s *slowWorld) tick() report.Output {
	GinkgoHelper()
	s.ticks++
	created := s.now
	earlier := Must(s.Store.List(cluster.Operation, "", map[string]string{pipeline.LabelCronOperation: pipeline.TickName("redis")}))
	s.putOperation(created, fmt.Sprintf(`{conditions: [{type: Succeeded, status: Unknown, reason: PipelineRunning, lastTransitionTime: %q}]}`,
		text.Time(created)))
	for range 10 {
		result, inTime, err := s.attempt(s.tickSpec())
		if Expect(err).NotTo(HaveOccurred()); !inTime {
			s.timedOut++
			continue
		}
		s.putOperation(created, fmt.Sprintf(`{pipeline: [{step: report, output: %s}],
  conditions: [{type: Succeeded, status: "True", reason: PipelineSuccess, lastTransitionTime: %q}]}`,
			Must(json.Marshal(result.Output)), text.Time(s.now)))
		for _, old := range earlier {
			s.Store.Delete(old)
		}
		s.react()
		s.now = s.now.Add(time.Minute)
		return result.Output
	}
	Fail("the tick runs out of time for ever")
	return report.Output{}
}

// ticksUntil counts the ticks that it takes for something to be true.
func (s *slowWorld) ticksUntil(done func() bool) (ticks int) {
	GinkgoHelper()
	for ; !done(); ticks++ {
		Expect(ticks).To(BeNumerically("<", 150))
		s.tick()
	}
	return ticks
}

func (s *slowWorld) allUpToDateOn(version string, count int) func() bool {
	return func() bool {
		return s.ticks > 0 && int(s.fleet().Counts.UpToDate) == count && s.runningOn(version) == count && len(s.fleet().Slots) == 0
	}
}

var _ = Describe("A tick's writes", func() {
	const closed = "schedule: {windows: ['Sat 02:00-04:00']}"

	It("begin cautiously, and then follow the pace of the cluster", func() {
		s := slowly(newWorld(closed), 10*time.Millisecond)
		s.addMany("db", 1700)
		s.tick()
		s.tick()
		Expect(s.writesOfTheAttempt).To(HaveExactElements(BeNumerically("~", 600, 5), BeNumerically("~", report.MaxWrites, 1)))
		Expect(s.fleet().Reason).To(BeEmpty())
	})

	It("are cautious again after a quiet while, because the node may have got busy", func() {
		s := slowly(newWorld(closed), 10*time.Millisecond)
		s.addMany("db", 100)
		s.tick()
		s.tick()
		s.now, s.perWrite = s.now.Add(time.Hour), 150*time.Millisecond
		s.addMany("new", 900)
		s.tick()
		Expect(s.timedOut).To(BeZero())
	})

	It("are fewer where little time is left", func() {
		s := slowly(newWorld(closed), 100*time.Millisecond)
		s.addMany("db", 200)
		s.late = 110 * time.Second
		Expect(s.tick().Writes).To(BeNumerically("~", 50, 2))
	})

	It("are halved after each attempt that ran out of time, and stay few after a quiet day", func() {
		s := slowly(newWorld(closed), 500*time.Millisecond)
		s.addMany("db", 1100)
		s.tick()
		Expect(s.writesOfTheAttempt).To(HaveExactElements(BeNumerically("~", 600, 5), BeNumerically("~", 300, 5), BeNumerically("~", 150, 5)))
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonShortOfTime), say("has run out of time")))
		s.now = s.now.Add(day)
		Expect(s.tick().Writes).To(BeNumerically("~", 120, 3))
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonShortOfTime), say("a write takes 5")))
		Expect(meta.IsStatusConditionTrue(s.fleet().Conditions, v1alpha1.ConditionStalled)).To(BeFalse())
		Expect(s.timedOut).To(Equal(2))

		By("needing no person, unless one has halted the rollout")
		Expect(s.overview().NeedsPerson).To(BeEmpty())
		Expect(setup.Fleet(&v1alpha1.MaintenanceFleet{Status: s.fleet()}, false)).To(HaveExactElements(HaveField("Warning", true)))
		s.decide("halt: [{}]")
		Expect(s.overview().NeedsPerson).To(HaveExactElements(string(v1alpha1.ReasonRolloutHalted)))
		s.decide("{}")

		By("growing again once the cluster is fast")
		s.perWrite = time.Millisecond
		s.tick()
		Expect(s.tick().Deferred).To(BeZero())
		Expect(s.fleet().Reason).To(BeEmpty())
	})

	It("take a whole fleet through a slow cluster, with no run called off", func() {
		s := slowly(newWorld(), 2*time.Second)
		all := s.addMany("db", 40)
		s.ticksUntil(func() bool { return len(s.list(cluster.Record)) == len(all) })
		all = append(all, s.addMany("more", 110)...)
		s.ticksUntil(s.allUpToDateOn("7.2.10", len(all)))
		Expect(s.timedOut).To(BeZero())
		for _, name := range all {
			Expect(s.status(name)).To(haveOutcomes(v1alpha1.OutcomeSucceeded), name)
		}
	})

	It("go to a rollback before any other run", func() {
		s := slowly(newWorld(), time.Millisecond)
		s.add("cart")
		s.ticksUntil(s.allUpToDateOn("7.2.10", 1))
		s.addMany("db", 60)
		s.edit("rollout: {maxConcurrent: 100}")
		s.ticksUntil(func() bool { return s.fleet().Counts.InFlight == 60 })
		s.request("{rollback: {}, instances: [cart/cart]}")
		s.late = ledger.AttemptTimeout - 100*time.Millisecond
		Expect(s.ticksUntil(func() bool { return s.version("cart") == "7.2.8" })).To(Equal(2))
	})

	It("take a hotfix through a fast cluster in as many ticks as without a deadline", Label("large"), func() {
		hotfix := func(w *world, tick func()) (ticks int) {
			w.addMany("db", 500)
			tick()
			tick()
			w.now = w.now.Add(time.Hour)
			w.request("{hotfix: {versions: [7.2.10]}, concurrency: 100%, skip: [Window]}")
			for ; w.fleet().Counts.UpToDate < 500; ticks++ {
				Expect(ticks).To(BeNumerically("<", 20))
				tick()
			}
			return ticks
		}
		unlimited, s := newWorld(closed), slowly(newWorld(closed), 15*time.Millisecond)
		Expect(hotfix(s.world, func() { s.tick() })).To(Equal(hotfix(unlimited, func() { unlimited.tick() })))
	})
})

var _ = Describe("A tick with no time for all expressions", func() {
	const (
		// Both are false. Only the first one's answer can be kept for good.
		timeless = "lists.range(60).exists(i, string(i) == instance.metadata.name)"
		timed    = "lists.range(60).exists(i, string(now) == instance.metadata.name)"

		timelessRule = "suspendWhen: [{reason: Never, expression: '" + timeless + "'}]"
		timedRule    = "suspendWhen: [{reason: Never, expression: '" + timed + "'}]"
	)
	// tooSlow has 60 instances that are up to date on 7.2.8. From then on, each attempt begins late, and an expression takes a second.
	tooSlow := func(specs ...string) *slowWorld {
		s := slowly(newWorld(append([]string{offering("7.2.8")}, specs...)...), time.Millisecond)
		s.addMany("db", 60)
		s.ticksUntil(s.allUpToDateOn("7.2.8", 60))
		s.perLook, s.late = 500*time.Millisecond, 30*time.Second
		return s
	}
	// neverCatchUp is a tick of a function that has just started.
	neverCatchUp := func(s *slowWorld, ticks int) {
		GinkgoHelper()
		for range ticks {
			s.restart()
			Expect(s.tick().Unread).To(BeNumerically(">", 0))
		}
	}

	DescribeTable("goes on where the last one has stopped, until the whole fleet is upgraded", func(spec string) {
		s := slowly(newWorld(spec, "rollout: {maxConcurrent: 20%}"), time.Millisecond)
		s.perLook, s.late = 500*time.Millisecond, 30*time.Second
		s.addMany("db", 70)
		Expect(s.tick().Unread).To(BeNumerically(">", 0))
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonShortOfTime), say("so nothing is changed"), HaveField("Budget", BeZero())))
		s.ticksUntil(s.allUpToDateOn("7.2.10", 70))
		Expect(s.timedOut).To(BeZero())
		Expect(s.longest).To(BeNumerically("<", 90*time.Second))
	},
		Entry("with a rule that reads only the instance", timelessRule),
		Entry("with a rule that reads the time", timedRule),
		Entry("with a where", fmt.Sprintf("instances: {apiVersion: db.example.org/v1, kind: Redis, where: '!%s'}", timeless)),
	)

	It("does not come of expressions that fit into half of the time, although the instances change between any two ticks", func() {
		s := tooSlow(timelessRule)
		s.late = 0
		s.others = func() {
			for _, o := range s.list(redis) {
				s.patch(o.GetName(), fmt.Sprintf("status: {checkedAt: %q}", text.Time(s.now)))
			}
		}
		s.edit(offering("7.2.8", "7.2.10"))
		s.react()
		Expect([]int{s.tick().Unread, len(s.fleet().Slots)}).To(HaveExactElements(0, 60))
		s.ticksUntil(s.allUpToDateOn("7.2.10", 60))
		Expect(s.timedOut).To(BeZero())
	})

	It("counts the whole fleet, keeps its budget, starts no upgrade, and says so", func() {
		s := tooSlow(timelessRule, "rollout: {maxConcurrent: 50%}")
		s.edit(offering("7.2.8", "7.2.10"))
		neverCatchUp(s, 3)
		Expect(s.fleet()).To(And(HaveField("Counts.Instances", int32(60)), HaveField("Budget", int32(30)), HaveField("Slots", BeEmpty()),
			HaveField("Reason", v1alpha1.ReasonShortOfTime), say("only runs in flight, rollbacks and restores go on")))
		Expect(meta.IsStatusConditionTrue(s.fleet().Conditions, v1alpha1.ConditionUpToDate)).To(BeFalse())
		for _, record := range s.list(cluster.Record) {
			Expect(cluster.String(record, "status", "reason")).To(BeEmpty())
		}
	})

	It("starts no upgrade on an instance that it has read in its soak", func() {
		s := tooSlow(timelessRule, "rollout: {maxConcurrent: 100%, waves: [{name: all, soak: 1d}]}")
		s.perLook = 0
		s.edit(offering("7.2.8", "7.2.9"))
		s.ticksUntil(s.allUpToDateOn("7.2.9", 60))
		s.perLook = 500 * time.Millisecond
		s.edit(offering("7.2.8", "7.2.9", "7.2.10"))
		neverCatchUp(s, 2)
		Expect(s.fleet().Slots).To(BeEmpty())
	})

	It("lets no wave pass whose members it has not all read", func() {
		s := tooSlow(timelessRule, "rollout: {maxConcurrent: 100%, waves: [{name: first, size: 90%, soak: 30m}, {name: rest}]}")
		s.perLook = 0
		s.edit(offering("7.2.8", "7.2.10"))
		s.ticksUntil(func() bool { return s.runningOn("7.2.10") == 54 && len(s.fleet().Slots) == 0 })
		s.tick()
		before := s.fleet().Targets
		s.perLook, s.now = 500*time.Millisecond, s.now.Add(time.Hour)
		neverCatchUp(s, 2)
		Expect(s.fleet().Targets).To(And(Equal(before), ContainElement(HaveField("Waves", ContainElement(HaveField("Soaked", false))))))
		s.ticksUntil(s.allUpToDateOn("7.2.10", 60))
	})

	It("ends the runs in flight, rolls a failed one back, and halts its target", func() {
		s := tooSlow(timelessRule, "rollout: {maxConcurrent: 2}")
		s.perLook, s.broken["7.2.10"] = 0, true
		s.edit(offering("7.2.8", "7.2.10"))
		s.ticksUntil(func() bool { return s.runningOn("7.2.10") == 2 })
		s.perLook = 500 * time.Millisecond
		neverCatchUp(s, 20)
		Expect(s.runningOn("7.2.10")).To(BeZero())
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), say("no time for the expressions"),
			HaveField("Slots", BeEmpty())))
	})

	It("goes on saying that the rollout is stalled", func() {
		w := newDefaultWorld(timelessRule)
		w.addMany("db", 60)
		w.settle()
		w.after(3 * day)
		stalled := And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("running: instance.status.version"))
		Expect(w.fleet()).To(stalled)
		s := slowly(w, time.Millisecond)
		s.perLook, s.late = 500*time.Millisecond, 30*time.Second
		neverCatchUp(s, 1)
		first := s.fleet().Message
		neverCatchUp(s, 2)
		Expect(s.fleet()).To(And(stalled, say("no time for the expressions"), HaveField("Message", first)))
	})

	It("takes a request for a rollback, and carries it out", func() {
		s := tooSlow(timelessRule)
		s.perLook = 0
		s.edit(offering("7.2.8", "7.2.10"))
		s.ticksUntil(s.allUpToDateOn("7.2.10", 60))
		s.perLook = 500 * time.Millisecond
		s.restart()
		result, _, err := s.attempt(s.oneOff("{rollback: {}, instances: [db-059/db-059]}"))
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Output).To(And(HaveField("Unread", BeNumerically(">", 0)), HaveField("Request.Covered", BeEquivalentTo(1))))
		neverCatchUp(s, 8)
		Expect(s.status("db-059")).To(And(HaveField("Version.Current", "7.2.8"), HaveField("Run", BeNil())))
	})

	It("stores a hotfix only once it has read all that it covers, in a later attempt", func() {
		s := tooSlow(timelessRule, "schedule: {windows: ['Sat 02:00-04:00']}")
		s.edit(offering("7.2.8", "7.2.10"))
		s.restart()
		hotfix := s.oneOff("{hotfix: {versions: [7.2.10]}}")
		_, _, err := s.attempt(hotfix)
		Expect(err).To(MatchError(ContainSubstring("the request was not stored")))
		var result *runner.Result
		for range *hotfix.RetryLimit - 1 {
			if result, _, err = s.attempt(hotfix); err == nil {
				break
			}
		}
		Expect(result).To(HaveField("Output.Request.Covered", BeEquivalentTo(60)))
	})

	It("writes no member of a group, whose other members it may not have read", func() {
		s := tooSlow(timelessRule, `rollout: {maxConcurrent: 1, spread: [{name: all, by: "'one'"}]}`)
		s.perLook = 0
		s.edit(offering("7.2.8", "7.2.10"))
		s.ticksUntil(func() bool { return len(s.fleet().Slots) == 1 })
		name, _, _ := strings.Cut(s.fleet().Slots[0].Instance, "/")
		s.perLook = 500 * time.Millisecond
		neverCatchUp(s, 3)
		Expect(s.status(name)).To(And(beIn(v1alpha1.PhaseApplying), say("the rest of its group")))
		s.ticksUntil(func() bool { return s.version(name) == "7.2.10" })
	})

	It("does not tell other policies that it has followed an edit of their calendar", func() {
		s := tooSlow(timelessRule)
		s.calendar("all", `spread: [{name: site, by: "'one'"}]`)
		neverCatchUp(s, 1)
		Expect(s.fleet().Calendars).To(And(HaveField("SharesGroups", true), HaveField("Digest", BeEmpty())))
		s.ticksUntil(func() bool { return s.fleet().Calendars.Digest != "" })
	})

	// breakUnread breaks the instances that a tick with half of its time does not reach.
	breakUnread := func(s *slowWorld) {
		for i := 20; i < 60; i++ {
			s.broken[fmt.Sprintf("db-%03d", i)] = true
		}
		s.perLook, s.late = 500*time.Millisecond, time.Minute
		s.react()
	}

	It("sees an outage in the instances that it has not read, and blames no release", func() {
		s := tooSlow(timelessRule, "rollout: {maxConcurrent: 1}")
		s.perLook, s.broken["7.2.10"] = 0, true
		s.edit(offering("7.2.8", "7.2.10"))
		s.ticksUntil(func() bool { return s.runningOn("7.2.10") == 1 })
		breakUnread(s)
		neverCatchUp(s, 12)
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonOutage), beUnhalted()))
		Expect(s.runningOn("7.2.10")).To(Equal(1))
	})

	It("takes no instances for an outage that a rule had suspended", func() {
		s := tooSlow(`suspendWhen: [{reason: Asleep, expression: "lists.range(60).exists(i, i == 59 && instance.metadata.name >= 'db-060')"}]`)
		s.perLook = 0
		s.edit(`suspendWhen: [{reason: Asleep, expression: "lists.range(60).exists(i, i == 59 && instance.metadata.name >= 'db-020')"}]`)
		s.tick()
		breakUnread(s)
		neverCatchUp(s, 1)
		Expect(s.fleet().Outage).To(BeNil())
	})

	It("does not take an outage for over", func() {
		s := tooSlow(timelessRule)
		breakUnread(s)
		s.ticksUntil(func() bool { return s.fleet().Outage.Lasts() })
		clear(s.broken)
		s.react()
		neverCatchUp(s, 1)
		Expect(s.fleet().Outage.Lasts()).To(BeTrue())
		s.ticksUntil(func() bool { return !s.fleet().Outage.Lasts() })
	})
})

var _ = DescribeTable("A costly notice that reads only the record has an answer for each instance", func(test string) {
	s := slowly(newWorld(offering("7.2.8"), `notices: [{name: asleep, expression: "lists.range(60).exists(i, i == 59 && `+test+`)"}]`), 0)
	all := s.addMany("db", 4)
	s.patch(all[2], annotation("suspend", "true"))
	for range 4 {
		s.tick()
	}
	noticed := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return len(s.status(name).Notices) == 0 })
	Expect(noticed).To(HaveExactElements(all[2]))
},
	Entry("by its phase", "record.phase == 'Suspended'"),
	Entry("by an age", "record.suspendedFor > duration('1m')"),
)

var _ = Describe("A smoke test whose Job is first sent after verify.timeout", func() {
	var w *world
	// sendLate returns the Job, four minutes after a tick that came late.
	sendLate := func() *cluster.Object {
		GinkgoHelper()
		Expect(w.list(cluster.Job)).To(BeEmpty())
		w.now = w.status("cart").Run.Deadline.Add(time.Minute)
		w.sparsely(10 * time.Minute)
		Expect(w.status("cart").Run).NotTo(BeNil())
		return w.list(cluster.Job)[0]
	}
	BeforeEach(func() {
		w = newWorld(withSmokeTest)
		w.add("cart")
	})

	It("may still pass before the change", func() {
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.setStatus(sendLate(), jobComplete)
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		Expect(w.status("cart").History).To(BeEmpty())
	})

	It("may still pass after the change", func() {
		w.passFirstSmokeTest()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.setStatus(sendLate(), jobComplete)
		w.sparsely(10 * time.Minute)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("gets that time only once", func() {
		w.passFirstSmokeTest()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		sendLate()
		w.sparsely(10 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
	})
})
