package version

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	// MaxLength is the most bytes in a version, as in an image tag.
	MaxLength = 128
	// MaxParts is the most numbers in a version.
	MaxParts = 6

	separators = "-._"
	maxQuoted  = 64
)

var (
	errNoNumber  = errors.New("it does not start with a number, or with a word and a number; write it like 7.2.10 or 16.4-alpine")
	errCharacter = errors.New("it may hold only letters and digits, joined by . - _ or +, as in 16.4-alpine")
	errRange     = errors.New("it is a range; name one version, such as 7.2.10")
	errTooLong   = fmt.Errorf("it is longer than %d bytes", MaxLength)
	errTooLarge  = fmt.Errorf("it has more than %d numbers, or one that is too large", MaxParts)
)

// A parseError is formatted only when it is read: registries list thousands of
// tags that are not versions.
type parseError struct {
	text  string
	cause error
}

func (e *parseError) Error() string {
	return fmt.Sprintf("cannot read the version %s: %v", quote(e.text), e.cause)
}

func quote(s string) string { return text.QuoteBytes(s, maxQuoted) }

var typography = strings.NewReplacer("–", "-", "—", "-", "‑", "-", "−", "-", "≥", ">=", "≤", "<=")

func tidy(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		text = typography.Replace(text)
	}
	return strings.ToLower(strings.TrimSpace(text))
}

// Parse reads a version. Letter case and surrounding space do not change its meaning.
func Parse(text string) (Version, error) {
	v := Version{text: text}
	if err := v.read(); err != nil {
		return Version{}, &parseError{text, err}
	}
	return v, nil
}

func (v *Version) read() error {
	if len(v.text) > MaxLength {
		return errTooLong
	}
	text := tidy(v.text)
	if !wellFormed(text) {
		if strings.HasSuffix(text, ".*") {
			return errRange
		} else if text != "" && isDigit(text[0]) {
			return errCharacter
		}
		return errNoNumber
	}
	var attached bool
	v.prefix, text, attached = cutPrefix(text)
	suffix, shapes, err := v.readNumbers(text)
	switch {
	case err != nil:
		return err
	// alpine3.19 and pg16 name a base or a runtime, where go1.22.1 is a version.
	case attached && v.parts < 3, namesCommit[strings.TrimRight(v.prefix, separators)]:
		return errNoNumber
	case suffix == ".x" || strings.HasPrefix(suffix, ".x."):
		return errRange
	}
	shapes = v.readSuffix(suffix, shapes)
	v.family = v.prefix + shapes + v.variant
	return nil
}

var namesCommit = map[string]bool{"sha": true, "sha256": true, "git": true, "commit": true}

// baseFirst finds the version after a base, as in debian-12-7.2.4.
var baseFirst = regexp.MustCompile(`^([a-z][a-z_-]*[-_]\d+-)v?(\d+\.\d+\.\d+.*)$`)

// cutPrefix splits off the text before the numbers, without a v. The numbers begin with the first word that starts with
// a digit. If there is none, they are attached to the prefix.
func cutPrefix(text string) (prefix, rest string, attached bool) {
	if text != "" && isLetter(text[0]) {
		if match := baseFirst.FindStringSubmatch(text); match != nil {
			return match[1], match[2], false
		}
	}
	for i := range len(text) {
		startsWord := i == 0 || strings.IndexByte(separators, text[i-1]) >= 0 && (i < 2 || text[i-1] != '.' || !isDigit(text[i-2]))
		if rest := strings.TrimPrefix(text[i:], "v"); startsWord && rest != "" && isDigit(rest[0]) && (i == 0 || isLetter(text[0])) {
			return text[:i], rest, false
		}
	}
	prefix, rest = cutWhile(text, func(c byte) bool { return !isDigit(c) })
	return prefix, rest, true
}

var timestamp = regexp.MustCompile(`^(?:19|20)\d\d-[01]\d-[0-3]\d(?:t\d\d-\d\d-\d\dz?)?\b`)

// readNumbers reads numbers that are joined by dots or by underscores, or a date. Shapes reads like x.x.x.
func (v *Version) readNumbers(text string) (suffix, shapes string, err error) {
	first, rest := cutWhile(text, isDigit)
	joiner, numbers := byte('.'), text
	switch {
	case len(first) == 4 && timestamp.MatchString(text):
		stamp := timestamp.FindString(text)
		joiner, numbers, suffix = '-', strings.Replace(strings.TrimSuffix(stamp, "z"), "t", "-", 1), text[len(stamp):]
	case len(rest) > 1 && rest[0] == '_' && isDigit(rest[1]):
		joiner = '_'
	}
	var buffer [64]byte
	family := buffer[:0]
	for rest = numbers; ; rest = rest[1:] {
		var digits string
		if digits, rest = cutWhile(rest, isDigit); digits == "" {
			return "", "", errNoNumber
		}
		if err := v.addNumber(digits); err != nil {
			return "", "", err
		}
		if v.parts == 1 && isYear(v.numbers[0]) {
			family = append(family, year...)
		} else {
			family = append(family, shape(digits)...)
		}
		if len(rest) < 2 || rest[0] != joiner || !isDigit(rest[1]) {
			break
		}
		family = append(family, joiner)
	}
	v.numeric = strings.ReplaceAll(numbers[:len(numbers)-len(rest)], string(joiner), ".")
	return rest + suffix, string(family), nil
}

// year is the shape of a first number that is one. It keeps 2025.1 apart from 5.26.
const year = "year"

func isYear(n uint64) bool { return n >= 1970 && n < 2200 }

func (v *Version) addNumber(digits string) error {
	n, err := strconv.ParseUint(digits, 10, 63)
	if err != nil || v.parts == MaxParts {
		return errTooLarge
	}
	v.numbers[v.parts] = n
	v.parts++
	return nil
}

// shape keeps dates and timestamps, such as 20240101, apart from counted numbers.
func shape(digits string) string {
	if len(digits) >= len("yymmdd") {
		return strings.Repeat("d", len(digits))
	}
	return "x"
}

func wellFormed(suffix string) bool {
	for i := range len(suffix) {
		c := suffix[i]
		if !isDigit(c) && !isLetter(c) && (i == len(suffix)-1 || !strings.ContainsRune(separators+"+", rune(c))) {
			return false
		}
	}
	return true
}
