package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// weekdays holds, for each weekday, a bit for each of its five places in a month
// and one for the last place.
type weekdays [7]uint8

const (
	lastOfMonth uint8 = 1 << 5
	everyWeek   uint8 = 1<<6 - 1
)

var (
	ordinals = map[string]uint8{
		"1st": 1, "2nd": 2, "3rd": 4, "4th": 8, "5th": 16, "last": lastOfMonth,
		"first": 1, "second": 2, "third": 4, "fourth": 8, "fifth": 16,
	}
	dayGroups = map[string]string{
		"daily": "sun-sat", "day": "sun-sat", "everyday": "sun-sat",
		"weekday": "mon-fri", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun",
	}
)

// has reports whether the set holds a weekday that falls on date in a month of length days.
func (d weekdays) has(name time.Weekday, date, length int) bool {
	return d[name]&(1<<((date-1)/7)) != 0 || d[name]&lastOfMonth != 0 && date+7 > length
}

// count returns how many days of the week the set names.
func (d weekdays) count() (n int) {
	for _, places := range d {
		if places != 0 {
			n++
		}
	}
	return n
}

// parseWeekdays reads lists and ranges of days. Ordinals hold for the days
// after them, up to the next ordinal.
func parseWeekdays(words []string) (weekdays, error) {
	var (
		set      weekdays
		places   = everyWeek
		previous string
	)
	for _, word := range words {
		switch place := ordinals[word]; {
		case isFiller(word):
			continue
		case word == "every":
			places = everyWeek
		case place != 0 && previous == "every":
			return weekdays{}, fmt.Errorf("%s may count weeks or days of the month; write it like every 2w from 2027-01-03, or 2nd,4th Sun", quote("every "+word))
		case place != 0 && ordinals[previous] != 0:
			places |= place
		case place != 0:
			places = place
		default:
			if err := set.add(word, places); err != nil {
				return weekdays{}, err
			}
		}
		previous = word
	}
	if ordinals[previous] != 0 || set == (weekdays{}) {
		return weekdays{}, errors.New("a day of the week is missing; write it like Mon-Fri or 1st,3rd Sun")
	}
	return set, nil
}

func (d *weekdays) add(word string, places uint8) error {
	// A group takes no ordinal: "last weekday" would mean the last Monday, the last Tuesday and so on.
	if group, ok := dayGroups[word]; ok && places == everyWeek {
		word = group
	}
	from, to, isRange := strings.Cut(word, "-")
	if !isRange {
		to = from
	}
	first, firstOK := weekday(from)
	last, lastOK := weekday(to)
	if !firstOK || !lastOK {
		return fmt.Errorf("%s is not a day of the week; write days like Mon-Fri or 1st,3rd Sun or day 15", quote(word))
	}
	if isRange && first == last {
		return fmt.Errorf("%s may be one day or all seven; write the day alone, or daily", quote(word))
	}
	for i := range (last-first+7)%7 + 1 {
		d[(first+i)%7] |= places
	}
	return nil
}

// weekday reads a lower-case name, its plural, or at least its first two letters.
func weekday(word string) (time.Weekday, bool) {
	word = strings.TrimSuffix(strings.TrimSuffix(word, "."), "s")
	for i, name := range [...]string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"} {
		if len(word) >= 2 && strings.HasPrefix(name, word) {
			return time.Weekday(i), true
		}
	}
	return 0, false
}

// namesWeekday reports whether a word starts with a day of the week or is a group of them.
func namesWeekday(word string) bool {
	from, _ := ends(word)
	_, ok := weekday(from)
	return ok || word != "day" && dayGroups[word] != ""
}
