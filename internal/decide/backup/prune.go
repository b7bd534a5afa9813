package backup

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Retention says which of our backups stay.
type Retention struct {
	// Keep is the number of successful backups to keep of each instance.
	Keep int
	// Before is the time from which all are kept.
	Before time.Time
}

// Prunable lists the backups that neither the retention nor a record needs, the newest first.
func Prunable(b *policy.Backup, backups []*cluster.Object, records []*v1alpha1.MaintenanceRecord, r Retention) []*cluster.Object {
	needed := map[string]bool{}
	for _, record := range records {
		for _, backup := range neededBy(record.Status) {
			if backup != nil {
				needed[names.Key(backup.Namespace, backup.Name)] = true
			}
		}
	}
	kept := map[string]int{}
	newestFirst := slices.SortedStableFunc(slices.Values(backups), func(a, b *cluster.Object) int {
		return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time)
	})
	return slices.DeleteFunc(newestFirst, func(object *cluster.Object) bool {
		instance := object.GetAnnotations()[v1alpha1.AnnotationInstance]
		if instance == "" {
			return true // Someone else copied our label.
		}
		if !failed(b, object) && kept[instance] < r.Keep {
			if succeeded(b, object) {
				kept[instance]++
			}
			return true
		}
		return needed[names.Key(object.GetNamespace(), object.GetName())] || !object.GetCreationTimestamp().Time.Before(r.Before)
	})
}

// neededBy are the backups that a run uses, or that a restore would.
func neededBy(s v1alpha1.RecordStatus) []*v1alpha1.Backup {
	needed := []*v1alpha1.Backup{s.LastBackup}
	if run := s.Run; run != nil {
		needed = append(needed, run.Backup)
		if run.Restore != nil {
			needed = append(needed, &run.Restore.Source)
		}
	}
	if at := slices.IndexFunc(s.History, func(run v1alpha1.PastRun) bool { return run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil }); at >= 0 {
		needed = append(needed, s.History[at].Backup)
	}
	return needed
}

func stateOf(b *policy.Backup, object *cluster.Object) task.State {
	if b.K8up != nil {
		state, _, _ := K8upState(object)
		return state
	}
	state, _ := task.Judge(b.Custom.Task, expr.Vars{}, object)
	return state
}

func failed(b *policy.Backup, object *cluster.Object) bool { return stateOf(b, object) == task.Failed }
func succeeded(b *policy.Backup, object *cluster.Object) bool {
	return stateOf(b, object) == task.Succeeded
}
