package setup

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (p *Pipeline) watch() opsv1alpha1.WatchSpec {
	field := func(name string) string { return cluster.String(p.object, "spec", "watch", name) }
	matchLabels, _, _ := unstructured.NestedStringMap(p.object.Object, "spec", "watch", "matchLabels")
	return opsv1alpha1.WatchSpec{APIVersion: field("apiVersion"), Kind: field("kind"), Namespace: field("namespace"), MatchLabels: matchLabels}
}

func (p *Pipeline) watchesInstances() bool {
	return p.isWatch() && p.Name() == names.Operation(p.Policy, "instances")
}

// counterpart finds the WatchOperation that would replace p.
func (p *Pipeline) counterpart(watches []*opsv1alpha1.WatchOperation) *opsv1alpha1.WatchOperation {
	for _, watch := range watches {
		if p.isWatch() && watch.Name == p.Name() {
			return watch
		}
	}
	return nil
}

func (p *Pipeline) checkWatch(pol *policy.Policy) {
	const cure = "delete the WatchOperation from the cluster first, because a running watch keeps its kind and its labels; then " + regenerate
	watch, wanted := p.watch(), p.counterpart(pipeline.Watches(pol, pipeline.Options{}))
	switch {
	case wanted != nil && (wanted.Spec.Watch.Kind != watch.Kind || wanted.Spec.Watch.APIVersion != watch.APIVersion):
		problem := fmt.Sprintf("it watches %s in %s, but its policy now needs %s in %s",
			text.Quote(watch.Kind), text.Quote(watch.APIVersion), wanted.Spec.Watch.Kind, wanted.Spec.Watch.APIVersion)
		// It is a warning, because the tick does the work of a watch that sees nothing.
		p.faults = append(p.faults, p.finding(problem, cure).Regenerates(p.Policy).asWarning())
	case watch.Kind == pol.Spec.Instances.Kind && labels.Conflicts(watch.MatchLabels, pol.MatchLabels()):
		finding := p.finding("it watches other instances than its policy selects", cure)
		if wanted != nil {
			finding = finding.Regenerates(p.Policy)
		}
		p.faults = append(p.faults, finding)
	case p.watchesInstances() && !labels.SelectorFromValidatedSet(pol.MatchLabels()).Matches(labels.Set(watch.MatchLabels)):
		p.faults = append(p.faults, p.finding("it lacks a label that its policy now selects by", cure).Regenerates(p.Policy).asWarning())
	}
}

// Crossplane's memory in MiB, from the measurements in docs/performance.md.
const (
	idleMiB        = 93
	perInstanceMiB = 0.11
	perWatchedMiB  = 0.6
)

func (p *Pipeline) watched() int {
	count, _ := cluster.Field(p.object, "status", "watchingResources").(int64)
	return int(count)
}

// Memory compares Crossplane's memory limit with its likely need when it starts, and runs an Operation for each watched object.
func Memory(deployments []*cluster.Object, pipelines []*Pipeline, instances int) []Finding {
	name, core := crossplaneCore(deployments)
	if core == nil || core.Resources.Limits.Memory().IsZero() {
		return nil
	}
	limit := float64(core.Resources.Limits.Memory().Value()) / (1 << 20)
	watches := slices.DeleteFunc(slices.Clone(pipelines), func(p *Pipeline) bool { return p.watched() == 0 })
	slices.SortStableFunc(watches, func(a, b *Pipeline) int { return cmp.Compare(b.watched(), a.watched()) })
	watched := 0
	for _, p := range watches {
		watched += p.watched()
	}
	forTicks := idleMiB + perInstanceMiB*float64(instances)
	need := forTicks + perWatchedMiB*float64(watched)
	if need <= limit {
		return nil
	}
	finding := Finding{
		Object: "Deployment " + name,
		Problem: fmt.Sprintf("with %s and %s, Crossplane needs about %.0f MiB each time that it starts, but its limit is %.0f MiB",
			text.Count(instances, "instance"), text.Count(watched, "watched object"), math.Ceil(need), limit),
		Cure: fmt.Sprintf("raise the Helm value resourcesCrossplane.limits.memory to %.0fMi", math.Ceil(need*1.5)),
	}
	if forTicks > limit {
		return []Finding{finding}
	}
	if pipeline.MadeInCluster(watches[0].object) {
		finding.Cure += "; or narrow spec.operations.watchLabels of policy " + watches[0].Policy + ", or take it out unless the policy has settings"
		return []Finding{finding}
	}
	finding.Cure += "; or delete the widest watches, whose work the tick also does, " +
		"and run init without --watches, or with narrower --watch-labels, from now on"
	remove := []string{"delete", "watchoperation"}
	for _, p := range watches {
		if need > limit {
			remove, need = append(remove, p.Name()), need-perWatchedMiB*float64(p.watched())
		}
	}
	return []Finding{finding.runs(remove...)}
}
