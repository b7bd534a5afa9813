package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

func (a steerer) haltCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "halt (POLICY [TARGET] | --all)",
		Short: "End new starts of one target, of one policy, or of all; rollbacks go on",
		Example: `  kubectl maintenance rollout halt redis 7.2.11 --reason "memory grows"
  kubectl maintenance rollout halt --all --reason "storage incident"`,
		RunE: func(cmd *cobra.Command, given []string) error {
			policies, err := a.policiesMeant(cmd, given, all)
			if err != nil {
				return err
			}
			for _, name := range policies {
				err = errors.Join(err, a.halt(cmd, name, arg(given, 1), all))
			}
			return err
		},
	}
	cmd.Flags().String("reason", "", "Why; shown on the records, and kept in the history with your name")
	cmd.Flags().BoolVar(&all, "all", false, "Halt every policy")
	return cmd
}

// policiesMeant is the policy in the first argument, or with --all each one. It refuses a policy's name in the place of a target.
func (a steerer) policiesMeant(cmd *cobra.Command, given []string, all bool) ([]string, error) {
	switch {
	case all && len(given) > 0:
		return nil, errors.New("--all is for every policy and every target, so it takes no argument")
	case !all && len(given) == 0:
		return nil, args(1, 2)(cmd, given)
	case len(given) == 1:
		return []string{arg(given, 0)}, nil
	}
	k, err := a.connect()
	if err != nil {
		return nil, err
	}
	objects, err := k.list(cmd.Context(), cluster.Policy, metav1.ListOptions{})
	var existing []string
	for _, object := range objects {
		existing = append(existing, object.GetName())
	}
	if all {
		if err == nil && len(existing) == 0 {
			err = errors.New("the cluster has no MaintenancePolicy")
		}
		return existing, err
	}
	// The right to list policies is not needed to halt one, so err is no reason to stop here.
	if other, isPolicy := text.OneOf(arg(given, 1), existing...); isPolicy {
		return nil, errors.New(advice.Message(
			fmt.Sprintf("%q is a policy, not a version or a revision of %s, so nothing was changed. Give one policy at a time", other, given[0]),
			advice.Offer{Purpose: cmd.Name() + " every policy", Command: advice.Plugin("rollout", cmd.Name(), "--all")}))
	}
	return []string{arg(given, 0)}, args(1, 2)(cmd, given)
}

func (a steerer) halt(cmd *cobra.Command, name, target string, all bool) error {
	if err := a.ensureFleet(cmd.Context(), name); err != nil {
		return err
	}
	return a.editFleet(cmd, name, v1alpha1.ActionHalt, func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (string, error) {
		target, isUpkeep := upkeepTarget(stored.Spec, target)
		signed.Target = target
		decision := v1alpha1.Halt{Target: target, Reason: signed.Reason, By: signed.By, At: text.Time(signed.At.Time)}
		done := fmt.Sprintf("%s of policy %s is halted", cmp.Or(decision.Target, "every target"), name)
		if all && slices.ContainsFunc(fleet.Spec.Halt, halt.OfWholePolicy) {
			return done + " already", nil
		}
		if halt.OfWholePolicy(decision) {
			fleet.Spec.HaltedWithAll = all
		}
		// A release may be halted before it appears, so an unknown one is no error. A word that can never be one is.
		if decision.Target != "" && !isUpkeep && !known(fleet, decision.Target) {
			pattern, _ := version.NewPattern(cmp.Or(stored.Spec.Version, &v1alpha1.VersionPolicy{}).Pattern)
			if _, err := pattern.ParseTyped(decision.Target); err != nil && stored.Spec.Revision == nil {
				return "", errors.New(advice.Message(fmt.Sprintf("%s is not a version, and policy %s follows no revisions, so nothing was halted", text.Quote(decision.Target), name),
					advice.Offer{Purpose: "halt the whole policy", Command: advice.Plugin("rollout", "halt", name)}))
			}
			done += "; note that the fleet does not list this target"
		}
		fleet.Spec.Halt = audit.Replace(fleet.Spec.Halt, decision, func(other v1alpha1.Halt) bool { return other.Target == decision.Target })
		audit.Log(&fleet.Spec, signed)
		return done, nil
	})
}

// ensureFleet creates the fleet of a policy that has not ticked yet, so that a halt is there before the first tick.
func (a steerer) ensureFleet(ctx context.Context, name string) error {
	k, err := a.connect()
	if err != nil {
		return err
	}
	if _, err := k.get(ctx, cluster.Fleet, "", name); !apierrors.IsNotFound(err) {
		return err
	}
	_, errPolicy := k.get(ctx, cluster.Policy, "", name)
	fleets, errFleets := k.resource(cluster.Fleet, "")
	if err := cmp.Or(errPolicy, errFleets); err != nil {
		return err
	}
	_, err = fleets.Create(ctx, cluster.Update(cluster.Fleet, "", name, "", ""), metav1.CreateOptions{FieldManager: fieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot create fleet %s: %w", name, err)
	}
	return nil
}

func (a steerer) resumeRolloutCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "resume (POLICY [TARGET] | --all)",
		Short: "Lift the halt of a target, or of a whole policy",
		Long: "Without a TARGET, resume lifts the halt of the whole policy and nothing else. A halted target must be named.\n" +
			"Instances on which a target failed still keep away from it; see rollout retry.",
		Example: `  kubectl maintenance rollout resume redis 7.2.11
  kubectl maintenance rollout resume --all`,
		RunE: func(cmd *cobra.Command, given []string) error {
			policies, err := a.policiesMeant(cmd, given, all)
			if err != nil {
				return err
			}
			for _, name := range policies {
				err = errors.Join(err, a.editFleet(cmd, name, v1alpha1.ActionResume, resumption(arg(given, 1), all)))
			}
			return err
		},
	}
	bindReason(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "Undo rollout halt --all, and nothing else")
	return cmd
}

func resumption(target string, all bool) fleetEdit {
	return func(fleet *v1alpha1.MaintenanceFleet, stored *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (_ string, err error) {
		var done halt.Resumption
		if all {
			done = halt.UndoHaltOfAll(stored, fleet, time.Now())
		} else {
			target, _ = upkeepTarget(stored.Spec, target)
			done, err = halt.Resume(stored, fleet, target, signed.Signature, signed.At.Time)
		}
		for _, lifted := range done.Lifted {
			signed.Target = lifted.Target
			audit.Log(&fleet.Spec, signed)
		}
		return describeResumption(stored.Name, done), err
	}
}

func describeResumption(policy string, r halt.Resumption) string {
	lines := []string{"Policy " + policy + ":"}
	for _, halt := range r.Lifted {
		lines = append(lines, "  Lifted: "+text.Clip(halt.Why, text.MaxMessage))
	}
	if len(r.Lifted) == 0 {
		lines = append(lines, "  Nothing was lifted.")
	}
	for _, halt := range r.Left {
		lines = append(lines, "  Still in force: "+halt.Message())
	}
	if len(r.Left) == 0 {
		lines = append(lines, "  Nothing stays halted.")
	}
	if slices.ContainsFunc(r.Lifted, func(h halt.Halt) bool { return h.Target != "" }) {
		lines = append(lines, "  A resumed target goes to the instances that have not failed with it. To try it where it failed, use rollout retry.")
	}
	return strings.Join(lines, "\n")
}
