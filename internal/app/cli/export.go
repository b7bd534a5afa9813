package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (a installer) exportCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	tree := exportTree{pins: newestPins}
	var all, coOwn bool
	cmd := &cobra.Command{
		Use:   "export (POLICY | --all) [--dir DIR] [--check] [--pins newest|all|none] [--co-own]",
		Short: "Print the live versions and pins as a kustomize Component, or check that Git has them",
		Long:  exportHelp,
		Example: `  kubectl maintenance export redis -n shop > shop/live/kustomization.yaml
  kubectl maintenance export --all --dir clusters/production/live
  kubectl maintenance export --all --dir clusters/production/live --check
  kubectl maintenance export redis --co-own`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			namespace := a.overrides.Context.Namespace
			switch {
			case all == (arg(given, 0) != ""):
				return errors.New("name a policy, or give --all")
			case coOwn && (all || tree.dir != "" || tree.check || output != "" || len(flags.paths) > 0 || cmd.Flag("pins").Changed):
				return errors.New("--co-own acts on one policy in a cluster and prints no patches, so leave out --all, --dir, --check, --pins, --output and --filename")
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
			pol := policies[0]
			_, instances, err := w.export(cmd, pol, namespace, tree.pins)
			switch {
			case err != nil:
				return err
			case !slices.ContainsFunc(instances, func(e exported) bool { return len(e.fields) > 0 }):
				return fmt.Errorf("policy %s has nothing to export%s", pol.Name, strings.TrimSuffix(" in namespace "+namespace, " in namespace "))
			case coOwn:
				return w.coOwn(cmd, pol, instances)
			}
			return w.printExport(cmd, output, pol, instances, tree.pins)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "Export every policy")
	cmd.Flags().StringVar(&tree.dir, "dir", "", "Write the Components into this directory")
	cmd.Flags().Var(&tree.pins, "pins", "The revision pins to export")
	completeFlag(cmd, "pins", string(newestPins), string(allPins), string(noPins))
	cmd.Flags().BoolVar(&tree.check, "check", false, "Write nothing, and fail if Git is behind")
	cmd.Flags().BoolVar(&coOwn, "co-own", false, "Become a second owner of the live values, so that they stay when they are taken out of Git")
	flags.bind(cmd)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

// exported is an instance and its live values.
type exported struct {
	item   *plan.Item
	live   *cluster.Object
	fields []setup.LiveField
	// holds names the fields for people.
	holds []string
}

// export reads the instances through Select, so that a claim's revision is its composite's.
func (w *snapshot) export(cmd *cobra.Command, pol *policy.Policy, namespace string, pins pinChoice) (p *plan.Plan, instances []exported, _ error) {
	w.Store.Declare(cluster.Calendar) // They change no live value, so this needs no right to read them.
	local := w.function.Local(runner.View{Store: w.Store})
	if _, err := (runner.Runner{Function: local, Store: w.Store, Secret: w.Secret}).Run(cmd.Context(), pipeline.SelectOnly(pol)); err != nil {
		return nil, nil, err
	}
	p = local.Plan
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
		if run := item.Status.Run; run != nil && !plan.Is(run.Kind, plan.Routine) || item.Status.Failure != nil {
			say(cmd.ErrOrStderr(), "warning: %s is in mid-run or has failed, so its values are not verified", item.Key())
		}
		live, err := w.Store.Get(pol.Spec.Instances.TypeRef, item.Namespace, item.Name)
		if live == nil {
			return nil, nil, cmp.Or(err, fmt.Errorf("%s was deleted while it was being exported; export again", item.Key()))
		}
		e, f := exported{item: item, live: live}, &item.Facts
		if f.Version.Value != "" && f.Holder == nil && !inGit {
			e.fields, e.holds = []setup.LiveField{{Path: pol.Version.Field, Value: f.FieldValue(f.Values())}}, []string{"version"}
		}
		pin := pinFields(pol, f)
		if len(pin) > 0 && pins != noPins {
			e.fields, e.holds = append(e.fields, pin...), append(e.holds, "revision pin")
		}
		instances = append(instances, e)
		if len(e.fields)+len(pin) == 0 && !inGit && (pol.Version != nil || pol.Revision != nil) {
			say(cmd.ErrOrStderr(), "warning: %s has neither a version nor a pin to export", item.Key())
		}
	}
	return p, instances, nil
}

// pinFields keep an instance on its revision. An instance that follows revisions by itself has none.
func pinFields(pol *policy.Policy, f *plan.Facts) []setup.LiveField {
	field := func(value any, path ...string) setup.LiveField {
		return setup.LiveField{Path: cluster.MachineryPath(f.Legacy, path...), Value: value}
	}
	switch {
	case f.Pinning == plan.PinnedByLabel:
		return []setup.LiveField{field("Automatic", "compositionUpdatePolicy"), field(f.Pin, "compositionRevisionSelector", "matchLabels", pol.Revision.PinLabel)}
	case f.Pinning == plan.PinnedByRef && f.Revision != "":
		return []setup.LiveField{field("Manual", "compositionUpdatePolicy"), field(f.Revision, "compositionRevisionRef", "name")}
	case f.Pinning == plan.PinnedByRef:
		return []setup.LiveField{field("Manual", "compositionUpdatePolicy")}
	}
	return nil
}

func (w *snapshot) printExport(cmd *cobra.Command, output format, pol *policy.Policy, instances []exported, pins pinChoice) error {
	items := make([]*plan.Item, len(instances))
	for i, instance := range instances {
		items[i] = instance.item
	}
	findings, refused, errPins := pins.examine(w.Store, pol, items)
	component, err := componentOf(instances)
	if err := cmp.Or(errPins, err); err != nil {
		return err
	}
	if refused {
		return refusal(pol, findings)
	}
	warnOf(cmd.ErrOrStderr(), findings)
	return writeComponent(cmd.OutOrStdout(), output, component)
}

func componentOf(instances []exported) (*setup.Component, error) {
	component := setup.NewComponent()
	for _, instance := range instances {
		if err := component.Set(instance.live, instance.fields...); err != nil {
			return nil, fmt.Errorf("cannot export %s: %w", instance.item.Key(), err)
		}
	}
	return component, nil
}

func writeComponent(out io.Writer, output format, component *setup.Component) error {
	if output != "json" {
		say(out, exportHeader)
	}
	return output.encode(out, component, verbatim)
}
