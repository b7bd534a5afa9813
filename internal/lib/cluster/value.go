package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
)

// SameValue compares JSON data. A number equals itself in any Go type, and a quantity or a duration equals its other spellings.
func SameValue(a, b any) bool { return same(a, b, false) }

// Reports is SameValue for what a controller has put into a status, which may be in other letter case or have a number as text.
func Reports(reported, value any) bool { return same(reported, value, true) }

func same(a, b any, loosely bool) bool {
	sameEntry := func(a, b any) bool { return same(a, b, loosely) }
	switch a := a.(type) {
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, sameEntry)
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, sameEntry)
	case string:
		if other, ok := b.(string); ok && a == other {
			return true
		}
	}
	_, aIsText := a.(string)
	_, bIsText := b.(string)
	x, y := TextOf(a), TextOf(b)
	return aIsText == bIsText && x == y || sameQuantity(x, y) || sameDuration(x, y) ||
		loosely && strings.EqualFold(strings.TrimSpace(x), strings.TrimSpace(y))
}

// sameDuration is for an operator in Go, which writes 1h back as 1h0m0s.
func sameDuration(a, b string) bool {
	x, errX := time.ParseDuration(a)
	y, errY := time.ParseDuration(b)
	return errX == nil && errY == nil && x == y && a != b && (a == x.String() || b == y.String())
}

// maxQuantity keeps an exponent of many digits from the parser, which would work on it for long.
const maxQuantity = 32

// sameQuantity needs a unit on one side, because 1.10 and 1.1 may be two versions.
func sameQuantity(a, b string) bool {
	hasUnit := func(s string) bool { return s != "" && unicode.IsLetter(rune(s[len(s)-1])) }
	if !hasUnit(a) && !hasUnit(b) || max(len(a), len(b)) > maxQuantity || strings.ContainsAny(strings.TrimRight(a, "Ei")+strings.TrimRight(b, "Ei"), "eE") {
		return false
	}
	// The parser takes a unit alone for zero.
	if !strings.ContainsFunc(a, unicode.IsDigit) || !strings.ContainsFunc(b, unicode.IsDigit) {
		return false
	}
	x, errX := resource.ParseQuantity(a)
	y, errY := resource.ParseQuantity(b)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

// TextOf is a string as it is, and any other value as JSON.
func TextOf(value any) string {
	if s, isText := value.(string); isText {
		return s
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}

// CountFields counts the entries of all maps and lists in a value.
func CountFields(value any) (count int) {
	switch value := value.(type) {
	case map[string]any:
		for _, each := range value {
			count += 1 + CountFields(each)
		}
	case []any:
		for _, each := range value {
			count += 1 + CountFields(each)
		}
	}
	return count
}
