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
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const staleVersions = "These are from the last tick that could read the source: "

func (a viewer) versionsCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	var contexts contextFlags
	cmd := &cobra.Command{
		Use:   "versions [POLICY]",
		Short: "Show what is available, what runs where, and why a version is not chosen",
		Long: "Versions asks the source, and lists what runs, all that is above it in the same variant, what is passed over in others,\n" +
			"and the route of each instance that needs several upgrades.",
		Example: `  kubectl maintenance versions redis
  kubectl maintenance versions redis --contexts test,production
  kubectl maintenance versions -f policy.yaml -f instances/ -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			if contexts.given() {
				return a.versionsOfClusters(cmd, contexts, flags, arg(given, 0), output)
			}
			all, ticks, err := a.versions(cmd, flags, arg(given, 0))
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), output, all, func(out screen, versions view.Versions) {
				pol := ticks[slices.IndexFunc(ticks, func(l tickResult) bool { return l.policy.Name == versions.Policy })].policy
				if say(out, "Policy %s", out.paint(bold, versions.Policy)); versions.SourceError != "" {
					say(out, "%s", out.paint(red, staleVersions+versions.SourceError))
				}
				printReleases(out, "VERSION", versions.Versions, pol)
				printReleases(out, "REVISION", versions.Revisions, pol)
				out.section(routeRows(versions.Routes))
			})
		},
	}
	flags.bind(cmd)
	contexts.bind(cmd, a.app)
	output.bind(cmd, "Print a list with one entry for each policy, with every instance's name")
	return cmd
}

func (a viewer) versions(cmd *cobra.Command, flags snapshotFlags, name string) (all []view.Versions, _ []tickResult, _ error) {
	_, ticks, err := a.dryTicks(cmd, flags, name)
	if err != nil {
		return nil, nil, err
	}
	for _, l := range ticks {
		l.plan.Items = slices.DeleteFunc(l.plan.Items, func(item *plan.Item) bool { return !a.inNamespace(item.Key()) })
		all = append(all, view.VersionsOf(l.plan, l.policy))
	}
	return all, ticks, nil
}

// printReleases puts the notes under the table, because one may be longer than a line.
func printReleases(out screen, title string, releases []view.Release, pol *policy.Policy) {
	rows := [][]string{{title, "KNOWN SINCE", "RUNNING", "TARGET OF", "WHERE"}}
	var notes []string
	for _, r := range releases {
		released := ""
		if r.Released != nil {
			released = r.Released.In(pol.Zone).Format(time.DateOnly)
		}
		rows = append(rows, []string{r.Name, released, fmt.Sprint(len(r.Running)), fmt.Sprint(len(r.Target)), some(r.Running, 2)})
		for _, note := range notesOn(r, pol.Zone) {
			if !slices.Contains(notes, note) { // A halt of the whole policy is the same for all.
				notes = append(notes, note)
			}
		}
	}
	if out.section(rows); len(notes) > 0 {
		say(out, "")
	}
	for _, note := range notes {
		say(out, "%s", out.paint("", note))
	}
}

func notesOn(r view.Release, zone *time.Location) (notes []string) {
	if r.Halted != "" {
		notes = append(notes, r.Halted)
	}
	if r.Deprecated {
		notes = append(notes, r.Name+" is deprecated.")
	}
	for _, why := range slices.Sorted(maps.Keys(r.NotChosen)) {
		notes = append(notes, fmt.Sprintf("%s is not the target of %s, because %s.", r.Name, text.Count(r.NotChosen[why], "instance"), why))
	}
	if r.EndOfLife != nil {
		notes = append(notes, text.Sentences(plan.DescribeEndOfLife(*r.EndOfLife, zone))+".")
	}
	return notes
}

func routeRows(routes []forecast.Route) [][]string {
	rows := [][]string{{"ROUTE", "INSTANCES", "WHERE"}}
	for _, r := range routes {
		rows = append(rows, []string{strings.Join(r.Hops, " → "), fmt.Sprint(len(r.Instances)), some(r.Instances, 2)})
	}
	return rows
}
