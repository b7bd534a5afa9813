package policydiff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

// A place is a field of the spec. The walk goes by the API's types, so it also finds a field that no rule names.
type place struct {
	// pattern finds the rule. It has [] where field has the name of an entry.
	pattern, field string
	// safeguard is that of the nearest rule above.
	safeguard string
	// emptyCounts is true of a list or a map that means something else when it is empty than when it is unset.
	emptyCounts bool
	// parents hold the field, before and after.
	parents [2]any
}

func (p place) entry(key string) place {
	return place{pattern: p.pattern + "[]", field: p.field + "[" + withoutSecrets(key) + "]", safeguard: p.safeguard}
}

// An edit is what a judge sees. A value is nil where it is unset, false or empty, and is never a pointer.
type edit struct {
	*comparer
	place
	old, new any
}

func (c *comparer) walk(at place, before, after reflect.Value) {
	e := edit{comparer: c, place: at, old: valueOf(before, at.emptyCounts), new: valueOf(after, at.emptyCounts)}
	if reflect.DeepEqual(e.old, e.new) {
		return
	}
	r, named := c.rules[at.pattern]
	e.safeguard = cmp.Or(r.safeguard, at.safeguard)
	t := reflect.TypeOf(e.either())
	before, after = orZero(e.old, t), orZero(e.new, t)
	isCollection := t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	comesOrGoes := (e.old == nil || e.new == nil) && (!isCollection || at.emptyCounts)
	if r.whole || comesOrGoes || isValue(t) {
		if effect := r.effectOf(e); effect != inside {
			c.report(e, effect, named)
			return
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		c.fields(e, before, after)
	default:
		c.entries(e, r, entriesOf(before), entriesOf(after))
	}
}

func (e edit) either() any {
	if e.new != nil {
		return e.new
	}
	return e.old
}

func valueOf(v reflect.Value, emptyCounts bool) any {
	switch {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.Struct:
		return v.Interface()
	case v.IsZero(), (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0 && !emptyCounts:
		return nil
	}
	return reflect.Indirect(v).Interface()
}

func orZero(value any, t reflect.Type) reflect.Value {
	if value == nil {
		return reflect.Zero(t)
	}
	return reflect.ValueOf(value)
}

// isValue is true of the types that have no fields or entries of their own in a policy.
func isValue(t reflect.Type) bool {
	switch reflect.Zero(t).Interface().(type) {
	case runtime.RawExtension, apiextensionsv1.JSON, intstr.IntOrString, metav1.Time, metav1.LabelSelector:
		return true
	}
	return t.Kind() != reflect.Struct && t.Kind() != reflect.Slice && t.Kind() != reflect.Map
}

func (c *comparer) fields(e edit, before, after reflect.Value) {
	for i := range before.NumField() {
		name, options, _ := strings.Cut(before.Type().Field(i).Tag.Get("json"), ",")
		if name == "" {
			c.fields(e, before.Field(i), after.Field(i)) // It is inline.
			continue
		}
		c.walk(place{pattern: e.pattern + "." + name, field: e.field + "." + name, safeguard: e.safeguard,
			emptyCounts: options == "omitzero", parents: [2]any{e.old, e.new}}, before.Field(i), after.Field(i))
	}
}

// keyed has the entries of a list or a map by name, so that one more at the front is no edit of all the others.
type keyed struct {
	keys   []string
	values map[string]reflect.Value
}

func entriesOf(v reflect.Value) keyed {
	k := keyed{values: map[string]reflect.Value{}}
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			// An empty label is not an unset one.
			pointer := reflect.New(value.Type())
			pointer.Elem().Set(value)
			k.values[key.String()] = pointer
		}
		k.keys = slices.Sorted(maps.Keys(k.values))
		return k
	}
	for i := range v.Len() {
		value := v.Index(i)
		key := cmp.Or(keyOf(value), strconv.Itoa(i))
		if value.Kind() == reflect.String {
			// A list of texts is a set, whose keys say it all.
			key, value = value.String(), reflect.ValueOf(struct{}{})
		} else {
			for n, name := 2, key; k.values[key].IsValid(); n++ {
				key = fmt.Sprintf("%s, %d", name, n)
			}
		}
		if !k.values[key].IsValid() {
			k.keys, k.values[key] = append(k.keys, key), value
		}
	}
	return k
}

// keyOf is what people call an entry of a list. Without one, its place in the list counts.
func keyOf(v reflect.Value) string {
	switch entry := v.Interface().(type) {
	case v1alpha1.Freeze:
		return cmp.Or(entry.Name, entry.From)
	case v1alpha1.Halt:
		return cmp.Or(entry.Target, "every target")
	case v1alpha1.PromotedHalt:
		return cmp.Or(entry.Target, "every target")
	case v1alpha1.Approval:
		return entry.Target + " for " + cmp.Or(entry.Wave, "every wave")
	case v1alpha1.Block:
		return entry.Target + " on " + entry.Instance
	case runtime.RawExtension:
		var step opsv1alpha1.PipelineStep
		_ = utiljson.Unmarshal(entry.Raw, &step) // Without a name, its place counts.
		return step.Step
	}
	if v.Kind() == reflect.Struct {
		for _, name := range []string{"Name", "ID", "Version", "Cycle", "Kind", "Target", "Reason"} {
			if field := v.FieldByName(name); field.Kind() == reflect.String {
				return field.String()
			}
		}
	}
	return ""
}

func (c *comparer) entries(e edit, r rule, before, after keyed) {
	for _, key := range before.keys {
		c.walk(e.entry(key), before.values[key], after.values[key])
	}
	for _, key := range after.keys {
		if !before.values[key].IsValid() {
			c.walk(e.entry(key), reflect.Value{}, after.values[key])
		}
	}
	was, is := before.sharedWith(after), after.sharedWith(before)
	// Nobody has said of a list without a rule that its order means nothing.
	if _, named := c.rules[e.pattern+"[]"]; (r.ordered || !named) && !slices.Equal(was, is) {
		c.add(Change{Safeguard: "the order of a list", Effect: Changed, Field: e.field, Edit: FieldEdited, Old: shown(was), New: shown(is)})
	}
}

func (k keyed) sharedWith(other keyed) []string {
	return slices.DeleteFunc(slices.Clone(k.keys), func(key string) bool { return !other.values[key].IsValid() })
}

func (c *comparer) report(e edit, effect Effect, named bool) {
	if effect == same {
		return
	}
	change := Change{Safeguard: cmp.Or(e.safeguard, "a setting"), Effect: effect, Field: e.field, Edit: FieldEdited}
	switch {
	case e.old == nil:
		change.Edit = FieldAdded
	case e.new == nil:
		change.Edit = FieldRemoved
	}
	switch r := c.rules[e.pattern]; {
	case r.show != nil:
		change.Old, change.New = r.show(e.old), r.show(e.new)
	case named || isNeverSecret(e.either()):
		change.Old, change.New = shown(e.old), shown(e.new)
	}
	if change.Old == change.New {
		change.Old, change.New = "", ""
	}
	if paths := templateEdits(e.old, e.new); len(paths) > 0 {
		for _, path := range paths {
			change.Field = e.field + withoutSecrets(path)
			c.add(change)
		}
		return
	}
	c.add(change)
}

// sameValue knows the spellings that effective cannot write in one way.
func sameValue(before, after any) bool {
	switch old := before.(type) {
	case v1alpha1.Expression:
		edited, _ := after.(v1alpha1.Expression)
		return expr.Same(string(old), string(edited))
	case metav1.Time:
		edited, _ := after.(metav1.Time)
		return old.Equal(&edited)
	}
	old, isTemplate := decoded(before)
	edited, stillIs := decoded(after)
	return isTemplate && stillIs && reflect.DeepEqual(old, edited)
}

func decoded(value any) (content any, isTemplate bool) {
	var raw []byte
	switch v := value.(type) {
	case runtime.RawExtension:
		raw = v.Raw
	case apiextensionsv1.JSON:
		raw = v.Raw
	}
	err := utiljson.Unmarshal(raw, &content)
	return content, err == nil
}

// templateEdits names the fields in which two templates differ. Their values never show, because any of them may be a password.
func templateEdits(before, after any) []string {
	old, isTemplate := decoded(before)
	edited, stillIs := decoded(after)
	if !isTemplate || !stillIs {
		return nil
	}
	return differingPaths("", old, edited)
}

func differingPaths(path string, before, after any) (paths []string) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	switch old := before.(type) {
	case map[string]any:
		if edited, ok := after.(map[string]any); ok {
			all := maps.Clone(old)
			maps.Copy(all, edited)
			for _, key := range slices.Sorted(maps.Keys(all)) {
				paths = append(paths, differingPaths(path+"."+key, old[key], edited[key])...)
			}
		}
	case []any:
		if edited, ok := after.([]any); ok && len(old) == len(edited) {
			for i := range old {
				paths = append(paths, differingPaths(fmt.Sprintf("%s[%d]", path, i), old[i], edited[i])...)
			}
		}
	}
	if len(paths) == 0 {
		return []string{path}
	}
	return paths
}
