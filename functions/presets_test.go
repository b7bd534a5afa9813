package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// backingUp is a world in which one instance waits for a backup, which the spec completes.
func backingUp(name, backend string) (*world, *cluster.Object) {
	GinkgoHelper()
	w := newWorld("backup: {" + backend + "}")
	w.add(name)
	w.until(name, say("waiting for backup"))
	t, _ := w.policy().BackupType()
	return w, w.list(t)[0]
}

func (w *world) setStatus(o *cluster.Object, status string) {
	o.Object["status"] = parse("%s", strings.ReplaceAll(status, "NOW", `"`+text.Time(w.now)+`"`)).Object
	w.Store.Put(o)
}

// restoreCopy asks for a restore beside an instance, and returns the object that it creates.
func (w *world) restoreCopy(name string) *cluster.Object {
	GinkgoHelper()
	w.request(w.namingBackup(name, fmt.Sprintf("{instances: [%[1]s/%[1]s], restore: {}}", name)))
	w.until(name, say("into"))
	copies := Must(w.Store.List(w.policy().Backup.Custom.Restore.Type, "", map[string]string{v1alpha1.LabelPolicy: "redis"}))
	Expect(copies).To(HaveLen(1))
	return copies[0]
}

func haveSpec(format string, args ...any) OmegaMatcher {
	return WithTransform(func(o *cluster.Object) ([]byte, error) { return json.Marshal(o.Object["spec"]) }, MatchYAML(fmt.Sprintf(format, args...)))
}

const veleroCompleted = "{phase: Completed, completionTimestamp: NOW, progress: {itemsBackedUp: 9}, %s}"

var _ = Describe("Velero", func() {
	DescribeTable("proves a backup only with a volume", func(volumes, counter string, proven bool) {
		w, taken := backingUp("cart", "velero: {"+volumes+"}")
		cluster.Set(taken, strings.HasPrefix(counter, "backupItemOperations"), "spec", "snapshotMoveData")
		w.setStatus(taken, fmt.Sprintf(veleroCompleted, counter))
		if proven {
			w.until("cart", beUpToDateOn("7.2.10"))
		} else {
			w.until("cart", And(HaveField("Reason", v1alpha1.ReasonBackupFailed), say("no snapshot of a volume"), say("spec.backup.velero.volumes")))
		}
	},
		Entry("with a native snapshot", "", "volumeSnapshotsCompleted: 1", true),
		Entry("with a CSI snapshot", "", "csiVolumeSnapshotsCompleted: 1", true),
		Entry("with the data mover", "", "backupItemOperationsCompleted: 1", true),
		Entry("not without a counter", "", "", false),
		Entry("not with a snapshot that was only attempted", "", "volumeSnapshotsAttempted: 1, volumeSnapshotsCompleted: 0", false),
		Entry("unless the service has none", "volumes: none", "", true))

	DescribeTable("proves a file-system backup by a PodVolumeBackup of its own", func(of func(string) string, phase string, want OmegaMatcher) {
		w, taken := backingUp("cart", "velero: {volumes: FileSystem}")
		w.Store.Put(parse(`{apiVersion: velero.io/v1, kind: PodVolumeBackup, metadata: {namespace: velero, name: data,
  labels: {velero.io/backup-name: %s, velero.io/pvc-uid: %q}}, status: {phase: %s}}`, of(taken.GetName()), w.cartsClaim("data").GetUID(), phase))
		w.setStatus(taken, fmt.Sprintf(veleroCompleted, ""))
		w.until("cart", want)
		Expect(w.refusal("{instances: [cart/cart], restore: {}}")).To(MatchError(ContainSubstring("copies of the pods")))
	},
		Entry("that has completed", strings.Clone, "Completed", beUpToDateOn("7.2.10")),
		Entry("not by one that failed", strings.Clone, "Failed", say("no completed PodVolumeBackup")),
		Entry("not by another backup's", func(string) string { return "nightly" }, "Completed", say("no completed PodVolumeBackup")))

	It("restores volumes, and no object that could act on production", func() {
		w, taken := backingUp("cart", "velero: {}")
		w.setStatus(taken, fmt.Sprintf(veleroCompleted, "csiVolumeSnapshotsCompleted: 1"))
		w.settle()
		restore := w.restoreCopy("cart")
		Expect(restore).To(haveSpec(`{backupName: %s, namespaceMapping: {cart: %s}, includedResources: [persistentvolumeclaims, persistentvolumes,
  volumesnapshots.snapshot.storage.k8s.io, volumesnapshotcontents.snapshot.storage.k8s.io]}`, taken.GetName(), restore.GetName()))
		w.setStatus(restore, "{phase: Completed}")
		w.settle()
		Expect(w.status("cart").History[0]).To(And(HaveField("RestoredFrom.Name", taken.GetName()), HaveField("RestoredInto", "Restore velero/"+restore.GetName())))
	})

	DescribeTable("names the setting that its data mover may lack when a restore fails", func(status string, named bool) {
		w, taken := backingUp("cart", "velero: {}")
		w.setStatus(taken, fmt.Sprintf(veleroCompleted, "csiVolumeSnapshotsCompleted: 1"))
		w.settle()
		w.setStatus(w.restoreCopy("cart"), status)
		w.settle()
		failed := w.status("cart").History[0]
		Expect(failed.Outcome).To(Equal(v1alpha1.OutcomeFailed))
		Expect(w.status("cart").Quotes).To(HaveLen(1))
		said := w.status("cart").Quotes[0].Message
		Expect(strings.Contains(said, "restorePVC.ignoreDelayBinding")).To(Equal(named), said)
	},
		Entry("at our deadline", "{phase: WaitingForPluginOperations, restoreItemOperationsAttempted: 1}", true),
		Entry("at its own", "{phase: PartiallyFailed, restoreItemOperationsAttempted: 2, restoreItemOperationsCompleted: 1}", true),
		Entry("but not without the data mover", "{phase: Failed, failureReason: no such backup}", false))
})

var _ = DescribeTable("A StackGres restore stops at the backup, runs its version, and has a name that StackGres accepts", func(original, takenOn, version, configuration string) {
	const name = "a-database-with-quite-a-long-name"
	w, taken := backingUp(name, "stackGres: {cluster: instance.metadata.name}")
	w.Store.Put(parse(`{apiVersion: stackgres.io/v1, kind: SGCluster, metadata: {namespace: %[1]s, name: %[1]s}, status: {postgresVersion: "%[2]s"},
  spec: {postgres: {version: latest, flavor: vanilla}, configurations: {sgPostgresConfig: tuned}}}`, name, original))
	w.setStatus(taken, "{process: {status: Completed}, backupInformation: {"+takenOn+"}}")
	w.settle()
	restored := w.restoreCopy(name)
	Expect(restored.GetName()).To(HaveLen(44))
	Expect(restored).To(haveSpec(`{instances: 1, postgres: {version: "%s", flavor: vanilla}, configurations: {%s},
  initialData: {restore: {fromBackup: {name: %s, target: immediate}}}}`, version, configuration, taken.GetName()))
},
	Entry("within a major version", "16.10", "postgresVersion: '160004'", "16.4", "sgPostgresConfig: tuned"),
	Entry("across one, without the newer configuration", "17.2", "postgresVersion: '160010'", "16.10", ""),
	Entry("where the backup does not say", "16.10", "", "latest", "sgPostgresConfig: tuned"))

var _ = Describe("With a K8up whose Restore has no field delete", func() {
	const restore = "{instances: [cart/cart], restore: {confirm: cart}}"
	var w *world
	BeforeEach(func() {
		w = newWorld(withStop)
		w.add("cart")
		w.settle()
	})

	It("a restore is refused before the service is stopped", func() {
		define := func(fields string) {
			w.Store.Put(parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: restores.k8up.io},
  spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {%s}}}}}}]}}`, fields))
		}
		define("snapshot: {}")
		Expect(w.refusal(w.namingBackup("cart", restore))).To(MatchError(ContainSubstring("K8up v2.14.0")))
		define("snapshot: {}, delete: {}")
		Expect(w.refusal(w.namingBackup("cart", restore))).To(Succeed())
	})

	It("a request that does not show the CRD is refused", func() {
		spec := w.oneOff(w.namingBackup("cart", restore))
		spec.Pipeline[len(spec.Pipeline)-2].Requirements = nil
		Expect(w.Run(context.Background(), spec)).Error().To(MatchError(ContainSubstring("lacks the requirement restore-crd")))
	})

	It("a Restore that exists is never taken for one that did not, however late the next tick", func() {
		w.request(w.namingBackup("cart", restore))
		w.until("cart", say("restoring volume"))
		w.patch("cart", "spec: {replicas: 1}")
		w.after(5 * time.Minute)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))
	})

	It("the service is started again if the Restore never comes to exist", func() {
		w.request(w.namingBackup("cart", restore))
		for range 100 {
			w.tick()
			for _, object := range w.list(policy.K8upRestore) {
				w.Store.Delete(object)
			}
		}
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeFailed), say("no data was touched")))
		Expect(cluster.Field(w.instance("cart"), "spec", "replicas")).To(BeEquivalentTo(1))
	})
})
