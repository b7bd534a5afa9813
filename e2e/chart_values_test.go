package e2e_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func renderFunction(ctx context.Context, values string) (string, error) {
	return env.WithHelm(ctx, "helm", "template", harness.ChartDir(), "--show-only", "templates/function.yaml", "--set", "function.package=registry.example.org/maintenance:v1,"+values)
}

// functionPod is what the chart's DeploymentRuntimeConfig asks for.
func functionPod(ctx context.Context, values string) corev1.PodSpec {
	GinkgoHelper()
	for _, document := range Must(files.Parse("chart", []byte(Must(renderFunction(ctx, values))))) {
		if pod, ok := cluster.Field(&cluster.Object{Object: document.Object}, "spec", "deploymentTemplate", "spec", "template", "spec").(map[string]any); ok {
			return *Must(cluster.As[corev1.PodSpec](&cluster.Object{Object: pod}))
		}
	}
	Fail("the chart has no DeploymentRuntimeConfig")
	return corev1.PodSpec{}
}

var _ = Describe("The chart's values for the function", Label("chart"), func() {
	DescribeTable("make the request and GOMEMLIMIT follow the memory limit", func(ctx SpecContext, values, limit, request, goMemLimit string) {
		container := functionPod(ctx, values).Containers[0]
		Expect([]string{container.Resources.Limits.Memory().String(), container.Resources.Requests.Memory().String()}).To(HaveExactElements(limit, request))
		Expect(container.Env).To(ConsistOf(corev1.EnvVar{Name: "GOMEMLIMIT", Value: goMemLimit}))
	},
		Entry("by default", "monitoring.enabled=false", "512Mi", "256Mi", "400MiB"),
		Entry("down", "function.memoryLimit=128Mi", "128Mi", "64Mi", "100MiB"),
		Entry("up", "function.memoryLimit=2Gi", "2Gi", "1Gi", "1600MiB"),
		Entry("unless GOMEMLIMIT is given", "function.memoryLimit=2Gi,function.goMemLimit=1GiB", "2Gi", "1Gi", "1GiB"))

	It("refuse a GOMEMLIMIT above the limit", func(ctx SpecContext) {
		Expect(renderFunction(ctx, "function.memoryLimit=128Mi,function.goMemLimit=400MiB")).Error().To(MatchError(ContainSubstring("must be below function.memoryLimit")))
	})

	It("add a private CA to the public roots", func(ctx SpecContext) {
		pod := functionPod(ctx, "function.caBundle.configMap=company,function.caBundle.key=roots.pem")
		Expect(pod.Volumes).To(ConsistOf(HaveField("ConfigMap", And(HaveField("Name", "company"), HaveField("Items", ConsistOf(HaveField("Key", "roots.pem")))))))
		container := pod.Containers[0]
		Expect(container.VolumeMounts).To(ConsistOf(HaveField("Name", pod.Volumes[0].Name)))
		Expect(container.Env).To(ConsistOf(HaveField("Name", "GOMEMLIMIT"), corev1.EnvVar{Name: "SSL_CERT_DIR", Value: container.VolumeMounts[0].MountPath}))
	})

	It("name a proxy, which the cluster's own services bypass", func(ctx SpecContext) {
		direct := corev1.EnvVar{Name: "NO_PROXY", Value: ".svc,.cluster.local"}
		Expect(functionPod(ctx, "function.proxy.http=http://a.example.org,function.proxy.https=http://b.example.org").Containers[0].Env).To(ContainElements(
			corev1.EnvVar{Name: "HTTP_PROXY", Value: "http://a.example.org"}, corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://b.example.org"}, direct))
		Expect(functionPod(ctx, "function.proxy.secret=proxy").Containers[0]).To(And(
			HaveField("EnvFrom", ConsistOf(HaveField("SecretRef.Name", "proxy"))), HaveField("Env", ConsistOf(HaveField("Name", "GOMEMLIMIT"), direct))))
	})
})
