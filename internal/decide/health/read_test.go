package health_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// withStatus is an object in its second generation.
func withStatus(status string) *cluster.Object {
	o := &cluster.Object{}
	Expect(utiljson.Unmarshal(Must(yaml.YAMLToJSON([]byte("{metadata: {generation: 2}, status: "+status+"}"))), &o.Object)).To(Succeed())
	return o
}

var _ = DescribeTable("A status after a change", func(status string, conditions []string, verdict plan.Verdict) {
	changed := v1alpha1.Values{Version: "2"}
	want := health.Expectation{Current: changed, Changed: changed, Before: v1alpha1.Values{Version: "1"}, Since: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)}
	reading := health.Read(health.Subject{Instance: withStatus(status)}, want, policy.Verify{Conditions: conditions})
	Expect(health.Judge(reading.Signals, health.AfterChange).Verdict).To(Equal(verdict))
	Expect(reading.Arrived).To(BeFalse(), "neither a generation nor a time shows an arrival")
},
	Entry("with a current generation", `{conditions: [{type: Ready, status: "True", observedGeneration: 2}]}`, []string{"Ready"}, plan.Healthy),
	Entry("with an old generation", `{conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, []string{"Ready"}, plan.Unknown),
	Entry("dated by another condition", `{conditions: [{type: Ready, status: "True"}, {type: Synced, observedGeneration: 2}]}`, []string{"Ready"}, plan.Healthy),
	Entry("beside a condition that is never updated",
		`{conditions: [{type: Ready, status: "True", lastTransitionTime: "2027-03-01T12:00:00Z"}, {type: Old, observedGeneration: 1}]}`, []string{"Ready"}, plan.Healthy),
	Entry("dated by a transition", `{conditions: [{type: Ready, status: "True", lastTransitionTime: "2027-03-01T12:00:00Z"}]}`, []string{"Ready"}, plan.Healthy),
	Entry("with no date at all", `{conditions: [{type: Ready, status: "True"}]}`, []string{"Ready"}, plan.Healthy),
	Entry("with a false condition", `{conditions: [{type: Ready, status: "False", observedGeneration: 2}]}`, []string{"Ready"}, plan.Unhealthy),
	Entry("without the condition", `{observedGeneration: 2}`, []string{"Ready"}, plan.Unknown),
	Entry("where no condition is required, and the generation is old", `{observedGeneration: 1}`, nil, plan.Unknown),
	Entry("where no condition is required, and there is no generation", `{}`, nil, plan.Healthy),
)
