package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	maxBackupAttempts = 3
	firstBackOff      = 30 * time.Second
)

// needsBackup tells whether a run must prove a backup first. A restore needs one only where it overwrites data,
// and a rollback only where a person asks for another release line.
func needsBackup(pol *policy.Policy, run *v1alpha1.Run) bool {
	if pol.Backup == nil || run.Skips(v1alpha1.GateBackup) {
		return false
	}
	if run.Kind == v1alpha1.RunRollback {
		return strings.HasPrefix(run.RequestedBy, v1alpha1.ByRequest) && pol.ChangesLine(run.From, run.To)
	}
	return plan.KindOf(run.Kind).BacksUp || restoresInPlace(pol, run)
}

func backUp(d *driver) (result, error) {
	r, err := d.takeBackup()
	if err != nil && !errors.Is(err, cluster.ErrPending) {
		return d.backupFailed(err.Error()), nil
	}
	return r, err
}

func expireBackup(d *driver, why string) (result, error) { return d.backupFailed(why), nil }

func (d *driver) backupFailed(why string) result {
	why += "; the instance was not changed"
	if d.run.Kind == v1alpha1.RunRollback {
		// A service that is down may be impossible to back up.
		why += "; to go back without a backup, ask for the rollback again with --skip Backup"
	}
	return giveUp(v1alpha1.OutcomeBackupFailed, v1alpha1.ReasonBackupFailed, why)
}

func (d *driver) takeBackup() (result, error) {
	attempt := cmp.Or(d.run.Attempt, &v1alpha1.BackupAttempt{Number: 1})
	// A backup under way may finish after the window has closed, so that the next window can reuse it.
	hold := d.item.WriteHold()
	if hold != nil && (!hold.Is(v1alpha1.ReasonWindowClosed) || attempt.SentAt == nil) {
		return cancel(hold.Message), nil
	}
	if d.Plan.Now.Before(attempt.NotBefore.Time) {
		return stay, nil
	}
	instance, err := d.Instance(d.item)
	if instance == nil {
		return stay, err
	}
	backend, err := backup.Open(d.Context, d.item, instance)
	if errors.Is(err, cluster.ErrPending) {
		return stay, err
	} else if err != nil {
		// What is missing may only have yet to reach Crossplane's cache.
		return stay, d.retryBackup(attempt, err.Error())
	}
	proof, err := d.attemptBackup(backend, attempt)
	if proof == nil {
		return stay, err
	}
	d.run.Backup, d.item.Status.LastBackup, d.item.Status.BackupSetback = proof, proof, nil
	if hold != nil {
		return cancel(hold.Message), nil
	}
	return done(BackingUp), nil
}

// attemptBackup returns the proof of a backup, or nil while there is none. An error that is not cluster.ErrPending ends the run.
func (d *driver) attemptBackup(backend backup.Backend, attempt *v1alpha1.BackupAttempt) (*v1alpha1.Backup, error) {
	name := names.Task("backup", d.item.Name, d.run.ID, strconv.Itoa(int(attempt.Number)))
	object, errGet := backend.Get(name)
	proof, errReuse := d.reusableBackup(backend, attempt)
	if err := cmp.Or(errGet, errReuse); err != nil {
		return nil, err
	} else if proof != nil {
		return proof, nil
	}
	d.run.Attempt, d.run.Backup = attempt, &v1alpha1.Backup{Namespace: backend.Namespace(), Name: name}
	state, message, err := d.ensure(task.Spec{
		Type: backend.Type(), Namespace: backend.Namespace(), Name: name, MayHaveRun: backend.MayHaveRun,
		Get: func() (*cluster.Object, error) { return object, nil },
		Render: func(o *cluster.Object) error {
			if d.late() {
				return errors.New(cmp.Or(attempt.LastError, "backup "+name+" could not be created in time"))
			}
			return backup.Render(o, backend, d.item)
		},
		Judge: func(o *cluster.Object) (task.State, string, error) {
			status, err := backend.StatusOf(o)
			proof = status.Proof
			d.quoteTask(status.State, o, status.Words)
			return status.State, status.Message, err
		},
	})
	switch {
	case err != nil, state == task.Succeeded:
		return proof, err
	case state == task.Vanished:
		return nil, fmt.Errorf("backup %s was deleted before it could be proven, and is not taken again", name)
	case state == task.Failed:
		return nil, d.retryBackup(attempt, fmt.Sprintf("backup %s failed: %s", name, message))
	case object != nil && d.late():
		return nil, fmt.Errorf("backup %s did not finish within %s: %s", name, schedule.FormatDuration(d.Policy.Backup.Timeout),
			cmp.Or(message, "check that the backend's controller runs, or raise spec.backup.timeout"))
	}
	return nil, nil //nolint:nilnil // There is no proof yet.
}

// reusableBackup finds a recent backup for an upgrade that has not asked for one of its own yet.
func (d *driver) reusableBackup(backend backup.Backend, attempt *v1alpha1.BackupAttempt) (*v1alpha1.Backup, error) {
	within := d.Policy.Backup.ReuseWithin
	if attempt.SentAt != nil || within == 0 || d.run.Kind != v1alpha1.RunUpgrade {
		return nil, nil //nolint:nilnil // None to reuse.
	}
	// A backup from before a restore holds the data that was thrown away.
	since := slices.MaxFunc([]time.Time{d.Plan.Now.Add(-within), d.item.Record.RestoredAt}, time.Time.Compare)
	// A run takes its own backup, and not that of its rehearsal.
	if at := d.item.Status.RehearsedAt; at != nil && at.After(since) {
		since = at.Time
	}
	return backend.Reusable(d.item.Status.LastBackup, since)
}

// retryBackup plans the next attempt. It returns why as an error if there is no attempt or no time left.
func (d *driver) retryBackup(failed *v1alpha1.BackupAttempt, why string) error {
	wait := min(firstBackOff, d.Policy.Backup.Timeout/20) << min(failed.Number-1, maxBackupAttempts)
	next := d.Plan.Now.Add(wait).Truncate(time.Second)
	if failed.Number >= maxBackupAttempts || !next.Before(d.run.Deadline.Time) {
		return errors.New(why)
	}
	d.run.Attempt = &v1alpha1.BackupAttempt{Number: failed.Number + 1, NotBefore: metav1.NewTime(next), LastError: text.Clip(why, text.MaxMessage)}
	d.run.Backup = nil
	return nil
}

func backupActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	switch {
	case run.Attempt != nil && run.Attempt.LastError != "":
		return v1alpha1.ReasonBackupFailed, fmt.Sprintf("%s; attempt %d follows", run.Attempt.LastError, run.Attempt.Number)
	case run.Backup != nil:
		return "", "waiting for backup " + names.Key(run.Backup.Namespace, run.Backup.Name)
	}
	return "", "a backup comes first"
}
