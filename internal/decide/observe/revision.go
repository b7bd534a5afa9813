package observe

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// LabelComposition ties a CompositionRevision to its Composition.
const LabelComposition = "crossplane.io/composition-name"

// CompositeName is the name of the composite that a claim is bound to.
func CompositeName(claim *cluster.Object) string {
	return cluster.String(claim, "spec", "resourceRef", "name")
}

// Binds tells whether a composite confirms that it is the claim's. A tenant can edit the claim's reference, so the composite must point back.
func Binds(composite, claim *cluster.Object) bool {
	return composite != nil && cluster.String(composite, "spec", "claimRef", "name") == claim.GetName() &&
		cluster.String(composite, "spec", "claimRef", "namespace") == claim.GetNamespace()
}

// CompositeKindOf finds the kind behind a kind of claim. It is nil for any other kind.
func CompositeKindOf(claim v1alpha1.TypeRef, xrds iter.Seq[*cluster.Object]) *v1alpha1.CompositeKind {
	for xrd := range xrds {
		if cluster.String(xrd, "spec", "group") == cluster.GVK(claim).Group && cluster.String(xrd, "spec", "claimNames", "kind") == claim.Kind {
			return &v1alpha1.CompositeKind{Claim: v1alpha1.TypeRef{APIVersion: claim.APIVersion, Kind: claim.Kind}, TypeRef: v1alpha1.TypeRef{APIVersion: claim.APIVersion, Kind: cluster.String(xrd, "spec", "names", "kind")}}
		}
	}
	return nil
}

func (o *Observer) readRevision(item *plan.Item, s subject) {
	if s.composite != nil {
		item.Facts.Composite = s.composite.GetName()
	}
	if o.Policy.Revision == nil {
		item.Status.Revision = v1alpha1.Movement{}
		return
	}
	// What a claim leaves unset, its composite decides.
	field := func(path ...string) string {
		own, _ := cluster.Machinery(s.instance, path...).(string)
		inherited, _ := cluster.Machinery(s.real(), path...).(string)
		return text.Clip(cmp.Or(own, inherited), validation.DNS1123SubdomainMaxLength)
	}
	f := &item.Facts
	f.Legacy, f.Composition, f.Pinning = cluster.Legacy(s.instance), field("compositionRef", "name"), plan.Unpinned
	f.Revision = runningRevision(s)
	own, _ := cluster.Machinery(s.instance, "compositionRevisionRef", "name").(string)
	f.Lagging = own != f.Revision
	var err error
	if f.Immediate, err = o.Policy.Revision.ImmediateWhen.Bool(s.vars); err != nil {
		item.Wait(v1alpha1.GateTarget, v1alpha1.ReasonExpressionFailed, err.Error())
	}
	selector, _ := cluster.Machinery(s.instance, "compositionRevisionSelector", "matchLabels").(map[string]any)
	pin, _ := selector[o.Policy.Revision.PinLabel].(string)
	switch {
	case field("compositionUpdatePolicy") == "Manual":
		f.Pinning, f.Revision = plan.PinnedByRef, field("compositionRevisionRef", "name")
	case pin != "":
		f.Pinning, f.Pin = plan.PinnedByLabel, text.Clip(pin, validation.LabelValueMaxLength)
	}
	if f.Pinning != plan.PinnedByRef {
		f.Selector = map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(selector))[:min(len(selector), maxSelectorLabels)] {
			if value, _ := selector[key].(string); key != o.Policy.Revision.PinLabel {
				f.Selector[text.Clip(key, 320)] = text.Clip(value, validation.LabelValueMaxLength)
			}
		}
	}
	if was := item.Status.Revision.Current; was != f.Revision && f.Pinning != plan.Unpinned {
		f.ChangedFrom.Revision = was
	}
	item.Status.Revision = v1alpha1.Movement{Current: f.Revision}
}

// maxSelectorLabels keeps one instance from filling the plan.
const maxSelectorLabels = 16

func runningRevision(s subject) string {
	name, _ := cluster.Machinery(s.real(), "compositionRevisionRef", "name").(string)
	return text.Clip(name, validation.DNS1123SubdomainMaxLength)
}

// Revision reduces a CompositionRevision.
func Revision(o *cluster.Object) plan.Revision {
	number, _ := cluster.Field(o, "spec", "revision").(int64)
	set := o.GetLabels()
	return plan.Revision{Name: o.GetName(), Composition: set[LabelComposition], Number: number, Created: o.GetCreationTimestamp().UTC(), Labels: set}
}
