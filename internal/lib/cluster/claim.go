package cluster

import (
	"iter"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// CompositeName is the name of the composite that a claim is bound to.
func CompositeName(claim *Object) string {
	return String(claim, "spec", "resourceRef", "name")
}

// Binds tells whether a composite confirms that it is the claim's. A tenant can edit the claim's reference, so the composite must point back.
func Binds(composite, claim *Object) bool {
	return composite != nil && String(composite, "spec", "claimRef", "name") == claim.GetName() &&
		String(composite, "spec", "claimRef", "namespace") == claim.GetNamespace()
}

// CompositeKindOf finds the kind behind a kind of claim. It is nil for any other kind.
func CompositeKindOf(claim v1alpha1.TypeRef, xrds iter.Seq[*Object]) *v1alpha1.CompositeKind {
	for xrd := range xrds {
		if String(xrd, "spec", "group") == GVK(claim).Group && String(xrd, "spec", "claimNames", "kind") == claim.Kind {
			return &v1alpha1.CompositeKind{
				Claim:   v1alpha1.TypeRef{APIVersion: claim.APIVersion, Kind: claim.Kind},
				TypeRef: v1alpha1.TypeRef{APIVersion: claim.APIVersion, Kind: String(xrd, "spec", "names", "kind")},
			}
		}
	}
	return nil
}
