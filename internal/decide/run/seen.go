package run

import (
	"cmp"
	"path"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// ensure creates an object of the run once, and follows it. Only this file knows the fields in which a record remembers that.
func (d *driver) ensure(spec work.Spec) (work.State, string, error) {
	progress := d.progress(spec)
	state, message, err := work.Ensure(d.Context, d.item, spec, &progress)
	d.remember(spec.Name, progress)
	return state, message, err
}

// progress tells when an object was first asked for, and whether it was ever seen.
func (d *driver) progress(spec work.Spec) work.Progress {
	if attempt := attemptAt(d.run, spec.Name); attempt != nil {
		return work.Progress{SentAt: attempt.SentAt, Seen: attempt.Seen}
	}
	hook, restore := runningHook(d.run), d.run.Restore
	progress := work.Progress{Seen: hook != nil && hook.Seen && path.Base(hook.Object) == spec.Name ||
		restore != nil && slices.Contains(restore.Seen, spec.Name) ||
		slices.Contains(d.Plan.Ledger.CreatedJobs, ledger.Key(spec.Type.Kind, spec.Namespace, spec.Name))}
	if sent := d.run.Sent; sent != nil && sent.Name == spec.Name {
		progress.SentAt, progress.Seen = &sent.At, progress.Seen || sent.Seen
	}
	return progress
}

func (d *driver) remember(name string, progress work.Progress) {
	if attempt := attemptAt(d.run, name); attempt != nil {
		attempt.Seen, attempt.SentAt = progress.Seen, cmp.Or(progress.SentAt, d.Plan.Time())
		return
	}
	if progress.SentAt != nil {
		d.run.Sent = &v1alpha1.Sent{Name: name, At: *progress.SentAt, Seen: progress.Seen}
	}
	switch hook, restore := runningHook(d.run), d.run.Restore; {
	case !progress.Seen:
	case hook != nil:
		hook.Seen = hook.Seen || path.Base(hook.Object) == name
	case d.rehearsal != nil:
		d.rehearsal.CopySeen = d.rehearsal.CopySeen || d.rehearsal.Copy == name
	case d.run.Phase == v1alpha1.PhaseRestoring && !slices.Contains(restore.Seen, name):
		restore.Seen = append(restore.Seen, name)
	}
}

func attemptAt(run *v1alpha1.Run, backup string) *v1alpha1.BackupAttempt {
	if run.Backup != nil && run.Backup.Name == backup {
		return run.Attempt
	}
	return nil
}
