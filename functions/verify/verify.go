// Package verify is the step Verify.
package verify

import (
	"cmp"
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
)

// Run decides whether each change worked, and moves the rehearsals on.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.Verify) error {
	run.Recover(c.Task())
	return cmp.Or(run.Advance(c.Task(), v1alpha1.KindVerify), run.Release(c.Task()))
}
