package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// coOwn applies exported values to the instances that have them, so that they stay when their first owner drops them.
// kubectl apply cannot do this: it takes over the fields of an earlier client-side apply, and removes those that a patch lacks.
func (w *snapshot) coOwn(cmd *cobra.Command, pol *policy.Policy, instances []exported) error {
	for _, instance := range instances {
		if why := whyNotOwnable(pol, instance); why != "" {
			return fmt.Errorf("the version of %s cannot get a second owner, because %s; nothing was changed, so keep the field in Git, with its ignore rule", instance.item.Key(), why)
		}
	}
	// Under an earlier run's name, this would remove what only that run exported.
	// Without force, a value that has changed since it was read is a conflict.
	options := metav1.ApplyOptions{FieldManager: fieldManager + "/" + rand.Text()}
	t := pol.Spec.Instances.TypeRef
	var errs []error
	for _, instance := range instances {
		if len(instance.holds) == 0 {
			continue
		}
		item := instance.item
		resource, err := w.kube.resource(t, item.Namespace)
		if err != nil {
			return err
		}
		patch := cluster.Update(t, item.Namespace, item.Name, item.UID, "") // With its UID, a deleted instance does not come back.
		for _, field := range instance.fields {
			cluster.Set(patch, field.Value, field.Path...)
		}
		if _, err := resource.Apply(cmd.Context(), item.Name, patch, options); err != nil {
			errs = append(errs, fmt.Errorf("%s %s has no second owner, so keep its fields in Git and run this again: %w", t.Kind, item.Key(), err))
			continue
		}
		say(cmd.OutOrStdout(), "%s %s has a second owner for its %s", t.Kind, item.Key(), strings.Join(instance.holds, " and its "))
	}
	return errors.Join(errs...)
}

// whyNotOwnable is empty unless taking the version out of Git could still lose it.
func whyNotOwnable(pol *policy.Policy, instance exported) string {
	v, item := pol.Version, instance.item
	switch {
	case v == nil || v.Desired != nil:
		return ""
	case v.Holder != nil:
		return "it is on a " + v.Holder.Type.Kind + " object"
	case v.Field.ThroughList():
		return "it is inside a list, which Git may replace whole"
	case item.Facts.Version.Value != "":
		return ""
	}
	if _, found, err := unstructured.NestedFieldNoCopy(instance.live.Object, v.Field...); found || err != nil {
		return "it cannot be read as a version"
	}
	return ""
}
