// Package run owns a run: one attempt on one instance, from its start to its place in the history.
//
// The table in stages.go lists the stages. A stage decides, and returns a result. Only apply, in result.go, acts on that result.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A driver moves the run of one instance.
type driver struct {
	task.Context
	item *plan.Item
	run  *v1alpha1.Run
	// catalog is made on first use, and once for all instances.
	catalog func() *target.Catalog
}

// drivers returns a way to make a driver for each instance of a plan.
func drivers(c task.Context) func(*plan.Item) *driver {
	catalog := sync.OnceValue(func() *target.Catalog { return target.NewCatalog(c.Plan, c.Policy) })
	c.Reader = probedReader{c.Reader, c.Plan.Unprobed}
	return func(item *plan.Item) *driver {
		return &driver{Context: c, item: item, run: item.Status.Run, catalog: catalog}
	}
}

// late tells whether the run's stage has reached its deadline.
func (d *driver) late() bool { return !d.Plan.Now.Before(d.run.Deadline.Time) }

// Start begins the run that an order asks for, in a slot that the fleet has stored.
func Start(c task.Context, item *plan.Item, order plan.Order, slot v1alpha1.Slot) {
	d := drivers(c)(item)
	run := &v1alpha1.Run{RunSummary: v1alpha1.RunSummary{
		ID: slot.ID, Kind: order.Kind, From: item.Current(order.To), To: order.To,
		RequestedBy: order.By, Justification: order.Justification, SkippedGates: order.Skip, Note: order.Note, Backup: order.Backup, Actions: order.Actions,
	}}
	if order.Source != nil {
		run.Restore = &v1alpha1.RestoreProgress{Source: *order.Source}
		run.RestoredFrom, run.Note = order.Source, item.VersionMismatch(order.Source)
	}
	if served := item.Record.Requests[order.By]; served != nil && RestoresBeside(c.Policy, run) {
		resumeCopy(c.Policy, item, run, served)
	}
	if order.Kind == v1alpha1.RunUpgrade {
		if item.Status.Setback = nil; item.Overdue {
			run.Note = cmp.Or(run.Note, "maxDeferral had run out")
		}
	}
	if order.Kind == v1alpha1.RunRollback && needsBackup(c.Policy, run) {
		run.UpgradeBackup, run.Backup = run.Backup, nil
	}
	d.apply(begin(run, route(c.Policy, run)[0]))
	if !writesValues(c.Policy, run) {
		return
	}
	if d.noteBefore(); needsBackup(c.Policy, run) {
		d.tellStarted(fmt.Sprintf("backing up before the change from %s to %s", plan.Describe(run.From), plan.Describe(run.To)))
	}
}

// Advance moves on the runs whose stage belongs to a step. A run makes at most one move in an Operation,
// because each move must be stored before the next. The only error is cluster.ErrPending.
func Advance(c task.Context, step string) error {
	if c.Plan.Mode == plan.OneOff {
		return nil
	}
	var pending error
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		if item.Status.Run == nil || item.Untouched {
			continue
		}
		s := stageOf(c.Policy, item.Status.Run)
		if s.step != step || item.Moved && !s.startsAtOnce {
			continue
		}
		// The loop goes on after a pending read, so that one call asks for all that is needed.
		d := driverOf(item)
		r, err := s.advance(d)
		if lacking, ok := errors.AsType[noRights](err); ok {
			r, err = d.standStill(s, lacking.Error())
		}
		if err != nil {
			pending = err
		} else {
			d.apply(r)
		}
	}
	return pending
}

// Activity says what a run is doing, where its stage has had nothing more exact to say.
func Activity(pol *policy.Policy, run *v1alpha1.Run) (v1alpha1.Reason, string) {
	return stageOf(pol, run).activity(run)
}
