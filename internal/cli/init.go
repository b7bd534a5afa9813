package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/schedule"
	"github.com/function-maintenance/function-maintenance/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	var paths []string
	var options pipeline.Options
	var watches bool
	var kind string
	var output format
	cmd := &cobra.Command{
		Use:   "init (-f POLICY | --kind KIND)",
		Short: "Print the CronOperation, WatchOperations and ClusterRole that run a policy, or a starter policy",
		Long:  "Run init again when a policy's kind, matchLabels, backup backend, related or composed kinds, smoke test or Secrets change.",
		Example: `  kubectl maintenance init --kind Redis > policy.yaml
  kubectl maintenance init -f policy.yaml > operations.yaml
  kubectl maintenance init -f policy.yaml --schedule "*/2 * * * *" --watches=false`,
		Args: args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case (len(paths) == 0) == (kind == ""):
				return errors.New("give either a policy's file with -f, or a kind with --kind")
			case kind != "":
				return a.starter(cmd, kind)
			}
			if _, err := labels.ValidatedSelectorFromSet(options.WatchLabels); err != nil {
				return fmt.Errorf("--watch-labels: %w", err)
			}
			if err := checkSchedule(cmd.ErrOrStderr(), options.Schedule); err != nil {
				return err
			}
			w, err := a.open(cmd, worldFlags{paths: paths})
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
				objects = append(objects, pipeline.All(pol, options, watches)...)
			}
			return output.writeManifests(cmd.OutOrStdout(), objects...)
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "File or directory with the policy, or - for standard input")
	cmd.Flags().StringVar(&options.Schedule, "schedule", pipeline.DefaultSchedule, "The tick, in cron syntax or as @every 30s")
	cmd.Flags().BoolVar(&watches, "watches", true, "Include the WatchOperations; without them everything works, only later")
	cmd.Flags().StringToStringVar(&options.WatchLabels, "watch-labels", nil, "Watch only the instances with these labels, such as env=prod; the tick covers the rest")
	cmd.Flags().StringVar(&kind, "kind", "", "Print a starter policy for this composite or claim, from its XRD in the cluster")
	bindFunction(cmd, &options)
	output.bind(cmd, "Format; the default is yaml")
	return cmd
}

func (a *app) starter(cmd *cobra.Command, kind string) error {
	k, err := a.connect()
	if err != nil {
		return err
	}
	xrds, err := k.list(cmd.Context(), cluster.XRD, metav1.ListOptions{})
	if err != nil {
		return err
	}
	return starter.Write(cmd.OutOrStdout(), kind, xrds)
}

func bindFunction(cmd *cobra.Command, options *pipeline.Options) {
	cmd.Flags().StringVar(&options.Function, "function", pipeline.DefaultFunction, "Name of the installed Function")
}

func checkSchedule(warnings io.Writer, tick string) error {
	gap, err := pipeline.LongestGap(tick, time.Now())
	if err != nil {
		return fmt.Errorf("--schedule: %w", err)
	}
	if gap > pipeline.MaxGap {
		say(warnings, "warning: ticks up to %s apart are too rare: a run takes several, and its write must land within %s",
			schedule.FormatDuration(gap), schedule.FormatDuration(plan.ApplyTimeout))
	}
	return nil
}
