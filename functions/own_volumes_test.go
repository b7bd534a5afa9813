package functions_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (w *world) cartsClaim(name string) *cluster.Object {
	return Must(w.Store.Get(policy.VolumeClaim, "cart", name))
}

// addNeighbour puts the instance sessions, which needs no upgrade, into the namespace of cart.
func (w *world) addNeighbour() {
	w.Store.Put(parse(`{apiVersion: db.example.org/v1, kind: Redis, metadata: {namespace: cart, name: sessions}, spec: {version: 7.2.10, replicas: 1}}`))
}

// saves makes K8up report success, with a Snapshot of these paths only.
func (w *world) saves(paths ...string) {
	w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", paths...) }
}

func beHeldForBackup(parts ...string) OmegaMatcher {
	all := []OmegaMatcher{wait(v1alpha1.ReasonBackupFailed), HaveField("Version.Current", "7.2.8"), HaveField("LastBackup", BeNil())}
	for _, part := range parts {
		all = append(all, say(part))
	}
	return And(all...)
}

var _ = Describe("A K8up backup of a shared namespace", func() {
	const byName = `backup: {k8up: {paths: "['/data/' + (instance.metadata.name == 'cart' ? 'data' : instance.metadata.name)]"}}`
	var w *world
	BeforeEach(func() {
		w = newWorld(withK8up)
		w.add("cart")
		w.claim("cart", "sessions")
	})

	DescribeTable("is proof only with the instance's own volume", func(spec string, saved []string, want OmegaMatcher) {
		w.edit(spec)
		w.addNeighbour()
		w.saves(saved...)
		w.settle()
		Expect(w.status("cart")).To(want)
	},
		Entry("not with the neighbour's", withK8up, []string{"/data/sessions"}, beHeldForBackup(`no Snapshot of "/data/data"`)),
		Entry("not with the neighbour's, where the policy names its own", byName, []string{"/data/sessions"}, beHeldForBackup(`no Snapshot of "/data/data"`)),
		Entry("with every claim, whoever has which", withK8up, []string{"/data/data", "/data/sessions"}, beUpToDateOn("7.2.10")),
		Entry("not with one of two that may be its own", withK8up, []string{"/data/data"}, beHeldForBackup("spec.backup.k8up.paths")),
		Entry("with that one, where the policy names it", byName, []string{"/data/data"}, beUpToDateOn("7.2.10")))

	It("is no proof with the volume of a neighbour of another kind", func() {
		w.saves("/data/sessions")
		w.settle()
		Expect(w.status("cart")).To(beHeldForBackup(`no Snapshot of "/data/data"`))
	})

	DescribeTable("is not taken where nothing could show whose data it holds", func(prepare func(), why string) {
		prepare()
		w.saves("/data/sessions")
		w.settle()
		Expect(w.status("cart")).To(beHeldForBackup(why, "spec.backup.k8up.paths"))
		Expect(w.written).NotTo(HaveKey("Backup"))
	},
		Entry("with a claim that is not bound", func() { w.claim("cart", "data", "status: {phase: Pending}") }, `"data", which is not bound`),
		Entry("with a claim that K8up is told to skip", func() { w.claim("cart", "data", `metadata: {annotations: {k8up.io/backup: "false"}}`) }, "k8up.io/backup"),
		Entry("with no claim", func() {
			w.Store.Delete(w.cartsClaim("data"))
			w.Store.Delete(w.cartsClaim("sessions"))
		}, "has no PersistentVolumeClaim"),
		Entry("with too few claims for its instances", func() {
			w.addNeighbour()
			w.Store.Delete(w.cartsClaim("data"))
		}, "more instances than"),
		Entry("with the same paths for both instances", func() {
			w.addNeighbour()
			w.edit(`backup: {k8up: {paths: "['/data/sessions']"}}`)
		}, "gives the same for other instances"),
		Entry("with an empty list of paths", func() { w.edit(`backup: {k8up: {paths: "['/data/data'].filter(p, false)"}}`) }, "lists no volume"))

	It("needs the dumps of the week before, but not a claim that is gone", func() {
		w.snapshot("cart", "/data/gone", monday.Add(-day))
		w.snapshot("cart", "/cart-redis.rdb", monday.Add(-day))
		w.saves("/data/data", "/data/sessions")
		w.settle()
		Expect(w.status("cart")).To(beHeldForBackup(`no Snapshot of "/cart-redis.rdb"`))
		w.saves("/data/data", "/data/sessions", "/cart-redis.rdb")
		w.after(time.Hour)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("is not taken by a tick that may not read claims, which still ends the run in flight", func() {
		w.saves("/data/data", "/data/sessions")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		old := w.tickSpec()
		required := old.Pipeline[0].Requirements
		required.RequiredResources = slices.DeleteFunc(required.RequiredResources, func(s opsv1alpha1.RequiredResourceSelector) bool {
			return s.Kind == policy.VolumeClaim.Kind
		})
		ticks := func() {
			for range 15 {
				w.apply(old)
				w.react()
				w.now = w.now.Add(time.Minute)
			}
		}
		ticks()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeSucceeded), HaveField("Run", BeNil())))
		w.edit(offering("7.2.11"))
		ticks()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPipelineIncomplete), say("PersistentVolumeClaim"), HaveField("Version.Current", "7.2.10")))
	})

	It("is not reused once the namespace has a claim that it lacks", func() {
		w.edit("backup: {k8up: {}, reuseWithin: 1d}")
		w.saves("/data/data", "/data/sessions")
		w.settle()
		w.claim("cart", "journal")
		w.saves("/data/data", "/data/sessions", "/data/journal")
		w.edit(offering("7.2.11"))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.11"), HaveField("LastBackup.Snapshots", HaveLen(3))))
	})
})

var _ = Describe("A Velero backup of a shared namespace", func() {
	const (
		own      = `claims: "['data', 'journal']"`
		excluded = `metadata: {labels: {velero.io/exclude-from-backup: "true"}}`
	)
	var w *world
	// complete has Velero end each Backup with these counters, and with a PodVolumeBackup of each of these claims.
	complete := func(velero, counters string, claims ...string) {
		w.edit("backup: {velero: {" + velero + "}}")
		kind, _ := w.policy().BackupType()
		w.others = func() {
			for _, o := range w.list(kind) {
				if o.Object["status"] != nil {
					continue
				}
				for _, name := range claims {
					w.Store.Put(parse(`{apiVersion: velero.io/v1, kind: PodVolumeBackup, status: {phase: Completed}, metadata: {namespace: velero, name: %[1]s-%[2]s,
  labels: {velero.io/backup-name: %[1]s, velero.io/pvc-uid: %[3]q}}}`, o.GetName(), name, w.cartsClaim(name).GetUID()))
				}
				w.setStatus(o, fmt.Sprintf(veleroCompleted, counters))
			}
		}
		w.settle()
	}
	BeforeEach(func() {
		w = newWorld()
		w.add("cart")
		w.claim("cart", "journal")
		w.claim("cart", "sessions")
	})

	DescribeTable("needs a snapshot for each claim", func(velero, counters string, want OmegaMatcher) {
		complete(velero, counters)
		Expect(w.status("cart")).To(want)
	},
		Entry("not one of three", "", "volumeSnapshotsAttempted: 3, volumeSnapshotsCompleted: 1", beHeldForBackup("saved 1 of the namespace's 3", "spec.backup.velero.claims")),
		Entry("not all that it tried", "", "csiVolumeSnapshotsAttempted: 1, csiVolumeSnapshotsCompleted: 1", beHeldForBackup("saved 1 of")),
		Entry("not two that are counted twice", "", "csiVolumeSnapshotsCompleted: 2, backupItemOperationsCompleted: 2", beHeldForBackup("saved 2 of")),
		Entry("not as many as are its own, which could be others'", own, "csiVolumeSnapshotsCompleted: 2", beHeldForBackup("saved 2 of")),
		Entry("of either kind", "", "volumeSnapshotsCompleted: 1, csiVolumeSnapshotsCompleted: 2", beUpToDateOn("7.2.10")))

	DescribeTable("with a claim that is left out", func(velero, leftOut string, want OmegaMatcher) {
		w.claim("cart", leftOut, excluded)
		complete(velero, "csiVolumeSnapshotsCompleted: 2")
		Expect(w.status("cart")).To(want)
	},
		Entry("is no proof while that may be its own", "", "sessions", beHeldForBackup(`"sessions"`, "set spec.backup.velero.claims")),
		Entry("is proof if that is another's", own, "sessions", beUpToDateOn("7.2.10")),
		Entry("is no proof if that is its own", own, "journal", beHeldForBackup(`its claim "journal"`)),
		Entry("is no proof if its own does not exist", `claims: "['cache']"`, "sessions", beHeldForBackup("no such PersistentVolumeClaim")))

	DescribeTable("needs the files of each claim", func(velero, saved string, want OmegaMatcher) {
		complete("volumes: FileSystem, "+velero, "", strings.Fields(saved)...)
		Expect(w.status("cart")).To(want)
	},
		Entry("not the neighbour's", "", "sessions", beHeldForBackup(`PodVolumeBackup of the claim "data"`, "spec.backup.velero.claims")),
		Entry("not some of its own", own, "data sessions", beHeldForBackup(`PodVolumeBackup of the claim "journal"`)),
		Entry("of the namespace", "", "data journal sessions", beUpToDateOn("7.2.10")),
		Entry("that the policy names", own, "data journal", beUpToDateOn("7.2.10")))

	It("is restored after its claims are lost", func() {
		complete("", "csiVolumeSnapshotsCompleted: 3")
		for _, o := range w.list(policy.VolumeClaim) {
			w.Store.Delete(o)
		}
		Expect(cluster.String(w.restoreCopy("cart"), "spec", "backupName")).To(Equal(w.status("cart").LastBackup.Name))
	})
})
