package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("An export", Label("install", "export"), func() {
	const policyOf = `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: redis}, spec: {
  instances: {apiVersion: db.example.org/v1, kind: Redis}, schedule: {always: true},
  version: {fieldPath: %q, source: {list: [{version: "7.10"}]}}%s}}`
	const revision = `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
  metadata: {name: redis-abc, labels: {crossplane.io/composition-name: redis, example.org/release: r1}}, spec: {revision: 1}}`
	redis := func(metadata, spec string) string {
		return fmt.Sprintf("{apiVersion: db.example.org/v1, kind: Redis, metadata: {%s}, spec: {%s}}", metadata, spec)
	}
	cart := func(spec string) string { return redis("namespace: shop, name: cart.v1", spec) }
	inList := func(entries ...string) string { return cart("containers: [" + strings.Join(entries, ", ") + "]") }
	const listPath, proxy, oldDB, newDB = "spec.containers[name=db].image", "{name: proxy, image: 'proxy:1'}", "{name: db, image: 'redis:7.2', args: [a]}", "{name: db, image: 'redis:7.10', args: [a]}"

	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })
	write := func(name string, documents ...string) string {
		GinkgoHelper()
		Expect(os.WriteFile(filepath.Join(dir, name), []byte("---\n"+strings.Join(documents, "\n---\n")), 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}
	export := func(fieldPath, more string, live ...string) {
		GinkgoHelper()
		cli("export", "--all", "--dir", dir, "-f", write("live.yaml", append(live, revision, fmt.Sprintf(policyOf, fieldPath, more))...))
	}
	build := func(ctx context.Context, component string, git ...string) (string, error) {
		write("git.yaml", git...)
		write("kustomization.yaml", "{resources: [git.yaml], components: ["+component+"]}")
		return env.RunKubectl(ctx, "kustomize", dir)
	}

	DescribeTable("gives Git the live values, and changes nothing else", func(ctx SpecContext, fieldPath, git, live string) {
		export(fieldPath, ", revision: {pinLabel: example.org/release}", live)
		Expect(build(ctx, "redis-versions", git)).To(MatchYAML(live))
	},
		Entry("a version that looks like a number", "spec.version", cart("size: large, version: '7.2'"), cart("size: large, version: '7.10'")),
		Entry("a whole number", "spec.version", cart("version: 7"), cart("version: 8")),
		Entry("a field whose parents Git lacks", "spec.a.b.version", cart("size: large"), cart("size: large, a: {b: {version: '7.10'}}")),
		Entry("the first annotation", "metadata.annotations[example.org/version]", cart("size: large"),
			redis("namespace: shop, name: cart.v1, annotations: {example.org/version: '7.10'}", "size: large")),
		Entry("the first label, without a namespace", "metadata.labels[example.org/version]", redis("name: cart", "size: large"),
			redis("name: cart, labels: {example.org/version: '7.10'}", "size: large")),
		Entry("an entry of a list", listPath, inList(proxy, oldDB), inList(proxy, newDB)),
		Entry("a pin, where Git has no spec.crossplane", "spec.version", cart("size: large"),
			cart("size: large, version: '7.10', crossplane: {compositionUpdatePolicy: Manual, compositionRevisionRef: {name: redis-abc}}")),
		Entry("a pin beside Git's own labels", "spec.version", cart("crossplane: {compositionRef: {name: redis}, compositionRevisionSelector: {matchLabels: {crossplane.io/composition-name: redis}}}"),
			cart(`version: '7.10', crossplane: {compositionRef: {name: redis}, compositionUpdatePolicy: Automatic,
  compositionRevisionSelector: {matchLabels: {crossplane.io/composition-name: redis, example.org/release: r1}}}`)),
	)

	It("patches no instance with a similar name, or in another namespace", func(ctx SpecContext) {
		export("spec.version", "", cart("version: '7.10'"))
		old := "version: '7.2'"
		out := Must(build(ctx, "redis-versions", cart(old),
			redis("namespace: shop, name: cart-v1", old), redis("namespace: shop, name: cart.v10", old), redis("namespace: shop2, name: cart.v1", old)))
		Expect(strings.Split(out, "---\n")).To(ContainElement(MatchYAML(cart("version: '7.10'"))))
		Expect(strings.Count(out, `"7.2"`)).To(Equal(3))
	})

	It("fails the build rather than patch the wrong entry, or nothing", func(ctx SpecContext) {
		export(listPath, "", inList(proxy, newDB))
		Expect(build(ctx, "redis-versions", inList(oldDB, proxy))).Error().To(MatchError(ContainSubstring("testing value /spec/containers/1/name failed")))
		Expect(build(ctx, "redis-versions", redis("name: cart.v1", ""))).Error().To(MatchError(ContainSubstring("no resource matches")))
		export("spec.containers[name=db].image.tag", "", inList("{name: db, image: {tag: '7.10'}}"))
		Expect(build(ctx, "redis-versions", inList("{name: db}"))).Error().To(MatchError(ContainSubstring("doc is missing path")))
	})

	It("still builds once its last instance is gone", func(ctx SpecContext) {
		export("spec.version", "", cart("version: '7.10'"))
		export("spec.version", "")
		Expect(build(ctx, "redis-versions", cart("version: '7.2'"))).To(MatchYAML(cart("version: '7.2'")))
	})

	DescribeTable("gives the policy its halts", func(ctx SpecContext, git, want string) {
		export("spec.version", ", rollout: {exported: {halt: [{target: '7.10'}]}}")
		Expect(build(ctx, "redis-halts", fmt.Sprintf(policyOf, "spec.version", git))).To(MatchYAML(fmt.Sprintf(policyOf, "spec.version", want)))
	},
		Entry("where Git has no spec.rollout", "", ", rollout: {exported: {halt: [{target: '7.10'}], blocked: []}}"),
		Entry("beside its own", ", rollout: {halt: [{target: '8'}]}", ", rollout: {halt: [{target: '8'}], exported: {halt: [{target: '7.10'}], blocked: []}}"),
	)

	It("is refused by kubectl apply, and doctor finds a pin that leads to no revision", func(ctx SpecContext) {
		s := newScene("export", "{mode: Observe, revision: {}}")
		s.add(demoservice.Instance{Name: "cart"})
		apply("%s", s.policy())
		cli("export", s.name, "--dir", dir, "--pins=all")
		for _, component := range []string{"export-versions", "export-halts"} {
			Expect(env.RunKubectl(ctx, "apply", "-f", filepath.Join(dir, component))).Error().To(MatchError(ContainSubstring(`no matches for kind "Component"`)))
		}
		Expect(doctor(s.name)()).NotTo(ContainSubstring("compositionRevisionRef"))

		s.patch("cart", `{"spec": {"crossplane": {"compositionUpdatePolicy": "Manual", "compositionRevisionRef": {"name": "gone"}}}}`)
		Expect(doctor(s.name)()).To(ContainSubstring(s.key("cart") + `, the revision "gone" in compositionRevisionRef does not exist`))
	})
})
