package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// MaxOffsetDays is the furthest that an offset may move a day, either way.
const MaxOffsetDays = 31

var (
	dayRanges     = strings.NewReplacer(" - ", "-", " -", "-", "- ", "-", " to ", "-", "..", "-", ",", " ", "&", " ", ":", " ")
	offsetInDays  = regexp.MustCompile(`([a-z.\d]) ?([+-]) ?(\d{1,4}) ?(d|days?|w|wks?|weeks?)\b`)
	ofEveryMonth  = regexp.MustCompile(`\b(?:(?:of|in) (?:the |each |every )?month|(?:each|every) month|monthly)\b`)
	errOffsetBase = errors.New("an offset counts days from one weekday or from the last day; write it like 2nd Tue+2d or last day-1d")
)

// days are the days on which a window starts, counted from 1 January 1970.
type days interface {
	// next returns the first of them from day n on. There always is one.
	next(n int64) int64
}

// monthly days are weekdays or dates of some months, moved by an offset.
type monthly struct {
	months   months
	weekdays weekdays
	dates    dates
	offset   int64
}

// next looks only into the chosen months. The rarest day, a fifth weekday of
// February, is at most 40 of them away.
func (d monthly) next(n int64) int64 {
	year, m, date := time.Unix((n-d.offset)*secondsPerDay, 0).UTC().Date()
	for ; ; m, date = m+1, 1 {
		if !d.months.has(m) {
			continue
		}
		last := time.Date(year, m+1, 0, 0, 0, 0, 0, time.UTC)
		length, lastName := last.Day(), last.Weekday()
		for ; date <= length; date++ {
			left := length - date
			if name := (lastName + 7 - time.Weekday(left%7)) % 7; d.weekdays.has(name, date, length) || d.dates.has(date, length) {
				return last.Unix()/secondsPerDay - int64(left) + d.offset
			}
		}
	}
}

// parseDays reads "[MONTHS] [WEEKDAYS or DATES][OFFSET]" or "every INTERVAL from DATE".
func parseDays(text string) (days, error) {
	if text = strings.ToLower(text); intervalHint.MatchString(text) {
		return parseInterval(text)
	}
	return parseMonthly(text)
}

func parseMonthly(text string) (d monthly, err error) {
	if text == "" {
		text = "daily"
	}
	if d.offset, text, err = cutOffset(text); err != nil {
		return d, err
	}
	var words []string
	if d.months, words, err = cutMonths(wordsOf(ofEveryMonth.ReplaceAllString(text, " "))); err != nil {
		return d, err
	}
	// Weekdays come first, because "day" on its own means daily.
	d.weekdays, err = parseWeekdays(words)
	if err != nil && namesDates(words) {
		if err := refuseCounting(text); err != nil {
			return d, err
		}
		d.dates, err = parseDates(words, d.months != allMonths)
	}
	switch {
	case err != nil:
		return d, err
	case ofEveryMonth.MatchString(text) && slices.Contains(d.weekdays[:], everyWeek) && !slices.Contains(words, "every"):
		return d, errors.New("it does not say which one of the month; write it like 1st Sun or day 15")
	case d.offset != 0 && d.weekdays.count() != 1 && d.dates != lastDate:
		return d, errOffsetBase
	case d.dates != 0 && !d.dates.fit(d.months.longest()):
		// next would look for such a day for ever.
		return d, errors.New("that day never comes in those months; write it like Feb day 28 or Feb last day")
	}
	return d, nil
}

// cutOffset takes an offset such as +2d out of text, and returns it in days.
func cutOffset(text string) (offset int64, rest string, err error) {
	if m := offsetInDays.FindStringSubmatch(text); m != nil {
		offset = int64(number(m[3])) * int64(units[m[4]].times) / 24
		if offset > MaxOffsetDays {
			return 0, "", fmt.Errorf("an offset is at most %d days, as in 2nd Tue+2d", MaxOffsetDays)
		}
		if m[2] == "-" {
			offset = -offset
		}
		text = strings.Replace(text, m[0], m[1], 1)
	}
	if strings.Contains(text, "+") {
		return 0, "", errOffsetBase
	}
	return offset, text, nil
}

// looksLikeDays tells days from a zone, so that wrong days are refused as days.
func looksLikeDays(text string) bool {
	return slices.ContainsFunc(wordsOf(strings.ToLower(text)), func(word string) bool {
		return namesWeekday(word) || namesMonth(word) || word == "day" || word == "days" || word == "every" || ordinalDate.MatchString(word)
	})
}

func wordsOf(text string) []string { return strings.Fields(dayRanges.Replace(text)) }

func isFiller(word string) bool { return word == "and" || word == "on" || word == "the" }

// ends returns the ends of a range, or a single word twice.
func ends(word string) (from, to string) {
	if from, to, isRange := strings.Cut(word, "-"); isRange {
		return from, to
	}
	return word, word
}
