package gather

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// relatedObjects finds what spec.related names.
type relatedObjects struct {
	scope
	// composed indexes each related kind by composite, once for the whole fleet.
	composed map[string]map[string][]*cluster.Object
}

// labelComposite is how Crossplane marks a composed resource.
const labelComposite = "crossplane.io/composite"

// read finds the instance's other objects. One that is missing is absent from the variable related.
func (r *relatedObjects) read(item *plan.Item, s *subject) error {
	found := map[string]any{}
	s.vars[expr.Related] = found
	if s.version == nil || s.version.Holder == nil {
		s.holder = s.instance
	}
	var pending error
	for i := range r.Policy.Related {
		related := &r.Policy.Related[i]
		matches, err := r.find(related, *s)
		switch {
		case errors.Is(err, cluster.ErrPending):
			pending = err
		case err != nil:
			item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonExpressionFailed, err.Error())
		case len(matches) > 1:
			item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonRelatedAmbiguous, fmt.Sprintf(
				"both %s and %s are related.%s; narrow its where", matches[0].GetName(), matches[1].GetName(), related.Name))
		case len(matches) == 1:
			found[related.Name] = matches[0].Object
		}
		if s.version != nil && s.version.Holder == related && found[related.Name] != nil {
			s.holder = matches[0]
			item.Facts.Holder = &plan.Holder{Namespace: s.holder.GetNamespace(), Name: s.holder.GetName(),
				UID: s.holder.GetUID(), ResourceVersion: s.holder.GetResourceVersion()}
		}
	}
	return pending
}

func (r *relatedObjects) find(related *policy.Related, s subject) ([]*cluster.Object, error) {
	if related.ObjectName != nil {
		// These decide what Select asks for, which must be the same in each of its calls.
		vars := s.vars.Metered(nil)
		name, errName := related.ObjectName.String(vars)
		namespace, errNamespace := related.Namespace.String(vars)
		if err := cmp.Or(errName, errNamespace); err != nil || name == "" {
			return nil, err
		}
		object, err := r.reader.Get(related.Type, cmp.Or(namespace, s.instance.GetNamespace()), name)
		if object == nil || s.ownedByNamesake(object) {
			return nil, err
		}
		return []*cluster.Object{object}, nil
	}
	// A claim that is not bound has no composed resources, whatever shares its name.
	if s.composite == nil && r.Plan.Fleet.Status.Composite != nil {
		return nil, nil
	}
	composite := s.real()
	candidates, err := r.composedBy(related, composite.GetName())
	var matches []*cluster.Object
	for _, candidate := range candidates {
		if composite.GetNamespace() != "" && candidate.GetNamespace() != composite.GetNamespace() || s.ownedByNamesake(candidate) {
			continue
		}
		chosen, err := related.Where.Bool(s.vars.With(expr.Resource, candidate.Object))
		if err != nil {
			return nil, err
		}
		if chosen || related.Where == nil {
			matches = append(matches, candidate)
		}
	}
	return matches, err
}

// ownedByNamesake is true of an object that belongs to an earlier or a later composite of the same name.
// The garbage collector and the cache both take their time, so the two can be read together.
func (s subject) ownedByNamesake(object *cluster.Object) bool {
	composite := s.real()
	if composite.GetNamespace() != "" && object.GetNamespace() != composite.GetNamespace() {
		return false
	}
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Name == composite.GetName() && owner.UID != composite.GetUID() &&
			cluster.SameKind(v1alpha1.TypeRef{APIVersion: owner.APIVersion, Kind: owner.Kind}, cluster.TypeOf(composite))
	})
}

func (r *relatedObjects) composedBy(related *policy.Related, composite string) ([]*cluster.Object, error) {
	if !r.Plan.Can.SeeFleet {
		if len(validation.IsValidLabelValue(composite)) > 0 {
			return nil, nil
		}
		objects, err := r.reader.List(related.Type, "", map[string]string{labelComposite: composite})
		return slices.Collect(objects), err
	}
	if r.composed[related.Name] == nil {
		objects, err := r.reader.List(related.Type, "", nil)
		if err != nil {
			return nil, err
		}
		index := map[string][]*cluster.Object{}
		for object := range objects {
			of := cluster.String(object, "metadata", "labels", labelComposite)
			index[of] = append(index[of], object)
		}
		r.composed[related.Name] = index
	}
	return r.composed[related.Name][composite], nil
}
