package setup

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// A Sample is a live instance and what surrounds it.
type Sample struct {
	Kind Kind
	// CRD is nil for a built-in kind.
	CRD *cluster.Object
	// Instance is nil if the kind has none.
	Instance *cluster.Object
	// All are the kind's instances, with that one.
	All []*cluster.Object
	// Composite is the one behind a claim, or a composite itself.
	Composite *cluster.Object
	Composed  []Composed
	// K8upSchedules and VolumeClaims are those of DataNamespace.
	K8upSchedules, VolumeClaims      []*cluster.Object
	VeleroSchedules, SnapshotClasses []*cluster.Object
	// Unread names the kinds that the user may not read.
	Unread []string
}

// Composed is a resource of a composite.
type Composed struct {
	*cluster.Object
	Plural string
}

// Choose returns the instance that has the most to show, or nil.
func Choose(instances []*cluster.Object) *cluster.Object {
	var best *cluster.Object
	var bestFlaws []int
	for _, o := range instances {
		var flaws []int
		// The gravest comes first. Our own Function belongs to Helm.
		for _, flawed := range []bool{o.GetDeletionTimestamp() != nil, controllerOf(o) != nil, o.GetName() == pipeline.DefaultFunction,
			len(versionFields(o)) == 0, cluster.Field(o, "status") == nil, isUnready(o)} {
			if flaws = append(flaws, 0); flawed {
				flaws[len(flaws)-1] = 1
			}
		}
		if best == nil || cmp.Or(slices.Compare(flaws, bestFlaws), cmp.Compare(keyOf(o), keyOf(best))) < 0 {
			best, bestFlaws = o, flaws
		}
	}
	return best
}

func keyOf(o *cluster.Object) string { return names.Key(o.GetNamespace(), o.GetName()) }

func isUnready(o *cluster.Object) bool {
	return slices.ContainsFunc(coreConditions, func(name string) bool {
		c, ok := cluster.ConditionOf(o, name)
		return ok && !c.True()
	})
}

// controllerOf is the kind of the object that writes this one's spec: its controller, or a composite's claim.
func controllerOf(o *cluster.Object) *v1alpha1.TypeRef {
	if owner := metav1.GetControllerOf(o); owner != nil {
		return &v1alpha1.TypeRef{APIVersion: owner.APIVersion, Kind: owner.Kind}
	}
	if kind := cluster.String(o, "spec", "claimRef", "kind"); kind != "" {
		return &v1alpha1.TypeRef{APIVersion: cluster.String(o, "spec", "claimRef", "apiVersion"), Kind: kind}
	}
	return nil
}

// DataNamespace is where an instance keeps its data, and the expression for it unless that is the instance's own.
func DataNamespace(o *cluster.Object) (string, v1alpha1.Expression) {
	if namespace := cluster.String(o, "status", "instanceNamespace"); namespace != "" {
		return namespace, "instance.status.instanceNamespace"
	}
	return o.GetNamespace(), ""
}

// entriesAt are the objects in a list.
func entriesAt(o *cluster.Object, path ...string) (entries []*cluster.Object) {
	list, _ := cluster.Field(o, path...).([]any)
	for _, entry := range list {
		if fields, ok := entry.(map[string]any); ok {
			entries = append(entries, &cluster.Object{Object: fields})
		}
	}
	return entries
}

// ResourceRefs name the resources of a composite.
func ResourceRefs(composite *cluster.Object) []*cluster.Object {
	return entriesAt(composite, cluster.MachineryPath(cluster.Legacy(composite), "resourceRefs")...)
}

// composedOf returns the composite's resource of a kind, if it has exactly one.
func (s Sample) composedOf(t v1alpha1.TypeRef) *cluster.Object {
	found := slices.DeleteFunc(slices.Clone(s.Composed), func(c Composed) bool { return !cluster.SameKind(cluster.TypeOf(c.Object), t) })
	if len(found) != 1 {
		return nil
	}
	return found[0].Object
}

func (s Sample) schema() property {
	if d, err := cluster.As[definition](cmp.Or(s.CRD, &cluster.Object{})); err == nil {
		for _, v := range d.Spec.Versions {
			if v.Name == cluster.GVK(s.Kind.TypeRef).Version {
				return v.Schema.OpenAPIV3Schema
			}
		}
	}
	return property{}
}

// isManaged is true of a provider's resource.
func (s Sample) isManaged() bool {
	return s.Instance != nil && cluster.Field(s.Instance, "spec", "forProvider") != nil
}
