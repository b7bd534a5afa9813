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
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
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
	task := pol.TaskNamed(run.To.Task)
	return plan.KindOf(run.Kind).BacksUp || restoresInPlace(pol, run) || task != nil && task.Backup
}

func backUp(d *driver) (result, error) {
	r, err := d.takeBackup()
	if err != nil && !errors.Is(err, cluster.ErrPending) {
		return failBackup(d, err.Error())
	}
	return r, err
}

func failBackup(d *driver, why string) (result, error) {
	why += "; the instance was not changed"
	if d.run.Kind == v1alpha1.RunRollback {
		// A service that is down may be impossible to back up.
		why += "; to go back without a backup, ask for the rollback again with --skip Backup"
	}
	return giveUp(v1alpha1.OutcomeBackupFailed, v1alpha1.ReasonBackupFailed, why), nil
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
	b := backupAttempt{driver: d, attempt: attempt}
	b.backend, err = backup.Open(d.Context, d.item, instance)
	if errors.Is(err, cluster.ErrPending) {
		return stay, err
	} else if err != nil {
		// What is missing may only have yet to reach Crossplane's cache.
		return stay, b.retryBackup(err.Error())
	}
	proof, err := b.attemptBackup()
	if proof == nil {
		return stay, err
	}
	d.run.Backup, d.item.Status.LastBackup, d.item.Status.BackupSetback = proof, proof, nil
	if hold != nil {
		return cancel(hold.Message), nil
	}
	return done(BackingUp), nil
}

// A backupAttempt is one of a run's tries to prove a backup.
type backupAttempt struct {
	*driver
	attempt *v1alpha1.BackupAttempt
	backend backup.Backend
}

func backupName(item *plan.Item, runID string, attempt int32) string {
	return names.Work("backup", item.Name, runID, strconv.Itoa(int(attempt)))
}

// attemptBackup returns the proof of a backup, or nil while there is none. An error that is not cluster.ErrPending ends the run.
func (b backupAttempt) attemptBackup() (*v1alpha1.Backup, error) {
	name := backupName(b.item, b.run.ID, b.attempt.Number)
	object, errGet := b.backend.Get(name)
	proof, errReuse := b.reusableBackup()
	if err := cmp.Or(errGet, errReuse); err != nil {
		return nil, err
	} else if proof != nil {
		return proof, nil
	}
	b.run.Attempt, b.run.Backup = b.attempt, &v1alpha1.Backup{Namespace: b.backend.Namespace(), Name: name}
	state, message, err := b.ensure(work.Spec{
		Type: b.backend.Type(), Namespace: b.backend.Namespace(), Name: name, MayHaveRun: b.backend.MayHaveRun,
		Get: func() (*cluster.Object, error) { return object, nil },
		Render: func(o *cluster.Object) error {
			if b.late() {
				return errors.New(cmp.Or(b.attempt.LastError, "backup "+name+" could not be created in time"))
			}
			return backup.Render(o, b.backend, b.item)
		},
		Judge: func(o *cluster.Object) (work.State, string, error) {
			status, err := b.backend.StatusOf(o)
			proof = status.Proof
			b.quoteWork(status.State, o, status.Words)
			return status.State, status.Message, err
		},
	})
	switch {
	case err != nil, state == work.Succeeded:
		return proof, err
	case state == work.Vanished:
		return nil, fmt.Errorf("backup %s was deleted before it could be proven, and is not taken again", name)
	case state == work.Failed:
		return nil, b.retryBackup(fmt.Sprintf("backup %s failed: %s", name, message))
	case object != nil && b.late():
		return nil, fmt.Errorf("backup %s did not finish within %s: %s", name, schedule.FormatDuration(b.Policy.Backup.Timeout),
			cmp.Or(message, "check that the backend's controller runs, or raise spec.backup.timeout"))
	}
	return nil, nil //nolint:nilnil // There is no proof yet.
}

// reusableBackup finds a recent backup for a planned run that has not asked for one of its own yet.
func (b backupAttempt) reusableBackup() (*v1alpha1.Backup, error) {
	within := b.Policy.Backup.ReuseWithin
	if b.attempt.SentAt != nil || within == 0 || !plan.Is(b.run.Kind, plan.Planned) {
		return nil, nil //nolint:nilnil // None to reuse.
	}
	// A backup from before the last change would undo that too, and one from before a restore holds the data that was thrown away.
	// A run takes its own backup, and not that of its rehearsal.
	rehearsedAt := cmp.Or(b.item.Status.RehearsedAt, &metav1.Time{}).Time
	since := slices.MaxFunc([]time.Time{b.Plan.Now.Add(-within), b.item.Record.ChangedAt, rehearsedAt}, time.Time.Compare)
	return b.backend.Reusable(b.item.Status.LastBackup, since)
}

// retryBackup plans the next attempt. It returns why as an error if there is no attempt or no time left.
func (b backupAttempt) retryBackup(why string) error {
	wait := min(firstBackOff, b.Policy.Backup.Timeout/20) << min(b.attempt.Number-1, maxBackupAttempts)
	next := b.Plan.Now.Add(wait).Truncate(time.Second)
	if b.attempt.Number >= maxBackupAttempts || !next.Before(b.run.Deadline.Time) {
		return errors.New(why)
	}
	b.run.Attempt = &v1alpha1.BackupAttempt{Number: b.attempt.Number + 1, NotBefore: metav1.NewTime(next),
		LastError: text.Clip(why, text.MaxMessage)}
	b.run.Backup = nil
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
