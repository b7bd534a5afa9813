package install_test

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Install")
}

var _ = It("runs the function as no root, and leaves its user to the image or the platform", func() {
	var config struct {
		Spec struct{ DeploymentTemplate appsv1.Deployment }
	}
	Expect(yaml.Unmarshal(Must(os.ReadFile("../chart/install/runtime.yaml")), &config)).To(Succeed())
	pod := config.Spec.DeploymentTemplate.Spec.Template.Spec
	// Crossplane would put a user of its own into a securityContext that is missing.
	Expect([]any{pod.SecurityContext, pod.Containers[0].SecurityContext}).To(HaveEach(And(
		Not(BeNil()), HaveField("RunAsNonRoot", HaveValue(BeTrue())), HaveField("RunAsUser", BeNil()), HaveField("RunAsGroup", BeNil()))))
})
