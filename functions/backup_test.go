package functions_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	withK8up = "backup: {k8up: {}}"
	withStop = `backup: {k8up: {paths: "['/data/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}}
suspendWhen: [{reason: scaled to zero, expression: "instance.spec.replicas == 0"}]`
)

func hang(*cluster.Object) {}

var _ = Describe("A K8up backup", func() {
	It("copies the Schedule, field by field, and can never delete other people's Backups", func() {
		w := newWorld(withK8up)
		w.add("cart")
		w.Store.Put(parse(`{apiVersion: k8up.io/v1, kind: Schedule, metadata: {namespace: cart, name: daily}, spec: {
  backend: {s3: {endpoint: "https://s3.example.org", bucket: shared}}, podConfigRef: {name: pods}, resourceRequirementsTemplate: {limits: {cpu: "1"}},
  backup: {schedule: "@daily", concurrentRunsAllowed: true, successfulJobsHistoryLimit: 1, backend: {s3: {bucket: cart}}, tags: [a]}}}`))
		w.settle()
		Expect(json.Marshal(w.list(policy.K8upBackup)[0].Object["spec"])).To(MatchYAML(`{backend: {s3: {endpoint: "https://s3.example.org", bucket: cart}},
  podConfigRef: {name: pods}, resources: {limits: {cpu: "1"}}, tags: [a], successfulJobsHistoryLimit: 100000, failedJobsHistoryLimit: 100000}`))
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("that is not proven changes nothing, is not held against the release, and waits an hour", func(k8up func(*world, *cluster.Object), why string) {
		w := newWorld(withK8up)
		w.add("cart")
		w.snapshot("cart", "/data/data", monday.Add(-day))
		w.k8up = func(o *cluster.Object) { k8up(w, o) }
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonBackupFailed), say(why), haveOutcomes(v1alpha1.OutcomeBackupFailed)))
		Expect(w.written).NotTo(HaveKey("Redis"))
		Expect(w.fleet()).To(beUnhalted())

		w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/data", "/data/other") }
		w.after(50 * time.Minute)
		Expect(w.version("cart")).To(Equal("7.2.8"))
		w.after(10 * time.Minute)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	},
		Entry("a failure", func(w *world, o *cluster.Object) { w.complete(o, "Failed", "cannot open rest:https://me:secret@host") }, `K8up says "Failed"; explain shows`),
		Entry("nothing to back up", func(w *world, o *cluster.Object) { w.complete(o, "Succeeded", "nothing to backup", "/data/data") }, "nothing to back up"),
		Entry("no Snapshot", func(w *world, o *cluster.Object) { w.complete(o, "Succeeded", "") }, "left no Snapshot"),
		Entry("a volume that was skipped", func(w *world, o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/other") }, `no Snapshot of "/data/data"`),
		Entry("no end", func(*world, *cluster.Object) {}, "did not finish within 1h"),
		Entry("a Backup that vanishes unproven", func(w *world, o *cluster.Object) {
			w.snapshot("cart", "/data/data", w.now)
			w.Store.Delete(o)
		}, "is not taken again"),
	)

	It("is tried three times, with a growing pause", func() {
		w := newWorld(withK8up, "backup: {k8up: {}, timeout: 10h}")
		w.add("cart")
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "") }
		var pauses []time.Duration
		for attempt := range int32(2) {
			w.until("cart", HaveField("Run", And(Not(BeNil()), HaveField("Attempt", And(Not(BeNil()), HaveField("Number", attempt+2))))))
			pauses = append(pauses, w.status("cart").Run.Attempt.NotBefore.Sub(w.now.Add(-time.Minute)))
		}
		w.settle()
		Expect(pauses).To(Equal([]time.Duration{30 * time.Second, time.Minute}))
		Expect(w.written["Backup"]).To(Equal(3))
	})

	It("is not taken again when K8up's history limit deletes it", func() {
		w := newWorld(withK8up)
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.Store.Delete(w.list(policy.K8upBackup)[0])
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.written["Backup"]).To(Equal(1))
	})

	It("that ends after the window changes nothing, and serves the next window", func() {
		w := newWorld("backup: {k8up: {}, reuseWithin: 2d}", `schedule: {windows: ["12:00-12:10"]}`)
		w.add("cart")
		succeed := w.k8up
		w.k8up = hang
		for range 15 {
			w.tick()
		}
		w.k8up = succeed
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow("2027-03-02T12:00:00Z"), HaveField("Version.Current", "7.2.8")))
		w.now = monday
		w.after(day)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.written["Backup"]).To(Equal(1))
	})

	DescribeTable("of the Schedule's own is reused", func(age time.Duration, bucket string, taken int) {
		w := newWorld("backup: {k8up: {}, reuseWithin: 6h}")
		w.add("cart")
		theirs := parse(`{apiVersion: k8up.io/v1, kind: Backup, metadata: {namespace: cart, name: daily-1}, spec: {backend: {s3: {endpoint: "https://s3.example.org", bucket: %s}}}}`, bucket)
		w.complete(theirs, "Succeeded", "", "/data/data")
		w.after(age)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.written["Backup"]).To(Equal(taken))
	}, Entry("while it is recent", 5*time.Hour, "cart", 0), Entry("but not later", 7*time.Hour, "cart", 1), Entry("nor from another repository", time.Hour, "elsewhere", 1))

	It("needs a Schedule, and paths where Schedules share a repository", func() {
		w := newWorld(`backup: {k8up: {schedule: "'daily'"}}`)
		w.add("none")
		w.Store.Delete(Must(w.Store.Get(policy.K8upSchedule, "none", "daily")))
		w.add("shared")
		neighbour := Must(w.Store.Get(policy.K8upSchedule, "shared", "daily"))
		neighbour.SetName("neighbour")
		w.Store.Put(neighbour)
		w.settle()
		Expect(w.status("none")).To(And(wait(v1alpha1.ReasonBackupFailed), say("no K8up Schedule")))
		Expect(w.status("shared")).To(And(wait(v1alpha1.ReasonBackupFailed), say("spec.backup.k8up.paths")))
	})

	It("is taken on a schedule of its own, in a freeze and under a tenant's suspension too", func() {
		w := newWorld("backup: {k8up: {}, every: 1d}", `schedule: {always: true, freezes: [{from: "2027-03-01", until: "2027-03-31"}]}`)
		w.add("cart", annotation("suspend", "true"))
		w.settle()
		w.after(12 * time.Hour)
		Expect(w.written["Backup"]).To(Equal(1))
		w.after(12 * time.Hour)
		Expect(w.written["Backup"]).To(Equal(2))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), HaveField("History", BeEmpty())))
	})
})

var _ = Describe("A custom backend", func() {
	dump := v1alpha1.TypeRef{APIVersion: "backup.example.org/v1", Kind: "Dump"}
	const policy = `backup: {custom: {apiVersion: backup.example.org/v1, kind: Dump, spec: {of: "${instance.metadata.name}", note: "v${instance.spec.version}: ${instance.spec.note}"},
  succeeded: resource.status.done, failed: "has(resource.status.error)", restore: {apiVersion: backup.example.org/v1, kind: Load, spec: {}, succeeded: "true"}}}`

	It("needs no Go, and keeps an instance's text as text", func() {
		w := newWorld(policy)
		w.add("cart", `spec: {note: "${now}"}`)
		w.until("cart", HaveField("Message", ContainSubstring("waiting for backup")))
		taken := w.list(dump)[0]
		Expect(taken.Object["spec"]).To(Equal(map[string]any{"of": "cart", "note": "v7.2.8: ${now}"}))
		cluster.Set(taken, true, "status", "done")
		w.Store.Put(taken)
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))

		By("refusing to restore another instance's, whoever took it")
		w.Store.Put(parse(`{apiVersion: backup.example.org/v1, kind: Dump, metadata: {namespace: cart, name: theirs}, spec: {of: ledger}, status: {done: true}}`))
		Expect(w.refusal("{instances: [cart/cart], restore: {backup: theirs}}")).To(MatchError(ContainSubstring("is not one of cart/cart")))
		taken.SetAnnotations(map[string]string{v1alpha1.AnnotationInstance: "cart/ledger"})
		w.Store.Put(taken)
		Expect(w.refusal("{instances: [cart/cart], restore: {}}")).To(MatchError(ContainSubstring(`belongs to "cart/ledger"`)))
	})

	It("never lets Velero back up every namespace", func() {
		w := newWorld("backup: {velero: {namespace: instance.spec.home}}")
		w.add("cart", `spec: {home: ""}`)
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonBackupFailed))
		Expect(w.written).NotTo(HaveKey("Backup"))
	})
})

var _ = Describe("A restore in place", func() {
	const restore = "{instances: [cart/cart], restore: {confirm: cart}}"
	var w *world
	replicas := func() any { return cluster.Field(w.instance("cart"), "spec", "replicas") }
	BeforeEach(func() {
		w = newWorld(withStop)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/data", "/data/neighbour") }
		w.add("cart", "spec: {replicas: 3}")
		w.settle()
	})

	It("overwrites only the instance's volumes, once, even if the fleet is lost and the request stored again", func() {
		source := w.status("cart").LastBackup
		w.request(w.namingBackup("cart", restore))
		w.settle()
		restores := w.list(policy.K8upRestore)
		Expect(restores).To(HaveLen(1))
		Expect(cluster.String(restores[0], "spec", "snapshot")).To(Equal(source.Snapshots[0].ID))
		Expect(replicas()).To(BeEquivalentTo(3))

		w.Store.Delete(w.list(cluster.Fleet)[0])
		w.request(w.namingBackup("cart", restore))
		w.settle()
		Expect(w.written["Restore"]).To(Equal(1))
	})

	DescribeTable("is refused", func(prepare func(), request, why string) {
		prepare()
		Expect(w.refusal(request)).To(MatchError(ContainSubstring(why)))
	},
		Entry("without confirmation", func() {}, "{instances: [cart/cart], restore: {confirm: yes please}}", "overwrites its data"),
		Entry("for a suspended instance", func() { w.patch("cart", annotation("suspend", "true")) }, restore, "it is suspended"),
		Entry("once the Snapshot is pruned", func() {
			for _, snapshot := range w.list(policy.K8upSnapshot) {
				w.Store.Delete(snapshot)
			}
		}, restore, "no longer has a Snapshot"),
		Entry("without a backup's name while an upgrade is in flight", func() {
			w.edit(offering("7.2.11"))
			w.until("cart", beIn(v1alpha1.PhaseVerifying))
		}, restore, "an upgrade is in flight"),
		Entry("without a way to stop the service", func() { w.edit(withK8up) }, restore, "spec.backup.k8up.stop"),
	)

	It("names its backup, and leaves none for the next upgrade to reuse", func() {
		Expect(w.request(w.namingBackup("cart", restore)).CoveredInstances[0].To).To(ContainSubstring(w.status("cart").LastBackup.Name))
		w.settle()
		w.edit(strings.Replace(withStop, "backup: {", "backup: {reuseWithin: 1d, ", 1), offering("7.2.11"))
		w.settle()
		Expect(w.written["Backup"]).To(Equal(3))
	})

	It("starts the service again, untouched, if it does not stop", func() {
		w.request(w.namingBackup("cart", restore))
		w.until("cart", beIn(v1alpha1.PhaseRestoring))
		w.frozen["cart"] = true
		w.settle()
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeFailed), say("no data was touched")))
		Expect(replicas()).To(BeEquivalentTo(3))
		Expect(w.written).NotTo(HaveKey("Restore"))
	})

	It("writes nothing while the instance is suspended", func() {
		w.request(w.namingBackup("cart", restore))
		w.until("cart", beIn(v1alpha1.PhaseRestoring))
		w.patch("cart", annotation("suspend", "true"))
		w.until("cart", beIn(v1alpha1.PhaseRestoring, v1alpha1.ReasonSuspended))
		Expect(replicas()).To(BeEquivalentTo(3))
	})

	It("that fails leaves the service stopped, and the command in its message mends that", func() {
		succeed := w.k8up
		w.k8up = func(o *cluster.Object) {
			w.complete(o, map[string]string{"Backup": "Succeeded", "Restore": "Failed"}[o.GetKind()], "", "/data/data")
		}
		w.request(w.namingBackup("cart", restore))
		w.settle()
		safety := w.status("cart").LastBackup.Name
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("--backup "+safety+" --confirm cart")))
		Expect(replicas()).To(BeEquivalentTo(0))

		w.k8up = succeed
		w.request("{name: again, instances: [cart/cart], restore: {confirm: cart, backup: " + safety + "}}")
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(replicas()).To(BeEquivalentTo(3))
	})
})
