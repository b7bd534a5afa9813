package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Template is JSON whose strings may hold ${CEL}. A string that is one
// expression takes that expression's type, and is left out if that is null or
// an empty optional. Results are values; they are never parsed again. "$${" is a literal "${".
type Template struct{ render renderer }

type renderer func(Vars) (any, error)

// CompileTemplate checks every expression in a JSON object.
func CompileTemplate(field string, raw []byte, extra ...string) (*Template, error) {
	var root map[string]any
	if err := json.Unmarshal(raw, &root); err != nil || root == nil {
		return nil, errors.New("must be an object")
	}
	render, err := compileNode(field, root, extra)
	return &Template{render: render}, err
}

// CompileValue is CompileTemplate for JSON of any type.
func CompileValue(field string, raw []byte, extra ...string) (*Template, error) {
	var root any
	if err := json.Unmarshal(raw, &root); err != nil || root == nil {
		return nil, errors.New("is required")
	}
	render, err := compileNode(field, root, extra)
	return &Template{render: render}, err
}

// Render fills the template in.
func (t *Template) Render(vars Vars) (any, error) { return t.render(vars) }

func compileNode(field string, node any, extra []string) (renderer, error) {
	switch node := node.(type) {
	case string:
		return compileString(field, node, extra)
	case []any:
		return compileList(field, node, extra)
	case map[string]any:
		return compileObject(field, node, extra)
	}
	return func(Vars) (any, error) { return node, nil }, nil
}

func compileList(field string, list []any, extra []string) (renderer, error) {
	items := make([]renderer, len(list))
	for i, item := range list {
		var err error
		if items[i], err = compileNode(fmt.Sprintf("%s[%d]", field, i), item, extra); err != nil {
			return nil, err
		}
	}
	return func(vars Vars) (any, error) {
		out := make([]any, 0, len(items))
		for _, item := range items {
			value, err := item(vars)
			if err != nil {
				return nil, err
			}
			if value != nil {
				out = append(out, value)
			}
		}
		return out, nil
	}, nil
}

func compileObject(field string, object map[string]any, extra []string) (renderer, error) {
	keys := slices.Sorted(maps.Keys(object))
	values := make([]renderer, len(keys))
	for i, key := range keys {
		var err error
		if values[i], err = compileNode(field+"."+key, object[key], extra); err != nil {
			return nil, err
		}
	}
	return func(vars Vars) (any, error) {
		out := make(map[string]any, len(keys))
		for i, key := range keys {
			value, err := values[i](vars)
			if err != nil {
				return nil, err
			}
			if value != nil {
				out[key] = value
			}
		}
		return out, nil
	}, nil
}

func compileString(field, s string, extra []string) (renderer, error) {
	var literals []string
	var programs []*Program
	literal := ""
	for {
		before, rest, found := strings.Cut(s, "${")
		if !found {
			literals = append(literals, literal+s)
			break
		}
		if escaped, ok := strings.CutSuffix(before, "$"); ok {
			literal, s = literal+escaped+"${", rest
			continue
		}
		end := closingBrace(rest)
		if end < 0 {
			return nil, fmt.Errorf("at %s, ${ is not closed; write $${ for a literal one", field)
		}
		program, err := Compile(field, rest[:end], Any, extra...)
		if err != nil {
			return nil, fmt.Errorf("at %s, ${%s} %w; write $${ for a literal ${", field, rest[:end], err)
		}
		literals, programs = append(literals, literal+before), append(programs, program)
		literal, s = "", rest[end+1:]
	}
	if len(programs) == 1 && literals[0] == "" && literals[1] == "" {
		return programs[0].Value, nil
	}
	return func(vars Vars) (any, error) { return interpolate(literals, programs, vars) }, nil
}

func interpolate(literals []string, programs []*Program, vars Vars) (string, error) {
	var out strings.Builder
	for i, program := range programs {
		value, err := program.eval(vars)
		if err != nil {
			return "", err
		}
		s, ok := value.ConvertToType(types.StringType).Value().(string)
		if !ok {
			return "", program.fail(fmt.Errorf("a %s cannot be part of a string", value.Type().TypeName()))
		}
		out.WriteString(literals[i] + s)
	}
	return out.String() + literals[len(programs)], nil
}

// closingBrace finds the } that ends an expression, past nested braces and CEL strings.
func closingBrace(s string) int {
	depth := 0
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth == 0 {
				return i
			}
			depth--
		}
	}
	return -1
}

// Value evaluates to plain JSON data, whose numbers are float64.
func (p *Program) Value(vars Vars) (any, error) {
	out, err := p.eval(vars)
	if err != nil {
		return nil, err
	}
	if optional, ok := out.(*types.Optional); ok {
		if !optional.HasValue() {
			return nil, nil //nolint:nilnil // JSON's null.
		}
		out = optional.GetValue()
	}
	native, err := out.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	value, ok := native.(*structpb.Value)
	if err != nil || !ok {
		return nil, p.fail(fmt.Errorf("a %s cannot be written as JSON", out.Type().TypeName()))
	}
	return value.AsInterface(), nil
}
