package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// tickWith is tick for a pipeline that someone has edited.
func (w *world) tickWith(spec opsv1alpha1.OperationSpec, count int) {
	GinkgoHelper()
	for range count {
		w.apply(spec)
		w.react()
		w.now = w.now.Add(time.Minute)
	}
}

// tickWithOutcome is a tick that leaves its outcome on an Operation, as Crossplane does. It lets 20 seconds pass.
func (w *world) tickWithOutcome(beforeWrites func()) {
	GinkgoHelper()
	result := Must(w.Run(context.Background(), w.tickSpec()))
	beforeWrites()
	applied, conditions := []string{}, `{type: Succeeded, status: "True"}`
	for _, write := range result.Writes {
		if err := w.Store.Apply(write); err != nil {
			conditions = fmt.Sprintf(`{type: Synced, status: "False", message: %q}`, "cannot apply desired resource: "+err.Error())
		} else {
			applied = append(applied, fmt.Sprintf("{kind: %s, namespace: %q, name: %s}", write.GetKind(), write.GetNamespace(), write.GetName()))
		}
	}
	w.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}},
  status: {pipeline: [{step: report, output: %s}], appliedResourceRefs: [%s], conditions: [%s]}}`,
		pipeline.LabelCronOperation, pipeline.TickName("redis"), Must(json.Marshal(result.Output)), text.Join(applied), conditions))
	w.react()
	w.now = w.now.Add(20 * time.Second)
}

// during ticks for a time.
func (w *world) during(d time.Duration) {
	GinkgoHelper()
	for end := w.now.Add(d); w.now.Before(end); {
		w.tick()
	}
}

func (w *world) runningOn(version string) (count int) {
	for _, o := range w.list(redis) {
		if cluster.String(o, "spec", "version") == version {
			count++
		}
	}
	return count
}

func beUnhalted() OmegaMatcher {
	return HaveField("Targets", Not(ContainElement(HaveField("Failures", Not(BeEmpty())))))
}

// sparsely is during with a tick every five minutes.
func (w *world) sparsely(d time.Duration) {
	GinkgoHelper()
	for end := w.now.Add(d); w.now.Before(end); w.now = w.now.Add(4 * time.Minute) {
		w.tick()
	}
}

// expectQuiet checks that neither the watch of cart nor a tick has anything to write.
func (w *world) expectQuiet() {
	GinkgoHelper()
	Expect([]int{w.watch("cart"), w.tick(), w.tick()}).To(HaveEach(0), "the writes of a watch and of two ticks")
}
