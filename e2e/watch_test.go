package e2e_test

import (
	"fmt"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// In these specs no tick comes by itself, so whatever happens between two calls of tick is a watch's doing.
var _ = Describe("WatchOperations", Label("watch"), func() {
	suspend := func(s *scene, instance string) { cli("suspend", s.name, s.key(instance), "--reason", "busy") }

	It("carry a run from its start to its end, and grant no slot", func() {
		s := newScene("carry", "{backup: {k8up: {}}, verify: {stableFor: 0s}, rollout: {maxConcurrent: 1}}")
		s.add(named("cart")...)
		env.K8up.SetBehavior(s.namespace("cart"), standin.Behavior{Outcome: standin.Hang})
		s.runWithoutTicks()
		s.tickUntil("cart", beIn(v1alpha1.PhaseBackingUp))
		env.K8up.Release(s.namespace("cart"))
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))

		s.add(named("late")...)
		Eventually(s.status("late")).Should(beIn(v1alpha1.PhaseWaiting))
		Consistently(s.fleet).ShouldNot(HaveField("Slots", ContainElement(HaveField("Instance", s.key("late")))))
		s.expectUntouched("late")
	})

	It("show a suspension in each phase before the write, and free the slot", func() {
		s := newScene("before", "backup: {k8up: {}}")
		s.add(append(named("backing", "applying"), demoservice.Instance{Name: "idle", Version: "7.2.10"})...)
		for _, name := range []string{"backing", "applying"} {
			env.K8up.SetBehavior(s.namespace(name), standin.Behavior{Outcome: standin.Hang})
		}
		s.runWithoutTicks()
		s.tickUntil("backing", beIn(v1alpha1.PhaseBackingUp))
		s.tickUntil("applying", beIn(v1alpha1.PhaseBackingUp))

		By("suspending and resuming an idle instance")
		suspend(s, "idle")
		Eventually(s.status("idle")).Should(And(beIn(v1alpha1.PhaseSuspended), say("busy")))
		cli("resume", s.name, s.key("idle"))
		Eventually(s.status("idle")).Should(beUpToDateOn("7.2.10"))

		By("cancelling a run in BackingUp")
		suspend(s, "backing")
		Eventually(s.status("backing")).Should(And(beIn(v1alpha1.PhaseSuspended), haveOutcomes(v1alpha1.OutcomeCancelled)))
		Eventually(s.fleet).Should(HaveField("Slots", ConsistOf(HaveField("Instance", s.key("applying")))))

		By("calling off a run in Applying, where ill health has kept it from writing")
		env.Service.SetUnhealthy(s.namespace("applying"), "applying", true)
		Eventually(func() bool { c, _ := cluster.ConditionOf(s.live("applying"), "Ready"); return c.True() }).Should(BeFalse())
		env.K8up.Release(s.namespace("applying"))
		Eventually(s.status("applying")).Should(beIn(v1alpha1.PhaseApplying, v1alpha1.ReasonUnhealthy))
		suspend(s, "applying")
		Eventually(s.status("applying")).Should(And(beIn(v1alpha1.PhaseSuspended), say("keeps its slot")))
		env.Service.SetUnhealthy(s.namespace("applying"), "applying", false)
		env.K8up.Release(s.namespace("backing"))
		Consistently(s.status("applying")).Should(beIn(v1alpha1.PhaseSuspended))
		s.expectUntouched("backing", "applying")
	})

	It("go on verifying after a suspension that follows the write, and write nothing more", func() {
		s := newScene("after", `{version: {fieldPath: spec.version, source: {list: [{version: 7.2.21}]}}, verify: {stableFor: 1h, timeout: 15s}}`)
		breakVersion("7.2.21")
		s.add(named("verifying", "returning")...)
		s.runWithoutTicks()
		s.tickUntil("verifying", beIn(v1alpha1.PhaseVerifying))
		suspend(s, "verifying")
		Eventually(s.status("verifying")).Should(And(beIn(v1alpha1.PhaseVerifying, v1alpha1.ReasonSuspended), say("not even a rollback")))

		s.tickUntil("returning", And(beIn(v1alpha1.PhaseRollingBack), HaveField("Version.Current", "7.2.8")))
		suspend(s, "returning")
		Eventually(s.status("returning")).Should(beIn(v1alpha1.PhaseRollingBack, v1alpha1.ReasonSuspended))

		s.tickUntil("verifying", And(beIn(v1alpha1.PhaseFailed), say("was not rolled back")))
		Expect(cluster.String(s.live("verifying"), "spec", "version")).To(Equal("7.2.21"))
	})

	It("free the slot of an instance that is deleted in mid-run, and recreate nothing", func(ctx SpecContext) {
		s := newScene("deleted", "backup: {k8up: {}}")
		s.add(named("cart")...)
		env.K8up.SetBehavior(s.namespace("cart"), standin.Behavior{Outcome: standin.Hang})
		s.runWithoutTicks()
		s.tickUntil("cart", HaveField("Run", And(Not(BeNil()), HaveField("Backup", Not(BeNil())))))
		Expect(env.Client.Delete(ctx, s.live("cart"))).To(Succeed())
		Eventually(s.fleet).Should(HaveField("Slots", BeEmpty()))

		env.K8up.Release(s.namespace("cart"))
		if env.HasControllerManager {
			Eventually(s.records).Should(BeEmpty())
		}
		s.tick()
		Consistently(func() error { _, err := env.Service.Get(ctx, s.instances["cart"]); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(s.records()).NotTo(ContainElement(HaveField("Status.Run", Not(BeNil()))))
	})

	It("tell a GitOps revert from someone's own change, and do not loop", func() {
		s := newScene("gitops", "verify: {stableFor: 1h}")
		s.add(named("during", "after", "other")...)
		s.runWithoutTicks()
		s.tickUntil("during", beIn(v1alpha1.PhaseVerifying))
		Eventually(s.status("other")).Should(beIn(v1alpha1.PhaseVerifying))
		s.patch("during", "spec: {version: 7.2.8}")
		s.patch("other", "spec: {version: 7.4.1}")
		reverted := And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonReverted), say("GitOps"))
		Eventually(s.status("during")).Should(And(beIn(v1alpha1.PhaseVerifying), say("verifying 7.2.8"), haveOutcomes(v1alpha1.OutcomeReverted)))
		Eventually(s.status("other")).Should(And(beIn(v1alpha1.PhaseVerifying), haveOutcomes(v1alpha1.OutcomeSuperseded)))

		s.edit("verify: {stableFor: 1s}")
		s.tickUntil("after", beUpToDateOn("7.2.10"))
		s.patch("after", "spec: {version: 7.2.8}")
		s.tickUntil("after", reverted)

		s.tickUntil("other", haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSuperseded))
		Expect(s.status("other")().History[0].RequestedBy).To(Equal(v1alpha1.ByExternal))
		for range 4 {
			s.tick()
		}
		for _, name := range []string{"during", "after"} {
			Expect(s.status(name)()).To(reverted)
			Expect(cluster.String(s.live(name), "spec", "version")).To(Equal("7.2.8"))
		}
	})

	It("plan a changed window at once, warn of a mistake, and write nothing for status updates", func() {
		s := newScene("quiet", fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
		s.add(named("cart")...)
		s.runWithoutTicks()
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed))
		policyWindow := s.status("cart")().NextWindow

		s.annotate("cart", v1alpha1.AnnotationWindow, "Funday 02:00+1h")
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonInvalidWindow))
		Eventually(s.events("cart")).Should(ConsistOf("MaintenanceInvalidWindow"))
		s.annotate("cart", v1alpha1.AnnotationWindow, harness.Window(72*time.Hour))
		Eventually(s.status("cart")).Should(HaveField("NextWindow", And(Not(BeNil()), HaveField("Time", BeTemporally(">", policyWindow.Time)))))

		s.tick()
		before := s.versions()
		var mu sync.Mutex
		ran := map[string]bool{}
		follow(cluster.Operation, map[string]string{"ops.crossplane.io/watchoperation": names.Operation(s.name, "instances")}, func(op *cluster.Object) {
			mu.Lock()
			defer mu.Unlock()
			if c, _ := cluster.ConditionOf(op, "Succeeded"); c.True() {
				ran[op.GetName()] = true
			}
		})
		operations := func() int { mu.Lock(); defer mu.Unlock(); return len(ran) }
		for i := range 20 {
			count := operations()
			setStatus(s.live("cart"), fmt.Sprintf("{replicas: %d}", i+2))
			Eventually(operations).WithPolling(20 * time.Millisecond).Should(BeNumerically(">", count))
		}
		Consistently(s.versions).Should(Equal(before))
		// On a busy machine the Operations of the last updates come late. Those of a watch that triggers itself never stop.
		Eventually(func() int {
			count := operations()
			time.Sleep(5 * time.Second)
			return operations() - count
		}).Should(BeZero(), "the watch must not trigger itself")
		Expect(s.versions()).To(Equal(before))
	})

	It("lose nothing and repeat nothing when ticks race them on one record", func() {
		s := newScene("race", "{backup: {k8up: {}}, verify: {stableFor: 0s}}")
		s.add(named("cart")...)
		s.run()
		done := make(chan struct{})
		var racers sync.WaitGroup
		for range 2 {
			racers.Go(func() {
				defer GinkgoRecover()
				for {
					select {
					case <-done:
						return
					default:
						s.tryTick() // It may lose each of its races.
					}
				}
			})
		}
		stop := sync.OnceFunc(func() { close(done); racers.Wait() })
		DeferCleanup(stop)
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
		stop()
		Expect(s.status("cart")()).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(env.K8up.Backups(s.namespace("cart"))).To(HaveLen(1))
		Eventually(s.fleet).Should(HaveField("Slots", BeEmpty()))
		Expect(s.operationErrors()).To(ContainElement(ContainSubstring("has been modified")), "no race took place")
	})

	It("judge an upgrade on request at once, and the tick runs it outside the window", func() {
		s := newScene("asked", fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
		s.add(named("cart")...)
		s.runWithoutTicks()
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed))
		s.annotate("cart", v1alpha1.AnnotationTargetVersion, "7.2.10")
		s.annotate("cart", v1alpha1.AnnotationTargetTime, "05 Jan 27 22:00 CET")
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRequestRefused), say("CET")))

		at := time.Now().Add(6 * time.Second).Truncate(time.Second)
		s.annotate("cart", v1alpha1.AnnotationTargetTime, at.Format(time.RFC3339))
		Eventually(s.events("cart")).Should(ContainElement("MaintenanceAnnounced"))
		s.tickUntil("cart", beUpToDateOn("7.2.10"))
		Expect(s.status("cart")().History[0]).To(And(HaveField("RequestedBy", v1alpha1.ByAnnotation), HaveField("StartedAt.Time", BeTemporally(">=", at))))
	})

	It("come with an admission policy that points tenants to target-version, and lets us through", func(ctx SpecContext) {
		s := newScene("admission", "")
		s.add(named("cart")...)
		applyForSpec(shipped("admission/version.yaml") + `
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: tenant},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: tenant}]}`)
		config := rest.CopyConfig(env.Config)
		config.Impersonate.UserName = "tenant"
		tenant := Must(client.New(config, client.Options{DryRun: new(true)}))
		Eventually(func() error {
			return tenant.Patch(ctx, s.live("cart"), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"version": "7.2.9"}}`)))
		}).Should(MatchError(ContainSubstring("target-version")))

		applyAs := func(group string, options ...client.PatchOption) error {
			config := rest.CopyConfig(config)
			config.Impersonate.Groups = []string{group}
			cart := s.live("cart")
			body := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"name": %q}, "spec": {"version": "7.2.9"}}`,
				cart.GetAPIVersion(), cart.GetKind(), cart.GetName())
			patch := client.RawPatch(types.ApplyPatchType, body)
			return Must(client.New(config, client.Options{})).Patch(ctx, cart, patch, append(options, client.ForceOwnership)...)
		}
		refused := MatchError(ContainSubstring("target-version"))
		for _, manager := range []client.FieldOwner{"kustomize-controller", "argocd-controller"} {
			By("letting only a dry run of " + string(manager) + " through")
			Expect(applyAs("tenants", manager, client.DryRunAll)).To(Succeed())
			Expect(applyAs("tenants", manager)).To(refused)
		}
		Expect(applyAs("tenants", client.FieldOwner("kubectl"), client.DryRunAll)).To(refused)
		for _, group := range []string{"system:masters", "kubeadm:cluster-admins"} {
			By("letting " + group + " through")
			Expect(applyAs(group, client.FieldOwner("kubectl"), client.DryRunAll)).To(Succeed())
		}
		Expect(cluster.String(s.live("cart"), "spec", "version")).To(Equal("7.2.8"))

		By("taking the administrators from the chart's value")
		rendered := func(administrators string) string {
			return Must(env.WithHelm(ctx, "helm", "template", harness.ChartDir(), "--show-only", "templates/admission.yaml",
				"--set", "function.package=registry.example.org/maintenance:v1", "--set-json", "admission.administrators="+administrators,
				"--set-json", `admission.versions=[{"name": "redis", "apiGroup": "db.example.org", "resource": "redises", "field": "spec.version"}]`))
		}
		Must(env.PipeToKubectl(ctx, shipped("admission/version.yaml"), "delete", "-f", "-"))
		applyForSpec(rendered(`["oidc:Platform: \"A\" team's"]`))
		Eventually(applyAs).WithArguments("kubeadm:cluster-admins", client.FieldOwner("kubectl"), client.DryRunAll).Should(refused)
		Eventually(applyAs).WithArguments(`oidc:Platform: "A" team's`, client.FieldOwner("kubectl"), client.DryRunAll).Should(Succeed())
		s.run()
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
	})
})
