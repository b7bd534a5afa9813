package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
)

func (a viewer) exposureOfClusters(cmd *cobra.Command, contexts contextFlags, flags forecastFlags, name string, output format) error {
	// A wrong flag is no fault of a cluster.
	if err := flags.parse(); err != nil {
		return err
	}
	return question[view.Exposure]{print: printExposureOfClusters, verdict: verdictOn,
		ask: func(a viewer, cmd *cobra.Command) (view.Exposure, error) { return a.exposures(cmd, flags, name) },
	}.putTo(a.app, cmd, contexts, output)
}

func printExposureOfClusters(out screen, clusters []view.Cluster[view.Exposure]) {
	policies, advisories := view.AdvisoriesAcross(clusters)
	for _, name := range policies {
		table := newSideBySide(name, clusters)
		table.add("Any advisory", func(e view.Exposure) string { return exposureCell(e, name, "") })
		for _, x := range advisories[name] {
			table.add(x.Name+" ("+x.Severity+")", func(e view.Exposure) string { return exposureCell(e, name, x.Name) })
		}
		table.print(out, func(e view.Exposure) (notes []string) {
			doubts := e.DoubtsAbout(name)
			for _, doubt := range doubts[:min(len(doubts), maxAttention)] {
				notes = append(notes, "Unknown: "+describeDoubt(doubt))
			}
			if len(doubts) > maxAttention {
				notes = append(notes, fmt.Sprintf("and %d more; -o yaml lists all", len(doubts)-maxAttention))
			}
			return notes
		})
	}
	if len(advisories) > 0 {
		say(out, "Who is late comes from a forecast; -o yaml has its assumptions, and each instance.")
	}
	printUnknown(out, clusters)
}

// exposureCell counts the instances that have one advisory or, without a name, any.
func exposureCell(e view.Exposure, policy, advisory string) string {
	open := func(x view.Exposed) bool {
		return x.Policy == policy && x.Until.IsZero() && (advisory == "" || x.Name == advisory)
	}
	exposed, late := instancesOf(e, open), instancesOf(e, func(x view.Exposed) bool { return open(x) && x.Misses })
	doubtful := len(e.DoubtsAbout(policy)) > 0
	switch {
	case len(exposed) == 0 && doubtful:
		return unknownCell
	case len(exposed) == 0 && !slices.Contains(e.Policies, policy):
		return "not judged"
	case len(exposed) == 0:
		return "none found"
	}
	cell := fmt.Sprintf("%d exposed", len(exposed))
	if doubtful {
		cell = "at least " + cell
	}
	if len(late) > 0 {
		cell += fmt.Sprintf(", %d late", len(late))
	}
	return cell
}
