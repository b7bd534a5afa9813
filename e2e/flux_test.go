package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// fluxOverlay makes the shipped Redis example act at once, on one instance.
const fluxOverlay = `
resources: [policy.yaml, operations.yaml, admission.yaml, cart.yaml]
patches:
  - target: {kind: MaintenancePolicy}
    patch: |
      - {op: replace, path: /spec/schedule, value: {always: true}}
      - {op: add, path: /spec/instances/selector, value: {matchLabels: {scene: redis}}}
      - {op: add, path: /spec/verify/stableFor, value: 1s}
  - target: {kind: WatchOperation, name: maintenance-redis.instances}
    patch: |
      - {op: add, path: /spec/watch/matchLabels, value: {scene: redis}}
  - target: {kind: CronOperation}
    patch: |
      - {op: replace, path: /spec/schedule, value: "@every 1s"}
`

// cacheCRD is a kind that nothing reconciles, whose version has a default. It takes a list of rules for that field.
const cacheCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: caches.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Cache, plural: caches}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: string}
                version: {type: string, maxLength: 20, default: 8.0.0, x-kubernetes-validations: [%[2]s]}
`

// A gitScene is a scene whose one instance, a Cache, comes from Git through a Kustomization of the scene's name.
type gitScene struct {
	*scene
	flux *controlplane.Flux
	kind v1alpha1.TypeRef
}

// newGitScene starts from the shipped Kustomization without its ignore rules, and from an instance on 7.2.8.
func newGitScene(flux *controlplane.Flux, name, schemaRules string) *gitScene {
	GinkgoHelper()
	group := name + ".example.org"
	apply(cacheCRD, group, schemaRules)
	g := &gitScene{flux: flux, kind: v1alpha1.TypeRef{APIVersion: group + "/v1", Kind: "Cache"}}
	g.scene = newScene(name, fmt.Sprintf(`{instances: {apiVersion: %s/v1, kind: Cache},
  verify: {conditions: [], stableFor: 0s, checks: [{name: written, expression: "instance.spec.version == target.version"}]}}`, group))
	g.commit("{size: small, version: 7.2.8}")
	applyForSpec(kustomizationWithoutRules(name))
	Expect(g.sync()).To(beSynced())
	return g
}

func kustomizationWithoutRules(name string) string {
	GinkgoHelper()
	k := &cluster.Object{}
	Expect(yaml.Unmarshal([]byte(shipped("gitops/flux/redis.yaml")), &k.Object)).To(Succeed())
	k.SetName(name)
	cluster.Set(k, name, "spec", "sourceRef", "name")
	cluster.Set(k, []any{}, "spec", "ignore")
	return string(Must(yaml.Marshal(k.Object)))
}

func (g *gitScene) commit(spec string, more ...string) {
	GinkgoHelper()
	instance := fmt.Sprintf("apiVersion: %s\nkind: Cache\nmetadata: {namespace: %[2]s, name: cart, labels: {scene: %[2]s}}\nspec: %s\n", g.kind.APIVersion, g.name, spec)
	files := map[string]string{"services/redis/all.yaml": strings.Join(append(more, instance), "\n---\n")}
	Expect(g.flux.Commit(context.Background(), g.name, files)).To(Succeed())
}

func (g *gitScene) sync() metav1.Condition {
	GinkgoHelper()
	return Must(g.flux.Sync(context.Background(), g.name))
}

func (g *gitScene) patchKustomization(patch string) {
	GinkgoHelper()
	k := cluster.Update(setup.Kustomization, controlplane.FluxNamespace, g.name, "", "")
	Expect(env.Patch(context.Background(), k, patch)).To(Succeed())
}

func (g *gitScene) ignoreVersion() {
	GinkgoHelper()
	g.patchKustomization(`{"spec": {"ignore": [{"target": {"kind": "Cache"}, "paths": ["/spec/version"]}]}}`)
	Expect(g.sync()).To(beSynced())
}

func (g *gitScene) instance() *cluster.Object {
	GinkgoHelper()
	o := cluster.Update(g.kind, g.name, "cart", "", "")
	Expect(env.Client.Get(context.Background(), client.ObjectKeyFromObject(o), o)).To(Succeed())
	return o
}

func (g *gitScene) field(name string) string { return cluster.String(g.instance(), "spec", name) }

func (g *gitScene) upgrade() {
	GinkgoHelper()
	g.run()
	Eventually(g.status("cart")).Should(beUpToDateOn("7.2.10"))
}

func beSynced() OmegaMatcher { return HaveField("Status", metav1.ConditionTrue) }

func failToSync(why string) OmegaMatcher {
	return And(HaveField("Status", metav1.ConditionFalse), HaveField("Message", ContainSubstring(why)))
}

// awaitRefusal waits until an admission policy is in force, and refuses a tenant's change of the version.
func awaitRefusal(instance *cluster.Object, message string) {
	GinkgoHelper()
	applyForSpec(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: flux-tenant},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: tenant}]}`)
	config := *env.Config
	config.Impersonate.UserName = "tenant"
	tenant := Must(client.New(&config, client.Options{DryRun: new(true)}))
	Eventually(func() error {
		return tenant.Patch(context.Background(), instance.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"version": "7.0.0"}}`)))
	}).Should(MatchError(ContainSubstring(message)))
}

var _ = Describe("With a real Flux", Label("flux"), Ordered, ContinueOnFailure, func() {
	var flux *controlplane.Flux
	BeforeAll(func(ctx SpecContext) { flux = Must(env.StartFlux(ctx)) })

	It("upgrades an instance under the shipped Kustomization, policy and admission policy, and goes on syncing", func(ctx SpecContext) {
		s := newScene("redis", "")
		cart := demoservice.Instance{Namespace: s.name, Name: "cart", Version: "7.2.8", Labels: map[string]string{"scene": s.name}}
		s.instances["cart"] = cart
		Expect(env.K8up.CreateSchedule(ctx, s.name, "cart")).To(Succeed())
		commit := func() {
			Expect(flux.Commit(ctx, "platform", map[string]string{
				"services/redis/kustomization.yaml": fluxOverlay,
				"services/redis/policy.yaml":        shipped("examples/redis/policy.yaml"),
				"services/redis/operations.yaml":    shipped("examples/redis/operations.yaml"),
				"services/redis/admission.yaml":     shipped("admission/version.yaml"),
				"services/redis/cart.yaml":          string(Must(yaml.Marshal(cart.Object().Object))),
			})).To(Succeed())
		}
		commit()
		applyForSpec(shipped("gitops/flux/redis.yaml"))
		Eventually(s.status("cart")).WithTimeout(3 * time.Minute).Should(beUpToDateOn("7.2.10"))
		awaitRefusal(s.live("cart"), "target-version")

		By("applying a later commit, which still has the old version")
		cart.Labels["team"] = "shop"
		commit()
		Expect(flux.Sync(ctx, "redis")).To(beSynced())
		Expect(s.live("cart").GetLabels()).To(HaveKeyWithValue("team", "shop"))
		Expect(cluster.String(s.live("cart"), "spec", "version")).To(Equal("7.2.10"))
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found ("))

		By("refusing the revert, and deleting nothing, once the rule is dropped and force is set")
		uid, k := s.live("cart").GetUID(), cluster.Update(setup.Kustomization, controlplane.FluxNamespace, "redis", "", "")
		Expect(env.Patch(ctx, k, `{"spec": {"ignore": null, "force": true}}`)).To(Succeed())
		Expect(flux.Sync(ctx, "redis")).To(failToSync("target-version"))
		Expect(s.live("cart").GetUID()).To(Equal(uid))
		Expect(cluster.String(s.live("cart"), "spec", "version")).To(Equal("7.2.10"))
	})

	It("takes a version that is raised in Git in its window, with no ignore rule, and brings a deleted instance back on it", func(ctx SpecContext) {
		s := newScene("redis-from-git", "")
		s.instances["cart"] = demoservice.Instance{Namespace: s.name, Name: "cart"}
		Expect(env.K8up.CreateSchedule(ctx, s.name, "cart")).To(Succeed())
		policy := func(window time.Duration) string {
			return quickened("gitops/desired", "Mon-Thu 22:00-04:00", harness.Window(window), "stableFor: 2m", "stableFor: 1s")
		}
		commit := func(version string) {
			cart := strings.NewReplacer("shop", s.name, "7.2.8", version).Replace(shipped("gitops/desired/cart.yaml"))
			Expect(flux.Commit(ctx, s.name, map[string]string{"services/redis/cart.yaml": cart})).To(Succeed())
		}
		versions := func() []string {
			cart := s.live("cart")
			return []string{cluster.String(cart, "spec", "version"), cluster.String(cart, "spec", "appliedVersion"), cluster.String(cart, "status", "version")}
		}
		commit("7.2.8")
		applyForSpec(kustomizationWithoutRules(s.name))
		Expect(flux.Sync(ctx, s.name)).To(beSynced())
		Expect(env.Maintain(ctx, policy(48*time.Hour))).To(Succeed())
		Eventually(versions).Should(HaveExactElements("7.2.8", "7.2.8", "7.2.8"))

		commit("7.2.10")
		Expect(flux.Sync(ctx, s.name)).To(beSynced())
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed), HaveField("Version.Target", "7.2.10")))
		Consistently(versions).Should(HaveExactElements("7.2.10", "7.2.8", "7.2.8"))

		apply("%s", policy(-time.Hour))
		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(s.status("cart")().History[0].Backup.Snapshots).NotTo(BeEmpty())
		Expect(flux.Sync(ctx, s.name)).To(beSynced())
		Expect(versions()).To(HaveEach("7.2.10"))
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
		Expect(cli("export", s.name, "--check")).To(HavePrefix("Nothing found"))

		By("deleting the instance")
		old := s.live("cart")
		Must(env.RunKubectl(ctx, "delete", "redis", "cart", "-n", s.name))
		Expect(flux.Sync(ctx, s.name)).To(beSynced())
		Expect(s.live("cart").GetUID()).NotTo(Equal(old.GetUID()))
		Eventually(versions).Should(HaveEach("7.2.10"))
	})

	DescribeTable("has doctor find force: true, with which Flux deletes an upgraded instance", func(name, schemaRules, admission string) {
		g := newGitScene(flux, name, schemaRules)
		g.ignoreVersion()
		g.patchKustomization(`{"spec": {"force": true}}`)
		g.sync()
		g.upgrade()
		if admission != "" {
			applyForSpec(admission)
		}
		upgraded := g.instance()
		awaitRefusal(upgraded, "no downgrades")

		followCure(g.name, "Flux deletes an instance")
		Expect(g.sync()).To(failToSync("no downgrades"))
		Expect(g.instance().GetUID()).To(Equal(upgraded.GetUID()))
		Expect(g.field("version")).To(Equal("7.2.10"))

		By("showing what doctor warned of")
		Expect(env.Unmaintain(context.Background(), g.name)).To(Succeed())
		g.patchKustomization(`{"spec": {"force": true}}`)
		Expect(g.sync()).To(beSynced())
		Expect(g.instance().GetUID()).NotTo(Equal(upgraded.GetUID()))
		Expect(g.field("version")).To(Equal("7.2.8"))
	},
		Entry("under a schema rule against downgrades", "forced-schema", `{rule: "!semver(self).isLessThan(semver(oldSelf))", message: no downgrades}`, ""),
		Entry("under an admission policy without reason: Forbidden", "forced-policy", "", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-downgrades}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [forced-policy.example.org], apiVersions: [v1], resources: [caches], operations: [UPDATE]}]
  validations: [{expression: object.spec.version == oldObject.spec.version, message: no downgrades}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-downgrades}
spec: {policyName: no-downgrades, validationActions: [Deny]}
`))

	Context("when the version of an instance that was never upgraded leaves Git", func() {
		ruleFirst := func(name string) *gitScene {
			g := newGitScene(flux, name, "")
			g.set("mode: Observe")
			g.run(ticksOnly)
			followCure(g.name, "Git sets spec.version of 1 instance")
			Expect(g.sync()).To(beSynced())
			return g
		}
		resize := func(g *gitScene, size string) (version string) {
			g.commit("{size: " + size + "}")
			Expect(g.sync()).To(beSynced())
			Expect(g.field("size")).To(Equal(size))
			return g.field("version")
		}

		It("changes no version by doctor's ignore rule and the documented steps", func(ctx SpecContext) {
			g := ruleFirst("steps")
			g.giveSecondOwner(ctx)
			Expect(resize(g, "large")).To(Equal("7.2.8"))

			By("dropping the rule, and upgrading")
			g.patchKustomization(`{"spec": {"ignore": null}}`)
			Expect(resize(g, "huge")).To(Equal("7.2.8"))
			g.edit("mode: null")
			Eventually(g.status("cart")).Should(beUpToDateOn("7.2.10"))
			Expect(resize(g, "small")).To(Equal("7.2.10"))
		})

		It("falls to the schema's default under the ignore rule alone, as the docs warn", func() {
			Expect(resize(ruleFirst("rule-alone"), "large")).To(Equal("8.0.0"))
		})
	})

	It("has doctor find, just after an upgrade, that the next sync would revert it", func() {
		g := newGitScene(flux, "just-upgraded", "")
		g.upgrade()
		followCure(g.name, "the next sync reverts it")
		Expect(g.sync()).To(beSynced())
		Expect(g.field("version")).To(Equal("7.2.10"))

		By("showing what doctor warned of")
		g.patchKustomization(`{"spec": {"ignore": null}}`)
		Expect(g.sync()).To(beSynced())
		Expect(g.field("version")).To(Equal("7.2.8"))
		Eventually(g.status("cart")).Should(HaveField("Blocked", ConsistOf(HaveField("Reason", v1alpha1.ReasonReverted))))
		Expect(doctor(g.name)()).To(ContainSubstring("Git sets spec.version"))
	})

	It("has doctor ask for no rule once a sync has shown that Git does not set the version", func() {
		g := newGitScene(flux, "not-in-git", "")
		g.commit("{size: small}")
		Expect(g.sync()).To(beSynced())
		g.set("version: {fieldPath: spec.version, source: {list: [{version: 8.0.1}]}}")
		g.run()
		Eventually(g.status("cart")).Should(beUpToDateOn("8.0.1"))
		Eventually(func() string {
			g.sync()
			return doctor(g.name)()
		}).Should(HavePrefix("Nothing found"))
		Expect(g.field("version")).To(Equal("8.0.1"))
	})

	It("does nothing for an edit of a finished hotfix, and runs one under a new name", func() {
		g := newGitScene(flux, "hotfix-in-git", "")
		g.ignoreVersion()
		g.set("version: {fieldPath: spec.version, onRequestOnly: true, source: {list: [{version: 7.2.9}, {version: 7.2.10}]}}")
		g.run()
		Eventually(g.status("cart")).Should(beUpToDateOn("7.2.8"))
		commitHotfix := func(name, version string) {
			g.commit("{size: small, version: 7.2.8}", cli("hotfix", g.name, "--name", name, "--version", version, "--reason", "test", "-o", "yaml"))
			Expect(g.sync()).To(beSynced())
		}
		commitHotfix("first", "7.2.9")
		Eventually(g.status("cart")).Should(beUpToDateOn("7.2.9"))

		commitHotfix("first", "7.2.10")
		Consistently(g.field).WithArguments("version").WithTimeout(5 * time.Second).Should(Equal("7.2.9"))
		Expect(g.fleet().Requests).To(ConsistOf(HaveField("Hotfix.Versions", ConsistOf("7.2.9"))))

		commitHotfix("second", "7.2.10")
		Eventually(g.status("cart")).Should(beUpToDateOn("7.2.10"))
	})
})
