package setup

import (
	"regexp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var (
	// coreConditions count wherever an instance has them. To leave out one that is False today would accept that state.
	coreConditions = []string{"Ready", "Synced", "Available", "Healthy", "Installed"}
	// likeHealth and unlikeHealth sort the others, since Degraded and UpgradeAvailable can be True too.
	likeHealth   = regexp.MustCompile(`^[A-Za-z]*(Ready|Available|Healthy|Synced|Reconciled|UpToDate)$`)
	unlikeHealth = regexp.MustCompile(`Not[A-Z]|Un[A-Z]|Upgrade|Update|Version|Backup`)
	goodState    = regexp.MustCompile(`^(?i:ready|running|healthy|green|available|deployed)$`)
)

// readHealth fills in what shows that an instance of a kind without an example is healthy.
func (s starter) readHealth() {
	var checks []v1alpha1.Check
	conditions := s.conditions()
	// A workload's counts are its health, and Crossplane's own kinds have the default conditions.
	if !s.Kind.isWorkload() && (len(conditions) > 0 || !s.Kind.Composite && !s.isManaged()) {
		s.set("spec.verify.conditions", conditions)
		if len(conditions) == 0 {
			checks = append(checks, s.stateCheck())
		}
	}
	// A third version fails this check, where running takes a higher one for the target.
	if f, ok := s.versionField(); ok {
		if echo, ok := echoOf(s.Instance, f); ok && echo.repository == "" && echo.version.String() == f.version.String() {
			checks = append(checks, v1alpha1.Check{Name: "running", Expression: v1alpha1.Expression(echo.expression() + " == target.version")})
		}
	}
	if len(checks) > 0 {
		s.set("spec.verify.checks", checks)
		if checks[0].Expression == placeholder {
			s.explain("spec.verify.checks", "No condition shows an instance's health. Write what is true of a healthy one, as in instance.status.state == 'up'.")
		}
	}
	if kinds := s.composedKinds(); len(kinds) > 0 {
		s.set("spec.verify.composed", kinds)
		s.explain("spec.verify.composed", "A composite can stay Ready while these are still changing.")
	}
	if s.Instance == nil {
		return
	}
	if _, scales := cluster.Field(s.Instance, "spec", "replicas").(int64); scales {
		s.set("spec.suspendWhen", []v1alpha1.SuspendRule{{Reason: "scaled to zero", Expression: "instance.spec.?replicas.orValue(1) == 0"}})
	}
}

func (s Sample) conditions() []string {
	found := []string{}
	if s.Instance == nil {
		return found
	}
	if s.Kind.Composite || s.isManaged() {
		found = append(found, "Ready", "Synced")
	}
	for _, entry := range entriesAt(s.Instance, "status", "conditions") {
		c, _ := cluster.ConditionOf(s.Instance, cluster.String(entry, "type"))
		// An instance that lacks a condition would count as unhealthy for good.
		everywhere := !slices.ContainsFunc(s.All, func(o *cluster.Object) bool {
			_, has := cluster.ConditionOf(o, c.Type)
			return !has && len(entriesAt(o, "status", "conditions")) > 0
		})
		showsHealth := c.True() && !c.Stale(s.Instance) && likeHealth.MatchString(c.Type) && !unlikeHealth.MatchString(c.Type)
		if (slices.Contains(coreConditions, c.Type) || showsHealth && everywhere) && !slices.Contains(found, c.Type) {
			found = append(found, c.Type)
		}
	}
	return found
}

// stateCheck is for a kind without conditions.
func (s Sample) stateCheck() v1alpha1.Check {
	for _, name := range []string{"health", "state", "phase", "status"} {
		if s.Instance == nil {
			break
		}
		if state := cluster.String(s.Instance, "status", name); goodState.MatchString(state) {
			return v1alpha1.Check{Name: "healthy", Expression: v1alpha1.Expression(optional([]string{"status", name}) + " == '" + state + "'")}
		}
	}
	return v1alpha1.Check{Name: "healthy", Expression: placeholder}
}

// composedKinds are those whose resources tell their health.
func (s Sample) composedKinds() (kinds []v1alpha1.ComposedKind) {
	for _, c := range s.Composed {
		kind := Kind{TypeRef: v1alpha1.TypeRef{APIVersion: c.GetAPIVersion(), Kind: c.GetKind(), Plural: c.Plural}}
		_, hasReady := cluster.ConditionOf(c.Object, "Ready")
		known := slices.ContainsFunc(kinds, func(k v1alpha1.ComposedKind) bool { return cluster.SameKind(k.TypeRef, kind.TypeRef) })
		if (hasReady || kind.isWorkload()) && !known {
			kinds = append(kinds, v1alpha1.ComposedKind{TypeRef: brief(kind.TypeRef)})
		}
	}
	return kinds
}
