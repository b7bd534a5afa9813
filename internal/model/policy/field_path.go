package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A FieldPath leads to a field that may be written. Where it meets a list, its next part is KEY=VALUE and chooses an entry.
type FieldPath []string

// ParseFieldPath reads Crossplane's syntax: spec.version, metadata.labels[example.org/release].
func ParseFieldPath(s string) (FieldPath, error) {
	segments, err := fieldpath.Parse(strings.TrimPrefix(strings.TrimSpace(s), "."))
	if err != nil {
		return nil, errors.New("is not a field path such as spec.version: " + err.Error())
	}
	var path FieldPath
	for _, segment := range segments {
		if !isSelector(segment.Field) {
			segment.Field = strings.TrimFunc(segment.Field, isPadding)
		}
		if segment.Type != fieldpath.SegmentField || segment.Field == "*" || strings.ContainsAny(segment.Field, "?@") && strings.Contains(segment.Field, "(") {
			return nil, errors.New("must choose an entry of a list by a key, not by its place; write it like spec.containers[name=db].image")
		}
		path = append(path, segment.Field)
	}
	switch {
	case slices.Contains(path, ""):
		return nil, errors.New("has a part without a name; write it like spec.version")
	case len(path) < 2 || path[0] == "status":
		return nil, errors.New("must lead to a field below spec, or to a label or an annotation")
	case !path.InMetadata() && isSelector(path[len(path)-1]):
		return nil, errors.New("must go on to a field of that entry; write it like spec.containers[name=db].image")
	case path.InMetadata() && (len(path) != 3 || !slices.Contains([]string{"labels", "annotations"}, path[1])):
		return nil, errors.New("in metadata, must be a label or an annotation, such as metadata.labels[example.org/release]")
	case path.InMetadata() && strings.HasPrefix(path[2], v1alpha1.Group+"/"):
		return nil, errors.New("must not be one of the keys under " + v1alpha1.Group)
	}
	return path, nil
}

// InMetadata is true of a field whose change does not raise the generation.
func (p FieldPath) InMetadata() bool { return len(p) > 0 && p[0] == "metadata" }

func (p FieldPath) String() string {
	var out strings.Builder
	for _, name := range p {
		if isSelector(name) || strings.ContainsAny(name, ".*") {
			out.WriteString("[" + name + "]")
		} else {
			out.WriteString("." + name)
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '\'' }

func isSelector(part string) bool { return strings.Contains(part, "=") }

// ThroughList tells whether the path chooses an entry of a list.
func (p FieldPath) ThroughList() bool { return slices.ContainsFunc(p, isSelector) }

// Selector splits a part that chooses an entry.
func Selector(part string) (key, value string) {
	key, value, _ = strings.Cut(part, "=")
	return strings.TrimSpace(key), strings.Trim(value, ` "'`)
}

// EntryOf finds the one entry of a list that a part of a path chooses.
func EntryOf(list []any, part string) (index int, _ error) {
	key, value := Selector(part)
	chosen := func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields[key] != nil && fmt.Sprint(fields[key]) == value
	}
	switch index = slices.IndexFunc(list, chosen); {
	case !isSelector(part):
		return 0, errors.New("is a list; choose an entry in the policy's fieldPath, as in spec.containers[name=db].image")
	case index < 0:
		return 0, fmt.Errorf("has no entry with %s; add one, or correct the policy's fieldPath", part)
	case slices.ContainsFunc(list[index+1:], chosen):
		return 0, fmt.Errorf("has several entries with %s; choose by a key that tells them apart", part)
	}
	return index, nil
}

// Get is the value at the path, or nil. It is an error if a list has not exactly one such entry.
func (p FieldPath) Get(o *cluster.Object) (any, error) {
	var value any = o.Object
	for i, part := range p {
		switch node := value.(type) {
		case map[string]any:
			value = node[part]
		case []any:
			index, err := EntryOf(node, part)
			if err != nil {
				return nil, fmt.Errorf("%s %w", p[:i], err)
			}
			value = node[index]
		default:
			return nil, nil //nolint:nilnil // The field is not set.
		}
	}
	return value, nil
}

// GetWritable is Get, and also an error where a list on the way is absent. No write can make its entry.
func (p FieldPath) GetWritable(o *cluster.Object) (any, error) {
	for i, part := range p {
		if !isSelector(part) {
			continue
		}
		if list, err := p[:i].Get(o); list == nil && err == nil {
			_, err = EntryOf(nil, part)
			return nil, fmt.Errorf("%s %w", p[:i], err)
		}
	}
	return p.Get(o)
}

// Places is the path with each entry of a list given by its place in one object.
func (p FieldPath) Places(o *cluster.Object) []string {
	places := slices.Clone(p)
	for i, part := range p {
		value, _ := p[:i].Get(o)
		if list, isList := value.([]any); isList {
			if index, err := EntryOf(list, part); err == nil {
				places[i] = strconv.Itoa(index)
			}
		}
	}
	return places
}
