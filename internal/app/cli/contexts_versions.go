package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

func (a viewer) versionsOfClusters(cmd *cobra.Command, contexts contextFlags, flags snapshotFlags, name string, output format) error {
	return question[[]view.Versions]{print: printVersionsOfClusters, ask: func(a viewer, cmd *cobra.Command) ([]view.Versions, error) {
		all, _, err := a.versions(cmd, flags, name)
		return all, err
	}}.putTo(a.app, cmd, contexts, output)
}

func printVersionsOfClusters(out screen, clusters []view.Cluster[[]view.Versions]) {
	for _, name := range view.NamesAcross(clusters, func(v view.Versions) string { return v.Policy }) {
		table, is := newSideBySide(name, clusters), func(v view.Versions) bool { return v.Policy == name }
		for _, release := range view.ReleasesAcross(clusters, name) {
			table.add(release, ofPolicyIn(is, "not found", func(v view.Versions) string {
				return releaseCell(lookup.First(slices.Concat(v.Versions, v.Revisions), func(r view.Release) bool { return r.Name == release }))
			}))
		}
		table.print(out, ofPolicyIn(is, nil, func(v view.Versions) (notes []string) {
			if v.SourceError != "" {
				notes = append(notes, staleVersions+v.SourceError)
			}
			for _, r := range slices.Concat(v.Versions, v.Revisions) {
				if r.Halted != "" {
					notes = append(notes, r.Halted)
				}
			}
			return notes
		}))
	}
	printUnknown(out, clusters)
}

func releaseCell(r *view.Release) string {
	if r == nil {
		return ""
	}
	var parts []string
	if len(r.Running) > 0 {
		parts = append(parts, fmt.Sprintf("%d running", len(r.Running)))
	}
	if len(r.Target) > 0 {
		parts = append(parts, fmt.Sprintf("target of %d", len(r.Target)))
	}
	if r.Halted != "" {
		parts = append(parts, "halted")
	}
	return cmp.Or(strings.Join(parts, ", "), "not chosen")
}
