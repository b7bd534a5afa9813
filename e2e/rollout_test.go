package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func offering(versions ...string) string {
	return "version: {fieldPath: spec.version, source: {list: [{version: " + strings.Join(versions, "}, {version: ") + "}]}}\n"
}

var _ = Describe("A rollout", Label("rollout"), func() {
	It("keeps 95 of 100 back when one of the first 5 fails, until someone resumes", func(ctx SpecContext) {
		s := newScene("waves", widgetPolicy+`
rollout: {maxConcurrent: 100%, waves: [{name: canary, size: 5}, {name: early, size: 25%}, {name: rest, approval: true}]}
suspend: true`)
		s.set(`verify: {stableFor: 0s, timeout: 2s, checks: [{name: fits, expression: "!has(instance.spec.breaksOn) || instance.spec.breaksOn != instance.spec.version"}]}`)
		s.addWidgets(100)
		s.run(ticksOnly)
		Eventually(s.records).Should(HaveLen(100))
		waves := map[string][]string{}
		for name, record := range s.records() {
			waves[record.Status.Wave] = append(waves[record.Status.Wave], name)
		}
		Expect(waves).To(And(HaveKeyWithValue("canary", HaveLen(5)), HaveKeyWithValue("early", HaveLen(25)), HaveKeyWithValue("rest", HaveLen(70))))
		victim := waves["canary"][0]
		Expect(env.Patch(ctx, s.newWidget(s.name, victim), `{"spec": {"breaksOn": "7.2.10"}}`)).To(Succeed())
		s.edit("suspend: null")

		Eventually(s.status(victim)).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack))
		Expect(s.status(victim)().History[0].Message).To(ContainSubstring(`check "fits"`))
		Eventually(s.fleet).Should(HaveField("Reasons", HaveKeyWithValue(v1alpha1.ReasonRolloutHalted, int32(95))))
		Consistently(func() int { return s.upgradedWidgets() }).Should(Equal(4))

		cli("rollout", "resume", s.name, "7.2.10")
		Eventually(s.fleet).Should(HaveField("Reasons", HaveKeyWithValue(v1alpha1.ReasonApprovalNeeded, int32(70))))
		Expect(s.upgradedWidgets()).To(Equal(29))
		cli("rollout", "halt", s.name, "--reason", "lunch")
		cli("rollout", "approve", s.name, "7.2.10")
		Eventually(s.status(waves["rest"][0])).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolloutHalted), say("was halted by"), Not(say("lunch"))))
		cli("rollout", "resume", s.name)
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(99)))

		Expect(env.Patch(ctx, s.newWidget(s.name, victim), `{"spec": {"breaksOn": null}}`)).To(Succeed())
		cli("rollout", "retry", s.name, s.name+"/"+victim)
		Eventually(s.status(victim)).Should(beUpToDateOn("7.2.10"))
		Eventually(func() (string, error) { return env.CLI(ctx, "promote", s.name) }).Should(ContainSubstring("upTo:\n    - 7.2.10"))
	})

	It("rolls back a broken version, does not try it again, and tries the next", func() {
		s := newScene("broken", offering("7.2.31")+"verify: {stableFor: 1s, timeout: 10s}")
		breakVersion("7.2.31")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		cli("rollout", "resume", s.name, "7.2.31")
		Consistently(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack))
		s.edit(offering("7.2.31", "7.2.32"))
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.32"))
	})

	It("fails, with the backup and the command that restores it, when the old version is unhealthy too", func() {
		s := newScene("migrated", offering("7.2.41")+k8upWithStop+"verify: {stableFor: 1s, timeout: 10s}")
		breakVersion("7.2.41")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		env.Service.SetUnhealthy(s.namespace("cart"), "cart", true)
		name := env.K8up.Backups(s.namespace("cart"))[0].Name
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed))
		Expect(offered(s.explained("cart"), "maintenance restore")).To(
			Equal(fmt.Sprintf("kubectl maintenance restore %s %s --backup %s --confirm cart", s.name, s.key("cart"), name)))
	})

	It("never points at a revision that is gone", func(ctx SpecContext) {
		s := newScene("gone", "{version: null, revision: {}, verify: {stableFor: 1s, timeout: 10s}}")
		old := Must(env.Service.PublishRevisionOf(ctx, s.name, demoservice.Redis, nil, false))
		s.add(demoservice.Instance{Name: "cart", Composition: s.name})
		broken := Must(env.Service.PublishRevisionOf(ctx, s.name, demoservice.Redis, nil, true))
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		Expect(env.Client.Delete(ctx, cluster.Update(cluster.CompositionRevision, "", old, "", ""))).To(Succeed())
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseFailed), say(old+" no longer exists")))
		Expect(cluster.Machinery(s.live("cart"), "compositionRevisionRef", "name")).To(Equal(broken))
	})

	It("waits for composed resources and for the smoke test", func() {
		s := newScene("evidence", `
verify:
  stableFor: 0s
  composed: [{apiVersion: infra.example.org/v1, kind: Server}]
  smokeTest: {spec: {template: {spec: {containers: [{name: ping, image: "redis:${target.version}"}]}}}}`)
		s.add(named("cart")...)
		// There is no kubelet here, so the test plays the Job controller.
		passSmokeTest := func(image string, phase v1alpha1.Phase) {
			GinkgoHelper()
			unfinished := func() []cluster.Object {
				return slices.DeleteFunc(list(cluster.Job, client.InNamespace(s.namespace("cart"))), func(job cluster.Object) bool { return cluster.Int(&job, "status", "succeeded") > 0 })
			}
			Eventually(unfinished).Should(HaveLen(1))
			Expect(unfinished()[0].MarshalJSON()).To(ContainSubstring(`"image":"` + image + `"`))
			Consistently(s.status("cart")).Should(beIn(phase))
			completeJob(&unfinished()[0])
		}
		env.Service.SetComposedSynced(s.namespace("cart"), "cart", false)
		s.run()
		passSmokeTest("redis:7.2.8", v1alpha1.PhaseBackingUp)
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseApplying), say(`composed Server "cart-`), say("Synced is False")))
		s.expectUntouched("cart")
		env.Service.SetComposedSynced(s.namespace("cart"), "cart", true)

		passSmokeTest("redis:7.2.10", v1alpha1.PhaseVerifying)
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
	})

	It("rolls back on request all who took a target, outside the window, and halts it", func() {
		s := newScene("undo", "")
		s.add(named("a", "b")...)
		s.run()
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(2)))
		s.edit(fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
		Expect(cli("rollback", s.name, "--target", "7.2.10", "--reason", "slow", "--wait")).To(ContainSubstring("2 succeeded"))
		for _, name := range []string{"a", "b"} {
			Expect(cluster.String(s.live(name), "spec", "version")).To(Equal("7.2.8"))
			Eventually(s.status(name)).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack))
		}
		Expect(s.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	})

	DescribeTable("finishes the others when a tenth of the writes, and one namespace's records, are rejected", func(ctx SpecContext, name string, count int, flags ...string) {
		s := newScene(name, widgetPolicy+"rollout: {maxConcurrent: 50%}")
		locked := s.name + "-locked"
		apply("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", locked)
		s.addWidgets(count)
		Expect(env.Client.Create(ctx, s.newWidget(locked, "recordless"))).To(Succeed())
		applyForSpec(fmt.Sprintf(rejecting, s.name, locked))
		Eventually(func() error {
			return env.Client.Patch(ctx, s.newWidget(s.name, widgetName(0)), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"version": "0"}}`)), client.DryRunAll)
		}).Should(MatchError(ContainSubstring("not this one")))
		s.run(flags...)

		Eventually(s.fleet).WithTimeout(12 * time.Minute).Should(HaveField("Counts.UpToDate", BeEquivalentTo(count*9/10)))
		Expect(s.upgradedWidgets()).To(Equal(count * 9 / 10))
		for i := 0; i < count; i += 10 {
			Eventually(s.status(widgetName(i))).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWriteRejected), say("not this one")))
		}
		Expect(s.fleet().Rejected).To(ContainElement(HaveField("Instance", locked+"/recordless")))
	},
		Entry("of 200, with the tick alone", Label("slow"), "rejected", 200, ticksOnly),
		Entry("of 40, with the watches", Label("slow"), "rejected-watched", 40),
		Entry("of 200, with the watches", Label("slow"), "rejected-many", 200))
})

const rejecting = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [test.example.org], apiVersions: [v1], resources: [widgets], operations: [UPDATE]}
      - {apiGroups: [maintenance.fn.crossplane.io], apiVersions: [v1alpha1], resources: [maintenancerecords], operations: [CREATE]}
  validations:
    - message: not this one
      expression: "object.kind == 'Widget' ? !(request.namespace == '%[1]s' && request.name.endsWith('0')) : request.namespace != '%[2]s'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`
