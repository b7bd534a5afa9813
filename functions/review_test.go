package functions_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const showsRunning = "running: instance.status.version"

// A chart is a remote source whose releases a spec chooses. Without any, it is down.
type chart struct{ index atomic.Value }

func (c *chart) list(versions ...string) {
	var entries []string
	for _, version := range versions {
		entries = append(entries, "{version: "+version+"}")
	}
	if len(entries) == 0 {
		c.index.Store("")
		return
	}
	c.index.Store("entries: {redis: [" + text.Join(entries) + "]}")
}

func (c *chart) followed(settings string) string {
	return fmt.Sprintf("version: {fieldPath: spec.version, %s, source: {cacheFor: 1m, helm: {url: %q, chart: redis}}}",
		settings, serve(&c.index, &atomic.Int64{}))
}

// cures are the commands that explain offers for an instance.
func (w *world) cures(name string) (commands []string) {
	p := w.dryTick()
	item := p.Items[slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.Name == name })]
	for _, gate := range view.Explain(p, w.policy(), item).Gates {
		if gate.Unblock != "" {
			commands = append(commands, gate.Unblock)
		}
	}
	return commands
}

var _ = Describe("On an upgrade path", Label("review"), func() {
	const hops = "1.31.9 1.32.5"

	DescribeTable("a wave goes on without a member whose next hop", func(rollout string, reason v1alpha1.Reason) {
		w := newWorld(offeringWith("step: Minor", hops), "onMinorFailure: Rollback", strings.Replace(testFirst, "{", "{"+rollout+", ", 1))
		w.broken["1.31.9"] = true
		w.add("old", inTest, on("1.30.9"))
		w.add("test", inTest, on("1.32.1"))
		w.add("prod", on("1.32.1"))
		w.settle()
		w.after(7 * day)
		w.after(7 * day)
		Expect(w.status("old")).To(wait(reason))
		Expect(w.version("test")).To(Equal("1.32.5"))
		Expect(w.version("prod")).To(Equal("1.32.5"), "the fleet says %q", w.fleet().Message)
	},
		Entry("is blocked", "haltAfter: 2", v1alpha1.ReasonRolledBack),
		Entry("is halted", "halt: [{target: 1.31.9}]", v1alpha1.ReasonRolloutHalted),
	)

	It("the fleet names a primary that waits for a replica whose next hop is blocked", func() {
		w := newWorld(offeringWith("step: Minor", hops), "onMinorFailure: Rollback", spreading(", haltAfter: 2", byPair))
		w.broken["1.31.9"] = true
		w.addPair("db", on("1.30.9"))
		w.patch("db-primary", on("1.32.1"))
		w.react()
		w.settle()
		w.after(7 * day)
		Expect(w.status("db-replica")).To(wait(v1alpha1.ReasonRolledBack))
		Expect(w.status("db-primary")).To(wait(v1alpha1.ReasonEarlierInGroup))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	DescribeTable("a fleet takes the hop before a fix together", func(advisories string) {
		w := newDefaultWorld(offeringWith(showsRunning+`, stops: ["7.2.9"]`+advisories, "7.2.9 7.2.10"), "rollout: {maxConcurrent: 100%}")
		all := w.addMany("db", 20)
		w.during(150 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(len(all)))
	},
		Entry("without an advisory", ""),
		Entry("with a deadline", ", advisories: {"+flaw+"}"),
		Entry("with a shorter soak", ", advisories: {"+flaw+", expedite: {soak: 10m}}"),
	)

	It("a hop that crashes after 45 minutes does not pass a wave that has run it for five", func() {
		w := newDefaultWorld(offeringWith(showsRunning+", desired: instance.spec.wanted, stops: [7.2.10]", "7.2.10 7.2.11"), testFirst)
		w.add("test", inTest, wanting("7.2.11"))
		w.addMany("db", 4, wanting("7.2.10"))
		w.crashAfter(45 * time.Minute)
		w.during(75 * time.Minute)
		w.now = w.now.Add(2 * day)
		w.during(time.Hour)
		Expect(len(w.on("7.2.10"))).To(BeNumerically("<=", 1))
	})

	It("a forecast does not say never of a wave that waits for an earlier wave's hops", func() {
		w := newWorld(offeringWith("step: Minor", hops), testFirst, `schedule: {windows: ["Sun 02:00+2h"]}`)
		w.add("test", inTest, on("1.30.9"))
		w.add("prod", on("1.32.1"))
		w.settle()
		Expect(w.foresee(forecast.Options{For: 30 * day}).Runs).To(ContainElement(HaveField("Instance", "prod/prod")))
		Expect(w.foresee(forecast.Options{For: day}).Never).To(BeEmpty())
	})
})

var _ = Describe("What has been proven is kept", Label("review"), func() {
	DescribeTable("by the canary", func(settings string, outage bool) {
		var source chart
		source.list("7.2.9")
		w := newDefaultWorld(source.followed(showsRunning+settings), `schedule: {windows: ["Mon 12:00+30m"]}`, "rollout: {maxConcurrent: 100%}")
		w.addMany("db", 4)
		w.during(2 * time.Hour)
		if outage {
			source.list()
			w.during(5 * time.Minute)
			Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonSourceUnavailable))
		}
		source.list("7.2.9", "7.2.10")
		w.now = w.now.Add(day)
		w.during(5 * time.Minute)
		w.now = monday.Add(7 * day)
		w.during(30 * time.Minute)
		Expect(w.on("7.2.8")).To(BeEmpty())
	},
		Entry("through an outage of the source", "", true),
		Entry("while when has yet to judge a new release", `, when: "true"`, false),
	)

	DescribeTable("by a wave, while releases come faster than its soak", func(settings string) {
		var source chart
		w := newWorld(source.followed(settings), testFirst)
		w.add("test", inTest)
		w.add("prod")
		var releases []string
		for patch := 9; patch < 19; patch++ {
			releases = append(releases, fmt.Sprintf("7.2.%d", patch))
			source.list(releases...)
			w.during(15 * time.Minute)
			w.after(20 * time.Hour)
		}
		Expect(w.version("test")).To(Equal("7.2.18"))
		Expect(w.version("prod")).NotTo(Equal("7.2.8"))
	}, Entry("without when", "allow: Patch"), Entry("under when", `when: "true"`))
})

var _ = Describe("A fix with a deadline", Label("review"), func() {
	It("skips the waves as expedite says, although a lower release without the fix is admitted", func() {
		w := newWorld(offering("7.2.9"), testFirst, `schedule: {windows: ["Sun 02:00+2h"]}`)
		w.add("test", inTest, annotation("window", "Mon 12:00+2h"))
		w.add("prod")
		w.settle()
		w.after(2*day + time.Hour)
		w.edit(offeringWith("advisories: {"+flaw+", expedite: {skip: [Waves, Window]}}", "7.2.9 7.2.10"))
		w.during(time.Hour)
		Expect(w.version("test")).To(Equal("7.2.10"))
		Expect(w.status("prod")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("does not let an instance whose backup hangs take every window", func(advisories string) {
		w := newWorld(offeringWith(advisories, "7.2.10 7.4.1"), "backup: {k8up: {}}", "rollout: {}", `schedule: {windows: ["12:00+1h"]}`)
		w.k8up = func(o *cluster.Object) {
			if o.GetNamespace() != "hangs" {
				w.complete(o, "Succeeded", "", "/data/data")
			}
		}
		w.add("hangs")
		w.add("cart", on("7.4.0"))
		for days := range 5 {
			w.now = monday.Add(time.Duration(days) * day)
			w.during(75 * time.Minute)
		}
		Expect(w.status("cart")).To(beUpToDateOn("7.4.1"))
	}, Entry("if it is not exposed", ""), Entry("if it is exposed", "advisories: {"+flaw+"}"))
})

var _ = DescribeTable("A wave with a size draws another member", Label("review"), func(settings, patch string) {
	w := newDefaultWorld(offeringWith(showsRunning+", "+settings, "7.2.8"), readmeWaves)
	all := w.addMany("db", 4, wanting("7.2.8"))
	w.settle()
	first := w.canaries(all)[0]
	w.edit(offeringWith(showsRunning+", "+settings, "7.2.8 7.2.10"))
	for _, name := range all {
		w.patch(name, wanting("7.2.10"))
	}
	w.patch(first, patch)
	w.react()
	w.during(20 * time.Minute)
	w.after(25 * time.Hour)
	w.after(25 * time.Hour)
	Expect(w.on("7.2.8")).To(ConsistOf(first), "the fleet says %q", w.fleet().Message)
},
	Entry("for one whose desired version is no version", "desired: instance.spec.wanted", wanting("latest")),
	Entry("for one for which when is false", `when: "candidate == instance.spec.wanted"`, wanting("7.2.8")),
	Entry("for one for which when fails", `when: "instance.spec.wanted.startsWith(candidate)"`, "spec: {wanted: 1}"),
)

var _ = It("A canary does not count the time for which it was scaled to zero", Label("review"), func() {
	w := newDefaultWorld(reporting("7.2.10"), "rollout: {maxConcurrent: 100%}")
	w.addMany("db", 4)
	w.during(10 * time.Minute)
	first := w.on("7.2.10")[0]
	w.patch(first, "spec: {replicas: 0}")
	w.react()
	w.during(50 * time.Minute)
	w.patch(first, "spec: {replicas: 1}")
	w.react()
	w.during(20 * time.Minute)
	Expect(w.on("7.2.10")).To(ConsistOf(first))
})

var _ = It("A forecast does not pass the gate of hooks that keep failing", Label("review"), func() {
	b := balanced(newWorld(draining, "rollout: {maxConcurrent: 1}"), 0)
	b.addMany("shop", 5)
	b.failing = "undrain"
	b.during(60 * time.Minute)
	Expect(b.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	b.failing = ""
	before, f := b.on("7.2.10"), b.foresee(forecast.Options{For: 7 * day})
	b.after(7 * day)
	Expect(b.on("7.2.10")).To(Equal(before))
	Expect(f.Runs).To(BeEmpty())
	Expect(f.Later).To(BeEmpty())
})

var _ = DescribeTable("Explain offers no hotfix that would skip an approval", Label("review"), func(settings, waves string) {
	w := newWorld(offeringWith(settings, "7.2.10"), "rollout: {waves: "+waves+"}")
	w.add("test", inTest)
	w.add("prod")
	w.settle()
	Expect(w.cures("prod")).NotTo(ContainElement(ContainSubstring("Waves")))
},
	Entry("of an earlier wave", "", "[{name: test, selector: {matchLabels: {env: test}}, approval: true}, {name: prod}]"),
	Entry("for a version that is too young", "minimumAge: 7d", "[{name: all, approval: true}]"),
)

var _ = It("Explain offers the approval that is missing, where a revision and a version go together", Label("review"), func() {
	w := newWorld(offeringWith("allow: Major", "8.0.0"), "{revision: {}, together: true}", "rollout: {waves: [{name: all, approvalFor: Major}]}")
	w.twoRevisions()
	w.add("cart", followingRevision("Manual"))
	w.settle()
	Expect(w.status("cart")).To(wait(v1alpha1.ReasonApprovalNeeded))
	Expect(w.cures("cart")).To(ContainElement(ContainSubstring("approve redis 8.0.0")))
})

var _ = It("An instance on its desired version is not said to be held by a stop", Label("review"), func() {
	w := newWorld(desiring(`, stops: ["7.4"]`))
	w.add("cart", wanting("7.2.8"))
	w.settle()
	Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonNewerRuledOut), say("the desired version is 7.2.8")))
	Expect(w.foresee(forecast.Options{For: day}).Never).To(BeEmpty())
})

var _ = Describe("Once failed hooks are cleared", Label("review"), func() {
	var (
		b    *balancer
		last string
	)
	BeforeEach(func() {
		b = balanced(newWorld(draining, "rollout: {maxConcurrent: 1}"), 0)
		b.addMany("shop", 3)
		b.failing = "undrain"
		b.during(60 * time.Minute)
		last = b.on("7.2.8")[0]
		Expect(b.status(last)).To(wait(v1alpha1.ReasonRolloutStalled))
		b.failing = ""
		b.decide("retry: [{at: %q}]", text.Time(b.now))
	})

	It("an instance moves although its watch runs between any two ticks", func() {
		for range 60 {
			b.tick()
			b.watch(last)
		}
		Expect(b.version(last)).To(Equal("7.2.10"), "its record says %s, and the fleet %q", b.status(last).Reason, b.fleet().Reason)
	})

	It("a forecast has its run", func() {
		Expect(b.foresee(forecast.Options{For: 7 * day}).Runs).To(HaveLen(1))
	})
})

var _ = It("A fleet tells of a stalled patch, although a person has halted a minor version", Label("review"), func() {
	w := newDefaultWorld(offeringWith("allow: Minor", "7.2.10 7.4.1"), "backup: {none: {}}", "rollout: {halt: [{target: 7.4.1}]}")
	w.addMany("db", 2)
	w.during(40 * time.Minute)
	w.after(3 * day)
	Expect(w.status(w.on("7.2.10")[0])).To(beInconclusive())
	Expect(w.fleet()).To(say("7.2.10 gets no further"))
})
