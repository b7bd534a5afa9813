package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (a steerer) taskCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "task POLICY TASK [INSTANCE...] --reason TEXT",
		Short: "Run one of the policy's tasks now, whether or not it is due",
		Long:  "The task runs once on each instance, and waits for no window. Every other gate holds it unless you skip that.",
		Example: `  kubectl maintenance task postgresql vacuum shop/orders --reason "after a bulk delete" --wait
  kubectl maintenance task postgresql certificate -l env=prod --reason "new CA" -f policy.yaml -o yaml > task.yaml`,
		Args: args(2, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.request(cmd, &flags, slices.Concat(given[:1], given[2:]), v1alpha1.RequestSpec{Task: &v1alpha1.TaskRequest{Name: arg(given, 1)}})
		},
	}
	flags.bind(cmd, "1d", true)
	return cmd
}

func (a steerer) reconfigureCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "reconfigure POLICY [INSTANCE...] --reason TEXT",
		Short: "Apply the pending settings now",
		Long: `The run waits for no window. Every other gate holds it unless you skip that.
It covers the edits that the function has seen up to 5 minutes after the request is stored. A later edit waits for its window as usual.`,
		Example: `  kubectl maintenance reconfigure postgresql shop/orders --reason "out of memory" --wait
  kubectl maintenance reconfigure postgresql shop/orders --reason "the disk is full" --skip Health,Backup`,
		Args: args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			return a.request(cmd, &flags, given, v1alpha1.RequestSpec{Reconfigure: &v1alpha1.ReconfigureRequest{}})
		},
	}
	flags.bind(cmd, "1d", true)
	return cmd
}

// upkeepTarget gives a task's name, or the word settings, as a halt has it. Any other target stays as it is typed.
func upkeepTarget(spec v1alpha1.PolicySpec, typed string) (target string, isUpkeep bool) {
	if name := policy.TypedTaskName(spec, typed); name != "" {
		return v1alpha1.TaskTarget + name, true
	}
	if len(spec.Settings) > 0 && strings.EqualFold(strings.TrimSpace(typed), string(plan.Settings)) {
		return string(plan.Settings), true
	}
	return typed, false
}
