package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (a *app) exportCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	var tree exportTree
	var all, coOwn bool
	cmd := &cobra.Command{
		Use:   "export (POLICY | --all) [--dir DIR] [--check] [--co-own]",
		Short: "Print the live versions and pins as patches for Git, or check that Git has them",
		Long: `With these in Git, dropping an ignore rule or creating an instance anew does not downgrade it.
With --dir, each policy gets up to two files of patches: its instances' versions, and its halts and blocked targets.
List the files under patches in a kustomization.yaml. Never apply them on their own: that can remove every other field of an instance.`,
		Example: `  kubectl maintenance export redis -n shop > shop/redis-versions.yaml
  kubectl maintenance export --all --dir clusters/production/live
  kubectl maintenance export --all --dir clusters/production/live --check
  kubectl maintenance export redis --co-own`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			namespace := a.overrides.Context.Namespace
			switch {
			case all == (arg(given, 0) != ""):
				return errors.New("name a policy, or give --all")
			case coOwn && (all || tree.dir != "" || tree.check || output != "" || len(flags.paths) > 0):
				return errors.New("--co-own acts on one policy in a cluster and prints no patches, so leave out --all, --dir, --check, --output and --filename")
			case tree.dir != "" && (namespace != "" || output != ""):
				return errors.New("--dir holds whole policies in YAML, so leave out --namespace and --output")
			case all && tree.dir == "" && !tree.check:
				return errors.New("--all needs --dir, or --check")
			}
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			if tree.dir != "" || tree.check {
				return tree.sync(cmd, w, arg(given, 0))
			}
			policies, err := w.policies(arg(given, 0))
			if err != nil {
				return err
			}
			_, instances, err := w.export(cmd, policies[0], namespace)
			patches := patchesOf(instances)
			if err == nil && len(patches) == 0 {
				err = fmt.Errorf("policy %s has nothing to export%s", policies[0].Name, strings.TrimSuffix(" in namespace "+namespace, " in namespace "))
			}
			if err != nil {
				return err
			}
			if coOwn {
				return w.coOwn(cmd, policies[0], instances)
			}
			return output.writeManifests(cmd.OutOrStdout(), patches...)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "Export every policy")
	cmd.Flags().StringVar(&tree.dir, "dir", "", "Write the patches into this directory")
	cmd.Flags().BoolVar(&tree.check, "check", false, "Write nothing, and fail if Git is behind")
	cmd.Flags().BoolVar(&coOwn, "co-own", false, "Become a second owner of the live values, so that they stay when they are taken out of Git")
	flags.bind(cmd)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

// exported is an instance, and a patch with its live values.
type exported struct {
	item  *plan.Item
	patch *cluster.Object
	// holds names the values in the patch.
	holds []string
}

// export reads the instances through Select, so that a claim's revision is its composite's.
func (w *snapshot) export(cmd *cobra.Command, pol *policy.Policy, namespace string) (p *plan.Plan, instances []exported, _ error) {
	result, err := w.Run(cmd.Context(), pipeline.SelectOnly(pol))
	if err != nil {
		return nil, nil, err
	}
	p, err = plan.Decode(step.EnvelopeOf(result.Context).Data)
	if err != nil {
		return nil, nil, err
	}
	if p.Standstill != nil {
		return nil, nil, errors.New(p.Standstill.Message)
	}
	// The applied version must stay out of Git, which has the desired one.
	inGit := pol.Version != nil && pol.Version.Desired != nil
	if v := pol.Version; v != nil && v.Holder != nil && !inGit {
		say(cmd.ErrOrStderr(), "warning: the versions are on %s objects, not on the instances, so they are left out", v.Holder.Type.Kind)
	}
	for _, item := range p.Items {
		if item.Facts.Unselected || namespace != "" && item.Namespace != namespace {
			continue
		}
		if run := item.Status.Run; run != nil && run.Kind != v1alpha1.RunBackup || item.Status.Failure != nil {
			say(cmd.ErrOrStderr(), "warning: %s is in mid-run or has failed, so its values are not verified", item.Key())
		}
		patch, f := cluster.Update(pol.Spec.Instances.TypeRef, item.Namespace, item.Name, "", ""), item.Facts
		var holds []string
		if f.Version.Value != "" && f.Holder == nil && !inGit {
			// A merge patch replaces a list, so it gets the whole one.
			live, err := w.Store.Get(pol.Spec.Instances.TypeRef, item.Namespace, item.Name)
			if live == nil {
				return nil, nil, cmp.Or(err, fmt.Errorf("%s was deleted while it was being exported; export again", item.Key()))
			}
			pol.Version.Field.Set(patch, live, nil, f.FieldValue(f.Values()))
			holds = append(holds, "version")
		}
		if updatePolicy := map[plan.Pinning]string{plan.PinnedByRef: "Manual", plan.PinnedByLabel: "Automatic"}[f.Pinning]; updatePolicy != "" {
			run.SetRevision(patch, pol, f.Legacy, f.Values())
			cluster.Set(patch, updatePolicy, cluster.MachineryPath(f.Legacy, "compositionUpdatePolicy")...)
			holds = append(holds, "revision pin")
		}
		instances = append(instances, exported{item: item, patch: patch, holds: holds})
		if len(holds) == 0 && !inGit {
			say(cmd.ErrOrStderr(), "warning: %s has neither a version nor a pin to export", item.Key())
		}
	}
	return p, instances, nil
}

func patchesOf(instances []exported) (patches []any) {
	for _, instance := range instances {
		if len(instance.holds) > 0 {
			patches = append(patches, instance.patch)
		}
	}
	return patches
}
