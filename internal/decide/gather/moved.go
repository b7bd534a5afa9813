package gather

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A FormerPolicy is another one, which may be gone, that instances of this one may have had before.
type FormerPolicy struct {
	Name string
	// Spec is empty where the policy is gone and its fleet has kept none. Fleet is empty where that is gone.
	Spec  v1alpha1.PolicySpec
	Fleet v1alpha1.MaintenanceFleet
}

// RecordOf names an instance's record under that policy.
func (f *FormerPolicy) RecordOf(instance *cluster.Object) (namespace, name string) {
	return cmp.Or(instance.GetNamespace(), f.Spec.Instances.RecordNamespace, policy.DefaultRecordNamespace), names.Record(f.Name, instance.GetName())
}

func (f *FormerPolicy) known() bool { return f.Spec.Instances.Kind != "" }

// FormerPolicies finds those that are, or may have been, for the same kind and the same field. A fleet outlives its policy.
func (n *Neighbours) FormerPolicies(fleets iter.Seq[*cluster.Object]) (formers []FormerPolicy) {
	all := map[string]FormerPolicy{}
	for object := range fleets {
		if fleet, err := cluster.As[v1alpha1.MaintenanceFleet](object); err == nil {
			spec, _ := policy.LastValidSpec(fleet.Status)
			all[fleet.Name] = FormerPolicy{Name: fleet.Name, Spec: spec, Fleet: *fleet}
		}
	}
	for _, other := range n.all {
		if former := all[other.Name]; !former.known() || former.Fleet.Status.Reason != v1alpha1.ReasonInvalidPolicy {
			all[other.Name] = FormerPolicy{Name: other.Name, Spec: other.Spec, Fleet: former.Fleet}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f := all[name]
		sameKind := cluster.SameKind(f.Spec.Instances.TypeRef, n.Policy.Spec.Instances.TypeRef)
		if name != n.Policy.Name && (!f.known() || sameKind && (sharedField(n.Policy, f.Spec) != "" || n.tookTasksOf(f))) {
			formers = append(formers, f)
		}
	}
	return formers
}

// tookTasksOf is true where a policy that is gone had a task of this one, as after a new name. Two that exist may each have their own.
func (n *Neighbours) tookTasksOf(former FormerPolicy) bool {
	return !slices.ContainsFunc(n.all, func(other *v1alpha1.MaintenancePolicy) bool { return other.Name == former.Name }) &&
		slices.ContainsFunc(former.Spec.Tasks, func(task v1alpha1.RecurringTask) bool { return n.Policy.TaskNamed(task.Name) != nil })
}

// MayHaveMoved tells whether an instance may have come to the policy since its record, which may be nil, was last written.
// CameBack is true if the policy itself has been away.
func (n *Neighbours) MayHaveMoved(instance *cluster.Object, own *v1alpha1.MaintenanceRecord, cameBack bool) bool {
	if own != nil && !cameBack && own.Status.Phase != v1alpha1.PhaseUnmanaged && own.Status.Reason != v1alpha1.ReasonPolicyConflict {
		return false
	}
	meter := n.meterOf(instance, own)
	selected, _ := n.selects(n.Policy.Selector, n.Policy.Where, instance, meter)
	return selected && !n.Policy.Observe && instance.GetDeletionTimestamp() == nil && n.rivalFor(instance, meter) == nil && !meter.Missed()
}

// Precedes tells whether a record under a former policy is about this very instance, and about a field of this policy.
func (n *Neighbours) Precedes(former *FormerPolicy, record *v1alpha1.MaintenanceRecord, instance *cluster.Object) bool {
	s, v := record.Status, n.Policy.Version
	switch runs := runsOf(s); {
	case record.Spec.Policy != former.Name, record.Spec.Instance.UID != instance.GetUID():
		return false
	case former.known(), n.Policy.Revision != nil && s.Revision.Current != "":
		return true
	case v == nil || s.Version.Current == "":
		return false
	case slices.ContainsFunc(runs, func(run v1alpha1.RunSummary) bool { return run.Field != v1alpha1.VersionField{} }):
		return slices.ContainsFunc(runs, func(run v1alpha1.RunSummary) bool { return run.Field == n.Policy.VersionField() })
	}
	return v.Holder != nil || v.Pattern.SplitImage(cluster.String(instance, v.Field...)).Tag == s.Version.Current
}

// Newer tells whether a record has later runs than another, which may be nil. In a tie, the policy keeps its own.
func Newer(record, than *v1alpha1.MaintenanceRecord, isOwn bool) bool {
	if than == nil {
		return true
	}
	ours, seen := lastActive(record.Status)
	otherOurs, otherSeen := lastActive(than.Status)
	if later := cmp.Or(ours.Compare(otherOurs), seen.Compare(otherSeen)); later != 0 || isOwn {
		return later > 0
	}
	return record.CreationTimestamp.After(than.CreationTimestamp.Time)
}

// lastActive is when a record's own runs last moved, and when it last saw a change by someone else, who may be another policy.
func lastActive(s v1alpha1.RecordStatus) (ours, seen time.Time) {
	for _, run := range withRunInFlight(s) {
		if at := run.FinishedAt.Time; plan.Is(run.Kind, plan.Foreign) && at.After(seen) {
			seen = at
		} else if plan.Is(run.Kind, plan.Planned|plan.Repair) && at.After(ours) {
			ours = at
		}
	}
	return ours, seen
}

// Heir is Item for an instance that goes on with the whole status of its record under a former policy. From is nil if it keeps its own.
func (g *Gatherer) Heir(instance, composite *cluster.Object, own, former *v1alpha1.MaintenanceRecord,
	from *FormerPolicy) (*plan.Item, error) {
	if from == nil {
		return g.Item(instance, composite, own)
	}
	item, err := g.Item(instance, composite, former)
	if item == nil {
		return nil, err
	}
	item.Record.Stored = plan.Stored{}
	if own != nil {
		item.Record.Stored = plan.Stored{ResourceVersion: own.ResourceVersion, Fingerprint: outdated}
	}
	item.Record.Inherited = &plan.FormerRecord{Namespace: former.Namespace, Name: former.Name, ResourceVersion: former.ResourceVersion}
	// These runs are no sign that this policy has lost its fleet, as long as the former one still tells what is halted.
	item.Facts.RanBefore = item.Facts.RanBefore && (own != nil || from.Fleet.Status.Budget == 0)
	if !item.Facts.RanBefore {
		item.Record.Halted = nil
	}
	return item, nil
}

// letGo drops the run and the failure of an instance that the policy no longer selects, once another policy's record has them.
func (n *Neighbours) letGo(item *plan.Item, record *v1alpha1.MaintenanceRecord) error {
	if !item.Facts.Unselected || item.Status.Run == nil && item.Status.Failure == nil {
		return nil
	}
	others, err := n.otherRecords(item)
	if mine := runsOf(record.Status); len(mine) > 0 && slices.ContainsFunc(others, func(other v1alpha1.RecordStatus) bool {
		return other.Phase != v1alpha1.PhaseUnmanaged && other.Reason != v1alpha1.ReasonNotSelected &&
			slices.ContainsFunc(runsOf(other), func(run v1alpha1.RunSummary) bool { return run.ID == mine[0].ID })
	}) {
		item.Status.Run, item.Status.Failure = nil, nil
	}
	return err
}
