package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A color is an ANSI code. The empty one leaves text as it is.
type color string

const (
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// A screen is where output for people goes. It has colors only on a terminal, and without NO_COLOR.
type screen struct {
	io.Writer
	terminal, colors bool
}

func newScreen(out io.Writer) screen {
	file, isFile := out.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return screen{Writer: out, terminal: terminal, colors: terminal && os.Getenv("NO_COLOR") == ""}
}

// paint also strips the control characters that text from a cluster may hold.
func (s screen) paint(c color, words string) string {
	if words = text.Clip(words, 4*text.MaxMessage); !s.colors || c == "" {
		return words
	}
	return "\x1b[" + string(c) + "m" + words + "\x1b[0m"
}

// tones color the words of the vocabulary.
var tones = map[string]color{
	"UpToDate": green, "Succeeded": green, "Pass": green,
	"Hold": yellow, "Waiting": yellow, "RolledBack": yellow, "RollingBack": yellow, "BackupFailed": yellow, "WriteRejected": yellow, "Reverted": yellow,
	"BackingUp": cyan, "Applying": cyan, "Verifying": cyan, "Restoring": cyan,
	"Failed": red, "VerificationFailed": red, "RollbackFailed": red, "RestoreFailed": red, "RolloutHalted": red,
	unknownCell: red,
	"Off":       dim, "Skipped": dim, "Suspended": dim, "-": dim,
}

// table prints aligned rows under a header, with a dash in each empty cell.
func (s screen) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = cmp.Or(text.Clip(row[i], text.MaxMessage), "-"); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			tone := tones[cell]
			if r == 0 {
				tone = bold
			}
			if line.WriteString(s.paint(tone, cell)); i < len(row)-1 {
				line.WriteString(strings.Repeat(" ", widths[i]+2-utf8.RuneCountInString(cell)))
			}
		}
		say(s, "%s", line.String())
	}
}

// section prints a table after an empty line, unless it has only its header.
func (s screen) section(rows [][]string) {
	if len(rows) > 1 {
		say(s, "")
		s.table(rows)
	}
}

// bar is full only when all are done, and empty only when none is.
func bar(done, total, width int) string {
	filled := min(max(width*done/max(total, 1), min(done, 1)), width)
	return fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, total)
}

func stamp(t *metav1.Time) string {
	if t == nil {
		return ""
	}
	return text.Time(t.Time)
}

// some lists the first few of many.
func some(all []string, few int) string {
	if len(all) > few {
		return fmt.Sprintf("%s and %d more", text.Join(all[:few]), len(all)-few)
	}
	return text.Join(all)
}
