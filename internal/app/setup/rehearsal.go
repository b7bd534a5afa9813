package setup

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Rehearsal finds a copy that could touch its original, or could not be cleaned up. Objects may show the scope of the policy's kind.
func Rehearsal(pol *policy.Policy, objects []*cluster.Object) (findings []Finding) {
	if pol.Rehearsal == nil {
		return nil
	}
	kind := cluster.GVK(pol.Spec.Instances.TypeRef)
	if slices.ContainsFunc(objects, func(o *cluster.Object) bool {
		defines := cluster.String(o, "spec", "group") == kind.Group && cluster.String(o, "spec", "names", "kind") == kind.Kind
		legacy := o.GetAPIVersion() == "apiextensions.crossplane.io/v1"
		return defines && (legacy || slices.Contains([]string{"Cluster", "LegacyCluster"}, cluster.String(o, "spec", "scope")))
	}) {
		findings = append(findings, OfPolicy(pol.Name, "spec.rehearsal: "+policy.NoCleanUp, "remove spec.rehearsal"))
	}
	return findings
}
