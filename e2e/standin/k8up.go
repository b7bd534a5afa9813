// Package standin plays controllers that cannot run here: K8up, the Job controller and Crossplane's RBAC manager.
//
// The stand-in for K8up takes Backups and Restores through K8up's conditions, creates Snapshots and applies history
// limits. In a namespace that has a real server it moves the data with restic. Elsewhere there is no data to move.
package standin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// An Outcome is how a Backup ends.
type Outcome int

// The outcomes.
const (
	Succeed                Outcome = iota
	Fail                           // Completed=True with reason Failed.
	FailPreBackup                  // PreBackupPodReady=False, and never Completed.
	NothingToBackup                // Succeeds at once with that message, no Progressing condition and no Snapshot.
	SucceedWithoutSnapshot         // As when the pod to back up is not running.
	Hang                           // Stays Progressing until Release.
	Ignore                         // Gets no conditions until Release, as when the repository is locked.
)

// A Behavior is what happens to the Backups of a namespace. The zero value succeeds after a second.
type Behavior struct {
	Outcome Outcome
	// Delay is how long a Backup runs. Unset, one second.
	Delay time.Duration
	// FailFirst fails this many Backups before Outcome applies.
	FailFirst int
}

// A Job is a Backup or a Restore that the stand-in saw. It is remembered after the object is gone.
type Job struct {
	Namespace, Name string
	// Seen is when the stand-in first saw it.
	Seen time.Time
	// Finished is just before its final conditions were written, and zero until then.
	Finished time.Time
	// Outcome is set once it has finished.
	Outcome    Outcome
	Repository string
	// Snapshot is the id of the snapshot that a Backup made, or that a Restore asked for.
	Snapshot string
	// ClaimName is the volume that a Restore asked for.
	ClaimName string

	kind    string
	started time.Time
	// path is what a Backup's snapshot holds.
	path string
	// deleteOthers makes a Restore remove the files that its snapshot lacks.
	deleteOthers bool
	// failure is what restic said when it failed.
	failure string
}

// K8up is the running stand-in.
type K8up struct {
	// RealCRDs tells whether K8up's own CRDs are installed, rather than ones that accept anything.
	RealCRDs bool

	cp        *controlplane.ControlPlane
	databases *database.Host
	restic    *restic

	mu        sync.Mutex
	behaviors map[string]Behavior
	jobs      []*Job
	byUID     map[types.UID]*Job
}

// Install installs K8up's CRDs and runs the stand-in until the control plane stops. It takes the real CRDs from
// shared/crds beside the repository, if that exists. As with K8up itself, Crossplane is granted nothing.
func Install(ctx context.Context, cp *controlplane.ControlPlane, databases *database.Host) (*K8up, error) {
	k := &K8up{cp: cp, databases: databases, restic: &restic{cp: cp}, behaviors: map[string]Behavior{}, byUID: map[types.UID]*Job{}}
	databases.ReadDump = k.restic.dump
	dir := filepath.Join(checkout.Root(), "..", "shared", "crds")
	_, err := os.Stat(dir)
	k.RealCRDs = err == nil

	var stream []byte
	for _, kind := range []string{kindBackup, kindRestore, kindSchedule, kindSnapshot} {
		plural := strings.ToLower(kind) + "s"
		crd := fmt.Appendf(nil, permissiveCRD, kind, plural)
		if k.RealCRDs {
			if crd, err = os.ReadFile(filepath.Clean(filepath.Join(dir, "k8up.io_"+plural+".yaml"))); err != nil {
				return nil, fmt.Errorf("cannot read K8up's CRDs: %w", err)
			}
		}
		stream = fmt.Appendf(stream, "%s\n---\n", crd)
	}
	if err := cp.Apply(ctx, stream); err != nil {
		return nil, fmt.Errorf("cannot install K8up's CRDs: %w", err)
	}
	if err := cp.RunControllers(ctx, "k8up", k.setup); err != nil {
		return nil, err
	}
	return k, nil
}

// InstallRestic installs restic and creates its repository. The Backups of real servers fail without it.
func (k *K8up) InstallRestic(ctx context.Context) error { return k.restic.install(ctx) }

// SetBehavior sets what happens to a namespace's Backups, those that are running included.
func (k *K8up) SetBehavior(namespace string, b Behavior) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.behaviors[namespace] = b
}

// Release lets a namespace's waiting Backups succeed, and later ones too.
func (k *K8up) Release(namespace string) { k.SetBehavior(namespace, Behavior{}) }

// Backups returns the Backups seen in a namespace, or in all if it is empty, oldest first.
func (k *K8up) Backups(namespace string) []Job { return k.seen(kindBackup, namespace) }

// Restores returns the Restores seen in a namespace, or in all if it is empty, oldest first.
func (k *K8up) Restores(namespace string) []Job { return k.seen(kindRestore, namespace) }

func (k *K8up) seen(kind, namespace string) (jobs []Job) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, j := range k.jobs {
		if j.kind == kind && (namespace == "" || j.Namespace == namespace) {
			jobs = append(jobs, *j)
		}
	}
	return jobs
}

// CreateSchedule creates the Schedule "backup" in an existing namespace, with an S3 bucket named after the
// namespace. The stand-in never runs it. It also creates and binds the one claim that the stand-in backs up, as that of an instance.
func (k *K8up) CreateSchedule(ctx context.Context, namespace, instance string) error {
	if err := k.cp.Apply(ctx, fmt.Appendf(nil, schedule+"---\n"+claim, namespace, volumeClaim, instance)); err != nil {
		return err
	}
	bound := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: volumeClaim}}
	if err := k.cp.Client.Status().Patch(ctx, bound, client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Bound"}}`))); err != nil {
		return fmt.Errorf("cannot bind the claim in %s: %w", namespace, err)
	}
	// No controller runs that would remove the claim's finalizer, so its namespace could never be deleted.
	return k.cp.Client.Patch(ctx, bound, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`)))
}

const claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %[2]q, namespace: %[1]q, labels: {crossplane.io/composite: %[3]q}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

const schedule = `apiVersion: k8up.io/v1
kind: Schedule
metadata: {name: backup, namespace: %[1]q}
spec:
  backend:
    repoPasswordSecretRef: {name: backup, key: password}
    s3:
      endpoint: https://s3.example.org
      bucket: %[1]q
      accessKeyIDSecretRef: {name: backup, key: access-key}
      secretAccessKeySecretRef: {name: backup, key: secret-key}
  backup:
    schedule: "0 1 * * *"
`

const permissiveCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.k8up.io}
spec:
  group: k8up.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`
