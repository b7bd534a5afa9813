package functions_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("A clock that is behind the controller's", func() {
	It("does not make a service that has come back once seem to flap", func() {
		w := newWorld(offering("7.2.10"), "verify: {timeout: 5m, stableFor: 3m}")
		w.add("cart")
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tick()
		w.now, w.broken["7.2.10"] = w.now.Add(10*time.Minute), false
		w.setStatus(w.instance("cart"), fmt.Sprintf(`{conditions: [{type: Ready, status: "True", lastTransitionTime: %q}]}`,
			text.Time(w.now.Add(30*time.Second))))
		w.react()
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
	})
})
