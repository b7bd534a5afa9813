package plan

import (
	"cmp"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A FailedRun is what the ways out of the phase Failed depend on.
type FailedRun struct {
	Kind v1alpha1.RunKind `json:"kind"`
	// Old and New are the values from before and after the upgrade that began the trouble, and Backup is from before it.
	Old    v1alpha1.Values  `json:"old,omitzero"`
	New    v1alpha1.Values  `json:"new,omitzero"`
	Backup *v1alpha1.Backup `json:"backup,omitempty"`
	// Field is where that upgrade wrote its version.
	Field v1alpha1.VersionField `json:"field,omitzero"`
	// Task is what the run had done, if it was that of a task.
	Task v1alpha1.TaskProgress `json:"task,omitzero"`
	// RestoredFrom is the backup that a restore was to bring back, and Safety the one that it took first.
	RestoredFrom *v1alpha1.Backup `json:"restoredFrom,omitempty"`
	Safety       *v1alpha1.Backup `json:"safety,omitempty"`
	// NoSafetyBackup is true if a restore has since been given up, because its safety backup failed.
	NoSafetyBackup bool `json:"noSafetyBackup,omitempty"`
	// RecordLost is true if the name of the backup may have been lost with the record.
	RecordLost bool `json:"recordLost,omitempty"`
}

// NewFailedRun notes a run that failed. What an earlier failure had and this run lacks, such as a backup, still counts.
func NewFailedRun(run v1alpha1.RunSummary, earlier *FailedRun) *FailedRun {
	failed := &FailedRun{}
	if earlier != nil {
		*failed = *earlier
	}
	failed.Kind, failed.RestoredFrom, failed.NoSafetyBackup = run.Kind, run.RestoredFrom, false
	failed.Task = run.Task
	taken := &failed.Backup
	switch run.Kind {
	case v1alpha1.RunRestore:
		taken = &failed.Safety
	case v1alpha1.RunRollback:
		failed.Old, failed.New = run.To, run.From
	default:
		failed.Old, failed.New, failed.Field, failed.RecordLost = WayBack(run.From, run.To), run.To, run.Field, run.RecordLost
	}
	// After a failed rollback, it is the backup from before the upgrade that the old version can read.
	if backup := cmp.Or(run.UpgradeBackup, run.Backup); backup != nil && backup.FinishedAt != nil {
		*taken = backup
	}
	return failed
}
