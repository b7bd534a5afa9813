package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/promotion"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const promoteName = "promote"

type promoteFlags struct {
	snapshotFlags
	output            format
	wave, dir         string
	all, check, ofXRD bool
}

func (f promoteFlags) validate(name string) error {
	switch {
	case f.all == (name != ""):
		return errors.New("name a policy, or give --all")
	case f.ofXRD && (f.all || f.check || f.dir != ""):
		return errors.New("--xrd prints the patch for one XRD, so leave out --all, --dir and --check")
	case f.dir == "" && (f.all || f.check):
		return errors.New("--all and --check need --dir, the directory with the other cluster's patches")
	case f.dir != "" && f.output != "":
		return errors.New("--dir holds patches in YAML, so leave out --output")
	}
	return nil
}

func (a steerer) promoteCommand() *cobra.Command {
	var flags promoteFlags
	cmd := &cobra.Command{
		Use:   promoteName + " (POLICY | --all) [--dir DIR] [--check]",
		Short: "Hand on to another cluster what has soaked here, and what is halted or blocked",
		Long:  promoteHelp,
		Example: `  kubectl maintenance promote --all --context test --dir clusters/production
  kubectl maintenance promote --all --context test --dir clusters/production --check
  kubectl maintenance promote redis --context test --xrd > clusters/production/redis-xrd.yaml
  kubectl maintenance promote redis --wave canary`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			name := arg(given, 0)
			if err := flags.validate(name); err != nil {
				return err
			}
			w, err := a.open(cmd, flags.snapshotFlags)
			if err != nil {
				return err
			}
			policies, err := w.stored(name)
			switch {
			case err != nil:
				return err
			case flags.dir != "":
				return w.promoteToDir(cmd, flags, policies)
			}
			return w.printPromotion(cmd, flags, policies[0])
		},
	}
	set := cmd.Flags()
	set.BoolVar(&flags.all, "all", false, "Promote every policy")
	set.StringVar(&flags.dir, "dir", "", "Edit the patches in this directory")
	set.BoolVar(&flags.check, "check", false, "Write nothing, and exit with 1 if a patch is behind")
	set.StringVar(&flags.wave, "wave", "", "Take what has soaked up to this wave; by default, in all")
	set.BoolVar(&flags.ofXRD, "xrd", false, "Print a patch for the XRD instead, so that new instances start on the revision that has soaked")
	flags.bind(cmd)
	flags.output.bind(cmd, "Format; the default is yaml")
	return cmd
}

// promotionSource gives all that it could read, also with an error. It ignores -n, because a block in any namespace counts.
func (w *snapshot) promotionSource(cmd *cobra.Command, stored *v1alpha1.MaintenancePolicy) (promotion.Source, error) {
	source := promotion.Source{Policy: stored, Fleet: &v1alpha1.MaintenanceFleet{}, Now: w.now}
	object, err := w.Store.Get(cluster.Fleet, "", stored.Name)
	if object == nil {
		return source, cmp.Or(err, fmt.Errorf("policy %s has no fleet yet; it appears with the first tick", stored.Name))
	}
	fleet, err := cluster.As[v1alpha1.MaintenanceFleet](object)
	if err != nil {
		return source, err
	}
	source.Fleet = fleet
	var errRecords, errRevisions error
	source.Records, errRecords = w.recordsIn(cmd.Context(), "", stored.Name)
	if stored.Spec.Revision != nil {
		source.Revisions, errRevisions = w.Store.List(cluster.CompositionRevision, "", nil)
	}
	if err := cmp.Or(errRecords, errRevisions); err != nil {
		return source, fmt.Errorf("not all bad targets of policy %s are known: %w", stored.Name, err)
	}
	return source, nil
}

func (w *snapshot) printPromotion(cmd *cobra.Command, flags promoteFlags, stored *v1alpha1.MaintenancePolicy) error {
	pol, errPolicy := w.compile(stored)
	source, errSource := w.promotionSource(cmd, stored)
	if err := cmp.Or(errPolicy, errSource); err != nil {
		return err
	}
	// A halt is worth a patch even if nothing has soaked.
	_, revisions, noCaps := source.Soaked(pol, flags.wave)
	if noCaps != nil && (flags.ofXRD || len(source.Halts()) == 0) {
		return noCaps
	}
	start, errStart := w.provenStart(pol, revisions)
	if flags.ofXRD {
		return printStart(cmd, flags.output, start, errStart)
	}
	patch, err := source.Promote(pol, flags.wave, promotion.Patch{})
	if err := cmp.Or(err, patch.Validate(pol.Name)); err != nil {
		return err
	}
	switch {
	case errors.Is(noCaps, wave.ErrNoWaves):
		say(cmd.ErrOrStderr(), "warning: the patch has halts and no caps: %s", noCaps)
	case noCaps != nil:
		say(cmd.ErrOrStderr(), "warning: the caps are empty, which holds every instance: %s", noCaps)
	case pol.Revision != nil:
		mentionStart(cmd, start, errStart)
	}
	for _, warning := range source.Warnings(patch) {
		say(cmd.ErrOrStderr(), "warning: %s", warning)
	}
	return flags.output.encode(cmd.OutOrStdout(), patch.Manifest(pol.Name), verbatim)
}
