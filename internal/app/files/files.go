// Package files reads Kubernetes objects as people write them, and turns them into what a cluster would hold.
package files

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// A Set is the objects of some files. Of two with one name, the later counts.
type Set struct {
	Documents []Document
	// Policies are sorted by name. They have been read strictly, but not compiled.
	Policies []*v1alpha1.MaintenancePolicy
	// Calendars are so too.
	Calendars []*v1alpha1.MaintenanceCalendar
	// Unquoted are the values that were read as text, although a cluster would not read them so.
	Unquoted []Unquoted
	// Warnings tell of the files and the documents that are left out, and of the keys that appear twice.
	Warnings []Warning
	origins  map[reference]Document
	// readership compiles the policies, so it waits until it is needed.
	readership func() readership
}

// Read reads files, directories and "-".
func Read(paths []string, stdin io.Reader) (*Set, error) {
	s := &Set{origins: map[reference]Document{}}
	documents, err := readDocuments(paths, stdin, func(w Warning) { s.Warnings = append(s.Warnings, w) })
	if err != nil {
		return nil, err
	}
	s.Documents = documents
	policies, calendars := map[string]*v1alpha1.MaintenancePolicy{}, map[string]*v1alpha1.MaintenanceCalendar{}
	var versionFields []versionField
	for _, doc := range documents {
		switch {
		case isPolicy(doc):
			p := &v1alpha1.MaintenancePolicy{}
			if err := s.readStrictly(doc, p, v1alpha1.KindPolicy, "policy", InPolicy); err != nil {
				return nil, err
			}
			if policies[p.Name] = p; p.Spec.Version != nil {
				versionFields = append(versionFields, versionFieldOf(p.Spec))
			}
		case isCalendar(doc):
			c := &v1alpha1.MaintenanceCalendar{}
			if err := s.readStrictly(doc, c, v1alpha1.KindCalendar, "calendar", InCalendar); err != nil {
				return nil, err
			}
			calendars[c.Name] = c
		}
	}
	for _, doc := range documents {
		if isPolicy(doc) || isCalendar(doc) {
			(&cluster.Object{Object: doc.Object}).SetNamespace("")
			continue
		}
		s.resolveObject(doc, versionFields)
		if doc.Object["kind"] != "Kustomization" && (&cluster.Object{Object: doc.Object}).GetName() == "" && doc.Object["metadata"] != nil &&
			cluster.String(&cluster.Object{Object: doc.Object}, "metadata", "generateName") == "" {
			return nil, fmt.Errorf("%s: metadata.name is missing", doc.Source)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		s.Policies = append(s.Policies, policies[name])
	}
	for _, name := range slices.Sorted(maps.Keys(calendars)) {
		s.Calendars = append(s.Calendars, calendars[name])
	}
	s.keepOneOfEach()
	s.readership = sync.OnceValue(func() readership { return newReadership(s.Policies, s.Documents) })
	if err := s.checkRepeats(); err != nil {
		return nil, err
	}
	return s, nil
}

// readStrictly reads a kind that people write.
func (s *Set) readStrictly(doc Document, into any, kind, noun string, place Place) error {
	if doc.repeat != nil {
		return cannotRead(doc.Source, doc.repeat)
	}
	for _, scalar := range Resolve(doc.Object, textIn(reflect.TypeOf(into).Elem())) {
		s.addUnquoted(doc, scalar, place)
	}
	name := doc.object().GetName()
	if err := wire.Strict(doc.Object, into); err != nil {
		return fmt.Errorf("%s: %s %s is invalid: %w", doc.Source, noun, name, err)
	}
	if o := doc.object(); o.GetAPIVersion() != v1alpha1.APIVersion || o.GetKind() != kind {
		return fmt.Errorf("%s: %s %s must have apiVersion %s and kind %s", doc.Source, noun, name, v1alpha1.APIVersion, kind)
	}
	s.origins[reference{kind, name}] = doc
	return nil
}

// isCalendar is also true of "MaintenanceCalender" and the like, because a freeze must not be left out for its spelling.
func isCalendar(doc Document) bool {
	o := doc.object()
	return strings.Contains(letters(o.GetKind()), "calend") && strings.HasPrefix(strings.ToLower(o.GetAPIVersion()), "maintenance.") &&
		(o.GroupVersionKind().Group == v1alpha1.Group || strings.EqualFold(o.GetKind(), v1alpha1.KindCalendar))
}

func isPolicy(doc Document) bool {
	o := &cluster.Object{Object: doc.Object}
	return strings.EqualFold(o.GetKind(), v1alpha1.KindPolicy) && strings.HasPrefix(strings.ToLower(o.GetAPIVersion()), "maintenance.")
}

// textEverywhere is true of fields that hold text in any object, even where YAML sees a number.
func textEverywhere(path []string) bool {
	n := len(path)
	return n >= 2 && (path[0] == "metadata" && slices.Contains([]string{"name", "namespace", "labels", "annotations", "resourceVersion", "uid"}, path[1]) ||
		path[n-2] == "matchLabels" || n == 4 && path[0] == "status" && path[1] == "conditions" && path[3] == "status") ||
		slices.Equal(path, []string{"status", "version"})
}

// textIn is true of the fields that an API type declares as strings.
func textIn(root reflect.Type) func(path []string) bool {
	return func(path []string) bool {
		t := root
		for _, key := range path {
			if t = childType(t, key); t == nil {
				return false
			}
			if t.Kind() == reflect.Pointer {
				t = t.Elem()
			}
		}
		return t.Kind() == reflect.String
	}
}

// childType is the type of an element, or of the field with a JSON name. It is nil if there is none.
// Raw JSON has no named fields, so a number in a template stays a number.
func childType(t reflect.Type, key string) reflect.Type {
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return t.Elem()
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == key {
				return field.Type
			}
		}
		return nil
	default:
		return nil
	}
}

// Source tells where a policy was read.
func (s *Set) Source(policy string) string {
	return s.origins[reference{v1alpha1.KindPolicy, policy}].Source
}

// CalendarSource tells where a calendar was read.
func (s *Set) CalendarSource(name string) string {
	return s.origins[reference{v1alpha1.KindCalendar, name}].Source
}

// File is the path of the file that holds a policy, or "" if it came from standard input.
func (s *Set) File(policy string) string {
	return s.origins[reference{v1alpha1.KindPolicy, policy}].File
}

// Objects are the documents, completed with what a cluster would add to them.
func (s *Set) Objects() []*cluster.Object {
	var objects, xrds []*cluster.Object
	uids := map[string]types.UID{}
	for _, doc := range s.Documents {
		o := (&cluster.Object{Object: doc.Object}).DeepCopy()
		objects = append(objects, o)
		switch {
		case cluster.SameKind(cluster.TypeOf(o), cluster.Record):
			cluster.Set(o, cluster.String(o, "spec", "policy"), "metadata", "labels", v1alpha1.LabelPolicy)
			uids[ledger.Key(cluster.String(o, "spec", "instance", "kind"), o.GetNamespace(), cluster.String(o, "spec", "instance", "name"))] =
				types.UID(cluster.String(o, "spec", "instance", "uid"))
		case cluster.String(o, "spec", "claimRef", "kind") != "":
			xrds = append(xrds, impliedXRD(o))
		}
	}
	for _, o := range objects {
		// An instance from Git has no UID, so it gets the UID that its record names.
		if o.GetUID() == "" {
			o.SetUID(uids[ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName())])
		}
	}
	return append(xrds, objects...)
}

// impliedXRD spares the user from passing the XRD along with a claim and its composite.
func impliedXRD(composite *cluster.Object) *cluster.Object {
	gvk := composite.GroupVersionKind()
	xrd := cluster.Update(cluster.XRD, "", "implied-"+strings.ToLower(gvk.GroupKind().String()), "", "")
	cluster.Set(xrd, gvk.Group, "spec", "group")
	cluster.Set(xrd, gvk.Kind, "spec", "names", "kind")
	cluster.Set(xrd, cluster.String(composite, "spec", "claimRef", "kind"), "spec", "claimNames", "kind")
	return xrd
}

// Secret reads a Secret among the files. One that is missing gives no credentials.
func (s *Set) Secret(namespace, name string) (map[string][]byte, error) {
	for _, doc := range s.Documents {
		if o := (&cluster.Object{Object: doc.Object}); o.GetKind() == "Secret" && o.GetNamespace() == namespace && o.GetName() == name {
			return SecretData(o)
		}
	}
	return map[string][]byte{}, nil
}

// SecretData reads data and stringData. Its error tells nothing of either.
func SecretData(o *cluster.Object) (map[string][]byte, error) {
	secret, err := cluster.As[corev1.Secret](o)
	if err != nil {
		return nil, fmt.Errorf("cannot read Secret %s: data must be base64, and stringData quoted text", names.Key(o.GetNamespace(), o.GetName()))
	}
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	for key, value := range secret.StringData {
		data[key] = []byte(value)
	}
	return data, nil
}

// Gaps tells what the files lack for a true picture of a kind's instances.
func (s *Set) Gaps(t v1alpha1.TypeRef) []string {
	held, kinds := map[string]bool{}, map[string]bool{}
	var instances []*cluster.Object
	for _, doc := range s.Documents {
		o := &cluster.Object{Object: doc.Object}
		held[ledger.Key(o.GetKind(), o.GetNamespace(), o.GetName())], kinds[o.GroupVersionKind().GroupKind().String()] = true, true
		if cluster.SameKind(cluster.TypeOf(o), t) {
			instances = append(instances, o)
		} else if group := o.GroupVersionKind().Group; letters(o.GetKind()) == letters(t.Kind) && letters(group) == letters(cluster.GVK(t).Group) {
			return []string{fmt.Sprintf("%s is left out, as a cluster would refuse it: write its apiVersion and kind as %s and %s", doc.Source, t.APIVersion, t.Kind)}
		}
	}
	if len(instances) == 0 {
		return []string{fmt.Sprintf("the files hold no %s, only %s", cluster.GVK(t).GroupKind(), text.Join(slices.Sorted(maps.Keys(kinds))))}
	}
	for _, claim := range instances {
		kind, name := cluster.String(claim, "spec", "resourceRef", "kind"), cluster.String(claim, "spec", "resourceRef", "name")
		if name != "" && !held[ledger.Key(kind, "", name)] {
			return []string{fmt.Sprintf("the files lack %s %s, the composite of claim %s; in a cluster, its conditions and its revision count", kind, name, claim.GetName())}
		}
	}
	return nil
}

// letters normalises a name, so that spellings match if they differ only in case, character width or punctuation.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}
