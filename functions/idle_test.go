package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// replicas take the calls in turn, as Crossplane deals them.
type replicas struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	all   []fnv1.FunctionRunnerServiceServer
	calls int
}

func (r *replicas) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	r.calls++
	return r.all[r.calls%len(r.all)].RunFunction(ctx, req)
}

var _ = Describe("A tick of a large fleet", Label("large"), Ordered, func() {
	var w *world
	// endsEarly runs a tick whose Operation is stored, as Crossplane does.
	endsEarly := func(spec opsv1alpha1.OperationSpec) bool {
		w.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}}, spec: %s}`,
			pipeline.LabelCronOperation, pipeline.TickName("redis"), Must(json.Marshal(spec))))
		defer w.Store.Delete(Must(w.Store.Get(cluster.Operation, "", "tick")))
		// The step of another function changes nothing here.
		spec.Pipeline = slices.DeleteFunc(slices.Clone(spec.Pipeline), func(s opsv1alpha1.PipelineStep) bool { return s.Input == nil })
		ended := w.apply(spec).Output.Idle
		w.now = w.now.Add(time.Minute)
		return ended
	}
	idle := func() bool { return endsEarly(w.tickSpec()) }
	untilIdle := func(spec opsv1alpha1.OperationSpec) {
		GinkgoHelper()
		for range 5 {
			if endsEarly(spec) {
				return
			}
		}
		Fail("no tick ends early")
	}
	fullPasses := func(ticks int) (count int) {
		for range ticks {
			if !idle() {
				count++
			}
		}
		return count
	}
	BeforeAll(func() {
		w = newWorld(offering("7.2.8"))
		w.addMany("r", 500)
		w.settle()
	})

	It("is always a full pass up to 500 instances", func() {
		Expect(fullPasses(2)).To(Equal(2))
		w.add("cart")
		w.settle()
	})

	It("is a full pass every 10 minutes, and keeps its metrics meanwhile", func() {
		Expect(fullPasses(25)).To(Equal(3))
		Expect(scrape(w.metrics, "instances{", "last_tick")).To(ConsistOf(`instances{phase="UpToDate",reason=""} 501`,
			fmt.Sprintf("last_tick_timestamp_seconds %g", float64(w.now.Add(-time.Minute).Unix()))))
	})

	It("is a full pass after a change of the policy or the fleet", func() {
		w.edit("verify: {stableFor: 3m}")
		Expect(fullPasses(4)).To(Equal(2), "the first stores the spec on the fleet")
		w.decide("halt: [{target: 9.9.9}]")
		Expect(idle()).To(BeFalse())
		untilIdle(w.tickSpec())
	})

	It("is a full pass as soon as a calendar comes, is edited or goes", func() {
		for _, change := range []func(){
			func() { w.calendar("company", "rest: 1m") },
			func() { w.calendar("company", "rest: 2m") },
			func() { w.Store.Delete(w.list(cluster.Calendar)[0]) },
		} {
			untilIdle(w.tickSpec())
			change()
			Expect(idle()).To(BeFalse())
		}
	})

	It("is a full pass in a pipeline that has a foreign step, or that is not shown its Operation", func() {
		untilIdle(w.tickSpec())
		Expect(w.apply(w.tickSpec()).Output.Idle).To(BeFalse())
		untilIdle(w.tickSpec())
		spec := w.tickSpec()
		spec.Pipeline = slices.Insert(spec.Pipeline, 1, opsv1alpha1.PipelineStep{Step: "tickets"})
		Expect([]bool{endsEarly(spec), endsEarly(spec)}).To(HaveEach(BeFalse()))
	})

	It("still ends early in a stored pipeline that has skipIdle", func() {
		spec := w.tickSpec()
		spec.Pipeline[0].Input.Raw = fmt.Appendf(nil, `{"apiVersion": %q, "kind": "Select", "policy": "redis", "skipIdle": true}`,
			v1alpha1.APIVersion)
		untilIdle(spec)
	})

	It("works where only one replica has made the full pass", func() {
		untilIdle(w.tickSpec())
		first := w.Function
		defer func() { w.Function = first }()
		for calls := range 2 {
			w.Function = &replicas{calls: calls, all: []fnv1.FunctionRunnerServiceServer{first, functions.New(functions.Options{Now: func() time.Time { return w.now }})}}
			Expect(idle()).To(BeFalse())
		}
	})

	It("is a full pass while a run goes on that another replica's watch has begun", func() {
		untilIdle(w.tickSpec())
		first := w.Function
		w.patch("cart", on("7.2.9"))
		w.Function = functions.New(functions.Options{Now: func() time.Time { return w.now }})
		w.watch("cart")
		w.Function = first
		Expect(fullPasses(3)).To(Equal(3))
		w.settle()
	})

	It("misses neither the end of a suspension nor a short window, and never skips a soak", func() {
		w.patch("cart", annotation("suspend", text.Time(w.now.Add(6*time.Minute))))
		w.edit(offering("7.2.10"), `schedule: {windows: ["`+w.now.Add(9*time.Minute).Format("15:04")+`+6m"]}`,
			"rollout: {waves: [{name: canary, size: 1, soak: 1d}, {name: rest}]}")
		Expect(fullPasses(6)).To(BeNumerically("<", 5))
		Expect(fullPasses(1)).To(Equal(1))
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseWaiting))
		fullPasses(3)
		Expect(w.fleet().Slots).To(HaveLen(1))
		w.settle()
		Expect(fullPasses(3)).To(Equal(3))
	})
})
