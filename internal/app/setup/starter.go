package setup

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/template"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// ErrUnknownKind means that none of the definitions has the kind.
var ErrUnknownKind = errors.New("no XRD or CRD defines")

// A definition is an XRD or a CRD.
type definition struct {
	Kind string `json:"kind"`
	Spec struct {
		Group      string    `json:"group"`
		Names      kindNames `json:"names"`
		ClaimNames kindNames `json:"claimNames"`
		Versions   []struct {
			Name          string `json:"name"`
			Referenceable bool   `json:"referenceable"`
			Storage       bool   `json:"storage"`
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

type starter struct {
	guesses
	Name, Claim string
	Type        v1alpha1.TypeRef
	Composite   bool
}

// Starter prints a commented policy for a kind, typed as its name or its plural, with or without its group.
func Starter(out io.Writer, typed string, definitions []*cluster.Object) error {
	var matches []starter
	var composites []string
	for _, object := range definitions {
		d, err := cluster.As[definition](object)
		if err != nil {
			return err
		}
		for _, n := range []kindNames{d.Spec.Names, d.Spec.ClaimNames} {
			if n.Kind == "" {
				continue
			}
			group := "." + d.Spec.Group
			if d.Kind == cluster.XRD.Kind {
				composites = append(composites, n.Kind+group)
			}
			if _, ok := text.OneOf(typed, n.Kind, n.Plural, n.Kind+group, n.Plural+group); ok {
				matches = append(matches, starterOf(d, n))
			}
		}
	}
	switch len(matches) {
	case 0:
		return fmt.Errorf("%w %s; the composites and claims are: %s", ErrUnknownKind, text.Quote(typed), cmp.Or(text.Join(composites), "none"))
	case 1:
		return starterPolicy.Execute(out, matches[0])
	}
	return fmt.Errorf("%s is a kind in both %s and %s; add the group, as in KIND.GROUP", text.Quote(typed), matches[0].Type.APIVersion, matches[1].Type.APIVersion)
}

func starterOf(d *definition, n kindNames) starter {
	s := starter{Name: strings.ToLower(n.Kind), Type: v1alpha1.TypeRef{Kind: n.Kind, Plural: n.Plural}, Composite: d.Kind == cluster.XRD.Kind}
	if n.Kind != d.Spec.ClaimNames.Kind {
		s.Claim = d.Spec.ClaimNames.Kind
	}
	for _, v := range d.Spec.Versions {
		if v.Referenceable || v.Storage {
			s.Type.APIVersion, s.guesses = d.Spec.Group+"/"+v.Name, guess(v.Schema.OpenAPIV3Schema)
		}
	}
	return s
}

// Off is the comment mark of the version's settings. A composite is maintained without them, through its revisions.
func (s starter) Off() string {
	if s.Composite {
		return "# "
	}
	return ""
}

//go:embed starter.yaml.tmpl
var starterText string

var starterPolicy = template.Must(template.New("policy").Parse(starterText))
