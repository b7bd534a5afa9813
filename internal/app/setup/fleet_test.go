package setup_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

var _ = Describe("Doctor, of a fleet", func() {
	fleet := func(status v1alpha1.FleetStatus) *v1alpha1.MaintenanceFleet {
		return &v1alpha1.MaintenanceFleet{ObjectMeta: metav1.ObjectMeta{Name: "redis"}, Status: status}
	}

	DescribeTable("makes a finding of any reason", func(reason v1alpha1.Reason, cure string) {
		Expect(setup.Fleet(fleet(v1alpha1.FleetStatus{Reason: reason, Message: "the cause"}), false)).To(findOnly(string(reason)+": the cause", cure))
	},
		Entry(nil, v1alpha1.ReasonStateLost, "only then"),
		Entry(nil, v1alpha1.ReasonSourceUnavailable, "spec.version.source"),
		Entry(nil, v1alpha1.ReasonWriteRejected, "admission"),
		Entry(nil, v1alpha1.ReasonRolloutHalted, "exclude"),
		Entry(nil, v1alpha1.ReasonInvalidPolicy, "mend these fields"),
		Entry(nil, v1alpha1.ReasonCopyLeft, "finalizers"),
		Entry(nil, v1alpha1.Reason("OfALaterRelease"), "status"))

	It("finds nothing without one", func() {
		Expect(setup.Fleet(fleet(v1alpha1.FleetStatus{}), false)).To(BeEmpty())
		Expect(setup.Fleet(fleet(v1alpha1.FleetStatus{}), true)).To(BeEmpty())
	})

	It("takes a wait for an approval for no fault, and finds what that hides", func() {
		waits := v1alpha1.FleetStatus{Reason: v1alpha1.ReasonApprovalNeeded, Message: "wave rest needs approval"}
		Expect(setup.Fleet(fleet(waits), false)).To(BeEmpty())
		waits.SourceError = "503"
		Expect(setup.Fleet(fleet(waits), false)).To(HaveExactElements(HaveField("Problem", "SourceUnavailable: 503")))
	})

	It("finds what a halt hides, and warns of a feed that is down", func() {
		Expect(setup.Fleet(fleet(v1alpha1.FleetStatus{Reason: v1alpha1.ReasonRolloutHalted, SourceError: "503", MetricsError: "502", AdvisoriesError: "501",
			Rejected: []v1alpha1.RejectedWrite{{Object: "Redis a/b", Message: "denied"}}}), false)).To(HaveExactElements(
			HaveField("Problem", HavePrefix("RolloutHalted")), HaveField("Problem", "SourceUnavailable: 503"), HaveField("Problem", "MetricsUnavailable: 502"),
			HaveField("Problem", HaveSuffix("Redis a/b: denied")), And(HaveField("Problem", HaveSuffix("501")), HaveField("Warning", true))))
	})

	It("offers to look before it offers to resume, in the cluster that it examined", func() {
		message := advice.Message("it has lost its status", advice.Offer{Purpose: "let upgrades start again", Command: advice.Plugin("rollout", "resume", "redis")})
		findings := setup.Fleet(fleet(v1alpha1.FleetStatus{Reason: v1alpha1.ReasonStateLost, Message: message}), false)
		Expect(setup.Advisor{}.InCluster(findings, []string{"--context=prod"})).To(HaveExactElements(And(
			HaveField("Problem", "StateLost: It has lost its status"), HaveField("Command", "kubectl maintenance status redis --context=prod"))))
	})

	It("says so where the policy is gone", func() {
		Expect(setup.Fleet(fleet(v1alpha1.FleetStatus{Reason: v1alpha1.ReasonPolicyMissing}), true)).To(findOnly("PolicyMissing", "its policy is gone"))
	})
})
