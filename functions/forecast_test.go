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
