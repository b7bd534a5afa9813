package run

import (
	"cmp"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxRehearsed is for how many targets a record keeps a result.
const maxRehearsed = 5

// A rehearser moves the rehearsal of one instance. It lends the rehearsal's run to the stages of an ordinary one:
// to the backup with the instance, and to the write and the verification with the copy.
type rehearser struct {
	*driver
	state *v1alpha1.Rehearsal
}

// StartRehearsal begins the rehearsal of an order, in a slot that the fleet has stored.
func StartRehearsal(c task.Context, item *plan.Item, order plan.Order, id string) {
	item.Status.Rehearsal = &v1alpha1.Rehearsal{Spec: item.Facts.Spec, Copy: names.Rehearsal(item.Name, id)}
	r := rehearser{drivers(c)(item), item.Status.Rehearsal}
	// As a backup, the run reuses none, and heeds no window.
	r.state.Run.RunSummary = v1alpha1.RunSummary{ID: id, Kind: v1alpha1.RunBackup, StartedAt: *c.Plan.Time(), From: item.Facts.Values(), To: order.To,
		RequestedBy: order.By, SkippedGates: order.Skip}
	r.begin(v1alpha1.RehearsalBackingUp, v1alpha1.PhaseBackingUp, c.Policy.BackupTimeout())
}

// CallOffRehearsal ends a rehearsal without a result, so that it may start again.
func CallOffRehearsal(item *plan.Item, why string) {
	item.AddEvent(plan.Event{Reason: "MaintenanceRehearsalCancelled", Message: plan.DescribeRehearsal(item.Status.Rehearsal.Run.To) + " is called off: " + why})
	item.Status.Rehearsal, item.Moved = nil, true
}

// Rehearse moves each rehearsal one step on, and lets the copies go that are no longer needed. The only error is cluster.ErrPending.
func Rehearse(c task.Context) (pending error) {
	if c.Plan.Mode != plan.Tick || c.Plan.Forecast || c.Policy.Rehearsal == nil || c.Policy.Observe {
		return nil
	}
	driverOf := drivers(c)
	for _, existing := range c.Plan.Copies {
		pending = cmp.Or(pending, releaseCopy(driverOf, c.Plan, existing))
	}
	for _, item := range c.Plan.Items {
		if item.Status.Rehearsal == nil || item.Untouched {
			continue
		}
		err := rehearser{driverOf(item), item.Status.Rehearsal}.advance()
		if _, lacking := errors.AsType[noRights](err); !lacking {
			pending = cmp.Or(pending, err)
		}
	}
	return pending
}

func (r rehearser) advance() error {
	if r.state.Step == v1alpha1.RehearsalBackingUp {
		return r.backUp()
	}
	instance, err := r.Instance(r.item)
	switch copied := r.item.Copy; {
	case instance == nil:
		return err
	case copied == nil && !r.state.CopySeen:
		return r.makeCopy(instance)
	case (copied == nil || copied.Facts.Deleting) && r.Plan.Now.Before(r.state.Expires.Time):
		r.end(v1alpha1.RehearsalCopyFailed, "the copy was deleted before the rehearsal had ended")
		return nil
	case copied == nil, copied.Facts.Deleting:
		CallOffRehearsal(r.item, "its copy has expired, so ticks may not have run")
		return nil
	}
	r.state.CopySeen = true
	return r.as(r.item.Copy, func(d *driver) error {
		switch r.state.Step {
		case v1alpha1.RehearsalRestoring:
			return r.awaitRestore(d, instance)
		case v1alpha1.RehearsalApplying:
			return r.write(d)
		default:
			return r.verifyCopy(d)
		}
	})
}

// as drives the rehearsal's run on a stand-in for an instance, so that only its writes and quotes reach the original's item.
func (r rehearser) as(instance *plan.Item, step func(*driver) error) error {
	standIn := &plan.Item{Namespace: instance.Namespace, Name: instance.Name, UID: instance.UID, ResourceVersion: instance.ResourceVersion, Facts: instance.Facts}
	standIn.Status.Run, standIn.Facts.InOutage = &r.state.Run, false
	standIn.Status.Quotes = r.item.Status.Quotes
	err := step(&driver{Context: r.Context, item: standIn, run: &r.state.Run, catalog: r.catalog})
	r.item.Writes, r.item.Status.Quotes = append(r.item.Writes, standIn.Writes...), standIn.Status.Quotes
	return err
}

func (r rehearser) begin(step v1alpha1.RehearsalStep, phase v1alpha1.Phase, within time.Duration) {
	run := &r.state.Run
	r.state.Step, run.Phase, run.PhaseSince, run.Deadline = step, phase, *r.Plan.Time(), metav1.NewTime(r.Plan.Now.Add(within))
	run.Attempt, run.Sent, r.item.Moved = nil, nil, true
}

func (r rehearser) backUp() error {
	return r.as(r.item, func(d *driver) error {
		switch result, err := d.takeBackup(); {
		case errors.Is(err, cluster.ErrPending):
			return err
		case err != nil:
			r.end(v1alpha1.RehearsalCopyFailed, "there is no backup to restore: "+err.Error())
		case result.done != "":
			d.run.Kind = v1alpha1.RunUpgrade
			// The copy is judged as an instance before its change.
			r.begin(v1alpha1.RehearsalRestoring, v1alpha1.PhaseBackingUp, r.Policy.BackupTimeout())
			r.state.Expires = metav1.NewTime(d.run.Deadline.Add(2*r.Policy.Verify.Timeout + r.Policy.Verify.StableFor))
		}
		return nil
	})
}

func (r rehearser) write(d *driver) error {
	switch {
	case d.item.Has(d.run.To):
		d.run.WrittenAt = r.Plan.Time()
		r.begin(v1alpha1.RehearsalVerifying, v1alpha1.PhaseVerifying, r.Policy.Verify.Timeout)
	case d.rejection() != "":
		r.end(v1alpha1.RehearsalCopyFailed, "the write to the copy was rejected: "+d.rejection())
	case d.late() && d.run.Sent != nil:
		CallOffRehearsal(r.item, "the write to the copy has not landed in time")
	default:
		object, err := d.Instance(d.item)
		_, _, pending := d.tryEvidence()
		if err = cmp.Or(err, pending); object == nil || err != nil {
			return err
		}
		if err := d.writeValues(d.run.To, plan.Forward); err != nil || len(d.item.Writes) == 0 {
			return err
		}
		// The Operation that created the copy may be the one that writes it, and would then remove all that it leaves out.
		d.item.Writes[0].SetOwnerReferences(object.GetOwnerReferences())
		d.item.Writes[0].SetLabels(ourLabels(object))
		d.run.Sent = cmp.Or(d.run.Sent, &v1alpha1.Sent{Name: d.item.Name, At: *r.Plan.Time()})
	}
	return nil
}

func (r rehearser) verifyCopy(d *driver) error {
	passed, problem, err := d.verify()
	switch {
	case passed:
		r.end(v1alpha1.RehearsalPassed, "")
	case problem == nil:
	case problem.Verdict == plan.Unknown && (problem.Excused || problem.Source == plan.FromMetric):
		CallOffRehearsal(r.item, problem.Message)
	case problem.Verdict == plan.Unknown:
		r.end(v1alpha1.RehearsalCopyFailed, problem.Message)
	default:
		r.end(v1alpha1.RehearsalUpgradeFailed, problem.Message)
	}
	return err
}

// end stores a result. In an outage a failure says nothing about the instance's data.
func (r rehearser) end(outcome v1alpha1.RehearsalOutcome, cause string) {
	s, run := &r.item.Status, r.state.Run
	if outcome != v1alpha1.RehearsalPassed && r.Plan.Fleet.Status.Outage.Lasts() {
		CallOffRehearsal(r.item, "there is an outage")
		return
	}
	past := v1alpha1.PastRehearsal{ID: run.ID, At: *r.Plan.Time(), Outcome: outcome, Cause: text.Clip(cause, 2*text.MaxMessage/3),
		To: run.To, Spec: r.state.Spec, RequestedBy: run.RequestedBy}
	event := plan.Event{Reason: "MaintenanceRehearsed", Target: plan.Describe(run.To), Message: plan.DescribeRehearsal(run.To) + " has passed"}
	if outcome != v1alpha1.RehearsalPassed {
		event.Kind, event.Reason, event.Warning = v1alpha1.NewsWarning, "MaintenanceRehearsalFailed", true
		event.Message = plan.DescribeFailedRehearsal(past)
	}
	if r.state.CopySeen {
		past.Copy = r.state.Copy
	}
	// A request counts its results, so those stay while there is room. Each target's newest comes first.
	older := slices.DeleteFunc(slices.Clone(s.Rehearsed), func(other v1alpha1.PastRehearsal) bool {
		return plan.SameTarget(other.To, run.To) && (other.RequestedBy == run.RequestedBy || plan.RequesterOf(other.RequestedBy) != plan.RequesterOf(v1alpha1.ByRequest))
	})
	for i := range older {
		if plan.SameTarget(older[i].To, run.To) {
			older[i].Spec = "" // An older pass must not count again when a retry clears this result.
		}
	}
	s.RehearsedAt = r.Plan.Time()
	s.Rehearsal, s.Rehearsed = nil, append([]v1alpha1.PastRehearsal{past}, older[:min(len(older), maxRehearsed-1)]...)
	r.item.AddEvent(event)
	r.item.Moved = true
}
