package gather

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// ListOtherRecords has those of the other policies that may have changed an instance which has a rest.
// A watch reads them by name instead. The only error is cluster.ErrPending.
func (n *Neighbours) ListOtherRecords() (lists []iter.Seq[*cluster.Object], pending error) {
	for _, other := range n.ofKind {
		if n.Plan.Can.SeeFleet && n.calendars.HaveRest() && n.mayOverlap(other) {
			records, err := n.reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: other.Name})
			lists, pending = append(lists, records), cmp.Or(pending, err)
		}
	}
	return lists, pending
}

// mayOverlap is false of a policy for another part of the fleet, so that the parts of a large one do not read each other.
func (n *Neighbours) mayOverlap(other *v1alpha1.MaintenancePolicy) bool {
	for key, value := range n.Policy.MatchLabels() {
		if selector := other.Spec.Instances.Selector; selector != nil && cmp.Or(selector.MatchLabels[key], value) != value {
			return false
		}
	}
	return true
}

// ReadRest adds the other policies' changes to the plan's items. The only error is cluster.ErrPending.
func (n *Neighbours) ReadRest() error {
	resting := map[types.UID]*plan.Item{}
	own := map[*plan.Item]time.Time{}
	for _, item := range n.Plan.Items {
		if len(n.ofKind) > 0 && n.Plan.RestOf(item) != nil {
			resting[item.UID], own[item] = item, item.Facts.LastChanges.Any
		}
	}
	add := func(object *cluster.Object) {
		item := resting[types.UID(cluster.String(object, "spec", "instance", "uid"))]
		if item == nil {
			return
		}
		if record, err := cluster.As[v1alpha1.MaintenanceRecord](object); err == nil {
			n.addChanges(&item.Facts.LastChanges, own[item], record)
		}
	}
	lists, pending := n.ListOtherRecords()
	for _, records := range lists {
		for object := range records {
			add(object)
		}
	}
	for _, item := range resting {
		if !n.Plan.Can.SeeFleet {
			objects, err := n.otherRecordObjects(item, n.mayOverlap)
			pending = cmp.Or(pending, err)
			for _, object := range objects {
				add(object)
			}
		}
	}
	return pending
}

// addChanges also notes whose turn it is: a policy whose window always came first after the rest would keep the other out for good.
func (n *Neighbours) addChanges(last *plan.LastChanges, own time.Time, record *v1alpha1.MaintenanceRecord) {
	theirs := plan.LastChangesIn(&record.Status).Any
	if run := record.Status.Run; run != nil && run.WrittenAt != nil {
		theirs = plan.Latest(theirs, plan.LastChanges{}.With(v1alpha1.PastRun{RunSummary: run.RunSummary, FinishedAt: run.PhaseSince}).Any)
	}
	last.Any = plan.Latest(last.Any, theirs)
	observes := func(p *v1alpha1.MaintenancePolicy) bool {
		return p.Name == record.Spec.Policy && policy.Observes(p.Spec)
	}
	if slices.ContainsFunc(n.ofKind, observes) {
		return // Its records have dates, but it never takes its turn.
	}
	if next := n.nextStart(&record.Status); theirs.Before(own) && !next.IsZero() && (last.NextAt.IsZero() || next.Before(last.NextAt)) {
		last.NextPolicy, last.NextAt = record.Spec.Policy, next
	}
}

// nextStart is the first date to come on a record. An attempt that has failed has had its turn.
func (n *Neighbours) nextStart(s *v1alpha1.RecordStatus) (next time.Time) {
	sooner := func(at time.Time, setback *v1alpha1.Setback) {
		if setback == nil && at.After(n.Plan.Now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	sooner(plan.TimeOf(s.NotBefore), s.Setback)
	for _, task := range s.Tasks {
		sooner(plan.TimeOf(task.NotBefore), task.Setback)
	}
	return next
}
