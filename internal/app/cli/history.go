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
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (a viewer) historyCommand() *cobra.Command {
	var flags snapshotFlags
	var since, until, outcome, output string
	var withActions bool
	cmd := &cobra.Command{
		Use:   "history [POLICY] [INSTANCE]",
		Short: "Show the audit trail: who asked for what, who approved it, and how it ended",
		Long:  "A record keeps its last 10 runs, and goes with its instance. With -n, history needs no more than the right to read that namespace's records.",
		Example: `  kubectl maintenance history redis --since 7d
  kubectl maintenance history redis --since 2027-01-01 --until 2027-03-31 -o csv
  kubectl maintenance history redis shop/cart -o yaml
  kubectl maintenance history -n shop --outcome RolledBack`,
		Args: args(0, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			wanted, known := text.OneOf(outcome, plan.Outcomes...)
			if outcome != "" && !known {
				return fmt.Errorf("--outcome: %s is not one of %s", text.Quote(outcome), text.Join(plan.Outcomes))
			}
			chosen, isFormat := text.OneOf[format](output, "", "json", "yaml", "csv")
			if !isFormat {
				return fmt.Errorf("--output: %s must be json, yaml or csv", text.Quote(output))
			}
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			within, err := period(since, until, w.now)
			if err != nil {
				return err
			}
			timeline, err := a.timeline(cmd, w, given)
			if err != nil {
				return err
			}
			if untimed := slices.DeleteFunc(slices.Clone(timeline), func(e view.Entry) bool { return !e.At().IsZero() }); len(untimed) > 0 && since+until != "" {
				say(cmd.ErrOrStderr(), "note: this leaves out %s without a readable time; run history without --since and --until to see all", text.Count(len(untimed), "action"))
			}
			return printTimeline(cmd.OutOrStdout(), chosen, withActions, slices.DeleteFunc(timeline, func(e view.Entry) bool {
				return !within(e.At()) || known && (e.Run == nil || !endedAs(*e.Run, wanted))
			}))
		},
	}
	flags.bind(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "json or yaml for a list of the runs, or csv for the timeline")
	cmd.Flags().BoolVar(&withActions, "actions", false, "With json or yaml, print the timeline of runs and of people's actions")
	cmd.Flags().StringVar(&since, "since", "", "Only what happened within this duration, or since this date or time")
	cmd.Flags().StringVar(&until, "until", "", "Only what happened up to this long ago, this time, or the end of this date")
	cmd.Flags().StringVar(&outcome, "outcome", "", "Only runs with this outcome: "+text.Join(plan.Outcomes)+". RolledBack includes rollbacks on request")
	completeFlag(cmd, "outcome", plan.Outcomes...)
	completeFlag(cmd, "output", "json", "yaml", "csv")
	return cmd
}

func (a viewer) timeline(cmd *cobra.Command, w *snapshot, given []string) ([]view.Entry, error) {
	records, err := a.records(cmd.Context(), w, "")
	// A policy may have no records yet, and a tenant no right to read policies.
	policies, _ := w.stored(arg(given, 0))
	ofPolicies := len(given) == 0 || len(given) == 1 && len(policies) > 0
	if err == nil && ofPolicies {
		records, err = a.records(cmd.Context(), w, arg(given, 0))
	} else if err == nil {
		records, err = a.narrow(records, given)
		policies, _ = w.stored("")
	}
	if err != nil {
		return nil, err
	}
	whole, actions := ofPolicies && a.overrides.Context.Namespace == "", map[string][]v1alpha1.Action{}
	for _, pol := range policies {
		has := func(instance string) bool {
			return whole || slices.ContainsFunc(records, func(r *v1alpha1.MaintenanceRecord) bool {
				return r.Spec.Policy == pol.Name && (instance == "" || view.InstanceOf(r) == instance)
			})
		}
		fleet := &v1alpha1.MaintenanceFleet{}
		if object, unreadable := w.Store.Get(cluster.Fleet, "", pol.Name); unreadable != nil {
			say(cmd.ErrOrStderr(), "warning: the actions on fleet %s are missing: %s", pol.Name, unreadable)
		} else if object != nil {
			if fleet, err = cluster.As[v1alpha1.MaintenanceFleet](object); err != nil {
				return nil, err
			}
		}
		// The runs of an instance bring the requests that were about it.
		actions[pol.Name] = slices.DeleteFunc(audit.Actions(pol.Spec, fleet.Spec, fleet.Status.Requests), func(action v1alpha1.Action) bool {
			return !has(action.Instance) || !whole && action.Request != ""
		})
	}
	return view.Timeline(view.History(records), actions), nil
}

// endedAs counts a rollback on request as RolledBack too, as the news does.
func endedAs(run view.PastRun, outcome v1alpha1.Outcome) bool {
	return run.Outcome == outcome || outcome == v1alpha1.OutcomeRolledBack && plan.RolledBack(run.Kind, run.Outcome)
}

// period reads --since and --until. What has no time is in no period that has an end.
func period(since, until string, now time.Time) (func(time.Time) bool, error) {
	read := func(flag, typed string, parse func(string, *time.Location) (time.Time, error)) (time.Time, error) {
		if typed == "" {
			return time.Time{}, nil
		}
		if d, err := schedule.ParseDuration(typed); err == nil {
			return now.Add(-d), nil
		}
		at, err := parse(typed, time.UTC)
		if err != nil {
			err = fmt.Errorf("--%s takes a duration such as 7d, a date or a time: %w", flag, err)
		}
		return at, err
	}
	from, errSince := read("since", since, schedule.ParseInstant)
	to, errUntil := read("until", until, schedule.ParseUntil)
	if errSince == nil && !to.IsZero() && to.Before(from) {
		errUntil = fmt.Errorf("--until is %s, which is before --since", text.Time(to))
	}
	return func(at time.Time) bool { return !at.Before(from) && (to.IsZero() || !at.IsZero() && !at.After(to)) }, cmp.Or(errSince, errUntil)
}

// narrow keeps the records of a policy, of an instance, or of both. A single word is a policy's name if it can be.
func (a viewer) narrow(records []*v1alpha1.MaintenanceRecord, given []string) ([]*v1alpha1.MaintenanceRecord, error) {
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
