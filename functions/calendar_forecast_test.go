package functions_test

import (
	"path"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
)

var _ = Describe("A forecast under a calendar's groups", func() {
	It("agrees with the ticks of both policies", func() {
		const window = "schedule: {windows: [Mon 13:00-16:00]}"
		w := newWorld(window)
		cache, postgres := w.first(), w.addService("postgres", "Postgres", window)
		tenants := []string{"blog", "shop", "wiki"}
		for _, name := range tenants {
			w.add(name)
		}
		postgres.add("blog")
		postgres.add("shop")
		w.calendar("company", "spread: [%s]", byTenant)
		w.tickServices(3*time.Minute, cache, postgres)
		f := w.foresee(forecast.Options{For: day, Takes: forecast.Durations{Upgrade: new(time.Minute)}})

		w.now = monday.Add(time.Hour)
		w.tickServices(time.Hour, cache, postgres)
		Expect(f.Runs).To(HaveLen(3))
		for _, run := range f.Runs {
			// No watch runs here, so each run that goes first may take a little longer than foreseen.
			history := cache.status(path.Base(run.Instance)).History
			Expect(history).To(ConsistOf(HaveField("StartedAt.Time", BeTemporally("~", run.Start, 3*time.Minute))), run.Instance)
		}
	})
})
