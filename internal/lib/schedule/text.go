// Package schedule reads durations, times, maintenance windows and freezes as
// people type them, and works out when a run may start. It never reads the clock.
package schedule

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	// MaxTextLength is the most bytes in one duration, time, zone or window.
	MaxTextLength = 256

	maxQuoted = 64
)

var errTooLong = fmt.Errorf("it is longer than %d bytes", MaxTextLength)

// tidy undoes what word processors and chat tools do to dashes and spaces.
func tidy(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r < unicode.MaxASCII:
			return r
		case r == '−' || unicode.Is(unicode.Pd, r):
			return '-'
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

// quote makes a user's text safe to put in a message.
func quote(s string) string { return text.QuoteBytes(s, maxQuoted) }

// number reads a few digits that a pattern has matched; none at all is zero.
func number(digits string) int {
	n := 0
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}
