package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("CloudNativePG", func() {
	const (
		byStore    = "method: barmanObjectStore"
		bySnapshot = "method: volumeSnapshot"
		byPlugin   = "method: plugin, plugin: barman-cloud.cloudnative-pg.io"

		store     = "barmanObjectStore: {destinationPath: 's3://archive'}"
		withStore = "backup: {" + store + "}"
		plugins   = "plugins: [{name: other}, {name: barman-cloud.cloudnative-pg.io, isWALArchiver: true, parameters: {barmanObjectName: store}}]"
		cold      = "backup: {volumeSnapshot: {online: false}}"
		skipsWAL  = "metadata: {annotations: {cnpg.io/skipWalArchiving: enabled}}"
		failing   = `status: {conditions: [{type: ContinuousArchiving, status: "False", message: access denied}]}`

		proven     = "{phase: completed, backupId: first, majorVersion: 16}"
		provenCold = "{phase: completed, majorVersion: 16, online: false}"
		target     = "recoveryTarget: {backupID: first, targetImmediate: true}"
		fromPlugin = "externalClusters: [{name: cart, plugin: {name: barman-cloud.cloudnative-pg.io, parameters: {barmanObjectName: store, serverName: cart}}}]"
	)
	var w *world
	setCluster := func(fields string) {
		o := parse("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, %s}", fields)
		o.SetNamespace("cart")
		o.SetName("cart")
		w.Store.Put(o)
	}
	start := func(method, fields string) {
		w = newWorld("backup: {cloudNativePG: {cluster: instance.metadata.name, " + method + "}}")
		if w.add("cart"); fields != "" {
			setCluster(fields)
		}
	}
	backups := func() []*cluster.Object { return w.list(w.policy().Backup.Custom.Type) }
	upgrade := func(method, fields, status string) *cluster.Object {
		GinkgoHelper()
		start(method, fields)
		w.until("cart", say("waiting for backup"))
		w.setStatus(backups()[0], status)
		w.until("cart", beUpToDateOn("7.2.10"))
		return backups()[0]
	}
	expectUnchanged := func(why string) {
		GinkgoHelper()
		before := w.version("cart")
		w.until("cart", And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonBackupFailed), say(why)))
		Expect(w.version("cart")).To(And(Equal(before), Not(Equal("7.2.10"))))
	}

	DescribeTable("leaves a Cluster alone that could have no backup that restores", func(method, fields, why string) {
		start(method, fields)
		expectUnchanged(why)
		Expect(backups()).To(BeEmpty())
	},
		Entry("if it does not exist", byStore, "", `there is no Cluster "cart/cart"`),
		Entry("with no backup set up", byStore, "spec: {}", "no spec.backup.barmanObjectStore"),
		Entry("with another method set up", bySnapshot, "spec: {"+withStore+"}", "change spec.backup.cloudNativePG.method in the policy"),
		Entry("with online snapshots and no archive", bySnapshot, "spec: {backup: {volumeSnapshot: {}}}", "spec.backup.volumeSnapshot.online to false"),
		Entry("with online snapshots and an archive that fails", bySnapshot, "spec: {backup: {volumeSnapshot: {}, "+store+"}}, "+failing, "ContinuousArchiving is False"),
		Entry("with a plugin that archives no WAL", byPlugin, "spec: {"+strings.Replace(plugins, "true", "false", 1)+"}", "change spec.backup.cloudNativePG.method in the policy"),
		Entry("with a plugin that is turned off", byPlugin, "spec: {"+strings.Replace(plugins, "isWAL", "enabled: false, isWAL", 1)+"}", "isWALArchiver"),
		Entry("with a plugin whose archive fails", byPlugin, "spec: {"+plugins+"}, "+failing, "ContinuousArchiving is False"),
		Entry("with a plugin, and archiving turned off", byPlugin, "spec: {"+plugins+"}, "+skipsWAL, "cnpg.io/skipWalArchiving"),
		Entry("with an object store, and archiving turned off", byStore, "spec: {"+withStore+"}, "+skipsWAL, "cnpg.io/skipWalArchiving"),
		Entry("with online snapshots, and archiving turned off", bySnapshot, "spec: {backup: {volumeSnapshot: {}, "+store+"}}, "+skipsWAL, "cnpg.io/skipWalArchiving"),
		Entry("without the other plugin that the policy names", `method: plugin, plugin: "it's.example.org"`, "spec: {"+plugins+"}", "lacks it's.example.org"))

	It("takes a cold snapshot with archiving turned off", func() {
		upgrade(bySnapshot, "spec: {"+cold+"}, "+skipsWAL, provenCold)
	})

	It("does not count a backup that completes while the archive fails", func() {
		start(byPlugin, "spec: {"+plugins+"}")
		w.until("cart", say("waiting for backup"))
		setCluster("spec: {" + plugins + "}, " + failing)
		w.setStatus(backups()[0], proven)
		expectUnchanged("ContinuousArchiving is False")
	})

	It("gives a server a minute to start again after a cold snapshot", func() {
		start(bySnapshot, "spec: {"+cold+"}")
		w.until("cart", say("waiting for backup"))
		w.setStatus(backups()[0], "{phase: completed, online: false, stoppedAt: NOW}")
		stopped := w.now
		w.until("cart", beUpToDateOn("7.2.10"))
		Expect(w.status("cart").History[0].Phases).To(ContainElement(And(
			HaveField("Phase", v1alpha1.PhaseApplying), HaveField("At.Time", BeTemporally(">=", stopped.Add(time.Minute))))))
	})

	DescribeTable("restores into a Cluster of one instance that stops at the backup", func(method, spec, status, want string) {
		taken := upgrade(method, "spec: {instances: 3, "+spec+"}", status)
		Expect(w.restoreCopy("cart")).To(haveSpec("{instances: 1, %s}", strings.ReplaceAll(want, "BACKUP", "backup: {name: "+taken.GetName()+"}")))
	},
		Entry("from an object store", byStore, withStore, proven, "bootstrap: {recovery: {BACKUP, "+target+"}}"),
		Entry("from a cold snapshot, which needs no archive", bySnapshot, cold, provenCold, "bootstrap: {recovery: {BACKUP}}"),
		Entry("from an online snapshot and an object store", bySnapshot, "backup: {volumeSnapshot: {}, "+store+"}", proven,
			"bootstrap: {recovery: {BACKUP, source: cart, "+target+"}}, externalClusters: [{name: cart, "+store+"}]"),
		Entry("from an online snapshot and the plugin's archive", bySnapshot, "backup: {volumeSnapshot: {}}, "+plugins, proven,
			"bootstrap: {recovery: {BACKUP, source: cart, "+target+"}}, "+fromPlugin),
		Entry("through the Barman plugin", byPlugin, plugins, proven, "bootstrap: {recovery: {source: cart, "+target+"}}, "+fromPlugin),
		Entry("under the original's own server name", byPlugin, strings.Replace(plugins, "store}", "store, serverName: v2}", 1), proven,
			"bootstrap: {recovery: {source: cart, "+target+"}}, "+strings.Replace(fromPlugin, "serverName: cart", "serverName: v2", 1)),
		Entry("without synchronous standbys or inherited labels", bySnapshot,
			cold+", postgresql: {parameters: {work_mem: 8MB}, synchronous: {method: any, number: 1}}, inheritedMetadata: {labels: {app: cart}}", provenCold,
			"postgresql: {parameters: {work_mem: 8MB}}, bootstrap: {recovery: {BACKUP}}"),
		Entry("with its identity, its place and its environment", bySnapshot,
			cold+", serviceAccountName: db, affinity: {nodeSelector: {disk: fast}}, env: [{name: TZ, value: UTC}]", provenCold,
			"serviceAccountName: db, affinity: {nodeSelector: {disk: fast}}, env: [{name: TZ, value: UTC}], bootstrap: {recovery: {BACKUP}}"),
		Entry("with a Secret for the database that has the data", bySnapshot, cold+", bootstrap: {initdb: {database: orders, owner: shop}}", provenCold,
			"bootstrap: {recovery: {BACKUP, database: orders, owner: shop}}"),
		Entry("also where the original was itself restored", bySnapshot, cold+", bootstrap: {recovery: {source: old, database: orders, owner: shop}}", provenCold,
			"bootstrap: {recovery: {BACKUP, database: orders, owner: shop}}"))

	Describe("starts the copy on an image that can run the backup", func() {
		on := func(asked, data, major string) string {
			return "spec: {" + withStore + ", imageName: 'pg:" + asked + "'}, status: {pgDataImageInfo: {image: 'pg:" + data + "', majorVersion: " + major + "}}"
		}
		image := func() string { return cluster.String(w.restoreCopy("cart"), "spec", "imageName") }
		unmark := func(taken *cluster.Object) {
			annotations := taken.GetAnnotations()
			delete(annotations, v1alpha1.AnnotationImage)
			taken.SetAnnotations(annotations)
			w.Store.Put(taken)
		}

		DescribeTable("which is the one that wrote it", func(after string) {
			upgrade(byStore, on("16.13", "16.13", "16"), proven)
			setCluster(after)
			Expect(image()).To(Equal("pg:16.13"))
		},
			Entry("after a major upgrade that failed", on("17.10", "16.13", "16")),
			Entry("after a major upgrade that worked", on("17.10", "17.10", "17")),
			Entry("after a minor release that does not start", on("16.15", "16.15", "16")))

		It("or that of the Cluster's data, if the backup names none", func() {
			unmark(upgrade(byStore, on("16.13", "16.13", "16"), proven))
			setCluster(on("17.10", "17.10", "17"))
			Expect(w.refusal("{instances: [cart/cart], restore: {}}")).To(MatchError(And(ContainSubstring("it is of PostgreSQL 16"), ContainSubstring(v1alpha1.AnnotationImage))))
			setCluster(on("17.10", "16.13", "16"))
			Expect(image()).To(Equal("pg:16.13"))
		})

		It("or the catalog's for the backup's major version", func() {
			upgrade(byStore, "spec: {"+withStore+", imageCatalogRef: {name: all, major: 17}}, status: {pgDataImageInfo: {image: 'pg:16.13', majorVersion: 16}}", proven)
			Expect(w.restoreCopy("cart").Object["spec"]).To(And(Not(HaveKey("imageName")),
				HaveKeyWithValue("imageCatalogRef", HaveKeyWithValue("major", BeEquivalentTo(16)))))
		})
	})

	It("restores an older backup while the archive fails", func() {
		upgrade(byPlugin, "spec: {"+plugins+"}", proven)
		setCluster("spec: {" + plugins + "}, " + failing)
		Expect(w.restoreCopy("cart").GetKind()).To(Equal("Cluster"))
	})

	It("fails a restore at once when the copy is unrecoverable", func() {
		upgrade(byStore, "spec: {"+withStore+"}", proven)
		w.setStatus(w.restoreCopy("cart"), "{phase: Cluster is unrecoverable and needs manual intervention, phaseReason: Instance bootstrap failed}")
		w.tick()
		Expect(w.status("cart").History[0]).To(And(HaveField("Kind", v1alpha1.RunRestore), HaveField("Outcome", v1alpha1.OutcomeFailed), say("Cluster is unrecoverable")))
		Expect(w.status("cart")).To(haveQuoted("Instance bootstrap failed"))
	})

	DescribeTable("refuses a restore before anything is made", func(method, before, after, status, why string) {
		upgrade(method, "spec: {"+before+"}", status)
		setCluster("spec: {" + after + "}")
		Expect(w.refusal("{instances: [cart/cart], restore: {}}")).To(MatchError(ContainSubstring(why)))
	},
		Entry("without the backup's id", byStore, withStore, withStore, "{phase: completed}", "status.backupId"),
		Entry("where the Cluster no longer has the plugin", byPlugin, plugins, "", proven, "spec.plugins"),
		Entry("where an online snapshot has lost its archive", bySnapshot, "backup: {volumeSnapshot: {}}, "+plugins, cold, proven, "names no WAL archive"),
		Entry("for another plugin", "method: plugin, plugin: other", plugins, plugins, proven, "only barman-cloud.cloudnative-pg.io"))
})
