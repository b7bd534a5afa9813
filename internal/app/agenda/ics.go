package agenda

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// WriteICS writes events as RFC 5545 has them, in the order of their start.
func WriteICS(out io.Writer, events []Event) error {
	calendar := ics.NewCalendar()
	calendar.SetProductId("-//function-maintenance//kubectl-maintenance//EN")
	if len(events) == 0 {
		addUTC(calendar) // A calendar must have a component.
	}
	for _, e := range slices.SortedFunc(slices.Values(events), func(a, b Event) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.UID, b.UID))
	}) {
		event := calendar.AddEvent(e.UID)
		event.SetDtStampTime(plan.Latest(e.Revised, time.Unix(0, 0)))
		event.SetStartAt(e.Start)
		event.SetEndAt(plan.Latest(e.End, e.Start.Add(time.Minute)))
		event.SetSummary(plain(e.Summary))
		event.SetDescription(plain(e.Description))
		event.SetStatus(ics.ObjectStatusTentative)
		event.SetTimeTransparency(ics.TransparencyTransparent)
	}
	if err := calendar.SerializeTo(out, ics.WithNewLineWindows); err != nil {
		return fmt.Errorf("cannot write the calendar: %w", err)
	}
	return nil
}

func addUTC(calendar *ics.Calendar) {
	standard := calendar.AddTimezone("UTC").AddStandard()
	standard.SetProperty(ics.ComponentPropertyDtStart, "19700101T000000")
	standard.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetfrom), "+0000")
	standard.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetto), "+0000")
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// plain leaves no control character but the newline. The library escapes that, and would let a bare CR end a line.
func plain(s string) string {
	lines := strings.Split(lineEnds.Replace(s), "\n")
	for i, line := range lines {
		lines[i] = text.Clip(line, 4*text.MaxMessage)
	}
	return strings.Join(lines, "\n")
}
