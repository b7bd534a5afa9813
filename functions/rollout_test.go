package functions_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	inTest    = "metadata: {labels: {env: test}}"
	testFirst = "rollout: {maxConcurrent: 100%, waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 2d}, {name: prod}]}"
)

func (w *world) inFlight() (count int) {
	for _, record := range w.list(cluster.Record) {
		if cluster.Field(record, "status", "run") != nil {
			count++
		}
	}
	return count
}

func (w *world) canaries(all []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return w.status(name).Wave != "canary" })
}

var _ = Describe("The budget", func() {
	It("holds at two of ten though ticks overlap, are retried, and stop part-way", Label("large"), func() {
		for seed := range uint64(8) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newWorld(withK8up, "rollout: {maxConcurrent: 2}")
			all := w.addMany("cache", 10)
			peak := 0
			var late []*cluster.Object
			for range 60 {
				writes := append(Must(w.Run(context.Background(), w.tickSpec())).Writes, late...)
				random.Shuffle(len(writes), func(i, j int) { writes[i], writes[j] = writes[j], writes[i] })
				stop := len(writes) - random.IntN(len(writes)/2+1)
				for _, write := range writes[:stop] {
					_ = w.Store.Apply(write) // A write that lost its race is refused.
					peak = max(peak, w.inFlight())
				}
				late = writes[stop:]
				w.react()
				w.now = w.now.Add(30 * time.Second)
			}
			w.settle()
			Expect(peak).To(Equal(2), "seed %d", seed)
			for _, name := range all {
				Expect(w.status(name)).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)), "seed %d", seed)
			}
			Expect(w.list(policy.K8upBackup)).To(HaveLen(10), "seed %d", seed)
		}
	})

	It("is a tenth by default, rounded up, and goes to those who have waited longest", func() {
		w := newWorld("rollout: null", "suspend: true")
		early := w.addMany("early", 2)
		w.settle()
		w.addMany("late", 9)
		w.edit("suspend: null")
		w.tick()
		Expect(w.fleet().Slots).To(ConsistOf(HaveField("Instance", HaveSuffix(early[0])), HaveField("Instance", HaveSuffix(early[1]))))
		Expect(w.status("late-000")).To(wait(v1alpha1.ReasonBudgetFull))
	})

	It("gets back a grant whose instance is suspended before it starts", func() {
		w := newWorld()
		w.add("cart")
		w.tick()
		w.tick()
		Expect(w.fleet().Slots).To(HaveLen(1))
		w.patch("cart", annotation("suspend", "true"))
		w.tick()
		w.tick()
		Expect(w.fleet().Slots).To(BeEmpty())
	})

	It("starts slowly: one, two, four", func() {
		w := newWorld("rollout: {maxConcurrent: 100%, slowStart: true}")
		w.addMany("cache", 7)
		var sizes []int
		for range 40 {
			w.tick()
			sizes = append(sizes, w.inFlight())
		}
		Expect(slices.Compact(slices.DeleteFunc(sizes, func(n int) bool { return n == 0 }))).To(Equal([]int{1, 2, 4}))
	})

	DescribeTable("is not granted again before a failure is counted", func(haltAfter int) {
		w := newWorld(fmt.Sprintf("rollout: {maxConcurrent: 1, haltAfter: %d}", haltAfter), "onFailure: Halt")
		w.broken["7.2.10"] = true
		w.addMany("cache", 5)
		w.settle()
		Expect(w.written["Redis"]).To(Equal(haltAfter))
	}, Entry(nil, 1), Entry(nil, 3))
})

var _ = Describe("Waves", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld(testFirst, offering("7.2.8", "7.2.9"))
		w.add("canary", inTest)
		w.add("prod")
	})
	expectProdOn := func(version string) {
		GinkgoHelper()
		Expect(w.version("prod")).To(Equal(version))
	}

	It("let a target soak", func() {
		w.settle()
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonEarlierWave), say("soaks in wave test until 2027-03-03")))
		w.after(47 * time.Hour)
		expectProdOn("7.2.8")
		w.after(time.Hour)
		expectProdOn("7.2.9")
	})

	It("do not starve production when a release comes every day", func() {
		offered := []string{"7.2.8"}
		for patch := 9; patch <= 14; patch++ {
			offered = append(offered, fmt.Sprintf("7.2.%d", patch))
			w.edit(offering(offered...))
			w.after(day + time.Hour)
		}
		Expect(w.version("canary")).To(Equal("7.2.14"))
		expectProdOn("7.2.12")
	})

	DescribeTable("keep back a target that goes wrong during the soak", func(interfere func()) {
		w.settle()
		interfere()
		for range 30 {
			w.tick()
		}
		w.after(5 * day)
		expectProdOn("7.2.8")
	},
		Entry("the canary turns unhealthy, and then recovers", func() {
			w.broken["canary"] = true
			w.react()
			w.until("prod", wait(v1alpha1.ReasonRolloutHalted))
			w.broken["canary"] = false
		}),
		Entry("its tenant hides that by a suspension", func() { w.broken["canary"] = true; w.patch("canary", annotation("suspend", "true")) }),
		Entry("a person rolls it back", func() { w.request("{instances: [canary/canary], rollback: {}}") }),
		Entry("it moves on, and breaks", func() { w.broken["7.2.10"] = true; w.patch("canary", "spec: {version: 7.2.10}") }),
	)

	It("go on when Git resumes the target, and halt again on a later failure", func() {
		w.broken["7.2.9"] = true
		w.settle()
		w.edit(strings.Replace(testFirst, "{", fmt.Sprintf("{resume: [{target: 7.2.9, at: %q}], ", text.Time(w.now)), 1))
		w.settle()
		w.after(3 * day)
		Expect(w.status("prod").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeRolledBack), HaveField("Note", ContainSubstring("was resumed"))))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	DescribeTable("pass without proof, and say so", func(patch, note string, after time.Duration) {
		w.patch("canary", patch)
		w.settle()
		if after > 0 {
			expectProdOn("7.2.8")
			w.after(after)
		}
		Expect(w.status("prod").History[0]).To(And(HaveField("To.Version", "7.2.9"), HaveField("Note", ContainSubstring(note))))
	},
		Entry("at once, with nobody on the release line", "spec: {version: 6.2.1}", "no instance on this release line", time.Duration(0)),
		Entry("after the soak, with only suspended members", annotation("suspend", "true"), "suspended", 2*day),
	)

	DescribeTable("prove nothing", func(hide, show func()) {
		hide()
		w.settle()
		w.after(5 * day)
		show()
		w.settle()
		expectProdOn("7.2.8")
	},
		Entry("while the policy is suspended", func() { w.edit("suspend: true") }, func() { w.edit("suspend: null") }),
		Entry("while the canary's version is unreadable", func() { w.patch("canary", "spec: {version: latest}") }, func() { w.patch("canary", "spec: {version: 7.2.8}") }),
	)

	DescribeTable("go on without a member that is stuck, once another has proved the target", func(reason string, patches ...string) {
		w.edit("schedule: {always: true, minRemaining: 30m}")
		w.broken["stuck"] = reason == "Unhealthy"
		w.add("stuck", append(patches, inTest)...)
		w.settle()
		w.after(2 * day)
		expectProdOn("7.2.9")
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Waves", ContainElement(HaveField("Without", "stuck/stuck ("+reason+")")))))
	},
		Entry(nil, "InvalidWindow", annotation("window", "soon")),
		Entry(nil, "WindowClosed", annotation("window", "Sun 02:00+1m")),
		Entry(nil, "Scheduled", annotation("target-version", "7.2.9"), annotation("target-time", "2027-07-01 02:00")),
		Entry(nil, "Unhealthy", "spec: {version: 7.2.9}"),
	)

	It("promote only what a wave has proved", func() {
		promotable := func() ([]string, error) {
			versions, _, err := wave.Promotable(w.policy(), w.fleet(), "test")
			return versions, err
		}
		w.settle()
		w.request("{instances: [canary/canary], rollback: {}}")
		w.settle()
		w.decide("resume: [{target: 7.2.9, at: %q}]", text.Time(w.now))
		w.settle()
		w.after(3 * day)
		expectProdOn("7.2.9")
		Expect(promotable()).To(Equal([]string{"7.2.8"}), "the canary has proved only the version that it went back to")

		w.edit(offering("7.2.9", "7.2.10"))
		w.settle()
		w.after(2 * day)
		Expect(promotable()).To(Equal([]string{"7.2.10"}))
	})

	It("need an approval of each target", func() {
		approving := "rollout: {maxConcurrent: 100%%, waves: [{name: all, approval: true}], approve: [%s]}"
		w.edit(fmt.Sprintf(approving, ""), offering("7.2.9", "7.2.10"))
		w.settle()
		Expect(w.explain("prod")).To(And(wait(v1alpha1.ReasonApprovalNeeded), say("rollout approve redis 7.2.10")))
		w.edit(fmt.Sprintf(approving, "{target: 7.2.9}"))
		w.settle()
		Expect(w.status("prod")).To(And(wait(v1alpha1.ReasonApprovalNeeded), HaveField("Version.Current", "7.2.9")))
	})

	It("keep their members as the fleet grows, with a canary for each release line", func() {
		w = newWorld("suspend: true", "rollout: {waves: [{name: canary, size: 10%}, {name: rest}]}")
		all := w.addMany("first", 20)
		w.settle()
		canaries := w.canaries(all)
		Expect(canaries).To(HaveLen(2))
		more := w.addMany("second", 20)
		w.settle()
		Expect(w.canaries(all)).To(Equal(canaries))
		Expect(w.canaries(more)).To(HaveLen(2))

		w.edit("rollout: {waves: [{name: canary, size: 4}, {name: rest}]}")
		other := w.addMany("other", 3, "spec: {version: 7.4.1}")
		w.settle()
		Expect(w.canaries(other)).To(HaveLen(1))
	})
})
