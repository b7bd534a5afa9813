package pipeline

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/backup"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/policy"
)

// LabelAggregate adds a ClusterRole's rules to Crossplane's.
const LabelAggregate = "rbac.crossplane.io/aggregate-to-crossplane"

// A Need is a right that Crossplane must have to run a policy.
type Need struct {
	Type  v1alpha1.TypeRef
	Verbs []string
}

var (
	read   = []string{"get", "list", "watch"}
	update = []string{"get", "list", "watch", "patch"}
	create = []string{"get", "list", "watch", "create", "patch"}
)

// BackupType is the kind of a policy's backups, if it takes any.
func BackupType(pol *policy.Policy) (v1alpha1.TypeRef, bool) {
	switch b := pol.Backup; {
	case b == nil:
		return v1alpha1.TypeRef{}, false
	case b.K8up != nil:
		return backup.K8upBackup, true
	default:
		return b.Custom.Type, true
	}
}

func restoreType(pol *policy.Policy) (v1alpha1.TypeRef, bool) {
	switch b := pol.Backup; {
	case pol.Stop() != nil:
		return backup.K8upRestore, true
	case b != nil && b.Custom != nil && b.Custom.Restore != nil:
		return b.Custom.Restore.Type, true
	}
	return v1alpha1.TypeRef{}, false
}

// tickNeeds are the rights of every upgrade. Nothing may be deleted, and no instance created.
func tickNeeds(pol *policy.Policy) []Need {
	needs := []Need{{cluster.Policy, read}, {cluster.Fleet, create}, {cluster.Record, create}, {pol.Spec.Instances.TypeRef, update}}
	if t, ok := BackupType(pol); ok {
		needs = append(needs, Need{t, create})
		if pol.Backup.K8up != nil {
			needs = append(needs, Need{backup.K8upSchedule, read}, Need{backup.K8upSnapshot, read})
		} else if parts := pol.Backup.Custom.Parts; parts != nil {
			needs = append(needs, Need{parts.Type, read})
		}
	}
	for i, related := range pol.Related {
		verbs := read
		if pol.Version != nil && pol.Version.Holder == &pol.Related[i] {
			verbs = update
		}
		needs = append(needs, Need{related.Type, verbs})
	}
	for _, composed := range pol.Verify.Composed {
		needs = append(needs, Need{composed.TypeRef, read})
	}
	if pol.Verify.SmokeTest != nil {
		needs = append(needs, Need{cluster.Job, create})
	}
	return needs
}

// Needs are all the rights that a policy needs beyond those of Crossplane's chart.
func Needs(pol *policy.Policy) []Need {
	needs := tickNeeds(pol)
	if t, ok := restoreType(pol); ok {
		needs = append(needs, Need{t, create})
	}
	if len(pol.Receivers) > 0 {
		needs = append(needs, Need{outboxes, create})
	}
	return needs
}

// outboxes has a plural that the usual guess gets wrong.
var outboxes = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindOutbox, Plural: "maintenanceoutboxes"}

// Reads are the kinds that a tick reads through Crossplane's cache.
func Reads(pol *policy.Policy) []v1alpha1.TypeRef {
	var kinds []v1alpha1.TypeRef
	for _, need := range tickNeeds(pol) {
		known := slices.ContainsFunc(kinds, func(t v1alpha1.TypeRef) bool { return cluster.SameKind(t, need.Type) })
		if !known && need.Type != cluster.Fleet {
			kinds = append(kinds, need.Type)
		}
	}
	return kinds
}

// Resource is the name of a kind in RBAC: the policy's word for it, or else the usual plural.
func Resource(t v1alpha1.TypeRef) string {
	guess, _ := meta.UnsafeGuessKindToResource(cluster.GVK(t))
	return cmp.Or(t.Plural, guess.Resource)
}

// resources also covers a kind such as Redis, whose plural is as often redis as redises.
func resources(t v1alpha1.TypeRef) []string {
	if singular := strings.ToLower(t.Kind); t.Plural == "" && strings.HasSuffix(singular, "s") && singular != Resource(t) {
		return []string{Resource(t), singular}
	}
	return []string{Resource(t)}
}

// Role gives Crossplane what a policy needs.
func Role(pol *policy.Policy) *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: objectMeta(pol.Name, "function-maintenance:policy:"+pol.Name),
	}
	role.Labels[LabelAggregate] = "true"
	for _, need := range Needs(pol) {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{cluster.GVK(need.Type).Group}, Resources: resources(need.Type), Verbs: need.Verbs})
	}
	return role
}

// All is everything that runs a policy, the role first.
func All(pol *policy.Policy, o Options, watches bool) []any {
	objects := []any{Role(pol), Tick(pol, o)}
	if len(pol.Receivers) > 0 {
		objects = append(objects, Notify(pol, o))
	}
	if watches {
		for _, watch := range Watches(pol, o) {
			objects = append(objects, watch)
		}
	}
	return objects
}
