package functions_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("Two policies for two fields of one instance", func() {
	var (
		w     *world
		addon *policy.Policy
	)
	ofAddon := func() v1alpha1.RecordStatus {
		return Must(cluster.As[v1alpha1.MaintenanceRecord](Must(w.Store.Get(cluster.Record, "cart", names.Record("addon", "cart"))))).Status
	}
	// tickBoth has both read the same state, as CronOperations with one schedule do.
	tickBoth := func() {
		results := []*runner.Result{
			Must(w.Run(context.Background(), w.tickSpec())), Must(w.Run(context.Background(), pipeline.Tick(addon, pipeline.Options{}).Spec.OperationTemplate.Spec)),
		}
		for _, result := range results {
			for _, write := range result.Writes {
				Expect(w.Store.Apply(write)).To(Succeed())
			}
		}
		w.broken["cart"] = w.broken[cluster.String(w.instance("cart"), "spec", "addon")]
		w.react()
		w.now = w.now.Add(time.Minute)
		Expect(w.status("cart").Run != nil && ofAddon().Run != nil).To(BeFalse(), "both have a run")
	}
	offerAddon := func(version string) {
		o := parse(`{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: addon}, spec: {instances: {apiVersion: db.example.org/v1, kind: Redis},
  schedule: {always: true}, verify: {assumeArrival: true}, version: {fieldPath: spec.addon, source: {list: [{version: %s}]}}}}`, v1alpha1.APIVersion, version)
		w.Store.Put(o)
		addon = Must(policy.Compile("addon", Must(cluster.As[v1alpha1.MaintenancePolicy](o)).Spec))
	}
	BeforeEach(func() {
		w = newWorld(offering("7.2.10"), "rollout: {waves: [{name: all, soak: 2h}]}")
		w.add("cart", "spec: {addon: 1.0.0}")
		w.broken["1.0.1"] = true
	})

	It("take turns, so that a good release is not blamed for a bad one", func() {
		offerAddon("1.0.1")
		for range 6 {
			tickBoth()
		}
		Expect(ofAddon()).To(beIn(v1alpha1.PhaseVerifying))
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInstanceBusy), say("policy addon is changing this instance to 1.0.1")))
		Expect(w.fleet().Slots).To(BeEmpty())
		for range 30 {
			tickBoth()
		}
		Expect(ofAddon()).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	})

	It("do not take down both members of a pair", func() {
		w.edit(offering("7.2.8"), spreading("", `{name: all, by: "'all'"}`))
		w.add("other", "spec: {addon: 1.0.2}")
		offerAddon("1.0.2")
		for range 3 {
			tickBoth()
		}
		w.edit(offering("7.2.10"))
		tickBoth()
		Expect(ofAddon().Run).NotTo(BeNil())
		Expect(w.status("other")).To(wait(v1alpha1.ReasonGroupBusy))
		for range 20 {
			tickBoth()
		}
		Expect(w.runningOn("7.2.10")).To(Equal(2))
	})

	It("do not hold the one's bad release against the other's soak", func() {
		offerAddon("1.0.0")
		for range 10 {
			tickBoth()
		}
		offerAddon("1.0.1")
		for range 12 {
			tickBoth()
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonUnknownInSoak), say("policy addon")))
		for range 15 {
			tickBoth()
		}
		Expect(ofAddon()).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.fleet()).To(beUnhalted())
	})
})
