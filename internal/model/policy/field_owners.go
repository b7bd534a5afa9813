package policy

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Set puts a value into a write. Live is the object as it is stored, and owned are the fieldsV1 of its managedFields.
//
// The API server replaces a list whole unless its entries have keys, and owned shows which is the case. Of a list with keys,
// only the chosen entry is sent, so that the others stay their owners'. Without that evidence, the whole list is sent.
func (p FieldPath) Set(write, live *cluster.Object, owned []any, value any) {
	write.Object = p.set(write.Object, live.Object, owned, value).(map[string]any) //nolint:forcetypeassert // A map stays one.
}

func (p FieldPath) set(into, live any, owned []any, value any) any {
	if len(p) == 0 {
		return value
	}
	list, isList := live.([]any)
	if !isList {
		// It is copied, because it may be a part of the live object.
		before, _ := into.(map[string]any)
		fields := make(map[string]any, len(before)+1)
		maps.Copy(fields, before)
		stored, _ := live.(map[string]any)
		fields[p[0]] = p[1:].set(fields[p[0]], stored[p[0]], below(owned, "f:"+p[0]), value)
		return fields
	}
	index, err := EntryOf(list, p[0])
	if err != nil {
		return list
	}
	// The write may have another field of this list already.
	sent, _ := into.([]any)
	sent = slices.Clone(sent)
	if keys, name := keysOf(list[index], owned); keys != nil {
		at := slices.IndexFunc(sent, func(entry any) bool {
			fields, _ := entry.(map[string]any)
			return hasAll(fields, keys)
		})
		if at < 0 {
			at, sent = len(sent), append(sent, keys)
		}
		sent[at] = p[1:].set(sent[at], list[index], below(owned, name), value)
		return sent
	}
	if len(sent) != len(list) {
		sent = slices.Clone(list)
	}
	sent[index] = p[1:].set(sent[index], list[index], nil, value)
	return sent
}

// OwnedIn tells whether one manager's fieldsV1 hold the field of a live object. A list without keys is owned whole.
func (p FieldPath) OwnedIn(fields map[string]any, live *cluster.Object) bool {
	owned, value := []any{fields}, any(live.Object)
	for _, part := range p {
		name := "f:" + part
		if list, isList := value.([]any); isList {
			index, err := EntryOf(list, part)
			if err != nil {
				return false
			}
			if children, isMap := owned[0].(map[string]any); isMap && len(children) == 0 {
				return true
			}
			value = list[index]
			_, name = keysOf(value, owned)
		} else {
			stored, _ := value.(map[string]any)
			value = stored[part]
		}
		if owned = below(owned, name); len(owned) == 0 {
			return false
		}
	}
	return true
}

// below steps down in each manager's fields.
func below(owned []any, name string) (children []any) {
	for _, node := range owned {
		if fields, _ := node.(map[string]any); fields[name] != nil {
			children = append(children, fields[name])
		}
	}
	return children
}

// keysOf finds an entry among the owned fields of its list, where it has a name such as k:{"name":"db"}.
func keysOf(entry any, owned []any) (keys map[string]any, name string) {
	fields, _ := entry.(map[string]any)
	for _, node := range owned {
		children, _ := node.(map[string]any)
		for name := range children {
			keys = nil
			if encoded, keyed := strings.CutPrefix(name, "k:"); keyed && utiljson.Unmarshal([]byte(encoded), &keys) == nil && hasAll(fields, keys) {
				return keys, name
			}
		}
	}
	return nil, ""
}

func hasAll(fields, keys map[string]any) bool {
	for key, value := range keys {
		if !reflect.DeepEqual(fields[key], value) {
			return false
		}
	}
	return len(keys) > 0
}
