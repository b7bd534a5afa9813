// Package restorestep is the step Restore.
package restorestep

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Run checks a new restore, or carries on those in flight.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.Restore) error {
	if c.Plan.Mode == plan.OneOff {
		crd, _ := c.Given(v1alpha1.RequirementRestoreCRD)
		return run.AdmitRestore(c.Task(), step.First(crd))
	}
	return run.Advance(c.Task(), v1alpha1.KindRestore)
}
