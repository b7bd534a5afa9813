package setup

import (
	"fmt"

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
