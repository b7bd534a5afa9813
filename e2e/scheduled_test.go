package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const ticksOnly = "--watches=false"

var _ = Describe("Scheduled maintenance", Label("scheduled"), func() {
	It("finishes the backup before it writes the instance, and then writes nothing more", func() {
		s := newScene("first", "backup: {k8up: {namespace: instance.status.instanceNamespace}}")
		s.add(named("cart")...)
		namespace := s.namespace("cart")
		env.K8up.SetBehavior(namespace, standin.Behavior{Outcome: standin.Hang})
		var writtenAt atomic.Int64
		follow(cluster.TypeOf(s.live("cart")), map[string]string{"scene": s.name}, func(instance *cluster.Object) {
			if cluster.String(instance, "spec", "version") == "7.2.10" {
				version, _ := strconv.ParseInt(instance.GetResourceVersion(), 10, 64)
				writtenAt.CompareAndSwap(0, version)
			}
		})
		s.run(ticksOnly)

		By("waiting for as long as the backup runs")
		Eventually(func() []standin.Job { return env.K8up.Backups(namespace) }).Should(HaveLen(1))
		Consistently(s.status("cart")).Should(beIn(v1alpha1.PhaseBackingUp))
		s.expectUntouched("cart")

		By("writing only after it has finished, in etcd's own order")
		env.K8up.Release(namespace)
		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		backups := list(policy.K8upBackup, client.InNamespace(namespace))
		Expect(backups).To(HaveLen(1))
		Expect(cluster.String(&backups[0], "spec", "backend", "s3", "bucket")).To(Equal(namespace))
		Expect(strconv.ParseInt(backups[0].GetResourceVersion(), 10, 64)).To(BeNumerically("<", writtenAt.Load()))
		Expect(s.status("cart")().History[0].Backup).To(And(HaveField("Name", backups[0].GetName()), HaveField("Snapshots", HaveLen(1))))
		Eventually(s.events("cart")).Should(ConsistOf("MaintenanceStarted", "MaintenanceSucceeded"))

		By("changing no resourceVersion on further ticks")
		Eventually(s.fleet).Should(And(HaveField("Slots", BeEmpty()), HaveField("Counts", v1alpha1.Counts{Instances: 1, UpToDate: 1})))
		before, instance := s.versions(), s.live("cart").GetResourceVersion()
		for range 3 {
			s.tick()
		}
		Expect(s.versions()).To(Equal(before))
		Expect(s.live("cart").GetResourceVersion()).To(Equal(instance))
	})

	It("holds each instance that has a reason, and no other", func() {
		s := newScene("mixed", `
backup: {k8up: {}, timeout: 20s}
suspendWhen: [{reason: scaled to zero, expression: "instance.spec.replicas == 0"}]`)
		s.add(append(named("good", "empty", "lost", "hooked"),
			demoservice.Instance{Name: "asleep", Replicas: new(int64(0))},
			demoservice.Instance{Name: "suspended", Annotations: map[string]string{v1alpha1.AnnotationSuspend: "true"}},
			demoservice.Instance{Name: "closed", Annotations: map[string]string{v1alpha1.AnnotationWindow: harness.Window(48 * time.Hour)}},
			demoservice.Instance{Name: "cron", Annotations: map[string]string{v1alpha1.AnnotationWindow: "0 2 * * *"}},
			demoservice.Instance{Name: "latest", Version: "latest"})...)
		for name, outcome := range map[string]standin.Outcome{"empty": standin.NothingToBackup, "lost": standin.SucceedWithoutSnapshot, "hooked": standin.FailPreBackup} {
			env.K8up.SetBehavior(s.namespace(name), standin.Behavior{Outcome: outcome})
		}
		s.run(ticksOnly)

		Eventually(s.status("good")).Should(beUpToDateOn("7.2.10"))
		for _, name := range []string{"empty", "lost", "hooked"} {
			Eventually(s.status(name)).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonBackupFailed), name)
		}
		Expect(s.status("asleep")()).To(And(beIn(v1alpha1.PhaseSuspended), say("scaled to zero")))
		Expect(env.K8up.Backups(s.namespace("asleep"))).To(BeEmpty())
		Expect(s.status("suspended")()).To(beIn(v1alpha1.PhaseSuspended))
		Expect(s.status("closed")()).To(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed), HaveField("NextWindow", Not(BeNil()))))
		Expect(s.status("cron")()).To(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonInvalidWindow))
		Expect(s.status("latest")()).To(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonInvalidVersion))
		s.expectUntouched("empty", "lost", "hooked", "asleep", "suspended", "closed", "cron", "latest")

		By("showing the same in plan, which reads the live cluster")
		Expect(cli("plan", s.name)).To(MatchRegexp(`closed +Waiting +WindowClosed +7\.2\.8 +7\.2\.10`))
	})

	It("keeps ten due instances within a budget of two", func() {
		s := newScene("budget", widgetPolicy+"rollout: {maxConcurrent: 2}")
		s.addWidgets(10)
		peak := s.peakInFlight()
		s.run()
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(10)))
		Expect(s.upgradedWidgets()).To(Equal(10))
		Expect(peak()).To(Equal(2))
	})

	DescribeTable("moves the revision, and then the version", func(ctx SpecContext, kind demoservice.Kind) {
		name := "rev-" + strings.ToLower(string(kind))
		s := newScene(name, fmt.Sprintf("{instances: {apiVersion: db.example.org/v1, kind: %s}, revision: {pinLabel: release}}", kind))
		old := Must(env.Service.PublishRevisionOf(ctx, name, kind, map[string]string{"release": "one"}, false))
		s.add(demoservice.Instance{Kind: kind, Name: "manual", Composition: name},
			demoservice.Instance{Kind: kind, Name: "labelled", Composition: name, UpdatePolicy: "Automatic", RevisionSelector: map[string]string{"release": "one"}},
			demoservice.Instance{Kind: kind, Name: "floating", Composition: name, UpdatePolicy: "Automatic", Version: "7.2.10"})
		newest := Must(env.Service.PublishRevisionOf(ctx, name, kind, map[string]string{"release": "two"}, false))
		s.run()

		for _, instance := range []string{"manual", "labelled"} {
			Eventually(s.status(instance)).Should(And(beUpToDateOn("7.2.10"), HaveField("Revision", v1alpha1.Movement{Current: newest})), instance)
			history := s.status(instance)().History
			Expect(history).To(HaveLen(2))
			Expect(history[1]).To(And(HaveField("From.Revision", old), HaveField("To.Revision", newest), HaveField("To.Version", "")))
		}
		Expect(cluster.Machinery(s.live("manual"), "compositionRevisionRef", "name")).To(Equal(newest))
		Expect(cluster.Machinery(s.live("labelled"), "compositionRevisionSelector", "matchLabels", "release")).To(Equal("two"))
		Expect(s.status("floating")()).To(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonFollowsRevisions))
		s.expectUntouched("floating")
	},
		Entry("of a namespaced composite", demoservice.Redis),
		Entry("of a cluster-scoped composite", Label("slow"), demoservice.ClusterRedis),
		Entry("of a legacy composite", Label("slow"), demoservice.XPostgreSQL),
		Entry("of a claim", demoservice.PostgreSQL),
	)

	It("reads a registry once for the fleet, with the step's Secret, and says when it is down", func() {
		var asked atomic.Int64
		var down atomic.Bool
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			switch {
			case down.Load():
				w.WriteHeader(http.StatusServiceUnavailable)
			case user != "reader" || password != "open-sesame":
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
			default:
				asked.Add(1)
				_, _ = io.WriteString(w, `{"tags": ["7.2.8", "7.2.10", "7.2.9", "7.2.11-alpine", "latest"]}`)
			}
		}))
		DeferCleanup(registry.Close)
		version := fmt.Sprintf(`version: {fieldPath: spec.version, source: {oci: {repository: "%s/redis", plainHTTP: true},
  secretRef: {namespace: registry, name: reader}, cacheFor: %%s}}`, registry.Listener.Addr())
		s := newScene("registry", widgetPolicy+fmt.Sprintf(version, "1h"))
		apply("{apiVersion: v1, kind: Secret, metadata: {namespace: registry, name: reader}, stringData: {username: reader, password: open-sesame}}")
		s.addWidgets(3)
		s.run()
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(3)))
		Expect(s.upgradedWidgets()).To(Equal(3))
		Expect(asked.Load()).To(BeEquivalentTo(1))

		down.Store(true)
		s.edit(fmt.Sprintf(version, "1s"))
		Eventually(s.status(widgetName(0))).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonSourceUnavailable), Not(say("open-sesame"))))
		Expect(os.ReadFile(env.Function.LogPath())).NotTo(ContainSubstring("open-sesame"))

		By("still ticking when the Secret is gone")
		Must(env.RunKubectl(context.Background(), "delete", "secret", "--namespace", "registry", "reader"))
		Eventually(s.fleet).Should(And(HaveField("Reason", v1alpha1.ReasonSourceUnavailable), say("the Secret registry/reader")))
	})

	DescribeTable("refuses at apply what the schema can tell", func(ctx SpecContext, spec, complaint string) {
		Expect(env.Apply(ctx, []byte(newScene("refused", spec).policy()))).To(MatchError(ContainSubstring(complaint)))
	},
		Entry("no window", "schedule: {timeZone: UTC}", "set either windows or always"),
		Entry("nothing to follow", "version: null", "set at least one of version, revision, settings and tasks"),
		Entry("two sources", "version: {fieldPath: spec.v, source: {oci: {repository: a}, helm: {url: b, chart: c}}}", "exactly one of list"),
		Entry("an unknown allow", "version: {fieldPath: spec.v, allow: All, source: {oci: {repository: a}}}", "spec.version.allow"),
		Entry("a duration without a unit", `verify: {timeout: "15"}`, "spec.verify.timeout"),
		Entry("a budget of none", "rollout: {maxConcurrent: 0}", "spec.rollout.maxConcurrent"),
		Entry("a budget above all", "rollout: {maxConcurrent: 150%}", "spec.rollout.maxConcurrent"),
	)

	It("names the field of a policy that only the function can fault, and changes nothing", func() {
		s := newScene("invalid", "suspend: true")
		s.add(named("cart")...)
		s.run()
		s.edit(`{suspend: null, schedule: {timeZone: Europe/Atlantis, windows: ["00:00-24:00"]}}`)
		Eventually(s.fleet).Should(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say("spec.schedule.timeZone")))
		Eventually(func() []cluster.Object {
			return list(cluster.Event, client.MatchingFields{"involvedObject.name": s.name, "reason": "InvalidPolicy"})
		}).Should(HaveLen(1))
		Expect(cliError("plan", s.name)).To(MatchError(ContainSubstring("spec.schedule.timeZone")))
		s.tick()
		s.expectUntouched("cart")
	})

	It("runs the example that we ship, and counts its calls", func(ctx SpecContext) {
		instance := demoservice.Instance{Namespace: "example", Name: "example", Version: "7.2.10"}
		Expect(env.Service.Create(ctx, instance)).To(Succeed())
		Expect(env.Service.AwaitReady(ctx, instance)).To(Succeed())
		// The example covers every Redis, so it is kept from those of other specs.
		policy := strings.Replace(shipped("examples/redis/policy.yaml"), "\nspec:\n", "\nspec:\n  suspend: true\n", 1)
		apply("%s---\n%s", policy, shipped("examples/redis/operations.yaml"))
		DeferCleanup(env.Unmaintain, "redis")
		s := &scene{name: "redis"}
		s.tickUntil("example", beIn(v1alpha1.PhaseSuspended, v1alpha1.ReasonPolicySuspended))

		request := Must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+env.FunctionMetricsAddress+"/metrics", nil))
		response, err := http.DefaultClient.Do(request)
		Expect(err).NotTo(HaveOccurred())
		defer func() { Expect(response.Body.Close()).To(Succeed()) }()
		Expect(io.ReadAll(response.Body)).To(ContainSubstring(`maintenance_step_duration_seconds_count{outcome="ok",step="Report"}`))
	})
})
