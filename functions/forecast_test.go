package functions_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (w *world) foresee(o forecast.Options) *forecast.Forecast {
	GinkgoHelper()
	store := runner.NewStore(w.Store.Now, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) { return w.Store.List(t, "", nil) })
	function, r := functions.New(functions.Options{Now: store.Now}), runner.Runner{Store: store}
	start := Must(runner.DryTick(context.Background(), function, r, w.policy()))
	return Must(forecast.Make(context.Background(), function, r, w.policy(), start, o))
}

var _ = Describe("A forecast", func() {
	It("agrees with ticking through the days", Label("large"), func() {
		w := newWorld(`schedule: {windows: ["22:00-23:30"], notice: 20h, maxDeferral: 4d, freezes: [{from: "2027-03-04", until: "2027-03-04"}]}`,
			`version: {fieldPath: spec.version, minimumAge: 1d, source: {list: [{version: 7.2.10, released: "2027-03-01"}, {version: 7.4.1, released: "2027-01-01"}]}}`,
			"backup: {k8up: {}}", "rollout: {maxConcurrent: 2, waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]}")
		all := slices.Concat(w.addMany("plain", 5), w.addMany("doomed", 2, "spec: {version: 7.4.0}"), w.addMany("own", 1, annotation("window", "Sun 03:00+2h")),
			w.addMany("back", 1, annotation("suspend", "2027-03-06")), w.addMany("overdue", 1, annotation("suspend", "true")))
		w.broken["7.4.1"] = true
		f := w.foresee(forecast.Options{For: 14 * day, Fail: []string{"7.4.1"}, Takes: forecast.Durations{Backup: new(2 * time.Minute)}})

		for w.now.Before(f.Until) {
			w.settle()
			w.now = w.now.Truncate(time.Hour).Add(time.Hour)
		}
		Expect(f.Runs).To(HaveLen(9))
		for _, name := range all {
			foreseen := slices.DeleteFunc(slices.Clone(f.Runs), func(run forecast.Run) bool { return run.Instance != name+"/"+name })
			history := w.status(name).History
			Expect(history).To(HaveLen(len(foreseen)), name)
			for i, run := range history {
				Expect(foreseen[i]).To(And(HaveField("Outcome", run.Outcome), HaveField("Start", BeTemporally("~", run.StartedAt.Time, 10*time.Minute))), name)
			}
		}
		Expect(f.Never).To(ContainElements(HaveField("Reason", v1alpha1.ReasonRolledBack), HaveField("Reason", v1alpha1.ReasonRolloutHalted)))
	})

	takes := func(run forecast.Run) time.Duration { return run.End.Sub(run.Start) }

	It("gives each hook its time", func() {
		w := newWorld(draining)
		w.add("cart")
		Expect(w.foresee(forecast.Options{For: day, Takes: forecast.Durations{Hook: new(7 * time.Minute), Upgrade: new(time.Minute)}}).Runs).
			To(ConsistOf(WithTransform(takes, BeNumerically("~", 15*time.Minute+w.policy().Verify.StableFor, time.Minute))))
	})

	It("takes an instance's times from its own record, and those of a new one from the fleet's", func() {
		w := newWorld("backup: {k8up: {}, timeout: 2h}", "rollout: {maxConcurrent: 100%}")
		w.k8up = func(o *cluster.Object) {
			if o.GetNamespace() != "large" || w.now.Sub(o.GetCreationTimestamp().Time) >= 40*time.Minute {
				w.complete(o, "Succeeded", "", "/data/data")
			}
		}
		w.add("large")
		w.addMany("small", 2)
		w.during(time.Hour)
		w.add("new")
		w.edit(offering("7.2.10", "7.2.11"))
		f := w.foresee(forecast.Options{For: day})
		Expect(f.Assumptions).To(ContainElement(ContainSubstring("the median of 3 past upgrades")))
		Expect(f.Runs).To(HaveLen(4))
		for _, run := range f.Runs {
			past := w.status(map[bool]string{true: "large", false: "small-000"}[run.Instance == "large/large"]).History[0]
			Expect(takes(run)).To(BeNumerically("~", past.FinishedAt.Sub(past.StartedAt.Time), time.Minute), run.Instance)
		}
	})

	DescribeTable("lets rehearsals take their turns", func(count int) {
		w := newWorld(rehearsing(""), "rollout: {maxConcurrent: 100%}")
		w.addMany("db", count)
		f := w.foresee(forecast.Options{For: 30 * day, Takes: forecast.Durations{Rehearsal: new(57 * time.Minute)}})
		Expect(f.Runs).To(HaveLen(count))
		Expect(*f.Ends).To(BeTemporally("~", w.now.Add(time.Duration(count/2)*time.Hour), 15*time.Minute+time.Duration(count)*time.Minute/2))
	}, Entry("in a small fleet", 6), Entry("in a large one", Label("large"), 300))

	It("does not rehearse while copies that have no slot take every place", func() {
		w := newWorld(rehearsing(""))
		w.add("cart")
		for _, name := range []string{"rehearse-a", "rehearse-b"} {
			w.add(name, "metadata: {labels: {"+v1alpha1.LabelRehearsal+": redis}}")
		}
		Expect(w.foresee(forecast.Options{For: 7 * day}).Runs).To(ConsistOf(HaveField("Start", BeTemporally(">", w.now.Add(day)))))
	})

	It("does not pass the gate of hooks that keep failing, until that is cleared", func() {
		b := balanced(newWorld(draining, "rollout: {maxConcurrent: 1}"), 0)
		b.addMany("shop", 3)
		b.failing = "undrain"
		b.during(60 * time.Minute)
		Expect(b.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
		Expect(*b.foresee(forecast.Options{For: 7 * day})).To(And(HaveField("Runs", BeEmpty()), HaveField("Later", BeEmpty())))
		b.decide("retry: [{at: %q}]", text.Time(b.now))
		Expect(b.foresee(forecast.Options{For: 7 * day}).Runs).To(HaveLen(1))
	})

	It("does not say never of a wave that waits for an earlier wave's hops", func() {
		w := newWorld(offeringWith("step: Minor", "1.31.9 1.32.5"), testFirst, `schedule: {windows: ["Sun 02:00+2h"]}`)
		w.add("test", inTest, on("1.30.9"))
		w.add("prod", on("1.32.1"))
		w.settle()
		Expect(w.foresee(forecast.Options{For: 30 * day}).Runs).To(ContainElement(HaveField("Instance", "prod/prod")))
		Expect(w.foresee(forecast.Options{For: day}).Never).To(BeEmpty())
	})

	It("does not take an instance for healthy that has no conditions", func() {
		w := newWorld()
		w.add("cart")
		silent := w.instance("cart")
		silent.Object["status"] = map[string]any{"phase": "Running"}
		w.Store.Put(silent)
		Expect(*w.foresee(forecast.Options{For: day})).To(And(HaveField("Runs", BeEmpty()),
			HaveField("Never", ConsistOf(HaveField("Reason", v1alpha1.ReasonUnhealthy)))))
	})

	It("carries on a run that is in flight", func() {
		w := newWorld("backup: {k8up: {}}")
		w.add("a")
		w.until("a", beIn(v1alpha1.PhaseVerifying))
		w.add("b")
		w.until("b", beIn(v1alpha1.PhaseBackingUp))
		w.tick()
		Expect(w.foresee(forecast.Options{For: day}).Runs).To(ContainElement(And(HaveField("Instance", "b/b"), HaveField("Outcome", v1alpha1.OutcomeSucceeded))))
	})
})

var _ = It("A forecast takes up a run whose write is still to come", func() {
	w := newWorld("{revision: {}, together: true}")
	w.revision("redis-1", 1, 2*day, "")
	w.revision("redis-2", 2, day, "")
	w.add("cart", pinnedTo("redis-1"))
	w.until("cart", beIn(v1alpha1.PhaseApplying))
	Expect(w.version("cart")).To(Equal("7.2.8"))
	Expect(w.foresee(forecast.Options{For: day}).Runs).To(ConsistOf(HaveField("Outcome", v1alpha1.OutcomeSucceeded)))
})
