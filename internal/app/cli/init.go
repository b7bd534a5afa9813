package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// lineBreaks end a comment in YAML. A file's name may hold one.
var lineBreaks = regexp.MustCompile(`[\n\r\x{85}\x{2028}\x{2029}]`)

func (a installer) initCommand() *cobra.Command {
	var paths []string
	var options pipeline.Options
	var watches bool
	var kind, instance string
	var output format
	cmd := &cobra.Command{
		Use:   "init (-f POLICY | --kind KIND)",
		Short: "Print the CronOperation, WatchOperations and ClusterRole that run a policy, or a starter policy",
		Long: `With --kind, init reads a live instance and prints a policy for its kind. It writes <fill in> where it cannot tell,
and validate refuses the policy until you have decided those fields.

--kind takes a kind, its plural or a short name. Add the group where several have the kind, as in clusters.postgresql.cnpg.io.
Without --instance, init prefers a healthy instance that has a version and no controller. -n narrows that choice.
A kind with no instance gets a policy that is mostly placeholders.
A policy covers one image, chart or engine, and is named after it, so run init once for each service. It leaves out instances
that have a controller or a claim, which would undo a change. Maintain that owner's kind instead.

These kinds start from their policy in operations/examples, with what init reads from the instance:
  - CloudNativePG's Cluster: the image's repository, and the backup method.
  - A composite with such a Cluster of its own name: the same, and the field with the image's tag. The rehearsal is left out.
  - StatefulSet: the container, its repository, the label that names the application, allow, and the backup.
  - Function: the package's repository. Instance of RDS: the engine. Cluster of Cluster API: nothing.
  - Release of provider-helm: the chart, and its repository if that is a bare host, since a path can hold a token.
The first three also get an account that may delete pods, for the hook that replaces a stuck pod in a rollback.
The account and the hook's Job are in crossplane-system. Change that if Crossplane lives elsewhere.

For any other kind, init goes by this evidence:
  - The version is the one field that the status repeats. In a workload it is the image of the only container,
    of the default container, or of the only one that mounts a claim.
  - The source is the image's repository, or the values of the field's enum.
  - allow is Minor for PostgreSQL, and Patch for another version of three or more numbers.
  - Health is Ready, Synced, Available, Healthy and Installed where the instance has them, and conditions like PodsReady
    that are True. Failing those, it is a state such as ready.
  - The backup is that of a composed CloudNativePG or StackGres cluster, of a K8up Schedule in the instance's namespace,
    or of a Velero Schedule that covers it. K8up and Velero are left to you if the namespace has fewer claims than instances.
    To restore with K8up, add paths and stop; only a StatefulSet gets them from init.
    A StatefulSet with claims and no Schedule gets a volume snapshot, if the cluster has a VolumeSnapshotClass.
  - A composite or a claim is also maintained through its revisions, and its composed resources are verified.
    The policy has revision.adopt, so once you remove mode: Observe it pins each instance to the revision that it runs.

With -f, it prints what runs a policy: by default, the Operations that the Helm chart would make from spec.operations, and the ClusterRole.
Its flags win over that field. Like the chart, it watches instances only if asked to.

Run init again when a policy's kind, matchLabels, backup backend, related or composed kinds, smoke test, hooks,
rehearsal, notifications or Secrets change.
The first line of the output has the whole command, so that its flags are not lost.

A running watch keeps its kind and its labels. Where those change, delete the WatchOperation before you apply the new one.`,
		Example: `  kubectl maintenance init --kind Redis > policy.yaml
  kubectl maintenance init --kind StatefulSet --instance shop/cart > policy.yaml
  kubectl maintenance init -f policy.yaml > operations.yaml
  kubectl maintenance init -f policy.yaml --schedule "@every 2m" --watches=false`,
		Args: args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case (len(paths) == 0) == (kind == ""):
				return errors.New("give either a policy's file with -f, or a kind with --kind")
			case kind != "":
				return a.starter(cmd, kind, instance)
			case instance != "":
				return errors.New("--instance goes with --kind")
			}
			if _, err := labels.ValidatedSelectorFromSet(options.WatchLabels); err != nil {
				return fmt.Errorf("--watch-labels: %w", err)
			}
			if err := checkSchedule(cmd.ErrOrStderr(), options.Schedule); err != nil {
				return err
			}
			w, err := a.open(cmd, snapshotFlags{paths: paths, policiesOnly: true})
			if err != nil {
				return err
			}
			policies, err := w.policies("")
			if err != nil {
				return err
			}
			var objects []any
			for _, pol := range policies {
				if labels.Conflicts(options.WatchLabels, pol.MatchLabels()) {
					return fmt.Errorf("--watch-labels: policy %s selects no instance with these labels; see its spec.instances.selector", pol.Name)
				}
				own := pipeline.OptionsOf(pol)
				own.Function = options.Function
				if cmd.Flag("schedule").Changed {
					own.Schedule = options.Schedule
				}
				if cmd.Flag("watch-labels").Changed {
					own.WatchLabels = options.WatchLabels
				} else if cmd.Flag("watches").Changed && own.WatchLabels == nil {
					own.WatchLabels = map[string]string{}
				}
				objects = append(objects, pipeline.All(pol, own, watches)...)
			}
			if output != "json" {
				say(cmd.OutOrStdout(), "# Generated by: %s", lineBreaks.ReplaceAllString(initCommandLine(cmd, paths, options), "$0# "))
			}
			return output.writeManifests(cmd.OutOrStdout(), objects...)
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "File or directory with the policy, or - for standard input")
	cmd.Flags().StringVar(&options.Schedule, "schedule", pipeline.DefaultSchedule, "How often the tick runs; cron syntax works too, but can stall")
	cmd.Flags().BoolVar(&watches, "watches", true,
		"If given, watch all instances too; --watches=false leaves out all WatchOperations, and everything works, only later")
	cmd.Flags().StringToStringVar(&options.WatchLabels, "watch-labels", nil,
		"Watch the instances with these labels, such as env=prod; the tick covers the rest")
	cmd.Flags().StringVar(&kind, "kind", "", "Print a starter policy for this kind, from one of its instances in the cluster")
	cmd.Flags().StringVar(&instance, "instance", "", "With --kind, the instance to read, as namespace/name")
	bindFunction(cmd, &options)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

// initCommandLine repeats only the flags that shape the output. Others may hold a token.
func initCommandLine(cmd *cobra.Command, paths []string, o pipeline.Options) string {
	words := []string{"init"}
	for _, path := range paths {
		words = append(words, "-f", path)
	}
	flags := [][2]string{{"schedule", o.Schedule}, {"function", o.Function}, {"watch-labels", labels.Set(o.WatchLabels).String()}}
	for _, flag := range flags {
		if cmd.Flag(flag[0]).Changed {
			words = append(words, "--"+flag[0], flag[1])
		}
	}
	if watches := cmd.Flag("watches"); watches.Changed {
		words = append(words, "--watches="+watches.Value.String())
	}
	return advice.Plugin(words...)
}

func (a installer) roleCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	cmd := &cobra.Command{
		Use:     "role POLICY",
		Short:   "Print the ClusterRole that gives Crossplane the rights that a policy needs",
		Example: "  kubectl maintenance role redis | kubectl apply -f -",
		Args:    args(1, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			_, pol, err := a.openPolicy(cmd, flags, given[0])
			if err != nil {
				return err
			}
			return output.writeManifests(cmd.OutOrStdout(), pipeline.Role(pol))
		},
	}
	flags.bindFiles(cmd)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

func bindFunction(cmd *cobra.Command, options *pipeline.Options) {
	cmd.Flags().StringVar(&options.Function, "function", pipeline.DefaultFunction, "Name of the installed Function")
}

func checkSchedule(warnings io.Writer, tick string) error {
	gap, err := pipeline.LongestGap(tick, time.Now())
	if err != nil {
		return fmt.Errorf("--schedule: %w", err)
	}
	if gap > plan.MaxGap {
		say(warnings, "warning: ticks up to %s apart are too rare: a run takes several, and its write must land within %s",
			schedule.FormatDuration(gap), schedule.FormatDuration(plan.ApplyTimeout))
	}
	if pipeline.IsCronLine(tick) {
		say(warnings, "warning: %s; write an interval such as %q", setup.CronLineStalls, pipeline.DefaultSchedule)
	}
	return nil
}
