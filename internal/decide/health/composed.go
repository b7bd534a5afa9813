package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A ComposedReading is what the resources of a composite show.
type ComposedReading struct {
	Signals []plan.Signal
	// PodTemplates has a digest for each workload that has pods and replaces them by itself.
	PodTemplates map[string]string
}

func resourceRefs(composite *cluster.Object) (refs []*cluster.Object) {
	entries, _ := cluster.Machinery(composite, "resourceRefs").([]any)
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		refs = append(refs, &cluster.Object{Object: fields})
	}
	return refs
}

// ResourceNames lists a composite's resources, each as "Kind.group name".
func ResourceNames(composite *cluster.Object) (names []string) {
	for _, ref := range resourceRefs(composite) {
		if name := cluster.String(ref, "name"); name != "" {
			names = append(names, ref.GroupVersionKind().GroupKind().String()+" "+name)
		}
	}
	return names
}

// HasWorkload tells whether ResourceNames has listed a Deployment, a StatefulSet or a DaemonSet.
func HasWorkload(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		kind, _, isApps := strings.Cut(name, ".apps ")
		return isApps && cluster.IsWorkload(v1alpha1.TypeRef{APIVersion: cluster.Deployment.APIVersion, Kind: kind})
	})
}

// Composed reads a composite's workloads, and its resources of the kinds in verify.composed. Only a run pays for these reads.
func Composed(reader cluster.Reader, composite *cluster.Object, kinds []v1alpha1.ComposedKind, want Expectation) (reading ComposedReading, pending error) {
	if composite == nil {
		return ComposedReading{Signals: []plan.Signal{plan.NoEvidence(plan.FromComposed, "the composite is missing")}}, nil
	}
	reading.PodTemplates = map[string]string{}
	unmatched := slices.Clone(kinds)
	for _, ref := range resourceRefs(composite) {
		// The kind that is read is the policy's, or one of three that are fixed. The composite only names the object.
		kind := v1alpha1.ComposedKind{TypeRef: cluster.TypeOf(ref)}
		matches := func(k v1alpha1.ComposedKind) bool { return cluster.SameKind(k.TypeRef, cluster.TypeOf(ref)) }
		if at := slices.IndexFunc(kinds, matches); at >= 0 {
			kind, unmatched = kinds[at], slices.DeleteFunc(unmatched, matches)
		} else if !cluster.IsWorkload(kind.TypeRef) {
			continue
		}
		name := cluster.String(ref, "name")
		resource, err := reader.Get(kind.TypeRef, cmp.Or(composite.GetNamespace(), cluster.String(ref, "namespace")), name)
		pending = cmp.Or(pending, err)
		reading.add(kind, name, resource, want)
	}
	for _, kind := range unmatched {
		reading.Signals = append(reading.Signals, plan.NoEvidence(plan.FromComposed,
			fmt.Sprintf("it has no composed %s of %s; mend or remove that entry of spec.verify.composed", kind.Kind, kind.APIVersion)))
	}
	return reading, pending
}

func (r *ComposedReading) add(kind v1alpha1.ComposedKind, name string, resource *cluster.Object, want Expectation) {
	signal := plan.Harm(plan.FromComposed, "it does not exist")
	if resource != nil {
		signal = readResource(resource, kind.Conditions, want)
		signal.Says, signal.State = text.Redact(signal.Says), stateOf(resource)
		if pods, _ := cluster.PodCountsOf(resource); pods.Wanted > 0 && whyNoRollout(resource) == "" {
			r.PodTemplates[kind.Kind+" "+name] = plan.Fingerprint(cluster.Field(resource, "spec", "template"))
		}
	}
	if signal.Verdict != plan.Healthy {
		signal.Source, signal.Message = plan.FromComposed, fmt.Sprintf("composed %s %s: %s", kind.Kind, text.Quote(name), signal.Message)
		r.Signals = append(r.Signals, AsBefore(signal, want.Noted))
	}
}

// readResource looks at the required conditions or, without any, at Ready and Synced where the resource has them, and at a workload's counts.
func readResource(resource *cluster.Object, required []string, want Expectation) plan.Signal {
	if len(required) == 0 {
		required = slices.DeleteFunc([]string{"Ready", "Synced"}, func(name string) bool {
			_, found := cluster.ConditionOf(resource, name)
			return !found
		})
	}
	var signals []plan.Signal
	for _, name := range required {
		signals = append(signals, readCondition(resource, name, required))
	}
	signals = append(signals, readWorkload(resource))
	if !want.Since.IsZero() {
		signal, _ := turned(resource, want)
		signals = append(signals, signal)
	}
	return Judge(signals, ByConditions)
}

// readWorkload judges a workload by its counts of pods. Any other kind has no objection.
// It is stricter than kubectl rollout status about a partition, because a pod that was left out is no evidence of the change.
func readWorkload(o *cluster.Object) plan.Signal {
	switch pods, isWorkload := cluster.PodCountsOf(o); {
	case !isWorkload:
	case !pods.Current:
		return plan.NoEvidence(plan.FromCondition, "its controller has not seen the last change of the spec")
	case pods.Ready < pods.Wanted:
		return plan.Signal{Source: plan.FromCondition, Verdict: plan.Unhealthy, Rolling: rollsOn(o, pods), Partial: pods.Ready > 0,
			Message: fmt.Sprintf("it has %d of %d pods ready", pods.Ready, pods.Wanted)}
	case pods.Updated < pods.Wanted:
		return plan.NoEvidence(plan.FromCondition, fmt.Sprintf("it has %d of %d pods updated%s", pods.Updated, pods.Wanted, whyNotUpdated(o)))
	}
	return plan.Signal{Verdict: plan.Healthy}
}

// rollsOn is true in a long roll: some new pods are ready, and only one pod in four is missing.
func rollsOn(o *cluster.Object, pods cluster.PodCounts) bool {
	progressing, _ := cluster.ConditionOf(o, "Progressing")
	return pods.Updated < pods.Wanted && pods.Ready > pods.Wanted-pods.Updated && pods.Wanted-pods.Ready <= (pods.Wanted+3)/4 && !progressing.False()
}

func whyNotUpdated(o *cluster.Object) string {
	if why := whyNoRollout(o); why != "" {
		return ", and " + why
	}
	if refused, _ := cluster.ConditionOf(o, "ReplicaFailure"); refused.True() {
		return ", and " + refused.String()
	}
	return ""
}

// whyNoRollout names the setting that keeps a workload from replacing all its pods, if it has one.
func whyNoRollout(o *cluster.Object) string {
	switch partition := cluster.Int(o, "spec", "updateStrategy", "rollingUpdate", "partition"); {
	case cluster.String(o, "spec", "updateStrategy", "type") == "OnDelete":
		return "under the updateStrategy OnDelete its pods wait for someone to delete them"
	case partition > 0:
		return fmt.Sprintf("its partition leaves out the first %d", partition)
	case cluster.Field(o, "spec", "paused") == true:
		return "its rollout is paused"
	}
	return ""
}

// stateOf quotes the word that many controllers have for how an object is doing. It is empty if there is none.
func stateOf(o *cluster.Object) string {
	for _, field := range []string{"phase", "state"} {
		if state := cluster.String(o, "status", field); state != "" {
			return fmt.Sprintf("the %s's status.%s is %s", o.GetKind(), field, text.Quote(text.Redact(state)))
		}
	}
	return ""
}
