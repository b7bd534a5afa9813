package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// reporting is a version field whose status shows what runs.
func reporting(versions ...string) string {
	return strings.Replace(offering(versions...), "source:", "running: instance.status.version, source:", 1)
}

// crashAfter breaks each instance once it has had 7.2.10 for some time.
func (w *world) crashAfter(lasts time.Duration) {
	const version = "7.2.10"
	took := map[string]time.Time{}
	w.others = func() {
		for _, o := range w.list(redis) {
			name := o.GetName()
			if w.version(name) == version && took[name].IsZero() {
				took[name] = w.now
			}
			w.broken[name] = w.version(name) == version && w.now.Sub(took[name]) >= lasts
		}
	}
}

func (w *world) on(version string) (names []string) {
	for _, o := range w.list(redis) {
		if w.version(o.GetName()) == version {
			names = append(names, o.GetName())
		}
	}
	return names
}

const readmeWaves = "rollout: {waves: [{name: canary, size: 5%, soak: 1d}, {name: rest}]}"

var _ = Describe("Without waves, the first instance is a canary", func() {
	It("has the target alone until it has been healthy for an hour", func() {
		w := newDefaultWorld(reporting("7.2.9", "7.2.10"), "rollout: {maxConcurrent: 100%}")
		all := w.addMany("db", 4)
		w.during(60 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		for _, name := range w.on("7.2.8") {
			Expect(w.status(name)).To(And(wait(v1alpha1.ReasonCanarySoaking), Not(say(w.on("7.2.10")[0])), HaveField("NotBefore", Not(BeNil()))))
		}
		Expect(w.on("7.2.9")).To(BeEmpty())
		w.during(15 * time.Minute)
		Expect(w.on("7.2.10")).To(Equal(all))
	})

	It("costs a waiting record one write, whose date is nearly right, while explain has the end of the soak", func() {
		w := newDefaultWorld(reporting("7.2.8"))
		w.addMany("db", 2)
		w.settle()
		w.edit(reporting("7.2.10"))
		w.during(3 * time.Minute)
		other := w.on("7.2.8")[0]
		told := w.status(other)
		Expect(told).To(And(wait(v1alpha1.ReasonCanarySoaking), say("starts at "+text.Time(told.NotBefore.Time)+" at the earliest")))
		w.during(10 * time.Minute)
		ends := w.fleet().Targets[0].Canaries[0].SoakingSince.Add(time.Hour)
		Expect(ends.Sub(told.NotBefore.Time)).To(And(BeNumerically(">", time.Minute), BeNumerically("<", 15*time.Minute)))
		Expect(w.explainedFor(other).Gates).To(ContainElement(say("until " + text.Time(ends))))
		Expect(w.overview().Canaries).To(ConsistOf(HaveField("SoaksUntil", BeTemporally("==", ends))))
		for w.now.Before(ends) {
			Expect(w.watch(other) + w.tick()).To(BeZero())
		}
		Expect(w.status(other)).To(Equal(told))
		w.during(2 * time.Minute)
		Expect(w.status(other)).To(beIn(v1alpha1.PhaseApplying))
	})

	It("gives the others a new date if its soak begins a quarter of an hour late", func() {
		w := newDefaultWorld(reporting("7.2.10"), "verify: {timeout: 1h}")
		w.addMany("db", 2)
		w.broken["7.2.10"] = true
		w.during(20 * time.Minute)
		w.broken["7.2.10"] = false
		w.during(10 * time.Minute)
		ends := w.fleet().Targets[0].Canaries[0].SoakingSince.Add(time.Hour)
		Expect(w.status(w.on("7.2.8")[0])).To(And(HaveField("NotBefore.Time", BeTemporally("==", ends)), say(text.Time(ends))))
	})

	DescribeTable("keeps a release that crashes after 45 minutes from the others", func(version string) {
		w := newDefaultWorld(version)
		w.addMany("db", 10)
		w.crashAfter(45 * time.Minute)
		w.during(75 * time.Minute)
		w.after(7 * time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), HaveField("Counts.UpToDate", BeZero()), HaveField("Outage", BeNil())))
	}, Entry("under the smallest policy", offering("7.2.10")), Entry("with running", reporting("7.2.10")))

	It("stays on its target for that hour, although a newer one comes out", func() {
		w := newDefaultWorld(reporting("7.2.9"))
		w.addMany("db", 2)
		w.during(20 * time.Minute)
		first := w.on("7.2.9")
		Expect(first).To(HaveLen(1))
		other := w.on("7.2.8")[0]
		w.patch(other, annotation("suspend", "true")) // Otherwise it would be the canary of the newer one.
		w.edit(reporting("7.2.9", "7.2.10"))
		w.during(30 * time.Minute)
		Expect(w.status(first[0])).To(And(wait(v1alpha1.ReasonCanarySoaking), HaveField("Version.Current", "7.2.9")))
		w.patch(other, annotation("suspend", "false"))
		w.during(90 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(2))
	})

	It("begins its hour anew after it was unhealthy", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 2)
		w.during(50 * time.Minute)
		w.broken["7.2.10"] = true
		w.tick()
		w.broken["7.2.10"] = false
		w.during(55 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		w.during(15 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(2))
	})

	It("holds a tenant's request for the next window, but not one for a time", func() {
		w := newDefaultWorld(reporting("7.2.10"), "rollout: {maxConcurrent: 100%}")
		w.addMany("db", 3)
		w.during(10 * time.Minute)
		eager := w.on("7.2.8")[0]
		w.patch(eager, annotation("target-version", "7.2.10"))
		w.patch(eager, annotation("target-time", "next-window"))
		w.during(5 * time.Minute)
		Expect(w.status(eager)).To(wait(v1alpha1.ReasonCanarySoaking))
		w.patch(eager, annotation("target-time", text.Time(w.now.Add(5*time.Minute))))
		w.during(15 * time.Minute)
		Expect(w.on("7.2.10")).To(And(HaveLen(2), ContainElement(eager)))
	})

	It("lets a short window take the release that is proven, while a canary has the next", func() {
		w := newDefaultWorld(reporting("7.2.9"), `schedule: {windows: ["Mon 12:00+30m"]}`, "rollout: {maxConcurrent: 100%}")
		w.addMany("db", 4)
		w.during(2 * time.Hour)
		w.edit(reporting("7.2.9", "7.2.10"))
		w.now = monday.Add(7 * day)
		w.during(30 * time.Minute)
		Expect(w.on("7.2.8")).To(BeEmpty())
		Expect(w.on("7.2.10")).To(HaveLen(1))
	})

	It("makes way for another if it is deleted", func() {
		w := newDefaultWorld(reporting("7.2.10"), "rollout: {maxConcurrent: 100%}")
		w.addMany("db", 3)
		w.during(10 * time.Minute)
		w.Store.Delete(w.instance(w.on("7.2.10")[0]))
		w.during(30 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		Expect(w.on("7.2.8")).To(HaveLen(1))
	})

	It("stays the canary although its record is lost", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 3)
		w.crashAfter(45 * time.Minute)
		w.during(20 * time.Minute)
		w.deleteRecord(w.on("7.2.10")[0])
		w.during(70 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	It("halts the target if a person rolls it back", func() {
		w := newDefaultWorld(reporting("7.2.10"), "rollout: {maxConcurrent: 100%}")
		w.addMany("db", 3)
		w.during(20 * time.Minute)
		w.request(fmt.Sprintf("{instances: [%s/%[1]s], rollback: {}}", w.on("7.2.10")[0]))
		w.during(20 * time.Minute)
		Expect(w.on("7.2.10")).To(BeEmpty())
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	It("makes way for one other if it shows nothing in its watch, and then the fleet says why it stands", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 4)
		for range 4 {
			w.during(15 * time.Minute)
			for _, name := range w.on("7.2.10") {
				w.frozen[name] = true
				w.setStatus(w.instance(name), `{version: 7.2.10, conditions: [{type: Ready, status: Unknown}, {type: Synced, status: "True"}]}`)
			}
			w.after(25 * time.Hour)
		}
		Expect(w.on("7.2.10")).To(HaveLen(2))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	It("does not make way if it has shown nothing in its watch, and is down afterwards", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 4)
		for len(w.on("7.2.10")) == 0 {
			w.tick()
		}
		first := w.on("7.2.10")[0]
		w.frozen[first] = true
		w.setStatus(w.instance(first), `{version: 7.2.10, conditions: [{type: Ready, status: Unknown}, {type: Synced, status: "True"}]}`)
		w.until(first, beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive))
		w.frozen[first], w.broken[first] = false, true
		w.react()
		w.after(25 * time.Hour)
		Expect(w.on("7.2.10")).To(ConsistOf(first))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	It("halts its target if it is reverted, although an earlier canary's revert was seen too late to count", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		w.addMany("db", 4)
		for _, unseenFor := range []time.Duration{2 * time.Hour, 0} {
			w.during(30 * time.Minute)
			Expect(w.on("7.2.10")).To(HaveLen(1))
			w.patch(w.on("7.2.10")[0], on("7.2.8"))
			w.now = w.now.Add(unseenFor)
		}
		w.during(30 * time.Minute)
		Expect(w.on("7.2.10")).To(BeEmpty())
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	It("does not count the time for which it was stopped, when it is a canary again", func() {
		w := newDefaultWorld(reporting("7.2.10"))
		all := w.addMany("db", 3)
		w.during(30 * time.Minute)
		first := w.on("7.2.10")[0]
		for _, name := range all {
			w.patch(name, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
		}
		w.broken[first] = true
		w.react()
		w.after(2 * day)
		w.broken[first] = false
		for _, name := range all {
			w.patch(name, `metadata: {annotations: {crossplane.io/paused: "false"}}`)
		}
		w.react()
		w.during(50 * time.Minute)
		Expect(w.on("7.2.10")).To(ConsistOf(first))
		w.during(30 * time.Minute)
		Expect(len(w.on("7.2.10"))).To(BeNumerically(">", 1))
	})

	It("is not moved on by a forecast while its arrival is in doubt", func() {
		w := newDefaultWorld()
		w.addMany("db", 3)
		w.settle()
		Expect(w.foresee(forecast.Options{For: 3 * day})).To(And(HaveField("Runs", BeEmpty()), HaveField("Never", HaveLen(3))))
	})

	It("holds a crash against both of its changes, where a version has followed a revision", func() {
		w := newDefaultWorld(reporting("7.2.10"), "revision: {}")
		w.revision("redis-a", 1, 30*day, "")
		w.revision("redis-b", 2, 20*day, "")
		w.addMany("db", 3, pinnedTo("redis-a"))
		w.during(40 * time.Minute)
		w.broken["redis-b"] = true
		w.during(10 * time.Minute)
		w.after(2 * time.Hour)
		Expect(w.fleet().Reasons).To(Equal(map[v1alpha1.Reason]int32{v1alpha1.ReasonUnhealthyInSoak: 1, v1alpha1.ReasonRolloutHalted: 2}))
	})

	It("proves a revision and a version in the same hour", func() {
		w := newDefaultWorld(reporting("7.2.10"), "revision: {}", "rollout: {maxConcurrent: 100%}")
		w.revision("redis-a", 1, 30*day, "")
		w.revision("redis-b", 2, 20*day, "")
		all := w.addMany("db", 3, pinnedTo("redis-a"))
		w.during(90 * time.Minute)
		for _, name := range all {
			Expect(w.status(name)).To(And(beUpToDateOn("7.2.10"), HaveField("Revision.Current", "redis-b")))
		}
	})
})

var _ = Describe("A wave that proves nothing", func() {
	DescribeTable("draws a member that can run, if it has a size", func(hold func(*world, string)) {
		w := newDefaultWorld(reporting("7.2.8"), readmeWaves)
		all := w.addMany("db", 6)
		w.settle()
		first := w.canaries(all)[0]
		hold(w, first)
		w.edit(reporting("7.2.10"))
		w.during(20 * time.Minute)
		w.after(20 * time.Hour)
		Expect(w.on("7.2.10")).To(And(HaveLen(1), Not(ContainElement(first))))
		w.after(5 * time.Hour)
		Expect(w.on("7.2.8")).To(ConsistOf(first))
	},
		Entry("for one that is suspended", func(w *world, name string) { w.patch(name, annotation("suspend", "true")) }),
		Entry("for one that is unhealthy", func(w *world, name string) { w.broken[name] = true; w.react() }),
	)

	const byLabel = "rollout: {maxConcurrent: 100%, waves: [{name: test, selector: {matchLabels: {env: test}}, soak: 7d}, {name: production}]}"

	It("is replaced by the first instance of the next wave, for its whole soak", func() {
		w := newDefaultWorld(reporting("7.2.10"), byLabel)
		all := w.addMany("db", 3, "metadata: {labels: {env: testing}}")
		w.during(30 * time.Minute)
		Expect(w.status(all[0])).To(And(wait(v1alpha1.ReasonEarlierWave), say("it has no instance")))
		w.during(45 * time.Minute)
		w.after(6 * day)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		Expect(w.status(w.on("7.2.10")[0]).LastChange.SoakEndsAt.Time).To(BeTemporally(">", w.now))
		w.after(day + time.Hour)
		Expect(w.on("7.2.10")).To(Equal(all))
	})

	It("has its soak served in full where the next wave has only one member", func() {
		w := newDefaultWorld(reporting("7.2.10"), strings.Replace(byLabel, "{name: production}", "{name: staging, size: 1}, {name: production}", 1))
		w.addMany("db", 3)
		w.during(80 * time.Minute)
		w.after(6 * day)
		Expect(w.on("7.2.10")).To(HaveLen(1))
		w.after(day + time.Hour)
		Expect(w.on("7.2.10")).To(HaveLen(3))
	})

	It("gives the fleet a reason while it waits for a member that needs a person", func() {
		w := newDefaultWorld(reporting("7.2.10"), byLabel)
		w.broken["trial"] = true
		w.add("trial", "metadata: {labels: {env: test}}")
		w.add("cart")
		w.settle()
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonRolloutStalled), say("trial/trial (Unhealthy)")))
		w.broken["trial"] = false
		w.during(10 * time.Minute)
		Expect(w.fleet().Reason).To(BeEmpty())
	})
})

var _ = DescribeTable("A wave with a size draws another member", func(settings, patch string) {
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
