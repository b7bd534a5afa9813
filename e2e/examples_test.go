package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// healthy is the conditions of an object whose controller has seen its present spec.
func healthy(o *cluster.Object, types ...string) string {
	var conditions []string
	for _, name := range types {
		conditions = append(conditions, fmt.Sprintf(`{type: %s, status: "True", reason: Fine, message: "", observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}`,
			name, o.GetGeneration()))
	}
	return "conditions: [" + text.Join(conditions) + "]"
}

// The controllers of these kinds cannot run here, so each spec plays one against the real CRD.
var _ = Describe("The example policy", Label("compat"), func() {
	only := func(kind v1alpha1.TypeRef, namespace string) func() *cluster.Object {
		return func() *cluster.Object { return &list(kind, client.InNamespace(namespace))[0] }
	}
	have := func(value string, path ...string) OmegaMatcher {
		return WithTransform(func(o *cluster.Object) string { return cluster.String(o, path...) }, Equal(value))
	}

	It("for Helm Releases waits until the new chart is deployed", func(ctx SpecContext) {
		requireUpstream("helm.m.crossplane.io_releases.yaml")
		s, live := &scene{name: "valkey-chart"}, only(v1alpha1.TypeRef{APIVersion: "helm.m.crossplane.io/v1beta1", Kind: "Release"}, "charts")
		deploy := func(version string) {
			setStatus(live(), fmt.Sprintf("{atProvider: {state: deployed, version: %s}, %s}", version, healthy(live(), "Ready", "Synced")))
		}
		apply(`{apiVersion: v1, kind: Namespace, metadata: {name: charts}}
---
{apiVersion: helm.m.crossplane.io/v1beta1, kind: Release, metadata: {namespace: charts, name: cart}, spec: {forProvider: {chart: {name: valkey, version: 1.2.0}}}}`)
		deploy("1.2.0")
		Expect(cli("init", "--kind", "releases.helm.m.crossplane.io")).To(And(ContainSubstring("fieldPath: spec.forProvider.chart.version"), ContainSubstring("chart: valkey")))
		DeferCleanup(env.Unmaintain, s.name)
		Expect(env.Maintain(ctx, quickened("examples/helm-release", `"Mon-Thu 22:00-04:00"`, `"`+harness.Window(-time.Hour)+`"`, "stableFor: 2m", "stableFor: 1s",
			`velero: {namespace: "instance.spec.forProvider.?namespace.orValue(instance.metadata.namespace)"}`, "none: {}",
			"https://charts.example.org", serve(`entries: {valkey: [{version: 1.4.0, created: 2026-01-01T00:00:00Z}]}`)))).To(Succeed())

		Eventually(live).Should(have("1.4.0", "spec", "forProvider", "chart", "version"))
		deploy("1.2.0")
		Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseVerifying), say("1.2.0")))
		deploy("1.4.0")
		Eventually(s.status("cart")).Should(beUpToDateOn("1.4.0"))
	})

	It("for Cluster API takes one minor version at a time, each with an approval", func(ctx SpecContext) {
		requireUpstream("cluster.x-k8s.io_clusters.yaml")
		s, live := &scene{name: "kubernetes"}, only(v1alpha1.TypeRef{APIVersion: "cluster.x-k8s.io/v1beta2", Kind: "Cluster"}, "capi")
		rollOut := func() {
			running := fmt.Sprintf("controlPlane: {versions: [{version: %s, replicas: 1}]}, ", cluster.String(live(), "spec", "topology", "version"))
			setStatus(live(), "{"+running+healthy(live(), "Available", "TopologyReconciled", "ControlPlaneMachinesUpToDate", "WorkerMachinesUpToDate")+"}")
		}
		apply(`{apiVersion: v1, kind: Namespace, metadata: {name: capi}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: capi, name: shop}, spec: {topology: {classRef: {name: small}, version: v1.31.4}}}`)
		DeferCleanup(func(ctx SpecContext) { Expect(env.Client.Delete(ctx, live())).To(Succeed()) })
		rollOut()
		Expect(cli("init", "--kind", "clusters.cluster.x-k8s.io")).To(And(ContainSubstring("fieldPath: spec.topology.version"), ContainSubstring("step: Minor")))
		DeferCleanup(env.Unmaintain, s.name)
		Expect(env.Maintain(ctx, quickened("examples/cluster-api", `windows: ["2nd Tue+2d 20:00+8h"]`, "always: true", "minRemaining: 4h", "",
			"stableFor: 10m", "stableFor: 1s", "soak: 7d", "soak: 1s"))).To(Succeed())

		// The patch needs no approval, so it does not wait for the minor version.
		Eventually(live).Should(have("v1.31.9", "spec", "topology", "version"))
		rollOut()
		for _, hop := range []string{"v1.32.5", "v1.33.1"} {
			Eventually(s.status("shop")).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonApprovalNeeded), say(hop)))
			cli("rollout", "approve", s.name, hop)
			Eventually(live).Should(have(hop, "spec", "topology", "version"))
			rollOut()
		}
		Eventually(s.status("shop")).Should(And(beUpToDateOn("v1.33.1"),
			haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded)))
	})
})
