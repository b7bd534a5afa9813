// Package wire converts between protobuf and plain objects.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	kjson "sigs.k8s.io/json"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// maxExactInt is the largest whole number that a float64 holds exactly.
const maxExactInt = 1 << 53

// The key managedFields is left out under a key metadata, also in an embedded object. It is large, and of no use to a decision.
const (
	keyMetadata      = "metadata"
	keyManagedFields = "managedFields"
)

// Object reads a resource.
func Object(s *structpb.Struct) *cluster.Object {
	return &cluster.Object{Object: fields(s, false)}
}

func fields(s *structpb.Struct, isMetadata bool) map[string]any {
	out := make(map[string]any, len(s.GetFields()))
	for key, v := range s.GetFields() {
		if !isMetadata || key != keyManagedFields {
			out[key] = value(v, key == keyMetadata)
		}
	}
	return out
}

// number makes whole numbers ints, as they are in the API server and as CEL expects them.
func number(n float64) any {
	if n == math.Trunc(n) && math.Abs(n) <= maxExactInt {
		return int64(n)
	}
	return n
}

func value(v *structpb.Value, isMetadata bool) any {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return kind.StringValue
	case *structpb.Value_StructValue:
		return fields(kind.StructValue, isMetadata)
	case *structpb.Value_BoolValue:
		return kind.BoolValue
	case *structpb.Value_NumberValue:
		return number(kind.NumberValue)
	case *structpb.Value_ListValue:
		list := make([]any, len(kind.ListValue.GetValues()))
		for i, item := range kind.ListValue.GetValues() {
			list[i] = value(item, false)
		}
		return list
	}
	return nil
}

// Struct encodes any value that JSON can.
func Struct(v any) (*structpb.Struct, error) {
	o, err := cluster.From(v)
	if err != nil {
		return nil, err
	}
	s, err := structpb.NewStruct(o.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %T: %w", v, err)
	}
	return s, nil
}

// Strict reads JSON data into a Go type, and refuses fields that the type lacks.
func Strict(data, into any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return fmt.Errorf("cannot encode it: %w", err)
	}
	unknown, err := kjson.UnmarshalStrict(encoded, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: must be %s, not %s", wrong.Field, noun(wrong.Type), wrong.Value)
	}
	if err != nil {
		return err
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%s; check the spelling and the indentation", strings.ReplaceAll(errors.Join(unknown...).Error(), "\n", ", "))
	}
	return nil
}

func noun(t reflect.Type) string {
	switch t.Kind() { //nolint:exhaustive // The API has no other kinds.
	case reflect.String:
		return "a string (put it in quotes)"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map, reflect.Pointer:
		return "an object"
	}
	return "a whole number"
}
