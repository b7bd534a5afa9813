package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const timeCure = `write it like "2027-01-05T22:00:00Z" or "2027-01-05 22:00 Europe/Zurich"`

var errNoDate = errors.New("it does not start with a full date; " + timeCure)

// dateForms name their groups y, m and d, or a and b where only the values can
// tell the day from the month. The last group is whatever follows the date.
var dateForms = func() (forms []*regexp.Regexp) {
	for _, form := range []string{
		`(?P<y>\d{4})[-/.](?P<m>\d\d?|[a-z]{3,9})[-/.](?P<d>\d\d?)`,
		`(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)`,
		`(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<y>\d{4})`,
		`(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?P<m>[a-z]{3,9})\.?,?[ /-]?(?P<y>\d{4}|\d\d)`,
		`(?P<m>[a-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?(?:, ?| )(?P<y>\d{4})`,
	} {
		forms = append(forms, regexp.MustCompile(`(?i)^(?:(?P<weekday>[a-z]{2,9})\.?(?:, ?| ))?`+form+`([ ,tz].*)?$`))
	}
	return forms
}()

var timeOfDayPattern = regexp.MustCompile(`(?i)^(?:t|, ?| )(?:at )?(` + clockSyntax + `)(?:[.,](\d{1,9}))? ?([^\d:.,].*)?$`)

// A moment is a date or a time as it was typed.
type moment struct {
	wall     int64 // seconds since 1970 on the zone's clocks
	nanos    int64
	dateOnly bool
	zone     *time.Location
}

func (m moment) time() time.Time { return time.Unix(instant(m.wall, m.zone), m.nanos).UTC() }

// ParseTime reads a date with a time of day: RFC 3339, RFC 822, RFC 1123 or
// "2027-01-05 22:00 Europe/Zurich". One without a zone is in zone, or in UTC if
// that is nil. A skipped time is the end of the gap, and a repeated time is its
// first pass. The result is in UTC.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	m, err := parseMoment(text, zone)
	if err == nil && m.dateOnly {
		err = errors.New("it needs a time of day; " + timeCure)
	}
	return finish(text, m, err)
}

// ParseInstant reads a time as ParseTime does, or a date, meaning its start.
func ParseInstant(text string, zone *time.Location) (time.Time, error) {
	m, err := parseMoment(text, zone)
	return finish(text, m, err)
}

// ParseUntil reads a time as ParseTime does, or a date, meaning the midnight
// that ends it.
func ParseUntil(text string, zone *time.Location) (time.Time, error) {
	m, err := parseMoment(text, zone)
	if m.dateOnly {
		m.wall += secondsPerDay
	}
	return finish(text, m, err)
}

func finish(text string, m moment, err error) (time.Time, error) {
	if err != nil {
		return time.Time{}, fmt.Errorf("cannot read the time %s: %w", quote(text), err)
	}
	// "Until 9999-12-31" means for ever, but RFC 3339 cannot store the midnight after it.
	if last := time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC); m.time().After(last) {
		return last, nil
	}
	return m.time(), nil
}

func parseMoment(text string, zone *time.Location) (moment, error) {
	if len(text) > MaxTextLength {
		return moment{}, errTooLong
	}
	date, rest, err := cutDate(tidy(text))
	if err != nil {
		return moment{}, err
	}
	m := moment{wall: date.Unix(), dateOnly: true}
	if g := timeOfDayPattern.FindStringSubmatch(rest); g != nil && (g[2] == "" || strings.Count(g[1], ":") == 2) {
		c, err := parseClock(g[1])
		if err != nil {
			return moment{}, err
		}
		m = moment{wall: m.wall + c.seconds, nanos: int64(number((g[2] + "000000000")[:9]))}
		rest = g[3]
	} else if after := strings.TrimLeft(rest, " ,tT"); after != "" && strings.ContainsAny(after[:1], "0123456789+-") {
		return moment{}, errors.New("its time of day is unreadable; " + timeCure)
	}
	m.zone, err = zoneOr(strings.TrimSpace(rest), zone)
	return m, err
}

// cutDate returns the date at the start of text, as midnight UTC, and the rest.
func cutDate(text string) (time.Time, string, error) {
	for _, form := range dateForms {
		if groups := form.FindStringSubmatch(text); groups != nil {
			date, err := dateOf(func(name string) string {
				if i := form.SubexpIndex(name); i >= 0 {
					return strings.ToLower(groups[i])
				}
				return ""
			})
			return date, groups[len(groups)-1], err
		}
	}
	return time.Time{}, "", errNoDate
}

func dateOf(group func(name string) string) (time.Time, error) {
	y, m, d := number(group("y")), month(group("m")), number(group("d"))
	if len(group("y")) == 2 {
		y += 2000
	}
	if group("a") != "" {
		a, b := number(group("a")), number(group("b"))
		if a != b && a <= 12 && b <= 12 {
			return time.Time{}, errors.New("it is ambiguous which number is the day and which the month; write the year first, as in 2027-01-05")
		}
		m, d = time.Month(min(a, b)), max(a, b)
	}
	date := time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	if date.Month() != m || date.Day() != d {
		return time.Time{}, errors.New("there is no such date; write year, month and day, as in 2027-01-05")
	}
	if y < 1970 {
		return time.Time{}, errors.New("it is before 1970; check the year")
	}
	if name := group("weekday"); name != "" {
		if named, ok := weekday(name); !ok || named != date.Weekday() {
			return time.Time{}, fmt.Errorf("%s is a %s, not %s; correct one of them", date.Format(time.DateOnly), date.Weekday(), quote(name))
		}
	}
	return date, nil
}

// month reads a number, or the start of a lower-case name; anything else is zero.
func month(text string) time.Month {
	if len(text) <= 2 {
		return time.Month(number(text))
	}
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), text) {
			return m
		}
	}
	return 0
}
