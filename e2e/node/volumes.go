//go:build linux

package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const classes = `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: kubernetes.io/no-provisioner
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata: {name: local, annotations: {snapshot.storage.kubernetes.io/is-default-class: "true"}}
driver: local.test
deletionPolicy: Delete
`

// A driver stands in for a CSI driver. A volume is a directory, and a snapshot is a copy of one.
type driver struct {
	client client.Client
	dir    string
}

func (n *node) provideVolumes(ctx context.Context) error {
	if err := errors.Join(
		n.kubectl(ctx, "", "apply", "--server-side", "--kustomize", filepath.Join(n.tools.CloudNativePG, snapshotManifests)),
		n.kubectl(ctx, "", "wait", "customresourcedefinitions", "--all", "--for=condition=Established"),
		n.kubectl(ctx, classes, "apply", "--filename=-"),
	); err != nil {
		return err
	}
	d := driver{n.api.Client, filepath.Join(n.Dir, "volumes")}
	return n.RunControllers(ctx, n.api.Config, "volumes", func(mgr manager.Manager) error {
		return errors.Join(
			builder.ControllerManagedBy(mgr).For(&corev1.PersistentVolumeClaim{}).Complete(reconcile.Func(d.provision)),
			builder.ControllerManagedBy(mgr).For(newSnapshot()).Complete(reconcile.Func(d.snapshot)))
	})
}

func newSnapshot() *unstructured.Unstructured {
	snapshot := &unstructured.Unstructured{}
	snapshot.SetGroupVersionKind(schema.GroupVersionKind{Group: "snapshot.storage.k8s.io", Version: "v1", Kind: "VolumeSnapshot"})
	return snapshot
}

func (d driver) directory(of client.Object) string { return filepath.Join(d.dir, string(of.GetUID())) }

func (d driver) provision(ctx context.Context, req reconcile.Request) (done reconcile.Result, _ error) {
	claim := &corev1.PersistentVolumeClaim{}
	if err := d.client.Get(ctx, req.NamespacedName, claim); err != nil {
		return done, client.IgnoreNotFound(err)
	}
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID)}}
	if err := d.client.Get(ctx, client.ObjectKeyFromObject(volume), volume); err == nil || client.IgnoreNotFound(err) != nil {
		return done, err
	}
	if err := os.MkdirAll(d.directory(claim), 0o750); err != nil {
		return done, err
	}
	if source := claim.Spec.DataSource; source != nil {
		if err := d.copy(ctx, client.ObjectKey{Namespace: claim.Namespace, Name: source.Name}, newSnapshot(), claim); err != nil {
			return done, err
		}
	}
	volume.Spec = corev1.PersistentVolumeSpec{
		StorageClassName: "local", Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes,
		PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: d.directory(claim)}},
		ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
			{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists}}}}}},
	}
	return done, d.client.Create(ctx, volume)
}

func (d driver) snapshot(ctx context.Context, req reconcile.Request) (done reconcile.Result, _ error) {
	snapshot := newSnapshot()
	if err := d.client.Get(ctx, req.NamespacedName, snapshot); err != nil || snapshot.Object["status"] != nil {
		return done, client.IgnoreNotFound(err)
	}
	claim, _, err := unstructured.NestedString(snapshot.Object, "spec", "source", "persistentVolumeClaimName")
	if err != nil {
		return done, err
	}
	if err := d.copy(ctx, client.ObjectKey{Namespace: req.Namespace, Name: claim}, &corev1.PersistentVolumeClaim{}, snapshot); err != nil {
		return done, err
	}
	return done, d.client.Status().Patch(ctx, snapshot, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"status": {"readyToUse": true, "boundVolumeSnapshotContentName": %q, "creationTime": %q}}`, snapshot.GetUID(), time.Now().UTC().Format(time.RFC3339))))
}

// copy reads an object into from, and makes the directory of to a copy of that object's.
func (d driver) copy(ctx context.Context, key client.ObjectKey, from, to client.Object) error {
	if err := errors.Join(d.client.Get(ctx, key, from), os.RemoveAll(d.directory(to))); err != nil {
		return err
	}
	_, err := machine.Command{Path: "cp", Args: []string{"--archive", d.directory(from), d.directory(to)}}.Output(ctx)
	return err
}
