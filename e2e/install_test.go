package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// giveSecondOwner runs the command that the docs give for taking a field out of Git.
func (s *scene) giveSecondOwner(ctx context.Context) {
	GinkgoHelper()
	page := Must(os.ReadFile(filepath.Join(checkout.Root(), "docs", "gitops.md")))
	step := regexp.MustCompile(`(?s)Give the live values a second owner.*?(kubectl maintenance [^\n]*)`).FindSubmatch(page)
	Expect(step).To(HaveLen(2))
	Must(env.Paste(ctx, strings.Replace(string(step[1]), "redis", s.name, 1)))
}

// fillSource gives a starter policy a version that is old enough.
func fillSource(starter, version string) string {
	return strings.Replace(starter, `- version: "<fill in>"`, fmt.Sprintf(`- {version: %q, released: "2020-01-01"}`, version), 1)
}

var _ = Describe("The first policy", Label("install", "first-policy"), func() {
	It("of a composite and of a claim is all that is applied beside the chart, and upgrades them", func(ctx SpecContext) {
		onEmptyCluster(ctx)
		installChart(ctx)
		validate := func(file string) (string, error) {
			path := filepath.Join(GinkgoT().TempDir(), "policy.yaml")
			Expect(os.WriteFile(path, []byte(file), 0o600)).To(Succeed())
			return env.CLI(ctx, "validate", "-f", path)
		}
		// The spec cannot wait for the night, or for minutes.
		quick := strings.NewReplacer(`["Tue-Thu 02:00-05:00"]`, `["`+harness.Window(-time.Hour)+`"]`, "stableFor: 5m", "stableFor: 1s",
			"operations: {}", "operations: {schedule: '@every 1s'}")
		for _, service := range []struct {
			kind     demoservice.Kind
			from, to string
		}{{demoservice.Redis, "7.2.8", "7.2.10"}, {demoservice.PostgreSQL, "16.13", "16.14"}} {
			By("starting from a " + string(service.kind) + " that follows revisions by itself, as most do")
			s := newScene(strings.ToLower(string(service.kind)), "")
			s.add(demoservice.Instance{Kind: service.kind, Name: "cart", Version: service.from, UpdatePolicy: "Automatic"})
			starter := cli("init", "--kind", s.name)
			GinkgoWriter.Println(starter)
			refusal, err := validate(starter)
			Expect(err).To(MatchError(ContainSubstring("1 finding")))
			Expect(refusal).To(ContainSubstring("spec.version.source"))

			starter = quick.Replace(fillSource(starter, service.to))
			Expect(validate(starter)).To(HavePrefix("Nothing found"))
			apply("%s", starter)
			Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonObserving), HaveField("Version.Target", service.to)))
			s.expectUntouched("cart")

			apply("%s", strings.Replace(starter, "  mode: Observe\n", "", 1))
			Eventually(s.status("cart")).Should(And(beUpToDateOn(service.to), haveOutcomes(v1alpha1.OutcomeSucceeded)))
			Expect(s.status("cart")().History[0].Backup.Snapshots).NotTo(BeEmpty())
			Expect(cluster.String(s.live("cart"), "status", "version")).To(Equal(service.to))
			Expect(cluster.Machinery(s.live("cart"), "compositionUpdatePolicy")).To(Equal("Manual"))
			Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
		}

		By("starting from a built-in kind, which the API server takes with its hook's account")
		apply(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: default, name: queue}, spec: {selector: {matchLabels: {app: queue}},
  template: {metadata: {labels: {app: queue}}, spec: {containers: [{name: db, image: "127.0.0.1/valkey:7.2.8"}]}}}}`)
		starter := cli("init", "--kind", "sts")
		GinkgoWriter.Println(starter)
		Expect(starter).To(ContainSubstring("fieldPath: spec.template.spec.containers[name=db].image"))
		path := filepath.Join(GinkgoT().TempDir(), "policy.yaml")
		Expect(os.WriteFile(path, []byte(starter), 0o600)).To(Succeed())
		Expect(cli("validate", "-f", path)).To(HavePrefix("Nothing found"))
		Expect(env.RunKubectl(ctx, "apply", "--dry-run=server", "-f", path)).To(ContainSubstring("serviceaccount/maintenance-statefulset-valkey"))
	})
})

var _ = Describe("Arriving and leaving", Label("install"), func() {
	It("gives a second owner to the values of an instance from kubectl apply, and changes none of its fields", func(ctx SpecContext) {
		s := newScene("co-own", "{mode: Observe, revision: {}}")
		s.add(demoservice.Instance{Name: "first"})
		cart := demoservice.Instance{Namespace: s.namespace("first"), Name: "cart", Version: "7.2.8", Window: "Sun 01:00-03:00", Labels: map[string]string{"scene": s.name}}
		s.instances["cart"] = cart
		Must(env.Paste(ctx, fmt.Sprintf("echo '%s' | kubectl apply -f -", Must(cart.Object().MarshalJSON()))))
		Expect(env.Service.AwaitReady(ctx, cart)).To(Succeed())
		apply("%s", s.policy())
		before := s.live("cart")
		expectUnchanged := func() {
			GinkgoHelper()
			Expect(s.live("cart").Object["spec"]).To(Equal(before.Object["spec"]))
			Expect(s.live("cart").GetLabels()).To(Equal(before.GetLabels()))
		}

		s.giveSecondOwner(ctx)
		expectUnchanged()
		Expect(s.live("cart").GetManagedFields()).To(ContainElement(And(
			HaveField("Operation", metav1.ManagedFieldsOperationApply), HaveField("FieldsV1.Raw", ContainSubstring(`"f:version"`)))))

		By("refusing where the version would still be lost")
		s.edit("version: {fieldPath: 'spec.crossplane.resourceRefs[kind=Server].apiVersion', source: {list: [{version: 7.2.10}]}}")
		Expect(cliError("export", s.name, "--co-own")).To(MatchError(ContainSubstring("inside a list")))
		s.edit("version: {fieldPath: spec.crossplane.compositionRef, source: {list: [{version: 7.2.10}]}}")
		Expect(cliError("export", s.name, "--co-own")).To(MatchError(ContainSubstring("cannot be read as a version")))

		By("running it again, as the only owner of a version that the policy no longer has")
		Expect(env.Patch(ctx, before.DeepCopy(), string(Must(json.Marshal(map[string]any{"metadata": map[string]any{
			"managedFields": slices.DeleteFunc(s.live("cart").GetManagedFields(), func(m metav1.ManagedFieldsEntry) bool { return m.Manager == "kubectl-client-side-apply" }),
		}}))))).To(Succeed())
		s.edit("version: null")
		s.giveSecondOwner(ctx)
		expectUnchanged()
	})

	It("starts from an instance, observes first, and leaves instances and backups alone at the end", func(ctx SpecContext) {
		s := newScene("arrive", "")
		s.add(demoservice.Instance{Name: "cart"}, demoservice.Instance{Name: "typo", Version: "latest"})
		starter := Must(files.Parse("starter", []byte(fillSource(cli("init", "--kind", "redis", "--instance", s.key("cart")), "7.2.10"))))[0].Object
		files.Resolve(starter, nil)
		s.set(string(Must(yaml.Marshal(starter["spec"]))))
		s.set("{schedule: {always: true}, backup: {k8up: {}, every: 1h}, rollout: {}, verify: {stableFor: 1s}}")
		s.run()

		By("writing only the fleet and the records")
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonObserving), HaveField("Version.Target", "7.2.10")))
		Consistently(s.versions).Should(HaveLen(3))
		Expect(cliError("hotfix", s.name, "--version", "7.2.10", "--reason", "test")).To(MatchError(ContainSubstring("mode: Observe")))
		s.expectUntouched("cart", "typo")
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))

		By("enforcing, and exporting what is live")
		s.edit("mode: null")
		Eventually(s.status("cart")).Should(And(haveOutcomes(v1alpha1.OutcomeSucceeded), HaveField("Version.Current", "7.2.10")))
		Eventually(s.fleet).Should(And(HaveField("Slots", BeEmpty()), HaveField("Counts.InFlight", int32(0))))
		Expect(cli("export", s.name, "-n", s.namespace("cart"), "--pins=all")).To(And(
			ContainSubstring("value: 7.2.10"), ContainSubstring("value: Manual"), ContainSubstring("value: "+s.status("cart")().Revision.Current)))

		By("deleting the policy, its Operations, its fleet and its records")
		instance, backups := s.live("cart"), list(policy.K8upBackup, client.InNamespace(s.namespace("cart")))
		Expect(backups).NotTo(BeEmpty())
		Expect(env.Client.Delete(ctx, cluster.Update(cluster.Policy, "", s.name, "", ""))).To(Succeed())
		Eventually(s.fleet).Should(HaveField("Reason", v1alpha1.ReasonPolicyMissing))
		Expect(env.Unmaintain(ctx, s.name)).To(Succeed())
		Expect(env.Client.Delete(ctx, cluster.Update(cluster.Fleet, "", s.name, "", ""))).To(Succeed())
		Expect(env.Client.DeleteAllOf(ctx, &v1alpha1.MaintenanceRecord{}, client.InNamespace(s.namespace("cart")))).To(Succeed())
		Consistently(func() []cluster.Object { return list(policy.K8upBackup, client.InNamespace(s.namespace("cart"))) }).Should(Equal(backups))
		Expect(backups).To(HaveEach(HaveField("Object", HaveKeyWithValue("metadata", Not(HaveKey("ownerReferences"))))))
		Expect(s.live("cart")).To(Equal(instance))
	})

	DescribeTable("adopts instances that follow revisions, at the one that they run", func(ctx SpecContext, kind demoservice.Kind, pinLabel string) {
		name := "adopt-" + strings.ToLower(string(kind))
		s := newScene(name, fmt.Sprintf("{instances: {apiVersion: db.example.org/v1, kind: %s}, version: null, revision: {adopt: true, minimumAge: 7d, pinLabel: %q}}", kind, pinLabel))
		first := Must(env.Service.PublishRevisionOf(ctx, name, kind, map[string]string{"release": "one"}, false))
		s.run()
		s.add(demoservice.Instance{Kind: kind, Name: "new", Composition: name, UpdatePolicy: "Automatic"})
		Eventually(s.status("new")).Should(beIn(v1alpha1.PhaseUpToDate))
		Expect(env.Service.AwaitReady(ctx, s.instances["new"])).To(Succeed())
		Must(env.Service.PublishRevisionOf(ctx, name, kind, map[string]string{"release": "two"}, false))
		held := And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonTooYoung), HaveField("Revision.Current", first))
		Eventually(s.status("new")).Should(held)
		Consistently(s.status("new")).Should(held)
	}, Entry("a composite, by label", demoservice.Redis, "release"), Entry("a claim, by ref", demoservice.PostgreSQL, ""))

	It("fails at once, naming the verb, where Crossplane lacks a right; and doctor has the cure", func() {
		installCRD("test.example.org", "Gadget", "gadgetry")
		s := newScene("rights", "instances: {apiVersion: test.example.org/v1, kind: Gadget}")
		s.run(ticksOnly)
		Eventually(s.operationErrors).Should(ContainElement(ContainSubstring(`cannot list resource "gadgetry"`)))
		Eventually(doctor(s.name)).Should(And(ContainSubstring("Crossplane may not get, list, watch, patch gadgetry.test.example.org"), ContainSubstring("add plural: gadgetry")))

		s.edit("instances: {apiVersion: test.example.org/v1, kind: Gadget, plural: gadgetry}")
		followCure(s.name, "Crossplane may not")
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))

		By("saying so, too, when the policy comes to need a right that init has not given")
		s.edit("related: [{name: pod, apiVersion: v1, kind: Pod}]")
		Eventually(s.fleet).Should(And(HaveField("Reason", v1alpha1.ReasonPipelineIncomplete), say("now reads Pod")))
	})

	It("has doctor find what would stall or undo maintenance", func(ctx SpecContext) {
		s := newScene("doctor", `schedule: {windows: ["02:00+10m"]}`)
		s.add(named("cart")...)
		patch := s.instances["cart"].Object()
		Expect(env.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(patch), client.FieldOwner("kustomize-controller"))).To(Succeed())
		apply("%s", s.policy())
		Expect(doctor(s.name)()).To(ContainSubstring("no CronOperation runs it"))

		s.run("--schedule", "*/3 * * * *", "--function", "function-missing", ticksOnly)
		Expect(env.Patch(ctx, &opsv1alpha1.CronOperation{ObjectMeta: metav1.ObjectMeta{Name: pipeline.TickName(s.name)}},
			`{"metadata": {"annotations": {"crossplane.io/paused": "true"}}, "spec": {"startingDeadlineSeconds": 60}}`)).To(Succeed())
		Expect(cliError("doctor", s.name)).To(MatchError(ContainSubstring("5 findings")))
		for _, finding := range []string{"startingDeadlineSeconds", "too rare for a window of 10m", "it is paused", "Function function-missing: it is not installed",
			"Git sets spec.version of 1 instance (kustomize-controller"} {
			Expect(doctor(s.name)()).To(ContainSubstring(finding))
		}
	})
})
