package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// months holds a bit for each month, from January up.
type months uint16

const allMonths months = 1<<12 - 1

// has counts months after December into the following years.
func (s months) has(m time.Month) bool { return s&(1<<((m-1)%12)) != 0 }

// longest returns the most days that one of the months can have.
func (s months) longest() (length int) {
	const leapYear = 2000
	for m := time.January; m <= time.December; m++ {
		if s.has(m) {
			length = max(length, time.Date(leapYear, m+1, 0, 0, 0, 0, 0, time.UTC).Day())
		}
	}
	return length
}

// cutMonths takes the months from before or after the days. Without any it
// returns all months, and months on their own stand for each of their days.
func cutMonths(words []string) (months, []string, error) {
	if !slices.ContainsFunc(words, namesMonth) {
		return allMonths, words, nil
	}
	words = slices.DeleteFunc(words, func(word string) bool { return isFiller(word) || word == "of" || word == "in" })
	rest := slices.DeleteFunc(slices.Clone(words), namesMonth)
	count := len(words) - len(rest)
	names := words[:count]
	if !namesMonth(words[0]) {
		names = words[len(rest):]
	}
	var set months
	for _, word := range names {
		if !namesMonth(word) {
			return 0, nil, errors.New("its months must be in one list; write it like Jan,Jul 1st Sun, or as several windows")
		}
		from, to := ends(word)
		first, last := monthNamed(from), monthNamed(to)
		if last == 0 || first == last && from != word {
			return 0, nil, fmt.Errorf("%s is not a range of months; write it like Nov-Feb 1st Sun", quote(word))
		}
		for i := range (last-first+12)%12 + 1 {
			set |= 1 << ((first - 1 + i) % 12)
		}
	}
	if len(rest) == 0 {
		rest = []string{"daily"}
	}
	return set, rest, nil
}

func namesMonth(word string) bool {
	from, _ := ends(word)
	return monthNamed(from) != 0
}

// monthNamed is month without numbers, which in a window are dates.
func monthNamed(word string) time.Month {
	if word = strings.TrimSuffix(word, "."); len(word) < 3 {
		return 0
	}
	return month(word)
}
