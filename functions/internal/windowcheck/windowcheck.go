// Package windowcheck is the step WindowCheck.
package windowcheck

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
)

// Run holds the instances that are outside their window or in a freeze.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.WindowCheck) error {
	gate.CheckWindow(c.Plan, c.Policy)
	return nil
}
