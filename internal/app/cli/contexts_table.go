package cli

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

const unknownCell = "unknown"

// sideBySide is a table with a column for each cluster.
type sideBySide[T any] struct {
	clusters []view.Cluster[T]
	rows     [][]string
}

func newSideBySide[T any](title string, clusters []view.Cluster[T]) *sideBySide[T] {
	header := []string{title}
	for _, c := range clusters {
		header = append(header, c.Context)
	}
	return &sideBySide[T]{clusters: clusters, rows: [][]string{header}}
}

// add asks only for the cells of the clusters that have answered.
func (t *sideBySide[T]) add(label string, cell func(T) string) {
	row := []string{label}
	for _, c := range t.clusters {
		if c.Result == nil {
			row = append(row, unknownCell)
		} else {
			row = append(row, cell(*c.Result))
		}
	}
	t.rows = append(t.rows, row)
}

// print has the notes of each cluster under the table, because one may be longer than a line.
func (t *sideBySide[T]) print(out screen, notes func(T) []string) {
	out.table(t.rows)
	for _, c := range t.clusters {
		if c.Result == nil {
			continue
		}
		for _, note := range slices.Compact(notes(*c.Result)) {
			say(out, "%s", out.paint(red, c.Context+": "+note))
		}
	}
	say(out, "")
}

func printUnknown[T any](out screen, clusters []view.Cluster[T]) {
	for _, c := range clusters {
		if c.Result == nil {
			say(out, "%s", out.paint(red, c.Context+" is unknown: "+c.Unknown))
		}
	}
}

// ofPolicyIn turns a function of one policy's entry into one of a cluster's list, which may lack it.
func ofPolicyIn[E, R any](is func(E) bool, absent R, read func(E) R) func([]E) R {
	return func(all []E) R {
		if entry := lookup.First(all, is); entry != nil {
			return read(*entry)
		}
		return absent
	}
}
