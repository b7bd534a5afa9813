package e2e_test

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// installUpstream installs a backend's own CRD where it is at hand, and else one that accepts anything.
func installUpstream(t v1alpha1.TypeRef) {
	GinkgoHelper()
	group, plural := cluster.GVK(t).Group, pipeline.Resource(t)
	crd, err := upstreamCRD(group + "_" + plural + ".yaml")
	switch {
	case group == "":
	case err == nil:
		apply("%s", crd)
	default:
		AddReportEntry("The upstream CRD of " + plural + "." + group + " is absent, so a permissive one stands in")
		installCRD(group, t.Kind, plural)
	}
}

// A backend is a preset, and the statuses with which the test plays its controller.
type backend struct {
	policy                  string
	backup, restore         v1alpha1.TypeRef
	namespace, original     string
	failed, succeeded       string
	restored                string
	backupSpec, restoreSpec string
}

func matchYAML(want string) OmegaMatcher {
	return WithTransform(json.Marshal, MatchYAML(want))
}

//nolint:gosec // It holds no credentials.
const k8upWithStop = `backup: {k8up: {paths: "['/data/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}}
suspendWhen: [{reason: scaled to zero, expression: "instance.spec.replicas == 0"}]
`

var _ = Describe("Backups", Label("backup"), func() {
	It("are retried after a failure, and leave other people's alone", func() {
		s := newScene("retried", "backup: {k8up: {}, timeout: 30s}")
		s.add(named("cart")...)
		namespace := s.namespace("cart")
		for i := range 4 {
			apply(`{apiVersion: k8up.io/v1, kind: Backup, metadata: {namespace: %s, name: theirs-%d}, spec: {successfulJobsHistoryLimit: 10}}`, namespace, i)
		}
		Eventually(func() []standin.Job { return env.K8up.Backups(namespace) }).Should(And(HaveLen(4), HaveEach(HaveField("Finished", Not(BeZero())))))
		env.K8up.SetBehavior(namespace, standin.Behavior{FailFirst: 1})
		s.run()
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))
		Expect(list(policy.K8upBackup, client.InNamespace(namespace))).To(HaveLen(6))
	})

	It("are taken apart from upgrades with every, and prune keeps the newest", func() {
		s := newScene("every", "backup: {k8up: {}, every: 1s}")
		s.add(demoservice.Instance{Name: "cart", Version: "7.2.10"})
		s.run()
		ours := func() []cluster.Object {
			return list(policy.K8upBackup, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})
		}
		Eventually(func() int { return len(ours()) }).Should(BeNumerically(">=", 3))
		s.edit("backup: {k8up: {}}")
		Eventually(s.fleet).Should(And(HaveField("Slots", BeEmpty()), HaveField("Counts.UpToDate", int32(1))))
		s.expectUntouched("cart")

		count := len(ours())
		Expect(cli("prune", s.name, "--keep", "1", "--older-than", "0", "--dry-run")).To(ContainSubstring("would be deleted"))
		Expect(ours()).To(HaveLen(count))
		cli("prune", s.name, "--keep", "1", "--older-than", "0")
		Expect(ours()).To(HaveLen(1))
		Expect(ours()[0].GetName()).To(Equal(s.status("cart")().LastBackup.Name))
	})

	It("are restored in place with K8up, only on confirmation and only to their own instance", func() {
		s := newScene("restore", k8upWithStop)
		s.add(named("cart", "other")...)
		namespace := s.namespace("cart")
		s.run()
		Eventually(s.fleet).Should(HaveField("Counts.UpToDate", int32(2)))
		source := env.K8up.Backups(namespace)[0]

		Expect(cliError("restore", s.name, s.key("cart"), "--name", "a")).To(MatchError(ContainSubstring("overwrites its data")))
		Expect(cliError("restore", s.name, s.key("cart"), "--name", "b", "--confirm", "cart", "--backup", env.K8up.Backups(s.namespace("other"))[0].Name)).
			To(MatchError(ContainSubstring("is not one of " + s.key("cart"))))
		Expect(cliError("restore", s.name, s.key("cart"), "--name", "c", "--confirm", "cart")).To(MatchError(ContainSubstring("--backup " + source.Name)))
		Expect(s.fleet().Requests).To(BeEmpty())

		var mu sync.Mutex
		var stoppedAt, startedAt int64
		follow(cluster.TypeOf(s.live("cart")), map[string]string{"scene": s.name}, func(instance *cluster.Object) {
			mu.Lock()
			defer mu.Unlock()
			version, _ := strconv.ParseInt(instance.GetResourceVersion(), 10, 64)
			if stopped := cluster.Field(instance, "spec", "replicas") == int64(0); stopped {
				stoppedAt = cmp.Or(stoppedAt, version)
			} else if stoppedAt > 0 && instance.GetName() == "cart" {
				startedAt = cmp.Or(startedAt, version)
			}
		})
		Expect(cli("restore", s.name, s.key("cart"), "--backup", source.Name, "--confirm", "cart", "--wait")).To(ContainSubstring("1 succeeded"))
		Expect(env.K8up.Restores(namespace)).To(ConsistOf(And(HaveField("Snapshot", source.Snapshot), HaveField("ClaimName", "data"))))
		Expect(env.K8up.Backups(namespace)).To(HaveLen(2), "a safety backup")
		Expect(cluster.Field(s.live("cart"), "spec", "replicas")).To(BeEquivalentTo(1))
		mu.Lock()
		defer mu.Unlock()
		Expect(strconv.ParseInt(list(policy.K8upRestore, client.InNamespace(namespace))[0].GetResourceVersion(), 10, 64)).
			To(And(BeNumerically(">", stoppedAt), BeNumerically("<", startedAt)))
	})

	DescribeTable("prove a preset's backup, and restore it beside the instance", func(name string, b backend) {
		installUpstream(b.backup)
		installUpstream(b.restore)
		s := newScene(name, "backup: {timeout: 1m, "+b.policy+"}")
		s.add(named("cart")...)
		namespace := cmp.Or(b.namespace, s.namespace("cart"))
		apply("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", namespace)
		if b.original != "" {
			apply("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: cart}, spec: %s}", b.restore.APIVersion, b.restore.Kind, namespace, b.original)
		}
		s.run()
		created := func(t v1alpha1.TypeRef, except string) *cluster.Object {
			var found *cluster.Object
			Eventually(func() *cluster.Object {
				for _, object := range list(t, client.InNamespace(namespace), client.MatchingLabels{v1alpha1.LabelPolicy: s.name}) {
					if object.GetName() != except {
						found = &object
					}
				}
				return found
			}).ShouldNot(BeNil())
			return found
		}

		taken := created(b.backup, "")
		Expect(taken.Object["spec"]).To(matchYAML(b.backupSpec))
		if b.failed != "" {
			setStatus(taken, b.failed)
			Eventually(s.status("cart")).Should(And(beIn(v1alpha1.PhaseBackingUp, v1alpha1.ReasonBackupFailed), haveQuoted("disk full")))
			taken = created(b.backup, taken.GetName())
		}
		s.expectUntouched("cart")
		setStatus(taken, strings.ReplaceAll(b.succeeded, "NOW", strconv.Quote(text.Time(time.Now()))))
		Eventually(s.status("cart")).Should(beUpToDateOn("7.2.10"))

		cli("restore", s.name, s.key("cart"), "--backup", taken.GetName())
		restored := created(b.restore, "")
		Expect(restored.Object["spec"]).To(matchYAML(strings.NewReplacer("BACKUP", taken.GetName(), "NAME", restored.GetName()).Replace(b.restoreSpec)))
		setStatus(restored, b.restored)
		Eventually(s.status("cart")).Should(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
	},
		Entry("Velero", "velero", backend{
			policy: "velero: {serverNamespace: velero, ttl: 7d}", namespace: "velero",
			backup: v1alpha1.TypeRef{APIVersion: "velero.io/v1", Kind: "Backup"}, restore: v1alpha1.TypeRef{APIVersion: "velero.io/v1", Kind: "Restore"},
			backupSpec: "{includedNamespaces: [velero-cart], ttl: 168h0m0s}",
			failed:     "{phase: Failed, failureReason: disk full}", succeeded: "{phase: Completed, completionTimestamp: NOW, progress: {itemsBackedUp: 9}, csiVolumeSnapshotsCompleted: 1}",
			restoreSpec: `{backupName: BACKUP, namespaceMapping: {velero-cart: NAME}, includedResources: [persistentvolumeclaims, persistentvolumes,
  volumesnapshots.snapshot.storage.k8s.io, volumesnapshotcontents.snapshot.storage.k8s.io]}`,
			restored: "{phase: Completed}",
		}),
		Entry("CloudNativePG, whose new Cluster archives nowhere", "cnpg", backend{
			policy: "cloudNativePG: {cluster: instance.metadata.name}",
			backup: v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Backup"}, restore: v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"},
			original:   "{instances: 3, imageName: postgres, storage: {size: 1Gi}, backup: {barmanObjectStore: {destinationPath: 's3://archive', serverName: cart}}}",
			backupSpec: "{cluster: {name: cart}, method: barmanObjectStore}",
			failed:     "{phase: walArchivingFailing, error: disk full}", succeeded: "{phase: completed, stoppedAt: NOW, backupId: first}",
			restoreSpec: "{instances: 1, imageName: postgres, storage: {size: 1Gi}, bootstrap: {recovery: {backup: {name: BACKUP}, recoveryTarget: {backupID: first, targetImmediate: true}}}}",
			restored:    `{conditions: [{type: Ready, status: "True"}]}`,
		}),
		Entry("StackGres", "stackgres", backend{
			policy: "stackGres: {cluster: instance.metadata.name}",
			backup: v1alpha1.TypeRef{APIVersion: "stackgres.io/v1", Kind: "SGBackup"}, restore: v1alpha1.TypeRef{APIVersion: "stackgres.io/v1", Kind: "SGCluster"},
			original:   `{instances: 2, postgres: {version: "16.4"}, configurations: {sgPostgresConfig: tuned, backups: [{path: cart}]}}`,
			backupSpec: "{sgCluster: cart, managedLifecycle: true}",
			failed:     "{process: {status: Failed, failure: disk full}}", succeeded: "{process: {status: Completed, timing: {stored: NOW}}}",
			restoreSpec: `{instances: 1, postgres: {version: "16.4"}, configurations: {sgPostgresConfig: tuned}, initialData: {restore: {fromBackup: {name: BACKUP, target: immediate}}}}`,
			restored:    `{conditions: [{type: Bootstrapped, status: "True"}]}`,
		}),
		Entry("a CSI VolumeSnapshot", "csi", backend{
			policy: "volumeSnapshot: {claim: instance.metadata.name}",
			backup: v1alpha1.TypeRef{APIVersion: "snapshot.storage.k8s.io/v1", Kind: "VolumeSnapshot"}, restore: v1alpha1.TypeRef{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
			original:   "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
			backupSpec: "{source: {persistentVolumeClaimName: cart}}", succeeded: "{readyToUse: true, creationTime: NOW, restoreSize: 2Gi}",
			restoreSpec: `{accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 2Gi}},
  dataSource: &source {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: BACKUP}, dataSourceRef: *source}`,
			restored: "{phase: Bound}",
		}),
	)
})
