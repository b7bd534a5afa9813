package schedule

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
)

// dates holds bit n for the nth day of a month, and bit 0 for its last day.
type dates uint32

const (
	lastDate dates = 1

	datesCure = "write it like day 15 or day 1-7,15 or last day"
)

var (
	datePattern = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?$`)
	ordinalDate = regexp.MustCompile(`^\d\d?(?:st|nd|rd|th)\b`)
	countOfDays = regexp.MustCompile(`\b(?:first|1st|last) \d\d?\b|\d days\b`)
	nextToLast  = regexp.MustCompile(`(?:\d(?:st|nd|rd|th)|second|third|fourth|fifth)[ -](?:to[ -])?(?:the )?last`)
)

func (d dates) has(date, length int) bool {
	return d&(1<<date) != 0 || d&lastDate != 0 && date == length
}

// fit reports whether a month of length days has one of the dates.
func (d dates) fit(length int) bool { return bits.TrailingZeros32(uint32(d)) <= length }

// namesDates reports whether words that are no weekdays were meant as dates.
func namesDates(words []string) bool {
	if slices.ContainsFunc(words, namesWeekday) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool { return word == "day" || word[0] >= '0' && word[0] <= '9' })
}

// refuseCounting catches phrases whose words would read as a list of other dates than were meant.
func refuseCounting(text string) error {
	switch {
	case nextToLast.MatchString(text):
		return errors.New("it may mean two days or count back from the last; write it like day 2,last or last day-1d")
	case countOfDays.MatchString(text):
		return errors.New("it counts days instead of naming them; " + datesCure)
	}
	return nil
}

// parseDates reads lists and ranges of days of the month. Bare numbers need the
// word "day" or a month beside them, because cron numbers its weekdays.
func parseDates(words []string, besideMonth bool) (dates, error) {
	var set dates
	marked := besideMonth
	for _, word := range words {
		switch {
		case isFiller(word):
		case word == "day" || word == "days":
			marked = true
		case word == "last":
			set |= lastDate
		case word == "every":
			return 0, errors.New(`"every" may count days or name a date; write it like every 2d from 2027-01-03, or day 2`)
		default:
			from, to := ends(word)
			first, last := dateNamed(from), dateNamed(to)
			if first < 1 || last < first || last > 31 {
				return 0, fmt.Errorf("%s is not a day of the month from 1 to 31, or a rising range of them; %s", quote(word), datesCure)
			}
			for date := first; date <= last; date++ {
				set |= 1 << date
			}
			marked = marked || ordinalDate.MatchString(to)
		}
	}
	switch {
	case set == 0:
		return 0, errors.New("a day of the month is missing; " + datesCure)
	case !marked:
		return 0, errors.New("a bare number may be a day of the week or of the month; write it like Mon-Fri or day 1-5")
	}
	return set, nil
}

// dateNamed reads 15, 15th or an ordinal up to "fifth"; anything else is zero.
func dateNamed(word string) int {
	if m := datePattern.FindStringSubmatch(word); m != nil {
		return number(m[1])
	}
	return bits.Len8(ordinals[word] &^ lastOfMonth)
}
