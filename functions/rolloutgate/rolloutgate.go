// Package rolloutgate is the step RolloutGate.
package rolloutgate

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/queue"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
)

// Run frees, redeems and grants slots.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.RolloutGate) error {
	if err := run.ReadComposed(c.Task()); err != nil {
		return err
	}
	queue.Gate(c.Plan, c.Policy)
	return nil
}
