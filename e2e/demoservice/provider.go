package demoservice

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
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

	"github.com/function-maintenance/function-maintenance/e2e/database"
)

const (
	conditionReady       = "Ready"
	conditionSynced      = "Synced"
	conditionServerReady = "ServerReady"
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
	// Engine is empty for a simulated server.
	Engine  database.Engine `json:"engine,omitempty"`
	Stopped bool            `json:"stopped,omitempty"`
	// RestoreFrom is the snapshot that a new PostgreSQL server loads.
	RestoreFrom string `json:"restoreFrom,omitempty"`
	PgUpgrade   bool   `json:"pgUpgrade,omitempty"`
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
	Version      string             `json:"version,omitempty"`
	Replicas     int64              `json:"replicas,omitempty"`
	RestoredFrom string             `json:"restoredFrom,omitempty"`
	Conditions   []metav1.Condition `json:"conditions,omitempty"`
}

// provider runs the real servers and plays the simulated ones. Its reconciler takes a request with no namespace for a ClusterServer.
type provider struct {
	client    client.Client
	steered   chan event.GenericEvent
	databases *database.Host

	mu      sync.Mutex
	faults  map[fault]bool
	started map[incarnation]time.Time
	running map[types.NamespacedName]*database.Server
}

func newProvider(databases *database.Host) *provider {
	return &provider{
		steered: make(chan event.GenericEvent, 1), databases: databases,
		faults: map[fault]bool{}, started: map[incarnation]time.Time{}, running: map[types.NamespacedName]*database.Server{},
	}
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
	if err := p.client.Get(ctx, req.NamespacedName, obj); kerrors.IsNotFound(err) {
		p.remove(req.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	var s server
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &s); err != nil {
		return reconcile.Result{}, err
	}
	next, wait := p.observe(ctx, s)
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

// observe returns a server's status, and when to look again.
func (p *provider) observe(ctx context.Context, s server) (status, time.Duration) {
	if s.Spec.Engine == "" {
		return p.simulate(s, time.Now())
	}
	return p.run(ctx, s), probePeriod
}

func empty(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(gvk)
	return obj
}
