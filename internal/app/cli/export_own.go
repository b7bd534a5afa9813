package cli

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// coOwn applies exported values to the instances that have them, so that they stay when their first owner drops them.
// kubectl apply cannot do this: it takes over the fields of an earlier client-side apply, and removes those that a patch lacks.
func (w *snapshot) coOwn(cmd *cobra.Command, t v1alpha1.TypeRef, patches []*cluster.Object) error {
	// Under an earlier run's name, this would remove what only that run exported.
	// Without force, a value that has changed since it was read is a conflict.
	options := metav1.ApplyOptions{FieldManager: fieldManager + "/" + rand.Text()}
	var errs []error
	for _, patch := range patches {
		namespace, name := patch.GetNamespace(), patch.GetName()
		live, err := w.Store.Get(t, namespace, name)
		if err != nil {
			return err
		}
		resource, err := w.kube.resource(t, namespace)
		if err != nil {
			return err
		}
		patch.SetUID(live.GetUID()) // A deleted instance must not come back.
		if _, err := resource.Apply(cmd.Context(), name, patch, options); err != nil {
			errs = append(errs, fmt.Errorf("%s %s has no second owner, so keep its fields in Git and run this again: %w", t.Kind, names.Key(namespace, name), err))
			continue
		}
		say(cmd.OutOrStdout(), "%s %s has a second owner", t.Kind, names.Key(namespace, name))
	}
	return errors.Join(errs...)
}
