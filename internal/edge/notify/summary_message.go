package notify

import (
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// summarySizes are tried in turn: so many lines in each section, and so many names in each line.
var summarySizes = []struct{ lines, names int }{{10, 5}, {10, 2}, {5, 1}, {2, 0}, {0, 0}}

// composeSummary gives the fullest form that fits into so many bytes, and tells whether there is a shorter one.
func composeSummary(format, policyName string, piece Piece, limit int) (m Message, shrinks bool) {
	if format == policy.FormatSlack {
		limit = min(limit, maxSlackText)
	}
	for i, size := range summarySizes {
		m = summaryMessage(format, policyName, piece, piece.weekly.report().Shortened(size.lines, size.names))
		if shrinks = i < len(summarySizes)-1; len(m.Body) <= limit {
			break
		}
	}
	return m, shrinks
}

func summaryMessage(format, policyName string, piece Piece, report summary.Report) Message {
	if format == policy.FormatSlack {
		lines := append(report.Words(policyName, piece.weekly.zone), "id "+piece.ID)
		return slackMessage{Text: slackPlain(strings.Join(lines, "\n"))}.encode()
	}
	piece.Message = report.Headline()
	event := cloudEventOf(policyName, []Piece{piece})
	event.Data.News[0].Summary = &report
	return event.encode()
}
