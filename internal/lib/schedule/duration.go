package schedule

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A unit is a multiple of one that time.ParseDuration knows.
type unit struct {
	base  string
	times time.Duration
}

var units = func() map[string]unit {
	all := map[string]unit{}
	for names, u := range map[string]unit{
		"ns": {"ns", 1}, "us µs μs": {"us", 1}, "ms": {"ms", 1},
		"s sec secs second seconds": {"s", 1},
		"m min mins minute minutes": {"m", 1},
		"h hr hrs hour hours":       {"h", 1},
		"d day days":                {"h", 24},
		"w wk wks week weeks":       {"h", 7 * 24},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = u
		}
	}
	return all
}()

// ParseDuration reads a Go duration that may also have days (d, always 24
// hours) and weeks (w), such as 1w2d or 1.5d. It is never negative.
func ParseDuration(text string) (time.Duration, error) {
	d, err := parseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("cannot read the duration %s: %w", quote(text), err)
	}
	return d, nil
}

func parseDuration(text string) (time.Duration, error) {
	if len(text) > MaxTextLength {
		return 0, errTooLong
	}
	rest := strings.TrimPrefix(strings.ToLower(tidy(text)), "+")
	if rest == "0" {
		return 0, nil
	}
	if strings.HasPrefix(rest, "-") {
		return 0, errors.New("it is negative; write it like 30m")
	}
	const numeric = "0123456789."
	var total time.Duration
	for {
		after := strings.TrimLeft(rest, numeric)
		amount := rest[:len(rest)-len(after)]
		end := strings.IndexAny(after, numeric)
		if end < 0 {
			end = len(after)
		}
		u, known := units[strings.TrimSpace(after[:end])]
		if _, err := strconv.ParseFloat(amount, 64); err != nil || !known {
			return 0, errors.New("each number needs one of the units s, m, h, d and w, as in 30m, 1h30m or 7d")
		}
		d, err := time.ParseDuration(amount + u.base)
		if err != nil || d > (math.MaxInt64-total)/u.times {
			return 0, errors.New("it is longer than 292 years")
		}
		total += d * u.times
		if rest = after[end:]; rest == "" {
			return total, nil
		}
	}
}

// FormatDuration writes d without its empty units: 7d, 1h30m, 45s.
func FormatDuration(d time.Duration) string {
	if d < 0 {
		return "-" + FormatDuration(-max(d, -math.MaxInt64))
	}
	text := ""
	for i, size := range [...]time.Duration{day, time.Hour, time.Minute} {
		if d >= size {
			text += strconv.FormatInt(int64(d/size), 10) + "dhm"[i:i+1]
			d %= size
		}
	}
	if d > 0 || text == "" {
		text += d.String()
	}
	return text
}
