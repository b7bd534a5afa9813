package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Kind is one that a cluster serves.
type Kind struct {
	v1alpha1.TypeRef
	// Composite is true of composites and of claims.
	Composite bool
	// Behind is the kind of a claim's composites.
	Behind *v1alpha1.TypeRef
}

// A definition is an XRD or a CRD.
type definition struct {
	Spec struct {
		Group      string    `json:"group"`
		Names      kindNames `json:"names"`
		ClaimNames kindNames `json:"claimNames"`
		Versions   []struct {
			Name          string `json:"name"`
			Referenceable bool   `json:"referenceable"`
			Schema        struct {
				OpenAPIV3Schema property `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

type kindNames struct {
	Kind   string `json:"kind"`
	Plural string `json:"plural"`
}

// A property is a part of an OpenAPI schema.
type property struct {
	Type       string              `json:"type"`
	Enum       []json.RawMessage   `json:"enum"`
	Properties map[string]property `json:"properties"`
}

func (p property) at(path []string) property {
	for _, name := range path {
		p = p.Properties[name]
	}
	return p
}

// FindKind finds a kind by its name, its plural or a short name, with or without its group. A composite or a claim wins over other kinds.
func FindKind(typed string, xrds []*cluster.Object, served []*metav1.APIResourceList) (Kind, error) {
	composites, err := compositeKinds(xrds)
	if err != nil {
		return Kind{}, err
	}
	matches := slices.DeleteFunc(slices.Clone(composites), func(k Kind) bool { return !k.answersTo(typed) })
	if len(matches) == 0 {
		for _, list := range served {
			for _, r := range list.APIResources {
				k := Kind{TypeRef: v1alpha1.TypeRef{APIVersion: list.GroupVersion, Kind: r.Kind, Plural: r.Name}}
				if !strings.Contains(r.Name, "/") && k.answersTo(typed, r.ShortNames...) {
					matches = append(matches, k)
				}
			}
		}
	}
	switch len(matches) {
	case 0:
		return Kind{}, fmt.Errorf("the cluster has no kind %s; the composites and claims are: %s", text.Quote(typed), cmp.Or(qualifiedNames(composites), "none"))
	case 1:
		return matches[0], nil
	}
	return Kind{}, fmt.Errorf("%s is a kind in several groups; name one of %s", text.Quote(typed), qualifiedNames(matches))
}

func compositeKinds(xrds []*cluster.Object) (kinds []Kind, _ error) {
	for _, xrd := range xrds {
		d, err := cluster.As[definition](xrd)
		if err != nil {
			return nil, err
		}
		for _, v := range d.Spec.Versions {
			if !v.Referenceable {
				continue
			}
			composite := v1alpha1.TypeRef{APIVersion: d.Spec.Group + "/" + v.Name, Kind: d.Spec.Names.Kind, Plural: d.Spec.Names.Plural}
			kinds = append(kinds, Kind{TypeRef: composite, Composite: true})
			if claim := d.Spec.ClaimNames; claim.Kind != "" {
				kinds = append(kinds, Kind{TypeRef: v1alpha1.TypeRef{APIVersion: composite.APIVersion, Kind: claim.Kind, Plural: claim.Plural}, Composite: true, Behind: &composite})
			}
		}
	}
	return kinds, nil
}

func (k Kind) answersTo(typed string, shortNames ...string) bool {
	return slices.ContainsFunc(slices.Concat(shortNames, []string{k.Kind, k.Plural}), func(name string) bool {
		_, ok := text.OneOf(typed, name, name+"."+cluster.GVK(k.TypeRef).Group)
		return ok
	})
}

// CRDName is that of the kind's CRD. A built-in kind has none.
func (k Kind) CRDName() string { return k.Plural + "." + cluster.GVK(k.TypeRef).Group }

func (k Kind) isWorkload() bool { return cluster.IsWorkload(k.TypeRef) }

func qualifiedNames(kinds []Kind) string {
	all := make([]string, len(kinds))
	for i, k := range kinds {
		all[i] = k.Kind + "." + cluster.GVK(k.TypeRef).Group
	}
	slices.Sort(all)
	return text.Join(all)
}
