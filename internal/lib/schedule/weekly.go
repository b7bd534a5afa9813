package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const weeklyCure = `write it like "Mon 09:00" or "Friday 4pm Europe/Zurich"`

var (
	weeklyPattern = regexp.MustCompile(`(?i)^(.*?) ?(?:\bat )?\b(` + clockSyntax + `) ?(.*)$`)
	// An end after the time would otherwise be read as the offset of a zone.
	endPattern = regexp.MustCompile(`(?i)^(?:[-+]|to\b)`)
)

// A Weekly is one time of day on one day of the week.
type Weekly struct {
	day    time.Weekday
	window Window
}

// ParseWeekly reads "DAY [HH:MM [ZONE]]". One without a time is at usual after midnight, and one without a zone is in zone.
// A skipped time is the end of the gap, and a repeated time is its first pass.
func ParseWeekly(text string, usual time.Duration, zone *time.Location) (Weekly, error) {
	w, err := parseWeekly(text, usual, zone)
	if err != nil {
		return Weekly{}, fmt.Errorf("cannot read the day and time %s: %w", quote(text), err)
	}
	return w, nil
}

func parseWeekly(text string, usual time.Duration, zone *time.Location) (w Weekly, err error) {
	if len(text) > MaxTextLength {
		return w, errTooLong
	}
	dayText, zoneText, start := tidy(text), "", clock{seconds: int64(usual / time.Second)}
	if m := weeklyPattern.FindStringSubmatch(dayText); m != nil {
		if dayText, zoneText = m[1], m[3]; dayText == "" && looksLikeDays(zoneText) {
			dayText, zoneText = zoneText, "" // "9am on Monday"
		}
		if start, err = parseClock(m[2]); err != nil {
			return w, err
		}
	}
	set, err := parseWeekdays(wordsOf(strings.ToLower(dayText)))
	day := slices.Index(set[:], everyWeek)
	switch {
	case err != nil || set.count() != 1 || day < 0:
		return w, errors.New("it must be one day of every week, and then a time; " + weeklyCure)
	case endPattern.MatchString(zoneText):
		return w, errors.New("it takes one time, without an end; " + weeklyCure)
	case start.seconds == secondsPerDay:
		return w, errLateStart
	}
	w = Weekly{time.Weekday(day), Window{days: monthly{months: allMonths, weekdays: set}, start: start.seconds, length: 1, elapsed: true}}
	w.window.zone, err = zoneOr(zoneText, zone)
	return w, err
}

// After is the first of its times that is later than t.
func (w Weekly) After(t time.Time) time.Time {
	next, _ := Timetable{Windows: Windows{w.window}}.NextAfterCurrent(t)
	return next
}

// Before is the last of its times that is earlier than t.
func (w Weekly) Before(t time.Time) time.Time {
	last := w.After(t.Add(-15 * day))
	for next := w.After(last); next.Before(t); next = w.After(next) {
		last = next
	}
	return last
}

// Zone is the one whose clocks it follows.
func (w Weekly) Zone() *time.Location { return w.window.zone }

// String is the same for all spellings.
func (w Weekly) String() string {
	at := strings.TrimSuffix(time.Unix(w.window.start, 0).UTC().Format(time.TimeOnly), ":00")
	return fmt.Sprintf("%.3s %s %s", w.day, at, w.window.zone)
}
