package e2e_test

import (
	"cmp"
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	realRedis      = "backup: {k8up: " + demoservice.RedisBackup + "}\n"
	realPostgreSQL = "instances: {apiVersion: db.example.org/v1, kind: PostgreSQL}\nbackup: {k8up: " + demoservice.PostgreSQLBackup + "}\nonMajorFailure: Rollback\n"

	// A server that cannot start fails only at the timeout. A spec has the short one only while it waits for that.
	shortTimeout, longTimeout = "20s", "2m"
)

func verifyingWith(smokeTest, timeout string) string {
	return fmt.Sprintf("verify: {stableFor: 1s, timeout: %s, conditions: %s, checks: [%s], smokeTest: %s}\n",
		timeout, demoservice.RealConditions, demoservice.RunsTarget, smokeTest)
}

// upTo offers one version, however far away it is.
func upTo(version string) string {
	return `version: {fieldPath: spec.version, allow: Major, source: {list: [{version: "` + version + `"}]}}`
}

// A realTenant is an instance with a real server, and the data that was written to it.
type realTenant struct {
	*database.Server
	scene   *scene
	name    string
	written database.Rows
}

// addReal creates an instance with a real server that has data. It skips the spec where that cannot be installed.
func (s *scene) addReal(kind demoservice.Kind, name, version string) realTenant {
	GinkgoHelper()
	return s.addRealInstance(demoservice.Instance{Kind: kind, Name: name, Version: version})
}

func (s *scene) addRealInstance(instance demoservice.Instance) realTenant {
	GinkgoHelper()
	ctx, name := context.Background(), instance.Name
	tool("", env.InstallDatabases(ctx))
	instance.Real = true
	s.add(instance)
	DeferCleanup(func(ctx SpecContext) { Expect(env.Client.Delete(ctx, s.live(name))).To(Succeed()) })
	server := cmp.Or(env.Databases.Server(database.CopyKey(s.namespace(name), name)), env.Databases.Server(s.namespace(name)))
	return realTenant{Server: server, scene: s, name: name, written: Must(server.Fill(ctx, 1000))}
}

func (s *scene) addRealRedis(name, version string, function database.Function) realTenant {
	GinkgoHelper()
	t := s.addReal(demoservice.Redis, name, version)
	Expect(t.StoreFunction(context.Background(), function)).To(Succeed())
	return t
}

// expectWholeOn compares the server's version and every row.
func (t realTenant) expectWholeOn(version string) {
	GinkgoHelper()
	Expect(cluster.String(t.scene.live(t.name), "status", "version")).To(Equal(version))
	read := Must(t.Rows(context.Background()))
	Expect(read).NotTo(BeEmpty())
	Expect(t.written.Differences(read)).To(BeEmpty())
}

// redisThatCannotRollBack upgrades "cart" from 7.2.11 to 7.4.7, where its function fails, and returns once the
// rollback has failed too.
func redisThatCannotRollBack(name string) (*scene, realTenant) {
	GinkgoHelper()
	s := newScene(name, realRedis+"onMinorFailure: Rollback\n"+verifyingWith(demoservice.RedisSmokeTest, shortTimeout)+upTo("7.4.7"))
	cart := s.addRealRedis("cart", "7.2.11", database.UsesLaxBitcount)
	s.run()
	Eventually(s.status("cart")).WithTimeout(3 * time.Minute).Should(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed))
	s.edit(verifyingWith(demoservice.RedisSmokeTest, longTimeout))
	return s, cart
}

func haveRun(image string, succeeded bool, output string) OmegaMatcher {
	return And(HaveField("Image", image), HaveField("Succeeded", succeeded), HaveField("Output", ContainSubstring(output)))
}

var _ = Describe("With real servers", Label("real"), func() {
	It("Redis takes a patch release, and is rolled back where that breaks the tenant's function", func(ctx SpecContext) {
		s := newScene("real-patch", realRedis+verifyingWith(demoservice.RedisSmokeTest, longTimeout)+upTo("7.2.11"))
		s.set("rollout: {maxConcurrent: 2, haltAfter: 2}")
		cart, pricing := s.addRealRedis("cart", "7.2.8", database.Portable), s.addRealRedis("pricing", "7.2.8", database.UsesGetfenv)
		s.run()

		Eventually(s.status("cart")).Should(And(beUpToDateOn("7.2.11"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		cart.expectWholeOn("7.2.11")
		Expect(cart.Query(ctx, "INFO", "server")).To(ContainSubstring("redis_version:7.2.11"))

		Eventually(s.status("pricing")).Should(haveOutcomes(v1alpha1.OutcomeRolledBack))
		pricing.expectWholeOn("7.2.8")
		Expect(env.Jobs.Pods(s.namespace("pricing"))).To(HaveExactElements(haveRun("redis:7.2.8", true, "42"),
			haveRun("redis:7.2.11", false, "nonexistent global variable 'getfenv'"), haveRun("redis:7.2.8", true, "42")))
	})

	It("Redis cannot be rolled back once its data file is rewritten, and the printed restore brings the keys back", func(ctx SpecContext) {
		s, cart := redisThatCannotRollBack("real-minor")
		Eventually(env.Jobs.Pods).WithArguments(s.namespace("cart")).Should(HaveExactElements(haveRun("redis:7.2.11", true, "42"), haveRun("redis:7.4.7", false, "syntax error")))
		Expect(cart.Rows(ctx)).Error().To(MatchError(ContainSubstring("Connection refused")))
		failed := s.status("cart")()
		Expect(failed).To(haveQuoted("Can't handle RDB format version 12"))

		Must(env.Paste(ctx, Must(env.ExplainedCommand(ctx, failed.Message, "restore"))))
		Eventually(s.status("cart")).Should(haveOutcomes(v1alpha1.OutcomeSucceeded, failed.History[0].Outcome))
		Expect(s.status("cart")()).NotTo(beIn(v1alpha1.PhaseFailed))
		Expect(env.K8up.Restores(s.namespace("cart"))).To(HaveExactElements(HaveField("Snapshot", failed.History[0].Backup.Snapshots[0].ID)))
		cart.expectWholeOn("7.2.11")
		Expect(cart.Query(ctx, "FCALL", "total", "0")).To(Equal("42"))
	})

	It("a restore of a healthy Redis undoes what was written after the backup", Label("slow"), func(ctx SpecContext) {
		s := newScene("real-undo", realRedis+verifyingWith(demoservice.RedisSmokeTest, longTimeout)+upTo("7.4.7"))
		cart := s.addRealRedis("cart", "7.2.11", database.Portable)
		s.run()
		Eventually(s.status("cart")).Should(beUpToDateOn("7.4.7"))
		cart.expectWholeOn("7.4.7")

		Must(cart.Query(ctx, "DEL", "row:1"))
		Must(cart.Query(ctx, "MSET", "row:2", "changed", "extra", "new"))
		Expect(cart.written.Differences(Must(cart.Rows(ctx)))).To(ConsistOf("row:1", "row:2", "extra"))
		fromBefore := s.status("cart")().History[0].Backup.Name
		Expect(cli("restore", s.name, s.key("cart"), "--backup", fromBefore, "--confirm", "cart", "--wait")).To(ContainSubstring("1 succeeded"))
		cart.expectWholeOn("7.4.7")
	})

	It("PostgreSQL takes a minor release, and comes back from a major one that cannot read its data", func(ctx SpecContext) {
		s := newScene("real-postgres", realPostgreSQL+verifyingWith(demoservice.PostgreSQLSmokeTest, longTimeout)+upTo("16.14"))
		orders := s.addReal(demoservice.PostgreSQL, "orders", "16.13")
		s.run()
		Eventually(s.status("orders")).Should(And(beUpToDateOn("16.14"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		orders.expectWholeOn("16.14")
		Expect(orders.Query(ctx, "--command", "SHOW server_version")).To(Equal("16.14"))
		Expect(env.Jobs.Pods(s.namespace("orders"))).To(HaveExactElements(haveRun("postgres:16.13", true, "1000"), haveRun("postgres:16.14", true, "1000")))

		s.edit(verifyingWith(demoservice.PostgreSQLSmokeTest, shortTimeout) + upTo("17.10"))
		Eventually(s.status("orders")).Should(beIn(v1alpha1.PhaseVerifying))
		s.edit(verifyingWith(demoservice.PostgreSQLSmokeTest, longTimeout))
		Eventually(s.status("orders")).Should(haveOutcomes(v1alpha1.OutcomeRolledBack, v1alpha1.OutcomeSucceeded))
		Expect(s.status("orders")()).To(haveQuoted("database files are incompatible with server"))
		orders.expectWholeOn("16.14")
	})

	It("PostgreSQL goes from 15 to 17 by way of 16, with a backup before each hop", func(ctx SpecContext) {
		s := newScene("real-path", realPostgreSQL+verifyingWith(demoservice.PostgreSQLSmokeTest, longTimeout)+
			`version: {fieldPath: spec.version, step: Major, source: {list: [{version: "16.13"}, {version: "16.14"}, {version: "17.10"}]}}`)
		orders := s.addReal(demoservice.PostgreSQL, "orders", "15.18")
		orders.UsePgUpgrade()
		s.run()
		hop := func(from, to string) OmegaMatcher {
			return And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("From.Version", from), HaveField("To.Version", to),
				HaveField("Backup.Snapshots", HaveLen(1)))
		}
		Eventually(s.status("orders")).WithTimeout(5 * time.Minute).Should(beUpToDateOn("17.10"))
		Expect(s.status("orders")().History).To(HaveExactElements(hop("16.14", "17.10"), hop("15.18", "16.14")))
		Expect(env.Jobs.Pods(s.namespace("orders"))).To(HaveExactElements(haveRun("postgres:15.18", true, "1000"),
			haveRun("postgres:16.14", true, "1000"), haveRun("postgres:16.14", true, "1000"), haveRun("postgres:17.10", true, "1000")))
		Expect(orders.Query(ctx, "--command", "SHOW server_version")).To(Equal("17.10"))
		orders.expectWholeOn("17.10")
	})
})
