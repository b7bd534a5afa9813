package files

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A Decimal is an unquoted number with a fraction, as it was typed. Only the
// caller knows whether 16.10 is a quantity or a version.
type Decimal string

// MarshalJSON writes d as a number.
func (d Decimal) MarshalJSON() ([]byte, error) {
	f, err := strconv.ParseFloat(string(d), 64)
	if err != nil {
		return nil, err
	}
	if json.Valid([]byte(d)) {
		return []byte(d), nil
	}
	return json.Marshal(f) // JSON has no .5 or +1.5.
}

// spelled is a number or a boolean in an unusual spelling: 007, 0x1F, True, yes.
type spelled struct {
	text  string
	value any
}

func (s spelled) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }

// A Scalar is a number or a boolean that was read as text.
type Scalar struct {
	// Field reads like spec.version.exclude[0].
	Field string
	Typed string
}

// Resolve leaves only the types of unstructured content in obj. Numbers and
// booleans at the paths for which asText is true become strings, as they were
// typed; other Decimals become float64. A list index is "*" in a path, which is
// valid only during the call. A nil asText is never true.
// It returns the values that became strings, sorted by field.
func Resolve(obj map[string]any, asText func(path []string) bool) []Scalar {
	r := resolver{asText: asText}
	r.resolve(obj, make([]string, 0, 16), make([]int, 0, 16))
	slices.SortFunc(r.changed, func(a, b Scalar) int { return strings.Compare(a.Field, b.Field) })
	return r.changed
}

type resolver struct {
	asText  func([]string) bool
	changed []Scalar
}

// noIndex marks a step of a path that is a mapping's key.
const noIndex = -1

func (r *resolver) resolve(value any, path []string, indexes []int) any {
	if text, ok := textOf(value); ok && r.asText != nil && r.asText(path) {
		r.changed = append(r.changed, Scalar{Field: fieldName(path, indexes), Typed: text})
		return text
	}
	switch v := value.(type) {
	case map[string]any:
		for key, child := range v {
			v[key] = r.resolve(child, append(path, key), append(indexes, noIndex))
		}
	case []any:
		for i, child := range v {
			v[i] = r.resolve(child, append(path, "*"), append(indexes, i))
		}
	case Decimal:
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return f
		}
		return string(v)
	case spelled:
		return v.value
	}
	return value
}

// fieldName writes a path as the API server's errors do. Nil indexes mean a path through no list.
func fieldName(path []string, indexes []int) string {
	var name *field.Path
	for i, key := range path {
		switch {
		case indexes != nil && indexes[i] != noIndex:
			name = name.Index(indexes[i])
		case strings.Contains(key, "."):
			name = name.Key(key)
		default:
			name = name.Child(key)
		}
	}
	return name.String()
}

// textOf returns how a number or a boolean was typed.
func textOf(value any) (string, bool) {
	switch v := value.(type) {
	case Decimal:
		return string(v), true
	case spelled:
		return v.text, true
	case int64:
		return strconv.FormatInt(v, 10), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}
