package e2e_test

import (
	"fmt"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

var _ = Describe("A hotfix", Label("hotfix"), func() {
	closed := func(name, spec string) *scene {
		s := newScene(name, fmt.Sprintf(`
schedule: {windows: [%q]}
version:
  fieldPath: spec.version
  minimumAge: 30d
  source: {list: [{version: 7.2.11}, {version: 7.2.12}, {version: 7.2.11-alpine}, {version: 7.4.6}]}`, harness.Window(48*time.Hour)))
		s.set(spec)
		return s
	}

	It("from Git covers each release line and variant, says who is left out, and does nothing a second time", func(ctx SpecContext) {
		s := closed("git", "{backup: {k8up: {}}, rollout: {maxConcurrent: 1}}")
		s.add(demoservice.Instance{Name: "plain"}, demoservice.Instance{Name: "alpine", Version: "7.2.8-alpine"},
			demoservice.Instance{Name: "newer", Version: "7.4.1"}, demoservice.Instance{Name: "ahead", Version: "7.2.12"},
			demoservice.Instance{Name: "old", Version: "6.2.1"}, demoservice.Instance{Name: "paused"},
			demoservice.Instance{Name: "suspended", Annotations: map[string]string{v1alpha1.AnnotationSuspend: "true"}})
		s.annotate("paused", "crossplane.io/paused", "true")
		s.runWithoutTicks(ticksOnly)
		s.tick()

		operation := cli("hotfix", s.name, "--name", "fix", "--version", "7.2.11,7.4.6", "--reason", "heap overflow",
			"--skip", "Window,MinimumAge", "--concurrency", "3", "-o", "yaml")
		name := names.Operation(s.name, "request-fix")
		apply("%s", operation)
		out, _ := report.OutputOf(finished(name))
		Expect(out.Request).To(And(HaveField("State", report.Stored), HaveField("Covered", 3), HaveField("LeftOut", 4)))
		Expect(out.Request.LeftOutInstances).To(ConsistOf(
			And(HaveField("Instance", s.key("ahead")), HaveField("Why", ContainSubstring("not higher"))),
			And(HaveField("Instance", s.key("old")), HaveField("Why", ContainSubstring("allow"))),
			And(HaveField("Instance", s.key("paused")), HaveField("Why", ContainSubstring("Paused"))),
			And(HaveField("Instance", s.key("suspended")), HaveField("Why", ContainSubstring("Suspended")))))

		By("storing its first grants, which the next tick starts")
		Expect(s.fleet().Slots).To(HaveLen(3))
		s.tick()
		Expect(s.fleet().Counts.InFlight).To(BeEquivalentTo(3))
		for instance, version := range map[string]string{"plain": "7.2.11", "alpine": "7.2.11-alpine", "newer": "7.4.6"} {
			s.tickUntil(instance, And(haveOutcomes(v1alpha1.OutcomeSucceeded), HaveField("Version.Current", version)))
			Expect(s.status(instance)().History[0]).To(And(HaveField("Justification", "heap overflow"), HaveField("RequestedBy", "request/fix"),
				HaveField("SkippedGates", ConsistOf(v1alpha1.GateWindow, v1alpha1.GateMinimumAge)), HaveField("Backup", Not(BeNil()))))
		}
		s.expectUntouched("ahead", "old", "paused", "suspended")

		By("applying it again")
		s.tick()
		s.tick()
		before := s.versions()
		Expect(env.Client.Delete(ctx, finished(name))).To(Succeed())
		apply("%s", operation)
		out, _ = report.OutputOf(finished(name))
		Expect(out).To(And(HaveField("Request.State", report.AlreadyStored), HaveField("Writes", 0)))
		s.tick()
		Expect(s.versions()).To(Equal(before))
	})

	It("stores nothing on a dry run, or for a version that does not exist", func() {
		s := closed("nothing", "")
		s.add(named("cart")...)
		s.runWithoutTicks()
		s.tick()
		before := s.versions()
		Expect(cli("hotfix", s.name, "--version", "7.2.11", "--reason", "test", "--skip", "MinimumAge", "--dry-run")).To(
			And(ContainSubstring("1 covered"), ContainSubstring("WindowClosed")))
		Expect(cliError("hotfix", s.name, "--version", "7.2.99", "--reason", "test")).To(MatchError(ContainSubstring("does not list 7.2.99")))

		operation := cli("hotfix", s.name, "--name", "typo", "--version", "7.2.99", "--reason", "test", "-o", "yaml")
		apply("%s", strings.Replace(operation, "retryLimit: 6", "retryLimit: 1", 1))
		Expect(finished(names.Operation(s.name, "request-typo")).GetCondition(opsv1alpha1.TypeSucceeded).Status).To(Equal(corev1.ConditionFalse))
		Eventually(s.operationErrors).Should(ContainElement(ContainSubstring("does not list 7.2.99")))
		Expect(s.versions()).To(Equal(before))
	})

	It("can be cancelled", func() {
		s := closed("cancel", "{backup: {k8up: {}}, rollout: {maxConcurrent: 1}}")
		s.add(named("a", "b")...)
		for _, name := range []string{"a", "b"} {
			env.K8up.SetBehavior(s.namespace(name), standin.Behavior{Outcome: standin.Hang})
		}
		s.run()
		cli("hotfix", s.name, "--name", "fix", "--version", "7.2.11", "--reason", "test", "--skip", "Window,MinimumAge")
		Eventually(s.fleet).Should(HaveField("Counts.InFlight", int32(1)))
		cli("cancel", s.name, "fix")
		Eventually(s.fleet).Should(And(HaveField("Slots", BeEmpty()), HaveField("Counts.InFlight", int32(0))))
		env.K8up.Release(s.namespace("a"))
		env.K8up.Release(s.namespace("b"))
		Consistently(s.fleet).Should(HaveField("Slots", BeEmpty()))
		s.expectUntouched("a", "b")
	})

	It("moves a revision, and --wait tells success from failure", func(ctx SpecContext) {
		s := closed("waited", "{version: null, revision: {}, verify: {stableFor: 1s, timeout: 10s}}")
		Must(env.Service.PublishRevisionOf(ctx, s.name, demoservice.Redis, nil, false))
		s.add(demoservice.Instance{Name: "cart", Composition: s.name})
		good := Must(env.Service.PublishRevisionOf(ctx, s.name, demoservice.Redis, nil, false))
		broken := Must(env.Service.PublishRevisionOf(ctx, s.name, demoservice.Redis, nil, true))
		s.run()
		Expect(cli("hotfix", s.name, "--name", "good", "--revision", good, "--reason", "test", "--skip", "Window", "--wait")).To(ContainSubstring("#] 1/1  1 succeeded"))
		Expect(cliError("hotfix", s.name, "--name", "broken", "--revision", broken, "--reason", "test", "--skip", "Window", "--wait")).To(MatchError(ContainSubstring("1 failed")))
		Expect(cluster.Machinery(s.live("cart"), "compositionRevisionRef", "name")).To(Equal(good))
	})

	DescribeTable("is accepted by Crossplane as we ship it", func(ctx SpecContext, file string) {
		stream := shipped(file)
		if strings.HasSuffix(file, "/policy.yaml") {
			// These are the Operations that the chart makes of it, and its role.
			stream += "---\n" + Must(env.Init(ctx, stream))
		}
		for _, doc := range Must(files.Parse(file, []byte(stream))) {
			files.Resolve(doc.Object, nil)
			err := env.Client.Create(ctx, &cluster.Object{Object: doc.Object}, client.DryRunAll, client.FieldValidation("Strict"))
			// Another spec may have left the role. The API server finds that only after it has validated the object.
			Expect(client.IgnoreAlreadyExists(err)).To(Succeed())
		}
	}, Entry(nil, "requests/hotfix.yaml"), Entry(nil, "requests/rollback.yaml"), Entry(nil, "requests/restore.yaml"),
		Entry(nil, "examples/postgresql/policy.yaml"))
})
