package simulation_test

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A field is owned by the one Operation that set it. All attempts of an Operation are one field
// manager, so the API server removes the field if a later attempt writes the object without it.
type field struct {
	path  []string
	value any
	owner *operation
}

// fieldsOf leaves out the status, which is always sent whole. A record's spec is one atomic field.
func fieldsOf(op *operation, write *cluster.Object) (fields []field) {
	var walk func(path ...string)
	walk = func(path ...string) {
		value := valueAt(write, path)
		if children, isMap := value.(map[string]any); isMap && (path[0] != "spec" || cluster.TypeOf(write) != cluster.Record) {
			for key := range children {
				walk(append(slices.Clip(path), key)...)
			}
		} else if value != nil {
			fields = append(fields, field{path: path, value: value, owner: op})
		}
	}
	walk("spec")
	walk("metadata", "labels")
	walk("metadata", "annotations")
	walk("metadata", "ownerReferences")
	return fields
}

func valueAt(o *cluster.Object, path []string) any {
	if o == nil {
		return nil
	}
	return cluster.Field(o, path...)
}

func (f field) isOn(o *cluster.Object) bool { return reflect.DeepEqual(valueAt(o, f.path), f.value) }

// serverSideApply adds field managers, and the required spec of a record, to the store's apply.
func (w *world) serverSideApply(op *operation, write *cluster.Object) error {
	before := w.view(write)
	var kept, dropped []field
	if before != nil && (write.GetResourceVersion() == before.GetResourceVersion() || write.GetResourceVersion() == "") {
		for _, f := range w.fields[before.GetUID()] {
			switch sent := valueAt(write, f.path) != nil; {
			case !f.isOn(before):
			case f.owner == op && !sent:
				dropped = append(dropped, f)
			case !sent, f.owner == op && f.isOn(write):
				kept = append(kept, f)
			}
		}
	}
	if slices.ContainsFunc(dropped, func(f field) bool { return slices.Equal(f.path, []string{"spec"}) }) {
		return fmt.Errorf("%s %q is invalid: spec: Required value", write.GetKind(), write.GetName())
	}
	if err := w.truth.Apply(write); err != nil {
		return err
	}
	if len(dropped) > 0 {
		after := w.view(write).DeepCopy()
		for _, f := range dropped {
			unstructured.RemoveNestedField(after.Object, f.path...)
		}
		w.truth.Add(after)
		w.log("%s removes %d fields of %s that it had set", op.name, len(dropped), write.GetName())
	}
	w.fields[w.view(write).GetUID()] = append(kept, slices.DeleteFunc(fieldsOf(op, write), func(f field) bool { return f.isOn(before) })...)
	return nil
}
