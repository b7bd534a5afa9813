package e2e_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// doctor is for Eventually.
func doctor(policy string, flags ...string) func() string {
	return func() string {
		out, err := env.CLI(context.Background(), append([]string{"doctor", policy}, flags...)...)
		if out == "" {
			Expect(err).NotTo(HaveOccurred())
		}
		return out
	}
}

// commandFor waits for doctor to find a problem, and returns the command that it prints with it.
func commandFor(policy, problem string, flags ...string) (command string) {
	GinkgoHelper()
	finding := regexp.MustCompile(regexp.QuoteMeta(problem) + `.*\n  cure: .*\n  run: (.*)\n`)
	Eventually(func(g Gomega) {
		out := doctor(policy, flags...)()
		g.Expect(out).To(MatchRegexp(finding.String()))
		command = finding.FindStringSubmatch(out)[1]
	}).Should(Succeed())
	return command
}

// followCure pastes the command that doctor prints for a problem, and expects the problem to go.
func followCure(policy, problem string, flags ...string) {
	GinkgoHelper()
	Must(env.Paste(context.Background(), commandFor(policy, problem, flags...)))
	Eventually(doctor(policy)).ShouldNot(ContainSubstring(problem))
}

func (s *scene) cron() *opsv1alpha1.CronOperation {
	GinkgoHelper()
	cron := &opsv1alpha1.CronOperation{}
	Expect(env.Client.Get(context.Background(), client.ObjectKey{Name: pipeline.TickName(s.name)}, cron)).To(Succeed())
	return cron
}

func (s *scene) instancesWatch() *opsv1alpha1.WatchOperation {
	GinkgoHelper()
	watch := &opsv1alpha1.WatchOperation{}
	Expect(env.Client.Get(context.Background(), client.ObjectKey{Name: names.Operation(s.name, "instances")}, watch)).To(Succeed())
	return watch
}

// expectTick waits for an Operation of the CronOperation to succeed, from now on.
func (s *scene) expectTick() {
	GinkgoHelper()
	since := time.Now().Truncate(time.Second)
	Eventually(s.cron).Should(HaveField("Status.LastSuccessfulTime", HaveValue(HaveField("Time", BeTemporally(">=", since)))))
}

// failOperation makes an Operation that fails at once, with the labels given, and waits until it has.
func failOperation(name, labels string) {
	GinkgoHelper()
	applyForSpec(fmt.Sprintf(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: %s, labels: {%s}},
  spec: {mode: Pipeline, retryLimit: 1, pipeline: [{step: no-input, functionRef: {name: function-maintenance}}]}}`, name, labels))
	finished(name)
}

var _ = Describe("Doctor", Label("install"), func() {
	// The first tick of this schedule comes after the spec.
	const idle = "@every 4m"

	It("prints the init that starts a policy, for the cluster that it examined", func() {
		s := newScene("cure-unrun", "")
		apply("%s", s.policy())
		Expect(commandFor(s.name, "no CronOperation runs it", "--context", "function-maintenance")).To(
			MatchRegexp(`^kubectl --context=function-maintenance get .* \| kubectl --context=function-maintenance apply -f -$`))
		followCure(s.name, "no CronOperation runs it", "--context", "function-maintenance")
		Expect(s.cron().Spec.Schedule).To(Equal("@every 1m"))
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
	})

	It("prints the init that mends a tick, which keeps what spec.operations asks for", func() {
		s := newScene("cure-flags", "operations: {schedule: '@every 20s', watchLabels: {env: prod}}")
		s.run("--schedule", "@every 20s")
		s.edit("related: [{name: limits, apiVersion: v1, kind: LimitRange}]")
		followCure(s.name, "it was not made for a policy that reads LimitRange")
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
		Expect(s.cron().Spec.Schedule).To(Equal("@every 20s"))
		Expect(s.instancesWatch().Spec.Watch.MatchLabels).To(HaveKeyWithValue("env", "prod"))
	})

	DescribeTable("replaces a watch, so that it follows the policy's instances", func(ctx SpecContext, name, before, problem string) {
		const operations = "operations: {schedule: '" + idle + "', watchLabels: {}}"
		s := newScene(name, widgetPolicy)
		s.set(operations)
		Expect(env.Maintain(ctx, fmt.Sprintf(`{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: %s},
  spec: {instances: %s, schedule: {always: true}, revision: {}, %s}}`, v1alpha1.APIVersion, name, before, operations),
			"--schedule", idle)).To(Succeed())
		Eventually(func() string { return string(s.instancesWatch().GetCondition("Watching").Status) }).Should(Equal("True"))
		apply("%s", s.policy())
		followCure(s.name, problem)
		s.tick()
		s.addWidgets(1)
		Eventually(s.records).Should(HaveKey(widgetName(0)))
	},
		Entry("after a change of the selector", "cure-labels",
			"{apiVersion: test.example.org/v1, kind: Widget, selector: {matchLabels: {scene: former}}}", "it watches other instances"),
		Entry("after a change of the kind", "cure-kind",
			"{apiVersion: db.example.org/v1, kind: Redis, selector: {matchLabels: {scene: cure-kind}}}", `it watches "Redis"`))

	It("prints a patch for each setting that would stall a tick or drop changes", func(ctx SpecContext) {
		s := newScene("cure-spec", "")
		s.run("--schedule", "@every 8760h")
		Expect(env.Patch(ctx, s.cron(), `{"spec": {"startingDeadlineSeconds": 60, "concurrencyPolicy": "Allow"}}`)).To(Succeed())
		Expect(env.Patch(ctx, s.instancesWatch(), `{"spec": {"concurrencyPolicy": "Forbid"}}`)).To(Succeed())
		for _, problem := range []string{"after one missed startingDeadlineSeconds", "its ticks can pile up", "it drops the changes", "are too rare"} {
			followCure(s.name, problem)
		}
		for schedule, problem := range map[string]string{"often": "is not a schedule", "* * * * *": "a schedule in cron syntax can stall"} {
			Expect(env.Patch(ctx, s.cron(), fmt.Sprintf(`{"spec": {"schedule": %q}}`, schedule))).To(Succeed())
			followCure(s.name, problem)
		}
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
	})

	It("starts a paused tick again", func(ctx SpecContext) {
		s := newScene("cure-paused", "")
		s.run(ticksOnly)
		Expect(env.Patch(ctx, s.cron(), `{"metadata": {"annotations": {"crossplane.io/paused": "true"}}}`)).To(Succeed())
		Eventually(func() string { return string(s.cron().GetCondition("Scheduling").Status) }).Should(Equal("False"))
		followCure(s.name, "it is paused")
		s.expectTick()
	})

	// A clock that is behind gives an Operation a time of creation before the time in its name. So does creating it early.
	DescribeTable("frees a tick whose next Operation already exists", func(ctx SpecContext, name, schedule, cure string) {
		s := newScene(name, "")
		// The Operation must be created before the next minute, but less than a whole minute before.
		if pipeline.IsCronLine(schedule) {
			Eventually(func() int { return time.Now().Second() }).Should(And(BeNumerically(">", 0), BeNumerically("<", 20)))
		}
		s.run(ticksOnly, "--schedule", "@every 8760h")
		cron, labels := s.cron(), ""
		if pipeline.IsCronLine(schedule) {
			labels = pipeline.LabelCronOperation + ": " + cron.Name
		}
		failOperation(fmt.Sprintf("%s-%d", cron.Name, Must(pipeline.NextTick(schedule, cron.CreationTimestamp.Time)).Unix()), labels)
		Expect(env.Patch(ctx, s.cron(), fmt.Sprintf(`{"spec": {"schedule": %q}}`, schedule))).To(Succeed())

		Expect(commandFor(s.name, "which already exists")).To(ContainSubstring(cure))
		Expect(s.cron().Status.LastSuccessfulTime).To(BeNil())
		followCure(s.name, "which already exists")
		Eventually(s.cron).ShouldNot(HaveField("Status.LastSuccessfulTime", BeNil()))
	},
		Entry("by deleting it", "cure-taken", "@every 2s", "delete operation"),
		Entry("by leaving cron syntax", Label("slow"), "cure-cron", "* * * * *", "@every 1m"))

	It("finds a stalled tick, shows its Events, and deletes the Operation that blocks it", func(ctx SpecContext) {
		s := newScene("cure-stalled", "")
		s.run(ticksOnly, "--schedule", "@every 8760h")
		longAgo := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
		failOperation("stuck", pipeline.LabelCronOperation+": "+s.cron().Name)
		// The CronOperation goes by the reason. The status keeps Crossplane from working on the Operation.
		running := func(since string) {
			setStatus(cluster.Update(cluster.Operation, "", "stuck", "", ""),
				fmt.Sprintf(`{conditions: [{type: Succeeded, status: "False", reason: PipelineRunning, lastTransitionTime: %q}]}`, since))
		}
		running(time.Now().UTC().Format(time.RFC3339))
		Expect(env.Patch(ctx, s.cron(), `{"spec": {"failedHistoryLimit": 2}}`)).To(Succeed())
		Eventually(s.cron).Should(HaveField("Status.RunningOperationRefs", HaveLen(1)))
		Expect(env.Patch(ctx, s.cron(), `{"spec": {"schedule": "@every 1s"}}`)).To(Succeed())
		cronKind := v1alpha1.TypeRef{APIVersion: cluster.Operation.APIVersion, Kind: "CronOperation"}
		setStatus(cluster.Update(cronKind, "", s.cron().Name, "", ""), fmt.Sprintf("{lastSuccessfulTime: %q}", longAgo))

		Expect(env.Paste(ctx, commandFor(s.name, "it has stalled"))).To(MatchRegexp(`operation/stuck .*the step's input`))

		running(longAgo)
		Expect(commandFor(s.name, "it has stalled")).To(Equal("kubectl delete operation stuck"))
		followCure(s.name, "it has stalled")
		s.expectTick()
	})

	It("shows why a function is unhealthy", func(ctx SpecContext) {
		s := newScene("cure-function", "")
		s.run(ticksOnly, "--schedule", idle, "--function", "function-ill")
		// It is paused and may not be pulled, so Crossplane fetches nothing.
		applyForSpec(`{apiVersion: pkg.crossplane.io/v1, kind: FunctionRevision,
  metadata: {name: function-ill-1, labels: {pkg.crossplane.io/package: function-ill}, annotations: {crossplane.io/paused: "true"}},
  spec: {desiredState: Active, revision: 1, image: "127.0.0.1/function-ill:v1", packagePullPolicy: Never}}`)
		revision := cluster.Update(v1alpha1.TypeRef{APIVersion: "pkg.crossplane.io/v1", Kind: "FunctionRevision"}, "", "function-ill-1", "", "")
		setStatus(revision, `{conditions: [{type: RevisionHealthy, status: "False", reason: Unhealthy, message: the cause, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
		Expect(env.Paste(ctx, commandFor(s.name, "RevisionHealthy is False"))).To(ContainSubstring("the cause"))
	})

	It("finds a package that cannot be fetched, while the old one still runs", Label("first-policy"), func(ctx SpecContext) {
		const name = "function-stale"
		Expect(env.InstallFunction(ctx, name, fnv1.UnimplementedFunctionRunnerServiceServer{})).To(Succeed())
		function := cluster.Update(v1alpha1.TypeRef{APIVersion: "pkg.crossplane.io/v1", Kind: "Function"}, "", name, "", "")
		DeferCleanup(func(ctx SpecContext) { Expect(env.Client.Delete(ctx, function)).To(Succeed()) })
		s := newScene("cure-package", "")
		s.run(ticksOnly, "--schedule", idle, "--function", name)
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))

		Expect(env.Client.Get(ctx, client.ObjectKeyFromObject(function), function)).To(Succeed())
		old := cluster.String(function, "spec", "package")
		Expect(env.Patch(ctx, function, fmt.Sprintf(`{"spec": {"package": %q}}`, old+"-never-pushed"))).To(Succeed())
		Eventually(doctor(s.name)).Should(And(MatchRegexp(`-never-pushed" cannot be fetched: .*MANIFEST_UNKNOWN`),
			ContainSubstring(fmt.Sprintf("the active revision is still that of %q", old)), ContainSubstring("cure: push the package")))
	})

	It("finds the reason on a fleet, until its cause is mended", Label("first-policy"), func(ctx SpecContext) {
		s := newScene("cure-fleet", fmt.Sprintf("{mode: Observe, version: {fieldPath: spec.version, source: {helm: {url: %q, chart: redis}}}}", serve("no index")))
		s.add(named("cart")...)
		s.run(ticksOnly)
		Expect(env.Paste(ctx, commandFor(s.name, "MaintenanceFleet cure-fleet: SourceUnavailable"))).To(ContainSubstring("cure-fleet"))
		s.edit(upTo("7.2.10"))
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
	})

	It("finds a watch that would exceed Crossplane's memory, and deletes it", func() {
		s := newScene("cure-memory", widgetPolicy)
		s.addWidgets(10)
		s.run("--schedule", idle)
		applyForSpec(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: crossplane-system, name: crossplane, labels: {app: crossplane}},
  spec: {selector: {matchLabels: {app: crossplane}}, template: {metadata: {labels: {app: crossplane}},
    spec: {containers: [{name: crossplane, image: crossplane, args: [core, start, --enable-operations], resources: {limits: {memory: 98Mi}}}]}}}}`)
		followCure(s.name, "but its limit is 98 MiB")
		Expect(doctor(s.name)()).To(HavePrefix("Nothing found"))
	})

	It("finds a Crossplane that is too old", func() {
		applyForSpec(`{apiVersion: apps/v1, kind: Deployment,
  metadata: {namespace: crossplane-system, name: crossplane, labels: {app: crossplane}},
  spec: {selector: {matchLabels: {app: crossplane}}, template: {metadata: {labels: {app: crossplane}},
    spec: {containers: [{name: crossplane, image: "crossplane:v2.0.2", args: [core, start, --enable-operations]}]}}}}`)
		Expect(doctor("")()).To(ContainSubstring("Deployment crossplane: its image is of Crossplane v2.0.2, which is too old"))
	})

	It("finds instances without a K8up Schedule, and each check that no instance passes", func(ctx SpecContext) {
		const checks = `verify: {checks: [{name: running, expression: "instance.status.%s == target.version"},
  {name: some, expression: "instance.metadata.name == 'a'"}, {name: scaled, expression: "instance.status.replicas == %d"}]}`
		s := newScene("cure-instances", "{mode: Observe, backup: {k8up: {}}}")
		s.set(fmt.Sprintf(checks, "verison", 3)) //nolint:misspell // The typo is what doctor must find.
		s.add(named("a", "b")...)
		Expect(env.Client.Delete(ctx, cluster.Update(policy.K8upSchedule, s.namespace("b"), "backup", "", ""))).To(Succeed())
		s.run(ticksOnly, "--schedule", idle)
		Expect(cliError("doctor", s.name)).To(MatchError(ContainSubstring("3 findings")))
		Expect(doctor(s.name)()).To(And(
			ContainSubstring("1 instance cannot be backed up"), ContainSubstring("namespace "+s.namespace("b")+" has no K8up Schedule"),
			ContainSubstring(`the check "running" passes on no healthy instance`), ContainSubstring(`the check "scaled" passes on no healthy instance`)))

		Expect(env.K8up.CreateSchedule(ctx, s.namespace("b"), "b")).To(Succeed())
		s.edit(fmt.Sprintf(checks, "version", 1))
		Expect(cli("doctor", s.name)).To(And(HavePrefix("Nothing found but 1 warning"), ContainSubstring("takes backups but cannot restore them")))
	})

	// Argo CD does not run here. The Application is of a CRD that accepts anything.
	DescribeTable("adds an ignore rule to an Argo CD Application", func(ctx SpecContext, name, spec string) {
		apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: applications.argoproj.io},
  spec: {group: argoproj.io, scope: Namespaced, names: {kind: Application, plural: applications}, versions: [
    {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		s := newScene(name, widgetPolicy)
		applyForSpec(fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: %[1]s, name: %[1]s}, spec: %s}", name, spec))
		w := s.newWidget(name, "cart")
		w.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": name + ":test.example.org/Widget:" + name + "/cart"})
		Expect(env.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(w), client.FieldOwner("argocd-controller"))).To(Succeed())
		s.run(ticksOnly, "--schedule", idle)
		command := commandFor(s.name, "Git sets spec.version")
		followCure(s.name, "Git sets spec.version")
		if !strings.Contains(spec, "ignoreDifferences") {
			Expect(env.Paste(ctx, command)).Error().To(HaveOccurred(), "a command that makes the list must not replace rules that came since")
		}
	},
		Entry("that has none", "cure-argo", "{project: default}"),
		Entry("that has other rules and options", "cure-argo-more",
			"{ignoreDifferences: [{kind: Service, jsonPointers: [/spec/type]}], syncPolicy: {syncOptions: [ServerSideApply=true]}}"))
})
