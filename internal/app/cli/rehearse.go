package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (a steerer) rehearseCommand() *cobra.Command {
	var flags requestFlags
	var rehearse v1alpha1.RehearseRequest
	cmd := &cobra.Command{
		Use:   "rehearse POLICY [INSTANCE...] [--version VERSION]",
		Short: "Try a version on restored copies of the instances, and change none of them",
		Long:  "Any version that the source lists can be tried, whatever the policy allows. Without one, this is a restore drill.",
		Example: `  kubectl maintenance rehearse postgresql --version 16 -l env=prod --wait
  kubectl maintenance rehearse postgresql shop/orders --wait`,
		Args: args(1, -1),
		RunE: func(cmd *cobra.Command, given []string) error {
			flags.reason = cmp.Or(flags.reason, "rehearsal asked for with the CLI")
			return a.request(cmd, &flags, given, v1alpha1.RequestSpec{Rehearse: &rehearse})
		},
	}
	cmd.Flags().StringVar(&rehearse.Version, "version", "", "A version, or a release line such as 16 for its highest")
	flags.bind(cmd, "7d", true)
	cmd.Flags().Lookup("concurrency").Hidden = true
	cmd.Flags().Lookup("skip").Usage = "TenantSuspension, to rehearse suspended instances too"
	return cmd
}

// printRehearsals shows the results of a request, grouped by cause, the passes last.
func (k *kube) printRehearsals(cmd *cobra.Command, policy, by string) error {
	records, err := listAs[v1alpha1.MaintenanceRecord](cmd.Context(), k, cluster.Record, ofPolicy(policy))
	type result struct {
		instance string
		v1alpha1.PastRehearsal
	}
	groups := map[v1alpha1.RehearsalOutcome][]result{}
	for _, record := range records {
		if past := (&plan.Item{Status: record.Status}).Rehearsals().ForRequest(by); past != nil {
			groups[past.Outcome] = append(groups[past.Outcome], result{view.InstanceOf(record), *past})
		}
	}
	out := newScreen(cmd.OutOrStdout())
	for _, outcome := range []v1alpha1.RehearsalOutcome{v1alpha1.RehearsalUpgradeFailed, v1alpha1.RehearsalRestoreFailed, v1alpha1.RehearsalCopyFailed, v1alpha1.RehearsalPassed} {
		group, rows := groups[outcome], [][]string{{"INSTANCE", "TARGET", "CAUSE"}}
		slices.SortFunc(group, func(a, b result) int {
			return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.instance, b.instance))
		})
		for _, r := range group {
			rows = append(rows, []string{r.instance, plan.Describe(r.To), r.Cause})
		}
		if len(group) > 0 {
			say(out, "\n%s", out.paint(bold, text.Count(len(group), "instance")+": "+cmp.Or(plan.RehearsalFailures[outcome], "passed")))
			out.table(rows)
		}
	}
	return err
}
