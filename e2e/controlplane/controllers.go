package controlplane

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// RunControllers runs in this process, as the admin and until Stop, the controllers that setup adds to a
// manager. The manager's client reads from its cache. It logs to a file with the given name.
func (cp *ControlPlane) RunControllers(ctx context.Context, name string, setup func(manager.Manager) error) error {
	file, err := openLog(cp.logPath(name))
	if err != nil {
		return fmt.Errorf("cannot open the log of %s: %w", name, err)
	}
	cp.onStop(file.Close)
	log := logr.FromSlogHandler(slog.NewTextHandler(file, nil))
	ctx, cancel := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), log))
	cp.onStop(func() error { cancel(); return nil })

	mgr, err := manager.New(cp.Config, manager.Options{
		Logger:                  log,
		BaseContext:             func() context.Context { return context.WithoutCancel(ctx) },
		Metrics:                 metricsserver.Options{BindAddress: "0"},
		Client:                  client.Options{Cache: &client.CacheOptions{Unstructured: true}},
		Controller:              config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 8},
		GracefulShutdownTimeout: new(2 * time.Second),
	})
	if err == nil {
		err = setup(mgr)
	}
	if err != nil {
		return fmt.Errorf("cannot set up %s: %w", name, err)
	}
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	cp.onStop(func() error {
		cancel()
		if err := <-done; err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("cannot run %s: %w", name, err)
		}
		return nil
	})
	return nil
}

// bindAggregatedRoles stands in for role aggregation, by binding each labelled role to Crossplane.
func bindAggregatedRoles(mgr manager.Manager) error {
	c := mgr.GetClient()
	return builder.ControllerManagedBy(mgr).For(&rbacv1.ClusterRole{}).Complete(
		reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
			role := &rbacv1.ClusterRole{}
			if err := c.Get(ctx, req.NamespacedName, role); client.IgnoreNotFound(err) != nil {
				return reconcile.Result{}, err
			}
			binding := crossplaneBinding(standInBindingName(req.Name), req.Name)
			if role.Labels[AggregateLabel] != "true" {
				return reconcile.Result{}, client.IgnoreNotFound(c.Delete(ctx, binding))
			}
			return reconcile.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, binding))
		}))
}

func standInBindingName(role string) string { return "aggregated:" + role }
