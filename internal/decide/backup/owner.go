package backup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// An owner is an instance with what it is made of, which shows whose a claim is.
// A name that is merely alike shows nothing: an application's cache and its database often have the same.
type owner struct {
	instance *cluster.Object
	// composite is the instance itself, unless that is a claim.
	composite *cluster.Object
}

func readOwner(c work.Context, item *plan.Item, instance *cluster.Object) (owner, error) {
	kind := c.Plan.Fleet.Status.Composite
	if kind == nil || item.Facts.Composite == "" {
		return owner{instance, instance}, nil
	}
	composite, err := c.Reader.Get(kind.TypeRef, "", item.Facts.Composite)
	return owner{instance, cmp.Or(composite, instance)}, err
}

// hasToItself is true of a namespace, other than the instance's own, that is named after the instance or its composite.
func (o owner) hasToItself(namespace string) bool {
	return namespace != o.instance.GetNamespace() && slices.ContainsFunc(o.names(), func(name string) bool {
		return strings.Contains("-"+namespace+"-", "-"+name+"-")
	})
}

func (o owner) names() []string { return []string{o.instance.GetName(), o.composite.GetName()} }

// has tells whether an object is the instance, its composite or one of its composed resources.
func (o owner) has(kind string, named func(string) bool) bool {
	refs, _ := cluster.Machinery(o.composite, "resourceRefs").([]any)
	parts := []*cluster.Object{o.instance, o.composite}
	for _, ref := range refs {
		fields, _ := ref.(map[string]any)
		parts = append(parts, &cluster.Object{Object: map[string]any{"kind": fields["kind"], "metadata": map[string]any{"name": fields["name"]}}})
	}
	return slices.ContainsFunc(parts, func(part *cluster.Object) bool {
		return part.GetKind() == kind && part.GetName() != "" && named(part.GetName())
	})
}

// ordinal ends the name of a StatefulSet's claim, after those of its template and of the set.
var ordinal = regexp.MustCompile(`-\d+$`)

func (o owner) owns(c claim) bool {
	is := func(name string) func(string) bool { return func(other string) bool { return other == name } }
	if slices.ContainsFunc(c.object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return o.has(ref.Kind, is(ref.Name)) }) {
		return true
	}
	labels := c.object.GetLabels()
	// A StatefulSet may own its claims, and be a part of a release.
	if controller := metav1.GetControllerOf(c.object); controller != nil && controller.Kind != "StatefulSet" {
		return o.has(c.object.GetKind(), is(c.name))
	}
	release, stem := is(labels["app.kubernetes.io/instance"]), ordinal.ReplaceAllString(c.name, "")
	return slices.Contains(o.names(), labels["crossplane.io/composite"]) || labels["crossplane.io/claim-name"] == o.instance.GetName() ||
		o.has(c.object.GetKind(), is(c.name)) || o.has("Release", release) || o.has("HelmRelease", release) ||
		stem != c.name && o.has("StatefulSet", func(set string) bool { return ofSet(stem, set) })
}

// ofSet takes a template's name to be one word or to end in data, because data-old-cart-0 is more likely old-cart's than cart's.
func ofSet(stem, set string) bool {
	template, found := strings.CutSuffix(stem, "-"+set)
	return found && (!strings.Contains(template, "-") || strings.HasSuffix(template, "-data"))
}
