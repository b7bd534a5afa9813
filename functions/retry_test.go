package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
)

// All attempts of an Operation are one field manager, whose second apply would remove what its first had set.
var _ = Describe("An Operation that is tried again", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("{version: null, revision: {adopt: true}}")
		w.revision("redis-a", 1, day, "")
		w.revision("redis-b", 2, day, "")
		w.add("cart", strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1))
	})
	next := func() {
		w.Store.Delete(w.list(cluster.Operation)[0])
		w.tick()
	}

	It("leaves a record that it has written to the next one", func() {
		w.stopBeforeEvents()
		w.patch("cart", annotation("suspend", "true"))
		w.tick()
		Expect(w.written).NotTo(HaveKey(v1alpha1.KindRecord))
		next()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseSuspended))
	})

	It("does not move an instance that it has pinned, which would unpin it", func() {
		w.stopBeforeEvents()
		adopter := w.list(cluster.Operation)[0]
		w.Store.Delete(adopter)
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.Store.Put(adopter)
		w.tick()
		Expect(w.revisionOfCart()).To(Equal("redis-a"))
		next()
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
	})

	It("is no watch that has written an instance, because that write goes alone", func() {
		w.tick()
		w.add("new", strings.Replace(pinnedTo("redis-a"), "Manual", "Automatic", 1))
		clear(w.written)
		w.watch("new")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1}))
		w.watch("new")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1, v1alpha1.KindRecord: 1}))
	})

	It("is no watch that has rolled an instance back, because the fleet is written by the next", func() {
		w = newWorld()
		w.broken["7.2.10"] = true
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.now = w.now.Add(time.Hour)
		w.watch("cart")
		clear(w.written)
		w.watch("cart")
		Expect(w.written).To(Equal(map[string]int{"Redis": 1}))
		w.watch("cart")
		Expect(w.fleet().Targets).To(HaveExactElements(HaveField("Failures", HaveLen(1))))
	})
})
