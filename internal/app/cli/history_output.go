package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func printTimeline(out io.Writer, f format, withActions bool, timeline []view.Entry) error {
	rows := [][]string{{"TIME", "POLICY", "INSTANCE", "WHAT", "OUTCOME", "TOOK", "BY", "ALLOWED BY", "SKIPPED", "BACKUP", "MESSAGE"}}
	runs := []*view.PastRun{}
	for _, entry := range timeline {
		if rows = append(rows, cellsOf(entry)); entry.Run != nil {
			runs = append(runs, entry.Run)
		}
	}
	switch {
	case f == "csv":
		return writeCSV(out, rows, timeline)
	case f != "" && withActions:
		return f.write(out, timeline)
	case f != "":
		return f.write(out, runs)
	case len(timeline) == 0:
		say(out, "No runs.")
	default:
		newScreen(out).table(rows)
	}
	return nil
}

func cellsOf(e view.Entry) []string {
	var at string
	if !e.At().IsZero() {
		at = stamp(&metav1.Time{Time: e.At()})
	}
	if a := e.Action; a != nil {
		return []string{at, e.Policy, a.Instance, view.What(*a), "", "", view.Who(*a), "", "", "", a.Reason}
	}
	run := e.Run
	said, change := []string{run.Justification, run.Note}, view.Change(run.Kind, run.From, run.To)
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
	var allowed []string
	for _, action := range run.Actions {
		allowed = append(allowed, view.Who(action)+" ("+strings.ToLower(string(action.Action))+")")
	}
	return []string{at, e.Policy, run.Instance, change, string(run.Outcome), schedule.FormatDuration(max(run.FinishedAt.Sub(run.StartedAt.Time), 0)),
		run.RequestedBy, text.Join(allowed), text.Join(run.SkippedGates), cmp.Or(run.Backup, &v1alpha1.Backup{}).Name,
		strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), "; ")}
}

// writeCSV adds the proof of each backup to the rows of the table.
func writeCSV(out io.Writer, rows [][]string, timeline []view.Entry) error {
	rows[0] = append(rows[0], "BACKUP PROVEN", "BACKUP OBJECT", "SNAPSHOTS")
	for i, entry := range timeline {
		backup := cmp.Or(cmp.Or(entry.Run, &view.PastRun{}).Backup, &v1alpha1.Backup{})
		var snapshots []string
		for _, snapshot := range backup.Snapshots {
			snapshots = append(snapshots, snapshot.ID)
		}
		rows[i+1] = append(rows[i+1], stamp(backup.FinishedAt), names.Key(backup.Namespace, backup.Name), text.Join(snapshots))
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = asText(cell)
		}
	}
	if err := csv.NewWriter(out).WriteAll(rows); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// formulaStart is where a spreadsheet could begin a formula. Some split cells at a semicolon, a tab or a line break, even within quotes.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)

// asText keeps a spreadsheet from running a cell, and a terminal from obeying it.
func asText(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, cell)
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}
