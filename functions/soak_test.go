package functions_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = DescribeTable("A second rollback on request in a soak halts the resumed target again", func(again func(w *world)) {
	w := newWorld(testFirst, offering("7.2.8", "7.2.9"))
	w.add("canary", inTest)
	w.add("prod")
	rollBack := func(request string) {
		GinkgoHelper()
		w.settle()
		Expect(w.version("canary")).To(Equal("7.2.9"))
		w.request(request)
		w.settle()
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	}
	rollBack("{name: first, instances: [canary/canary], rollback: {}}")
	w.after(time.Hour)
	Expect(w.resume("7.2.9")).Error().NotTo(HaveOccurred())
	again(w)
	rollBack("{name: second, instances: [canary/canary], rollback: {}}")
	Expect(w.fleet().Targets).To(ContainElement(HaveField("Failures", HaveLen(2))))
},
	Entry("after a retry", func(w *world) { w.retry("canary") }),
	Entry("on a new instance of the same name", func(w *world) {
		w.Store.Delete(w.instance("canary"))
		w.add("canary", inTest)
	}))

var _ = Describe("Ill health in a soak", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld(testFirst, offering("7.2.8", "7.2.9"), "verify: {stableFor: 10m}")
		w.add("canary", inTest)
		w.add("prod")
		w.settle()
	})
	setDown := func(down bool) {
		w.broken["canary"] = down
		w.react()
	}
	outages := func(count int, apart time.Duration) {
		for range count {
			setDown(true)
			w.tick()
			setDown(false)
			w.tick()
			w.after(apart)
		}
	}
	prodEndsOn := func() string {
		w.after(5 * day)
		w.settle()
		return w.version("prod")
	}

	It("halts the target once it has lasted for stableFor, and says since when", func() {
		setDown(true)
		since := w.now.Format(time.RFC3339)
		w.until("prod", wait(v1alpha1.ReasonRolloutHalted))
		Expect(w.fleet().Message).To(ContainSubstring("failed on canary/canary, which stayed unhealthy in its soak from " + since + ";"))
	})

	It("halts it on three short outages in an hour, and keeps their times", func() {
		outages(3, 10*time.Minute)
		Expect(prodEndsOn()).To(Equal("7.2.8"))
		Expect(w.fleet().Message).To(ContainSubstring("which turned unhealthy 3 times within an hour"))
		Expect(w.status("canary").UnhealthySpells).To(HaveLen(3))
	})

	It("does so even if only the record of the third was written", func() {
		outages(2, 0)
		setDown(true)
		for _, write := range Must(w.Run(context.Background(), w.tickSpec())).Writes {
			if cluster.TypeOf(write) == cluster.Record {
				Expect(w.Store.Apply(write)).To(Succeed())
			}
		}
		setDown(false)
		Expect(prodEndsOn()).To(Equal("7.2.8"))
	})

	DescribeTable("lets it pass", func(count int, apart time.Duration) {
		outages(count, apart)
		Expect(prodEndsOn()).To(Equal("7.2.9"))
		Expect(w.status("canary").UnhealthySpells).To(BeEmpty())
	},
		Entry("after two outages", 2, 10*time.Minute),
		Entry("after many that are far apart", 6, 40*time.Minute),
	)

	It("is one spell, however often the policy is suspended in it", func() {
		setDown(true)
		for _, suspend := range []string{"null", "true", "null", "true", "null"} {
			w.edit("suspend: " + suspend)
			w.tick()
		}
		Expect(w.status("canary").UnhealthySpells).To(HaveLen(1))
		setDown(false)
		Expect(prodEndsOn()).To(Equal("7.2.9"))
	})

	It("is forgiven by a resume, also on more members than the fleet lists", Label("large"), func() {
		w = newWorld(testFirst, offering("7.2.8", "7.2.9"), "verify: {stableFor: 10m}")
		for i := range 205 {
			w.add(fmt.Sprint("canary-", i), inTest)
		}
		w.add("prod")
		w.settle()
		for i := range 6 {
			w.broken["7.2.9"] = i%2 == 0
			w.react()
			w.tick()
		}
		w.settle()
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonRolloutHalted))
		w.edit(strings.Replace(testFirst, "waves:", fmt.Sprintf("resume: [{target: 7.2.9, at: %q}], waves:", w.now.Format(time.RFC3339)), 1))
		w.settle()
		Expect(prodEndsOn()).To(Equal("7.2.9"))
	})

	It("is not held against the next target", func() {
		outages(3, 0)
		w.edit(offering("7.2.8", "7.2.9", "7.2.10"))
		w.settle()
		Expect(prodEndsOn()).To(Equal("7.2.10"))
		Expect(w.status("canary").UnhealthySpells).To(BeEmpty())
	})
})

var _ = Describe("The evidence of a soak", func() {
	var w *world
	start := func(specs ...string) {
		w = newWorld(append([]string{testFirst, offering("7.2.8", "7.2.9")}, specs...)...)
		w.add("canary", inTest)
		w.add("prod")
	}

	It("is missing while the canary's conditions are a generation behind, which halts nothing", func() {
		start()
		w.settle()
		w.frozen["canary"] = true
		w.patch("canary", "spec: {replicas: 2}")
		w.after(3 * day)
		Expect(w.status("prod")).To(wait(v1alpha1.ReasonEarlierWave))
		Expect(w.fleet().Targets).To(HaveEach(HaveField("Halted", BeEmpty())))
		w.frozen["canary"] = false
		w.react()
		w.settle()
		Expect(w.status("prod")).To(beUpToDateOn("7.2.9"))
	})

	It("names on the canary's record the check that turned false, for as long as it is false", func() {
		start(`verify: {checks: [{name: fast, expression: "!has(instance.metadata.labels.slow) || target.version == '7.2.8'"}]}`)
		w.settle()
		w.patch("canary", "metadata: {labels: {slow: 'yes'}}")
		named := And(wait(v1alpha1.ReasonUnhealthyInSoak), say(`check "fast" is false`), say("can roll back to 7.2.8"))
		w.tick()
		Expect(w.status("canary")).To(named)
		Expect(w.explain("canary")).To(say("kubectl maintenance rollback redis canary/canary"))
		w.until("prod", wait(v1alpha1.ReasonRolloutHalted))
		w.after(5 * day)
		Expect(w.status("canary")).To(named)
		Expect(w.watch("canary")).To(BeZero())
		Expect(w.fleet().Counts.UpToDate).To(BeZero())
		Expect(w.overview().Attention).To(ConsistOf(HaveField("Instance", "canary/canary")))
		w.request("{instances: [canary/canary], rollback: {}}")
		w.settle()
		Expect(w.status("canary")).To(And(wait(v1alpha1.ReasonRolledBack), HaveField("Version.Current", "7.2.8")))
	})

	It("leaves out composed resources once the instance's own soak is over", func() {
		start("verify: {composed: [{apiVersion: infra.example.org/v1, kind: Server}]}")
		report := func(namespace, ready string) {
			w.Store.Put(parse(`{apiVersion: infra.example.org/v1, kind: Server, metadata: {namespace: %s, name: s},
  status: {conditions: [{type: Ready, status: %q}]}}`, namespace, ready))
		}
		for _, name := range []string{"canary", "prod"} {
			w.patch(name, "spec: {crossplane: {resourceRefs: [{apiVersion: infra.example.org/v1, kind: Server, name: s}]}}")
			report(name, "True")
		}
		server := func(ready string) { report("canary", ready) }
		w.until("canary", beIn(v1alpha1.PhaseVerifying))
		server("False")
		w.until("canary", And(beIn(v1alpha1.PhaseVerifying), say("composed Server")))
		server("True")
		w.settle()
		server("False")
		w.after(3 * day)
		Expect(w.status("prod")).To(beUpToDateOn("7.2.9"))
	})
})

// overview is what status prints.
func (w *world) overview() view.Status {
	var records []*v1alpha1.MaintenanceRecord
	for _, o := range w.list(cluster.Record) {
		records = append(records, Must(cluster.As[v1alpha1.MaintenanceRecord](o)))
	}
	return view.StatusOf(Must(cluster.As[v1alpha1.MaintenancePolicy](w.list(cluster.Policy)[0])),
		Must(cluster.As[v1alpha1.MaintenanceFleet](w.list(cluster.Fleet)[0])), records, w.now)
}

var _ = It("A wave whose only member is scaled to zero proves nothing, so the next wave has a canary", func() {
	w := newDefaultWorld(reporting("7.2.10"), testThenRest("", ""))
	w.add("test", inTest, "spec: {replicas: 0}")
	w.addMany("prod", 3)
	w.settle()
	w.after(time.Hour)
	Expect(w.on("7.2.10")).To(HaveLen(2))
	w.after(time.Hour)
	Expect(w.on("7.2.10")).To(HaveLen(4))
})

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

var _ = Describe("What has been proven is kept", func() {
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

var _ = DescribeTable("The time for which an instance was scaled to zero is no soak", func(rollout string, asleep time.Duration) {
	w := newDefaultWorld(reporting("7.2.10"), rollout, `schedule: {windows: ["Mon 12:00+20m", "Mon 13:25+4h"]}`)
	w.add("test", inTest)
	w.addMany("db", 3)
	w.during(25 * time.Minute)
	first := w.on("7.2.10")[0]
	w.patch(first, "spec: {replicas: 0}")
	w.react()
	w.during(asleep)
	w.patch(first, "spec: {replicas: 1}")
	w.react()
	w.during(30 * time.Minute)
	Expect(w.on("7.2.10")).To(ConsistOf(first))
	w.during(45 * time.Minute)
	Expect(w.on("7.2.10")).To(HaveLen(4))
},
	Entry("for a canary", "rollout: {maxConcurrent: 100%}", 36*time.Minute),
	Entry("for a canary that has lost its place meanwhile", "rollout: {maxConcurrent: 100%}", 55*time.Minute),
	Entry("for a wave's only member", testThenRest("", ""), 36*time.Minute),
)
