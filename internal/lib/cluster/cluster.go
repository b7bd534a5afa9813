// Package cluster lets decisions read Kubernetes objects and build writes without a client.
package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// An Object is any Kubernetes object. Whole numbers in it are int64.
type Object = unstructured.Unstructured

// AnnotationPaused stops Crossplane from reconciling an object.
const AnnotationPaused = "crossplane.io/paused"

// ErrPending means that Crossplane has yet to fetch what was asked for. The
// step is called again, and what it decided in this call is thrown away.
var ErrPending = errors.New("the object has not been fetched yet")

// A Reader answers from what Crossplane has fetched. Its only error is ErrPending.
type Reader interface {
	// Get returns nil for an object that does not exist.
	Get(t v1alpha1.TypeRef, namespace, name string) (*Object, error)
	// List reads all namespaces if namespace is empty.
	List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) (iter.Seq[*Object], error)
}

// An OwnerReader is a Reader that can tell who owns the fields of an object which Get has returned.
type OwnerReader interface {
	// OwnedFields are the fieldsV1 of the object's managedFields.
	OwnedFields(o *Object) []any
}

// A ManagerReader is a Reader that can tell who has written to an object.
type ManagerReader interface {
	// Managers are the field managers of the object that Get returns.
	Managers(t v1alpha1.TypeRef, namespace, name string) ([]string, error)
}

// The kinds that decide what a composite is made of, besides its revision and its XRD.
var (
	Composition       = v1alpha1.TypeRef{APIVersion: "apiextensions.crossplane.io/v1", Kind: "Composition"}
	EnvironmentConfig = v1alpha1.TypeRef{APIVersion: "apiextensions.crossplane.io/v1beta1", Kind: "EnvironmentConfig"}
)

// The kinds that every policy reads.
var (
	Policy              = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy}
	Calendar            = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindCalendar}
	Secret              = v1alpha1.TypeRef{APIVersion: "v1", Kind: "Secret"}
	Fleet               = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindFleet}
	Record              = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindRecord}
	Outbox              = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindOutbox}
	Operation           = v1alpha1.TypeRef{APIVersion: "ops.crossplane.io/v1alpha1", Kind: "Operation"}
	CronOperation       = v1alpha1.TypeRef{APIVersion: Operation.APIVersion, Kind: "CronOperation"}
	WatchOperation      = v1alpha1.TypeRef{APIVersion: Operation.APIVersion, Kind: "WatchOperation"}
	OperationSet        = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindOperationSet}
	CompositionRevision = v1alpha1.TypeRef{APIVersion: "apiextensions.crossplane.io/v1", Kind: "CompositionRevision"}
	XRD                 = v1alpha1.TypeRef{APIVersion: "apiextensions.crossplane.io/v1", Kind: "CompositeResourceDefinition"}
	CRD                 = v1alpha1.TypeRef{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}
	Job                 = v1alpha1.TypeRef{APIVersion: "batch/v1", Kind: "Job"}
	Event               = v1alpha1.TypeRef{APIVersion: "v1", Kind: "Event"}
)

// TypeOf is an object's kind.
func TypeOf(o *Object) v1alpha1.TypeRef {
	return v1alpha1.TypeRef{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()}
}

// GVK converts a TypeRef.
func GVK(t v1alpha1.TypeRef) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// SameKind ignores the API version.
func SameKind(a, b v1alpha1.TypeRef) bool { return GVK(a).GroupKind() == GVK(b).GroupKind() }

// As reads an object into a Go type, and ignores fields that the type lacks.
func As[T any](o *Object) (*T, error) {
	out := new(T)
	if err := convert(o, out); err != nil {
		return nil, fmt.Errorf("cannot read %s %q: %w", o.GetKind(), names.Key(o.GetNamespace(), o.GetName()), err)
	}
	return out, nil
}

// convert spares a record the way through JSON, on which the converter would send it for its UnmarshalJSON.
func convert(o *Object, into any) error {
	record, isRecord := into.(*v1alpha1.MaintenanceRecord)
	if !isRecord {
		return runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, into)
	}
	if err := convert(o, (*v1alpha1.StoredRecord)(record)); err != nil {
		return err
	}
	return record.Status.Unpack()
}

// From turns a Go value into an Object.
func From(value any) (*Object, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %T: %w", value, err)
	}
	o := &Object{}
	if err := utiljson.Unmarshal(encoded, &o.Object); err != nil {
		return nil, fmt.Errorf("cannot decode %T: %w", value, err)
	}
	return o, nil
}

// Field is the value at a path, or nil.
func Field(o *Object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return value
}

// String is the string at a path, or "".
func String(o *Object, path ...string) string {
	s, _ := Field(o, path...).(string)
	return s
}

// Has tells whether the value at a path is the same JSON as value.
func Has(o *Object, value any, path ...string) bool {
	have, errHave := json.Marshal(Field(o, path...))
	want, errWant := json.Marshal(value)
	return errHave == nil && errWant == nil && bytes.Equal(have, want)
}

// Set puts a value at a path, and makes the maps on the way.
func Set(o *Object, value any, path ...string) {
	m := o.Object
	for _, key := range path[:len(path)-1] {
		next, ok := m[key].(map[string]any)
		if !ok {
			next = map[string]any{}
			m[key] = next
		}
		m = next
	}
	m[path[len(path)-1]] = value
}

// SetJSON puts a Go value into a top-level field.
func SetJSON(o *Object, field string, value any) error {
	encoded, err := From(value)
	if err == nil {
		o.Object[field] = encoded.Object
	}
	return err
}

// Update starts a write to an object as it was read. It fails if the object
// has changed since, and never recreates a deleted one.
func Update(t v1alpha1.TypeRef, namespace, name string, uid types.UID, resourceVersion string) *Object {
	o := &Object{}
	o.SetAPIVersion(t.APIVersion)
	o.SetKind(t.Kind)
	o.SetNamespace(namespace)
	o.SetName(name)
	o.SetUID(uid)
	o.SetResourceVersion(resourceVersion)
	return o
}

// Create starts a write that makes a missing object and fails on a live one.
func Create(t v1alpha1.TypeRef, namespace, name string) *Object {
	return Update(t, namespace, name, "", "1")
}

// MachineryPath is the path of one of the fields that Crossplane adds to a spec.
func MachineryPath(legacy bool, path ...string) []string {
	if legacy {
		return append([]string{"spec"}, path...)
	}
	return append([]string{"spec", "crossplane"}, path...)
}

// Machinery reads one of the fields that Crossplane adds to the spec of a composite or a claim.
func Machinery(o *Object, path ...string) any { return Field(o, MachineryPath(Legacy(o), path...)...) }

// Legacy is true of a composite or a claim that keeps Crossplane's fields directly under spec.
func Legacy(o *Object) bool { return Field(o, "spec", "crossplane") == nil }

// LabelComposition ties a CompositionRevision to its Composition.
const LabelComposition = "crossplane.io/composition-name"
