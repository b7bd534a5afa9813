package examples_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func TestExamples(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Examples")
}

// shippedPods are those of the hooks, the tasks and the smoke tests of every shipped policy, by file and name.
func shippedPods() map[string]corev1.PodSpec {
	pods := map[string]corev1.PodSpec{}
	for _, path := range Must(filepath.Glob("../*/*/policy.yaml")) {
		var policy v1alpha1.MaintenancePolicy
		Expect(yaml.Unmarshal(Must(os.ReadFile(path)), &policy)).To(Succeed(), path)
		hooks := append([]v1alpha1.Hook{{Name: "the smoke test", Job: policy.Spec.Verify.SmokeTest}}, policy.Spec.Hooks...)
		for _, task := range policy.Spec.Tasks {
			hooks = append(hooks, v1alpha1.Hook{Name: "the task " + task.Name, Job: task.Job})
		}
		for _, hook := range hooks {
			if hook.Job != nil {
				var job batchv1.JobSpec
				Expect(yaml.Unmarshal(hook.Job.Spec.Raw, &job)).To(Succeed(), path)
				pods[path+": "+hook.Name] = job.Template.Spec
			}
		}
	}
	return pods
}

var _ = It("ships only Jobs that the restricted Pod Security Standard and a quota admit", func() {
	pods := shippedPods()
	Expect(pods).NotTo(BeEmpty())
	hasBoth := And(HaveKey(corev1.ResourceCPU), HaveKey(corev1.ResourceMemory))
	for name, pod := range pods {
		Expect(pod.SecurityContext).To(And(Not(BeNil()),
			HaveField("RunAsNonRoot", HaveValue(BeTrue())), HaveField("SeccompProfile.Type", corev1.SeccompProfileTypeRuntimeDefault)), name)
		Expect(append(pod.InitContainers, pod.Containers...)).To(HaveEach(And(
			HaveField("SecurityContext", And(Not(BeNil()),
				HaveField("AllowPrivilegeEscalation", HaveValue(BeFalse())), HaveField("Capabilities.Drop", ConsistOf(corev1.Capability("ALL"))))),
			HaveField("Resources.Requests", hasBoth), HaveField("Resources.Limits", hasBoth))), name)
	}
})
