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

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// maxGaps keeps the runs on the screen. --completeness lists all.
const maxGaps = 10

// A historyAnswer is a timeline, and how far it can be trusted to have every run.
type historyAnswer struct {
	view.Completeness
	// Items are the runs, or the timeline.
	Items    any `json:"items"`
	timeline []view.Entry
}

func (h historyAnswer) print(cmd *cobra.Command, f format, flags historyFlags) error {
	rows := [][]string{{"TIME", "POLICY", "INSTANCE", "WHAT", "OUTCOME", "TOOK", "BY", "ALLOWED BY", "SKIPPED", "BACKUP", "MESSAGE"}}
	runs := []*view.PastRun{}
	for _, entry := range h.timeline {
		if rows = append(rows, cellsOf(entry)); entry.Run != nil {
			runs = append(runs, entry.Run)
		}
	}
	if h.Items = runs; flags.withActions {
		h.Items = h.timeline
	}
	out := cmd.OutOrStdout()
	if f != "" {
		h.sayCompleteness(newScreen(cmd.ErrOrStderr()))
	}
	switch {
	case f == "csv":
		return writeCSV(out, rows, h)
	case f != "" && flags.withCompleteness:
		return f.write(out, h)
	case f != "":
		return f.write(out, h.Items)
	}
	h.sayCompleteness(newScreen(out))
	switch {
	case len(h.timeline) > 0:
		newScreen(out).section(rows)
	case h.Complete:
		say(out, "No runs.")
	default:
		say(out, "Nothing was found, but that does not show that nothing ran.")
	}
	return nil
}

func (h historyAnswer) sayCompleteness(out screen) {
	say(out, "%s", h.Summary)
	for _, gap := range h.Gaps[:min(len(h.Gaps), maxGaps)] {
		say(out, "  %s", out.paint(yellow, gap.String()))
	}
	if len(h.Gaps) > maxGaps {
		say(out, "  There are %d more gaps. To list all, add -o yaml --completeness.", len(h.Gaps)-maxGaps)
	}
	if since := h.ActionsSince; !since.IsZero() {
		say(out, "A fleet keeps only its last actions. Those from before %s are here only if they let a run start.", text.Time(since))
	}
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
	took := schedule.FormatDuration(max(run.FinishedAt.Sub(run.StartedAt.Time), 0))
	if run.OnlyEnd {
		change, took = "unknown", ""
	}
	if run.RestoredFrom != nil {
		change += " of " + run.RestoredFrom.Name
	}
	if run.RestoredInto != "" {
		change += " into " + run.RestoredInto
	}
	// A restore that was stored without those fields has them in its message.
	if run.Outcome != v1alpha1.OutcomeSucceeded || run.OnlyEnd || run.Kind == v1alpha1.RunRestore && run.RestoredFrom == nil {
		said = append(said, run.Message)
	}
	var allowed []string
	for _, action := range run.Actions {
		allowed = append(allowed, view.Who(action)+" ("+strings.ToLower(string(action.Action))+")")
	}
	return []string{at, e.Policy, run.Instance, change, string(run.Outcome), took,
		run.RequestedBy, text.Join(allowed), text.Join(run.SkippedGates), cmp.Or(run.Backup, &v1alpha1.Backup{}).Name,
		strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), "; ")}
}

// writeCSV adds the proof of each backup to the rows of the table. Each row says how complete they are, because a file travels alone.
func writeCSV(out io.Writer, rows [][]string, h historyAnswer) error {
	rows[0] = append(rows[0], "BACKUP PROVEN", "BACKUP OBJECT", "SNAPSHOTS", "COMPLETENESS")
	for i, entry := range h.timeline {
		backup := cmp.Or(cmp.Or(entry.Run, &view.PastRun{}).Backup, &v1alpha1.Backup{})
		var snapshots []string
		for _, snapshot := range backup.Snapshots {
			snapshots = append(snapshots, snapshot.ID)
		}
		rows[i+1] = append(rows[i+1], stamp(backup.FinishedAt), names.Key(backup.Namespace, backup.Name), text.Join(snapshots), h.Summary)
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
	}, text.Undirected(cell))
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}
