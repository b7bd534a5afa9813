package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// requestFlags are those of the commands that make a one-off Operation.
type requestFlags struct {
	world   snapshotFlags
	options pipeline.Options
	output  format

	name, reason, expires, selector, concurrency string
	skip                                         []string
	dryRun, wait, unchanged                      bool
	render                                       renderFlags
}

func (f *requestFlags) bind(cmd *cobra.Command, expires string, many bool) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "name", "", "Name of the request; by default it is made from the time")
	flags.StringVar(&f.reason, "reason", "", "Why; kept in the history of each record")
	flags.StringVar(&f.expires, "expires", expires, "A duration, a date or a time after which nothing more starts")
	flags.StringSliceVar(&f.skip, "skip", nil, "Gates to skip: "+text.Join(plan.SkippableGates())+". A hotfix of failed instances may also skip Halt")
	flags.BoolVar(&f.dryRun, "dry-run", false, "Show who would be covered, and change nothing")
	flags.BoolVar(&f.wait, "wait", false, "Follow the request to its end, and exit non-zero if any instance fails")
	if many {
		flags.StringVarP(&f.selector, "selector", "l", "", "Label selector that narrows the instances")
		flags.StringVar(&f.concurrency, "concurrency", "", "A count or a percentage in place of maxConcurrent")
	}
	f.output.bind(cmd, "Print the Operation, for Git, instead of applying it")
	f.world.bind(cmd)
	bindFunction(cmd, &f.options)
}

func (a steerer) hotfixCommand() *cobra.Command {
	var flags requestFlags
	var hotfix v1alpha1.Hotfix
	cmd := &cobra.Command{
		Use:   "hotfix POLICY [INSTANCE...] (--version VERSION... | --revision REVISION) --reason TEXT",
		Short: "Roll out a fix now, past the gates that you name",
		Long:  hotfixHelp,
		Example: `  kubectl maintenance hotfix redis --version 7.2.11 --version 7.4.6 --reason "heap overflow" --skip Window,MinimumAge --dry-run
  kubectl maintenance hotfix redis --version 7.2.11 --reason "heap overflow" --skip Window --concurrency 25% --wait
  kubectl maintenance hotfix redis --version 7.2.11 --reason "heap overflow" -f policy.yaml -o yaml > hotfix.yaml
  kubectl maintenance hotfix redis --revision redis-3f1c2ab --unchanged --reason "only a label changed"`,
		Args: args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.request(cmd, &flags, given, v1alpha1.RequestSpec{Hotfix: &hotfix})
		},
	}
	cmd.Flags().StringSliceVar(&hotfix.Versions, "version", nil, "The fixed version; give one for each release line")
	cmd.Flags().StringVar(&hotfix.Revision, "revision", "", "The fixed revision's name, or its value of the policy's pinLabel")
	cmd.Flags().StringVar((*string)(&hotfix.Soak), "soak", "", "The longest that each wave soaks the fix, such as 1h")
	cmd.Flags().BoolVar(&flags.unchanged, "unchanged", false,
		"Render the revision, and move only the instances for which it changes nothing, with no window, notice, rehearsal or backup")
	flags.render.bind(cmd)
	flags.bind(cmd, "3d", true)
	return cmd
}

func (a steerer) rollbackCommand() *cobra.Command {
	var flags requestFlags
	var rollback v1alpha1.RollbackRequest
	cmd := &cobra.Command{
		Use:   "rollback POLICY [INSTANCE...] --reason TEXT",
		Short: "Undo the last upgrade of instances, or of all who took a target",
		Example: `  kubectl maintenance rollback redis shop/cart --reason "latency doubled" --wait
  kubectl maintenance rollback redis --target 7.2.11 --reason "loses writes" --concurrency 50%
  kubectl maintenance rollback redis shop/cart --reason "7.4 breaks the client" --confirm`,
		Args: args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.request(cmd, &flags, given, v1alpha1.RequestSpec{Rollback: &rollback})
		},
	}
	cmd.Flags().StringVar(&rollback.Target, "target", "", "The version or revision to undo; without a selection this also halts it")
	cmd.Flags().BoolVar(&rollback.Confirm, "confirm", false, "Also go back to another release line, which may be unable to read the data; a backup comes first")
	flags.bind(cmd, "1d", true)
	return cmd
}

func (a steerer) restoreCommand() *cobra.Command {
	var flags requestFlags
	var restore v1alpha1.RestoreRequest
	cmd := &cobra.Command{
		Use:   "restore POLICY INSTANCE",
		Short: "Restore a backup: in place with K8up, otherwise into a new object",
		Long: `Restore a backup: in place with K8up, otherwise into a new object. A restore does not change the version.

A restore into a new object makes way for a rollback of its instance. Afterwards it follows the same object, unless it has expired.`,
		Example: "  kubectl maintenance restore redis shop/cart --confirm cart --wait",
		Args:    args(2, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			flags.reason = cmp.Or(flags.reason, "restore asked for with the CLI")
			return a.request(cmd, &flags, given, v1alpha1.RequestSpec{Restore: &restore})
		},
	}
	cmd.Flags().StringVar(&restore.Backup, "backup", "", "The backup's name; by default the one taken before the last upgrade, unless the version has changed or a later run took one")
	cmd.Flags().StringVar(&restore.Confirm, "confirm", "", "The instance's name, where the restore overwrites its data")
	flags.bind(cmd, "1h", false)
	return cmd
}

func (a steerer) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cancel POLICY REQUEST",
		Short:   "Cancel a request, such as a hotfix, a rollback or a restore",
		Long:    "Runs that have not changed their instance are called off. The others are verified as usual.",
		Example: "  kubectl maintenance cancel redis hotfix-20270105-220000",
		Args:    args(2, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			name := arg(given, 1)
			return a.editFleet(cmd, given[0], v1alpha1.ActionCancel, func(fleet *v1alpha1.MaintenanceFleet, _ *v1alpha1.MaintenancePolicy, signed v1alpha1.Action) (string, error) {
				var stored []string
				for _, request := range fleet.Status.Requests {
					stored = append(stored, request.Name)
				}
				if !slices.Contains(stored, name) {
					return "", fmt.Errorf("fleet %s has no request %q; it has: %s", fleet.Name, name, cmp.Or(text.Join(stored), "none"))
				}
				fleet.Spec.Cancel = append(slices.DeleteFunc(fleet.Spec.Cancel, func(n string) bool { return n == name || !slices.Contains(stored, n) }), name)
				signed.Request = name
				audit.Log(&fleet.Spec, signed)
				return "request " + name + " cancelled", nil
			})
		},
	}
	bindReason(cmd)
	return cmd
}

func (f *requestFlags) complete(spec *v1alpha1.RequestSpec, kind string, now time.Time) (err error) {
	spec.Name, spec.Reason = cmp.Or(f.name, kind+now.UTC().Format("-20060102-150405")), f.reason
	if spec.Expires, err = deadline(f.expires, now); err != nil {
		return fmt.Errorf("--expires: %w", err)
	}
	if f.selector != "" {
		if spec.Selector, err = parseSelector(f.selector); err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
	}
	if f.concurrency != "" {
		spec.Concurrency = new(intstr.Parse(strings.TrimSpace(f.concurrency)))
	}
	for _, gate := range f.skip {
		spec.Skip = append(spec.Skip, v1alpha1.Gate(strings.TrimSpace(gate)))
	}
	return nil
}

// parseSelector also takes !=, which a LabelSelector spells NotIn.
func parseSelector(typed string) (*metav1.LabelSelector, error) {
	return metav1.ParseToLabelSelector(notEqual.ReplaceAllString(typed, " notin ($1)"))
}

var notEqual = regexp.MustCompile(`!=\s*([^,\s]*)`)

func (a steerer) request(cmd *cobra.Command, flags *requestFlags, given []string, spec v1alpha1.RequestSpec) error {
	applies := flags.output == "" && !flags.dryRun
	switch {
	case applies && (len(flags.world.paths) > 0 || flags.world.now != ""):
		return errors.New("-f and --now go with --dry-run or -o")
	case !applies && flags.wait:
		return errors.New("--wait goes with neither --dry-run nor -o")
	}
	w, pol, err := a.openPolicy(cmd, flags.world, given[0])
	if err != nil {
		return err
	}
	skipsNotice := flags.unchanged || slices.ContainsFunc(flags.skip, func(gate string) bool {
		_, skipped := text.OneOf(gate, v1alpha1.GateNotice)
		return skipped
	})
	waitsForNotice := spec.Hotfix != nil && pol.NoticePeriod > 0 && !skipsNotice
	if usual, err := schedule.ParseDuration(flags.expires); err == nil && waitsForNotice && !cmd.Flags().Changed("expires") {
		flags.expires = (usual + pol.NoticePeriod).String()
	}
	if err := flags.complete(&spec, cmd.Name(), w.now); err != nil {
		return err
	}
	for _, key := range given[1:] {
		if w.kube != nil {
			if key, err = w.kube.instanceKey(pol, key); err != nil {
				return err
			}
		}
		spec.Instances = append(spec.Instances, key)
	}
	request, err := pol.CompileRequest(spec)
	if err == nil && flags.unchanged {
		if spec.Hotfix.Unchanged, err = w.findUnchanged(cmd, &flags.render, pol, request); err == nil {
			request, err = pol.CompileRequest(spec)
		}
	}
	if err != nil {
		return err
	}
	if applies {
		spec.By = w.kube.sign(cmd, v1alpha1.ActionRequest).By
	}
	op := pipeline.OneOff(pol, flags.options, spec)
	switch {
	case flags.output != "":
		return flags.output.writeManifests(cmd.OutOrStdout(), op)
	case flags.dryRun:
		return w.dryRun(cmd, pol, request, op.Spec)
	}
	out, err := w.kube.submit(cmd.Context(), op)
	if err != nil {
		return err
	}
	printCoverage(cmd, out, out.State)
	switch {
	case !flags.wait:
		return nil
	case out.Covered == 0 && out.State != report.Closed:
		return errors.New(advice.Message("request "+spec.Name+" covers no instance, but it is stored",
			advice.Offer{Purpose: "keep it from running later", Command: advice.Plugin("cancel", pol.Name, spec.Name)}))
	}
	err = w.kube.follow(cmd.Context(), cmd.OutOrStdout(), pol, spec.Name)
	if spec.Rehearse != nil && cmd.Context().Err() == nil {
		return errors.Join(w.kube.printRehearsals(cmd, pol.Name, request.By()), err)
	}
	if spec.Restore != nil && cmd.Context().Err() == nil {
		return errors.Join(w.kube.printRestore(cmd.Context(), cmd.OutOrStdout(), pol, spec.Instances[0], request.By()), err)
	}
	return err
}
