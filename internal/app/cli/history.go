package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (a *app) historyCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	var since, outcome string
	cmd := &cobra.Command{
		Use:   "history [POLICY] [INSTANCE]",
		Short: "Show the audit trail: who asked for what, and how it ended",
		Long:  "A record keeps its last 10 runs, and goes with its instance. With -n, history needs no more than the right to read that namespace's records.",
		Example: `  kubectl maintenance history redis --since 7d
  kubectl maintenance history redis shop/cart -o yaml
  kubectl maintenance history -n shop --outcome RolledBack`,
		Args: args(0, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			wanted, known := text.OneOf(outcome, plan.Outcomes...)
			if outcome != "" && !known {
				return fmt.Errorf("--outcome: %s is not one of %s", text.Quote(outcome), text.Join(plan.Outcomes))
			}
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			from, err := startOf(since, w.now)
			if err != nil {
				return err
			}
			records, err := a.records(cmd.Context(), w, "")
			// A policy may have no records yet, and a tenant no right to read policies.
			if policies, _ := w.stored(arg(given, 0)); err == nil && len(given) == 1 && len(policies) > 0 {
				records, err = a.records(cmd.Context(), w, arg(given, 0))
			} else if err == nil {
				records, err = a.narrow(records, given)
			}
			if err != nil {
				return err
			}
			runs := slices.DeleteFunc(view.History(records), func(run view.PastRun) bool {
				return run.FinishedAt.Time.Before(from) || known && !endedAs(run, wanted)
			})
			if output != "" {
				return output.write(cmd.OutOrStdout(), runs)
			}
			printHistory(newScreen(cmd.OutOrStdout()), runs)
			return nil
		},
	}
	flags.bind(cmd)
	output.bind(cmd, "Print a list of the runs, with their phases")
	cmd.Flags().StringVar(&since, "since", "", "Only runs that ended within this duration, or since this date or time")
	cmd.Flags().StringVar(&outcome, "outcome", "", "Only runs with this outcome: "+text.Join(plan.Outcomes)+". RolledBack includes rollbacks on request")
	completeFlag(cmd, "outcome", plan.Outcomes...)
	return cmd
}

// endedAs counts a rollback on request as RolledBack too, as the news does.
func endedAs(run view.PastRun, outcome v1alpha1.Outcome) bool {
	return run.Outcome == outcome || outcome == v1alpha1.OutcomeRolledBack && plan.RolledBack(run.Kind, run.Outcome)
}

func startOf(since string, now time.Time) (time.Time, error) {
	if since == "" {
		return time.Time{}, nil
	}
	if d, err := schedule.ParseDuration(since); err == nil {
		return now.Add(-d), nil
	}
	from, err := schedule.ParseInstant(since, time.UTC)
	if err != nil {
		return from, fmt.Errorf("--since takes a duration such as 7d, a date or a time: %w", err)
	}
	return from, nil
}

// narrow keeps the records of a policy, of an instance, or of both. A single word is a policy's name if it can be.
func (a *app) narrow(records []*v1alpha1.MaintenanceRecord, given []string) ([]*v1alpha1.MaintenanceRecord, error) {
	name, typed := arg(given, 0), arg(given, 1)
	if len(given) == 1 && !slices.ContainsFunc(records, func(r *v1alpha1.MaintenanceRecord) bool { return r.Spec.Policy == name }) {
		name, typed = "", name
	}
	records = slices.DeleteFunc(records, func(r *v1alpha1.MaintenanceRecord) bool {
		return name != "" && r.Spec.Policy != name || typed != "" && !a.means(typed, view.InstanceOf(r))
	})
	if len(given) > 0 && len(records) == 0 {
		return nil, fmt.Errorf("there is no record of %s; see kubectl get maintenancerecords -A", text.Quote(strings.Join(given, " ")))
	}
	return records, nil
}

func printHistory(out screen, runs []view.PastRun) {
	if len(runs) == 0 {
		say(out, "No runs.")
		return
	}
	rows := [][]string{{"ENDED", "POLICY", "INSTANCE", "CHANGE", "OUTCOME", "TOOK", "ASKED BY", "SKIPPED", "BACKUP", "MESSAGE"}}
	for _, run := range runs {
		said := []string{run.Justification, run.Note}
		change := view.Change(run.Kind, run.From, run.To)
		if run.RestoredFrom != nil {
			change += " of " + run.RestoredFrom.Name
		}
		if run.RestoredInto != "" {
			change += " into " + run.RestoredInto
		}
		// A restore that was stored without those fields has them in its message.
		if run.Outcome != v1alpha1.OutcomeSucceeded || run.Kind == v1alpha1.RunRestore && run.RestoredFrom == nil {
			said = append(said, run.Message)
		}
		rows = append(rows, []string{stamp(&run.FinishedAt), run.Policy, run.Instance, change, string(run.Outcome),
			schedule.FormatDuration(max(run.FinishedAt.Sub(run.StartedAt.Time), 0)), run.RequestedBy, text.Join(run.SkippedGates), cmp.Or(run.Backup, &v1alpha1.Backup{}).Name,
			strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), "; ")})
	}
	out.table(rows)
}
