package standin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// recheck is how often an unfinished job is read from the cache, to see if its time has come.
const recheck = 100 * time.Millisecond

func (k *K8up) setup(mgr manager.Manager) error {
	for _, kind := range []string{kindBackup, kindRestore} {
		if err := builder.ControllerManagedBy(mgr).For(empty(kind)).Complete(
			reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
				obj := empty(kind)
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, obj); err != nil {
					return reconcile.Result{}, client.IgnoreNotFound(err)
				}
				return k.reconcile(ctx, obj)
			})); err != nil {
			return err
		}
	}
	return nil
}

func (k *K8up) reconcile(ctx context.Context, obj *unstructured.Unstructured) (reconcile.Result, error) {
	o, err := decode(obj)
	if err != nil || o.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}
	next := o.Status
	next.Conditions = slices.Clone(next.Conditions)

	if next.result() != "" {
		if meta.IsStatusConditionTrue(next.Conditions, conditionScrubbed) {
			return reconcile.Result{}, nil
		}
		if err := k.applyHistoryLimits(ctx, o); err != nil {
			return reconcile.Result{}, err
		}
		next.set(conditionScrubbed, metav1.ConditionTrue, reasonSucceeded, "old objects were deleted")
		return reconcile.Result{}, k.writeStatus(ctx, obj, next)
	}

	job, due := k.advance(o, time.Now())
	if due {
		job = k.finish(ctx, o.UID, job)
	}
	if !job.started.IsZero() {
		next.start()
	}
	if !job.Finished.IsZero() {
		// K8up's job creates the Snapshot before it ends.
		if err := k.createSnapshot(ctx, job); err != nil {
			return reconcile.Result{}, err
		}
		next.finish(job.Outcome, job.failure)
	}
	if equality.Semantic.DeepEqual(next, o.Status) {
		return reconcile.Result{RequeueAfter: recheck}, nil
	}
	return reconcile.Result{}, k.writeStatus(ctx, obj, next)
}

// advance moves a job on in memory. Deciding there, once, keeps a stale read or a retry from counting twice.
// When the job is due to end, the copy that is returned has the outcome that the test wants.
func (k *K8up) advance(o jobObject, now time.Time) (_ Job, due bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	job := k.byUID[o.UID]
	if job == nil {
		job = &Job{
			kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Seen: now,
			Repository: o.Spec.repository(), Snapshot: o.Spec.Snapshot, ClaimName: o.Spec.RestoreMethod.Folder.ClaimName,
			deleteOthers: o.Spec.Delete,
		}
		k.byUID[o.UID], k.jobs = job, append(k.jobs, job)
	}
	var b Behavior
	if o.Kind == kindBackup {
		b = k.behaviors[o.Namespace]
	}
	outcome := b.Outcome
	if b.FailFirst > 0 {
		outcome = Fail
	}
	switch {
	case !job.Finished.IsZero(), outcome == Ignore:
		return *job, false
	case outcome == NothingToBackup, outcome == FailPreBackup: // These end without running anything.
	case job.started.IsZero():
		job.started = now
		return *job, false
	case outcome == Hang, now.Sub(job.started) < cmp.Or(b.Delay, time.Second):
		return *job, false
	}
	if b.FailFirst > 0 {
		b.FailFirst--
		k.behaviors[o.Namespace] = b
	}
	ending := *job
	ending.Outcome = outcome
	return ending, true
}

// finish does the work of a job that is meant to succeed, and remembers how the job ended.
func (k *K8up) finish(ctx context.Context, uid types.UID, job Job) Job {
	if job.Outcome == Succeed {
		var err error
		switch server := k.databases.Server(job.Namespace); {
		case server != nil && job.kind == kindBackup:
			job.Snapshot, job.path, err = k.restic.backUp(ctx, job.Namespace, server)
		case server != nil:
			err = k.restic.restore(ctx, job, server)
		case job.kind == kindBackup:
			job.Snapshot, job.path = fmt.Sprintf("%x", sha256.Sum256([]byte(uid))), volumePath
		}
		if err != nil {
			job.Outcome, job.failure = Fail, err.Error()
		}
	}
	job.Finished = time.Now()
	k.mu.Lock()
	defer k.mu.Unlock()
	*k.byUID[uid] = job
	return job
}

func (k *K8up) createSnapshot(ctx context.Context, job Job) error {
	if job.kind != kindBackup || job.Snapshot == "" {
		return nil
	}
	snapshot := empty(kindSnapshot)
	snapshot.SetNamespace(job.Namespace)
	snapshot.SetName(job.Snapshot[:8])
	snapshot.Object["spec"] = map[string]any{
		"id":         job.Snapshot,
		"date":       job.started.UTC().Format(time.RFC3339), // restic dates a snapshot by its start.
		"paths":      []any{job.path},
		"repository": job.Repository,
	}
	return client.IgnoreAlreadyExists(k.cp.Client.Create(ctx, snapshot))
}

func (k *K8up) writeStatus(ctx context.Context, obj *unstructured.Unstructured, status jobStatus) (err error) {
	if obj.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&status); err != nil {
		return err
	}
	if err := k.cp.Client.Status().Update(ctx, obj); !kerrors.IsConflict(err) {
		return client.IgnoreNotFound(err)
	}
	return nil // The change that won brings the object back here.
}

// applyHistoryLimits holds all of a namespace's objects, whoever made them, to the limits of the one that finished.
func (k *K8up) applyHistoryLimits(ctx context.Context, finished jobObject) error {
	list := &unstructured.UnstructuredList{Object: empty(finished.Kind + "List").Object}
	if err := k.cp.Client.List(ctx, list, client.InNamespace(finished.Namespace)); err != nil {
		return err
	}
	slices.SortStableFunc(list.Items, func(a, b unstructured.Unstructured) int {
		return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
	})
	room := finished.Spec.historyLimits()
	for _, obj := range slices.Backward(list.Items) {
		o, err := decode(&obj)
		if err != nil {
			return err
		}
		result := o.Status.result()
		if room[result]--; result == "" || room[result] >= 0 {
			continue
		}
		if err := k.cp.Client.Delete(ctx, &obj); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
