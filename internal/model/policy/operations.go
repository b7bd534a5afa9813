package policy

import (
	"errors"
	"slices"
	"strings"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"
	kjson "sigs.k8s.io/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// ourSteps are the names that the generated pipelines give their steps.
var ourSteps = []string{"select", "suspension-check", "version-check", "window-check", "rollout-gate", "backup-trigger", "revision-bump", "verify", "rollback", "restore", "report"}

// operations checks spec.operations, and returns the user's own steps.
func (f *faults) operations(o *v1alpha1.OperationsPolicy, selected map[string]string) (steps []opsv1alpha1.PipelineStep) {
	if o == nil {
		return nil
	}
	const at = "spec.operations"
	if strings.TrimSpace(o.Schedule) != "" {
		_, err := schedule.ParseTick(o.Schedule)
		f.check(at+".schedule", err)
	}
	_, err := labels.ValidatedSelectorFromSet(o.WatchLabels)
	if f.check(at+".watchLabels", err); labels.Conflicts(o.WatchLabels, selected) {
		f.add(at+".watchLabels", "contradicts spec.instances.selector, so no instance would be watched")
	}
	taken := slices.Clone(ourSteps)
	for i, raw := range o.Steps {
		at := index(at+".steps", i)
		var step opsv1alpha1.PipelineStep
		unknown, err := kjson.UnmarshalStrict(raw.Raw, &step)
		f.check(at, errors.Join(append(unknown, err)...))
		f.present(at+".step", step.Step)
		f.present(at+".functionRef.name", step.FunctionRef.Name)
		if slices.Contains(taken, step.Step) {
			f.add(at+".step", "another step is named "+text.Quote(step.Step))
		}
		steps, taken = append(steps, step), append(taken, step.Step)
	}
	return steps
}
