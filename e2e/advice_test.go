package e2e_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// offered waits until a text offers a command that begins with some words, and returns that command.
func offered(text func() string, begins string) (command string) {
	GinkgoHelper()
	pattern := regexp.MustCompile("kubectl " + regexp.QuoteMeta(begins) + "[^;\n]*")
	Eventually(func() string {
		said := text()
		command = pattern.FindString(said)
		return said
	}).Should(MatchRegexp(pattern.String()))
	return command
}

// paste runs an offered command in a shell, exactly as it stands.
func paste(text func() string, begins string) string {
	GinkgoHelper()
	return Must(env.Paste(context.Background(), offered(text, begins)))
}

func (s *scene) message(instance string) func() string {
	return func() string { return s.status(instance)().Message }
}

func (s *scene) fleetMessage() string { return s.fleet().Message }

func (s *scene) explanation(instance string) func() string {
	return func() string { return cli("explain", s.name, s.key(instance)) }
}

// explained is what the platform team gets from the explain that an instance's record offers.
func (s *scene) explained(instance string) func() string {
	return func() string {
		command, err := harness.OfferedCommand(s.message(instance)(), "explain")
		if err != nil {
			return err.Error()
		}
		return Must(env.Paste(context.Background(), command))
	}
}

// refusal is what a command that must fail says.
func refusal(args ...string) func() string {
	GinkgoHelper()
	err := cliError(args...)
	Expect(err).To(HaveOccurred())
	return err.Error
}

var _ = Describe("The command that is offered", Label("advice"), func() {
	const quickFailure = "verify: {stableFor: 0s, timeout: 10s}\n"

	It("by explain ends each hold, one after another", func(ctx SpecContext) {
		s := newScene("unblock", fmt.Sprintf(`
{mode: Observe, suspend: true, schedule: {windows: [%q]}, verify: {stableFor: 0s},
 rollout: {halt: [{target: 7.2.10}], waves: [{name: all, approval: true}]}}`, harness.Window(48*time.Hour)))
		s.add(demoservice.Instance{Name: "cart", Annotations: map[string]string{v1alpha1.AnnotationSuspend: "true", v1alpha1.AnnotationWindow: "soon",
			v1alpha1.AnnotationTargetVersion: "9.9.9", v1alpha1.AnnotationTargetTime: "next-window"}})
		s.annotate("cart", "crossplane.io/paused", "true")
		s.run(ticksOnly)
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseSuspended))
		explanation := s.explanation("cart")
		ends := func(begins, hold string) {
			GinkgoHelper()
			Expect(explanation()).To(ContainSubstring(hold))
			paste(explanation, begins)
			Eventually(explanation).ShouldNot(ContainSubstring(hold))
		}
		annotate := "annotate redis.db.example.org cart -n " + s.namespace("cart") + " "
		ends(`patch maintenancepolicy unblock --type merge -p '{"spec":{"suspend"`, "has spec.suspend set")
		ends(annotate+"crossplane.io/paused", "paused is set")
		ends("maintenance resume", "suspended by annotation")
		ends(annotate+v1alpha1.AnnotationWindow, "the instance's own window")
		ends("maintenance request", "on request is refused")
		ends(`patch maintenancepolicy unblock --type merge -p '{"spec":{"mode"`, "mode: Observe")
		ends("maintenance rollout approve", "needs approval")

		By("editing the policy, as the comment beside the command says")
		Must(env.Paste(ctx, `KUBE_EDITOR='sed -i.old -e "/^    halt:/d" -e "/^    - target:/d"' `+offered(explanation, "edit")))
		cli("rollout", "halt", s.name, "7.2.10")
		ends("maintenance rollout resume", "halted by admin")
		s.expectUntouched("cart")
		paste(explanation, "maintenance hotfix")
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
	})

	It("by explain takes a version that is too young, and tries a failed backup again", Label("slow"), func() {
		s := newScene("young", "backup: {k8up: {}, timeout: 10s}\n"+strings.Replace(offering("7.2.10"), "{", "{minimumAge: 30d, ", 1))
		s.add(named("cart")...)
		env.K8up.SetBehavior(s.namespace("cart"), standin.Behavior{Outcome: standin.Fail})
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonTooYoung))
		paste(s.explanation("cart"), "maintenance hotfix")
		Eventually(s.status("cart")).Should(And(haveOutcomes(v1alpha1.OutcomeBackupFailed), HaveField("Setback", BeNil())))
		s.edit(offering("7.2.10"))
		Eventually(s.status("cart")).Should(And(haveOutcomes(v1alpha1.OutcomeBackupFailed, v1alpha1.OutcomeBackupFailed),
			beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonBackupFailed)))
		env.K8up.Release(s.namespace("cart"))
		paste(s.explanation("cart"), "maintenance rollout retry")
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
	})

	It("for a wave, a soak that fails, a block and a revert does what its message says", Label("slow"), func() {
		s := newScene("soaked", `
rollout: {waves: [{name: canary, selector: {matchLabels: {env: test}}, soak: 1h, approval: true}, {name: rest}]}
verify: {stableFor: 0s, checks: [{name: fast, expression: "!has(instance.metadata.labels.slow) || instance.spec.version == '7.2.8'"}]}`)
		s.add(demoservice.Instance{Name: "canary", Labels: map[string]string{"env": "test"}}, demoservice.Instance{Name: "prod"})
		s.run()
		paste(s.explained("canary"), "maintenance rollout approve")
		Eventually(s.status("canary")).Should(beUpToDateOn("7.2.10"))

		s.patch("canary", "metadata: {labels: {slow: 'yes'}}")
		Eventually(s.explanation("prod")).Should(MatchRegexp(
			`(?s)check "fast" is false\. It still runs on 1 instance.*\nTo see how.*\nTo roll back.*\nTo send it on`))
		paste(s.explained("prod"), "maintenance rollback")
		Eventually(s.status("canary")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack), HaveField("Version.Current", "7.2.8")))
		s.expectUntouched("prod")

		s.patch("canary", "metadata: {labels: {slow: null}}")
		s.edit("rollout: {maxConcurrent: 1}")
		paste(s.explained("prod"), "maintenance rollout resume")
		Eventually(s.status("prod")).Should(beUpToDateOn("7.2.10"))
		paste(s.explained("canary"), "maintenance rollout retry")
		Eventually(s.status("canary")).Should(beUpToDateOn("7.2.10"))

		s.patch("prod", "spec: {version: 7.2.8}")
		Eventually(s.status("prod")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonReverted))
		Eventually(s.status("prod")).Should(say("halted"))
		paste(s.explained("prod"), "maintenance rollout resume")
		paste(s.explained("prod"), "maintenance rollout retry")
		Eventually(s.status("prod")).Should(beUpToDateOn("7.2.10"))
	})

	It("for an instance that was suspended while it failed clears the way, and then rolls it back", func(ctx SpecContext) {
		s := newScene("stranded", offering("7.2.61")+quickFailure)
		breakVersion("7.2.61")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		s.annotate("cart", v1alpha1.AnnotationSuspend, "true")
		rollback := offered(s.explained("cart"), "maintenance rollback")

		By("failing with --wait while it covers nobody")
		_, err := env.Paste(ctx, rollback+" --wait --name early")
		Expect(err).To(MatchError(ContainSubstring("warning: request early covers no instance")))
		paste(err.Error, "maintenance cancel")
		paste(s.message("cart"), "maintenance resume")
		Consistently(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed))

		Must(env.Paste(ctx, rollback))
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack), HaveField("Version.Current", "7.2.8")))
	})

	It("after a failed rollback restores, also when the safety backup or the restore itself has failed", Label("slow"), func() {
		s := newScene("mended", offering("7.2.62")+strings.Replace(k8upWithStop, "backup: {", "backup: {timeout: 15s, ", 1)+quickFailure)
		namespace := s.namespace("cart")
		breakVersion("7.2.62")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		env.Service.SetUnhealthy(namespace, "cart", true)
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed))
		Expect(s.explanation("cart")()).To(And(ContainSubstring("To restore backup"), ContainSubstring("To go forward"), Not(ContainSubstring("rollout retry"))))

		env.K8up.SetBehavior(namespace, standin.Behavior{Outcome: standin.Fail})
		paste(s.explained("cart"), "maintenance restore")
		Eventually(s.explained("cart")).Should(ContainSubstring("without the safety backup"))
		paste(s.explained("cart"), "maintenance restore")
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))

		env.K8up.Release(namespace)
		env.Service.SetUnhealthy(namespace, "cart", false)
		paste(s.explained("cart"), "maintenance restore")
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonVerificationFailed))
		backups := env.K8up.Backups(namespace)
		Expect(env.K8up.Restores(namespace)).To(And(HaveLen(2), HaveEach(HaveField("Snapshot", backups[0].Snapshot))))
		Expect(cli("history", s.name)).To(MatchRegexp("restore of %s +Succeeded .* %s", backups[0].Name, backups[len(backups)-1].Name))
	})

	It("after a failed rollback takes a real Redis forward to the version that can read its file", Label("real", "slow"), func(ctx SpecContext) {
		s, cart := redisThatCannotRollBack("real-forward")
		Expect(s.status("cart")()).To(haveQuoted("Can't handle RDB format version 12"))
		cli("rollout", "retry", s.name, s.key("cart"))
		Consistently(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed))

		By("failing the smoke test again, and staying on the version that runs")
		paste(s.explanation("cart"), "maintenance hotfix")
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonVerificationFailed), say("already down on 7.2.11")))
		cart.expectWholeOn("7.4.7")

		By("taking a person's word once the tenant's function is mended")
		Expect(cart.StoreFunction(ctx, database.Portable)).To(Succeed())
		paste(s.explanation("cart"), "maintenance rollout retry")
		Eventually(s.status("cart")).Should(beUpToDateOn("7.4.7"))
	})

	It("after a lost fleet or record lets the rollout go on, and a restore under new UIDs loses nothing", func(ctx SpecContext) {
		s := newScene("lost", offering("7.2.63")+"rollout: {maxConcurrent: 1}\n"+quickFailure)
		breakVersion("7.2.63")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack))
		env.Service.Repair("7.2.63")
		s.add(named("other")...)
		Eventually(s.status("other")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolloutHalted))

		By("restoring the instance and its record under new UIDs")
		Expect(env.Unmaintain(ctx, s.name)).To(Succeed())
		record := list(cluster.Record, client.InNamespace(s.namespace("cart")))[0]
		objects := []*cluster.Object{s.live("cart"), &record}
		for _, o := range objects {
			Expect(client.IgnoreNotFound(env.Client.Delete(ctx, o.DeepCopy()))).To(Succeed())
			Eventually(func() []cluster.Object { return list(cluster.TypeOf(o), client.InNamespace(o.GetNamespace())) }).Should(BeEmpty())
		}
		for _, o := range objects {
			o.SetUID("")
			o.SetResourceVersion("")
			o.SetOwnerReferences(nil)
			o.SetManagedFields(nil)
			Expect(env.Client.Create(ctx, o)).To(Succeed())
		}
		s.run()
		Eventually(func() types.UID { return s.records()["cart"].Spec.Instance.UID }).Should(Equal(s.live("cart").GetUID()))
		Expect(s.status("cart")()).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Blocked", HaveLen(1))))

		By("deleting the fleet, and then the record")
		Expect(env.Client.Delete(ctx, cluster.Update(cluster.Fleet, "", s.name, "", ""))).To(Succeed())
		Eventually(s.fleet).Should(HaveField("Reason", v1alpha1.ReasonStateLost))
		resumed := paste(s.fleetMessage, "maintenance rollout resume")
		Expect(resumed).To(MatchRegexp("Lifted: The fleet .*\n +Still in force: 7.2.63 is halted"))
		Expect(env.Client.Delete(ctx, &record)).To(Succeed())
		Eventually(s.status("cart")).Should(HaveField("UnknownStamp", Not(BeNil())))
		s.expectUntouched("other")

		paste(func() string { return resumed }, "maintenance rollout resume")
		Eventually(s.status("other")).Should(beUpToDateOn("7.2.63"))
		Expect(s.status("cart")()).To(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonStateLost))
		paste(s.explained("cart"), "maintenance rollout retry")
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.63"))
	})

	It("for a halt of two policies stops every policy, at once and before its first tick", func() {
		one, two := newScene("stop-one", ""), newScene("stop-two", "")
		one.add(named("cart")...)
		one.runWithoutTicks(ticksOnly)
		two.runWithoutTicks(ticksOnly)
		paste(refusal("rollout", "halt", one.name, two.name), "maintenance rollout halt")
		for _, s := range []*scene{one, two} {
			Expect(cli("status", s.name)).To(ContainSubstring("the whole policy " + s.name + " was halted by admin"))
		}
		one.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolloutHalted))

		By("lifting it again")
		cli("rollout", "halt", one.name, "7.2.10")
		paste(refusal("rollout", "resume", one.name, "7.2.10"), "maintenance rollout resume")
		Expect(cli("status", one.name)).To(And(ContainSubstring("7.2.10 was halted by admin"), Not(ContainSubstring("the whole policy"))))
		paste(refusal("rollout", "resume", one.name, two.name), "maintenance rollout resume")
		Expect(cli("status", two.name)).NotTo(ContainSubstring("halted"))
		Expect(cli("status", one.name)).To(ContainSubstring("7.2.10 was halted by admin"))

		By("refusing a word that is no version")
		paste(refusal("rollout", "halt", two.name, "everything"), "maintenance rollout halt")
		Expect(cli("status", two.name)).To(ContainSubstring("the whole policy"))
		cli("rollout", "halt", "--all")
		cli("rollout", "resume", "--all")
		Expect(cli("status", two.name)).To(ContainSubstring("the whole policy"), "a halt from before stays")
		one.expectUntouched("cart")
	})

	It("for a pipeline that no longer fits its policy leads to the commands that mend it", func(ctx SpecContext) {
		s := newScene("outgrown", "suspend: true")
		s.add(named("cart")...)
		s.run(ticksOnly)
		s.edit("{suspend: null, backup: {k8up: {}}}")
		findings, _ := env.Paste(ctx, offered(s.fleetMessage, "maintenance doctor"))
		// These Operations were made with flags, which only their owner knows.
		Expect(findings).To(ContainSubstring("apply what init prints for the policy, with the flags"))
		Must(env.Paste(ctx, regexp.MustCompile(`kubectl [^\n]*maintenance role[^\n]*`).FindString(findings)))
		s.run(ticksOnly)
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
	})
})
