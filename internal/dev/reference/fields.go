package reference

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// fewFields is the size up to which an embedded structure, such as a kind with its apiVersion, is quicker to read again than to look up.
const fewFields = 3

// A field is one entry of the page. A kind itself is the field with no path.
type field struct {
	kind, path, name, goName string
	depth                    int
	required                 bool
	goType                   reflect.Type
	schema                   *apiextensionsv1.JSONSchemaProps

	children []*field
	borrowed []borrowing
}

// A borrowing names fields that are described under another parent.
type borrowing struct {
	home  *field
	names []string
}

// A layer is a field's value, or the entries of the list or map that the layer before it is.
type layer struct {
	goType reflect.Type
	schema *apiextensionsv1.JSONSchemaProps
	suffix string
}

func (f *field) layers() []layer {
	layers := []layer{{direct(f.goType), f.schema, ""}}
	for {
		switch last := layers[len(layers)-1]; {
		case last.schema.Items != nil:
			layers = append(layers, layer{direct(last.goType.Elem()), last.schema.Items.Schema, last.suffix + "[]"})
		case last.schema.AdditionalProperties != nil:
			layers = append(layers, layer{direct(last.goType.Elem()), last.schema.AdditionalProperties.Schema, last.suffix + ".*"})
		default:
			return layers
		}
	}
}

func (f *field) inner() layer {
	layers := f.layers()
	return layers[len(layers)-1]
}

// prefix is what the paths of its children begin with.
func (f *field) prefix() string { return f.path + f.inner().suffix }

func direct(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// A member is a field of a Go structure. Its owner is that structure, or a large one that it embeds.
type member struct {
	reflect.StructField
	yamlName string
	owner    reflect.Type
}

func members(t reflect.Type) (all []member) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case name == "" && f.Anonymous:
			embedded := members(direct(f.Type))
			if len(embedded) <= fewFields {
				for i := range embedded {
					embedded[i].owner = t
				}
			}
			all = append(all, embedded...)
		case name != "" && name != "-":
			all = append(all, member{f, name, t})
		}
	}
	return all
}

// homes have, for each Go structure, the field under which it is described.
type homes map[reflect.Type]*field

// expand finds all that is below a kind. It goes level by level, so a structure is described at its shortest path.
func (h homes) expand(root *field) error {
	for queue := []*field{root}; len(queue) > 0; queue = queue[1:] {
		if err := h.addChildren(queue[0]); err != nil {
			return err
		}
		queue = append(queue, queue[0].children...)
	}
	return nil
}

func (h homes) addChildren(f *field) error {
	object := f.inner()
	if len(object.schema.Properties) == 0 {
		return nil
	}
	all := members(object.goType)
	if len(all) != len(object.schema.Properties) {
		return fmt.Errorf("%s has %d fields, and the schema has %d", object.goType, len(all), len(object.schema.Properties))
	}
	for _, m := range all {
		schema, found := object.schema.Properties[m.yamlName]
		if !found {
			return fmt.Errorf("the schema lacks %s of %s", m.yamlName, object.goType)
		}
		if f.depth == 0 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, m.yamlName) {
			continue
		}
		if h[m.owner] == nil {
			h[m.owner] = f
		}
		if home := h[m.owner]; home != f {
			f.borrow(home, m.yamlName)
			continue
		}
		f.children = append(f.children, &field{
			kind: f.kind, path: strings.TrimPrefix(f.prefix()+"."+m.yamlName, "."), name: m.yamlName, goName: m.Name, depth: f.depth + 1,
			required: slices.Contains(object.schema.Required, m.yamlName), goType: m.Type, schema: &schema,
		})
	}
	return nil
}

func (f *field) borrow(home *field, name string) {
	i := slices.IndexFunc(f.borrowed, func(b borrowing) bool { return b.home == home })
	if i < 0 {
		i, f.borrowed = len(f.borrowed), append(f.borrowed, borrowing{home: home})
	}
	f.borrowed[i].names = append(f.borrowed[i].names, name)
}
