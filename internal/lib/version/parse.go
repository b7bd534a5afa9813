package version

import (
	"errors"
	"fmt"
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

// A stage is how far a prerelease is from its release.
type stage int8

const (
	development stage = iota - 6
	alpha
	beta
	milestone
	preview
	candidate
	released
)

var stages = map[string]stage{
	"dev": development, "devel": development, "snapshot": development, "nightly": development,
	"canary": development, "next": development, "unstable": development, "experimental": development,
	"alpha": alpha, "a": alpha, "beta": beta, "b": beta, "milestone": milestone, "m": milestone,
	"ea": preview, "pre": preview, "preview": preview, "prerelease": preview, "rc": candidate, "cr": candidate,
}

var (
	errNoNumber  = errors.New("it does not start with a number; write it like 7.2.10 or 16.4-alpine")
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
	text := strings.TrimPrefix(tidy(v.text), "v")
	var buffer [64]byte
	family, suffix := buffer[:0], text
	for {
		digits, rest := cutWhile(suffix, isDigit)
		if digits == "" {
			return errNoNumber
		}
		n, err := strconv.ParseUint(digits, 10, 63)
		if err != nil || v.parts == MaxParts {
			return errTooLarge
		}
		if v.parts == 0 && n >= 1970 && n < 2200 {
			family = append(family, "year"...)
		} else {
			family = append(family, shape(digits)...)
		}
		v.numbers[v.parts], suffix = n, rest
		v.parts++
		if len(rest) < 2 || rest[0] != '.' || !isDigit(rest[1]) {
			break
		}
		family, suffix = append(family, '.'), rest[1:]
	}
	v.numeric = text[:len(text)-len(suffix)]
	if suffix == ".x" || strings.HasPrefix(suffix, ".x.") || strings.HasPrefix(suffix, ".*") {
		return errRange
	}
	if !wellFormed(suffix) {
		return errCharacter
	}
	suffix, v.build, _ = strings.Cut(suffix, "+")
	v.readSuffix(suffix)
	v.family = string(append(family, v.variant...))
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

// readSuffix sorts the hyphenated segments after the numbers into prerelease,
// rebuild number and variant.
func (v *Version) readSuffix(suffix string) {
	first := true
	for segment := range strings.SplitSeq(suffix, "-") {
		attached := first
		first = false
		// A tag cannot hold +, so Helm writes build metadata after _. Elsewhere
		// (linux_arm64, 1.2.3_alpine) that character is part of a variant.
		if head, build, ok := strings.Cut(segment, "_"); ok && v.parts == 3 && strings.ContainsAny(build, "0123456789") {
			if s, _ := stageOf(head, attached); attached && head == "" || s != released {
				segment, v.build = head, build+v.build
			}
		}
		if segment = strings.TrimLeft(segment, separators); segment == "" {
			continue
		}
		switch s, pre := stageOf(segment, attached); {
		case s != released && v.stage == released:
			v.stage, v.pre = s, pre
		case s != released, v.stage != released && v.variant == "" && isNumber(segment):
			v.pre += "." + segment
		case v.rebuild == "" && segment[0] == 'r' && isNumber(segment[1:]):
			v.rebuild = segment[1:]
		case v.rebuild == "" && v.variant == "" && isNumber(segment):
			// 16.4-2 is a rebuild to image makers and a prerelease to semver. In
			// a family of its own, it is safe under both readings.
			v.rebuild, v.variant = segment, "-#"+shape(segment)
		default:
			v.variant += "-" + segment
		}
	}
}

// stageOf reads a segment such as rc, rc6 or beta.2, and returns its stage and
// what follows the name.
func stageOf(segment string, attached bool) (stage, string) {
	name, pre := cutWhile(segment, isLetter)
	s, known := stages[name]
	digits, rest := cutWhile(pre, isDigit)
	switch {
	case !known:
		return released, ""
	// One letter is too easily something else: 1.1.1a, 8-b08, a commit hash.
	case len(name) == 1 && (digits == "" || rest != "" || !attached && s != milestone):
		return released, ""
	}
	return s, pre
}
