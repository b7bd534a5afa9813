package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	secondsPerWeek = 7 * secondsPerDay

	awsCure = `write it like "sat:23:30-sun:00:30"`
	// awsEnd matches a day, what separates it from its time, and that time.
	awsEnd = `([a-z]+\.?)( ?: ?| )(` + clockSyntax + `)`
)

var awsPattern = regexp.MustCompile(`(?i)^` + awsEnd + `(?: ?- ?| to )` + awsEnd + ` ?([^\d:].*)?$`)

// parseAWS reads the groups of awsPattern: a weekly window with a day at each end.
func parseAWS(m []string, zone *time.Location) (w Window, err error) {
	first, start, err := parseAWSEnd(m[1], m[3])
	if err != nil {
		return w, err
	}
	last, end, err := parseAWSEnd(m[4], m[6])
	if err != nil {
		return w, err
	}
	zoneText := m[7]
	colons := strings.Contains(m[2], ":") && strings.Contains(m[5], ":")
	w.start = start.seconds
	w.length = (int64(last-first)*secondsPerDay + end.seconds - start.seconds + secondsPerWeek) % secondsPerWeek
	switch {
	case secondWindowPattern.MatchString(zoneText) || strings.HasPrefix(zoneText, ","):
		return w, errSeparator
	case w.start == secondsPerDay:
		return w, errLateStart
	case halfIsMissing(start, end):
		return w, errHalfOfDay
	case w.length == 0:
		return w, errors.New("the same start and end may mean no time or a whole week; " + awsCure)
	case !colons && zoneText == "" && zone != nil && zone != time.UTC:
		return w, errors.New(`it may be in UTC, as on AWS, or in the policy's zone; name the zone, as in "Sat 23:30-Sun 00:30 UTC"`)
	}
	weekly := monthly{months: allMonths}
	weekly.weekdays[first] = everyWeek
	w.days = weekly
	w.zone, err = zoneOr(zoneText, time.UTC)
	return w, err
}

func parseAWSEnd(dayText, clockText string) (time.Weekday, clock, error) {
	name, ok := weekday(strings.ToLower(dayText))
	if !ok {
		return 0, clock{}, fmt.Errorf("%s is not a day of the week; %s", quote(dayText), awsCure)
	}
	c, err := parseClock(clockText)
	return name, c, err
}
