package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("Installing from Git", Label("install"), Ordered, ContinueOnFailure, func() {
	const module, release = "github.com/function-maintenance/function-maintenance", "v0.1.0"
	var outside, url string

	// run runs a program outside the checkout. Git finds the module's repository at url, and reaches no other.
	run := func(ctx context.Context, environment []string, program string, args ...string) string {
		GinkgoHelper()
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Env = outside, slices.Concat(os.Environ(), environment, []string{
			"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=3",
			"GIT_CONFIG_KEY_0=url." + url + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
			"GIT_CONFIG_KEY_1=protocol.allow", "GIT_CONFIG_VALUE_1=never",
			"GIT_CONFIG_KEY_2=protocol.file.allow", "GIT_CONFIG_VALUE_2=always",
		})
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		Expect(err).NotTo(HaveOccurred(), "%s %v: %s", program, args, &stderr)
		return strings.TrimSpace(string(out))
	}

	// build writes what kustomize makes of a target to a file.
	build := func(ctx context.Context, target string) string {
		GinkgoHelper()
		path := filepath.Join(GinkgoT().TempDir(), "install.yaml")
		Expect(os.WriteFile(path, []byte(run(ctx, nil, env.Kubectl, "kustomize", target)), 0o600)).To(Succeed())
		return path
	}
	base := func() string { return url + "//operations/install?ref=" + release }

	// A snapshot of the work tree is the release, so neither a detached HEAD nor uncommitted work matters.
	BeforeAll(func(ctx SpecContext) {
		outside = GinkgoT().TempDir()
		repository := filepath.Join(GinkgoT().TempDir(), "repository.git")
		url = "file://" + repository
		run(ctx, nil, "git", "init", "--bare", repository)
		for _, args := range [][]string{{"add", "."}, {"commit", "--message", "Release"}, {"tag", release}} {
			run(ctx, nil, "git", append([]string{"-C", checkout.Root(), "--git-dir", repository, "--work-tree", ".",
				"-c", "user.name=e2e", "-c", "user.email=e2e@example.org"}, args...)...)
		}
	})

	It("applies the kustomize base, with the user's package patched in", func(ctx SpecContext) {
		const own = "registry.example.org/platform/function-maintenance:v9.9.9"
		Expect(os.WriteFile(filepath.Join(outside, "kustomization.yaml"), fmt.Appendf(nil, `
resources: [%q]
patches:
  - target: {kind: Function, name: function-maintenance}
    patch: |
      - {op: replace, path: /spec/package, value: %q}
`, base(), own), 0o600)).To(Succeed())

		// A dry run, because the Function would replace the one that the other specs use.
		out := Must(env.RunKubectl(ctx, "apply", "--server-side", "--force-conflicts", "--validate=strict", "--dry-run=server",
			"--warnings-as-errors", "-o", "yaml", "-f", build(ctx, ".")))
		kinds := map[string][]*cluster.Object{}
		for _, doc := range Must(files.Parse("applied", []byte(out))) {
			o := &cluster.Object{Object: doc.Object}
			kinds[o.GetKind()] = append(kinds[o.GetKind()], o)
		}
		crds := Must(os.ReadDir(filepath.Join(checkout.Root(), "operations/chart/install/crds")))
		Expect(kinds).To(HaveKeyWithValue("CustomResourceDefinition", HaveLen(len(crds))))
		Expect(kinds).To(And(HaveKey("Function"), HaveKey("DeploymentRuntimeConfig"), HaveKey("ClusterRole")))
		function := kinds["Function"][0]
		Expect(function.GetName()).To(Equal(controlplane.FunctionName))
		Expect(cluster.String(function, "spec", "package")).To(Equal(own))
		Expect(cluster.String(function, "spec", "runtimeConfigRef", "name")).To(Equal(kinds["DeploymentRuntimeConfig"][0].GetName()))
	})

	It("lets tenants read their records, and no more", func(ctx SpecContext) {
		if !env.HasControllerManager {
			Skip("roles are not aggregated without kube-controller-manager")
		}
		for _, doc := range strings.Split(string(Must(os.ReadFile(build(ctx, base())))), "\n---\n") {
			if !strings.Contains(doc, "\nkind: Function\n") {
				apply("%s", doc)
			}
		}
		s := newScene("tenant-rights", "suspend: false")
		s.add(named("cart")...)
		s.runWithoutTicks("--watches=false")
		s.tickUntil("cart", HaveField("Phase", Not(BeEmpty())))
		namespace, record := s.namespace("cart"), s.records()["cart"].Name

		for _, role := range []string{"view", "edit", "admin"} {
			Must(env.RunKubectl(ctx, "create", "rolebinding", role, "-n", namespace, "--clusterrole", role, "--user", "tenant-"+role))
			as := func(args ...string) (string, error) {
				return env.RunKubectl(ctx, append(args, "-n", namespace, "--as", "tenant-"+role)...)
			}
			Eventually(as).WithArguments("get", "maintenancerecords").Should(ContainSubstring(record))
			for _, args := range [][]string{
				{"patch", "maintenancerecord", record, "--type=merge", "-p", `{"status": {"message": "mine"}}`},
				{"delete", "maintenancerecord", record},
				{"get", "maintenancerecords", "--all-namespaces"},
				{"get", "maintenancefleets"},
			} {
				Expect(as(args...)).Error().To(MatchError(ContainSubstring("Forbidden")), "%s: %v", role, args)
			}
		}
	})

	It("runs a CLI from go install", Label("slow"), func(ctx SpecContext) {
		setting := func(name string) string { return run(ctx, nil, "go", "env", name) }
		proxies := slices.DeleteFunc(strings.Split(setting("GOPROXY"), ","), func(p string) bool { return p == "direct" })
		bin := GinkgoT().TempDir()
		// The module cache is private, because this release differs from run to run. The user's own feeds it with
		// modules that are verified already, and -trimpath lets the build cache serve them from their new place.
		run(ctx, []string{
			"GOBIN=" + bin, "GOMODCACHE=" + GinkgoT().TempDir(), "CGO_ENABLED=0",
			"GOFLAGS=" + setting("GOFLAGS") + " -modcacherw -trimpath",
			"GOPROXY=file://" + setting("GOMODCACHE") + "/cache/download," + strings.Join(proxies, ","),
			"GONOPROXY=" + module, "GONOSUMDB=*",
		}, "go", "install", module+"/cmd/kubectl-maintenance@"+release)

		installed, noCluster := filepath.Join(bin, "kubectl-maintenance"), []string{"KUBECONFIG=" + os.DevNull}
		operations := filepath.Join(checkout.Root(), "operations")
		Expect(run(ctx, noCluster, installed, "--version")).To(ContainSubstring(release))
		Expect(run(ctx, noCluster, installed, "plan", "-f", operations+"/examples/redis/policy.yaml")).To(ContainSubstring("redis"))
		Expect(run(ctx, noCluster, installed, "plan", "-f", operations+"/render/resources.yaml")).To(MatchRegexp(`cart.*7\.2\.10`))
	})
})
