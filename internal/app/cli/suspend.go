package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (a steerer) suspendCommand() *cobra.Command {
	var until, reason string
	cmd := &cobra.Command{
		Use:   "suspend POLICY INSTANCE...",
		Short: "Set the suspend annotation on instances",
		Long:  "An INSTANCE is namespace/name, or a name in the current namespace. A tenant who may not read policies gives the kind, such as redis.db.example.org, for POLICY.",
		Example: `  kubectl maintenance suspend redis shop/cart --until 2027-01-15 --reason "sales week"
  kubectl maintenance suspend redis cart -n shop --until 3d`,
		Args: args(2, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			value := "true"
			if until != "" {
				// A date is left as it is, because the policy's zone says when it ends.
				end, err := deadline(until, time.Now())
				if err != nil {
					return fmt.Errorf("--until: %w", err)
				}
				value = end
			}
			annotations := map[string]*string{v1alpha1.AnnotationSuspend: &value, v1alpha1.AnnotationSuspendReason: nil}
			if reason != "" {
				annotations[v1alpha1.AnnotationSuspendReason] = &reason
			}
			return a.annotate(cmd, given[0], given[1:], annotations, "suspended")
		},
	}
	cmd.Flags().StringVar(&until, "until", "", "A date, a time or a duration after which the suspension ends")
	cmd.Flags().StringVar(&reason, "reason", "", "Why; shown on the record")
	return cmd
}

// deadline turns a duration into a time, and checks that a date or a time is readable and ahead.
func deadline(typed string, now time.Time) (string, error) {
	if d, err := schedule.ParseDuration(typed); err == nil && d > 0 {
		return text.Time(now.Add(d)), nil
	}
	end, err := schedule.ParseUntil(typed, time.UTC)
	if err == nil && !end.After(now) {
		err = fmt.Errorf("%s is in the past", text.Quote(typed))
	}
	return strings.TrimSpace(typed), err
}

func (a steerer) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "resume POLICY INSTANCE...",
		Short:   "Remove the suspend annotation from instances",
		Long:    "To go on with a halted rollout, see rollout resume.",
		Example: "  kubectl maintenance resume redis shop/cart",
		Args:    args(2, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.annotate(cmd, given[0], given[1:], map[string]*string{v1alpha1.AnnotationSuspend: nil, v1alpha1.AnnotationSuspendReason: nil}, "resumed")
		},
	}
}

func (a steerer) annotate(cmd *cobra.Command, policyOrKind string, instances []string, annotations map[string]*string, done string) error {
	k, err := a.connect()
	if err != nil {
		return err
	}
	t, err := k.instanceType(cmd.Context(), policyOrKind)
	if err != nil {
		return err
	}
	var errs []error
	for _, instance := range instances {
		namespace, name := names.Split(strings.TrimSpace(instance))
		if _, err := k.annotate(cmd.Context(), t, cmp.Or(namespace, k.namespace), name, annotations); err != nil {
			errs = append(errs, fmt.Errorf("cannot annotate %s %s: %w", t.Kind, instance, err))
			continue
		}
		say(cmd.OutOrStdout(), "%s %s %s", t.Kind, instance, done)
	}
	return errors.Join(errs...)
}

func (k *kube) annotate(ctx context.Context, t v1alpha1.TypeRef, namespace, name string, change edit) (*cluster.Object, error) {
	patch, errPatch := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": change}})
	resource, errResource := k.resource(t, namespace)
	if err := cmp.Or(errPatch, errResource); err != nil {
		return nil, err
	}
	// Flux removes fields whose manager's name starts with kubectl.
	return resource.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
}

const fieldManager = "function-maintenance-cli"

// instanceType reads a policy without compiling it, so that an invalid one does not stand in the way of a suspension.
func (k *kube) instanceType(ctx context.Context, policyOrKind string) (v1alpha1.TypeRef, error) {
	stored, err := getAs[v1alpha1.MaintenancePolicy](ctx, k, cluster.Policy, "", policyOrKind)
	if err == nil {
		return stored.Spec.Instances.TypeRef, nil
	}
	gvk, errKind := k.mapper.KindFor(schema.ParseGroupResource(strings.ToLower(policyOrKind)).WithVersion(""))
	if errKind != nil {
		return v1alpha1.TypeRef{}, err
	}
	return v1alpha1.TypeRef{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}, nil
}
