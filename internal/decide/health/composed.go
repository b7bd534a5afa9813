package health

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Composed reads the resources of a composite that are of the kinds in verify.composed. Only a run pays for these reads.
func Composed(reader cluster.Reader, composite *cluster.Object, kinds []v1alpha1.ComposedKind) (signals []plan.Signal, pending error) {
	if composite == nil {
		return []plan.Signal{{Source: plan.FromComposed, Verdict: plan.Unknown, Message: "the composite is missing"}}, nil
	}
	refs, _ := cluster.Machinery(composite, "resourceRefs").([]any)
	for _, entry := range refs {
		fields, _ := entry.(map[string]any)
		ref := &cluster.Object{Object: fields}
		// The kind that is read is the policy's; the composite only names the object.
		at := slices.IndexFunc(kinds, func(k v1alpha1.ComposedKind) bool { return cluster.SameKind(k.TypeRef, cluster.TypeOf(ref)) })
		if at < 0 {
			continue
		}
		name := cluster.String(ref, "name")
		resource, err := reader.Get(kinds[at].TypeRef, cmp.Or(composite.GetNamespace(), cluster.String(ref, "namespace")), name)
		pending = cmp.Or(pending, err)
		if signal := readResource(resource, kinds[at].Conditions); signal.Verdict != plan.Healthy {
			signal.Source, signal.Message = plan.FromComposed, fmt.Sprintf("composed %s %s: %s", kinds[at].Kind, text.Quote(name), signal.Message)
			if resource != nil {
				signal.State = stateOf(resource)
			}
			signals = append(signals, signal)
		}
	}
	return signals, pending
}

// readResource looks at the required conditions or, without any, at Ready and Synced where the resource has them, and at a workload's counts.
func readResource(resource *cluster.Object, required []string) plan.Signal {
	if resource == nil {
		return plan.Signal{Verdict: plan.Unhealthy, Message: "it does not exist"}
	}
	wanted := required
	if len(wanted) == 0 {
		wanted = []string{"Ready", "Synced"}
	}
	for _, name := range wanted {
		switch c, ok := cluster.ConditionOf(resource, name); {
		case !ok && len(required) > 0:
			return plan.Signal{Verdict: plan.Unhealthy, Message: "the condition " + name + " is missing"}
		case ok && !c.True():
			return plan.Signal{Verdict: plan.Unhealthy, Message: c.String(), Says: text.Redact(c.Message)}
		case c.Stale(resource):
			return plan.Signal{Verdict: plan.Unknown, Message: name + " is from before the last change of its spec"}
		}
	}
	return readWorkload(resource)
}
