// Package rollback is the step Rollback.
package rollback

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
)

// Run writes back the old values of each run that failed.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.Rollback) error {
	return run.Advance(c.Task(), v1alpha1.KindRollback)
}
