package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func upstreamCRD(file string) ([]byte, error) {
	return os.ReadFile(filepath.Join(checkout.Root(), "..", "shared", "crds", file))
}

func requireUpstream(file string) {
	GinkgoHelper()
	crd, err := upstreamCRD(file)
	if err != nil {
		Skip("this needs the upstream CRD in ../shared/crds/" + file)
	}
	apply("%s", crd)
}

// quickened is a shipped policy with each old text replaced by the new one after it, for a source on loopback and short waits.
func quickened(dir string, pairs ...string) string {
	GinkgoHelper()
	policy := shipped(dir + "/policy.yaml")
	for pair := range slices.Chunk(pairs, 2) {
		Expect(policy).To(ContainSubstring(pair[0]))
		policy = strings.Replace(policy, pair[0], pair[1], 1)
	}
	return policy
}

func serve(body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	DeferCleanup(server.Close)
	return server.URL
}

var _ = Describe("The policy that replaces Giant Swarm's operator", Label("compat"), func() {
	const release = "release.giantswarm.io/version"
	kind := v1alpha1.TypeRef{APIVersion: "cluster.x-k8s.io/v1beta2", Kind: "Cluster"}
	s := &scene{name: "workload-clusters"}
	live := func(name string) *cluster.Object {
		return &list(kind, client.InNamespace("org"), client.MatchingFields{"metadata.name": name})[0]
	}
	schedule := func(name, version, at string) {
		Expect(env.Patch(context.Background(), live(name), fmt.Sprintf(`{"metadata": {"annotations": {
			"alpha.giantswarm.io/update-schedule-target-release": %q, "alpha.giantswarm.io/update-schedule-target-time": %q}}}`, version, at))).To(Succeed())
	}
	in := func(d time.Duration) string { return time.Now().UTC().Add(d).Format(time.RFC822) }
	announcements := func() []cluster.Object {
		return list(cluster.Event, client.InNamespace("org"), client.MatchingFields{"reason": "ClusterUpgradeAnnouncement"})
	}

	It("keeps unchanged Clusters working, without its defects", func(ctx SpecContext) {
		requireUpstream("cluster.x-k8s.io_clusters.yaml")
		apply("{apiVersion: v1, kind: Namespace, metadata: {name: org}}")
		for _, name := range []string{"due", "idle", "near", "far", "cest", "paused"} {
			apply(`{apiVersion: %s, kind: Cluster, metadata: {namespace: org, name: %s, labels: {%s: 15.2.0}}, spec: {paused: %t}}`, kind.APIVersion, name, release, name == "paused")
			setStatus(live(name), `{conditions: [{type: Available, status: "True", reason: Available, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
		}
		policy := quickened("predecessors/giantswarm", "stableFor: 30m", "stableFor: 1s")
		DeferCleanup(env.Unmaintain, s.name)
		Expect(env.Maintain(ctx, policy)).To(Succeed())
		Eventually(s.status("idle")).Should(beUpToDateOn("15.2.0"))

		By("enforcing the limits, and refusing a zone that the operator read as UTC")
		schedule("near", "15.2.1", in(10*time.Minute))
		schedule("far", "15.2.1", in(200*24*time.Hour))
		schedule("cest", "15.2.1", strings.Replace(in(48*time.Hour), "UTC", "CEST", 1))
		schedule("due", "v15.2.1", in(18*time.Minute))
		for name, why := range map[string]string{"near": "less than 16m", "far": "6 months", "cest": "CEST"} {
			Eventually(s.status(name)).Should(And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRequestRefused), say(why)), name)
		}
		Eventually(s.status("due")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonScheduled))
		Expect(announcements()).To(BeEmpty())

		By("announcing each new time, and then setting the label; the test cannot wait 16 minutes")
		// An Operation that still had the old policy would refuse the time for good. The budget shows that none does.
		apply("%s", strings.NewReplacer("    minimumLead: 16m\n", "", "maxConcurrent: 100%", "maxConcurrent: 5").Replace(policy))
		Eventually(s.fleet).Should(HaveField("Budget", BeEquivalentTo(5)))
		schedule("due", "v15.2.1", in(10*time.Minute))
		Eventually(announcements).Should(HaveLen(1))
		schedule("due", "v15.2.1", in(0))
		schedule("paused", "15.2.1", in(-3*time.Hour))
		Eventually(s.status("due")).Should(beUpToDateOn("15.2.1"))
		Expect(announcements()).To(HaveLen(2))
		Expect(live("due").GetLabels()).To(HaveKeyWithValue(release, "15.2.1"))

		By("never firing an overdue schedule, and leaving a finished one inert")
		Expect(env.Patch(ctx, live("paused"), `{"spec": {"paused": false}}`)).To(Succeed())
		Eventually(s.status("paused")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRequestLapsed))
		Consistently(s.status("due")).Should(haveOutcomes(v1alpha1.OutcomeSucceeded))
		for _, name := range []string{"idle", "near", "far", "cest", "paused"} {
			Expect(live(name).GetLabels()).To(HaveKeyWithValue(release, "15.2.0"), name)
		}
	})
})

var _ = Describe("The policy for Helm-packaged services", Label("compat"), func() {
	It("follows the chart repository, test first, within a major version", func(ctx SpecContext) {
		repository := serve(`entries: {redis: [{version: 2.0.0, created: 2026-02-01T00:00:00Z}, {version: 1.4.0, created: 2026-01-01T00:00:00Z}]}`)
		s := newScene("chart-redis", "")
		s.add(demoservice.Instance{Name: "test", Version: "1.2.0", Labels: map[string]string{"env": "test"}}, demoservice.Instance{Name: "production", Version: "1.2.0"})
		Expect(env.Maintain(ctx, quickened("predecessors/helm-service", "https://charts.example.org", repository, "Mon-Thu 22:00-04:00", harness.Window(-time.Hour),
			"kind: Redis", "kind: Redis\n    selector: {matchLabels: {scene: chart-redis}}", "soak: 7d", "soak: 3s", "  rollout:", "  verify: {stableFor: 1s}\n  rollout:"))).To(Succeed())
		Eventually(s.status("production")).Should(beUpToDateOn("1.4.0"))
		Expect(s.status("production")().History[0].StartedAt.Time).To(BeTemporally(">=", s.status("test")().History[0].FinishedAt.Add(3*time.Second)))
	})
})
