package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Evidence warns of a policy that may call a run verified although the controller has never seen the change.
// The policy's instances among objects show whether their kind reports an observedGeneration.
func Evidence(pol *policy.Policy, objects []*cluster.Object) []Finding {
	seenWithout := false
	for _, o := range objects {
		if cluster.SameKind(cluster.TypeOf(o), pol.Spec.Instances.TypeRef) && cluster.Field(o, "status") != nil {
			if cluster.ObservedGeneration(o) != 0 {
				return nil
			}
			seenWithout = true
		}
	}
	readsRevision := slices.ContainsFunc(pol.Spec.Verify.Checks, func(c v1alpha1.Check) bool { return strings.Contains(string(c.Expression), "target.revision") })
	noConditions := len(pol.Verify.Conditions) == 0
	var what string
	switch {
	case pol.Version != nil && noConditions && !pol.Verify.ChecksTarget && pol.Version.Running == nil:
		what = "version"
	case pol.Revision != nil && !readsRevision && (noConditions || pol.Verify.ChecksTarget && seenWithout):
		what = "revision"
	default:
		return nil
	}
	return []Finding{OfPolicy(pol.Name, fmt.Sprintf(
		"where an instance reports no observedGeneration, nothing shows that its controller has seen a new %s, and the run succeeds all the same", what),
		"add a check to spec.verify.checks that compares the instance's status with target."+what).asWarning()}
}
