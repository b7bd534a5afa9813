package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

func (a steerer) rolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Approve, halt, resume or retry a rollout",
		Long:  "These are stored on the fleet, where GitOps does not revert them. The next tick acts on them. A TARGET is a version, or a revision's name or pin.",
	}
	cmd.AddCommand(a.approveCommand(), a.haltCommand(), a.resumeRolloutCommand(), a.retryCommand())
	return cmd
}

// A fleetEdit changes a fleet's spec, logs that as the signed action, and says what it did.
type fleetEdit func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (string, error)

// editFleet stores an edit, and prints what it says.
func (a steerer) editFleet(cmd *cobra.Command, name string, kind v1alpha1.ActionKind, edit fleetEdit) error {
	ctx := cmd.Context()
	k, err := a.connect()
	if err != nil {
		return err
	}
	stored, errPolicy := getAs[v1alpha1.MaintenancePolicy](ctx, k, cluster.Policy, "", name)
	fleets, errFleets := k.resource(cluster.Fleet, "")
	if err := cmp.Or(errPolicy, errFleets); err != nil {
		return err
	}
	signed := k.sign(cmd, kind)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		fleet, err := getAs[v1alpha1.MaintenanceFleet](ctx, k, cluster.Fleet, "", name)
		if err != nil {
			return err
		}
		done, err := edit(fleet, stored, signed)
		if err != nil {
			return err
		}
		patch, err := json.Marshal([]map[string]any{
			{"op": "replace", "path": "/metadata/resourceVersion", "value": fleet.ResourceVersion},
			{"op": "add", "path": "/spec", "value": fleet.Spec},
		})
		if err == nil {
			_, err = fleets.Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		}
		if err != nil {
			return fmt.Errorf("cannot write fleet %s: %w", name, err)
		}
		say(cmd.OutOrStdout(), "%s", done)
		return nil
	})
}

// known tells whether the fleet has heard of a target, which catches a typing error.
func known(fleet *v1alpha1.MaintenanceFleet, typed string) bool {
	return slices.ContainsFunc(fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool { return target.Match(typed, t.Target, t.Pin) }) ||
		slices.ContainsFunc(fleet.Status.Versions, func(v v1alpha1.AvailableVersion) bool { return version.Matches(typed, v.Version) })
}

func (a steerer) approveCommand() *cobra.Command {
	var wave string
	cmd := &cobra.Command{
		Use:     "approve POLICY TARGET",
		Short:   "Let one target into the waves that need approval",
		Example: "  kubectl maintenance rollout approve redis 7.2.11 --wave production",
		Args:    args(2, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.editFleet(cmd, given[0], v1alpha1.ActionApprove, func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (string, error) {
				signed.Target, signed.Wave = arg(given, 1), wave
				approval := v1alpha1.Approval{Target: signed.Target, Wave: wave, Signature: signed.Signature, At: text.Time(signed.At.Time)}
				if !slices.ContainsFunc(stored.Spec.Rollout.Waves, func(w v1alpha1.Wave) bool {
					return (w.Approval || w.ApprovalFor != "") && (wave == "" || w.Name == wave)
				}) {
					return "", fmt.Errorf("policy %s has no wave %sthat needs approval", stored.Name, strings.TrimLeft(wave+" ", " "))
				}
				if !known(fleet, approval.Target) {
					return "", fmt.Errorf("fleet %s knows no target %q; to see its targets, run: %s", fleet.Name, approval.Target, advice.Plugin("status", fleet.Name))
				}
				fleet.Spec.Approve = audit.Replace(fleet.Spec.Approve, approval, func(other v1alpha1.Approval) bool { return other.Target == approval.Target && other.Wave == wave })
				audit.Log(&fleet.Spec, signed)
				return approval.Target + " approved", nil
			})
		},
	}
	bindReason(cmd)
	cmd.Flags().StringVar(&wave, "wave", "", "Approve for this wave only")
	return cmd
}

func (a steerer) retryCommand() *cobra.Command {
	var wanted string
	cmd := &cobra.Command{
		Use:     "retry POLICY [INSTANCE...]",
		Short:   "Clear failures, failed attempts and blocked targets, on some instances or on all",
		Long:    "An instance that is unhealthy stays Failed until it is healthy. A target that is halted stays so; see rollout resume.",
		Example: "  kubectl maintenance rollout retry redis shop/cart",
		Args:    args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			keys, err := a.existingInstances(cmd.Context(), given[0], given[1:])
			if err != nil {
				return err
			}
			return a.editFleet(cmd, given[0], v1alpha1.ActionRetry, func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (string, error) {
				wanted, _ := upkeepTarget(stored.Spec, wanted)
				for _, key := range keys {
					signed.Instance, signed.Target = key, strings.TrimSpace(wanted)
					audit.Log(&fleet.Spec, signed)
					entry := v1alpha1.Retry{Instance: key, Target: signed.Target, At: signed.At, Signature: signed.Signature}
					fleet.Spec.Retry = audit.Replace(fleet.Spec.Retry, entry, func(other v1alpha1.Retry) bool { return other.Instance == key && other.Target == entry.Target })
				}
				return cmp.Or(text.Join(keys), "every instance") + " may be tried again; an instance that is unhealthy stays Failed until it is healthy", nil
			})
		},
	}
	bindReason(cmd)
	cmd.Flags().StringVar(&wanted, "target", "", "Clear only this blocked target, this task, or with the word settings those")
	return cmd
}

// existingInstances checks what was typed. No instances give the one key that stands for all.
func (a steerer) existingInstances(ctx context.Context, policyName string, typed []string) ([]string, error) {
	if len(typed) == 0 {
		return []string{""}, nil
	}
	k, err := a.connect()
	if err != nil {
		return nil, err
	}
	t, err := k.instanceType(ctx, policyName)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, key := range typed {
		namespace, name := names.Split(strings.TrimSpace(key))
		instance, err := k.get(ctx, t, cmp.Or(namespace, k.namespace), name)
		if err != nil {
			return nil, err
		}
		keys = append(keys, names.Key(instance.GetNamespace(), name))
	}
	return keys, nil
}
