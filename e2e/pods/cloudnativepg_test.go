package pods_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func backingUpBy(method string) string {
	return "backup: {cloudNativePG: {method: " + method + ", plugin: null}}"
}

var _ = Describe("The example for CloudNativePG", Label("cloudnativepg"), func() {
	// It is among the longest, and so starts early.
	It("takes one instance and two from 16.13 to 16.14, and restores the plugin's backup", Label("upgrade"), SpecPriority(2), func() {
		s := newPostgreSQLScene("upgrade")
		s.addCluster("single", 1, withPlugin)
		s.addCluster("pair", 2, withPlugin)
		client := s.writeTo("single")
		s.writeTo("pair")
		s.maintain(example("cloudnativepg"), offering("16.13", "16.14", "17.10"))
		run := s.expectUpgraded("single", "plugin")
		s.expectUpgraded("pair", "plugin")
		Expect(s.doctor()).To(HavePrefix("Nothing found"))
		s.expectRestorable("single", run, client)
	})

	It("lets a release that does not start reach one canary, which serves again by itself", Label("rollback"), func() {
		s := newPostgreSQLScene("broken")
		s.addCluster("orders", 1, withPlugin)
		s.addCluster("stock", 1, withPlugin)
		clients := map[string]*writer{"orders": s.writeTo("orders"), "stock": s.writeTo("stock")}
		s.maintain(example("cloudnativepg"), offering(brokenPostgreSQL), givingUpAfter("75s"))
		canary, spared := s.expectOneCanary(brokenPostgreSQL, "orders", "stock")
		s.expectToRun(canary, "16.13")
		clients[canary].expectServed()
		s.expectUntouched(clusters + "/" + spared)
	})

	DescribeTable("restores a snapshot", Label("snapshots", "slow"), func(name string, fields func(*scene) string) {
		s := newPostgreSQLScene(name)
		s.addCluster("orders", 1, fields(s))
		client := s.writeTo("orders")
		s.maintain(example("cloudnativepg"), offering("16.14"), backingUpBy("volumeSnapshot"))
		s.expectRestorable("orders", s.expectUpgraded("orders", "volumeSnapshot"), client)
	},
		Entry("that is online, with the plugin's archive", "online-plugin", func(*scene) string {
			return "backup: {volumeSnapshot: {onlineConfiguration: {immediateCheckpoint: true}}}, " + withPlugin
		}),
		Entry("that is online, with an object store's archive", "online-store", func(s *scene) string {
			return "backup: {volumeSnapshot: {onlineConfiguration: {immediateCheckpoint: true}}, barmanObjectStore: " + s.objectStore() + "}"
		}),
		Entry("that is cold, with no archive", "cold", func(*scene) string { return "backup: {volumeSnapshot: {online: false}}" }))

	It("restores the old major version after an upgrade that failed, and rolls back meanwhile", Label("major"), func(ctx SpecContext) {
		s := newPostgreSQLScene("major")
		s.addCluster("orders", 1, withPlugin)
		client := s.writeTo("orders", unupgradable)
		s.maintain(example("cloudnativepg"), "version: {allow: Major}", offering("17.10"), givingUpAfter("75s"))
		run := s.outcome("orders", 1)
		failed := s.status("orders")()
		Expect(failed).To(And(HaveField("Phase", v1alpha1.PhaseFailed), mention("Upgrading Postgres major version")))

		Must(user.Paste(ctx, Must(user.ExplainedCommand(ctx, failed.Message, "restore"))))
		Eventually(s.status("orders")).Should(HaveField("Run.RestoredInto", Not(BeEmpty())))
		_, copied, _ := strings.Cut(s.status("orders")().Run.RestoredInto, "/")
		cli("rollback", s.name, s.name+"/orders", "--reason", "the upgrade failed", "--confirm", "--skip", "Backup")
		Eventually(s.status("orders")).Should(HaveField("History", ContainElement(HaveField("Kind", v1alpha1.RunRollback))))
		s.expectToRun("orders", "16.13")
		s.expectToRun(copied, "16.13")
		client.expectKeptIn(s.connect(copied), run.StartedAt.Time)
	})

	It("never writes to a Cluster whose backup would not restore, or that is hibernated, and doctor says why", Label("unfit"), func() {
		s := newPostgreSQLScene("unfit")
		apply(s.name, "{apiVersion: v1, kind: Secret, metadata: {name: s3}, stringData: {id: nobody, secret: wrong}}")
		s.addCluster("locked-out", 1, withPlugin)
		s.addCluster("unarchived", 1, "backup: {volumeSnapshot: {}}")
		s.writeTo("locked-out")
		s.connect("unarchived")
		kubectl("--namespace", s.name, "wait", clusters+"/locked-out", "--for=condition=ContinuousArchiving=False", "--timeout=3m")
		only := func(name string) string { return `instances: {where: "instance.metadata.name == '` + name + `'"}` }
		expectRefused := func(name, why string, patches ...string) {
			GinkgoHelper()
			s.maintain(example("cloudnativepg"), append(patches, offering("16.14"), only(name), "backup: {timeout: 1m}")...)
			Expect(s.doctor()).To(And(ContainSubstring("cannot be backed up"), ContainSubstring(why)))
			Expect(s.outcome(name, 1)).To(And(endAs(v1alpha1.OutcomeBackupFailed), mention(why)))
			s.expectUntouched(clusters + "/" + name)
		}
		expectRefused("locked-out", "ContinuousArchiving is False")
		expectRefused("unarchived", "without a WAL archive", backingUpBy("volumeSnapshot"))

		kubectl("--namespace", s.name, "annotate", clusters+"/unarchived", "cnpg.io/hibernation=on")
		Eventually(s.status("unarchived")).Should(And(HaveField("Phase", v1alpha1.PhaseSuspended), mention("hibernated")))
	})

	It("does not blame the release for a switchover that waits for a person", Label("supervised", "slow"), func() {
		s := newPostgreSQLScene("supervised")
		s.addCluster("orders", 2, "primaryUpdateStrategy: supervised, "+withPlugin)
		s.writeTo("orders")
		s.maintain(example("cloudnativepg"), offering("16.14"), givingUpAfter("75s"))
		s.expectInconclusive("orders", "Waiting for user action")
		Expect(s.get(clusters+"/orders", "{.spec.imageName}")).To(HaveSuffix(":16.14"))
	})
})

var _ = Describe("The smallest policy for CloudNativePG", Label("cloudnativepg", "smallest"), func() {
	It("changes nothing, and says which line it lacks", func() {
		s := newPostgreSQLScene("smallest")
		s.addCluster("orders", 1, "")
		client := s.writeTo("orders")
		apply("", `{apiVersion: %s, kind: MaintenancePolicy, metadata: {name: %[2]s}, spec: {operations: {schedule: "@every 4s"},
  instances: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, selector: {matchLabels: {scene: %[2]s}}}, schedule: {always: true},
  version: {fieldPath: spec.imageName, allow: Minor, source: {list: [{version: "16.14"}]}}}}`, v1alpha1.APIVersion, s.name)
		shell("kubectl maintenance role " + s.name + " | kubectl apply -f -")
		lacksALine := And(HaveField("Phase", v1alpha1.PhaseWaiting), mention("the condition Synced is missing"), mention("conditions: [Ready]"))
		Eventually(s.status("orders")).Should(lacksALine)
		Consistently(s.status("orders")).WithTimeout(10 * time.Second).WithPolling(time.Second).Should(lacksALine)
		s.expectUntouched(clusters + "/orders")
		client.expectServed()
	})
})

// These take longest, and so go first. The light specs run beside them, as two cores cannot start many databases at once.
var _ = Describe("The example for a composite of CloudNativePG", Label("composite"), SpecPriority(2), func() {
	add := func(s *scene, name string) {
		GinkgoHelper()
		apply(s.name, "{apiVersion: platform.example.org/v1, kind: Database, metadata: {name: %s, labels: {scene: %s}}, spec: {version: '16.13'}}", name, s.name)
	}

	It("goes from 16.13 to 16.14, and comes back from a release that does not start", func() {
		s := newPostgreSQLScene("composite")
		add(s, "orders")
		s.writeTo("orders")
		s.maintain(example("cloudnativepg-composite"), offering("16.14"))
		s.expectUpgraded("orders", "plugin")

		s.maintain(example("cloudnativepg-composite"), offering("16.14", brokenPostgreSQL), givingUpAfter("100s"))
		Expect(s.outcome("orders", 2)).To(endAs(v1alpha1.OutcomeRolledBack))
		s.expectToRun("orders", "16.14")
	})

	It("rehearses 17, and finds the tenant whose data fails pg_upgrade", Label("rehearsal", "slow"), func() {
		s := newPostgreSQLScene("rehearsal")
		add(s, "orders")
		add(s, "legacy")
		s.writeTo("orders")
		s.writeTo("legacy", unupgradable)
		s.maintain(example("cloudnativepg-composite"), offering("16.13", "17.10"), givingUpAfter("150s"))
		Eventually(s.status("legacy")).Should(HaveField("Phase", v1alpha1.PhaseUpToDate))
		out, err := user.CLI(context.Background(), "rehearse", s.name, "--version", "17", "--wait")
		Expect(err).To(HaveOccurred())
		Expect(out).To(MatchRegexp(`(?s)1 instance: the upgrade fails on this data.*rehearsal/legacy.*1 instance: passed.*rehearsal/orders`))
		Expect(kubectl("--namespace", s.name, "logs", "--selector", "cnpg.io/jobRole=major-upgrade", "--tail=-1")).To(ContainSubstring("reg* data types"))
		for _, name := range []string{"orders", "legacy"} {
			s.expectToRun(name, "16.13")
			s.expectUntouched("databases.platform.example.org/" + name)
		}
	})
})
