package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/text"
	"github.com/function-maintenance/function-maintenance/internal/version"
)

// maxDecisions is the schema's limit on each list in a fleet's spec.
const maxDecisions = 200

func (a *app) rolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Approve, halt, resume or retry a rollout",
		Long:  "These are stored on the fleet, where GitOps does not revert them. The next tick acts on them. A TARGET is a version or a revision's name.",
	}
	cmd.AddCommand(a.approveCommand(), a.haltCommand(), a.resumeRolloutCommand(), a.retryCommand())
	return cmd
}

// editFleet changes a fleet's spec, and prints what edit says.
func (a *app) editFleet(cmd *cobra.Command, name string, edit func(*v1alpha1.MaintenanceFleet, *v1alpha1.MaintenancePolicy) (string, error)) error {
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
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { //nolint:wrapcheck // The errors are ours.
		fleet, err := getAs[v1alpha1.MaintenanceFleet](ctx, k, cluster.Fleet, "", name)
		if err != nil {
			return err
		}
		done, err := edit(fleet, stored)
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

// replace puts entry in place of those that it repeats, and drops the oldest past the limit.
func replace[T any](entries []T, entry T, repeats func(T) bool) []T {
	entries = append(slices.DeleteFunc(entries, repeats), entry)
	return entries[max(0, len(entries)-maxDecisions):]
}

// known tells whether the fleet has heard of a target, which catches a typing error.
func known(fleet *v1alpha1.MaintenanceFleet, typed string) bool {
	return slices.ContainsFunc(fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool { return version.Means(typed, t.Target) }) ||
		slices.ContainsFunc(fleet.Status.Versions, func(v v1alpha1.AvailableVersion) bool { return version.Means(typed, v.Version) })
}

func (a *app) approveCommand() *cobra.Command {
	var wave string
	cmd := &cobra.Command{
		Use:     "approve POLICY TARGET",
		Short:   "Let one target into the waves that need approval",
		Example: "  kubectl maintenance rollout approve redis 7.2.11 --wave production",
		Args:    args(2, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			approval := v1alpha1.Approval{Target: arg(given, 1), Wave: wave}
			return a.editFleet(cmd, given[0], func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy) (string, error) {
				if !slices.ContainsFunc(stored.Spec.Rollout.Waves, func(w v1alpha1.Wave) bool { return w.Approval && (wave == "" || w.Name == wave) }) {
					return "", fmt.Errorf("policy %s has no wave %sthat needs approval", stored.Name, strings.TrimLeft(wave+" ", " "))
				}
				if !known(fleet, approval.Target) {
					return "", fmt.Errorf("fleet %s knows no target %q; see its status.targets", fleet.Name, approval.Target)
				}
				fleet.Spec.Approve = replace(fleet.Spec.Approve, approval, func(other v1alpha1.Approval) bool { return other == approval })
				return approval.Target + " approved", nil
			})
		},
	}
	cmd.Flags().StringVar(&wave, "wave", "", "Approve for this wave only")
	return cmd
}

func (a *app) haltCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "halt POLICY [TARGET]",
		Short:   "End new starts of one target, or of all; rollbacks go on",
		Example: `  kubectl maintenance rollout halt redis 7.2.11 --reason "memory grows"`,
		Args:    args(1, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			halt := v1alpha1.Halt{Target: arg(given, 1), Reason: text.Clip(reason, text.MaxQuoted)}
			return a.editFleet(cmd, given[0], func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy) (string, error) {
				fleet.Spec.Halt = replace(fleet.Spec.Halt, halt, func(other v1alpha1.Halt) bool { return other.Target == halt.Target })
				done := cmp.Or(halt.Target, "every target") + " halted"
				// A release may be halted before it appears, so an unknown target is no error.
				if halt.Target != "" && !known(fleet, halt.Target) && stored.Spec.Revision == nil {
					done += "; note that the fleet does not list this version"
				}
				return done, nil
			})
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "Why; shown on the records")
	return cmd
}

func (a *app) resumeRolloutCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "resume POLICY [TARGET]",
		Short:   "Go on with a halted target, or with all",
		Long:    "Instances on which the target failed still keep away from it; see rollout retry.",
		Example: "  kubectl maintenance rollout resume redis 7.2.11",
		Args:    args(1, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.editFleet(cmd, given[0], func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy) (string, error) {
				return resumeRollout(fleet, stored, arg(given, 1), time.Now())
			})
		},
	}
}

func resumeRollout(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, typed string, now time.Time) (string, error) {
	meant := func(name string) bool { return typed == "" || version.Means(typed, name) }
	stops := func(h v1alpha1.Halt) bool { return h.Target == "" || meant(h.Target) || version.Means(h.Target, typed) }
	if slices.ContainsFunc(stored.Spec.Rollout.Halt, stops) {
		return "", fmt.Errorf("the halt is in spec.rollout.halt of policy %s; remove it there", stored.Name)
	}
	before := len(fleet.Spec.Halt)
	fleet.Spec.Halt = slices.DeleteFunc(fleet.Spec.Halt, func(h v1alpha1.Halt) bool { return meant(h.Target) })
	if at := slices.IndexFunc(fleet.Spec.Halt, stops); at >= 0 {
		return "", fmt.Errorf("the halt is of %s; resume that, or give no target", cmp.Or(fleet.Spec.Halt[at].Target, "every target"))
	}
	resumed := len(fleet.Spec.Halt) < before
	for _, t := range fleet.Status.Targets {
		if !meant(t.Target) || len(t.Failures) == 0 && t.WithdrawnAt == nil {
			continue
		}
		// This machine's clock may be behind the cluster's.
		times := []time.Time{now, cmp.Or(t.WithdrawnAt, &metav1.Time{}).Time}
		for _, failure := range t.Failures {
			times = append(times, failure.At.Time)
		}
		resume := v1alpha1.Resume{Target: t.Target, At: plan.Stamp(slices.MaxFunc(times, time.Time.Compare))}
		fleet.Spec.Resume, resumed = replace(fleet.Spec.Resume, resume, func(other v1alpha1.Resume) bool { return other.Target == t.Target }), true
	}
	if !resumed {
		return "", fmt.Errorf("%s of policy %s is halted", map[bool]string{true: "no target", false: "no such target"}[typed == ""], stored.Name)
	}
	return cmp.Or(typed, "every target") + " resumed; it now goes to the instances that have not failed with it. To try it where it failed, use rollout retry", nil
}

func (a *app) retryCommand() *cobra.Command {
	var wanted string
	cmd := &cobra.Command{
		Use:     "retry POLICY [INSTANCE...]",
		Short:   "Clear failures, failed attempts and blocked targets, on some instances or on all",
		Long:    "A target that is halted stays so; see rollout resume.",
		Example: "  kubectl maintenance rollout retry redis shop/cart",
		Args:    args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			keys, err := a.existingInstances(cmd.Context(), given[0], given[1:])
			if err != nil {
				return err
			}
			return a.editFleet(cmd, given[0], func(fleet *v1alpha1.MaintenanceFleet, _ *v1alpha1.MaintenancePolicy) (string, error) {
				for _, key := range keys {
					entry := v1alpha1.Retry{Instance: key, Target: strings.TrimSpace(wanted), At: metav1.Now()}
					fleet.Spec.Retry = replace(fleet.Spec.Retry, entry, func(other v1alpha1.Retry) bool { return other.Instance == key && other.Target == entry.Target })
				}
				return cmp.Or(text.Join(keys), "every instance") + " may be tried again", nil
			})
		},
	}
	cmd.Flags().StringVar(&wanted, "target", "", "Clear only this blocked target")
	return cmd
}

// existingInstances checks what was typed. No instances give the one key that stands for all.
func (a *app) existingInstances(ctx context.Context, policyName string, typed []string) ([]string, error) {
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
