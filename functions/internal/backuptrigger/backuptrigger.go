// Package backuptrigger is the step BackupTrigger.
package backuptrigger

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
)

// Run creates backups and decides which are proven.
func Run(_ context.Context, c *step.Call, _ *v1alpha1.BackupTrigger) error {
	return run.Advance(c.Task(), v1alpha1.KindBackupTrigger)
}
