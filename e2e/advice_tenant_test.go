package e2e_test

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// newTenant may read the records of one namespace through the shipped role, and edit the Redis "cart" there. It may do nothing else.
func newTenant(namespace string) harness.User {
	GinkgoHelper()
	ctx, name := context.Background(), "tenant-of-"+namespace
	apply("%s", shipped("chart/install/rbac.yaml"))
	create := func(args ...string) {
		Must(env.RunKubectl(ctx, slices.Concat([]string{"create", "-n", namespace}, args)...))
	}
	create("role", name, "--verb", "get,patch", "--resource", "redis.db.example.org", "--resource-name", "cart")
	create("rolebinding", name+"-edits", "--role", name, "--user", name)
	create("rolebinding", name+"-reads", "--clusterrole", "function-maintenance:view-records", "--user", name)

	config, path := Must(clientcmd.LoadFromFile(env.Kubeconfig)), filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	for _, user := range config.AuthInfos {
		user.Impersonate = name
	}
	Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	tenant := harness.NewUser(path, env.Kubectl)
	Eventually(tenant.RunKubectl).WithArguments(ctx, "get", "maintenancerecords", "-n", namespace).Should(Not(BeEmpty()))
	for _, kind := range []string{"maintenancepolicies", "maintenancefleets", "maintenancerecords"} {
		Expect(tenant.RunKubectl(ctx, "get", kind, "-A")).Error().To(MatchError(ContainSubstring("Forbidden")))
	}
	return tenant
}

// offeredIn lists each command that stands anywhere in the records of a namespace, or in our Events there.
func offeredIn(namespace string) (inRecords, inEvents []string) {
	for _, o := range list(cluster.Record, client.InNamespace(namespace)) {
		EachText(Unpacked(&o), func(said string) { inRecords = append(inRecords, CommandsIn(said)...) })
	}
	for _, o := range list(cluster.Event, client.InNamespace(namespace), client.MatchingFields{"source": "function-maintenance"}) {
		inEvents = append(inEvents, CommandsIn(cluster.String(&o, "message"))...)
	}
	return inRecords, inEvents
}

var _ = Describe("A tenant with rights in one namespace only", Label("advice"), func() {
	It("runs every command that its record and its Events offer, which are of every kind that they can offer", func(ctx SpecContext) {
		s := newScene("own-rights", offering("7.2.64")+"verify: {stableFor: 0s, timeout: 10s}\n")
		namespace := s.namespace("cart")
		breakVersion("7.2.64")
		s.add(named("cart")...)
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseVerifying))
		s.annotate("cart", v1alpha1.AnnotationSuspend, "true")
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseFailed))
		s.annotate("cart", cluster.AnnotationPaused, "true")
		Eventually(s.status("cart")).Should(say("end the instance's pause"))
		tenant := newTenant(namespace)

		inRecords, inEvents := offeredIn(namespace)
		Expect(inEvents).NotTo(BeEmpty())
		printed := map[string]string{}
		for _, command := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(inRecords, inEvents)))) {
			printed[TenantKindOf(command)] = Must(tenant.Paste(ctx, command))
		}
		// The specs of request paste that command.
		Expect(append(slices.Collect(maps.Keys(printed)), "request")).To(ConsistOf(slices.Collect(maps.Keys(TenantCommands))))
		Expect(printed["explain"]).To(And(ContainSubstring("7.2.64 failed verification"), Not(ContainSubstring("maintenance explain"))))
		Expect(s.live("cart").GetAnnotations()).NotTo(Or(HaveKey(v1alpha1.AnnotationSuspend), HaveKey(cluster.AnnotationPaused)))
		Eventually(s.status("cart")).Should(And(say("The platform team can mend the cause, or roll back to 7.2.8"), Not(say("someone must"))))
		Expect(tenant.CLI(ctx, "status", s.name, "-n", namespace)).To(ContainSubstring("VerificationFailed"))
		Expect(tenant.CLI(ctx, "history", s.name, "-n", namespace)).To(ContainSubstring("7.2.8 → 7.2.64"))

		By("leaving the rollback to the platform team, who get its command from the same explain")
		rollback := offered(s.explained("cart"), "maintenance rollback")
		Expect(tenant.Paste(ctx, rollback)).Error().To(MatchError(ContainSubstring("forbidden")))
		Must(env.Paste(ctx, rollback))
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRolledBack))
	})

	It("runs the explain that the record of a cluster-scoped instance offers", func(ctx SpecContext) {
		s := newScene("own-record", `
instances: {apiVersion: db.example.org/v1, kind: ClusterRedis, recordNamespace: own-record}
rollout: {waves: [{name: all, approval: true}]}`)
		s.add(demoservice.Instance{Kind: demoservice.ClusterRedis, Name: "own-record"})
		s.run(ticksOnly)
		explain := offered(s.message("own-record"), "maintenance explain")
		Expect(TenantKindOf(explain)).To(Equal("explain"))
		Expect(newTenant("own-record").Paste(ctx, explain)).To(ContainSubstring("as its record says: Waiting, ApprovalNeeded"))
		Expect(env.Paste(ctx, explain)).To(ContainSubstring("kubectl maintenance rollout approve own-record 7.2.10"))
	})
})
