package demoservice

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	conditionReady  = "Ready"
	conditionSynced = "Synced"

	startupTime = time.Second
)

var (
	serverGVK        = schema.GroupVersionKind{Group: "infra.example.org", Version: "v1", Kind: "Server"}
	clusterServerGVK = serverGVK.GroupVersion().WithKind("ClusterServer")
)

type server struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   serverSpec `json:"spec"`
	Status status     `json:"status"`
}

type serverSpec struct {
	Instance instanceName `json:"instance"`
	Version  string       `json:"version"`
	Release  release      `json:"release"`
}

type instanceName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// A release is the input of a Composition's step. Servers carry it, so that a new revision restarts them.
type release struct {
	Number int64 `json:"number"`
	Broken bool  `json:"broken"`
}

type status struct {
	Version    string             `json:"version,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// The faults that a test can turn on.
type (
	fault any

	brokenVersion     string
	unhealthyInstance instanceName
	unsyncedInstance  instanceName
)

type incarnation struct {
	uid        types.UID
	generation int64
}

// provider plays the servers. Its reconciler takes a request with no namespace for a ClusterServer.
type provider struct {
	client  client.Client
	steered chan event.GenericEvent

	mu      sync.Mutex
	faults  map[fault]bool
	started map[incarnation]time.Time
}

func newProvider() *provider {
	return &provider{steered: make(chan event.GenericEvent, 1), faults: map[fault]bool{}, started: map[incarnation]time.Time{}}
}

func (p *provider) setup(mgr manager.Manager) error {
	p.client = mgr.GetClient()
	return builder.ControllerManagedBy(mgr).
		For(empty(serverGVK)).
		Watches(empty(clusterServerGVK), &handler.EnqueueRequestForObject{}).
		WatchesRawSource(source.Channel(p.steered, handler.EnqueueRequestsFromMapFunc(p.everyServer))).
		Complete(p)
}

func (p *provider) set(f fault, on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults[f] = on
	select {
	case p.steered <- event.GenericEvent{Object: empty(serverGVK)}:
	default: // The signal that is waiting covers this change too.
	}
}

func (p *provider) everyServer(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
	for _, gvk := range []schema.GroupVersionKind{serverGVK, clusterServerGVK} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
		_ = p.client.List(ctx, list, client.UnsafeDisableDeepCopy) // The cache fails only before it starts, and then all are reconciled anyway.
		for i := range list.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
		}
	}
	return requests
}

// Reconcile brings a server's status up to date.
func (p *provider) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	obj := empty(serverGVK)
	if req.Namespace == "" {
		obj = empty(clusterServerGVK)
	}
	if err := p.client.Get(ctx, req.NamespacedName, obj); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var s server
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &s); err != nil {
		return reconcile.Result{}, err
	}
	next, wait := p.observe(s, time.Now())
	if equality.Semantic.DeepEqual(next, s.Status) {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&next)
	if err != nil {
		return reconcile.Result{}, err
	}
	obj.Object["status"] = fields
	if err := p.client.Status().Update(ctx, obj); !kerrors.IsConflict(err) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return reconcile.Result{}, nil // The change that won brings the server back here.
}

// observe returns a server's status, and how long it still needs to start.
func (p *provider) observe(s server, now time.Time) (status, time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := incarnation{s.UID, s.Generation}
	if p.started[id].IsZero() {
		p.started[id] = now
	}
	wait := max(0, p.started[id].Add(startupTime).Sub(now))

	next := status{Version: s.Status.Version, Conditions: slices.Clone(s.Status.Conditions)}
	ready := metav1.Condition{Type: conditionReady, Status: metav1.ConditionFalse, Reason: "Unavailable", ObservedGeneration: s.Generation}
	switch {
	case wait > 0:
		ready.Reason, ready.Message = "Creating", "the server is starting"
	case s.Spec.Release.Broken:
		ready.Message = "the server cannot start with this revision"
	case p.faults[brokenVersion(s.Spec.Version)]:
		ready.Message = "the server cannot start with this version"
	case p.faults[unhealthyInstance(s.Spec.Instance)]:
		ready.Message = "the server fails its health check"
	default:
		ready.Status, ready.Reason, next.Version = metav1.ConditionTrue, "Available", s.Spec.Version
	}
	synced := metav1.Condition{Type: conditionSynced, Status: metav1.ConditionTrue, Reason: "ReconcileSuccess", ObservedGeneration: s.Generation}
	if p.faults[unsyncedInstance(s.Spec.Instance)] {
		synced.Status, synced.Reason, synced.Message = metav1.ConditionFalse, "ReconcileError", "the server's settings were refused"
	}
	meta.SetStatusCondition(&next.Conditions, ready)
	meta.SetStatusCondition(&next.Conditions, synced)
	return next, wait
}

func empty(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(gvk)
	return obj
}
