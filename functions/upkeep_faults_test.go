package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Under faults, a task", func() {
	var w *world
	BeforeEach(func() {
		w = newUpkeepWorld(withTasks(vacuumTask))
		w.add("cart")
	})

	It("runs once for a request, although the clock is set back after that was stored", func() {
		w.playTasks()
		w.now = w.now.Add(20 * time.Minute)
		w.request("task: {name: vacuum}")
		w.after(-20 * time.Minute)
		Expect(w.jobsOf("cart")).To(Equal(1))
	})
})
