package plan_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

var _ = Describe("A hold", func() {
	const upgrade, rollback, restore, backup = v1alpha1.RunUpgrade, v1alpha1.RunRollback, v1alpha1.RunRestore, v1alpha1.RunBackup

	DescribeTable("binds the runs of its gate", func(gate v1alpha1.Gate, want ...v1alpha1.RunKind) {
		var item plan.Item
		item.Hold(gate, "Any", "")
		bound := slices.DeleteFunc([]v1alpha1.RunKind{upgrade, rollback, restore, backup}, func(kind v1alpha1.RunKind) bool {
			return item.StartHold(plan.Order{Kind: kind, By: v1alpha1.BySchedule}) == nil
		})
		Expect(bound).To(Equal(want))
		Expect(item.StartHold(plan.Order{Kind: upgrade, By: v1alpha1.BySchedule, Skip: []v1alpha1.Gate{gate}})).To(BeNil())
	},
		Entry(nil, v1alpha1.GateSelection, upgrade, rollback, restore, backup),
		Entry(nil, v1alpha1.GateSuspension, upgrade, rollback, restore, backup),
		Entry(nil, v1alpha1.GateSuspendWhen, upgrade, rollback, restore, backup),
		Entry(nil, v1alpha1.GateTenantSuspension, upgrade, rollback, restore),
		Entry(nil, v1alpha1.GateTarget, upgrade),
		Entry(nil, v1alpha1.GateExternal, upgrade),
		Entry(nil, v1alpha1.GateRequest, upgrade),
		Entry(nil, v1alpha1.GateFreeze, upgrade),
		Entry(nil, v1alpha1.GateWindow, upgrade),
		Entry(nil, v1alpha1.GateHalt, upgrade),
	)

	It("takes its place by precedence, whenever it is added", func() {
		want := []v1alpha1.Gate{v1alpha1.GateSelection, v1alpha1.GateSuspension, v1alpha1.GateTarget, v1alpha1.GateExternal, v1alpha1.GateFreeze, v1alpha1.GateWindow}
		var item plan.Item
		for _, gate := range slices.Backward(want) {
			item.Hold(gate, "Any", "")
		}
		for i, hold := range item.Holds {
			Expect(hold.Gate).To(Equal(want[i]))
		}
	})

	DescribeTable("usually means what its reason means", func(reason v1alpha1.Reason, phase v1alpha1.Phase, waitsFor plan.WaitsFor) {
		Expect(plan.NewHold(v1alpha1.GateTarget, reason, "")).To(And(HaveField("Phase", phase), HaveField("WaitsFor", waitsFor)))
	},
		Entry(nil, v1alpha1.ReasonNotSelected, v1alpha1.PhaseUnmanaged, plan.Person),
		Entry(nil, v1alpha1.ReasonNoMatchingVersion, v1alpha1.PhaseUpToDate, plan.Person),
		Entry(nil, v1alpha1.ReasonSuspended, v1alpha1.PhaseSuspended, plan.Person),
		Entry(nil, v1alpha1.ReasonWindowClosed, v1alpha1.Phase(""), plan.Time),
		Entry(nil, v1alpha1.ReasonEarlierWave, v1alpha1.Phase(""), plan.Rollout),
		Entry(nil, v1alpha1.ReasonQueued, v1alpha1.Phase(""), plan.NextTick),
		Entry(nil, v1alpha1.ReasonRolloutHalted, v1alpha1.Phase(""), plan.Operator),
	)

	It("takes no meaning from the reason of another step, or of an earlier attempt", func() {
		p := plan.Plan{Items: []*plan.Item{{Name: "cart"}}}
		p.AddForeignHolds([]plan.ForeignHold{{Instance: "cart", Reason: string(v1alpha1.ReasonSuspended)}})
		p.Items[0].AddHold(plan.SetbackHold(&v1alpha1.Setback{Reason: v1alpha1.ReasonSuspended}, plan.Release))
		Expect(p.Items[0].Holds).To(HaveLen(2))
		for _, hold := range p.Items[0].Holds {
			Expect(hold.Suspends() || hold.Is(v1alpha1.ReasonSuspended)).To(BeFalse())
			Expect(hold.Stuck()).To(BeTrue())
		}
	})
})
