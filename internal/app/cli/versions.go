package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (a viewer) versionsCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	cmd := &cobra.Command{
		Use:   "versions [POLICY]",
		Short: "Show what is available, what runs where, and why a version is not chosen",
		Long: "Versions asks the source, and lists what runs, all that is above it in the same variant, what is passed over in others,\n" +
			"and the route of each instance that needs several upgrades.",
		Example: `  kubectl maintenance versions redis
  kubectl maintenance versions -f policy.yaml -f instances/ -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			_, ticks, err := a.dryTicks(cmd, flags, arg(given, 0))
			if err != nil {
				return err
			}
			var all []view.Versions
			for _, l := range ticks {
				l.plan.Items = slices.DeleteFunc(l.plan.Items, func(item *plan.Item) bool { return !a.inNamespace(item.Key()) })
				all = append(all, view.VersionsOf(l.plan, l.policy))
			}
			return show(cmd.OutOrStdout(), output, all, func(out screen, versions view.Versions) {
				pol := ticks[slices.IndexFunc(ticks, func(l tickResult) bool { return l.policy.Name == versions.Policy })].policy
				if say(out, "Policy %s", out.paint(bold, versions.Policy)); versions.SourceError != "" {
					say(out, "%s", out.paint(red, "These are from the last tick that could read the source: "+versions.SourceError))
				}
				out.section(releaseRows("VERSION", versions.Versions, pol))
				out.section(releaseRows("REVISION", versions.Revisions, pol))
				out.section(routeRows(versions.Routes))
			})
		},
	}
	flags.bind(cmd)
	output.bind(cmd, "Print a list with one entry for each policy, with every instance's name")
	return cmd
}

func releaseRows(title string, releases []view.Release, pol *policy.Policy) [][]string {
	rows := [][]string{{title, "KNOWN SINCE", "RUNNING", "TARGET OF", "WHERE", "NOTES"}}
	for _, r := range releases {
		var notes []string
		if r.Halted != "" {
			notes = append(notes, r.Halted)
		}
		if r.Deprecated {
			notes = append(notes, "deprecated")
		}
		for _, why := range slices.Sorted(maps.Keys(r.NotChosen)) {
			notes = append(notes, fmt.Sprintf("not for %d: %s", r.NotChosen[why], why))
		}
		if r.EndOfLife != nil {
			notes = append(notes, plan.DescribeEndOfLife(*r.EndOfLife, pol.Zone))
		}
		released := ""
		if r.Released != nil {
			released = r.Released.In(pol.Zone).Format(time.DateOnly)
		}
		rows = append(rows, []string{r.Name, released, fmt.Sprint(len(r.Running)), fmt.Sprint(len(r.Target)), some(r.Running, 2), strings.Join(notes, "; ")})
	}
	return rows
}

func routeRows(routes []forecast.Route) [][]string {
	rows := [][]string{{"ROUTE", "INSTANCES", "WHERE"}}
	for _, r := range routes {
		rows = append(rows, []string{strings.Join(r.Hops, " → "), fmt.Sprint(len(r.Instances)), some(r.Instances, 2)})
	}
	return rows
}
