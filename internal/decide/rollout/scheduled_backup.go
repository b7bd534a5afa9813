package rollout

import (
	"cmp"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// backupRetry is the longest that a failed scheduled backup waits.
const backupRetry = time.Hour

// scheduledBackup is the order for a backup under backup.every, if one is due.
func (d *Decider) scheduledBackup(item *plan.Item) *plan.Order {
	backup, s, now := d.policy.Backup, &item.Status, d.plan.Now
	if backup == nil || backup.Every == 0 || d.policy.Observe {
		s.BackupSetback = nil
		return nil
	}
	order := plan.Order{Kind: v1alpha1.RunBackup, By: v1alpha1.BySchedule}
	if s.BackupSetback != nil {
		item.MessageSuffix = cmp.Or(item.MessageSuffix, "the last scheduled backup failed: "+s.BackupSetback.Message)
	}
	switch {
	case s.LastBackup != nil && s.LastBackup.FinishedAt != nil && now.Sub(s.LastBackup.FinishedAt.Time) < backup.Every,
		s.BackupSetback != nil && now.Sub(s.BackupSetback.At.Time) < min(backup.Every, backupRetry),
		// A broken instance's backups would push the good ones out of the backend's retention.
		s.Failure != nil, item.StartHold(order) != nil, len(d.plan.Unprobed) > 0, d.plan.Fleet.Status.Outage.Lasts():
		return nil
	}
	return &order
}
