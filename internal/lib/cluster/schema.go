package cluster

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// Plurals are the names that a kind may have in RBAC, the likeliest first. That of a kind such as Redis is as often redis as redises.
func Plurals(t v1alpha1.TypeRef) []string {
	guess, _ := meta.UnsafeGuessKindToResource(GVK(t))
	if singular := strings.ToLower(t.Kind); t.Plural == "" && strings.HasSuffix(singular, "s") && singular != guess.Resource {
		return []string{guess.Resource, singular}
	}
	return []string{cmp.Or(t.Plural, guess.Resource)}
}

// A Schema is what a CRD says about one field. It is nil for a kind without a CRD.
type Schema map[string]any

// SchemaOf reads the CRD of a kind. The only error is ErrPending.
func SchemaOf(reader Reader, t v1alpha1.TypeRef) (schema Schema, pending error) {
	for _, plural := range Plurals(t) {
		crd, err := reader.Get(CRD, "", plural+"."+GVK(t).Group)
		pending = cmp.Or(pending, err)
		versions, _ := Field(cmp.Or(crd, &Object{}), "spec", "versions").([]any)
		for _, entry := range versions {
			if fields, _ := entry.(map[string]any); fields["name"] == GVK(t).Version {
				schema, _ = Field(&Object{Object: fields}, "schema", "openAPIV3Schema").(map[string]any)
			}
		}
	}
	return schema, pending
}

// Below is the schema of a field of an object, or of an entry of a list.
func (s Schema) Below(path ...string) Schema {
	if s == nil || len(path) == 0 {
		return s
	}
	name, rest := path[0], path[1:]
	properties, _ := s["properties"].(map[string]any)
	for _, candidate := range []any{properties[name], s["additionalProperties"], s["items"]} {
		if child, ok := candidate.(map[string]any); ok {
			return Schema(child).Below(rest...)
		}
	}
	return Schema{}
}

// KeepsEntries tells whether applying one value over another would leave a part of the old one. An apply merges maps, and lists
// with keys, and cannot remove what another manager has set. Without a schema, each map and each list may be such a one.
func (s Schema) KeepsEntries(old, applied any) bool {
	switch old := old.(type) {
	case map[string]any:
		entries, isMap := applied.(map[string]any)
		if !isMap || s["x-kubernetes-map-type"] == "atomic" {
			return false
		}
		for key, value := range old {
			if entries[key] == nil || s.Below(key).KeepsEntries(value, entries[key]) {
				return true
			}
		}
	case []any:
		entries, isList := applied.([]any)
		merged := s == nil || s["x-kubernetes-list-type"] == "map" || s["x-kubernetes-list-type"] == "set"
		return isList && merged && slices.ContainsFunc(old, func(value any) bool {
			return !slices.ContainsFunc(entries, func(entry any) bool { return SameValue(entry, value) || s.replacesEntry(value, entry) })
		})
	}
	return false
}

// replacesEntry is true of two entries of a list that have the same keys, where nothing of the old one would be left.
func (s Schema) replacesEntry(old, applied any) bool {
	keys, _ := s["x-kubernetes-list-map-keys"].([]any)
	before, _ := old.(map[string]any)
	after, _ := applied.(map[string]any)
	differs := func(key any) bool { return TextOf(before[TextOf(key)]) != TextOf(after[TextOf(key)]) }
	return len(keys) > 0 && !slices.ContainsFunc(keys, differs) && !s.Below("").KeepsEntries(old, applied)
}
