package forecast

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A neighbour is another policy whose runs take turns with those of a simulated one.
type neighbour struct {
	*v1alpha1.MaintenancePolicy
	// still is true of one that cannot be simulated.
	still bool
}

func (s *simulator) assumptionOn(n neighbour) string {
	switch inGroups := len(s.start.Calendars) > 0 && !s.sharesInstanceWith(n.MaintenancePolicy); {
	case n.still && inGroups:
		return "Policy " + n.Name + " starts nothing, and keeps no group of a calendar. It cannot be simulated."
	case n.still:
		return "Policy " + n.Name + " changes nothing. It selects the same instances, and cannot be simulated."
	case inGroups:
		return "Policy " + n.Name + " takes its turns in the groups of a calendar, and its changes succeed."
	}
	return "Policy " + n.Name + " takes its turns on the same instances, and its changes succeed."
}

// neighbours leaves out the policies that have been seen.
func (w *world) neighbours(of *simulator, seen sets.Set[string]) (others []neighbour, _ error) {
	objects, errPolicies := runner.View{Store: w.store}.List(cluster.Policy, "", nil)
	sharing, errCalendars := of.sharedCalendars()
	for object := range objects {
		other, unreadable := cluster.As[v1alpha1.MaintenancePolicy](object)
		if unreadable != nil || seen.Has(other.Name) || other.DeletionTimestamp != nil || policy.Observes(other.Spec) {
			continue
		}
		if of.sharesInstanceWith(other) || len(sharing.Selecting(other.Labels)) > 0 {
			others = append(others, neighbour{MaintenancePolicy: other})
		}
	}
	return others, cmp.Or(errPolicies, errCalendars)
}

// leaveGroups takes a policy that cannot be simulated out of the groups, where its runs would never end.
func (w *world) leaveGroups(name string) error {
	fleet, errFleet := w.store.Get(cluster.Fleet, "", name)
	if fleet != nil {
		unstructured.RemoveNestedField(fleet.Object, "status", "calendars", "due")
		slots, _ := cluster.Field(fleet, "status", "slots").([]any)
		for _, slot := range slots {
			fields, _ := slot.(map[string]any)
			delete(fields, "sharedGroups")
		}
		w.store.Put(fleet)
	}
	records, errRecords := w.store.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: name, v1alpha1.LabelInFlight: "true"})
	for _, record := range records {
		unstructured.RemoveNestedField(record.Object, "status", "run", "sharedGroups")
		w.store.Put(record)
	}
	return cmp.Or(errFleet, errRecords)
}

// sharesKind is true if another simulated policy may change the same instances.
func (s *simulator) sharesKind() bool {
	return slices.ContainsFunc(s.simulators, func(other *simulator) bool {
		return other != s && cluster.SameKind(other.real.Spec.Instances.TypeRef, s.real.Spec.Instances.TypeRef)
	})
}

func (s *simulator) sharesInstanceWith(other *v1alpha1.MaintenancePolicy) bool {
	kind := s.real.Spec.Instances.TypeRef
	selector, invalid := metav1.LabelSelectorAsSelector(cmp.Or(other.Spec.Instances.Selector, &metav1.LabelSelector{}))
	if invalid != nil || !cluster.SameKind(other.Spec.Instances.TypeRef, kind) {
		return false
	}
	return slices.ContainsFunc(s.start.Selected(), func(item *plan.Item) bool {
		instance, _ := runner.View{Store: s.store}.Get(kind, item.Namespace, item.Name) // The plan has read it.
		selected, _ := policy.Selects(selector, nil, cmp.Or(instance, &cluster.Object{}), s.now)
		return selected
	})
}

// sharedCalendars are those in whose groups the policy has an instance.
func (s *simulator) sharedCalendars() (policy.Calendars, error) {
	names := sets.New[string]()
	for _, item := range s.start.Items {
		for _, group := range item.Facts.SharedGroups {
			calendar, _, _ := strings.Cut(group, "/")
			names.Insert(calendar)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	objects, err := s.store.List(cluster.Calendar, "", nil)
	return slices.DeleteFunc(policy.ReadCalendars(objects), func(c *policy.Calendar) bool { return !names.Has(c.Name) }), err
}

// waitsForOthers is true while what another policy's tick stores may let an instance go.
func waitsForOthers(item *plan.Item) bool {
	return item.ShownHold.Is(v1alpha1.ReasonGroupBusy, v1alpha1.ReasonEarlierInGroup) && len(item.Facts.SharedGroups) > 0 ||
		item.ShownHold.Is(v1alpha1.ReasonResting) && item.Facts.LastChanges.NextPolicy != ""
}

// wakeOthers follows a tick that has written. The ticks of one minute come in the order of their policies' names.
func (s *simulator) wakeOthers() {
	for _, other := range s.simulators {
		if soonest := s.now; other != s && other.next.onOthers {
			if other.policy.Name < s.policy.Name {
				soonest = soonest.Add(time.Nanosecond)
			}
			other.next.tick = earliest(other.next.tick, other.onTick(soonest))
		}
	}
}

// sharingTimers visits the times at which a policy must tell the others something new, or may stop waiting for them.
func (s *simulator) sharingTimers(p *plan.Plan, visit func(time.Time)) {
	told := p.Fleet.Status.Calendars
	if told.RenewedAt != nil {
		visit(told.RenewedAt.Add(plan.RenewEvery)) // Or the others would take its tick for stopped.
	}
	for _, due := range told.Due {
		visit(plan.TimeOf(due.From))
		visit(plan.TimeOf(due.Until))
	}
	if slices.ContainsFunc(p.Items, func(item *plan.Item) bool { return waitsForOthers(item) && item.ShownHold.Yields }) {
		s.yielded = true
		visit(s.now.Add(s.patience()))
	}
}

// patience is the longest time between two ticks of a policy that lets another go first. No stored time says when it stops that.
func (s *simulator) patience() time.Duration { return max(plan.RenewEvery, s.slack) }
