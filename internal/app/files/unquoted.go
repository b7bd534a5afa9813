package files

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Place is the kind of field that holds an unquoted value. Its text is the noun for such a value.
type Place string

// The places.
const (
	InPolicy   Place = "policy value"
	InCalendar Place = "calendar value"
	InVersion  Place = "instance version"
	InMetadata Place = "metadata value"
)

// An Unquoted is a number or a boolean in a field that takes text.
type Unquoted struct {
	Scalar
	Place Place
	// Object reads like "Postgres shop/db".
	Object string
	Source string
}

// Problem names the field, and says what a cluster does with it.
func (u Unquoted) Problem() string {
	outcome := "a cluster refuses the object"
	if u.Place == InVersion {
		outcome += " or holds the instance as " + string(v1alpha1.ReasonInvalidVersion)
	}
	return fmt.Sprintf("%s is %s without quotes, which is not text, so %s",
		text.Clip(u.Field, text.MaxQuoted), text.Clip(u.Typed, maxQuoted), outcome)
}

// Cure shows the value as it must be written.
func (u Unquoted) Cure() string {
	return fmt.Sprintf("put it in quotes, as %s, in %s", quote(u.Typed), u.Source)
}

// UnquotedWarnings has at most one line for each Place, because a fleet may repeat a mistake thousands of times.
func (s *Set) UnquotedWarnings() (warnings []string) {
	for _, place := range []Place{InPolicy, InCalendar, InVersion, InMetadata} {
		all := slices.DeleteFunc(slices.Clone(s.Unquoted), func(u Unquoted) bool { return u.Place != place })
		if len(all) == 0 {
			continue
		}
		warning := fmt.Sprintf("%s read as typed. %s: %s; %s",
			text.Count(len(all), "unquoted "+string(place)), all[0].Object, all[0].Problem(), all[0].Cure())
		if len(all) > 1 {
			warning += "; validate lists the others"
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func (s *Set) addUnquoted(doc Document, scalar Scalar, place Place) {
	s.Unquoted = append(s.Unquoted, Unquoted{Scalar: scalar, Place: place, Object: doc.describe(), Source: doc.Source})
}

// resolveObject resolves a document that is no policy or calendar, and notes the values in it that need quotes.
func (s *Set) resolveObject(doc Document, versions []versionField) {
	o := &cluster.Object{Object: doc.Object}
	var typed []Scalar
	for _, v := range versions {
		// A whole number is a version as it stands. Any other number would lose its spelling.
		if value, _ := v.path.Get(o); len(v.path) > 0 && !v.path.InMetadata() {
			if spelling, unquoted := textOf(value); unquoted && reflect.TypeOf(value).Kind() != reflect.Int64 {
				v.path.Set(o, o, nil, spelling)
				maps.Copy(doc.Object, o.Object)
				typed = append(typed, Scalar{Field: v.path.String(), Typed: spelling})
			}
		}
	}
	for _, scalar := range append(typed, Resolve(doc.Object, textEverywhere)...) {
		switch {
		case slices.ContainsFunc(versions, func(v versionField) bool {
			return v.isOn(o) && (scalar.Field == v.path.String() || scalar.Field == fieldName(v.path, nil))
		}):
			s.addUnquoted(doc, scalar, InVersion)
		case strings.HasPrefix(scalar.Field, "metadata."):
			s.addUnquoted(doc, scalar, InMetadata)
		}
	}
}

// A versionField is where a policy reads versions: on its instances, or on a related object.
type versionField struct {
	kind     v1alpha1.TypeRef
	selector labels.Selector
	path     policy.FieldPath
}

// versionFieldOf passes over a bad path or selector, which Compile reports.
func versionFieldOf(spec v1alpha1.PolicySpec) versionField {
	v := versionField{kind: spec.Instances.TypeRef, selector: labels.Everything()}
	v.path, _ = policy.ParseFieldPath(spec.Version.FieldPath)
	if at := slices.IndexFunc(spec.Related, func(r v1alpha1.Related) bool { return r.Name == spec.Version.Object }); at >= 0 {
		v.kind = spec.Related[at].TypeRef
	} else if selector, err := metav1.LabelSelectorAsSelector(spec.Instances.Selector); err == nil && spec.Instances.Selector != nil {
		v.selector = selector
	}
	return v
}

func (v versionField) isOn(o *cluster.Object) bool {
	return cluster.SameKind(cluster.TypeOf(o), v.kind) && v.selector.Matches(labels.Set(o.GetLabels()))
}
