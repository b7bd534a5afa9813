package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (a viewer) statusOfClusters(cmd *cobra.Command, contexts contextFlags, name string, output format, check bool) error {
	q := question[[]view.Status]{print: printStatusOfClusters, ask: func(a viewer, cmd *cobra.Command) ([]view.Status, error) {
		w, err := a.open(cmd, snapshotFlags{})
		if err != nil {
			return nil, err
		}
		return a.statuses(cmd.Context(), w, name)
	}}
	if check {
		q.verdict = needPerson
	}
	return q.putTo(a.app, cmd, contexts, output)
}

var statusRows = []struct {
	label string
	cell  func(view.Status) string
	// ofFleet is true of what a tenant cannot read.
	ofFleet bool
}{
	{label: "Up to date", cell: func(s view.Status) string {
		if s.Counts.Unhealthy > 0 {
			return fmt.Sprintf("%d/%d, %d unhealthy", s.Counts.UpToDate, s.Counts.Instances, s.Counts.Unhealthy)
		}
		return fmt.Sprintf("%d/%d", s.Counts.UpToDate, s.Counts.Instances)
	}},
	{label: "In flight", cell: func(s view.Status) string { return fmt.Sprint(s.Counts.InFlight) }},
	{label: "Waiting", cell: func(s view.Status) string { return fmt.Sprint(s.Counts.Waiting) }},
	{label: "Suspended", cell: func(s view.Status) string { return fmt.Sprint(s.Counts.Suspended) }},
	{label: "Failed", cell: func(s view.Status) string { return fmt.Sprint(s.Counts.Failed) }},
	{label: "Moving to", ofFleet: true, cell: func(s view.Status) string { return some(s.Targets, 2) }},
	{label: "Halted", ofFleet: true, cell: func(s view.Status) string { return some(s.HaltedTargets(), 2) }},
	{label: "Last tick", cell: func(s view.Status) string {
		if s.LastTick == nil {
			return unknownCell
		}
		return text.Time(*s.LastTick)
	}},
	{label: "Needs a person", cell: func(s view.Status) string {
		if s.FromRecords && len(s.NeedsPerson) == 0 {
			return unknownCell
		}
		return cmp.Or(some(s.NeedsPerson, 1), "no")
	}},
}

func printStatusOfClusters(out screen, clusters []view.Cluster[[]view.Status]) {
	for _, name := range view.NamesAcross(clusters, func(s view.Status) string { return s.Policy }) {
		table, is := newSideBySide(name, clusters), func(s view.Status) bool { return s.Policy == name }
		for _, row := range statusRows {
			table.add(row.label, ofPolicyIn(is, "not found", func(s view.Status) string {
				if row.ofFleet && s.FromRecords {
					return unknownCell
				}
				return row.cell(s)
			}))
		}
		table.print(out, ofPolicyIn(is, nil, statusNotes))
	}
	printUnknown(out, clusters)
}

func statusNotes(s view.Status) []string {
	notes := append(statusStops(s, true), statusDoubts(s)...)
	var attention []string
	for _, entry := range s.Attention {
		attention = append(attention, entry.Instance+" ("+entry.Reason+")")
	}
	if len(attention) > 0 {
		notes = append(notes, "Needs attention: "+some(attention, 3))
	}
	return notes
}
