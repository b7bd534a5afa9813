package e2e_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// releasedCommit is the release of the format v1alpha1.
const releasedCommit = "218601d42cd9a37dcd81b79df1467490a6f955de"

// onEmptyCluster gives the spec a control plane that has Crossplane and the demo service, and nothing of ours.
func onEmptyCluster(ctx context.Context) {
	GinkgoHelper()
	shared, own := env, Must(harness.Start(ctx, controlplane.Options{Uninstalled: true, APIServerEnv: apiServerEnv()}))
	env = own
	DeferCleanup(func() {
		if env = shared; CurrentSpecReport().Failed() {
			GinkgoWriter.Println(own.LogTails())
		}
		Expect(own.Stop()).To(Succeed())
	})
	Expect(standin.RunRBACManager(ctx, env.ControlPlane)).To(Succeed())
}

func installChart(ctx context.Context, flags ...string) {
	GinkgoHelper()
	pkg := Must(env.PublishFunction(ctx, checkout.Root(), "v0.2.0"))
	Must(env.WithHelm(ctx, append([]string{"helm", "upgrade", "--install", "maintenance", harness.ChartDir(), "--namespace", controlplane.CrossplaneNamespace,
		"--set", "function.package=" + pkg, "--set", "operations.schedule=@every 3s"}, flags...)...))
	Expect(env.AwaitFunction(ctx, pkg)).To(Succeed())
}

// watched lists the kinds and the labels that a policy's WatchOperations watch.
func (s *scene) watched() (all []string) {
	for _, o := range list(cluster.WatchOperation, client.MatchingLabels{v1alpha1.LabelPolicy: s.name}) {
		watch := Must(cluster.As[opsv1alpha1.WatchOperation](&o)).Spec.Watch
		all = append(all, strings.TrimSpace(watch.Kind+" "+watch.MatchLabels["tier"]))
	}
	return all
}

func (s *scene) crons() []cluster.Object {
	return list(cluster.CronOperation, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})
}

var _ = Describe("The Helm chart", Label("chart"), func() {
	It("and one policy are all that is applied, and the Operations follow the policy", func(ctx SpecContext) {
		onEmptyCluster(ctx)
		By("starting as make cluster does")
		Expect(env.PreinstallChart(ctx)).To(Succeed())
		installChart(ctx, "--set-json", `admission.versions=[{"name": "redis", "apiGroup": "db.example.org", "resource": "redises", "field": "spec.version"}]`)
		s := newScene("chart", "operations: {schedule: '@every 1s', watchLabels: {}}")
		s.add(demoservice.Instance{Name: "cart", Labels: map[string]string{"tier": "gold"}})
		apply("%s", s.policy())
		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(s.watched()).To(ConsistOf("Redis", v1alpha1.KindRecord))
		tick := s.cron().UID
		awaitRefusal(s.live("cart"), "target-version")

		By("adding a backup")
		s.edit("backup: {k8up: {}}\n" + upTo("7.2.11"))
		Eventually(s.watched).Should(ConsistOf("Redis", v1alpha1.KindRecord, "Backup"))
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.11"))
		Expect(s.status("cart")().History[0].Backup.Snapshots).NotTo(BeEmpty())

		By("changing the selector")
		s.edit("instances: {apiVersion: db.example.org/v1, kind: Redis, selector: {matchLabels: {tier: gold}}}")
		Eventually(s.watched).Should(ConsistOf("Redis gold", v1alpha1.KindRecord, "Backup"))

		By("needing a right that the chart does not give")
		s.edit("related: [{name: pod, apiVersion: v1, kind: Pod}]")
		Eventually(s.fleet).Should(say("Crossplane may not get, list, watch Pod"))
		_, offered, _ := strings.Cut(s.fleet().Message, "run: ")
		Must(env.Paste(ctx, offered))
		Eventually(s.fleet).Should(HaveField("Reason", BeEmpty()))
		Eventually(doctor(s.name)).Should(HavePrefix("Nothing found"))
		for _, verb := range []string{"create", "update", "patch", "escalate", "bind"} {
			answer, _ := env.RunKubectl(ctx, "auth", "can-i", verb, "clusterroles", "--as", controlplane.CrossplaneUser)
			Expect(answer).To(HavePrefix("no"), verb)
		}

		By("making the policy invalid")
		s.edit("{backup: null, schedule: {windows: [sometime]}}")
		Eventually(s.fleet).Should(HaveField("Reason", v1alpha1.ReasonInvalidPolicy))
		Consistently(s.watched).Should(HaveLen(3))
		Expect(s.cron().UID).To(Equal(tick))

		By("deleting the policy")
		Expect(env.Client.Delete(ctx, cluster.Update(cluster.Policy, "", s.name, "", ""))).To(Succeed())
		Eventually(func() []any { return []any{s.watched(), s.crons()} }).Should(HaveEach(BeEmpty()))

		By("uninstalling")
		Must(env.WithHelm(ctx, "helm", "uninstall", "maintenance", "--namespace", controlplane.CrossplaneNamespace))
		Expect(s.status("cart")().History).To(HaveLen(2))
		Eventually(func() []cluster.Object { return list(cluster.CronOperation) }).Should(BeEmpty())
	})

	It("takes over from the released kustomize install, with a run in flight", Label("slow"), func(ctx SpecContext) {
		released := GinkgoT().TempDir()
		run := func(script string, args ...string) string {
			GinkgoHelper()
			cmd := exec.CommandContext(ctx, "bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
			cmd.Dir, cmd.Stderr, cmd.Env = released, GinkgoWriter, append(os.Environ(), machine.CompilerGC)
			return string(Must(cmd.Output()))
		}
		run(`git -C "$1" archive "$2" | tar -x`, checkout.Root(), releasedCommit)
		onEmptyCluster(ctx)
		pkg := Must(env.PublishFunction(ctx, released, "v0.1.0"))
		run(`sed -i.placeholder "s|package: .*|package: $1|" operations/install/function.yaml`, pkg)
		Must(env.RunKubectl(ctx, "apply", "--server-side", "-k", filepath.Join(released, "operations", "install")))
		Expect(env.AwaitFunction(ctx, pkg)).To(Succeed())

		s := newScene("takeover", `{backup: {k8up: {paths: "['/data/data']"}}, verify: {stableFor: 1h, timeout: 2h},
  version: {fieldPath: spec.version, running: "instance.?status.version.orValue('')", source: {list: [{version: 7.2.10}]}}}`)
		s.asWritten = true // The released CRD lacks the fields that opt out.
		s.add(named("cart")...)
		apply("%s", s.policy())
		apply("%s", run(`go run -ldflags='-s -w' ./cmd/kubectl-maintenance init -f - --watches --schedule '@every 1s' <<<"$1"`, s.policy()))
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		inFlight, fromGit := s.status("cart")().Run.ID, s.watched()

		installChart(ctx, "--take-ownership", "--force-conflicts")
		s.edit("{operations: {schedule: '@every 1s'}, verify: {stableFor: 1s}}")
		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.10"), HaveField("History", HaveExactElements(HaveField("ID", inFlight)))))

		By("making no second set of Operations while those from Git exist")
		Eventually(func() string {
			return cluster.String(&list(cluster.CronOperation, client.MatchingFields{"metadata.name": "function-maintenance.policies"})[0], "status", "lastSuccessfulTime")
		}).ShouldNot(BeEmpty())
		Consistently(s.watched).Should(ConsistOf(fromGit))
		Expect(s.crons()).To(HaveExactElements(Satisfy(func(o cluster.Object) bool { return !pipeline.MadeInCluster(&o) })))

		Must(env.RunKubectl(ctx, "delete", "cronoperations,watchoperations", "-l", v1alpha1.LabelPolicy+"="+s.name))
		s.edit(upTo("7.2.11"))
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.11"))
		Expect(s.watched()).To(ConsistOf(v1alpha1.KindRecord, "Backup"))
	})

	It("renders the files in operations/admission, and the monitoring of the kustomize base", func(ctx SpecContext) {
		rendered := Must(env.WithHelm(ctx, "helm", "template", harness.ChartDir(), "--set", "function.package=x,monitoring.enabled=true",
			"--show-only", "templates/admission.yaml", "--show-only", "templates/monitoring.yaml", "--set", "admission.names=true", "--set-json",
			`admission.versions=[{"name": "redis", "apiGroup": "db.example.org", "resource": "redises", "field": "spec.version"}]`))
		// The chart names each policy after its entry, and writes the groups as JSON.
		rendered = strings.NewReplacer("maintained-version-redis", "maintained-version",
			`["system:masters","kubeadm:cluster-admins"]`, "['system:masters', 'kubeadm:cluster-admins']").Replace(rendered)
		objects := func(streams ...string) (all []map[string]any) {
			for _, document := range Must(files.Parse("manifests", []byte(strings.Join(streams, "\n---\n")))) {
				o := &cluster.Object{Object: document.Object}
				if len(o.GetLabels()) == 0 {
					o.SetLabels(nil)
				}
				all = append(all, o.Object)
			}
			return all
		}
		base := Must(env.RunKubectl(ctx, "kustomize", filepath.Join(checkout.Root(), "operations", "monitoring")))
		Expect(objects(rendered)).To(ConsistOf(objects(shipped("admission/version.yaml"), shipped("admission/names.yaml"), base)))
	})

	It("is packaged with its function, renders the monitoring, and refuses a value that it does not know", func(ctx SpecContext) {
		Must(env.WithHelm(ctx, filepath.Join(checkout.Root(), "hack", "chart.sh"), "v1.2.3", "registry.example.org/maintenance:v1.2.3"))
		archive := filepath.Join(checkout.Root(), "bin", "chart", "function-maintenance-1.2.3.tgz")
		rendered := Must(env.WithHelm(ctx, "helm", "template", archive, "--set", "monitoring.enabled=true,monitoring.labels.release=prometheus,crossplane.namespace=xp"))
		Expect(rendered).To(And(ContainSubstring("package: registry.example.org/maintenance:v1.2.3"), Not(ContainSubstring("runAsUser")), ContainSubstring("{{ $labels.policy }}")))
		var monitoring []string
		for _, document := range Must(files.Parse("chart", []byte(rendered))) {
			if o := (cluster.Object{Object: document.Object}); o.GetNamespace() == "xp" && o.GetLabels()["release"] == "prometheus" {
				monitoring = append(monitoring, o.GetKind())
			}
		}
		Expect(slices.Sorted(slices.Values(monitoring))).To(HaveExactElements("ConfigMap", "PodMonitor", "PrometheusRule"))
		Expect(env.WithHelm(ctx, "helm", "template", archive, "--set", "monitoring.enable=true")).Error().To(MatchError(ContainSubstring("enable")))
		Expect(env.WithHelm(ctx, "helm", "template", harness.ChartDir())).Error().To(MatchError(ContainSubstring("set function.package")))
	})
})
