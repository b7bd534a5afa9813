package files

import (
	"encoding/json"
	"strconv"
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

// Resolve leaves only the types of unstructured content in obj. Numbers and
// booleans at the paths for which asText is true become strings, as they were
// typed; other Decimals become float64. A list index is "*" in a path, which is
// valid only during the call. A nil asText is never true.
func Resolve(obj map[string]any, asText func(path []string) bool) {
	resolve(obj, make([]string, 0, 16), asText)
}

func resolve(value any, path []string, asText func([]string) bool) any {
	if text, ok := textOf(value); ok && asText != nil && asText(path) {
		return text
	}
	switch v := value.(type) {
	case map[string]any:
		for key, child := range v {
			v[key] = resolve(child, append(path, key), asText)
		}
	case []any:
		for i, child := range v {
			v[i] = resolve(child, append(path, "*"), asText)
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
