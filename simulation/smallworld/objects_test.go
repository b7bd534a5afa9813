package smallworld_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// An object is one version of a stored object, or one write. It never changes, and equal ones are one pointer.
type object struct {
	*cluster.Object
	serial int
	key    string
	shape  shape
	// version is its resourceVersion, which counts the writes to this one object.
	version string
	record  v1alpha1.RecordStatus
	fleet   v1alpha1.FleetStatus
}

// A shape is a text whose ids are taken out, so that a state's key can number them anew.
type shape struct {
	text int
	ids  []string
}

// anID is the hash that names a slot and its run. Stamps and the names of backups contain one.
var anID = regexp.MustCompile(`\b[0-9a-f]{12}\b`)

// ofConditions is what the product only copies or counts up on its own kinds. All that matters is whether the generations agree.
var ofConditions = regexp.MustCompile(`"(generation|observedGeneration)":\d+|"lastTransitionTime":"[^"]*"`)

// A pool makes each object, and works out each apply, only once.
type pool struct {
	objects map[string]*object
	shapes  map[string]shape
	texts   map[string]int
	applies map[attempted]applied
}

type attempted struct {
	live, write *object
	owned       string
	minute      int
}

type applied struct {
	after *object
	// sent are the fields of the write, and owned those that its manager now has to itself.
	sent, owned []string
	err         error
}

func newPool() pool {
	return pool{objects: map[string]*object{}, shapes: map[string]shape{}, texts: map[string]int{}, applies: map[attempted]applied{}}
}

func (p *pool) shapeOf(text string) shape {
	s, known := p.shapes[text]
	if known {
		return s
	}
	bare := anID.ReplaceAllStringFunc(text, func(id string) string {
		s.ids = append(s.ids, id)
		return "#"
	})
	if p.texts[bare] == 0 {
		p.texts[bare] = len(p.texts) + 1
	}
	s.text = p.texts[bare]
	p.shapes[text] = s
	return s
}

// intern takes over o.
func (p *pool) intern(o *cluster.Object) *object {
	text := string(must(json.Marshal(o.Object)))
	if known := p.objects[text]; known != nil {
		return known
	}
	made := &object{Object: o, serial: len(p.objects) + 1, key: report.Key(o), version: o.GetResourceVersion()}
	bare := strings.Replace(text, `"resourceVersion":"`+made.version+`"`, `"resourceVersion":""`, 1)
	if o.GroupVersionKind().Group == v1alpha1.Group {
		bare = ofConditions.ReplaceAllString(bare, "") + strconv.FormatBool(o.GetGeneration() == cluster.ObservedGeneration(o))
	}
	made.shape = p.shapeOf(bare)
	switch cluster.TypeOf(o) {
	case cluster.Record:
		made.record = must(cluster.As[v1alpha1.MaintenanceRecord](o)).Status
	case cluster.Fleet:
		made.fleet = must(cluster.As[v1alpha1.MaintenanceFleet](o)).Status
	}
	p.objects[text] = made
	return made
}

// edited is the next version of an object, as someone other than the product writes it.
func (p *pool) edited(live *object, edit func(*cluster.Object)) *object {
	o := live.DeepCopy()
	edit(o)
	return p.successor(live, o)
}

func (p *pool) successor(live *object, o *cluster.Object) *object {
	version := 2 // A create is guarded by 1.
	if live != nil {
		o.SetResourceVersion(live.version)
		if reflect.DeepEqual(live.Object.Object, o.Object) {
			return live
		}
		version = must(strconv.Atoi(live.version)) + 1
	}
	o.SetResourceVersion(strconv.Itoa(version))
	return p.intern(o)
}

// fieldsOf names the fields that a write sets, with "|" between their parts. A status is always sent whole, so it is left out.
func fieldsOf(write *cluster.Object) (fields []string) {
	var walk func(path ...string)
	walk = func(path ...string) {
		value := cluster.Field(write, path...)
		children, isMap := value.(map[string]any)
		if isMap && (path[0] != "spec" || cluster.TypeOf(write) != cluster.Record) {
			for key := range children {
				walk(append(slices.Clip(path), key)...)
			}
		} else if value != nil {
			fields = append(fields, strings.Join(path, "|"))
		}
	}
	walk("spec")
	walk("metadata", "labels")
	walk("metadata", "annotations")
	walk("metadata", "ownerReferences")
	slices.Sort(fields)
	return fields
}

// apply is a server-side apply by a manager that owns some fields of the object already. It loses those that it does not send again.
func (p *pool) apply(live, write *object, owned []string, minute int) applied {
	key := attempted{live: live, write: write, owned: strings.Join(owned, " "), minute: minute}
	result, known := p.applies[key]
	if !known {
		result = p.applyAnew(live, write, owned, clock(minute))
		p.applies[key] = result
	}
	return result
}

func (p *pool) applyAnew(live, write *object, owned []string, now time.Time) applied {
	store := runner.NewStore(func() time.Time { return now }, nil)
	if live != nil {
		store.Add(live.Object)
	}
	if err := store.Apply(write.Object); err != nil {
		return applied{err: err}
	}
	after := must(store.Get(cluster.TypeOf(write.Object), write.GetNamespace(), write.GetName()))
	result := applied{sent: fieldsOf(write.Object)}
	for _, field := range owned {
		switch {
		case slices.Contains(result.sent, field):
		case field == "spec":
			return applied{err: fmt.Errorf("%s %q is invalid: spec: Required value", write.GetKind(), write.GetName())}
		default:
			unstructured.RemoveNestedField(after.Object, strings.Split(field, "|")...)
		}
	}
	for _, field := range result.sent {
		path := strings.Split(field, "|")
		if live == nil || slices.Contains(owned, field) ||
			!reflect.DeepEqual(cluster.Field(live.Object, path...), cluster.Field(after, path...)) {
			result.owned = append(result.owned, field)
		}
	}
	result.after = p.successor(live, after)
	return result
}
