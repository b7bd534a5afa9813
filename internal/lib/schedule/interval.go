package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	// MaxInterval is the longest step of "every INTERVAL from DATE".
	MaxInterval = 366 * day

	intervalCure = `write it like "every 2w from 2027-01-03 02:00+4h"`
)

var (
	intervalHint    = regexp.MustCompile(`\bevery (?:[\d.]+ ?[dwm]|other\b|week\b|.*\b(?:from|starting|since)\b)`)
	intervalPattern = regexp.MustCompile(`^every (.+?),? (?:from|since|starting(?: on| from)?) (?:the )?(.+?)[,:]?(?: at)?$`)
	intervalCounts  = strings.NewReplacer("other ", "2", "second ", "2", "2nd ", "2", "two ", "2", "three ", "3", "four ", "4")
)

// An interval is a first day and each day that lies whole steps after it.
type interval struct{ first, step int64 }

func (i interval) next(n int64) int64 {
	return i.first + (max(n-i.first, 0)+i.step-1)/i.step*i.step
}

// parseInterval reads "every INTERVAL from DATE", in lower case.
func parseInterval(text string) (interval, error) {
	m := intervalPattern.FindStringSubmatch(text)
	if m == nil {
		return interval{}, errors.New("an interval needs a date to count from, and takes no months or weekdays; " + intervalCure)
	}
	amount := intervalCounts.Replace(m[1])
	if _, bare := units[amount]; bare {
		amount = "1" + amount
	}
	step, err := parseDuration(amount)
	if err != nil || step < day || step > MaxInterval || step%day != 0 {
		return interval{}, fmt.Errorf("an interval is whole days or weeks, from 1d to %s; %s", FormatDuration(MaxInterval), intervalCure)
	}
	first, rest, err := cutDate(m[2])
	if errors.Is(err, errNoDate) || rest != "" {
		return interval{}, errors.New("an interval counts from a full date, and the times follow that; " + intervalCure)
	}
	if err != nil {
		return interval{}, fmt.Errorf("its first date: %w", err)
	}
	return interval{first: first.Unix() / secondsPerDay, step: int64(step / day)}, nil
}
