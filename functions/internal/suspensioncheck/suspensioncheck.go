// Package suspensioncheck is the step SuspensionCheck.
package suspensioncheck

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
)

// Run holds the instances that must be left alone.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.SuspensionCheck) error {
	gate.CheckSuspension(c.Plan, c.Policy)
	return nil
}
