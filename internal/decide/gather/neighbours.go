package gather

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Neighbours are the other policies, and what they are doing to this one's instances.
type Neighbours struct {
	scope
	// all are the policies of the cluster, and ofKind the others for this one's kind.
	all, ofKind []*v1alpha1.MaintenancePolicy
	// rivals has those that were looked at, and nil for one that is none.
	rivals       map[string]*Rival
	reservations map[types.UID][]reservation
	// failedUnder names another policy that has left an instance Failed.
	failedUnder map[types.UID]string
	// invalid has the other policies whose fleets say that they are.
	invalid map[string]bool
	nearby  nearby
}

func othersOfKind(p *policy.Policy, all []*v1alpha1.MaintenancePolicy) []*v1alpha1.MaintenancePolicy {
	return slices.DeleteFunc(slices.Clone(all), func(other *v1alpha1.MaintenancePolicy) bool {
		return other.Name == p.Name || !cluster.SameKind(other.Spec.Instances.TypeRef, p.Spec.Instances.TypeRef)
	})
}

// A reservation is a slot or a run that a policy has on an instance.
type reservation struct {
	policy string
	kind   v1alpha1.RunKind
	// run is nil while there is only a slot.
	run *v1alpha1.Run
	// invalid is true of the slot of an invalid policy.
	invalid bool
}

// abandonedAfter is how long after its deadline a run counts as one that no tick moves any more.
const abandonedAfter = time.Hour

// yields tells whether a reservation lets another policy's rollback or restore pass, which a policy that stands still
// would otherwise hold for good. A mere slot can yield, because its run looks for other policies again before it writes.
func (c reservation) yields(now time.Time) bool {
	if c.run == nil {
		return plan.Is(c.kind, plan.Planned) || c.invalid
	}
	return now.Sub(c.run.Deadline.Time) > abandonedAfter
}

// How far a reservation has come.
const (
	granted = iota
	started
	committed
)

func (c reservation) progress(stamps []string) int {
	switch run := c.run; {
	case run == nil:
		return granted
	case run.WrittenAt != nil, run.Ending != nil, stamped(stamps, run.RunSummary), run.Restore != nil && run.Restore.Step == v1alpha1.RestoreCopying:
		return committed
	}
	return started
}

// beats settles which of two reservations goes on. Both policies come to the same result.
func (c reservation) beats(other reservation, stamps []string) bool {
	urgency := func(c reservation) int {
		if plan.Is(c.kind, plan.Planned) {
			return 0
		}
		return 1
	}
	return cmp.Or(c.progress(stamps)-other.progress(stamps), urgency(c)-urgency(other), strings.Compare(other.policy, c.policy)) > 0
}

func (c reservation) String() string {
	if c.run == nil || c.run.To == (v1alpha1.Values{}) {
		return fmt.Sprintf("policy %s has a run on this instance", c.policy)
	}
	if c.run.To.Task != "" {
		return fmt.Sprintf("policy %s runs %s on this instance", c.policy, plan.Subject(c.run.To))
	}
	return fmt.Sprintf("policy %s is changing this instance to %s", c.policy, plan.Describe(c.run.To))
}

// Read finds the slots and the runs of the other policies for the same kind. The only error is cluster.ErrPending.
func (n *Neighbours) Read() (pending error) {
	n.nearby.active = len(n.ofKind) > policy.Crowd
	for _, other := range n.ofKind {
		if !n.nearby.active {
			pending = cmp.Or(pending, n.readRecords(other))
		}
		// A slot on an instance that its policy does not select starts no upgrade.
		if !n.nearby.active || n.mayOverlap(other) {
			pending = cmp.Or(pending, n.readSlots(other))
		}
	}
	return pending
}

func (n *Neighbours) readRecords(other *v1alpha1.MaintenancePolicy) error {
	inFlight, pending := n.reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: other.Name, v1alpha1.LabelInFlight: "true"})
	if n.noteRuns(other, inFlight); policy.Observes(other.Spec) {
		return pending
	}
	failed, err := n.reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: other.Name, v1alpha1.LabelFailed: "true"})
	n.noteFailures(other, failed)
	return cmp.Or(pending, err)
}

func (n *Neighbours) noteRuns(other *v1alpha1.MaintenancePolicy, inFlight iter.Seq[*cluster.Object]) {
	for object := range inFlight {
		record, err := cluster.As[v1alpha1.StoredRecord](object)
		if err != nil {
			continue
		}
		// A policy in mode Observe only follows someone else's change.
		if run := record.Status.Run; run != nil && (!policy.Observes(other.Spec) || !plan.Is(run.Kind, plan.Foreign)) {
			n.reserve(record.Spec.Instance.UID, reservation{policy: other.Name, kind: run.Kind, run: run})
		}
	}
}

func (n *Neighbours) readSlots(other *v1alpha1.MaintenancePolicy) error {
	fleet, pending := n.reader.Get(cluster.Fleet, "", other.Name)
	if stored, err := cluster.As[v1alpha1.MaintenanceFleet](cmp.Or(fleet, &cluster.Object{})); err == nil {
		n.invalid[other.Name] = stored.Status.Reason == v1alpha1.ReasonInvalidPolicy
		for _, slot := range stored.Status.Slots {
			n.reserve(slot.UID, reservation{policy: other.Name, kind: slot.Kind, invalid: n.invalid[other.Name]})
		}
	}
	return pending
}

// noteFailures finds the instances that another policy has left Failed. One in mode Observe holds nothing.
func (n *Neighbours) noteFailures(other *v1alpha1.MaintenancePolicy, failed iter.Seq[*cluster.Object]) {
	if policy.Observes(other.Spec) {
		return
	}
	for object := range failed {
		if record, err := cluster.As[v1alpha1.StoredRecord](object); err == nil && record.Status.Phase == v1alpha1.PhaseFailed {
			n.failedUnder[record.Spec.Instance.UID] = max(n.failedUnder[record.Spec.Instance.UID], other.Name)
		}
	}
}

// reservationsOf leaves out the slot of a policy whose run has begun, and those of scheduled backups.
func (n *Neighbours) reservationsOf(instance types.UID) []reservation {
	all := n.reservations[instance]
	return slices.DeleteFunc(slices.Clone(all), func(c reservation) bool {
		return plan.Is(c.kind, plan.Routine) ||
			c.run == nil && slices.ContainsFunc(all, func(begun reservation) bool { return begun.policy == c.policy && begun.run != nil })
	})
}

func (n *Neighbours) reserve(instance types.UID, c reservation) {
	n.reservations[instance] = append(n.reservations[instance], c)
}

// ownReservation is false for an instance that has neither a run nor a slot to take up.
func (n *Neighbours) ownReservation(item *plan.Item) (reservation, bool) {
	if item.Changing() {
		return reservation{policy: n.Policy.Name, kind: item.Status.Run.Kind, run: item.Status.Run}, true
	}
	for _, slot := range n.slotsOf[item.UID] {
		if slot.ID != item.Record.LastSlot {
			return reservation{policy: n.Policy.Name, kind: slot.Kind}, true
		}
	}
	return reservation{}, false
}

// readReservations holds an instance on which another policy comes first. Each side stores its run before it looks at the other's,
// and writes only while the other has none, so two changes never overlap.
func (n *Neighbours) readReservations(item *plan.Item, s subject) {
	for _, other := range n.reservationsOf(item.UID) {
		own, reserved := n.ownReservation(item)
		yields := other.yields(n.Plan.Now)
		if own.run != nil && other.run != nil && own.run.ID == other.run.ID ||
			reserved && !plan.Is(own.kind, plan.Planned) && other.run != nil && yields {
			continue // It is this very run, as the instance's former policy had it, or one that is abandoned.
		}
		item.Facts.Reserved = true
		item.Facts.ReservedFirst = item.Facts.ReservedFirst || other.progress(s.stamps()) == committed ||
			!plan.Is(other.kind, plan.Planned) || other.policy < n.Policy.Name
		if other.run != nil {
			item.Facts.Neighbour = other.String()
		}
		restoring := reserved && own.run != nil && own.run.Phase == v1alpha1.PhaseRestoring
		mayWrite := other.run != nil && other.run.Phase == v1alpha1.PhaseApplying
		switch stamps := s.stamps(); {
		case reserved && own.progress(stamps) == committed:
		case !reserved, other.beats(own, stamps), restoring && mayWrite:
			item.AddHold(plan.Hold{Gate: v1alpha1.GateOtherPolicy, Reason: v1alpha1.ReasonInstanceBusy, WaitsFor: plan.NextTick,
				OnlyPlanned: yields, Message: other.String() + ", and an instance has one change at a time"})
		}
	}
	other := n.failedUnder[item.UID]
	if other == "" {
		return
	}
	// It is a matter of health, so a rollback passes, and so does a hotfix that skips Health.
	item.AddHold(plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonInstanceBusy, Message: advice.Message(
		"policy "+other+" has left this instance Failed, and nothing else is changed until that is over",
		advice.Offer{Purpose: "see what has happened", Command: advice.Plugin("explain", other, item.Key())})})
	if item.Facts.Neighbour == "" && !item.Changing() && item.Watched(n.Plan.Now) && len(item.Facts.Health) > 0 {
		item.Facts.Neighbour = "a change by another policy has failed on this instance"
	}
}

// otherRecords are the instance's under other policies, which all share the one stamp.
func (n *Neighbours) otherRecords(item *plan.Item) (records []v1alpha1.RecordStatus, _ error) {
	objects, pending := n.otherRecordObjects(item, func(*v1alpha1.MaintenancePolicy) bool { return true })
	for _, object := range objects {
		if record, err := cluster.As[v1alpha1.MaintenanceRecord](object); err == nil {
			records = append(records, record.Status)
		}
	}
	return records, pending
}

func (n *Neighbours) otherRecordObjects(item *plan.Item, wanted func(*v1alpha1.MaintenancePolicy) bool,
) (records []*cluster.Object, pending error) {
	others := slices.DeleteFunc(slices.Clone(n.ofKind), func(other *v1alpha1.MaintenancePolicy) bool { return !wanted(other) })
	get := func(namespace, name string) (*cluster.Object, error) {
		return n.reader.Get(cluster.Record, namespace, name)
	}
	if len(others) > policy.Crowd {
		beside, err := n.RecordsBeside(item.Namespace)
		get = func(namespace, name string) (*cluster.Object, error) { return beside[names.Key(namespace, name)], err }
	}
	for _, other := range others {
		namespace := cmp.Or(item.Namespace, other.Spec.Instances.RecordNamespace, policy.DefaultRecordNamespace)
		object, err := get(namespace, names.Record(other.Name, item.Name))
		if pending = cmp.Or(pending, err); object != nil {
			records = append(records, object)
		}
	}
	return records, pending
}
