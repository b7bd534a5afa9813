package health_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func from(source plan.Source, verdict plan.Verdict) plan.Signal {
	return plan.Signal{Source: source, Verdict: verdict, Message: string(source)}
}

var purposes = []health.Purpose{health.BeforeRun, health.AfterChange, health.InSoak, health.Recovery}

var _ = Describe("The judge", func() {
	const healthy, unhealthy, unknown = plan.Healthy, plan.Unhealthy, plan.Unknown

	DescribeTable("gives a verdict for each purpose: before a run, after a change, in a soak, and for a recovery", func(signal plan.Signal, want ...plan.Verdict) {
		var got []plan.Verdict
		for _, purpose := range purposes {
			got = append(got, health.Judge([]plan.Signal{signal}, purpose).Verdict)
		}
		Expect(got).To(Equal(want))
	},
		Entry("a false condition", from(plan.FromCondition, unhealthy), unhealthy, unhealthy, unhealthy, unhealthy),
		Entry("an old condition", from(plan.FromCondition, unknown), unknown, unknown, unknown, unknown),
		Entry("a false check", from(plan.FromCheck, unhealthy), unhealthy, unhealthy, unhealthy, unhealthy),
		Entry("a running version that is behind", from(plan.FromRunning, unknown), unknown, unknown, unknown, unknown),
		Entry("a composed resource", from(plan.FromComposed, unhealthy), healthy, unhealthy, unhealthy, unhealthy),
		Entry("a smoke test", from(plan.FromSmokeTest, unhealthy), healthy, unhealthy, healthy, healthy),
		Entry("an earlier failure", from(plan.FromFailure, unhealthy), unhealthy, healthy, unhealthy, healthy),
	)

	It("finds an instance without objections healthy", func() {
		for _, purpose := range purposes {
			Expect(health.Judge(nil, purpose).Verdict).To(Equal(healthy))
		}
	})

	It("puts Unhealthy before Unknown, in either order", func() {
		old, failed := from(plan.FromCondition, unknown), from(plan.FromCheck, unhealthy)
		Expect(health.Judge([]plan.Signal{old, failed}, health.AfterChange)).To(Equal(failed))
		Expect(health.Judge([]plan.Signal{failed, old}, health.AfterChange)).To(Equal(failed))
	})
})
