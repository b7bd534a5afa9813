package setup

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

type xrd struct {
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

type property struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
}

// versionFields lists the strings below p that are named like a version, the likeliest first.
func versionFields(p property, path policy.FieldPath) []policy.FieldPath {
	var found []policy.FieldPath
	for _, name := range slices.Sorted(maps.Keys(p.Properties)) {
		child, at := p.Properties[name], append(slices.Clone(path), name)
		if lower := strings.ToLower(name); child.Type == "string" && lower != "apiversion" && (strings.HasSuffix(lower, "version") || strings.HasSuffix(lower, "tag")) {
			found = append(found, at)
		}
		found = append(found, versionFields(child, at)...)
	}
	slices.SortStableFunc(found, func(a, b policy.FieldPath) int { return cmp.Compare(len(a.String()), len(b.String())) })
	return found
}

type facts struct {
	Name, Claim string
	Type        v1alpha1.TypeRef
	Spec        []policy.FieldPath
	Status      []policy.FieldPath
}

// Starter prints a commented policy for a kind, typed as its name or its plural, with or without its group.
func Starter(out io.Writer, typed string, xrds []*cluster.Object) error {
	var matches []facts
	var kinds []string
	for _, object := range xrds {
		x, err := cluster.As[xrd](object)
		if err != nil {
			return err
		}
		for _, n := range []kindNames{x.Spec.Names, x.Spec.ClaimNames} {
			if n.Kind == "" {
				continue
			}
			group := "." + x.Spec.Group
			kinds = append(kinds, n.Kind+group)
			if _, ok := text.OneOf(typed, n.Kind, n.Plural, n.Kind+group, n.Plural+group); ok {
				matches = append(matches, factsOf(x, n))
			}
		}
	}
	switch len(matches) {
	case 0:
		return fmt.Errorf("no XRD defines %s; there are: %s", text.Quote(typed), cmp.Or(text.Join(kinds), "none"))
	case 1:
		return starterPolicy.Execute(out, matches[0])
	}
	return fmt.Errorf("%s is a kind in both %s and %s; add the group, as in KIND.GROUP", text.Quote(typed), matches[0].Type.APIVersion, matches[1].Type.APIVersion)
}

func factsOf(x *xrd, n kindNames) facts {
	f := facts{Name: strings.ToLower(n.Kind), Type: v1alpha1.TypeRef{Kind: n.Kind, Plural: n.Plural}}
	if n.Kind != x.Spec.ClaimNames.Kind {
		f.Claim = x.Spec.ClaimNames.Kind
	}
	for _, v := range x.Spec.Versions {
		if v.Referenceable {
			root := v.Schema.OpenAPIV3Schema.Properties
			f.Type.APIVersion = x.Spec.Group + "/" + v.Name
			f.Spec, f.Status = versionFields(root["spec"], policy.FieldPath{"spec"}), versionFields(root["status"], policy.FieldPath{"status"})
		}
	}
	return f
}

var starterPolicy = template.Must(template.New("policy").Parse(`apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: {{.Name}}
spec:
  # Only fleets and records are written. Remove this line once they show what you expect.
  mode: Observe
  instances:
{{- if .Claim}}
    # Where these have claims, maintain the kind {{.Claim}} instead: a claim overwrites its composite.
{{- end}}
    apiVersion: {{.Type.APIVersion}}
    kind: {{.Type.Kind}}
    plural: {{.Type.Plural}}
  schedule:
    timeZone: UTC
    windows: ["Tue-Thu 02:00-05:00"]
    minRemaining: 30m
  revision:
    minimumAge: 7d
    # Pins instances that follow revisions by themselves, so that they wait for a window too.
    # adopt: true
{{- if .Spec}}
  # Name the source of the versions, and take the comment marks off.
{{- else}}
  # The XRD has no field that looks like a version. If there is one, fill this in.
{{- end}}
  # version:
  #   fieldPath: {{if .Spec}}{{index .Spec 0}}{{range slice .Spec 1}}
  #   # or {{.}}{{end}}{{else}}spec.version{{end}}
  #   source:
  #     oci: {repository: registry.example.org/{{.Name}}}
  #   allow: Patch
  #   minimumAge: 3d
  # Without a backend, nothing is backed up before a change.
  # backup:
  #   k8up: {}
  rollout:
    maxConcurrent: 10%
    slowStart: true
  verify:
    stableFor: 2m
    timeout: 15m
{{- if and .Spec .Status}}
    # With a version, this shows that the service really runs it.
    # checks:
    #   - {name: running, expression: "instance.{{index .Status 0}} == target.version"}
{{- end}}
`))
