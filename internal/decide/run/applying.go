package run

import (
	"cmp"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func writesValues(_ *policy.Policy, run *v1alpha1.Run) bool {
	return plan.KindOf(run.Kind).Writes
}

// A change is what a run sends in the stage Applying. The only error of its methods is cluster.ErrPending.
type change interface {
	hasLanded() (bool, error)
	send() (result, error)
	// rejection is the API server's reason for refusing it, and whyNotLanded explains its absence at the deadline.
	rejection() string
	whyNotLanded() string
}

func (d *driver) change() change { return rulesOf(d.run.Kind).change(d) }

// writeChange checks the gates once more, and sends the run's write until it has landed.
func writeChange(d *driver) (result, error) {
	item, run, sent := d.item, d.run, d.change()
	if landed, err := sent.hasLanded(); err != nil {
		return stay, err
	} else if landed {
		return d.landed(), nil
	}
	if why := versionUnknown(d.item, d.run); why != "" && d.late() {
		return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonInvalidVersion,
			"it is not known whether the write has landed, because "+why), nil
	} else if why != "" {
		item.SetMessage(v1alpha1.ReasonInvalidVersion, "the change waits, because "+why)
		return stay, nil
	}
	if why := d.unreachable(run.To); why != "" && run.Kind == v1alpha1.RunRollback {
		return d.failRollback(v1alpha1.ReasonRollbackFailed, "cannot roll back: "+why), nil
	}
	signal, noted, err := d.tryEvidence()
	if err != nil {
		return stay, err
	}
	d.writer().dropEarlierRefusal()
	unfit := signal.Verdict != plan.Healthy && plan.Is(run.Kind, plan.Planned) && !run.Skips(v1alpha1.GateHealth)
	switch hold, rejection := item.WriteHold(), sent.rejection(); {
	case hold != nil:
		return d.callOff(v1alpha1.OutcomeCancelled, hold.Reason, hold.Message), nil
	case needsBackup(d.Policy, run) && (run.Backup == nil || run.Backup.FinishedAt == nil):
		return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonCancelled, "the policy now asks for a backup first"), nil
	case !d.Policy.Names(run.Field):
		return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonCancelled, "the policy now keeps the version in another field"), nil
	case rejection != "":
		return rulesOf(run.Kind).refused(d, rejection), nil
	case d.late() && unfit:
		return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonUnhealthy, signal.Message), nil
	case d.late() && d.awaitsBaseline() != "":
		return d.callOff(v1alpha1.OutcomeCancelled, item.Facts.NoBaselineReason(),
			cmp.Or(item.Facts.NoBaseline, "its metrics were not read in time")), nil
	case d.late() && awaitsOthers(d.item) != "":
		return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonCancelled, awaitsOthers(d.item)), nil
	case d.late():
		return d.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonWriteRejected, sent.whyNotLanded()), nil
	case unfit:
		item.SetMessage(v1alpha1.ReasonUnhealthy, "the change waits, because "+signal.Message)
	case noted && !d.Plan.Can.AssumeMetrics:
		item.SetMessage("", "the change waits, because the state of the instance is being stored")
	default:
		if why := cmp.Or(d.awaitsBaseline(), awaitsOthers(d.item)); why != "" {
			item.SetMessage("", "the change waits, because "+why)
			return stay, nil
		}
		return sent.send()
	}
	return stay, nil
}

func refusedWrite(d *driver, why string) result {
	return d.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonWriteRejected, "the write to the instance was rejected: "+why)
}

// awaitsOthers says why a write must wait for another policy, or for a tick that can check every gate. It is empty if it need not.
func awaitsOthers(item *plan.Item) string {
	paused := cmp.Or(item.FirstHold(func(h plan.Hold) bool { return h.Pauses }), &plan.Hold{})
	return cmp.Or(item.Facts.Neighbour, paused.Message)
}

func (d *driver) landed() result {
	d.run.WrittenAt = d.Plan.Time()
	switch {
	case needsBackup(d.Policy, d.run):
	case d.run.To.Task != "":
		d.tellStarted(plan.Subject(d.run.To) + " has started")
	default:
		d.tellStarted(fmt.Sprintf("changed from %s to %s; verifying", plan.Describe(d.run.From), plan.Describe(d.run.To)))
	}
	return done(Applying)
}

// callOff keeps the run, and its slot, for as long as a write that was already sent may land.
func (d *driver) callOff(outcome v1alpha1.Outcome, reason v1alpha1.Reason, message string) result {
	d.run.CalledOff = &v1alpha1.CalledOff{Outcome: outcome, Reason: reason, Message: text.Clip(message, text.MaxMessage)}
	return divert(CalledOff)
}

// awaitLateWrite ends a run that was called off, unless its write lands after all.
func awaitLateWrite(d *driver) (result, error) {
	landed, err := d.change().hasLanded()
	switch off := d.run.CalledOff; {
	case err != nil && !lacksRights(err):
		return stay, err
	case landed:
		return d.landed(), nil
	case !d.late():
		return stay, nil
	case off.Outcome == v1alpha1.OutcomeCancelled && off.Reason != v1alpha1.ReasonUnhealthy && off.Reason != v1alpha1.ReasonInvalidVersion:
		return cancel(off.Message), nil
	default:
		return giveUp(off.Outcome, off.Reason, off.Message), nil
	}
}

func writeActivity(run *v1alpha1.Run) (v1alpha1.Reason, string) {
	if run.To.Task != "" {
		return "", "starting " + plan.Subject(run.To)
	}
	return "", "writing " + plan.Describe(run.To)
}

// expireWrite ends a write that no step can send. One that was sent earlier may have landed, or may yet.
func expireWrite(d *driver, why string) (result, error) {
	if landed, _ := d.change().hasLanded(); landed {
		return d.landed(), nil
	}
	return d.callOff(v1alpha1.OutcomeCancelled, v1alpha1.ReasonPipelineIncomplete, why), nil
}
