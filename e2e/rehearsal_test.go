package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func (s *scene) copies(kind demoservice.Kind) func() []cluster.Object {
	return func() []cluster.Object {
		return list(v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: string(kind)}, client.MatchingLabels{v1alpha1.LabelRehearsal: s.name})
	}
}

func failRehearsal(outcome v1alpha1.RehearsalOutcome, cause string) OmegaMatcher {
	return And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRehearsalFailed), HaveField("Rehearsed", ConsistOf(HaveField("Outcome", outcome))), haveQuoted(cause))
}

var _ = Describe("Rehearsals", Label("rehearsal"), func() {
	BeforeEach(func() {
		if !env.HasControllerManager {
			Skip("nothing deletes a Job after its TTL without kube-controller-manager")
		}
	})

	It("take PostgreSQL from 15 to 16, except where the data or the backup is not fit", func(ctx SpecContext) {
		s := newScene("rehearsed", "instances: {apiVersion: db.example.org/v1, kind: PostgreSQL}\nbackup: {k8up: "+demoservice.PostgreSQLBackup+", timeout: 60s}\n"+upTo("16.14")+"\n"+
			verifyingWith(demoservice.PostgreSQLSmokeTest, "60s")+"rehearsal: {maxConcurrent: 3, "+demoservice.Rehearsal+"}")
		tenants := map[string]realTenant{}
		for _, name := range []string{"orders", "grants", "archive"} {
			tenants[name] = s.addRealInstance(demoservice.Instance{Kind: demoservice.PostgreSQL, Name: name, Version: "15.18", PgUpgrade: true})
		}
		Must(tenants["grants"].Query(ctx, "--command", demoservice.TableOfPrivileges))
		tenants["archive"].DamageDumps()
		startedAt := func() string {
			return Must(tenants["grants"].Query(ctx, "--command", "SELECT pg_postmaster_start_time()"))
		}
		before := startedAt()
		s.run()

		Eventually(s.status("orders")).WithTimeout(4 * time.Minute).Should(And(beUpToDateOn("16.14"), HaveField("LastRestored", Not(BeNil()))))
		tenants["orders"].expectWholeOn("16.14")
		Expect(env.Jobs.Pods(s.namespace("orders"))).To(HaveExactElements(haveRun("postgres:16.14", true, "1000"),
			haveRun("postgres:15.18", true, "1000"), haveRun("postgres:16.14", true, "1000")))
		Expect(env.K8up.Backups(s.namespace("orders"))).To(HaveLen(2))
		Eventually(s.status("grants")).Should(failRehearsal(v1alpha1.RehearsalUpgradeFailed, `incompatible "aclitem" data type in user tables`))
		Eventually(s.status("archive")).Should(failRehearsal(v1alpha1.RehearsalRestoreFailed, "missing data for column"))
		s.expectUntouched("grants", "archive")
		Expect(startedAt()).To(Equal(before))
		Expect(s.fleet()).To(And(HaveField("Reason", BeEmpty()), HaveField("Counts.Instances", BeEquivalentTo(3))))

		By("keeping the copies of the failures, until someone deletes their Jobs")
		Eventually(s.copies(demoservice.PostgreSQL)).Should(HaveLen(2))
		Expect(env.Client.Delete(ctx, &list(cluster.Job, client.InNamespace(s.namespace("grants")))[0], client.PropagationPolicy("Background"))).To(Succeed())
		Eventually(s.copies(demoservice.PostgreSQL)).Should(HaveLen(1))
	})

	It("on request name a quota, and leave no copy behind when the function is stopped", func(ctx SpecContext) {
		s := newScene("drilled", "backup: {k8up: "+demoservice.RedisBackup+", timeout: 20s}\nverify: {stableFor: 1s, timeout: 8s}\n"+offering("7.2.8", "8.0.1")+
			"\nrehearsal: {keepFailedFor: 0s, "+demoservice.Rehearsal+"}")
		s.add(named("cart", "full")...)
		apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: %s, name: no-jobs}, spec: {hard: {count/jobs.batch: "0"}}}`, s.namespace("full"))
		s.run()
		Eventually(s.status("cart")).Should(beIn(v1alpha1.PhaseUpToDate))

		out, err := env.CLI(ctx, "rehearse", s.name, "--version", "8", "--wait")
		Expect(err).To(MatchError(ContainSubstring("1 failed")))
		Expect(out + err.Error()).To(And(MatchRegexp(`(?s)1 instance: the copy could not be made.*drilled-full/full +8.0.1 .*quota`), MatchRegexp(`(?s)1 instance: passed.*drilled-cart/cart +8.0.1`)))
		s.expectUntouched("cart", "full")
		Eventually(s.copies(demoservice.Redis)).Should(BeEmpty())

		By("stopping the function in the middle of a rehearsal")
		breakVersion("8.0.1")
		cli("rehearse", s.name, s.key("cart"), "--version", "8.0.1", "--name", "second")
		Eventually(s.copies(demoservice.Redis)).Should(HaveLen(1))
		env.Function.Kill()
		DeferCleanup(env.Function.Restart)
		Eventually(s.copies(demoservice.Redis)).Should(BeEmpty())
		Expect(s.status("cart")().Rehearsal).NotTo(BeNil())
	})
})
