package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Advance moves each restore one step on.
func Advance(c task.Context) error {
	return task.Each(c.Plan.In(v1alpha1.PhaseRestoring), func(item *plan.Item) error {
		r := restorer{Context: c, item: item, run: item.Status.Run, progress: item.Status.Run.Restore}
		err := r.advance()
		if err == nil && item.Status.Run != nil && !item.Moved && item.Late(c.Plan.Now) {
			err = errors.New("it timed out: " + item.Status.Message)
		}
		if err != nil && !errors.Is(err, cluster.ErrPending) {
			item.Writes = nil
			return r.fail(err.Error())
		}
		return err
	})
}

type restorer struct {
	task.Context
	item     *plan.Item
	run      *v1alpha1.Run
	progress *v1alpha1.RestoreProgress
}

func (r restorer) advance() error {
	if r.progress == nil || r.Policy.CannotRestore() != "" {
		return errors.New("the policy no longer says how to restore")
	}
	instance, err := r.Instance(r.item)
	if instance == nil || instance.GetResourceVersion() != r.item.ResourceVersion {
		return err // The gates have judged another copy of the instance; the next Operation will not.
	}
	if r.Policy.Backup.K8up != nil {
		return r.inPlace(instance)
	}
	return r.beside(instance)
}

// held tells whether a suspension keeps the restore from its next write.
func (r restorer) held() bool {
	veto := r.item.WriteHold()
	if veto != nil {
		r.item.SetMessage(veto.Reason, "the restore waits: "+veto.Message)
	}
	return veto != nil
}

// create sends an object unless it has existed before: a restore is never run twice.
func (r restorer) create(t v1alpha1.TypeRef, namespace, name string, spec func() (any, error)) error {
	if slices.Contains(r.progress.Seen, name) {
		return fmt.Errorf("%s %s was deleted before it finished", t.Kind, names.Key(namespace, name))
	}
	if err := r.Rejection(t, namespace, name); err != nil || r.held() {
		return err
	}
	rendered, err := spec()
	if err != nil {
		return err
	}
	object, err := r.New(r.item, t, namespace, name, rendered)
	if err == nil {
		r.item.Send(object, r.Plan.Now)
	}
	return err
}

func (r restorer) saw(name string) {
	if !slices.Contains(r.progress.Seen, name) {
		r.progress.Seen = append(r.progress.Seen, name)
	}
}

func (r restorer) fail(why string) error {
	item, now := r.item, r.Plan.Now
	// The failure may have come before anything looked for the Restore that was sent last.
	if sent := r.run.Sent; sent != nil && r.progress != nil && r.progress.RunningValue != nil {
		if object, err := r.Reader.Get(policy.K8upRestore, r.progress.Source.Namespace, sent.Name); err != nil {
			return err
		} else if object != nil {
			r.saw(sent.Name)
		}
	}
	switch {
	case r.progress == nil || r.progress.RunningValue == nil:
		item.Finish(v1alpha1.OutcomeFailed, now, "the restore failed, and the instance was not changed: "+why)
	case r.dataUntouched():
		r.run.Cause, r.progress.Step = text.Clip(why, text.MaxMessage/2), v1alpha1.RestoreStarting
		item.Enter(v1alpha1.PhaseRestoring, now, plan.ApplyTimeout)
	default:
		advice.Fail(r.Plan, r.Policy, item, v1alpha1.Failure{Reason: v1alpha1.ReasonRestoreFailed, RunningValue: r.progress.RunningValue,
			Cause: fmt.Sprintf("the restore of backup %s failed: %s; the service may be stopped (its stop field was %s) and its volumes partly overwritten",
				r.progress.Source.Name, why, text.Clip(string(r.progress.RunningValue.Raw), 64))})
	}
	return nil
}

// dataUntouched tells whether a restore in place that fails now may start the service again.
func (r restorer) dataUntouched() bool {
	if earlier := r.item.Status.Failure; earlier != nil && earlier.RunningValue != nil {
		return false // An earlier restore has overwritten some of it.
	}
	if r.progress.Step != v1alpha1.RestoreCopying {
		return r.progress.Step == v1alpha1.RestoreStopping
	}
	// A Restore that was sent a moment ago may yet appear.
	sent := r.run.Sent
	return len(r.progress.Seen) == 0 && (sent == nil || r.Plan.Now.Sub(sent.At.Time) >= plan.LateWriteGrace || r.refused(sent.Name))
}

func (r restorer) refused(name string) bool {
	failedWrite, _ := r.Plan.Ledger.Rejection(ledger.Key(policy.K8upRestore.Kind, r.progress.Source.Namespace, name), r.Plan.Now)
	return failedWrite.Refused
}
