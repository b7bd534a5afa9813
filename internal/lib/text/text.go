// Package text makes other people's text fit for a message.
package text

import (
	"regexp"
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
	return strings.Map(func(r rune) rune {
		// Line separators and changes of direction can make text pass for something else.
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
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

var secrets = regexp.MustCompile(`(://)[^/\s@]+@|(\?)[^\s"']+=[^\s"']*|` +
	`(?i)((?:password|passwd|token|(?:api|access|secret)[_-]?key)\w*"?\s*[=:]\s*|secret\w*=|bearer\s+)(?:"[^"]*"|'[^']*'|\S+)`)

// Redact clips a controller's words. It drops the user, password and query of any URL in them, and values that are named as secrets.
// What is too long loses its middle, because an error has its cause at its end.
func Redact(s string) string {
	const head = MaxQuoted * 2 / 5
	words := []rune(withoutSecrets(s))
	if len(words) <= MaxQuoted {
		return string(words)
	}
	return string(words[:head]) + "…" + string(words[len(words)-(MaxQuoted-head-1):])
}

// Scrub is Redact at a whole message's length.
func Scrub(s string) string { return Clip(withoutSecrets(s), MaxMessage) }

// withoutSecrets must see the whole text: a URL that is cut before its @ no longer looks as if it had a password.
func withoutSecrets(s string) string {
	return secrets.ReplaceAllString(Clip(s, len(s)), "${1}${2}${3}…")
}

// Time formats a time for a message.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339) }
