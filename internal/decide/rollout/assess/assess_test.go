package assess

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// dueIn is an instance of the wave "late" for which someone has asked for version 2.
func dueIn(settings string) (*Assessor, *plan.Item) {
	var spec v1alpha1.PolicySpec
	Expect(yaml.Unmarshal([]byte(`
instances: {apiVersion: db.example.org/v1, kind: Redis}
schedule: {always: true}
version: {fieldPath: spec.version, source: {list: [{version: "2"}]}}
`), &spec)).To(Succeed())
	Expect(yaml.Unmarshal([]byte(settings), &spec)).To(Succeed())
	item := &plan.Item{Name: "cart", UID: "cart", Status: v1alpha1.RecordStatus{Wave: "late"},
		Orders: []plan.Order{{Kind: v1alpha1.RunUpgrade, To: v1alpha1.Values{Version: "2"}, By: v1alpha1.BySchedule}}}
	p := &plan.Plan{Can: plan.CapabilitiesOf(plan.Watch), Now: time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC), Items: []*plan.Item{item}}
	return New(p, Must(policy.Compile("redis", spec))), item
}

func reasonsOf(_ plan.Order, holds []plan.Hold) (reasons []v1alpha1.Reason) {
	for _, hold := range holds {
		reasons = append(reasons, hold.Reason)
	}
	return reasons
}

var _ = Describe("An assessment", func() {
	const halt, waves, notice = `rollout: {halt: [{target: "2"}]}`, "rollout: {waves: [{name: early, size: 1}, {name: late}]}", "schedule: {always: true, notice: 1d}"
	nothing := func(*plan.Item) {}
	closed := func(item *plan.Item) { item.Hold(v1alpha1.GateWindow, v1alpha1.ReasonWindowClosed, "") }
	suspended := func(item *plan.Item) { item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonPaused, "") }
	down := func(item *plan.Item) {
		item.Facts.Health = []plan.Signal{{Source: plan.FromCondition, Verdict: plan.Unhealthy}}
	}

	DescribeTable("shows the first hold on the record, and all of them in explain", func(settings string, state func(*plan.Item), want ...v1alpha1.Reason) {
		d, item := dueIn(settings)
		state(item)
		Expect(d.Decide(item)).To(And(HaveField("Order", BeNil()), HaveField("Shown.Reason", want[0])))
		Expect(reasonsOf(d.Next(item))).To(ConsistOf(want))
	},
		Entry(nil, halt, suspended, v1alpha1.ReasonPaused, v1alpha1.ReasonRolloutHalted),
		Entry(nil, halt, closed, v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonWindowClosed),
		Entry(nil, notice, closed, v1alpha1.ReasonNoticePeriod, v1alpha1.ReasonWindowClosed),
		Entry(nil, waves, closed, v1alpha1.ReasonWindowClosed, v1alpha1.ReasonEarlierWave),
		Entry(nil, waves, down, v1alpha1.ReasonUnhealthy, v1alpha1.ReasonEarlierWave),
		Entry(nil, waves, nothing, v1alpha1.ReasonEarlierWave),
	)

	It("lets an order through when no check objects", func() {
		d, item := dueIn("{}")
		Expect(d.Decide(item)).To(HaveField("Order.To.Version", "2"))
	})
})
