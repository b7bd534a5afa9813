package observe

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/text"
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

// carriesLastStamp tells whether one of stamps is that of the record's last run that wrote to the instance.
func carriesLastStamp(stored v1alpha1.RecordStatus, stamps []string) bool {
	var runs []v1alpha1.RunSummary
	if stored.Run != nil {
		runs = append(runs, stored.Run.RunSummary)
	}
	for _, past := range stored.History {
		runs = append(runs, past.RunSummary)
	}
	for _, run := range runs {
		if slices.ContainsFunc(stamps, func(stamp string) bool { return runOf(stamp) == run.ID }) {
			return true
		}
		if run.WrittenAt != nil && run.Kind != v1alpha1.RunExternal {
			break
		}
	}
	return false
}

// knows tells whether a record has a run. A full history may have had it.
func knows(inFlight *v1alpha1.Run, history []v1alpha1.PastRun, run string) bool {
	return inFlight != nil && inFlight.ID == run || len(history) >= plan.MaxHistory ||
		slices.ContainsFunc(history, func(past v1alpha1.PastRun) bool { return past.ID == run })
}

// readStamps finds the traces of runs that the record, or the fleet, has lost.
func (o *Observer) readStamps(item *plan.Item, stamps []string, history []v1alpha1.PastRun) error {
	before := item.Status.UnknownStamp
	item.Status.UnknownStamp = nil
	wasHalted := item.Record.Reason == v1alpha1.ReasonRolloutHalted || item.Record.Reason == v1alpha1.ReasonStateLost
	// A stamp alone may be another policy's, unless it is a rollback's that no record explains.
	ranBefore := len(history) > 0 || wasHalted || len(stamps) > 0 && item.Record.Exists()
	for _, stamp := range stamps {
		run, direction := plan.ParseStamp(stamp)
		if knows(item.Status.Run, history, run) {
			continue
		}
		failureLost := o.failureLost(item, history)
		if direction != plan.Back && !failureLost {
			continue
		}
		unknown := v1alpha1.UnknownStamp{Value: stamp, Since: *o.Plan.Time()}
		if before != nil && before.Value == stamp {
			unknown = *before
		}
		if !unknown.Accepted && !failureLost {
			var err error
			if unknown.Accepted, err = o.anotherPolicyKnows(item, run); err != nil {
				return err
			}
		}
		ranBefore = ranBefore || !unknown.Accepted
		unknown.Accepted = unknown.Accepted || o.retried(item, unknown.Since)
		item.Status.UnknownStamp = &unknown
		break
	}
	item.Facts.RanBefore = ranBefore && !o.Plan.Fleet.Counted()
	return nil
}

// failureLost tells whether the fleet lists a failure on the instance that its record does not have.
// That finds a lost record also where a later write has replaced the stamp of the rollback.
func (o *Observer) failureLost(item *plan.Item, history []v1alpha1.PastRun) bool {
	for _, t := range o.Plan.Fleet.Status.Targets {
		_, blocked := item.Blocked(t.Target)
		if !blocked && slices.ContainsFunc(t.Failures, func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && !knows(item.Status.Run, history, f.Run)
		}) {
			return true
		}
	}
	return false
}

// anotherPolicyKnows looks for a run in the instance's other records. All policies share the one stamp.
func (o *Observer) anotherPolicyKnows(item *plan.Item, run string) (known bool, pending error) {
	for _, other := range o.Others {
		if other.Name == o.Policy.Name || !cluster.SameKind(other.Spec.Instances.TypeRef, o.Policy.Spec.Instances.TypeRef) {
			continue
		}
		namespace := cmp.Or(item.Namespace, other.Spec.Instances.RecordNamespace, policy.DefaultRecordNamespace)
		object, err := o.Reader.Get(cluster.Record, namespace, names.Record(other.Name, item.Name))
		if pending = cmp.Or(pending, err); object == nil {
			continue
		}
		if record, err := cluster.As[v1alpha1.MaintenanceRecord](object); err == nil {
			known = known || knows(record.Status.Run, record.Status.History, run)
		}
	}
	return known, pending
}
