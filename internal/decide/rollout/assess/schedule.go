package assess

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// orders are all that someone wants for an instance, the most urgent first.
func (a *Assessor) orders(item *plan.Item) []plan.Order {
	// The upgrade goes first, because a new setting may need it.
	own := append(a.Scheduled(item), item.Due...)
	slices.SortStableFunc(own, func(a, b plan.Order) int { return target.CompareDeadlines(a.Deadline, b.Deadline) })
	return slices.Concat(a.Failures.UndoSoak(item), item.Orders, own)
}

// Scheduled are the upgrades that the schedule wants, the revision first.
func (a *Assessor) Scheduled(item *plan.Item) []plan.Order {
	if item.Facts.Unselected {
		return nil
	}
	var orders []plan.Order
	for _, track := range a.Catalog.Tracks {
		upgrades := track.Choose(item).Upgrades
		if len(upgrades) == 0 {
			continue
		}
		if len(orders) == 0 || !a.Policy.Spec.Together {
			orders = append(orders, plan.Scheduled(v1alpha1.Values{}))
		}
		track.Set(item, &orders[len(orders)-1].To, picker{a, item}.pickOrFix(track, upgrades))
	}
	if len(orders) > 0 && item.Facts.Immediate && orders[0].To.Version == "" {
		a.Catalog.Revisions.Set(item, &orders[0].To, a.Catalog.Revisions.Choose(item).Upgrades[0])
		orders[0].Skip = []v1alpha1.Gate{v1alpha1.GateMinimumAge, v1alpha1.GateWaves}
		// A failed attempt still waits for a window, or it would be repeated without end.
		if item.Status.Setback == nil {
			orders[0].Skip = append(orders[0].Skip, v1alpha1.GateWindow)
		}
	}
	if last := len(orders) - 1; last >= 0 {
		// A security fix goes before a revision.
		orders[last] = a.expedited(item, orders[last])
		if !orders[last].Deadline.IsZero() {
			slices.Reverse(orders)
		}
	}
	return orders
}

// backupRetry is the longest that a failed scheduled backup waits.
const backupRetry = time.Hour

// scheduledBackup is the order for a backup under backup.every, if one is due.
func (a *Assessor) scheduledBackup(item *plan.Item) *plan.Order {
	backup, s, now := a.Policy.Backup, &item.Status, a.Plan.Now
	if backup == nil || backup.Every == 0 || a.Policy.Observe {
		s.BackupSetback = nil
		return nil
	}
	order := plan.Order{Kind: v1alpha1.RunBackup, By: v1alpha1.BySchedule}
	if s.BackupSetback != nil {
		item.AddRemark(plan.AboutScheduledBackup, "the last scheduled backup failed: "+s.BackupSetback.Message)
	}
	switch {
	case s.LastBackup != nil && s.LastBackup.FinishedAt != nil && now.Sub(s.LastBackup.FinishedAt.Time) < backup.Every,
		s.BackupSetback != nil && now.Sub(s.BackupSetback.At.Time) < min(backup.Every, backupRetry),
		// A broken instance's backups would push the good ones out of the backend's retention.
		s.Failure != nil, item.StartHold(order) != nil, len(a.Plan.Unprobed) > 0, a.Plan.Fleet.Status.Outage.Lasts():
		return nil
	}
	return &order
}
