package functions_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// firstCopy ticks until the rehearsal of cart has made its copy.
func (s *stage) firstCopy() *cluster.Object {
	GinkgoHelper()
	s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("CopySeen", true))))
	return s.copies()[0]
}

var _ = Describe("With an image field, a rehearsal", func() {
	const image = "registry.example.org:5000/redis:"
	onImage := func(fields, more string) *stage {
		s := newStage(strings.Replace(rehearsing(more), `version: "${current.version}"`, fields, 1))
		s.add("cart", `spec: {version: "`+image+`7.2.8"}`)
		return s
	}

	It("sees versions as versions, and images as images", func() {
		s := onImage(`version: "${current.image}", note: "${current.version} ${target.version} ${target.image}"`,
			`, when: "[current.version, target.version, current.image, target.image] == ['7.2.8', '7.2.10', '`+image+`7.2.8', '`+image+`7.2.10']"`)
		Expect(s.firstCopy().Object["spec"]).To(HaveKeyWithValue("note", "7.2.8 7.2.10 "+image+"7.2.10"))
		s.rest()
		Expect(s.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("LastRestored", Not(BeNil()))))
		Expect(s.version("cart")).To(Equal(image + "7.2.10"))
	})

	It("blames the template, and not the backup, for a copy that has only the version", func() {
		s := onImage(`version: "${current.version}"`, "")
		s.rest()
		Expect(s.status("cart")).To(And(rehearsed(v1alpha1.RehearsalCopyFailed), say("current.image")))
	})

	It("gives hooks, prechecks, checks and the smoke test the version too", func() {
		const job = `{spec: {template: {spec: {containers: [{name: psql, image: "redis:${target.version}"}]}}}}`
		const check = `[{name: tag, expression: "target.version == '7.2.10'"}]`
		w := newWorld("hooks: [{name: drain, when: Before, job: "+job+"}]", "preflight: "+check, "verify: {checks: [{name: tag, expression: \"target.version.startsWith('7.2.')\"}], smokeTest: "+job+"}")
		w.add("cart", `spec: {version: "`+image+`7.2.8"}`)
		var images []string
		w.others = func() {
			for _, o := range w.list(cluster.Job) {
				if o.Object["status"] == nil {
					images = append(images, Must(cluster.As[batchv1.Job](o)).Spec.Template.Spec.Containers[0].Image)
					w.setStatus(o, `{conditions: [{type: Complete, status: "True"}]}`)
				}
			}
		}
		w.until("cart", beUpToDateOn("7.2.10"))
		Expect(images).To(HaveExactElements("redis:7.2.8", "redis:7.2.10", "redis:7.2.10"))
	})
})

var _ = DescribeTable("The timer of a rehearsal is restricted, and names an image that a cluster can admit", func(more, image string) {
	s := newStage(rehearsing(more))
	s.add("cart")
	timer := Must(cluster.As[batchv1.Job](Must(s.Store.Get(cluster.Job, "cart", s.firstCopy().GetName())))).Spec
	Expect([]*int32{timer.Completions, timer.Parallelism}).To(HaveEach(HaveValue(BeZero())))
	pod := timer.Template.Spec
	Expect(pod.SecurityContext).To(And(HaveField("RunAsNonRoot", HaveValue(BeTrue())), HaveField("SeccompProfile.Type", corev1.SeccompProfileTypeRuntimeDefault)))
	Expect(pod.Containers).To(ConsistOf(And(HaveField("Image", image), HaveField("Resources.Limits", HaveLen(2)), HaveField("SecurityContext", And(
		HaveField("AllowPrivilegeEscalation", HaveValue(BeFalse())), HaveField("Capabilities.Drop", ConsistOf(corev1.Capability("ALL"))))))))
}, Entry("by default", "", "registry.k8s.io/pause:3.10"), Entry("from the policy", ", timerImage: registry.example.org/pause:1", "registry.example.org/pause:1"))
