package schedule

import (
	"fmt"
	"strings"
)

// clockSyntax matches a time of day: 22:00, 2:00:30, 22.00, 10pm, 10:30 pm.
const clockSyntax = `(?:\d\d?[:.]\d\d(?::\d\d)?(?: ?[ap]m\b)?|\d\d? ?[ap]m\b)`

// A clock is a time of day, up to and including 24:00.
type clock struct {
	seconds    int64
	twelveHour bool
}

// parseClock reads text that matched clockSyntax.
func parseClock(text string) (clock, error) {
	lower := strings.ToLower(text)
	digits := strings.TrimRight(lower, " apm")
	var parts [3]int
	for i, part := range strings.FieldsFunc(digits, func(r rune) bool { return r == ':' || r == '.' }) {
		parts[i] = number(part)
	}
	c := clock{twelveHour: digits != lower}
	hour, valid := parts[0], parts[1] < 60 && parts[2] < 60
	if c.twelveHour {
		valid = valid && hour >= 1 && hour <= 12
		if hour %= 12; strings.HasSuffix(lower, "pm") {
			hour += 12
		}
	}
	c.seconds = int64(hour*3600 + parts[1]*60 + parts[2])
	if !valid || c.seconds > secondsPerDay {
		return clock{}, fmt.Errorf("%s is not a time of day; write it like 22:00", quote(text))
	}
	return c, nil
}

// couldBeEitherHalf reports whether an am or pm may have been left out.
func (c clock) couldBeEitherHalf() bool {
	return !c.twelveHour && c.seconds >= 3600 && c.seconds < 13*3600
}

// halfIsMissing reports whether one clock has am or pm and the other needs it.
func halfIsMissing(a, b clock) bool {
	return a.twelveHour && b.couldBeEitherHalf() || b.twelveHour && a.couldBeEitherHalf()
}
