package files

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A readership knows which objects the steps and the commands would look at under some policies.
type readership struct {
	policies map[string]bool
	kinds    map[schema.GroupKind]bool
	secrets  map[v1alpha1.SecretRef]bool
	// named are the composites and the composed workloads that another object refers to. A reference may lack the namespace.
	named map[reference]bool
}

type reference struct{ kind, name string }

func newReadership(policies []*v1alpha1.MaintenancePolicy, documents []Document) readership {
	r := readership{
		policies: map[string]bool{}, kinds: map[schema.GroupKind]bool{},
		secrets: map[v1alpha1.SecretRef]bool{}, named: map[reference]bool{},
	}
	r.addKinds(cluster.Policy, cluster.Calendar, cluster.XRD, cluster.CompositionRevision, cluster.Event)
	for _, p := range policies {
		r.addPolicy(p)
	}
	for _, doc := range documents {
		o := doc.object()
		r.named[reference{cluster.String(o, "spec", "resourceRef", "kind"), cluster.CompositeName(o)}] = true
		entries, _ := cluster.Machinery(o, "resourceRefs").([]any)
		for _, entry := range entries {
			fields, _ := entry.(map[string]any)
			if ref := (&cluster.Object{Object: fields}); cluster.IsWorkload(cluster.TypeOf(ref)) {
				r.named[reference{ref.GetKind(), cluster.String(ref, "name")}] = true
			}
		}
	}
	return r
}

func (r readership) addKinds(kinds ...v1alpha1.TypeRef) {
	for _, t := range kinds {
		r.kinds[cluster.GVK(t).GroupKind()] = true
	}
}

func (r readership) addPolicy(p *v1alpha1.MaintenancePolicy) {
	r.policies[p.Name] = true
	r.addKinds(p.Spec.Instances.TypeRef)
	pol, err := policy.Compile(p.Name, p.Spec)
	if err != nil {
		return // No step runs under it, and the command reports why.
	}
	for _, need := range pol.Needs() {
		r.addKinds(need.Type)
	}
	if v := p.Spec.Version; v != nil && v.Source.SecretRef != nil {
		r.secrets[*v.Source.SecretRef] = true
	}
	if m := p.Spec.Metrics; m != nil && m.Prometheus.SecretRef != nil {
		r.secrets[*m.Prometheus.SecretRef] = true
	}
}

func (r readership) reads(o *cluster.Object) bool {
	switch t := cluster.TypeOf(o); {
	case cluster.SameKind(t, cluster.Fleet), cluster.SameKind(t, cluster.Outbox):
		return r.policies[o.GetName()]
	case cluster.SameKind(t, cluster.Record):
		return r.policies[cluster.String(o, "spec", "policy")]
	case cluster.SameKind(t, cluster.Operation):
		return r.policies[requestedPolicy(o)]
	case r.kinds[o.GroupVersionKind().GroupKind()], r.named[reference{t.Kind, o.GetName()}]:
		return true
	case cluster.SameKind(t, cluster.Secret):
		return r.secrets[v1alpha1.SecretRef{Namespace: o.GetNamespace(), Name: o.GetName()}]
	default:
		// explain follows pods to their owners, to tell whose Events they have.
		hasPods := cluster.IsWorkload(t) || slices.Contains([]string{"Pod", "ReplicaSet", cluster.Job.Kind}, t.Kind)
		return hasPods && (len(o.GetOwnerReferences()) > 0 || r.policies[o.GetLabels()[v1alpha1.LabelPolicy]])
	}
}

// requestedPolicy is that of a hotfix, a rollback or a restore. It is "" for any other Operation.
func requestedPolicy(operation *cluster.Object) string {
	steps, _ := cluster.Field(operation, "spec", "pipeline").([]any)
	fields, _ := cmp.Or(steps[:min(len(steps), 1)]...).(map[string]any)
	if first := (&cluster.Object{Object: fields}); cluster.Field(first, "input", "request") != nil {
		return cluster.String(first, "input", "policy")
	}
	return ""
}

// isOurs is true of the kinds that validate or history reads whatever the policies are.
func isOurs(o *cluster.Object) bool {
	group := o.GroupVersionKind().Group
	return group == v1alpha1.Group || group == cluster.GVK(cluster.Operation).Group
}
