// Package runner runs Operations in this process, on a copy of a cluster's
// objects, as Crossplane would. The CLI and the tests call the real steps through it.
package runner

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// A Loader reads all objects of a kind, the first time that one is needed.
type Loader func(v1alpha1.TypeRef) ([]*cluster.Object, error)

// A Store stands for an API server: it has resource versions, preconditions and
// server-side apply, but no schemas. It is not safe for concurrent use.
type Store struct {
	// Now dates the objects that are created.
	Now func() time.Time

	load  Loader
	kinds map[schema.GroupKind]map[string]*entry
	// sorted has the entries of a kind in order, until one is added or deleted.
	sorted  map[schema.GroupKind][]*entry
	version uint64
}

type entry struct {
	object *cluster.Object
	key    string
	labels map[string]string
	// encoded is made once for each version of the object.
	encoded *structpb.Struct
}

// NewStore returns a Store. Load may be nil.
func NewStore(now func() time.Time, load Loader) *Store {
	return &Store{Now: now, load: load, kinds: map[schema.GroupKind]map[string]*entry{}, sorted: map[schema.GroupKind][]*entry{}, version: 1}
}

// Fork returns a Store that begins with the same objects, and whose changes do not reach this one.
func (s *Store) Fork(now func() time.Time) *Store {
	fork := NewStore(now, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) {
		objects, err := View{Store: s}.List(t, "", nil)
		return slices.Collect(objects), err
	})
	fork.version = s.version
	return fork
}

func (s *Store) kind(t v1alpha1.TypeRef) (map[string]*entry, error) {
	gk := cluster.GVK(t).GroupKind()
	if entries, ok := s.kinds[gk]; ok {
		return entries, nil
	}
	var objects []*cluster.Object
	if s.load != nil {
		var err error
		if objects, err = s.load(t); err != nil {
			return nil, err
		}
	}
	s.kinds[gk] = map[string]*entry{}
	for _, o := range objects {
		s.Add(o)
	}
	return s.kinds[gk], nil
}

// Declare makes a kind exist without asking the Loader for it.
func (s *Store) Declare(t v1alpha1.TypeRef) {
	gk := cluster.GVK(t).GroupKind()
	s.kinds[gk], s.sorted[gk] = map[string]*entry{}, nil
}

func keyOf(o *cluster.Object) string { return names.Key(o.GetNamespace(), o.GetName()) }

// Add takes over an object as it is, and fills in only what the API server would have.
func (s *Store) Add(o *cluster.Object) {
	gk := o.GroupVersionKind().GroupKind()
	if s.kinds[gk] == nil {
		s.kinds[gk] = map[string]*entry{}
	}
	if o.GetUID() == "" {
		o.SetUID(types.UID(names.Hash(gk.String(), keyOf(o))))
	}
	if created := o.GetCreationTimestamp(); created.IsZero() {
		o.SetCreationTimestamp(metav1.NewTime(s.Now()))
	}
	version, err := strconv.ParseUint(o.GetResourceVersion(), 10, 64)
	if err != nil {
		version = s.version + 1
		o.SetResourceVersion(strconv.FormatUint(version, 10))
	}
	s.version = max(s.version, version)
	e := &entry{object: o, key: keyOf(o), labels: o.GetLabels()}
	if known := s.kinds[gk][e.key]; known != nil {
		*known = *e
		return
	}
	s.kinds[gk][e.key] = e
	delete(s.sorted, gk)
}

// Put stores a new version of an object, and raises its generation if its spec changed.
// The status of our own kinds counts too, because it is no subresource.
func (s *Store) Put(o *cluster.Object) {
	before, _ := View{Store: s}.Get(cluster.TypeOf(o), o.GetNamespace(), o.GetName())
	switch {
	case before == nil:
		o.SetGeneration(1)
		o.SetUID(cmp.Or(o.GetUID(), types.UID(names.Hash(o.GetKind(), keyOf(o), strconv.FormatUint(s.version, 10)))))
	case !reflect.DeepEqual(before.Object["spec"], o.Object["spec"]),
		o.GroupVersionKind().Group == v1alpha1.Group && !reflect.DeepEqual(before.Object["status"], o.Object["status"]):
		o.SetGeneration(before.GetGeneration() + 1)
	}
	o.SetResourceVersion("")
	s.Add(o)
}

// Delete removes an object.
func (s *Store) Delete(o *cluster.Object) {
	gk := o.GroupVersionKind().GroupKind()
	delete(s.kinds[gk], keyOf(o))
	delete(s.sorted, gk)
}

func (s *Store) find(t v1alpha1.TypeRef, namespace, name string) (*entry, error) {
	entries, err := s.kind(t)
	// A client ignores the namespace of a cluster-scoped kind.
	return cmp.Or(entries[names.Key(namespace, name)], entries[name]), err
}

func (s *Store) match(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) ([]*entry, error) {
	entries, err := s.kind(t)
	gk := cluster.GVK(t).GroupKind()
	if s.sorted[gk] == nil {
		s.sorted[gk] = slices.SortedFunc(maps.Values(entries), func(a, b *entry) int { return cmp.Compare(a.key, b.key) })
	}
	// A forecast lists thousands of times, and one label at a time is cheaper than a selector.
	matching := slices.Clone(s.sorted[gk])
	if namespace != "" {
		prefix := namespace + "/"
		matching = slices.DeleteFunc(matching, func(e *entry) bool { return !strings.HasPrefix(e.key, prefix) })
	}
	for key, wanted := range matchLabels {
		matching = slices.DeleteFunc(matching, func(e *entry) bool {
			value, has := e.labels[key]
			return !has || value != wanted
		})
	}
	return matching, err
}

// Get returns a copy of an object, or nil.
func (s *Store) Get(t v1alpha1.TypeRef, namespace, name string) (*cluster.Object, error) {
	e, err := s.find(t, namespace, name)
	if e == nil {
		return nil, err
	}
	return e.object.DeepCopy(), nil
}

// List returns copies of objects, sorted by namespace and name.
func (s *Store) List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) ([]*cluster.Object, error) {
	entries, err := s.match(t, namespace, matchLabels)
	objects := make([]*cluster.Object, len(entries))
	for i, e := range entries {
		objects[i] = e.object.DeepCopy()
	}
	return objects, err
}

// Apply is a forced server-side apply.
func (s *Store) Apply(write *cluster.Object) error {
	live, err := View{Store: s}.Get(cluster.TypeOf(write), write.GetNamespace(), write.GetName())
	conflict := func(why string) error {
		return fmt.Errorf("Operation cannot be fulfilled on %s %q: %s", write.GetKind(), write.GetName(), why) //nolint:staticcheck // The API server's words.
	}
	switch {
	case err != nil:
		return err
	case write.GetUID() != "" && (live == nil || live.GetUID() != write.GetUID()):
		return conflict("the UID in the precondition does not match")
	case live == nil:
		s.Put(write.DeepCopy())
		return nil
	case write.GetResourceVersion() != "" && write.GetResourceVersion() != live.GetResourceVersion():
		return conflict("the object has been modified")
	}
	live = &cluster.Object{Object: maps.Clone(live.Object)}
	if write.GroupVersionKind().Group == v1alpha1.Group && write.Object["status"] != nil {
		delete(live.Object, "status") // It is atomic.
	}
	live = live.DeepCopy()
	merge(live.Object, write.DeepCopy().Object)
	s.Put(live)
	return nil
}

func merge(into, from map[string]any) {
	for key, value := range from {
		have, haveMap := into[key].(map[string]any)
		if fields, isMap := value.(map[string]any); isMap && haveMap {
			merge(have, fields)
		} else {
			into[key] = value
		}
	}
}

// A View reads a Store without copying. What it returns must not be changed.
type View struct{ Store *Store }

// Get implements cluster.Reader.
func (v View) Get(t v1alpha1.TypeRef, namespace, name string) (*cluster.Object, error) {
	e, err := v.Store.find(t, namespace, name)
	if e == nil {
		return nil, err
	}
	return e.object, nil
}

// List implements cluster.Reader.
func (v View) List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) (iter.Seq[*cluster.Object], error) {
	entries, err := v.Store.match(t, namespace, matchLabels)
	return func(yield func(*cluster.Object) bool) {
		for _, e := range entries {
			if !yield(e.object) {
				return
			}
		}
	}, err
}
