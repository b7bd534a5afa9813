// Package revisionbump is the step RevisionBump.
package revisionbump

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/step"
	"github.com/function-maintenance/function-maintenance/internal/bump"
)

// Run writes the revision or the version of each run that has passed every gate.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.RevisionBump) error {
	bump.Forward(c.Plan, c.Policy)
	bump.Adopt(c.Plan, c.Policy)
	return nil
}
