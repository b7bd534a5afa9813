// Package run owns a run: one attempt on one instance, from its start to its place in the history.
//
// The table in stages.go lists the stages. A stage decides, and returns a result. Only apply, in result.go, acts on that result.
//
// The queue may also call a rehearsal off. kinds.go says how each kind of run ends, and ending.go stores and tells that.
//
//   - Before the write: smoke.go, backing_up.go and evidence.go. hook_stages.go and hook.go run the hooks of all stages.
//   - The write: applying.go and write.go, with settings.go, task_write.go and task_object.go for settings and tasks.
//   - After it: verifying.go, rolling_back.go, restoring.go and restore_in_place.go. failed.go and recover.go lead out of Failed.
//   - Outside a run: adopt.go pins an instance, drift.go follows a change by someone else, and rehearsal.go tries an upgrade on a copy.
//   - After a fault: lost_record.go takes up a run whose record was lost, and standstill.go has those whose step is missing.
//
// seen.go alone knows whether an object of the run was ever seen.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A driver moves the run of one instance.
type driver struct {
	work.Context
	item *plan.Item
	run  *v1alpha1.Run
	// In a rehearsal, item stands in for the original or its copy. Only its writes and quotes reach the original.
	rehearsal *v1alpha1.Rehearsal
	original  *plan.Item
	// catalog is made on first use, and once for all instances.
	catalog func() *target.Catalog
}

// drivers returns a way to make a driver for each instance of a plan.
func drivers(c work.Context) func(*plan.Item) *driver {
	catalog := sync.OnceValue(func() *target.Catalog { return target.NewCatalog(c.Plan, c.Policy) })
	c.Reader = probedReader{c.Reader, c.Plan.Unprobed}
	return func(item *plan.Item) *driver {
		return &driver{Context: c, item: item, run: item.Status.Run, catalog: catalog}
	}
}

// late tells whether the run's stage has reached its deadline.
func (d *driver) late() bool { return !d.Plan.Now.Before(d.run.Deadline.Time) }

// Start begins the run that an order asks for, in a slot that the fleet has stored.
func Start(c work.Context, item *plan.Item, order plan.Order, slot v1alpha1.Slot) {
	d := drivers(c)(item)
	run := &v1alpha1.Run{RunSummary: v1alpha1.RunSummary{
		ID: slot.ID, Kind: order.Kind, From: item.Current(order.To), To: order.To,
		RequestedBy: order.By, Justification: order.Justification, SkippedGates: order.Skip,
		Note: order.Note, Backup: order.Backup, Actions: order.Actions,
	}}
	if order.Source != nil {
		run.Restore = &v1alpha1.RestoreProgress{Source: *order.Source}
		run.RestoredFrom, run.Note = order.Source, item.VersionMismatch(order.Source)
	}
	if served := item.Record.Requests[order.By]; served != nil && RestoresBeside(c.Policy, run) {
		resumeCopy(c.Policy, item, run, served)
	}
	if plan.Is(order.Kind, plan.Planned) && !order.Unchanged() {
		item.SetSetback(order.To, nil)
		item.Status.YieldedAt = nil
		item.ForgetUnchanged(order.To.Revision)
		if item.Overdue && !plan.IsUpkeep(order.To) {
			run.Note = cmp.Or(run.Note, "maxDeferral had run out")
		}
	}
	if order.Kind == v1alpha1.RunRollback && needsBackup(c.Policy, run) {
		run.UpgradeBackup, run.Backup = run.Backup, nil
	}
	d.apply(begin(run, after("", c.Policy, run)))
	if !writesValues(c.Policy, run) {
		return
	}
	d.noteBefore()
	switch {
	case !needsBackup(c.Policy, run):
	case run.To.Task != "":
		d.tellStarted("backing up before " + plan.Subject(run.To))
	default:
		d.tellStarted(fmt.Sprintf("backing up before the change from %s to %s", plan.Describe(run.From), plan.Describe(run.To)))
	}
}

// Advance moves on the runs and the rehearsals whose stage belongs to a step. A run makes at most one move in an Operation,
// because each move must be stored before the next. The only error is cluster.ErrPending.
func Advance(c work.Context, step string) error {
	if !c.Plan.Can.Write {
		return nil
	}
	var pending error
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		// The loop goes on after a pending read, so that one call asks for all that is needed.
		if item.Status.Run != nil && !item.Untouched {
			pending = cmp.Or(driverOf(item).advance(step), pending)
		}
		switch {
		case item.Status.Rehearsal == nil, item.Untouched, c.Policy.Rehearsal == nil:
		case keepsCopies(c):
			pending = cmp.Or(driverOf(item).inRehearsal().advance(step), pending)
		case c.Plan.Can.AssumeSuccess && c.Plan.Can.Oversee() && !c.Plan.Now.Before(c.Plan.RehearsalEnds(item)):
			item.Status.Rehearsal.CopySeen = true
			driverOf(item).inRehearsal().endRehearsal(v1alpha1.PastRehearsal{Outcome: v1alpha1.RehearsalPassed})
		}
	}
	return pending
}

func (d *driver) advance(step string) error {
	s := d.stage()
	if s.step != step || d.item.Moved && !s.startsAtOnce {
		return nil
	}
	r, err := s.advance(d)
	if lacking, ok := errors.AsType[noRights](err); ok {
		r, err = d.standStill(s, lacking.Error())
	}
	if err == nil {
		d.apply(r)
	}
	return err
}

// keepsCopies is true of the Operations that look after copies and timers.
func keepsCopies(c work.Context) bool {
	return c.Plan.Can.Oversee() && !c.Plan.Can.AssumeSuccess && !c.Policy.Observe
}

// Release lets the copies and the objects of hooks go that are no longer needed. The only error is cluster.ErrPending.
func Release(c work.Context) (pending error) {
	if !keepsCopies(c) || len(c.Plan.Items) == 0 {
		return nil
	}
	c.Reader = probedReader{c.Reader, c.Plan.Unprobed}
	if c.Policy.HasTimedHooks() {
		pending = c.ReleaseTimers()
	}
	for _, existing := range c.Plan.Copies {
		pending = cmp.Or(pending, c.ReleaseCopy(existing))
	}
	if lacksRights(pending) {
		return nil
	}
	return pending
}

// Activity says what a run is doing, where its stage has had nothing more exact to say.
func Activity(pol *policy.Policy, run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return stageNamed(StageOf(pol, run)).activity(run)
}
