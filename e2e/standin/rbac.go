package standin

import (
	"context"
	"fmt"

	xrdv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
)

// RunRBACManager plays Crossplane's RBAC manager: it gives Crossplane the composites and claims of each XRD.
func RunRBACManager(ctx context.Context, cp *controlplane.ControlPlane) error {
	return cp.RunControllers(ctx, "rbac-manager", func(mgr manager.Manager) error {
		if err := xrdv1.AddToScheme(mgr.GetScheme()); err != nil {
			return fmt.Errorf("cannot register the XRD type: %w", err)
		}
		return builder.ControllerManagedBy(mgr).For(&xrdv1.CompositeResourceDefinition{}).
			Complete(reconcile.AsReconciler(mgr.GetClient(), roleMaker{cp.Client}))
	})
}

type roleMaker struct{ client client.Client }

func (m roleMaker) Reconcile(ctx context.Context, xrd *xrdv1.CompositeResourceDefinition) (reconcile.Result, error) {
	plurals := []string{xrd.Spec.Names.Plural}
	if claim := xrd.Spec.ClaimNames; claim != nil {
		plurals = append(plurals, claim.Plural)
	}
	rule := rbacv1.PolicyRule{APIGroups: []string{xrd.Spec.Group}, Verbs: []string{rbacv1.VerbAll}}
	for _, plural := range plurals {
		rule.Resources = append(rule.Resources, plural, plural+"/status", plural+"/finalizers")
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "crossplane:composite:" + xrd.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, m.client, role, func() error {
		role.Labels, role.Rules = map[string]string{controlplane.AggregateLabel: "true"}, []rbacv1.PolicyRule{rule}
		return nil
	})
	return reconcile.Result{}, err
}
