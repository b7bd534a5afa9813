package pipeline

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// LabelAggregate adds a ClusterRole's rules to Crossplane's. Without Crossplane's RBAC manager,
// the role in operations/chart/install/binding.yaml does that for those that also have a policy's label.
const LabelAggregate = "rbac.crossplane.io/aggregate-to-crossplane"

// Resource is the name of a kind in RBAC: the policy's word for it, or else the usual plural.
func Resource(t v1alpha1.TypeRef) string { return cluster.Plurals(t)[0] }

// Role gives Crossplane what a policy needs.
func Role(pol *policy.Policy) *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: objectMeta(pol.Name, "function-maintenance:policy:"+pol.Name),
	}
	role.Labels[LabelAggregate] = "true"
	for _, need := range pol.Needs() {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{cluster.GVK(need.Type).Group}, Resources: cluster.Plurals(need.Type), Verbs: need.Verbs})
	}
	return role
}

// MissingRights are those that a policy needs and a role does not have. There are none if the role is nil.
func MissingRights(pol *policy.Policy, role *rbacv1.ClusterRole) (missing []v1alpha1.Right) {
	if role == nil {
		return nil
	}
	covers := func(granted []string, anyOf ...string) bool {
		return slices.ContainsFunc(granted, func(name string) bool { return name == "*" || slices.Contains(anyOf, name) })
	}
	for _, need := range pol.Needs() {
		// The plural of a kind such as Valkey is guessed wrong, although Crossplane's RBAC manager has granted the right one.
		plurals := append(cluster.Plurals(need.Type), strings.ToLower(need.Type.Kind)+"s")
		verbs := slices.DeleteFunc(slices.Clone(need.Verbs), func(verb string) bool {
			return slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return len(rule.ResourceNames) == 0 && covers(rule.APIGroups, cluster.GVK(need.Type).Group) && covers(rule.Resources, plurals...) && covers(rule.Verbs, verb)
			})
		})
		if len(verbs) > 0 {
			missing = append(missing, v1alpha1.Right{TypeRef: need.Type, Verbs: verbs})
		}
	}
	return missing
}

// All is everything that runs a policy, the role first.
func All(pol *policy.Policy, o Options, watches bool) []any {
	objects := []any{Role(pol), Tick(pol, o)}
	if len(pol.Receivers) > 0 {
		objects = append(objects, Notify(pol, o))
	}
	if watches {
		for _, watch := range Watches(pol, o) {
			if o.wants(pol, watch) {
				objects = append(objects, watch)
			}
		}
	}
	return objects
}
