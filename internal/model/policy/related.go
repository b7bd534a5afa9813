package policy

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (f *faults) related(specs []v1alpha1.Related) []Related {
	var out []Related
	for i, spec := range specs {
		at := index("spec.related", i)
		f.present(at+".name", spec.Name)
		f.typeRef(at, spec.TypeRef)
		switch {
		case slices.ContainsFunc(out, func(r Related) bool { return r.Name == spec.Name }):
			f.add(at+".name", "another entry is named "+text.Quote(spec.Name))
		case spec.APIVersion == "v1" && spec.Kind == "Secret":
			f.add(at+".kind", "must not be Secret, because what an expression reads can end up on a record")
		case spec.ObjectName == "" && spec.Namespace != "":
			f.add(at+".namespace", "goes with objectName")
		case spec.ObjectName != "" && spec.Where != "":
			f.add(at+".where", "is for composed resources; leave it or objectName out")
		}
		out = append(out, Related{
			Name: spec.Name, Type: spec.TypeRef,
			ObjectName: f.optional(at+".objectName", spec.ObjectName, expr.String),
			Namespace:  f.optional(at+".namespace", spec.Namespace, expr.String),
			Where:      f.optional(at+".where", spec.Where, expr.Bool, expr.Resource),
		})
	}
	return out
}

func (f *faults) holder(p *Policy) {
	if p.Version == nil || p.Spec.Version.Object == "" {
		return
	}
	at := slices.IndexFunc(p.Related, func(r Related) bool { return r.Name == p.Spec.Version.Object })
	switch {
	case at < 0:
		f.add("spec.version.object", "spec.related has no entry named "+text.Quote(p.Spec.Version.Object))
	case p.Spec.Together:
		f.add("spec.together", "cannot be one write, because spec.version.object puts the version on another object")
	default:
		p.Version.Holder = &p.Related[at]
	}
}
