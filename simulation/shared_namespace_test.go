package simulation_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// neighbour is the claim of another service, in each namespace that is shared.
const neighbour = "neighbour"

const reachedNeighbour = "a backup of only the neighbour"

// shareNamespaces takes the paths out of the policy, and leaves no earlier Snapshot to show what a full backup holds.
func (w *world) shareNamespaces() {
	w.shared = true
	for _, o := range must(w.truth.List(k8upSnapshot, "", nil)) {
		w.delete(o)
	}
	for _, namespace := range w.instances {
		for _, name := range w.claimsOfNamespace() {
			o := newObject(v1alpha1.TypeRef{APIVersion: "v1", Kind: "PersistentVolumeClaim"}, namespace, name, map[string]any{})
			cluster.Set(o, "Bound", "status", "phase")
			if name != neighbour {
				cluster.Set(o, namespace, "metadata", "labels", "crossplane.io/composite")
			}
			w.put(o)
		}
	}
	w.storePolicy()
	w.catchUp(w.now)
}

var _ = It("Under faults, a neighbour's volume never passes for an instance's own", Label("large"), func() {
	reached := map[string]int{}
	for seed, played := uint64(1), 0; played < 20; seed++ {
		// A rehearsal needs the paths that this policy lacks.
		if s := shapeOf(seed); !s.inPlace || s.rehearsed || s.weeks {
			continue
		}
		played++
		w := newWorld(seed)
		Expect(func() {
			w.shareNamespaces()
			w.storm()
			w.calmDown()
			w.converge()
		}).NotTo(Panic(), fmt.Sprint("seed ", seed))
		for milestone, count := range w.reached {
			reached[milestone] += count
		}
	}
	Expect(reached).To(And(HaveKey(reachedNeighbour), HaveKey(string(v1alpha1.OutcomeSucceeded))))
})
