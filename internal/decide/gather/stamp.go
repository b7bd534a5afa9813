package gather

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const maxStamp = 64

// stamps are those of our runs, on the instance and on the object that has its version.
func (s subject) stamps() (stamps []string) {
	for _, object := range slices.Compact([]*cluster.Object{s.instance, cmp.Or(s.holder, s.instance)}) {
		if stamp := stampOn(object); runOf(stamp) != "" {
			stamps = append(stamps, stamp)
		}
	}
	return stamps
}

func stampOn(object *cluster.Object) string {
	return text.Clip(annotation(object, v1alpha1.AnnotationLastWrite), maxStamp)
}

func runOf(stamp string) string {
	run, _ := plan.ParseStamp(stamp)
	return run
}

// wasRestored tells whether an instance with another UID than its record's is the same one, back from a backup.
// It then has the stamp of the record's last change, or a later one from another policy.
func (n *Neighbours) wasRestored(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord) (bool, error) {
	stamps := s.stamps()
	if record == nil || record.Spec.Instance.UID == item.UID || len(stamps) == 0 {
		return false, nil
	}
	if carriesLastStamp(record.Status, stamps) {
		return true, nil
	}
	others, err := n.otherRecords(item)
	return slices.ContainsFunc(others, func(other v1alpha1.RecordStatus) bool {
		return slices.ContainsFunc(runsOf(other), func(run v1alpha1.RunSummary) bool {
			return stamped(stamps, run) && !run.StartedAt.After(s.instance.GetCreationTimestamp().Time)
		})
	}), err
}

// awaitsHolder is true of a record that came back from a backup, and so has no owner, before the object that has the stamp.
// Nothing tells yet whether it is this instance's, so it stays as it is. Only the deadline of a run ends that wait.
func (s subject) awaitsHolder(record *v1alpha1.MaintenanceRecord) bool {
	return s.holder == nil && record != nil && record.Spec.Instance.UID != s.instance.GetUID() &&
		len(record.OwnerReferences) == 0 && len(runsOf(record.Status)) > 0
}

// runsOf lists a record's runs, the newest first.
func runsOf(stored v1alpha1.RecordStatus) (runs []v1alpha1.RunSummary) {
	if stored.Run != nil {
		runs = append(runs, stored.Run.RunSummary)
	}
	for _, run := range stored.History {
		runs = append(runs, run.RunSummary)
	}
	return runs
}

func stamped(stamps []string, run v1alpha1.RunSummary) bool {
	return slices.ContainsFunc(stamps, func(stamp string) bool { return runOf(stamp) == run.ID })
}

func carriesLastStamp(stored v1alpha1.RecordStatus, stamps []string) bool {
	for _, run := range runsOf(stored) {
		if stamped(stamps, run) {
			return true
		}
		// A task's object leaves no stamp.
		if run.WrittenAt != nil && !plan.Is(run.Kind, plan.Foreign) && run.Task.Object == "" {
			break
		}
	}
	return false
}

// knows tells whether a record has a run, or may have had it and dropped it from a full history.
func knows(inFlight *v1alpha1.Run, history []v1alpha1.PastRun, run string) bool {
	return inFlight != nil && inFlight.ID == run || len(history) >= plan.MaxHistory ||
		slices.ContainsFunc(history, func(past v1alpha1.PastRun) bool { return past.ID == run })
}

// readStamps finds the traces of runs that the record, or the fleet, has lost.
// It tells whether it has just found that the record lacks a failure which the fleet lists.
func (p *past) readStamps(item *plan.Item, s subject, history []v1alpha1.PastRun) (failureLost bool, _ error) {
	stamps, before := s.stamps(), item.Status.UnknownStamp
	item.Status.UnknownStamp = nil
	if setback := item.Status.Setback; setback != nil && setback.Reason == v1alpha1.ReasonInvalidVersion && item.Status.Run == nil &&
		len(history) > 0 && history[0].Outcome == v1alpha1.OutcomeCancelled && stamped(stamps, history[0].RunSummary) {
		item.Record.Unconfirmed = &history[0].RunSummary
	}
	wasHalted := item.Record.Reason == v1alpha1.ReasonRolloutHalted || item.Record.Reason == v1alpha1.ReasonStateLost ||
		item.Status.FleetHasHalt
	// A stamp alone may be another policy's, unless it is a rollback's that no record explains.
	ranBefore := len(history) > 0 || wasHalted || len(stamps) > 0 && item.Record.Exists()
	// A record without a status has come back from a backup, and the stamp may be on the holder that has not.
	ranBefore = ranBefore || s.holder == nil && item.Record.Exists() && item.Record.Phase == ""
	for _, stamp := range stamps {
		run, direction := plan.ParseStamp(stamp)
		if p.lostInFlight(item, run) {
			// The run is taken up again, and then explains the stamp. So what the fleet knows of earlier failures is kept now.
			item.Record.LostRun, item.Record.LostGoingBack = run, direction == plan.Back && plan.Is(p.Plan.Slot(run).Kind, plan.Planned)
			for _, lost := range p.lostBlocks(item, s, history) {
				item.Block(lost)
			}
			continue
		}
		if knows(item.Status.Run, history, run) {
			continue
		}
		failureLost = len(p.lostBlocks(item, s, history)) > 0
		if direction != plan.Back && !failureLost {
			continue
		}
		unknown := v1alpha1.UnknownStamp{Value: stamp, Since: *p.Plan.Time()}
		if before != nil && before.Value == stamp {
			unknown = *before
		}
		if !unknown.Accepted && !failureLost {
			others, err := p.neighbours.otherRecords(item)
			if err != nil {
				return false, err
			}
			unknown.Accepted = slices.ContainsFunc(others, func(other v1alpha1.RecordStatus) bool { return knows(other.Run, other.History, run) })
		}
		ranBefore = ranBefore || !unknown.Accepted
		unknown.Accepted = unknown.Accepted || p.retried(item, unknown.Since)
		item.Status.UnknownStamp = &unknown
		break
	}
	item.Facts.RanBefore = ranBefore && !p.Plan.Fleet.Counted()
	return failureLost && before == nil, nil
}

// lostInFlight tells whether the fleet holds a slot for a run of the instance, which its record has never heard of.
func (p *past) lostInFlight(item *plan.Item, run string) bool {
	slot := p.Plan.Slot(run)
	return slot != nil && slot.Instance == item.Key() && item.Status.Run == nil && item.Record.LastSlot != run
}

// lostBlocks are the failures that the fleet lists for an instance, and that its record lacks.
// They show a lost record also where a later write has replaced the stamp of the rollback.
// A failure that a person has retried blocks nothing.
func (p *past) lostBlocks(item *plan.Item, s subject, history []v1alpha1.PastRun) (lost []v1alpha1.BlockedTarget) {
	for _, t := range p.Plan.Fleet.Status.Targets {
		if plan.IsTask(t.Target) {
			continue // The history may have dropped its run, and a task is never blocked.
		}
		at := slices.IndexFunc(t.Failures, func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && s.suffered(f) && !knows(item.Status.Run, history, f.Run) && !p.retried(item, f.At, t.Target)
		})
		if _, blocked := item.Blocked(t.Target); !blocked && at >= 0 {
			lost = append(lost, v1alpha1.BlockedTarget{Target: t.Target, At: t.Failures[at].At, Reason: v1alpha1.ReasonVerificationFailed})
		}
	}
	return lost
}

// suffered tells an instance's own failure from that of an earlier instance of the same name.
// A failure that an earlier release has stored has no UID, so its time decides.
func (s subject) suffered(f v1alpha1.TargetFailure) bool {
	if f.UID != "" {
		return f.UID == s.instance.GetUID()
	}
	return !f.At.Time.Before(s.instance.GetCreationTimestamp().Time)
}

// failAgain keeps an instance that we broke in the phase Failed, although its record was lost.
func (p *past) failAgain(item *plan.Item) {
	signal := health.Of(item, health.Recovery)
	if signal.Verdict == plan.Healthy || item.Status.Failure != nil {
		return
	}
	item.Status.Failure = &v1alpha1.Failure{At: *p.Plan.Time(), Reason: v1alpha1.ReasonVerificationFailed, Recoverable: true,
		Cause: "an upgrade of this instance has failed, and its record was lost with the earlier version; " + signal.Message}
	var latest time.Time
	for _, t := range p.Plan.Fleet.Status.Targets {
		for _, f := range t.Failures {
			if f.Instance == item.Key() && f.At.After(latest) {
				item.Record.LostFailure, latest = f.Run, f.At.Time
			}
		}
	}
}
