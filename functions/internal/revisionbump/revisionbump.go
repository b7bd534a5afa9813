// Package revisionbump is the step RevisionBump.
package revisionbump

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
)

// Run writes the revision or the version of each run that has passed every gate.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.RevisionBump) error {
	err := run.Advance(c.Task(), v1alpha1.KindRevisionBump)
	run.Adopt(c.Task())
	return err
}
