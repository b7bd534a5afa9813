// Package text makes other people's text fit for a message.
package text

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Lengths in characters.
const (
	MaxQuoted  = 200
	MaxMessage = 1000
)

// Clip puts s on one line of at most limit characters, without control characters.
func Clip(s string, limit int) string {
	count := 0
	for i := range s {
		if count == limit {
			return Clip(s[:i], limit) + "…"
		}
		count++
	}
	return blank(s, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Undirected puts a space in place of each character that changes the direction of text, and so can make it pass for something else.
// Every output goes through it. It is safe for a whole document of JSON or HTML.
func Undirected(s string) string { return blank(s, unicode.Bidi_Control) }

func blank(s string, unwanted ...*unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if printableASCII := ' ' <= r && r <= '~'; !printableASCII && unicode.In(r, unwanted...) {
			return ' '
		}
		return r
	}, s)
}

// Quote clips s and puts it in quotes.
func Quote(s string) string { return strconv.Quote(Clip(s, MaxQuoted)) }

// QuoteBytes quotes at most so many bytes of s. Unlike Quote it shows control characters, which may be what a parser objects to.
func QuoteBytes(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return strconv.Quote(s)
}

// Count is "1 instance" or "2 instances".
func Count[N ~int | ~int32](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(int(n)) + " " + noun
}

// OneOf finds the choice that s spells, whatever its case and the spaces around it.
func OneOf[T ~string](s string, choices ...T) (T, bool) {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(s), string(choice)) {
			return choice, true
		}
	}
	return "", false
}

// Join lists values with commas.
func Join[T ~string](values []T) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = string(v)
	}
	return strings.Join(parts, ", ")
}

// Time formats a time for a message.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339) }
