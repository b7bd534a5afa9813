package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	// MaxWindows is the most windows in one text.
	MaxWindows = 32
	// MaxWindowLength is the longest that one window may last.
	MaxWindowLength = 31 * day

	windowCure = `write it like "Mon-Thu 22:00-04:00" or "1st,3rd Sun 02:00+6h Europe/Zurich"`
)

var (
	windowPattern = regexp.MustCompile(`(?i)^(.*?) ?\b(` + clockSyntax + `) ?` +
		`(?:(?:-|to) ?(` + clockSyntax + `)|\+ ?((?:[\d.]+ ?[a-z]* ?)+)) ?(.*)$`)
	cronPattern = regexp.MustCompile(`(?i)^(?:@[a-z]+|(?:cron_)?tz=|(?:[\d*?/,-]+ ){2}(?:\S+ ){2}\S)`)
	// A second time of day where the zone belongs is a list with the wrong separator.
	secondWindowPattern = regexp.MustCompile(`\d:\d\d ?[-+] ?\d`)
)

var (
	errSeparator = errors.New(`separate windows with a semicolon, as in "Sat 02:00-04:00; Sun 03:00-05:00"`)
	errLateStart = errors.New("it cannot start at 24:00; start at 00:00 on the next day")
	errHalfOfDay = errors.New("only one of its times has am or pm; write it like 9pm-11pm or 21:00-23:00")
)

// A Window is a recurring span of time. It includes its start, excludes its end
// and belongs to the day on which it starts.
type Window struct {
	days    days
	start   int64 // seconds after midnight
	length  int64 // seconds
	elapsed bool  // the length is time that passes, not a distance on the clock face
	zone    *time.Location
}

// Windows is open whenever one of its windows is.
type Windows []Window

// ParseWindows reads one or more windows, separated by semicolons or line
// breaks. Each is "[DAYS] HH:MM-HH:MM [ZONE]" or "[DAYS] HH:MM+DURATION [ZONE]".
// One without a zone is in zone, or in UTC if that is nil. AWS's form,
// "DAY:HH:MM-DAY:HH:MM [ZONE]", is in UTC unless it names a zone.
func ParseWindows(text string, zone *time.Location) (Windows, error) {
	if len(text) > MaxWindows*MaxTextLength {
		return nil, fmt.Errorf("cannot read the windows %s: they are longer than %d bytes", quote(text), MaxWindows*MaxTextLength)
	}
	var windows Windows
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' || r == '\r' }) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		if len(windows) == MaxWindows {
			return nil, fmt.Errorf("cannot read the windows %s: there are more than %d", quote(text), MaxWindows)
		}
		w, err := parseWindow(part, zone)
		if err != nil {
			return nil, fmt.Errorf("cannot read the window %s: %w", quote(part), err)
		}
		windows = append(windows, w)
	}
	if len(windows) == 0 {
		return nil, errors.New("cannot read the window: it is empty; " + windowCure)
	}
	return windows, nil
}

func parseWindow(text string, zone *time.Location) (w Window, err error) {
	if len(text) > MaxTextLength {
		return w, errTooLong
	}
	text = tidy(text)
	if m := awsPattern.FindStringSubmatch(text); m != nil {
		return parseAWS(m, zone)
	}
	m := windowPattern.FindStringSubmatch(text)
	switch {
	case m == nil && cronPattern.MatchString(text):
		return w, errors.New("a cron line has no end; " + windowCure)
	case m == nil:
		return w, errors.New("it needs a start, and an end or a duration; " + windowCure)
	case secondWindowPattern.MatchString(m[5]):
		return w, errSeparator
	}
	dayText, zoneText := m[1], m[5]
	if dayText == "" && looksLikeDays(zoneText) {
		dayText, zoneText = zoneText, "" // "22:00-04:00 Mon-Fri"
	}
	if w.days, err = parseDays(dayText); err != nil {
		return w, err
	}
	start, err := parseClock(m[2])
	if err != nil {
		return w, err
	}
	if w.start = start.seconds; w.start == secondsPerDay {
		return w, errLateStart
	}
	if w.elapsed = m[3] == ""; w.elapsed {
		w.length, err = lengthOf(m[4])
	} else {
		w.length, err = lengthUntil(start, m[3])
	}
	if err != nil {
		return w, err
	}
	w.zone, err = zoneOr(zoneText, zone)
	return w, err
}

func lengthOf(duration string) (int64, error) {
	d, err := parseDuration(duration)
	if err == nil && (d < time.Second || d > MaxWindowLength) {
		err = fmt.Errorf("it must last from 1s to %s, as in 02:00+6h", FormatDuration(MaxWindowLength))
	}
	return int64(d / time.Second), err
}

func lengthUntil(start clock, until string) (int64, error) {
	end, err := parseClock(until)
	switch {
	case err != nil:
		return 0, err
	case halfIsMissing(start, end):
		return 0, errHalfOfDay
	case end.seconds == start.seconds:
		return 0, errors.New("the same start and end may mean no time or a whole day; for a day write 00:00-24:00 or 02:00+24h")
	case end.seconds < start.seconds:
		return end.seconds + secondsPerDay - start.seconds, nil
	}
	return end.seconds - start.seconds, nil
}

// on returns the Unix times of the occurrence on a day, counted from 1970.
func (w *Window) on(n int64) (start, end int64) {
	wall := n*secondsPerDay + w.start
	start = instant(wall, w.zone)
	if !w.elapsed {
		// If a clock change skips the whole window, the window still lasts its usual length.
		if end = instant(wall+w.length, w.zone); end > start {
			return start, end
		}
	}
	return start, start + w.length
}
