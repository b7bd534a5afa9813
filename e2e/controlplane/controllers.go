package controlplane

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// RunControllers runs controllers in this process, as the admin and until Stop.
func (cp *ControlPlane) RunControllers(ctx context.Context, name string, setup func(manager.Manager) error) error {
	return cp.Supervisor.RunControllers(ctx, cp.Config, name, setup)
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
