package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// days holds, for each weekday, a bit for each of its five places in a month
// and one for the last place.
type days [7]uint8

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
	dayRanges = strings.NewReplacer(" - ", "-", " -", "-", "- ", "-", " to ", "-", "..", "-", ",", " ", "&", " ", ":", " ")
)

// has reports whether the set holds a day, counted from 1 January 1970.
func (d days) has(n int64) bool {
	places := d[(n%7+7+int64(time.Thursday))%7]
	if places == 0 || places == everyWeek {
		return places != 0
	}
	dayOfMonth := func(n int64) int { return time.Unix(n*secondsPerDay, 0).UTC().Day() }
	return places&(1<<((dayOfMonth(n)-1)/7)) != 0 || places&lastOfMonth != 0 && dayOfMonth(n+7) <= 7
}

// parseDays reads lists and ranges of days. Ordinals hold for the days after
// them, up to the next ordinal.
func parseDays(text string) (days, error) {
	if text == "" {
		text = "daily"
	}
	var (
		set      days
		places   = everyWeek
		previous string
	)
	for word := range strings.FieldsSeq(dayRanges.Replace(strings.ToLower(text))) {
		switch place := ordinals[word]; {
		case word == "and" || word == "on" || word == "the":
			continue
		case word == "every":
			places = everyWeek
		case place != 0 && previous == "every":
			return days{}, fmt.Errorf("%s may count weeks or days of the month; for the latter write it like 2nd,4th Sun", quote("every "+word))
		case place != 0 && ordinals[previous] != 0:
			places |= place
		case place != 0:
			places = place
		default:
			if err := set.add(word, places); err != nil {
				return days{}, err
			}
		}
		previous = word
	}
	if ordinals[previous] != 0 || set == (days{}) {
		return days{}, errors.New("a day of the week is missing; write it like Mon-Fri or 1st,3rd Sun")
	}
	return set, nil
}

func (d *days) add(word string, places uint8) error {
	// A group takes no ordinal: "last day" would mean the last Monday, the last Tuesday and so on.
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
		return fmt.Errorf("%s is not a day of the week; write days like Sat,Sun or Mon-Fri or 1st,3rd Sun", quote(word))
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
