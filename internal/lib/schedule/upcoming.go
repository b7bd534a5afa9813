package schedule

import (
	"regexp"
	"strings"
	"time"
)

var dayAndClock = regexp.MustCompile(`(?i)^(?:([a-z]+)\.?,? )??(?:at )?(` + clockSyntax + `(?: [^\d].*)?)$`)

// ParseUpcoming reads a time as ParseTime does, or one that counts from now: "in 2h", "22:00", "tomorrow 10pm" or "Sat 02:00".
// A bare time of day, or a weekday, is the next of its kind. The day is that of zone, which may be nil for UTC.
func ParseUpcoming(text string, now time.Time, zone *time.Location) (time.Time, error) {
	typed := tidy(text)
	parts := dayAndClock.FindStringSubmatch(typed)
	if parts == nil {
		if d, err := ParseDuration(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(typed), "in "), "+")); err == nil {
			return now.Add(d).UTC(), nil
		}
		return ParseTime(text, zone)
	}
	if zone == nil {
		zone = time.UTC
	}
	word := strings.ToLower(parts[1])
	named, isWeekday := weekday(word)
	year, month, today := now.In(zone).Date()
	// It begins with yesterday, because the text may name a zone that is behind.
	for ahead := -1; ahead <= 8; ahead++ {
		day := time.Date(year, month, today+ahead, 0, 0, 0, 0, time.UTC)
		exact := word == "today" && ahead == 0 || word == "tomorrow" && ahead == 1
		if exact || word == "" || isWeekday && day.Weekday() == named {
			if at, err := ParseTime(day.Format(time.DateOnly)+" "+parts[2], zone); err != nil || exact || at.After(now) {
				return at, err
			}
		}
	}
	return ParseTime(text, zone)
}
