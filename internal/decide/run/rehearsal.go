package run

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// StartRehearsal begins the rehearsal of an order, in a slot that the fleet has stored.
func StartRehearsal(c task.Context, item *plan.Item, order plan.Order, id string) {
	item.Status.Rehearsal = &v1alpha1.Rehearsal{Spec: item.Facts.Spec, Copy: names.Rehearsal(item.Name, id)}
	// As a backup, the run reuses none, and heeds no window.
	item.Status.Rehearsal.Run.RunSummary = v1alpha1.RunSummary{ID: id, Kind: v1alpha1.RunBackup, StartedAt: *c.Plan.Time(),
		From: item.Facts.Values(), To: order.To, RequestedBy: order.By, SkippedGates: order.Skip}
	drivers(c)(item).inRehearsal().apply(divert(BackingUpForCopy))
}

func rehearsed(outcome v1alpha1.RehearsalOutcome, cause string) result {
	return result{rehearsed: &v1alpha1.PastRehearsal{Outcome: outcome, Cause: cause}}
}

func copyFailed(cause string) result  { return rehearsed(v1alpha1.RehearsalCopyFailed, cause) }
func dropRehearsal(why string) result { return rehearsed("", why) }

// inRehearsal drives the run of the instance's rehearsal: on the copy once there is one, and until then on the instance without its holds.
func (d *driver) inRehearsal() *driver {
	of, state := cmp.Or(d.item.Copy, d.item), d.item.Status.Rehearsal
	standIn := &plan.Item{Namespace: of.Namespace, Name: of.Name, UID: of.UID, ResourceVersion: of.ResourceVersion, Facts: of.Facts}
	standIn.Status.Run, standIn.Status.Quotes, standIn.Facts.InOutage = &state.Run, d.item.Status.Quotes, false
	return &driver{Context: d.Context, item: standIn, run: &state.Run, rehearsal: state, original: d.item, catalog: d.catalog}
}

func backUpForCopy(d *driver) (result, error) {
	r, err := d.takeBackup()
	if err != nil && !errors.Is(err, cluster.ErrPending) {
		return copyFailed("there is no backup to restore: " + err.Error()), nil
	} else if r.done != "" {
		return divert(RestoringCopy), nil
	}
	return stay, err
}

func markRestoringCopy(d *driver) {
	d.run.Kind = v1alpha1.RunUpgrade // The phase stays, so the copy is judged as an instance before its change.
	d.rehearsal.Expires = metav1.NewTime(d.run.Deadline.Add(2*d.Policy.Verify.Timeout + d.Policy.Verify.StableFor))
}

// onCopy adds what the stages of the copy share: it is made once, and must still be there.
func onCopy(advance func(d *driver, instance *cluster.Object) (result, error)) func(*driver) (result, error) {
	return func(d *driver) (result, error) {
		instance, err := d.Instance(d.original)
		switch copied := d.original.Copy; {
		case instance == nil:
			return stay, err
		case copied == nil && !d.rehearsal.CopySeen:
			return d.makeCopy(instance)
		case (copied == nil || copied.Facts.Deleting) && d.Plan.Now.Before(d.rehearsal.Expires.Time):
			return copyFailed("the copy was deleted before the rehearsal had ended"), nil
		case copied == nil, copied.Facts.Deleting:
			return dropRehearsal("its copy has expired, so ticks may not have run"), nil
		}
		d.remember(d.rehearsal.Copy, task.Progress{Seen: true})
		return advance(d, instance)
	}
}

func writeToCopy(d *driver, _ *cluster.Object) (result, error) {
	switch {
	case d.item.Has(d.run.To):
		d.run.WrittenAt = d.Plan.Time()
		return divert(VerifyingCopy), nil
	case d.rejection() != "":
		return copyFailed("the write to the copy was rejected: " + d.rejection()), nil
	case d.late() && d.run.Sent != nil:
		return dropRehearsal("the write to the copy has not landed in time"), nil
	}
	object, err := d.Instance(d.item)
	_, _, pending := d.tryEvidence()
	if object == nil || pending != nil {
		return stay, cmp.Or(err, pending)
	}
	err = d.writeValues(d.run.To, plan.Forward)
	for _, write := range d.item.Writes {
		// The Operation that created the copy may be the one that writes it, and would then remove all that it leaves out.
		write.SetOwnerReferences(object.GetOwnerReferences())
		for key, value := range object.GetLabels() {
			if strings.HasPrefix(key, v1alpha1.Group+"/") {
				cluster.Set(write, value, "metadata", "labels", key)
			}
		}
		d.run.Sent = cmp.Or(d.run.Sent, &v1alpha1.Sent{Name: d.item.Name, At: *d.Plan.Time()})
	}
	return stay, err
}

// verifyCopy passes only a copy that still has the target, and the data.
func verifyCopy(d *driver, instance *cluster.Object) (result, error) {
	if !d.item.Has(d.run.To) {
		return copyFailed("someone changed the copy's version or revision while it was being verified"), nil
	}
	data, err := d.hasData(instance)
	if err != nil {
		return stay, err
	} else if data.Verdict != plan.Healthy {
		d.item.Facts.Health = append(slices.Clip(d.item.Facts.Health), data)
	}
	passed, problem, err := d.verify()
	switch {
	case passed:
		return rehearsed(v1alpha1.RehearsalPassed, ""), nil
	case problem == nil:
		return stay, err
	case problem.Verdict == plan.Unknown && (problem.Excused || problem.Source == plan.FromMetric):
		return dropRehearsal(problem.Message), nil
	case problem.Verdict == plan.Unknown:
		return copyFailed(problem.Message), nil
	}
	return rehearsed(v1alpha1.RehearsalUpgradeFailed, problem.Message), nil
}

// endRehearsal stores a result. In an outage a failure says nothing about the instance's data.
func (d *driver) endRehearsal(past v1alpha1.PastRehearsal) {
	item, run, passed := d.original, d.run, past.Outcome == v1alpha1.RehearsalPassed
	if past.Outcome != "" && !passed && d.Plan.Fleet.Status.Outage.Lasts() {
		past.Outcome, past.Cause = "", "there is an outage"
	}
	if past.Outcome == "" {
		item.Rehearsals().CallOff(past.Cause, d.Plan.Now)
		return
	}
	past.ID, past.At, past.To, past.RequestedBy = run.ID, *d.Plan.Time(), run.To, run.RequestedBy
	past.Spec, past.Cause = d.rehearsal.Spec, text.Clip(past.Cause, 2*text.MaxMessage/3)
	if d.rehearsal.CopySeen {
		past.Copy = d.rehearsal.Copy
	}
	event := plan.EventOfRehearsal(past)
	switch {
	case passed, past.Outcome == v1alpha1.RehearsalUpgradeFailed:
		item.Status.RehearsalSetback = nil
	case item.Rehearsals().AskedBy(run.RequestedBy): // A request takes any result for its answer.
	case past.Outcome == v1alpha1.RehearsalRestoreFailed:
		item.Rehearsals().PutOff(d.Plan.Now, d.Policy.Rehearsal.KeepFailedFor, event.Message)
	default:
		item.Rehearsals().PutOff(d.Plan.Now, 0, event.Message)
	}
	item.Rehearsals().AddResult(past, d.Plan.Fleet.Status.Requests)
	item.AddEvent(event)
	item.Status.Rehearsal, item.Status.RehearsedAt, item.Moved = nil, d.Plan.Time(), true
}
