package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// tickRefusing plays Crossplane for one minute. It applies each attempt's writes in random order, stops at the first one for which
// refusal has a message, and tries again until the Operation's limit. Then it drops the error.
func (w *world) tickRefusing(random *rand.Rand, refusal func(*cluster.Object) string) {
	GinkgoHelper()
	start, op := w.now, &opsv1alpha1.Operation{Spec: w.tickSpec()}
	op.APIVersion, op.Kind, op.Name = cluster.Operation.APIVersion, cluster.Operation.Kind, "tick"
	op.Labels = map[string]string{pipeline.LabelCronOperation: pipeline.TickName("redis")}
	for !op.IsComplete() {
		result, refused := Must(w.Run(context.Background(), op.Spec)), ""
		output := &runtime.RawExtension{Raw: Must(json.Marshal(result.Output))}
		op.Status.Pipeline = []opsv1alpha1.PipelineStepStatus{{Step: "report", Output: output}}
		for _, i := range random.Perm(len(result.Writes)) {
			write := result.Writes[i]
			refused = refusal(write)
			if refused != "" {
				op.Status.Failures++
				break
			}
			Expect(w.Store.Apply(write)).To(Succeed())
			op.Status.AppliedResourceRefs = append(op.Status.AppliedResourceRefs,
				opsv1alpha1.AppliedResourceRef{Kind: write.GetKind(), Namespace: new(write.GetNamespace()), Name: write.GetName()})
		}
		switch {
		case refused == "":
			op.SetConditions(xpv2.ReconcileSuccess(), opsv1alpha1.Complete())
		case op.Status.Failures == *op.Spec.RetryLimit:
			op.SetConditions(xpv2.ReconcileSuccess(), opsv1alpha1.Failed("failure limit reached"))
		default:
			op.SetConditions(xpv2.ReconcileError(fmt.Errorf("cannot apply desired resource: %s", refused)))
			w.now = w.now.Add(time.Second << (op.Status.Failures - 1))
		}
		w.Store.Put(Must(cluster.From(op)))
	}
	w.react()
	w.now = start.Add(time.Minute)
}

var _ = Describe("Writes that are refused for many tenants", func() {
	const job = "job: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}"
	var w *world
	var random *rand.Rand
	// quota refuses the Jobs of the tenants whose names begin with "full".
	quota := func(o *cluster.Object) string {
		if o.GetKind() != "Job" || !strings.HasPrefix(o.GetNamespace(), "full") {
			return ""
		}
		return fmt.Sprintf("jobs.batch %q is forbidden: exceeded quota: jobs, requested: count/jobs.batch=1, "+
			"used: count/jobs.batch=0, limited: count/jobs.batch=0", o.GetName())
	}
	start := func(specs ...string) {
		w, random = newWorld(specs...), rand.New(rand.NewPCG(1, 2))
		w.Function = functions.New(functions.Options{Now: w.Store.Now}).Local(runner.View{Store: w.Store})
		w.others = func() {
			for _, o := range w.list(cluster.Job) {
				if o.Object["status"] == nil {
					o.Object["status"] = parse(`conditions: [{type: Complete, status: "True"}]`).Object
					w.Store.Put(o)
				}
			}
		}
	}
	// upgrade ticks until the instances have ended a run, expects that to have succeeded, and counts the ticks.
	upgrade := func(instances []string, refusal func(*cluster.Object) string) (ticks int) {
		GinkgoHelper()
		for ; ticks == 0 || slices.ContainsFunc(instances, func(name string) bool { return len(w.status(name).History) == 0 }); ticks++ {
			Expect(ticks).To(BeNumerically("<", 100))
			w.tickRefusing(random, refusal)
		}
		for _, name := range instances {
			Expect(w.status(name)).To(haveOutcomes(v1alpha1.OutcomeSucceeded), name)
		}
		return ticks
	}

	It("fail no other tenant's hook, and hold up no instance that needs no Job", Label("large"), func() {
		start(`hooks: [{name: drain, when: Before, timeout: 2m, only: "!instance.metadata.name.startsWith('plain')", ` + job + "}]")
		full, free, plain := w.addMany("full", 80), w.addMany("free", 20), w.addMany("plain", 5)
		ticks := upgrade(plain, quota)
		Expect(ticks).To(BeNumerically("<=", 9))
		// A tick finds three refusals, and no Job can be told from a refused one before it is sent.
		Expect(ticks + upgrade(free, quota)).To(BeNumerically("<=", len(full)/3+12))
		for range 10 {
			w.tickRefusing(random, quota)
		}
		for _, name := range full {
			Expect(w.status(name)).To(And(haveOutcomes(v1alpha1.OutcomeHookFailed), say("exceeded quota"), say(name)))
		}
	})

	It("do not hold up the others a second time, for another Job in the same namespaces", Label("large"), func() {
		start("hooks: [{name: drain, when: Before, " + job + "}, {name: undrain, when: Finally, " + job + "}]")
		full := w.addMany("full", 45)
		// By then each has had its first Job refused, and most have yet to send the second.
		for range len(full)/3 + 4 {
			w.tickRefusing(random, quota)
		}
		Expect(upgrade(w.addMany("free", 5), quota)).To(BeNumerically("<=", 12))
	})

	It("fail no other tenant's upgrade, where it is the instances that are refused", Label("large"), func() {
		start()
		w.addMany("full", 70)
		upgrade(w.addMany("free", 15), func(o *cluster.Object) string {
			if o.GetKind() != redis.Kind || !strings.HasPrefix(o.GetName(), "full") {
				return ""
			}
			return fmt.Sprintf("redis.db.example.org %q is forbidden: ValidatingAdmissionPolicy 'frozen' with binding 'frozen' denied request",
				o.GetName())
		})
	})
})
