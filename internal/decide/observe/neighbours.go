package observe

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A claim is a slot or a run that a policy has on an instance.
type claim struct {
	policy string
	kind   v1alpha1.RunKind
	// run is nil while there is only a slot.
	run *v1alpha1.Run
	// invalid is true of the slot of an invalid policy.
	invalid bool
}

// abandonedAfter is how long after its deadline a run counts as one that no tick moves any more.
const abandonedAfter = time.Hour

// yields tells whether a claim lets another policy's rollback or restore pass. Otherwise a policy that stands still would hold those for good.
// A slot can, because its run looks for others again before it writes.
func (c claim) yields(now time.Time) bool {
	if c.run == nil {
		return plan.Is(c.kind, plan.Planned) || c.invalid
	}
	return now.Sub(c.run.Deadline.Time) > abandonedAfter
}

// How far a claim has come.
const (
	granted = iota
	started
	committed
)

func (c claim) progress(stamps []string) int {
	switch run := c.run; {
	case run == nil:
		return granted
	case run.WrittenAt != nil, run.Ending != nil, stamped(stamps, run.RunSummary), run.Restore != nil && run.Restore.Step == v1alpha1.RestoreCopying:
		return committed
	}
	return started
}

// beats settles which of two claims goes on. Both policies come to the same result.
func (c claim) beats(other claim, stamps []string) bool {
	urgency := func(c claim) int {
		if plan.Is(c.kind, plan.Planned) {
			return 0
		}
		return 1
	}
	return cmp.Or(c.progress(stamps)-other.progress(stamps), urgency(c)-urgency(other), strings.Compare(other.policy, c.policy)) > 0
}

func (c claim) String() string {
	if c.run == nil || c.run.To == (v1alpha1.Values{}) {
		return fmt.Sprintf("policy %s has a run on this instance", c.policy)
	}
	return fmt.Sprintf("policy %s is changing this instance to %s", c.policy, plan.Describe(c.run.To))
}

// ReadNeighbours finds the slots and the runs of the other policies for the same kind. The only error is cluster.ErrPending.
func (o *Observer) ReadNeighbours() (pending error) {
	for _, other := range o.Others {
		if other.Name == o.Policy.Name || !cluster.SameKind(other.Spec.Instances.TypeRef, o.Policy.Spec.Instances.TypeRef) {
			continue
		}
		if o.claims == nil {
			o.claims, o.invalid, o.failedUnder = map[types.UID][]claim{}, map[string]bool{}, map[types.UID]string{}
		}
		records, errRecords := o.Reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: other.Name, v1alpha1.LabelInFlight: "true"})
		fleet, errFleet := o.Reader.Get(cluster.Fleet, "", other.Name)
		pending = cmp.Or(pending, errRecords, errFleet, o.readFailures(other))
		running := map[types.UID]bool{}
		for object := range records {
			if record, err := cluster.As[v1alpha1.MaintenanceRecord](object); err == nil && record.Status.Run != nil {
				if policy.Observes(other.Spec) && plan.Is(record.Status.Run.Kind, plan.Foreign) {
					continue // An observer only looks on.
				}
				running[record.Spec.Instance.UID] = true
				o.addClaim(record.Spec.Instance.UID, claim{policy: other.Name, kind: record.Status.Run.Kind, run: record.Status.Run})
			}
		}
		if stored, err := cluster.As[v1alpha1.MaintenanceFleet](cmp.Or(fleet, &cluster.Object{})); err == nil {
			o.invalid[other.Name] = stored.Status.Reason == v1alpha1.ReasonInvalidPolicy
			for _, slot := range stored.Status.Slots {
				if !running[slot.UID] {
					o.addClaim(slot.UID, claim{policy: other.Name, kind: slot.Kind, invalid: o.invalid[other.Name]})
				}
			}
		}
	}
	return pending
}

// readFailures finds the instances that another policy has left Failed. An observer's opinion holds nothing.
func (o *Observer) readFailures(other *v1alpha1.MaintenancePolicy) error {
	if policy.Observes(other.Spec) {
		return nil
	}
	records, err := o.Reader.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: other.Name, v1alpha1.LabelFailed: "true"})
	for object := range records {
		if record, err := cluster.As[v1alpha1.MaintenanceRecord](object); err == nil && record.Status.Phase == v1alpha1.PhaseFailed {
			o.failedUnder[record.Spec.Instance.UID] = max(o.failedUnder[record.Spec.Instance.UID], other.Name)
		}
	}
	return err
}

func (o *Observer) addClaim(instance types.UID, c claim) {
	if !plan.Is(c.kind, plan.Routine) {
		o.claims[instance] = append(o.claims[instance], c)
	}
}

// ownClaim is false for an instance that has neither a run nor a slot to take up.
func (o *Observer) ownClaim(item *plan.Item) (claim, bool) {
	if item.Changing() {
		return claim{policy: o.Policy.Name, kind: item.Status.Run.Kind, run: item.Status.Run}, true
	}
	for _, slot := range o.Plan.Fleet.Status.Slots {
		if slot.UID == item.UID && slot.ID != item.Record.LastSlot {
			return claim{policy: o.Policy.Name, kind: slot.Kind}, true
		}
	}
	return claim{}, false
}

// readClaims holds an instance on which another policy comes first. Each side stores its run before it looks at the other's,
// and writes only while the other has none, so two changes never overlap.
func (o *Observer) readClaims(item *plan.Item, s subject) {
	for _, other := range o.claims[item.UID] {
		own, claims := o.ownClaim(item)
		yields := other.yields(o.Plan.Now)
		if own.run != nil && other.run != nil && own.run.ID == other.run.ID || claims && !plan.Is(own.kind, plan.Planned) && other.run != nil && yields {
			continue // It is this very run, as the instance's former policy had it, or one that is abandoned.
		}
		item.Facts.Claimed = true
		item.Facts.ClaimedFirst = item.Facts.ClaimedFirst || other.progress(s.stamps()) == committed || !plan.Is(other.kind, plan.Planned) || other.policy < o.Policy.Name
		if other.run != nil {
			item.Facts.Neighbour = other.String()
		}
		restoring := claims && own.run != nil && own.run.Phase == v1alpha1.PhaseRestoring
		mayWrite := other.run != nil && other.run.Phase == v1alpha1.PhaseApplying
		switch stamps := s.stamps(); {
		case claims && own.progress(stamps) == committed:
		case !claims, other.beats(own, stamps), restoring && mayWrite:
			item.AddHold(plan.Hold{Gate: v1alpha1.GateOtherPolicy, Reason: v1alpha1.ReasonInstanceBusy, WaitsFor: plan.NextTick, OnlyUpgrades: yields,
				Message: other.String() + ", and an instance has one change at a time"})
		}
	}
	other := o.failedUnder[item.UID]
	if other == "" {
		return
	}
	// It is a matter of health, so a rollback passes, and so does a hotfix that skips Health.
	item.AddHold(plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonInstanceBusy, Message: advice.Message(
		"policy "+other+" has left this instance Failed, and nothing else is changed until that is over",
		advice.Offer{Purpose: "see the ways out", Command: advice.Plugin("explain", other, item.Key())})})
	if item.Facts.Neighbour == "" && !item.Changing() && item.Watched(o.Plan.Now) && len(item.Facts.Health) > 0 {
		item.Facts.Neighbour = "a change by another policy has failed on this instance"
	}
}
