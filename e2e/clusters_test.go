package e2e_test

import (
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// userOf has a context for each kubeconfig, and the context "gone", where nobody listens.
func userOf(kubeconfigs map[string]string, edit func(*api.Config)) harness.User {
	GinkgoHelper()
	config, gone := api.NewConfig(), httptest.NewServer(nil)
	gone.Close()
	config.Clusters["gone"], config.Contexts["gone"] = &api.Cluster{Server: gone.URL}, &api.Context{Cluster: "gone"}
	for name, path := range kubeconfigs {
		one := Must(clientcmd.LoadFromFile(path))
		current := one.Contexts[one.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = one.Clusters[current.Cluster], one.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	}
	edit(config)
	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	return harness.NewUser(path, env.Kubectl)
}

func exitCode(err error) int {
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode()
	}
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return 0
}

var _ = Describe("Two clusters", Label("calendar"), func() {
	It("hand a halt on through promote, and show side by side", func(ctx SpecContext) {
		// The suite's control plane is production. The new one has no policy of another spec, which --all would find.
		test := Must(harness.Start(ctx, controlplane.Options{Progress: GinkgoWriter, APIServerEnv: apiServerEnv()}))
		DeferCleanup(test.Stop)
		s := newScene("promoted", "{rollout: {waves: [{name: all}]}, verify: {stableFor: 1s, timeout: 10s}}")
		s.add(named("cart")...)
		Expect(test.Service.Create(ctx, s.instances["cart"])).To(Succeed())
		Expect(test.Service.AwaitReady(ctx, s.instances["cart"])).To(Succeed())
		Expect(test.Maintain(ctx, s.policy())).To(Succeed())

		By("giving the job its shipped rights, and production a directory in Git")
		Expect(test.Apply(ctx, []byte(shipped("gitops/promote/rbac.yaml")))).To(Succeed())
		token := Must(test.RunKubectl(ctx, "create", "token", "maintenance-promote", "-n", "crossplane-system"))
		job := userOf(map[string]string{"test": test.Kubeconfig}, func(config *api.Config) {
			config.AuthInfos["test"] = &api.AuthInfo{Token: strings.TrimSpace(token)}
		})
		var workflow struct {
			Jobs map[string]struct{ Steps []struct{ Run string } }
		}
		Expect(yaml.Unmarshal([]byte(shipped("gitops/promote/workflow.yaml")), &workflow)).To(Succeed())
		git := GinkgoT().TempDir()
		write := func(name, content string) {
			Expect(os.WriteFile(filepath.Join(git, name), []byte(content), 0o600)).To(Succeed())
		}
		write("kustomization.yaml", "{resources: [policy.yaml], patches: [{path: promoted-up-to.yaml}]}")
		promote := func() (string, error) {
			return job.Paste(ctx, "FROM=test DIR="+git+" RUNNER_TEMP="+git+"; "+workflow.Jobs["promote"].Steps[1].Run+` && cat "$DIR/changes.txt"`)
		}
		check := func(from string) int {
			_, err := job.CLI(ctx, "promote", "--all", "--context", from, "--dir", git, "--check")
			return exitCode(err)
		}
		sync := func() {
			write("policy.yaml", s.policy())
			Expect(env.Maintain(ctx, Must(env.RunKubectl(ctx, "kustomize", git)))).To(Succeed())
		}

		By("raising the cap while production is suspended")
		s.set("suspend: true")
		Eventually(promote).Should(ContainSubstring("→ 7.2.10"))
		sync()
		Expect(check("test")).To(Equal(0))

		By("halting the release that the cap already allows")
		Must(test.CLI(ctx, "rollout", "halt", s.name, "7.2.10", "--reason", "loses writes"))
		Expect(check("test")).To(Equal(1))
		Expect(check("gone")).To(Equal(2))
		Expect(promote()).To(ContainSubstring("halts 7.2.10"))
		s.set("suspend: null")
		sync()
		Expect(env.RunKubectl(ctx, "get", "mpol", s.name, "-o", "jsonpath={.spec.version.upTo}")).To(ContainSubstring("7.2.10"))
		halted := And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolloutHalted), say("spec.rollout.promoted.halt"))
		Eventually(s.status("cart")).Should(halted)
		s.tick()
		Consistently(s.status("cart")).Should(halted)
		s.expectUntouched("cart")

		By("showing both, and one that does not answer")
		operator := userOf(map[string]string{"test": test.Kubeconfig, "production": env.Kubeconfig}, func(*api.Config) {})
		out, err := operator.CLI(ctx, "status", s.name, "--contexts", "test, production,gone")
		GinkgoWriter.Println(out)
		Expect(err).To(MatchError(ContainSubstring("context gone is unknown")))
		Expect(out).To(And(MatchRegexp(`promoted +test +production +gone\n`), MatchRegexp(`Up to date +1/1 +0/1 +unknown\n`),
			MatchRegexp(`Halted +7\.2\.10 +7\.2\.10 +unknown\n`), MatchRegexp(`production: RolloutHalted: .*loses writes`)))
		Expect(operator.CLI(ctx, "versions", s.name, "--contexts", "test,production")).To(
			MatchRegexp(`7\.2\.10 +1 running, halted +target of 1, halted\n`))

		By("resuming it")
		Must(test.CLI(ctx, "rollout", "resume", s.name, "7.2.10"))
		Expect(promote()).To(ContainSubstring("lifts the halt of 7.2.10"))
		sync()
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
		Expect(test.Err()).To(Succeed())
	})
})
