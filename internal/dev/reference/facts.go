package reference

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// The introduction gives these bounds, so a field repeats them only if its own differ.
const (
	durationLength   = 64
	expressionLength = 4096
)

var (
	duration   = reflect.TypeFor[v1alpha1.Duration]()
	expression = reflect.TypeFor[v1alpha1.Expression]()

	// choice matches the pattern that stands for an enum whose case is free.
	choice = regexp.MustCompile(`^\^\(\?i\)\\s\*\(([\w|]+)\)\\s\*\$$`)
)

// facts is the line under a field's heading: its type, and what the API server demands of it.
func (f *field) facts() string {
	layers := f.layers()
	var types, bounds []string
	for i, l := range layers {
		types = append(types, l.typeName())
		for _, bound := range l.bounds() {
			if i > 0 {
				bound = "each entry: " + bound
			}
			bounds = append(bounds, bound)
		}
	}
	facts := []string{"*" + types[0] + "*"}
	if len(types) > 1 {
		facts[0] = "*" + types[0] + " of " + strings.Join(types[1:], "s of ") + "s*"
	}
	if f.required {
		facts = append(facts, "**required**")
	}
	if f.schema.Default != nil {
		facts = append(facts, "default "+code(string(f.schema.Default.Raw)))
	}
	return strings.Join(append(facts, bounds...), " · ")
}

func (l layer) typeName() string {
	switch s := l.schema; {
	case l.goType == duration:
		return "duration"
	case l.goType == expression:
		return "expression"
	case s.XIntOrString:
		return "count or percentage"
	case s.Format == "date-time":
		return "timestamp"
	case s.Format == "byte":
		return "base64 string"
	case s.Items != nil:
		return "list"
	case s.AdditionalProperties != nil:
		return "map"
	case s.Type == "":
		return "free-form value"
	case s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields:
		return "free-form " + s.Type
	default:
		return s.Type
	}
}

func (l layer) bounds() (all []string) {
	s := l.schema
	add := func(bound string) {
		if bound != "" {
			all = append(all, bound)
		}
	}
	if introduced := map[reflect.Type]int64{duration: durationLength, expression: expressionLength}; s.MaxLength == nil ||
		*s.MaxLength != introduced[l.goType] {
		add(span(s.MinLength, s.MaxLength, " characters"))
	}
	add(span(s.MinItems, s.MaxItems, " entries"))
	add(span(s.MinProperties, s.MaxProperties, " entries"))
	add(span(s.Minimum, s.Maximum, ""))
	if len(s.XListMapKeys) > 0 {
		add("no two entries have the same " + enumerate(s.XListMapKeys, "and"))
	} else if s.XListType != nil && *s.XListType == "set" {
		add("no two entries are the same")
	}
	add(l.allowed())
	return all
}

func (l layer) allowed() string {
	var values []string
	for _, value := range l.schema.Enum {
		values = append(values, strings.Trim(string(value.Raw), `"`))
	}
	switch words := choice.FindStringSubmatch(l.schema.Pattern); {
	case len(values) > 0:
		return enumerate(values, "or")
	case words != nil:
		return enumerate(strings.Split(words[1], "|"), "or") + ", in upper or lower case"
	case l.schema.Pattern == "" || l.goType == duration:
		return ""
	default:
		return "matches " + code(l.schema.Pattern)
	}
}

func span[N int64 | float64](least, most *N, unit string) string {
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf("%v to %v%s", *least, *most, unit)
	case most != nil:
		return fmt.Sprintf("at most %v%s", *most, unit)
	case least == nil:
		return ""
	case *least == 1 && unit != "":
		return "not empty"
	default:
		return fmt.Sprintf("at least %v%s", *least, unit)
	}
}

// rules are the API server's further checks, in the words with which it refuses.
func (f *field) rules() (paragraphs []string) {
	for _, l := range f.layers() {
		for _, rule := range l.schema.XValidations {
			says := escape(rule.Message)
			if says == "" {
				says = code(rule.Rule)
			}
			paragraphs = append(paragraphs, "**Rule:** "+says+".")
		}
	}
	return paragraphs
}
