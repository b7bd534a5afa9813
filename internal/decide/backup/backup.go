// Package backup takes backups, and decides which are proven.
package backup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	maxAttempts  = 3
	firstBackOff = 30 * time.Second
)

// A Backend is one instance's side of a backend, as it stands now.
type Backend interface {
	// Type and Namespace are those of the backend's backup objects.
	Type() v1alpha1.TypeRef
	Namespace() string
	// Spec is that of a new backup.
	Spec() (any, error)
	// Get reads the backup of this name. It is nil if there is none.
	Get(name string) (*Status, error)
	// MayHaveRun tells whether a backup that is missing may have been taken, and cleaned up, since a time.
	MayHaveRun(since time.Time) bool
	// Reusable finds a proven backup from after a time. Last is the newest that the record knows.
	Reusable(last *v1alpha1.Backup, since time.Time) (*v1alpha1.Backup, error)
	// Owned checks that a backup is proven and is this instance's. Known is the record's entry, if it has one.
	Owned(name string, known *v1alpha1.Backup) (*v1alpha1.Backup, error)
}

// A Status is the state of one backup.
type Status struct {
	State   task.State
	Message string
	// Proof is set once it has succeeded.
	Proof *v1alpha1.Backup
}

// Open reads what the policy's backend has for an instance.
func Open(c task.Context, item *plan.Item, instance *cluster.Object) (Backend, error) {
	vars := c.Vars(instance)
	namespace, err := task.Namespace(c.Policy.Backup.Namespace, vars, item.Namespace)
	if err != nil {
		return nil, err
	}
	if c.Policy.Backup.K8up != nil {
		return openK8up(c, item, vars, namespace)
	}
	return &custom{Context: c, backend: c.Policy.Backup.Custom, item: item, vars: vars, namespace: namespace}, nil
}

// Trigger moves each run that is backing up one step on.
func Trigger(c task.Context) error {
	if c.Policy.Backup == nil {
		return nil
	}
	return task.Each(c.Plan.In(v1alpha1.PhaseBackingUp), func(item *plan.Item) error {
		t := trigger{Context: c, item: item, run: item.Status.Run}
		err := t.advance()
		if err != nil && !errors.Is(err, cluster.ErrPending) {
			t.giveUp(err.Error())
			return nil
		}
		return err
	})
}

type trigger struct {
	task.Context
	item *plan.Item
	run  *v1alpha1.Run
}

func (t trigger) advance() error {
	// A backup under way may finish after the window: the next one can then reuse it.
	veto := t.item.WriteHold()
	if veto != nil && (veto.Reason != v1alpha1.ReasonWindowClosed || t.run.Attempt == nil || t.run.Attempt.SentAt == nil) {
		t.cancel(veto)
		return nil
	}
	attempt := cmp.Or(t.run.Attempt, &v1alpha1.BackupAttempt{Number: 1})
	if t.Plan.Now.Before(attempt.NotBefore.Time) {
		return nil
	}
	instance, err := t.Instance(t.item)
	if instance == nil {
		return err
	}
	backend, err := Open(t.Context, t.item, instance)
	if errors.Is(err, cluster.ErrPending) {
		return err
	} else if err != nil {
		// What is missing may only have yet to reach Crossplane's cache.
		return t.retry(attempt, err.Error())
	}
	name := names.Task("backup", t.item.Name, t.run.ID, strconv.Itoa(int(attempt.Number)))
	seen, err := backend.Get(name)
	if within := t.Policy.Backup.ReuseWithin; attempt.SentAt == nil && within > 0 && t.run.Kind == v1alpha1.RunUpgrade {
		// A backup from before a restore holds the data that was thrown away.
		since := slices.MaxFunc([]time.Time{t.Plan.Now.Add(-within), t.item.Record.RestoredAt}, time.Time.Compare)
		proof, reuseErr := backend.Reusable(t.item.Status.LastBackup, since)
		if err = errors.Join(err, reuseErr); err == nil && proof != nil {
			seen = &Status{State: task.Succeeded, Proof: proof}
		}
	}
	if err != nil {
		return err
	}
	t.run.Attempt, t.run.Backup = attempt, &v1alpha1.Backup{Namespace: backend.Namespace(), Name: name}
	if seen == nil {
		return t.create(backend, name)
	}
	return t.follow(seen, veto)
}

func (t trigger) follow(seen *Status, veto *plan.Hold) error {
	name := t.run.Backup.Name
	switch {
	case seen.State == task.Succeeded:
		t.proven(seen.Proof, veto)
	case seen.State == task.Failed:
		return t.retry(t.run.Attempt, fmt.Sprintf("backup %s failed: %s", name, seen.Message))
	case t.item.Late(t.Plan.Now):
		return fmt.Errorf("backup %s did not finish within %s: %s", name, schedule.FormatDuration(t.Policy.Backup.Timeout),
			cmp.Or(seen.Message, "check that the backend's controller runs, or raise spec.backup.timeout"))
	default:
		t.run.Attempt.Seen, t.run.Attempt.SentAt = true, cmp.Or(t.run.Attempt.SentAt, t.Plan.Time())
	}
	return nil
}

func (t trigger) create(backend Backend, name string) error {
	attempt, now := t.run.Attempt, t.Plan.Now
	switch {
	case attempt.SentAt != nil && now.Sub(attempt.SentAt.Time) < plan.ResendAfter:
		return nil
	case attempt.Seen || attempt.SentAt != nil && backend.MayHaveRun(attempt.SentAt.Time):
		return fmt.Errorf("backup %s was deleted before it could be proven, and is not taken again", name)
	case t.item.Late(now):
		return errors.New(cmp.Or(attempt.LastError, "backup "+name+" could not be created in time"))
	}
	if err := t.Rejection(backend.Type(), backend.Namespace(), name); err != nil {
		return err
	}
	spec, err := backend.Spec()
	if err != nil {
		return err
	}
	write, err := t.New(t.item, backend.Type(), backend.Namespace(), name, spec)
	if err != nil {
		return err
	}
	labelVersion(write, t.item.Facts.Version.Value)
	attempt.SentAt = cmp.Or(attempt.SentAt, t.Plan.Time())
	t.item.Writes = append(t.item.Writes, write)
	return nil
}

func (t trigger) retry(failed *v1alpha1.BackupAttempt, why string) error {
	next := t.Plan.Now.Add(min(firstBackOff, t.Policy.Backup.Timeout/20) << min(failed.Number-1, maxAttempts)).Truncate(time.Second)
	if failed.Number >= maxAttempts || !next.Before(t.run.Deadline.Time) {
		return errors.New(why)
	}
	t.run.Attempt = &v1alpha1.BackupAttempt{Number: failed.Number + 1, NotBefore: metav1.NewTime(next), LastError: text.Clip(why, text.MaxMessage)}
	t.run.Backup = nil
	return nil
}

func (t trigger) proven(proof *v1alpha1.Backup, veto *plan.Hold) {
	t.run.Backup = proof
	t.item.Status.LastBackup, t.item.Status.BackupSetback = proof, nil
	switch {
	case veto != nil:
		t.cancel(veto)
	case t.run.Kind == v1alpha1.RunBackup:
		t.item.Finish(v1alpha1.OutcomeSucceeded, t.Plan.Now, "backup "+proof.Name+" is proven")
	case t.run.Kind == v1alpha1.RunRestore:
		t.item.Enter(v1alpha1.PhaseRestoring, t.Plan.Now, t.Policy.RestoreTimeout())
	default:
		t.item.Enter(v1alpha1.PhaseApplying, t.Plan.Now, plan.ApplyTimeout)
	}
}

func (t trigger) cancel(veto *plan.Hold) {
	t.item.Finish(v1alpha1.OutcomeCancelled, t.Plan.Now, "called off before any change: "+veto.Message)
}

func (t trigger) giveUp(why string) {
	t.item.GiveUp(v1alpha1.OutcomeBackupFailed, v1alpha1.ReasonBackupFailed, t.Plan.Now, why+"; the instance was not changed")
}
