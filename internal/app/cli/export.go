package cli

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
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
	cmd := &cobra.Command{
		Use:     "export POLICY",
		Short:   "Print the live versions and pins as patches for Git",
		Long:    "With these in Git, dropping an ignore rule or creating an instance anew does not downgrade it.",
		Example: "  kubectl maintenance export redis -n shop > shop/redis-versions.yaml",
		Args:    args(1, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			w, pol, err := a.openPolicy(cmd, flags, given[0])
			if err != nil {
				return err
			}
			patches, err := w.export(cmd, pol, a.overrides.Context.Namespace)
			if err != nil {
				return err
			}
			return output.writeManifests(cmd.OutOrStdout(), patches...)
		},
	}
	flags.bind(cmd)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

// export reads the instances through Select, so that a claim's revision is its composite's.
func (w *snapshot) export(cmd *cobra.Command, pol *policy.Policy, namespace string) (patches []any, _ error) {
	result, err := w.Run(cmd.Context(), pipeline.SelectOnly(pol))
	if err != nil {
		return nil, err
	}
	p, err := plan.Decode(step.EnvelopeOf(result.Context).Data)
	if err != nil {
		return nil, err
	}
	if p.Standstill != nil {
		return nil, errors.New(p.Standstill.Message)
	}
	if v := pol.Version; v != nil && v.Holder != nil {
		say(cmd.ErrOrStderr(), "warning: the versions are on %s objects, not on the instances, so they are left out", v.Holder.Type.Kind)
	}
	for _, item := range p.Items {
		if item.Facts.Unselected || namespace != "" && item.Namespace != namespace {
			continue
		}
		if run := item.Status.Run; run != nil && run.Kind != v1alpha1.RunBackup || item.Status.Failure != nil {
			say(cmd.ErrOrStderr(), "warning: %s is in mid-run or has failed, so its values are not verified", item.Key())
		}
		empty := cluster.Update(pol.Spec.Instances.TypeRef, item.Namespace, item.Name, "", "")
		patch, f := empty.DeepCopy(), item.Facts
		if f.Version.Value != "" && f.Holder == nil {
			// A merge patch replaces a list, so it gets the whole one.
			live, err := w.Store.Get(pol.Spec.Instances.TypeRef, item.Namespace, item.Name)
			if live == nil {
				return nil, cmp.Or(err, fmt.Errorf("%s was deleted while it was being exported; export again", item.Key()))
			}
			pol.Version.Field.Set(patch, live, nil, f.FieldValue(f.Values()))
		}
		if updatePolicy := map[plan.Pinning]string{plan.PinnedByRef: "Manual", plan.PinnedByLabel: "Automatic"}[f.Pinning]; updatePolicy != "" {
			run.SetRevision(patch, pol, f.Legacy, f.Values())
			cluster.Set(patch, updatePolicy, cluster.MachineryPath(f.Legacy, "compositionUpdatePolicy")...)
		}
		if reflect.DeepEqual(patch, empty) {
			say(cmd.ErrOrStderr(), "warning: %s has neither a version nor a pin to export", item.Key())
			continue
		}
		patches = append(patches, patch)
	}
	if len(patches) == 0 {
		return nil, fmt.Errorf("policy %s has nothing to export%s", pol.Name, strings.TrimSuffix(" in namespace "+namespace, " in namespace "))
	}
	return patches, nil
}
