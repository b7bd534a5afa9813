package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// IgnoresCalendars is true of a fleet whose ticks work as if there were none. One that has had a calendar is held instead.
func IgnoresCalendars(s v1alpha1.FleetStatus) bool {
	return (&plan.Fleet{Status: s}).Counted() && !s.Calendars.Read && len(s.Calendars.Names) == 0
}

// Unread is the warning for the calendars that select such a policy. It is empty without any.
func Unread(policy string, calendars []string) string {
	if len(calendars) == 0 {
		return ""
	}
	return advice.Message(fmt.Sprintf("the tick of policy %s does not read calendars, so calendar %s does not bind it",
		policy, text.Join(calendars)), advice.Doctor(policy, "see what is missing"))
}

// NoteUnread takes the result of Unread.
func (s *Status) NoteUnread(warning string) {
	if s.UnreadCalendars = warning; warning != "" {
		s.NeedsPerson = append(s.NeedsPerson, "CalendarsUnread")
	}
}

func calendarsOf(p *plan.Plan, item *plan.Item) (names []string) {
	for calendar := range p.CalendarsIn(item.Facts.Calendars) {
		names = append(names, calendar.Name)
	}
	return names
}

// describeRest is for a rest that does not hold the order.
func (e explainer) describeRest() (Verdict, string) {
	calendar, last := e.plan.RestOf(e.item), e.item.Facts.LastChanges.Any
	if calendar == nil {
		return Off, ""
	}
	rest := "calendar " + calendar.Name + " asks for " + schedule.FormatDuration(calendar.Rest)
	switch {
	case last.IsZero():
		return Pass, rest + ", and no change is on record"
	case last.Add(calendar.Rest).After(e.plan.Now):
		return Pass, rest + " after the change at " + text.Time(last) + ", but this run may pass that"
	}
	return Pass, rest + ", and the last change was at " + text.Time(last)
}

// calendarFreezes are those of the calendars that bind some instance.
func calendarFreezes(p *plan.Plan, from, until time.Time) (spans []Span) {
	items := p.Selected()
	for i, calendar := range p.Calendars {
		binds := func(item *plan.Item) bool { return item.Facts.Calendars&(1<<i) != 0 }
		if !slices.ContainsFunc(items, binds) {
			continue
		}
		partial := slices.ContainsFunc(items, func(item *plan.Item) bool { return !binds(item) && !item.Gone() })
		for _, span := range freezes(calendar.Freezes, from, until) {
			span.Calendar, span.Partial = calendar.Name, partial
			spans = append(spans, span)
		}
	}
	return spans
}
